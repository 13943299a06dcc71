acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: tasks
    name: Reading and canceling tasks
    description: GetTask and CancelTask.
    tests:
      - id: CORE-GET-501
        name: A task is read back with its state and artifacts
        spec_ref: "specification.md#313-get-task"
        level: must
        tags: ["req:get.returns-current-task"]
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
        tags:
          - smoke
          - "req:get.unknown-task-not-found"
          - "req:error.not-found"
          - "req:error.code-and-message"
          - "req:error.fits-cause"
          - "req:bindings.method-names"
          - "req:jsonrpc.method-names"
        steps:
          - id: get
            operation: get_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError
              message: {type: string, not: ""}

      - id: CORE-GET-503
        name: A task can be read while it is at work
        spec_ref: "specification.md#313-get-task"
        level: must
        tags: ["req:get.returns-current-task"]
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: CORE-GET-504
        name: An id of an odd form is refused, not stumbled over
        description: The task may be not found, or the id invalid.
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:error.fits-cause", "req:error.not-found"]
        steps:
          - id: get
            operation: get_task
            params:
              id: acts no such task
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {not: InternalError}
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - error:
                        code: {one_of: [-32001, -32602, 400, 404]}
                    - {type: "null"}
          - id: cancel
            operation: cancel_task
            params:
              id: acts no such task
            expect:
              status: {lt: 500}
            expect_error:
              error_type: {not: InternalError}
            assertions:
              - source: "{{cancel.response}}"
                match:
                  any_of:
                    - error:
                        code: {one_of: [-32001, -32602, 400, 404]}
                    - {type: "null"}

      - id: CORE-GET-505
        name: A streamed task is stored with its outcome
        spec_ref: "specification.md#313-get-task"
        level: must
        tags: ["req:get.returns-current-task"]
        requires_behaviors: [tck-stream-basic]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-stream-basic
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: poll
            operation: get_task
            params:
              id: "{{stream.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED
                artifacts: {count_gte: 1}
            repeat:
              until: "status.state == TASK_STATE_COMPLETED"
              max_attempts: 5
              delay_ms: 200

      - id: CORE-GET-506
        name: The chunks of an artifact are stored under one id, once
        spec_ref: "specification.md#417-artifact"
        level: must
        tags: ["req:artifact.id-unique", "req:artifact.has-parts", "req:events.append-extends"]
        requires_behaviors: [tck-stream-chunked]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-stream-chunked
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: get
            operation: get_task
            params:
              id: "{{stream.taskId}}"
            expect:
              body:
                artifacts:
                  count_gte: 1
                  items:
                    parts: {count_gte: 1}
            capture:
              artifactId: "artifacts[0].artifactId"
            assertions:
              - source: "{{get.response}}"
                path: artifacts
                match:
                  not:
                    - {exists: true}
                    - artifactId: "{{get.artifactId}}"

      - id: CORE-GET-507
        name: An appended chunk is stored beside the one before it
        description: >-
          An agent may also join chunks into one part, which a test cannot tell from losing one.
        spec_ref: "specification.md#422-taskartifactupdateevent"
        level: may
        tags: ["req:events.append-extends"]
        requires_behaviors: [tck-stream-chunked]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-stream-chunked
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: get
            operation: get_task
            params:
              id: "{{stream.taskId}}"
            expect:
              body:
                artifacts:
                  type: array
                  not:
                    items:
                      not:
                        parts: {count_gte: 2}

      - id: CORE-GET-508
        name: A new task does not get the artifacts of an earlier one
        spec_ref: "specification.md#411-task"
        level: must
        tags: ["req:task.own-artifacts"]
        requires_behaviors: [tck-artifact-file-url, tck-artifact-text]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-file-url
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              contextId: task.contextId
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-artifact-text
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
            assertions:
              - source: "{{second.response}}"
                none:
                  path: "task.artifacts[*].parts[*]"
                  match:
                    url: {type: string, not: ""}
          - id: get
            operation: get_task
            params:
              id: "{{second.taskId}}"
            expect:
              body:
                id: "{{second.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: "artifacts[*].parts[*]"
                  match:
                    url: {type: string, not: ""}
          - id: elsewhere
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
            assertions:
              - source: "{{elsewhere.response}}"
                none:
                  path: "task.artifacts[*].parts[*]"
                  match:
                    url: {type: string, not: ""}

      - id: CORE-GET-509
        name: A new status has a new timestamp
        description: >-
          Timestamps are optional. The pause separates those that have only whole seconds.
        spec_ref: "specification.md#412-taskstatus"
        level: may
        tags: ["req:task.status-time"]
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
              time: task.status.timestamp
          - id: finish
            delay_ms: 1100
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
            expect:
              body:
                status:
                  timestamp: {type: string, not: "{{start.time}}"}

      - id: CORE-CANCEL-501
        name: A canceled task is returned and stays canceled
        description: >-
          The section has no keyword and does not promise that cancellation succeeds at once. The
          task may then be purged.
        spec_ref: "specification.md#315-cancel-task"
        level: should
        tags: ["req:cancel.returns-task", "req:task.terminal-is-final"]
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
              status: {lt: 500}
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - status:
                        state: TASK_STATE_CANCELED
                    - error:
                        any_of:
                          - code: -32001
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_FOUND
                    - {type: "null"}

      - id: CORE-CANCEL-502
        name: A completed task cannot be canceled
        spec_ref: "specification.md#332-error-handling"
        level: must
        tags: ["req:cancel.ended-task-refused"]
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
        tags: ["req:cancel.unknown-task-not-found"]
        steps:
          - id: cancel
            operation: cancel_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError

      - id: CORE-CANCEL-504
        name: A task that waits for input can be canceled
        spec_ref: "specification.md#315-cancel-task"
        level: should
        tags: ["req:cancel.returns-task"]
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
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            repeat:
              until: "status.state != TASK_STATE_INPUT_REQUIRED"
              max_attempts: 10
              delay_ms: 200
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - status:
                        state: TASK_STATE_CANCELED
                    - error:
                        any_of:
                          - code: -32001
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_FOUND
                    - {type: "null"}

      - id: CORE-CANCEL-505
        name: A failed task cannot be canceled
        spec_ref: "specification.md#315-cancel-task"
        level: must
        tags: ["req:cancel.ended-task-refused"]
        requires_behaviors: [tck-task-failure]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-task-failure
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_FAILED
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
                  state: TASK_STATE_FAILED

      - id: CORE-CANCEL-506
        name: A second cancellation changes nothing
        description: >-
          A2A allows three answers: the canceled task, a refusal, and not found if it was purged.
        spec_ref: "specification.md#331-idempotency"
        level: should
        tags: ["req:idempotency.cancel"]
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
          - id: working
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_WORKING
            repeat:
              until: "status.state == TASK_STATE_WORKING"
              max_attempts: 50
              delay_ms: 200
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: settle
            description: Cancellation may take a while, and the task may then be purged
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            repeat:
              until: "status.state != TASK_STATE_WORKING"
              max_attempts: 50
              delay_ms: 200
          - id: again
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{again.response}}"
                match:
                  any_of:
                    - status:
                        state: TASK_STATE_CANCELED
                    - error:
                        any_of:
                          - code: -32002
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_CANCELABLE
                    - error:
                        any_of:
                          - code: -32001
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_FOUND
                    - {type: "null"}

      - id: CORE-CANCEL-507
        name: Cancellation touches one task, and leaves it in its context
        spec_ref: "specification.md#315-cancel-task"
        level: must
        tags: ["req:cancel.returns-task", "req:task.keeps-context"]
        requires_behaviors: [tck-multi-turn, tck-cancel]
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
          - id: busy
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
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
              id: "{{busy.taskId}}"
              metadata:
                reason: acts
            expect:
              body:
                id: "{{busy.taskId}}"
                contextId: "{{start.contextId}}"
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_INPUT_REQUIRED

      - id: CORE-CANCEL-508
        name: Canceled work does not complete its task later
        description: It sees the fault if the work would have ended within the pause.
        spec_ref: "specification.md#413-taskstate"
        level: should
        tags: ["req:task.terminal-is-final"]
        requires_behaviors: [tck-long-running]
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
          - id: get
            delay_ms: 2500
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - status:
                        state: TASK_STATE_CANCELED
                    - error:
                        any_of:
                          - code: -32001
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_FOUND
                    - {type: "null"}

      - id: CORE-OPS-501
        name: Each binding can send, read, list and cancel
        description: >-
          Run on each binding, this holds them all to the same operations and results. It is a
          should, since A2A does not promise that a cancellation succeeds.
        spec_ref: "specification.md#51-functional-equivalence-requirements"
        level: should
        tags: ["req:bindings.equivalent", "req:grpc.service"]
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

      - id: CORE-CANCEL-509
        name: A task can be canceled as soon as a stream has asked a question
        spec_ref: "specification.md#315-cancel-task"
        level: should
        tags: ["req:cancel.returns-task"]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: start
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-multi-turn
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_INPUT_REQUIRED
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            repeat:
              until: "status.state != TASK_STATE_INPUT_REQUIRED"
              max_attempts: 50
              delay_ms: 200
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - status:
                        state: TASK_STATE_CANCELED
                    - error:
                        any_of:
                          - code: -32001
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_FOUND
                    - {type: "null"}

      - id: CORE-CANCEL-510
        name: A task that awaits authorization can be canceled
        spec_ref: "specification.md#315-cancel-task"
        level: should
        tags: ["req:cancel.returns-task"]
        requires_behaviors: [tck-auth-required]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-auth-required
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_AUTH_REQUIRED
            capture:
              taskId: task.id
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            repeat:
              until: "status.state != TASK_STATE_AUTH_REQUIRED"
              max_attempts: 50
              delay_ms: 200
            assertions:
              - source: "{{get.response}}"
                match:
                  any_of:
                    - status:
                        state: TASK_STATE_CANCELED
                    - error:
                        any_of:
                          - code: -32001
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_FOUND
                    - {type: "null"}

      - id: CORE-CANCEL-511
        name: A rejected task cannot be canceled
        spec_ref: "specification.md#315-cancel-task"
        level: may
        tags: ["req:cancel.ended-task-refused"]
        requires_behaviors: [tck-reject-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-reject-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_REJECTED
            capture:
              taskId: task.id
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: TaskNotCancelableError
