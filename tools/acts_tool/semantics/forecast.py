"""Walk a test before it runs, and say what the rules predict of each step."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import IMPLIED, Assertion, bind, member, project
from acts_tool.expressions import ExpressionError, Reference, is_template
from acts_tool.language.checks import Aspect, Capture
from acts_tool.language.model import Test
from acts_tool.language.scenario import Scenario
from acts_tool.language.scope import UUID
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Live, Operation, Raw, RequestStep, Step, Unreadable, Webhook
from acts_tool.language.vocabulary import FIRST_VERSION
from acts_tool.protocol.prose import KNOWN_VERSIONS
from acts_tool.protocol.types import NUMBER, Type, array
from acts_tool.semantics.actions import (
    CANCEL,
    CONFIGS,
    DELIVERIES,
    LIST,
    SENDS,
    Action,
    Poll,
    is_understood,
    raw_params,
)
from acts_tool.semantics.behaviors import Behavior
from acts_tool.semantics.rule import Hang, Refusal, Statement
from acts_tool.semantics.rules import statements
from acts_tool.semantics.situation import Ids, Situation
from acts_tool.semantics.states import ANY_STATE, CANCELED, TERMINAL, States
from acts_tool.semantics.world import Absence, Course, World
from acts_tool.values import MISSING, Json, KeyPath
from acts_tool.wording import code

_ALWAYS_THERE = ("id", "taskId", "contextId", "state")
_HOLDERS = ("result", "task", "statusUpdate")
_FARTHEST_EVENT = 30


class Demand(NamedTuple):
    """A check, with its ids as the symbols that the predictions use."""

    aspect: Aspect
    stream: int | None
    tree: Assertion
    type: Type
    at: KeyPath


class Forecast(NamedTuple):
    action: Action
    statements: list[Statement]
    demands: list[Demand]
    is_promised: bool
    """Whether a behaviour says what becomes of the request."""
    decided_by: Action | None
    """The earlier step that decides the state of its task."""

    @property
    def refusals(self) -> list[Refusal]:
        return [each for each in self.statements if isinstance(each, Refusal)]

    @property
    def causes(self) -> list[Refusal]:
        """The grounds for an error that a test can count on, as an agent would notice them."""
        return [refusal for refusal in self.refusals if refusal.is_expected]

    @property
    def lacks_credentials(self) -> bool:
        return any("auth" in str(refusal.requirement) for refusal in self.causes)


def forecasts(
    test: Test, scenario: Scenario, behaviors: Mapping[str, Behavior], *, in_full: bool = False
) -> dict[int, Forecast]:
    """By the step's index. Unless `in_full`, only what bears on the step's checks."""
    walk = _Walk(test, scenario, behaviors, in_full)
    try:
        found = [(step.index, walk.step(step)) for step in scenario.steps if scenario.model]
    except ExpressionError:
        return {}
    return {index: forecast for index, forecast in found if forecast}


def _absence(name: str) -> Absence | None:
    if name == "{{otherUserTaskId}}":
        return "foreign"
    return "certain" if "{{$uuid" in name else None if is_template(name) or not name else "probable"


class _Walk:
    def __init__(
        self, test: Test, scenario: Scenario, behaviors: Mapping[str, Behavior], in_full: bool
    ) -> None:
        self.test, self.scenario, self.in_full = test, scenario, in_full
        given = test.preconditions
        served = [
            test.version,
            test.file.data.get("spec_version", ""),
            *given.get("protocol_versions", ()),
        ]
        has_skills = "skills" in given or not set(test.behaviors) <= behaviors.keys()
        has_extensions = "extensions" in given or test.capabilities.get("extensions")
        self.world = World(
            test.capabilities,
            test.version,
            frozenset([*KNOWN_VERSIONS, *served]),
            behaviors,
            _absence,
            None if has_extensions else frozenset(),
            given.get("authentication"),
            has_skills or bool(has_extensions),
        )
        self.names: dict[Reference, str] = {}
        """The one symbol for each capture that is known to be an id."""
        self.fresh = count(1)
        self.resolver = scenario.scope.resolver(self.symbol)
        self.last_change = max(
            (step.index for step in scenario.steps if _may_change_a_task(step)), default=-1
        )

    def symbol(self, reference: Reference) -> Json:
        if reference == UUID:
            return f"{{{{$uuid-{next(self.fresh)}}}}}"
        return self.names.get(reference, MISSING)

    def step(self, step: Step) -> Forecast | None:
        self.world.clock_ms += step.delay_ms
        is_lost = step.index in self.test.damaged_steps and _may_change_a_task(step)
        if (
            is_lost
            or isinstance(step, Live | Unreadable)
            or (isinstance(step, RequestStep) and step.call.is_legacy)
        ):
            self.world.lose_track()
            return None
        if not isinstance(step, Operation | Raw | Webhook):
            return None
        action = self.action(step)
        situation = Situation(self.world, action, self.ids(step, action))
        demands = list(self.demands(step))
        action.positions = sorted(
            {i for d in demands if d.aspect == "events" for i in _positions(d.tree)}
        )
        said = statements(situation, None if self.in_full else _topics(step, demands, action))
        forecast = Forecast(action, said, demands, situation.behavior is not None, situation.cause)
        self.learn(step, situation, forecast)
        return forecast

    def action(self, step: Operation | Raw | Webhook) -> Action:
        fill, name, bindings = self.resolver.fill, f"step {code(step.id)}", self.test.transports
        if isinstance(step, Webhook):
            params = {"id": fill(step.task_id)}
            return Action(step.index, name, DELIVERIES, params, bindings, self.test.version)
        call, is_raw = step.call, isinstance(step, Raw)
        version = (
            str(fill(call.version.text)) if call.version else "" if is_raw else self.test.version
        )
        action = Action(
            step.index,
            name,
            call.operation,
            raw_params(call, fill),
            (call.binding,) if call.binding and call.facts.rpc else bindings,
            None if is_template(version) else version,
            is_understood=_is_understood(step, self.test.version),
            overlaps=step.is_background and step.index < self.last_change,
            reads_to_end=any(
                s.disconnect_after is None and s.stays_open_ms is None for s in step.streams
            ),
            streams=len(step.streams),
        )
        if isinstance(step, Raw):
            action.raw = step.request.filled(fill)
            action.bindings = (
                (call.binding,) if call.binding and not call.operation else action.bindings
            )
            action.reads_to_end &= any(check.subject.aspect == "events" for check in step.checks)
        elif (repeat := step.repeat) and repeat.until:
            pauses = map(repeat.pause_ms, range(1, min(repeat.max_attempts, 1000)))
            action.polls = Poll(_allowed_states(repeat.until), sum(pauses))
        return action

    def ids(self, step: Operation | Raw | Webhook, action: Action) -> Ids:
        """Give each id that the step captures the symbol that it already has, or else its own."""
        known = self.world.tasks.get(action.task_id or "")
        found = {
            "task": action.task_id,
            "context": known.context if known else None,
            "config": None if action.operation == "create_push_config" else action.text("id"),
        }
        if action.starts_task:
            found["context"] = action.text("message", "contextId")
        for capture in step.captures:
            if kind := own_id(action.operation, capture):
                reference = Reference(step.id, capture.name)
                self.names[reference] = found[kind] = found[kind] or str(reference)
        return Ids(**found)

    def demands(self, step: Operation | Raw | Webhook) -> Iterator[Demand]:
        is_streamed = isinstance(step, RequestStep) and step.expects_stream
        for check in self.scenario.checks_about(step):
            (_, aspect, stream), tree, of = check.subject, check.tree, check.type
            if check.role == IMPLIED:
                continue
            if any(node.has_template for node in tree.nodes()):
                tree = bind(tree, self.resolver.resolve)
            if aspect == "body" and is_streamed and isinstance(step, RequestStep):
                aspect, tree, of = "events", member(0, tree, tree.at), array(step.shapes.event)
            yield Demand(aspect, stream, tree, of, check.at)
        if isinstance(step, RequestStep) and step.timeout_ms is not None:
            at = (*step.at, "expect_stream", "timeout_ms")
            yield Demand("duration_ms", None, Assertion("lte", step.timeout_ms, (), at), NUMBER, at)

    def learn(self, step: Operation | Raw | Webhook, situation: Situation, said: Forecast) -> None:
        accepts_error = isinstance(step, RequestStep) and step.outcome.accepts_error
        is_doomed = any(isinstance(each, Hang) and not each.is_race for each in said.statements)
        if isinstance(step, RequestStep) and not step.outcome.accepts_success:
            return
        if said.action.operation is None:
            self.world.lose_track()
        elif is_doomed or (said.causes and not accepts_error):
            # The step is reported, and what follows from it would only echo that.
            situation.task.course = Course()
            situation.may_accept()
        elif accepts_error:
            situation.may_accept()
        else:
            seen = _last_states(said)
            if said.action.operation == CANCEL and seen >= CANCELED:
                seen = CANCELED
            is_task = True if seen != ANY_STATE or situation.ids.task else None
            situation.accept(seen if seen != ANY_STATE else None, is_task=is_task)


def own_id(operation: str | None, capture: Capture) -> str | None:
    """Whether a capture is the id of the `task`, `context` or `config` that its step is about."""
    *holders, key = capture.path
    if operation == LIST or not all(
        holder in (*_HOLDERS, "artifactUpdate", "message") for holder in holders
    ):
        return None
    if key == "id":
        return "config" if operation in CONFIGS else "task"
    if key == "taskId" and "message" not in holders:
        return "task"
    return "context" if key == "contextId" else None


def _may_change_a_task(step: Step) -> bool:
    if isinstance(step, Operation | Raw):
        return step.call.operation in (None, CANCEL, *SENDS, *CONFIGS)
    return isinstance(step, Live | Unreadable)


def _is_understood(step: Operation | Raw, version: str) -> bool:
    """The rules are those of A2A 1.0, and of a request that means what it seems to."""
    is_newer = version != FIRST_VERSION and not is_understood(step.call.operation, step.call.params)
    return not is_newer and not check_sent(step)


def _positions(tree: Assertion) -> Iterator[int]:
    if tree.op == "member" and type(tree.arg) is int and 0 < tree.arg < _FARTHEST_EVENT:
        yield tree.arg
    elif tree.op in ("all", "any", "not"):
        yield from (index for part in tree.parts for index in _positions(part))


def _topics(step: Operation | Raw | Webhook, demands: list[Demand], action: Action) -> set[str]:
    """The fields that the checks say more about than that they are there, and the like."""
    found: set[str] = {"position"} if action.positions else set()
    for demand in demands:
        found.add("status-code" if demand.aspect == "status" else demand.aspect)
        for node in demand.tree.nodes():
            if node.op == "payload":
                found.add("payload")
            elif node.op == "member":
                inner = node.parts[0]
                is_trivial = inner.op == "type" or (inner.op == "exists" and inner.arg)
                if not (is_trivial and node.arg in _ALWAYS_THERE):
                    found.add("last" if node.arg == -1 else node.arg)
    if isinstance(step, Webhook):
        waits = any(not holds(demand.tree, []) for demand in demands if demand.aspect == "events")
        return found | {"delivery"} if waits else found
    return found | {"stays_open"} if any(s.stays_open_ms for s in step.streams) else found


def _allowed_states(tree: Assertion) -> States:
    """Those that a reply or an event may show, and still pass."""
    if tree.op in ("all", "payload") or (tree.op == "member" and tree.arg in _HOLDERS):
        return ANY_STATE.intersection(*map(_allowed_states, tree.parts))
    if tree.op == "any":
        return frozenset().union(*map(_allowed_states, tree.parts))
    if (tree.op, tree.arg) != ("member", "status"):
        return ANY_STATE
    state = project(tree, ("status", "state"))
    if state.op == "equals" and not state.has_template:
        return ANY_STATE & {state.arg}
    is_open = any(node.has_template for node in state.nodes())
    return frozenset(name for name in ANY_STATE if is_open or holds(state, name))


def _last_states(said: Forecast) -> States:
    """Those that the task can be in when the step has passed."""
    found = ANY_STATE
    pending = [(d.aspect, d.tree) for d in said.demands if d.aspect in ("body", "events")]
    for aspect, tree in pending if said.action.operation != LIST else ():  # grows as it goes
        if aspect == "body":
            found &= _allowed_states(tree)
        elif tree.op == "all":
            pending += [(aspect, part) for part in tree.parts]
        elif tree.op in ("member", "some"):
            states = _allowed_states(tree.parts[0])
            is_last = tree.arg == -1 and said.action.operation != DELIVERIES
            found &= states if is_last or states <= TERMINAL else ANY_STATE
    return found or ANY_STATE
