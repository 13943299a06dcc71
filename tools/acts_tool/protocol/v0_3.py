"""A2A 0.3: its types, its requirements, and the translation between its JSON and that of 1.0.

A reply is held to 0.3's types as it came. It is then translated, so that the rules of 1.0 can
judge it, and only those count that test a requirement of 0.3.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from urllib.parse import quote

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.type_rules import UNKNOWN_FIELD, WRONG_TYPE
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import MISSING, Json, KeyPath, child, dict_at, lookup, show
from acts_tool.protocol import states
from acts_tool.protocol.actions import STREAM, Action, Answer
from acts_tool.protocol.mismatches import check_data, english
from acts_tool.protocol.model import Model, Rpc, built_in_model, load_model
from acts_tool.protocol.old_fields import modern_value
from acts_tool.protocol.operations import FIRST_VERSION, OPERATIONS
from acts_tool.protocol.prose import LEGACY_KINDS, LEGACY_METHODS, MOVED_FIELDS
from acts_tool.protocol.requirements import Requirement
from acts_tool.protocol.statements import Violation
from acts_tool.protocol.versions import Version
from acts_tool.protocol.walk import walk_data
from acts_tool.resources import GRAMMAR, read_table

VERSION = "0.3"

_METHODS = {rpc: method for method, rpc in LEGACY_METHODS.items()}
_ENUMS = {"role": "Role", "state": "TaskState"}
_RENAMED = {"fileWithUri": "url", "fileWithBytes": "raw"} | MOVED_FIELDS["Part"]


@cache
def model() -> Model:
    loaded = load_model(GRAMMAR / "protocol" / "a2a-0.3.json")
    for name in loaded.data["unions"]:
        loaded.types[name].others = ANY  # the other fields are checked as those of its arm
    return loaded


@cache
def _rows() -> dict[str, Json]:
    return dict(read_table("protocol/requirements-0.3")["requirements"])


@cache
def requirements() -> Mapping[str, Requirement]:
    """Return 0.3's requirements by their own ids, and by the ids of 1.0 that each covers."""
    found: dict[str, Requirement] = {}
    for name, row in _rows().items():
        facts = {key: value for key, value in row.items() if key in Requirement._fields}
        requirement = Requirement(name, binds="server", version=VERSION, **facts)
        found |= dict.fromkeys([name, *row.get("covers", ())], requirement)
    return found


class _Version0_3(Version):
    """A2A 0.3 for the judge. An answer's results come translated, and its envelopes as sent."""

    def mistyped(self, action: Action, answer: Answer) -> Iterator[Diagnostic]:
        if not action.operation or action.raw or answer.is_refusal:
            return
        binding, is_over = action.bindings[0], False
        for envelope in (each for each in answer.envelopes if "error" not in each):
            reply = envelope.get("result") if binding == "jsonrpc" else envelope
            of = rpc_of(action.operation).response
            if binding == "rest" and not isinstance(child(reply, "kind"), str):
                of = model().types.get(f"Proto{of.name}", of)  # REST may follow the proto instead
            yield from check_types(reply, of)
            if is_over:
                message = "an event follows the `final` one, at which clients stop reading"
                yield WRONG_TYPE.at((), message, requirement="v0-3.final-is-last")
            is_over = _is_final(reply)
        if action.operation == STREAM and answer.events == [] and action.reads_to_end:
            message = "the stream closed without any event"
            yield WRONG_TYPE.at((), message, requirement="v0-3.stream-answers")

    def translated(self, action: Action, answer: Answer) -> tuple[Action, Answer]:
        return replace(action, version=FIRST_VERSION), answer

    def graded(self, found: Violation) -> Violation | None:
        if found.requirement is None:
            return super().graded(found)
        if not (broken := requirements().get(found.requirement)):
            return None
        # Where 0.3 names no error, each refusal is right, and only a success breaks the rule.
        if _rows()[broken.id].get("any_error") and found.ground:
            if found.is_other_error:
                return None
            message = f"{found.ground.why}, so an error is due, but the request succeeded"
            found = found._replace(message=message)
        is_warning = found.is_warning or broken.level != "must"
        message = re.sub(r"(?<=earlier )\w+", lambda m: _METHODS.get(m[0], m[0]), found.message)
        cause = found.cause or found.requirement
        return Violation(broken.id, message, is_warning, found.path, cause)


V0_3 = _Version0_3(FIRST_VERSION)  # it borrows the rules of 1.0


def _is_final(event: Json) -> bool:
    return child(event, "final") is True or lookup(event, ("statusUpdate", "final")) is True


def ends_turn(event: Json) -> bool:
    """Tell whether a stream may close after an event as 0.3 writes it.

    A message ends it only if it belongs to no task, since a task's stream may hold messages.
    """
    current = as_current(STREAM, event)
    is_within_task = lookup(current, ("message", "taskId")) not in (MISSING, None, "")
    return _is_final(event) or (states.ends_turn(current) and not is_within_task)


def method_of(operation: str) -> str:
    """Return 0.3's method for an operation, such as `tasks/get` for `get_task`."""
    return _METHODS[OPERATIONS[operation].rpc or ""]


def rpc_of(operation: str) -> Rpc:
    """Return the types and the routes that an operation has in 0.3."""
    return model().rpcs[method_of(operation)]


def check_types(value: Json, of: Type, at: KeyPath = ()) -> Iterator[Diagnostic]:
    """Yield the ways in which a value departs from a 0.3 type. Extra fields break nothing."""
    for found in check_data(value, of, at):
        is_extra = found.rule is UNKNOWN_FIELD and found.is_warning
        is_empty = lookup(value, found.path[len(at) :]) == []
        if not (is_empty and found.path[-1:] == ("parts",)):  # 0.3 allows that, unlike 1.0
            yield replace(found, requirement=None if is_extra else "v0-3.types")
    for path, item, item_type in walk_data(value, of, at):
        is_numbered = item_type.values and type(item) is int and "Proto" not in item_type.name
        if is_numbered or (item is None and path and isinstance(path[-1], int)):
            message = f"{show(item)} is not {english(item_type)}"
            yield WRONG_TYPE.at(path, message, requirement="v0-3.types")
        if arms := model().data["unions"].get(item_type.name):
            tag = child(item, item_type.required[0])
            if isinstance(tag, str) and tag in arms:
                yield from check_types(item, model().type(arms[tag]), path)


def old_params(params: Json, binding: str) -> Json:
    """Translate the params of a request from 1.0. A part must hold `text`, `data` or `raw`."""
    if "message" not in params:
        return {"id" if key == "taskId" else key: value for key, value in params.items()}
    message = dict(params["message"])
    parts = [_old_part(part, binding) for part in message.pop("parts")]
    if binding == "rest":
        message["content"] = parts
    else:
        message |= {"kind": "message", "role": "user", "parts": parts}
    is_blocking = lookup(params, ("configuration", "returnImmediately")) is not True
    configuration = {"blocking": is_blocking, "acceptedOutputModes": []}
    return {"message": message, "configuration": configuration}


def _old_part(part: Json, binding: str) -> Json:
    if "raw" in part:
        file = {"mimeType": part["mediaType"], "name": part["filename"]}
        if binding == "rest":
            # The SDKs of 0.3 keep the base64 text in this field, which ProtoJSON encodes again.
            return {"file": {**file, "fileWithBytes": b64encode(part["raw"].encode()).decode()}}
        return {"kind": "file", "file": {**file, "bytes": part["raw"]}}
    kind = "text" if "text" in part else "data"
    if binding == "rest":
        return {kind: part[kind] if kind == "text" else {"data": part[kind]}}
    return {"kind": kind, kind: part[kind]}


def rest_request(operation: str, params: Json) -> tuple[str, str, Json]:
    """Return the method, the path and the body that carry 0.3's params on HTTP+JSON."""
    method, route = rpc_of(operation).routes[0]
    path = route.format(id=quote(params.get("id", ""), safe=""))
    if "historyLength" in params:
        path += f"?historyLength={params['historyLength']}"
    body = {key: value for key, value in params.items() if key != "id"}
    return method, path, body if method == "POST" else MISSING


def as_current(operation: str, reply: Json) -> Json:
    """Translate a result or an event to 1.0's form. What is malformed is left as it is."""
    name, wrapper = rpc_of(operation).response.name, LEGACY_KINDS.get(str(child(reply, "kind")))
    if name == "AgentCard":
        return reply
    return {wrapper: _translated(reply)} if wrapper and name != "Task" else _translated(reply)


def _translated(value: Json, key: str = "") -> Json:
    if key == "metadata":
        return value
    if key in _ENUMS:
        value = "TASK_STATE_CANCELED" if value == "TASK_STATE_CANCELLED" else value
        return modern_value(value, built_in_model().type(_ENUMS[key])) or value
    if isinstance(value, list):
        is_parts = key in ("parts", "content")
        return [_translated_part(item) if is_parts else _translated(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = (name for name in value if name not in ("kind", "final"))
    return {"parts" if name == "content" else name: _translated(value[name], name) for name in kept}


def _translated_part(part: Json) -> Json:
    if not isinstance(part, dict):
        return part
    fields = {key: value for key, value in part.items() if key not in ("kind", "file")}
    if "kind" not in part and isinstance(child(part.get("data"), "data"), dict):
        fields["data"] = part["data"]["data"]  # the proto wraps it once more
    return fields | {_RENAMED.get(key, key): value for key, value in dict_at(part, "file").items()}
