"""An agent that takes part: what its card offers, how it is instructed, and what it answers.

Each agent is to answer with a fresh token, which is sent as two steps. An agent that follows them
puts the halves next to each other, whereas an echo of the instruction has other bytes between them.
"""

import asyncio
import re
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from acts_tool.core.values import Json, child, descendants, lookup, show
from acts_tool.core.wording import one_line
from acts_tool.live.agent.card import NAME
from acts_tool.live.check.card.old import with_old_interfaces
from acts_tool.live.client import instruction as itk
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import OLD_BINDINGS, AgentClient, connect, user_message
from acts_tool.live.client.errors import BadReply, ClientError
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.urls import agent_url, is_local, is_private
from acts_tool.live.client.webhook import Listener
from acts_tool.live.interop.edges import new_token
from acts_tool.protocol.cards import usable_interfaces
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS
from acts_tool.protocol.v0_3 import VERSION as OLD_VERSION
from acts_tool.protocol.wire import UNAUTHORIZED

_FAILED_STATES = ("failed", "rejected", "canceled", "cancelled")
_PREFIX = "acts-tool"
_TOKEN = re.compile(_PREFIX + r"\s*([0-9a-f]{32})", re.ASCII)
_UNREACHABLE_URL = "http://127.0.0.1:0"
"""An address at which nothing can listen, on any machine."""
_MOST_PAGES = 20


@dataclass
class Participant:
    """An agent that takes part, with what we have learnt of it."""

    name: str
    url: str
    access: Access
    listener: Listener | None = None
    """Our webhook listener, if the agent can reach one."""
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

    @property
    def _is_current(self) -> bool:
        """Whether it takes our instructions at A2A 1.0."""
        return FIRST_VERSION in self.versions.get(self.entry or "", ())

    async def connect(self, timeout: float) -> None:
        """Read the agent's card, and find a binding on which it follows a simple instruction."""
        try:
            self.client = await connect(self.url, self.access, timeout)
        except ClientError as error:
            self.problem = f"{self.name} cannot be reached: {error}"
            return
        new, old = usable_interfaces(self.card), usable_interfaces(with_old_interfaces(self.card))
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

    async def fakes_calls(self, binding: str) -> bool:
        """Return whether the agent claims an answer from an address that has no agent."""
        token, listener = new_token(), self.listener
        nowhere = f"{str(listener.url).rstrip('/')}/no-agent" if listener else _UNREACHABLE_URL
        with suppress(ClientError):
            reply = await self.instruct((itk.Forward(nowhere, binding, reply_with(token)),))
            return token in tokens_in(reply)
        return False

    async def offer_webhook(self) -> None:
        """If our webhook is private, record whether the agent refuses it, as A2A advises."""
        if self.entry and self._is_current and self.listener and is_private(self.listener.url):
            with self.listener.receiver() as receiver, suppress(ClientError):
                push = {"taskPushNotificationConfig": {"url": receiver.url}}
                exchange = await self._send(reply_with(new_token()), self.entry, configuration=push)
                self.refuses_webhook = exchange.error_name == "InvalidParamsError"

    async def instruct(self, instruction: itk.Instruction, binding: str | None = None) -> Json:
        """Send an instruction and return the reply. A refusal or failure raises ClientError."""
        binding = binding or self.entry
        assert binding
        exchange = await self._send(instruction, binding)
        if exchange.is_refusal:
            advice = "; see `--token`" if exchange.status in UNAUTHORIZED else ""
            raise BadReply(f"it answered with {exchange.refusal_words}{advice}")
        reply = exchange.body
        if "status" in reply and not ("task" in reply or "message" in reply):
            reply = {"task": reply}  # some agents leave out the wrapper
        status = lookup(reply, ("task", "status"))
        state = str(child(status, "state")).lower().removeprefix("task_state_")
        if state in _FAILED_STATES:
            reason = one_line(_TOKEN.sub("", _text_in(status))) or "it gives no reason; see its log"
            raise BadReply(f"{self.name} ended its task as {state}: {reason}")
        return reply

    async def _send(self, instruction: itk.Instruction, binding: str, **params: Json) -> Exchange:
        client = self.client
        assert client
        if FIRST_VERSION not in self.versions[binding]:
            client = replace(client, card=with_old_interfaces(self.card), is_old=True)
        raw = b64encode(itk.encode(instruction)).decode()
        part = {"raw": raw, "mediaType": itk.MEDIA_TYPE, "filename": itk.FILENAME}
        params = {"message": user_message(parts=[part]), **params}
        return await client.operation(binding, "send_message", params).read()

    def describe_answer(self, reply: Json) -> str:
        """Return a phrase that quotes the text of a reply, with secrets masked."""
        text = one_line(self.access.masked(_TOKEN.sub("", _text_in(reply))))
        return f"it answered {show(text, 200)}" if text else "its answer has no other text"

    async def list_tasks(self, tokens: set[str]) -> tuple[dict[str, Json], bool]:
        """List tasks until each token is found, and return their states by token.

        Also return whether the list is so complete that a missing task proves that no call came.
        """
        states: dict[str, Json] = {}
        if not (self.client and self.entry and self._is_current):
            return states, False
        ids: set[str] = set()
        keeps_first_messages = True
        params: dict[str, Json] = {"pageSize": 100}
        deadline = time.monotonic() + self.client.timeout
        with suppress(ClientError):
            for _ in range(_MOST_PAGES):
                call = self.client.operation(self.entry, "list_tasks", params)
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
                    is_same_user = self.is_reference or not self.access.headers
                    has_all = self.first_token in states and page.get("totalSize") == len(ids)
                    return states, is_same_user and has_all and keeps_first_messages
                params = {**params, "pageToken": page["nextPageToken"]}
        return states, False


def _tokens_of(task: Json) -> Iterator[str]:
    for path, raw in descendants(child(task, "history")):
        if path[-1:] == ("raw",) and isinstance(raw, str):
            with suppress(ValueError):
                if token := token_of(itk.decode(b64decode(raw + "==", altchars=b"-_"))):
                    yield token


def reply_with(token: str, *, holds: bool = False) -> itk.Instruction:
    """Return the instruction to answer with a token. With `holds`, the task then stays open."""
    return itk.Reply(_PREFIX, holds), itk.Reply(token)


def token_of(instruction: itk.Instruction) -> str | None:
    """Return the token that the receiver of an instruction is to answer with itself."""
    match instruction:
        case (itk.Reply(text=prefix), itk.Reply(text=token), *_) if prefix == _PREFIX:
            return token
    return None


def tokens_in(reply: Json) -> set[str]:
    """Return the tokens that agents have answered with, in the text parts of a reply."""
    return set(_TOKEN.findall(_text_in(reply)))


def _text_in(reply: Json) -> str:
    texts = (value for path, value in descendants(reply) if path[-1:] == ("text",))
    return "\n".join(text for text in texts if isinstance(text, str))
