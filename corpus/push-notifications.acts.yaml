acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: push-notifications
    name: Push notifications
    description: >-
      Webhook configurations. Their tasks wait for input, so the URL is stored and not called. Set storedWebhookUrl for an agent that takes only certain hosts.
    tests:
      - id: PUSH-CFG-501
        name: A new configuration is returned with an id
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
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
            expect:
              body:
                id: {type: string, not: ""}
                taskId: "{{start.taskId}}"
                url: "{{storedWebhookUrl}}"

      - id: PUSH-CFG-502
        name: A configuration lasts from one turn to the next
        description: >-
          The turn makes the agent call the webhook, so it is the receiver of the runner.
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
        tags: ["req:push.config-persists"]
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
        tags: ["req:push.create-unknown-task-not-found"]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: create
            operation: create_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              url: "{{storedWebhookUrl}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-504
        name: A configuration is read back with its URL and settings
        description: The credentials are not checked, since an agent may keep them secret.
        spec_ref: "specification.md#318-get-push-notification-config"
        level: must
        tags: ["req:push.get-returns-config"]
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
                url: "{{storedWebhookUrl}}"
                authentication:
                  scheme: {one_of: [Bearer, bearer]}

      - id: PUSH-CFG-505
        name: An unknown configuration is not found
        description: The task has another configuration, which must not be returned in its place.
        spec_ref: "specification.md#318-get-push-notification-config"
        level: must
        tags: ["req:push.get-missing-fails", "req:push.get-missing-not-found"]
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
        description: The list may come in pages.
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: must
        tags: ["req:push.list-returns-all"]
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
              url: "{{storedWebhookUrl}}"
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
              url: "{{storedWebhookUrl}}/second"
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
                any_of:
                  - configs:
                      count: 2
                      all_of:
                        - type: array
                          not:
                            items:
                              not:
                                id: "{{first.configId}}"
                        - type: array
                          not:
                            items:
                              not:
                                id: "{{second.configId}}"
                  - configs: {count: 1}
                    nextPageToken: {type: string, not: ""}

      - id: PUSH-CFG-507
        name: A list leaves out the configurations of other tasks
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: must
        tags: ["req:push.list-returns-all"]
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
        tags: ["req:push.delete-removes"]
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
              url: "{{storedWebhookUrl}}/kept"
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
              url: "{{storedWebhookUrl}}"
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
        tags: ["req:push.delete-idempotent"]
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

      - id: PUSH-CFG-510
        name: A second configuration with no id does not replace the first
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
        tags: ["req:push.config-persists", "req:push.create-returns-config"]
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
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: second
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{storedWebhookUrl}}/second"
            expect:
              body:
                id: {type: string, not: ""}
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                url: "{{storedWebhookUrl}}"

      - id: PUSH-CFG-511
        name: An unknown task has no list of configurations
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: must
        tags: ["req:push.list-unknown-task-not-found"]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: list
            operation: list_push_configs
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-512
        name: An unknown task has no configuration to read or delete
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: must
        tags: ["req:push.delete-unknown-task-not-found", "req:push.get-missing-not-found"]
        preconditions:
          capabilities:
            pushNotifications: true
        steps:
          - id: read
            operation: get_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              id: acts-any
            expect_error:
              error_type: TaskNotFoundError
          - id: delete
            operation: delete_push_config
            params:
              taskId: "00000000-0000-4000-8000-000000000501"
              id: acts-any
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-513
        name: A configuration cannot be reached through another task
        spec_ref: "specification.md#318-get-push-notification-config"
        level: must
        tags: ["req:push.get-missing-fails"]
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
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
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
          - id: foreign
            operation: get_push_config
            params:
              taskId: "{{other.taskId}}"
              id: "{{create.configId}}"
            expect_error:
              error_type: TaskNotFoundError
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{other.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {lt: 500}
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                id: "{{create.configId}}"

      - id: PUSH-CFG-514
        name: Two tasks can each have a configuration of the same id
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: should
        tags: ["req:push.list-returns-all"]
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
              id: acts-shared
              url: "{{storedWebhookUrl}}"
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
          - id: second
            operation: create_push_config
            params:
              taskId: "{{other.taskId}}"
              id: acts-shared
              url: "{{storedWebhookUrl}}/other"
            expect:
              body:
                id: {type: string, not: ""}
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  count: 1
                  items:
                    url: "{{storedWebhookUrl}}"
                    taskId: "{{start.taskId}}"

      - id: PUSH-CFG-515
        name: Reading and listing leave a configuration as it is
        spec_ref: "specification.md#317-create-push-notification-config"
        level: must
        tags: ["req:push.config-persists", "req:idempotency.reads"]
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
              token: acts-token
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
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  - id: "{{create.configId}}"
                    url: "{{storedWebhookUrl}}"
          - id: again
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                url: "{{storedWebhookUrl}}"

      - id: PUSH-CFG-516
        name: Deleting a configuration that never was removes no other
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: must
        tags: ["req:push.delete-removes", "req:push.config-persists"]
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
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-never-created
            expect:
              status: {lt: 500}
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              body:
                id: "{{create.configId}}"

      - id: PUSH-CFG-517
        name: A page of configurations is not empty, and says if more follow
        description: Paging is optional, so the whole list passes too.
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: must
        tags: ["req:push.list-returns-all"]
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
              id: acts-first
              url: "{{storedWebhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
          - id: second
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-second
              url: "{{storedWebhookUrl}}/second"
            expect:
              body:
                id: {type: string, not: ""}
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
              pageSize: 1
            expect:
              body:
                any_of:
                  - configs: {count: 2}
                  - configs: {count: 1}
                    nextPageToken: {type: string, not: ""}

      - id: PUSH-CFG-518
        name: A task with no configurations has none to find
        spec_ref: "specification.md#318-get-push-notification-config"
        level: must
        tags: ["req:push.get-missing-not-found"]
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
          - id: read
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-never-created
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-519
        name: A configuration that is created twice under one id is listed once
        spec_ref: "specification.md#319-list-push-notification-configs"
        level: should
        tags: ["req:push.list-returns-all"]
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
              id: acts-same
              url: "{{storedWebhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
            capture:
              configId: id
          - id: again
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{first.configId}}"
              url: "{{storedWebhookUrl}}/second"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{again.response}}"
                match:
                  any_of:
                    - id: {type: string, not: ""}
                    - error:
                        code: {not: {one_of: [-32603, 500]}}
                    - {type: "null"}
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  not:
                    - id: "{{first.configId}}"
                    - id: "{{first.configId}}"
                  count_gte: 1
                  items:
                    taskId: "{{start.taskId}}"

      - id: PUSH-CFG-520
        name: An id with a space and a colon can be read and deleted
        spec_ref: "specification.md#318-get-push-notification-config"
        level: should
        tags: ["req:push.get-returns-config"]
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
              id: "acts config:1"
              url: "{{storedWebhookUrl}}"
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
                url: "{{storedWebhookUrl}}"
          - id: delete
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect:
              status: {gte: 200, lte: 299}
              body:
                error: {absent: true}
          - id: gone
            operation: get_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{create.configId}}"
            expect_error:
              error_type: TaskNotFoundError

      - id: PUSH-CFG-521
        name: A refused message leaves no configuration behind
        description: A2A does not say which error refuses it.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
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
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: other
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
              contextId: task.contextId
          - id: mixed
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                contextId: "{{other.contextId}}"
                parts:
                  - text: one more thing
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect:
              status:
                lt: 500
            expect_error:
              error_type:
                not: InternalError
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  any_of:
                    - absent: true
                    - count_lte: 0

      - id: PUSH-CFG-522
        name: A refused streamed message leaves no configuration behind
        description: A2A does not say which error refuses it.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
        runner_requirements: [webhook_endpoint]
        requires_behaviors: [tck-multi-turn, tck-complete-task]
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
          - id: other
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
              contextId: task.contextId
          - id: mixed
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                contextId: "{{other.contextId}}"
                parts:
                  - text: one more thing
              configuration:
                taskPushNotificationConfig:
                  url: "{{webhookUrl}}"
            expect_error:
              error_type:
                not: InternalError
          - id: list
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  any_of:
                    - absent: true
                    - count_lte: 0
