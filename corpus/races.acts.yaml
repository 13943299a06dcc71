acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: races
    name: Two calls at once
    description: These need a runner that knows background steps.
    tests:
      - id: CORE-RACE-501
        name: A cancellation and the last message give the task one outcome
        description: >-
          Either call may win. The loser is refused, and no caller is told of an outcome that the
          task does not keep.
        spec_ref: "specification.md#413-taskstate"
        level: should
        tags: ["req:task.terminal-is-final", "req:cancel.ended-task-refused"]
        runner_requirements: [concurrent_requests]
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
          - id: cancel
            operation: cancel_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{cancel.response}}"
                match:
                  any_of:
                    - status:
                        state:
                          one_of:
                            - TASK_STATE_SUBMITTED
                            - TASK_STATE_WORKING
                            - TASK_STATE_INPUT_REQUIRED
                    - status:
                        state:
                          all_of: [TASK_STATE_CANCELED, "{{end.state}}"]
                    - error:
                        any_of:
                          - code: -32002
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_CANCELABLE
                    - {type: "null"}
          - id: finish
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{finish.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: "{{end.state}}"
                    - error:
                        any_of:
                          - code: -32004
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: UNSUPPORTED_OPERATION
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
          - id: end
            delay_ms: 700
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - status:
                      state: {one_of: [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]}
            capture:
              state: "tasks[0].status.state"
            repeat:
              until: "tasks[0].status.state in [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]"
              max_attempts: 50
              delay_ms: 200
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
                        state: "{{end.state}}"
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

      - id: CORE-RACE-502
        name: A cancellation that comes while the last message is at work leaves one outcome
        description: >-
          Either call may win. The loser is refused, and no caller is told of an outcome that the
          task does not keep.
        spec_ref: "specification.md#413-taskstate"
        level: should
        tags: ["req:task.terminal-is-final", "req:cancel.ended-task-refused"]
        runner_requirements: [concurrent_requests]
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
          - id: finish
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{finish.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: "{{end.state}}"
                    - error:
                        any_of:
                          - code: -32004
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: UNSUPPORTED_OPERATION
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
          - id: cancel
            operation: cancel_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{cancel.response}}"
                match:
                  any_of:
                    - status:
                        state:
                          one_of:
                            - TASK_STATE_SUBMITTED
                            - TASK_STATE_WORKING
                            - TASK_STATE_INPUT_REQUIRED
                    - status:
                        state:
                          all_of: [TASK_STATE_CANCELED, "{{end.state}}"]
                    - error:
                        any_of:
                          - code: -32002
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_CANCELABLE
                    - {type: "null"}
          - id: end
            delay_ms: 700
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - status:
                      state: {one_of: [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]}
            capture:
              state: "tasks[0].status.state"
            repeat:
              until: "tasks[0].status.state in [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]"
              max_attempts: 50
              delay_ms: 200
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
                        state: "{{end.state}}"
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

      - id: CORE-RACE-503
        name: A stream ends with the outcome that a race with a cancellation leaves
        description: >-
          Either call may win. The loser is refused, and no caller is told of an outcome that the
          task does not keep.
        spec_ref: "specification.md#413-taskstate"
        level: should
        tags: ["req:task.terminal-is-final", "req:cancel.ended-task-refused"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-hold-working]
        preconditions:
          capabilities:
            streaming: true
          skills:
            - id: tck-hold-working
        steps:
          - id: soon-start
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-hold-working 40
            capture:
              taskId: task.id
              contextId: task.contextId
            expect_stream:
              final_event:
                status:
                  state: "{{soon-end.state}}"
          - id: soon-cancel
            operation: cancel_task
            background: true
            params:
              id: "{{soon-start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{soon-cancel.response}}"
                match:
                  any_of:
                    - status:
                        state:
                          one_of:
                            - TASK_STATE_SUBMITTED
                            - TASK_STATE_WORKING
                            - TASK_STATE_INPUT_REQUIRED
                    - status:
                        state:
                          all_of: [TASK_STATE_CANCELED, "{{soon-end.state}}"]
                    - error:
                        any_of:
                          - code: -32002
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_CANCELABLE
                    - {type: "null"}
          - id: soon-end
            delay_ms: 700
            operation: list_tasks
            params:
              contextId: "{{soon-start.contextId}}"
            expect:
              body:
                tasks:
                  - status:
                      state: {one_of: [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]}
            capture:
              state: "tasks[0].status.state"
            repeat:
              until: "tasks[0].status.state in [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]"
              max_attempts: 50
              delay_ms: 200
          - id: soon-get
            operation: get_task
            params:
              id: "{{soon-start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{soon-get.response}}"
                match:
                  any_of:
                    - status:
                        state: "{{soon-end.state}}"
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
          - id: later-start
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-hold-working 150
            capture:
              taskId: task.id
              contextId: task.contextId
            expect_stream:
              final_event:
                status:
                  state: "{{later-end.state}}"
          - id: later-cancel
            operation: cancel_task
            background: true
            params:
              id: "{{later-start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{later-cancel.response}}"
                match:
                  any_of:
                    - status:
                        state:
                          one_of:
                            - TASK_STATE_SUBMITTED
                            - TASK_STATE_WORKING
                            - TASK_STATE_INPUT_REQUIRED
                    - status:
                        state:
                          all_of: [TASK_STATE_CANCELED, "{{later-end.state}}"]
                    - error:
                        any_of:
                          - code: -32002
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_CANCELABLE
                    - {type: "null"}
          - id: later-end
            delay_ms: 700
            operation: list_tasks
            params:
              contextId: "{{later-start.contextId}}"
            expect:
              body:
                tasks:
                  - status:
                      state: {one_of: [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]}
            capture:
              state: "tasks[0].status.state"
            repeat:
              until: "tasks[0].status.state in [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]"
              max_attempts: 50
              delay_ms: 200
          - id: later-get
            operation: get_task
            params:
              id: "{{later-start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{later-get.response}}"
                match:
                  any_of:
                    - status:
                        state: "{{later-end.state}}"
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

      - id: CORE-RACE-504
        name: A cancellation straight after a non-blocking send leaves one outcome
        description: >-
          Either call may win. The loser is refused, and no caller is told of an outcome that the
          task does not keep.
        spec_ref: "specification.md#315-cancel-task"
        level: should
        tags: ["req:cancel.ended-task-refused", "req:task.terminal-is-final"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-hold-working]
        preconditions:
          skills:
            - id: tck-hold-working
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-hold-working 100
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
          - id: cancel
            operation: cancel_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{cancel.response}}"
                match:
                  any_of:
                    - status:
                        state:
                          one_of:
                            - TASK_STATE_SUBMITTED
                            - TASK_STATE_WORKING
                            - TASK_STATE_INPUT_REQUIRED
                    - status:
                        state:
                          all_of: [TASK_STATE_CANCELED, "{{end.state}}"]
                    - error:
                        any_of:
                          - code: -32002
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: TASK_NOT_CANCELABLE
                    - {type: "null"}
          - id: end
            delay_ms: 700
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - status:
                      state: {one_of: [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]}
            capture:
              state: "tasks[0].status.state"
            repeat:
              until: "tasks[0].status.state in [TASK_STATE_COMPLETED, TASK_STATE_CANCELED]"
              max_attempts: 50
              delay_ms: 200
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
                        state: "{{end.state}}"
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

      - id: CORE-RACE-505
        name: Two cancellations at once cancel the task, and neither fails inside
        spec_ref: "specification.md#331-idempotency"
        level: should
        tags: ["req:idempotency.cancel"]
        runner_requirements: [concurrent_requests]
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
          - id: first
            operation: cancel_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{first.response}}"
                match:
                  any_of:
                    - id: "{{start.taskId}}"
                      status:
                        state: {one_of: [TASK_STATE_WORKING, TASK_STATE_CANCELED]}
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
          - id: second
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{second.response}}"
                match:
                  any_of:
                    - id: "{{start.taskId}}"
                      status:
                        state: {one_of: [TASK_STATE_WORKING, TASK_STATE_CANCELED]}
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              status: {lt: 500}
            repeat:
              until: "status.state != TASK_STATE_WORKING"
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

      - id: CORE-RACE-506
        name: A blocking send returns when its task is canceled
        description: >-
          The id of the task is not known until the send returns, so it is looked up by its context.
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: should
        tags: ["req:send.blocking-reply-complete", "req:send.blocks-by-default"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-complete-task, tck-cancel]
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
              contextId: task.contextId
          - id: blocked
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-cancel
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_CANCELED
          - id: find
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              status: TASK_STATE_WORKING
            expect:
              body:
                tasks:
                  - status:
                      state: TASK_STATE_WORKING
            capture:
              taskId: "tasks[0].id"
            repeat:
              until: "tasks[0].status.state == TASK_STATE_WORKING"
              max_attempts: 50
              delay_ms: 200
          - id: get
            operation: get_task
            params:
              id: "{{find.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_WORKING
          - id: cancel
            operation: cancel_task
            params:
              id: "{{find.taskId}}"
            expect:
              body:
                id: "{{find.taskId}}"

      - id: CORE-RACE-507
        name: Two messages at once each get a task and an outcome of their own
        spec_ref: "specification.md#342-task-identifier-semantics"
        level: must
        tags: ["req:task.id-unique"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-task-failure, tck-complete-task]
        steps:
          - id: first
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-task-failure
            expect:
              body:
                task:
                  id: {type: string, not: "{{second.taskId}}"}
                  status:
                    state: TASK_STATE_FAILED
          - id: second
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
              id: "{{second.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED

      - id: CORE-RACE-508
        name: Two messages at once in one context each get a task of their own
        spec_ref: "specification.md#342-task-identifier-semantics"
        level: should
        tags: ["req:task.id-unique", "req:turn.context-starts-task"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-complete-task, tck-task-failure]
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
              contextId: task.contextId
          - id: first
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-task-failure
            expect:
              body:
                task:
                  id: {type: string, not: "{{second.taskId}}"}
                  contextId: "{{start.contextId}}"
                  status:
                    state: TASK_STATE_FAILED
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-complete-task
            expect:
              body:
                task:
                  contextId: "{{start.contextId}}"
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id

      - id: CORE-RACE-509
        name: Two messages at once to one task are both kept
        description: >-
          An agent may refuse a message while it works on another, and may keep no history.
        spec_ref: "specification.md#411-task"
        level: may
        tags: ["req:task.own-history"]
        runner_requirements: [concurrent_requests]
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
          - id: first
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one thing
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: another thing
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
          - id: waiting
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_INPUT_REQUIRED
            repeat:
              until: "status.state == TASK_STATE_INPUT_REQUIRED"
              max_attempts: 50
              delay_ms: 200
          - id: finish
            delay_ms: 500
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
                  id: "{{start.taskId}}"
                  status:
                    state: TASK_STATE_COMPLETED
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                history:
                  all_of:
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: one thing
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: another thing

      - id: STREAM-RACE-501
        name: The stream of a message says that its task was canceled, and closes
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        tags: ["req:stream.closes-at-terminal"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-cancel]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: start
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-cancel
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_CANCELED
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

      - id: STREAM-RACE-502
        name: The subscriber of a task that waits for input hears that it was canceled
        description: >-
          Section 3.1.6 keeps a subscription open until the task ends, but 11.7 lets it close here.
        spec_ref: "specification.md#316-subscribe-to-task"
        level: may
        tags: ["req:subscribe.closes-at-terminal", "req:subscribe.any-live-task"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          capabilities:
            streaming: true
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
            background: true
            params:
              id: "{{start.taskId}}"
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_CANCELED
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: STREAM-RACE-503
        name: Two streams at once each hear only their own task
        spec_ref: "specification.md#421-taskstatusupdateevent"
        level: must
        tags: ["req:events.status-names-task"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-long-running, tck-task-failure]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: first
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            capture:
              taskId: task.id
            expect_stream:
              each_event:
                any_of:
                  - task:
                      id: "{{first.taskId}}"
                  - taskId: "{{first.taskId}}"
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: second
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-task-failure
            capture:
              taskId: task.id
            expect_stream:
              each_event:
                any_of:
                  - task:
                      id: "{{second.taskId}}"
                  - taskId: "{{second.taskId}}"
              final_event:
                status:
                  state: TASK_STATE_FAILED

      - id: PUSH-RACE-501
        name: Configurations that are created at once are all kept
        description: The pause lets the calls in the background end.
        spec_ref: "specification.md#317-create-push-notification-config"
        level: should
        tags: ["req:push.config-persists", "req:push.list-returns-all"]
        runner_requirements: [concurrent_requests]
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
            background: true
            params:
              taskId: "{{start.taskId}}"
              id: acts-first
              url: "{{storedWebhookUrl}}/first"
            expect:
              body:
                url: "{{storedWebhookUrl}}/first"
          - id: second
            operation: create_push_config
            background: true
            params:
              taskId: "{{start.taskId}}"
              id: acts-second
              url: "{{storedWebhookUrl}}/second"
            expect:
              body:
                url: "{{storedWebhookUrl}}/second"
          - id: third
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-third
              url: "{{storedWebhookUrl}}/third"
            expect:
              body:
                url: "{{storedWebhookUrl}}/third"
          - id: list
            delay_ms: 1000
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                any_of:
                  - configs:
                      all_of:
                        - type: array
                          not:
                            items:
                              not:
                                url: "{{storedWebhookUrl}}/first"
                        - type: array
                          not:
                            items:
                              not:
                                url: "{{storedWebhookUrl}}/second"
                        - type: array
                          not:
                            items:
                              not:
                                url: "{{storedWebhookUrl}}/third"
                  - configs: {count_gte: 1}
                    nextPageToken: {type: string, not: ""}

      - id: PUSH-RACE-502
        name: Two deletions and a creation at once leave just the new configuration
        description: The pause lets the calls in the background end.
        spec_ref: "specification.md#3110-delete-push-notification-config"
        level: should
        tags: ["req:push.delete-idempotent", "req:push.delete-removes", "req:push.config-persists"]
        runner_requirements: [concurrent_requests]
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
          - id: old
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              id: acts-old
              url: "{{storedWebhookUrl}}/old"
            expect:
              body:
                url: "{{storedWebhookUrl}}/old"
            capture:
              configId: id
          - id: delete
            operation: delete_push_config
            background: true
            params:
              taskId: "{{start.taskId}}"
              id: "{{old.configId}}"
            expect:
              status: {gte: 200, lte: 299}
              body:
                error: {absent: true}
          - id: new
            operation: create_push_config
            background: true
            params:
              taskId: "{{start.taskId}}"
              id: acts-new
              url: "{{storedWebhookUrl}}/new"
            expect:
              body:
                url: "{{storedWebhookUrl}}/new"
          - id: again
            operation: delete_push_config
            params:
              taskId: "{{start.taskId}}"
              id: "{{old.configId}}"
            expect:
              status: {gte: 200, lte: 299}
              body:
                error: {absent: true}
          - id: list
            delay_ms: 1000
            operation: list_push_configs
            params:
              taskId: "{{start.taskId}}"
            expect:
              body:
                configs:
                  count: 1
                  items:
                    url: "{{storedWebhookUrl}}/new"

      - id: CORE-RACE-510
        name: A task can be read as soon as its stream names it
        spec_ref: "specification.md#313-get-task"
        level: must
        tags: ["req:get.returns-current-task"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-long-running]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: start
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: CORE-RACE-511
        name: A message to a task at work is taken or refused, and the work goes on
        spec_ref: "specification.md#311-send-message"
        level: should
        tags: ["req:send.work-continues", "req:error.fits-cause"]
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
          - id: more
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
              configuration:
                returnImmediately: true
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{more.response}}"
                match:
                  any_of:
                    - task:
                        id: "{{start.taskId}}"
                    - error:
                        code: {not: {one_of: [-32603, 500]}}
                    - {type: "null"}
          - id: end
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED
            repeat:
              until: "status.state == TASK_STATE_COMPLETED"
              max_attempts: 50
              delay_ms: 200

      - id: STREAM-RACE-504
        name: The sender and a subscriber both hear a cancellation
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: may
        tags: ["req:events.broadcast", "req:events.same-for-all"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-cancel]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: start
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-cancel
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_CANCELED
          - id: watch
            operation: subscribe_to_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_CANCELED
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: PUSH-RACE-503
        name: A configuration can be created as soon as a stream names its task
        spec_ref: "specification.md#317-create-push-notification-config"
        level: should
        tags: ["req:push.create-returns-config"]
        runner_requirements: [concurrent_requests, webhook_endpoint]
        requires_behaviors: [tck-long-running]
        preconditions:
          capabilities:
            streaming: true
            pushNotifications: true
        steps:
          - id: start
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: create
            operation: create_push_config
            params:
              taskId: "{{start.taskId}}"
              url: "{{webhookUrl}}"
            expect:
              body:
                id: {type: string, not: ""}
                url: "{{webhookUrl}}"

      - id: CORE-RACE-512
        name: Six blocking messages at once each get their outcome
        description: An agent may limit how many requests it takes at once.
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: should
        tags: ["req:send.blocks-by-default"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-long-running]
        steps:
          - id: first
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: second
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: third
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: fourth
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: fifth
            operation: send_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
          - id: sixth
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: STREAM-RACE-505
        name: Six streams at once each run to their outcome
        description: An agent may limit how many requests it takes at once.
        spec_ref: "specification.md#312-send-streaming-message"
        level: should
        tags: ["req:stream.closes-at-terminal"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-long-running]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: first
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: second
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: third
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: fourth
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: fifth
            operation: send_streaming_message
            background: true
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
          - id: sixth
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
