acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: version-overrides
    name: Unsupported versions
    description: These need a runner that knows a2a_version.
    tests:
      - id: VER-NEG-501
        name: An unknown major version is refused
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.unsupported-refused"]
        transport: [jsonrpc, rest]
        steps:
          - id: send
            operation: send_message
            a2a_version: "99.0"
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-502
        name: An unknown minor version is refused
        description: Both numbers have to match. Sharing the major version is not enough.
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.unsupported-refused", "req:version.requested-semantics"]
        transport: [jsonrpc, rest]
        steps:
          - id: send
            operation: send_message
            a2a_version: "1.99"
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-503
        name: The version is read from gRPC metadata
        description: "On gRPC, section 10.2 makes the check of the version a SHOULD."
        spec_ref: "specification.md#102-service-parameter-transmission"
        level: should
        tags: ["req:grpc.parameters-validated", "req:grpc.metadata-read"]
        transport: [grpc]
        steps:
          - id: list
            operation: list_tasks
            a2a_version: "99.0"
            params:
              pageSize: 1
            expect:
              status: 400
            expect_error:
              error_type: VersionNotSupportedError
          - id: send
            operation: send_message
            a2a_version: "99.0"
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: VersionNotSupportedError
          - id: minor
            operation: send_message
            a2a_version: "1.99"
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-509
        name: Reading, listing and canceling check the version too
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.unsupported-refused"]
        transport: [jsonrpc, rest]
        requires_behaviors: [tck-multi-turn]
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
          - id: get
            operation: get_task
            a2a_version: "99.0"
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: list
            operation: list_tasks
            a2a_version: "99.0"
            params:
              pageSize: 1
            expect_error:
              error_type: VersionNotSupportedError
          - id: cancel
            operation: cancel_task
            a2a_version: "99.0"
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-510
        name: Streams check the version too
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.unsupported-refused"]
        transport: [jsonrpc, rest]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            a2a_version: "99.0"
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: VersionNotSupportedError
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
            operation: subscribe_to_task
            a2a_version: "99.0"
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-511
        name: Push configurations check the version too
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.unsupported-refused"]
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
          - id: own
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: create
            operation: create_push_config
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: read
            operation: get_push_config
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
              id: "{{own.configId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: list
            operation: list_push_configs
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: delete
            operation: delete_push_config
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
              id: "{{own.configId}}"
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-512
        name: An unsupported version maps to status 400
        spec_ref: "specification.md#54-error-code-mappings"
        level: must
        tags: ["req:error.version-codes"]
        transport: [rest]
        steps:
          - id: list
            operation: list_tasks
            a2a_version: "99.0"
            params:
              pageSize: 1
            expect:
              status: 400
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-514
        name: The extended card checks the version too
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.unsupported-refused"]
        transport: [jsonrpc, rest]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: card
            operation: get_extended_agent_card
            a2a_version: "99.0"
            params: {}
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-NEG-515
        name: Every other operation checks the version on gRPC too
        description: "On gRPC, section 10.2 makes the check of the version a SHOULD."
        spec_ref: "specification.md#102-service-parameter-transmission"
        level: should
        tags: ["req:grpc.parameters-validated"]
        transport: [grpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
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
          - id: own
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: get
            operation: get_task
            a2a_version: "99.0"
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: stream
            operation: send_streaming_message
            a2a_version: "99.0"
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: VersionNotSupportedError
          - id: watch
            operation: subscribe_to_task
            a2a_version: "99.0"
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: create
            operation: create_push_config
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: read
            operation: get_push_config
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
              id: "{{own.configId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: list
            operation: list_push_configs
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: delete
            operation: delete_push_config
            a2a_version: "99.0"
            params:
              taskId: "{{start.taskId}}"
              id: "{{own.configId}}"
            expect_error:
              error_type: VersionNotSupportedError
          - id: cancel
            operation: cancel_task
            a2a_version: "99.0"
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: VersionNotSupportedError
