"""Select tests by id, tag, level and other properties."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.steps import Client, RequestStep


@dataclass(frozen=True)
class Filter:
    """A test must suit every field that is given, and within a field any one value."""

    ids: tuple[str, ...] = ()
    """Ids or shell patterns, in any case."""
    tags: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    transports: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()
    behaviors: tuple[str, ...] = ()
    capabilities: tuple[str, ...] = ()
    version: str | None = None
    """Major.Minor."""

    def matches(self, test: Test) -> bool:
        name, patterns = test.id.lower(), [each.lower() for each in self.ids]
        if patterns and not any(name == each or fnmatchcase(name, each) for each in patterns):
            return False
        if self.version and not test.is_for(self.version):
            return False
        facets = (
            (self.tags, test.tags),
            (self.levels, [test.level]),
            (self.transports, bindings_for(test) if self.transports else ()),
            (self.operations, operations_of(test) if self.operations else ()),
            (self.behaviors, test.behaviors),
            ([each.removesuffix("=true") for each in self.capabilities], capabilities_of(test)),
        )
        return all(not wanted or not set(wanted).isdisjoint(has) for wanted, has in facets)


def operations_of(test: Test) -> list[str]:
    """Return the operations that a test calls, by name or in a raw step."""
    calls = [step.call for step in test.scenario.steps if isinstance(step, RequestStep | Client)]
    return list(dict.fromkeys(filter(None, (call.operation for call in calls))))


def capabilities_of(test: Test) -> list[str]:
    """Return what a test needs of the card: `streaming`, or `streaming=false` for its lack."""
    wanted = dict(test.capabilities)
    if "authentication" in test.preconditions:
        wanted["authentication"] = test.preconditions["authentication"]
    return [f"{name}=false" if value is False else name for name, value in wanted.items()]
