"""The whole catalogue as plain data, which the site shows and catalogue.json holds."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from acts_tool import __version__
from acts_tool.analysis.checked import Audit
from acts_tool.analysis.coverage import Notes, coverage, read_notes, tallies
from acts_tool.core.values import Json
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.discover import has_acts_suffix
from acts_tool.language.load import Selection
from acts_tool.language.model import File, Suite, Test
from acts_tool.language.provenance import Identity, digests, find_mirror, identify, loaded_files
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.model import Section, built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS, TRANSPORTS, version_number
from acts_tool.protocol.prose import ERRORS
from acts_tool.publish.catalogue.entries import DiagnosticEntry, Entry, cite, to_json
from acts_tool.publish.catalogue.lookup import Confined, Corpus, searchable_text
from acts_tool.publish.catalogue.results import Result, result_of, run_entry
from acts_tool.publish.runs import Run

FORMAT = 1
_GITHUB = re.compile(r"(?:\w+://)?(?:git@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")


class FileEntry:
    """One file of the corpus. Each attribute is a key of its JSON."""

    def __init__(self, file: File, name: str, url: str | None, corpus: Corpus) -> None:
        self.name = name
        """The path within the corpus."""
        self.metadata = file.data.get("metadata", {})
        self.spec_version, self.spec_ref = file.data.get("spec_version"), file.data.get("spec_ref")
        self.url = url
        """The address of exactly this text on GitHub, if it has one."""
        self.failure = corpus.failures.get(file)
        self.findings = [DiagnosticEntry(each, name) for each in corpus.health.diagnostics[file]]
        """The lint findings that lie outside its tests."""


class SuiteEntry:
    """One suite, which gets a page of its own."""

    def __init__(self, suite: Suite, file: FileEntry, page: str) -> None:
        self.id, self.name, self.file, self.page = suite.id, suite.name, file, page
        self.description: str = suite.data.get("description", "").strip()
        self.tags: list[str] = suite.data.get("tags", [])
        self.tests: dict[str, Entry] = {}
        """The suite's tests, by their anchors on that page."""

    def as_json(self) -> Json:
        about = {key: getattr(self, key) for key in ("id", "name", "description", "tags")}
        return about | {"file": self.file.name, "tests": [test.id for test in self.tests.values()]}


class Coverage:
    """The content of the coverage page. A broken test counts only under `behaviors`."""

    def __init__(self, entries: dict[Test, Entry], audits: dict[Test, Audit], notes: Notes) -> None:
        sound = {test: entry for test, entry in entries.items() if not entry.broken}
        current = dict.fromkeys(test for test in sound if test.runs_at(FIRST_VERSION))
        others = [test for test in entries if test not in current]
        self.requirements = coverage((audits[test] for test in sound), notes)
        self.summary = tallies(self.requirements)
        anchors = {test: test.cited_section.anchor for test in entries if test.cited_section}
        cited = _ids_by_name((anchors[test], test) for test in current if test in anchors)
        also_cited = _ids_by_name((anchors[test], test) for test in others if test in anchors)
        self.sections = [
            SectionCoverage(section, cited[section.anchor], also_cited[section.anchor], notes)
            for section in built_in_model().sections.all
            if section.must
        ]
        self.uncited = [entry.id for entry in entries.values() if not entry.section]
        """The tests whose `spec_ref` is missing, or names no section."""
        self.other_versions = [test.id for test in entries if not test.runs_at(FIRST_VERSION)]
        """The tests that do not run at A2A 1.0, and so count only for what the draft adds."""
        about = ((r.id, t) for t in others for r in entries[t].requirements + entries[t].checks)
        self.not_counted = _ids_by_name(about)
        """For each requirement, the broken tests and those of other versions that are about it."""
        used = Counter((o, b) for e in sound.values() for o in e.operations for b in e.transports)
        self.operations = {
            name: {binding: used[name, binding] for binding in TRANSPORTS}
            for name in dict.fromkeys([*OPERATIONS, *sorted(name for name, _ in used)])
        }
        """How many tests have each operation on each binding."""
        errors = [(name, test) for test in entries for name in entries[test].errors]
        expecting = _ids_by_name((name, test) for name, test in errors if test in sound)
        broken = _ids_by_name((name, test) for name, test in errors if test not in sound)
        self.errors = [
            {key: getattr(error, key) for key in ("name", "code", "grpc", "http", "since")}
            | {"tests": expecting[name], "not_counted": sorted(broken[name])}
            for name, error in ERRORS.items()
        ]
        needing = _ids_by_name((name, test) for test in entries for name in test.behaviors)
        self.behaviors = [
            {"name": name, "meaning": BEHAVIORS.get(name), "tests": needing[name]}
            for name in sorted(needing)
        ]
        """A behaviour that is not standard has no `meaning`."""

    def as_json(self) -> Json:
        requirements = [each.as_json() for each in self.requirements]
        summary = [each._asdict() for each in self.summary]
        return to_json(vars(self) | {"requirements": requirements, "summary": summary})


class SectionCoverage:
    """A section of A2A that holds a MUST, and the tests that cite it."""

    def __init__(self, section: Section, tests: list[str], others: list[str], notes: Notes) -> None:
        number = section.number.partition(".")[0]
        self.section = cite(section.anchor)
        self.chapter = str(built_in_model().sections.find(number) or f"Appendix {number}")
        self.musts = section.must
        reason, note = notes.sections.get(section.number, (None, None))
        self.status = "cited" if tests else "explained" if note else "gap"
        self.tests = tests
        self.not_counted = others
        """The tests that cite it too, but are broken or for another version."""
        self.reason, self.note = reason, note


def _ids_by_name(pairs: Iterable[tuple[str, Test]]) -> defaultdict[str, list[str]]:
    ids = defaultdict(list)
    for name, test in dict.fromkeys(pairs):
        ids[name].append(test.id)
    return ids


class Catalogue:
    """All that the site shows of a corpus."""

    def __init__(self, corpus: Corpus, proof: Json = None, runs: Sequence[Run] = ()) -> None:
        selection = replace(corpus.selection, source=corpus.source)  # its repository lies outside
        folder, tests, health = selection.root, corpus.tests, corpus.health
        self.identity = identify(selection)
        own_digests = digests(selection) if proof or runs else set()
        self.proof = proof and proof | {"is_of_this_corpus": proof["corpus_digest"] in own_digests}
        self.runs = [run_entry(run, tests, self.identity, own_digests) for run in runs]
        """The heading of each run's column."""
        self.commit_url, urls = _github_urls(selection, self.identity)
        roots = [each for each in selection.corpora if each.files[0] not in selection.forgotten]
        self.metadata = {} if roots[1:] else selection.files[0].data.get("metadata", {})
        bounds = filter(None, (v for test in tests for v in (test.min_version, test.max_version)))
        self.versions = sorted({*bounds, FIRST_VERSION}, key=version_number)
        """The A2A versions that the corpus speaks of."""
        self.files: list[FileEntry] = []
        self.suites: list[SuiteEntry] = []
        self.results: dict[str, list[Result]] = {}
        """Each test's result in each run, by anchor."""
        self.words: dict[str, str] = {}
        """What the text filter finds in each test, by anchor."""
        self.sources: dict[str, str] = {}
        """The text of each file that has no `url`, and has tests or a finding to link to."""

        audits, entries = health.audits(selection.files), {}
        anchors, pages = UniqueNames(), UniqueNames()
        for file in selection.files:
            name = file.path.relative_to(folder).as_posix()
            self.files.append(FileEntry(file, name, urls.get(file), corpus))
            is_linked_to = file.tests or (health.diagnostics[file] and has_acts_suffix(name))
            if is_linked_to and file not in urls:
                self.sources[name] = file.document.text
            for suite in file.suites:
                shown = SuiteEntry(suite, self.files[-1], pages.take(page_name(suite.id)))
                self.suites.append(shown)
                for test in suite.tests:
                    anchor = anchors.take(test.id)
                    entries[test] = Entry(test, name, health, audits.get(test))
                    shown.tests[anchor] = entries[test]
                    self.words[anchor] = searchable_text(test)
                    self.results[anchor] = [result_of(test, run) for run in runs]
        self.tests = list(entries.values())
        notes = read_notes(Confined(corpus.source, folder), folder)
        self.coverage = Coverage(entries, audits, notes)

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

    def as_json(self, urls: Iterable[str]) -> Json:
        """Return the content of catalogue.json, given the address of each test."""
        model = built_in_model()
        return {
            "format": FORMAT,
            "acts_tool": __version__,
            "corpus": {**self.identity._asdict(), "metadata": self.metadata},
            "protocol": {"ref": model.ref, "commit": model.commit},
            "counts": self.counts,
            "files": to_json(self.files),
            "suites": [suite.as_json() for suite in self.suites],
            "tests": [
                test.as_json() | {"results": [each._asdict() for each in results], "url": url}
                for test, results, url in zip(self.tests, self.results.values(), urls, strict=True)
            ],
            "coverage": self.coverage.as_json(),
            "proof": to_json(self.proof),
            "runs": self.runs,
        }


def _github_urls(selection: Selection, identity: Identity) -> tuple[str | None, dict[File, str]]:
    """Return the address on GitHub of the corpus's commit, and of each file that it holds."""
    found = _GITHUB.fullmatch(identity.repo or "")
    if not found or not identity.commit:
        return None, {}
    web, urls = f"https://github.com/{found[1]}", {}
    folder = loaded_files(selection)[0]
    mirror = find_mirror(selection.source, folder)
    for file in selection.files:
        if not identity.dirty and file not in selection.forgotten:
            within = os.path.relpath(file.path, mirror[0] if mirror else folder)
            place = quote(Path(identity.path, within).as_posix(), errors="replace")
            urls[file] = f"{web}/blob/{identity.commit}/{place}"
    return f"{web}/commit/{identity.commit}", urls


class UniqueNames:
    """A supply of names that are safe in a URL and as a file's name, each given once."""

    def __init__(self) -> None:
        self.used: Counter[str] = Counter()

    def take(self, wanted: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", wanted[:100]).strip("_.-") or "unnamed"
        self.used[name] += 1
        return name if self.used[name] == 1 else f"{name}~{self.used[name]}"


def page_name(text: str) -> str:
    """Return a page's file name. It is in lower case, since file systems may ignore case."""
    name = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
    return f"{name}-page" if name in ("index", "readme") else name  # MkDocs reserves both
