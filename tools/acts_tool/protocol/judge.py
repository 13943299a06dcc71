"""The one judge of real replies: it holds each to A2A's types and rules, and learns from it."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from acts_tool.core.assertions.evaluate import Failure, evaluate
from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.type_rules import UNKNOWN_FIELD
from acts_tool.core.values import MISSING, Json, child, descendants, dotted, show, text_at
from acts_tool.core.wording import code
from acts_tool.protocol.actions import CONFIGS, LIST, Action, Answer
from acts_tool.protocol.agent_state import Absence, Behavior, KnownState, Setting
from acts_tool.protocol.cards import declares, required_extensions, served_versions
from acts_tool.protocol.prose import CAPABILITY_ERRORS, KNOWN_VERSIONS
from acts_tool.protocol.rule import Ids, RuleContext
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS
from acts_tool.protocol.rules.refusals import DISCRETIONARY
from acts_tool.protocol.statements import Prediction, Refusal, Violation, most_certain_refusal
from acts_tool.protocol.states import ANY_STATE, state_of
from acts_tool.protocol.transitions import Shown, after_anything, after_success
from acts_tool.protocol.versions import Version

_ID_KEYS = ("id", "taskId", "contextId", "nextPageToken")


class Judge:
    """Judges the exchanges with one agent in turn, and remembers what the replies showed.

    `absence` tells whether an id that no reply gave is one that the caller made up.
    `behavior_of` tells which of the agent's known behaviours a message's text picks.
    """

    def __init__(
        self,
        version: Version,
        card: Json,
        absence: Callable[[str], Absence | None] = lambda _: None,
        behavior_of: Callable[[str], Behavior | None] = lambda _: None,
    ) -> None:
        given: set[str] = set()
        self.version, self.card, self.state, self._given = version, card, KnownState(), given
        self.setting = Setting(
            {name: declares(card, name) for name in CAPABILITY_ERRORS},
            version.number,
            frozenset([*KNOWN_VERSIONS, *served_versions(card)]),
            behavior_of,
            lambda name: None if name in given else absence(name),
            frozenset(required_extensions(card)),
        )

    def observe(self, action: Action, answer: Answer) -> list[Violation]:
        """Return each way in which a reply breaks A2A. Each action needs an index of its own."""
        mistyped = self._graded(map(_as_violation, self.version.mistyped(action, answer)))
        action, answer = self.version.translated(action, answer)
        if (action.version or "").startswith("0."):  # it is in another version than the judge's
            found, self.state = [], after_anything(self.state)
        else:
            ctx = RuleContext(self.setting, self.state, action, _ids(action, answer))
            broken = self._graded(_broken_rules(self.version, ctx, answer))
            found, self.state = _each_fault_once(mistyped, broken), _state_after(ctx, answer)
        places = descendants([answer.body, answer.events])
        self._given.update(v for at, v in places if isinstance(v, str) and at[-1] in _ID_KEYS)
        return found

    def _graded(self, found: Iterable[Violation]) -> list[Violation]:
        return [each for each in map(self.version.graded, found) if each]


def _subjects(action: Action, answer: Answer) -> list[Json]:
    """Return the task, message, update or config in the reply, or in each of its events."""
    if answer.is_refusal or action.operation == LIST:
        return []
    return list(map(payload, [answer.body] if answer.events is MISSING else answer.events))


def _ids(action: Action, answer: Answer) -> Ids:
    first = child(_subjects(action, answer), 0)
    name, task, context = (text_at(first, key) or None for key in ("id", "taskId", "contextId"))
    return Ids(config=name) if action.operation in CONFIGS else Ids(name or task, context)


def _state_after(ctx: RuleContext, answer: Answer) -> KnownState:
    if answer.is_refusal:
        return ctx.state
    if ctx.action.operation is None:
        return after_anything(ctx.state)
    last = next(filter(None, map(state_of, reversed(_subjects(ctx.action, answer)))), None)
    shown = frozenset([last]) if last and last in ANY_STATE else None
    return after_success(ctx, Shown(shown, is_task=last is not None))


def _as_violation(found: Diagnostic) -> Violation:
    field = next((key for key in reversed(found.path) if isinstance(key, str)), None)
    message = f"{found.message}; {found.help}" if found.help else found.message
    cause: Hashable = found.message if found.lacks else (found.rule.name, found.requirement, field)
    if found.requirement == "data.required-present" and found.rule is UNKNOWN_FIELD:
        cause = (found.requirement, found.path[:-1])  # the stray fields of one object are one fault
    return Violation(found.requirement, message, found.severity != "error", found.path, cause)


def _broken_rules(version: Version, ctx: RuleContext, answer: Answer) -> list[Violation]:
    action, said = ctx.action, version.statements(ctx)
    refusals = [each for each in said if isinstance(each, Refusal)]
    if answer.is_refusal:
        found, occasion = list(_wrong_refusal(action, answer, refusals)), "error"
    else:
        found = list(_not_refused(refusals))
        occasion = "success" if action.has_valid_params and not found else "always"
    for each in said:
        if isinstance(each, Prediction) and each.when in (occasion, "always"):
            found += _broken(each, answer)
    return found + [each for rule in version.reply_rules for each in rule.inspect(action, answer)]


def _each_fault_once(mistyped: list[Violation], broken: list[Violation]) -> list[Violation]:
    """Drop the repeats. A value of the wrong type breaks the rules about it too."""
    typed = [each for each in mistyped if not each.is_warning]
    names, paths = {each.requirement for each in typed}, {each.path for each in typed}
    faulty = {each.path for each in broken if each.path and not each.is_warning}
    found: dict[Hashable, Violation] = {}
    for each in mistyped:
        found.setdefault((each.cause, each.is_warning), each)
    for each in broken:
        in_event = each.path[1:] if each.path and isinstance(each.path[0], int) else each.path
        is_told = each.requirement in names or (in_event and in_event in paths)
        if not (is_told or (each.is_warning and each.path in faulty)):
            found.setdefault((each.cause, each.is_warning), each)
    return list(found.values())


def _broken(prediction: Prediction, answer: Answer) -> Iterator[Violation]:
    if prediction.strength not in ("must", "implied", "should"):
        return
    is_envelope = prediction.aspect == "envelope"
    value = answer.envelopes if is_envelope else getattr(answer, prediction.aspect, MISSING)
    tree = Assertion("items", None, (prediction.tree,)) if is_envelope else prediction.tree
    if value is not MISSING and value != [] and (failure := evaluate(tree, value)):
        _, path, actual = _deepest(failure)
        path = path[1:] if is_envelope else path
        is_warning = prediction.strength != "must"
        found = f"{code(dotted(path))} is {show(actual)}" if path else "this reply does not"
        yield Violation(prediction.requirement, f"{prediction.why}, but {found}", is_warning, path)


def _deepest(failure: Failure) -> Failure:
    """Find the value at fault below the choices that stand for optional fields."""
    tree = failure.assertion
    is_optional = tree.op == "any" and tree.parts[-1].parts
    inner = evaluate(tree.parts[-1], failure.actual, failure.path) if is_optional else None
    return _deepest(inner) if inner else failure


def _not_refused(refusals: list[Refusal]) -> Iterator[Violation]:
    if cause := most_certain_refusal(refusals):
        message = f"{cause.why}, so {cause.due} is due, but the request succeeded"
        yield Violation(cause.requirement, message, cause.certainty != "due", ground=cause)


def _wrong_refusal(action: Action, answer: Answer, refusals: list[Refusal]) -> Iterator[Violation]:
    name, causes = child(answer.error, "error_type"), [r for r in refusals if r.is_expected]
    if not causes:
        has_ground = any(not each.errors or name in each.errors for each in refusals)
        if name not in (MISSING, *DISCRETIONARY) and not (has_ground or action.raw):
            yield Violation("error.fits-cause", f"nothing in the request calls for {name}")
    elif not _is_lawful(name, action, answer, refusals):
        nameless = f"an error with no ErrorInfo or A2A code (status {answer.status})"
        first, found = causes[0], nameless if name is MISSING else name
        message = f"{first.why}, so {first.errors[0]} is due, but the agent answered {found}"
        is_warning = first.certainty != "due" and not first.tolerated
        yield Violation(first.requirement, message, is_warning, ground=first, is_other_error=True)


def _is_lawful(name: Json, action: Action, answer: Answer, refusals: list[Refusal]) -> bool:
    """Tell whether an agent may answer with an error of this name, where some error is due."""
    causes = [each for each in refusals if each.is_expected]
    due = {error for each in causes for error in each.errors}
    lawful = due.union(*(each.tolerated for each in causes))
    others = (each for each in refusals if each.requirement and each.certainty != "unlikely")
    if name in lawful.union(*(each.errors for each in others)) or not all(c.errors for c in causes):
        return True
    # Only JSON-RPC has names for the errors of a request that is malformed.
    is_nameless = name is MISSING and action.bindings != ("jsonrpc",)
    is_bad_request = is_nameless and answer.status == 400
    if is_bad_request and lawful & {"InvalidParamsError", "MethodNotFoundError"}:
        return True
    if is_nameless and not action.version:
        return True  # an agent of 0.3 has no such route
    # If the params are at fault too, an agent may notice that first.
    is_invalid = is_bad_request or name in VALIDATION_ERRORS
    return is_invalid and not action.has_valid_params and due.isdisjoint(VALIDATION_ERRORS)
