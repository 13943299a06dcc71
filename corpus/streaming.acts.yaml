acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: streaming
    name: Streaming
    description: >-
      SendStreamingMessage and SubscribeToTask: how a stream opens, what it carries and when it
      closes.
    tests:
      - id: STREAM-SEND-501
        name: A task stream begins with the task and holds no bare message
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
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
            expect_stream:
              timeout_ms: 8000
              events:
                - task:
                    id: {type: string, not: ""}
                    status:
                      state: {starts_with: TASK_STATE_, not: TASK_STATE_UNSPECIFIED}
              each_event:
                any_of:
                  - task: {exists: true}
                  - status_update: {exists: true}
                  - artifact_update: {exists: true}

      - id: STREAM-SEND-502
        name: A message stream holds one message and closes
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        requires_behaviors: [tck-message-response]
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
                  - text: tck-message-response
            expect_stream:
              timeout_ms: 8000
              min_count: 1
              max_count: 1
              events:
                - message:
                    role: ROLE_AGENT
                    parts: {count_gte: 1}

      - id: STREAM-SEND-503
        name: A stream closes when its task completes
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        requires_behaviors: [tck-long-running]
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
                  - text: tck-long-running
            expect_stream:
              timeout_ms: 8000
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-SEND-504
        name: A stream closes when its task fails
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        requires_behaviors: [tck-task-failure]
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
                  - text: tck-task-failure
            expect_stream:
              timeout_ms: 8000
              final_event:
                status:
                  state: TASK_STATE_FAILED

      - id: STREAM-SEND-505
        name: A stream that continues a task also begins with the task
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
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
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect_stream:
              timeout_ms: 8000
              events:
                - task:
                    id: "{{start.taskId}}"
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-SEND-506
        name: Progress is reported before the task is over
        description: >-
          The task works until it is canceled, so an agent that holds events back sends nothing.
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        runner_requirements: [stream_disconnect]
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
              timeout_ms: 8000
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        status:
                          state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: TASK_STATE_CANCELED

      - id: STREAM-SEND-507
        name: A finished task takes no streamed message
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        requires_behaviors: [tck-complete-task]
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
                  - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: again
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: UnsupportedOperationError

      - id: STREAM-SEND-508
        name: A streamed message to an unknown task is refused
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{$uuid}}"
                parts:
                  - text: Hello
            expect_error:
              error_type: TaskNotFoundError

      - id: STREAM-ORDER-501
        name: Events arrive in the order in which they were made
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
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
            expect_stream:
              timeout_ms: 8000
              ordering: monotonic_state
              events:
                - index: 0
                  task: {exists: true}
                - description: The artifact does not overtake the status update before it
                  index: 1
                  status_update: {exists: true}
                - match: any_position
                  status:
                    state: TASK_STATE_WORKING
                - match: any_position
                  artifact_update: {exists: true}
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-EVENT-501
        name: A status update names its task and context
        spec_ref: "specification.md#421-taskstatusupdateevent"
        level: must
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
              contextId: task.contextId
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect_stream:
              timeout_ms: 8000
              each_event:
                any_of:
                  - status_update: {absent: true}
                  - status_update:
                      taskId: "{{start.taskId}}"
                      contextId: "{{start.contextId}}"
                      status:
                        state: {starts_with: TASK_STATE_, not: TASK_STATE_UNSPECIFIED}

      - id: STREAM-EVENT-502
        name: Each chunk of an artifact is a whole artifact update
        description: One chunk starts the artifact and at least one more is appended to it.
        spec_ref: "specification.md#422-taskartifactupdateevent"
        level: must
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
            expect_stream:
              timeout_ms: 8000
              events:
                - match: any_position
                  artifact_update:
                    append: true
                - match: any_position
                  artifact_update:
                    append:
                      any_of:
                        - {absent: true}
                        - false
              each_event:
                any_of:
                  - artifact_update: {absent: true}
                  - artifact_update:
                      taskId: {type: string, not: ""}
                      contextId: {type: string, not: ""}
                      artifact:
                        artifactId: {type: string, not: ""}
                        parts: {count_gte: 1}

      - id: STREAM-SUB-501
        name: A subscription begins with the task as it stands
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        runner_requirements: [stream_disconnect]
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
              contextId: task.contextId
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              timeout_ms: 8000
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
                        contextId: "{{start.contextId}}"
                        status:
                          state: TASK_STATE_INPUT_REQUIRED

      - id: STREAM-SUB-502
        name: A subscription closes when its task completes
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        requires_behaviors: [tck-long-running]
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
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              timeout_ms: 8000
              events:
                - task:
                    id: "{{start.taskId}}"
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-SUB-503
        name: A subscription closes when its task is canceled
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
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
              timeout_ms: 8000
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
                status:
                  state: TASK_STATE_CANCELED

      - id: STREAM-SUB-504
        name: A finished task cannot be subscribed to
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        requires_behaviors: [tck-complete-task]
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
                  - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: UnsupportedOperationError

      - id: STREAM-SUB-505
        name: An unknown task cannot be subscribed to
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: watch
            operation: subscribe_to_task
            params:
              id: "00000000-0000-4000-8000-000000000501"
            expect_error:
              error_type: TaskNotFoundError

      - id: STREAM-MULTI-501
        name: Every subscriber gets the events of the task
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
        runner_requirements: [concurrent_streams]
        requires_behaviors: [tck-long-running]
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
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              timeout_ms: 8000
              ordering: monotonic_state
              events:
                - task:
                    id: "{{start.taskId}}"
              final_event:
                status:
                  state: TASK_STATE_COMPLETED
              streams:
                - description: first subscriber
                - description: second subscriber

      - id: STREAM-MULTI-502
        name: A subscriber that leaves does not disturb another
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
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
              timeout_ms: 8000
              final_event:
                status:
                  state: TASK_STATE_CANCELED
          - id: leave
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              timeout_ms: 8000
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
                status:
                  state: TASK_STATE_CANCELED

      - id: STREAM-MULTI-503
        name: A task outlives the stream that started it
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
        runner_requirements: [stream_disconnect]
        requires_behaviors: [tck-long-running]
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
                  - text: tck-long-running
            capture:
              taskId: task.id
            expect_stream:
              timeout_ms: 8000
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: {type: string, not: ""}
          - id: poll
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED
            repeat:
              until: "status.state == TASK_STATE_COMPLETED"
              max_attempts: 30
              delay_ms: 300
