"""Everything that the catalogue and `show` say about one test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent

from acts_tool.analysis.checked import Audit
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.analysis.lint.health import Health
from acts_tool.core.assertions.describe import Clause
from acts_tool.core.values import descendants, show
from acts_tool.core.wording import listed, one_line
from acts_tool.language import filters
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import Model, built_in_model
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.requirements import Requirement, tagged
from acts_tool.publish.catalogue.english import (
    StepEntry,
    assertion_clause,
    caveats_of,
    literal,
    step_entries,
    value,
)

# YAML aliases can make a few lines stand for gigabytes.
_MOST_GROWTH, _ALWAYS_ALLOWED = 20, 100_000
_LONGEST_INDENT = 200
BINDING_NAMES = {"jsonrpc": "JSON-RPC", "grpc": "gRPC", "rest": "REST"}
_RUNNER_NEEDS = {
    "webhook_endpoint": "to receive webhooks",
    "concurrent_streams": "to hold several streams open at once",
    "stream_disconnect": "to hang up on a stream",
    "auth_credentials": "credentials for the agent",
    "header_inspection": "to see the reply's HTTP headers",
    "concurrent_requests": "to have several requests in flight",
    "live_stream": "to hold a two-way live exchange",
}


@dataclass(frozen=True)
class Citation:
    """A section of A2A's specification, with its address on the web."""

    number: str
    title: str
    url: str
    edition: str
    """`v1.0.1`, or `1.1 (draft)`."""


def cite(spec_ref: str, model: Model | None = None) -> Citation | None:
    """Return the section that a `spec_ref` or a section number names, if there is one."""
    model = model or built_in_model()
    section = model.sections.find(spec_ref)
    if section is None:
        return None
    return Citation(section.number, section.title, model.section_url(section), _edition(model))


def citation(test: Test) -> Citation | None:
    """Return the section that a test cites, in the version of A2A that the test is for."""
    return cite(test.spec_ref or "", test.scenario.model)


def _edition(model: Model | None) -> str:
    model = model or built_in_model()
    return f"{model.version} (draft)" if model.draft else model.ref


@dataclass(frozen=True)
class DiagnosticEntry:
    """A lint finding, with its file and line."""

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
    """One of A2A's requirements."""

    id: str
    section: str
    level: str
    summary: str
    is_draft: bool
    """Whether it comes from the draft of A2A's next version."""

    @classmethod
    def of(cls, each: Requirement) -> "RequirementEntry":
        return cls(each.id, each.section, each.level, each.summary, each.is_draft)


@dataclass(frozen=True)
class Entry:
    """One test, as the catalogue shows it and catalogue.json holds it."""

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
    """The edition of A2A that the test is read against."""
    requirements: list[RequirementEntry]
    """The requirements that the test's tags name."""
    checks: list[RequirementEntry]
    """The requirements whose breach the test would notice, its likeliest subject first."""
    claims: list[RequirementEntry]
    """The tagged requirements for which A2A's rules cannot tell whether the test checks them."""
    origin: str | None
    conditions: list[str]
    agent_needs: list[str]
    runner_needs: list[str]
    steps: list[StepEntry]
    assertions: list[Clause]
    broken: bool
    caveats: list[str]
    """Why the test does not run, or why its English leaves something out."""
    findings: list[DiagnosticEntry]
    """The test's own lint findings, errors first."""
    refusal: DiagnosticEntry | None
    """The error elsewhere in the test's file for which runners refuse the whole file."""
    file: str
    line: int
    source: str

    @property
    def unchecked(self) -> list[RequirementEntry]:
        """The tagged requirements that the test does not check."""
        return [each for each in self.requirements if each not in self.checks + self.claims]


def entry_of(test: Test, file: str, health: Health, audit: Audit | None = None) -> Entry:
    """Describe a test. `file` is the name to show. Without an audit, it checks no requirement."""
    scenario, source = test.scenario, _source(test)
    is_vast = _expanded_size(test) > _ALWAYS_ALLOWED + _MOST_GROWTH * len(source)
    cause = health.refusals.get(test.file)
    refusal = cause if cause and cause.test is not test else None
    caveats = list(_caveats(test, health, refusal))
    findings = sorted(health.diagnostics[test], key=lambda each: each.severity != "error")
    if is_vast:
        caveats.append(
            "Its aliases expand to more than a page can show, so only its source is given."
        )
    last = [
        *(assertion_clause(check, scenario) for check in scenario.final_checks if not is_vast),
        *(each.clause for each in caveats_of(test) if each.path[:1] == ("assertions",)),
    ]
    named = dict.fromkeys(each.original for each in tagged(test.tags, test.version))
    checked = [audit.version.requirements[name] for name in audit.checked] if audit else []
    others = (each for each in named if each not in checked)
    claimed = [each for each in others if audit and audit.verdict(each.id).result == "unknown"]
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
        edition=_edition(scenario.model),
        requirements=list(map(RequirementEntry.of, named)),
        checks=list(map(RequirementEntry.of, checked)),
        claims=list(map(RequirementEntry.of, claimed)),
        origin=test.data.get("origin"),
        conditions=_conditions(test),
        agent_needs=_agent_needs(test),
        runner_needs=_runner_needs(test),
        steps=[] if is_vast else step_entries(test),
        assertions=last,
        broken=health.is_broken(test),
        caveats=caveats,
        findings=[DiagnosticEntry.of(each, file) for each in findings],
        refusal=DiagnosticEntry.of(refusal, file) if refusal else None,
        file=file,
        line=test.line(),
        source=source,
    )


def _caveats(test: Test, health: Health, cause: LocatedDiagnostic | None) -> Iterator[str]:
    if test.file in health.forgotten:
        yield "No manifest includes its file, so a runner never loads it."
    if cause:
        place = f"line {cause.line}{f', in {one_line(cause.test.id)}' if cause.test else ''}"
        yield f"Runners refuse its whole file, for an error on {place}: {one_line(cause.message)}."
    if test.damaged:
        yield "Parts of it are missing or invalid, and the steps below leave those out."
    elif any(each.fix for each in test.diagnostics):
        yield (
            "The steps below read its old forms and slips as what they seem to mean; the source "
            "shows what is written."
        )


def _expanded_size(test: Test) -> int:
    """Estimate how many characters a test's keys and texts have, with its aliases expanded."""
    return sum(
        len(str(path[-1:])) + (len(item) if isinstance(item, str) else 0)
        for path, item in descendants(test.written)
    )


def _source(test: Test) -> str:
    """Return the test's own text, from its dash to the comment on its last line."""
    document = test.file.document
    start, end = document.extent(test.at)
    first, last = document.line(start).start, document.line(max(start, end - 1)).end
    lead = document.text[first:start] if start - first < _LONGEST_INDENT else ""
    if lead.strip() not in ("", "-"):
        lead = ""
    if re.match(r"[ \t]*#", document.text[end : end + _LONGEST_INDENT]):
        end = max(end, last)
    return dedent(re.sub(r"\r\n?", "\n", lead + document.text[start:end])).rstrip()


def _versions(test: Test) -> str:
    low, high = test.min_version, test.max_version
    if any(test.is_for(each) and not test.runs_at(each) for each in (FIRST_VERSION, DRAFT_VERSION)):
        bound = f"A2A {test.file.data['spec_version']} or earlier, as its file says"
        return f"A2A {low} or later, and {bound}" if low else bound
    if low and high:
        return f"A2A {low} only" if low == high else f"A2A {low} to {high}"
    if low or high:
        return f"A2A {low} or later" if low else f"A2A {high} or earlier"
    return "any version of A2A"


def _conditions(test: Test) -> list[str]:
    names = [BINDING_NAMES[name] for name in bindings_for(test)]
    where = "any binding" if len(names) == len(TRANSPORTS) else listed(names, "or") or "no binding"
    found, given = [f"On {where}, at {_versions(test)}"], test.preconditions
    for name, wanted in test.capabilities.items():
        if isinstance(wanted, bool):
            verb = "declares" if wanted else "does not declare"
            found.append(f"If the card {verb} {literal(name)}")
        else:
            found.append(f"If the card declares {literal(name)} as {value(wanted)}")
    if "authentication" in given:
        verb = "requires" if given["authentication"] else "does not require"
        found.append(f"If the card {verb} authentication")
    lists = {
        "the skill": [skill["id"] for skill in given.get("skills", ()) if "id" in skill],
        "the extension": given.get("extensions", ()),
        "A2A version": given.get("protocol_versions", ()),
    }
    found += [f"If the card lists {noun} {literal(n)}" for noun, ns in lists.items() for n in ns]
    if "description" in given:
        found.append(f"In the author's words: {one_line(given['description'])}")
    return found


def _agent_needs(test: Test) -> list[str]:
    return [
        f"{literal(name)}: it {BEHAVIORS[name]}"
        if name in BEHAVIORS
        else f"{literal(name)}, which is not a standard behaviour"
        for name in test.behaviors
    ]


def _runner_needs(test: Test) -> list[str]:
    found = [f"{_RUNNER_NEEDS[name]} ({literal(name)})" for name in test.requirements]
    for reference in dict.fromkeys(use.reference for use in test.scenario.scope.uses):
        if reference.scope == "env":
            found.append(f"the environment variable {literal(reference.name)}")
        elif reference.scope is None and reference.name in RUNNER_VARIABLES:
            found.append(f"a value for {literal(reference)}")
        elif reference.scope is None and reference.name in test.file.variables:
            given = show(test.file.variables[reference.name], 200)
            found.append(f"{literal(reference)}, which the corpus sets to {literal(given)}")
    return [text[0].upper() + text[1:] for text in found]
