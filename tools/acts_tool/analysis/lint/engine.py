"""Run every rule over a selection: each file by itself, then the corpus from their summaries."""

import json
import marshal
from dataclasses import dataclass, replace
from functools import partial

from acts_tool.analysis.lint.context import Context, Environment
from acts_tool.analysis.lint.ignores import apply_ignores, no_such_rule
from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic, locate, locate_in_text
from acts_tool.analysis.lint.rules import FILE_FINDERS, FINDERS, RULES, behaviors, corpus
from acts_tool.analysis.lint.safety import FixJudge, in_first_draft, is_read_alike
from acts_tool.analysis.lint.summary import Summary, summarise
from acts_tool.core.assertions.patterns import worker_searches
from acts_tool.core.diagnostics import START, Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Forbidden, Settings
from acts_tool.core.syntax.recover import recover
from acts_tool.core.values import Json, child, digest, list_at
from acts_tool.language.cache import Cache
from acts_tool.language.content import read_document
from acts_tool.language.discover import BEHAVIOR_FILES
from acts_tool.language.load import Selection
from acts_tool.language.model import Corpus, File, Test
from acts_tool.language.repair import Moves, RepairedData
from acts_tool.protocol.model import Model, load_model

_MISREADINGS = ("bad-operator", "bad-expression", "unknown-reference", "unknown-value")
"""After a finding of one of these rules, a step does not say what was meant."""
_TYPOS = ("unknown-field", "second-fault")
_PARTS = ("steps", "assertions")
_LABELS = ("id", "name", "level", "description", "spec_ref", "origin", "tags")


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
        found[file] = _loading_diagnostics(file) + own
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
                analysis = partial(_analyse, file, environment, inputs, cache)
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


def _analyse(file: File, environment: Environment, inputs: str, cache: Cache) -> Findings:
    """Return a file's diagnostics. `inputs` is a digest of all that they depend on outside it."""

    def compute() -> Json:
        found = _loading_diagnostics(file)
        for each in (d for finder in FILE_FINDERS for d in finder.find(file, environment)):
            found.append(locate(each, file) if each.span == START else locate_in_text(each, file))
        for test, from_rules in _check_changed(file, environment, inputs, cache).items():
            own = [locate(each, file, test, written=True) for each in test.diagnostics]
            own += (locate(each, file, test) for each in from_rules)
            found += map(FixJudge(test, partial(_check, environment=environment)).judged, own)
        return [each.encoded() | {"file": None} for each in found]

    key = inputs + repr((file.path.name, file.bad_includes))
    rows = file.content.stored("analysis", key, compute)
    return [LocatedDiagnostic.decoded(row | {"file": file}, RULES) for row in rows]


def _check_changed(
    file: File, environment: Environment, inputs: str, cache: Cache
) -> dict[Test, list[Diagnostic]]:
    """Return what the rules say of each test. Only those that have changed are checked again."""
    store, entry = file.content.store, f"tests {file.path.name} {inputs}"
    known: dict[str, list[Json]] = cache.get(file.path, "tests", inputs, dict)
    earlier, found = known.copy(), {}
    if store and not earlier:
        earlier = json.loads(store.read(entry) or "{}")
    known.clear()
    for test in (test for test in file.tests if not test.has_syntax_error):
        key, searches = digest(_all_that_rules_see(test)), worker_searches()
        if key in earlier:
            found[test] = [Diagnostic.decoded(row, RULES) for row in earlier[key]]
        else:
            found[test] = _check(test, environment=environment)
        # A key path stays true when its test moves, but this rule names a line.
        names_a_line = any(each.rule.name == "duplicate-id" for each in found[test])
        if searches == worker_searches() and not names_a_line:
            known[key] = [each.encoded() for each in found[test]]
    if store:
        store.write(entry, json.dumps(known))
    return found


def _all_that_rules_see(test: Test) -> bytes:
    """Return bytes that differ for tests with other findings: `true` is not `1` in them."""
    suite = {key: value for key, value in test.suite.data.items() if key != "tests"}
    numbers_as_written = test.data if test.diagnostics else None
    is_first, version = test is test.suite.tests[0], test.file.data.get("spec_version")
    # Quicker than `repr`. After version 2, the bytes depend on which objects are shared.
    return marshal.dumps((test.written, numbers_as_written, suite, is_first, version), 2)


def _loading_diagnostics(file: File) -> Findings:
    """Return what the parser found in a file, and what the loader found outside its tests."""
    from_loader = [locate(diagnostic, file, written=True) for diagnostic in file.diagnostics]
    return [locate_in_text(each, file) for each in file.document.diagnostics] + from_loader


def _check(test: Test, environment: Environment) -> list[Diagnostic]:
    """Run the rules on a test, and leave out what only echoes another finding."""
    context = Context(test, environment)
    found = [d for finder in FINDERS if not finder.infers for d in finder.find(context)]
    respelt = RepairedData(test.data)
    for each in filter(_is_only_respelt, found):
        respelt.report(each)
    if respelt.data is not test.data:  # check what was meant, so that a fix brings no new finding
        rest = _check(replace(test, data=respelt.data), environment)
        return [*respelt.diagnostics.values(), *(_moved_back(d, respelt.moves) for d in rest)]
    # A misspelt check hides which error a step expects, and so which of its faults is meant.
    misspelt = {d.path[:2] for d in found if d.meant and d.rule.name == "unknown-field"}
    echoes = [d for d in found if d.rule.name == "second-fault" and d.path[:2] in misspelt]
    found = [d for d in found if d.meant or d not in echoes]
    lost = (d for d in test.diagnostics if test.damaged and not d.fix)
    misread = [d for d in found if d.rule.name in _MISREADINGS]
    broken = {d.path[:2] for d in (*lost, *misread) if d.path and d.path[0] not in _LABELS}
    # A broken step says nothing about the others, but a lost condition bears on them all.
    if context.scenario.steps and all(path[0] in _PARTS for path in broken):
        typos = (d for d in found if d.meant and d.rule.name in _TYPOS)
        paths = (d.path for d in (*misread, *typos) if d.path[1:] and d.path[0] == "steps")
        if unclear := frozenset(int(path[1]) for path in paths):
            context = Context(test, environment, unclear)
        inferred = (d for finder in FINDERS if finder.infers for d in finder.find(context))
        intact = {step.at for step in context.scenario.steps} - broken
        found += [d for d in inferred if not broken or d.path[:2] in intact]
    return found


def _is_only_respelt(found: Diagnostic) -> bool:
    """Return whether a field is wrong only in its casing, and its fix keeps the request's sense."""
    if found.rule.name != "unknown-field" or found.is_warning or not (found.fix and found.fix.safe):
        return False
    is_sent = found.path[2:3] in (("params",), ("raw",), ("client_response",), ("live",))
    return not is_sent or (found.path[2] == "params" and is_read_alike(found.fix.edits[0]))


def _moved_back(found: Diagnostic, moves: Moves) -> Diagnostic:
    related = tuple(each._replace(path=moves.written(each.path)) for each in found.related)
    return replace(found, path=moves.written(found.path), related=related)
