"""The `tck-` behaviours that a test declares and uses."""

import re
from collections.abc import Iterator

from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.edits import append
from acts_tool.expressions import is_template
from acts_tool.language.model import File
from acts_tool.language.payloads import UNKNOWN_VALUE, unknown_value
from acts_tool.language.vocabulary import BEHAVIORS
from acts_tool.lint.context import Context
from acts_tool.lint.rules.corpus import DUPLICATE_ID
from acts_tool.lint.sent import request_diagnostics
from acts_tool.protocol.model import built_in_model
from acts_tool.values import MISSING, KeyPath, lookup
from acts_tool.wording import code, did_you_mean, likeliest, near_miss, suggestion

_SEND = """
      steps:
        - id: send
          operation: send_message
          params:
            message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}
    """

UNDECLARED_BEHAVIOR = Rule(
    "undeclared-behavior",
    "warning",
    "A message picks a behaviour that `requires_behaviors` does not list.",
    "SDK authors learn from that list what their agent must implement. Without it, the failure "
    "looks like a protocol fault.",
    "\n    > requires_behaviors: [tck-complete-task]" + _SEND,
)
UNUSED_BEHAVIOR = Rule(
    "unused-behavior",
    "warning",
    "A test lists a behaviour that none of its messages picks.",
    "An agent that lacks the behaviour fails the test for nothing.",
    """
    < requires_behaviors: [tck-complete-task, tck-cancel]
    > requires_behaviors: [tck-complete-task]"""
    + _SEND,
)
UNKNOWN_BEHAVIOR = Rule(
    "unknown-behavior",
    "warning",
    "A behaviour is neither standard nor in the corpus's `sut-behaviors.yaml`.",
    "No agent knows what to do with it.",
    """
    < requires_behaviors: [tck-complete-tasks]
    > requires_behaviors: [tck-complete-task]"""
    + _SEND,
)


def check(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    known = [*BEHAVIORS, *(entry["prefix"] for entry in context.environment.declared_behaviors)]
    declared = list(test.behaviors)
    for index, name in enumerate(test.behaviors):
        if name not in known:
            message = f"{code(name)} is not a standard behaviour"
            hint = did_you_mean(likeliest(name, known), "describe it in `sut-behaviors.yaml`")
            yield UNKNOWN_BEHAVIOR.at(("requires_behaviors", index), message, hint)
            declared[index] = near_miss(name, known) or name
    used: set[str] = set()
    is_certain = True  # that each message's text is known
    for at, text, starts_task in _texts(context):
        names = [name for name in (*known, *test.behaviors) if text.startswith(name)]
        name = max(names, key=len, default="")
        is_certain &= not text.startswith("{{")
        word = text.split()[0] if text.strip() else ""
        if not name and (word.startswith("tck-") or near_miss(word, known)):
            if not word.startswith("tck-client-parse") and not is_template(word):
                message = f"{code(word)} picks no known behaviour"
                yield UNKNOWN_BEHAVIOR.at(at, message, suggestion(word, declared or known))
            is_certain = False
        elif name and starts_task and name not in (*declared, *test.behaviors, *used):
            edit = append(test.data, "requires_behaviors", name)
            fix = Fix(f"add {code(name)} to `requires_behaviors`", (edit,), safe=False)
            message = f"this message picks {code(name)}, which the test does not declare"
            yield UNDECLARED_BEHAVIOR.at(at, message, fix.title, fix=fix)
        used.add(name)
    for index, name in enumerate(test.behaviors):
        # A message that is written wrongly may still hold the name, where it was not looked for.
        if is_certain and name in known and name not in used and not _is_mentioned(context, name):
            message = f"no message of this test starts with {code(name)}"
            yield UNUSED_BEHAVIOR.at(("requires_behaviors", index), message)


def _is_mentioned(context: Context, name: str) -> bool:
    return any(
        name in str(payload.value) and request_diagnostics(context, payload.call)
        for payload in context.sites.payloads
    )


def _texts(context: Context) -> Iterator[tuple[KeyPath, str, bool]]:
    """The first text of each message, and whether the message starts a task that should run."""
    for call in context.sent:
        parts = lookup(call.params, ("message", "parts"))
        starts_task = lookup(call.params, ("message", "taskId")) is MISSING and call.accepts_success
        for index in range(len(parts)) if isinstance(parts, list) else ():
            if isinstance(text := lookup(parts, (index, "text")), str):
                text = context.filled_in(text)
                yield (*call.params_at, "message", "parts", index, "text"), text, starts_task
                break
        for word in re.findall(r"tck-[\w-]+", call.step.data.get("raw", {}).get("body_raw", "")):
            yield (*call.step.at, "raw", "body_raw"), word, False


def check_file(file: File) -> Iterator[Diagnostic]:
    """`sut-behaviors.yaml`, beyond its schema."""
    states, seen = built_in_model().type("TaskState"), set()
    for index, behavior in enumerate(file.data.get("behaviors", ())):
        prefix, state = behavior.get("prefix"), behavior.get("terminal_state")
        if prefix and prefix in seen:
            message = f"the prefix {code(prefix)} is already taken"
            yield Diagnostic(DUPLICATE_ID, ("behaviors", index, "prefix"), message)
        seen.add(prefix)
        if state is not None and state not in states.values:
            message, hint, _ = unknown_value(state, states)
            yield Diagnostic(UNKNOWN_VALUE, ("behaviors", index, "terminal_state"), message, hint)
