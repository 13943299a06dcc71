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

      - id: REST-QUERY-501
        name: Query parameters are read by their camelCase names
        spec_ref: "specification.md#115-query-parameter-naming-for-request-parameters"
        level: must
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

      - id: REST-ERR-501
        name: An error is a google.rpc.Status with typed details
        spec_ref: "specification.md#116-error-handling"
        level: must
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

      - id: GRPC-ERR-501
        name: An error carries ErrorInfo with the A2A domain
        description: >-
          The double negative asks for one such entry, at any position among the details.
        spec_ref: "specification.md#106-error-handling"
        level: must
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
