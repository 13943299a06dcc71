"""What a test means at one version of A2A: its steps, its checks and what its templates name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from acts_tool.core import expressions
from acts_tool.core.assertions.tree import bind
from acts_tool.core.expressions import ExpressionError, Reference
from acts_tool.core.values import MISSING, Json, KeyPath, canonical, dotted, grouped
from acts_tool.language.schema import SchemaViolation
from acts_tool.language.steps import Assert, BaseStep, Capture, Check, Request, Step, action_of
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import Model

UUID = Reference(None, "$uuid")
RUN_VERSION = Reference(None, "specVersion")

_DEEPEST = 20
_LONGEST = 1_000_000
_BEFORE_THE_REPLY = ("params", "raw", "a2a_version", "client_response", "repeat")


def is_from_runner(reference: Reference) -> bool:
    """Return whether the runner gives the value: its own variable, `$uuid` or `env.NAME`."""
    if reference.scope is None:
        return reference.name in RUNNER_VARIABLES or reference == UUID
    return reference.scope == "env"


class Resolver:
    """Fills in templates. It expands the corpus's variables, each once, and asks for all else.

    `outside` gives the value of a capture or of a runner's variable, or MISSING. What it gives
    beats a variable of the corpus. `unknown` gives what stands for a reference with no value.
    Raises ExpressionError for a variable that is malformed, needs itself or grows too large.
    """

    def __init__(
        self,
        variables: Mapping[str, str],
        outside: Callable[[Reference], Json],
        unknown: Callable[[Reference], Json] = str,
    ) -> None:
        self._variables, self._outside, self._unknown = variables, outside, unknown
        self._values: dict[str, Json] = {}
        self._open: list[str] = []

    def fill(self, value: Json) -> Json:
        """Return the value with its templates filled in."""
        return expressions.substitute(value, self.resolve)

    def resolve(self, reference: Reference) -> Json:
        if (value := self._outside(reference)) is not MISSING:
            return value
        if reference.scope is not None or reference.name not in self._variables:
            return self._unknown(reference)
        if reference.name not in self._values:
            self._values[reference.name] = self._expand(reference)
        return self._values[reference.name]

    def _expand(self, reference: Reference) -> Json:
        if reference.name in self._open:
            chain = [*self._open[self._open.index(reference.name) :], reference.name]
            message = f"{reference} has no value, since it needs itself: {' → '.join(chain)}"
            raise ExpressionError(message)
        if len(self._open) == _DEEPEST:
            raise ExpressionError(f"variables name each other over {_DEEPEST} levels deep")
        expressions.parse_template(self._variables[reference.name])
        self._open.append(reference.name)
        try:
            value = self.fill(self._variables[reference.name])
        finally:
            self._open.pop()
        if isinstance(value, str) and len(value) > _LONGEST:
            raise ExpressionError(f"{reference} is over the size limit of 1 MB")
        return value


class Origin(NamedTuple):
    """The step whose reply a reference reads."""

    step: Step
    capture: Capture | None
    """None for the whole reply."""


def origins_in(steps: Sequence[Step]) -> dict[Reference, Origin]:
    """Return the origin of each reply and capture. Of two steps with one id, the first counts."""
    origins: dict[Reference, Origin] = {}
    for step in reversed(steps):
        if not isinstance(step, Assert):
            origins[Reference(step.id, "response")] = Origin(step, None)
        for capture in step.captures:
            origins[Reference(step.id, capture.name)] = Origin(step, capture)
    return origins


class Use(NamedTuple):
    """One reference in a template, with its place."""

    at: KeyPath
    reference: Reference
    through: str | None = None
    """The variable that is written there, if the reference is in that variable's value."""


class Scope:
    """What is known of a test's references before it runs."""

    def __init__(
        self,
        steps: Sequence[Step],
        templates: Sequence[tuple[KeyPath, str]],
        variables: Mapping[str, str],
        version: str,
    ) -> None:
        self.steps, self.variables, self.version = steps, variables, version
        self.origins = origins_in(steps)
        self.uses = [use for at, text in templates for use in self._uses(at, text)]
        """Each reference that a run fills in."""
        self._known = self.resolver(lambda _: MISSING)

    def _uses(self, at: KeyPath, text: str) -> Iterator[Use]:
        for written in expressions.references(text):
            yield Use(at, written)
            reached, seen = [written], {written}
            for reference in reached:  # grows as it goes
                if reference.scope is None and not is_from_runner(reference):
                    for inner in expressions.references(self.variables.get(reference.name)):
                        if inner not in seen:
                            seen.add(inner)
                            reached.append(inner)
                            yield Use(at, inner, written.name)

    def uses_variable(self, name: str) -> bool:
        return any(use.reference == (None, name) for use in self.uses)

    def is_ready(self, origin: Origin, at: KeyPath) -> bool:
        """Return whether a reply or capture exists when the template at a path is filled in."""
        if at[0] != "steps":
            return True
        user, source = self.steps[int(at[1])], origin.step
        is_request = at[2] in _BEFORE_THE_REPLY or at[3:4] in (("open",), ("task_id",))
        if user.is_background and not is_request:  # judged last, in order
            return source.index <= user.index or not _comes_last(origin)
        if source is user:
            return not is_request
        return source.index < user.index and not _comes_last(origin)

    def resolver(self, symbol: Callable[[Reference], Json]) -> Resolver:
        """Return a resolver of variables. Other references stay, or get `symbol`'s value."""
        version = self.version  # holding `self` would make a cycle, which `lint` does not collect

        def outside(reference: Reference) -> Json:
            if reference == RUN_VERSION:
                return version
            value = symbol(reference)
            return str(reference) if value is MISSING and is_from_runner(reference) else value

        return Resolver(self.variables, outside)

    def filled(self, value: Json) -> Json:
        """Return the value with its variables filled in; unchanged if one is broken."""
        try:
            return self._known.fill(value)
        except ExpressionError:
            return value


def _comes_last(origin: Origin) -> bool:
    """Return whether a value exists only once its background step has ended."""
    step = origin.step
    is_streamed = isinstance(step, Request) and step.call.facts.streams
    return step.is_background and not (origin.capture and is_streamed)


class Unparsed(NamedTuple):
    """A path, template or condition that is not valid. What depends on it is left out."""

    at: KeyPath
    text: str
    message: str
    help: str


@dataclass(frozen=True, eq=False)
class Scenario:
    """A test's typed steps, its checks and its variables."""

    steps: tuple[Step, ...]
    final_checks: tuple[Check, ...]
    """The test's own `assertions`, which are judged last."""
    scope: Scope
    model: Model | None
    """None if there is none for the version; every A2A value may then be anything."""
    unparsed: tuple[Unparsed, ...]
    violations: tuple[SchemaViolation, ...]
    """The schema's rules across keys that the test breaks, as if it declared no requirement."""

    def violations_of(self, rule: str) -> list[SchemaViolation]:
        """Return the violations that a lint rule reports, given its name."""
        return [each for each in self.violations if each.rule == rule]

    @cached_property
    def checks(self) -> list[Check]:
        return [*(check for step in self.steps for check in step.checks), *self.final_checks]

    @cached_property
    def requests(self) -> list[Request]:
        return [step for step in self.steps if isinstance(step, Request)]

    @cached_property
    def by_id(self) -> dict[str, list[Step]]:
        return grouped(self.steps, lambda step: step.id)

    @cached_property
    def _by_step(self) -> dict[int | None, list[Check]]:
        return grouped(self.checks, lambda check: check.subject.step)

    def checks_about(self, step: BaseStep) -> list[Check]:
        """Return the checks on a step's reply, wherever in the test they are written."""
        return self._by_step.get(step.index, [])

    def fingerprint(self, *, with_checks: bool = True) -> "str | Scenario":
        """Return a text that is equal for tests that do the same, whatever their names.

        With a broken variable, it is the scenario itself, which equals no other.
        """

        def by_place(reference: Reference) -> Json:
            origin = self.scope.origins.get(reference)
            path = origin.capture.path if origin and origin.capture else ()
            return f"\0{origin.step.index}.{dotted(path)}\0" if origin else MISSING

        resolver = self.scope.resolver(by_place)
        try:
            actions = [resolver.fill(action) for action in map(action_of, self.steps) if action]
            checks = self.checks if with_checks else ()
            demands = {f"{(*c.subject,)} {bind(c.tree, resolver.resolve).key}" for c in checks}
        except ExpressionError:
            return self
        return canonical((actions, sorted(demands), [each.text for each in self.unparsed]))
