"""Rules on ids, and those across the files of a corpus, which see only each file's summary."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, Environment, finds, finds_in_file
from acts_tool.analysis.lint.located import LocatedDiagnostic, locate
from acts_tool.analysis.lint.summary import Summary, TestSummary
from acts_tool.core.diagnostics import Diagnostic, Rule, Span
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code, listed, plural
from acts_tool.language.model import File
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import Model, model_for

_CARD_FILE = """
      # card.acts.yaml
      acts_version: "1.0"
      spec_version: "1.0"
      suites:
        - id: card
          name: Card
          tests:
            - id: CARD-DISC-501
              name: The card is served
              level: must
              steps: [{id: get, operation: get_agent_card}]"""
_MANIFEST = """
      # suite.acts.yaml
      acts_version: "1.0"
      spec_version: "1.0"
"""


def across_files(
    summaries: list[Summary], selected: Collection[File], is_complete: bool
) -> list[LocatedDiagnostic]:
    """Find the duplicates and the unused variables of one corpus, in its selected files."""
    found = [*_duplicate_suites(summaries), *_duplicate_tests(summaries)]
    found += _unused_variables(summaries) if is_complete else ()
    return [each for each in found if each.file in selected]


def across_corpora(corpora: list[list[Summary]]) -> Iterator[LocatedDiagnostic]:
    """Find the test ids that corpora, or files without a manifest, share within one run."""
    first: dict[str, TestSummary] = {}
    for summaries in corpora:
        tests = [test for each in summaries for test in each.tests if test.id]
        yield from (_taken(test, first[test.id]) for test in tests if test.id in first)
        for test in tests:
            first.setdefault(test.id, test)


def _taken(test: TestSummary, other: TestSummary) -> LocatedDiagnostic:
    return _at_id(test, duplicate_id(("id",), "test id", test.id, _line(other.file, other.id_span)))


def _at_id(test: TestSummary, diagnostic: Diagnostic) -> LocatedDiagnostic:
    """Locate a diagnostic at a test's id, without parsing the file."""
    fields: Json = vars(diagnostic) | {"span": test.id_span, "named_path": "id"}
    return LocatedDiagnostic(**fields, file=test.file, test_at=test.at, test_id=test.id or None)


def _line(file: File, span: Span) -> str:
    return f"{file.name}:{file.content.lines.position(span.start)[0]}"


DUPLICATE_TEST = Rule.warning(
    "duplicate-test",
    "A test has the same steps and conditions as another.",
    "It adds to the count and catches nothing new. Often its real subject is only in its name.",
    f"""{_CARD_FILE}
            - id: CARD-CACHE-501
              name: The card can be cached
              level: should
    <         steps: [{{id: fetch, operation: get_agent_card}}]
    >         steps:
    >           - id: fetch
    >             operation: get_agent_card
    >             expect: {{headers: {{ETag: {{exists: true}}}}}}
    """,
)


def _duplicate_suites(summaries: list[Summary]) -> Iterator[LocatedDiagnostic]:
    first: dict[str, tuple[File, int]] = {}
    for file, suite_ids, *_ in summaries:
        for index, name in enumerate(suite_ids):
            other, position = first.setdefault(name, (file, index))
            if name and (other, position) != (file, index):
                place = _line(other, other.document.span((*other.suites[position].at, "id")))
                at = (*file.suites[index].at, "id")
                yield locate(duplicate_id(at, "suite id", name, place), file)


def _duplicate_tests(summaries: list[Summary]) -> Iterator[LocatedDiagnostic]:
    """Report each test that has the id or the content of an earlier one."""
    by_id: dict[str, TestSummary] = {}
    by_content: dict[str, TestSummary] = {}
    for test in (test for each in summaries for test in each.tests):
        same_id = by_id.setdefault(test.id, test) if test.id else test
        twin = by_content.setdefault(test.fingerprint, test) if test.fingerprint else test
        if same_id is not test:
            yield _taken(test, same_id)
        elif twin is not test:
            message = f"this test has the same steps and conditions as {twin.id}"
            hint = f"that is at {_line(twin.file, twin.id_span)}"
            yield _at_id(test, DUPLICATE_TEST.at(("id",), message, hint))


UNUSED_VARIABLE = Rule.warning(
    "unused-variable",
    "No test of the corpus uses a variable.",
    "It is left over, or a test that should use it has the value written out.",
    f"""{_MANIFEST}\
    < variables: {{greeting: hello}}
      include: [card.acts.yaml]{_CARD_FILE}
    """,
)


def _unused_variables(summaries: list[Summary]) -> Iterator[LocatedDiagnostic]:
    # A runner's own variable may be declared as the default for runners that lack it.
    used = set(RUNNER_VARIABLES).union(*(summary.used_variables for summary in summaries))
    for file in (summary.file for summary in summaries):
        for name in (n for n in file.content.outline.variables if n not in used):
            message = f"the variable {code(name)} is never used"
            yield locate(UNUSED_VARIABLE.at(("variables", name), message, on_key=True), file)


FORGOTTEN_FILE = Rule.warning(
    "forgotten-file",
    "An ACTS file lies under a manifest that does not include it.",
    "A runner starts from the manifest, so the file's tests never run.",
    f"""{_MANIFEST}\
    < include: [suite.acts.yaml]
    > include: [card.acts.yaml]{_CARD_FILE}
    """,
)


def forgotten(file: File, manifest: File) -> Diagnostic:
    """Return the diagnostic for a file that the manifest above it does not include."""
    name = file.path.relative_to(manifest.path.parent).as_posix()
    message = f"{manifest.path.name} does not include {code(name)}, so its tests never run"
    return FORGOTTEN_FILE.at((), message, f"add it to `include` in {manifest.name}")


NO_MODEL = Rule.note(
    "no-model",
    "There is no model of the lowest A2A version that a test runs at.",
    "Such a test gets the language checks only: a model of another version would give false "
    "errors. Import one with `acts-tool protocol import`, and pass it with `--protocol`.",
    """
    < min_spec_version: "1.2"
      steps:
        - {id: card, operation: get_agent_card}
    """,
)


def unmodelled(summaries: list[Summary], models: tuple[Model, ...]) -> Iterator[LocatedDiagnostic]:
    """Yield one note for all the tests whose A2A version has no model."""
    every = [test for each in summaries for test in each.tests]
    unknown = {v for v in {test.version for test in every} if not model_for(v, models)}
    if tests := [test for test in every if test.version in unknown]:
        versions, count = listed(sorted(unknown), "or"), plural(len(tests), "test")
        message = f"there is no model of A2A {versions}, so {count} got only the language checks"
        hint = "make one with `acts-tool protocol import`, and pass it with `--protocol`"
        file, note = tests[0].file, NO_MODEL.at(("min_spec_version",), message, hint)
        found = locate(note, file, file.tests_by_path[tests[0].at])
        yield replace(found, test_at=(), test_id=None, path=(), named_path="")


ID_STYLE = Rule.warning(
    "id-style",
    "A test's id is not like `CORE-SEND-001`, or a suite's is not in kebab-case.",
    "Ids are quoted in reports, filters and links, which rely on their form.",
    """
    < id: card test
    > id: CARD-DISC-501
      steps:
        - {id: card, operation: get_agent_card}
    """,
)


@finds(ID_STYLE)
def test_id_style(context: Context) -> Iterator[Diagnostic]:
    if (name := context.test.id) and not re.fullmatch(r"[A-Z][A-Z0-9]*(-[A-Z0-9]+)+", name):
        yield ID_STYLE.at(("id",), f"{code(name)} is not an id like `CORE-SEND-001`")


@finds_in_file(ID_STYLE)
def suite_id_style(file: File, _: Environment) -> Iterator[Diagnostic]:
    for suite in file.suites:
        if suite.id and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", suite.id):
            yield ID_STYLE.at((*suite.at, "id"), f"{code(suite.id)} is not in kebab-case")


DUPLICATE_ID = Rule.error(
    "duplicate-id",
    "Two tests or suites of a corpus, or two steps of a test, share an id.",
    "Reports and references go by id, so one of the two is lost.",
    """
      steps:
        - {id: get, operation: get_agent_card}
    <   - {id: get, operation: list_tasks}
    >   - {id: list, operation: list_tasks}
    """,
)


def duplicate_id(at: KeyPath, noun: str, name: str, other: str) -> Diagnostic:
    message = f"the {noun} {code(name)} is already taken"
    return DUPLICATE_ID.at(at, message, f"the other is at {other}")


@finds(DUPLICATE_ID)
def duplicate_step_id(context: Context) -> Iterator[Diagnostic]:
    seen: dict[str, KeyPath] = {}
    for step in context.scenario.steps:
        if step.id and seen.setdefault(step.id, step.at) != step.at:
            other = f"line {context.test.line(seen[step.id])}"
            yield duplicate_id((*step.at, "id"), "step id", step.id, other)
