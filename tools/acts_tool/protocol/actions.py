"""A request as A2A sees it, whichever binding or kind of step carries it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from acts_tool.core.values import MISSING, Json, KeyPath, lookup
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.payloads import check_data
from acts_tool.protocol.requests import RawRequest
from acts_tool.protocol.states import States

SEND, STREAM, SUBSCRIBE = "send_message", "send_streaming_message", "subscribe_to_task"
GET, LIST, CANCEL = "get_task", "list_tasks", "cancel_task"
CREATE_CONFIG, GET_CONFIG = "create_push_config", "get_push_config"
LIST_CONFIGS, DELETE_CONFIG = "list_push_configs", "delete_push_config"
CARD, EXTENDED_CARD = "get_agent_card", "get_extended_agent_card"
DELIVERIES = "expect_webhook"
"""No request, but the wait for the webhooks of the task `id`."""

SENDS = (SEND, STREAM)
STREAMS = (STREAM, SUBSCRIBE)
CONFIGS = (CREATE_CONFIG, GET_CONFIG, LIST_CONFIGS, DELETE_CONFIG)
CHANGES = (*SENDS, CANCEL, CREATE_CONFIG, DELETE_CONFIG)
INLINE_CONFIG = ("configuration", "taskPushNotificationConfig")

_TASK_PATHS: dict[str | None, KeyPath] = {
    **dict.fromkeys(SENDS, ("message", "taskId")),
    **dict.fromkeys((GET, CANCEL, SUBSCRIBE, DELIVERIES), ("id",)),
    **dict.fromkeys(CONFIGS, ("taskId",)),
}


class Poll(NamedTuple):
    until: States
    """The states that end it."""
    longest_ms: int


@dataclass(slots=True, eq=False)
class Action:
    index: int
    name: str
    """How a message refers to it, such as "step `send`"."""
    operation: str | None
    params: Json
    bindings: tuple[str, ...]
    """Those that it may go over."""
    version: str | None
    """None if that is not known, and empty if none is sent."""
    raw: RawRequest | None = None
    extensions: Collection[str] = ()
    """Those that it asks for."""
    has_valid_params: bool = True
    """False if the params hold something whose effect the rules do not know."""
    overlaps: bool = False
    """Whether later requests may change its task while it is still open."""
    is_background: bool = False
    """Whether the next request may be made before this one has ended."""
    reads_to_end: bool = True
    stays_open: bool = False
    """Whether the step fails if the agent closes the stream."""
    polls: Poll | None = None
    streams: int = 1
    positions: Collection[int] = ()
    """The events that are worth a prediction of their own."""
    task_id: str | None = field(init=False)
    starts_task: bool = field(init=False)
    blocks: bool = field(init=False)

    def __post_init__(self) -> None:
        self.task_id = self.text(*self.task_path) if self.task_path else None
        self.starts_task = self.operation in SENDS and not self.has("message", "taskId")
        flag = lookup(self.params, ("configuration", "returnImmediately"))
        self.blocks = self.operation == SEND and flag in (MISSING, None, False)

    def text(self, *path: str | int) -> str | None:
        value = lookup(self.params, path)
        return value if isinstance(value, str) and value else None

    def number(self, *path: str) -> int | None:
        """ProtoJSON also takes an integer as text."""
        value = lookup(self.params, path)
        if isinstance(value, str) and re.fullmatch(r"-?\d{1,9}", value):
            return int(value)
        return value if type(value) is int else None

    def has(self, *path: str) -> bool:
        return lookup(self.params, path) not in (MISSING, None, "")

    @property
    def capability(self) -> str | None:
        return OPERATIONS[self.operation].capability if self.operation in OPERATIONS else None

    @property
    def task_path(self) -> KeyPath:
        return _TASK_PATHS.get(self.operation, ())

    @property
    def waits(self) -> bool:
        """Whether it lasts until its task ends or is interrupted."""
        return self.blocks or (self.operation in STREAMS and self.reads_to_end)

    @property
    def first_text(self) -> str | None:
        return self.text("message", "parts", 0, "text")


def has_valid_params(operation: str | None, params: Json) -> bool:
    """Whether the params are a valid request of A2A 1.0, with no field of another spelling."""
    rpc = (
        built_in_model().rpcs.get(OPERATIONS[operation].rpc or "")
        if operation in OPERATIONS
        else None
    )
    supplied = frozenset([("message", "messageId")])
    return rpc is None or not any(check_data(params, rpc.request, (), supplied))
