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
