"""Does a test run where it should, and only there?"""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.assertions.evaluate import holds
from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import add
from acts_tool.language.calls import Call
from acts_tool.language.vocabulary import FIRST_VERSION, version_number
from acts_tool.lint.causes import causes_of
from acts_tool.lint.claims import expected_error
from acts_tool.lint.context import Context
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS
from acts_tool.values import MISSING, KeyPath, lookup, show
from acts_tool.wording import code, listed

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
MISSING_GATE = Rule(
    "missing-gate",
    "warning",
    "A streaming, push or extended-card call has no precondition on its capability.",
    "These are optional, so a conformant agent without them fails the test.",
    """
    > preconditions: {capabilities: {extendedAgentCard: true}}
      steps:
        - {id: card, operation: get_extended_agent_card}
    """,
)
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

_HTTP_BINDINGS = ("jsonrpc", "rest")
_INLINE_PUSH_CONFIG = ("configuration", "taskPushNotificationConfig")


def check_exclusions(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    low, high = (test.data.get(f"{end}_spec_version") for end in ("min", "max"))
    if low and high and version_number(low) > version_number(high):
        last = [key for key in test.data if key.endswith("_spec_version")][-1]
        yield NEVER_RUNS.at((last,), f"no version is at least {low} and at most {high}")
    if not test.transports:
        message = "`transport` and `preconditions.transport` have no binding in common"
        yield NEVER_RUNS.at(("preconditions", "transport"), message)
    elif test.transports == ("grpc",):
        for step in [step for step in test.steps if step.kind == "raw"][:1]:
            message = "a raw step is HTTP, but the test runs only on gRPC"
            yield NEVER_RUNS.at((*step.at, "raw"), message)
    if test.capabilities.get("extensions") is False and "extensions" in test.preconditions:
        message = "the card cannot list an extension and also have none"
        yield NEVER_RUNS.at(("preconditions", "extensions"), message)


def check(context: Context) -> Iterator[Diagnostic]:
    yield from _gates(context)
    yield from _transports(context)
    if context.test.lowest_version == FIRST_VERSION:
        yield from _too_early(context)


def _gates(context: Context) -> Iterator[Diagnostic]:
    test, gated = context.test, set(context.test.capabilities)
    for call in context.sent:
        for capability, at in _capabilities_used(call):
            if capability not in gated and (wanted := _gate(context, call, capability)) is not None:
                gated.add(capability)
                gate = code(f"{capability}: {show(wanted)}")
                edit = add(("preconditions", "capabilities", capability), wanted)
                fix = Fix(f"add {gate} under `preconditions.capabilities`", (edit,), safe=False)
                message = f"this call depends on {code(capability)}, but the test runs on any agent"
                yield MISSING_GATE.at(at, message, fix.title, fix=fix)
    if test.capabilities.get("extendedAgentCard") and test.preconditions.get("authentication"):
        message = "the extended card needs credentials whatever else the card says"
        yield NEEDLESS_GATE.at(
            ("preconditions", "authentication"), message, "remove it", on_key=True
        )


def _capabilities_used(call: Call) -> Iterator[tuple[str, KeyPath]]:
    if call.facts.capability:
        yield call.facts.capability, call.named_at
    if lookup(call.params, _INLINE_PUSH_CONFIG) is not MISSING:
        yield "pushNotifications", call.params_at + _INLINE_PUSH_CONFIG


def _gate(context: Context, call: Call, capability: str) -> bool | None:
    """Whether the step needs the capability on or off; None if it passes either way."""
    if not call.accepts_error:
        return True
    expected, when_off = expected_error(context, call), CAPABILITY_ERRORS[capability]
    if not expected.takes(when_off):
        return True
    if len(expected.names) > 1:
        return None if expected.identifies or call.accepts_success else True
    return any(when_off in cause.errors for cause in causes_of(context, call))


class _Detail(NamedTuple):
    """What ties a step to some bindings, and to which."""

    at: KeyPath
    what: str
    bindings: tuple[str, ...]


def _transports(context: Context) -> Iterator[Diagnostic]:
    """One finding a test, since one `transport` mends them all."""
    test = context.test
    must_name = "transport" not in test.data and all(step.kind == "raw" for step in test.steps)
    for call in context.sent:
        if call.step.kind == "raw" and test.transports == ("grpc",):
            continue  # that is a never-runs
        detail = _raw_detail(call) if call.step.kind == "raw" else _expected_detail(context, call)
        others = [name for name in test.transports if detail and name not in detail.bindings]
        if detail and (others or must_name):
            message = f"{detail.what}, but the test also runs on {listed(others)}"
            if must_name:
                message = "a test whose steps are all raw must name its `transport`"
            hint = f"write `transport: [{', '.join(detail.bindings)}]`"
            edit = add(("transport",), list(detail.bindings))
            fix = None if "transport" in test.data else Fix(hint, (edit,), safe=False)
            yield MISSING_TRANSPORT.at(detail.at, message, hint, fix=fix, is_warning=not must_name)
            return


def _raw_detail(call: Call) -> _Detail:
    at = (*call.step.at, "raw")
    if call.binding is None or call.operation == "get_agent_card":
        return _Detail(at, "a raw step is HTTP", _HTTP_BINDINGS)
    return _Detail(at, f"this request is written for {call.binding}", (call.binding,))


def _expected_detail(context: Context, call: Call) -> _Detail | None:
    data, status = call.step.data, call.status
    if "expect_error" in data:
        for claim in expected_error(context, call).claims[:1]:
            errors = list(filter(claim.admits, ERRORS.values())) if claim.aspect == "name" else []
            if errors and all(error.is_jsonrpc_only for error in errors):
                return _Detail(claim.tree.at, f"only JSON-RPC has {errors[0].name}", ("jsonrpc",))
    if call.operation == "get_agent_card":
        return None  # plain HTTP on every binding
    if call.accepts_error and not call.names_refusal and not holds(status, 200):
        return _Detail(status.at, "JSON-RPC errors come with status 200", ("rest", "grpc"))
    if "expect_error" in data and (status.op, status.arg) == ("equals", 200):
        return _Detail(status.at, "only JSON-RPC errors come with status 200", ("jsonrpc",))
    if "headers" in data.get("expect", ()):
        at = (*call.step.at, "expect", "headers")
        return _Detail(at, "gRPC has no HTTP headers", _HTTP_BINDINGS)
    return None


def _too_early(context: Context) -> Iterator[Diagnostic]:
    if found := next(_newer_constructs(context), None):
        at, what = found
        is_only_at_first = context.test.data.get("max_spec_version") == FIRST_VERSION
        rule = NEVER_RUNS if is_only_at_first and at[0] == "preconditions" else TOO_EARLY
        message = f"{what} exists only from A2A 1.1, but this test runs at 1.0"
        yield rule.at(at, message, 'add `min_spec_version: "1.1"`', on_key=True)


def _newer_constructs(context: Context) -> Iterator[tuple[KeyPath, str]]:
    if context.test.capabilities.get("userArtifacts"):
        yield ("preconditions", "capabilities", "userArtifacts"), "`userArtifacts`"
    for call in context.sites.calls:
        if call.operation == "send_live_message":
            yield call.named_at, "a live exchange"
    for site in context.sites.checks:
        if site.role == "expect_stream":
            orderings = (node for node in site.tree.nodes() if node.op == "ordering")
            yield from ((n.at, code(n.arg)) for n in orderings if n.arg != "monotonic_state")
        elif site.role == "error_type" and site.tree.op == "equals":
            error = ERRORS.get(str(site.tree.arg))
            if error and error.since != FIRST_VERSION:
                yield site.tree.at, code(error.name)
