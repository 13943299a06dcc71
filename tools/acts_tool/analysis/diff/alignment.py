"""Two versions of a test, with their steps matched."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from acts_tool.analysis.diff.matching import match, repeated
from acts_tool.analysis.diff.symbols import Side
from acts_tool.core.values import frozen
from acts_tool.language.model import Test
from acts_tool.language.scenario import action_of
from acts_tool.language.steps import Assert, Operation, Step
from acts_tool.protocol.operations import version_number


class Alignment(NamedTuple):
    old: Side
    new: Side
    pairs: dict[int, int]
    """Old steps to new ones, by position. Two steps that are matched have one label."""

    def matched(self) -> Iterator[tuple[str, Step, Step]]:
        for before, after in self.pairs.items():
            yield self.new.labels[after], self.old.steps[before], self.new.steps[after]


def compared_version(old: Test, new: Test) -> str:
    """The highest A2A version that both sides were checked against, within the tests' bounds."""
    ceilings = [test.file.data.get("spec_version", test.version) for test in (old, new)]
    ceilings += filter(None, (old.max_version, new.max_version))
    return str(max(min(ceilings, key=version_number), old.version, new.version, key=version_number))


def align(old: Test, new: Test) -> Alignment:
    pairs = _match_steps(old, new)
    taken: set[str] = set()

    def label(step: Step) -> str:
        name = step.id or str(step.index + 1)
        while name in taken:
            name += f"-{step.index + 1}"
        taken.add(name)
        return name

    new_labels = [label(step) for step in new.scenario.steps]
    old_labels = [
        new_labels[pairs[step.index]] if step.index in pairs else label(step)
        for step in old.scenario.steps
    ]
    version, numbers = compared_version(old, new), dict[Hashable, int]()
    sides = Side(old, old_labels, version, numbers), Side(new, new_labels, version, numbers)
    return Alignment(*sides, pairs)


class _Outline(NamedTuple):
    """What a step can be known by."""

    step: Step
    action: Hashable
    checks: Hashable


def _outlines(test: Test, numbers: dict[Hashable, int]) -> list[_Outline]:
    # No step has a counterpart yet, so a capture is known by its path alone.
    side = Side(test, [""] * len(test.scenario.steps), "", numbers)
    return [
        _Outline(
            step,
            frozen(side.filled(action_of(step))),
            frozenset((check.subject.aspect, side.bound(check.tree).key) for check in step.checks),
        )
        for step in side.steps
    ]


def _match_steps(old: Test, new: Test) -> dict[int, int]:
    names = [[(step.id, type(step)) for step in test.scenario.steps] for test in (old, new)]
    in_order = {index: index for index in range(len(names[0]))}
    if names[0] == names[1]:
        return in_order
    numbers: dict[Hashable, int] = {}
    before, after = _outlines(old, numbers), _outlines(new, numbers)
    if [each.action for each in before] == [each.action for each in after]:
        return in_order
    unclear = repeated(*([name for name, _ in side] for side in names))
    return match(
        before,
        after,
        lambda it: None if it.step.id in unclear else (it.step.id, isinstance(it.step, Assert)),
        lambda it: (it.action, it.checks),
        lambda it: it.action,
        lambda it: it.step.call.operation if isinstance(it.step, Operation) else None,
    )
