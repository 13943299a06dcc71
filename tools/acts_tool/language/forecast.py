"""Walk a test before it runs, and say what the rules predict of each step."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Literal, NamedTuple

from acts_tool.core.expressions import ExpressionError, Reference, is_template
from acts_tool.core.values import MISSING, Json, KeyPath
from acts_tool.core.wording import code
from acts_tool.language.model import Test
from acts_tool.language.reply_checks import (
    HOLDERS,
    ReplyCheck,
    allowed_states,
    demands_of,
    fields_in,
    last_states,
    positions,
    topics,
)
from acts_tool.language.scenario import UUID, Scenario
from acts_tool.language.sent import check_sent, template_kinds
from acts_tool.language.setting import refused_for_extension, setting_of
from acts_tool.language.steps import (
    Capture,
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
    SEND,
    SENDS,
    STREAM,
    STREAMS,
    SUBSCRIBE,
    UPDATES,
    Action,
    Poll,
)
from acts_tool.protocol.agent_state import KnownState
from acts_tool.protocol.behavior import Behavior
from acts_tool.protocol.operations import LIVE_OPERATION
from acts_tool.protocol.parameters import Parameter
from acts_tool.protocol.rule import Ids, RuleContext
from acts_tool.protocol.statements import Hang, Refusal, Statement, most_certain_refusal
from acts_tool.protocol.states import ANY_STATE, CANCELED
from acts_tool.protocol.transitions import (
    Shown,
    after_anything,
    after_closing,
    after_delay,
    after_either,
    after_long_wait,
    after_refusal,
    after_success,
)
from acts_tool.protocol.versions import version_for

_LIVE_OPERATIONS: dict[str | None, str] = {"send_message": STREAM, "subscribe": SUBSCRIBE}
"""The operation whose rules hold for each kind of request that opens a live stream."""
_CLOSE_LIVE_STREAM = (
    "capability.streaming-off-refused",
    "stream.unknown-task-not-found",
    "subscribe.unknown-task-not-found",
)


@dataclass(frozen=True, eq=False)
class Forecast:
    """What the rules say of one step's reply, and what the step demands of that reply."""

    step: RequestStep | Webhook
    context: RuleContext
    statements: list[Statement]
    demands: list[ReplyCheck]
    checked_fields: Mapping[str, frozenset[str]]
    """For each aspect that the step checks, the fields that it names there, at any depth."""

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


class Branch(NamedTuple):
    """How an agent, or its state at the start, differs from the one that a forecast assumes."""

    ignored: Parameter | None = None
    """A parameter that the agent ignores, in each step that may succeed."""
    start: Literal["unknown", "empty", "rerun"] = "unknown"
    """The agent has no tasks at all, or this very test has just run on it."""


def forecasts(
    test: Test,
    scenario: Scenario,
    behaviors: Mapping[str, Behavior],
    *,
    in_full: bool = False,
    misread: Set[int] = frozenset(),
    branch: Branch = Branch(),  # noqa: B008
) -> dict[int, Forecast]:
    """Return a forecast for each step that the rules can follow, by the step's index.

    Unless `in_full`, a forecast holds only what bears on its step's checks. The steps that are
    `misread` do not say what was meant, so nothing follows from them.
    """
    walk, steps = _Walk(test, scenario, behaviors, in_full, branch), scenario.steps
    try:
        if branch.start == "rerun":
            walk.offset = -len(steps)
            for step in steps:
                walk.step(step, is_misread=False)
            walk.offset = 0
        found = [(s.index, walk.step(s, s.index in misread)) for s in steps if scenario.model]
    except ExpressionError:
        return {}
    for _, forecast in found:
        if forecast and forecast.action.overlaps and not forecast.action.is_live:
            walk.look_back(forecast)
    return {index: forecast for index, forecast in found if forecast}


def _symbol(names: Mapping[Reference, str], fresh: Iterator[int], reference: Reference) -> Json:
    return f"{{{{$uuid-{next(fresh)}}}}}" if reference == UUID else names.get(reference, MISSING)


def sends(step: RequestStep | Webhook, action: Action, parameter: Parameter) -> bool:
    """Tell whether a step gives a parameter, in a request that may succeed."""
    may_succeed = isinstance(step, RequestStep) and step.outcome.accepts_success
    return may_succeed and parameter.value_in(action) is not MISSING


class _Walk:
    """Goes through a test's steps, and keeps the agent's state between them."""

    def __init__(
        self,
        test: Test,
        scenario: Scenario,
        behaviors: Mapping[str, Behavior],
        in_full: bool,
        branch: Branch,
    ) -> None:
        self.test, self.scenario, self.in_full = test, scenario, in_full
        self.version, self.refused = (
            version_for(test.version),
            refused_for_extension(test, scenario),
        )
        self.setting = setting_of(test, behaviors, needs_extensions=bool(self.refused))
        self.state, self.ignored, self.behaviors = KnownState(), branch.ignored, behaviors
        self.offset = 0
        """Added to each step's index. It is negative during an earlier run of the test."""
        self.names: dict[Reference, str] = {}
        """The one symbol for each capture that is known to be an id."""
        # A bound method would make a cycle, which `lint` does not collect.
        self.resolver = scenario.scope.resolver(partial(_symbol, self.names, count(1)))
        looks_back = any(step.is_background or isinstance(step, Live) for step in scenario.steps)
        self.last_observer = len(scenario.steps) - (0 if looks_back else 1)
        """No step from this index on leaves a state that a forecast reads."""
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
            or isinstance(step, Unreadable)
            or (isinstance(step, Live) and step.opening.kind not in _LIVE_OPERATIONS)
            or (isinstance(step, RequestStep) and step.call.is_legacy)
            # On HTTP, such a request may open a live stream or be a later one of another.
            or (isinstance(step, Raw) and step.call.operation == LIVE_OPERATION)
        ):
            self.state = after_anything(self.state)
            return None
        if not isinstance(step, RequestStep | Webhook):
            return None
        action = self.action(step)
        action.index += self.offset
        if self.ignored and sends(step, action, self.ignored):
            action = self.ignored.ignored_in(action)
        s = RuleContext(self.setting, self.state, action, self.ids(step, action))
        demands = list(demands_of(step, self.scenario, self.resolver))
        action.positions = positions(demands)
        forecast = Forecast(step, s, self.statements(step, s, demands), demands, fields_in(demands))
        if isinstance(step, Live) and _takes_stream_error(forecast):
            self.state = after_anything(self.state)
            return None
        if action.index < self.last_observer:
            self.state = _state_after(forecast)
        if isinstance(step, Live) and step.outcome.accepts_success:
            self.follow_uplink(step, forecast)
        return forecast

    def statements(
        self, step: RequestStep | Webhook, s: RuleContext, demands: list[ReplyCheck]
    ) -> list[Statement]:
        """Return what the rules say of a step: all of it, or what bears on its checks."""
        return self.version.statements(s, None if self.in_full else topics(step, demands, s.action))

    def look_back(self, forecast: Forecast) -> None:
        """Forecast an open stream again, now that the requests which it overlaps are known."""
        s = forecast.context
        if s.action.operation in STREAMS and self.state.is_complete:
            s.later = self.state.tasks.get(s.task.key, s.task)
            forecast.statements[:] = self.statements(forecast.step, s, forecast.demands)

    def follow_uplink(self, step: Live, forecast: Forecast) -> None:
        """Take each later request of a live stream as a send that the open stream overlaps."""
        opening, task_id = forecast.action, forecast.context.task.id
        for request in step.uplink:
            operation = _LIVE_OPERATIONS.get(request.kind)
            action = replace(
                opening,
                operation=SEND if operation == STREAM else operation,
                params=self.resolver.fill(request.params),
                overlaps=False,
                is_background=False,
                is_live=False,
                live_task=task_id,
            )
            s = RuleContext(self.setting, self.state, action, Ids(action.task_id))
            grounds = [e for e in self.version.statements(s, set()) if isinstance(e, Refusal)]
            if cause := most_certain_refusal(grounds):
                self.state = after_refusal(s, cause)
            elif any(each.requirement and each.certainty != "unlikely" for each in grounds):
                self.state = after_either(s)
            else:
                self.state = after_success(s, Shown())
        self.look_back(forecast)
        if opening.reads_to_end and not step.is_background and (task := self.state.task(task_id)):
            self.state = after_closing(after_long_wait(self.state), task)

    def action(self, step: RequestStep | Webhook) -> Action:
        """Return the step's request as the rules see it."""
        fill, name, bindings = self.resolver.fill, f"step {code(step.id)}", self.test.transports
        if isinstance(step, Webhook):
            params = {"id": fill(step.task_id)}
            return Action(step.index, name, DELIVERIES, params, bindings, self.test.version)
        call, is_raw = step.call, isinstance(step, Raw)
        version = (
            str(fill(call.version.text)) if call.version else "" if is_raw else self.test.version
        )
        is_live = isinstance(step, Live)
        action = Action(
            step.index,
            name,
            _LIVE_OPERATIONS[step.opening.kind] if isinstance(step, Live) else call.operation,
            raw_params(call, fill),
            (call.binding,) if call.binding and call.facts.rpc else bindings,
            None if is_template(version) else version,
            has_valid_params=not check_sent(step),
            overlaps=is_live or (step.is_background and step.index < self.last_change),
            is_background=is_live or step.is_background,
            is_live=is_live,
            reads_to_end=all(
                s.disconnect_after is None and s.stays_open_ms is None for s in step.streams
            ),
            stays_open=all(s.stays_open_ms for s in step.streams),
            streams=len(step.streams),
            symbol_kinds=template_kinds,
        )
        if (text := action.first_text) and not text.startswith("{{"):
            sent, marks = str(action.params), ("tck-", "{{env.", *self.behaviors)
            action.is_plain_text = not any(mark in sent for mark in marks)
        if isinstance(step, Raw) or isinstance(self.refused, Raw):  # a runner may activate them
            action.extensions = self.setting.required_extensions or ()
        if isinstance(step, Raw):
            action.raw = raw = step.request.filled(fill)
            asked = raw.headers.get(raw.header("a2a-extensions") or "", "")
            if not is_template(asked):
                action.extensions = [uri.strip() for uri in asked.split(",")]
            action.bindings = (
                (call.binding,) if call.binding and not call.operation else action.bindings
            )
            action.reads_to_end &= any(check.subject.aspect == "events" for check in step.checks)
        elif isinstance(step, Operation) and (repeat := step.repeat) and repeat.until:
            pauses = map(repeat.pause_ms, range(1, min(repeat.max_attempts, 1000)))
            action.polls = Poll(allowed_states(repeat.until), sum(pauses))
        return action

    def ids(self, step: RequestStep | Webhook, action: Action) -> Ids:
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
                own = Reference(f"earlier-{step.id}", capture.name) if self.offset else reference
                self.names[reference] = found[kind] = found[kind] or str(own)
        if action.is_live:  # its later requests need a name for the task
            found["task"] = found["task"] or str(Reference(step.id, "$task"))
        return Ids(**found)


def _takes_stream_error(forecast: Forecast) -> bool:
    """Tell whether a live step expects a StreamError for its first request, as it may get."""
    nodes = (node for demand in forecast.demands for node in demand.tree.nodes())
    in_doubt = (each for each in forecast.refusals if each.requirement not in _CLOSE_LIVE_STREAM)
    has_ground = any(each.requirement and each.certainty != "unlikely" for each in in_doubt)
    return has_ground and any((node.op, node.arg) == ("member", "error") for node in nodes)


def _state_after(forecast: Forecast) -> KnownState:
    """Return the agent's state once the step has passed."""
    step, s, action = forecast.step, forecast.context, forecast.action
    if _takes_a_while(s):
        s = RuleContext(s.setting, after_long_wait(s.state), action, s.ids)
    accepts_error = isinstance(step, RequestStep) and step.outcome.accepts_error
    if isinstance(step, RequestStep) and not step.outcome.accepts_success:
        return after_refusal(s, most_certain_refusal(forecast.refusals))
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
        tuple(_readings(named)) if action.operation != LIST else (),
    )
    return after_success(s, shown)


def _readings(captures: list[tuple[KeyPath, str]]) -> Iterator[tuple[str, str, bool]]:
    """Yield the captures that are a generation or a time of the step's task, or of a part of it."""
    for (*holders, key), symbol in captures:
        is_own = all(holder in (*HOLDERS, *UPDATES) for holder in holders)
        is_of_part = holders[-2:-1] in (["timeline"], ["artifacts"])
        if key in ("generation", "createdAt", "updatedAt") and is_own:
            yield symbol, str(key), True
        elif key in ("generation", "startGeneration", "endGeneration") and is_of_part:
            yield symbol, "generation", False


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
        or action.has("currentGeneration")
        or (action.waits and not (is_instant or action.is_background))
    )


def _may_change_a_task(step: Step) -> bool:
    if isinstance(step, Operation | Raw):
        return step.call.operation in (None, LIVE_OPERATION, CANCEL, *SENDS, *CONFIGS)
    return isinstance(step, Live | Unreadable)
