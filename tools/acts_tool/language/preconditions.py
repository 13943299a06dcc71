"""Decide whether a test applies to an agent, a binding and a runner. A card may be any JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup, same, show
from acts_tool.core.wording import code
from acts_tool.language.model import Test
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Raw, RequestStep, Written
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol import cards
from acts_tool.protocol.prose import BINDINGS

UNSCRIPTED = "needs a scripted agent, and this one knows no `tck-` behaviour"


def unmet_precondition(test: Test, card: Json, binding: str | None = None) -> str | None:
    """Return why a card does not meet the test's preconditions on a binding (or any), or None."""
    wanted = test.preconditions
    for name, value in test.capabilities.items():
        declared = lookup(card, ("capabilities", name))
        has_extensions = name == "extensions" and isinstance(declared, list) and bool(declared)
        if not isinstance(value, bool):
            if not same(value, declared):
                return f"needs the capability {code(name)} to be {show(value)}"
        elif value != (declared is True or has_extensions):
            return f"needs an agent {'with' if value else 'without'} the capability {code(name)}"
    # A card with only one of the two fields meets neither value (ACTS 3.3).
    security = (child(card, key) for key in ("securitySchemes", "securityRequirements"))
    is_filled = {value is not MISSING and bool(value) for value in security}
    if "authentication" in wanted and is_filled != {wanted["authentication"]}:
        kind = "credentials" if wanted["authentication"] else "no credentials"
        return f"needs an agent whose card asks for {kind}"
    skills = [skill.get("id") for skill in cards.entries_at(card, "skills")]
    extensions = [entry.get("uri") for entry in cards.declared_extensions(card)]
    versions = [cards.version_of(entry) for entry in cards.declared_interfaces(card, binding)]
    interface = f"a {BINDINGS[binding]} interface for A2A" if binding else "an interface for A2A"
    for noun, needed, offered in (
        ("the skill", [skill.get("id") for skill in wanted.get("skills", ())], skills),
        ("the extension", wanted.get("extensions", ()), extensions),
        (interface, wanted.get("protocol_versions", ()), versions),
    ):
        if lacking := [name for name in needed if name not in offered]:
            return f"needs {noun} {code(lacking[0])}"
    return None


def is_about_credentials(test: Test) -> bool:
    """Return whether the test declares that it sends requests without valid credentials."""
    needs_login = test.preconditions.get("authentication") is True
    return needs_login or "auth_credentials" in test.requirements


def is_about_extension(test: Test) -> bool:
    """Tell whether a test runs only on agents that have an extension."""
    return "extensions" in test.preconditions or test.capabilities.get("extensions") is True


def unfit_binding(test: Test, binding: str) -> str | None:
    """Return why a test cannot run on a binding that its `transport` allows, or None."""
    if binding not in test.transports:
        return "its preconditions ask for another binding"
    part = next(http_only(test.scenario), None) if binding == "grpc" else None
    return part.text if part else None


def bindings_for(test: Test) -> list[str]:
    """Return the bindings that the test can run on."""
    return [binding for binding in test.transports if not unfit_binding(test, binding)]


def http_only(scenario: Scenario) -> Iterator[Written]:
    """Yield the reason and the place of each part of a test that cannot run on gRPC."""
    for step in scenario.requests:
        if isinstance(step, Raw):
            yield Written("a raw step cannot run on gRPC", (*step.at, "raw"))
        else:
            yield from header_checks(step)


def header_checks(step: RequestStep) -> Iterator[Written]:
    """Yield the reason and the place of each header check that cannot run on gRPC."""
    for check in step.checks if step.call.facts.rpc else ():  # the public card is always HTTP
        if check.role == "headers":
            yield Written("gRPC has no HTTP headers to check", check.at)


class Need(NamedTuple):
    """A part of a test that needs a runner requirement."""

    requirement: str
    at: KeyPath
    what: str
    is_enforced: bool = True
    """Whether runners refuse a file that does not declare it."""


def runner_needs(scenario: Scenario) -> Iterator[Need]:
    """Yield each part of a test that needs a runner requirement, declared or not."""
    for each in scenario.violations_of("missing-requirement"):
        yield Need(each.requirement, each.at, each.title)
    for check in scenario.checks:
        if check.subject.aspect == "headers":
            yield Need("header_inspection", check.at, "`expect.headers`", is_enforced=False)
    for at, reference, _ in scenario.scope.uses:
        if reference.scope is None and (needed := RUNNER_VARIABLES.get(reference.name)):
            yield Need(needed, at, code(reference), is_enforced=False)
