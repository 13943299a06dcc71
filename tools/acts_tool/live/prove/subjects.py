"""What a test is about, and which seeded faults are about the same."""

from typing import NamedTuple

from acts_tool.analysis.coverage import cited_section
from acts_tool.language.model import Test
from acts_tool.live.agent import SeededFault
from acts_tool.protocol.requirements import in_section, requirements, tagged
from acts_tool.protocol.sections import is_within


class TestSubject(NamedTuple):
    """The ids of some requirements, or else the number of a section."""

    requirements: tuple[str, ...] = ()
    section: str | None = None

    def has(self, fault: type[SeededFault]) -> bool:
        broken = {requirements()[name].original.id for name in fault.requirements}
        if self.section is None:
            return not broken.isdisjoint(self.requirements)
        within = (each.original.id for each in in_section(self.section))
        return is_within(fault.section, self.section) or not broken.isdisjoint(within)


def subject_of(test: Test, fallback_section: str | None = None) -> TestSubject | None:
    if named := tagged(test.tags):
        return TestSubject(tuple(dict.fromkeys(each.original.id for each in named)))
    cited = cited_section(test)
    number = (cited and cited.number) or fallback_section
    return TestSubject(section=number) if number else None
