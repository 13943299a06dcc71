"""Which operation a step calls, which answers it accepts, and what shape they have."""

from urllib.parse import parse_qsl

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, parse, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.types import ANY, Type, array, record
from acts_tool.core.values import MISSING, Json, KeyPath, child
from acts_tool.language.steps import Call, ExpectedOutcome, Shapes, Written
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model, built_in_model
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, OPERATIONS, OperationFacts
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.protocol.requests import RawRequest

_FACTS = OPERATIONS | {LIVE_OPERATION: LIVE}
_NO_FACTS = OperationFacts(None)
_BY_METHOD = {facts.rpc: name for name, facts in _FACTS.items() if facts.rpc}
_SUCCESSES = (200, 201, 202, 204, 304)
_FAILURES = (400, 401, 403, 404, 405, 406, 409, 413, 415, 422, 429, 500, 501, 502, 503)
_CARD_REQUEST = record("the request for a card", {})
_UNTYPED = Shapes(ANY, ANY, ANY, ANY)


def facts_of(operation: str | None) -> OperationFacts:
    return _FACTS.get(operation or "", _NO_FACTS)


def raw_call(
    raw: RawRequest, at: KeyPath, transports: tuple[str, ...], model: Model | None
) -> Call:
    """`at` is the place of `raw`."""
    path, _, query = raw.path.partition("?")
    path = "/" + path.removeprefix("{{baseUrl}}").lstrip("/")
    body, fields = raw.body, dict(parse_qsl(query, keep_blank_values=True))
    stated = [
        Written(v, (*at, "path")) for key, v in fields.items() if key.lower() == "a2a-version"
    ]
    if header := raw.header("a2a-version"):
        stated = [Written(raw.headers[header], (*at, "headers", header))]
    method = child(body, "method")
    named_at = (*at, "path") if method is MISSING else (*at, "body", "method")

    def call(name: str | None, binding: str | None, params: Json = MISSING, *keys: str) -> Call:
        version = stated[0] if stated else None
        return Call(name, facts_of(name), named_at, binding, params, at + keys, fields, version)

    if path.endswith(CARD_PATH) and raw.method == "GET":
        return call("get_agent_card", "rest")
    bindings = [name for name in transports if name != "grpc"]
    is_envelope = isinstance(body, dict) and not body.keys().isdisjoint(("jsonrpc", "method"))
    if (is_envelope and bindings != ["rest"]) or (bindings == ["jsonrpc"] and path == "/"):
        name = _BY_METHOD.get(method) if isinstance(method, str) else None
        return call(name, "jsonrpc", child(body, "params"), "body", "params")
    matches = [
        ("tenant" in in_path, rpc.name, in_path)
        for rpc in (model or built_in_model()).rpcs.values()
        for route in rpc.routes
        if route.method == raw.method and (in_path := route.match(path)) is not None
    ]
    if matches:
        _, rpc_name, in_path = min(matches, key=lambda match: match[0])
        fields |= in_path
        return call(_BY_METHOD.get(rpc_name), "rest", body, "body")
    return call(None, "rest" if bindings == ["rest"] else None)


def outcome_of(data: Json, call: Call, status: Assertion, body: Assertion) -> ExpectedOutcome:
    is_raw, may_fail = "raw" in data, _takes_a_failure(status)
    names_refusal = (
        may_fail and not holds(status, 418) and any(holds(status, s) for s in wire.UNAUTHORIZED)
    )
    if (
        "expect_error" in data
        or (is_raw and not _body_takes(call, body, "result", instead_of="error"))
        or (may_fail and not any(holds(status, success) for success in _SUCCESSES))
    ):
        return ExpectedOutcome(False, True, names_refusal)
    if "expect_stream" in data or "capture" in data:
        accepts_error = False
    elif call.binding == "jsonrpc":  # its errors come with status 200
        accepts_error = _body_takes(call, body, "error", instead_of="result")
    elif status is not ANYTHING:
        accepts_error = may_fail
    else:
        names = (node.arg for node in body.nodes() if node.op == "member")
        accepts_error = is_raw and (body is ANYTHING or "error" in names)
    return ExpectedOutcome(True, accepts_error, names_refusal)


def _takes_a_failure(status: Assertion) -> bool:
    if status.op == "equals":
        return type(status.arg) is int and status.arg >= 400
    return status is not ANYTHING and any(holds(status, failure) for failure in _FAILURES)


def _body_takes(call: Call, body: Assertion, key: str, *, instead_of: str) -> bool:
    """Whether the body may be of one kind: a result with no error, or the reverse."""
    if not holds(project(body, (instead_of,)), MISSING):
        return False
    if call.binding != "jsonrpc" or all(node.op not in ("any", "not") for node in body.nodes()):
        return True
    names = {n.arg for n in body.nodes() if n.op == "member" and isinstance(n.arg, str)}
    absent = {name: {"absent": True} for name in names - {key, "jsonrpc", "id"}}
    shape = parse({"all_of": [absent, {key: {"exists": True}}]})
    return is_impossible(body) or not is_impossible(all_of(body, shape))


def _messages(call: Call, model: Model) -> tuple[Type, Type]:
    if call.operation == "get_agent_card":
        return _CARD_REQUEST, model.type("AgentCard")
    rpc = model.rpcs.get(call.facts.rpc or "")
    return (rpc.request, rpc.response) if rpc else (ANY, ANY)


def shapes_of(
    data: Json,
    call: Call,
    outcome: ExpectedOutcome,
    transports: tuple[str, ...],
    model: Model | None,
) -> Shapes:
    if model is None or call.is_legacy:
        return _UNTYPED
    request, result = _messages(call, model)
    event = wire.jsonrpc_response(result) if call.binding == "jsonrpc" else result
    if "expect_error" in data:
        body = ANY
    elif outcome.names_refusal:
        body = wire.REFUSAL
    elif call.binding == "jsonrpc":
        body = event
    elif not outcome.accepts_success and (
        (call.binding == "rest" and call.operation) or transports == ("rest",)
    ):
        body = wire.REST_FAILURE
    elif call.binding == "rest" and call.operation:
        body = wire.or_error(result, wire.REST_ERROR)
    else:
        body = ANY if outcome.accepts_error else result
    return Shapes(request, result, body, event if call.facts.streams else ANY)


def parsed_shapes(call: Call, is_stream: bool, model: Model | None) -> Shapes:
    """For a client's step, `event` is what the client is fed, and `body` what it makes of that."""
    if model is None:
        return _UNTYPED
    request, result = _messages(call, model)
    parsed = record("a parsed stream", {"events": array(result)}) if is_stream else result
    body = wire.or_error(parsed, wire.PARSED_ERROR)
    return Shapes(request, result, body, wire.jsonrpc_response(result))
