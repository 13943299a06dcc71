"""Walk a test before it runs, and say what the rules predict of each step."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

from acts_tool.core.assertions.tree import along, member
from acts_tool.core.expressions import ExpressionError, Reference, is_template
from acts_tool.core.values import MISSING, Json, KeyPath
from acts_tool.core.wording import code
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
    CONFIGS,
    CREATE_CONFIG,
    DELIVERIES,
    LIST,
    SENDS,
    STREAMS,
    Action,
    Poll,
)
from acts_tool.protocol.agent_state import Absence, KnownState, Setting
from acts_tool.protocol.behavior import Behavior
from acts_tool.protocol.prose import KNOWN_VERSIONS
from acts_tool.protocol.rule import Hang, Prediction, Refusal, Statement
from acts_tool.protocol.rule_context import Ids, RuleContext
from acts_tool.protocol.states import ANY_STATE, CANCELED, INTERRUPTED, english
from acts_tool.protocol.transitions import (
    Shown,
    after_anything,
    after_delay,
    after_either,
    after_long_wait,
    after_success,
)
from acts_tool.protocol.trees import STATE, in_states, on_status, payload
from acts_tool.protocol.versions import version_for

_FOREIGN_TASK = "{{otherUserTaskId}}"


@dataclass(frozen=True, eq=False)
class Forecast:
    """What the rules say of one step's reply, and what the step demands of that reply."""

    step: Operation | Raw | Webhook
    context: RuleContext
    statements: list[Statement]
    demands: list[ReplyCheck]

    @property
    def action(self) -> Action:
        return self.context.action

    @cached_property
    def refusals(self) -> list[Refusal]:
        return [each for each in self.statements if isinstance(each, Refusal)]

    @cached_property
    def causes(self) -> list[Refusal]:
        """The grounds for an error that a test can count on, as an agent would notice them."""
        return [refusal for refusal in self.refusals if refusal.is_expected]

    @property
    def lacks_credentials(self) -> bool:
        return any(refusal.path == "credentials" for refusal in self.causes)


def forecasts(
    test: Test,
    scenario: Scenario,
    behaviors: Mapping[str, Behavior],
    *,
    in_full: bool = False,
    misread: Set[int] = frozenset(),
) -> dict[int, Forecast]:
    """Return a forecast for each step that the rules can follow, by the step's index.

    Unless `in_full`, a forecast holds only what bears on its step's checks. The steps that are
    `misread` do not say what was meant, so nothing follows from them.
    """
    walk, steps = _Walk(test, scenario, behaviors, in_full), scenario.steps
    try:
        found = [(s.index, walk.step(s, s.index in misread)) for s in steps if scenario.model]
    except ExpressionError:
        return {}
    for _, forecast in found:
        if forecast and forecast.action.overlaps:
            forecast.statements.extend(_on_background_stream(forecast.context, walk.state))
    return {index: forecast for index, forecast in found if forecast}


def _absence(name: str) -> Absence | None:
    if name == _FOREIGN_TASK:
        return "foreign"
    return "certain" if "{{$uuid" in name else None if is_template(name) or not name else "probable"


def _symbol(names: Mapping[Reference, str], fresh: Iterator[int], reference: Reference) -> Json:
    return f"{{{{$uuid-{next(fresh)}}}}}" if reference == UUID else names.get(reference, MISSING)


def _setting(test: Test, behaviors: Mapping[str, Behavior]) -> Setting:
    """Return what a test's preconditions say of the agents that it runs on."""
    given = test.preconditions
    served = [test.version, test.file.data.get("spec_version", "")]
    has_skills = "skills" in given or not set(test.behaviors) <= behaviors.keys()
    has_extensions = "extensions" in given or test.capabilities.get("extensions")
    return Setting(
        test.capabilities,
        test.version,
        frozenset([*KNOWN_VERSIONS, *served, *given.get("protocol_versions", ())]),
        behaviors,
        _absence,
        None if has_extensions else frozenset(),
        given.get("authentication"),
        has_skills or bool(has_extensions),
        foreign_task=_FOREIGN_TASK,
        weak_token="{{insufficientAuthToken}}",
        webhook_url="{{webhookUrl}}",
    )


class _Walk:
    """Goes through a test's steps, and keeps the agent's state between them."""

    def __init__(
        self, test: Test, scenario: Scenario, behaviors: Mapping[str, Behavior], in_full: bool
    ) -> None:
        self.test, self.scenario, self.in_full = test, scenario, in_full
        self.version, self.setting = version_for(test.version), _setting(test, behaviors)
        self.state = KnownState()
        self.names: dict[Reference, str] = {}
        """The one symbol for each capture that is known to be an id."""
        # A bound method would make a cycle, which `lint` does not collect.
        self.resolver = scenario.scope.resolver(partial(_symbol, self.names, count(1)))
        self.last_change = max(
            (step.index for step in scenario.steps if _may_change_a_task(step)), default=-1
        )

    def step(self, step: Step, is_misread: bool) -> Forecast | None:
        """Forecast one step, and go on to the state after it."""
        self.state = after_delay(self.state, step.delay_ms)
        is_lost = step.index in self.test.damaged_steps and _may_change_a_task(step)
        if (
            is_lost
            or is_misread
            or isinstance(step, Live | Unreadable)
            or (isinstance(step, RequestStep) and step.call.is_legacy)
        ):
            self.state = after_anything(self.state)
            return None
        if not isinstance(step, Operation | Raw | Webhook):
            return None
        action = self.action(step)
        s = RuleContext(self.setting, self.state, action, self.ids(step, action))
        demands = list(demands_of(step, self.scenario, self.resolver))
        action.positions = positions(demands)
        said = self.version.statements(s, None if self.in_full else topics(step, demands, action))
        forecast = Forecast(step, s, said, demands)
        self.state = _state_after(forecast)
        return forecast

    def action(self, step: Operation | Raw | Webhook) -> Action:
        """Return the step's request as the rules see it."""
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
            has_valid_params=not check_sent(step),
            overlaps=step.is_background and step.index < self.last_change,
            is_background=step.is_background,
            reads_to_end=all(
                s.disconnect_after is None and s.stays_open_ms is None for s in step.streams
            ),
            stays_open=all(s.stays_open_ms for s in step.streams),
            streams=len(step.streams),
        )
        if (text := action.first_text) and not text.startswith("{{"):
            sent, marks = str(action.params), ("tck-", "{{env.", *self.setting.behaviors)
            action.is_plain_text = not any(mark in sent for mark in marks)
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
        known = self.state.task(action.task_id)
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


def _state_after(forecast: Forecast) -> KnownState:
    """Return the agent's state once the step has passed."""
    step, s, action = forecast.step, forecast.context, forecast.action
    if _takes_a_while(s):
        s = RuleContext(s.setting, after_long_wait(s.state), action, s.ids)
    accepts_error = isinstance(step, RequestStep) and step.outcome.accepts_error
    if isinstance(step, RequestStep) and not step.outcome.accepts_success:
        return s.state
    if action.operation is None:
        return after_anything(s.state)
    hangs = any(isinstance(each, Hang) and not each.is_race for each in forecast.statements)
    if hangs or accepts_error or forecast.causes:
        # A doomed step is reported, and what follows from it would only echo that.
        return after_either(s, is_doomed=hangs or not accepts_error)
    seen = last_states(forecast.demands, action)
    if action.operation == CANCEL and seen >= CANCELED:
        seen = CANCELED
    elif seen.isdisjoint(s.possible_states):  # that check is reported
        seen = ANY_STATE
    named = [(c.path, str(Reference(step.id, c.name))) for c in step.captures]
    shown = Shown(
        seen if seen != ANY_STATE else None,
        True if seen != ANY_STATE or s.ids.task else None,
        frozenset(name for path, name in named if _is_own_timestamp(path)),
        tuple(name for path, name in named if path[-3:-2] + path[-1:] == ("tasks", "id")),
        tuple(name for path, name in named if path[-1] == "nextPageToken"),
    )
    return after_success(s, shown)


def _on_background_stream(s: RuleContext, last: KnownState) -> Iterator[Prediction]:
    """Predict what a background stream shows, from the state in which the test leaves its task."""
    action, task = s.action, last.tasks.get(s.task.key, s.task)
    if action.operation not in STREAMS or task.passed == ANY_STATE or not last.is_complete:
        return
    cause, end = task.changed_by, task.reachable
    why = f"the task is never in another state than {english(task.passed)}"
    tree = on_status(action, ("state",), in_states(task.passed))
    yield Prediction(None, "events", tree, why, cause, "assumed")
    # A stream may also close when its task is interrupted.
    if cause and action.reads_to_end and end.has_ended and not task.passed & INTERRUPTED:
        why = f"each stream shows that {cause.name} leaves the task {english(end.states)}"
        tree = member(-1, payload(along(STATE, in_states(end.states))))
        yield Prediction("events.broadcast", "events", tree, why, cause, "assumed")


def own_id(operation: str | None, capture: Capture) -> str | None:
    """Return `task`, `context` or `config` if a capture is the id of its step's own one."""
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


def _is_own_timestamp(path: KeyPath) -> bool:
    """Tell whether a captured path leads to the time of the status of the step's own task."""
    return path[-2:] == ("status", "timestamp") and all(holder in HOLDERS for holder in path[:-2])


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
