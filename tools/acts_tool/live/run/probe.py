"""Find out, with a few messages, whether an agent knows the `tck-` behaviours of ACTS."""

import asyncio

from acts_tool.core.values import child
from acts_tool.live.client.agent import AgentClient, user_message
from acts_tool.live.client.errors import BrokenOff, ClientError, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.run.failures import reason_for_no_verdict, refusal_name
from acts_tool.live.run.own_tasks import OwnTasks
from acts_tool.live.run.results import problem_of
from acts_tool.live.run.target import Probed
from acts_tool.protocol.cards import required_extensions
from acts_tool.protocol.states import state_of

_MESSAGE = "message"
_USUAL = "tck-complete-task"
_TELLING = {"tck-message-response": _MESSAGE, "tck-task-failure": "TASK_STATE_FAILED"}
"""Outcomes that an ordinary agent would not choose for these words and not for the usual ones."""
_PAUSES_SECONDS = (1, 2)


async def probe(client: AgentClient, bindings: list[str], tasks: OwnTasks) -> Probed:
    """Ask on the first binding that takes a message.

    One telling outcome is enough, so that a scripted agent with a bug is still tested.
    """
    troubles = []
    for binding in bindings:
        try:
            usual = await _send(client, binding, _USUAL, tasks)
            break
        except ClientError as error:
            troubles.append(problem_of(error).message)
            if isinstance(error, ReplyTimeout):  # it may still be at work on the message
                return Probed(None, troubles[-1])
    else:
        return Probed(None, troubles[0])
    probed = Probed(False, seconds=usual.ended_at - usual.sent_at)
    for text, promised in _TELLING.items():
        try:
            if _outcome(await _send(client, binding, text, tasks)) == promised != _outcome(usual):
                return Probed(seconds=probed.seconds)
        except ClientError as error:
            probed = Probed(None, problem_of(error).message)
    return probed


async def _send(client: AgentClient, binding: str, text: str, tasks: OwnTasks) -> Exchange:
    """Return a reply that has a task or a message, or raise. A passing fault gets more tries."""
    required = required_extensions(client.card)
    headers = {"a2a-extensions": ",".join(required)} if required else {}
    for pause in (*_PAUSES_SECONDS, None):
        if tasks.is_closing:
            raise ClientError("the run was interrupted")
        params = {"message": user_message(parts=[{"text": text}])}
        call = client.operation(binding, "send_message", params, headers=headers)
        exchange, trouble = call.exchange, None
        try:
            await call.read()
        except BrokenOff as error:
            trouble = str(error)
        finally:
            tasks.record(exchange)
        if _outcome(exchange):
            return exchange
        may_pass = trouble or exchange.status >= 500 or refusal_name(exchange) == "InternalError"
        if not (may_pass and pause) or exchange.is_rate_limited:
            break
        await asyncio.sleep(pause)
    answer = refusal_name(exchange) if exchange.is_refusal else "neither a task nor a message"
    raise ClientError(trouble or reason_for_no_verdict(exchange) or f"`{text}` got {answer}")


def _outcome(exchange: Exchange) -> str | None:
    is_message = isinstance(child(exchange.body, "message"), dict)
    return None if exchange.is_refusal else _MESSAGE if is_message else state_of(exchange.body)
