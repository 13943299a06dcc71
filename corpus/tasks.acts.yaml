acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: tasks
    name: Reading and canceling tasks
    description: GetTask, CancelTask and the length of the history that comes back.
    tests:
      - id: CORE-GET-501
        name: A task is read back with its state and artifacts
        spec_ref: "specification.md#313-get-task"
        level: must
        requires_behaviors: [tck-artifact-text]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-text
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
              artifactId: "task.artifacts[0].artifactId"
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: TASK_STATE_COMPLETED
            assertions:
              - source: "{{get.response}}"
                any:
                  path: "artifacts[*]"
                  match:
                    artifactId: "{{start.artifactId}}"
                    parts: {count_gte: 1}

      - id: CORE-GET-502
        name: An unknown task is not found
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: [smoke]
        steps:
          - id: get
            operation: get_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}

      - id: CORE-CANCEL-501
        name: A canceled task is returned and stays canceled
        description: The section has no keyword and does not promise that cancellation succeeds.
        spec_ref: "specification.md#315-cancel-task"
        level: should
        requires_behaviors: [tck-cancel]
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
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: TASK_STATE_CANCELED
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_CANCELED

      - id: CORE-CANCEL-502
        name: A completed task cannot be canceled
        spec_ref: "specification.md#332-error-handling"
        level: must
        requires_behaviors: [tck-complete-task]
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
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: TaskNotCancelableError
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED

      - id: CORE-CANCEL-503
        name: An unknown task cannot be canceled
        spec_ref: "specification.md#332-error-handling"
        level: must
        steps:
          - id: cancel
            operation: cancel_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError

      - id: CORE-OPS-501
        name: Each binding can send, read, list and cancel
        description: Run on each binding, this holds them all to the same operations and results.
        spec_ref: "specification.md#51-functional-equivalence-requirements"
        level: must
        requires_behaviors: [tck-cancel]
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
              contextId: task.contextId
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - id: "{{start.taskId}}"
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: TASK_STATE_CANCELED

      - id: CORE-HIST-501
        name: GetTask returns no more history than was asked for
        description: The rule is in the description of historyLength in the request table.
        spec_ref: "specification.md#313-get-task"
        level: must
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 1
            expect:
              body:
                id: "{{start.taskId}}"
                history:
                  any_of:
                    - {absent: true}
                    - {count_lte: 1}

      - id: CORE-HIST-502
        name: GetTask with a history length of zero returns no messages
        description: Zero is a limit, and an agent that reads it as unset returns everything.
        spec_ref: "specification.md#313-get-task"
        level: must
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 0
            expect:
              body:
                id: "{{start.taskId}}"
                history:
                  any_of:
                    - {absent: true}
                    - {count_lte: 0}

      - id: CORE-HIST-503
        name: A history length of zero leaves the field out
        spec_ref: "specification.md#324-history-length-semantics"
        level: should
        requires_behaviors: [tck-complete-task]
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 0
            expect:
              body:
                id: "{{start.taskId}}"
                history: {absent: true}

      - id: CORE-HIST-504
        name: A shortened history keeps the recent messages
        spec_ref: "specification.md#324-history-length-semantics"
        level: should
        requires_behaviors: [tck-multi-turn]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-multi-turn oldest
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
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 1
            expect:
              body:
                id: "{{start.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: "history[*].parts[*]"
                  match:
                    text: tck-multi-turn oldest

      - id: CORE-HIST-505
        name: SendMessage returns no more history than was asked for
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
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
          - id: finish
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
              configuration:
                historyLength: 1
            expect:
              body:
                task:
                  history:
                    any_of:
                      - {absent: true}
                      - {count_lte: 1}
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-HIST-506
        name: SendMessage with a history length of zero returns no messages
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
              configuration:
                historyLength: 0
            expect:
              body:
                task:
                  history:
                    any_of:
                      - {absent: true}
                      - {count_lte: 0}
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-HIST-507
        name: ListTasks returns no more history than was asked for
        spec_ref: "specification.md#324-history-length-semantics"
        level: should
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
              contextId: task.contextId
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
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              historyLength: 1
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    history:
                      any_of:
                        - {absent: true}
                        - {count_lte: 1}
