"""Does a test run where it should, and only there?"""

from collections.abc import Iterator

from acts_tool.assertions.evaluate import holds
from acts_tool.language.calls import Call
from acts_tool.language.faults import Fault, Fix
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import FIRST_VERSION, RUNNER_VARIABLES, version_number
from acts_tool.lint import negative
from acts_tool.lint.rule import Rule
from acts_tool.lint.rules import references
from acts_tool.lint.subject import Subject
from acts_tool.protocol.prose import CAPABILITY_ERRORS, ERRORS
from acts_tool.syntax.edits import Edit, add
from acts_tool.values import KeyPath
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


def check_exclusions(subject: Subject) -> Iterator[Fault]:
    test = subject.test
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


def check(subject: Subject) -> Iterator[Fault]:
    yield from _gates(subject)
    yield from _transports(subject)
    yield from _requirements(subject)
    if subject.test.lowest_version == FIRST_VERSION:
        for at, what in list(_newer_constructs(subject))[:1]:
            is_dead = subject.test.data.get("max_spec_version") == FIRST_VERSION
            rule = NEVER_RUNS if is_dead and at[0] == "preconditions" else TOO_EARLY
            message = f"{what} exists only from A2A 1.1, but this test runs at 1.0"
            yield rule.at(at, message, 'add `min_spec_version: "1.1"`', key=True)


def _gates(subject: Subject) -> Iterator[Fault]:
    test, gated = subject.test, set(subject.test.capabilities)
    for call in subject.sent:
        capability = call.facts.capability
        if capability is None or capability in gated:
            continue
        expected = negative.admitted(negative.claims(subject, call)) if call.accepts_error else []
        takes_off = ERRORS[CAPABILITY_ERRORS[capability]] in expected
        is_explained = takes_off and any(negative.causes(subject, call))
        if takes_off and len(expected) > 1:
            continue  # it passes either way
        gated.add(capability)
        wanted = not takes_off or (is_explained and capability == "streaming")
        gate = f"{capability}: {str(wanted).lower()}"
        edit = add(("preconditions", "capabilities", capability), wanted)
        fix = Fix(f"add {code(gate)} under `preconditions.capabilities`", (edit,), safe=False)
        message = f"this call depends on {code(capability)}, but the test runs on any agent"
        yield MISSING_GATE.at(call.named_at, message, fix.title, fix=fix)
    if test.capabilities.get("extendedAgentCard") and test.preconditions.get("authentication"):
        message = "the extended card needs credentials whatever else the card says"
        yield NEEDLESS_GATE.at(("preconditions", "authentication"), message, "remove it", key=True)


def _transports(subject: Subject) -> Iterator[Fault]:
    test = subject.test
    must_name = "transport" not in test.data and all(step.kind == "raw" for step in test.steps)
    for call in subject.sent:
        at, what, bindings = _binding_detail(subject, call)
        others = [name for name in test.transports if name not in bindings]
        if must_name or ((others and test.transports != ("grpc",)) or (others and at[-1] != "raw")):
            written = f"transport: [{', '.join(bindings)}]"
            message = f"{what}, but the test also runs on {listed(others)}"
            if must_name:
                message = "a test whose steps are all raw must name its `transport`"
            fix = Fix(f"write {code(written)}", (add(("transport",), list(bindings)),), safe=False)
            offered = None if "transport" in test.data else fix
            yield MISSING_TRANSPORT.at(at, message, fix.title, fix=offered, doubtful=not must_name)
            return


def _binding_detail(subject: Subject, call: Call) -> tuple[KeyPath, str, tuple[str, ...]]:
    """What ties a step to some bindings, and to which."""
    at, http = call.step.at, ("jsonrpc", "rest")
    if call.step.kind == "raw":
        if call.binding is None or call.operation == "get_agent_card":
            return (*at, "raw"), "a raw step is HTTP", http
        return (*at, "raw"), f"this request is written for {call.binding}", (call.binding,)
    if "expect_error" in call.step.data:
        names = [c for c in negative.claims(subject, call) if c.aspect == "name"]
        errors = [error for error in ERRORS.values() if names and names[0].admits(error)]
        if errors and all(error.is_jsonrpc_only for error in errors):
            return names[0].tree.at, f"only JSON-RPC has {errors[0].name}", ("jsonrpc",)
    if call.operation != "get_agent_card":
        if call.accepts_error and not call.names_refusal and not holds(call.status, 200):
            return call.status.at, "JSON-RPC errors come with status 200", ("rest", "grpc")
        if (
            "expect_error" in call.step.data
            and call.status.op == "equals"
            and call.status.arg == 200
        ):
            return call.status.at, "only JSON-RPC errors come with status 200", ("jsonrpc",)
        if "headers" in call.step.data.get("expect", ()):
            return (*at, "expect", "headers"), "gRPC has no HTTP headers", http
    return at, "", (*http, "grpc")


def _needs(subject: Subject) -> Iterator[tuple[str, KeyPath, str, bool]]:
    """Each requirement, where and by what it is needed, and whether runners insist on it."""
    for step in subject.test.steps:
        data, at = step.data, step.at
        for key, requirement in (
            ("background", "concurrent_requests"),
            ("live", "live_stream"),
            ("expect_webhook", "webhook_endpoint"),
        ):
            if data.get(key):
                yield requirement, (*at, key), code(key), True
        streams = data.get("expect_stream", {}).get("streams", ())
        if len(streams) > 1:
            yield "concurrent_streams", (*at, "expect_stream", "streams"), "a second stream", True
        for index, stream in enumerate(streams):
            if "disconnect_after" in stream:
                here = (*at, "expect_stream", "streams", index, "disconnect_after")
                yield "stream_disconnect", here, "`disconnect_after`", True
        if "headers" in data.get("expect", ()):
            yield "header_inspection", (*at, "expect", "headers"), "`expect.headers`", False
    for place, reference in subject.references:
        if reference.scope is None and (needed := RUNNER_VARIABLES.get(reference.name)):
            yield needed, place, code(reference), False


def _requirements(subject: Subject) -> Iterator[Fault]:
    test, used = subject.test, set()
    for requirement, at, what, is_refused in _needs(subject):
        if requirement not in used and requirement not in test.requirements:
            edit = append(test, "runner_requirements", requirement)
            fix = Fix(f"add {code(requirement)} to `runner_requirements`", (edit,), is_refused)
            message = f"{what} needs the runner requirement {code(requirement)}"
            yield MISSING_REQUIREMENT.at(
                at, message, fix.title, key=is_refused, fix=fix, doubtful=not is_refused
            )
        used.add(requirement)
    # These two also serve checks that no key shows.
    if test.preconditions.get("authentication") or any(
        call.names_refusal or call.operation == "get_extended_agent_card" for call in subject.sent
    ):
        used.add("auth_credentials")
    if any("headers" in step.data.get("expect_webhook", ()) for step in test.steps):
        used.add("header_inspection")
    for index, requirement in enumerate(test.requirements):
        # A reference that is broken may have been meant for the runner's variable.
        if requirement not in used and not any(references.check(subject)):
            message = f"no step needs {code(requirement)}"
            yield UNUSED_REQUIREMENT.at(("runner_requirements", index), message)


def append(test: Test, key: str, name: str) -> Edit:
    return add((key, len(test.data[key])), name) if key in test.data else add((key,), [name])


def _newer_constructs(subject: Subject) -> Iterator[tuple[KeyPath, str]]:
    if subject.test.capabilities.get("userArtifacts"):
        yield ("preconditions", "capabilities", "userArtifacts"), "`userArtifacts`"
    for call in subject.sites.calls:
        if call.operation == "send_live_message":
            yield call.named_at, "a live exchange"
    for site in subject.sites.checks:
        for node in site.tree.nodes() if site.role in ("expect_stream", "error_type") else ():
            is_name = site.role == "error_type" and isinstance(node.arg, str) and node.arg in ERRORS
            if (node.op == "ordering" and node.arg != "monotonic_state") or (
                is_name and node is site.tree and ERRORS[node.arg].since != FIRST_VERSION
            ):
                yield node.at, code(node.arg)
