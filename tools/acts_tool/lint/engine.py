"""Run every rule over a selection."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.language.discover import BEHAVIOR_FILES
from acts_tool.language.load import Selection
from acts_tool.language.model import Corpus, File, Test
from acts_tool.language.read import read_document
from acts_tool.language.vocabulary import BEHAVIORS
from acts_tool.lint.finding import Finding, place, place_remarks
from acts_tool.lint.ignores import apply_ignores
from acts_tool.lint.options import Options
from acts_tool.lint.rules import CHECKS, WHOLE_TEST_CHECKS, behaviors, corpus, forbidden, references
from acts_tool.lint.subject import Subject
from acts_tool.values import descendants
from acts_tool.wording import listed, plural

_GARBLING_RULES = ("bad-operator", "bad-expression", "unknown-reference", "unknown-value")


def lint(selection: Selection, options: Options) -> list[Finding]:
    """The findings in the selected files, in the order of files and lines."""
    # A test that uses an anchor twice has the anchor's faults twice.
    findings = {(f.file, f.span, f.test, f.message): f for f in reversed(find(selection, options))}
    rank = {file: index for index, file in enumerate(selection.files)}
    return sorted(
        findings.values(),
        key=lambda f: (
            f.severity == "note",
            rank.get(f.file, len(rank)),
            f.file.name,
            f.span.start,
        ),
    )


def find(selection: Selection, options: Options) -> list[Finding]:
    """The findings in the order in which their fixes build on each other."""
    found: dict[File, list[Finding]] = {
        file: [
            *place_remarks(file.document.remarks, file),
            *(place(fault, file, written=True) for fault in file.faults),
        ]
        for file in (*selection.files, *selection.behaviors)
    }
    for file in selection.behaviors:
        found[file] += [place(fault, file) for fault in behaviors.check_file(file)]
    for whole in selection.corpora:
        known, is_complete = _behaviors(selection, whole), whole.is_complete
        for file in whole.files:
            if file in found:
                faults = [
                    *references.check_variables(file, is_complete),
                    *corpus.check_suites(file),
                    *forbidden.check_file(file, options.forbid),
                ]
                found[file] += [place(fault, file) for fault in faults]
                for test in file.tests:
                    model = options.model(test.lowest_version)
                    found[file] += _check(Subject(test, model, is_complete, known, options.forbid))
        for file, owner, fault in corpus.check(whole, found.keys()):
            found[file].append(place(fault, file, owner))
    for file, manifest in selection.forgotten.items():
        found.setdefault(file, []).append(place(corpus.forgotten(file, manifest), file))
    selected = {*selection.files, *selection.behaviors}
    findings = [
        finding
        for file, in_file in found.items()
        for finding in apply_ignores(file, _one_per_place(in_file), is_checked=file in selected)
    ]
    findings += _unmodelled([test for file in selection.files for test in file.tests], options)
    return [finding for finding in findings if options.reports(finding.rule)]


def _check(subject: Subject) -> Iterator[Finding]:
    test = subject.test
    yield from (place(fault, test.file, test, written=True) for fault in test.faults)
    faults = [fault for check in CHECKS for fault in check(subject)]
    if not test.damaged:
        # What is concluded from a step that does not say what was meant is only an echo of that.
        garbled = {fault.path[:2] for fault in faults if fault.rule in _GARBLING_RULES}
        faults += [
            fault
            for check in WHOLE_TEST_CHECKS
            for fault in check(subject)
            if not garbled or (fault.path[0] == "steps" and fault.path[:2] not in garbled)
        ]
    yield from (place(fault, test.file, test) for fault in faults)


def _one_per_place(findings: list[Finding]) -> list[Finding]:
    """An error says all there is to say about its place; a later rule only sees its effects."""
    errors: dict[object, Finding] = {}
    for finding in findings:
        if finding.severity == "error":
            errors.setdefault((finding.span, finding.test), finding)
    kept: dict[object, Finding] = {}
    for finding in findings:
        first = errors.get((finding.span, finding.test), finding)
        if (first.rule, first.severity) == (finding.rule, finding.severity):
            kept.setdefault((finding.span, finding.test, finding.path, finding.message), finding)
    return list(kept.values())


def _behaviors(selection: Selection, whole: Corpus) -> list[str]:
    known = list(BEHAVIORS)
    for path in (whole.files[0].path.with_name(name) for name in BEHAVIOR_FILES):
        if selection.source.is_file(path):
            entries = descendants(read_document(selection.source, path).data)
            known += [v for at, v in entries if at[2:] == ("prefix",) and isinstance(v, str)]
    return known


def _unmodelled(tests: list[Test], options: Options) -> list[Finding]:
    """One note for all the tests whose A2A version has no model."""
    tests = [test for test in tests if options.model(test.lowest_version) is None]
    if not tests:
        return []
    versions = listed(sorted({test.lowest_version for test in tests}), "or")
    fault = corpus.NO_MODEL.at(
        ("min_spec_version",),
        f"there is no model of A2A {versions}, so {plural(len(tests), 'test')} got only the "
        "language checks",
        "make one with `acts-tool protocol import`, and pass it with `--protocol`",
    )
    return [replace(place(fault, tests[0].file, tests[0]), test=None, path=())]
