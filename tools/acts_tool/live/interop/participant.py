"""An agent that takes part: what its card offers, and how it is given an instruction."""

import asyncio
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field

from acts_tool.core.values import Json, child, lookup, show
from acts_tool.core.wording import one_line
from acts_tool.live.agent.card import NAME
from acts_tool.live.check.card.old import old_addresses
from acts_tool.live.check.interfaces import usable_interfaces
from acts_tool.live.check.judging import error_name, refusal_words
from acts_tool.live.client import instruction as itk
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient, user_message
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.discovery import connect
from acts_tool.live.client.errors import BadReply, ClientError
from acts_tool.live.client.old import OLD_BINDINGS, OLD_VERSION, old_send, wrapped
from acts_tool.live.client.urls import agent_url, is_local
from acts_tool.live.interop.marks import marks_in, new_mark, saying, words_in
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS
from acts_tool.protocol.wire import UNAUTHORIZED

_BAD_ENDS = ("failed", "rejected", "canceled", "cancelled")


@dataclass
class Participant:
    name: str
    url: str
    access: Access
    is_started_by_us: bool = False
    client: AgentClient | None = None
    """None if it has no card."""
    versions: dict[str, set[str]] = field(default_factory=dict)
    """Of A2A, for each binding that it offers."""
    entry: str | None = None
    """The binding on which it took an instruction from us."""
    first_mark: str = ""
    """The mark of that instruction."""
    trouble: str | None = None
    """Why none of its edges can pass."""
    refuses_webhook: bool = False

    @property
    def card(self) -> Json:
        return self.client.card if self.client else {}

    @property
    def home(self) -> str:
        """Where a caller looks for the card."""
        return str(self.client.url if self.client else self.url).rstrip("/")

    @property
    def is_local(self) -> bool:
        return is_local(agent_url(self.url))

    @property
    def is_reference(self) -> bool:
        """Whether it is our agent, whoever started it."""
        return bool(self.card.get("name") == NAME)

    async def join(self, timeout: float) -> None:
        """Read its card, and see that it follows an instruction that involves nobody else."""
        try:
            self.client = await connect(self.url, self.access, timeout)
        except ClientError as error:
            self.trouble = f"{self.name} cannot be reached: {error}"
            return
        new, old = usable_interfaces(self.card), old_addresses(self.card)
        for version, offered in ((FIRST_VERSION, new), (OLD_VERSION, old)):
            for binding in offered:
                self.versions.setdefault(binding, set()).add(version)
        marks = {b: new_mark() for b in BINDINGS if b in new or (b in old and b in OLD_BINDINGS)}
        errors = await asyncio.gather(*(self._greet(*entry) for entry in marks.items()))
        for (binding, mark), problem in zip(marks.items(), errors, strict=True):
            if not problem:
                self.entry, self.first_mark = binding, mark
                return
        if errors:
            self.trouble = f"{self.name} does not follow an instruction of ours: {errors[0]}"

    async def _greet(self, binding: str, mark: str) -> str | None:
        try:
            reply = await self.instruct(saying(mark), binding)
        except ClientError as error:
            return str(error)
        return None if mark in marks_in(reply) else self.words_of(reply)

    async def offer_webhook(self, url: str) -> None:
        """A2A advises an agent to refuse a private address, as any invalid parameter."""
        if self.entry and FIRST_VERSION in self.versions[self.entry]:
            push = {"taskPushNotificationConfig": {"url": url}}
            with suppress(ClientError):
                exchange = await self._send(saying(new_mark()), self.entry, push).read()
                self.refuses_webhook = error_name(exchange) == "InvalidParamsError"

    async def instruct(self, instruction: itk.Instruction, binding: str | None = None) -> Json:
        """Its reply. Raises ClientError, also for a refusal or a task that ended badly."""
        binding = binding or self.entry
        assert binding
        exchange = await self._send(instruction, binding).read()
        if exchange.is_refusal:
            advice = "; see `--token`" if exchange.status in UNAUTHORIZED else ""
            raise BadReply(f"it answered with {refusal_words(exchange)}{advice}")
        is_enveloped = binding == "jsonrpc" and not exchange.request.operation
        reply = wrapped(child(exchange.body, "result") if is_enveloped else exchange.body)
        status = lookup(reply, ("task", "status"))
        state = str(child(status, "state")).lower().removeprefix("task_state_")
        if state in _BAD_ENDS:
            reason = one_line(words_in(status)) or "it gives no reason; see its log"
            raise BadReply(f"{self.name} ended its task as {state}: {reason}")
        return reply

    def _send(
        self, instruction: itk.Instruction, binding: str, configuration: Json = None
    ) -> PendingCall:
        assert self.client
        raw = b64encode(itk.encode(instruction)).decode()
        message = {"parts": [{"raw": raw, "mediaType": itk.MEDIA_TYPE, "filename": itk.FILENAME}]}
        if FIRST_VERSION not in self.versions[binding]:
            return old_send(self.client, binding, old_addresses(self.card)[binding], message)
        params = {"message": user_message(**message)}
        params |= {"configuration": configuration} if configuration else {}
        return self.client.operation(binding, "send_message", params)

    def words_of(self, reply: Json) -> str:
        text = one_line(self.access.masked(words_in(reply)))
        return f"it answered {show(text, 200)}" if text else "its answer has no other text"
