"""One version of A2A, as `protocol import` writes it: its types, routes and sections."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.types import ANY, PROTO_TYPES, Type, array, record, scalar
from acts_tool.core.values import Json, grouped
from acts_tool.protocol.prose import EXTRA_ROUTES, OPTIONAL_FIELDS
from acts_tool.resources import GRAMMAR

FORMAT = 1
BUILT_IN_VERSIONS = ("1.0", "1.1")
_SEPARATOR = re.compile("([/:])")
_PUNCTUATION = re.compile(r"[^\w.]+")


class Route(NamedTuple):
    """An HTTP method and a path, by which REST calls an rpc."""

    method: str
    path: str
    """With the JSON names of the request's fields in braces: `/tasks/{id}:cancel`."""

    def match(self, path: str) -> dict[str, str] | None:
        """Return the fields that a request's path holds, or None if it is not of this route."""
        own, given = _SEPARATOR.split(self.path), _SEPARATOR.split(path)
        if len(own) != len(given):
            return None
        fields = {}
        for wanted, piece in zip(own, given, strict=True):
            if piece and wanted.startswith("{"):
                fields[wanted[1:-1]] = piece
            elif piece != wanted:
                return None
        return fields

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class Rpc(NamedTuple):
    name: str
    request: Type
    response: Type
    streaming: bool
    routes: tuple[Route, ...]
    """The usual route first."""


class Section(NamedTuple):
    """A section of the specification. Its counts and links leave out those of its subsections."""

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


@lru_cache(maxsize=4096)  # the versions share most names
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
        below = section.number + "."
        return [other for other in self.all if other is section or other.number.startswith(below)]


class Model:
    """The types, rpcs and sections of one version of A2A."""

    def __init__(self, data: Json) -> None:
        self.data = data
        self.version: str = data["version"]
        self.ref: str = data["ref"]
        self.commit: str = data["commit"]
        self.draft: str | None = data.get("draft")
        """How the model was made, if it is of no release."""
        self.service: str = data["service"]
        self.sections = Sections(Section(**section) for section in data["sections"])
        self._hashes = {place: text.split() for place, text in data.get("sentences", {}).items()}
        self.types = {name: record(name, {}) for name in data["messages"]}
        for name, values in data["enums"].items():
            self.types[name] = scalar(name, "string", values=tuple(values))
        for name, fields in data["messages"].items():
            self._fill(self.types[name], fields)
        for field, optional in OPTIONAL_FIELDS.get(self.version, {}).items():
            self._relax(field, optional)
        self.rpcs = {name: self._rpc(name, rpc) for name, rpc in data["rpcs"].items()}

    def type(self, name: str) -> Type:
        """Return the type with this name. One that the model does not know can be anything."""
        return self.types.get(name) or PROTO_TYPES.get(name, ANY)

    def sentences(self) -> list[Sentence]:
        """Return the sentences' hashes in the order of the text, if the model has them."""
        return [
            Sentence(place, *each.split(":")[:2])
            for place, hashes in self._hashes.items()
            for each in hashes
        ]

    def section_url(self, section: Section) -> str:
        """Return the address of a section as it was at the model's commit."""
        page = f"https://github.com/a2aproject/A2A/blob/{self.commit}/docs/specification.md"
        return f"{page}#{section.anchor}"

    def _fill(self, message: Type, fields: Json) -> None:
        for name, facts in fields.items():
            member = self.type(facts["type"])
            if facts.get("map"):
                member = record("an object", {}, others=member)
            message.fields[name] = array(member) if facts.get("repeated") else member
        message.required = tuple(name for name, facts in fields.items() if facts.get("required"))
        message.optional = tuple(name for name, facts in fields.items() if facts.get("optional"))
        arms = (name for name, facts in fields.items() if "oneof" in facts)
        message.oneofs = tuple(map(tuple, grouped(arms, lambda arm: fields[arm]["oneof"]).values()))

    def _relax(self, field: str, optional: list[str]) -> None:
        """Let the elements of one repeated field lack what their message requires elsewhere."""
        owner, name = field.split(".")
        fields = self.type(owner).fields
        if name in fields:
            element = fields[name].element
            required = tuple(each for each in element.required if each not in optional)
            fields[name] = array(replace(element, required=required))

    def _rpc(self, name: str, rpc: Json) -> Rpc:
        written = rpc["routes"]
        if self.version == "1.0" and name in EXTRA_ROUTES:
            written = [EXTRA_ROUTES[name], *written]
        routes = tuple(Route(*route.split(" ", 1)) for route in written)
        request, response = self.type(rpc["request"]), self.type(rpc["response"])
        return Rpc(name, request, response, rpc["streaming"], routes)


def load_model(path: Path) -> Model:
    """Read a model from a file that `protocol import` wrote."""
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != FORMAT:
            raise ToolError(f"{path} has format {data['format']}, which needs a newer acts-tool")
        return Model(data)
    except OSError as error:
        raise ToolError(f"cannot read the protocol model {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        message = f"{path} is not a protocol model; make one with `acts-tool protocol import`"
        raise ToolError(message) from error


def built_in_model(version: str = "1.0") -> Model:
    """Return the model of a version that comes with the package."""
    return _built_in(version)


@cache  # apart from its caller, so that the default and "1.0" give the same object
def _built_in(version: str) -> Model:
    return load_model(GRAMMAR / "protocol" / f"a2a-{version}.json")


def model_for(version: str, imported: Iterable[Model] = ()) -> Model | None:
    """Return the model of a version, if there is one. An imported one beats the built-in."""
    built_in = built_in_model(version) if version in BUILT_IN_VERSIONS else None
    return next((model for model in imported if model.version == version), built_in)
