"""Does a test ask for the capabilities that it uses, and only for those?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add
from acts_tool.core.values import MISSING, KeyPath, lookup, show
from acts_tool.core.wording import code
from acts_tool.language.steps import Call, RequestStep
from acts_tool.protocol.actions import ARTIFACT_UPDATES, INLINE_CONFIG
from acts_tool.protocol.prose import CAPABILITY_ERRORS

TOPIC = "Where a test runs"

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
    """Whether the step needs the capability on or off; None if it passes either way."""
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
