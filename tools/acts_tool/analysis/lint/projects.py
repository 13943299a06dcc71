"""One run of `lint`: each path under its own project's settings and baseline."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from acts_tool.analysis.lint.baseline import Baseline, Scope, update_baseline
from acts_tool.analysis.lint.engine import Options, lint
from acts_tool.analysis.lint.located import Findings, distinct
from acts_tool.analysis.lint.matching import compare_findings, renamed_tests
from acts_tool.analysis.lint.summary import summarise
from acts_tool.core.settings import Settings
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import grouped
from acts_tool.language.cache import Cache, Store
from acts_tool.language.discover import corpus_folders, holds_acts_files
from acts_tool.language.load import Selection, load
from acts_tool.language.provenance import is_mirrored

if TYPE_CHECKING:
    from acts_tool.analysis.lint.fix import Fixer
    from acts_tool.core.source.git import Revision

_MOST_FIXES_TO_TRY = 100
"""Only a trial tells which fixes are withheld. With more, it would take most of a lint's time."""


@dataclass(frozen=True)
class Project:
    """The named paths that share their settings. They are loaded and linted on first use."""

    source: Source
    paths: list[Path]
    options: Options
    baseline: Path | None
    store: Store | None

    @cached_property
    def selection(self) -> Selection:
        # Each gets its own memory, so that two revisions of a path do not displace each other.
        return load(self.source, self.paths, Cache(self.store), recover=True)

    @cached_property
    def findings(self) -> Findings:
        return lint(self.selection, self.options)

    @property
    def scope(self) -> Scope:
        return Scope(self.selection, self.options.reports)

    def added_since(self, earlier: "Revision") -> Findings:
        """Return the findings that the same corpora lack at an earlier revision."""
        now = self.selection
        # A test may have come from another file of its corpus, or the corpus from another folder.
        places = [*self.paths, *(corpus.files[0].path for corpus in now.corpora)]
        paths = [path for path in map(Path.resolve, places) if holds_acts_files(earlier, path)]
        if not paths:
            everywhere = corpus_folders(earlier, earlier.root)
            paths = [folder for folder in everywhere if not holds_acts_files(self.source, folder)]
        then = replace(self, source=earlier, paths=paths)
        linted = {file.path.resolve() for file in (*now.files, *now.behaviors, *now.forgotten)}
        others = {each.file.path for each in then.findings} - linted
        unlinted = set(filter(self.source.is_file, others))
        comparable = [d for d in then.findings if d.test_id or d.file.path not in unlinted]
        return compare_findings(comparable, self.findings, renamed_tests(then.selection, now)).added


class Report(NamedTuple):
    files: int
    tests: int
    findings: Findings
    baselined: Findings
    """The findings that a baseline hides."""
    old: Findings
    """The findings that the earlier revision has too."""


def find_projects(
    source: Source, settings_of: dict[Path, Settings], store: Store | None
) -> list[Project]:
    """Group some paths by the folder of their settings."""
    projects = []
    for paths in grouped(settings_of, lambda path: settings_of[path].folder).values():
        settings = settings_of[paths[0]]
        options = replace(Options.from_settings(settings), frees_scenarios=True)
        projects.append(Project(source, paths, options, settings.baseline, store))
    return projects


def report_on(projects: list[Project], earlier: "Revision | None") -> Report:
    """Return the findings, without those that a baseline lists or that `earlier` has too."""
    findings, baselined, old = Findings(), Findings(), Findings()
    for path, group in _by_baseline(projects).items():
        shown = every = _findings(group)
        if path:
            baseline = Baseline(path)
            shown = baseline.without_known(every)
            baselined += distinct(_without(every, shown))
            if not earlier:  # a stale entry is about the baseline, not about what a change adds
                shown += baseline.stale(every, [project.scope for project in group])
        if earlier:
            not_added = _without(shown, [each for p in group for each in p.added_since(earlier)])
            old += distinct(not_added)
            shown = _without(shown, not_added)
        findings += distinct(shown)
    # Counted last: a summary lowers its tests, and only `lint` frees them file by file.
    selections = [project.selection for project in projects]
    files = sum(len(each.files) or len(each.behaviors) for each in selections)
    tests = sum(len(summarise(file).tests) for each in selections for file in each.files)
    return Report(files, tests, findings, baselined, old)


def fix_all(projects: list[Project], *, unsafe: bool) -> "Fixer":
    """Return the fixed texts of all the projects. Nothing is written."""
    from acts_tool.analysis.lint.fix import Fixer

    assert isinstance(projects[0].source, Disk)
    fixer = Fixer(projects[0].source, unsafe=unsafe)
    for project in projects:
        fixer.fix(project.paths, project.options, Cache(project.store))
    return fixer


def fix_advice(projects: list[Project], report: Report) -> Iterator[str]:
    """Say how much `--fix` would do about a report's findings. It leaves mirrors alone."""
    fixable = [each for each in report.findings + report.baselined if each.fix_safety]
    mirrored = set(filter(is_mirrored, {each.file.path for each in fixable}))
    counts = Counter(each.fix_safety for each in fixable if each.file.path not in mirrored)
    if 0 < counts["safe"] <= _MOST_FIXES_TO_TRY and isinstance(projects[0].source, Disk):
        if changes := fix_all(projects, unsafe=False).changes:
            yield f"`--fix` fixes {len(changes)}."
    elif counts["safe"]:
        yield f"`--fix` fixes up to {counts['safe']}."
    if counts["unsafe"]:
        yield f"`--fix --unsafe-fixes` has a guess for {counts['unsafe']}."


def known_findings(projects: list[Project]) -> dict[Path, Findings]:
    """Return the findings that each baseline hides."""
    every = {path: _findings(group) for path, group in _by_baseline(projects).items() if path}
    return {p: _without(found, Baseline(p).without_known(found)) for p, found in every.items()}


def update_baselines(projects: list[Project], known: dict[Path, Findings]) -> dict[Path, int]:
    """Write today's findings to each baseline, and return its number of entries.

    A baseline with `known` findings gets only what is left of those, and so no new one. An entry
    whose finding only moved to another key follows it.
    """
    counts = {}
    for path, group in _by_baseline(projects).items():
        found = _findings(group)
        if path in known:
            found = _without(found, compare_findings(known[path], found).added)
        if path:
            counts[path] = update_baseline(path, found, [project.scope for project in group])
    return counts


def _by_baseline(projects: list[Project]) -> dict[Path | None, list[Project]]:
    return grouped(projects, lambda project: project.baseline)


def _findings(projects: list[Project]) -> Findings:
    return [finding for project in projects for finding in project.findings]


def _without(findings: Findings, unwanted: Findings) -> Findings:
    dropped = set(unwanted)
    return [finding for finding in findings if finding not in dropped]
