"""How a test ended. All text in a result is masked already."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from acts_tool.core.values import Json, KeyPath, grouped, show
from acts_tool.language.known import Known, KnownFailure
from acts_tool.language.model import Test
from acts_tool.live.client.errors import BadReply, CannotCarry, ClientError, OverLimit, ReplyTimeout
from acts_tool.protocol.statements import Violation

PASS, FAIL, SKIP, ERROR = "pass", "fail", "skip", "error"
KNOWN, STALE = "known", "stale"

StepResult = tuple[str, str, float]
"""A step's id, its result, and the seconds that it took."""
Transcript = tuple[str, list[str]]
"""A step's id, and one exchange as lines that start with `>` if sent and `<` if received."""

_NO_VALUE = object()
_INCIDENTAL = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z?|^\d+ ms$", re.IGNORECASE
)
"""Ids and times, which differ each time that the same thing goes wrong."""


@dataclass(eq=False)
class Problem(Exception):
    """What ends a test: the agent's wrong answer (FAIL), the runner's trouble (ERROR), or SKIP."""

    result: str
    message: str
    at: KeyPath = ()
    """The place in the test."""
    expected: str | None = None
    actual: str | None = None
    path: str | None = None
    """The place in the reply."""
    step_id: str | None = None
    value: Json = _NO_VALUE
    """What the agent sent. `finish` appends it to `actual`."""
    cause: str | None = None
    """What all failures with this cause share. By default, the message, both values and `asked`."""
    asked: str = ""
    """The operation and the names of its params."""
    is_late: bool = False
    """Whether the step failed because it stopped waiting."""

    def finish(self, hide: Callable[[Json], Json], masked: Callable[[str, int], str]) -> None:
        """Write `value` into `actual`, and make all text safe to show: masked first, then cut."""
        if self.value is not _NO_VALUE:
            self.actual = ": ".join(filter(None, (self.actual, show(hide(self.value), 2**31))))
        self.message, self.value = masked(self.message, 2000), _NO_VALUE
        self.expected, self.actual, self.path = (
            text and masked(text, 1000) for text in (self.expected, self.actual, self.path)
        )


def problem_of(error: ClientError) -> Problem:
    """Return how a client's error ends a test. Our clock and our limits never fail an agent."""
    if isinstance(error, ReplyTimeout):
        return Problem(ERROR, f"{error}; `--timeout` waits longer", cause="timeout")
    blame = FAIL if isinstance(error, BadReply) and not isinstance(error, OverLimit) else ERROR
    return Problem(SKIP if isinstance(error, CannotCarry) else blame, str(error))


@dataclass(frozen=True)
class Result:
    """How one test ended on one binding."""

    test: Test = field(repr=False)  # it leads to the whole corpus, and asyncio.run takes a repr
    binding: str
    problem: Problem | None = None
    seconds: float = 0
    steps: list[StepResult] = field(default_factory=list)
    transcripts: list[Transcript] = field(default_factory=list)
    violations: list[tuple[str, Violation]] = field(default_factory=list)
    """Each requirement of A2A that a reply broke, with its step's id. They change no result."""
    configuration: str | None = None
    """The reference agent's profile, unless that is its default."""
    known: KnownFailure | None = None
    """Set if the agent is expected to fail this test."""

    @property
    def result(self) -> str:
        return self.problem.result if self.problem else PASS

    @property
    def verdict(self) -> str:
        """The result, but KNOWN where a known failure fails, and STALE where it passes."""
        against_known = {FAIL: KNOWN, PASS: STALE} if self.known else {}
        return against_known.get(self.result, self.result)

    @property
    def is_as_expected(self) -> bool:
        return self.verdict in (PASS, SKIP, KNOWN)

    @property
    def details(self) -> list[str]:
        """What went wrong and where, in a few lines."""
        if not (problem := self.problem):
            return []
        step = f"step {problem.step_id}: " if problem.step_id else ""
        lines = [f"{self.test.file.name}:{self.test.line(problem.at)}: {step}{problem.message}"]
        compared = {"expected:": problem.expected, "actual:": problem.actual}
        return lines + [f"{label:10}{text}" for label, text in compared.items() if text]

    @property
    def evidence(self) -> list[Transcript]:
        """The exchanges of the step that went wrong; if it made none, the last one before it."""
        step_id = self.problem.step_id if self.problem else None
        own = [(name, lines) for name, lines in self.transcripts if name == step_id]
        return own or self.transcripts[-1:]


@dataclass(frozen=True)
class Run:
    """The results of all tests on one agent."""

    results: list[Result]
    sdk: dict[str, str]
    """What was tested, as a report's `sdk`."""
    endpoint_mode: str
    is_unscripted: bool = False
    """Whether the agent was found not to know the `tck-` behaviours."""

    def by_binding(self) -> dict[str, list[Result]]:
        return grouped(self.results, lambda result: result.binding)

    def by_requirement(self) -> list[tuple[Violation, list[Result]]]:
        """Return the gravest violation of each broken requirement, with all that break it."""
        found = ((each, result) for result in self.results for _, each in result.violations)
        rows = []
        for group in grouped(found, lambda pair: pair[0].requirement).values():
            violations, results = zip(*group, strict=True)
            rows.append((min(violations, key=lambda each: each.is_warning), list(results)))
        return rows

    def with_known(self, known: Known) -> "Run":
        """Return the run with each result marked that is a known failure."""
        marks = (replace(r, known=known.get((r.test.id, r.binding), r.known)) for r in self.results)
        return replace(self, results=list(marks))


def by_cause(results: list[Result]) -> list[list[Result]]:
    """Group all results but plain passes by their cause, with the unexpected ones first."""
    groups = grouped((each for each in results if each.verdict != PASS), _cause)
    return sorted(groups.values(), key=lambda group: group[0].is_as_expected)


def _cause(result: Result) -> Hashable:
    problem = result.problem
    if problem is None or result.verdict == KNOWN:
        return result.result, result.known
    symptom = [problem.message, problem.expected, problem.actual, problem.asked]
    told = [problem.cause] if problem.cause else symptom
    return problem.result, *(_INCIDENTAL.sub("", text or "") for text in told)
