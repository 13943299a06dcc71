acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: validation
    name: Invalid requests
    description: >-
      Requests that are wrong in one way. Only JSON-RPC has a name for this error, so gRPC and REST
      are judged by status.
    tests:
      - id: CORE-VALID-501
        name: A message with no parts is refused over JSON-RPC
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags:
          - "req:validation.parameters"
          - "req:jsonrpc.invalid-params"
          - "req:data.required-arrays-filled"
        transport: [jsonrpc]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts: []
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-502
        name: A message with no parts is refused over gRPC and REST
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:validation.parameters", "req:data.required-arrays-filled"]
        transport: [grpc, rest]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts: []
            expect:
              status: 400

      - id: CORE-VALID-503
        name: A page size above 100 is refused over JSON-RPC
        spec_ref: "specification.md#134-general-security-best-practices"
        level: must
        tags: ["req:list.page-size-max", "req:validation.parameters"]
        transport: [jsonrpc]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 101
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-504
        name: A page size above 100 is refused over gRPC and REST
        spec_ref: "specification.md#134-general-security-best-practices"
        level: must
        tags: ["req:list.page-size-max", "req:validation.parameters"]
        transport: [grpc, rest]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 101
            expect:
              status: 400

      - id: CORE-VALID-505
        name: A message with no id is refused
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: send
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect_error:
              error_type: InvalidParamsError
          - id: empty
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: ""
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-506
        name: A page token that the agent never gave is refused over JSON-RPC
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.page-token-valid", "req:validation.parameters"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: nonsense
            operation: list_tasks
            params:
              pageToken: "acts: not a token!"
            expect_error:
              error_type: InvalidParamsError
          - id: base64
            operation: list_tasks
            params:
              pageToken: "YWN0cy1uby1zdWNoLXRhc2s="
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-507
        name: A page token that the agent never gave is refused over gRPC and REST
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.page-token-valid", "req:validation.parameters"]
        transport: [grpc, rest]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: nonsense
            operation: list_tasks
            params:
              pageToken: "acts: not a token!"
            expect:
              status: 400
          - id: base64
            operation: list_tasks
            params:
              pageToken: "YWN0cy1uby1zdWNoLXRhc2s="
            expect:
              status: 400

      - id: CORE-VALID-508
        name: A negative page size is refused over JSON-RPC
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.page-size-min"]
        transport: [jsonrpc]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: -1
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-509
        name: A negative page size is refused over gRPC and REST
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.page-size-min"]
        transport: [grpc, rest]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: -1
            expect:
              status: 400

      - id: CORE-VALID-510
        name: A page size of zero is refused over JSON-RPC
        description: The minimum is 1, but protobuf makes it easy to take zero for no size at all.
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.page-size-min"]
        transport: [jsonrpc]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 0
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-511
        name: A page size of zero is refused over gRPC and REST
        description: The minimum is 1, but protobuf makes it easy to take zero for no size at all.
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.page-size-min"]
        transport: [grpc, rest]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 0
            expect:
              status: 400

      - id: CORE-VALID-512
        name: A negative history length is refused over JSON-RPC
        description: Only an example, in section 6.5, says that it cannot be negative.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: -1
            expect_error:
              error_type: InvalidParamsError
          - id: list
            operation: list_tasks
            params:
              historyLength: -1
            expect_error:
              error_type: InvalidParamsError
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
              configuration:
                historyLength: -1
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-513
        name: A negative history length is refused over gRPC and REST
        description: Only an example, in section 6.5, says that it cannot be negative.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
        transport: [grpc, rest]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: -1
            expect:
              status: 400
          - id: list
            operation: list_tasks
            params:
              historyLength: -1
            expect:
              status: 400
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
              configuration:
                historyLength: -1
            expect:
              status: 400

      - id: CORE-VALID-514
        name: A filter or size that cannot be read is refused over JSON-RPC
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: must
        tags: ["req:validation.schema", "req:validation.parameters"]
        transport: [jsonrpc]
        steps:
          - id: size
            operation: list_tasks
            params:
              pageSize: many
            expect_error:
              error_type: InvalidParamsError
          - id: history
            operation: list_tasks
            params:
              historyLength: all
            expect_error:
              error_type: InvalidParamsError
          - id: time
            operation: list_tasks
            params:
              statusTimestampAfter: yesterday
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-515
        name: A filter or size that cannot be read is refused over REST
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: must
        tags: ["req:validation.schema", "req:validation.parameters"]
        transport: [rest]
        steps:
          - id: size
            operation: list_tasks
            params:
              pageSize: many
            expect:
              status: 400
          - id: history
            operation: list_tasks
            params:
              historyLength: all
            expect:
              status: 400
          - id: time
            operation: list_tasks
            params:
              statusTimestampAfter: yesterday
            expect:
              status: 400

      - id: CORE-VALID-516
        name: A status filter that names no state is refused over JSON-RPC
        description: Section 6.5 refuses this very value, but ProtoJSON lets a parser pass over it.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
        transport: [jsonrpc]
        steps:
          - id: list
            operation: list_tasks
            params:
              status: TASK_STATE_RUNNING
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-517
        name: A status filter that names no state is refused over REST
        description: Section 6.5 refuses this very value, but ProtoJSON lets a parser pass over it.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
        transport: [rest]
        steps:
          - id: list
            operation: list_tasks
            params:
              status: TASK_STATE_RUNNING
            expect:
              status: 400

      - id: CORE-VALID-518
        name: A message that lacks a required field is refused over JSON-RPC
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [jsonrpc]
        steps:
          - id: no-role
            operation: send_message
            params:
              message:
                parts:
                  - text: Hello
            expect_error:
              error_type: InvalidParamsError
          - id: unspecified-role
            operation: send_message
            params:
              message:
                role: ROLE_UNSPECIFIED
                parts:
                  - text: Hello
            expect_error:
              error_type: InvalidParamsError
          - id: no-message
            operation: send_message
            params: {}
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-519
        name: A message that lacks a required field is refused over gRPC and REST
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [grpc, rest]
        steps:
          - id: no-role
            operation: send_message
            params:
              message:
                parts:
                  - text: Hello
            expect:
              status: 400
          - id: unspecified-role
            operation: send_message
            params:
              message:
                role: ROLE_UNSPECIFIED
                parts:
                  - text: Hello
            expect:
              status: 400
          - id: no-message
            operation: send_message
            params: {}
            expect:
              status: 400

      - id: CORE-VALID-520
        name: A part with no content is refused over JSON-RPC
        spec_ref: "specification.md#416-part"
        level: should
        tags: ["req:part.one-content"]
        transport: [jsonrpc]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - {}
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-521
        name: A part with no content is refused over gRPC and REST
        spec_ref: "specification.md#416-part"
        level: should
        tags: ["req:part.one-content"]
        transport: [grpc, rest]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - {}
            expect:
              status: 400

      - id: CORE-VALID-522
        name: A message that does not fit the schema is refused over JSON-RPC
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: must
        tags: ["req:validation.schema", "req:part.one-content"]
        transport: [jsonrpc]
        steps:
          - id: two-contents
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
                    data:
                      a: 1
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: parts-as-text
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts: Hello
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}

      - id: CORE-VALID-523
        name: A message that does not fit the schema is refused over REST
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: must
        tags: ["req:validation.schema", "req:part.one-content"]
        transport: [rest]
        steps:
          - id: two-contents
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
                    data:
                      a: 1
            expect:
              status: 400
          - id: parts-as-text
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts: Hello
            expect:
              status: 400

      # acts: ignore[itk-ignores] No raw step can check the status on gRPC
      - id: CORE-VALID-524
        name: A streamed message with no parts is refused
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:validation.parameters"]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts: []
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {not: InternalError}

      - id: CORE-VALID-525
        name: A request with an empty task id is refused
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [jsonrpc, grpc]
        steps:
          - id: get
            operation: get_task
            params:
              id: ""
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {not: InternalError}
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - error:
                        code: {one_of: [-32602, 400]}
                    - {type: "null"}
          - id: cancel
            operation: cancel_task
            params:
              id: ""
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {not: InternalError}
            assertions:
              - source: "{{cancel.response}}"
                match:
                  any_of:
                    - error:
                        code: {one_of: [-32602, 400]}
                    - {type: "null"}

      - id: CORE-VALID-526
        name: A webhook with no usable URL is refused over JSON-RPC
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields", "req:validation.parameters"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: missing
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
            expect_error:
              error_type: InvalidParamsError
          - id: no-url
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: not a URL
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-527
        name: A webhook with no usable URL is refused over gRPC and REST
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields", "req:validation.parameters"]
        transport: [grpc, rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: missing
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
            expect:
              status: 400
          - id: no-url
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: not a URL
            expect:
              status: 400

      - id: CORE-VALID-528
        name: A role that A2A does not have is refused over JSON-RPC
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [jsonrpc]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_BYSTANDER
                parts:
                  - text: Hello
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-529
        name: A role that A2A does not have is refused over REST
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [rest]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_BYSTANDER
                parts:
                  - text: Hello
            expect:
              status: 400

      - id: CORE-VALID-530
        name: A message with no id is refused over REST
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:validation.required-fields"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: 400
          - id: empty
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: ""
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: 400

      - id: CORE-VALID-531
        name: A value of the wrong type or size is refused, and does not fail inside
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:error.fits-cause", "req:validation.schema"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: metadata
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    metadata: acts
                    parts:
                      - text: Hello
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: part
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts: [null]
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: fraction
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params:
                  pageSize: 1.5
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: huge
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params:
                  historyLength: 99999999999
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: id
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetTask
                params:
                  id:
                    a: 1
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}

      - id: CORE-VALID-532
        name: A streamed message with a negative history length is refused
        description: Only an example, in section 6.5, says that it cannot be negative.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
              configuration:
                historyLength: -1
            expect_error:
              error_type:
                not: InternalError
