"""What a test needs of the runner, against its `runner_requirements`."""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import append
from acts_tool.core.wording import (
    code,
)
from acts_tool.language.preconditions import runner_needs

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
    """The requirements that a test needs, and those that it may list though no key demands them."""
    scenario = context.scenario
    yield from (need.requirement for need in runner_needs(scenario))
    if context.test.preconditions.get("authentication") or any(
        step.outcome.names_refusal or step.call.operation == "get_extended_agent_card"
        for step in scenario.requests
    ):
        yield "auth_credentials"
    if any(check.role == "headers" for check in scenario.checks):
        yield "header_inspection"
