"""Two versions of a test, with their steps matched and their references spelt alike."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from acts_tool.diff.matching import match, repeated
from acts_tool.diff.outline import content, outline_of, request_of
from acts_tool.diff.references import Names
from acts_tool.language.model import Step, Test
from acts_tool.language.vocabulary import version_number
from acts_tool.values import frozen


@dataclass(eq=False)
class Side:
    test: Test

    def __post_init__(self) -> None:
        self.head = outline_of(self.test)
        self.outlines = [outline_of(step) for step in self.test.steps]

    @cached_property
    def names(self) -> Names:
        """Until `align` replaces them: by this side's own step ids."""
        return Names(self.test, [step.id for step in self.test.steps], "")

    @cached_property
    def contents(self) -> tuple[Hashable, ...]:
        return content(self.test)

    @cached_property
    def requests(self) -> list[Hashable]:
        sent = (request_of(outline.data, "") for outline in self.outlines)
        return [frozen(self.names.anonymous(request)) for request in sent]

    @property
    def actions(self) -> list[Step]:
        """The steps that have a place in time: an assertion step could stand anywhere."""
        return [step for step in self.test.steps if step.kind != "assertion"]


class Alignment(NamedTuple):
    old: Side
    new: Side
    pairs: dict[int, int]
    """Old steps to new ones, by position."""

    def matched(self) -> Iterator[tuple[str, Step, Step]]:
        for before, after in self.pairs.items():
            yield (
                self.new.names.labels[after],
                self.old.test.steps[before],
                self.new.test.steps[after],
            )


def compared_version(old: Test, new: Test) -> str:
    """The highest A2A version that both sides were checked against, within the tests' bounds."""
    tests = (old, new)
    ceilings = [test.file.data.get("spec_version", test.lowest_version) for test in tests]
    ceilings += [test.data["max_spec_version"] for test in tests if "max_spec_version" in test.data]
    highest = min(ceilings, key=version_number)
    return str(max(highest, old.lowest_version, new.lowest_version, key=version_number))


def align(old_test: Test, new_test: Test) -> Alignment:
    old, new = Side(old_test), Side(new_test)
    pairs = _match_steps(old, new)
    taken: set[str] = set()

    def label(step: Step) -> str:
        name = step.id or str(step.index + 1)
        while name in taken:
            name += f"-{step.index + 1}"
        taken.add(name)
        return name

    new_labels = [label(step) for step in new_test.steps]
    old_labels = [
        new_labels[pairs[step.index]] if step.index in pairs else label(step)
        for step in old_test.steps
    ]
    version = compared_version(old_test, new_test)
    new.names = Names(new_test, new_labels, version)
    old.names = Names(old_test, old_labels, version, new.names.symbols)
    return Alignment(old, new, pairs)


def _match_steps(old: Side, new: Side) -> dict[int, int]:
    ids = [[step.id for step in side.test.steps] for side in (old, new)]
    kinds = [[step.kind for step in side.test.steps] for side in (old, new)]
    if kinds[0] == kinds[1] and (ids[0] == ids[1] or old.requests == new.requests):
        return {index: index for index in range(len(ids[0]))}
    unclear = repeated(*ids)
    return match(
        [(old, step) for step in old.test.steps],
        [(new, step) for step in new.test.steps],
        lambda at: None if at[1].id in unclear else (at[1].id, at[1].kind == "assertion"),
        lambda at: at[0].contents[at[1].index],
        lambda at: (at[1].kind, at[0].requests[at[1].index]),
        lambda at: at[1].data.get("operation"),
    )
