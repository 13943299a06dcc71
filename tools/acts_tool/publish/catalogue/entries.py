"""Everything that the catalogue and `show` say about one test."""

import re
from collections.abc import Iterator
from textwrap import dedent

from acts_tool.analysis.checked import Audit
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.analysis.lint.health import Health
from acts_tool.core.assertions.describe import Clause
from acts_tool.core.values import Json, descendants, show
from acts_tool.core.wording import LINE_BREAK, listed, one_line
from acts_tool.language import filters
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.steps import errors_named_by
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import Model, Section, built_in_model
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.requirements import Requirement, tagged
from acts_tool.publish.catalogue import english
from acts_tool.publish.catalogue.english import caveats_of, literal, value, with_backticks

# YAML aliases can make a few lines stand for gigabytes.
_MOST_GROWTH, _ALWAYS_ALLOWED = 20, 100_000
_TOO_VAST = "Its aliases expand to more than a page can show, so only its source is given."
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


class Citation:
    """A section of A2A's specification, with its address on the web."""

    def __init__(self, section: Section, model: Model) -> None:
        self.number, self.title = section.number, section.title
        self.url, self.edition = model.section_url(section), _edition(model)


def cite(spec_ref: str | None, model: Model | None = None) -> Citation | None:
    """Return the section that a `spec_ref` or a section number names, if there is one."""
    model = model or built_in_model()
    section = model.sections.find(spec_ref or "")
    return Citation(section, model) if section else None


def _edition(model: Model) -> str:
    return f"{model.version} (draft)" if model.draft else model.ref


class DiagnosticEntry:
    def __init__(self, found: LocatedDiagnostic, file: str) -> None:
        self.rule, self.severity = found.rule.name, found.severity
        self.message, self.help = found.message, found.help
        self.file, self.line = file, found.line


class Entry:
    """One test, as the catalogue shows it. Each attribute is a key of its JSON."""

    def __init__(self, test: Test, file: str, health: Health, audit: Audit | None = None) -> None:
        """`file` is the name to show. Without an audit, the test checks no requirement."""
        self.id, self.name, self.description = test.id, test.name, test.description.strip()
        self.suite, self.level, self.tags = test.suite.id, test.level, test.tags
        self.transports = bindings_for(test)
        self.min_spec_version, self.max_spec_version = test.min_version, test.max_version
        self.operations = filters.operations_of(test)
        self.behaviors = test.behaviors
        self.capabilities = filters.capabilities_of(test)
        self.errors = [error.name for error in errors_named_by(test.scenario.checks)]
        self.spec_ref, self.section = test.spec_ref, cite(test.spec_ref, test.scenario.model)
        self.edition = _edition(test.scenario.model or built_in_model())
        """The edition of A2A that the test is read against."""
        self.requirements = list(dict.fromkeys(r.original for r in tagged(test.tags, test.version)))
        """The requirements that the test's tags name."""
        self.checks = [audit.version.requirements[name] for name in audit.checked] if audit else []
        """The requirements whose breach the test would notice, its likeliest subject first."""
        others = (each for each in self.requirements if each not in self.checks)
        self.claims = [r for r in others if audit and audit.verdict(r.id).result == "unknown"]
        """The tagged requirements for which A2A's rules cannot tell if the test checks them."""
        self.origin: str | None = test.data.get("origin")
        self.conditions = _conditions(test)
        self.agent_needs = list(map(_agent_need, test.behaviors))
        self.runner_needs = _runner_needs(test)

        source = _source(test)
        is_vast = _is_vast(test, source)
        self.steps = [] if is_vast else english.step_entries(test)
        last = () if is_vast else test.scenario.final_checks
        self.assertions = [english.assertion_clause(check, test.scenario) for check in last]
        self.assertions += [c.clause for c in caveats_of(test) if c.path[:1] == ("assertions",)]

        cause = health.refusals.get(test.file)
        refusal = cause if cause and cause.test is not test else None
        self.broken = health.is_broken(test)
        self.caveats = list(_caveats(test, health, refusal))
        """Why the test does not run, or why its English leaves something out."""
        self.caveats += [_TOO_VAST] if is_vast else []
        errors_first = sorted(health.diagnostics[test], key=lambda each: each.severity != "error")
        self.findings = [DiagnosticEntry(each, file) for each in errors_first]
        self.refusal = DiagnosticEntry(refusal, file) if refusal else None
        """The error elsewhere in the test's file for which runners refuse the whole file."""
        self.file, self.line, self.source = file, test.line(), source

    @property
    def unchecked(self) -> list[Requirement]:
        """The tagged requirements that the test does not check."""
        return [each for each in self.requirements if each not in self.checks + self.claims]

    def as_json(self) -> Json:
        """Return the entry as JSON, with backticks around the literals in its sentences."""
        data = to_json(self)
        for key in ("conditions", "agent_needs", "runner_needs"):
            data[key] = list(map(with_backticks, data[key]))
        return data


def to_json(data: object) -> Json:
    """Return any of the catalogue's facts as JSON. An object becomes a map of its attributes."""
    match data:
        case str() | int() | float() | None:
            return data
        case list():
            return list(map(to_json, data))
        case dict():
            return {key: to_json(item) for key, item in data.items()}
        case Clause(text, parts):
            return {"text": with_backticks(text), "parts": list(map(to_json, parts))}
        case Requirement():
            return {k: getattr(data, k) for k in ("id", "section", "level", "summary", "is_draft")}
    return to_json(vars(data))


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


def _is_vast(test: Test, source: str) -> bool:
    """Whether a test's aliases make its keys and texts far longer than its source."""
    values = descendants(test.written) if "*" in source else ()
    size = sum(len(str(path[-1:])) + (len(v) if isinstance(v, str) else 0) for path, v in values)
    return size > _ALWAYS_ALLOWED + _MOST_GROWTH * len(source)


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
    return dedent(LINE_BREAK.sub("\n", lead + document.text[start:end])).rstrip()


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


def _agent_need(behavior: str) -> str:
    if behavior in BEHAVIORS:
        return f"{literal(behavior)}: it {BEHAVIORS[behavior]}"
    return f"{literal(behavior)}, which is not a standard behaviour"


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
