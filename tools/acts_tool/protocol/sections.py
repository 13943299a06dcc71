"""The sections and sentences of A2A's specification, and which section a citation names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

_PUNCTUATION = re.compile(r"[^\w.]+")


@dataclass(frozen=True)
class Section:
    """The counts and links are of the section's own text, without its subsections."""

    number: str
    title: str
    anchor: str
    must: int
    should: int
    may: int
    aliases: list[str]
    """Other anchors that lead here."""
    links: list[str]
    """The anchors that the text links to."""
    tables: list[str]
    """The messages and enums whose table is generated into the text."""

    def __str__(self) -> str:
        return f"{self.number} {self.title}".strip()


class Sentence(NamedTuple):
    """A sentence of the specification, known by its place and its hash."""

    place: str
    """A section's number, or what a comment of the proto is on: `Task` or `Task.contextId`."""
    hash: str
    level: str | None = None
    """That of its strongest keyword."""


def is_within(number: str, outer: str) -> bool:
    """Tell whether a section's number is `outer`, or that of one of its subsections."""
    return f"{number}.".startswith(f"{outer}.")


def _key(text: str) -> str:
    return _PUNCTUATION.sub(" ", text.lower().replace(". ", " ")).strip(" .")


class Sections:
    """The sections of one version, which `find` looks up by anchor, number or title."""

    def __init__(self, sections: Iterable[Section]) -> None:
        self.all = list(sections)
        self._named: dict[str, Section] = {}
        for section in self.all:
            for name in (section.anchor, section.number, str(section)):
                self._named.setdefault(_key(name), section)
        for section in self.all:
            for name in (section.title, *section.aliases):
                self._named.setdefault(_key(name), section)
        self._named.pop("", None)
        self.find = lru_cache(maxsize=512)(self._find)

    def _find(self, citation: str) -> Section | None:
        """Return the section that a citation names, after any `specification.md#` or `A2A §`."""
        name = re.sub(r"(?i)^(a2a\b)?\s*(section|§)?\s*(?=\d)", "", citation.rpartition("#")[2])
        number = re.match(r"(\d+(\.\d+)*)\.?[\s,:;(]", name)
        return self._named.get(_key(name)) or self._named.get(number[1] if number else "")

    def with_subsections(self, section: Section) -> list[Section]:
        """Return a section and all the sections within it."""
        below = section.number + "."
        return [other for other in self.all if other is section or other.number.startswith(below)]
