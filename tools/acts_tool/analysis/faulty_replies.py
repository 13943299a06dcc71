"""Try agents that break a requirement at one step, and find out whether its checks fail them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, any_of, negate
from acts_tool.core.types import ANY
from acts_tool.core.wording import listed
from acts_tool.language.forecast import Forecast
from acts_tool.language.parameters import PARAMETERS
from acts_tool.language.prediction_conflicts import Comparison, comparisons
from acts_tool.protocol.prose import ERROR_CODE_REQUIREMENTS
from acts_tool.protocol.statements import Prediction, Refusal, Statement
from acts_tool.protocol.trees import ABSENT, UNSET

REFUSAL, ERROR_CODE, PARAMETER, EFFECT, PREDICTION, MERE_SUCCESS = 0, 1, 1, 2, 3, 4
"""What a fault can be in, from the likeliest subject of a test to the least likely."""
_ABOUT_PARAMETERS = {(p.requirement, operation) for p in PARAMETERS for operation in p.operations}
_RIVALS = frozenset((*KINDS, "result", "text", "raw", "url", "data"))
"""The fields of events, envelopes and parts that rule each other out."""


class Trial(NamedTuple):
    """One faulty agent, tried on a test."""

    step: int
    is_noticed: bool | None
    """None if the model cannot tell."""
    rank: int
    why: Callable[[], str] = str
    """Gives the sentence which says that the agent passes."""


def trials_at(forecast: Forecast, name: str, said: list[Statement], quick: bool) -> Iterator[Trial]:
    """Try the agents that break a requirement at one step, given its id and its statements there.

    They come in the order of their rank. With `quick`, those that cannot be noticed may be missing.
    """
    for ground in (each for each in said if isinstance(each, Refusal)):
        yield from _not_refused(forecast, ground)
    index, fails = forecast.step.index, not forecast.step.outcome.accepts_success
    if fails and name in ERROR_CODE_REQUIREMENTS.values():
        yield from _wrong_code(forecast, name)
    # Agents break a rule about a parameter by ignoring it, which is a trial of the whole test.
    is_tried = (name, forecast.action.operation) in _ABOUT_PARAMETERS
    for each in sorted((each for each in said if isinstance(each, Prediction)), key=_is_success):
        if each.tree is ANYTHING:
            yield Trial(index, None, PREDICTION)
        elif not is_tried and each.aspect != "status":
            yield from _broken(forecast, each, quick)


def _is_success(prediction: Prediction) -> bool:
    """Tell whether a prediction says only that the request is served."""
    return prediction.aspect == "error" and prediction.tree is ABSENT


def takes_either(forecast: Forecast) -> bool:
    """Tell whether a step accepts both a result and an error, and checks what it gets."""
    is_open = forecast.step.outcome.accepts_success and forecast.step.outcome.accepts_error
    return is_open and any(each.aspect != "status" for each in forecast.demands)


def _not_refused(forecast: Forecast, ground: Refusal) -> Iterator[Trial]:
    """Try an agent that serves a request which it must refuse, or names another error."""
    outcome, expected, name = forecast.step.outcome, forecast.expected, forecast.action.name
    trial = partial(Trial, forecast.step.index, rank=REFUSAL)
    if not outcome.accepts_error and ground in forecast.causes:
        yield trial(None)  # no correct agent passes, which is an error of its own
    if ground.certainty == "unlikely" or not expected.meets(ground):
        return
    rivals = [each for each in forecast.causes if each.path != ground.path]
    rival = next((each for each in rivals if each.errors and expected.meets(each)), None)
    if not ground.is_expected:  # the test supplies a ground that the model cannot see
        is_named = ground.errors and expected.names == {ground.errors[0]} and not rivals
        yield trial(True if is_named and not outcome.accepts_success else None)
    elif outcome.accepts_success:
        yield trial(False, why=lambda: f"{name} passes on a success")
    elif rival and ground.path != "version":
        yield trial(False, why=lambda: f"{rival.why}, so {name} gets {rival.due} in any case")
    else:
        others = expected.other_errors(ground, forecast.refusals)
        yield trial(not others, why=lambda: f"{name} passes on {listed(others[:2], 'or')} too")


def _wrong_code(forecast: Forecast, name: str) -> Iterator[Trial]:
    """Try an agent that gives the right error another code or status."""
    index, expected = forecast.step.index, forecast.expected
    errors = [error for cause in forecast.causes for error in cause.errors if expected.takes(error)]
    errors += expected.names if len(expected.names) == 1 else []
    if name in map(ERROR_CODE_REQUIREMENTS.get, errors or expected.names):
        trees = (c.tree for c in expected.criteria if c.aspect in ("code", "http", "grpc"))
        is_pinned = errors and any(tree.op == "equals" for tree in trees)
        yield Trial(index, True if is_pinned else None, ERROR_CODE)


def _broken(forecast: Forecast, prediction: Prediction, quick: bool) -> Iterator[Trial]:
    """Try the agents that break one part of a prediction, wherever that part applies."""

    def compared_with(tree: Assertion) -> Iterator[Comparison]:
        yield from comparisons(replace(forecast, statements=[prediction._replace(tree=tree)]))

    index, fails = forecast.step.index, not forecast.step.outcome.accepts_success
    applies_here = prediction.when == "always" or fails == (prediction.when != "success")
    if takes_either(forecast) and prediction.when != "always":
        yield Trial(index, None, PREDICTION)
        return
    if _is_success(prediction):
        if applies_here:
            yield Trial(index, True, MERE_SUCCESS)
        return
    for fault in _faults(prediction.tree):
        if quick and not fault.may_show_in(forecast):
            continue
        found = [each for each in compared_with(fault.broken) if each.predictions]
        is_noticed = any(_is_noticed(each, compared_with(fault.applies)) for each in found)
        # About a pattern or an ordering, the solver can prove little.
        is_sure = is_noticed or not any(each.demands_any("matches", "ordering") for each in found)
        why = partial(_passing_reply, forecast, prediction, found)
        if found or applies_here:
            yield Trial(index, is_noticed if is_sure else None, PREDICTION, why)


def _is_noticed(faulty: Comparison, with_place: Iterator[Comparison]) -> bool:
    """Tell whether a step fails a faulty reply, and not merely for having the fault's place."""
    [fault] = faulty.predictions
    if not faulty.contradicts([fault]):
        return False
    if faulty.excludes(fault.tree):  # the types rule it out, but an agent can break those
        faulty = replace(faulty, type=ANY)
        if faulty.excludes(fault.tree) or not faulty.contradicts([fault]):
            return False  # no reply at all has this fault, or the step passes one that has
    place = next(each for each in with_place if each.demands == faulty.demands)
    return not faulty.contradicts(place.predictions)


def _passing_reply(forecast: Forecast, prediction: Prediction, found: list[Comparison]) -> str:
    """Return the sentence which shows a reply that breaks a prediction, and passes."""
    text = found[0].example(found[0].predictions[0].tree, *found[0].demands) if found else ""
    reply = f"`{text}`" if text and "`" not in text else "another reply"
    return f"{prediction.why}, but {forecast.action.name} passes on {reply}"


class _Fault(NamedTuple):
    """One way to break one part of a prediction."""

    broken: Assertion
    everywhere: Assertion
    """That it is broken wherever it applies."""
    applies: Assertion
    """That the reply has the place of which the part speaks."""
    field: str | None = None
    """The innermost field that holds the fault, if one does."""

    def may_show_in(self, forecast: Forecast) -> bool:
        """Tell whether a step names a field through which it could notice the fault."""
        fields = _RIVALS if self.field in _RIVALS else {self.field}
        return not self.field or any(fields & each for each in forecast.checked_fields.values())


@lru_cache(maxsize=4096)
def _faults(tree: Assertion) -> list[_Fault]:
    """Return each way to break one part of a prediction."""
    op, parts, found = tree.op, tree.parts, []
    if op == "all":
        found = [fault for part in parts for fault in _faults(part)]
    elif op in ("member", "payload"):
        own = tree.arg if type(tree.arg) is str else None
        for *inner, field in _faults(parts[0]):
            broken, everywhere, applies = (Assertion(op, tree.arg, (each,)) for each in inner)
            found.append(_Fault(broken, everywhere, applies, field or own))
    elif op == "items":
        for broken, everywhere, applies, field in _faults(parts[0]):
            every, some = Assertion("items", None, (everywhere,)), partial(Assertion, "some", None)
            found.append(_Fault(all_of(some((broken,)), every), every, some((applies,)), field))
    elif op == "any" and parts[1:] and (parts[0] is UNSET or parts[0].op == "not"):
        unless, *rest = parts  # the case in which the prediction says nothing
        bites = negate(unless)
        for broken, everywhere, applies, field in _faults(any_of(*rest) if rest[1:] else rest[0]):
            everywhere = any_of(unless, everywhere)
            found.append(_Fault(all_of(bites, broken), everywhere, all_of(bites, applies), field))
    else:
        found = [_Fault(negate(tree), negate(tree), ANYTHING)]
    return found
