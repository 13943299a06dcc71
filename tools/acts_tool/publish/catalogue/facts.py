"""The whole catalogue as plain data, which the site shows and catalogue.json holds."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import quote

from acts_tool import __version__
from acts_tool.analysis.coverage import Covered, Tally, read_notes
from acts_tool.analysis.lint import Options
from acts_tool.analysis.lint.health import Health
from acts_tool.core.assertions.describe import Clause
from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.language.cache import Cache
from acts_tool.language.discover import has_acts_suffix
from acts_tool.language.load import Selection
from acts_tool.language.model import Test
from acts_tool.language.provenance import Identity, digests, find_mirror, identify, loaded_files
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import TRANSPORTS, version_number
from acts_tool.publish.catalogue.coverage import Coverage, coverage_of
from acts_tool.publish.catalogue.english import with_backticks
from acts_tool.publish.catalogue.entries import DiagnosticEntry, Entry, entry_of
from acts_tool.publish.catalogue.lookup import (
    Confined,
    all_tests,
    failure,
    read_corpus,
    searchable_text,
)
from acts_tool.publish.catalogue.results import Result, result_of, run_entry
from acts_tool.publish.runs import Run

FORMAT = 1
_GITHUB = re.compile(r"(?:\w+://)?(?:git@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")


@dataclass(frozen=True)
class FileEntry:
    """One file of the corpus."""

    name: str
    """The path within the corpus."""
    metadata: Json
    spec_version: str | None
    spec_ref: str | None
    url: str | None
    """The address of exactly this text on GitHub, if it has one."""
    failure: str | None
    """Why the file cannot be read at all."""
    findings: list[DiagnosticEntry]
    """The lint findings that lie outside its tests."""


@dataclass(frozen=True)
class SuiteEntry:
    """One suite, which gets a page of its own."""

    id: str
    name: str
    description: str
    tags: list[str]
    file: FileEntry
    page: str
    tests: dict[str, Entry]
    """The suite's tests, by their anchors on that page."""


@dataclass(frozen=True)
class Catalogue:
    """All that the site shows."""

    identity: Identity
    commit_url: str | None
    metadata: Json
    files: list[FileEntry]
    suites: list[SuiteEntry]
    versions: list[str]
    """The A2A versions that the corpus speaks of."""
    coverage: Coverage
    proof: Json
    """The output of `prove`, or None."""
    runs: list[Json]
    """The heading of each run's column."""
    results: dict[str, list[Result]]
    """Each test's result in each run, by anchor."""
    words: dict[str, str]
    """What the text filter finds in each test, by anchor."""
    sources: dict[str, str]
    """The text of each file that has no `url`, and has tests or a finding to link to."""

    @property
    def tests(self) -> list[Entry]:
        return [test for suite in self.suites for test in suite.tests.values()]

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        """The number of tests for each level and binding, and for `all` of either."""
        found = Counter(
            (level, binding)
            for test in self.tests
            for level in (test.level, "all")
            for binding in (*test.transports, "all")
        )
        return {a: {b: found[a, b] for b in (*TRANSPORTS, "all")} for a in (*LEVELS, "all")}


class UniqueNames:
    """A supply of names that are safe in a URL and as a file's name, each given once."""

    def __init__(self) -> None:
        self.used: Counter[str] = Counter()

    def take(self, wanted: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", wanted[:100]).strip("_.-") or "unnamed"
        self.used[name] += 1
        return name if self.used[name] == 1 else f"{name}~{self.used[name]}"


def make_catalogue(
    source: Source,
    path: Path,
    options: Options,
    proof: Json = None,
    runs: Sequence[Run] = (),
    cache: Cache | None = None,
) -> Catalogue:
    """Load and lint the corpus at a path, and describe it with its proof and its runs."""
    selection = read_corpus(source, path, cache, hides_location=True)
    identity, folder = identify(selection), selection.root
    known_digests = digests(selection) if proof or runs else set()
    if proof:
        proof = proof | {"is_of_this_corpus": proof["corpus_digest"] in known_digests}
    columns = [run_entry(run, all_tests(selection), identity, known_digests) for run in runs]
    confined = replace(selection, source=Confined(source, path, hides_location=True))
    health = Health(confined, options)
    audits = health.audits(selection.files)
    found = _GITHUB.fullmatch(identity.repo or "")
    web = f"https://github.com/{found[1]}" if found and identity.commit else None
    loaded = loaded_files(selection)[0]
    mirror = find_mirror(source, loaded)
    files, suites, words, results, sources = [], [], {}, {}, {}
    anchors, pages = UniqueNames(), UniqueNames()
    entries: dict[Test, Entry] = {}
    for file in selection.files:
        name, url = file.path.relative_to(folder).as_posix(), None
        if web and not identity.dirty and file not in selection.forgotten:
            within = os.path.relpath(file.path, mirror[0] if mirror else loaded)
            place = quote(Path(identity.path, within).as_posix(), errors="replace")
            url = f"{web}/blob/{identity.commit}/{place}"
        elif file.tests or (health.diagnostics[file] and has_acts_suffix(name)):
            sources[name] = file.document.text
        outside_tests = [DiagnosticEntry.of(each, name) for each in health.diagnostics[file]]
        data = file.data
        about = data.get("metadata", {}), data.get("spec_version"), data.get("spec_ref")
        files.append(FileEntry(name, *about, url, failure(file), outside_tests))
        for suite in file.suites:
            tests = {}
            for test in suite.tests:
                anchor = anchors.take(test.id)
                words[anchor] = searchable_text(test)
                results[anchor] = [result_of(test, run) for run in runs]
                tests[anchor] = entries[test] = entry_of(test, name, health, audits.get(test))
            text, tags = suite.data.get("description", "").strip(), suite.data.get("tags", [])
            page = pages.take(page_name(suite.id))
            suites.append(SuiteEntry(suite.id, suite.name, text, tags, files[-1], page, tests))
    return Catalogue(
        identity=identity,
        commit_url=f"{web}/commit/{identity.commit}" if web else None,
        metadata=files[0].metadata if _has_one_root(selection) else {},
        files=files,
        suites=suites,
        versions=_versions(all_tests(selection)),
        coverage=coverage_of(entries, audits, read_notes(Confined(source, folder), folder)),
        proof=proof,
        runs=columns,
        results=results,
        words=words,
        sources=sources,
    )


def find_entries(
    source: Source, path: Path, options: Options, test_id: str, cache: Cache | None = None
) -> list[Entry]:
    """Describe each test that has an id, in any letter case. Raises ToolError for none."""
    selection = read_corpus(source, path, cache)
    everything = all_tests(selection)
    tests = [test for test in everything if test.id.lower() == test_id.lower()]
    if not tests:
        close = get_close_matches(test_id.upper(), [test.id for test in everything], 1, 0.8)
        hint = f"did you mean {code(close[0])}?" if close else "`acts-tool list` gives the ids"
        unread = [f"; {file.name} cannot be read" for file in selection.files if failure(file)]
        raise ToolError(
            f"no test {code(test_id)} in {source.display(path)}{''.join(unread)}; {hint}"
        )
    health = Health(selection, options)
    audits = health.audits({test.file for test in tests})
    return [entry_of(test, test.file.name, health, audits.get(test)) for test in tests]


def page_name(text: str) -> str:
    """Return a page's file name. It is in lower case, since file systems may ignore case."""
    name = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
    return f"{name}-page" if name in ("index", "readme") else name  # MkDocs reserves both


def _has_one_root(selection: Selection) -> bool:
    return sum(corpus.files[0] not in selection.forgotten for corpus in selection.corpora) <= 1


def _versions(tests: list[Test]) -> list[str]:
    named = {bound for test in tests for bound in (test.min_version, test.max_version)}
    return sorted(filter(None, named | {built_in_model().version}), key=version_number)


def as_json(catalogue: Catalogue) -> Json:
    """Return the content of catalogue.json."""
    model = built_in_model()
    return {
        "format": FORMAT,
        "acts_tool": __version__,
        "corpus": {**catalogue.identity._asdict(), "metadata": catalogue.metadata},
        "protocol": {"ref": model.ref, "commit": model.commit},
        "counts": catalogue.counts,
        "files": _plain(catalogue.files),
        "suites": [
            {key: getattr(suite, key) for key in ("id", "name", "description", "tags")}
            | {"file": suite.file.name, "tests": [test.id for test in suite.tests.values()]}
            for suite in catalogue.suites
        ],
        "tests": [
            entry_json(test) | {"results": [each._asdict() for each in results]}
            for test, results in zip(catalogue.tests, catalogue.results.values(), strict=True)
        ],
        "coverage": _plain(catalogue.coverage),
        "proof": _plain(catalogue.proof),
        "runs": catalogue.runs,
    }


def entry_json(entry: Entry) -> Json:
    """Return a test's entry as JSON, with backticks around the literals in its sentences."""
    sentences = ("conditions", "agent_needs", "runner_needs")
    return _plain(entry) | {
        key: list(map(with_backticks, getattr(entry, key))) for key in sentences
    }


def _plain(data: object) -> Json:
    if isinstance(data, Clause):
        return {"text": with_backticks(data.text), "parts": _plain(list(data.parts))}
    if isinstance(data, Covered):
        return data.as_json()
    if isinstance(data, Tally):
        return data._asdict()
    if isinstance(data, list):
        return list(map(_plain, data))
    data = vars(data) if is_dataclass(data) else data
    return {key: _plain(item) for key, item in data.items()} if isinstance(data, dict) else data
