"""Run every rule over a selection."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.language.discover import BEHAVIOR_FILES
from acts_tool.language.load import Selection
from acts_tool.language.model import Corpus, File, Test
from acts_tool.language.payloads import UNKNOWN_VALUE
from acts_tool.language.read import read_document
from acts_tool.language.vocabulary import BEHAVIORS
from acts_tool.lint.context import Context
from acts_tool.lint.ignores import apply_ignores
from acts_tool.lint.located import LocatedDiagnostic, locate, locate_in_text
from acts_tool.lint.names import BAD_OPERATOR
from acts_tool.lint.options import Options
from acts_tool.lint.rules import (
    CHECKS,
    WHOLE_TEST_CHECKS,
    behaviors,
    corpus,
    forbidden,
    references,
    steps,
)
from acts_tool.lint.rules.references import BAD_EXPRESSION, UNKNOWN_REFERENCE
from acts_tool.values import descendants
from acts_tool.wording import listed, plural

_MISREADINGS = (BAD_OPERATOR, BAD_EXPRESSION, UNKNOWN_REFERENCE, UNKNOWN_VALUE)


def lint(selection: Selection, options: Options) -> list[LocatedDiagnostic]:
    """The findings in the selected files, in the order of files and lines."""
    # A test that uses an anchor twice has the anchor's faults twice.
    diagnostics = {
        (f.file, f.span, f.test, f.message): f for f in reversed(find(selection, options))
    }
    rank = {file: index for index, file in enumerate(selection.files)}
    return sorted(
        diagnostics.values(),
        key=lambda f: (
            f.severity == "note",
            rank.get(f.file, len(rank)),
            f.file.name,
            f.span.start,
        ),
    )


def find(selection: Selection, options: Options) -> list[LocatedDiagnostic]:
    """The findings in the order in which their fixes build on each other."""
    found: dict[File, list[LocatedDiagnostic]] = {
        file: [
            *locate_in_text(file.document.diagnostics, file),
            *(locate(diagnostic, file, written=True) for diagnostic in file.diagnostics),
        ]
        for file in (*selection.files, *selection.behaviors)
    }
    for file in selection.behaviors:
        found[file] += [locate(diagnostic, file) for diagnostic in behaviors.check_file(file)]
    for whole in selection.corpora:
        known, is_complete = _behaviors(selection, whole), whole.is_complete
        for file in whole.files:
            if file in found:
                own = [
                    *references.check_variables(file, is_complete),
                    *steps.check_suites(file),
                    *forbidden.check_file(file, options.forbid),
                ]
                found[file] += [locate(diagnostic, file) for diagnostic in own]
                for test in file.tests:
                    model = options.model(test.lowest_version)
                    found[file] += _check(Context(test, model, is_complete, known, options.forbid))
        for file, owner, diagnostic in corpus.check(whole, found.keys()):
            found[file].append(locate(diagnostic, file, owner))
    for file, manifest in selection.forgotten.items():
        found.setdefault(file, []).append(locate(corpus.forgotten(file, manifest), file))
    selected = {*selection.files, *selection.behaviors}
    diagnostics = [
        diagnostic
        for file, in_file in found.items()
        for diagnostic in apply_ignores(file, _one_per_place(in_file), is_checked=file in selected)
    ]
    diagnostics += _unmodelled([test for file in selection.files for test in file.tests], options)
    return [diagnostic for diagnostic in diagnostics if options.reports(diagnostic.rule.name)]


def _check(context: Context) -> Iterator[LocatedDiagnostic]:
    test = context.test
    yield from (
        locate(diagnostic, test.file, test, written=True) for diagnostic in test.diagnostics
    )
    diagnostics = [diagnostic for check in CHECKS for diagnostic in check(context)]
    if not test.damaged:
        # What is concluded from a step that does not say what was meant is only an echo of that.
        misread = {
            diagnostic.path[:2] for diagnostic in diagnostics if diagnostic.rule in _MISREADINGS
        }
        diagnostics += [
            diagnostic
            for check in WHOLE_TEST_CHECKS
            for diagnostic in check(context)
            if not misread or (diagnostic.path[0] == "steps" and diagnostic.path[:2] not in misread)
        ]
    yield from (locate(diagnostic, test.file, test) for diagnostic in diagnostics)


def _one_per_place(diagnostics: list[LocatedDiagnostic]) -> list[LocatedDiagnostic]:
    """An error says all there is to say about its place; a later rule only sees its effects."""
    errors: dict[object, LocatedDiagnostic] = {}
    for diagnostic in diagnostics:
        if diagnostic.severity == "error":
            errors.setdefault((diagnostic.span, diagnostic.test), diagnostic)
    kept: dict[object, LocatedDiagnostic] = {}
    for diagnostic in diagnostics:
        first = errors.get((diagnostic.span, diagnostic.test), diagnostic)
        if (first.rule, first.severity) == (diagnostic.rule, diagnostic.severity):
            kept.setdefault(
                (diagnostic.span, diagnostic.test, diagnostic.path, diagnostic.message), diagnostic
            )
    return list(kept.values())


def _behaviors(selection: Selection, whole: Corpus) -> list[str]:
    known = list(BEHAVIORS)
    for path in (whole.files[0].path.with_name(name) for name in BEHAVIOR_FILES):
        if selection.source.is_file(path):
            entries = descendants(read_document(selection.source, path).data)
            known += [v for at, v in entries if at[2:] == ("prefix",) and isinstance(v, str)]
    return known


def _unmodelled(tests: list[Test], options: Options) -> list[LocatedDiagnostic]:
    """One note for all the tests whose A2A version has no model."""
    tests = [test for test in tests if options.model(test.lowest_version) is None]
    if not tests:
        return []
    versions = listed(sorted({test.lowest_version for test in tests}), "or")
    diagnostic = corpus.NO_MODEL.at(
        ("min_spec_version",),
        f"there is no model of A2A {versions}, so {plural(len(tests), 'test')} got only the "
        "language checks",
        "make one with `acts-tool protocol import`, and pass it with `--protocol`",
    )
    return [replace(locate(diagnostic, tests[0].file, tests[0]), test=None, path=())]
