"""Carry out ITK's instructions, which tell the agent to call others with the SDK's client."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import cast

from a2a import types
from a2a.client import A2ACardResolver, Client, ClientCallContext, ClientConfig, ClientFactory
from a2a.helpers import new_message
from a2a.types import Message, Part, Role, StreamResponse, TaskState

from acts_tool.core.errors import ToolError
from acts_tool.live.agent.access import TOKEN
from acts_tool.live.agent.card import NAME
from acts_tool.live.agent.outbound import Forwarding
from acts_tool.live.client import instruction as itk
from acts_tool.live.client.exchange import check_size
from acts_tool.live.client.urls import parse_url
from acts_tool.protocol.prose import BINDINGS

_HOLD_SECONDS = 60
_CANCEL_POLLS, _POLL_SECONDS = 30, 0.1
_HEALTHY_STATES = (
    TaskState.TASK_STATE_SUBMITTED,
    TaskState.TASK_STATE_WORKING,
    TaskState.TASK_STATE_COMPLETED,
)


def instruction_in(message: Message) -> bytes | None:
    """Return the encoded instruction that a message holds, if it holds one."""
    for part in message.parts:
        is_named = part.media_type == itk.MEDIA_TYPE or part.filename == itk.FILENAME
        if is_named and part.HasField("raw"):
            return part.raw
    return None


async def follow(
    instruction: bytes, forwarding: Forwarding, report: Callable[[TaskState, str], Awaitable[None]]
) -> None:
    """Carry out an instruction, and report each state of its task with a text."""
    try:
        steps = itk.decode(instruction)
        answer = "\n".join([await _result(step, forwarding) for step in steps])
    except ValueError as error:
        await report(TaskState.TASK_STATE_FAILED, f"The instruction is invalid: {error}.")
    except ToolError as error:
        await report(TaskState.TASK_STATE_FAILED, str(error))
    else:
        if any(isinstance(step, itk.Reply) and step.holds for step in steps):
            await report(TaskState.TASK_STATE_WORKING, f"{answer}\n{itk.HELD}")
            await asyncio.sleep(_HOLD_SECONDS)
        await report(TaskState.TASK_STATE_COMPLETED, answer)


async def _result(step: itk.Reply | itk.Forward, forwarding: Forwarding) -> str:
    if isinstance(step, itk.Reply):
        return step.text
    try:
        async with asyncio.timeout(forwarding.timeout):
            return await _call(step, forwarding)
    except TimeoutError:
        cause = f"it did not end within {forwarding.timeout:g} s"
    except ToolError as error:
        cause = str(error)
    except Exception as error:  # Whatever the SDK's client raises is its verdict on the call.
        cause = f"{type(error).__name__}: {error}"
    raise ToolError(f"the call to {step.url} failed: {cause}")


async def _call(call: itk.Forward, forwarding: Forwarding) -> str:
    home = parse_url(call.url, "the agent's URL")
    forwarding.require_allowed(home)
    part = Part(raw=itk.encode(call.instruction), media_type=itk.MEDIA_TYPE, filename=itk.FILENAME)
    request = types.SendMessageRequest(message=new_message([part], role=Role.ROLE_USER))
    if call.push_url is not None:
        push_url = call.push_url + itk.PUSH_PATH
        forwarding.require_allowed(parse_url(push_url, "the push URL"))  # The callee calls it.
        request.configuration.task_push_notification_config.url = push_url
    streams = call.streams or call.resubscribes
    async with forwarding.http_client() as http:
        config = ClientConfig(
            httpx_client=http,
            grpc_channel_factory=lambda address: forwarding.channel(address, home.scheme),
            supported_protocol_bindings=[BINDINGS[call.binding]],
            streaming=streams,
        )
        factory = ClientFactory(config)
        card = await A2ACardResolver(http, call.url).get_agent_card()
        if streams and not card.capabilities.streaming:  # The SDK would quietly not stream.
            raise ToolError("its card does not declare streaming")
        # The token of ITK's agents and ours, which is no secret.
        needs_token = card.security_requirements or card.name == NAME
        headers = {"Authorization": f"Bearer {TOKEN}"} if needs_token else None
        context = ClientCallContext(service_parameters=headers)
        async with factory.create(card) as client:
            conversation = _Conversation(client, context, partial(forwarding.observe, call))
            conversation.log("> SendStreamingMessage" if streams else "> SendMessage")
            if call.resubscribes:
                await conversation.resubscribe(request)
            else:
                events = client.send_message(request, context=context)
                await conversation.read(events, until=lambda: False)
            return conversation.answer


class _Conversation:
    """One call to another agent, and the text that came back."""

    def __init__(
        self, client: Client, context: ClientCallContext, log: Callable[[str], None]
    ) -> None:
        self._client, self._context, self.log = client, context, log
        self._task_id = ""
        self._texts: dict[str, None] = {}
        self._size = 0

    @property
    def answer(self) -> str:
        return "\n".join(self._texts).replace(itk.HELD, "").strip()

    async def resubscribe(self, request: types.SendMessageRequest) -> None:
        """Hang up at the first event, get the answer by subscribing, and cancel the task."""
        client, context = self._client, self._context
        await self.read(client.send_message(request, context=context), until=lambda: True)
        if not (task_id := self._task_id):
            raise ToolError("its stream did not open with a task")
        self._texts.clear()
        self.log("> (hangs up) SubscribeToTask")
        events = client.subscribe(types.SubscribeToTaskRequest(id=task_id), context=context)
        await self.read(events, until=lambda: any(itk.HELD in text for text in self._texts))
        self.log("> CancelTask")
        task = await client.cancel_task(types.CancelTaskRequest(id=task_id), context=context)
        for _ in range(_CANCEL_POLLS):  # It may take a moment to stop.
            if task.status.state != TaskState.TASK_STATE_WORKING:
                break
            await asyncio.sleep(_POLL_SECONDS)
            task = await client.get_task(types.GetTaskRequest(id=task_id), context=context)
        state = TaskState.Name(task.status.state)
        self.log(f"< task {state}")
        if task.status.state != TaskState.TASK_STATE_CANCELED:
            raise ToolError(f"after CancelTask, its task is {state}")

    async def read(self, events: AsyncIterator[StreamResponse], until: Callable[[], bool]) -> None:
        """Take in events until there are no more, or `until` says to hang up."""
        async with aclosing(cast("AsyncGenerator[StreamResponse]", events)):
            async for event in events:
                self._take(event)
                if until():
                    return

    def _take(self, event: StreamResponse) -> None:
        self._size += event.ByteSize()
        check_size(self._size)
        kind, task = event.WhichOneof("payload"), event.task
        status = task.status if kind == "task" else event.status_update.status
        self._task_id = self._task_id or task.id or event.status_update.task_id
        from_agent = [message for message in task.history if message.role == Role.ROLE_AGENT]
        holders: list[Message | types.Artifact] = [*from_agent, event.message, status.message]
        holders += [*task.artifacts, event.artifact_update.artifact]
        texts = (part.text for one in holders for part in one.parts if part.text)
        self._texts |= dict.fromkeys(texts)
        state = TaskState.Name(status.state) if status.state else ""
        self.log(f"< {kind} {state}".strip())
        if status.state and status.state not in _HEALTHY_STATES:
            reason = " ".join(part.text for part in status.message.parts) or "it gives no reason"
            raise ToolError(f"its task is {state}: {reason}")
