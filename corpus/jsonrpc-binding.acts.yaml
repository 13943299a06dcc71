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
        tags: ["req:jsonrpc.envelope"]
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
        tags: ["req:jsonrpc.envelope", "req:error.task-not-found-codes"]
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
        tags: ["req:jsonrpc.content-type"]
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
        tags: ["req:jsonrpc.stream-is-sse"]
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
              min_count: 2
              each_event:
                jsonrpc: "2.0"
                id: acts-stream
                result:
                  any_of:
                    - task: {exists: true}
                    - statusUpdate: {exists: true}
                    - artifactUpdate: {exists: true}

      - id: JSONRPC-ENV-505
        name: An id comes back with its value and type
        spec_ref: "specification.md#93-base-request-structure"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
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
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                id: 0
                result:
                  tasks: {type: array}
          - id: empty
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: ""
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                id: ""
                result:
                  tasks: {type: array}
          - id: digits
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: "7"
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                id: "7"
                result:
                  tasks: {type: array}
          - id: negative
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: -7
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                id: -7
                result:
                  tasks: {type: array}
          - id: large
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 9007199254740991
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                id: 9007199254740991
                result:
                  tasks: {type: array}

      - id: JSONRPC-ENV-506
        name: Every kind of refusal has the id of the request
        spec_ref: "specification.md#93-base-request-structure"
        level: must
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: method
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-a
                method: BrewCoffee
                params: {}
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-a
                error:
                  code: -32601
                result: {absent: true}
          - id: params
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: acts-b
                method: ListTasks
                params:
                  pageSize: many
            expect:
              body:
                jsonrpc: "2.0"
                id: acts-b
                error:
                  code: -32602
                result: {absent: true}

      - id: JSONRPC-ENV-507
        name: A subscription has the id of the request, in its events and in a refusal
        spec_ref: "specification.md#942-sendstreamingmessage"
        level: must
        tags: ["req:jsonrpc.stream-is-sse", "req:jsonrpc.envelope"]
        transport: [jsonrpc]
        runner_requirements: [stream_disconnect]
        requires_behaviors: [tck-multi-turn]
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
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: watch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 5
                method: SubscribeToTask
                params:
                  id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - jsonrpc: "2.0"
                      id: 5
                      result:
                        task:
                          id: "{{start.taskId}}"
          - id: refused
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 6
                method: SubscribeToTask
                params:
                  id: "00000000-0000-4000-8000-000000000501"
            expect:
              body:
                id: 6
                error:
                  code: -32001

      - id: JSONRPC-ENV-508
        name: A method that needs no params can be called without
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
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
            expect:
              body:
                result:
                  tasks: {type: array}

      - id: JSONRPC-ENV-509
        name: A charset is taken, and an error is sent as application/json
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.content-type"]
        transport: [jsonrpc]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: false
        steps:
          - id: get
            raw:
              method: POST
              path: /
              headers:
                Content-Type: "application/json; charset=utf-8"
                A2A-Version: "{{specVersion}}"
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

      - id: JSONRPC-ERR-501
        name: Broken JSON is a parse error
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.parse-error"]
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
        tags: ["req:jsonrpc.invalid-request"]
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
        tags: ["req:jsonrpc.method-not-found"]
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
        tags: ["req:jsonrpc.details-typed", "req:jsonrpc.error-object", "req:error.details-typed"]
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
        tags: ["req:error.not-cancelable-codes", "req:error.mapped"]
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

      - id: JSONRPC-ERR-506
        name: An id that is an object, an array or a boolean is an invalid request
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-request"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: object
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id:
                  bad: id
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                error:
                  code: -32600
                result: {absent: true}
          - id: array
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: [1]
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                error:
                  code: -32600
                result: {absent: true}
          - id: boolean
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: true
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                error:
                  code: -32600
                result: {absent: true}

      - id: JSONRPC-ERR-507
        name: A request that is not JSON-RPC 2.0 is invalid
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-request"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: old
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "1.0"
                id: 1
                method: ListTasks
                params:
                  pageSize: 1
            expect_error:
              error_type: InvalidRequestError
          - id: unversioned
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                id: 1
                method: ListTasks
                params:
                  pageSize: 1
            expect_error:
              error_type: InvalidRequestError
          - id: numeric-method
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: 7
                params: {}
            expect_error:
              error_type: InvalidRequestError

      - id: JSONRPC-ERR-508
        name: A body that is no request at all is refused in an envelope
        description: Parsers differ on whether a bare value is JSON, so either code passes.
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-request"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: empty-batch
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "[]"
            expect:
              body:
                id: {type: "null"}
                error:
                  code: {one_of: [-32600, -32700]}
          - id: text
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "\"ListTasks\""
            expect:
              body:
                id: {type: "null"}
                error:
                  code: {one_of: [-32600, -32700]}
          - id: null-body
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "null"
            expect:
              body:
                id: {type: "null"}
                error:
                  code: {one_of: [-32600, -32700]}
          - id: nothing
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: ""
            expect:
              body:
                id: {type: "null"}
                error:
                  code: -32700

      - id: JSONRPC-ERR-509
        name: Params of the wrong kind are refused
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-params"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: text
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
                params: an id
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: array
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
                params: [1]
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: absent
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
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
          - id: wrong-type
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
            expect_error:
              error_type: InvalidParamsError

      - id: JSONRPC-ERR-510
        name: An error has no members but code, message and data
        spec_ref: "specification.md#95-error-handling"
        level: should
        tags: ["req:jsonrpc.error-object", "req:error.native-form"]
        transport: [jsonrpc]
        steps:
          - id: get
            operation: get_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect:
              status: {lt: 500}
            expect_error:
              error_type: TaskNotFoundError
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - error:
                        code: -32001
                        details: {absent: true}
                        status: {absent: true}
                    - {type: "null"}

      - id: JSONRPC-ERR-511
        name: No caller gets a result or a crash for a broken request
        description: A refusal for want of credentials passes too, so this runs on every agent.
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-request"]
        transport: [jsonrpc]
        steps:
          - id: object-id
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id:
                  bad: id
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              status: {lt: 500}
              body:
                not:
                  any_of:
                    - result: {exists: true}
                    - error:
                        code: -32603
          - id: text
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "\"ListTasks\""
            expect:
              status: {lt: 500}
              body:
                not:
                  any_of:
                    - result: {exists: true}
                    - error:
                        code: -32603
          - id: broken
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body_raw: "{\"jsonrpc\": "
            expect:
              status: {lt: 500}
              body:
                not:
                  any_of:
                    - result: {exists: true}
                    - error:
                        code: -32603

      - id: JSONRPC-ERR-512
        name: The details of an error, if any, are an array of typed objects
        description: Unlike JSONRPC-ERR-504, this also runs with credentials.
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.error-object", "req:error.details-typed"]
        transport: [jsonrpc]
        steps:
          - id: get
            operation: get_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError
              details:
                any_of:
                  - {absent: true}
                  - items:
                      "@type": {type: string, not: ""}
          - id: list
            operation: list_tasks
            params:
              pageSize: 101
            expect_error:
              error_type: InvalidParamsError
              details:
                any_of:
                  - {absent: true}
                  - items:
                      "@type": {type: string, not: ""}
