"""The grounds on which an agent must, or may, refuse the values in a request."""

import re
from collections.abc import Iterator

from acts_tool.core.values import Json, child, descendants, lookup
from acts_tool.core.wording import code
from acts_tool.protocol.actions import (
    CREATE_CONFIG,
    GET,
    INLINE_CONFIG,
    LIST,
    SENDS,
    STREAM,
    SUBSCRIBE,
)
from acts_tool.protocol.operations import DRAFT_VERSION
from acts_tool.protocol.prose import LARGEST_PAGE_SIZE, OTHER_ERROR
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.rules.refusals import DISCRETIONARY, INVALID, NOT_FOUND, UNSUPPORTED
from acts_tool.protocol.statements import Certainty, Refusal
from acts_tool.protocol.states import TERMINAL

_COMMON_MEDIA = re.compile(
    r"(image|audio|video)/\w+|text/(html|csv|markdown)|application/(json|pdf|xml|zip|octet-stream)"
)
_PLAIN_FIELDS = {
    *("id", "taskId", "contextId", "message", "role", "parts", "text", "configuration"),
    *("returnImmediately", "pageSize", "includeArtifacts", "historyLength"),
}
_GENERATIONS = ("generation", "ifGenerationMatch", "currentGeneration", "lastSeenGeneration")


@rule(*SENDS, requirements="send.unsupported-media-refused")
def content_is_acceptable(s: RuleContext) -> Iterator[Refusal]:
    action, parts = s.action, lookup(s.action.params, ("message", "parts"))
    is_plain = isinstance(parts, list) and all(
        isinstance(child(part, "text"), str) and part.get("mediaType", "text/plain") == "text/plain"
        for part in parts
    )
    kinds = (child(part, "mediaType") for part in parts) if isinstance(parts, list) else ()
    common = [kind for kind in kinds if isinstance(kind, str) and _COMMON_MEDIA.fullmatch(kind)]
    if common and not s.setting.has_skills:
        why = f"each agent chooses whether it takes {code(common[0])}"
        errors: tuple[str, ...] = ("ContentTypeNotSupportedError",)
        yield Refusal("send.unsupported-media-refused", errors, why, "choice", ("message", "parts"))
    elif not is_plain or action.has("configuration", "acceptedOutputModes"):
        errors = ("ContentTypeNotSupportedError", *INVALID, *UNSUPPORTED)
        yield Refusal("send.unsupported-media-refused", errors, "", "unknown", ("message", "parts"))
    is_unscripted = action.starts_task and (s.behavior is None or s.behavior.may_refuse)
    is_odd = action.text("message", "role") != "ROLE_USER" or action.has("message", "extensions")
    if is_unscripted or is_odd or s.duplicate or common:
        yield Refusal(None, DISCRETIONARY, "", "unknown")
    if action.has("message", "referenceTaskIds"):
        yield Refusal(None, NOT_FOUND, "", "unknown")


@rule(LIST, requirements="list.page-size-min list.page-size-max list.page-token-valid")
def page_is_valid(s: RuleContext) -> Iterator[Refusal]:
    size, token = s.action.number("pageSize"), s.action.text("pageToken")
    # The proto sets both bounds, 3.3.2 has every parameter validated, and 6.5 refuses 150.
    # Only zero is in doubt: protobuf makes it easy to take for no size at all.
    if size is not None and size < 1:
        why = "`pageSize` is at least 1"
        certainty: Certainty = "due" if size < 0 else "probable"
        yield Refusal("list.page-size-min", INVALID, why, certainty, ("pageSize",))
    elif size is not None and size > LARGEST_PAGE_SIZE:
        why = f"`pageSize` is at most {LARGEST_PAGE_SIZE}"
        yield Refusal("list.page-size-max", INVALID, why, "due", ("pageSize",))
    if token:
        why = "no page gave this token"
        certainty = "probable" if s.setting.absence(token) else "unknown"
        yield Refusal("list.page-token-valid", INVALID, why, certainty, ("pageToken",))


@rule(*SENDS, requirements="validation.parameters")
def message_has_parts(s: RuleContext) -> Iterator[Refusal]:
    if lookup(s.action.params, path := ("message", "parts")) == []:
        why = "a message has at least one part"
        yield Refusal("validation.parameters", INVALID, why, "due", path)


@rule(*SENDS, requirements="validation.required-fields")
def required_fields_may_be_missed(s: RuleContext) -> Iterator[Refusal]:
    """Allow the refusal of a required field that is at its default, and so unset."""
    action, path = s.action, ("message", "messageId")
    lacks_id = not action.has(*path) if action.raw else lookup(action.params, path) == ""
    if lacks_id or action.text("message", "role") == "ROLE_UNSPECIFIED":
        yield Refusal("validation.required-fields", INVALID, "", "unknown", ("message",))


@rule(*SENDS, versions=("1.1",))
def later_fields_may_be_refused(s: RuleContext) -> Iterator[Refusal]:
    """Allow any discretionary refusal of a message that holds fields of 1.1 but asks for 1.0."""
    if s.action.version != DRAFT_VERSION and not s.action.is_valid_at("1.0"):
        yield Refusal(None, (*DISCRETIONARY, "TaskGenerationMismatchError"), "", "unknown")


@rule()
def extension_may_refuse(s: RuleContext) -> Iterator[Refusal]:
    if s.setting.has_extensions:
        yield Refusal(None, (*DISCRETIONARY, OTHER_ERROR.name), "", "unknown")


@rule()
def values_are_plain(s: RuleContext) -> Iterator[Refusal]:
    """Allow the refusal of any unusual value, even one of the right type."""
    action, plain = s.action, _PLAIN_FIELDS
    is_plain = (
        action.has_valid_params
        and not action.raw
        and all(
            ((path[-1] in plain or type(path[-1]) is int) and _is_ordinary(value))
            or (path[-1] in _GENERATIONS and (action.number(*path) or 0) >= 0)
            for path, value in descendants(action.params)
            if path
        )
    )
    if not is_plain:
        yield Refusal(None, (*INVALID, "InvalidRequestError"), "", "unknown")


def _is_ordinary(value: Json) -> bool:
    return abs(value) < 10_000 if type(value) is int else value is not None and value != ""


@rule(*SENDS, GET, LIST, requirements="validation.parameters")
def history_length_is_valid(s: RuleContext) -> Iterator[Refusal]:
    *holder, key = s.action.history_path
    for name in key, "timelineLength":
        if (s.action.number(*holder, name) or 0) < 0:
            why = f"a negative `{name}` has no meaning"
            yield Refusal("validation.parameters", INVALID, why, "probable", (*holder, name))


@rule(SUBSCRIBE, STREAM, requirements="events.may-serve-many")
def streams_may_be_limited(s: RuleContext) -> Iterator[Refusal]:
    if s.action.streams > 1:
        why = "an agent need not serve several streams of one task"
        yield Refusal("events.may-serve-many", (), why, "choice")


_PRIVATE_HOST = re.compile(
    r"(?i)\w+://(localhost|\[::1\]|(127|10)\.\d|(169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d)"
)


@rule(CREATE_CONFIG, *SENDS, requirements="webhook.private-urls-refused")
def webhook_is_acceptable(s: RuleContext) -> Iterator[Refusal]:
    path = (*(INLINE_CONFIG if s.action.operation in SENDS else ()), "url")
    if url := s.action.text(*path):
        why = "an agent should refuse a webhook at a private address, but need not"
        certainty: Certainty = "choice" if _PRIVATE_HOST.match(url) else "unknown"
        errors = () if certainty == "choice" or s.task.reachable.states & TERMINAL else INVALID
        yield Refusal("webhook.private-urls-refused", errors, why, certainty, path)
