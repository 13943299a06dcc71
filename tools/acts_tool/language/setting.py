"""What a test says of the agents that it runs on, in the form that A2A's rules read."""

from collections.abc import Mapping
from functools import partial

from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.expressions import is_template
from acts_tool.language.behaviors import picked_by
from acts_tool.language.model import Test
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.preconditions import is_about_extension
from acts_tool.language.reply_checks import expected_error
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import RequestStep
from acts_tool.protocol.agent_state import Absence, Setting
from acts_tool.protocol.behavior import Behavior
from acts_tool.protocol.prose import KNOWN_VERSIONS

_FOREIGN_TASK = "{{otherUserTaskId}}"


def refused_for_extension(test: Test, scenario: Scenario) -> RequestStep | None:
    """Return a step by which the test shows that its one extension is a required one."""
    is_one = len(test.preconditions.get("extensions", ())) == 1
    for step in scenario.requests if is_one else ():
        names = expected_error(scenario, step, test.transports).names
        if not step.outcome.accepts_success and names == {"ExtensionSupportRequiredError"}:
            return step
    return None


def setting_of(test: Test, behaviors: Mapping[str, Behavior], *, needs_extensions: bool) -> Setting:
    """Return what a test's preconditions say of the agents that it runs on."""
    given = test.preconditions
    served = [test.version, test.file.data.get("spec_version", "")]
    has_skills = "skills" in given or not set(test.behaviors) <= behaviors.keys()
    has_extensions = is_about_extension(test)
    required = frozenset(given["extensions"]) if needs_extensions else None
    return Setting(
        test.capabilities,
        test.version,
        frozenset([*KNOWN_VERSIONS, *served, *given.get("protocol_versions", ())]),
        partial(picked_by, behaviors=behaviors),
        _absence,
        required if has_extensions else frozenset(),
        given.get("authentication"),
        has_extensions,
        has_skills or has_extensions,
        foreign_task=_FOREIGN_TASK,
        weak_token="{{insufficientAuthToken}}",
        webhook_url="{{webhookUrl}}",
        rising=Assertion("ordering", ORDERINGS["monotonic_generation"]),
        gapless=Assertion("ordering", ORDERINGS["contiguous_generation"]),
    )


def _absence(name: str) -> Absence | None:
    if name == _FOREIGN_TASK:
        return "foreign"
    return "certain" if "{{$uuid" in name else None if is_template(name) or not name else "probable"
