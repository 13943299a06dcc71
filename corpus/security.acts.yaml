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
        tags: [smoke]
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
              status: {one_of: [200, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-502
        name: A call without credentials is refused over REST
        spec_ref: "specification.md#74-server-authentication-responsibilities"
        level: must
        tags: [smoke]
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
              status: {one_of: [200, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-504
        name: A made-up token is refused over REST
        spec_ref: "specification.md#332-error-handling"
        level: must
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
              status: {one_of: [200, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-AUTH-506
        name: A token without permission is refused over REST
        spec_ref: "specification.md#332-error-handling"
        level: must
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

      - id: SEC-CARD-501
        name: The extended card needs credentials over JSON-RPC
        description: >-
          JSON-RPC may refuse with an HTTP status or with an error of its own. Either way there is
          no result.
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: must
        transport: [jsonrpc]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: allowed
            operation: get_extended_agent_card
            params: {}
            expect:
              body:
                name: {type: string, not: ""}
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
              status: {one_of: [200, 401, 403]}
              body:
                not:
                  result: {exists: true}

      - id: SEC-CARD-502
        name: The extended card needs credentials over REST
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: must
        transport: [rest]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: allowed
            operation: get_extended_agent_card
            params: {}
            expect:
              body:
                name: {type: string, not: ""}
          - id: refused
            raw:
              method: GET
              path: /extendedAgentCard
              headers:
                A2A-Version: "{{specVersion}}"
            expect:
              status: {one_of: [401, 403]}

      - id: SEC-SCOPE-501
        name: Another user's task cannot be read
        description: Any other error would reveal that the task exists.
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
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
          - id: hidden
            assertion:
              source: "{{list.response}}"
              none:
                path: "tasks[*]"
                match:
                  id: "{{otherUserTaskId}}"

      - id: SEC-SCOPE-503
        name: Another user's task cannot be canceled
        spec_ref: "specification.md#131-data-access-and-authorization-scoping"
        level: must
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
                status:
                  state: TASK_STATE_CANCELED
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
              timeout_ms: 8000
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
        runner_requirements: [webhook_endpoint, auth_credentials]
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
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: foreign
            operation: create_push_config
            params:
              taskId: "{{otherUserTaskId}}"
              url: "{{webhookUrl}}"
            expect_error:
              error_type: TaskNotFoundError
