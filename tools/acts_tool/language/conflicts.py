"""Report keys that exclude each other. The schema says which keys do."""

from collections.abc import Iterator

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Raw

CONFLICTING_KEYS = Rule(
    "conflicting-keys",
    "error",
    "Two keys of a step exclude each other.",
    "A runner refuses the file, or finds out halfway through the test that it cannot do both.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect: {body: {id: no-such-task}}
      expect_error: {error_type: TaskNotFoundError}
    """,
)


def not_both(at: KeyPath, owner: str, first: str, second: str) -> Diagnostic:
    """Return the diagnostic for a map that has two keys of which it may have only one."""
    message = f"{owner} takes {code(first)} or {code(second)}, not both"
    return CONFLICTING_KEYS.at(at, message, on_key=True)


def conflicts(scenario: Scenario) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each key of a step that another key excludes."""
    for each in scenario.violations_of(CONFLICTING_KEYS.name):
        yield CONFLICTING_KEYS.at(each.at, each.message, each.hint, on_key=True)
    # A schema cannot tell which operation a raw request calls.
    for step in scenario.requests:
        call, at = step.call, (*step.at, "expect_stream")
        is_unary = isinstance(step, Raw) and call.operation and not call.facts.streams
        if is_unary and "expect_stream" in step.keys:
            message = f"{code(call.operation)} gives one reply, not a stream"
            yield CONFLICTING_KEYS.at(at, message, "check it with `expect`")
