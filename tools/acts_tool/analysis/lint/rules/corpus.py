"""The rules across the files of a corpus. They see only a summary of each file."""

import re
from collections.abc import Collection, Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from acts_tool.analysis.lint.located import LocatedDiagnostic, locate
from acts_tool.analysis.lint.rules.ids import duplicate_id
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import is_template
from acts_tool.core.values import (
    KeyPath,
    frozen,
    lookup,
)
from acts_tool.core.wording import code, listed, plural
from acts_tool.language.model import File, Test
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import Model, model_for

_FIRST_TEXT = ("message", "parts", 0, "text")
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


class _TestFingerprint:
    """What a test does, and under which conditions.

    The hash is of a quick outline, so that only tests which look alike are compared in full.
    """

    def __init__(self, test: Test) -> None:
        self.test, scenario = test, test.scenario
        conditions = frozen({k: v for k, v in test.preconditions.items() if k != "description"})
        texts = (lookup(step.call.params, _FIRST_TEXT) for step in scenario.requests)
        self.outline = (
            *(conditions, test.transports, test.min_version, test.max_version),
            *(step.call.operation for step in scenario.requests),
            *(text for text in texts if isinstance(text, str) and not is_template(text)),
            frozenset((check.subject, len(check.tree.parts)) for check in scenario.checks),
        )

    @cached_property
    def in_full(self) -> Hashable:
        return self.outline, self.test.scenario.fingerprint()

    def __hash__(self) -> int:
        return hash(self.outline)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _TestFingerprint) and self.in_full == other.in_full


class Summary(NamedTuple):
    file: File
    substances: dict[Test, _TestFingerprint]
    used_variables: frozenset[str]
    hashes: frozenset[int]
    """Of its ids and substances. Two files that share none have no twins."""


def summarise(file: File) -> Summary:
    substances = {test: _TestFingerprint(test) for test in file.tests if not test.damaged}
    used = re.findall(r"\{\{\s*([\w@$-]+)\s*\}\}", file.document.text)
    keys = [*(each.id for each in file.suites), *(each.id for each in file.tests)]
    hashes = frozenset(map(hash, [*keys, *substances.values()]))
    return Summary(file, substances, frozenset(used), hashes)


def across_files(
    summaries: list[Summary], selected: Collection[File], is_complete: bool
) -> Iterator[LocatedDiagnostic]:
    yield from _duplicates(summaries, selected)
    yield from _unused_variables(summaries, selected) if is_complete else ()


def across_corpora(
    corpora: list[list[Summary]], selected: Collection[File]
) -> Iterator[LocatedDiagnostic]:
    """Find the test ids that corpora, or files without a manifest, share within one run."""
    first: dict[str, Test] = {}
    for summaries in corpora if len(corpora) > 1 else ():
        tests = [t for each in summaries if each.file in selected for t in each.file.tests if t.id]
        for test in tests:
            if other := first.get(test.id):
                place = f"{other.file.name}:{other.line()}"
                yield locate(duplicate_id(("id",), "test id", test.id, place), test.file, test)
        first = {test.id: test for test in reversed(tests)} | first


DUPLICATE_TEST = Rule(
    "duplicate-test",
    "warning",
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


def _duplicates(
    summaries: list[Summary], selected: Collection[File]
) -> Iterator[LocatedDiagnostic]:
    """Of two twins the later is at fault."""
    first: dict[Hashable, tuple[File, KeyPath, str]] = {}

    def twin(key: Hashable, file: File, at: KeyPath, name: str) -> tuple[str, str] | None:
        other, other_at, other_name = first.setdefault(key, (file, at, name))
        if (other, other_at) == (file, at) or file not in selected:
            return None
        line, _ = other.document.position(other.document.span(other_at).start)
        return other_name, f"{other.name}:{line}"

    wanted = {n for summary in summaries if summary.file in selected for n in summary.hashes}
    for file, substances, *_ in (each for each in summaries if not wanted.isdisjoint(each.hashes)):
        for suite in file.suites:
            at = (*suite.at, "id")
            if suite.id and (found := twin(("suite", suite.id), file, at, suite.id)):
                yield locate(duplicate_id(at, "suite id", *found), file)
        for test in file.tests:
            if test.id and (found := twin(("test", test.id), file, test.at, test.id)):
                yield locate(duplicate_id(("id",), "test id", *found), file, test)
            elif test in substances and (found := twin(substances[test], file, test.at, test.id)):
                message = f"this test has the same steps and conditions as {found[0]}"
                hint = f"that is at {found[1]}"
                yield locate(DUPLICATE_TEST.at(("id",), message, hint), file, test)


UNUSED_VARIABLE = Rule(
    "unused-variable",
    "warning",
    "No test of the corpus uses a variable.",
    "It is left over, or a test that should use it has the value written out.",
    f"""{_MANIFEST}\
    < variables: {{greeting: hello}}
      include: [card.acts.yaml]{_CARD_FILE}
    """,
)


def _unused_variables(
    summaries: list[Summary], selected: Collection[File]
) -> Iterator[LocatedDiagnostic]:
    # A runner's own variable may be declared as the default for runners that lack it.
    used = set(RUNNER_VARIABLES).union(*(summary.used_variables for summary in summaries))
    for file in (summary.file for summary in summaries if summary.file in selected):
        for name in (n for n in file.data.get("variables", ()) if n not in used):
            message = f"the variable {code(name)} is never used"
            yield locate(UNUSED_VARIABLE.at(("variables", name), message, on_key=True), file)


FORGOTTEN_FILE = Rule(
    "forgotten-file",
    "warning",
    "An ACTS file lies under a manifest that does not include it.",
    "A runner starts from the manifest, so the file's tests never run.",
    f"""{_MANIFEST}\
    < include: [suite.acts.yaml]
    > include: [card.acts.yaml]{_CARD_FILE}
    """,
)


def forgotten(file: File, manifest: File) -> Diagnostic:
    name = file.path.relative_to(manifest.path.parent).as_posix()
    message = f"{manifest.path.name} does not include {code(name)}, so its tests never run"
    return FORGOTTEN_FILE.at((), message, f"add it to `include` in {manifest.name}")


NO_MODEL = Rule(
    "no-model",
    "note",
    "There is no model of the lowest A2A version that a test runs at.",
    "Such a test gets the language checks only: a model of another version would give false "
    "errors. Import one with `acts-tool protocol import`, and pass it with `--protocol`.",
    """
    < min_spec_version: "1.2"
      steps:
        - {id: card, operation: get_agent_card}
    """,
)


def unmodelled(tests: list[Test], models: tuple[Model, ...]) -> Iterator[tuple[Test, Diagnostic]]:
    """One note for all the tests whose A2A version has no model."""
    if tests := [test for test in tests if model_for(test.version, models) is None]:
        versions = listed(sorted({test.version for test in tests}), "or")
        count = plural(len(tests), "test")
        message = f"there is no model of A2A {versions}, so {count} got only the language checks"
        hint = "make one with `acts-tool protocol import`, and pass it with `--protocol`"
        yield tests[0], NO_MODEL.at(("min_spec_version",), message, hint)
