"""Work out which operation a step calls, which answers it accepts, and what types they have."""

import re

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import ANYTHING, Assertion, all_of, parse, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.expressions import is_template
from acts_tool.core.types import ANY, Type, array, record
from acts_tool.core.values import MISSING, Json, KeyPath, child
from acts_tool.language.steps import Call, ExpectedOutcome, Shapes, Written
from acts_tool.protocol import wire
from acts_tool.protocol.model import Model
from acts_tool.protocol.operations import LIVE, LIVE_OPERATION, OPERATIONS, OperationFacts
from acts_tool.protocol.requests import RawRequest, match_request

_FACTS = OPERATIONS | {LIVE_OPERATION: LIVE}
_NO_FACTS = OperationFacts(None)
_SUCCESSES = (200, 201, 202, 204, 304)
_FAILURES = (400, 401, 403, 404, 405, 406, 409, 413, 415, 422, 429, 500, 501, 502, 503)
_CARD_REQUEST = record("the request for a card", {})
_UNTYPED = Shapes(ANY, ANY, ANY, ANY)


def facts_of(operation: str | None) -> OperationFacts:
    return _FACTS.get(operation or "", _NO_FACTS)


def raw_call(
    raw: RawRequest,
    at: KeyPath,
    transports: tuple[str, ...],
    model: Model | None,
    old: str | None = None,
) -> Call:
    """Return the call that a raw step makes. `at` is the key path of its `raw`.

    `old` is the 0.x version that the test demands of the agent, if any. A call to an address that
    1.0 lacks is then of that version, unless it plainly states another.
    """
    found = match_request(
        raw._replace(path=raw.path.removeprefix("{{baseUrl}}")), transports, model
    )
    header = raw.header("a2a-version")
    version_at = (*at, "headers", header) if header else (*at, "path")
    params_at = (*at, "body", "params") if found.binding == "jsonrpc" else (*at, "body")
    has_no_params = found.binding != "jsonrpc" and found.operation in (None, "get_agent_card")
    version, is_foreign = (
        found.version,
        not found.operation or found.url_params.get("tenant") == "v1",
    )
    if old and is_foreign and (version is None or is_template(version)):
        version = old
    return Call(
        found.operation,
        facts_of(found.operation),
        (*at, "path") if child(raw.body, "method") is MISSING else (*at, "body", "method"),
        found.binding,
        found.params,
        at if has_no_params else params_at,
        found.url_params,
        None if version is None else Written(version, version_at),
    )


def outcome_of(data: Json, call: Call, status: Assertion, body: Assertion) -> ExpectedOutcome:
    """Return whether a step lets a result pass, an error, or both."""
    is_raw, may_fail = "raw" in data, _accepts_error_status(status)
    names_refusal = (
        may_fail and not holds(status, 418) and any(holds(status, s) for s in wire.UNAUTHORIZED)
    )
    captured = {re.split(r"[.\[]", path)[0] for path in data.get("capture", {}).values()}
    captured -= {"id", "jsonrpc"} if call.binding == "jsonrpc" else set()  # every reply has these
    if (
        "expect_error" in data
        or (is_raw and "error" in captured)
        or (is_raw and not _body_accepts(call, body, "result", instead_of="error"))
        or (may_fail and not any(holds(status, success) for success in _SUCCESSES))
    ):
        return ExpectedOutcome(False, True, names_refusal)
    if "expect_stream" in data:
        accepts_error = is_raw and _expects_error_event(data["expect_stream"])
    elif captured:
        accepts_error = False
    elif call.binding == "jsonrpc":  # its errors come with status 200
        accepts_error = _body_accepts(call, body, "error", instead_of="result")
    elif status is not ANYTHING:
        accepts_error = may_fail
    else:
        names = (node.arg for node in body.nodes() if node.op == "member")
        accepts_error = is_raw and ("error" in names or holds(body, {"error": {}}))
    return ExpectedOutcome(True, accepts_error, names_refusal)


def _expects_error_event(block: Json) -> bool:
    """Return whether `expect_stream` wants the error that JSON-RPC may send as the only event."""
    events = [*block.get("events", ())[:1], block.get("final_event"), block.get("each_event")]
    errors = (child(event, "error") for event in events)
    return any(error is not MISSING and not holds(parse(error), MISSING) for error in errors)


def _accepts_error_status(status: Assertion) -> bool:
    if status.op == "equals":
        return type(status.arg) is int and status.arg >= 400
    return status is not ANYTHING and any(holds(status, failure) for failure in _FAILURES)


def _body_accepts(call: Call, body: Assertion, key: str, *, instead_of: str) -> bool:
    """Return whether `expect.body` can pass a reply that has `key` and lacks `instead_of`."""
    if not holds(project(body, (instead_of,)), MISSING):
        return False
    if project(body, (key,)).op == "absent" and project(body, (key,)).arg:
        return False
    if call.binding != "jsonrpc" or all(node.op not in ("any", "not") for node in body.nodes()):
        return True
    names = {n.arg for n in body.nodes() if n.op == "member" and isinstance(n.arg, str)}
    absent = {name: {"absent": True} for name in names - {key, "jsonrpc", "id"}}
    shape = parse({"all_of": [absent, {key: {"exists": True}}]})
    return is_impossible(body) or not is_impossible(all_of(body, shape))


def _request_and_result_types(call: Call, model: Model) -> tuple[Type, Type]:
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
    """Return the A2A types of a step's request and of the replies that it accepts."""
    if model is None or call.is_legacy:
        return _UNTYPED
    request, result = _request_and_result_types(call, model)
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
    """Return the types of a client step: `event` is the client's input, and `body` its output."""
    if model is None:
        return _UNTYPED
    request, result = _request_and_result_types(call, model)
    parsed = record("a parsed stream", {"events": array(result)}) if is_stream else result
    body = wire.or_error(parsed, wire.PARSED_ERROR)
    return Shapes(request, result, body, wire.jsonrpc_response(result))
