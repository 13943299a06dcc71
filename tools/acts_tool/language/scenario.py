"""What a test means: its typed steps, its checks and its scope, at one version of A2A."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, assert_never

from acts_tool.core.assertions.tree import bind
from acts_tool.core.expressions import ExpressionError, Reference
from acts_tool.core.values import MISSING, Json, KeyPath, dotted, frozen, grouped
from acts_tool.language.checks import Check
from acts_tool.language.schema import SchemaViolation
from acts_tool.language.scope import Scope
from acts_tool.language.steps import (
    Assert,
    Client,
    Live,
    Operation,
    Raw,
    RequestStep,
    Step,
    Unreadable,
    Webhook,
)
from acts_tool.protocol.model import Model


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
    def requests(self) -> list[Operation | Raw | Live]:
        return [step for step in self.steps if isinstance(step, Operation | Raw | Live)]

    @cached_property
    def by_id(self) -> dict[str, list[Step]]:
        return grouped(self.steps, lambda step: step.id)

    @cached_property
    def _by_step(self) -> dict[int | None, list[Check]]:
        return grouped(self.checks, lambda check: check.subject.step)

    def checks_about(self, step: Step | RequestStep) -> list[Check]:
        """Return the checks on a step's reply, wherever in the test they are written."""
        return self._by_step.get(step.index, [])

    def fingerprint(self, *, with_checks: bool = True) -> Hashable:
        """Return a value that is equal for tests that do the same, whatever their names."""

        def by_place(reference: Reference) -> Json:
            origin = self.scope.origins.get(reference)
            path = origin.capture.path if origin and origin.capture else ()
            return f"\0{origin.step.index}.{dotted(path)}\0" if origin else MISSING

        resolver = self.scope.resolver(by_place)
        try:
            actions = tuple(frozen(resolver.fill(action_of(step))) for step in self.steps)
            demands = frozenset(
                (check.subject, bind(check.tree, resolver.resolve).key)
                for check in self.checks * with_checks
            )
        except ExpressionError:
            return self
        return tuple(filter(None, actions)), demands, tuple(each.text for each in self.unparsed)


def action_of(step: Step) -> dict[str, Json]:
    """Return all that a step does and when, but not what it checks, under ACTS's keys."""
    action: dict[str, Json] = {"delay_ms": step.delay_ms}
    if isinstance(step, RequestStep):
        action |= {
            "background": step.is_background,
            "timeout_ms": step.timeout_ms,
            "streams": [
                {"disconnect_after": each.disconnect_after, "stays_open_ms": each.stays_open_ms}
                for each in step.streams
            ],
        }
    match step:
        case Operation(invocation=(operation, params, version), repeat=repeat):
            pace = repeat and {
                key: getattr(repeat, key) for key in ("max_attempts", "delay_ms", "backoff")
            }
            sent = {"operation": operation, "params": params, "a2a_version": version}
            return sent | action | {"repeat": pace}
        case Raw(request=(method, path, headers, body, text)):
            lowered = {name.lower(): value for name, value in headers.items()}
            headers = lowered if len(lowered) == len(headers) else headers
            raw = {"method": method, "path": path, "headers": headers}
            raw |= {} if text is None else {"body_raw": text}
            return {"raw": raw | ({} if body is MISSING else {"body": body})} | action
        case Live():
            opening, *uplink = ({str(r.kind): r.params} for r in (step.opening, *step.uplink))
            return {
                "live": {"open": opening, "uplink": uplink},
                "a2a_version": step.version,
            } | action
        case Client():
            return {"client_response": step.instruction}
        case Webhook():
            return {"task_id": step.task_id, "timeout_ms": step.timeout_ms} | action
        case Assert() | Unreadable():
            return {}
        case _:
            assert_never(step)
