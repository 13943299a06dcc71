acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: background-steps
    name: Streams beside other requests
    description: These need a runner that knows background steps.
    tests:
      - id: STREAM-SUB-503
        name: A subscription closes when its task is canceled
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        tags: ["req:subscribe.closes-at-terminal"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-cancel]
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

      - id: STREAM-SUB-507
        name: The subscriber of a task that waits for input hears the next turn
        description: >-
          Section 3.1.6 keeps a subscription open until the task ends, but 11.7 lets it close here.
        spec_ref: "specification.md#316-subscribe-to-task"
        level: may
        tags: ["req:subscribe.any-live-task"]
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
              ordering: monotonic_state
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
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

      - id: STREAM-SUB-508
        name: A client that lost its stream can subscribe, and hears the end
        description: >-
          An agent that serves one stream at a time may not yet have seen the first one close.
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: should
        tags: ["req:events.task-outlives-stream", "req:subscribe.any-live-task"]
        runner_requirements: [stream_disconnect, concurrent_requests]
        requires_behaviors: [tck-cancel]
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
                  - text: tck-cancel
            capture:
              taskId: task.id
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: {type: string, not: ""}
          - id: watch
            delay_ms: 200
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

      - id: STREAM-SUB-509
        name: A subscriber hears only its own task, and nothing from the past
        spec_ref: "specification.md#421-taskstatusupdateevent"
        level: must
        tags: ["req:events.status-names-task"]
        runner_requirements: [concurrent_requests]
        requires_behaviors: [tck-cancel, tck-artifact-text]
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
          - id: poll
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
          - id: watch
            operation: subscribe_to_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect_stream:
              ordering: monotonic_state
              each_event:
                any_of:
                  - task:
                      id: "{{start.taskId}}"
                  - taskId: "{{start.taskId}}"
                    contextId: "{{start.contextId}}"
          - id: other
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
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: STREAM-MULTI-502
        name: A subscriber that leaves does not disturb another
        description: An agent need not serve several streams of a task. One that does has to pass.
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: may
        tags: ["req:events.close-is-private", "req:events.may-serve-many"]
        runner_requirements: [stream_disconnect, concurrent_requests]
        requires_behaviors: [tck-cancel]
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
          - id: stay
            operation: subscribe_to_task
            background: true
            params:
              id: "{{start.taskId}}"
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_CANCELED
          - id: leave
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
