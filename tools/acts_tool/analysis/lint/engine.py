"""Run every rule over a selection: each file by itself, then the corpus from their summaries."""

from dataclasses import dataclass
from functools import partial

from acts_tool.analysis.lint.analyse import analyse, loading_diagnostics
from acts_tool.analysis.lint.context import Environment
from acts_tool.analysis.lint.ignores import apply_ignores, no_such_rule
from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic, locate
from acts_tool.analysis.lint.rules import RULES, behaviors, corpus
from acts_tool.analysis.lint.safety import in_first_draft
from acts_tool.analysis.lint.summary import Summary, summarise
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Forbidden, Settings
from acts_tool.core.syntax.recover import recover
from acts_tool.core.values import Json, child, digest, list_at
from acts_tool.language.cache import Cache
from acts_tool.language.content import read_document
from acts_tool.language.discover import BEHAVIOR_FILES
from acts_tool.language.load import Selection
from acts_tool.language.model import Corpus, File
from acts_tool.protocol.model import Model, load_model


@dataclass(frozen=True)
class Options:
    select: tuple[str, ...] = ()
    """The only rules to report; all if empty."""
    ignore: tuple[str, ...] = ()
    models: tuple[Model, ...] = ()
    """Imported models, which beat the built-in one."""
    forbid: tuple[Forbidden, ...] = ()
    duplicates_in_order: bool = False
    """Whether of two duplicates the later in the corpus is reported, even if it is not selected."""
    frees_scenarios: bool = False
    """For a caller that wants only the diagnostics: a scenario is half of a test's memory."""
    obeys_ignores: bool = True
    """Whether a comment can hide a finding."""

    def __post_init__(self) -> None:
        for name in (*self.select, *self.ignore):
            if name not in RULES:
                raise ToolError("; ".join(no_such_rule(name, RULES)))

    @classmethod
    def from_settings(cls, settings: Settings) -> "Options":
        models = tuple(map(load_model, settings.protocol))
        return cls(settings.select, settings.ignore, models, settings.forbid)

    def reports(self, rule: str) -> bool:
        """Return whether `select` and `ignore` let a rule through."""
        return rule not in self.ignore and (not self.select or rule in self.select)


def lint(selection: Selection, options: Options, cache: Cache | None = None) -> Findings:
    """Return the diagnostics of the selected files, in the order of files and lines.

    Files that were loaded with a store are analysed only if it lacks their result. A caller that
    lints again and again passes the cache that `load` was given, which keeps each test's result.
    """
    rank = {file: index for index, file in enumerate(selection.files)}

    def order(d: LocatedDiagnostic) -> tuple[bool, int, str, int]:
        return d.severity == "note", rank.get(d.file, len(rank)), d.file.name, d.span.start

    # A test that uses an anchor twice has the anchor's diagnostics twice.
    every = reversed(find(selection, options, cache or Cache()))
    return sorted({(d.location, d.test_at, d.message): d for d in every}.values(), key=order)


def find(selection: Selection, options: Options, cache: Cache) -> Findings:
    """Return the diagnostics in the order in which their fixes build on each other."""
    selected = {*selection.files, *selection.behaviors}
    found, summaries = _each_file(selection, options, cache)
    across: Findings = []
    for whole in selection.corpora:
        in_corpus = [summaries[file] for file in whole.files]
        if not options.duplicates_in_order:
            in_corpus.sort(key=lambda summary: summary.file in selected)
        across += corpus.across_files(in_corpus, selected, whole.is_complete)
    for run in selection.runs:
        in_run = [[summaries[file] for file in whole.files if file in selected] for whole in run]
        across += corpus.across_corpora(in_run)
    for diagnostic in across:
        found[diagnostic.file].append(diagnostic)
    for file in selection.behaviors:
        own = [locate(diagnostic, file) for diagnostic in behaviors.check_file(file)]
        found[file] = loading_diagnostics(file) + own
    for file, manifest in selection.forgotten.items():
        found.setdefault(file, []).append(locate(corpus.forgotten(file, manifest), file))
    diagnostics = []
    for file, in_file in found.items():
        kept = _one_per_place(in_file)
        if options.obeys_ignores:
            kept = apply_ignores(file, kept, RULES, is_checked=file in selected)
        diagnostics += _around_gaps(file, kept)
    diagnostics += corpus.unmodelled([summaries[f] for f in selection.files], options.models)
    return [d for d in diagnostics if options.reports(d.rule.name) or _hides_others(d)]


def _hides_others(diagnostic: LocatedDiagnostic) -> bool:
    """Return whether it says that some text could not be read, so that no rule has seen it."""
    file = diagnostic.file
    if diagnostic.severity != "error" or file.content.is_intact:
        return False
    return not file.is_read or diagnostic.rule.name in ("yaml-syntax", "unquoted-template")


def _each_file(
    selection: Selection, options: Options, cache: Cache
) -> tuple[dict[File, Findings], dict[File, Summary]]:
    """Analyse the selected files, and summarise all the files of their corpora."""
    selected, found, summaries = set(selection.files), {}, {}
    models = [digest(repr(model.data)) for model in options.models]
    for whole in selection.corpora:
        declared = declared_behaviors(selection, whole, cache)
        environment = Environment(options.models, options.forbid, whole.is_complete, declared)
        # As text, in which the order of keys counts, and `5000.0` is not `5000`.
        inputs = digest(repr((models, environment._replace(models=()), whole.files[0].variables)))
        for file in whole.files:
            if file in selected:
                analysis = partial(analyse, file, environment, inputs, cache)
                found[file] = [*cache.get(file.path, "analysis", (file, inputs), analysis)]
            summaries[file] = cache.get(file.path, "summary", file, partial(summarise, file))
            if options.frees_scenarios:
                file.free_scenarios()
        if any(summaries[file].is_first_draft for file in whole.files):
            for file in selected.intersection(whole.files):
                found[file] = list(map(in_first_draft, found[file]))
    return found, summaries


def _around_gaps(file: File, found: Findings) -> Findings:
    """Add a file's syntax errors, and drop the other findings in the tests that they spoil."""
    if not file.content.outline.has_gaps:
        return found
    gaps = file.document.gaps
    errors = [LocatedDiagnostic(**vars(gap.error), file=file) for gap in gaps if gap.error]
    spoilt = {test for test in file.tests if test.has_syntax_error}
    readable = (each for each in found if (each.test not in spoilt if each.test else file.is_read))
    return errors + [each for each in readable if not any(gap.spoils(each.span) for gap in gaps)]


def _one_per_place(found: Findings) -> Findings:
    """Drop what other rules say at the place of an error, since they see only its effects."""
    causes = (d for d in reversed(found) if d.severity == "error" and not d.is_repaired)
    errors = {(d.span, d.test_at): d for d in causes}
    kept: dict[object, LocatedDiagnostic] = {}
    for each in found:
        first = errors.get((each.span, each.test_at), each)
        if each.is_repaired or (first.rule, first.severity) == (each.rule, each.severity):
            kept.setdefault((each.span, each.test_at, each.path, each.message), each)
    return list(kept.values())


def declared_behaviors(selection: Selection, whole: Corpus, cache: Cache) -> list[Json]:
    """Return the entries of the behaviours file beside a corpus, also past a syntax error."""
    paths = (whole.files[0].path.with_name(name) for name in BEHAVIOR_FILES)
    path = next(filter(selection.source.is_file, paths), None)  # a runner reads only the first
    data = path and recover(read_document(selection.source, path, cache), "behaviors").data
    return [each for each in list_at(data, "behaviors") if isinstance(child(each, "prefix"), str)]
