"""The `tck-` behaviours that a test declares and uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules.corpus import duplicate_id
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import append
from acts_tool.core.expressions import is_template
from acts_tool.core.values import MISSING, KeyPath, child, list_at, lookup
from acts_tool.core.wording import code, did_you_mean, likeliest, near_miss, suggestion
from acts_tool.language.behaviors import prefix_of
from acts_tool.language.model import File
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Raw, RequestStep
from acts_tool.language.vocabulary import CLIENT_PARSE
from acts_tool.protocol.mismatches import unknown_value
from acts_tool.protocol.model import built_in_model

_SEND = """
      steps:
        - id: send
          operation: send_message
          params:
            message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}
    """


class _Message(NamedTuple):
    """A message, by its first text."""

    at: KeyPath
    word: str
    behavior: str | None
    """The one that it picks."""
    is_misspelt: bool
    """Whether it picks none, though it was meant to."""
    starts_task: bool


def _messages(context: Context) -> list[_Message]:
    known, found = context.behaviors, []
    for step in context.scenario.requests:
        for at, text, starts_task in _texts(context, step):
            word = "".join(text.split(maxsplit=1)[:1])
            name = prefix_of(text, (*known, *context.test.behaviors))
            is_misspelt = not name and bool(word.startswith("tck-") or near_miss(word, known))
            found.append(_Message(at, word, name, is_misspelt, starts_task))
    return found


def _texts(context: Context, step: RequestStep) -> Iterator[tuple[KeyPath, str, bool]]:
    """Yield each text that may pick a behaviour, with its place and whether it starts a task."""
    is_wrapped = child(step.call.params, "request") is not MISSING
    path = ("request", "message") if is_wrapped else ("message",)
    message = lookup(step.call.params, path)
    for index, part in enumerate(list_at(message, "parts")):
        if isinstance(text := child(part, "text"), str):
            at = (*step.call.params_at, *path, "parts", index, "text")
            starts_task = message.get("taskId") is None and step.outcome.accepts_success
            yield at, str(context.scenario.scope.filled(text)), starts_task
            break
    if isinstance(step, Raw) and step.request.text:
        for word in re.findall(r"tck-[\w-]+", step.request.text):
            yield (*step.at, "raw", "body_raw"), word, False


UNDECLARED_BEHAVIOR = Rule.warning(
    "undeclared-behavior",
    "A message picks a behaviour that `requires_behaviors` does not list.",
    "SDK authors learn from that list what their agent must implement. Without it, the failure "
    "looks like a breach of the protocol.",
    "\n    > requires_behaviors: [tck-complete-task]" + _SEND,
)
UNUSED_BEHAVIOR = Rule.warning(
    "unused-behavior",
    "A test lists a behaviour that none of its messages picks.",
    "An agent that lacks the behaviour fails the test for nothing.",
    """
    < requires_behaviors: [tck-complete-task, tck-cancel]
    > requires_behaviors: [tck-complete-task]"""
    + _SEND,
)


@finds(UNDECLARED_BEHAVIOR, UNUSED_BEHAVIOR, infers=True)
def required_behaviors(context: Context) -> Iterator[Diagnostic]:
    """Compare `requires_behaviors` with the behaviours that the messages pick."""
    test, known, messages = context.test, context.behaviors, _messages(context)
    meant = {near_miss(name, known) for name in test.behaviors if name not in known}
    declared = {*test.behaviors, *meant}
    for at, _, name, _, starts_task in messages:
        if starts_task and name and name not in declared:
            declared.add(name)
            edit = append(test.data, "requires_behaviors", name)
            fix = Fix(f"add {code(name)} to `requires_behaviors`", (edit,), safe=False)
            message = f"this message picks {code(name)}, which the test does not declare"
            yield UNDECLARED_BEHAVIOR.at(at, message, fix.title, fix=fix)
    unused = set(test.behaviors) - {each.behavior for each in messages}
    if not unused or any(each.is_misspelt or each.word.startswith("{{") for each in messages):
        return
    # A message that is written wrongly may still hold the name, where it was not looked for.
    faulty = filter(check_sent, context.scenario.requests)
    unread = str([payload.value for step in faulty for payload in step.payloads])
    for index, name in enumerate(test.behaviors):
        if name in unused and name in known and name not in unread:
            message = f"no message of this test starts with {code(name)}"
            yield UNUSED_BEHAVIOR.at(("requires_behaviors", index), message)


UNKNOWN_BEHAVIOR = Rule.warning(
    "unknown-behavior",
    "A behaviour is neither standard nor in the corpus's `sut-behaviors.yaml`.",
    "No agent knows what to do with it.",
    """
    < requires_behaviors: [tck-complete-tasks]
    > requires_behaviors: [tck-complete-task]"""
    + _SEND,
)


@finds(UNKNOWN_BEHAVIOR)
def unknown_behavior(context: Context) -> Iterator[Diagnostic]:
    declared, known = context.test.behaviors, context.behaviors
    for index, name in enumerate(declared):
        if name not in known:
            message = f"{code(name)} is not a standard behaviour"
            hint = did_you_mean(likeliest(name, known), "describe it in `sut-behaviors.yaml`")
            yield UNKNOWN_BEHAVIOR.at(("requires_behaviors", index), message, hint)
    for at, word, _, is_misspelt, _ in _messages(context):
        if is_misspelt and not word.startswith(CLIENT_PARSE) and not is_template(word):
            hint = suggestion(word, declared or known)
            yield UNKNOWN_BEHAVIOR.at(at, f"{code(word)} picks no known behaviour", hint)


def check_file(file: File) -> Iterator[Diagnostic]:
    """Yield the faults in a `sut-behaviors.yaml` that its schema does not find."""
    states = built_in_model().type("TaskState")
    first: dict[str, KeyPath] = {}
    for index, behavior in enumerate(file.data.get("behaviors", ())):
        at, prefix = ("behaviors", index), behavior.get("prefix")
        if prefix and first.setdefault(prefix, at) != at:
            line, _ = file.document.position(file.document.span(first[prefix]).start)
            yield duplicate_id((*at, "prefix"), "prefix", prefix, f"line {line}")
        if (state := behavior.get("terminal_state")) is not None and state not in states.values:
            yield unknown_value((*at, "terminal_state"), state, states)
