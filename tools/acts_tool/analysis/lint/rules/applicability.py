"""Does a test declare where it runs and what it needs of runner and agent, and only that?"""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add, append
from acts_tool.core.values import MISSING, KeyPath, lookup, show
from acts_tool.core.wording import code, listed
from acts_tool.language.preconditions import header_checks, http_only, runner_needs
from acts_tool.language.steps import Call, Client, Live, Raw, RequestStep
from acts_tool.protocol.actions import ARTIFACT_UPDATES, INLINE_CONFIG
from acts_tool.protocol.operations import FIRST_VERSION, version_number
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS

NEVER_RUNS = Rule(
    "never-runs",
    "error",
    "A test's transports, preconditions or version bounds exclude each other.",
    "It is skipped or left out for every agent, and nothing turns red.",
    """
      transport: [rest]
    < preconditions: {transport: [grpc]}
      steps:
        - {id: list, operation: list_tasks}
    """,
)


@finds(NEVER_RUNS)
def never_runs(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    low, high = test.min_version, test.max_version
    if low and high and version_number(low) > version_number(high):
        last = max(("min_spec_version",), ("max_spec_version",), key=test.span)
        yield NEVER_RUNS.at(last, f"no version is at least {low} and at most {high}")
    elif low and not test.runs_at(low):
        message = "this is above the file's `spec_version`, at which runners stop (ACTS 3.4)"
        yield NEVER_RUNS.at(("min_spec_version",), message, "raise that", is_warning=True)
    if not test.transports:
        message = "`transport` and `preconditions.transport` have no binding in common"
        yield NEVER_RUNS.at(("preconditions", "transport"), message)
    elif test.transports == ("grpc",) and (part := next(http_only(context.scenario), None)):
        yield NEVER_RUNS.at(part.at, f"{part.text}, and the test runs on no other binding")
    if test.capabilities.get("extensions") is False and "extensions" in test.preconditions:
        message = "the card cannot list an extension and also have none"
        yield NEVER_RUNS.at(("preconditions", "extensions"), message)
    if high == FIRST_VERSION and test.capabilities.get("userArtifacts"):
        message = "`userArtifacts` exists only from A2A 1.1, but this test runs only at 1.0"
        yield NEVER_RUNS.at(_USER_ARTIFACTS, message, on_key=True)


MISSING_TRANSPORT = Rule(
    "missing-transport",
    "error",
    "A test relies on one binding's details, but also runs on others.",
    "Raw steps, HTTP headers, HTTP error statuses and JSON-RPC's own errors do not exist on every "
    "binding. It is an error when all steps are raw, since runners refuse that; else a warning.",
    """
    > transport: [rest]
      steps:
        - id: list
          raw: {method: GET, path: /tasks, headers: {A2A-Version: "1.0"}}
    """,
)

_HTTP_BINDINGS = ("jsonrpc", "rest")


class _Detail(NamedTuple):
    """What ties a step to some bindings, and to which."""

    at: KeyPath
    what: str
    bindings: tuple[str, ...]


@finds(MISSING_TRANSPORT, infers=True)
def missing_transport(context: Context) -> Iterator[Diagnostic]:
    """Report the first step that does not fit every binding on which its test runs."""
    test, scenario = context.test, context.scenario
    is_named = "transport" in test.data
    must_name = not is_named and all(isinstance(step, Raw) for step in scenario.steps)
    if test.transports == ("grpc",) and any(http_only(scenario)):
        return  # that is a never-runs
    for step in scenario.requests:
        detail = _raw_detail(step) if isinstance(step, Raw) else _expected_detail(context, step)
        others = [name for name in test.transports if detail and name not in detail.bindings]
        if detail and (others or must_name):
            message = f"{detail.what}, but the test also runs on {listed(others)}"
            if must_name:
                message = "a test whose steps are all raw must name its `transport`"
            hint = f"write `transport: [{', '.join(detail.bindings)}]`"
            edit = add(("transport",), list(detail.bindings))
            fix = None if is_named else Fix(hint, (edit,), safe=False)
            yield MISSING_TRANSPORT.at(detail.at, message, hint, fix=fix, is_warning=not must_name)
            return


def _raw_detail(step: Raw) -> _Detail:
    at, call = (*step.at, "raw"), step.call
    if call.binding is None or call.operation == "get_agent_card":
        return _Detail(at, "a raw step is HTTP", _HTTP_BINDINGS)
    return _Detail(at, f"this request is written for {call.binding}", (call.binding,))


def _expected_detail(context: Context, step: RequestStep) -> _Detail | None:
    status, outcome = step.status, step.outcome
    for criterion in context.expected_errors[step.index].criteria[:1] if step.expects_error else ():
        errors = (
            list(filter(criterion.admits, ERRORS.values())) if criterion.aspect == "name" else []
        )
        if errors and all(error.is_jsonrpc_only for error in errors):
            return _Detail(criterion.tree.at, f"only JSON-RPC has {errors[0].name}", ("jsonrpc",))
    if step.call.operation == "get_agent_card":
        return None  # plain HTTP on every binding
    if outcome.accepts_error and not outcome.names_refusal and not holds(status, 200):
        return _Detail(status.at, "JSON-RPC errors come with status 200", ("rest", "grpc"))
    if step.expects_error and (status.op, status.arg) == ("equals", 200):
        return _Detail(status.at, "only JSON-RPC errors come with status 200", ("jsonrpc",))
    return next((_Detail(part.at, part.text, _HTTP_BINDINGS) for part in header_checks(step)), None)


TOO_EARLY = Rule(
    "too-early",
    "warning",
    "A test uses a construct of A2A 1.1, but also runs at 1.0.",
    "No 1.0 agent has live exchanges, generations or user artifacts.",
    """
    > min_spec_version: "1.1"
      preconditions: {capabilities: {userArtifacts: true}}
      steps:
        - {id: card, operation: get_agent_card}
    """,
)

_USER_ARTIFACTS = ("preconditions", "capabilities", "userArtifacts")


@finds(TOO_EARLY, infers=True)
def too_early(context: Context) -> Iterator[Diagnostic]:
    """Report a construct of A2A 1.1 in a test that runs at 1.0."""
    if context.test.version == FIRST_VERSION and (found := next(_newer_constructs(context), None)):
        message = f"{found[1]} exists only from A2A 1.1, but this test runs at 1.0"
        yield TOO_EARLY.at(found[0], message, 'add `min_spec_version: "1.1"`', on_key=True)


def _newer_constructs(context: Context) -> Iterator[tuple[KeyPath, str]]:
    if context.test.capabilities.get("userArtifacts"):
        yield _USER_ARTIFACTS, "`userArtifacts`"
    for step in context.scenario.steps:
        if isinstance(step, Live | Client) and step.call.operation == "send_live_message":
            yield step.call.named_at, "a live exchange"
    for check in context.scenario.checks:
        if check.role == "ordering" and check.match.arg != "monotonic_state":
            yield check.at, code(check.match.arg)
        elif check.role == "error_type" and check.match.op == "equals":
            error = ERRORS.get(str(check.match.arg))
            if error and error.since != FIRST_VERSION:
                yield check.at, code(error.name)


MISSING_REQUIREMENT = Rule(
    "missing-requirement",
    "error",
    "A test needs something of the runner that `runner_requirements` does not list.",
    "A runner that lacks it errs instead of skipping. Runners refuse the file over streams, "
    "webhooks, `background` and `live`; for headers and variables it is a warning.",
    """
    > runner_requirements: [concurrent_requests]
      steps:
        - {id: list, operation: list_tasks, background: true}
    """,
)


@finds(MISSING_REQUIREMENT, infers=True)
def missing_requirement(context: Context) -> Iterator[Diagnostic]:
    test, declared = context.test, set(context.test.requirements)
    needs = sorted(runner_needs(context.scenario), key=lambda need: not need.is_enforced)
    for requirement, at, what, is_enforced in needs:
        if requirement not in declared:
            declared.add(requirement)
            edit = append(test.data, "runner_requirements", requirement)
            fix = Fix(f"add {code(requirement)} to `runner_requirements`", (edit,), is_enforced)
            message = f"{what} needs the runner requirement {code(requirement)}"
            yield MISSING_REQUIREMENT.at(
                at, message, fix.title, on_key=is_enforced, fix=fix, is_warning=not is_enforced
            )


UNUSED_REQUIREMENT = Rule(
    "unused-requirement",
    "warning",
    "A test lists a runner requirement that no step needs.",
    "Runners without it skip the test for nothing, or the step that needs it was never written.",
    """
    < runner_requirements: [webhook_endpoint]
      steps:
        - {id: list, operation: list_tasks}
    """,
)


@finds(UNUSED_REQUIREMENT, infers=True)
def unused_requirement(context: Context) -> Iterator[Diagnostic]:
    for index, requirement in enumerate(context.test.requirements):
        if requirement not in _useful(context):
            message = f"no step needs {code(requirement)}"
            yield UNUSED_REQUIREMENT.at(("runner_requirements", index), message)


def _useful(context: Context) -> Iterator[str]:
    """Yield the runner requirements that a test needs, and those that it may also list."""
    scenario = context.scenario
    yield from (need.requirement for need in runner_needs(scenario))
    if context.test.preconditions.get("authentication") or any(
        step.outcome.names_refusal or step.call.operation == "get_extended_agent_card"
        for step in scenario.requests
    ):
        yield "auth_credentials"
    if any(check.role == "headers" for check in scenario.checks):
        yield "header_inspection"


MISSING_GATE = Rule(
    "missing-gate",
    "warning",
    "A call that needs a capability, such as streaming, has no precondition on it.",
    "These are optional, so a conformant agent without them fails the test.",
    """
    > preconditions: {capabilities: {extendedAgentCard: true}}
      steps:
        - {id: card, operation: get_extended_agent_card}
    """,
)


@finds(MISSING_GATE, infers=True)
def missing_gate(context: Context) -> Iterator[Diagnostic]:
    gated = set(context.test.capabilities)
    for step in context.scenario.requests:
        for capability, at in _capabilities_used(step.call):
            if capability not in gated and (wanted := _gate(context, step, capability)) is not None:
                gated.add(capability)
                gate = code(f"{capability}: {show(wanted)}")
                edit = add(("preconditions", "capabilities", capability), wanted)
                fix = Fix(f"add {gate} under `preconditions.capabilities`", (edit,), safe=False)
                message = f"this call depends on {code(capability)}, but the test runs on any agent"
                yield MISSING_GATE.at(at, message, fix.title, fix=fix)


def _capabilities_used(call: Call) -> Iterator[tuple[str, KeyPath]]:
    if call.facts.capability:
        yield call.facts.capability, call.named_at
    if lookup(call.params, INLINE_CONFIG) is not MISSING:
        yield "pushNotifications", call.params_at + INLINE_CONFIG
    if lookup(call.params, ARTIFACT_UPDATES) not in (MISSING, []):
        yield "userArtifacts", call.params_at + ARTIFACT_UPDATES


def _gate(context: Context, step: RequestStep, capability: str) -> bool | None:
    """Tell whether a step needs a capability on or off, or None if it passes either way."""
    if not step.outcome.accepts_error:
        return True
    expected, when_off = context.expected_errors[step.index], CAPABILITY_ERRORS[capability]
    if not expected.takes(when_off):
        return True
    if len(expected.names) > 1:
        return None if expected.identifies or step.outcome.accepts_success else True
    return any(when_off in cause.errors for cause in context.causes(step))


NEEDLESS_GATE = Rule(
    "needless-gate",
    "warning",
    "A test of the extended card also asks for `authentication: true`.",
    "The extended card needs credentials on every agent that has one, so the extra precondition "
    "only skips agents that should be tested.",
    """
      preconditions:
        capabilities: {extendedAgentCard: true}
    <   authentication: true
      steps:
        - {id: card, operation: get_extended_agent_card}
    """,
)


@finds(NEEDLESS_GATE)
def needless_gate(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    if test.capabilities.get("extendedAgentCard") and test.preconditions.get("authentication"):
        message = "the extended card needs credentials whatever else the card says"
        yield NEEDLESS_GATE.at(
            ("preconditions", "authentication"), message, "remove it", on_key=True
        )
