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
        tags:
          - "req:stream.task-first"
          - "req:stream.opens"
          - "req:stream.one-of-two-patterns"
          - "req:rest.stream-is-sse"
          - "req:rest.message-routes"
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
        tags: ["req:stream.message-alone"]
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
        tags: ["req:stream.closes-at-terminal"]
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
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-SEND-504
        name: A stream closes when its task fails
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        tags: ["req:stream.closes-at-terminal"]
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
              final_event:
                status:
                  state: TASK_STATE_FAILED

      - id: STREAM-SEND-505
        name: A stream that continues a task also begins with the task
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        tags: ["req:stream.task-first"]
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
        tags: ["req:stream.prompt-updates"]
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

      - id: STREAM-SEND-507
        name: A finished task takes no streamed message
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        tags: ["req:stream.terminal-task-refused"]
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
        tags: ["req:stream.unknown-task-not-found"]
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

      - id: STREAM-SEND-509
        name: A streamed part of an unknown media type is refused
        spec_ref: "specification.md#312-send-streaming-message"
        level: should
        tags: ["req:stream.unsupported-media-refused"]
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
                  - text: Please read the attachment.
                  - raw: "AAECAw=="
                    mediaType: application/x-acts-unheard-of
            expect_error:
              error_type: ContentTypeNotSupportedError

      - id: STREAM-SEND-510
        name: A stream runs to its end despite returnImmediately
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.return-immediately-limited"]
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
              configuration:
                returnImmediately: true
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-SEND-511
        name: A failed task takes no streamed message
        spec_ref: "specification.md#312-send-streaming-message"
        level: must
        tags: ["req:stream.terminal-task-refused"]
        requires_behaviors: [tck-task-failure]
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
                  - text: tck-task-failure
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_FAILED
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

      - id: STREAM-SEND-512
        name: A stream ends by saying that its task needs input
        description: Only section 11.7 says that a stream closes here, and it has no keyword.
        spec_ref: "specification.md#117-streaming"
        level: should
        tags: ["req:rest.stream-ends"]
        requires_behaviors: [tck-input-required]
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
                  - text: tck-input-required
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_INPUT_REQUIRED

      - id: STREAM-ORDER-501
        name: Events arrive in the order in which they were made
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
        tags: ["req:events.in-order"]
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
              ordering: monotonic_state
              events:
                - index: 0
                  task: {exists: true}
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
        tags: ["req:events.status-names-task"]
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
        tags: ["req:events.append-extends", "req:events.artifact-names-task"]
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
                    artifact: {exists: true}
              each_event:
                any_of:
                  - artifact_update: {absent: true}
                  - artifact_update:
                      taskId: {type: string, not: ""}
                      contextId: {type: string, not: ""}
                      artifact:
                        artifactId: {type: string, not: ""}
                        parts: {count_gte: 1}

      - id: STREAM-EVENT-503
        name: Each event is of one kind
        spec_ref: "specification.md#323-stream-response"
        level: must
        tags: ["req:stream.one-payload"]
        transport: [jsonrpc, rest]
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
              each_event:
                not:
                  any_of:
                    - task: {exists: true}
                      status_update: {exists: true}
                    - task: {exists: true}
                      artifact_update: {exists: true}
                    - status_update: {exists: true}
                      artifact_update: {exists: true}

      - id: STREAM-EVENT-504
        name: The first chunk of several is not the last, and some chunk is
        spec_ref: "specification.md#422-taskartifactupdateevent"
        level: should
        tags: ["req:events.last-chunk"]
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
              events:
                - match: any_position
                  artifact_update:
                    lastChunk:
                      any_of:
                        - {absent: true}
                        - false
                    artifact: {exists: true}
                - match: any_position
                  artifact_update:
                    lastChunk: true

      - id: STREAM-EVENT-505
        name: Events have none of the fields that 1.0 dropped
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        transport: [jsonrpc, rest]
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
              each_event:
                kind: {absent: true}
                final: {absent: true}

      - id: STREAM-EVENT-506
        name: Each update is about the task that opened the stream
        spec_ref: "specification.md#421-taskstatusupdateevent"
        level: must
        tags: ["req:events.status-names-task", "req:events.artifact-names-task"]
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
              contextId: task.contextId
            expect_stream:
              each_event:
                any_of:
                  - task:
                      id: "{{stream.taskId}}"
                  - taskId: "{{stream.taskId}}"
                    contextId: "{{stream.contextId}}"

      - id: STREAM-EVENT-507
        name: The last chunk is appended too
        description: A last chunk that is not appended replaces the others. An agent may mean that.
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
            expect_stream:
              each_event:
                not:
                  artifact_update:
                    lastChunk: true
                    append:
                      any_of:
                        - {absent: true}
                        - false

      - id: STREAM-SUB-501
        name: A subscription begins with the task as it stands
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        tags: ["req:subscribe.task-first", "req:subscribe.any-live-task", "req:rest.task-routes"]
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
        tags: ["req:subscribe.closes-at-terminal"]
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
              events:
                - task:
                    id: "{{start.taskId}}"
              final_event:
                status:
                  state: TASK_STATE_COMPLETED

      - id: STREAM-SUB-504
        name: A finished task cannot be subscribed to
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        tags: ["req:subscribe.terminal-task-refused"]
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
        tags: ["req:subscribe.unknown-task-not-found"]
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

      - id: STREAM-SUB-506
        name: A failed or canceled task cannot be subscribed to
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        tags: ["req:subscribe.terminal-task-refused"]
        requires_behaviors: [tck-task-failure, tck-cancel]
        preconditions:
          capabilities:
            streaming: true
        steps:
          - id: failed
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
          - id: watch-failed
            operation: subscribe_to_task
            params:
              id: "{{failed.taskId}}"
            expect_error:
              error_type: UnsupportedOperationError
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
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: {one_of: [UnsupportedOperationError, TaskNotFoundError]}

      - id: STREAM-MULTI-501
        name: Every subscriber gets the events of the task
        description: An agent need not serve several streams of a task. One that does has to pass.
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: may
        tags: ["req:events.broadcast", "req:events.same-for-all", "req:events.may-serve-many"]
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

      - id: STREAM-MULTI-503
        name: A task outlives the stream that started it
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
        tags: ["req:events.task-outlives-stream"]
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
              max_attempts: 100
              delay_ms: 300

      - id: STREAM-MULTI-504
        name: A task outlives a subscriber that leaves
        spec_ref: "specification.md#352-streaming-event-delivery"
        level: must
        tags: ["req:events.task-outlives-stream"]
        runner_requirements: [stream_disconnect]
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
            params:
              id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
          - id: get
            delay_ms: 200
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: {one_of: [TASK_STATE_SUBMITTED, TASK_STATE_WORKING]}
          - id: cancel
            operation: cancel_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"

      - id: STREAM-SEND-513
        name: A stream closes when its task is rejected, and takes no subscriber
        spec_ref: "specification.md#312-send-streaming-message"
        level: may
        tags: ["req:stream.closes-at-terminal", "req:subscribe.terminal-task-refused"]
        requires_behaviors: [tck-reject-task]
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
                  - text: tck-reject-task
            capture:
              taskId: task.id
            expect_stream:
              final_event:
                status:
                  state: TASK_STATE_REJECTED
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_error:
              error_type: UnsupportedOperationError

      - id: STREAM-SUB-510
        name: A task that awaits authorization can be subscribed to
        spec_ref: "specification.md#316-subscribe-to-task"
        level: must
        tags: ["req:subscribe.any-live-task", "req:subscribe.task-first"]
        runner_requirements: [stream_disconnect]
        requires_behaviors: [tck-auth-required]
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
                  - text: tck-auth-required
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_AUTH_REQUIRED
            capture:
              taskId: task.id
          - id: watch
            operation: subscribe_to_task
            params:
              id: "{{start.taskId}}"
            expect_stream:
              streams:
                - disconnect_after: 1
                  events:
                    - task:
                        id: "{{start.taskId}}"
                        status:
                          state: TASK_STATE_AUTH_REQUIRED
