"""What the bindings demand around a request, a reply and an error."""

import json
import re

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import MISSING, child, kind_of, show
from acts_tool.core.wording import code
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import Action
from acts_tool.protocol.prose import ERROR_DOMAIN, ERRORS
from acts_tool.protocol.requests import RawRequest
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.rules.ids import exactly
from acts_tool.protocol.statements import AllowedReply, Certainty, Prediction, Refusal, Strength
from acts_tool.protocol.trees import at_least, equals, has, lacks, one_of, wherever

VALIDATION_ERRORS = ("InvalidParamsError", "InvalidRequestError", "JSONParseError")
_ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"
_HELP = "type.googleapis.com/google.rpc.Help"
_EACH_DETAIL = ("details", WILDCARD)
_OWN_ERRORS = member("error_type", one_of(e.name for e in ERRORS.values() if e.reason))


def is_jsonrpc(action: Action) -> bool:
    """Tell whether a request surely goes over JSON-RPC."""
    return action.bindings == ("jsonrpc",) and action.operation not in (op.CARD, op.DELIVERIES)


def _is_labelled_json(raw: RawRequest) -> bool:
    """Tell whether a request's `Content-Type`, if it has one, names JSON."""
    name = raw.header("content-type")
    return not name or "json" in raw.headers[name].lower()


def is_json(action: Action) -> bool | None:
    """Tell whether a body that is given as text is JSON. None if it is unknown or mislabelled."""
    raw = action.raw
    if not raw or raw.text is None or action.is_symbol(raw.text) or not _is_labelled_json(raw):
        return None
    try:
        json.loads(raw.text, parse_constant=int)  # which refuses NaN
    except (ValueError, RecursionError):
        return False
    return True


@cites("jsonrpc.parse-error", "validation.parameters")
@rule()
def body_is_json(ctx: RuleContext) -> Statements:
    action, why = ctx.action, "the body is not JSON"
    if action.raw and is_json(action) is False:
        if is_jsonrpc(action):
            yield Refusal("jsonrpc.parse-error", ("JSONParseError",), why, path="text")
        elif action.operation and action.raw.text:
            yield Refusal("validation.parameters", VALIDATION_ERRORS, why, path="text")


@cites("jsonrpc.invalid-request", "jsonrpc.method-not-found")
@rule(None)
def method_exists(ctx: RuleContext) -> Statements:
    action, not_found = ctx.action, ("MethodNotFoundError",)
    body = action.raw.body if action.raw and is_jsonrpc(action) else None
    if not isinstance(body, dict) or (action.version or "").startswith("0."):
        return
    method = body.get("method", "")
    if method == "":
        why, errors = "the request has no `method`", ("InvalidRequestError",)
        yield Refusal("jsonrpc.invalid-request", errors, why, path="envelope", tolerated=not_found)
    elif isinstance(method, str) and not action.is_symbol(method):
        # With no version, the request is one of 0.3, whose methods have other names.
        may_exist = ctx.setting.has_extensions or (action.version == "" and "/" in method)
        certainty: Certainty = "unknown" if may_exist else "due"
        why = f"A2A has no method {code(method)}"
        yield Refusal("jsonrpc.method-not-found", not_found, why, certainty, "envelope")


@cites("version.unsupported-refused", "version.empty-is-0-3", "grpc.parameters-validated")
@rule(*op.RPCS, None)
def version_is_served(ctx: RuleContext) -> Statements:
    action, basis, errors = ctx.action, "version.unsupported-refused", ("VersionNotSupportedError",)
    version = ".".join((action.version or "").split(".")[:2])
    if action.version == "" and action.operation:
        why = "with no `A2A-Version` the request is one of A2A 0.3"
        names = errors if action.bindings == ("rest",) else (*errors, "MethodNotFoundError")
        yield Refusal("version.empty-is-0-3", names, why, path="version")
    elif version and version not in ctx.setting.versions:
        why = f"the agent does not serve A2A {code(action.version)}"
        # On gRPC the version is metadata, which an agent is only advised to check (10.2).
        basis = "grpc.parameters-validated" if action.bindings == ("grpc",) else basis
        yield Refusal(basis, errors, why, path="version")
    elif version in ("0.3", "1.1") and version != ctx.setting.version:
        why = f"an agent may serve A2A {version} beside {ctx.setting.version}"
        yield Refusal(basis, errors, why, "choice", "version")
    elif re.sub(r"^(\d+\.\d+)\.\d+$", r"\1", action.version or "") != ctx.setting.version:  # 3.6
        yield Refusal(basis, errors, "", "unknown", "version")


@cites("jsonrpc.invalid-request", "jsonrpc.content-type", "rest.content-type")
@rule()
def request_is_well_formed(ctx: RuleContext) -> Statements:
    action, raw = ctx.action, ctx.action.raw
    if raw is None:
        return
    if is_jsonrpc(action) and isinstance(raw.body, dict):
        is_odd = kind_of(raw.body.get("id")) in ("object", "array", "boolean")
        if (version := raw.body.get("jsonrpc")) != "2.0" or is_odd:
            why, errors = "this is not a JSON-RPC 2.0 request", ("InvalidRequestError",)
            certainty: Certainty = "unknown" if action.is_symbol(version) and not is_odd else "due"
            yield Refusal("jsonrpc.invalid-request", errors, why, certainty, "envelope")
    if action.operation and (raw.text or raw.body is not MISSING):
        basis = "jsonrpc.content-type" if is_jsonrpc(action) else "rest.content-type"
        if not raw.header("content-type"):
            why = "the request has no `Content-Type`, so an agent may refuse it as it likes"
            yield Refusal(basis, (), why, "choice", "headers")
        elif not _is_labelled_json(raw):
            why = "A2A names no error for a request whose `Content-Type` is not JSON"
            yield Refusal(basis, (), why, "choice", "headers")
    if action.operation is None or raw.text is not None:
        yield Refusal(None, (), "", "unknown")
    elif action.capability:
        yield Refusal(None, ("MethodNotFoundError",), "", "unknown")


@cites("jsonrpc.envelope")
@rule(about="id")
def request_id_is_echoed(ctx: RuleContext) -> Statements:
    action, basis = ctx.action, "jsonrpc.envelope"
    if action.raw is None or not is_jsonrpc(action):
        return
    sent = child(action.raw.body, "id")
    if is_json(action) is False:
        why = "a request that cannot be read is answered with the id null"
        yield Prediction(basis, "envelope", member("id", equals(None)), why, when="always")
    elif kind_of(sent) in ("string", "number") and action.operation:
        why = f"a response has the id of its request, {show(sent)}"
        tree = member("id", exactly(sent, () if action.is_symbol(sent) else ctx.task_ids))
        is_sound = child(action.raw.body, "jsonrpc") == "2.0"  # or the id may go unread
        yield Prediction(basis, "envelope", tree, why, when="always" if is_sound else "success")


@cites("rest.push-routes", "bindings.equivalent", "rest.task-routes")
@rule(*op.RPCS, about="status-code")
def success_has_its_status(ctx: RuleContext) -> Statements:
    if "rest" not in ctx.action.bindings:
        why = "on JSON-RPC and gRPC, a success has the status 200"
        yield Prediction("bindings.equivalent", "status", equals(200), why, strength="assumed")
    elif ctx.action.operation in (op.CREATE_CONFIG, op.DELETE_CONFIG):
        for status in (201 if ctx.action.operation == op.CREATE_CONFIG else 204, 200):
            why = f"A2A fixes no status for this on REST, and agents also answer {status}"
            yield AllowedReply("rest.push-routes", "status", equals(status), why)
    else:
        why = "agents answer this call with the status 200"
        yield Prediction("rest.task-routes", "status", equals(200), why, strength="likely")


@cites("jsonrpc.error-object")
@rule(about="status-code")
def jsonrpc_error_may_have_any_status(ctx: RuleContext) -> Statements:
    if is_jsonrpc(ctx.action) and not ctx.setting.has_extensions:
        why, tree = "A2A fixes no HTTP status for a JSON-RPC error", one_of([400, 404])
        yield AllowedReply("jsonrpc.error-object", "status", tree, why, when="error", is_rare=True)


def _media_type(basis: str, reply: str, name: str, strength: Strength = "must") -> Statements:
    why = f"{reply} {'should be' if strength == 'should' else 'is'} `{name}`"
    tree = member("content-type", Assertion("starts_with", name))
    yield Prediction(basis, "headers", tree, why, strength=strength)
    usual = member("content-type", one_of([name, f"{name}; charset=utf-8"]))
    yield Prediction(basis, "headers", usual, why, strength="likely")
    tree = member("content-type", equals(f"{name}; charset=utf-8"))
    yield AllowedReply(None, "headers", tree, "a media type may come with a `charset`")


@cites("jsonrpc.stream-is-sse", "rest.stream-is-sse", "jsonrpc.content-type", "rest.content-type")
@rule(*op.RPCS, about="content-type")
def reply_has_its_media_type(ctx: RuleContext) -> Statements:
    action, plain = ctx.action, member("content-type", equals("application/json"))
    if action.bindings == ("grpc",):
        return
    if action.operation in op.STREAMS:
        basis = "jsonrpc.stream-is-sse" if is_jsonrpc(action) else "rest.stream-is-sse"
        yield from _media_type(basis, "a stream", "text/event-stream")
    elif is_jsonrpc(action):
        yield from _media_type("jsonrpc.content-type", "a JSON-RPC reply", "application/json")
    elif "jsonrpc" in action.bindings:
        why = "the request may also go over JSON-RPC, where a reply is `application/json`"
        yield AllowedReply("jsonrpc.content-type", "headers", plain, why)
    elif action.operation != op.DELETE_CONFIG:
        basis, name = "rest.content-type", "application/a2a+json"
        yield from _media_type(basis, "a REST reply", name, "should")
        yield AllowedReply(basis, "headers", plain, f"`{name}` is only recommended")


@cites("error.details-typed")
@rule(about="details data")
def details_are_typed(ctx: RuleContext) -> Statements:
    why, tree = "each of an error's details has `@type`", wherever(_EACH_DETAIL, has("@type"))
    yield Prediction("error.details-typed", "error", tree, why, when="error")


@cites("grpc.error-info", "rest.error-info", "jsonrpc.well-known-details")
@cites("jsonrpc.more-details", "rest.more-details")
@rule(about="details data")
def error_has_its_info(ctx: RuleContext) -> Statements:
    bindings = ctx.action.bindings
    basis = "grpc.error-info" if bindings == ("grpc",) else "rest.error-info"
    info = all_of(member("@type", equals(_ERROR_INFO)), member("domain", equals(ERROR_DOMAIN)))
    has_info = f"an error of A2A's has an ErrorInfo, of the domain `{ERROR_DOMAIN}`"
    if "jsonrpc" in bindings:
        why, tree = "on JSON-RPC, an error needs no details", lacks("details")
        yield AllowedReply("jsonrpc.well-known-details", "error", tree, why, when="error")
    else:
        tree = any_of(negate(_OWN_ERRORS), along(_EACH_DETAIL, info))
        yield Prediction(basis, "error", tree, has_info, when="error")
    if ctx.setting.has_extensions:  # their errors may have any details
        return
    more = "jsonrpc.more-details" if "jsonrpc" in bindings else "rest.more-details"
    other = member(0, all_of(member("@type", equals(_HELP)), lacks("reason"), lacks("domain")))
    why, tree = "other details may come first", member("details", all_of(other, at_least(2)))
    yield AllowedReply(more, "error", tree, why, when="error", is_rare=True)
    tree = wherever(_EACH_DETAIL, lacks("metadata"))
    yield AllowedReply(basis, "error", tree, "an ErrorInfo needs no `metadata`", when="error")
    # Further details are lawful, but a test that names a reason or a domain means A2A's.
    is_named = member("@type", Assertion("contains", "ErrorInfo"))
    is_info = any_of(has("reason"), has("domain"), is_named)
    tree = wherever(_EACH_DETAIL, any_of(info, negate(is_info)))
    yield Prediction(basis, "error", tree, has_info, strength="assumed", when="error")


@cites("error.code-and-message", "error.actionable")
@rule(about="message")
def error_has_a_message(ctx: RuleContext) -> Statements:
    why = "an error has a message"
    tree = member("message", negate(any_of(negate(Assertion("type", "string")), equals(""))))
    yield Prediction("error.code-and-message", "error", tree, why, when="error")
    why = "A2A does not fix the wording of an error"
    tree = member("message", equals("The request could not be carried out"))
    yield AllowedReply("error.actionable", "error", tree, why, when="error")
