"""Does a test declare where it runs and what it needs of runner and agent, and only that?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, Exchange, finds
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add, append
from acts_tool.core.values import MISSING, KeyPath, lookup, show
from acts_tool.core.wording import code, listed
from acts_tool.language.preconditions import header_checks, http_only, runner_needs
from acts_tool.language.steps import Call, Client, Live, Raw
from acts_tool.protocol.actions import ARTIFACT_UPDATES, INLINE_CONFIG
from acts_tool.protocol.operations import FIRST_VERSION, version_number
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS

NEVER_RUNS = Rule.error(
    "never-runs",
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


MISSING_TRANSPORT = Rule.error(
    "missing-transport",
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


@finds(MISSING_TRANSPORT, infers=True)
def missing_transport(context: Context) -> Iterator[Diagnostic]:
    """Report the first step that does not fit every binding on which its test runs."""
    test, scenario = context.test, context.scenario
    is_named = "transport" in test.data
    must_name = not is_named and all(isinstance(step, Raw) for step in scenario.steps)
    if test.transports == ("grpc",) and any(http_only(scenario)):
        return  # that is a never-runs
    for at, what, bindings in filter(None, map(_binding_detail, context.exchanges)):
        others = [name for name in test.transports if name not in bindings]
        if others or must_name:
            message = f"{what}, but the test also runs on {listed(others)}"
            if must_name:
                message = "a test whose steps are all raw must name its `transport`"
            hint = f"write `transport: [{', '.join(bindings)}]`"
            fix = None if is_named else Fix(hint, (add(("transport",), bindings),), safe=False)
            yield MISSING_TRANSPORT.at(at, message, hint, fix=fix, is_warning=not must_name)
            return


def _binding_detail(exchange: Exchange) -> tuple[KeyPath, str, list[str]] | None:
    """Return the place of what ties a step to some bindings, words for it, and those bindings."""
    step, status, call = exchange.step, exchange.step.status, exchange.step.call
    is_card, http = call.operation == "get_agent_card", ["jsonrpc", "rest"]
    if isinstance(step, Raw) and call.binding and not is_card:
        return (*step.at, "raw"), f"this request is written for {call.binding}", [call.binding]
    if isinstance(step, Raw):
        return (*step.at, "raw"), "a raw step is HTTP", http
    for criterion in exchange.expected.criteria[:1]:
        errors = list(filter(criterion.admits, ERRORS.values()))
        if criterion.aspect == "name" and errors and all(each.is_jsonrpc_only for each in errors):
            return criterion.tree.at, f"only JSON-RPC has {errors[0].name}", ["jsonrpc"]
    if is_card:
        return None  # plain HTTP on every binding
    if step.outcome.accepts_error and not step.outcome.names_refusal and not holds(status, 200):
        return status.at, "JSON-RPC errors come with status 200", ["rest", "grpc"]
    if step.expects_error and (status.op, status.arg) == ("equals", 200):
        return status.at, "only JSON-RPC errors come with status 200", ["jsonrpc"]
    return next(((part.at, part.text, http) for part in header_checks(step)), None)


TOO_EARLY = Rule.warning(
    "too-early",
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
    if context.test.version == FIRST_VERSION and (found := next(_newer_constructs(context), None)):
        at, what = found
        message = f"{what} exists only from A2A 1.1, but this test runs at 1.0"
        yield TOO_EARLY.at(at, message, 'add `min_spec_version: "1.1"`', on_key=True)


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


MISSING_REQUIREMENT = Rule.error(
    "missing-requirement",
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


UNUSED_REQUIREMENT = Rule.warning(
    "unused-requirement",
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
    test, scenario = context.test, context.scenario
    useful = {need.requirement for need in runner_needs(scenario)}
    is_refused = any(step.outcome.names_refusal for step in scenario.requests)
    is_private = any(step.call.operation == "get_extended_agent_card" for step in scenario.requests)
    if is_refused or is_private or test.preconditions.get("authentication"):
        useful.add("auth_credentials")
    if any(check.role == "headers" for check in scenario.checks):
        useful.add("header_inspection")
    for index, requirement in enumerate(test.requirements):
        if requirement not in useful:
            message = f"no step needs {code(requirement)}"
            yield UNUSED_REQUIREMENT.at(("runner_requirements", index), message)


MISSING_GATE = Rule.warning(
    "missing-gate",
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
    for exchange in context.exchanges:
        for capability, at in _capabilities_used(exchange.step.call):
            if capability not in gated and (wanted := _gate(exchange, capability)) is not None:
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


def _gate(exchange: Exchange, capability: str) -> bool | None:
    """Tell whether a step needs a capability on or off, or None if it passes either way."""
    expected, when_off = exchange.expected, CAPABILITY_ERRORS[capability]
    if not expected.takes(when_off):
        return True
    if len(expected.names) > 1:
        return None if expected.identifies or exchange.step.outcome.accepts_success else True
    return any(when_off in cause.errors for cause in exchange.causes)


NEEDLESS_GATE = Rule.warning(
    "needless-gate",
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
    test, at = context.test, ("preconditions", "authentication")
    if test.capabilities.get("extendedAgentCard") and test.preconditions.get("authentication"):
        message = "the extended card needs credentials whatever else the card says"
        yield NEEDLESS_GATE.at(at, message, "remove it", on_key=True)
