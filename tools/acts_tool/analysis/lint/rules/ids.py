"""The ids of suites, tests and steps."""

import re
from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, Environment, finds, finds_in_file
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import (
    KeyPath,
)
from acts_tool.core.wording import code
from acts_tool.language.model import File

ID_STYLE = Rule(
    "id-style",
    "warning",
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


DUPLICATE_ID = Rule(
    "duplicate-id",
    "error",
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
