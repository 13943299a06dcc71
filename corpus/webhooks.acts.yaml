acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: webhooks
    name: Webhook deliveries
    description: What the agent posts to the receiver of the runner.
    tests:
      - id: PUSH-HOOK-504
        name: Each of two webhooks is notified
        description: >-
          A test cannot tell which webhook a delivery was for. So each task has one that the runner hears, and one on the same server that it does not: first in one order, then in the other.
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.at-least-once"]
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
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: deaf
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-first
              url: "{{webhookUrl}}/../acts-unheard"
            expect:
              body:
                id: {type: string, not: ""}
          - id: heard
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-second
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: finish
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
          - id: other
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
          - id: heard-first
            operation: create_push_config
            params:
              taskId: "{{other.taskId}}"
              id: acts-first
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: deaf-second
            operation: create_push_config
            params:
              taskId: "{{other.taskId}}"
              id: acts-second
              url: "{{webhookUrl}}/../acts-unheard"
            expect:
              body:
                id: {type: string, not: ""}
          - id: finish-other
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{other.taskId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: delivered-other
            expect_webhook:
              task_id: "{{other.taskId}}"

      - id: PUSH-HOOK-508
        name: A webhook given with a streamed message is notified
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.push-config-registers"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-stream-basic]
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
                  - text: tck-stream-basic
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"

      - id: PUSH-HOOK-511
        name: A webhook given with a later message is kept, and notified
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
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
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: more
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  - url: "{{webhookUrl}}"
          - id: finish
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"

      - id: PUSH-HOOK-512
        name: A delivery carries the token of its configuration
        description: >-
          ACTS asks for the header X-A2A-Notification-Token. A2A v1.0.1 does not say how the token
          travels.
        spec_ref: "specification.md#317-create-push-notification-config"
        level: should
        tags: ["req:push.create-registers"]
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
              url: "{{webhookUrl}}"
              token: acts-push-token
            expect:
              body:
                id: {type: string, not: ""}
          - id: finish
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              token: acts-push-token

      - id: PUSH-HOOK-515
        name: A webhook is notified
        description: Unlike PUSH-HOOK-501, this needs no newer runner.
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.at-least-once", "req:webhook.posted"]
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
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: finish
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
