"""Report the forms of ACTS's first draft and of A2A 0.3, each with the edit that replaces it."""

import re
from collections.abc import Iterator
from functools import cache

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import IMPLIED, Assertion, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import Edit, add, change, move, remove, rename
from acts_tool.core.type_rules import OLD_FIELD
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, descendants, list_at, lookup
from acts_tool.core.wording import code
from acts_tool.language.repair import RepairedData
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Check, Client, Raw, Step, errors_named_by
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.old_fields import modern_value, replacement
from acts_tool.protocol.prose import ERRORS, LEGACY_METHODS
from acts_tool.protocol.walk import part_type, walk_assertion, walk_data

AUTHENTICATION_CAPABILITY = Rule.error(
    "authentication-capability",
    "A precondition asks for `capabilities.authentication`.",
    "AgentCapabilities has no such member, so the test is skipped for every agent. Authentication "
    "is declared by the card's `securitySchemes` and `securityRequirements`.",
    """
      preconditions:
    <   capabilities:
    <     authentication: true
    >   authentication: true
      steps:
        - {id: list, operation: list_tasks}
    """,
)
OLD_OPERATION = Rule.error(
    "old-operation",
    "An operation has the first draft's name, or `get_agent_card` has `extended`.",
    "Runners know only `create_`, `get_` and `delete_push_config`, `list_push_configs` and "
    "`get_extended_agent_card`.",
    """
    < operation: get_agent_card
    < params: {extended: true}
    > operation: get_extended_agent_card
    """,
)
OLD_EXPECTATION = Rule.error(
    "old-expectation",
    "An expectation is in the first draft's form.",
    "`expect_error` takes `error_type` and `details`, not `code` and `data`. A reply's fields go "
    "under `expect.body`. A failure is expected with `expect_error`, not with `expect.error` or "
    "`status: error`. A runner refuses the old forms, or rewrites them and may then check nothing.",
    """
      operation: get_task
      params: {id: no-such-task}
      expect_error:
    <   code: TaskNotFoundError
    >   error_type: TaskNotFoundError
    """,
)
OLD_ERROR_NAME = Rule.error(
    "old-error-name",
    "An error is named StreamingNotSupportedError or ExtendedCardNotSupportedError.",
    "A2A has neither. With the capability off, an agent answers UnsupportedOperationError; with "
    "the extended card on but not set up, ExtendedAgentCardNotConfiguredError.",
    """
      preconditions: {capabilities: {extendedAgentCard: false}}
      steps:
        - id: get
          operation: get_extended_agent_card
    <     expect_error: {error_type: ExtendedCardNotSupportedError}
    >     expect_error: {error_type: UnsupportedOperationError}
    """,
)
OLD_VARIABLE = Rule.error(
    "old-variable",
    "`{{SUT_BASE_URL}}` lacks its `env.`.",
    "Without the prefix it names a variable that nothing defines.",
    """
      operation: get_agent_card
      expect:
        body:
    <     supportedInterfaces: [{url: "{{SUT_BASE_URL}}"}]
    >     supportedInterfaces: [{url: "{{env.SUT_BASE_URL}}"}]
    """,
)
OLD_VALUE = Rule.error(
    "old-value",
    "A role, state, method or route is spelt as in A2A 0.3.",
    "A 1.0 agent neither takes nor sends `user`, `completed` or `message/send`. A step that states "
    "version 0.3 itself may use them, and so may one that expects their refusal.",
    """
      operation: list_tasks
    < params: {status: completed}
    > params: {status: TASK_STATE_COMPLETED}
    """,
)

OLD_FORM_RULES = (
    *(AUTHENTICATION_CAPABILITY, OLD_OPERATION, OLD_EXPECTATION, OLD_ERROR_NAME, OLD_VARIABLE),
    *(OLD_FIELD, OLD_VALUE),
)

_OPERATIONS = {
    "set_push_notification_config": "create_push_config",
    "get_push_notification_config": "get_push_config",
    "delete_push_notification_config": "delete_push_config",
    "list_push_notification_configs": "list_push_configs",
}
_ERROR_KEYS = {"error_type": "code", "details": "data"}
_OLD_ERRORS = ("StreamingNotSupportedError", "ExtendedCardNotSupportedError")
_BASE_URL = re.compile(r"\{\{\s*SUT_BASE_URL\s*\}\}")
_NEW_BASE_URL = "{{env.SUT_BASE_URL}}"
_INVALID = ("InvalidParamsError", "InvalidRequestError", "INVALID_ARGUMENT", 400)
_ODD_NAMES = re.compile(
    r"(?<![\d.])0\.3|legacy|deprecated|obsolete|snake.?case|tolera|\bignore[sd]\b"
    r"|(back|for)wards?.compat"
    r"|\b(old|unknown|unrecogni[sz]ed|unexpected|extra)"
    r"\W+(\w+\W+)?(field|name|spelling|key)s?\b",
    re.IGNORECASE,
)


def migrate_test(repaired: RepairedData) -> None:
    """Report and replace the old forms in a test, whose data may still have any shape."""
    gate = ("preconditions", "capabilities", "authentication")
    if lookup(repaired.data, gate) is not MISSING:
        _authentication(repaired, gate)
    for index, step in enumerate(list_at(repaired.data, "steps")):
        if isinstance(step, dict):
            at = ("steps", index)
            _operation(repaired, at, step)
            if isinstance(step.get("expect"), dict):
                _expect(repaired, (*at, "expect"))
            if isinstance(lookup(repaired.data, (*at, "expect_error")), dict):
                _expect_error(repaired, (*at, "expect_error"))


def migrate_base_url(repaired: RepairedData, at: KeyPath) -> None:
    """Report each `{{SUT_BASE_URL}}` below a path, and give it its `env.`."""
    for path, value in descendants(lookup(repaired.data, at), at):
        is_text = isinstance(value, str) and path[-1:] not in (("description",), ("name",))
        if is_text and _BASE_URL.search(value):
            message = "`{{SUT_BASE_URL}}` names no variable: the environment is read through `env.`"
            edits = (change(path, _BASE_URL.sub(_NEW_BASE_URL, value)),)
            _migrate(repaired, OLD_VARIABLE, path, message, Fix(f"write `{_NEW_BASE_URL}`", edits))


def _migrate(repaired: RepairedData, rule: Rule, path: KeyPath, message: str, fix: Fix) -> None:
    on_key = fix.edits[0].action != "replace"
    repaired.report(rule.at(path, message, fix.title, on_key=on_key, fix=fix))


def _leaving(repaired: RepairedData, *paths: KeyPath) -> list[Edit]:
    """Remove the map that these keys are leaving, if they are all that it holds."""
    parent = paths[0][:-1]
    return [remove(parent)] if len(lookup(repaired.data, parent)) == len(paths) else []


def _authentication(repaired: RepairedData, gate: KeyPath) -> None:
    target = ("preconditions", "authentication")
    stated = lookup(repaired.data, target)
    edit = remove(gate) if stated is lookup(repaired.data, gate) else move(gate, target)
    never_runs = lookup(repaired.data, gate) is True
    effect = "this test never runs" if never_runs else "this gate does not do its job"
    message = f"no agent has the capability `authentication`, so {effect}"
    now = "write `authentication` directly under `preconditions`"
    edits = edit, *_leaving(repaired, gate)
    _migrate(repaired, AUTHENTICATION_CAPABILITY, gate, message, Fix(now, edits, never_runs))


def _operation(repaired: RepairedData, at: KeyPath, step: dict[str, Json]) -> None:
    for within in (("operation",), ("client_response", "operation")):
        name, path = lookup(step, within), at + within
        if isinstance(name, str) and name in _OPERATIONS:
            message = f"{code(name)} is the first draft's name, which runners refuse"
            fix = Fix(f"write {code(_OPERATIONS[name])}", (change(path, _OPERATIONS[name]),))
            _migrate(repaired, OLD_OPERATION, path, message, fix)
    extended = lookup(step, ("params", "extended"))
    if step.get("operation") == "get_agent_card" and isinstance(extended, bool):
        path = (*at, "params", "extended")
        message = "`get_agent_card` has no `extended`, and always fetches the public card"
        fix = Fix("remove `extended`", (remove(path),))
        if extended:
            edit = change((*at, "operation"), "get_extended_agent_card")
            fix = Fix("use the operation `get_extended_agent_card`", (remove(path), edit))
        _migrate(repaired, OLD_OPERATION, path, message, fix)


@cache
def _reply_fields() -> frozenset[str]:
    replies = [rpc.response for rpc in built_in_model().rpcs.values() if not rpc.streaming]
    return frozenset(["jsonrpc", "result", *(name for reply in replies for name in reply.fields)])


def _expect(repaired: RepairedData, at: KeyPath) -> None:
    expect = lookup(repaired.data, at)
    failures = [(*at, "error")] if "error" in expect else []
    failures += [(*at, "status")] if expect.get("status") == "error" else []
    if failures:
        _failure(repaired, at, failures)
    for key, value in expect.items():
        is_task_status = key == "status" and child(value, "state") is not MISSING
        if (key in _reply_fields() and key not in ("status", "error")) or is_task_status:
            message = f"{code(key)} stands directly under `expect`, where it checks no reply"
            edit = move((*at, key), (*at, "body", key))
            fix = Fix(f"move {code(key)} under `expect.body`", (edit,), safe=key != "status")
            _migrate(repaired, OLD_EXPECTATION, edit.path, message, fix)


def _failure(repaired: RepairedData, at: KeyPath, paths: list[KeyPath]) -> None:
    """Replace `expect.error` and `status: error` by `expect_error`."""
    target = (*at[:-1], "expect_error")
    error = lookup(repaired.data, (*at, "error"))
    edits = [remove(path) for path in paths]
    safe = True
    if error in ({"absent": True}, {"exists": False}, False, None):
        safe = False  # this asks for success, so there is no error to expect
    elif isinstance(error, dict) and error.keys() & {"code", "message", "data", *_ERROR_KEYS}:
        edits[0] = move(paths[0], target)
        edits += [remove((*target, key)) for key in ("exists", "type") if key in error]
        for new, old in _ERROR_KEYS.items():
            if old in error and new not in error:
                edits += _respelt(target, old, new, error[old])
    elif lookup(repaired.data, target) is MISSING:
        edits.insert(0, add(target, {"error_type": error} if isinstance(error, str) else {}))
        safe = error in (MISSING, True, {"exists": True}, {}) or isinstance(error, str)
    safe &= "body" not in lookup(repaired.data, at)
    message = "`expect` cannot expect a failure: it has no `error`, and a status is a number"
    now = "expect the failure with `expect_error`"
    fix = Fix(now, (*edits, *_leaving(repaired, *paths)), safe)
    hint = f"{now}, and name it in `error_type`"
    repaired.report(Diagnostic(OLD_EXPECTATION, paths[0], message, hint, True, fix))


def _respelt(at: KeyPath, old: str, new: str, value: Json) -> list[Edit]:
    """Rename a key of `expect_error`, and write each JSON-RPC code as its error's name."""
    edits = [rename((*at, old), new)]
    for path, number in descendants(value, (*at, new)) if old == "code" else ():
        edits += [change(path, error.name) for error in ERRORS.values() if error.code == number]
    return edits


def _expect_error(repaired: RepairedData, at: KeyPath) -> None:
    for new, old in _ERROR_KEYS.items():
        value, path = lookup(repaired.data, (*at, old)), (*at, old)
        if value is not MISSING:
            fix = Fix(f"write {code(new)}", (*_respelt(at, old, new, value),))
            message = f"`expect_error` has no {code(old)}, so runners refuse the file"
            _migrate(repaired, OLD_EXPECTATION, path, message, fix)
    path = (*at, "error_type")
    names = list(descendants(lookup(repaired.data, path), path))
    can_pass = any(isinstance(name, str) and name in ERRORS for _, name in names)
    for inner, name in names:
        if name in _OLD_ERRORS and "not" not in inner and not can_pass:
            now = "write `UnsupportedOperationError`"
            if not (is_certain := name.startswith("Streaming")):
                now += ", or `ExtendedAgentCardNotConfiguredError` if the capability is on"
            edit = change(inner, "UnsupportedOperationError")
            message = f"A2A has no {code(name)}, so no agent can answer with it"
            _migrate(repaired, OLD_ERROR_NAME, inner, message, Fix(now, (edit,), is_certain))


def respell(data: Json, at: KeyPath, old: str, new: str, *, is_key: bool) -> Edit:
    """Return the edit that changes a name: a key, a value, or a word in a path or condition."""
    if is_key and at[-1] == old and at[-2] != "capture":
        return rename(at, new)
    text = lookup(data, at)
    if not isinstance(text, str) or text == old:
        return change(at, new)
    return change(at, re.sub(rf"(?<![\w-]){re.escape(old)}(?![\w-])", new, text))


def old_protocol_forms(scenario: Scenario, data: Json) -> Iterator[Diagnostic]:
    """Yield an error for each old field or value of A2A, except where it may be on purpose."""
    for step in scenario.steps:
        if isinstance(step, Raw) and not step.call.is_legacy:
            yield from _in_address(scenario, step, data)
        yield from _in_payloads(scenario, step, data)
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
    return step.outcome.accepts_error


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
    statuses = {n for check in step.checks for n in check.named_values if n in range(400, 500)}
    return {error.name for error in errors_named_by(step.checks)} or statuses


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


def _in_payloads(scenario: Scenario, step: Step, data: Json) -> Iterator[Diagnostic]:
    for payload in step.payloads:
        for at, value, of in walk_data(payload.value, payload.type, payload.at):
            if isinstance(value, dict):
                for key in (key for key in value if key not in of.fields and not of.member(key)):
                    found = _old_field(data, (*at, key), key, of)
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
            diagnostic = _old_field(data, node.at, node.arg, of, is_check=True)
            if diagnostic and not holds(node.parts[0], MISSING):
                yield diagnostic


def _old_field(
    data: Json, at: KeyPath, key: str, owner: Type, *, is_check: bool = False
) -> Diagnostic | None:
    if not (fix := replacement(data, at, key, owner, is_check=is_check)):
        return None
    is_key = at[-1:] == (key,) and at[-2:-1] != ("capture",)
    consequence = "no reply can match" if is_check else "it is dropped unread"
    message = f"{owner.name} has no {code(key)} in A2A 1.0, so {consequence}"
    editing = fix if fix.edits and is_key else None
    return Diagnostic(OLD_FIELD, at, message, fix.title, on_key=is_key, fix=editing)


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
