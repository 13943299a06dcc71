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
        tags: [smoke]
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
                  state: TASK_STATE_CANCELED

      - id: CORE-SEND-505
        name: A part of an unknown media type is refused
        spec_ref: "specification.md#134-general-security-best-practices"
        level: should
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

      - id: CORE-EXEC-501
        name: A send waits for the task to finish by default
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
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
              max_attempts: 30
              delay_ms: 300
