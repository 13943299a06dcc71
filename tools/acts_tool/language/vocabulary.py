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
"""The variables that a runner gives, each with the runner requirement that it needs."""
