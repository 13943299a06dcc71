"""Walk a test before it runs, and say what the rules predict of each step."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

from acts_tool.core.expressions import ExpressionError, Reference, is_template
from acts_tool.core.values import MISSING, Json
from acts_tool.core.wording import code
from acts_tool.language.background_streams import predict_background_stream
from acts_tool.language.checks import Capture
from acts_tool.language.model import Test
from acts_tool.language.reply_checks import (
    HOLDERS,
    ReplyCheck,
    allowed_states,
    demands_of,
    last_states,
    positions,
    topics,
)
from acts_tool.language.scenario import Scenario
from acts_tool.language.scope import UUID
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import (
    Live,
    Operation,
    Raw,
    RequestStep,
    Step,
    Unreadable,
    Webhook,
    raw_params,
)
from acts_tool.protocol.actions import (
    CANCEL,
    CHANGES,
    CONFIGS,
    CREATE_CONFIG,
    DELIVERIES,
    LIST,
    SENDS,
    Action,
    Poll,
    has_valid_params,
)
from acts_tool.protocol.agent_state import FOREIGN_TASK, Absence, AgentState, Page, ReachableStates
from acts_tool.protocol.behaviors import Behavior
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import KNOWN_VERSIONS
from acts_tool.protocol.rule import Hang, Refusal, Statement
from acts_tool.protocol.rule_context import Ids, RuleContext
from acts_tool.protocol.rules import statements
from acts_tool.protocol.states import ANY_STATE, CANCELED


@dataclass(frozen=True, eq=False)
class Forecast:
    action: Action
    statements: list[Statement]
    demands: list[ReplyCheck]
    is_promised: bool
    """Whether a behaviour says what becomes of the request."""
    decided_by: Action | None
    """The earlier step that decides the state of its task."""

    @cached_property
    def refusals(self) -> list[Refusal]:
        return [each for each in self.statements if isinstance(each, Refusal)]

    @cached_property
    def causes(self) -> list[Refusal]:
        """The grounds for an error that a test can count on, as an agent would notice them."""
        return [refusal for refusal in self.refusals if refusal.is_expected]

    @property
    def lacks_credentials(self) -> bool:
        return any("auth" in str(refusal.requirement) for refusal in self.causes)


def forecasts(
    test: Test,
    scenario: Scenario,
    behaviors: Mapping[str, Behavior],
    *,
    in_full: bool = False,
    misread: Set[int] = frozenset(),
) -> dict[int, Forecast]:
    """By the step's index. Unless `in_full`, only what bears on the step's checks.

    The steps that are `misread` do not say what was meant, so nothing follows from them.
    """
    walk, steps = _Walk(test, scenario, behaviors, in_full), scenario.steps
    try:
        found = [(s.index, walk.step(s, s.index in misread)) for s in steps if scenario.model]
    except ExpressionError:
        return {}
    for situation, said in walk.overlapping:
        said += predict_background_stream(situation)
    return {index: forecast for index, forecast in found if forecast}


def _absence(name: str) -> Absence | None:
    if name == FOREIGN_TASK:
        return "foreign"
    return "certain" if "{{$uuid" in name else None if is_template(name) or not name else "probable"


def _symbol(names: Mapping[Reference, str], fresh: Iterator[int], reference: Reference) -> Json:
    return f"{{{{$uuid-{next(fresh)}}}}}" if reference == UUID else names.get(reference, MISSING)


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
        self.world = AgentState(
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
        self.overlapping: list[tuple[RuleContext, list[Statement]]] = []
        # A bound method would make a cycle, which `lint` does not collect.
        self.resolver = scenario.scope.resolver(partial(_symbol, self.names, count(1)))
        self.last_change = max(
            (step.index for step in scenario.steps if _may_change_a_task(step)), default=-1
        )

    def step(self, step: Step, is_misread: bool) -> Forecast | None:
        self.world.clock_ms += step.delay_ms
        is_lost = step.index in self.test.damaged_steps and _may_change_a_task(step)
        if (
            is_lost
            or is_misread
            or isinstance(step, Live | Unreadable)
            or (isinstance(step, RequestStep) and step.call.is_legacy)
        ):
            self.world.lose_track()
            return None
        if not isinstance(step, Operation | Raw | Webhook):
            return None
        action = self.action(step)
        situation = RuleContext(self.world, action, self.ids(step, action))
        demands = list(demands_of(step, self.scenario, self.resolver))
        action.positions = positions(demands)
        said = statements(situation, None if self.in_full else topics(step, demands, action))
        if action.overlaps:
            self.overlapping.append((situation, said))
        forecast = Forecast(action, said, demands, situation.behavior is not None, situation.cause)
        if _takes_a_while(situation):
            self.world.lose_time()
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
            has_valid_params=_is_understood(step, self.test.version),
            overlaps=step.is_background and step.index < self.last_change,
            is_background=step.is_background,
            reads_to_end=all(
                s.disconnect_after is None and s.stays_open_ms is None for s in step.streams
            ),
            stays_open=all(s.stays_open_ms for s in step.streams),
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
            action.polls = Poll(allowed_states(repeat.until), sum(pauses))
        return action

    def ids(self, step: Operation | Raw | Webhook, action: Action) -> Ids:
        """Give each id that the step captures the symbol that it already has, or else its own."""
        known = self.world.tasks.get(action.task_id or "")
        found = {
            "task": action.task_id,
            "context": known.context if known else None,
            "config": None if action.operation == CREATE_CONFIG else action.text("id"),
        }
        if action.starts_task:
            found["context"] = action.text("message", "contextId")
        for capture in step.captures:
            if kind := own_id(action.operation, capture):
                reference = Reference(step.id, capture.name)
                self.names[reference] = found[kind] = found[kind] or str(reference)
        return Ids(**found)

    def turn_page(self, step: Step, action: Action) -> None:
        named = [(c.path, str(Reference(step.id, c.name))) for c in step.captures]
        ids = [name for path, name in named if path[-3:-2] + path[-1:] == ("tasks", "id")]
        if action.operation in CHANGES:
            self.world.pages.clear()
        for path, name in named if action.operation == LIST else ():
            if path[-1] == "nextPageToken":
                before = self.world.pages.get(action.text("pageToken") or "")
                self.world.pages[name] = Page(action, ids, before.number + 1 if before else 1)

    def learn(
        self, step: Operation | Raw | Webhook, situation: RuleContext, said: Forecast
    ) -> None:
        accepts_error = isinstance(step, RequestStep) and step.outcome.accepts_error
        is_doomed = any(isinstance(each, Hang) and not each.is_race for each in said.statements)
        if isinstance(step, RequestStep) and not step.outcome.accepts_success:
            return
        if said.action.operation is None:
            self.world.lose_track()
        elif is_doomed or (said.causes and not accepts_error):
            # The step is reported, and what follows from it would only echo that.
            situation.task.course = ReachableStates()
            situation.may_accept()
        elif accepts_error:
            situation.may_accept()
        else:
            seen = last_states(said.demands, said.action)
            if said.action.operation == CANCEL and seen >= CANCELED:
                seen = CANCELED
            elif seen.isdisjoint(situation.possible_states):  # that check is reported
                seen = ANY_STATE
            is_task = True if seen != ANY_STATE or situation.ids.task else None
            self.turn_page(step, said.action)
            situation.task.timestamps.update(_timestamps(step))
            situation.accept(seen if seen != ANY_STATE else None, is_task=is_task)


def own_id(operation: str | None, capture: Capture) -> str | None:
    """Whether a capture is the id of the `task`, `context` or `config` that its step is about."""
    *holders, key = capture.path
    if operation == LIST or not all(
        holder in (*HOLDERS, "artifactUpdate", "message") for holder in holders
    ):
        return None
    if key == "id":
        return "config" if operation in CONFIGS else "task"
    if key == "taskId" and "message" not in holders:
        return "task"
    return "context" if key == "contextId" else None


def _timestamps(step: Step) -> Iterator[str]:
    """The captures of when the step's own task got its status."""
    for capture in step.captures:
        holders, last = capture.path[:-2], capture.path[-2:]
        if last == ("status", "timestamp") and all(holder in HOLDERS for holder in holders):
            yield str(Reference(step.id, capture.name))


def _takes_a_while(s: RuleContext) -> bool:
    action, is_instant = s.action, s.behavior is not None and s.behavior.work_ms == 0
    return (
        bool(action.polls)
        or action.operation == DELIVERIES
        or action.stays_open
        or (action.waits and not (is_instant or action.is_background))
    )


def _may_change_a_task(step: Step) -> bool:
    if isinstance(step, Operation | Raw):
        return step.call.operation in (None, CANCEL, *SENDS, *CONFIGS)
    return isinstance(step, Live | Unreadable)


def _is_understood(step: Operation | Raw, version: str) -> bool:
    """The rules are those of A2A 1.0, and of a request that means what it seems to."""
    is_newer = version != FIRST_VERSION and not has_valid_params(
        step.call.operation, step.call.params
    )
    return not is_newer and not check_sent(step)
