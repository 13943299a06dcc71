acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: capabilities
    name: Optional capabilities
    description: >-
      What an agent answers when asked for something that its card does not offer, and the extended
      card.
    tests:
      - id: CORE-CAP-501
        name: Without streaming, a streamed message is refused
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.streaming-off-refused", "req:capability.undeclared-refused"]
        preconditions:
          capabilities:
            streaming: false
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: UnsupportedOperationError

      - id: CORE-CAP-502
        name: Without streaming, a subscription is refused
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.streaming-off-refused"]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: false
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
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: UnsupportedOperationError

      - id: CORE-CAP-503
        name: Without push, a configuration cannot be created
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.push-off-refused"]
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
          - id: create
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}"
            expect_error:
              error_type: PushNotificationNotSupportedError

      - id: CORE-CAP-504
        name: Without push, a configuration cannot be read
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.push-off-refused"]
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
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-any
            expect_error:
              error_type: PushNotificationNotSupportedError

      - id: CORE-CAP-505
        name: Without push, configurations cannot be listed
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.push-off-refused"]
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
            expect_error:
              error_type: PushNotificationNotSupportedError

      - id: CORE-CAP-506
        name: Without push, a configuration cannot be deleted
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.push-off-refused"]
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
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-any
            expect_error:
              error_type: PushNotificationNotSupportedError

      - id: CORE-CAP-507
        name: Without an extended card, asking for it is refused
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.extended-card-off-refused"]
        preconditions:
          capabilities:
            extendedAgentCard: false
        steps:
          - id: card
            operation: get_extended_agent_card
            params: {}
            expect_error:
              error_type: UnsupportedOperationError

      - id: CARD-EXT-501
        name: The extended card is a complete card
        description: >-
          An agent that declares an extended card may also say that it has not configured one.
        spec_ref: "specification.md#3111-get-extended-agent-card"
        level: must
        tags: ["req:extended-card.returns-card", "req:rest.extended-card-route"]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: card
            operation: get_extended_agent_card
            params: {}
            expect:
              status: {one_of: [200, 400]}
            assertions:
              - source: "{{card.response}}"
                match:
                  any_of:
                    - name: {type: string, not: ""}
                      description: {type: string}
                      version: {type: string, not: ""}
                      supportedInterfaces: {count_gte: 1}
                      capabilities: {type: object}
                      defaultInputModes: {count_gte: 1}
                      defaultOutputModes: {count_gte: 1}
                      skills: {type: array}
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

      - id: CARD-EXT-502
        name: An extended card that is not set up is reported as such
        description: An agent lists this skill to say that it has no extended card.
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.extended-card-not-configured", "req:error.card-not-configured-codes"]
        preconditions:
          capabilities:
            extendedAgentCard: true
          skills:
            - id: acts-no-extended-card
        steps:
          - id: card
            operation: get_extended_agent_card
            params: {}
            expect:
              status: {one_of: [200, 400]}
            expect_error:
              error_type: ExtendedAgentCardNotConfiguredError
