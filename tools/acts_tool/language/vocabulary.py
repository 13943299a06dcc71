"""What ACTS's names stand for. Which keys exist is the schema's business."""

from typing import NamedTuple

TRANSPORTS = ("jsonrpc", "grpc", "rest")
LEVELS = ("must", "should", "may")
RESULT_COUNTS = {"pass": "passed", "fail": "failed", "skip": "skipped", "error": "errors"}
"""Each result in a report, with the key of its total."""
STEP_KINDS = ("operation", "raw", "client_response", "expect_webhook", "assertion", "live")
FIRST_VERSION = "1.0"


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

CLIENT_PARSE = "tck-client-parse"
TOKEN_HEADER = "x-a2a-notification-token"

RUNNER_VARIABLES = {
    "baseUrl": None,
    "specVersion": None,
    "webhookUrl": "webhook_endpoint",
    "insufficientAuthToken": "auth_credentials",
    "otherUserTaskId": "auth_credentials",
}
"""Each with the runner requirement that it needs."""

BEHAVIORS = {
    "tck-complete-task": "completes the task, with text",
    "tck-task-failure": "fails the task, with a message",
    "tck-reject-task": "rejects the task",
    "tck-input-required": "stops in INPUT_REQUIRED, with a status message",
    "tck-auth-required": "stops in AUTH_REQUIRED, with a status message",
    "tck-message-response": "answers with a Message and no Task",
    "tck-artifact-text": "completes with a text artifact",
    "tck-artifact-data": "completes with a data artifact",
    "tck-artifact-file": "completes with a file's bytes as an artifact",
    "tck-artifact-file-url": "completes with a file's URL as an artifact",
    "tck-long-running": "works for a while, then completes",
    "tck-cancel": "works until it is canceled",
    "tck-multi-turn": "asks for input on each turn, until the text is done",
    "tck-stream-basic": "streams WORKING, an artifact and COMPLETED",
    "tck-stream-chunked": "streams WORKING, an artifact in chunks and COMPLETED",
    "tck-progress-update": "sends two or more WORKING updates with new messages, then completes",
    "tck-hold-working": "stays silent in WORKING for the given milliseconds, then completes",
    "tck-stream-input-required": "streams to INPUT_REQUIRED, and completes after a message",
    "tck-live-echo": "echoes each message of a live exchange (A2A 1.1)",
    "tck-live-reject": "rejects a message of a live exchange (A2A 1.1)",
    "tck-user-artifact-echo": "echoes the client's artifacts (A2A 1.1)",
}


def version_number(version: str) -> tuple[int, ...]:
    """Versions compare as numbers: 1.10 is above 1.9."""
    return tuple(map(int, version.split(".")))
