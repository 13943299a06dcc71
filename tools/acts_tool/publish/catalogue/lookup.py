"""Load a corpus for `catalogue`, `list` and `show`, and find tests in it."""

import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from acts_tool.analysis.lint import Options
from acts_tool.analysis.lint.health import Health
from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import Json, as_text, descendants
from acts_tool.core.wording import code, did_you_mean, plural
from acts_tool.language.cache import Cache
from acts_tool.language.filters import Filter, capabilities_of, operations_of
from acts_tool.language.load import load, require_corpus
from acts_tool.language.model import File, Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.steps import errors_named_by
from acts_tool.protocol.requirements import tagged
from acts_tool.publish.catalogue.entries import Entry, cite

# Pasted text comes with quotes, brackets and other punctuation around its words.
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
# What matters in a pasted log line or error: a test's id, a JSON-RPC code, a reason or an error's
# name. An id in lower case comes last, since it is more often that of a task or a request.
# assets/filters.js has the same patterns.
_TEST_ID = r"\b[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+?-[0-9]{3}\b"
_KEYWORDS = (
    re.compile(_TEST_ID),
    re.compile(r"-32[0-9]{3}\b"),
    re.compile(r"reason\W+([A-Z_]{2,})"),
    re.compile(r"\b[A-Z]\w+Error\b"),
    re.compile(_TEST_ID, re.IGNORECASE),
)
_PASTED = re.compile(r'[{"=:]')
_SECTION_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)+")


@dataclass(frozen=True)
class Confined:
    """A source that does not follow a symbolic link out of the folder that was named."""

    source: Source
    top: Path
    hides_location: bool = False
    """Whether to name files from the corpus's folder, so that no page tells where that lies."""

    def read(self, path: Path) -> bytes:
        bound = self.top if path.is_relative_to(self.top) else path.parent
        if not self.real(path).is_relative_to(self.real(bound)):
            raise OSError(0, "it is a link to a file outside the corpus")
        return self.source.read(path)

    def display(self, path: Path) -> str:
        folder = self.top.parent if self.is_file(self.top) else self.top
        if self.hides_location and path != folder:
            return Path(os.path.relpath(path, folder)).as_posix()
        return self.source.display(path)

    def __getattr__(self, name: str) -> Any:
        """Leave all but reading and naming to the source."""
        return getattr(self.source, name)


class Corpus:
    """The corpus at a path, with nothing from outside it. Raises ToolError if it has no test."""

    def __init__(
        self, source: Source, top: Path, options: Options, cache: Cache | None, hides_location: bool
    ) -> None:
        self.source, self.name, self._options = source, source.display(top), options
        self.selection = load(Confined(source, top, hides_location), [top], cache)
        require_corpus(self.selection, self.name)
        self.tests = [test for file in self.selection.files for test in file.tests]
        """Every test, even those in a file that no manifest includes."""
        self.failures = {file: _failure(file) for file in self.selection.files if not file.data}
        """The files that cannot be read at all, each with the reason."""
        if not self.tests:
            causes = (f"; {file.path.name} is broken: {why}" for file, why in self.failures.items())
            raise ToolError(f"no tests in {self.name}{next(causes, '')}")

    @cached_property
    def health(self) -> Health:
        return Health(self.selection, self._options)


def _failure(file: File) -> str:
    document = file.document
    if document.root is None and document.diagnostics:
        diagnostic = document.diagnostics[0]
        place = f" (line {document.position(diagnostic.span.start)[0]})" if document.text else ""
        return diagnostic.message + place
    return file.diagnostics[0].message if file.diagnostics else "it is not an ACTS document"


def searchable_text(test: Test) -> str:
    """Return a test's words in lower case, and the wire's names for its calls and errors."""
    texts = [test.suite.id, *test.tags]
    repaired = {} if test.data is test.written else test.data
    for path, value in descendants([test.written, repaired]):
        texts += [key for key in path[-1:] if isinstance(key, str)]
        if not isinstance(value, dict | list):
            texts.append(as_text(value))
    texts += operations_of(test)
    texts += [f"method {rpc}" for step in test.scenario.requests if (rpc := step.call.facts.rpc)]
    for error in errors_named_by(test.scenario.checks):
        texts.append(f"error {error.name} code {error.code}")
        if not error.is_jsonrpc_only:
            texts.append(f"reason {error.reason} status {error.grpc} {error.http}")
    if section := cite(test.spec_ref, test.scenario.model):
        texts.append(f"section {section.number}")
    texts += [f"section {each.original.section}" for each in tagged(test.tags)]
    words = (word for text in dict.fromkeys(texts) for word in text.lower().split())
    return " ".join(dict.fromkeys(words))


def search(texts: dict[Test, str], query: str) -> list[Test]:
    """Return the tests that have every word of a query, or else the id or the error in it.

    In pasted text the id or the error goes first, since a test has its other words only by chance.
    """
    keywords = [pattern.findall(query) for pattern in _KEYWORDS]
    for queries in [*keywords, [query]] if _PASTED.search(query) else [[query], *keywords]:
        if found := [t for t, text in texts.items() if any(_holds(text, q) for q in queries)]:
            return found
    return []


def _holds(text: str, query: str) -> bool:
    """Whether a `searchable_text` has every word of a query. 3.1.1 is not a part of 3.1.10."""
    return all(
        re.search(rf"(?<![0-9.]){re.escape(word)}(?![0-9])", text)
        if _SECTION_NUMBER.fullmatch(word)
        else word in text
        for word in _WORD.findall(query.lower()) or query.split()
    )


def list_tests(corpus: Corpus, wanted: Filter, text: str | None) -> list[Json]:
    """Return the facts that `list` prints of each matching test. Raises ToolError for none."""
    found = search({t: searchable_text(t) for t in corpus.tests}, text) if text else corpus.tests
    tests = [test for test in found if wanted.matches(test)]
    if not tests:
        raise ToolError(f"no test matches these filters (of {plural(len(corpus.tests), 'test')})")
    return [
        {
            "id": test.id,
            "name": test.name,
            "suite": test.suite.id,
            "level": test.level,
            "tags": test.tags,
            "transports": bindings_for(test),
            "operations": operations_of(test),
            "behaviors": test.behaviors,
            "capabilities": capabilities_of(test),
            "broken": corpus.health.is_broken(test),
            "file": test.file.name,
            "line": test.line(),
        }
        for test in tests
    ]


def find_entries(corpus: Corpus, test_id: str) -> list[Entry]:
    """Describe each test that has an id, in any letter case. Raises ToolError for none."""
    tests = [test for test in corpus.tests if test.id.lower() == test_id.lower()]
    if not tests:
        close = get_close_matches(test_id.upper(), [test.id for test in corpus.tests], 1, 0.8)
        hint = did_you_mean(close[0]) if close else "`acts-tool list` gives the ids"
        unread = "".join(f"; {file.name} cannot be read" for file in corpus.failures)
        raise ToolError(f"no test {code(test_id)} in {corpus.name}{unread}; {hint}")
    audits = corpus.health.audits({test.file for test in tests})
    return [Entry(test, test.file.name, corpus.health, audits.get(test)) for test in tests]
