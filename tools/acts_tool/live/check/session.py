"""Send the requests of `check` on one binding, have each reply judged, and clean up after them."""

from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import uuid4

from acts_tool.core.values import Json, child, dict_at, show, text_at
from acts_tool.live.check.extensions import Extensions
from acts_tool.live.check.verdict import Outcome, Result, Verdict, untried, with_pass
from acts_tool.live.client import errors, monitor
from acts_tool.live.client.agent import AgentClient, user_message
from acts_tool.live.client.call import PendingCall
from acts_tool.live.client.exchange import Exchange, parse_json
from acts_tool.live.run.own_tasks import ForeignData
from acts_tool.protocol import cards, states, v0_3, wire
from acts_tool.protocol.actions import CANCEL, EXTENDED_CARD, GET, LIST, SEND, SENDS
from acts_tool.protocol.judge import Judge
from acts_tool.protocol.operations import OPERATIONS

SECONDS_TO_CLOSE = 5
"""How long a stream may stay open after its task has ended."""
_SECONDS_TO_CANCEL = 5
_HIDDEN = "the reply is not shown, as it may hold other people's tasks"


class EndOfCheck(Exception):
    """Ends a check early. Its outcomes say why."""


@dataclass
class OwnTask:
    """A task that one of our messages made."""

    id: str
    context: str
    owner: AgentClient
    """The client with the credentials that made it."""
    state: str | None = None


@dataclass
class Session:
    """The checks of one interface. Requests and replies have 1.0's form here, also at 0.3."""

    client: AgentClient
    binding: str
    verdict: Verdict
    extensions: Extensions
    judge: Judge
    part: dict[str, Json]
    """The part that each message holds."""
    tasks: dict[str, OwnTask] = field(default_factory=dict)
    task: OwnTask | None = None
    """The task of the latest round trip."""
    is_slow: bool = False
    """Whether a message has timed out, so that no other waits for its task."""
    is_open: bool = False
    """Whether the interface answers this caller, so that the checks can go on."""
    answers_strangers: bool = False
    """Whether it refuses a stranger's message, and yet looks up the task that a stranger names."""
    has_round_trip: bool = False
    timeouts: int = 0
    message_error: Hashable = None
    """The kind of error that a plain message got."""
    outcomes: list[Outcome] = field(default_factory=list)
    """The outcomes of the check that is running."""
    _knows_unknown_tasks: bool = False
    _has_sent_again: bool = False

    async def run(self, name: str, probe: "Callable[[Session], Awaitable[str | None]]") -> None:
        """Run one check. It passes with the words that it returns, if all was tried and held."""
        self.outcomes, words = [], None
        with suppress(EndOfCheck):
            words = await probe(self)
        self.verdict.add(name, *with_pass(self.outcomes, words), binding=self.binding)

    def record(self, outcome: Outcome, exchange: Exchange | None = None) -> None:
        """Record an outcome of the running check. At 0.3, it names 0.3's requirement."""
        if self.client.is_old and outcome.requirement:
            old = v0_3.requirements().get(outcome.requirement)
            outcome = outcome._replace(requirement=old.id if old else "v0-3.types")
        self.outcomes.append(outcome._replace(exchange=exchange.lines if exchange else ()))

    def warn(self, message: str, exchange: Exchange, requirement: str | None = None) -> None:
        self.record(Outcome("warn", message, requirement), exchange)

    def end(self, outcome: Outcome, exchange: Exchange | None = None) -> EndOfCheck:
        """Record the last outcome of the running check, and return the exception that ends it."""
        self.record(outcome, exchange)
        return EndOfCheck()

    def skip(self, message: str) -> EndOfCheck:
        """Record why the running check is skipped, and return the exception that ends it."""
        return self.end(Outcome("skip", message))

    def results_for(self, exchange: Exchange) -> set[Result]:
        """Return the results that the running check has recorded for an exchange."""
        return {each.result for each in self.outcomes if each.exchange is exchange.lines}

    def offers(self, capability: str) -> bool:
        return cards.declares(self.client.card, capability)

    def method_name(self, operation: str) -> str:
        """Return the name that the agent's owner knows an operation by, such as GetTask."""
        return v0_3.method_of(operation) if self.client.is_old else str(OPERATIONS[operation].rpc)

    def message(self, *, waits: bool = True, **fields: Json) -> dict[str, Json]:
        """Return the params that send the user's message."""
        message = user_message(parts=[self.part]) | self.extensions.message_fields() | fields
        configuration = {} if waits else {"configuration": {"returnImmediately": True}}
        return {"message": message, **configuration}

    def prepare(
        self, operation: str, params: Json, client: AgentClient | None = None, **options: Json
    ) -> PendingCall:
        """Return an unsent call that activates the extensions, unless given other `headers`."""
        options.setdefault("headers", self.extensions.headers)
        return (client or self.client).operation(self.binding, operation, params, **options)

    async def ask(self, operation: str, params: Json, stop_after: int | None = None) -> Exchange:
        """Call an operation, and return its judged exchange."""
        return await self.read_judged(self.prepare(operation, params), stop_after)

    async def ping(self) -> Exchange:
        """Get a task that does not exist, which costs the agent nothing."""
        exchange = await self.read(self.prepare(GET, {"id": unknown_id()}))
        if cards.is_later(self.client.card, self.binding) and exchange.is_unserved:
            raise self.skip("this interface is of a later version, and does not serve A2A 1.0")
        self._knows_unknown_tasks |= exchange.error_name == "TaskNotFoundError"
        return exchange

    async def read(self, call: PendingCall, stop_after: int | None = None) -> Exchange:
        """Send a call and return its exchange, unjudged. Raise EndOfCheck if there is no reply."""
        exchange = call.exchange
        grace = min(SECONDS_TO_CLOSE, call.timeout / 2)
        may_be_last = v0_3.ends_turn if self.client.is_old else states.ends_turn
        try:
            await call.read(stop_after=stop_after, quiet_seconds=grace, may_be_last=may_be_last)
        except errors.ClientError as error:
            self.record(self._outcome_of(error, exchange), exchange)
            if not exchange.events:
                raise EndOfCheck from None
        finally:
            self._take_in(exchange)
        if exchange.status in wire.BUSY:
            raise self._busy(exchange)
        if not (other := call.subscription_by_get()):
            return exchange
        if not (await self.read(other, stop_after)).is_unserved:
            message = "it serves a subscription on GET, as the proto says, but not on POST"
            self.warn(message, exchange, "rest.task-routes")
        return other.exchange

    def _outcome_of(self, error: errors.ClientError, exchange: Exchange) -> Outcome:
        """Return the outcome for a reply that could not be read, and note a timeout.

        A slow agent is lawful, our limits are our own, and a network may drop any connection.
        """
        if isinstance(error, errors.MalformedReply):
            return Outcome("fail", str(error), "data.same-model")
        if isinstance(error, errors.ConnectionRefused) and not self.is_open:
            message = f"the card declares this interface, but: {error}"
            return Outcome("fail", message, "card.interfaces-accurate")
        if not isinstance(error, errors.ReplyTimeout):
            return untried(str(error))
        operation, message = exchange.request.operation, f"{error}; `--timeout` waits longer"
        if operation in SENDS and not exchange.events:
            message += "; its task may stay open, since no reply named it"
        # A stream's events are judged, and a send is tried again.
        will_retry = operation == SEND and self.is_open and not (self.is_slow or self.task)
        is_untried = not (exchange.events or will_retry)
        self.timeouts += not exchange.events
        self.is_slow = True
        return Outcome("warn", message, cause="timeout", is_untried=is_untried)

    def _take_in(self, exchange: Exchange) -> None:
        """Note our own tasks in a reply, and hide those of other people."""
        if _is_message(exchange) and exchange.sent_at and not exchange.is_refusal:
            self.verdict.messages_sent += 1
        for reply in exchange.replies:
            kinds = (child(reply, "task"), child(reply, "statusUpdate"), reply)
            subject = next((each for each in kinds if isinstance(each, dict)), {})
            name = text_at(subject, "id" if "id" in subject else "taskId")
            if name and _is_message(exchange) and name not in self.tasks:
                owner = replace(self.client, access=exchange.access)
                self.tasks[name] = OwnTask(name, text_at(subject, "contextId"), owner)
            if name in self.tasks:
                self.tasks[name].state = states.state_of(reply) or self.tasks[name].state
        if self._may_show_others(exchange):
            exchange.lines[:] = [line for line in exchange.lines if line.startswith(">")]
            exchange.lines.append(f"< {exchange.status}; {_HIDDEN}")

    def _may_show_others(self, exchange: Exchange) -> bool:
        """Tell whether a reply may hold a task that none of our messages made."""
        operation = exchange.request.operation
        is_bare_refusal = exchange.is_refusal and not exchange.events
        if is_bare_refusal or operation in (*SENDS, EXTENDED_CARD, None):
            return False
        ours = {*self.tasks, *map(str, exchange.request.params.values())}
        return ForeignData(ours).collect(exchange.received, is_listing=operation == LIST)

    async def read_judged(self, call: PendingCall, stop_after: int | None = None) -> Exchange:
        """Send a call, and record how its reply breaks A2A. A 401 or 403 ends the check."""
        exchange = await self.read(call, stop_after)
        if exchange.status in wire.UNAUTHORIZED:
            raise self._turned_away(exchange)
        kind, is_send = exchange.error_kind, exchange.request.operation in SENDS
        # JSON-RPC has no code for a quota, so an agent may refuse a send with one of its own.
        may_be_quota = is_send and exchange.status == 200 and isinstance(kind, tuple)
        if kind and kind == self.message_error and _is_message(exchange) and not may_be_quota:
            return exchange  # it has two grounds for refusing, and A2A ranks neither first
        if self.client.is_old and self.binding == "rest" and exchange.is_refusal:
            return exchange  # 0.3 names no errors on HTTP+JSON
        has_hung_up = not (exchange.is_complete or stop_after or self.results_for(exchange))
        last = child(exchange.events, -1)
        is_over = states.ends_task(last) and bool(states.state_of(last) or not exchange.events[1:])
        violations = monitor.observe(self.judge, exchange, left_open=has_hung_up and is_over)
        outcomes = [*map(Outcome.of_violation, violations), *_wrong_ids(exchange)]
        if self._may_show_others(exchange):
            outcomes = [_without_quotes(each) for each in outcomes]
        else:
            outcomes = [_with_shared_cause(each, exchange) for each in outcomes]
        if any(outcome.result == "fail" for outcome in outcomes):
            if await self._is_down(exchange):
                raise self._busy(exchange)
            if may_be_quota and await self._refuses_any_message(kind):
                message = f"a plain message also gets {exchange.refusal_words}, as at a quota"
                outcomes = [untried(message, cause="quota")]
        for outcome in outcomes:
            self.record(outcome, exchange)
        return exchange

    def _turned_away(self, exchange: Exchange) -> EndOfCheck:
        """Record a 401 or 403. It only warns if a caller may lawfully lack this one right."""
        message = f"the caller may not do this: {exchange.refusal_words}"
        is_plain = _is_message(exchange) and "taskId" not in exchange.request.params["message"]
        if is_plain or (exchange.status == 401 and self.client.access.has_credentials):
            return self.end(untried(f"{message}; see `--token` and `--header`"), exchange)
        return self.end(Outcome("warn", message, cause="unauthorized"), exchange)

    async def _is_down(self, exchange: Exchange) -> bool:
        """Tell whether a request that the agent used to answer now gets this error too."""
        is_suspect = _is_generic_error(exchange) and self._knows_unknown_tasks
        return is_suspect and (await self.ping()).error_kind == exchange.error_kind

    async def _refuses_any_message(self, kind: Hashable) -> bool:
        """Tell whether a plain message gets this error. A quota may have run out since the last."""
        if kind != self.message_error and not self._has_sent_again:
            self._has_sent_again = True
            again = await self.read(self.prepare(SEND, self.message(waits=False)))
            self.message_error = again.error_kind
        return kind == self.message_error

    def _busy(self, exchange: Exchange) -> EndOfCheck:
        message = f"the agent is busy or down: {exchange.refusal_words}"
        return self.end(untried(message, cause="busy"), exchange)

    async def cancel_open_tasks(self) -> None:
        """Cancel each task of ours that has not ended, and warn of any that stays open."""
        for task in list(self.tasks.values()):
            for operation in (CANCEL, GET):  # a cancel is refused if the task has just ended
                if task.state not in states.TERMINAL:
                    call = self.prepare(operation, {"id": task.id}, client=task.owner)
                    with suppress(errors.ClientError):
                        self._take_in(await call.read(min(call.timeout, _SECONDS_TO_CANCEL)))
            if task.state not in states.TERMINAL:
                left = Outcome("warn", f"the task {show(task.id)} is left open: no cancel ended it")
                self.verdict.add("cancel", left, binding=self.binding)


def unknown_id() -> str:
    """Return an id that no task or context has."""
    return str(uuid4())


def _is_message(exchange: Exchange) -> bool:
    return exchange.request.operation in SENDS and "message" in exchange.request.params


def _is_generic_error(exchange: Exchange) -> bool:
    """Tell whether the reply is an error that says nothing about the request."""
    return exchange.error_kind == "InternalError" or isinstance(exchange.error_kind, tuple)


def _wrong_ids(exchange: Exchange) -> Iterator[Outcome]:
    """Fail a JSON-RPC result with another id. The judge knows the id of a raw request only."""
    if exchange.request.binding == "jsonrpc":
        sent = child(parse_json(exchange.request.content or b""), "id")
        if any("result" in dict_at(one) and one.get("id") != sent for one in exchange.envelopes):
            yield Outcome("fail", "a result lacks the id of its request", "jsonrpc.envelope")


def _without_quotes(outcome: Outcome) -> Outcome:
    """Give an outcome a message that quotes nothing of the reply."""
    broken = outcome.broken
    rule = f"it breaks the rule: {broken.summary}" if broken else "it has an unknown field"
    return outcome._replace(message=f"{rule.rstrip('.')} ({_HIDDEN})")


def _with_shared_cause(outcome: Outcome, exchange: Exchange) -> Outcome:
    """Give one cause to all the faults of a wrong error, or of an empty stream."""
    is_named = isinstance(exchange.error_name, str)
    is_not_jsonrpc = exchange.request.binding == "jsonrpc" and not is_named
    is_wrong_error = _is_generic_error(exchange) or exchange.is_unserved
    if is_wrong_error and (is_not_jsonrpc or not outcome.path):
        return outcome._replace(cause=("answered", exchange.error_kind))
    if exchange.is_stream and not (exchange.events or exchange.is_refusal):
        return outcome._replace(cause=("empty stream", exchange.request.operation))
    return outcome
