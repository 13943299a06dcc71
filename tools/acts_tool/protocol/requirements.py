"""What A2A requires, from grammar/protocol/requirements.toml, which is read on first use."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.core.wording import code, did_you_mean, likeliest
from acts_tool.protocol.model import Section, built_in_model, is_within
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION, version_number
from acts_tool.resources import read_table

TAG_PREFIX = "req:"
_WHOM = {
    "binding": "a custom binding's author",
    "extension": "an extension's author",
    "maintainer": "a maintainer of A2A or of an SDK",
}


class Requirement(NamedTuple):
    """One thing that A2A demands, recommends or allows."""

    id: str
    section: str
    """The number of its section."""
    level: str
    """`must`, `should` or `may`."""
    binds: str
    """`server`, `client`, the author of a `binding` or an `extension`, or a `maintainer`."""
    summary: str
    hash: str = ""
    """The hash of the source sentence. A draft's have none."""
    implied: bool = False
    """Whether the text states it as a plain fact, so that the level is our reading."""
    broad: bool = False
    """Whether it says more than the rules model, so that a test may check it in other ways."""
    proto: str | None = None
    """What the source sentence is a comment on, if it is in the proto."""
    same_as: str | None = None
    """The requirement that this one repeats."""
    version: str = FIRST_VERSION
    """The version of A2A that first has it in this form."""

    @property
    def source(self) -> tuple[str, str]:
        """The place and the hash of its sentence."""
        return self.proto or self.section, self.hash

    @property
    def keyword(self) -> str:
        """The level: in capitals if the text has that word, else in lower case."""
        return self.level if self.original.implied else self.level.upper()

    @property
    def whom(self) -> str:
        """Whom the requirement binds, in English."""
        return _WHOM.get(self.binds, f"the {self.binds}")

    @property
    def tag(self) -> str:
        return TAG_PREFIX + self.id

    @property
    def original(self) -> "Requirement":
        """The requirement that this one repeats, or else itself."""
        return requirements(self.version)[self.same_as] if self.same_as else self

    @property
    def is_draft(self) -> bool:
        return self.version == DRAFT_VERSION

    @property
    def citation(self) -> str:
        """Where it stands, as in `A2A 3.1.6` or `A2A 1.1 draft, 3.2.7`."""
        draft = f" {self.version} draft," if self.is_draft else ""
        return f"A2A{draft} {self.section}"

    def __str__(self) -> str:
        return f"{self.id} ({self.citation})"


def requirements(version: str = FIRST_VERSION) -> Mapping[str, Requirement]:
    """Return the requirements that tests of a version answer to, by id: 1.0's or the draft's."""
    is_later = version_number(version) >= version_number(DRAFT_VERSION)
    return _requirements(DRAFT_VERSION if is_later else FIRST_VERSION)


@cache
def _requirements(version: str) -> Mapping[str, Requirement]:
    suffix = "" if version == FIRST_VERSION else f"-{version}"
    table = read_table(f"protocol/requirements{suffix}")
    rows = table["requirements"]
    found = _inherited(table) if "extends" in table else {}
    for name, row in rows.items():
        first = row.get("same_as", name)
        original = rows.get(first) or found[first]._asdict()
        shared = {key: original[key] for key in ("level", "binds", "summary")}
        found[name] = Requirement(name, version=version, **shared | row)
    return found


def _inherited(table: Json) -> dict[str, Requirement]:
    """Return the requirements that a version's table keeps from the one that it `extends`."""
    earlier, dropped = _requirements(table["extends"]), table["dropped"]
    kept = {name: each for name, each in earlier.items() if each.original.id not in dropped}
    for old, new in table["renumbered"].items():
        for each in in_section(old, table["extends"]):
            if each.id in kept:
                kept[each.id] = each._replace(section=each.section.replace(old, new, 1))
    return kept


@cache
def every_requirement() -> Mapping[str, Requirement]:
    """Return the requirements of the release by id, and then those that only the draft has."""
    later = {k: r for k, r in requirements(DRAFT_VERSION).items() if k not in requirements()}
    return {**requirements(), **later}


def draft_mark(name: str | None) -> str:
    """Return the words to put after a requirement's id if only the draft has it."""
    is_draft = name and name not in requirements() and name in requirements(DRAFT_VERSION)
    return f", in the draft of A2A {DRAFT_VERSION}" if is_draft else ""


@cache
def in_section(number: str, version: str = FIRST_VERSION) -> Sequence[Requirement]:
    """Return the requirements of a section and its subsections."""
    near = (each for each in requirements(version).values() if each.section.startswith(number))
    return [each for each in near if is_within(each.section, number)]


def tagged(tags: Iterable[str], version: str = FIRST_VERSION) -> list[Requirement]:
    """Return the requirements that some tags name. A tag that names none is passed over."""
    names = (tag.removeprefix(TAG_PREFIX) for tag in tags if tag.startswith(TAG_PREFIX))
    own = requirements(version)
    found = (own.get(name) or every_requirement().get(name) for name in names)
    return [each for each in found if each]


def unknown_requirement(name: str) -> str:
    if draft_mark(name):
        return f"only the draft of A2A {DRAFT_VERSION} has the requirement {code(name)}"
    hint = did_you_mean(likeliest(name, requirements()), "`acts-tool explain SECTION` lists them")
    return f"there is no requirement {code(name)}; {hint}"


def requirement_named(name: str) -> Requirement:
    """Return the requirement that a user gave by id or by tag."""
    name = name.removeprefix(TAG_PREFIX)
    if name not in requirements():
        raise ToolError(unknown_requirement(name))
    return requirements()[name]


def section_named(name: str) -> Section:
    """Return the section that a user gave by number, title or anchor: v1.0.1's, or the draft's."""
    section = built_in_model().sections.find(name)
    section = section or built_in_model(DRAFT_VERSION).sections.find(name)
    if section is None or not section.number:
        raise ToolError(f"A2A {built_in_model().ref} has no numbered section {code(name)}")
    return section
