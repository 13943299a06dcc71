"""A request and its answer as A2A sees them, whichever binding carries them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import MISSING, Json, KeyPath, list_at, lookup, text_at
from acts_tool.protocol.mismatches import SymbolKinds, check_data, no_symbols
from acts_tool.protocol.model import Model, Rpc, built_in_model, model_for
from acts_tool.protocol.operations import LIVE_OPERATION, OPERATIONS
from acts_tool.protocol.prose import DEFAULT_PAGE_SIZE, LARGEST_PAGE_SIZE
from acts_tool.protocol.requests import RawRequest
from acts_tool.protocol.states import States

SEND, STREAM, SUBSCRIBE = "send_message", "send_streaming_message", "subscribe_to_task"
GET, LIST, CANCEL = "get_task", "list_tasks", "cancel_task"
CREATE_CONFIG, GET_CONFIG = "create_push_config", "get_push_config"
LIST_CONFIGS, DELETE_CONFIG = "list_push_configs", "delete_push_config"
CARD, EXTENDED_CARD = "get_agent_card", "get_extended_agent_card"
DELIVERIES = "webhook_deliveries"
"""Not a request, but a wait for the webhook deliveries of the task `id`."""

SENDS = (SEND, STREAM)
STREAMS = (STREAM, SUBSCRIBE)
CONFIGS = (CREATE_CONFIG, GET_CONFIG, LIST_CONFIGS, DELETE_CONFIG)
REGISTRATIONS = (*SENDS, CREATE_CONFIG)
"""The operations that can register a webhook."""
CHANGES = (*SENDS, CANCEL, CREATE_CONFIG, DELETE_CONFIG)
EVENTFUL = (*STREAMS, DELIVERIES)
WITH_TASK = (SEND, GET, CANCEL, *EVENTFUL)
"""The operations whose reply is about one task."""
RPCS = (*SENDS, SUBSCRIBE, GET, LIST, CANCEL, *CONFIGS, EXTENDED_CARD, LIVE_OPERATION)
UPDATES = ("statusUpdate", "artifactUpdate", "messageUpdate")
INLINE_CONFIG = ("configuration", "taskPushNotificationConfig")
ARTIFACT_UPDATES = ("artifactUpdates",)

_IN_UPDATE = (*ARTIFACT_UPDATES, 0, "taskId")
_TASK_PATHS: dict[str | None, KeyPath] = {
    **dict.fromkeys(SENDS, ("message", "taskId")),
    **dict.fromkeys((GET, CANCEL, SUBSCRIBE, DELIVERIES), ("id",)),
    **dict.fromkeys(CONFIGS, ("taskId",)),
}
_TASK_PLACES: dict[str | None, KeyPath] = {
    SEND: ("task",),
    LIST: ("tasks", WILDCARD),
    **dict.fromkeys(EVENTFUL, (WILDCARD, "task")),
}


class Poll(NamedTuple):
    """A request that is repeated until the task is in one of some states."""

    until: States
    longest_ms: int


@dataclass(eq=False)
class Action:
    """One request, and how its sender reads the reply."""

    index: int
    name: str
    """How a message refers to the request."""
    operation: str | None
    params: Json
    bindings: tuple[str, ...]
    """The bindings that the request may go over."""
    version: str | None
    """The `A2A-Version` that is sent: None if that is not known, and empty if there is none."""
    raw: RawRequest | None = None
    extensions: Collection[str] = ()
    """The URIs of the extensions that the request activates."""
    has_valid_params: bool = True
    """False if the params hold something whose effect the rules do not know."""
    overlaps: bool = False
    """Whether later requests may change its task while it is still open."""
    is_background: bool = False
    """Whether the next request may be made before this one has ended."""
    reads_to_end: bool = True
    stays_open: bool = False
    """Whether the sender needs the stream to stay open."""
    polls: Poll | None = None
    streams: int = 1
    positions: Collection[int] = ()
    """The indexes of the events that are worth a prediction of their own."""
    is_plain_text: bool = False
    """Whether the message surely picks no behaviour, not even an unknown one."""
    is_live: bool = False
    """Whether the request opens a live stream."""
    live_task: str | None = None
    """For a later request on a live stream, the id of that stream's task."""
    symbol_kinds: SymbolKinds = no_symbols

    def __post_init__(self) -> None:
        self.task_path = _TASK_PATHS.get(self.operation, ())
        """Where the params name a task. From 1.1, a send may hold artifacts and no message."""
        if self.operation in SENDS and self.has(*_IN_UPDATE) and not self.has(*self.task_path):
            self.task_path = _IN_UPDATE
        self.task_id = (self.text(*self.task_path) if self.task_path else None) or self.live_task
        self.message_id = self.text("message", "messageId")
        self.first_text = self.text("message", "parts", 0, "text")
        self.artifact_updates = list_at(self.params, *ARTIFACT_UPDATES)
        self.task_place = _TASK_PLACES.get(self.operation, ())
        """The path to each Task in the reply."""
        is_send = self.operation in SENDS and not self.live_task
        self.starts_task = is_send and not self.has(*self.task_path)
        flag = lookup(self.params, ("configuration", "returnImmediately"))
        self.blocks = is_send and self.operation == SEND and flag in (MISSING, None, False)
        """Whether the request is a send that waits for its task to end or be interrupted."""

    def text(self, *path: str | int) -> str | None:
        """Return the parameter at a path, if it is text and not empty."""
        return text_at(self.params, *path) or None

    def number(self, *path: str | int) -> int | None:
        """Return the integer parameter at a path. ProtoJSON also takes one as text."""
        value = lookup(self.params, path)
        if isinstance(value, str) and re.fullmatch(r"-?\d{1,19}", value):
            return int(value)
        return value if type(value) is int else None

    def has(self, *path: str | int) -> bool:
        """Tell whether the parameter at a path is set."""
        return lookup(self.params, path) not in (MISSING, None, "")

    def limit_path(self, key: str) -> KeyPath:
        """Return where the params limit the length of a task's `history` or `timeline`."""
        return ("configuration", f"{key}Length") if self.operation in SENDS else (f"{key}Length",)

    def is_symbol(self, value: Json) -> bool:
        """Tell whether a part of the request stands for a value that is not known yet."""
        return bool(self.symbol_kinds(value))

    def is_valid_at(self, version: str) -> bool:
        """Tell whether the params are a valid request of a version, with no unknown field."""
        rpc = rpc_of(self.operation, model_for(version) or built_in_model())
        supplied = [("message", "messageId")]
        return not (rpc and check_data(self.params, rpc.request, (), supplied, self.symbol_kinds))

    @property
    def capability(self) -> str | None:
        return OPERATIONS[self.operation].capability if self.operation in OPERATIONS else None

    @property
    def page_size(self) -> int:
        """The most tasks that the page of a list may hold."""
        size = self.number("pageSize") if self.has("pageSize") else DEFAULT_PAGE_SIZE
        return size if size and size > 0 else LARGEST_PAGE_SIZE

    @property
    def message_place(self) -> KeyPath:
        """The path to the Message with which an agent may answer a send."""
        return ("message",) if self.operation == SEND else (WILDCARD, "message")

    @property
    def artifact_places(self) -> list[KeyPath]:
        """The path to each artifact in the reply, in a Task or in an update."""
        updates = [(WILDCARD, "artifactUpdate", "artifact")] if self.operation in EVENTFUL else []
        return [(*self.task_place, "artifacts", WILDCARD), *updates]

    @property
    def waits(self) -> bool:
        """Whether the request lasts until its task ends or is interrupted."""
        return self.blocks or (self.operation in STREAMS and self.reads_to_end)

    @property
    def resumes(self) -> bool:
        """Whether the request is a subscription that may begin with updates of the past."""
        return self.operation == SUBSCRIBE and self.has("lastSeenGeneration")


class Answer(NamedTuple):
    """A real reply, by the aspects that predictions speak of. What it lacks is MISSING."""

    status: int
    headers: dict[str, str]
    body: Json
    """The result, without its envelope."""
    events: Json
    error: Json
    """The error's `message` and `details`, and its `error_type` if that can be told."""
    envelopes: list[Json]
    """The body or each event as it came, on HTTP. On gRPC, an error as REST would write it."""
    left_open: bool = False
    """Whether the client hung up on a stream that was still open well after its end."""

    @property
    def is_refusal(self) -> bool:
        return self.events is MISSING and (self.error is not MISSING or self.status >= 300)


def rpc_of(operation: str | None, model: Model) -> Rpc | None:
    return model.rpcs.get(OPERATIONS[operation].rpc or "") if operation in OPERATIONS else None
