"""All that the catalogue says about one test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.analysis.lint.health import Health
from acts_tool.core.assertions.describe import Clause
from acts_tool.core.values import descendants
from acts_tool.core.wording import one_line
from acts_tool.language import filters
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.protocol.requirements import tagged
from acts_tool.publish.catalogue import needs
from acts_tool.publish.catalogue.citations import Citation, citation, edition
from acts_tool.publish.catalogue.english import StepEntry, departures, step_entries
from acts_tool.publish.catalogue.expectations import named

# YAML aliases can make a few lines stand for gigabytes.
_MOST_GROWTH, _ALWAYS_ALLOWED = 20, 100_000
_LONGEST_INDENT = 200


@dataclass(frozen=True)
class DiagnosticEntry:
    rule: str
    severity: str
    message: str
    help: str
    file: str
    line: int

    @classmethod
    def of(cls, found: LocatedDiagnostic, file: str) -> "DiagnosticEntry":
        return cls(found.rule.name, found.severity, found.message, found.help, file, found.line)


@dataclass(frozen=True)
class RequirementEntry:
    id: str
    section: str
    summary: str


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    description: str
    suite: str
    level: str
    tags: list[str]
    transports: list[str]
    min_spec_version: str | None
    max_spec_version: str | None
    operations: list[str]
    behaviors: list[str]
    capabilities: list[str]
    errors: list[str]
    spec_ref: str | None
    section: Citation | None
    edition: str
    """Of A2A, which the test is read at."""
    requirements: list[RequirementEntry]
    origin: str | None
    conditions: list[str]
    agent_needs: list[str]
    runner_needs: list[str]
    steps: list[StepEntry]
    assertions: list[Clause]
    broken: bool
    caveats: list[str]
    """Where the English is not the whole truth about the test."""
    findings: list[DiagnosticEntry]
    file: str
    line: int
    source: str


def entry_of(test: Test, file: str, health: Health) -> Entry:
    scenario, source = test.scenario, _source(test)
    size = sum(len(str(path[-1:])) + _length(item) for path, item in descendants(test.written))
    is_vast = size > _ALWAYS_ALLOWED + _MOST_GROWTH * len(source)
    caveats = list(_caveats(test, health))
    if is_vast:
        caveats.append(
            "Its aliases expand to more than a page can show, so only its source is given."
        )
    last = [
        *(named(check, scenario) for check in scenario.final_checks if not is_vast),
        *(each.clause for each in departures(test) if each.path[:1] == ("assertions",)),
    ]
    requirements = dict.fromkeys(each.original for each in tagged(test.tags))
    return Entry(
        id=test.id,
        name=test.name,
        description=test.description.strip(),
        suite=test.suite.id,
        level=test.level,
        tags=test.tags,
        transports=bindings_for(test),
        min_spec_version=test.min_version,
        max_spec_version=test.max_version,
        operations=filters.operations_of(test),
        behaviors=test.behaviors,
        capabilities=filters.capabilities_of(test),
        errors=[error.name for error in filters.errors_of(test)],
        spec_ref=test.spec_ref,
        section=citation(test),
        edition=edition(scenario.model),
        requirements=[RequirementEntry(r.id, r.section, r.summary) for r in requirements],
        origin=test.data.get("origin"),
        conditions=needs.conditions(test),
        agent_needs=needs.agent_needs(test),
        runner_needs=needs.runner_needs(test),
        steps=[] if is_vast else step_entries(test),
        assertions=last,
        broken=health.is_broken(test),
        caveats=caveats,
        findings=[DiagnosticEntry.of(each, file) for each in health.diagnostics[test]],
        file=file,
        line=test.line(),
        source=source,
    )


def _caveats(test: Test, health: Health) -> Iterator[str]:
    if test.file in health.forgotten:
        yield "No manifest includes its file, so a runner never loads it."
    if (cause := health.refusals.get(test.file)) and cause.test is not test:
        place = f"line {cause.line}{f', in {one_line(cause.test.id)}' if cause.test else ''}"
        yield f"Runners refuse its whole file, for an error on {place}: {one_line(cause.message)}."
    if test.damaged:
        yield "Parts of it are missing or invalid, and the steps below leave those out."
    elif any(each.fix for each in test.diagnostics):
        yield (
            "The steps below read its old forms and slips as what they seem to mean; the source "
            "shows what is written."
        )


def _length(item: object) -> int:
    return len(item) if isinstance(item, str) else 0


def _source(test: Test) -> str:
    """The test's own text, from its dash to the comment on its last line."""
    document = test.file.document
    start, end = document.extent(test.at)
    first, last = document.line(start).start, document.line(max(start, end - 1)).end
    lead = document.text[first:start] if start - first < _LONGEST_INDENT else ""
    if lead.strip() not in ("", "-"):
        lead = ""
    if re.match(r"[ \t]*#", document.text[end : end + _LONGEST_INDENT]):
        end = max(end, last)
    return dedent(re.sub(r"\r\n?", "\n", lead + document.text[start:end])).rstrip()
