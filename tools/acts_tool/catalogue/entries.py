"""All that the catalogue says about one test."""

import re
from dataclasses import dataclass
from textwrap import dedent

from acts_tool.assertions.describe import Clause
from acts_tool.catalogue import needs
from acts_tool.catalogue.expectations import named
from acts_tool.catalogue.steps import StepEntry, step_entry
from acts_tool.language import filters
from acts_tool.language.model import Test
from acts_tool.lint import LocatedDiagnostic
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.sections import Section
from acts_tool.values import descendants

# YAML aliases can make a few lines stand for gigabytes.
_MOST_GROWTH, _ALWAYS_ALLOWED = 20, 100_000
_LONGEST_INDENT = 200


@dataclass(frozen=True)
class SectionEntry:
    number: str
    title: str
    url: str

    @classmethod
    def of(cls, section: Section) -> "SectionEntry":
        return cls(section.number, section.title, built_in_model().section_url(section))


@dataclass(frozen=True)
class FindingEntry:
    rule: str
    severity: str
    message: str
    help: str
    file: str
    line: int

    @classmethod
    def of(cls, finding: LocatedDiagnostic, file: str) -> "FindingEntry":
        severity = str(finding.severity)
        return cls(finding.rule.name, severity, finding.message, finding.help, file, finding.line)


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
    section: SectionEntry | None
    origin: str | None
    conditions: list[str]
    agent_needs: list[str]
    runner_needs: list[str]
    steps: list[StepEntry]
    assertions: list[Clause]
    broken: bool
    caveats: list[str]
    """Where the English is not the whole truth about the test."""
    findings: list[FindingEntry]
    file: str
    line: int
    source: str


def entry_of(test: Test, file: str, findings: list[LocatedDiagnostic], is_forgotten: bool) -> Entry:
    data, source = test.data, _source(test)
    size = sum(len(str(path[-1:])) + _length(item) for path, item in descendants(data))
    is_vast = size > _ALWAYS_ALLOWED + _MOST_GROWTH * len(source)
    caveats = {
        "No manifest includes its file, so a runner never loads it.": is_forgotten,
        "Parts of it are missing or invalid, and the steps below leave those out.": test.damaged,
        "The steps below read its old forms and slips as what they seem to mean; the source "
        "shows what is written.": test.diagnostics and not test.damaged,
        "Its aliases expand to more than a page can show, so only its source is given.": is_vast,
    }
    section = built_in_model().sections.find(data.get("spec_ref", ""))
    return Entry(
        id=test.id,
        name=test.name,
        description=data.get("description", "").strip(),
        suite=test.suite.id,
        level=test.level,
        tags=test.tags,
        transports=list(test.transports),
        min_spec_version=data.get("min_spec_version"),
        max_spec_version=data.get("max_spec_version"),
        operations=filters.operations_of(test),
        behaviors=test.behaviors,
        capabilities=filters.capabilities_of(test),
        errors=[error.name for error in filters.errors_of(test)],
        spec_ref=data.get("spec_ref"),
        section=SectionEntry.of(section) if section else None,
        origin=data.get("origin"),
        conditions=needs.conditions(test),
        agent_needs=needs.agent_needs(test),
        runner_needs=needs.runner_needs(test),
        steps=[] if is_vast else [step_entry(test, step) for step in test.steps],
        assertions=[] if is_vast else list(map(named, data.get("assertions", ()))),
        broken=is_forgotten or test.damaged or any(f.severity == "error" for f in findings),
        caveats=[text for text, applies in caveats.items() if applies],
        findings=[FindingEntry.of(finding, file) for finding in findings],
        file=file,
        line=test.line(),
        source=source,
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
