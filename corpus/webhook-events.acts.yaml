acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: webhook-events
    name: Webhook payloads
    description: These need a runner that knows events under expect_webhook.
    tests:
      - id: PUSH-HOOK-501
        name: A webhook hears that its task completed
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.at-least-once", "req:push.create-registers", "req:webhook.posted"]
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
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-502
        name: Each delivery, up to the last, is a whole stream response
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.payload"]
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
              contextId: task.contextId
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
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED
              each_event:
                any_of:
                  - task:
                      id: "{{start.taskId}}"
                      status:
                        state: {starts_with: TASK_STATE_, not: TASK_STATE_UNSPECIFIED}
                  - status_update:
                      taskId: "{{start.taskId}}"
                      contextId: "{{start.contextId}}"
                      status:
                        state: {starts_with: TASK_STATE_, not: TASK_STATE_UNSPECIFIED}
                  - artifact_update:
                      taskId: "{{start.taskId}}"
                      contextId: "{{start.contextId}}"
                  - message:
                      role: ROLE_AGENT

      - id: PUSH-HOOK-503
        name: A webhook given with the message is notified
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:send.push-config-registers"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-complete-task]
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
                  - text: tck-complete-task
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-509
        name: A webhook given with a non-blocking message hears how the task ends
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.push-config-registers", "req:send.return-immediately-limited"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-long-running]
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
                  - text: tck-long-running
              configuration:
                returnImmediately: true
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect:
              body:
                task:
                  status:
                    state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
            capture:
              taskId: task.id
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              timeout_ms: 30000
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-510
        name: A webhook hears that its task was canceled
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.at-least-once"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-cancel]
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
          - id: create
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_CANCELED

      - id: PUSH-HOOK-516
        name: A webhook hears that its task needs input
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
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_INPUT_REQUIRED

      - id: PUSH-HOOK-517
        name: The last thing that a webhook hears is the outcome
        description: A delivery that is tried again may lawfully come late.
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: should
        tags: ["req:events.in-order"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-artifact-text]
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
                  - text: tck-artifact-text
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: delivered
            delay_ms: 200
            expect_webhook:
              task_id: "{{start.taskId}}"
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-518
        name: A webhook hears that its task failed
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.at-least-once"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-task-failure]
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
                  - text: tck-task-failure
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_FAILED
            capture:
              taskId: task.id
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_FAILED
