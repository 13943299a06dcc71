"""Find out whether an agent knows the `tck-` behaviours of ACTS at all."""

from acts_tool.core.values import lookup
from acts_tool.live.client.agent import AgentClient, user_message
from acts_tool.live.client.errors import ClientError

_MESSAGE = "message"
_USUAL = "tck-complete-task"
_TELLING = {"tck-message-response": _MESSAGE, "tck-task-failure": "TASK_STATE_FAILED"}
"""Outcomes that an ordinary agent would not choose for these words and not for the usual ones."""


async def is_scripted(client: AgentClient, binding: str) -> bool | None:
    """It sends at most three messages. None if the agent's answers do not tell.

    One telling outcome is enough, so that a scripted agent with a bug is still tested.
    """
    if (usual := await _outcome(client, binding, _USUAL)) is None:
        return None
    outcomes = []
    for behavior, promised in _TELLING.items():
        outcomes.append(await _outcome(client, binding, behavior))
        if outcomes[-1] == promised != usual:
            return True
    return None if None in outcomes else False


async def _outcome(client: AgentClient, binding: str, text: str) -> str | None:
    message = user_message(parts=[{"text": text}])
    try:
        exchange = await client.operation(binding, "send_message", {"message": message}).read()
    except ClientError:
        return None
    if exchange.is_refusal:
        return None
    if isinstance(state := lookup(exchange.body, ("task", "status", "state")), str):
        return state
    return _MESSAGE if isinstance(lookup(exchange.body, ("message",)), dict) else None
