"""ACTS reports from any runner, read into one result for each test and binding."""

import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.schemas import first_schema_error, read_json
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.urls import without_credentials
from acts_tool.core.values import Json, as_text, child, grouped, list_at, text_at
from acts_tool.core.wording import code, first_few, letters
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.steps import Raw
from acts_tool.language.vocabulary import LEVELS, RESULT_COUNTS
from acts_tool.protocol.operations import TRANSPORTS

BINDING_NAMES = {"jsonrpc": "JSON-RPC", "grpc": "gRPC", "rest": "HTTP+JSON"}
FAILURES = ("fail", "error")
_SEVERITY = ("skip", "pass", "error", "fail")
_BINDING_BY_SPELLING = {letters(s): key for key, name in BINDING_NAMES.items() for s in (key, name)}
_MOST_NAMED = 5
# A URL with a user or a query, up to any punctuation that follows it in a sentence.
_URL_WITH_SECRET = re.compile(r'\b\w{2,20}://[^\s"@?]{0,2000}[@?](?:[^\s"]*[\w=])?')

_Instance = tuple[str, str | None]
"""One running copy of an agent: the name of its report, and the `configuration`."""
_Traits = set[tuple[str, bool]]
"""What a card declares or lacks, such as ("streaming", False)."""


def binding_name(binding: str) -> str:
    """Return a binding's name for display, such as `JSON-RPC`. A custom one stays as it is."""
    return BINDING_NAMES.get(binding, binding)


class Report:
    """A document that grammar/report.schema.json accepts, and the name of its file.

    Raises ToolError for any other document, or one that contradicts itself.
    """

    def __init__(self, name: str, data: Json) -> None:
        if not isinstance(data, dict) or "acts_version" not in data:
            raise ToolError(
                f"{name} is not an ACTS report: it has no `acts_version`. Other results, such "
                "as those of an interoperability run, say nothing about an ACTS corpus"
            )
        if departure := first_schema_error(data, "report"):
            raise ToolError(f"{name} is not a valid ACTS report: {departure}")
        self.name, self.data = name, _publishable(data)
        self.results = [result for suite in self.data["suites"] for result in suite["tests"]]
        written: str = self.data["transport"]
        self.binding = _BINDING_BY_SPELLING.get(letters(written), written)
        """`jsonrpc`, `grpc` or `rest`, however the report spells it, or a custom binding."""
        if not self.results:
            raise ToolError(f"{name} holds no result")
        counts = Counter((each["id"], each.get("configuration") or None) for each in self.results)
        self.refuse("counts tests twice", [code(key[0]) for key in counts if counts[key] > 1])
        passes = [result for result in self.results if result["result"] == "pass"]
        contradicted = [code(result["id"]) for result in passes if _shows_failure(result)]
        self.refuse("passes tests that have a failed step or a `failure`", contradicted)
        idle = [r for r in passes if {step["result"] for step in list_at(r, "steps")} == {"skip"}]
        self.refuse("passes tests whose steps were all skipped", [code(r["id"]) for r in idle])

    def refuse(self, problem: str, cases: list[str]) -> None:
        """Raise ToolError if there is any case of a problem, and name the first few."""
        if cases:
            lines = "".join(f"\n  {case}" for case in first_few(cases, _MOST_NAMED, "and {} more"))
            raise ToolError(f"{self.name} {problem}{'' if problem.endswith('?') else ':'}{lines}")

    def says(self, key: str) -> str | None:
        """Return the text under a key of `environment`, or None if it is blank or absent."""
        return text_at(self.data, "environment", key).strip() or None

    def wrong_totals(self) -> list[str]:
        """Describe each number in the summary that the tests do not give."""
        summary = self.data["summary"]
        places = [("summary", summary, tally(self.results))]
        for level, counts in tally_by_level(self.results).items():
            places.append((f"summary.by_level.{level}", summary["by_level"][level], counts))
        return [
            f"`{place}.{key}` is {said[key]}, but its tests give {count}"
            for place, said, counts in places
            for key, count in counts.items()
            if said[key] != count
        ]


class Attempt(NamedTuple):
    """One report's result for one test."""

    report: Report
    result: Json
    outcome: str
    instance: _Instance


class Run:
    """The reports of one agent on one binding, combined. The first says what ran against what."""

    def __init__(self, reports: Sequence[Report], tests: Mapping[str, Test]) -> None:
        self.reports, first = reports, reports[0]
        self.name, self.binding, self.says = first.name, first.binding, first.says
        self.version = ".".join(first.data["spec_version"].split(".")[:2])
        """The version of A2A that was run, as Major.Minor."""
        self.tests = tests
        """The corpus's tests by id, where the corpus is known."""
        every = (
            Attempt(report, each, each["result"], (report.name, each.get("configuration") or None))
            for report in reports
            for each in report.results
        )
        self.attempts = grouped(every, lambda attempt: attempt.result["id"])
        """Every reported result, by test id."""

    def coordinates(self) -> dict[str, str | None]:
        """Return what ran against what, by label. None stands for what the report does not say."""
        data, commit = self.reports[0].data, self.says("runner_commit")
        runner = self.says("runner"), self.says("runner_version"), commit and commit[:12]
        return {
            "implementation": f"{data['sdk']['name']} {data['sdk']['version']}",
            "binding": binding_name(self.binding),
            "A2A version": self.version,
            "runner": " ".join(filter(None, runner)) or None,
            "corpus commit": self.says("corpus_commit"),
            "corpus digest": self.says("corpus_digest"),
            "selection": self.says("selection"),
            "endpoint mode": self.says("endpoint_mode"),
            "time": data["generated_at"],
        }

    def applies(self, test: Test) -> bool:
        """Whether a test can run at this run's version and on its binding."""
        bindings = bindings_for(test)
        is_custom = self.binding not in TRANSPORTS
        fits = len(bindings) == len(TRANSPORTS) if is_custom else self.binding in bindings
        return fits and test.runs_at(self.version)

    @cached_property
    def _cards(self) -> dict[_Instance, _Traits]:
        """The traits of each instance's card, as the preconditions of tests that ran show them.

        A report that shows a trait both ways has merged instances, and tells nothing of any one.
        """
        cards: dict[_Instance, _Traits] = defaultdict(set)
        for name, test in self.tests.items():
            for attempt in self.attempts.get(name, ()):
                if attempt.outcome in ("pass", "fail"):
                    cards[attempt.instance] |= _preconditions(test)
        for card in cards.values():
            if any((trait, not value) in card for trait, value in card):
                card.clear()
        return cards

    def counted_attempts(self, name: str) -> list[Attempt]:
        """Return a test's attempts, less those on an instance that had to refuse its requests.

        If every instance had to, all attempts count.
        """
        attempts = self.attempts[name]
        if len(attempts) == 1 or name not in self.tests:
            return attempts
        obstacles = _obstacles(self.tests[name])
        suited = [a for a in attempts if obstacles.isdisjoint(self._cards[a.instance])]
        return suited or attempts

    @cached_property
    def results(self) -> dict[str, Json]:
        """One result for each test. Another attempt can settle a skip, but not undo a failure."""
        return {
            name: max((attempt.result for attempt in self.counted_attempts(name)), key=_severity)
            for name in self.attempts
        }

    @cached_property
    def outcomes(self) -> dict[str, str]:
        """`pass`, `fail`, `skip` or `error`, by test id."""
        return {name: result["result"] for name, result in self.results.items()}

    @cached_property
    def configurations(self) -> dict[str, str]:
        """The configuration of each test whose result is not from the default instance, by id.

        The default instance is the one that is seen to lack the fewest capabilities, and to ask for
        no credentials.
        """

        def restrictions(report: Report) -> int:
            card = self._cards[report.name, None]
            return sum(value == (trait == "authentication") for trait, value in card)

        default, found = min(self.reports, key=restrictions), {}
        for name, result in self.results.items():
            ran = [each.report for each in self.counted_attempts(name) if each.outcome != "skip"]
            needs = _preconditions(self.tests[name]) if name in self.tests else set()
            is_elsewhere = ran and all(report is not default for report in ran)
            if result.get("configuration"):
                found[name] = result["configuration"]
            elif is_elsewhere and not needs <= self._cards[default.name, None]:
                found[name] = f"that of {Path(ran[0].name).name}"
        return found


def _severity(result: Json) -> tuple[int, bool]:
    return _SEVERITY.index(result["result"]), not result.get("configuration")


def _preconditions(test: Test) -> _Traits:
    wanted = test.capabilities | {"authentication": test.preconditions.get("authentication")}
    return {(name, value) for name, value in wanted.items() if isinstance(value, bool)}


def _obstacles(test: Test) -> _Traits:
    """Return the traits of a card under which an agent must refuse the test's requests."""
    steps = test.scenario.requests
    found = {(step.call.facts.capability, False) for step in steps if step.call.facts.capability}
    # No runner adds credentials to a raw step.
    if any(isinstance(step, Raw) and step.call.operation != "get_agent_card" for step in steps):
        found.add(("authentication", True))
    return found - _preconditions(test)


def runs_of(reports: Iterable[Report], tests: Mapping[str, Test] | None = None) -> list[Run]:
    """Combine the reports of each binding. A2A's own bindings come first."""
    groups = dict.fromkeys(TRANSPORTS) | grouped(reports, lambda report: report.binding)
    return [Run(group, tests or {}) for group in groups.values() if group]


def read_runs(path: Path) -> list[Run]:
    """Read a file of reports into one run for each binding. Wrong totals only get a warning."""
    reports = read_reports(path)
    for report in reports:
        if wrong := report.wrong_totals():
            message = f"{report.name} has wrong totals: {wrong[0]}; its tests are what counts"
            warnings.warn(message, ToolWarning, stacklevel=1)
    return runs_of(reports)


def read_reports(path: Path) -> list[Report]:
    """Read one report, or the several that `run --format json` prints."""
    name, data = Disk().display(path), read_json(Disk(), path)
    if child(data, "kind") == "interop":
        raise ToolError(
            f"{name} is a report of `acts-tool interop`, not an ACTS report: it shows who "
            "can talk to whom, and says nothing about an ACTS corpus"
        )
    try:
        return [Report(name, document) for document in list_at(data, "reports") or [data]]
    except RecursionError as error:
        raise ToolError(f"{name} is nested too deeply") from error


def _publishable(data: Json) -> Json:
    """Drop the passwords and queries of URLs, and write as text the numbers that JSON lacks."""
    if isinstance(data, dict):
        return {_publishable(key): _publishable(item) for key, item in data.items()}
    if isinstance(data, list):
        return list(map(_publishable, data))
    if isinstance(data, float) and not math.isfinite(data):
        return as_text(data)
    return _URL_WITH_SECRET.sub(_public_url, data) if isinstance(data, str) else data


def _public_url(url: re.Match[str]) -> str:
    return without_credentials(url[0]) + ("?…" if "?" in url[0] else "")


def _shows_failure(result: Json) -> bool:
    parts = (result, *list_at(result, "steps"))
    return any(part["result"] in FAILURES or part.get("failure") for part in parts)


def tally(results: Iterable[Json]) -> dict[str, int]:
    """Count results as a report's summary does: `total`, `passed`, `failed` and so on."""
    counts = Counter(result["result"] for result in results)
    return {"total": counts.total(), **{name: counts[key] for key, name in RESULT_COUNTS.items()}}


def tally_by_level(results: list[Json]) -> dict[str, dict[str, int]]:
    return {level: tally(r for r in results if r["level"] == level) for level in LEVELS}


def is_same_commit(left: str, right: str) -> bool:
    """Whether two SHAs name one commit. Either may be abbreviated."""
    short, full = sorted((left.lower(), right.lower()), key=len)
    return bool(re.fullmatch("[0-9a-f]{7,}", short)) and full.startswith(short)
