"""The parameters whose effect the rules know, so that they can tell what ignoring one does."""

from dataclasses import replace
from typing import NamedTuple

from acts_tool.core.values import MISSING, Json, lookup
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import Action


class Parameter(NamedTuple):
    """A parameter of some operations. With no path, it stands for the whole request."""

    operations: tuple[str, ...]
    path: tuple[str, ...]
    requirement: str
    """The requirement that an agent breaks by ignoring it."""
    words: str
    """A pattern for the words by which people speak of its effect."""

    def value_in(self, action: Action) -> Json:
        """Return the value that a request gives, or MISSING if that is none or the default."""
        value = lookup(action.params, self.path) if action.operation in self.operations else None
        is_default = value is False or value in (None, "", "TASK_STATE_UNSPECIFIED")
        return MISSING if is_default else value

    def ignored_in(self, action: Action) -> Action:
        """Return the request as an agent that ignores the parameter understands it."""
        if self.path:
            return replace(action, params=_without(action.params, self.path))
        return replace(action, operation=op.GET if action.operation == op.CANCEL else op.GET_CONFIG)


def _without(params: Json, path: tuple[str, ...]) -> Json:
    rest = {key: value for key, value in params.items() if key != path[0]}
    return rest | {path[0]: _without(params[path[0]], path[1:])} if path[1:] else rest


_LIST, _CREATE = (op.LIST,), (op.CREATE_CONFIG,)
_HISTORY = r"history.?length|history.*\b(limit|cap|trunc|trim)|\b(limit|cap|trunc|trim).*history"
_CREDENTIALS = r"credential|authenticat|authorization|\bauth\b|bearer"
_NEXT_PAGE = r"\bpage.?token|(next|second) page\b|pag(in|ing)"
_AT_ONCE = r"return\w*.?immediately|non.?blocking|at once|without waiting"

PARAMETERS = (
    Parameter(_LIST, ("contextId",), "list.context-filter", r"context"),
    Parameter(_LIST, ("status",), "list.status-filter", r"\bstat(us|e)\b(?! time)"),
    Parameter(_LIST, ("statusTimestampAfter",), "list.time-filter", r"time|since|older|after"),
    Parameter(_LIST, ("pageSize",), "list.page-size-capped", r"page.?size|per page"),
    Parameter(
        _LIST,
        ("pageToken",),
        "list.cursor-pages",
        _NEXT_PAGE,
    ),
    Parameter(_LIST, ("includeArtifacts",), "list.artifacts-included", r"artifact"),
    Parameter(_LIST, ("historyLength",), "list.history-capped", _HISTORY),
    Parameter((op.GET,), ("historyLength",), "get.history-capped", _HISTORY),
    Parameter(op.SENDS, ("configuration", "historyLength"), "send.history-capped", _HISTORY),
    Parameter(
        (op.SEND,), ("configuration", "returnImmediately"), "send.returns-immediately", _AT_ONCE
    ),
    Parameter(op.SENDS, ("message", "contextId"), "context.kept-or-refused", r"context"),
    Parameter(
        op.SENDS, ("message", "taskId"), "turn.task-id-continues", r"same task|continu|task.?id"
    ),
    Parameter(op.SENDS, op.INLINE_CONFIG, "send.push-config-registers", r"push|webhook"),
    Parameter(_CREATE, ("token",), "push.create-registers", r"\btoken"),
    Parameter(_CREATE, ("authentication",), "webhook.credentials-sent", _CREDENTIALS),
    Parameter(
        op.SENDS, (*op.INLINE_CONFIG, "authentication"), "webhook.credentials-sent", _CREDENTIALS
    ),
    Parameter((op.CANCEL,), (), "cancel.returns-task", r"cancel"),
    Parameter((op.DELETE_CONFIG,), (), "push.delete-removes", r"delet|remov"),
)
