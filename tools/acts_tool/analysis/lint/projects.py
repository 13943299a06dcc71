"""One run of `lint`: each path under its own project's settings and baseline."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from acts_tool.analysis.lint.baseline import Baseline, Scope, update_baseline
from acts_tool.analysis.lint.engine import lint
from acts_tool.analysis.lint.located import LocatedDiagnostic, distinct
from acts_tool.analysis.lint.matching import compare_findings, renamed_tests
from acts_tool.analysis.lint.options import Options
from acts_tool.analysis.lint.summary import summarise
from acts_tool.core.settings import Settings, find_settings
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import grouped
from acts_tool.language.cache import Cache
from acts_tool.language.discover import corpus_folders, holds_acts_files
from acts_tool.language.load import Selection, load
from acts_tool.language.provenance import is_mirrored

if TYPE_CHECKING:
    from acts_tool.analysis.lint.fix import Fixed
    from acts_tool.core.source.git import Revision

_MOST_FIXES_TO_TRY = 100
"""Only a trial tells which fixes are withheld. With more, it would take most of a lint's time."""


class FixCounts(NamedTuple):
    safe: int
    is_exact: bool
    """False if the safe fixes were not tried, so that some may yet be withheld."""
    guesses: int


class Project(NamedTuple):
    """The named paths that share their settings."""

    paths: list[Path]
    options: Options
    baseline: Path | None


class _Result(NamedTuple):
    project: Project
    selection: Selection
    findings: list[LocatedDiagnostic]


@dataclass
class Report:
    files: int
    tests: int
    findings: list[LocatedDiagnostic] = field(default_factory=list)
    baselined: list[LocatedDiagnostic] = field(default_factory=list)
    """The findings that a baseline hides."""
    old: list[LocatedDiagnostic] = field(default_factory=list)
    """The findings that the earlier revision has too."""


@dataclass(frozen=True)
class LintRun:
    source: Source
    projects: list[Project]
    cache: Cache

    @classmethod
    def of(
        cls,
        source: Source,
        paths: list[Path],
        adjust: Callable[[Settings], Settings],
        cache: Cache,
        *,
        are_named: bool,
    ) -> "LintRun":
        """Group the paths by their nearest settings, which `adjust` overrides with the flags."""
        projects: dict[Path, Project] = {}
        for path in paths:
            settings = adjust(find_settings(path if are_named else None))
            if settings.folder not in projects:
                options = replace(Options.from_settings(settings), frees_scenarios=True)
                projects[settings.folder] = Project([], options, settings.baseline)
            projects[settings.folder].paths.append(path)
        return cls(source, list(projects.values()), cache)

    def report(self, earlier: "Revision | None" = None) -> Report:
        """Return the findings, without those that a baseline lists or that `earlier` has too."""
        selections = [result.selection for result in self._results]
        report = Report(
            files=sum(len(each.files) or len(each.behaviors) for each in selections),
            tests=sum(len(summarise(file).tests) for each in selections for file in each.files),
        )
        for path, results in self._by_baseline().items():
            shown = every = [finding for result in results for finding in result.findings]
            if path:
                baseline = Baseline.read(path)
                shown = baseline.without_known(every)
                report.baselined += distinct(_without(every, shown))
                # A stale entry is about the baseline, not about what a change adds.
                shown = shown if earlier else shown + baseline.stale(every, _scopes(results))
            if earlier:
                added = [finding for each in results for finding in self._added(each, earlier)]
                old = _without(shown, added)
                report.old += distinct(old)
                shown = _without(shown, old)
            report.findings += distinct(shown)
        return report

    def fix(self, *, unsafe: bool) -> "Fixed":
        """Return the fixed texts of all the projects. Nothing is written."""
        from acts_tool.analysis.lint.fix import Fixed, fix

        assert isinstance(self.source, Disk)
        done = Fixed(self.source, [], [], [], tuple(self.source.unsaved))
        for paths, options, _ in self.projects:
            more = fix(done.source, paths, options, unsafe=unsafe, cache=Cache(self.cache.store))
            files, changes = done.files + more.files, done.changes + more.changes
            done = Fixed(more.source, files, changes, done.left_out + more.left_out, done.piped)
        return done

    def count_fixes(self, report: Report) -> FixCounts:
        """Return how much `--fix` would do about a report's findings. It leaves mirrors alone."""
        fixable = [each for each in report.findings + report.baselined if each.fix_safety]
        mirrored = set(filter(is_mirrored, {each.file.path for each in fixable}))
        counts = Counter(each.fix_safety for each in fixable if each.file.path not in mirrored)
        if 0 < counts["safe"] <= _MOST_FIXES_TO_TRY and isinstance(self.source, Disk):
            return FixCounts(len(self.fix(unsafe=False).changes), True, counts["unsafe"])
        return FixCounts(counts["safe"], False, counts["unsafe"])

    def update_baselines(self) -> dict[Path, int]:
        """Write today's findings to each baseline, and return its number of entries."""
        return {
            path: update_baseline(path, [f for r in results for f in r.findings], _scopes(results))
            for path, results in self._by_baseline().items()
            if path
        }

    def known_findings(self) -> dict[Path, list[LocatedDiagnostic]]:
        """Return the findings that each baseline hides."""
        known = {}
        for path, results in self._by_baseline().items():
            if path:
                every = [finding for result in results for finding in result.findings]
                known[path] = _without(every, Baseline.read(path).without_known(every))
        return known

    def shrink_baselines(self, known: dict[Path, list[LocatedDiagnostic]]) -> dict[Path, int]:
        """Keep in each baseline what is left of its `known` findings, and return how many.

        An entry whose finding only moved to another key follows it. No new finding is added.
        """
        counts = {}
        for path, earlier in known.items():
            results = self._by_baseline()[path]
            now = [finding for result in results for finding in result.findings]
            left = _without(now, compare_findings(earlier, now).added)
            counts[path] = update_baseline(path, left, _scopes(results))
        return counts

    @cached_property
    def _results(self) -> list[_Result]:
        return [self._lint(self.source, project) for project in self.projects]

    def _lint(self, source: Source, project: Project) -> _Result:
        # Each gets its own memory, so that two revisions of a path do not displace each other.
        selection = load(source, project.paths, Cache(self.cache.store), recover=True)
        return _Result(project, selection, lint(selection, project.options))

    def _by_baseline(self) -> dict[Path | None, list[_Result]]:
        return grouped(self._results, lambda result: result.project.baseline)

    def _added(self, now: _Result, earlier: "Revision") -> list[LocatedDiagnostic]:
        """Return the findings that the same corpora lack at an earlier revision."""
        named = [path.resolve() for path in now.project.paths]
        # A test may have come from another file of its corpus, or the corpus from another folder.
        roots = [corpus.files[0].path.resolve() for corpus in now.selection.corpora]
        paths = [path for path in (*named, *roots) if holds_acts_files(earlier, path)]
        if not paths:
            everywhere = corpus_folders(earlier, earlier.root)
            paths = [folder for folder in everywhere if not holds_acts_files(self.source, folder)]
        then = self._lint(earlier, now.project._replace(paths=paths))
        selection = now.selection
        files = (*selection.files, *selection.behaviors, *selection.forgotten)
        linted = {file.path.resolve() for file in files}
        comparable = [
            each
            for each in then.findings
            if each.test_id or each.file.path in linted or not self.source.is_file(each.file.path)
        ]
        renamed = renamed_tests(then.selection, selection)
        return compare_findings(comparable, now.findings, renamed).added


def _scopes(results: list[_Result]) -> list[Scope]:
    return [Scope(result.selection, result.project.options.reports) for result in results]


def _without(
    findings: list[LocatedDiagnostic], unwanted: list[LocatedDiagnostic]
) -> list[LocatedDiagnostic]:
    dropped = set(unwanted)
    return [finding for finding in findings if finding not in dropped]
