"""Break one part of a prediction, and find out whether a step's checks fail that reply."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, any_of, negate
from acts_tool.core.assertions.witness import NoExample, witness
from acts_tool.core.types import ANY
from acts_tool.core.values import show
from acts_tool.language.forecast import Forecast
from acts_tool.language.prediction_conflicts import Comparison
from acts_tool.protocol.statements import Prediction
from acts_tool.protocol.trees import UNSET

_LONGEST_EXAMPLE = 160
_RIVALS = frozenset((*KINDS, "result", "text", "raw", "url", "data"))
"""The fields of events, envelopes and parts that rule each other out."""


class Fault(NamedTuple):
    """One way to break one part of a prediction."""

    broken: Assertion
    everywhere: Assertion
    """That it is broken wherever it applies."""
    applies: Assertion
    field: str | None = None
    """The innermost field that holds the fault, if one does."""

    def may_show_in(self, forecast: Forecast) -> bool:
        """Tell whether a step names a field through which it could notice the fault."""
        fields = _RIVALS if self.field in _RIVALS else {self.field}
        return not self.field or any(fields & each for each in forecast.checked_fields.values())


@lru_cache(maxsize=4096)
def faults_of(tree: Assertion) -> list[Fault]:
    """Return each way to break one part of a prediction."""
    return list(_faults(tree))


def _faults(tree: Assertion) -> Iterator[Fault]:
    op, parts = tree.op, tree.parts
    if op == "all":
        yield from (fault for part in parts for fault in faults_of(part))
    elif op in ("member", "payload"):
        own = tree.arg if type(tree.arg) is str else None
        for *inner, field in faults_of(parts[0]):
            broken, everywhere, applies = (Assertion(op, tree.arg, (each,)) for each in inner)
            yield Fault(broken, everywhere, applies, field or own)
    elif op == "items":
        for broken, everywhere, applies, field in faults_of(parts[0]):
            every, some = Assertion("items", None, (everywhere,)), partial(Assertion, "some", None)
            yield Fault(all_of(some((broken,)), every), every, some((applies,)), field)
    elif op == "any" and parts[1:] and (parts[0] is UNSET or parts[0].op == "not"):
        unless, *rest = parts  # the case in which the prediction says nothing
        bites = negate(unless)
        for broken, everywhere, applies, field in faults_of(any_of(*rest) if rest[1:] else rest[0]):
            everywhere = any_of(unless, everywhere)
            yield Fault(all_of(bites, broken), everywhere, all_of(bites, applies), field)
    else:
        yield Fault(negate(tree), negate(tree), ANYTHING)


def excludes_fault(comparison: Comparison) -> bool:
    """Tell whether a step fails the faulty reply, and not for lack of the place of the fault."""
    fault, *place = comparison.predictions
    if not comparison.contradicts([fault]):
        return False
    if comparison.excludes(fault.tree):  # the types rule it out, but an agent can break those
        comparison = replace(comparison, type=ANY)
        if comparison.excludes(fault.tree) or not comparison.contradicts([fault]):
            return False  # no reply at all has this fault, or the step passes one that has
    return not comparison.contradicts(place[:1])


def passing_reply(forecast: Forecast, prediction: Prediction, found: list[Comparison]) -> str:
    """Return the sentence which shows a reply that breaks a prediction, and passes."""
    reply = "another reply"
    for each in found[:1]:
        tree = all_of(each.predictions[0].tree, *each.demands)
        example = witness(tree, each.type, optional=False)
        text = "" if isinstance(example, NoExample) else show(example, 10_000)
        reply = f"`{text}`" if 0 < len(text) <= _LONGEST_EXAMPLE and "`" not in text else reply
    return f"{prediction.why}, but {forecast.action.name} passes on {reply}"
