"""What a runner would really run of a corpus, and what would keep it from each test."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from acts_tool.analysis.checked import Audit
from acts_tool.analysis.diff.changes import SWITCHED_OFF, Change, differences, shown, value_changes
from acts_tool.analysis.lint import LocatedDiagnostic, Options, lint
from acts_tool.analysis.lint.engine import declared_behaviors
from acts_tool.analysis.lint.health import is_prediction, runners_refuse
from acts_tool.analysis.lint.matching import compare_findings
from acts_tool.analysis.lint.rules import official_runner as itk
from acts_tool.analysis.lint.rules.corpus import DUPLICATE_ID
from acts_tool.analysis.lint.rules.strength import PROSE_ONLY
from acts_tool.analysis.lint.summary import summarise
from acts_tool.core.errors import ToolError
from acts_tool.core.syntax.failures import DUPLICATE_KEY, MERGE_KEY
from acts_tool.core.syntax.scalars import YAML_1_1
from acts_tool.core.values import MISSING, Json, KeyPath, descendants, grouped, lookup
from acts_tool.language.behaviors import STANDARD, known_behaviors
from acts_tool.language.cache import Cache
from acts_tool.language.discover import MANIFESTS
from acts_tool.language.known import DEPARTURES, Known, departure_files, read_known
from acts_tool.language.load import Selection, include_target
from acts_tool.language.model import File, Test
from acts_tool.protocol.operations import TRANSPORTS, version_number

_MISREADINGS = (
    *(DUPLICATE_KEY, MERGE_KEY, YAML_1_1),
    *(itk.ITK_SKIPS, itk.ITK_IGNORES, itk.ITK_DIFFERS),
)
"""The rules which say that some runner does not run a test as it is read here."""


class RunnableCorpus:
    """One side of a comparison, with all that decides whether its tests run.

    It reads lint's stored results, and parses no file of tests.
    """

    def __init__(self, selection: Selection, options: Options) -> None:
        self._source, cache = selection.source, Cache()
        included = [file for file in selection.files if file not in selection.forgotten]
        self.files = {file: summarise(file).tests for file in included or selection.files}
        """The files that a runner loads, each with a summary of its tests."""
        self._roots = {file: each.files[0] for each in selection.corpora for file in each.files}
        self._id_counts = Counter(test.id for tests in self.files.values() for test in tests)
        every_rule = replace(options, select=(), ignore=())
        self.findings = lint(selection, every_rule, cache)
        # Comments and settings can silence a finding, but no other runner reads them.
        unsilenced = lint(selection, replace(every_rule, obeys_ignores=False), cache)
        files = {*self.files, *selection.behaviors}
        loaded = [each for each in unsilenced if each.file in files]
        self.refusals = list(filter(_stops_the_run, loaded))
        self.misreadings = [each for each in loaded if _is_misreading(each)]
        self.prose_only = {(each.file, each.test_at) for each in loaded if each.rule is PROSE_ONLY}
        """The tests whose real check is only in their description."""
        self._refused_files = {each.file: each for each in reversed(self.refusals)}
        reported = (each for each in self.findings if options.reports(each.rule.name))
        errors = [each for each in reported if each.severity == "error" and not is_prediction(each)]
        self._errors = {(each.file, each.test_at): each for each in reversed(errors)}
        declared = (declared_behaviors(selection, each, cache) for each in selection.corpora)
        self._behavior_entries = [entry for entries in declared for entry in entries]
        self._known_behaviors = known_behaviors(self._behavior_entries)
        self.behaviors = {entry["prefix"]: entry for entry in self._behavior_entries}
        """The entries of the corpus's `sut-behaviors.yaml`, by their prefix."""
        self._checked: dict[Test, list[str]] = {}
        self._excused: Known = {}
        self._departures_error = ""
        for path in departure_files(selection):
            try:
                self._excused |= read_known(selection.source, path)
            except ToolError as error:  # `run` and `prove` refuse the corpus
                self._departures_error = str(error)

    def obstacles(self, file: File, at: KeyPath, name: str) -> dict[Hashable, str]:
        """Return, by kind, the reasons why a runner would pass over the failure of a test."""
        found: dict[Hashable, str] = {}
        if name and (count := self._id_counts[name]) > 1:
            found["id", count] = "another test has the same id, so one result can hide the other"
        if error := self._errors.get((file, at)) or self._errors.get((file, ())):
            found["error"] = f"{SWITCHED_OFF}it has an error: {error.message}"
        if refusal := self._refused_files.get(file):
            found["file"] = f"{SWITCHED_OFF}runners refuse its file: {refusal.message}"
        root, left_out = self._roots[file], f"{SWITCHED_OFF}the manifest no longer leads to it"
        if root not in self._manifests:
            found["no manifest"] = left_out
            if root is file:
                found["alone"] = left_out
        elif root.path.name != MANIFESTS[0]:
            found[root.path.name] = f"{SWITCHED_OFF}runners look for {MANIFESTS[0]}"
        for binding in TRANSPORTS:
            if (name, binding) in self._excused:
                found["excused", binding] = f"{DEPARTURES} now excuses its failure"
        if self._departures_error:
            found[DEPARTURES] = f"{SWITCHED_OFF}{self._departures_error}"
        return found

    def fingerprint(self, file: File) -> Hashable | None:
        """Return a value that is equal for two files only if none of their tests can differ."""
        versions = tuple(self._versions_above(file))
        obstacles = tuple(tuple(self.obstacles(file, t.at, t.id)) for t in self.files[file])
        digest = file.content.digest
        return digest and (digest, repr(file.variables), versions, obstacles)

    def _versions_above(self, file: File) -> list[str]:
        """Return the `spec_version` of each manifest through which a runner reaches a file."""
        trail = [file]
        while (includer := self._includers.get(trail[-1].path)) and includer not in trail:
            trail.append(includer)
        above = {*trail, self._roots[file]} - {file}
        return sorted(filter(None, (each.data.get("spec_version") for each in above)))

    @cached_property
    def _includers(self) -> dict[Path, File]:
        """The first file that includes each path."""
        return {
            include_target(file.path, name): file
            for file in reversed(self._roots)
            for name in file.content.outline.includes
        }

    @cached_property
    def _manifests(self) -> set[File]:
        """The manifests that a runner would take: in each folder, the first by the usual names."""
        roots, is_file = set(self._roots.values()), self._source.is_file
        firsts = {next(filter(is_file, map(r.path.with_name, MANIFESTS)), None) for r in roots}
        return {root for root in roots if root.path in firsts}

    def newest_version(self, test: Test) -> str:
        """Return the newest version of A2A at which runners may run the test's file (ACTS 3.4)."""
        stated = [test.file.data.get("spec_version"), *self._versions_above(test.file)]
        return str(min(filter(None, stated), key=version_number, default=test.version))

    def can_run(self, test: Test) -> bool:
        """Return whether the test applies at some version of A2A that its corpus is for."""
        return version_number(test.version) <= version_number(self.newest_version(test))

    def audit(self, test: Test) -> Audit:
        return Audit(test, self._known_behaviors)

    def _runs(self, test: Test) -> bool:
        return self.can_run(test) and "error" not in self.obstacles(test.file, test.at, test.id)

    def checked_by(self, test: Test | None, among: list[str] | None = None) -> list[str]:
        """Return the ids of the requirements that a test checks, or only those `among` some."""
        if not (test and self._runs(test)):
            return []

        def compute() -> list[str]:
            audit = self.audit(test)
            return audit.checked if among is None else list(filter(audit.checks, among))

        inputs = repr((test.at, among, self._behavior_entries, test.file.variables))
        found: list[str] = test.file.content.stored("test", inputs, compute)
        if among is None:
            self._checked[test] = found
        return found

    def unchecked(self, requirements: set[str]) -> list[str]:
        """Return those of some requirements that no test checks."""
        names = sorted(requirements.difference(*self._checked.values()))

        def checked_in(file: File) -> list[str]:
            audits = [self.audit(t) for t in file.tests if t not in self._checked and self._runs(t)]
            return [name for name in names if any(each.checks(name) for each in audits)]

        for file in self.files:
            if names:
                inputs = repr((names, self._behavior_entries, self.fingerprint(file)))
                found = file.content.stored("checks", inputs, partial(checked_in, file))
                names = [name for name in names if name not in found]
        return names


def _is_misreading(finding: LocatedDiagnostic) -> bool:
    is_twin_step = finding.rule is DUPLICATE_ID and finding.path[:1] == ("steps",)
    return is_twin_step or finding.rule in _MISREADINGS


def _stops_the_run(finding: LocatedDiagnostic) -> bool:
    """Return whether a runner refuses the whole file, and so the corpus, for this finding."""
    is_outside_tests = finding.severity == "error" and not finding.test_at
    return is_outside_tests or runners_refuse(finding) or finding.rule is itk.ITK_CANNOT_LOAD


def changed_behaviors(old: RunnableCorpus, new: RunnableCorpus) -> list[str]:
    """Return the prefix of each behaviour that was added, removed or changed."""
    was, now = old.behaviors, new.behaviors
    return [name for name in sorted(was | now) if any(differences(was.get(name), now.get(name)))]


class Surroundings:
    """Finds the changes around a test that bear on whether its failures are seen."""

    def __init__(self, old: RunnableCorpus, new: RunnableCorpus, renames: dict[str, str]) -> None:
        self._old, self._new, self._behaviors = old, new, changed_behaviors(old, new)
        refusals = compare_findings(old.refusals, new.refusals, renames).added
        self.refusals = refusals if old.files else []
        """The new findings for which runners refuse a file."""
        self._reported = {each.file for each in self.refusals if each.test_at}
        """The files whose refusal is reported once, and not for each of their tests."""
        self._misread = grouped(new.misreadings, lambda each: (each.file, each.test_at))
        self._newly_misread = {*compare_findings(old.misreadings, new.misreadings, renames).added}

    def changes(self, before: Test, after: Test) -> Iterator[Change]:
        old, new = self._old, self._new
        earlier = {*old.obstacles(before.file, before.at, before.id)}
        earlier |= {"file"} if after.file in self._reported else set()
        now = new.obstacles(after.file, after.at, after.id)
        if why := next((why for kind, why in now.items() if kind not in earlier), None):
            yield Change("weaker", "applicability", note=why)
        is_reworded = before.description != after.description or "runner-special" not in after.tags
        if is_reworded and (before.file, before.at) in old.prose_only:
            note = "the real check of this `runner-special` test is in its description"
            yield Change("unknown", "check", None, "description", note=note, at=("description",))
        yield from _version_changes(old.newest_version(before), before, new.newest_version(after))
        if self._behaviors:
            yield from _behavior_changes(old.behaviors, new.behaviors, self._behaviors, after)
        for at in (after.at, ()):
            for each in self._misread.get((after.file, at), ()):
                yield from _misreading(before, after, each, each in self._newly_misread)


def _misreading(old: Test, new: Test, found: LocatedDiagnostic, is_new: bool) -> Iterator[Change]:
    """Yield a change where some runner newly reads the test otherwise, or ignores a moved check.

    A check that is only added can lose no failure, however a runner reads it. A `status` can: the
    official runner takes it in place of its own check for success.
    """
    rule, at = found.rule, found.path
    was, now = lookup(old.written, at), lookup(new.written, at)
    changed = differences(old.written, new.written)
    rewritten = [path for path, before, after in changed if not _only_adds(before, after)]
    is_about_a_check = rule in (itk.ITK_IGNORES, itk.ITK_DIFFERS) and at[-1:] != ("status",)
    if is_new:
        may_lose = bool(rewritten) or was is not MISSING or not is_about_a_check
    else:
        is_ignored = is_about_a_check and rule is itk.ITK_IGNORES and was != now
        may_lose = is_ignored and any(path[: len(at)] != at for path in rewritten)
    if may_lose and rule is itk.ITK_DIFFERS:
        yield Change("unknown", "runner", note=found.message, at=at)
    elif may_lose:
        note = f"{SWITCHED_OFF}{found.message}" if rule is itk.ITK_SKIPS else found.message
        yield Change("weaker", "applicability", note=note, at=at)


def _only_adds(old: Json, new: Json) -> bool:
    return old is MISSING or (type(old) is type(new) is list and new[: len(old)] == old)


def _version_changes(was: str, test: Test, now: str) -> Iterator[Change]:
    """Yield the change of `spec_version`. A higher one counts only if the test could not run."""
    lowest, old_top, new_top = map(version_number, (test.version, was, now))
    reach = min(old_top, version_number(test.max_version or was))
    if lowest <= old_top and new_top < reach:
        note = f"{SWITCHED_OFF if new_top < lowest else ''}no longer runs at A2A {was}"
        yield Change("weaker", "applicability", None, "spec_version", shown(was), shown(now), note)
    elif old_top < lowest <= new_top:
        yield Change("stricter", "applicability", None, "spec_version", shown(was), shown(now))


def _behavior_changes(old: Json, new: Json, changed: list[str], test: Test) -> Iterator[Change]:
    steps = descendants(test.scenario.scope.filled(test.data.get("steps")))
    texts = [value for path, value in steps if path[-1:] == ("text",) and isinstance(value, str)]
    for prefix in changed:
        is_used = prefix in test.behaviors or any(text.startswith(prefix) for text in texts)
        if is_used and prefix in old and prefix in new:
            was, now = ({prefix: side[prefix] | {"description": ""}} for side in (old, new))
            yield from value_changes("unknown", "behavior", None, was, now, "another promise")
        elif is_used and prefix not in (*STANDARD, *test.behaviors):
            yield Change("unknown", "behavior", None, prefix, note="a message picks another one")
    for prefix in test.behaviors:
        # Without the file, an agent is taken to have every behaviour.
        had, has = (prefix in side or not side for side in (old, new))
        if had != has or (prefix in old and not new):
            note = f"sut-behaviors.yaml {'now has' if prefix in new else 'lacks'} this behaviour"
            yield Change("weaker", "behavior", None, prefix, note=note)
