"""Does a test declare what it needs of the runner and of the agent, and only that?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add, append
from acts_tool.core.values import MISSING, KeyPath, lookup, show
from acts_tool.core.wording import code
from acts_tool.language.preconditions import runner_needs
from acts_tool.language.steps import Call, RequestStep
from acts_tool.protocol.actions import ARTIFACT_UPDATES, INLINE_CONFIG
from acts_tool.protocol.prose import CAPABILITY_ERRORS

TOPIC = "Where a test runs"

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
