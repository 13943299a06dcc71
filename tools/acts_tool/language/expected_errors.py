"""Which errors a step's assertions let pass."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, negate, parse, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.expressions import WILDCARD, is_template
from acts_tool.core.values import KeyPath
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import RequestStep
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR, A2AError
from acts_tool.protocol.rule import Refusal
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS

EVERY_ERROR = (*ERRORS.values(), OTHER_ERROR)

_JSONRPC_ASPECTS: dict[KeyPath, str] = {("code",): "code", ("data", WILDCARD, "reason"): "reason"}
_REST_ASPECTS: dict[KeyPath, str] = {
    ("details", WILDCARD, "reason"): "reason",
    ("code",): "http",
    ("status",): "grpc",
}


class Criterion(NamedTuple):
    """What a step demands of one side of an error: `aspect` is an attribute of A2AError."""

    aspect: str
    tree: Assertion

    @property
    def identifies(self) -> bool:
        """Whether the step pins the error by its name, code or reason, and not only by status."""
        return self.aspect in ("name", "code", "reason")

    def admits(self, error: A2AError) -> bool:
        """Tell whether an error meets this demand."""
        value = None if error is OTHER_ERROR else getattr(error, self.aspect)
        if value is not None:
            return (
                bool(self.tree.arg == value)
                if self.tree.op == "equals"
                else holds(self.tree, value)
            )
        if not self.identifies:
            return True
        if self.tree.op == "equals":
            return all(getattr(other, self.aspect) != self.tree.arg for other in ERRORS.values())
        known = parse({"one_of": [getattr(other, self.aspect) for other in ERRORS.values()]})
        return not is_impossible(all_of(self.tree, negate(known)), optional=False)


class ExpectedError(NamedTuple):
    """The errors that a step accepts, and the demands that narrow them."""

    criteria: list[Criterion]
    """Those that identify the error come first."""
    names: set[str]
    """The errors that meet every criterion."""

    @property
    def identifies(self) -> bool:
        """Whether the step pins the error by its name, code or reason, and not only by status."""
        return any(criterion.identifies for criterion in self.criteria)

    def takes(self, *names: str) -> bool:
        """Tell whether the step accepts any of these errors."""
        return not self.names.isdisjoint(names)

    def other_errors(self, due: Refusal, grounds: list[Refusal]) -> list[str]:
        """Return the other errors that the step accepts, though a ground calls for its own."""
        if not due.errors or due.requirement == "version.empty-is-0-3":
            return []  # A2A names none, or an agent of 0.3 has errors of its own
        named = (each for each in grounds if each.requirement and each.certainty != "unlikely")
        lawful = {name for each in (due, *named) for name in (*each.errors, *each.tolerated)}
        others = [name for name in ERRORS if name in self.names and name not in lawful]
        if ERRORS[due.errors[0]].reason:
            return [name for name in others if ERRORS[name].reason]
        is_coded = any(each.aspect == "code" for each in self.criteria)
        # Only a JSON-RPC code tells its own errors apart, and agents mix up those for bad input.
        return [name for name in others if is_coded and name not in VALIDATION_ERRORS]

    def meets(self, refusal: Refusal) -> bool:
        """Tell whether the step accepts an error that a ground for refusal calls for."""
        return self.takes(*refusal.errors) if refusal.errors else bool(self.names)


def expected_error(
    scenario: Scenario, step: RequestStep, transports: tuple[str, ...]
) -> ExpectedError:
    """Return the errors that a step's checks accept."""
    criteria = [
        criterion
        for criterion in _criteria(scenario, step, transports)
        if criterion.tree is not ANYTHING
        and not any(is_template(n.arg) for n in criterion.tree.nodes())
    ]
    criteria.sort(key=lambda criterion: not criterion.identifies)
    names = {
        error.name
        for error in EVERY_ERROR
        if all(criterion.admits(error) for criterion in criteria)
    }
    return ExpectedError(criteria, names)


def _criteria(
    scenario: Scenario, step: RequestStep, transports: tuple[str, ...]
) -> Iterator[Criterion]:
    checks = scenario.checks_about(step)
    for check in checks:
        if check.role == "error_type":
            yield Criterion("name", check.match)
        elif check.role == "details":
            yield Criterion("reason", project(check.match, (WILDCARD, "reason")))
    is_jsonrpc = step.call.binding == "jsonrpc" or transports == ("jsonrpc",)
    # JSON-RPC answers every error with status 200, so there the status tells nothing.
    if not (is_jsonrpc or ("jsonrpc" in transports and holds(step.status, 200))):
        yield Criterion("http", step.status)
    if step.call.binding:
        bodies = [check.tree for check in checks if check.role in ("body", "assertions")]
        for path, aspect in (_JSONRPC_ASPECTS if is_jsonrpc else _REST_ASPECTS).items():
            yield from (Criterion(aspect, project(body, ("error", *path))) for body in bodies)
