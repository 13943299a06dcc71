"""What a rule is given about a test, and the decorators that tie a function to its rules."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from acts_tool.analysis.checked import Audit
from acts_tool.core.diagnostics import Diagnostic, Related, Rule
from acts_tool.core.settings import Forbidden
from acts_tool.core.values import Json
from acts_tool.language.behaviors import known_behaviors
from acts_tool.language.forecast import Forecast, forecasts
from acts_tool.language.model import File, Test
from acts_tool.language.prediction_conflicts import Comparison, comparisons
from acts_tool.language.reply_checks import ExpectedError, expected_error
from acts_tool.language.steps import RequestStep
from acts_tool.protocol.model import Model, model_for
from acts_tool.protocol.requirements import tagged
from acts_tool.protocol.statements import Refusal, Statement


class Environment(NamedTuple):
    """What the analysis of a file depends on, beside the file and its corpus's variables."""

    models: tuple[Model, ...]
    """The models of A2A that the user imported."""
    forbid: tuple[Forbidden, ...]
    knows_variables: bool
    """False if some file of the corpus could not be read."""
    declared_behaviors: list[Json]
    """The entries of the corpus's `sut-behaviors.yaml`. Each has a `prefix`."""


class Exchange(NamedTuple):
    """A step that sends a request, with the errors that it accepts and those that are due."""

    step: RequestStep
    expected: ExpectedError
    """The errors that the step accepts; none if it accepts only success."""
    forecast: Forecast | None
    """None if A2A's rules cannot follow the step."""
    causes: list[Refusal]
    """The reasons why an agent must refuse the request."""


class Context:
    """One test as the rules see it. Each analysis of it is made on first use."""

    def __init__(
        self, test: Test, environment: Environment, misread: frozenset[int] = frozenset()
    ) -> None:
        self.test, self.environment, self._misread = test, environment, misread
        self.model = model_for(test.version, environment.models)
        """None if there is none for the test's version, which leaves the language checks."""
        self.scenario = test.scenario_with(self.model)
        self.behaviors = known_behaviors(environment.declared_behaviors)
        self.tagged = tagged(test.tags)
        """The requirements of A2A that the test's tags name."""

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
    def exchanges(self) -> list[Exchange]:
        found = []
        for step in self.scenario.requests:
            expected = expected_error(self.scenario, step, self.test.transports)
            forecast = self.forecasts.get(step.index)
            found.append(Exchange(step, expected, forecast, forecast.causes if forecast else []))
        return found

    @cached_property
    def error_exchanges(self) -> list[Exchange]:
        """The exchanges whose step accepts an error, unless it is about refused credentials."""
        may_fail = (each for each in self.exchanges if each.step.outcome.accepts_error)
        return [each for each in may_fail if not each.step.outcome.names_refusal]


def resting_on(statement: Statement, found: Diagnostic) -> Diagnostic:
    """Give a diagnostic the requirement behind a forecast, and the earlier step that decides it."""
    if cause := statement.cause:
        pointer = Related(("steps", cause.index, "id"), f"{cause.name} decides this")
        found = replace(found, related=(pointer,))
    return replace(found, requirement=statement.requirement)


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
