"""Does each id name what it should, and is a comparison with it worth anything?"""

from collections.abc import Iterator
from typing import TypeAlias

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.diagnostics import Diagnostic, Related, Rule
from acts_tool.core.expressions import is_template, sole_reference
from acts_tool.core.types import STRING, Type
from acts_tool.core.values import Json, KeyPath, descendants
from acts_tool.core.wording import code
from acts_tool.language.prediction_conflicts import leaves
from acts_tool.language.scenario import UUID, Scope
from acts_tool.language.steps import Capture, RequestStep, Step, Webhook
from acts_tool.protocol.walk import type_at, walk_assertion, walk_data
from acts_tool.protocol.wire import payload_of

_NAMED_BY = {
    "taskId": "a task",
    "contextId": "a context",
    "messageId": "a message",
    "artifactId": "an artifact",
    "nextPageToken": "a page",
    "pageToken": "a page",
}

_MADE_BY_AGENT = {"a task": "task.id-unique", "a context": "context.may-generate"}
"""The kinds of id that the agent makes, each with the requirement that says so."""

_Id: TypeAlias = tuple[KeyPath, Json, str]
"""The place of a value that is used as an id, the value, and what it must name."""


def _named_by(key: str | int, owner: Type) -> str | None:
    """Return what a field is the id of, such as "a task"."""
    if owner.fields.get(str(key)) is not STRING:
        return None
    if key == "id" and "PushNotificationConfig" in owner.name:
        return "a push config"
    if key == "id":
        return "a task" if "Task" in owner.name or owner.name == "an event" else None
    return _NAMED_BY.get(str(key))


def _origin(scope: Scope, value: Json) -> tuple[Step, Capture] | None:
    """Return the step and the capture that a value refers to, if it is only that reference."""
    reference = sole_reference(value)
    origin = scope.origins.get(reference) if reference else None
    return (origin.step, origin.capture) if origin and origin.capture else None


def _captured_kind(step: Step, capture: Capture) -> str | None:
    if not isinstance(step, RequestStep):
        return None
    start = step.shapes.body
    start = start if capture.path[0] in start.fields else payload_of(start)
    return _named_by(capture.path[-1], type_at(start, capture.path[:-1]))


WRONG_ID = Rule.warning(
    "wrong-id",
    "An id stands where one of another kind is due, or a check spells out an agent's id.",
    "A task, a context, a message and a push config each have their own id, so a correct agent "
    "passes only by chance.",
    """
      requires_behaviors: [tck-complete-task]
      steps:
        - id: send
          operation: send_message
          params:
            message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}
    <     capture: {id: task.contextId}
    >     capture: {id: task.id}
        - {id: get, operation: get_task, params: {id: "{{send.id}}"}}
    """,
)


@finds(WRONG_ID, infers=True)
def wrong_id(context: Context) -> Iterator[Diagnostic]:
    scope = context.scenario.scope
    users = {use.at[:2] for use in scope.uses if use.reference.scope}
    for step in context.scenario.steps:
        compared = list(_compared_ids(step))
        for at, value, due in [*_sent_ids(step), *compared] if step.at in users else ():
            origin = _origin(scope, value)
            if origin and (kind := _captured_kind(*origin)) and kind != due:
                message = f"{code(sole_reference(value))} names {kind}, but this field names {due}"
                yield WRONG_ID.at(at, message, related=(Related(origin[1].at, "captured here"),))
        for at, value, kind in compared if isinstance(step, RequestStep) else ():
            if kind in _MADE_BY_AGENT and _is_invented(context, value):
                message = f"the agent makes the id of {kind}, so no test can know it beforehand"
                yield WRONG_ID.at(at, message, "capture it", requirement=_MADE_BY_AGENT[kind])


def _sent_ids(step: Step) -> Iterator[_Id]:
    if isinstance(step, Webhook):
        yield (*step.at, "expect_webhook", "task_id"), step.task_id, "a task"
    if isinstance(step, RequestStep) and not step.outcome.accepts_error:
        for key, text in step.call.url_params.items():
            if kind := _named_by(key, step.shapes.request):
                yield (*step.at, "raw", "path"), text, kind
        for at, value, of in (w for p in step.payloads for w in walk_data(p.value, p.type, p.at)):
            for key in value if isinstance(value, dict) else ():
                if kind := _named_by(key, of):
                    yield (*at, key), value[key], kind


def _compared_ids(step: Step) -> Iterator[_Id]:
    for check in (check for check in step.checks if check.type.kinds & {"object", "array"}):
        for node, of, is_negated in walk_assertion(check.tree, check.type):
            is_compared = node.op == "member" and node.parts[0].op == "equals" and not is_negated
            if is_compared and (kind := _named_by(node.arg, of)):
                yield node.parts[0].at, node.parts[0].arg, kind


def _is_invented(context: Context, value: Json) -> bool:
    """Tell whether an id is spelt out, though no request of the test gives it."""
    if not (context.forecasts and isinstance(value, str) and value) or is_template(value):
        return False
    sent = [forecast.action.params for forecast in context.forecasts.values()]
    return all(value != given for _, given in descendants(sent))


SELF_COMPARISON = Rule.warning(
    "self-comparison",
    "A field is compared with its own capture.",
    "The check cannot fail, or under `not` cannot pass. An earlier step's capture was meant.",
    """
      operation: list_tasks
      capture: {total: totalSize}
    < expect: {body: {totalSize: "{{step.total}}"}}
    > expect: {body: {pageSize: {lte: 100}}}
    """,
)


@finds(SELF_COMPARISON)
def self_comparison(context: Context) -> Iterator[Diagnostic]:
    scope = context.scenario.scope
    uses = (use.at for use in scope.uses if use.reference in scope.origins)
    places = {at for at in uses if at[2:3] not in (("params",), ("raw",))}
    for check in context.scenario.checks if places else ():
        first = (0,) if check.subject.aspect == "events" else ()
        for node, path in _compared(check.tree, ()):
            if node.at in places and (origin := _origin(scope, node.arg)):
                step, capture = origin
                if step.index == check.subject.step and path == first + capture.path:
                    message = f"{code(sole_reference(node.arg))} is captured from this very field"
                    related = (Related(capture.at, "captured here"),)
                    yield SELF_COMPARISON.at(node.at, message, related=related)


def _compared(tree: Assertion, path: KeyPath) -> Iterator[tuple[Assertion, KeyPath]]:
    """Yield each comparison with a template, and the place in the reply that it is about."""
    if tree.has_template:
        yield tree, path
    elif tree.is_templated and tree.op not in ("items", "some"):
        inner = (*path, tree.arg) if tree.op == "member" else path
        yield from (found for part in tree.parts for found in _compared(part, inner))


FRESH_UUID = Rule.error(
    "fresh-uuid",
    "A check compares a value with `{{$uuid}}`.",
    "Each `{{$uuid}}` is a new one, which no reply holds. Under `not` the check cannot fail, "
    "which is a warning. To use one twice, capture it, or put it in a variable.",
    """
      operation: list_tasks
      params: {contextId: "{{$uuid}}"}
    < expect: {body: {nextPageToken: "{{$uuid}}"}}
    > expect: {body: {nextPageToken: ""}}
    """,
)


@finds(FRESH_UUID)
def fresh_uuid(context: Context) -> Iterator[Diagnostic]:
    uses = context.scenario.scope.uses
    places = {use.at for use in uses if use.reference == UUID and not use.through}
    for check in context.scenario.checks if places else ():
        outright = {leaf for _, leaf in leaves(check.tree)}
        for node in check.tree.nodes():
            if node.has_template and node.at in places:
                message = "`{{$uuid}}` is a new value each time, so no reply holds this one"
                yield FRESH_UUID.at(node.at, message, is_warning=node not in outright)
