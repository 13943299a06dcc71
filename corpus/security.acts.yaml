acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: security
    name: Authentication and access
    description: >-
      Refused credentials, and tasks that belong to someone else. Raw requests carry only the
      credentials that they spell out.
    tests:
      - id: SEC-AUTH-501
        name: A call without credentials is refused over JSON-RPC
        description: >-
          JSON-RPC may refuse with an HTTP status or with an error of its own. Either way there is
          no result.
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: [smoke, "req:auth.every-request", "req:auth.bad-credentials-refused"]
        transport: [jsonrpc]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            description: The same call succeeds with the runner's credentials
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                  - message:
                      messageId: {type: string, not: ""}
          - id: refused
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
                    parts:
                      - text: Hello
            expect:
              status: {one_of: [200, 400, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-502
        name: A call without credentials is refused over REST
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: [smoke, "req:auth.every-request", "req:auth.bad-credentials-refused"]
        transport: [rest]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            description: The same call succeeds with the runner's credentials
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                  - message:
                      messageId: {type: string, not: ""}
          - id: refused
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
              status: {one_of: [401, 403]}

      - id: SEC-AUTH-503
        name: A made-up token is refused over JSON-RPC
        description: >-
          JSON-RPC may refuse with an HTTP status or with an error of its own. Either way there is
          no result.
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:auth.bad-credentials-refused"]
        transport: [jsonrpc]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            description: The same call succeeds with the runner's credentials
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                  - message:
                      messageId: {type: string, not: ""}
          - id: refused
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Authorization: Bearer acts-made-up-token
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              status: {one_of: [200, 400, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-504
        name: A made-up token is refused over REST
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:auth.bad-credentials-refused"]
        transport: [rest]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            description: The same call succeeds with the runner's credentials
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                  - message:
                      messageId: {type: string, not: ""}
          - id: refused
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                Authorization: Bearer acts-made-up-token
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: {one_of: [401, 403]}

      - id: SEC-AUTH-505
        name: A token without permission is refused over JSON-RPC
        description: >-
          JSON-RPC may refuse with an HTTP status or with an error of its own. Either way there is
          no result.
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:auth.no-permission-refused", "req:access.checked-each-time"]
        transport: [jsonrpc]
        runner_requirements: [auth_credentials]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            description: The same call succeeds with the runner's credentials
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                  - message:
                      messageId: {type: string, not: ""}
          - id: refused
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Authorization: "Bearer {{insufficientAuthToken}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              status: {one_of: [200, 400, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-506
        name: A token without permission is refused over REST
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:auth.no-permission-refused", "req:access.checked-each-time"]
        transport: [rest]
        runner_requirements: [auth_credentials]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            description: The same call succeeds with the runner's credentials
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                  - message:
                      messageId: {type: string, not: ""}
          - id: refused
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                Authorization: "Bearer {{insufficientAuthToken}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: {one_of: [403, 404]}

      - id: SEC-AUTH-507
        name: Reading a task needs credentials too
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: true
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
          - id: allowed
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: refused
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [401, 403, 404]}

      - id: SEC-AUTH-508
        name: A refusal says how to authenticate
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: should
        tags: ["req:auth.challenge", "req:auth.names-scheme", "req:auth.binding-codes"]
        transport: [rest]
        runner_requirements: [header_inspection]
        preconditions:
          authentication: true
        steps:
          - id: allowed
            operation: list_tasks
            params: {}
            expect:
              body:
                tasks: {type: array}
          - id: refused
            raw:
              method: GET
              path: /tasks
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: 401
              headers:
                WWW-Authenticate: {type: string, not: ""}

      - id: SEC-AUTH-509
        name: Reading, listing and canceling need credentials over JSON-RPC
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [jsonrpc]
        requires_behaviors: [tck-cancel]
        preconditions:
          authentication: true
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
          - id: allowed
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: allowed-list
            operation: list_tasks
            params:
              pageSize: 1
            expect:
              body:
                tasks: {type: array}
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
                  id: "{{start.taskId}}"
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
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
                params: {}
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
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
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
          - id: allowed-cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: SEC-AUTH-510
        name: Listing and canceling need credentials over REST
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [rest]
        requires_behaviors: [tck-cancel]
        preconditions:
          authentication: true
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
          - id: allowed-list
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
              status: {one_of: [401, 403, 404]}
          - id: cancel
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:cancel"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: {one_of: [401, 403, 404]}
          - id: allowed-cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: SEC-AUTH-511
        name: Streams need credentials over JSON-RPC
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [jsonrpc]
        runner_requirements: [stream_disconnect]
        requires_behaviors: [tck-stream-basic, tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
          authentication: true
        steps:
          - id: allowed
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-stream-basic
            expect_stream:
              min_count: 1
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
          - id: allowed-watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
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
                    parts:
                      - text: Hello
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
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
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-512
        name: Streams need credentials over REST
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [rest]
        runner_requirements: [stream_disconnect]
        requires_behaviors: [tck-stream-basic, tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
          authentication: true
        steps:
          - id: allowed
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-stream-basic
            expect_stream:
              min_count: 1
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
          - id: allowed-watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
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
              status: {one_of: [401, 403, 404]}
          - id: watch
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:subscribe"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body: {}
            expect:
              status: {one_of: [401, 403, 404]}

      - id: SEC-AUTH-513
        name: Push configurations need credentials over JSON-RPC
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: true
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
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: allowed-list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs: {count: 1}
          - id: add
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: CreateTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  url: "{{storedWebhookUrl}}"
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
          - id: read
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  id: "{{create.configId}}"
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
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
                method: ListTaskPushNotificationConfigs
                params:
                  taskId: "{{start.taskId}}"
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
          - id: delete
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: DeleteTaskPushNotificationConfig
                params:
                  taskId: "{{start.taskId}}"
                  id: "{{create.configId}}"
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}
          - id: allowed-read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                id: "{{create.configId}}"
          - id: allowed-delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
              body:
                error: {absent: true}

      - id: SEC-AUTH-514
        name: Push configurations need credentials over REST
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: ["req:auth.every-request"]
        transport: [rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: true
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
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: allowed-list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs: {count: 1}
          - id: add
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                url: "{{storedWebhookUrl}}"
            expect:
              status: {one_of: [401, 403, 404]}
          - id: read
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs/{{create.configId}}"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [401, 403, 404]}
          - id: list
            raw:
              method: GET
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [401, 403, 404]}
          - id: delete
            raw:
              method: DELETE
              path: "/tasks/{{start.taskId}}/pushNotificationConfigs/{{create.configId}}"
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [401, 403, 404]}
          - id: allowed-read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                id: "{{create.configId}}"
          - id: allowed-delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}

      - id: SEC-CARD-501
        name: The extended card needs credentials over JSON-RPC
        description: >-
          JSON-RPC may refuse with an HTTP status or with an error of its own. Either way there is
          no result.
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: must
        tags: ["req:extended-card.needs-authentication"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: allowed
            operation: get_extended_agent_card
            params: {}
            expect:
              status: {one_of: [200, 400]}
            assertions:
              - source: "{{allowed.response}}"
                match:
                  any_of:
                    - name: {type: string, not: ""}
                    - error:
                        any_of:
                          - code: -32007
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: EXTENDED_AGENT_CARD_NOT_CONFIGURED
                    - {type: "null"}
          - id: refused
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetExtendedAgentCard
                params: {}
            expect:
              status: {one_of: [200, 400, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-CARD-502
        name: The extended card needs credentials over REST
        description: An agent that has not configured the card may say so first, with status 400.
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: must
        tags: ["req:extended-card.needs-authentication"]
        transport: [rest]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: allowed
            operation: get_extended_agent_card
            params: {}
            expect:
              status: {one_of: [200, 400]}
            assertions:
              - source: "{{allowed.response}}"
                match:
                  any_of:
                    - name: {type: string, not: ""}
                    - error:
                        any_of:
                          - code: -32007
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: EXTENDED_AGENT_CARD_NOT_CONFIGURED
          - id: refused
            raw:
              method: GET
              path: /extendedAgentCard
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [400, 401, 403]}

      - id: SEC-CARD-503
        name: A made-up token gets no extended card over JSON-RPC
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: must
        tags: ["req:extended-card.needs-authentication"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: allowed
            operation: get_extended_agent_card
            params: {}
            expect:
              status: {one_of: [200, 400]}
            assertions:
              - source: "{{allowed.response}}"
                match:
                  any_of:
                    - name: {type: string, not: ""}
                    - error:
                        any_of:
                          - code: -32007
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: EXTENDED_AGENT_CARD_NOT_CONFIGURED
                    - {type: "null"}
          - id: refused
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Authorization: Bearer acts-made-up-token
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetExtendedAgentCard
                params: {}
            expect:
              status: {one_of: [200, 400, 401, 403, 404]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-CARD-504
        name: A made-up token gets no extended card over REST
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: must
        tags: ["req:extended-card.needs-authentication"]
        transport: [rest]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: allowed
            operation: get_extended_agent_card
            params: {}
            expect:
              status: {one_of: [200, 400]}
            assertions:
              - source: "{{allowed.response}}"
                match:
                  any_of:
                    - name: {type: string, not: ""}
                    - error:
                        any_of:
                          - code: -32007
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: EXTENDED_AGENT_CARD_NOT_CONFIGURED
          - id: refused
            raw:
              method: GET
              path: /extendedAgentCard
              headers:
                A2A-Version: "{{specVersion}}"
                Authorization: Bearer acts-made-up-token
            expect:
              status: {one_of: [400, 401, 403]}

      - id: SEC-SCOPE-501
        name: Another user's task cannot be read
        description: Any other error would reveal that the task exists.
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:access.get-checked", "req:access.scoped"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: true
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
          - id: own
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: foreign
            operation: get_task
            params:
              id: "{{otherUserTaskId}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: SEC-SCOPE-502
        name: Another user's task is not listed
        description: No filter is given, so only the scope of the caller keeps the task out.
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:list.only-visible", "req:access.scoped"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: true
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
          - id: list
            operation: list_tasks
            params:
              pageSize: 100
            expect:
              body:
                tasks: {count_gte: 1}
            assertions:
              - source: "{{list.response}}"
                none:
                  path: "tasks[*]"
                  match:
                    id: "{{otherUserTaskId}}"

      - id: SEC-SCOPE-503
        name: Another user's task cannot be canceled
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:access.task-operations-checked"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-cancel]
        preconditions:
          authentication: true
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
          - id: own
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: foreign
            operation: cancel_task
            params:
              id: "{{otherUserTaskId}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: SEC-SCOPE-504
        name: Another user's task takes no message
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:access.scoped"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          authentication: true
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
          - id: own
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: foreign
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{otherUserTaskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: TaskNotFoundError

      - id: SEC-SCOPE-505
        name: Another user's task cannot be subscribed to
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags:
          - "req:access.task-operations-checked"
          - "req:access.existence-hidden"
          - "req:access.checked-first"
          - "req:access.same-as-absent"
        runner_requirements: [stream_disconnect, auth_credentials]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
          authentication: true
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
          - id: own
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
          - id: foreign
            operation: subscribe_to_task
            params:
              id: "{{otherUserTaskId}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: SEC-SCOPE-506
        name: Another user's task takes no webhook
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:access.task-operations-checked"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: true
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
          - id: own
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: foreign
            operation: create_push_config
            params:
              taskId: "{{otherUserTaskId}}"
              url: "{{storedWebhookUrl}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: SEC-SCOPE-507
        name: The push configurations of another user's task cannot be listed or deleted
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:access.task-operations-checked"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            pushNotifications: true
          authentication: true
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
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: own
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs: {count: 1}
          - id: own-delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
          - id: foreign
            operation: list_push_configs
            params:
              taskId: "{{otherUserTaskId}}"
            expect_error:
              error_type: TaskNotFoundError
          - id: foreign-delete
            operation: delete_push_config
            params:
              taskId: "{{otherUserTaskId}}"
              id: acts-any
            expect_error:
              error_type: TaskNotFoundError

      - id: SEC-SCOPE-508
        name: Another user's task takes no streamed message
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
        tags: ["req:access.scoped", "req:access.existence-hidden"]
        runner_requirements: [auth_credentials]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
          authentication: true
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
          - id: own
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect_stream:
              min_count: 1
          - id: foreign
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{otherUserTaskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: TaskNotFoundError
