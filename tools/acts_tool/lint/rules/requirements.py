"""What a test needs of the runner, against its `runner_requirements`."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import append
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.lint.context import Context
from acts_tool.values import KeyPath
from acts_tool.wording import code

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

_BY_STEP_KEY = {
    "background": "concurrent_requests",
    "live": "live_stream",
    "expect_webhook": "webhook_endpoint",
}


class _Need(NamedTuple):
    requirement: str
    at: KeyPath
    what: str
    is_enforced: bool = True
    """Whether runners refuse a file that does not declare it."""


def check(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    needs: dict[str, _Need] = {}
    for need in _needs(context):
        needs.setdefault(need.requirement, need)
    for requirement, at, what, is_enforced in needs.values():
        if requirement not in test.requirements:
            edit = append(test.data, "runner_requirements", requirement)
            fix = Fix(f"add {code(requirement)} to `runner_requirements`", (edit,), is_enforced)
            message = f"{what} needs the runner requirement {code(requirement)}"
            yield MISSING_REQUIREMENT.at(
                at, message, fix.title, on_key=is_enforced, fix=fix, is_warning=not is_enforced
            )
    for index, requirement in enumerate(test.requirements):
        if requirement not in needs and requirement not in _implied(context):
            message = f"no step needs {code(requirement)}"
            yield UNUSED_REQUIREMENT.at(("runner_requirements", index), message)


def _needs(context: Context) -> Iterator[_Need]:
    for step in context.test.steps:
        for key, requirement in _BY_STEP_KEY.items():
            if step.data.get(key):
                yield _Need(requirement, (*step.at, key), code(key))
        at = (*step.at, "expect_stream", "streams")
        streams = step.data.get("expect_stream", {}).get("streams", ())
        if len(streams) > 1:
            yield _Need("concurrent_streams", at, "a second stream")
        for index, stream in enumerate(streams):
            if "disconnect_after" in stream:
                here = (*at, index, "disconnect_after")
                yield _Need("stream_disconnect", here, "`disconnect_after`")
        if "headers" in step.data.get("expect", ()):
            at = (*step.at, "expect", "headers")
            yield _Need("header_inspection", at, "`expect.headers`", is_enforced=False)
    for at, reference in context.references:
        if reference.scope is None and (needed := RUNNER_VARIABLES.get(reference.name)):
            yield _Need(needed, at, code(reference), is_enforced=False)


def _implied(context: Context) -> Iterator[str]:
    """Requirements that a test may list, though no key of it demands them."""
    if context.test.preconditions.get("authentication"):
        yield "auth_credentials"
    for call in context.sites.calls:
        if call.names_refusal or call.operation == "get_extended_agent_card":
            yield "auth_credentials"
        if "headers" in call.step.data.get("expect_webhook", ()):
            yield "header_inspection"
