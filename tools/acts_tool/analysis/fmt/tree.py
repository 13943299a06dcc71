"""The formatter's tree: a document without its indentation, with comments on their entries."""

from dataclasses import dataclass, field

BLANK = ""
"""An empty line, in a list of comments."""


class FormatError(Exception):
    """A file cannot be formatted, and is left as it is. The message says why."""


@dataclass(slots=True, eq=False)
class Value:
    style: str
    properties: str = ""
    """The anchor and the tag."""
    lines: list[str] = field(default_factory=list)
    """A scalar's text. The first line of a block scalar is its header."""
    entries: list["Member"] = field(default_factory=list)
    brackets: str = ""
    is_broken: bool = False
    """Whether a flow collection has a line for each entry."""
    starts_below: bool = False
    """Whether the value starts on a line after its key."""
    beside: str = ""
    """The comment on the key's line, where the value starts below."""
    between: list[str] = field(default_factory=list)
    """Further comments between the key and the value."""
    opening: str = ""
    """The comment after the opening bracket, or after a block scalar's header."""
    closing: list[str] = field(default_factory=list)
    """The comments above the closing bracket."""


@dataclass(slots=True, eq=False)
class Member:
    """A map's key and value, a list's item, or the whole document."""

    above: list[str]
    name: str | None
    lead: str
    """The key with its colon, or the dash. Empty for an item in brackets."""
    value: Value
    references: list[str]
    """Each `&anchor` and `*alias` within the entry."""
    trailing: list[str] = field(default_factory=list)
    """The comment after the value, and those lined up under it."""
    below: list[str] = field(default_factory=list)
    """The comments that follow, indented deeper than the entry."""
