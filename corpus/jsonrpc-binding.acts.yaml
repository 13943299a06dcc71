acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: jsonrpc-binding
    name: JSON-RPC binding
    description: Envelopes, error codes and event framing.
    tests:
      - id: JSONRPC-ENV-501
        name: A result comes in an envelope with the id of the request
        spec_ref: "specification.md#93-base-request-structure"
        level: must
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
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
                id: acts-request
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-complete-task
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-request
                result:
                  task:
                    status:
                      state: TASK_STATE_COMPLETED
                error: {absent: true}

      - id: JSONRPC-ENV-502
        name: An error comes in an envelope with the id of the request
        spec_ref: "specification.md#93-base-request-structure"
        level: must
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: get
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 7
                method: GetTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              body:
                jsonrpc: "2.0"
                id: 7
                error:
                  code: -32001
                  message: {type: string, not: ""}
                result: {absent: true}

      - id: JSONRPC-ENV-503
        name: Replies are sent as application/json
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: false
        steps:
          - id: list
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
                  pageSize: 1
            expect:
              headers:
                Content-Type: {starts_with: application/json}
              body:
                result:
                  tasks: {type: array}

      - id: JSONRPC-ENV-504
        name: Each streamed event has its own envelope
        spec_ref: "specification.md#93-base-request-structure"
        level: must
        transport: [jsonrpc]
        requires_behaviors: [tck-stream-basic]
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
                id: acts-stream
                method: SendStreamingMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: tck-stream-basic
            expect:
              status: 200
            expect_stream:
              timeout_ms: 8000
              min_count: 2
              each_event:
                jsonrpc: "2.0"
                id: acts-stream
                result:
                  any_of:
                    - task: {exists: true}
                    - statusUpdate: {exists: true}
                    - artifactUpdate: {exists: true}

      - id: JSONRPC-ERR-501
        name: Broken JSON is a parse error
        spec_ref: "specification.md#95-error-handling"
        level: must
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: call
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ListTasks\", \"params\": {"
            expect:
              body:
                id: {type: "null"}
                error:
                  code: -32700

      - id: JSONRPC-ERR-502
        name: A request with no method is invalid
        spec_ref: "specification.md#95-error-handling"
        level: must
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: call
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                params: {}
            expect_error:
              error_type: InvalidRequestError

      - id: JSONRPC-ERR-503
        name: An unknown method is not found
        spec_ref: "specification.md#95-error-handling"
        level: must
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: call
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
            expect_error:
              error_type: MethodNotFoundError

      - id: JSONRPC-ERR-504
        name: Error data, if any, is an array of typed objects
        spec_ref: "specification.md#95-error-handling"
        level: must
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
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
                      - items:
                          "@type": {type: string, not: ""}

      - id: JSONRPC-ERR-505
        name: A task that cannot be canceled maps to the code -32002
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
        steps:
          - id: finish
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
                  id: "{{finish.taskId}}"
            expect:
              body:
                error:
                  code: -32002
