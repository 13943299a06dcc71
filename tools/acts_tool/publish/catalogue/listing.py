"""The tests of a corpus that suit some filters."""

from dataclasses import dataclass

from acts_tool.analysis.lint import Options
from acts_tool.analysis.lint.health import Health
from acts_tool.core.errors import ToolError
from acts_tool.core.wording import plural
from acts_tool.language.filters import Filter, capabilities_of, operations_of
from acts_tool.language.load import Selection
from acts_tool.language.preconditions import bindings_for
from acts_tool.publish.catalogue.reading import all_tests
from acts_tool.publish.catalogue.search import holds, searchable_text


@dataclass(frozen=True)
class ListedTest:
    id: str
    name: str
    suite: str
    level: str
    tags: list[str]
    transports: list[str]
    operations: list[str]
    behaviors: list[str]
    capabilities: list[str]
    broken: bool
    file: str
    line: int


def list_tests(
    selection: Selection, wanted: Filter, text: str, options: Options
) -> list[ListedTest]:
    """Raises ToolError if there is none."""
    everything = all_tests(selection)
    tests = [test for test in everything if wanted.matches(test)]
    tests = [test for test in tests if not text or holds(searchable_text(test), text)]
    if not tests:
        raise ToolError(f"no test matches these filters (of {plural(len(everything), 'test')})")
    health = Health(selection, options)
    return [
        ListedTest(
            id=test.id,
            name=test.name,
            suite=test.suite.id,
            level=test.level,
            tags=test.tags,
            transports=bindings_for(test),
            operations=operations_of(test),
            behaviors=test.behaviors,
            capabilities=capabilities_of(test),
            broken=health.is_broken(test),
            file=test.file.name,
            line=test.line(),
        )
        for test in tests
    ]
