"""An agent that takes part: what its card offers, how it is instructed, and what tasks it lists."""

import asyncio
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from acts_tool.core.values import Json, child, descendants, lookup, show
from acts_tool.core.wording import one_line
from acts_tool.live.agent.card import NAME
from acts_tool.live.check.card.old import old_addresses, with_old_interfaces
from acts_tool.live.client import instruction as itk
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import OLD_BINDINGS, AgentClient, connect, user_message
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.errors import BadReply, ClientError
from acts_tool.live.client.instruction import decode
from acts_tool.live.client.urls import agent_url, is_local
from acts_tool.live.interop.chains import (
    new_token,
    reply_with,
    text_without_tokens,
    token_of,
    tokens_in,
)
from acts_tool.protocol.cards import usable_interfaces
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS
from acts_tool.protocol.v0_3 import VERSION as OLD_VERSION
from acts_tool.protocol.wire import UNAUTHORIZED

_FAILED_STATES = ("failed", "rejected", "canceled", "cancelled")


@dataclass
class Participant:
    """An agent that takes part, with what we have learnt of it."""

    name: str
    url: str
    access: Access
    is_started_by_us: bool = False
    client: AgentClient | None = None
    """The client for the agent, or None if it has no card."""
    versions: dict[str, set[str]] = field(default_factory=dict)
    """The versions of A2A on each binding that it offers."""
    entry: str | None = None
    """The binding on which it took an instruction from us."""
    first_token: str = ""
    """The token of that instruction."""
    problem: str | None = None
    """The reason why none of its edges can pass, if there is one."""
    refuses_webhook: bool = False

    @property
    def card(self) -> Json:
        return self.client.card if self.client else {}

    @property
    def home(self) -> str:
        """The URL at which a caller looks for the agent's card."""
        return str(self.client.url if self.client else self.url).rstrip("/")

    @property
    def is_local(self) -> bool:
        return is_local(agent_url(self.url))

    @property
    def is_reference(self) -> bool:
        """Whether it is our agent, whoever started it."""
        return bool(self.card.get("name") == NAME)

    async def connect(self, timeout: float) -> None:
        """Read the agent's card, and find a binding on which it follows a simple instruction."""
        try:
            self.client = await connect(self.url, self.access, timeout)
        except ClientError as error:
            self.problem = f"{self.name} cannot be reached: {error}"
            return
        new, old = usable_interfaces(self.card), old_addresses(self.card)
        for version, offered in ((FIRST_VERSION, new), (OLD_VERSION, old)):
            for binding in offered:
                self.versions.setdefault(binding, set()).add(version)
        tokens = {b: new_token() for b in BINDINGS if b in new or (b in old and b in OLD_BINDINGS)}
        errors = await asyncio.gather(*(self._try_binding(*entry) for entry in tokens.items()))
        for (binding, token), problem in zip(tokens.items(), errors, strict=True):
            if not problem:
                self.entry, self.first_token = binding, token
                return
        if errors:
            self.problem = f"{self.name} does not follow an instruction of ours: {errors[0]}"

    async def _try_binding(self, binding: str, token: str) -> str | None:
        try:
            reply = await self.instruct(reply_with(token), binding)
        except ClientError as error:
            return str(error)
        return None if token in tokens_in(reply) else self.describe_answer(reply)

    async def offer_webhook(self, url: str) -> None:
        """Offer the agent a private webhook, and record whether it refuses, as A2A advises."""
        if self.entry and FIRST_VERSION in self.versions[self.entry]:
            push = {"taskPushNotificationConfig": {"url": url}}
            with suppress(ClientError):
                exchange = await self._send(reply_with(new_token()), self.entry, push).read()
                self.refuses_webhook = exchange.error_name == "InvalidParamsError"

    async def instruct(self, instruction: itk.Instruction, binding: str | None = None) -> Json:
        """Send an instruction and return the reply. A refusal or failure raises ClientError."""
        binding = binding or self.entry
        assert binding
        exchange = await self._send(instruction, binding).read()
        if exchange.is_refusal:
            advice = "; see `--token`" if exchange.status in UNAUTHORIZED else ""
            raise BadReply(f"it answered with {exchange.refusal_words}{advice}")
        reply = exchange.body
        if "status" in reply and not ("task" in reply or "message" in reply):
            reply = {"task": reply}  # some agents leave out the wrapper
        status = lookup(reply, ("task", "status"))
        state = str(child(status, "state")).lower().removeprefix("task_state_")
        if state in _FAILED_STATES:
            reason = one_line(text_without_tokens(status)) or "it gives no reason; see its log"
            raise BadReply(f"{self.name} ended its task as {state}: {reason}")
        return reply

    def _send(
        self, instruction: itk.Instruction, binding: str, configuration: Json = None
    ) -> PendingCall:
        assert self.client
        raw = b64encode(itk.encode(instruction)).decode()
        message = {"parts": [{"raw": raw, "mediaType": itk.MEDIA_TYPE, "filename": itk.FILENAME}]}
        client = self.client
        if FIRST_VERSION not in self.versions[binding]:
            client = replace(client, card=with_old_interfaces(self.card), is_old=True)
        params = {"message": user_message(**message)}
        params |= {"configuration": configuration} if configuration else {}
        return client.operation(binding, "send_message", params)

    def describe_answer(self, reply: Json) -> str:
        """Return a phrase that quotes the text of a reply, with secrets masked."""
        text = one_line(self.access.masked(text_without_tokens(reply)))
        return f"it answered {show(text, 200)}" if text else "its answer has no other text"


_MOST_PAGES = 20
_PAGE_SIZE = 100


class ListedTasks(NamedTuple):
    """The tasks that a callee lists, as evidence of the calls that it got."""

    states: dict[str, Json]
    """The state of each task, by the token of its instruction."""
    is_complete: bool = False
    """Whether the list is so complete that a missing task proves that no call came."""


async def list_tasks(agent: Participant, tokens: set[str], timeout: float) -> ListedTasks:
    """List an agent's tasks until each token is found. An agent that lists none is not at fault."""
    states: dict[str, Json] = {}
    if not (agent.client and agent.entry and FIRST_VERSION in agent.versions[agent.entry]):
        return ListedTasks(states)
    ids: set[str] = set()
    keeps_first_messages = True
    params: dict[str, Json] = {"pageSize": _PAGE_SIZE}
    deadline = time.monotonic() + timeout
    with suppress(ClientError):
        for _ in range(_MOST_PAGES):
            call = agent.client.operation(agent.entry, "list_tasks", params)
            page = (await call.read(deadline - time.monotonic())).body
            if not isinstance(tasks := child(page, "tasks"), list):
                break
            for task in tasks:
                ids.add(str(child(task, "id")))
                keeps_first_messages &= lookup(task, ("history", 0, "role")) == "ROLE_USER"
                states |= dict.fromkeys(_tokens_of(task), lookup(task, ("status", "state")))
            if tokens <= states.keys():
                break
            if not page.get("nextPageToken"):
                # With credentials we may be another user than the caller, and see other tasks.
                is_same_user = agent.is_reference or not agent.access.headers
                is_complete = agent.first_token in states and page.get("totalSize") == len(ids)
                return ListedTasks(states, is_same_user and is_complete and keeps_first_messages)
            params = {**params, "pageToken": page["nextPageToken"]}
    return ListedTasks(states)


def _tokens_of(task: Json) -> Iterator[str]:
    for path, raw in descendants(child(task, "history")):
        if path[-1:] == ("raw",) and isinstance(raw, str):
            with suppress(ValueError):
                if token := token_of(decode(b64decode(raw + "==", altchars=b"-_"))):
                    yield token
