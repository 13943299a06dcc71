"""Old fields and values inside protocol data: those of A2A 0.3, and the first draft's params."""

import re
from collections.abc import Iterator

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, Assertion, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import Edit, change, rename
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup
from acts_tool.core.wording import code
from acts_tool.language.checks import Check
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Client, Payload, Raw, RequestStep, Step
from acts_tool.protocol.old_fields import modern_value, old_field
from acts_tool.protocol.prose import ERRORS, LEGACY_METHODS
from acts_tool.protocol.walk import part_type, walk_assertion, walk_data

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
_ODD_NAMES = re.compile(
    r"(?<![\d.])0\.3|legacy|deprecated|obsolete|snake.?case|tolera|\bignore[sd]\b"
    r"|(back|for)wards?.compat"
    r"|\b(old|unknown|unrecogni[sz]ed|unexpected|extra)"
    r"\W+(\w+\W+)?(field|name|spelling|key)s?\b",
    re.IGNORECASE,
)


def respell(data: Json, at: KeyPath, old: str, new: str, *, is_key: bool) -> Edit:
    """Return the edit that changes a name: a key, a value, or a word in a path or condition."""
    if is_key and at[-1] == old and at[-2] != "capture":
        return rename(at, new)
    text = lookup(data, at)
    if not isinstance(text, str) or text == old:
        return change(at, new)
    return change(at, re.sub(rf"(?<![\w-]){re.escape(old)}(?![\w-])", new, text))


def old_forms(scenario: Scenario, data: Json) -> Iterator[Diagnostic]:
    """Yield an error for each old form in a test's `data`, except where it may be on purpose."""
    for step in scenario.steps:
        if isinstance(step, Raw) and not step.call.is_legacy:
            yield from _in_address(scenario, step, data)
        for payload in step.payloads:
            yield from _in_payload(scenario, step, payload, data)
    for check in scenario.checks:
        if check.role != IMPLIED and (found := list(_in_check(check, data))):
            optional = set(optional_parts(check.tree, check.type))
            yield from (each for each in found if each.path not in optional)


def is_about_odd_names(test: Json) -> bool:
    """Return whether a test's prose or tags say that it is about old or unknown names."""
    texts = [test.get("name", ""), *test.get("tags", ())]
    texts += [part.get("description", "") for part in (test, *test.get("steps", ()))]
    return any(map(_ODD_NAMES.search, texts))


def accepts_refusal(scenario: Scenario, step: Step) -> bool:
    """Return whether a step can pass if the agent, or the client that it feeds, gives an error."""
    if isinstance(step, Client):
        errors = (project(check.tree, ("error",)) for check in scenario.checks_about(step))
        is_fed_result = all(child(each.value, "error") is MISSING for each in step.payloads)
        return is_fed_result and any(not holds(error, MISSING) for error in errors)
    return isinstance(step, RequestStep) and step.outcome.accepts_error


def accepts_error_named(scenario: Scenario, step: Step, *signs: str | int) -> bool:
    """Return whether a step accepts any error, or one of these names or statuses.

    By default they are those with which an agent refuses invalid data.
    """
    if not accepts_refusal(scenario, step):
        return False
    named = _named_errors(step)
    return not named or not named.isdisjoint(signs or _INVALID)


def _named_errors(step: Step) -> set[str | int]:
    """Return the A2A errors that a step's checks name, or else the error statuses."""
    checks = (check for check in step.checks if check.quantifier != "none")
    nodes = (node for check in checks for node in check.tree.nodes())
    named = {node.arg for node in nodes if node.op == "equals" and "not" not in node.at}
    errors = [e for e in ERRORS.values() if not named.isdisjoint((e.name, e.code, e.reason or ""))]
    return {error.name for error in errors} or named.intersection(range(400, 500))


def optional_parts(node: Assertion, of: Type) -> Iterator[KeyPath]:
    """Yield the paths in an assertion that need not hold: under a negation, in a choice that some
    reply can meet, or at a field that may be missing.
    """
    if node.op == "member" and holds(node.parts[0], MISSING):
        yield node.at
    if node.op == "not" or (node.op == "any" and not is_impossible(node, of)):
        yield from (each.at for each in node.nodes())
    else:
        for part in node.parts:
            yield from optional_parts(part, part_type(node, of))


def _in_payload(
    scenario: Scenario, step: Step, payload: Payload, data: Json
) -> Iterator[Diagnostic]:
    for at, value, of in walk_data(payload.value, payload.type, payload.at):
        if isinstance(value, dict):
            for key in value:
                is_unknown = key not in of.fields and not of.member(key)
                found = old_field(data, (*at, key), key, of) if is_unknown else None
                if found and not _is_field_on_purpose(scenario, step, key, data):
                    yield found
        elif (now := modern_value(value, of)) and not accepts_refusal(scenario, step):
            yield _old_value(data, at, value, now)


def _is_field_on_purpose(scenario: Scenario, step: Step, key: str, data: Json) -> bool:
    # An agent drops an old field. That is a reason to refuse only if it leaves a part empty.
    is_refusal_meant = key in ("file", "fileUrl") or bool(_named_errors(step))
    return is_about_odd_names(data) or (is_refusal_meant and accepts_error_named(scenario, step))


def _in_check(check: Check, data: Json) -> Iterator[Diagnostic]:
    for node, of, _ in walk_assertion(check.tree, check.type):
        if of.values and node.op == "equals" and (now := modern_value(node.arg, of)):
            yield _old_value(data, node.at, node.arg, now)
        elif node.op == "member" and isinstance(node.arg, str) and not of.member(node.arg):
            diagnostic = old_field(data, node.at, node.arg, of, is_check=True)
            if diagnostic and not holds(node.parts[0], MISSING):
                yield diagnostic


def _old_value(data: Json, at: KeyPath, old: str, new: str) -> Diagnostic:
    message = f"{code(old)} is A2A 0.3's name, which a 1.0 agent neither sends nor takes"
    fix = Fix(f"write {code(new)}", (respell(data, at, old, new, is_key=False),))
    return Diagnostic(OLD_VALUE, at, message, fix.title, fix=fix)


def _in_address(scenario: Scenario, step: Raw, data: Json) -> Iterator[Diagnostic]:
    call, at = step.call, step.call.named_at
    old = lookup(data, at)
    if call.binding == "jsonrpc" and isinstance(old, str) and old in LEGACY_METHODS:
        refusals = ["MethodNotFoundError", *([] if call.version else ["VersionNotSupportedError"])]
        if not (step.outcome.names_refusal or accepts_error_named(scenario, step, *refusals)):
            yield _old_value(data, at, old, LEGACY_METHODS[old])
    elif call.url_params.get("tenant") == "v1" and str(old).startswith("/v1/"):
        # With an id, a named error is more likely to be about the task than about the route.
        is_about_task = "id" in call.url_params and _named_errors(step)
        if accepts_error_named(scenario, step, 404) and not is_about_task:
            return
        fix = Fix("remove `/v1`", (change(at, old.removeprefix("/v1")),), safe=False)
        message = "the prefix `/v1` is A2A 0.3's; a 1.0 agent reads it as a tenant"
        yield Diagnostic(OLD_VALUE, at, message, fix.title, fix=fix)
