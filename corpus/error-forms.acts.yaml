acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: error-forms
    name: The form of errors and failures
    description: The envelope, ids and media type of each refusal, on each operation.
    tests:
      - id: JSONRPC-FORM-501
        name: A refused message or cancellation has the id of the request
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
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
          - id: send
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-send
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    taskId: "00000000-0000-4000-8000-000000000501"
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-send
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: late
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 0
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    taskId: "{{start.taskId}}"
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: 0
                error:
                  code: -32004
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: empty
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 2
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts: []
            expect:
              body:
                jsonrpc: "2.0"
                id: 2
                error:
                  code: -32602
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: cancel
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-cancel
                method: CancelTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-cancel
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: ended
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 3
                method: CancelTask
                params:
                  id: "{{start.taskId}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: 3
                error:
                  code: -32002
                  message: {type: string, not: ""}
                result: {absent: true}

      - id: JSONRPC-FORM-502
        name: A refused stream has the id of the request
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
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
          - id: unknown
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-unknown
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    taskId: "00000000-0000-4000-8000-000000000501"
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-unknown
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: late
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 2
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    taskId: "{{start.taskId}}"
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: 2
                error:
                  code: -32004
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: empty
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 3
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts: []
            expect:
              body:
                jsonrpc: "2.0"
                id: 3
                error:
                  code: -32602
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: watch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-watch
                method: SubscribeToTask
                params:
                  id: "{{start.taskId}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-watch
                error:
                  code: -32004
                  message: {type: string, not: ""}
                result: {absent: true}

      - id: JSONRPC-FORM-503
        name: A refused push method has the id of the request
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: false
        steps:
          - id: create
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-create
                method: CreateTaskPushNotificationConfig
                params:
                  taskId: "00000000-0000-4000-8000-000000000501"
                  url: "{{storedWebhookUrl}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-create
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: read
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-read
                method: GetTaskPushNotificationConfig
                params:
                  taskId: "00000000-0000-4000-8000-000000000501"
                  id: acts-config
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-read
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: list
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-list
                method: ListTaskPushNotificationConfigs
                params:
                  taskId: "00000000-0000-4000-8000-000000000501"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-list
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: delete
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-delete
                method: DeleteTaskPushNotificationConfig
                params:
                  taskId: "00000000-0000-4000-8000-000000000501"
                  id: acts-config
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-delete
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}

      - id: JSONRPC-FORM-504
        name: The refusal of what the card does not declare has the id of the request
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: false
            pushNotifications: false
            extendedAgentCard: false
          authentication: false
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
          - id: stream
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-stream
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-stream
                error:
                  code: -32004
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: watch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 2
                method: SubscribeToTask
                params:
                  id: "{{start.taskId}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: 2
                error:
                  code: -32004
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: create
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-create
                method: CreateTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  url: "{{storedWebhookUrl}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-create
                error:
                  code: -32003
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: card
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 3
                method: GetExtendedAgentCard
                params: {}
            expect:
              body:
                jsonrpc: "2.0"
                id: 3
                error:
                  code: -32004
                  message: {type: string, not: ""}
                result: {absent: true}

      - id: JSONRPC-FORM-505
        name: A refused version has the id of the request
        description: JSON-RPC allows a null id only where the id could not be read.
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: list
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "99.0"
              body:
                jsonrpc: "2.0"
                id: acts-list
                method: ListTasks
                params: {}
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-list
                error:
                  code: -32009
                  message: {type: string, not: ""}
                result: {absent: true}
          - id: send
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "99.0"
              body:
                jsonrpc: "2.0"
                id: 2
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: 2
                error:
                  code: -32009
                  message: {type: string, not: ""}
                result: {absent: true}

      - id: JSONRPC-FORM-506
        name: Each push method has a result, also a deletion
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: false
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
          - id: create
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-create
                method: CreateTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  url: "{{storedWebhookUrl}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-create
                result:
                  id: {type: string, not: ""}
                error: {absent: true}
            capture:
              configId: result.id
          - id: read
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-read
                method: GetTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  id: "{{create.configId}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-read
                result:
                  url: "{{storedWebhookUrl}}"
                error: {absent: true}
          - id: list
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-list
                method: ListTaskPushNotificationConfigs
                params:
                  taskId: "{{start.taskId}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-list
                result:
                  configs: {count: 1}
                error: {absent: true}
          - id: delete
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-delete
                method: DeleteTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  id: "{{create.configId}}"
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-delete
                result: {exists: true}
                error: {absent: true}

      - id: JSONRPC-FORM-507
        name: Each event of a task that fails is a result with the id of the request
        spec_ref: "specification.md#942-sendstreamingmessage"
        level: must
        tags: ["req:jsonrpc.stream-is-sse"]
        transport: [jsonrpc]
        requires_behaviors: [tck-task-failure]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
        steps:
          - id: number
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 7
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-task-failure
            expect_stream:
              each_event:
                jsonrpc: "2.0"
                id: 7
                result: {type: object}
                error: {absent: true}
              final_event:
                result:
                  any_of:
                    - statusUpdate:
                        status:
                          state: TASK_STATE_FAILED
                    - task:
                        status:
                          state: TASK_STATE_FAILED
          - id: zero
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 0
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-task-failure
            expect_stream:
              each_event:
                jsonrpc: "2.0"
                id: 0
                result: {type: object}
                error: {absent: true}
              final_event:
                result:
                  any_of:
                    - statusUpdate:
                        status:
                          state: TASK_STATE_FAILED
                    - task:
                        status:
                          state: TASK_STATE_FAILED

      - id: JSONRPC-FORM-508
        name: Every kind of error is a whole envelope, sent as application/json
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.content-type"]
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: false
        steps:
          - id: broken
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"jsonrpc\": \"2.0\", \"id\": 1,"
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                id: {type: "null"}
                error:
                  code: -32700
                  message: {type: string, not: ""}
          - id: no-method
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 4
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                id:
                  any_of:
                    - 4
                    - {type: "null"}
                error:
                  code: -32600
                  message: {type: string, not: ""}
          - id: method
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: BrewCoffee
                params: {}
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                error:
                  code: -32601
                  message: {type: string, not: ""}
          - id: params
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
                    parts: []
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                error:
                  code: -32602
                  message: {type: string, not: ""}
          - id: version
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "99.0"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params: {}
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                error:
                  code: -32009
                  message: {type: string, not: ""}
          - id: cancel
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: CancelTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                error:
                  code: -32001
                  message: {type: string, not: ""}

      - id: JSONRPC-FORM-509
        name: A refused stream is sent as JSON or as an event
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.content-type"]
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
        steps:
          - id: stream
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    taskId: "00000000-0000-4000-8000-000000000501"
                    parts:
                      - text: Hello
            expect:
              headers:
                Content-Type: {matches: "^(application/json|text/event-stream)"}
              body:
                jsonrpc: "2.0"
                error:
                  code: -32001
                  message: {type: string, not: ""}
          - id: watch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SubscribeToTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              headers:
                Content-Type: {matches: "^(application/json|text/event-stream)"}
              body:
                jsonrpc: "2.0"
                error:
                  code: -32001
                  message: {type: string, not: ""}

      - id: REST-FORM-501
        name: A refused message, cancellation or version is a whole google.rpc.Status
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-body", "req:rest.error-info"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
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
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  taskId: "00000000-0000-4000-8000-000000000501"
                  parts:
                    - text: Hello
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: late
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  taskId: "{{start.taskId}}"
                  parts:
                    - text: Hello
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: UNSUPPORTED_OPERATION
                          domain: a2a-protocol.org
          - id: cancel
            raw:
              method: POST
              path: "/tasks/00000000-0000-4000-8000-000000000501:cancel"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: version
            raw:
              method: GET
              path: /tasks
              headers:
                A2A-Version: "99.0"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: VERSION_NOT_SUPPORTED
                          domain: a2a-protocol.org

      - id: REST-FORM-502
        name: A refused push route answers with a whole google.rpc.Status
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-body", "req:rest.error-info"]
        transport: [rest]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: false
        steps:
          - id: create
            raw:
              method: POST
              path: /tasks/00000000-0000-4000-8000-000000000501/pushNotificationConfigs
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                url: "{{storedWebhookUrl}}"
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: read
            raw:
              method: GET
              path: /tasks/00000000-0000-4000-8000-000000000501/pushNotificationConfigs/acts-config
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: list
            raw:
              method: GET
              path: /tasks/00000000-0000-4000-8000-000000000501/pushNotificationConfigs
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: delete
            raw:
              method: DELETE
              path: /tasks/00000000-0000-4000-8000-000000000501/pushNotificationConfigs/acts-config
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org

      - id: REST-FORM-503
        name: A refused stream is a google.rpc.Status with the status of its error
        description: >-
          A2A does not say how HTTP+JSON sends an error within a stream, so a client can read only
          this form.
        spec_ref: "specification.md#54-error-code-mappings"
        level: should
        tags: ["req:error.task-not-found-codes", "req:error.unsupported-operation-codes"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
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
          - id: unknown
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  taskId: "00000000-0000-4000-8000-000000000501"
                  parts:
                    - text: Hello
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: late
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  taskId: "{{start.taskId}}"
                  parts:
                    - text: Hello
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: UNSUPPORTED_OPERATION
                          domain: a2a-protocol.org
          - id: empty
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts: []
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: broken
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"message\": {"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: watch
            raw:
              method: POST
              path: "/tasks/00000000-0000-4000-8000-000000000501:subscribe"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 404
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - NOT_FOUND
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: TASK_NOT_FOUND
                          domain: a2a-protocol.org
          - id: ended
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:subscribe"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: UNSUPPORTED_OPERATION
                          domain: a2a-protocol.org

      - id: REST-FORM-504
        name: A request that cannot be read is refused with a google.rpc.Status
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-body"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: broken
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"message\": {"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: nothing
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body_raw: ""
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: type
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message: Hello
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: query
            raw:
              method: GET
              path: "/tasks?pageSize=many"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}

      - id: REST-FORM-505
        name: Every kind of error is labelled as JSON
        spec_ref: "specification.md#111-protocol-requirements"
        level: should
        tags: ["req:rest.content-type"]
        transport: [rest]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: false
        steps:
          - id: get
            raw:
              method: GET
              path: /tasks/00000000-0000-4000-8000-000000000501
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 404
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
          - id: cancel
            raw:
              method: POST
              path: "/tasks/00000000-0000-4000-8000-000000000501:cancel"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 404
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
          - id: broken
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"message\": {"
            expect:
              status: 400
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: size
            raw:
              method: GET
              path: "/tasks?pageSize=101"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: version
            raw:
              method: GET
              path: /tasks
              headers:
                A2A-Version: "99.0"
            expect:
              status: 400
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}

      - id: REST-FORM-506
        name: An error is sent as application/a2a+json, as a result is
        spec_ref: "specification.md#111-protocol-requirements"
        level: should
        tags: ["req:rest.content-type"]
        transport: [rest]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: false
        steps:
          - id: get
            raw:
              method: GET
              path: /tasks/00000000-0000-4000-8000-000000000501
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 404
              headers:
                Content-Type: {starts_with: application/a2a+json}
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}

      - id: CORE-ERR-507
        name: A push operation on an unknown task maps to status 404
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.task-not-found-codes"]
        transport: [grpc, rest]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: create
            operation: create_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              url: "{{storedWebhookUrl}}"
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
          - id: read
            operation: get_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              id: acts-config
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
          - id: list
            operation: list_push_configs
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
          - id: delete
            operation: delete_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              id: acts-config
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org

      - id: GRPC-ERR-503
        name: A refused stream carries a message and ErrorInfo with the A2A domain
        spec_ref: "specification.md#106-error-handling"
        level: must
        tags: ["req:grpc.error-info", "req:grpc.error-status"]
        transport: [grpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          capabilities:
            streaming: true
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
          - id: unknown
            operation: subscribe_to_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
          - id: late
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: Hello
            expect_error:
              error_type: UnsupportedOperationError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: UNSUPPORTED_OPERATION
                      domain: a2a-protocol.org

      - id: CORE-FAIL-501
        name: A task that fails keeps its ids, and explains in a message of its own
        spec_ref: "specification.md#411-task"
        level: must
        tags: ["req:task.keeps-context", "req:task.id-returned", "req:message.id-unique"]
        requires_behaviors: [tck-complete-task, tck-task-failure]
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
              contextId: task.contextId
          - id: fail
            operation: send_message
            params:
              message:
                messageId: "{{start.taskId}}-asks"
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-task-failure
            expect:
              body:
                task:
                  contextId: "{{start.contextId}}"
                  status:
                    state: TASK_STATE_FAILED
            capture:
              taskId: task.id
            assertions:
              - source: "{{fail.response}}"
                path: task.status
                match:
                  state: TASK_STATE_FAILED
                  message:
                    any_of:
                      - {absent: true}
                      - messageId: {type: string, not: {one_of: ["", "{{start.taskId}}-asks"]}}
                        role: ROLE_AGENT
                        taskId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{fail.taskId}}"]}
                        contextId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.contextId}}"]}
          - id: get
            operation: get_task
            params:
              id: "{{fail.taskId}}"
            expect:
              body:
                id: "{{fail.taskId}}"
                contextId: "{{start.contextId}}"
                status:
                  state: TASK_STATE_FAILED
                  message:
                    any_of:
                      - {absent: true}
                      - messageId: {type: string, not: {one_of: ["", "{{start.taskId}}-asks"]}}
                        role: ROLE_AGENT
                        taskId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{fail.taskId}}"]}
                        contextId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.contextId}}"]}

      - id: CORE-FAIL-502
        name: A stream that fails names its own task to the end
        spec_ref: "specification.md#421-taskstatusupdateevent"
        level: must
        tags: ["req:events.status-names-task", "req:message.id-unique"]
        requires_behaviors: [tck-complete-task, tck-task-failure]
        preconditions:
          capabilities:
            streaming: true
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
              contextId: task.contextId
          - id: fail
            operation: send_streaming_message
            params:
              message:
                messageId: "{{start.taskId}}-asks"
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-task-failure
            capture:
              taskId: task.id
            expect_stream:
              each_event:
                any_of:
                  - task:
                      id: "{{fail.taskId}}"
                  - taskId: "{{fail.taskId}}"
              final_event:
                contextId: "{{start.contextId}}"
                status:
                  state: TASK_STATE_FAILED
                  message:
                    any_of:
                      - {absent: true}
                      - messageId: {type: string, not: {one_of: ["", "{{start.taskId}}-asks"]}}
                        role: ROLE_AGENT
                        taskId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{fail.taskId}}"]}
                        contextId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.contextId}}"]}
          - id: get
            operation: get_task
            params:
              id: "{{fail.taskId}}"
            expect:
              body:
                contextId: "{{start.contextId}}"
                status:
                  state: TASK_STATE_FAILED

      - id: JSONRPC-FORM-510
        name: A stream is sent as text/event-stream
        spec_ref: "specification.md#942-sendstreamingmessage"
        level: must
        tags: ["req:jsonrpc.stream-is-sse"]
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        requires_behaviors: [tck-stream-basic, tck-long-running]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
        steps:
          - id: stream
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Accept: text/event-stream
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-stream-basic
            expect:
              status: 200
              headers:
                Content-Type: {starts_with: text/event-stream}
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
              configuration:
                returnImmediately: true
            expect:
              body:
                task:
                  status:
                    state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
            capture:
              taskId: task.id
          - id: watch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Accept: text/event-stream
              body:
                jsonrpc: "2.0"
                id: 1
                method: SubscribeToTask
                params:
                  id: "{{start.taskId}}"
            expect:
              status: 200
              headers:
                Content-Type: {starts_with: text/event-stream}

      - id: REST-FORM-507
        name: A stream is sent as text/event-stream
        spec_ref: "specification.md#117-streaming"
        level: must
        tags: ["req:rest.stream-is-sse"]
        transport: [rest]
        runner_requirements: [header_inspection]
        requires_behaviors: [tck-stream-basic, tck-long-running]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
        steps:
          - id: stream
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                Accept: text/event-stream
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: tck-stream-basic
            expect:
              status: 200
              headers:
                Content-Type: {starts_with: text/event-stream}
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
              configuration:
                returnImmediately: true
            expect:
              body:
                task:
                  status:
                    state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
            capture:
              taskId: task.id
          - id: watch
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:subscribe"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                Accept: text/event-stream
              body: {}
            expect:
              status: 200
              headers:
                Content-Type: {starts_with: text/event-stream}

      - id: JSONRPC-FORM-511
        name: ErrorInfo, if there is one, names the error that the code names
        spec_ref: "specification.md#95-error-handling"
        level: should
        tags: ["req:jsonrpc.well-known-details", "req:jsonrpc.details-typed"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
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
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              body:
                error:
                  code: -32001
                  data:
                    any_of:
                      - {absent: true}
                      - type: array
                        items:
                          any_of:
                            - "@type": {type: string, not: {contains: ErrorInfo}}
                            - "@type": type.googleapis.com/google.rpc.ErrorInfo
                              reason: TASK_NOT_FOUND
                              domain: a2a-protocol.org
          - id: cancel
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: CancelTask
                params:
                  id: "{{start.taskId}}"
            expect:
              body:
                error:
                  code: -32002
                  data:
                    any_of:
                      - {absent: true}
                      - type: array
                        items:
                          any_of:
                            - "@type": {type: string, not: {contains: ErrorInfo}}
                            - "@type": type.googleapis.com/google.rpc.ErrorInfo
                              reason: TASK_NOT_CANCELABLE
                              domain: a2a-protocol.org
          - id: late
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
                    taskId: "{{start.taskId}}"
                    parts:
                      - text: Hello
            expect:
              body:
                error:
                  code: -32004
                  data:
                    any_of:
                      - {absent: true}
                      - type: array
                        items:
                          any_of:
                            - "@type": {type: string, not: {contains: ErrorInfo}}
                            - "@type": type.googleapis.com/google.rpc.ErrorInfo
                              reason: UNSUPPORTED_OPERATION
                              domain: a2a-protocol.org
          - id: version
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "99.0"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params: {}
            expect:
              body:
                error:
                  code: -32009
                  data:
                    any_of:
                      - {absent: true}
                      - type: array
                        items:
                          any_of:
                            - "@type": {type: string, not: {contains: ErrorInfo}}
                            - "@type": type.googleapis.com/google.rpc.ErrorInfo
                              reason: VERSION_NOT_SUPPORTED
                              domain: a2a-protocol.org

      - id: JSONRPC-FORM-512
        name: The details of a refused stream, if any, are an array of typed objects
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.details-typed"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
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
          - id: stream
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    taskId: "00000000-0000-4000-8000-000000000501"
                    parts:
                      - text: Hello
            expect:
              body:
                error:
                  code: -32001
                  data:
                    any_of:
                      - {absent: true}
                      - type: array
                        items:
                          "@type": {type: string, not: ""}
          - id: watch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SubscribeToTask
                params:
                  id: "{{start.taskId}}"
            expect:
              body:
                error:
                  code: -32004
                  data:
                    any_of:
                      - {absent: true}
                      - type: array
                        items:
                          "@type": {type: string, not: ""}

      - id: JSONRPC-FORM-513
        name: Each result, also a failed task, is a whole envelope sent as application/json
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.content-type", "req:jsonrpc.envelope"]
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        requires_behaviors: [tck-task-failure, tck-multi-turn]
        preconditions:
          authentication: false
        steps:
          - id: fail
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-fail
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-task-failure
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                id: acts-fail
                result:
                  task:
                    status:
                      state: TASK_STATE_FAILED
                error: {absent: true}
          - id: start
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 0
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-multi-turn
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                id: 0
                result:
                  task:
                    status:
                      state: TASK_STATE_INPUT_REQUIRED
                error: {absent: true}
            capture:
              taskId: result.task.id
          - id: get
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 2
                method: GetTask
                params:
                  id: "{{start.taskId}}"
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                id: 2
                result:
                  id: "{{start.taskId}}"
                error: {absent: true}
          - id: cancel
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: "3"
                method: CancelTask
                params:
                  id: "{{start.taskId}}"
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                jsonrpc: "2.0"
                id: "3"
                result:
                  id: "{{start.taskId}}"
                error: {absent: true}

      - id: JSONRPC-FORM-514
        name: A body of another media type does not fail inside
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.content-type"]
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: false
        steps:
          - id: text
            raw:
              method: POST
              path: /
              headers:
                Content-Type: text/plain
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              status: {lt: 500}
              body:
                not:
                  error:
                    code: -32603
          - id: json
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Accept: application/json
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                error:
                  code: -32001

      - id: JSONRPC-FORM-515
        name: The refusal for a missing extension has the id of the request
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope", "req:capability.required-extension-refused"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            streaming: true
          authentication: false
          extensions: ["urn:example:acts:required:v1"]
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
                id: acts-send
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-send
                error:
                  code: -32008
                  message: {type: string, not: ""}
          - id: stream
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-stream
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-stream
                error:
                  code: -32008
                  message: {type: string, not: ""}

      - id: REST-FORM-508
        name: The refusal of what the card does not declare is a whole google.rpc.Status
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-body", "req:rest.error-info"]
        transport: [rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: false
            extendedAgentCard: false
          authentication: false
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
          - id: create
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                url: "{{storedWebhookUrl}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: PUSH_NOTIFICATION_NOT_SUPPORTED
                          domain: a2a-protocol.org
          - id: read
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs/acts-config"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: PUSH_NOTIFICATION_NOT_SUPPORTED
                          domain: a2a-protocol.org
          - id: list
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: PUSH_NOTIFICATION_NOT_SUPPORTED
                          domain: a2a-protocol.org
          - id: delete
            raw:
              method: DELETE
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs/acts-config"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: PUSH_NOTIFICATION_NOT_SUPPORTED
                          domain: a2a-protocol.org
          - id: card
            raw:
              method: GET
              path: /extendedAgentCard
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: UNSUPPORTED_OPERATION
                          domain: a2a-protocol.org

      - id: REST-FORM-509
        name: Without streaming, a stream is refused with status 400
        spec_ref: "specification.md#54-error-code-mappings"
        level: should
        tags: ["req:error.unsupported-operation-codes"]
        transport: [rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: false
          authentication: false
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
          - id: stream
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: UNSUPPORTED_OPERATION
                          domain: a2a-protocol.org
          - id: watch
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:subscribe"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: UNSUPPORTED_OPERATION
                          domain: a2a-protocol.org

      - id: REST-FORM-510
        name: The refusal for a missing extension is a whole google.rpc.Status
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-info", "req:error.extension-required-codes"]
        transport: [rest]
        preconditions:
          authentication: false
          extensions: ["urn:example:acts:required:v1"]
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
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
                  status:
                    any_of:
                      - {absent: true}
                      - FAILED_PRECONDITION
                  details:
                    type: array
                    not:
                      items:
                        not:
                          "@type": type.googleapis.com/google.rpc.ErrorInfo
                          reason: EXTENSION_SUPPORT_REQUIRED
                          domain: a2a-protocol.org

      - id: REST-FORM-511
        name: Each route serves a client that accepts application/a2a+json
        spec_ref: "specification.md#111-protocol-requirements"
        level: should
        tags: ["req:rest.content-type"]
        transport: [rest]
        runner_requirements: [header_inspection]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          authentication: false
        steps:
          - id: start
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                Accept: application/a2a+json
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: tck-multi-turn
            expect:
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: get
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}"
              headers:
                A2A-Version: "{{specVersion}}"
                Accept: application/a2a+json
            expect:
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                id: "{{start.taskId}}"
          - id: list
            raw:
              method: GET
              path: "/tasks?pageSize=1"
              headers:
                A2A-Version: "{{specVersion}}"
                Accept: application/a2a+json
            expect:
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                tasks: {type: array}
          - id: cancel
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:cancel"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                Accept: application/a2a+json
              body: {}
            expect:
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                id: "{{start.taskId}}"

      - id: REST-FORM-512
        name: A refused stream or push route is labelled as JSON
        spec_ref: "specification.md#111-protocol-requirements"
        level: should
        tags: ["req:rest.content-type"]
        transport: [rest]
        runner_requirements: [header_inspection]
        preconditions:
          capabilities:
            streaming: true
            pushNotifications: true
          authentication: false
        steps:
          - id: stream
            raw:
              method: POST
              path: "/message:stream"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  taskId: "00000000-0000-4000-8000-000000000501"
                  parts:
                    - text: Hello
            expect:
              status: 404
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 404
          - id: watch
            raw:
              method: POST
              path: "/tasks/00000000-0000-4000-8000-000000000501:subscribe"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 404
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 404
          - id: list
            raw:
              method: GET
              path: /tasks/00000000-0000-4000-8000-000000000501/pushNotificationConfigs
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 404
              headers:
                Content-Type: {matches: "^application/(a2a\\+)?json"}
              body:
                error:
                  code: 404

      - id: REST-FORM-513
        name: A configuration or a history length that cannot be read is a bad request
        spec_ref: "specification.md#116-error-handling"
        level: should
        tags: ["req:rest.error-body"]
        transport: [rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: false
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
          - id: broken
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"url\": "
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: type
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                url: [acts]
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}
          - id: length
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}?historyLength=many"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}

      - id: REST-FORM-514
        name: A call without credentials is refused with a google.rpc.Status
        spec_ref: "specification.md#116-error-handling"
        level: should
        tags: ["req:rest.error-body"]
        transport: [rest]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            operation: list_tasks
            params:
              pageSize: 1
            expect:
              body:
                tasks: {type: array}
          - id: list
            raw:
              method: GET
              path: /tasks
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [401, 403]}
              body:
                error:
                  code: {one_of: [401, 403]}
                  message: {type: string, not: ""}

      - id: GRPC-ERR-504
        name: Each refusal has its own gRPC code, a message and ErrorInfo
        spec_ref: "specification.md#106-error-handling"
        level: must
        tags: ["req:grpc.error-info", "req:error.mapped"]
        transport: [grpc]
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
          - id: unknown
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "00000000-0000-4000-8000-000000000501"
                parts:
                  - text: Hello
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
            assertions:
              - source: "{{unknown.response}}"
                match:
                  any_of:
                    - error:
                        status:
                          any_of:
                            - {absent: true}
                            - NOT_FOUND
                    - {type: "null"}
          - id: late
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: Hello
            expect_error:
              error_type: UnsupportedOperationError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: UNSUPPORTED_OPERATION
                      domain: a2a-protocol.org
            assertions:
              - source: "{{late.response}}"
                match:
                  any_of:
                    - error:
                        status:
                          any_of:
                            - {absent: true}
                            - FAILED_PRECONDITION
                    - {type: "null"}
          - id: missing
            operation: cancel_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
            assertions:
              - source: "{{missing.response}}"
                match:
                  any_of:
                    - error:
                        status:
                          any_of:
                            - {absent: true}
                            - NOT_FOUND
                    - {type: "null"}
          - id: ended
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: TaskNotCancelableError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_CANCELABLE
                      domain: a2a-protocol.org
            assertions:
              - source: "{{ended.response}}"
                match:
                  any_of:
                    - error:
                        status:
                          any_of:
                            - {absent: true}
                            - FAILED_PRECONDITION
                    - {type: "null"}

      - id: GRPC-ERR-505
        name: The refusal of what the card does not declare is a failed precondition
        spec_ref: "specification.md#106-error-handling"
        level: must
        tags: ["req:grpc.error-info", "req:error.mapped"]
        transport: [grpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: false
            extendedAgentCard: false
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
          - id: create
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect_error:
              error_type: PushNotificationNotSupportedError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: PUSH_NOTIFICATION_NOT_SUPPORTED
                      domain: a2a-protocol.org
            assertions:
              - source: "{{create.response}}"
                match:
                  any_of:
                    - error:
                        status:
                          any_of:
                            - {absent: true}
                            - FAILED_PRECONDITION
                    - {type: "null"}
          - id: card
            operation: get_extended_agent_card
            params: {}
            expect_error:
              error_type: UnsupportedOperationError
              message: {type: string, not: ""}
              details:
                type: array
                not:
                  items:
                    not:
                      reason: UNSUPPORTED_OPERATION
                      domain: a2a-protocol.org
            assertions:
              - source: "{{card.response}}"
                match:
                  any_of:
                    - error:
                        status:
                          any_of:
                            - {absent: true}
                            - FAILED_PRECONDITION
                    - {type: "null"}
