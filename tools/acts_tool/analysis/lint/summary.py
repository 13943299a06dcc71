"""What the rules across files, the baseline and `diff` need of a file, without parsing it again."""

import re
from typing import NamedTuple

from acts_tool.core.diagnostics import Diagnostic, Span
from acts_tool.core.values import Json, KeyPath, canonical, digest
from acts_tool.language.model import File, Test
from acts_tool.language.old_forms import OLD_EXPECTATION, OLD_OPERATION


class TestSummary(NamedTuple):
    file: File
    at: KeyPath
    id_span: Span
    id: str
    name: str
    level: str
    version: str
    fingerprint: str | None
    """Equal for tests with the same steps and conditions; None if the test is broken."""


class Summary(NamedTuple):
    file: File
    suite_ids: list[str]
    tests: list[TestSummary]
    used_variables: list[str]
    is_first_draft: bool
    """Whether it has a form of ACTS's first draft that runners refuse."""


def summarise(file: File) -> Summary:
    """Return the summary of a file, from the store if its content has one."""

    def compute() -> Json:
        used = set(re.findall(r"\{\{\s*([\w@$-]+)\s*\}\}", file.document.text))
        rows = [
            (t.at, t.span(("id",)), t.id, t.name, t.level, t.version, _fingerprint(t))
            for t in file.tests
        ]
        is_old = any(_is_first_draft(each) for test in file.tests for each in test.diagnostics)
        return [suite.id for suite in file.suites], rows, sorted(used), is_old

    suite_ids, rows, used, is_old = file.content.stored("summary", repr(file.variables), compute)
    tests = [TestSummary(file, tuple(at), Span(*span), *rest) for at, span, *rest in rows]
    return Summary(file, suite_ids, tests, used, is_old)


def _is_first_draft(found: Diagnostic) -> bool:
    is_old_name = found.rule is OLD_OPERATION and found.path[-1] == "operation"
    return is_old_name or found.rule is OLD_EXPECTATION


def _fingerprint(test: Test) -> str | None:
    steps = None if test.damaged else test.scenario.fingerprint()
    if not isinstance(steps, str):
        return None
    conditions = {k: v for k, v in test.preconditions.items() if k != "description"}
    where = conditions, test.transports, test.min_version, test.max_version
    return digest(steps + canonical(where))[:32]
