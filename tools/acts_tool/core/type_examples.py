"""The example test of each lint rule about types. `protocol` finds these faults in any data."""

EXAMPLES = {
    "unknown-field": """
      operation: list_tasks
    < params: {page_size: 1}
    > params: {pageSize: 1}
    """,
    "wrong-type": """
      operation: list_tasks
    < expect: {body: {tasks: {type: object}}}
    > expect: {body: {tasks: {type: array}}}
    """,
    "unknown-value": """
      operation: list_tasks
    < params: {status: TASK_STATE_CANCELLED}
    > params: {status: TASK_STATE_CANCELED}
    """,
    "oneof-conflict": """
      operation: send_message
      params:
        message:
          role: ROLE_USER
    <     parts: [{text: hello, data: {a: 1}}]
    >     parts: [{text: hello}, {data: {a: 1}}]
    """,
    "missing-field": """
      operation: send_message
      params:
        message:
    >     role: ROLE_USER
          parts: [{text: hello}]
    """,
    "old-field": """
      operation: send_message
      params:
    <   contextId: "{{$uuid}}"
        message:
          role: ROLE_USER
    >     contextId: "{{$uuid}}"
          parts: [{text: hello}]
    """,
}
