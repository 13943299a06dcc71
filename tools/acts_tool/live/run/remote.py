"""Run a plan against an agent at a URL, and leave no task of ours open there."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

from acts_tool.core.errors import ToolError
from acts_tool.core.values import child
from acts_tool.core.wording import code, listed, one_line, plural
from acts_tool.language.model import Test
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient, connect, user_message
from acts_tool.live.client.errors import BrokenOff, ClientError, ReplyTimeout
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.urls import agent_url, is_local
from acts_tool.live.client.webhook import listening
from acts_tool.live.run.checks import RATE_LIMITED, reason_for_no_verdict, refusal_name
from acts_tool.live.run.engine import run_test
from acts_tool.live.run.own_tasks import OwnTasks
from acts_tool.live.run.pacing import Watcher, paced
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.results import ERROR, FAIL, Problem, Result, Run, problem_of
from acts_tool.live.run.target import Probed, RunOptions, Target
from acts_tool.protocol.cards import bindings_of, required_extensions
from acts_tool.protocol.states import state_of

_GRACE_SECONDS = 3
_MOST_NAMED = 5
_MESSAGE = "message"
_USUAL = "tck-complete-task"
_TELLING = {"tck-message-response": _MESSAGE, "tck-task-failure": "TASK_STATE_FAILED"}
"""Outcomes that an ordinary agent would not choose for these words and not for the usual ones."""
_PAUSES_SECONDS = (1, 2)


async def run_remotely(
    plan: Plan,
    url: str,
    access: Access,
    options: RunOptions,
    watcher: Watcher,
    notify: Callable[[str], None],
) -> Run:
    """Run the plan. `notify` is told what could not be cleaned up, also after an interruption."""
    home, access = agent_url(url), replace(access, other_secrets=options.secrets)
    mode = f"{'loopback' if is_local(home) else 'remote'}, at {access.masked(str(home))}"
    sdk = {"name": "unknown", "version": "unknown", "language": "unknown"}
    try:
        client = await connect(url, access, options.timeout)
    except ClientError as error:
        pairs = plan.pairs(options.transports or plan.tests[0].transports[:1] or ["jsonrpc"])
        return Run([Result(*pair, Problem(ERROR, str(error))) for pair in pairs], sdk, mode)
    card, offered = client.card, bindings_of(client.card)
    if not offered:
        raise ToolError("the card offers no A2A 1.0 interface; `acts-tool check URL` says more")
    if absent := [binding for binding in options.transports if binding not in offered]:
        raise ToolError(f"the card offers {listed(offered)}, but not {listed(absent, 'or')}")
    sdk |= {key: access.masked(str(card[key]), 200) for key in ("name", "version") if card.get(key)}
    bindings = options.transports or offered
    pairs, tasks, alone = plan.pairs(bindings), OwnTasks(), asyncio.Lock()
    must_probe = not options.assume_scripted and any(test.needs_script for test, _ in pairs)

    async def run_all() -> Run:
        async def attempt(pair: tuple[Test, str]) -> Result:
            return plan.refusal(*pair) or await _within_rate_limit(*pair, target, alone)

        async with listening(options.webhook_listen, options.webhook_url) as listener:
            probed = await _probe(client, bindings, tasks) if must_probe else Probed()
            target = Target(client, options, listener, tasks, probed)
            with watcher(len(pairs), "tests") as advance:
                results = await paced(attempt, pairs, options.jobs, advance)
        return Run(results, sdk, mode, probed.is_scripted is False)

    running = asyncio.create_task(run_all())
    try:
        return await asyncio.shield(running)
    finally:
        # After Ctrl-C, the replies that are under way name tasks that we must know to cancel.
        tasks.is_closing = True
        await asyncio.wait([running], timeout=_GRACE_SECONDS)
        running.cancel()
        await asyncio.wait([running])
        await tasks.cancel_open(client)
        if tasks.open:
            names = listed(code(access.masked(name)) for name in list(tasks.open)[:_MOST_NAMED])
            count = plural(len(tasks.open), "task")
            notify(one_line(f"Could not cancel {count} of this run, such as {names}"))
        if tasks.unanswered:
            count = plural(tasks.unanswered, "message")
            notify(f"{count} got no reply, so a task of each may still be open")


async def _within_rate_limit(
    test: Test, binding: str, target: Target, alone: asyncio.Lock
) -> Result:
    """Run a test; once the agent has limited our rate, one at a time.

    A pause upsets the timing of a test, so a failure counts only if there was no pause.
    """
    limit = target.client.rate_limit
    for _ in range(2):
        async with alone if limit.resume_at else nullcontext():
            if limit.is_exhausted:
                return Result(test, binding, Problem(ERROR, RATE_LIMITED))
            await limit.wait()
            started = time.monotonic()
            result = await run_test(test, binding, target)
        if result.result != FAIL or limit.resume_at < started:
            return result
    message = "the test failed twice, each time after a pause for the agent's rate limit"
    return Result(test, binding, Problem(ERROR, message), result.seconds)


async def _probe(client: AgentClient, bindings: Sequence[str], tasks: OwnTasks) -> Probed:
    """Find out whether the agent is scripted, on the first binding that takes a message.

    One telling outcome is enough, so that a scripted agent with a bug is still tested.
    """
    troubles = []
    for binding in bindings:
        try:
            usual = await _send_probe(client, binding, _USUAL, tasks)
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
            outcome = _outcome(await _send_probe(client, binding, text, tasks))
            if outcome == promised and outcome != _outcome(usual):
                return Probed(seconds=probed.seconds)
        except ClientError as error:
            probed = Probed(None, problem_of(error).message)
    return probed


async def _send_probe(client: AgentClient, binding: str, text: str, tasks: OwnTasks) -> Exchange:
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
    """Return the state of the task in a reply, "message" for a message, or None for neither."""
    if exchange.is_refusal:
        return None
    is_message = isinstance(child(exchange.body, "message"), dict)
    return _MESSAGE if is_message else state_of(exchange.body)
