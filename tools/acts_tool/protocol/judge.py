"""Hold a real reply to what the rules predict, and learn from it."""

from collections.abc import Iterator

from acts_tool.core.assertions.evaluate import evaluate
from acts_tool.core.assertions.events import payload
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.values import MISSING, Json, KeyPath, child, dotted, lookup, show
from acts_tool.core.wording import code
from acts_tool.protocol.actions import CONFIGS, LIST, Action
from acts_tool.protocol.agent_state import AgentState
from acts_tool.protocol.invariants import INVARIANTS, Answer, Breach
from acts_tool.protocol.rule import Prediction, Refusal, most_certain_refusal
from acts_tool.protocol.rule_context import Ids, RuleContext
from acts_tool.protocol.rules import statements
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS
from acts_tool.protocol.rules.refusals import DISCRETIONARY
from acts_tool.protocol.states import ANY_STATE


def judge(world: AgentState, action: Action, answer: Answer) -> list[Breach]:
    is_refused = answer.events is MISSING and (answer.error is not MISSING or answer.status >= 300)
    subjects = [] if is_refused or action.operation == LIST else _subjects(answer)
    situation = RuleContext(world, action, _ids(action, subjects))
    said = statements(situation)
    refusals = [each for each in said if isinstance(each, Refusal)]
    found = list(_wrong_refusal(action, answer, refusals) if is_refused else _not_refused(refusals))
    occasion = (
        "error" if is_refused else "success" if action.has_valid_params and not found else None
    )
    for each in said:
        if isinstance(each, Prediction) and each.when in (occasion, "always"):
            found += _broken(each, answer)
    found += [breach for invariant in INVARIANTS for breach in invariant(action, answer)]
    if not is_refused and action.operation is None:
        world.lose_track()
    elif not is_refused:
        states = (lookup(subject, ("status", "state")) for subject in reversed(subjects))
        last = next((state for state in states if isinstance(state, str)), None)
        seen = frozenset([last]) if last and last in ANY_STATE else None
        situation.accept(seen, is_task=last is not None)
    return list(dict.fromkeys(found))


def _subjects(answer: Answer) -> list[Json]:
    """The task, message, update or config that the reply or each of its events is about."""
    return list(map(payload, [answer.body] if answer.events is MISSING else answer.events))


def _ids(action: Action, subjects: list[Json]) -> Ids:
    def first(*keys: str) -> str | None:
        found = (child(subject, key) for subject in subjects[:1] for key in keys)
        return next((value for value in found if isinstance(value, str) and value), None)

    if action.operation in CONFIGS:
        return Ids(config=first("id"))
    return Ids(first("id", "taskId"), first("contextId"))


def _broken(prediction: Prediction, answer: Answer) -> Iterator[Breach]:
    if prediction.strength not in ("must", "implied", "should"):
        return
    is_envelope = prediction.aspect == "envelope"
    value = answer.envelopes if is_envelope else getattr(answer, prediction.aspect, MISSING)
    tree = Assertion("items", None, (prediction.tree,)) if is_envelope else prediction.tree
    if value is not MISSING and value != [] and (failure := evaluate(tree, value)):
        path, actual = _deepest(failure.assertion, failure.actual, failure.path[is_envelope:])
        found = (
            f", but {code(dotted(path))} is {show(actual)}" if path else ", but this reply does not"
        )
        is_warning = prediction.strength != "must"
        yield Breach(prediction.requirement, prediction.why + found, is_warning, path)


def _deepest(tree: Assertion, value: Json, path: KeyPath) -> tuple[KeyPath, Json]:
    """A prediction on an optional value is a choice whose last option is the one that matters."""
    while (
        tree.op == "any"
        and tree.parts[-1].parts
        and (inner := evaluate(tree.parts[-1], value, path))
    ):
        tree, value, path = inner.assertion, inner.actual, inner.path
    return path, value


def _not_refused(refusals: list[Refusal]) -> Iterator[Breach]:
    if cause := most_certain_refusal(refusals):
        message = f"{cause.why}, so {cause.due} is due, but the request succeeded"
        yield Breach(cause.requirement, message, cause.certainty != "due")


def _wrong_refusal(action: Action, answer: Answer, refusals: list[Refusal]) -> Iterator[Breach]:
    name, causes = child(answer.error, "error_type"), [r for r in refusals if r.is_expected]
    if not causes:
        has_ground = any(not each.errors or name in each.errors for each in refusals)
        if name not in (MISSING, *DISCRETIONARY) and not (has_ground or action.raw):
            yield Breach("error.fits-cause", f"nothing in the request calls for {name}")
        return
    # Only JSON-RPC has names for the errors of a request that is malformed.
    is_nameless = name is MISSING and action.bindings != ("jsonrpc",)
    is_invalid = name in VALIDATION_ERRORS or (is_nameless and answer.status == 400)
    names_validation = any(error in VALIDATION_ERRORS for each in causes for error in each.errors)
    if is_invalid and not (action.has_valid_params or names_validation):
        return  # the params are at fault too, and an agent may notice that first
    for cause in causes:
        lawful = (*cause.errors, *cause.tolerated)
        may_be_nameless = "InvalidParamsError" in lawful or "MethodNotFoundError" in lawful
        if (
            not cause.errors
            or name in lawful
            or (is_nameless and answer.status == 400 and may_be_nameless)
        ):
            return
        if is_nameless and not action.version:
            return  # an agent of 0.3 has no such route
    others = (each for each in refusals if each.requirement and each.certainty != "unlikely")
    if not any(name in each.errors for each in others):
        first, found = (
            causes[0],
            name
            if name is not MISSING
            else f"an error with no ErrorInfo or A2A code (status {answer.status})",
        )
        message = f"{first.why}, so {first.errors[0]} is due, but the agent answered {found}"
        yield Breach(first.requirement, message, first.certainty != "due" and not first.tolerated)
