"""What one file holds, whatever its name and corpus. Nothing is parsed until it is needed."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.source import Source
from acts_tool.core.syntax.document import DIRECTIVE, Document
from acts_tool.core.syntax.failures import unreadable
from acts_tool.core.syntax.parse import decode
from acts_tool.core.syntax.recover import recover
from acts_tool.core.values import Json, child, digest
from acts_tool.language.cache import Cache, Store
from acts_tool.language.old_forms import migrate_base_url
from acts_tool.language.repair import RepairedData, repair_to_schema


class Outline(NamedTuple):
    """All that the loader needs of a file to put its corpus together."""

    includes: list[str]
    variables: dict[str, str]
    is_read: bool
    """False if a syntax error, say, may hide what stands outside its tests."""
    is_complete: bool
    """False if the file, or some of its includes or variables, could not be read."""
    has_gaps: bool
    """Whether text was left out to get past a syntax error."""


@dataclass(eq=False, repr=False)
class Content:
    """A file's bytes, with its document and its data outside the tests, each made on first use."""

    given: bytes | Document
    part: str = "document"
    """The part of the schema that it must fit."""
    recovers: bool = False
    """Whether it has all that can be read past a syntax error."""
    store: Store | None = None
    _latest: dict[str, tuple[str, Json]] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str | None:
        """The digest of the bytes; None for a file that could not be opened."""
        return digest(self.given) if isinstance(self.given, bytes) else None

    def stored(self, stage: str, inputs: str, compute: Callable[[], Json]) -> Json:
        """Return a result that depends only on these bytes and `inputs`, from the store if any."""
        if self.store and self.digest:
            # Recovering changes nothing in a file that parses, so all commands share entries.
            has_gaps = stage != "outline" and self.outline.has_gaps
            key = f"{self.digest} {self.part} {has_gaps} {stage} {inputs}"
            compute = partial(self.store.get, key, compute)
        if stage not in self._latest or self._latest[stage][0] != inputs:
            self._latest[stage] = inputs, compute()
        return self._latest[stage][1]

    @cached_property
    def document(self) -> Document:
        return recover(self._parsed) if self.recovers else self._parsed

    @cached_property
    def _parsed(self) -> Document:
        return decode(self.given) if isinstance(self.given, bytes) else self.given

    @cached_property
    def lines(self) -> Document:
        """A document that may have only its text, which is enough to find lines and columns."""
        if "_parsed" in vars(self) or isinstance(self.given, Document) or not self.is_intact:
            return self.document
        return Document(self.given.decode(json.detect_encoding(self.given)))

    @cached_property
    def directives(self) -> Json:
        """The span of each `# acts:` comment, with the first and the last line that it covers."""
        if not DIRECTIVE.search(self.lines.text):
            return []
        return self.stored("ignores", "", lambda: list(self.document.directives()))

    @property
    def is_intact(self) -> bool:
        """Whether all of the text could be parsed, and is an ACTS document."""
        return self.outline.is_read and not self.outline.has_gaps

    @cached_property
    def repaired(self) -> RepairedData:
        """The data as the loader repaired it; empty if it cannot be read. Tests are as written."""
        document, data = self.document, RepairedData(self.document.data)
        if document.root is None:
            return RepairedData({})
        if refusal := _refusal(document.data):
            return RepairedData({}, {(refusal.path, refusal.message): refusal})
        repair_to_schema(data, self.part, document)
        declared = data.data.get("variables", {})
        if declared and "SUT_BASE_URL" not in declared:
            migrate_base_url(data, ("variables",))
        return data

    @cached_property
    def outline(self) -> Outline:
        # What is read past a syntax error depends on `recovers`, so that is not stored.
        row = self.stored("outline", "", lambda: self._outline() if self._parsed.root else None)
        return Outline(*row) if row else self._outline()

    def _outline(self) -> Outline:
        data, document = self.repaired.data, self.document
        is_read = bool(data) and all(gap.item for gap in document.gaps)
        lost = {each.path[:1] for each in self.repaired.diagnostics.values() if not each.fix}
        is_complete = is_read and lost.isdisjoint([("include",), ("variables",)])
        includes, variables = data.get("include", []), data.get("variables", {})
        return Outline(includes, variables, is_read, is_complete, bool(document.gaps))


def _refusal(data: Json) -> Diagnostic | None:
    if data is None:
        hint = "an ACTS file has `acts_version`, `spec_version`, and `suites` or `include`"
        return unreadable("the file is empty", hint)
    version = child(data, "acts_version")
    if isinstance(version, str) and re.fullmatch(r"(?!1\.)\d+\.\d+", version):
        message = f"this is ACTS {version[:20]}, and acts-tool reads only ACTS 1"
        return unreadable(message, path=("acts_version",))
    return None


def read_bytes(source: Source, path: Path) -> bytes | Document:
    """Return a file's bytes, or else a document without a root that says why there are none."""
    try:
        return source.read(path)
    except OSError as error:
        return Document("", diagnostics=[unreadable(f"cannot read the file: {error.strerror}")])


def read_document(source: Source, path: Path, cache: Cache | None = None) -> Document:
    """Parse a file. If that fails, the document has no root, and its diagnostics say why."""
    given = read_bytes(source, path)
    return (cache or Cache()).get(path, "parsed", given, lambda: Content(given).document)
