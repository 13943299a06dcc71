acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: conversations
    name: Tasks and contexts across turns
    description: Who makes identifiers, and how later messages refer to them.
    tests:
      - id: CORE-ID-501
        name: Each new task gets an id of its own
        spec_ref: "specification.md#342-task-identifier-semantics"
        level: must
        tags: ["req:task.id-unique", "req:task.id-returned"]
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
                  id: {type: string, not: ""}
            capture:
              taskId: task.id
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
                  id: {type: string, not: {one_of: ["", "{{start.taskId}}"]}}

      - id: CORE-ID-502
        name: A client cannot choose the id of a new task
        spec_ref: "specification.md#342-task-identifier-semantics"
        level: must
        tags: ["req:task.unknown-id-not-found", "req:task.client-id-creates-nothing"]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{$uuid}}"
                parts:
                  - text: Hello
            expect_error:
              error_type: TaskNotFoundError

      - id: CORE-ID-503
        name: A reply has a message id of its own
        spec_ref: "specification.md#414-message"
        level: must
        tags: ["req:message.id-unique"]
        requires_behaviors: [tck-complete-task, tck-message-response]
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
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-message-response
                messageId: "acts-after-{{start.taskId}}"
            expect:
              body:
                message:
                  messageId: {type: string, not: "acts-after-{{start.taskId}}"}

      - id: CORE-CTX-501
        name: The context that a task was given is in the reply
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:context.generated-returned"]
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
                  contextId: {type: string, not: ""}
            capture:
              taskId: task.id
              contextId: task.contextId
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                contextId: "{{start.contextId}}"

      - id: CORE-CTX-502
        name: A direct reply names its context
        description: The Message table asks for a context on every message from a server.
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:context.generated-returned", "req:message.agent-gives-context"]
        requires_behaviors: [tck-message-response]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-message-response
            expect:
              body:
                message:
                  contextId: {type: string, not: ""}

      - id: CORE-CTX-503
        name: A context chosen by a JSON-RPC client is never replaced
        description: >-
          The agent may keep the context or refuse the message. It may not substitute one of its
          own.
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:context.kept-or-refused"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
        steps:
          - id: send
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    contextId: acts-chosen-over-jsonrpc
                    parts:
                      - text: tck-complete-task
            expect:
              body:
                any_of:
                  - result:
                      task:
                        contextId: acts-chosen-over-jsonrpc
                  - error:
                      code: {type: number}

      - id: CORE-CTX-504
        name: A context chosen by a REST client is never replaced
        description: >-
          The agent may keep the context or refuse the message. It may not substitute one of its
          own.
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:context.kept-or-refused"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
        steps:
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  contextId: acts-chosen-over-rest
                  parts:
                    - text: tck-complete-task
            expect:
              body:
                any_of:
                  - task:
                      contextId: acts-chosen-over-rest
                  - error:
                      code: {gte: 400, lte: 499}

      - id: CORE-CTX-505
        name: A context without a task id starts a new task in that context
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:turn.context-starts-task", "req:context.kept-or-refused"]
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
              contextId: task.contextId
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
                  id: {type: string, not: "{{start.taskId}}"}
                  contextId: "{{start.contextId}}"

      - id: CORE-CTX-506
        name: A context chosen by the client is never replaced, on any binding
        description: >-
          The agent may keep the context or refuse the message, but not with an internal error.
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:context.kept-or-refused"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "acts chosen: not a UUID"
                parts:
                  - text: tck-complete-task
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        contextId: "acts chosen: not a UUID"
                    - error:
                        code: {not: -32603}
                    - {type: "null"}

      - id: CORE-CTX-507
        name: A direct reply stays in the context that it was asked in
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags: ["req:context.kept-or-refused"]
        requires_behaviors: [tck-complete-task, tck-message-response]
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
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-message-response
            expect:
              body:
                message:
                  contextId: "{{start.contextId}}"

      - id: CORE-CTX-508
        name: A stream stays in the context that it was asked in
        spec_ref: "specification.md#341-context-identifier-semantics"
        level: must
        tags:
          - "req:context.kept-or-refused"
          - "req:events.artifact-names-task"
          - "req:events.status-names-task"
        requires_behaviors: [tck-complete-task, tck-stream-basic]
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
              contextId: task.contextId
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-stream-basic
            expect_stream:
              each_event:
                contextId: "{{start.contextId}}"

      - id: CORE-CTX-509
        name: A status message names no other task or context
        spec_ref: "specification.md#414-message"
        level: must
        tags: ["req:message.agent-gives-context"]
        requires_behaviors: [tck-input-required]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-input-required
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
              contextId: task.contextId
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  message:
                    any_of:
                      - {absent: true}
                      - taskId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.taskId}}"]}
                        contextId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.contextId}}"]}

      - id: CORE-CTX-510
        name: Every message of the agent names its context
        spec_ref: "specification.md#414-message"
        level: should
        tags: ["req:message.agent-gives-context"]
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
              contextId: task.contextId
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  message:
                    contextId: "{{start.contextId}}"

      - id: CORE-MULTI-501
        name: The context is inferred from the task
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.context-inferred"]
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
                  id: "{{start.taskId}}"
                  contextId: "{{start.contextId}}"

      - id: CORE-MULTI-502
        name: A task goes on over several turns that name task and context
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: may
        tags: ["req:turn.task-id-continues", "req:turn.input-resumes"]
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
                contextId: "{{start.contextId}}"
                parts:
                  - text: one more thing
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: finish
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                contextId: "{{start.contextId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
                  contextId: "{{start.contextId}}"
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-MULTI-503
        name: A task paired with the wrong context is refused over JSON-RPC
        description: A2A does not say which error, so any that blames the request passes.
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.mismatch-refused"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn, tck-complete-task]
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
                  - text: done
            expect_error:
              error_type:
                one_of: [InvalidParamsError, InvalidRequestError, TaskNotFoundError, UnsupportedOperationError]
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                contextId: "{{start.contextId}}"
                status:
                  state: TASK_STATE_INPUT_REQUIRED

      - id: CORE-MULTI-504
        name: A task paired with the wrong context is refused over gRPC and REST
        description: A2A does not say which error, so any that blames the request passes.
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.mismatch-refused"]
        transport: [grpc, rest]
        requires_behaviors: [tck-multi-turn, tck-complete-task]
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
                  - text: done
            expect:
              status: {gte: 400, lte: 499}
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                contextId: "{{start.contextId}}"
                status:
                  state: TASK_STATE_INPUT_REQUIRED

      - id: CORE-MULTI-505
        name: A stream pairs no task with the wrong context
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.mismatch-refused"]
        requires_behaviors: [tck-multi-turn, tck-complete-task]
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
                  - text: done
            expect_error:
              error_type: {not: InternalError}
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_INPUT_REQUIRED

      - id: CORE-MULTI-506
        name: A message that names task and context goes to that task
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.task-id-continues"]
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
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                contextId: "{{start.contextId}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
                  status:
                    state: TASK_STATE_COMPLETED
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                totalSize: 1

      - id: CORE-AUTHREQ-501
        name: A task that needs authorization stops and explains why
        spec_ref: "specification.md#761-in-task-authorization-agent-responsibilities"
        level: must
        tags: ["req:in-task-auth.uses-task", "req:in-task-auth.state", "req:in-task-auth.explained"]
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
                  id: {type: string, not: ""}
                  status:
                    state: TASK_STATE_AUTH_REQUIRED
                    message:
                      role: ROLE_AGENT
                      parts: {count_gte: 1}
            capture:
              taskId: task.id
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_AUTH_REQUIRED

      - id: CORE-AUTHREQ-502
        name: A task that awaits authorization takes a message
        spec_ref: "specification.md#761-in-task-authorization-agent-responsibilities"
        level: should
        tags: ["req:in-task-auth.takes-messages"]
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
              body:
                task:
                  id: "{{start.taskId}}"

      - id: CORE-MULTI-507
        name: A question that a stream asks can be answered at once
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.input-resumes"]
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
          - id: more
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect_stream:
              final_event:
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
                  id: "{{start.taskId}}"
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-MULTI-508
        name: A question that polling finds can be answered at once
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.input-resumes", "req:turn.task-id-continues"]
        requires_behaviors: [tck-multi-turn]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-multi-turn
              configuration:
                returnImmediately: true
            expect:
              body:
                task:
                  id: {type: string, not: ""}
            capture:
              taskId: task.id
          - id: asked
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_INPUT_REQUIRED
            repeat:
              until: "status.state == TASK_STATE_INPUT_REQUIRED"
              max_attempts: 500
              delay_ms: 20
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
                  id: "{{start.taskId}}"
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-MULTI-509
        name: A stream that answers a question at once runs to the outcome
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.input-resumes", "req:stream.closes-at-terminal"]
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
          - id: finish
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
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
                status:
                  state: TASK_STATE_COMPLETED

      - id: CORE-MULTI-510
        name: The reply to an answer is of the new turn, not of the one before
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.input-resumes"]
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
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED

      - id: CORE-CTX-511
        name: A reference to a task that does not exist does not fail inside
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:error.fits-cause"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                referenceTaskIds: ["00000000-0000-4000-8000-000000000501"]
                parts:
                  - text: tck-complete-task
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: TASK_STATE_COMPLETED
                    - error:
                        code: {not: {one_of: [-32603, 500]}}
                    - {type: "null"}

      - id: CORE-MULTI-511
        name: Each event of a stream has the context inferred from the task
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.context-inferred"]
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
          - id: finish
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
            expect_stream:
              min_count: 1
              each_event:
                contextId: "{{start.contextId}}"

      - id: CORE-MULTI-512
        name: The status message of a later turn names no other context
        spec_ref: "specification.md#343-multi-turn-conversation-patterns"
        level: must
        tags: ["req:turn.context-inferred"]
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
                  contextId: "{{start.contextId}}"
                  status:
                    message:
                      any_of:
                        - absent: true
                        - contextId:
                            any_of:
                              - absent: true
                              - one_of: ["", "{{start.contextId}}"]
