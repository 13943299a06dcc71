acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: webhook-headers
    name: Webhook headers
    description: >-
      These need a runner that knows headers under expect_webhook, which the grammar of ACTS
      lacks.
    tests:
      - id: PUSH-HOOK-505
        name: A delivery carries the configured bearer token
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.credentials-sent"]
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
              authentication:
                scheme: Bearer
                credentials: acts-hook-token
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
              headers:
                Authorization: {matches: "^[Bb]earer acts-hook-token$"}

      - id: PUSH-HOOK-506
        name: A delivery uses the configured authentication scheme
        spec_ref: "specification.md#132-push-notification-security"
        level: must
        tags: ["req:webhook.credentials-sent"]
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
              authentication:
                scheme: Basic
                credentials: YWN0czpob29r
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
              headers:
                Authorization: {matches: "^[Bb]asic YWN0czpob29r$"}

      - id: PUSH-HOOK-507
        name: A deleted webhook hears nothing more
        description: >-
          Both configurations share a URL. Only the deleted one has credentials, and they give it
          away.
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: must
        tags: ["req:push.delete-stops-delivery"]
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
              id: acts-dropped
              url: "{{webhookUrl}}"
              authentication:
                scheme: Bearer
                credentials: acts-dropped-token
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: keep
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-kept
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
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
              headers:
                Authorization: {not: {contains: acts-dropped-token}}
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-513
        name: A delivery is labelled as JSON
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.posted"]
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
              headers:
                Content-Type: {matches: "^application/(a2a[+])?json"}

      - id: PUSH-HOOK-514
        name: Each task uses its own webhook and credentials
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
        tags: ["req:webhook.credentials-sent", "req:security.credentials-secret"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-multi-turn, tck-complete-task]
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
                  authentication:
                    scheme: Bearer
                    credentials: acts-one
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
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
              headers:
                Authorization: {matches: "^[Bb]earer acts-one$"}
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED
          - id: other
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
                  authentication:
                    scheme: Bearer
                    credentials: acts-two
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: delivered-other
            expect_webhook:
              task_id: "{{other.taskId}}"
              headers:
                Authorization: {matches: "^[Bb]earer acts-two$"}
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-519
        name: A webhook with no credentials is sent no made-up ones
        spec_ref: "specification.md#433-push-notification-payload"
        level: should
        tags: ["req:webhook.posted"]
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
                  authentication:
                    scheme: Bearer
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
              headers:
                Authorization: {not: {matches: "(^| )(null|undefined|None|<nil>)$"}}
                X-A2A-Notification-Token: {not: {matches: "(^| )(null|undefined|None|<nil>)$"}}
