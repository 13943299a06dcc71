"""The operations and bindings of A2A, by the names that the whole package uses for them."""

from functools import lru_cache
from typing import NamedTuple

TOKEN_HEADER = "x-a2a-notification-token"
TRANSPORTS = ("jsonrpc", "grpc", "rest")
FIRST_VERSION = "1.0"
DRAFT_VERSION = "1.1"


class OperationFacts(NamedTuple):
    rpc: str | None
    """None for the public card, which is plain HTTP on every binding."""
    capability: str | None = None

    @property
    def streams(self) -> bool:
        return self.capability == "streaming"


OPERATIONS = {
    "send_message": OperationFacts("SendMessage"),
    "send_streaming_message": OperationFacts("SendStreamingMessage", "streaming"),
    "get_task": OperationFacts("GetTask"),
    "list_tasks": OperationFacts("ListTasks"),
    "cancel_task": OperationFacts("CancelTask"),
    "subscribe_to_task": OperationFacts("SubscribeToTask", "streaming"),
    "get_agent_card": OperationFacts(None),
    "get_extended_agent_card": OperationFacts("GetExtendedAgentCard", "extendedAgentCard"),
    "create_push_config": OperationFacts("CreateTaskPushNotificationConfig", "pushNotifications"),
    "get_push_config": OperationFacts("GetTaskPushNotificationConfig", "pushNotifications"),
    "list_push_configs": OperationFacts("ListTaskPushNotificationConfigs", "pushNotifications"),
    "delete_push_config": OperationFacts("DeleteTaskPushNotificationConfig", "pushNotifications"),
}
LIVE_OPERATION = "send_live_message"
LIVE = OperationFacts("SendLiveMessage", "streaming")


@lru_cache(maxsize=64)
def version_number(version: str) -> tuple[int, ...]:
    """Return a version as numbers, so that 1.10 compares above 1.9."""
    return tuple(map(int, version.split(".")))
