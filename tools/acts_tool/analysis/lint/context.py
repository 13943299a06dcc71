"""What a rule is given about a test, and the decorators that tie a function to its rules."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from acts_tool.analysis.checked import Audit
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.settings import Forbidden
from acts_tool.core.values import Json
from acts_tool.language.behaviors import known_behaviors
from acts_tool.language.forecast import Forecast, forecasts
from acts_tool.language.model import File, Test
from acts_tool.language.prediction_conflicts import Comparison, comparisons
from acts_tool.language.reply_checks import ExpectedError, expected_error
from acts_tool.language.steps import RequestStep
from acts_tool.protocol.behavior import Behavior
from acts_tool.protocol.model import Model, model_for
from acts_tool.protocol.statements import Refusal

T = TypeVar("T")


class Environment(NamedTuple):
    """What the analysis of a file depends on, beside the file and its corpus's variables."""

    models: tuple[Model, ...]
    """The imported ones."""
    forbid: tuple[Forbidden, ...]
    knows_variables: bool
    """False if some file of the corpus could not be read."""
    declared_behaviors: list[Json]
    """The entries of the corpus's `sut-behaviors.yaml`. Each has a `prefix`."""


class Context:
    """One test as the rules see it. Each analysis of it is made on first use."""

    def __init__(
        self, test: Test, environment: Environment, misread: frozenset[int] = frozenset()
    ) -> None:
        self.test, self.environment, self._misread = test, environment, misread
        self.model = model_for(test.version, environment.models)
        """None if there is none for the test's version, which leaves the language checks."""
        self.scenario = test.scenario_with(self.model)
        self._shared: dict[object, Any] = {}

    def once(self, compute: Callable[["Context"], T]) -> T:
        """Return `compute(self)`, which is worked out only for the first rule that asks."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        result: T = self._shared[compute]
        return result

    @cached_property
    def behaviors(self) -> Mapping[str, Behavior]:
        return known_behaviors(self.environment.declared_behaviors)

    @cached_property
    def forecasts(self) -> dict[int, Forecast]:
        """The prediction for each step that A2A's rules can follow, by its index."""
        return forecasts(self.test, self.scenario, self.behaviors, misread=self._misread)

    @cached_property
    def audit(self) -> Audit:
        """The analysis of which faults of an agent the test would notice."""
        return Audit(self.test, self.behaviors, self.scenario, self.forecasts)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [c for each in self.forecasts.values() for c in comparisons(each)]

    @cached_property
    def expected_errors(self) -> dict[int, ExpectedError]:
        """The error that each step accepts, by the index of the step."""
        steps = (step for step in self.scenario.requests if step.outcome.accepts_error)
        return {s.index: expected_error(self.scenario, s, self.test.transports) for s in steps}

    def causes(self, step: RequestStep) -> list[Refusal]:
        """Return the reasons why an agent must refuse a step."""
        return self.forecasts[step.index].causes if step.index in self.forecasts else []


OnTest: TypeAlias = Callable[[Context], Iterable[Diagnostic]]
OnFile: TypeAlias = Callable[[File, Environment], Iterable[Diagnostic]]


class Finder(NamedTuple):
    """A function that checks one test, with the rules that it reports."""

    rules: tuple[Rule, ...]
    find: OnTest
    infers: bool


class FileFinder(NamedTuple):
    """A function that checks a file outside its tests, with the rules that it reports."""

    rules: tuple[Rule, ...]
    find: OnFile


def finds(*rules: Rule, infers: bool = False) -> Callable[[OnTest], Finder]:
    """Run the function on each test.

    One that `infers` reasons from what the test lacks. Where the test is broken, that would only
    echo the break, so there its diagnostics are dropped.
    """
    return lambda function: Finder(rules, function, infers)


def finds_in_file(*rules: Rule) -> Callable[[OnFile], FileFinder]:
    """Run the function on each file, for what stands outside its tests."""
    return lambda function: FileFinder(rules, function)
