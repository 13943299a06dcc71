"""What a background stream shows, which only the later steps of its test decide."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import along, member
from acts_tool.protocol.actions import STREAMS
from acts_tool.protocol.rule import Prediction
from acts_tool.protocol.rule_context import RuleContext
from acts_tool.protocol.states import ANY_STATE, INTERRUPTED, english
from acts_tool.protocol.trees import STATE, in_states, on_status, payload


def predict_background_stream(s: RuleContext) -> Iterator[Prediction]:
    """`s` is from when the stream opened, and its task as the whole test has left it."""
    action, task, cause = s.action, s.task, s.task.changed_by
    if action.operation not in STREAMS or task.passed == ANY_STATE or not s.world.is_complete:
        return
    why = f"the task is never in another state than {english(task.passed)}"
    tree = on_status(action, ("state",), in_states(task.passed))
    yield Prediction(None, "events", tree, why, cause, "assumed")
    # A stream may also close when its task is interrupted.
    if cause and action.reads_to_end and task.course.has_ended and not task.passed & INTERRUPTED:
        why = f"each stream shows that {cause.name} leaves the task {english(task.course.states)}"
        tree = member(-1, payload(along(STATE, in_states(task.course.states))))
        yield Prediction("events.broadcast", "events", tree, why, cause, "assumed")
