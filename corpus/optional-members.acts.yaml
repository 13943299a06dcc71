acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: optional-members
    name: Optional members
    description: A member that is left out, null or at its default means the same.
    tests:
      - id: JSONRPC-OPT-501
        name: The extended card can be asked for without params
        description: >-
          The request in section 9.4.8 has none. An agent may refuse the token, but not the missing
          params.
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: with
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Authorization: "Bearer {{bearerToken}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetExtendedAgentCard
                params: {}
            expect:
              status: {lt: 500}
          - id: without
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                Authorization: "Bearer {{bearerToken}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetExtendedAgentCard
            expect:
              status: {lt: 500}
              body:
                any_of:
                  - result:
                      name: {type: string, not: ""}
                  - result: {absent: true}
                    error:
                      code: {not: {one_of: [-32600, -32602, -32603]}}
                  - "{{with.response}}"

      - id: JSONRPC-OPT-502
        name: Without an extended card, a request with no params is refused for that reason
        description: This is the request of section 9.4.8.
        spec_ref: "specification.md#91-protocol-requirements"
        level: must
        tags: ["req:jsonrpc.envelope", "req:capability.extended-card-off-refused"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            extendedAgentCard: false
          authentication: false
        steps:
          - id: card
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
            expect_error:
              error_type: UnsupportedOperationError

      - id: JSONRPC-OPT-503
        name: A method that names a task is refused without params, and does not fail inside
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-params"]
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}

      - id: JSONRPC-OPT-504
        name: A stream or a push method is refused without params, and does not fail inside
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-params"]
        transport: [jsonrpc]
        preconditions:
          capabilities:
            streaming: true
            pushNotifications: true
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
          - id: create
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}

      - id: REST-OPT-501
        name: A subscription by POST needs no body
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
              method: POST
              path: "/tasks/{{start.taskId}}:subscribe"
              headers:
                A2A-Version: "{{specVersion}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"

      - id: DM-OPT-501
        name: An optional member that is null counts as left out
        description: ProtoJSON reads null as an unset field, and many serializers write it.
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: null
                contextId: null
                metadata: null
                extensions: null
                referenceTaskIds: null
                parts:
                  - text: tck-multi-turn
                    metadata: null
              configuration: null
              metadata: null
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
              contextId: task.contextId
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: null
            expect:
              body:
                id: "{{start.taskId}}"
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              status: null
              pageSize: null
              pageToken: null
              statusTimestampAfter: null
            expect:
              body:
                tasks:
                  - id: "{{start.taskId}}"
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
              metadata: null
            expect:
              body:
                id: "{{start.taskId}}"

      - id: DM-OPT-502
        name: An optional member of an HTTP+JSON body that is null counts as left out
        description: ProtoJSON reads null as an unset field, and many serializers write it.
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        transport: [rest]
        requires_behaviors: [tck-multi-turn]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: null
                contextId: null
                metadata: null
                extensions: null
                referenceTaskIds: null
                parts:
                  - text: tck-multi-turn
                    metadata: null
              configuration: null
              metadata: null
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
              metadata: null
            expect:
              body:
                id: "{{start.taskId}}"

      - id: DM-OPT-503
        name: An optional member that is written at its default counts as left out
        description: ProtoJSON lets a client write defaults out.
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        transport: [jsonrpc, rest]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: ""
                contextId: ""
                metadata: {}
                extensions: []
                referenceTaskIds: []
                parts:
                  - text: tck-complete-task
                    filename: ""
                    mediaType: ""
              configuration:
                acceptedOutputModes: []
                returnImmediately: false
              metadata: {}
            expect:
              body:
                task:
                  id: {type: string, not: ""}
                  contextId: {type: string, not: ""}
                  status:
                    state: TASK_STATE_COMPLETED

      - id: DM-OPT-504
        name: A file needs no name and no media type
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: unnamed
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - raw: YWN0cyBmaWxl
                    mediaType: text/plain
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{unnamed.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: TASK_STATE_COMPLETED
                    - error:
                        any_of:
                          - code: -32005
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: CONTENT_TYPE_NOT_SUPPORTED
                    - {type: "null"}
          - id: bare
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - raw: YWN0cyBmaWxl
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{bare.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: TASK_STATE_COMPLETED
                    - error:
                        any_of:
                          - code: -32005
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: CONTENT_TYPE_NOT_SUPPORTED
                    - {type: "null"}

      - id: PUSH-OPT-501
        name: A configuration needs no credentials, and a list of them no page size
        description: >-
          Only the scheme is required, and a page size of zero is the default of its field.
        spec_ref: "specification.md#317-create-push-notification-config"
        level: should
        tags: ["req:push.create-returns-config"]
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
          - id: create
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
              authentication:
                scheme: Bearer
            expect:
              body:
                id: {type: string, not: ""}
                url: "{{storedWebhookUrl}}"
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
              pageSize: 0
              pageToken: ""
            expect:
              body:
                configs: {count: 1}

      - id: JSONRPC-OPT-505
        name: A request with no id, or a null one, does not fail inside
        description: >-
          JSON-RPC takes a request with no id for a notification, so it may get no reply at all.
        spec_ref: "specification.md#91-protocol-requirements"
        level: should
        tags: ["req:jsonrpc.envelope"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: "null"
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: null
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              status: {lt: 500}
              body:
                not:
                  error:
                    code: -32603
          - id: none
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              status: {lt: 500}
              body:
                not:
                  error:
                    code: -32603

      - id: JSONRPC-OPT-506
        name: Params that are empty are refused where a member is required
        spec_ref: "specification.md#95-error-handling"
        level: must
        tags: ["req:jsonrpc.invalid-params"]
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
                params: {}
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}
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
                params: {}
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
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
                params: {}
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError]}
          - id: none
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
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {one_of: [InvalidParamsError, InvalidRequestError]}

      - id: REST-OPT-502
        name: A message body with no message is a bad request
        spec_ref: "specification.md#116-error-handling"
        level: must
        tags: ["req:rest.error-body", "req:validation.parameters"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: empty
            raw:
              method: POST
              path: "/message:send"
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
          - id: "null"
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message: null
            expect:
              status: 400
              body:
                error:
                  code: 400
                  message: {type: string, not: ""}

      - id: REST-OPT-503
        name: A cancellation with an empty body may still name its media type
        spec_ref: "specification.md#1132-task-operations"
        level: should
        tags: ["req:rest.task-routes"]
        transport: [rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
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
          - id: cancel
            raw:
              method: POST
              path: "/tasks/{{start.taskId}}:cancel"
              headers:
                A2A-Version: "{{specVersion}}"
                Content-Type: application/a2a+json
            expect:
              status: 200
              body:
                id: "{{start.taskId}}"

      - id: DM-OPT-505
        name: A streamed message may have optional members that are null or empty
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        transport: [jsonrpc, rest]
        requires_behaviors: [tck-stream-basic]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: "null"
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: null
                contextId: null
                metadata: null
                parts:
                  - text: tck-stream-basic
              configuration: null
              metadata: null
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: empty
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: ""
                contextId: ""
                metadata: {}
                parts:
                  - text: tck-stream-basic
              configuration: {}
              metadata: {}
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: DM-OPT-506
        name: A message needs no text
        spec_ref: "specification.md#416-part"
        level: should
        tags: ["req:part.data-any-json"]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - data: [acts]
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        id: {type: string, not: ""}
                    - message:
                        messageId: {type: string, not: ""}
                    - error:
                        any_of:
                          - code: -32005
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: CONTENT_TYPE_NOT_SUPPORTED
                    - {type: "null"}

      - id: PUSH-OPT-502
        name: A configuration may have optional members that are null or empty
        spec_ref: "specification.md#317-create-push-notification-config"
        level: should
        tags: ["req:push.create-returns-config"]
        transport: [jsonrpc, rest]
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
          - id: "null"
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: null
              url: "{{storedWebhookUrl}}"
              token: null
              authentication: null
            expect:
              body:
                id: {type: string, not: ""}
                taskId: "{{start.taskId}}"
                url: "{{storedWebhookUrl}}"
          - id: empty
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: ""
              url: "{{storedWebhookUrl}}"
              token: ""
            expect:
              body:
                id: {type: string, not: ""}
                taskId: "{{start.taskId}}"
                url: "{{storedWebhookUrl}}"

      - id: PUSH-OPT-503
        name: A configuration in a message gets an id and its task, and can be read by them
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: should
        tags: ["req:send.push-config-registers"]
        runner_requirements: [webhook_endpoint]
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
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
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
              body:
                configs:
                  - id: {type: string, not: ""}
                    taskId: "{{start.taskId}}"
            capture:
              configId: "configs[0].id"
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{list.configId}}"
            expect:
              body:
                url: "{{webhookUrl}}"

      - id: PUSH-OPT-504
        name: A configuration in a streamed message gets an id and its task
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: should
        tags: ["req:send.push-config-registers"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
            pushNotifications: true
        steps:
          - id: start
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-multi-turn
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_INPUT_REQUIRED
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  - id:
                      type: string
                      not: ""
                    taskId: "{{start.taskId}}"
            capture:
              configId: configs[0].id
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{list.configId}}"
            expect:
              body:
                taskId: "{{start.taskId}}"
                url: "{{webhookUrl}}"
