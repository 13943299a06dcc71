"""Walk a test before it runs, and say what the rules predict of each step."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count

from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.expressions import ExpressionError, Reference, is_template
from acts_tool.core.values import MISSING, Json
from acts_tool.core.wording import code
from acts_tool.language import reply_checks
from acts_tool.language.behaviors import picked_by
from acts_tool.language.model import Test
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.parameters import Parameter
from acts_tool.language.preconditions import is_about_extension
from acts_tool.language.scenario import UUID, Scenario
from acts_tool.language.sent import check_sent, template_kinds
from acts_tool.language.steps import Live, Operation, Raw, RequestStep, Step, Unreadable, Webhook
from acts_tool.protocol import actions as op
from acts_tool.protocol import transitions
from acts_tool.protocol.actions import Action
from acts_tool.protocol.agent_state import Absence, Behavior, KnownState, Setting
from acts_tool.protocol.operations import LIVE_OPERATION
from acts_tool.protocol.prose import KNOWN_VERSIONS
from acts_tool.protocol.rule import Ids, RuleContext
from acts_tool.protocol.statements import Hang, Refusal, Statement, most_certain_refusal
from acts_tool.protocol.versions import version_for

_FOREIGN_TASK = "{{otherUserTaskId}}"
_LIVE_OPERATIONS: dict[str | None, str] = {"send_message": op.STREAM, "subscribe": op.SUBSCRIBE}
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
    demands: list[reply_checks.ReplyCheck]
    checked_fields: Mapping[str, frozenset[str]]
    """For each aspect that the step checks, the fields that it names there, at any depth."""
    expected: reply_checks.ExpectedError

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
    ignored: Parameter | None = None,
    is_rerun: bool = False,
) -> dict[int, Forecast]:
    """Return a forecast for each step that the rules can follow, by the step's index.

    Unless `in_full`, a forecast holds only what bears on its step's checks. The steps that are
    `misread` do not say what was meant, so nothing follows from them. The agent may be one that has
    `ignored` a parameter wherever it may succeed, or one on which this very test has just run.
    """
    walk = _Walk(test, scenario, behaviors, in_full, ignored)
    steps = scenario.steps if scenario.model else ()
    try:
        for step in steps if is_rerun else ():
            walk.step(step, step.index - len(steps))
        found = [walk.step(step, step.index, step.index in misread) for step in steps]
    except ExpressionError:
        return {}
    completed = (f if f.action.is_live else walk.looking_back(f) for f in found if f)
    return {each.step.index: each for each in completed}


def sends(step: RequestStep | Webhook, action: Action, parameter: Parameter) -> bool:
    """Tell whether a step gives a parameter, in a request that may succeed."""
    return step.outcome.accepts_success and parameter.value_in(action) is not MISSING


class _Walk:
    """Goes through a test's steps, and keeps the agent's state between them."""

    def __init__(
        self,
        test: Test,
        scenario: Scenario,
        behaviors: Mapping[str, Behavior],
        in_full: bool,
        ignored: Parameter | None,
    ) -> None:
        self.test, self.scenario, self.behaviors = test, scenario, behaviors
        self.in_full, self.ignored, self.version = in_full, ignored, version_for(test.version)
        self.refused = _refused_for_extension(test, scenario)
        self.setting, self.state = _setting(test, behaviors, bool(self.refused)), KnownState()
        self.names: dict[Reference, str] = {}
        """The one symbol for each capture that is known to be an id."""
        # A bound method would make a cycle, which `lint` does not collect.
        self.resolver = scenario.scope.resolver(partial(_symbol, self.names, count(1)))
        looks_back = any(step.is_background or isinstance(step, Live) for step in scenario.steps)
        self.last_observer = len(scenario.steps) - (0 if looks_back else 1)
        """No step from this index on leaves a state that a forecast reads."""
        changes = filter(_may_change_a_task, scenario.steps)
        self.last_change = max((step.index for step in changes), default=-1)

    def step(self, step: Step, index: int, is_misread: bool = False) -> Forecast | None:
        """Forecast one step, and go on to the next state. In an earlier run, `index` is < 0."""
        self.state = transitions.after_delay(self.state, step.delay_ms)
        if (
            is_misread
            or (step.index in self.test.damaged_steps and _may_change_a_task(step))
            or isinstance(step, Unreadable)
            or (isinstance(step, Live) and step.opening.kind not in _LIVE_OPERATIONS)
            or (isinstance(step, RequestStep) and step.call.is_legacy)
            # On HTTP, such a request may open a live stream or be a later one of another.
            or (isinstance(step, Raw) and step.call.operation == LIVE_OPERATION)
        ):
            self.state = transitions.after_anything(self.state)
            return None
        if not isinstance(step, RequestStep | Webhook):
            return None
        action = self.action(step, index)
        if self.ignored and sends(step, action, self.ignored):
            action = self.ignored.ignored_in(action)
        first = next(iter(self.state.tasks.values()), None) if action.operation in op.RPCS else None
        if first and first.origin.text("tenant") != action.text("tenant"):
            self.state = KnownState(is_complete=False)  # another tenant may be another agent
        ctx = RuleContext(self.setting, self.state, action, self.ids(step, action))
        demands = list(reply_checks.demands_of(step, self.scenario, self.resolver))
        action.positions = reply_checks.positions(demands)
        topics = None if self.in_full else reply_checks.topics(step, demands, action)
        if _is_open_stream(action):  # for now, only whether it is refused or hangs
            topics = {"stays_open"} if topics is None or "stays_open" in topics else set()
        expected = reply_checks.expected_error(self.scenario, step, self.test.transports)
        statements, fields = self.version.statements(ctx, topics), reply_checks.fields_in(demands)
        forecast = Forecast(step, ctx, statements, demands, fields, expected)
        if isinstance(step, Live) and _takes_stream_error(forecast):
            self.state = transitions.after_anything(self.state)
            return None
        if index < self.last_observer:
            self.state = _state_after(forecast)
        return self.follow_uplink(step, forecast) if isinstance(step, Live) else forecast

    def looking_back(self, forecast: Forecast, *, knows_later: bool = True) -> Forecast:
        """Complete the forecast of an open stream, now that the requests it overlaps are known."""
        step, ctx, action = forecast.step, forecast.context, forecast.action
        if not _is_open_stream(action):
            return forecast
        if knows_later and self.state.is_complete:
            ctx.later = self.state.tasks.get(ctx.task.key, ctx.task)
        topics = None if self.in_full else reply_checks.topics(step, forecast.demands, action)
        return replace(forecast, statements=self.version.statements(ctx, topics))

    def follow_uplink(self, step: Live, forecast: Forecast) -> Forecast:
        """Take each later request of a live stream as a send that the open stream overlaps."""
        if not step.outcome.accepts_success:
            return self.looking_back(forecast, knows_later=False)
        opening, task_id = forecast.action, forecast.context.task.id
        for request in step.uplink:
            operation = _LIVE_OPERATIONS.get(request.kind)
            action = replace(
                opening,
                operation=op.SEND if operation == op.STREAM else operation,
                params=self.resolver.fill(request.params),
                overlaps=False,
                is_background=False,
                is_live=False,
                live_task=task_id,
            )
            ctx = RuleContext(self.setting, self.state, action, Ids(action.task_id))
            grounds = [e for e in self.version.statements(ctx, set()) if isinstance(e, Refusal)]
            if cause := most_certain_refusal(grounds):
                self.state = transitions.after_refusal(ctx, cause)
            elif reply_checks.plausible(grounds):
                self.state = transitions.after_either(ctx)
            else:
                self.state = transitions.after_success(ctx, transitions.Shown())
        forecast = self.looking_back(forecast)
        if opening.reads_to_end and not step.is_background and (task := self.state.task(task_id)):
            self.state = transitions.after_closing(transitions.after_long_wait(self.state), task)
        return forecast

    def action(self, step: RequestStep | Webhook, index: int) -> Action:
        """Return the step's request as the rules see it."""
        fill, name, bindings = self.resolver.fill, f"step {code(step.id)}", self.test.transports
        if isinstance(step, Webhook):
            params = {"id": fill(step.task_id)}
            return Action(index, name, op.DELIVERIES, params, bindings, self.test.version)
        call, is_live = step.call, isinstance(step, Live)
        unstated = "" if isinstance(step, Raw) else self.test.version
        version = str(fill(call.version.text)) if call.version else unstated
        action = Action(
            index,
            name,
            _LIVE_OPERATIONS[step.opening.kind] if isinstance(step, Live) else call.operation,
            fill(call.all_params),
            (call.binding,) if call.binding and call.operation != op.CARD else bindings,
            None if is_template(version) else version,
            has_valid_params=not check_sent(step),
            overlaps=is_live or (step.is_background and step.index < self.last_change),
            is_background=is_live or step.is_background,
            is_live=is_live,
            reads_to_end=all(stream.is_read_to_end for stream in step.streams),
            stays_open=all(stream.stays_open_ms for stream in step.streams),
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
            action.reads_to_end &= any(check.subject.aspect == "events" for check in step.checks)
        elif isinstance(step, Operation) and (repeat := step.repeat) and repeat.until:
            pauses = map(repeat.pause_ms, range(1, min(repeat.max_attempts, 1000)))
            action.polls = op.Poll(reply_checks.allowed_states(repeat.until), sum(pauses))
        return action

    def ids(self, step: RequestStep | Webhook, action: Action) -> Ids:
        """Give each id that the step captures the symbol that it already has, or else its own."""
        known = self.state.task(action.task_id)
        config = None if action.operation == op.CREATE_CONFIG else action.text("id")
        found = Ids(action.task_id, known.context if known else None, config)._asdict()
        if action.starts_task:
            found["context"] = action.text("message", "contextId")
        for capture in step.captures:
            if kind := reply_checks.kind_of_id(action.operation, capture.path):
                own = Reference(f"earlier-{step.id}" if action.index < 0 else step.id, capture.name)
                self.names[Reference(step.id, capture.name)] = found[kind] = found[kind] or str(own)
        if action.is_live:  # its later requests need a name for the task
            found["task"] = found["task"] or str(Reference(step.id, "$task"))
        return Ids(**found)


def _symbol(names: Mapping[Reference, str], fresh: Iterator[int], reference: Reference) -> Json:
    """Return the text that stands for an id, which for `$uuid` is a new one each time."""
    return f"{{{{$uuid-{next(fresh)}}}}}" if reference == UUID else names.get(reference, MISSING)


def _is_open_stream(action: Action) -> bool:
    return action.overlaps and action.operation in op.STREAMS


def _takes_stream_error(forecast: Forecast) -> bool:
    """Tell whether a live step expects a StreamError for its first request, as it may get."""
    nodes = (node for demand in forecast.demands for node in demand.tree.nodes())
    grounds = reply_checks.plausible(forecast.statements)
    has_ground = any(each.requirement not in _CLOSE_LIVE_STREAM for each in grounds)
    return has_ground and any((node.op, node.arg) == ("member", "error") for node in nodes)


def _state_after(forecast: Forecast) -> KnownState:
    """Return the agent's state once the step has passed."""
    step, ctx, action = forecast.step, forecast.context, forecast.action
    is_instant = ctx.behavior is not None and ctx.behavior.work_ms == 0
    waits = action.waits and not (is_instant or action.is_background)
    lingers = action.polls or action.stays_open or action.has("currentGeneration")
    if waits or lingers or action.operation == op.DELIVERIES:
        ctx = RuleContext(ctx.setting, transitions.after_long_wait(ctx.state), action, ctx.ids)
    if not step.outcome.accepts_success:
        return transitions.after_refusal(ctx, most_certain_refusal(forecast.refusals))
    if action.operation is None:
        return transitions.after_anything(ctx.state)
    hangs = any(isinstance(each, Hang) and not each.is_race for each in forecast.statements)
    if hangs or step.outcome.accepts_error or forecast.causes:
        # A doomed step is reported, and what follows from it would only echo that.
        return transitions.after_either(ctx, is_doomed=hangs or not step.outcome.accepts_error)
    return transitions.after_success(ctx, reply_checks.shown_by(step, forecast.demands, ctx))


def _may_change_a_task(step: Step) -> bool:
    if isinstance(step, Operation | Raw):
        return step.call.operation in (None, LIVE_OPERATION, op.CANCEL, *op.SENDS, *op.CONFIGS)
    return isinstance(step, Live | Unreadable)


def _refused_for_extension(test: Test, scenario: Scenario) -> RequestStep | None:
    """Return a step by which the test shows that its one extension is a required one."""
    is_one = len(test.preconditions.get("extensions", ())) == 1
    for step in scenario.requests if is_one else ():
        names = reply_checks.expected_error(scenario, step, test.transports).names
        if not step.outcome.accepts_success and names == {"ExtensionSupportRequiredError"}:
            return step
    return None


def _setting(test: Test, behaviors: Mapping[str, Behavior], needs_extensions: bool) -> Setting:
    """Return what a test's preconditions say of the agents that it runs on."""
    given = test.preconditions
    served = [test.version, test.file.data.get("spec_version", "")]
    has_skills = "skills" in given or not set(test.behaviors) <= behaviors.keys()
    has_extensions = is_about_extension(test)
    required = frozenset(given["extensions"]) if needs_extensions else None
    return Setting(
        capabilities=test.capabilities,
        version=test.version,
        versions=frozenset([*KNOWN_VERSIONS, *served, *given.get("protocol_versions", ())]),
        behavior_of=partial(picked_by, behaviors=behaviors),
        absence=_absence,
        required_extensions=required if has_extensions else frozenset(),
        authenticates=given.get("authentication"),
        has_extensions=has_extensions,
        has_skills=has_skills or has_extensions,
        caller="the runner",
        foreign_task=_FOREIGN_TASK,
        weak_token="{{insufficientAuthToken}}",
        webhook_url="{{webhookUrl}}",
        rising=Assertion("ordering", ORDERINGS["monotonic_generation"]),
        gapless=Assertion("ordering", ORDERINGS["contiguous_generation"]),
    )


def _absence(name: str) -> Absence | None:
    """Tell how surely an id that no reply gave names no task of the caller's."""
    if name == _FOREIGN_TASK:
        return "foreign"
    if "{{$uuid" in name:
        return "certain"
    return "probable" if name and not is_template(name) else None
