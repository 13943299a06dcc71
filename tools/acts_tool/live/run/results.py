"""How a test ended. All text in a result is masked already."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from acts_tool.core.values import KeyPath
from acts_tool.language.model import Test
from acts_tool.live.client.errors import BadReply, CannotCarry, ClientError, OverLimit

PASS, FAIL, SKIP, ERROR = "pass", "fail", "skip", "error"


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
    gist: str | None = None
    """What in `actual` tells the cause, if not all of it does."""

    def mask(self, masked: Callable[[str, int], str]) -> None:
        self.message = masked(self.message, 2000)
        self.expected, self.actual, self.path = (
            text and masked(text, 1000) for text in (self.expected, self.actual, self.path)
        )


def problem_of(error: ClientError) -> Problem:
    blame = FAIL if isinstance(error, BadReply) and not isinstance(error, OverLimit) else ERROR
    return Problem(SKIP if isinstance(error, CannotCarry) else blame, str(error))


@dataclass(frozen=True)
class StepResult:
    id: str
    result: str
    seconds: float


@dataclass(frozen=True)
class Transcript:
    """One exchange, as lines that start with `>` if sent and `<` if received."""

    step_id: str
    lines: list[str]


class BrokenRule(NamedTuple):
    requirement: str
    message: str
    is_warning: bool
    step_id: str


class KnownFailure(NamedTuple):
    reason: str
    file: str


@dataclass(frozen=True)
class Result:
    test: Test = field(repr=False)  # it leads to the whole corpus, and asyncio.run takes a repr
    binding: str
    problem: Problem | None = None
    seconds: float = 0
    steps: list[StepResult] = field(default_factory=list)
    transcripts: list[Transcript] = field(default_factory=list)
    broken_rules: list[BrokenRule] = field(default_factory=list)
    """Of A2A, by any reply. They never change the result."""
    configuration: str | None = None
    """The reference agent's profile, unless that is its default."""
    known: KnownFailure | None = None
    """Set if the agent is expected to fail this test."""

    @property
    def result(self) -> str:
        return self.problem.result if self.problem else PASS

    @property
    def is_known_failure(self) -> bool:
        return self.known is not None and self.result == FAIL

    @property
    def is_unexpected_pass(self) -> bool:
        return self.known is not None and self.result == PASS

    @property
    def is_as_expected(self) -> bool:
        return self.result in (SKIP, PASS if self.known is None else FAIL)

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
        return [t for t in self.transcripts if t.step_id == step_id] or self.transcripts[-1:]


@dataclass(frozen=True)
class Run:
    results: list[Result]
    sdk: dict[str, str]
    """What was tested, as a report's `sdk`."""
    endpoint_mode: str
    is_unscripted: bool = False
    """Whether the agent was found not to know the `tck-` behaviours."""

    @property
    def has_verdict(self) -> bool:
        return any(result.result in (PASS, FAIL) for result in self.results)

    @property
    def is_as_expected(self) -> bool:
        return all(result.is_as_expected for result in self.results)

    def by_binding(self) -> dict[str, list[Result]]:
        grouped: dict[str, list[Result]] = {}
        for result in self.results:
            grouped.setdefault(result.binding, []).append(result)
        return grouped


Watcher = Callable[[int, str], AbstractContextManager[Callable[[], None]]]
"""Shows progress: given the number of jobs and a label, it provides what to call after each."""
