"""The grounds on which an agent must, or may, refuse the values in a request."""

import re

from acts_tool.core.expressions import WILDCARD, reach
from acts_tool.core.values import Json, KeyPath, child, descendants, lookup
from acts_tool.core.wording import code
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import Action
from acts_tool.protocol.operations import DRAFT_VERSION, FIRST_VERSION
from acts_tool.protocol.prose import LARGEST_PAGE_SIZE, OTHER_ERROR
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.rules.refusals import DISCRETIONARY, INVALID, NOT_FOUND, UNSUPPORTED
from acts_tool.protocol.statements import Certainty, Refusal
from acts_tool.protocol.states import TERMINAL

_COMMON_MEDIA = re.compile(
    r"(image|audio|video)/\w+|text/(html|csv|markdown)|application/(json|pdf|xml|zip|octet-stream)"
)
_PRIVATE_HOST = re.compile(
    r"(?i)\w+://(localhost|\[::1\]|(127|10)\.\d|(169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d)"
)
_PLAIN_FIELDS = {
    *("id", "taskId", "contextId", "message", "role", "parts", "text", "configuration"),
    *("returnImmediately", "pageSize", "includeArtifacts", "historyLength"),
}
_GENERATIONS = ("generation", "ifGenerationMatch", "currentGeneration", "lastSeenGeneration")


@cites("send.unsupported-media-refused")
@rule(*op.SENDS)
def content_is_acceptable(ctx: RuleContext) -> Statements:
    action, path, errors = ctx.action, ("message", "parts"), ("ContentTypeNotSupportedError",)
    parts, basis = lookup(action.params, path), "send.unsupported-media-refused"
    is_plain = isinstance(parts, list) and all(
        isinstance(child(part, "text"), str) and part.get("mediaType", "text/plain") == "text/plain"
        for part in parts
    )
    kinds = reach(parts, (WILDCARD, "mediaType"))
    common = [kind for kind in kinds if isinstance(kind, str) and _COMMON_MEDIA.fullmatch(kind)]
    if common and not ctx.setting.has_skills:
        why = f"each agent chooses whether it takes {code(common[0])}"
        yield Refusal(basis, errors, why, "choice", path)
    elif not is_plain or action.has("configuration", "acceptedOutputModes"):
        yield Refusal(basis, errors + INVALID + UNSUPPORTED, "", "unknown", path)
    is_unscripted = action.starts_task and (ctx.behavior is None or ctx.behavior.may_refuse)
    is_odd = action.text("message", "role") != "ROLE_USER" or action.has("message", "extensions")
    if is_unscripted or is_odd or ctx.duplicate or common:
        yield Refusal(None, DISCRETIONARY, "", "unknown")
    if action.has("message", "referenceTaskIds"):
        yield Refusal(None, NOT_FOUND, "", "unknown")


@cites("list.page-size-min", "list.page-size-max", "list.page-token-valid")
@rule(op.LIST)
def page_is_valid(ctx: RuleContext) -> Statements:
    size = ctx.action.number("pageSize")
    # The proto sets both bounds, 3.3.2 has every parameter validated, and 6.5 refuses 150.
    # Only zero is in doubt: protobuf makes it easy to take for no size at all.
    if size is not None and size < 1:
        why = "`pageSize` is at least 1"
        certainty: Certainty = "due" if size < 0 else "probable"
        yield Refusal("list.page-size-min", INVALID, why, certainty, ("pageSize",))
    elif size is not None and size > LARGEST_PAGE_SIZE:
        why = f"`pageSize` is at most {LARGEST_PAGE_SIZE}"
        yield Refusal("list.page-size-max", INVALID, why, "due", ("pageSize",))
    if token := ctx.action.text("pageToken"):
        why = "no page gave this token"
        certainty = "probable" if ctx.setting.absence(token) else "unknown"
        yield Refusal("list.page-token-valid", INVALID, why, certainty, ("pageToken",))


@cites("validation.parameters")
@rule(*op.SENDS)
def message_has_parts(ctx: RuleContext) -> Statements:
    if lookup(ctx.action.params, ("message", "parts")) == []:
        why = "a message has at least one part"
        yield Refusal("validation.parameters", INVALID, why, "due", ("message", "parts"))


@cites("validation.required-fields")
@rule(*op.SENDS)
def required_fields_may_be_missed(ctx: RuleContext) -> Statements:
    """Allow the refusal of a required field that is at its default, and so unset."""
    action, path = ctx.action, ("message", "messageId")
    lacks_id = not action.has(*path) if action.raw else lookup(action.params, path) == ""
    if lacks_id or action.text("message", "role") == "ROLE_UNSPECIFIED":
        yield Refusal("validation.required-fields", INVALID, "", "unknown", ("message",))


@rule(*op.SENDS, versions=(DRAFT_VERSION,))
def later_fields_may_be_refused(ctx: RuleContext) -> Statements:
    """Allow any discretionary refusal of a message that holds fields of 1.1 but asks for 1.0."""
    if ctx.action.version != DRAFT_VERSION and not ctx.action.is_valid_at(FIRST_VERSION):
        yield Refusal(None, (*DISCRETIONARY, "TaskGenerationMismatchError"), "", "unknown")


@rule()
def extension_may_refuse(ctx: RuleContext) -> Statements:
    if ctx.setting.has_extensions:
        yield Refusal(None, (*DISCRETIONARY, OTHER_ERROR.name), "", "unknown")


@rule()
def values_are_plain(ctx: RuleContext) -> Statements:
    """Allow the refusal of any unusual value, even one of the right type."""
    action = ctx.action
    plain = (_is_plain(action, path, value) for path, value in descendants(action.params) if path)
    if action.raw or not (action.has_valid_params and all(plain)):
        yield Refusal(None, (*INVALID, "InvalidRequestError"), "", "unknown")


def _is_plain(action: Action, path: KeyPath, value: Json) -> bool:
    if path[-1] in _GENERATIONS:
        return (action.number(*path) or 0) >= 0
    is_ordinary = abs(value) < 10_000 if type(value) is int else value not in (None, "")
    return is_ordinary and (path[-1] in _PLAIN_FIELDS or type(path[-1]) is int)


@cites("validation.parameters")
@rule(*op.SENDS, op.GET, op.LIST)
def history_length_is_valid(ctx: RuleContext) -> Statements:
    for path in map(ctx.action.limit_path, ("history", "timeline")):
        if (ctx.action.number(*path) or 0) < 0:
            why = f"a negative `{path[-1]}` has no meaning"
            yield Refusal("validation.parameters", INVALID, why, "probable", path)


@cites("events.may-serve-many")
@rule(op.SUBSCRIBE, op.STREAM)
def streams_may_be_limited(ctx: RuleContext) -> Statements:
    if ctx.action.streams > 1:
        why = "an agent need not serve several streams of one task"
        yield Refusal("events.may-serve-many", (), why, "choice")


@cites("webhook.private-urls-refused")
@rule(op.CREATE_CONFIG, *op.SENDS)
def webhook_is_acceptable(ctx: RuleContext) -> Statements:
    path = (*op.INLINE_CONFIG, "url") if ctx.action.operation in op.SENDS else ("url",)
    if url := ctx.action.text(*path):
        why = "an agent should refuse a webhook at a private address, but need not"
        certainty: Certainty = "choice" if _PRIVATE_HOST.match(url) else "unknown"
        errors = () if certainty == "choice" or ctx.task.reachable.states & TERMINAL else INVALID
        yield Refusal("webhook.private-urls-refused", errors, why, certainty, path)
