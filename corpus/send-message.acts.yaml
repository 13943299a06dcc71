acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: send-message
    name: Sending messages
    description: SendMessage, blocking and not, and the messages that an agent has to refuse.
    tests:
      - id: CORE-SEND-501
        name: A message is answered with either a task or a message
        description: Needs no scripted behaviour, so it suits any agent.
        spec_ref: "specification.md#311-send-message"
        level: must
        tags: [smoke, "req:send.returns-task-or-message", "req:rest.bodies-are-messages"]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: "Hello. What can you do?"
            expect:
              body:
                any_of:
                  - task:
                      id: {type: string, not: ""}
                      status:
                        state: {starts_with: TASK_STATE_, not: TASK_STATE_UNSPECIFIED}
                    message: {absent: true}
                  - message:
                      messageId: {type: string, not: ""}
                      role: ROLE_AGENT
                      parts: {count_gte: 1}
                    task: {absent: true}

      - id: CORE-SEND-502
        name: A direct reply is a message with no task
        spec_ref: "specification.md#311-send-message"
        level: must
        tags: ["req:send.returns-task-or-message", "req:message.agent-role"]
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
                  role: ROLE_AGENT
                  parts: {count_gte: 1}
                task: {absent: true}

      - id: CORE-SEND-503
        name: A completed task takes no more messages
        spec_ref: "specification.md#311-send-message"
        level: must
        tags: ["req:send.terminal-task-refused", "req:task.terminal-is-final"]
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
          - id: again
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: UnsupportedOperationError
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_COMPLETED

      - id: CORE-SEND-504
        name: A canceled task takes no more messages
        spec_ref: "specification.md#311-send-message"
        level: must
        tags: ["req:send.terminal-task-refused"]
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
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: {one_of: [UnsupportedOperationError, TaskNotFoundError]}

      - id: CORE-SEND-505
        name: A part of an unknown media type is refused
        spec_ref: "specification.md#134-general-security-best-practices"
        level: should
        tags: ["req:validation.media-types", "req:send.unsupported-media-refused"]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Please read the attachment.
                  - raw: "AAECAw=="
                    mediaType: application/x-acts-unheard-of
            expect_error:
              error_type: ContentTypeNotSupportedError

      - id: CORE-SEND-506
        name: A failed task takes no more messages
        spec_ref: "specification.md#311-send-message"
        level: must
        tags: ["req:send.terminal-task-refused"]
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
          - id: again
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: UnsupportedOperationError
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_FAILED

      - id: CORE-SEND-507
        name: A rejected task says so, and takes no more messages
        description: ACTS also lets an agent act this behaviour out with an error.
        spec_ref: "specification.md#311-send-message"
        level: may
        tags: ["req:send.terminal-task-refused", "req:data.same-model"]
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
          - id: again
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: one more thing
            expect_error:
              error_type: UnsupportedOperationError

      - id: CORE-EXEC-501
        name: A send waits for the task to finish by default
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.blocks-by-default"]
        requires_behaviors: [tck-long-running]
        steps:
          - id: send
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

      - id: CORE-EXEC-502
        name: A blocking send returns when the task needs input
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.blocks-by-default"]
        requires_behaviors: [tck-input-required]
        steps:
          - id: send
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

      - id: CORE-EXEC-503
        name: A blocking send returns the artifacts of the task
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags:
          - "req:send.blocking-reply-complete"
          - "req:data.required-present"
          - "req:artifact.has-parts"
        requires_behaviors: [tck-artifact-text]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-text
            expect:
              body:
                task:
                  artifacts:
                    count_gte: 1
                    items:
                      artifactId: {type: string, not: ""}
                      parts: {count_gte: 1}
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-EXEC-504
        name: A non-blocking send returns while the work goes on
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.returns-immediately"]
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
          - id: poll
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  state: TASK_STATE_COMPLETED
            repeat:
              until: "status.state == TASK_STATE_COMPLETED"
              max_attempts: 100
              delay_ms: 300

      - id: CORE-EXEC-505
        name: A send waits when its configuration does not ask otherwise
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.blocks-by-default"]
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
                returnImmediately: false
                historyLength: 5
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CORE-EXEC-506
        name: A task that fails is a result, not an error
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.blocks-by-default"]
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                status:
                  state: TASK_STATE_FAILED

      - id: CORE-EXEC-507
        name: A non-blocking send can still get a direct reply
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.return-immediately-limited"]
        requires_behaviors: [tck-message-response]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-message-response
              configuration:
                returnImmediately: true
            expect:
              body:
                message:
                  role: ROLE_AGENT

      - id: CORE-EXEC-508
        name: A non-blocking send can continue a task
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.returns-immediately", "req:turn.input-resumes"]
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
              configuration:
                returnImmediately: true
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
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
              max_attempts: 50
              delay_ms: 200
