"""Old fields and values inside protocol data: those of A2A 0.3, and the first draft's params."""

import re
from collections.abc import Iterator

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import Edit, change, rename
from acts_tool.core.values import MISSING, Json, KeyPath, lookup
from acts_tool.core.wording import code
from acts_tool.language.checks import Check
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Payload, Raw, RequestStep, Step
from acts_tool.protocol.old_fields import OLD_FIELD, modern_value, old_field
from acts_tool.protocol.prose import (
    ERRORS,
    LEGACY_METHODS,
)
from acts_tool.protocol.walk import walk_assertion, walk_data

__all__ = ["OLD_FIELD", "modern_value", "old_field", "old_forms", "respell"]

OLD_VALUE = Rule(
    "old-value",
    "error",
    "A role, state, method or route is spelt as in A2A 0.3.",
    "A 1.0 agent neither takes nor sends `user`, `completed` or `message/send`. A step that states "
    "version 0.3 itself may use them, and so may one that expects their refusal.",
    """
      operation: list_tasks
    < params: {status: completed}
    > params: {status: TASK_STATE_COMPLETED}
    """,
)

_INVALID = ("InvalidParamsError", "InvalidRequestError", "INVALID_ARGUMENT", 400)


def respell(data: Json, at: KeyPath, old: str, new: str, *, is_key: bool) -> Edit:
    """Change a name, be it a key, a whole value, or a word in a path or a condition."""
    if is_key and at[-1] == old and at[-2] != "capture":
        return rename(at, new)
    text = lookup(data, at)
    if not isinstance(text, str) or text == old:
        return change(at, new)
    return change(at, re.sub(rf"(?<![\w-]){re.escape(old)}(?![\w-])", new, text))


def old_forms(scenario: Scenario, data: Json) -> Iterator[Diagnostic]:
    """`data` is the test as the fixes will find it."""
    for step in scenario.steps:
        if isinstance(step, Raw) and not step.call.is_legacy:
            yield from _address(step, data)
        for payload in step.payloads:
            yield from _in_payload(step, payload, data)
    for check in scenario.checks:
        if check.role != IMPLIED:
            yield from _in_check(check, data)


def _shows_refusal(step: Step, *signs: str | int) -> bool:
    """Whether a step expects the very error that an old form causes, which is then its point."""
    if not isinstance(step, RequestStep) or step.outcome.accepts_success:
        return False
    named = {n.arg for check in step.checks for n in check.tree.nodes() if n.op == "equals"}
    errors = [e for e in ERRORS.values() if not named.isdisjoint((e.name, e.code, e.reason or ""))]
    return not {*([error.name for error in errors] or named)}.isdisjoint(signs)


def _in_payload(step: Step, payload: Payload, data: Json) -> Iterator[Diagnostic]:
    safe = not isinstance(step, Raw) or step.outcome.accepts_success
    for at, value, of in walk_data(payload.value, payload.type, payload.at):
        if isinstance(value, dict):
            for key in value:
                is_unknown = key not in of.fields and not of.member(key)
                found = old_field(data, (*at, key), key, of) if is_unknown else None
                # Any other old field is only dropped, but this leaves its part empty.
                if found and not (key == "file" and _shows_refusal(step, *_INVALID)):
                    yield found
        elif (now := modern_value(value, of)) and not _shows_refusal(step, *_INVALID):
            yield _old_value(data, at, value, now, safe)


def _in_check(check: Check, data: Json) -> Iterator[Diagnostic]:
    """A test may show that an old form is gone, but `!=` or `none` on one is only vacuous."""
    for node, of, negated in walk_assertion(check.tree, check.type):
        if of.values and node.op == "equals" and (now := modern_value(node.arg, of)):
            if not negated or check.role in ("assertions", "until"):
                yield _old_value(data, node.at, node.arg, now, True)
        elif node.op == "member" and isinstance(node.arg, str) and not of.member(node.arg):
            diagnostic = old_field(data, node.at, node.arg, of, is_check=True)
            if diagnostic and not (negated or holds(node.parts[0], MISSING)):
                yield diagnostic


def _old_value(data: Json, at: KeyPath, old: str, new: str, safe: bool) -> Diagnostic:
    message = f"{code(old)} is A2A 0.3's name, which a 1.0 agent neither sends nor takes"
    fix = Fix(f"write {code(new)}", (respell(data, at, old, new, is_key=False),), safe)
    return Diagnostic(OLD_VALUE, at, message, fix.title, fix=fix)


def _address(step: Raw, data: Json) -> Iterator[Diagnostic]:
    call, at = step.call, step.call.named_at
    old = lookup(data, at)
    if call.binding == "jsonrpc" and isinstance(old, str) and old in LEGACY_METHODS:
        refusals = ["MethodNotFoundError"] + ["VersionNotSupportedError"] * (call.version is None)
        if not _shows_refusal(step, *refusals):
            yield _old_value(data, at, old, LEGACY_METHODS[old], step.outcome.accepts_success)
    elif call.url_params.get("tenant") == "v1" and str(old).startswith("/v1/"):
        if "id" not in call.url_params and _shows_refusal(step, 404):
            return
        fix = Fix("remove `/v1`", (change(at, old.removeprefix("/v1")),), safe=False)
        message = "the prefix `/v1` is A2A 0.3's; a 1.0 agent reads it as a tenant"
        yield Diagnostic(OLD_VALUE, at, message, fix.title, fix=fix)
