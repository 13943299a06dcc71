"""What the bindings demand around a request, a reply and an error."""

import json
import re
from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import MISSING, child, kind_of, show
from acts_tool.core.wording import code
from acts_tool.protocol.actions import (
    CARD,
    CREATE_CONFIG,
    DELETE_CONFIG,
    DELIVERIES,
    STREAMS,
    Action,
)
from acts_tool.protocol.prose import ERROR_DOMAIN, ERRORS
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.rules.ids import exactly, task_ids
from acts_tool.protocol.statements import AllowedReply, Certainty, Prediction, Refusal, Strength
from acts_tool.protocol.trees import ABSENT, at_least, equals, has, one_of, wherever

VALIDATION_ERRORS = ("InvalidParamsError", "InvalidRequestError", "JSONParseError")


def is_jsonrpc(action: Action) -> bool:
    """Tell whether a request surely goes over JSON-RPC."""
    return action.bindings == ("jsonrpc",) and action.operation not in (CARD, DELIVERIES)


def is_labelled_json(action: Action) -> bool:
    """Tell whether a request's `Content-Type`, if it has one, names JSON."""
    name = action.raw.header("content-type") if action.raw else None
    return not (action.raw and name) or "json" in action.raw.headers[name].lower()


def is_json(action: Action) -> bool:
    """Tell whether the text of a raw request is surely JSON, and is labelled so."""
    text = action.raw.text if action.raw else None
    return (
        text is not None
        and not action.is_symbol(text)
        and is_labelled_json(action)
        and _parses(text)
    )


def _parses(text: str) -> bool:
    try:
        json.loads(text, parse_constant=int)  # which refuses NaN
    except (ValueError, RecursionError):
        return False
    return True


@rule(requirements="jsonrpc.parse-error validation.parameters")
def body_is_json(s: RuleContext) -> Iterator[Refusal]:
    text = s.action.raw.text if s.action.raw else None
    is_read = is_jsonrpc(s.action) or (s.action.operation and text)
    if text is None or not is_read or s.action.is_symbol(text) or not is_labelled_json(s.action):
        return
    if not _parses(text):
        why = "the body is not JSON"
        if is_jsonrpc(s.action):
            yield Refusal("jsonrpc.parse-error", ("JSONParseError",), why, path="text")
        else:
            yield Refusal("validation.parameters", VALIDATION_ERRORS, why, path="text")


@rule(None, requirements="jsonrpc.invalid-request jsonrpc.method-not-found")
def method_exists(s: RuleContext) -> Iterator[Refusal]:
    version = s.action.version
    body = s.action.raw.body if s.action.raw and is_jsonrpc(s.action) else None
    if not isinstance(body, dict) or (version and version.startswith("0.")):
        return
    method = body.get("method", MISSING)
    if method is MISSING or method == "":
        why, errors = "the request has no `method`", ("InvalidRequestError",)
        yield Refusal(
            "jsonrpc.invalid-request",
            errors,
            why,
            "due",
            "envelope",
            tolerated=("MethodNotFoundError",),
        )
    elif isinstance(method, str) and not s.action.is_symbol(method):
        # With no version, the request is one of 0.3, whose methods have other names.
        certainty: Certainty = "unknown" if version == "" and "/" in method else "due"
        certainty = "unknown" if s.setting.has_extensions else certainty
        why = f"A2A has no method {code(method)}"
        yield Refusal(
            "jsonrpc.method-not-found", ("MethodNotFoundError",), why, certainty, "envelope"
        )


@rule(requirements="version.unsupported-refused version.empty-is-0-3 grpc.parameters-validated")
def version_is_served(s: RuleContext) -> Iterator[Refusal]:
    action, errors = s.action, ("VersionNotSupportedError",)
    if action.operation in (CARD, DELIVERIES):
        return
    if action.version is None:
        yield Refusal("version.unsupported-refused", errors, "", "unknown", "version")
        return
    version = ".".join(action.version.split(".")[:2])
    if not version and action.operation:
        why = "with no `A2A-Version` the request is one of A2A 0.3"
        names = errors if action.bindings == ("rest",) else (*errors, "MethodNotFoundError")
        yield Refusal("version.empty-is-0-3", names, why, path="version")
    elif version and version not in s.setting.versions:
        why = f"the agent does not serve A2A {code(action.version)}"
        # On gRPC the version is metadata, which an agent is only advised to check (10.2).
        is_grpc = action.bindings == ("grpc",)
        broken = "grpc.parameters-validated" if is_grpc else "version.unsupported-refused"
        yield Refusal(broken, errors, why, path="version")
    elif version in ("0.3", "1.1") and version != s.setting.version:
        why = f"an agent may serve A2A {version} beside {s.setting.version}"
        yield Refusal("version.unsupported-refused", errors, why, "choice", "version")
    elif re.sub(r"^(\d+\.\d+)\.\d+$", r"\1", action.version) != s.setting.version:  # 3.6
        yield Refusal("version.unsupported-refused", errors, "", "unknown", "version")


@rule(requirements="jsonrpc.invalid-request jsonrpc.content-type rest.content-type")
def request_is_well_formed(s: RuleContext) -> Iterator[Refusal]:
    action, raw = s.action, s.action.raw
    if raw and is_jsonrpc(action) and isinstance(raw.body, dict):
        is_odd = kind_of(raw.body.get("id")) in ("object", "array", "boolean")
        if (version := raw.body.get("jsonrpc")) != "2.0" or is_odd:
            why, errors = "this is not a JSON-RPC 2.0 request", ("InvalidRequestError",)
            certainty: Certainty = (
                "unknown" if s.action.is_symbol(version) and not is_odd else "due"
            )
            yield Refusal("jsonrpc.invalid-request", errors, why, certainty, "envelope")
    if raw and action.operation and (raw.text or raw.body is not MISSING):
        name = "jsonrpc.content-type" if is_jsonrpc(action) else "rest.content-type"
        if not raw.header("content-type"):
            why = "the request has no `Content-Type`, so an agent may refuse it as it likes"
            yield Refusal(name, (), why, "choice", "headers")
        elif not is_labelled_json(action):
            why = "A2A names no error for a request whose `Content-Type` is not JSON"
            yield Refusal(name, (), why, "choice", "headers")
    if raw and (action.operation is None or raw.text is not None):
        yield Refusal(None, (), "", "unknown")
    elif raw and action.capability:
        yield Refusal(None, ("MethodNotFoundError",), "", "unknown")


@rule(about="id", requirements="jsonrpc.envelope")
def request_id_is_echoed(s: RuleContext) -> Iterator[Prediction]:
    raw = s.action.raw
    if raw is None or not is_jsonrpc(s.action):
        return
    sent = child(raw.body, "id")
    if raw.text is not None and any(body_is_json.derive(s)):
        why = "a request that cannot be read is answered with the id null"
        tree = member("id", equals(None))
        yield Prediction("jsonrpc.envelope", "envelope", tree, why, when="always")
    elif kind_of(sent) in ("string", "number") and s.action.operation:
        why = f"a response has the id of its request, {show(sent)}"
        tree = member("id", exactly(sent, () if s.action.is_symbol(sent) else task_ids(s)))
        is_sound = child(raw.body, "jsonrpc") == "2.0"  # or the id may go unread
        yield Prediction(
            "jsonrpc.envelope", "envelope", tree, why, when="always" if is_sound else "success"
        )


@rule(about="status-code", requirements="rest.push-routes bindings.equivalent rest.task-routes")
def success_has_its_status(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action = s.action
    others = {CREATE_CONFIG: 201, DELETE_CONFIG: 204}
    if action.operation in (None, CARD, DELIVERIES):
        return
    if action.operation in others and "rest" in action.bindings:
        status = others[action.operation]
        why = f"A2A fixes no status for this on REST, and agents also answer {status}"
        yield AllowedReply("rest.push-routes", "status", equals(status), why)
        yield AllowedReply(
            "rest.push-routes", "status", equals(200), why.replace(str(status), "200")
        )
    elif "rest" not in action.bindings:
        why = "on JSON-RPC and gRPC, a success has the status 200"
        yield Prediction("bindings.equivalent", "status", equals(200), why, strength="assumed")
    else:
        why = "agents answer this call with the status 200"
        yield Prediction("rest.task-routes", "status", equals(200), why, strength="likely")


@rule(about="status-code", requirements="jsonrpc.error-object")
def jsonrpc_error_may_have_any_status(s: RuleContext) -> Iterator[AllowedReply]:
    if is_jsonrpc(s.action) and not s.setting.has_extensions:
        why = "A2A fixes no HTTP status for a JSON-RPC error"
        tree = one_of([400, 404])
        yield AllowedReply("jsonrpc.error-object", "status", tree, why, when="error", is_rare=True)


def _media_type(
    requirement: str, name: str, why: str, strength: Strength = "must"
) -> Iterator[Prediction | AllowedReply]:
    tree = member("content-type", Assertion("starts_with", name))
    yield Prediction(requirement, "headers", tree, why, None, strength)
    usual = member("content-type", one_of([name, f"{name}; charset=utf-8"]))
    yield Prediction(requirement, "headers", usual, why, None, "likely")
    tree = member("content-type", equals(f"{name}; charset=utf-8"))
    yield AllowedReply(None, "headers", tree, "a media type may come with a `charset`")


@rule(
    about="content-type",
    requirements="jsonrpc.stream-is-sse rest.stream-is-sse jsonrpc.content-type rest.content-type",
)
def reply_has_its_media_type(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action = s.action
    if action.operation in (None, CARD, DELIVERIES) or action.bindings == ("grpc",):
        return
    if action.operation in STREAMS:
        requirement = "jsonrpc.stream-is-sse" if is_jsonrpc(action) else "rest.stream-is-sse"
        yield from _media_type(requirement, "text/event-stream", "a stream is `text/event-stream`")
        return
    why = "a JSON-RPC reply is `application/json`"
    plain = member("content-type", equals("application/json"))
    if is_jsonrpc(action):
        yield from _media_type("jsonrpc.content-type", "application/json", why)
    elif "jsonrpc" in action.bindings:
        why = "the request may also go over JSON-RPC, where a reply is `application/json`"
        yield AllowedReply("jsonrpc.content-type", "headers", plain, why)
    elif action.operation != DELETE_CONFIG:
        why = "a REST reply should be `application/a2a+json`"
        yield from _media_type("rest.content-type", "application/a2a+json", why, "should")
        why = "`application/a2a+json` is only recommended"
        yield AllowedReply("rest.content-type", "headers", plain, why)


_ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"
_HELP, _INFO_FIELDS = "type.googleapis.com/google.rpc.Help", ("reason", "domain")
_EACH_DETAIL = ("details", WILDCARD)
_OWN_ERRORS = member("error_type", one_of(e.name for e in ERRORS.values() if e.reason))


@rule(about="details data", requirements="error.details-typed")
def details_are_typed(s: RuleContext) -> Iterator[Prediction]:
    why = "each of an error's details has `@type`"
    yield Prediction(
        "error.details-typed", "error", wherever(_EACH_DETAIL, has("@type")), why, when="error"
    )


@rule(
    about="details data",
    requirements="grpc.error-info rest.error-info jsonrpc.well-known-details "
    "jsonrpc.more-details rest.more-details",
)
def error_has_its_info(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    bindings = s.action.bindings
    requirement = "grpc.error-info" if bindings == ("grpc",) else "rest.error-info"
    info = all_of(member("@type", equals(_ERROR_INFO)), member("domain", equals(ERROR_DOMAIN)))
    why = f"an error of A2A's has an ErrorInfo, of the domain `{ERROR_DOMAIN}`"
    if "jsonrpc" in bindings:
        why_not = "on JSON-RPC, an error needs no details"
        yield AllowedReply(
            "jsonrpc.well-known-details", "error", member("details", ABSENT), why_not, when="error"
        )
    else:
        tree = any_of(negate(_OWN_ERRORS), along(_EACH_DETAIL, info))
        yield Prediction(requirement, "error", tree, why, when="error")
    if s.setting.has_extensions:  # their errors may have any details
        return
    name = "jsonrpc.more-details" if "jsonrpc" in bindings else "rest.more-details"
    other = all_of(member("@type", equals(_HELP)), *(member(k, ABSENT) for k in _INFO_FIELDS))
    tree = member("details", all_of(member(0, other), at_least(2)))
    yield AllowedReply(
        name, "error", tree, "other details may come first", when="error", is_rare=True
    )
    tree = wherever(_EACH_DETAIL, member("metadata", ABSENT))
    yield AllowedReply(requirement, "error", tree, "an ErrorInfo needs no `metadata`", when="error")
    # Further details are lawful, but a test that names a reason or a domain means A2A's.
    is_info = any_of(
        has("reason"), has("domain"), member("@type", Assertion("contains", "ErrorInfo"))
    )
    tree = wherever(_EACH_DETAIL, any_of(info, negate(is_info)))
    yield Prediction(requirement, "error", tree, why, None, "assumed", "error")


@rule(about="message", requirements="error.code-and-message error.actionable")
def error_has_a_message(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    why = "an error has a message"
    tree = member("message", negate(any_of(negate(Assertion("type", "string")), equals(""))))
    yield Prediction("error.code-and-message", "error", tree, why, when="error")
    why = "A2A does not fix the wording of an error"
    tree = member("message", equals("The request could not be carried out"))
    yield AllowedReply("error.actionable", "error", tree, why, when="error")
