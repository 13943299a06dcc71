"""What ACTS's names stand for. Which keys exist is the schema's business."""

LEVELS = ("must", "should", "may")
RESULT_COUNTS = {"pass": "passed", "fail": "failed", "skip": "skipped", "error": "errors"}
"""Each result in a report, with the key of its total."""
STEP_KINDS = ("operation", "raw", "client_response", "expect_webhook", "assertion", "live")
CLIENT_PARSE = "tck-client-parse"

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
