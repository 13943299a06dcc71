"""Run every rule over a selection: each file by itself, then the corpus from their summaries."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from acts_tool.analysis.lint.context import Context, Environment
from acts_tool.analysis.lint.ignores import apply_ignores
from acts_tool.analysis.lint.located import LocatedDiagnostic, locate, locate_in_text
from acts_tool.analysis.lint.options import Options
from acts_tool.analysis.lint.rules import FILE_FINDERS, FINDERS, RULES, behaviors, corpus
from acts_tool.analysis.lint.rules.expressions import BAD_EXPRESSION
from acts_tool.analysis.lint.rules.operators import BAD_OPERATOR
from acts_tool.analysis.lint.rules.references import UNKNOWN_REFERENCE
from acts_tool.analysis.lint.rules.second_fault import SECOND_FAULT
from acts_tool.analysis.lint.unchanged import UnchangedTests
from acts_tool.core.assertions.witness import Solved
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.syntax.recover import recover
from acts_tool.core.values import Json, child
from acts_tool.language.cache import Cache
from acts_tool.language.discover import BEHAVIOR_FILES
from acts_tool.language.load import Selection
from acts_tool.language.model import Corpus, File, Test
from acts_tool.language.read import read_document
from acts_tool.protocol.mismatches import UNKNOWN_FIELD, UNKNOWN_VALUE

_MISREADINGS = (BAD_OPERATOR, BAD_EXPRESSION, UNKNOWN_REFERENCE, UNKNOWN_VALUE)
"""After one of these, a step does not say what was meant."""
_PARTS = ("steps", "assertions")
_LABELS = ("id", "name", "level", "description", "spec_ref", "origin", "tags")


def lint(
    selection: Selection, options: Options, cache: Cache | None = None
) -> list[LocatedDiagnostic]:
    """The diagnostics of the selected files, in the order of files and lines.

    With the cache that `load` was given, only what has changed is analysed again.
    """
    # A test that uses an anchor twice has the anchor's diagnostics twice.
    found = {(d.location, d.test, d.message): d for d in reversed(find(selection, options, cache))}
    rank = {file: index for index, file in enumerate(selection.files)}
    return sorted(
        found.values(),
        key=lambda d: (
            d.severity == "note",
            rank.get(d.file, len(rank)),
            d.file.name,
            d.span.start,
        ),
    )


def find(
    selection: Selection, options: Options, cache: Cache | None = None
) -> list[LocatedDiagnostic]:
    """The diagnostics in the order in which their fixes build on each other."""
    kept, cache = cache, cache or Cache()
    selected = {*selection.files, *selection.behaviors}
    found: dict[File, list[LocatedDiagnostic]] = {}
    summaries_of: dict[Corpus, list[corpus.Summary]] = {}
    for whole in selection.corpora:
        declared = declared_behaviors(selection, whole, cache)
        environment = Environment(options.models, options.forbid, whole.is_complete, declared)
        summaries = summaries_of[whole] = []
        for file in whole.files:
            if file in selected:
                analysis = partial(analyse, file, environment, kept)
                found[file] = [*cache.get(file.path, "analysis", (file, environment), analysis)]
            summaries.append(cache.get(file.path, "summary", file, partial(corpus.summarise, file)))
            for test in file.tests if options.frees_scenarios else ():
                test.free_scenario()
        if not options.twins_in_order:
            summaries.sort(key=lambda summary: summary.file in selected)
        for diagnostic in corpus.across_files(summaries, selected, environment.knows_variables):
            found[diagnostic.file].append(diagnostic)
    for run in selection.runs:
        for diagnostic in corpus.across_corpora([summaries_of[each] for each in run], selected):
            found[diagnostic.file].append(diagnostic)
    for file in selection.behaviors:
        found[file] = [*_from_loading(file), *(locate(d, file) for d in behaviors.check_file(file))]
    for file, manifest in selection.forgotten.items():
        found.setdefault(file, []).append(locate(corpus.forgotten(file, manifest), file))
    diagnostics = [
        diagnostic
        for file, in_file in found.items()
        for diagnostic in _around_gaps(
            file, apply_ignores(file, _one_per_place(in_file), RULES, is_checked=file in selected)
        )
    ]
    tests = [test for file in selection.files for test in file.tests]
    for test, note in corpus.unmodelled(tests, options.models):
        diagnostics.append(replace(locate(note, test.file, test), test=None, path=()))
    return [diagnostic for diagnostic in diagnostics if options.reports(diagnostic.rule.name)]


def analyse(
    file: File, environment: Environment, cache: Cache | None = None
) -> tuple[LocatedDiagnostic, ...]:
    """All that one file shows. It depends on nothing but the file and the environment."""
    tests = [test for test in file.tests if not test.has_syntax_error]
    check = partial(_check, environment=environment, solved={})
    if cache:
        inputs = environment, file.variables, file.data.get("spec_version")
        found = cache.get(file.path, "tests", inputs, UnchangedTests).checked(tests, check)
    else:
        found = {test: check(test) for test in tests}
    own = (d for finder in FILE_FINDERS for d in finder.find(file, environment))
    return (
        *_from_loading(file),
        *(locate(diagnostic, file) for diagnostic in own),
        *(located for test in tests for located in _located(test, found[test])),
    )


def _located(test: Test, found: list[Diagnostic]) -> Iterator[LocatedDiagnostic]:
    yield from (locate(each, test.file, test, written=True) for each in test.diagnostics)
    yield from (locate(each, test.file, test) for each in found)


def _from_loading(file: File) -> Iterator[LocatedDiagnostic]:
    yield from locate_in_text(file.document.diagnostics, file)
    yield from (locate(diagnostic, file, written=True) for diagnostic in file.diagnostics)


def _check(test: Test, environment: Environment, solved: Solved) -> list[Diagnostic]:
    context = Context(test, environment, solved)
    found = [d for finder in FINDERS if not finder.infers for d in finder.find(context)]
    lost = (d for d in test.diagnostics if test.damaged and not d.fix)
    misread = (d for d in found if d.rule in _MISREADINGS)
    broken = {d.path[:2] for d in (*lost, *misread) if d.path and d.path[0] not in _LABELS}
    # A broken step says nothing about the others, but a lost condition bears on them all.
    if context.scenario.steps and all(path[0] in _PARTS for path in broken):
        if unclear := _steps_of(d for d in found if d.rule in _MISREADINGS or _is_typo(d)):
            context = Context(test, environment, solved, unclear)
        inferred = (d for finder in FINDERS if finder.infers for d in finder.find(context))
        intact = {step.at for step in context.scenario.steps} - broken
        found += [d for d in inferred if not broken or d.path[:2] in intact]
    return found


def _is_typo(diagnostic: Diagnostic) -> bool:
    return bool(diagnostic.meant) and diagnostic.rule in (UNKNOWN_FIELD, SECOND_FAULT)


def _steps_of(found: Iterable[Diagnostic]) -> frozenset[int]:
    return frozenset(int(d.path[1]) for d in found if d.path[1:] and d.path[0] == "steps")


def _around_gaps(file: File, found: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
    """A syntax error stands alone in its test, since all else may echo it. No comment hides it."""
    gaps = file.document.gaps
    if not gaps:
        return found
    errors = [LocatedDiagnostic(**vars(gap.error), file=file) for gap in gaps if gap.error]
    spoilt = {test for test in file.tests if test.has_syntax_error}
    return errors + [
        each
        for each in found
        if (each.test not in spoilt if each.test else file.is_read)
        and not any(gap.spoils(each.span) for gap in gaps)
    ]


def _one_per_place(found: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
    """An error says all there is to say about its place; a later rule only sees its effects."""
    errors = {(d.span, d.test): d for d in reversed(found) if d.severity == "error"}
    kept: dict[object, LocatedDiagnostic] = {}
    for each in found:
        first = errors.get((each.span, each.test), each)
        if (first.rule, first.severity) == (each.rule, each.severity):
            kept.setdefault((each.span, each.test, each.path, each.message), each)
    return list(kept.values())


def declared_behaviors(selection: Selection, whole: Corpus, cache: Cache) -> list[Json]:
    """The entries of the behaviours file beside a corpus, also past a syntax error."""
    paths = (whole.files[0].path.with_name(name) for name in BEHAVIOR_FILES)
    lists = (
        child(recover(read_document(selection.source, path, cache), "behaviors").data, "behaviors")
        for path in filter(selection.source.is_file, paths)
    )
    entries = (entry for entries in lists if isinstance(entries, list) for entry in entries)
    return [entry for entry in entries if isinstance(child(entry, "prefix"), str)]
