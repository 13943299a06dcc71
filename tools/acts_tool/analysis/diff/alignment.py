"""Match the steps of a test's two versions, and give their references common symbols."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from acts_tool.core import expressions
from acts_tool.core.assertions.tree import IMPLIED, Assertion, all_of, along, bind, negate
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.expressions import Reference, substitute
from acts_tool.core.values import MISSING, Json, dotted, frozen
from acts_tool.language import steps
from acts_tool.language.model import Test
from acts_tool.language.scenario import RUN_VERSION, UUID, Origin, Resolver, is_from_runner
from acts_tool.protocol.operations import version_number

T = TypeVar("T")
Pairing: TypeAlias = tuple[list[tuple[T, T]], list[T], list[T]]

_IS_TEXT = Assertion("type", "string", written=IMPLIED)
_SYMBOL = re.compile(r"\{\{symbol\.\$\d+\}\}")
"""A form of template that is read without the grammar, which is slow to load."""


def match(old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable | None]) -> Pairing[T]:
    """Return the pairs of an old and a new item, the other old items, and the other new ones.

    Each key in turn pairs the items that are left. A key of None pairs nothing.
    """
    pairs: dict[int, tuple[T, T]] = {}
    gone, come = dict(enumerate(old)), dict(enumerate(new))
    for key in keys:
        if not (gone and come):
            break
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, item in come.items():
            if (found := key(item)) is not None:
                waiting[found].append(position)
        for position, item in list(gone.items()):
            if candidates := waiting.get(key(item)):
                pairs[position] = gone.pop(position), come.pop(candidates.popleft())
    return [pairs[position] for position in sorted(pairs)], [*gone.values()], [*come.values()]


def ambiguous_names(*sides: Sequence[str]) -> set[str]:
    """Return the names that identify nothing: the empty one, and any that a side has twice."""
    return {"", *(name for side in sides for name, count in Counter(side).items() if count > 1)}


class TestSide:
    """One version of a test, in which variables become values and captures become symbols.

    Two versions that share `numbers` use the same symbol for the same path of matched steps.
    """

    def __init__(
        self, test: Test, labels: list[str], version: str, numbers: dict[Hashable, int]
    ) -> None:
        self.test, self.scenario, self.steps = test, test.scenario, test.scenario.steps
        self.labels, self._version, self._numbers = labels, version, numbers
        self._origins: dict[str, Origin] = {}
        self._spellings: dict[str, str] = {}
        self._broken: set[Reference] = set()
        scope = self.scenario.scope
        used = (use.reference.name for use in scope.uses if use.reference.scope is None)
        self.variables = {name: scope.variables[name] for name in used if name in scope.variables}
        self._resolver = Resolver(self._with_own_uuids(), self._outside)

    def step(self, index: int) -> "StepSide":
        checks = self.scenario.checks_about(self.steps[index])
        bound = [replace(check, tree=self.bound(check.tree)) for check in checks]
        return StepSide(self, self.steps[index], self.labels[index], bound)

    def _symbol(self, key: Hashable, written: Reference) -> str:
        symbol = str(Reference("symbol", f"${self._numbers.setdefault(key, len(self._numbers))}"))
        self._spellings.setdefault(symbol, str(written))
        return symbol

    def _with_own_uuids(self) -> dict[str, Json]:
        """Return the variables, where each that draws a `{{$uuid}}` keeps the one that it drew."""
        filled: dict[str, Json] = dict(self.variables)
        drawing = [name for name in filled if UUID in expressions.references(filled[name])]
        for number, name in enumerate(drawing):
            drawn = {UUID: self._symbol(number, Reference(None, name))}
            filled[name] = substitute(filled[name], lambda r: drawn.get(r, str(r)))  # noqa: B023
        return filled

    def _outside(self, reference: Reference) -> Json:
        if reference == RUN_VERSION:
            return self._version
        return str(reference) if is_from_runner(reference) else self.captured(reference)

    def captured(self, reference: Reference) -> Json:
        """Return the symbol for what a reference reads from a reply, or else MISSING."""
        origin = self.scenario.scope.origins.get(reference)
        if origin is None:
            return MISSING
        path = origin.capture.path if origin.capture else ()
        symbol = self._symbol((self.labels[origin.step.index], path), reference)
        self._origins[symbol] = origin
        return symbol

    def _resolve(self, reference: Reference) -> Json:
        try:
            return self._resolver.resolve(reference)
        except expressions.ExpressionError:
            self._broken.add(reference)
            return str(reference)

    def filled(self, value: Json) -> Json:
        """Return a value with its references replaced by values and symbols."""
        return substitute(value, self._resolve)

    def bound(self, tree: Assertion) -> Assertion:
        """Return an assertion with its references replaced by values and symbols."""
        return self._with_kinds(bind(tree, self._resolve)) if tree.is_templated else tree

    def _with_kinds(self, tree: Assertion) -> Assertion:
        """Add `type: string` to each comparison with a template that is known to be text."""
        if tree.op != "equals" or not tree.has_template:
            return tree.with_parts(self._with_kinds)
        reference, origin = expressions.sole_reference(tree.arg), self._origins.get(tree.arg)
        if reference is None or is_from_runner(reference) or (origin and self._is_text(origin)):
            return all_of(_IS_TEXT, tree, at=tree.at)
        return tree

    def _is_text(self, origin: Origin) -> bool:
        """Return whether the test demands that a captured value is text. A faulty agent may not."""
        if not origin.capture:
            return False
        checks = self.scenario.checks_about(origin.step)
        on_body = (check.tree for check in checks if check.subject.aspect == "body")
        return is_impossible(all_of(*on_body, negate(along(origin.capture.path, _IS_TEXT))))

    def as_written(self, text: str) -> str:
        """Return a text with each symbol turned back into the test's own reference."""
        return _SYMBOL.sub(lambda found: self._spellings.get(found[0], found[0]), text)

    def sources(self, text: str) -> str:
        """Return the step and the path from which each symbol in a text is read."""
        origins = filter(None, map(self._origins.get, _SYMBOL.findall(text)))
        return ", ".join(
            f"{dotted(capture.path) if capture else 'the reply'} of {step.id}"
            for step, capture in origins
        )

    @cached_property
    def skip_points(self) -> list[int]:
        """The position of each step at which a runner may skip the test, and all later checks."""
        has_webhook = self.scenario.scope.uses_variable("webhookUrl")
        kinds = (steps.RequestStep, steps.Client) if has_webhook else (steps.Raw, steps.Client)
        return [step.index for step in self.steps if isinstance(step, kinds)]

    @cached_property
    def unresolved_references(self) -> dict[str, Json]:
        """The references that have no value where the test uses them."""
        scope, found = self.scenario.scope, dict[str, Json]()
        for at, reference, through in scope.uses:
            origin = scope.origins.get(reference)
            if reference.scope is None and reference.name in self.variables:
                if through is None and self._resolve(reference) and reference in self._broken:
                    found[str(reference)] = self.variables
            elif not (is_from_runner(reference) or (origin and scope.is_ready(origin, at))):
                found[str(reference)] = "used"
        return found


class StepSide(NamedTuple):
    """One version of a step, within its version of the test."""

    test: TestSide
    step: steps.Step
    label: str
    checks: list[steps.Check]
    """The checks on its reply, wherever they are written, with values and symbols filled in."""

    @property
    def streams(self) -> tuple[steps.Stream, ...]:
        return self.step.streams if isinstance(self.step, steps.RequestStep) else ()


class Alignment(NamedTuple):
    """The old and the new version of a test, with their steps paired."""

    old: TestSide
    new: TestSide
    pairs: list[tuple[StepSide, StepSide]]


def align(old: Test, new: Test) -> Alignment:
    """Pair the steps of a test's two versions, and give each pair one label."""
    pairs = _match_steps(old, new)
    taken: set[str] = set()

    def label(step: steps.Step) -> str:
        name = step.id or str(step.index + 1)
        while name in taken:
            name += f"-{step.index + 1}"
        taken.add(name)
        return name

    new_labels = [label(step) for step in new.scenario.steps]
    inherited = {before: new_labels[after] for before, after in pairs.items()}
    old_labels = [inherited.get(step.index) or label(step) for step in old.scenario.steps]
    version, numbers = _common_version(old, new), dict[Hashable, int]()
    was = TestSide(old, old_labels, version, numbers)
    now = TestSide(new, new_labels, version, numbers)
    return Alignment(was, now, [(was.step(a), now.step(b)) for a, b in pairs.items()])


def _common_version(old: Test, new: Test) -> str:
    """Return the one version of A2A at which both sides run; if there are more, its template."""
    ceilings = [test.file.data.get("spec_version", test.version) for test in (old, new)]
    ceilings += filter(None, (old.max_version, new.max_version))
    lowest = max(old.version, new.version, key=version_number)
    has_one = min(map(version_number, ceilings)) <= version_number(lowest)
    return lowest if has_one else str(RUN_VERSION)


def _match_steps(old: Test, new: Test) -> dict[int, int]:
    """Return each old step's new index: by id, then by action and checks, last by operation."""
    before, after = old.scenario.steps, new.scenario.steps
    in_order = {index: index for index in range(len(before))}
    if [(step.id, type(step)) for step in before] == [(step.id, type(step)) for step in after]:
        return in_order
    actions, checks, numbers = {}, {}, dict[Hashable, int]()
    for test in (old, new):
        # No step has a counterpart yet, so a capture is known by its path alone.
        side = TestSide(test, [""] * len(test.scenario.steps), "", numbers)
        for step in side.steps:
            actions[step] = frozen(side.filled(steps.action_of(step)))
            made = ((check.subject.aspect, side.bound(check.tree).key) for check in step.checks)
            checks[step] = frozenset(made)
    if [actions[step] for step in before] == [actions[step] for step in after]:
        return in_order
    unclear = ambiguous_names([step.id for step in before], [step.id for step in after])
    pairs, _, _ = match(
        before,
        after,
        lambda step: None if step.id in unclear else (step.id, isinstance(step, steps.Assert)),
        lambda step: (actions[step], checks[step]),
        actions.get,
        lambda step: step.call.operation if isinstance(step, steps.Operation) else None,
    )
    return {first.index: second.index for first, second in pairs}
