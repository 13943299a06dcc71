"""The lint rules about types. `protocol` finds their faults in any data, and `lint` in tests."""

from acts_tool.core.diagnostics import Rule

UNKNOWN_FIELD = Rule.error(
    "unknown-field",
    "A field is misspelt, misplaced, in snake_case, or not in A2A.",
    "SDKs drop unknown fields silently, so the request changes its meaning; and no reply can match "
    "an assertion on one. In a raw body or a client's payload, an invented field is taken as a "
    "test of tolerance. Any key may stand in `metadata` and `data`, or be asserted `absent`.",
    """
      operation: list_tasks
    < params: {page_size: 1}
    > params: {pageSize: 1}
    """,
)
WRONG_TYPE = Rule.error(
    "wrong-type",
    "A value or an assertion does not fit the field's type.",
    "A conformant agent refuses such a request, and never sends such a reply.",
    """
      operation: list_tasks
    < expect: {body: {tasks: {type: object}}}
    > expect: {body: {tasks: {type: array}}}
    """,
)
UNKNOWN_VALUE = Rule.error(
    "unknown-value",
    "A state, role or other name is not one of its enum's.",
    "A conformant agent neither takes nor sends it.",
    """
      operation: list_tasks
    < params: {status: TASK_STATE_CANCELLED}
    > params: {status: TASK_STATE_CANCELED}
    """,
)
ONEOF_CONFLICT = Rule.error(
    "oneof-conflict",
    "Two fields are set of which A2A allows one.",
    "A part has one content, and a reply or an event is of one kind.",
    """
      operation: send_message
      params:
        message:
          role: ROLE_USER
    <     parts: [{text: hello, data: {a: 1}}]
    >     parts: [{text: hello}, {data: {a: 1}}]
    """,
)
MISSING_FIELD = Rule.error(
    "missing-field",
    "A request or a client's payload lacks a field that A2A requires.",
    "A conformant agent or client refuses it. The runner adds `messageId` to operation steps, but "
    "sends a raw step as written.",
    """
      operation: send_message
      params:
        message:
    >     role: ROLE_USER
          parts: [{text: hello}]
    """,
)
OLD_FIELD = Rule.error(
    "old-field",
    "A field has its name or place from A2A 0.3 or from the first draft.",
    "SDKs drop unknown fields silently, so the request means something else, and no reply can "
    "match the assertion. This covers `taskId` and `contextId` beside `message`, "
    "`pushNotificationConfig`, `cursor`, a part's `file` and `fileUrl`, `kind`, `final`, and a "
    "card's `url`. Asserting that such a field is absent is fine.",
    """
      operation: send_message
      params:
    <   contextId: "{{$uuid}}"
        message:
          role: ROLE_USER
    >     contextId: "{{$uuid}}"
          parts: [{text: hello}]
    """,
)
TYPE_RULES = (UNKNOWN_FIELD, WRONG_TYPE, UNKNOWN_VALUE, ONEOF_CONFLICT, MISSING_FIELD)
