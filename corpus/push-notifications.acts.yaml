acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: push-notifications
    name: Push notifications
    description: >-
      Webhook configurations and what is delivered to them. The tasks wait for input, so nothing
      happens until a test is ready.
    tests:
      - id: PUSH-CFG-501
        name: A new configuration is returned with an id
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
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
                taskId: "{{start.taskId}}"
                url: "{{webhookUrl}}"

      - id: PUSH-CFG-502
        name: A configuration lasts from one turn to the next
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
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
            capture:
              configId: id
          - id: more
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
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                id: "{{create.configId}}"

      - id: PUSH-CFG-503
        name: An unknown task takes no configuration
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
        runner_requirements: [webhook_endpoint]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: create
            operation: create_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              url: "{{webhookUrl}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-504
        name: A configuration is read back with its URL and settings
        description: The credentials are not checked, since an agent may keep them secret.
        spec_ref: "specification.md#318-get-push-notification-config"
        level: must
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
                credentials: acts-read-back
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                id: "{{create.configId}}"
                taskId: "{{start.taskId}}"
                url: "{{webhookUrl}}"
                authentication:
                  scheme: {one_of: [Bearer, bearer]}

      - id: PUSH-CFG-505
        name: An unknown configuration is not found
        description: The task has another configuration, which must not be returned in its place.
        spec_ref: "specification.md#318-get-push-notification-config"
        level: must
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
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-never-created
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-506
        name: Every configuration of a task is listed
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: must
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
          - id: first
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-first
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: second
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-second
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  count: 2
                  items:
                    url: "{{webhookUrl}}"
            assertions:
              - source: "{{list.response}}"
                any:
                  path: "configs[*]"
                  match:
                    id: "{{first.configId}}"
              - source: "{{list.response}}"
                any:
                  path: "configs[*]"
                  match:
                    id: "{{second.configId}}"

      - id: PUSH-CFG-507
        name: A list leaves out the configurations of other tasks
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: must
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
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{other.taskId}}"
            expect:
              status: 200
              body:
                configs:
                  any_of:
                    - {absent: true}
                    - {count: 0}

      - id: PUSH-CFG-508
        name: Deleting removes that configuration and no other
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: must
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
          - id: keep
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-kept
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: create
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-dropped
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect_error:
              error_type: TaskNotFoundError
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  count: 1
                  items:
                    id: "{{keep.configId}}"

      - id: PUSH-CFG-509
        name: A configuration can be deleted twice
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: must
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
            capture:
              configId: id
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
          - id: again
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              status: 200
              body:
                configs:
                  any_of:
                    - {absent: true}
                    - {count: 0}

      - id: PUSH-HOOK-501
        name: A webhook hears that its task completed
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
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
              timeout_ms: 5000
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-502
        name: Each delivery is a stream response about the task
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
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
              timeout_ms: 5000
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
              timeout_ms: 5000
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED

      - id: PUSH-HOOK-504
        name: Each of two webhooks is notified
        description: >-
          Canceling makes one update, so two deliveries mean that both webhooks were called.
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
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
          - id: settle
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_WORKING
            repeat:
              until: "status.state == TASK_STATE_WORKING"
              max_attempts: 20
              delay_ms: 100
          - id: first
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-first
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: second
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-second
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
                status:
                  state: TASK_STATE_CANCELED
          - id: delivered
            expect_webhook:
              task_id: "{{start.taskId}}"
              min_count: 2
              timeout_ms: 5000

      - id: PUSH-HOOK-505
        name: A delivery carries the configured bearer token
        spec_ref: "specification.md#433-push-notification-payload"
        level: must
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
              timeout_ms: 5000

      - id: PUSH-HOOK-506
        name: A delivery uses the configured authentication scheme
        spec_ref: "specification.md#132-push-notification-security"
        level: must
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
              timeout_ms: 5000

      - id: PUSH-HOOK-507
        name: A deleted webhook hears nothing more
        description: >-
          Both configurations share a URL. Only the deleted one has credentials, and they give it
          away.
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: must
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
              timeout_ms: 5000
              events:
                - match: any_position
                  status:
                    state: TASK_STATE_COMPLETED
