"""Choosing tests by what they are about."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from acts_tool.language.calls import call_of
from acts_tool.language.model import Test
from acts_tool.protocol.prose import ERRORS, A2AError
from acts_tool.values import descendants

_ERROR_BY_SIGN = {
    sign: error
    for error in ERRORS.values()
    for sign in (error.name, error.code, error.reason)
    if sign
}
_EXPECTATIONS = ("expect", "expect_error", "expect_stream", "expect_parsed", "live", "assertions")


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
        name = test.id.lower()
        facets = (
            (self.tags, test.tags),
            (self.levels, [test.level]),
            (self.transports, test.transports),
            (self.operations, operations_of(test) if self.operations else ()),
            (self.behaviors, test.behaviors),
            (self.capabilities, capabilities_of(test)),
        )
        return (
            (
                not self.ids
                or any(name == i or fnmatchcase(name, i) for i in map(str.lower, self.ids))
            )
            and all(not wanted or not set(wanted).isdisjoint(has) for wanted, has in facets)
            and (not self.version or test.runs_at(self.version))
        )


def operations_of(test: Test) -> list[str]:
    """Also those that a raw step calls."""
    named = (call_of(test, step).operation for step in test.steps)
    return list(dict.fromkeys(filter(None, named)))


def capabilities_of(test: Test) -> list[str]:
    """What the preconditions ask of the card: `streaming`, or `streaming=false` for its lack."""
    wanted = test.capabilities
    if "authentication" in test.preconditions:
        wanted["authentication"] = test.preconditions["authentication"]
    return [f"{name}=false" if value is False else name for name, value in wanted.items()]


def errors_of(test: Test) -> list[A2AError]:
    """The errors that the test accepts by name, by JSON-RPC code or by ErrorInfo's reason."""
    blocks = [step.data[key] for step in test.steps for key in _EXPECTATIONS if key in step.data]
    signs = (
        value
        for path, value in descendants(blocks)
        if isinstance(value, str | int) and "not" not in path and "none" not in path
    )
    return list(dict.fromkeys(_ERROR_BY_SIGN[sign] for sign in signs if sign in _ERROR_BY_SIGN))
