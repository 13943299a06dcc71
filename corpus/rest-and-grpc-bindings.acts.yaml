acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: rest-and-grpc-bindings
    name: REST and gRPC bindings
    description: Routes and query parameters, and the statuses and details of errors.
    tests:
      - id: REST-HTTP-501
        name: Replies are sent as application/a2a+json
        spec_ref: "specification.md#111-protocol-requirements"
        level: should
        tags: ["req:rest.content-type"]
        transport: [rest]
        runner_requirements: [header_inspection]
        requires_behaviors: [tck-complete-task]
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
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: tck-complete-task
            expect:
              headers:
                Content-Type: {starts_with: application/a2a+json}
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: REST-HTTP-502
        name: Text outside ASCII survives as UTF-8
        description: An agent need not keep the message, but what it keeps has to be what was sent.
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: must
        tags: ["req:json.utf-8"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: "tck-complete-task Grüße, 世界"
            expect:
              body:
                task:
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          any_of:
                            - role: ROLE_AGENT
                            - parts:
                                - text: "tck-complete-task Grüße, 世界"
                  status:
                    state: TASK_STATE_COMPLETED

      - id: REST-HTTP-503
        name: A message can also be sent as application/json
        spec_ref: "specification.md#111-protocol-requirements"
        level: should
        tags: ["req:rest.content-type"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
        steps:
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                A2A-Version: "{{specVersion}}"
                Content-Type: "application/json; charset=utf-8"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: REST-HTTP-504
        name: A cancellation needs no body
        spec_ref: "specification.md#1132-task-operations"
        level: should
        tags: ["req:rest.task-routes"]
        transport: [rest]
        requires_behaviors: [tck-cancel]
        preconditions:
          authentication: false
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-cancel
              configuration:
                returnImmediately: true
            expect:
              body:
                task:
                  status:
                    state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
            capture:
              taskId: task.id
          - id: cancel
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:cancel"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 200
              body:
                id: "{{start.taskId}}"

      - id: REST-HTTP-505
        name: A task can be subscribed to by GET
        description: The prose of v1.0.1 says POST and its proto says GET, so clients use both.
        spec_ref: "specification.md#1132-task-operations"
        level: should
        tags: ["req:rest.task-routes"]
        transport: [rest]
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
              method: GET
              path: "/tasks/{{start.taskId}}:subscribe"
              headers:
                A2A-Version: "{{specVersion}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"

      - id: REST-HTTP-506
        name: A configuration takes its task from the path
        spec_ref: "specification.md#1133-push-notification-configuration"
        level: should
        tags: ["req:rest.push-routes"]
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
              status: {gte: 200, lte: 299}
              body:
                taskId: "{{start.taskId}}"
                url: "{{storedWebhookUrl}}"

      - id: REST-QUERY-501
        name: Query parameters are read by their camelCase names
        spec_ref: "specification.md#115-query-parameter-naming-for-request-parameters"
        level: must
        tags: ["req:rest.query-camel-case", "req:rest.parameters-in-url"]
        transport: [rest]
        requires_behaviors: [tck-artifact-text]
        preconditions:
          authentication: false
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-text
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              contextId: task.contextId
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-artifact-text
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: list
            raw:
              method: GET
              path: "/tasks?contextId={{start.contextId}}&pageSize=1&historyLength=0"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 200
              body:
                tasks:
                  count: 1
                  items:
                    contextId: "{{start.contextId}}"
                    history:
                      any_of:
                        - {absent: true}
                        - {count_lte: 0}
                totalSize: 2

      - id: REST-QUERY-502
        name: Query values are decoded
        spec_ref: "specification.md#115-query-parameter-naming-for-request-parameters"
        level: must
        tags: ["req:rest.query-encoded"]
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
              contextId: task.contextId
          - id: list
            raw:
              method: GET
              path: "/tasks?contextId={{start.contextId}}&statusTimestampAfter=2001-02-03T04%3A05%3A06Z"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 200
              body:
                tasks: {count: 1}

      - id: REST-ERR-501
        name: An error is a google.rpc.Status with typed details
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags:
          - "req:rest.error-info"
          - "req:rest.error-body"
          - "req:rest.details-typed"
          - "req:error.task-not-found-codes"
        transport: [rest]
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
              body:
                error:
                  code: 404
                  message: {type: string, not: ""}
                  details:
                    items:
                      "@type": {type: string, not: ""}
            assertions:
              - source: "{{get.response}}"
                any:
                  path: "error.details[*]"
                  match:
                    "@type": type.googleapis.com/google.rpc.ErrorInfo
                    reason: TASK_NOT_FOUND
                    domain: a2a-protocol.org

      - id: REST-ERR-502
        name: ErrorInfo tells apart the errors that share status 400
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-info", "req:error.not-cancelable-codes"]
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
          - id: cancel
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:cancel"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: 400
              body:
                error:
                  code: 400
            assertions:
              - source: "{{cancel.response}}"
                any:
                  path: "error.details[*]"
                  match:
                    "@type": type.googleapis.com/google.rpc.ErrorInfo
                    reason: TASK_NOT_CANCELABLE
                    domain: a2a-protocol.org

      - id: REST-ERR-503
        name: A body that is not JSON is a bad request
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:validation.parameters"]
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
              body_raw: "{\"message\": {"
            expect:
              status: 400

      - id: REST-ERR-504
        name: JSON that is not an object is a bad request
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:validation.parameters"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: array
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body_raw: "[]"
            expect:
              status: 400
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

      - id: REST-ERR-505
        name: A validation error is a google.rpc.Status too
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-body", "req:grpc.error-status"]
        transport: [grpc, rest]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 101
            expect:
              status: 400
            expect_error:
              message: {type: string, not: ""}
              details:
                any_of:
                  - {absent: true}
                  - items:
                      "@type": {type: string, not: ""}

      - id: GRPC-ERR-501
        name: An error carries ErrorInfo with the A2A domain
        description: >-
          The double negative asks for one such entry, at any position among the details.
        spec_ref: "specification.md#106-error-handling"
        level: must
        tags: ["req:grpc.error-info", "req:error.task-not-found-codes"]
        transport: [grpc]
        steps:
          - id: get
            operation: get_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
              details:
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
                type: array

      - id: GRPC-ERR-502
        name: A task that cannot be canceled maps to a failed precondition
        description: ACTS sees a gRPC status through its HTTP equivalent.
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.not-cancelable-codes", "req:error.mapped"]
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
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: 400
            expect_error:
              error_type: TaskNotCancelableError

      - id: CORE-ERR-501
        name: An unsupported operation maps to status 400
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.unsupported-operation-codes", "req:error.mapped"]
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
          - id: again
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect:
              status: 400
            expect_error:
              error_type: UnsupportedOperationError

      - id: CORE-ERR-502
        name: An unknown task maps to status 404 on every operation
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.task-not-found-codes", "req:error.mapped"]
        transport: [grpc, rest]
        steps:
          - id: get
            operation: get_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
              details:
                type: array
                not:
                  items:
                    not:
                      reason: TASK_NOT_FOUND
                      domain: a2a-protocol.org
          - id: cancel
            operation: cancel_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "00000000-0000-4000-8000-000000000501"
                parts:
                  - text: Hello
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError

      # acts: ignore[itk-ignores] No raw step can check the status on gRPC
      - id: CORE-ERR-503
        name: A stream that is refused has the status of its error
        spec_ref: "specification.md#54-error-code-mappings"
        level: should
        tags: ["req:error.task-not-found-codes"]
        transport: [grpc, rest]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: watch
            operation: subscribe_to_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "00000000-0000-4000-8000-000000000501"
                parts:
                  - text: Hello
            expect:
              status: 404
            expect_error:
              error_type: TaskNotFoundError

      - id: CORE-ERR-504
        name: Push that is not supported maps to status 400
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.push-not-supported-codes"]
        transport: [grpc, rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: false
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
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              status: 400
            expect_error:
              error_type: PushNotificationNotSupportedError

      - id: CORE-ERR-505
        name: A media type that is refused maps to status 400
        description: The agent may also take the part.
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.content-type-codes"]
        transport: [grpc, rest]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - raw: "AAECAw=="
                    mediaType: application/x-acts-unheard-of
            expect:
              status: {one_of: [200, 400]}

      - id: CORE-ERR-506
        name: A task that cannot be canceled maps to status 400
        description: Unlike REST-ERR-502, this also runs with credentials.
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.not-cancelable-codes"]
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
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: 400
            expect_error:
              error_type: TaskNotCancelableError
