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
    """The requirement that an agent breaks by ignoring it, unless other trials tell that."""
    words: str
    """A pattern for the words by which people speak of its effect."""
    advice: str
    """How to make a test notice an agent that ignores it."""
    shapes: str = ""
    """A field of the reply such that a test which ends by checking it is about the parameter."""
    always: str = ""
    """For a flag that is off by default: what an agent does if it takes the flag as always on."""

    def value_in(self, action: Action) -> Json:
        """Return the value that a request gives, or MISSING if that is none or the default."""
        value = lookup(action.params, self.path) if action.operation in self.operations else None
        if self.always:
            return MISSING if value is True or action.operation not in self.operations else False
        is_default = value is False or value in (None, "", "TASK_STATE_UNSPECIFIED")
        return MISSING if is_default else value

    def ignored_in(self, action: Action) -> Action:
        """Return the request as an agent that ignores the parameter understands it."""
        if self.path:
            return replace(action, params=_set(action.params, self.path, bool(self.always) or None))
        return replace(action, operation=op.GET if action.operation == op.CANCEL else op.GET_CONFIG)


def _set(params: Json, path: tuple[str, ...], value: Json) -> Json:
    """Return a copy of the params with a value at a path, or with nothing there for None."""
    rest = dict(params) if isinstance(params, dict) else {}
    inner = rest.pop(path[0], None)
    new = _set(inner, path[1:], value) if path[1:] else value
    return rest if new is None else rest | {path[0]: new}


_LIST, _CREATE, _SEND = (op.LIST,), (op.CREATE_CONFIG,), (op.SEND,)
# The longer fields of the rows below. Most of the tuples are `words`, `advice` and `shapes`.
_FILTER = "first make a task that the filter leaves out, and check that it is not listed"
_BY_CONTEXT = r"(filter|only|other|\bby).*context|context.*(filter|only)"
_BY_STATE = r"\bstat(us|e)\b(?! time)"
_HISTORY = (
    r"history.?length|limit|\bcap|trunc|trim|exceed",
    "make the history longer than the limit, and check its length",
    "history",
)
_CREDENTIALS = (
    "webhook.credentials-sent",
    r"credential|authenticat|authorization|\bauth\b|bearer",
    "check the `headers` of a delivery",
)
_PAGE_SIZE = (r"page.?size|per page", "make more tasks than a page holds, and count them")
_NEXT_PAGE = (r"\bpage.?token|(next|second) page\b|pag(in|ing)", "check that the pages differ")
_ARTIFACTS = ("artifact", "list a task that has an artifact, and check that it is there")
_AT_ONCE = (
    r"return\w*.?immediately|non.?blocking|at once|without waiting",
    "start work that takes a while, and check that the task is not yet done",
)
_CONTEXT = ("context", "check the reply's `contextId`, in a case where it would else differ")
_SAME_TASK = (r"same task|continu|task.?id", "check that the reply has the same task id")
_DELIVERY = ("push|webhook", "expect a delivery, or list the task's configs")
_TOKEN = (r"\btoken", "check the `token` of a delivery, or of the config")
_NO_ARTIFACTS = (
    r"(omit|exclud|without|\bno\b|leaves? out).*artifact|artifact.*(omit|exclud|left out)",
    "list a task that has an artifact, and check that `artifacts` is absent",
)
_WAITS = (
    r"(?<!non.)block(s|ing)? (by|until)|\bwaits (for the task|until)",
    "start work that takes a while, and check that the task is done",
)
_CANCEL = ("cancel", "check that the task becomes CANCELED")
_DELETE = ("delet|remov", "then get or list the config, and check that it is gone")

PARAMETERS = (
    Parameter(_LIST, ("contextId",), "list.context-filter", _BY_CONTEXT, _FILTER),
    Parameter(_LIST, ("status",), "list.status-filter", _BY_STATE, _FILTER, "tasks"),
    Parameter(_LIST, ("statusTimestampAfter",), "list.time-filter", "time", _FILTER, "tasks"),
    Parameter(_LIST, ("pageSize",), "list.page-size-capped", *_PAGE_SIZE),
    Parameter(_LIST, ("pageToken",), "list.cursor-pages", *_NEXT_PAGE),
    Parameter(_LIST, ("includeArtifacts",), "list.artifacts-included", *_ARTIFACTS, "artifacts"),
    Parameter(_LIST, ("historyLength",), "list.history-capped", *_HISTORY),
    Parameter((op.GET,), ("historyLength",), "get.history-capped", *_HISTORY),
    Parameter(op.SENDS, ("configuration", "historyLength"), "send.history-capped", *_HISTORY),
    Parameter(_SEND, ("configuration", "returnImmediately"), "send.returns-immediately", *_AT_ONCE),
    Parameter(op.SENDS, ("message", "contextId"), "context.kept-or-refused", *_CONTEXT),
    Parameter(op.SENDS, ("message", "taskId"), "turn.task-id-continues", *_SAME_TASK),
    Parameter(op.SENDS, op.INLINE_CONFIG, "send.push-config-registers", *_DELIVERY),
    Parameter(op.SENDS, (*op.INLINE_CONFIG, "authentication"), *_CREDENTIALS),
    Parameter(_CREATE, ("authentication",), *_CREDENTIALS),
    Parameter(_CREATE, ("token",), "push.create-registers", *_TOKEN),
    Parameter((op.CANCEL,), (), "cancel.returns-task", *_CANCEL),
    Parameter((op.DELETE_CONFIG,), (), "push.delete-removes", *_DELETE),
    Parameter(_LIST, ("includeArtifacts",), "", *_NO_ARTIFACTS, always="always lists artifacts"),
    Parameter(_SEND, ("configuration", "returnImmediately"), "", *_WAITS, always="never waits"),
)
