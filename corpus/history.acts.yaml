acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: history
    name: History and round trips
    description: >-
      What a task remembers of its messages. An agent chooses what it keeps, so each test passes
      on one that keeps nothing, unless its level is may.
    tests:
      - id: CORE-HIST-501
        name: GetTask returns no more history than was asked for
        description: The rule is in the description of historyLength in the request table.
        spec_ref: "specification.md#313-get-task"
        level: must
        tags: ["req:get.history-capped"]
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
        tags: ["req:get.history-capped"]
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
        tags: ["req:history.zero-omits"]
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
        tags: ["req:history.most-recent"]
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
        tags: ["req:send.history-capped"]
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
        tags: ["req:send.history-capped"]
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
        tags: ["req:list.history-capped"]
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

      - id: CORE-HIST-508
        name: Reading a task with a history length does not shorten it for good
        spec_ref: "specification.md#331-idempotency"
        level: should
        tags: ["req:idempotency.reads", "req:history.unset-is-default"]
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
          - id: before
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: one
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 1
            expect:
              body:
                id: "{{start.taskId}}"
          - id: zero
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 0
            expect:
              body:
                id: "{{start.taskId}}"
          - id: after
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
            assertions:
              - source: "{{after.response}}"
                match: "{{before.response}}"

      - id: CORE-HIST-509
        name: Listing a task takes nothing from it
        spec_ref: "specification.md#331-idempotency"
        level: should
        tags: ["req:idempotency.reads"]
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
              contextId: task.contextId
          - id: before
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              historyLength: 0
            expect:
              body:
                totalSize: 1
          - id: after
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
            assertions:
              - source: "{{after.response}}"
                match: "{{before.response}}"

      - id: CORE-HIST-510
        name: Sending with a history length does not shorten the history for good
        description: An agent that keeps just one message looks the same, so this is a may.
        spec_ref: "specification.md#324-history-length-semantics"
        level: may
        tags: ["req:history.unset-is-default"]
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
              historyLength: 50
            expect:
              body:
                history:
                  any_of:
                    - {absent: true}
                    - {count: 0}
                    - {count_gte: 2}

      - id: CORE-HIST-511
        name: A stream returns no more history than was asked for
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.history-capped"]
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
                historyLength: 0
            expect_stream:
              events:
                - task:
                    history:
                      any_of:
                        - {absent: true}
                        - {count_lte: 0}

      - id: CORE-HIST-512
        name: ListTasks with a history length of zero returns no messages
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.history-capped"]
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
              contextId: task.contextId
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              historyLength: 0
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    history:
                      any_of:
                        - {absent: true}
                        - {count_lte: 0}

      - id: CORE-HIST-513
        name: A history length beyond the history is no error
        spec_ref: "specification.md#324-history-length-semantics"
        level: should
        tags: ["req:history.most-recent"]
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
              historyLength: 50
            expect:
              body:
                id: "{{start.taskId}}"

      - id: CORE-HIST-514
        name: The history keeps the messages of every turn
        description: An agent chooses which messages it keeps.
        spec_ref: "specification.md#411-task"
        level: may
        tags: ["req:task.own-history"]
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
            expect:
              body:
                history:
                  all_of:
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: tck-multi-turn
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: one more thing
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: done

      - id: CORE-HIST-515
        name: The history holds a message once, and in order
        description: >-
          Each pattern is a repeat or a swap, with or without messages of the agent in between.
        spec_ref: "specification.md#414-message"
        level: should
        tags: ["req:message.id-unique", "req:history.most-recent"]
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                history:
                  not:
                    any_of:
                      - - parts:
                            - text: tck-multi-turn
                        - parts:
                            - text: tck-multi-turn
                      - - parts:
                            - text: tck-multi-turn
                        - {exists: true}
                        - parts:
                            - text: tck-multi-turn
                      - - {exists: true}
                        - parts:
                            - text: one more thing
                        - parts:
                            - text: one more thing
                      - - {exists: true}
                        - {exists: true}
                        - parts:
                            - text: one more thing
                        - parts:
                            - text: one more thing
                      - - {exists: true}
                        - {exists: true}
                        - {exists: true}
                        - parts:
                            - text: one more thing
                        - parts:
                            - text: one more thing
                      - - parts:
                            - text: one more thing
                        - parts:
                            - text: tck-multi-turn
                      - - parts:
                            - text: one more thing
                        - {exists: true}
                        - parts:
                            - text: tck-multi-turn
                      - - {exists: true}
                        - parts:
                            - text: one more thing
                        - parts:
                            - text: tck-multi-turn
                      - - {exists: true}
                        - parts:
                            - text: one more thing
                        - {exists: true}
                        - parts:
                            - text: tck-multi-turn
                      - - {exists: true}
                        - parts:
                            - text: one more thing
                        - {exists: true}
                        - {exists: true}
                        - parts:
                            - text: tck-multi-turn

      - id: CORE-HIST-516
        name: A new task does not get the history of an earlier one
        spec_ref: "specification.md#411-task"
        level: should
        tags: ["req:task.own-history"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task first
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
                  - text: tck-complete-task second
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
                id: "{{second.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: "history[*]"
                  match:
                    parts:
                      - text: tck-complete-task first

      - id: CORE-HIST-517
        name: A refused message is not added to the history
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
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
                id: "{{start.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: "history[*]"
                  match:
                    parts:
                      - text: one more thing

      - id: CORE-HIST-518
        name: The messages in a history name no other task or context
        spec_ref: "specification.md#411-task"
        level: should
        tags: ["req:task.own-history", "req:task.keeps-context"]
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
                history:
                  any_of:
                    - {absent: true}
                    - items:
                        taskId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.taskId}}"]}
                        contextId:
                          any_of:
                            - {absent: true}
                            - {one_of: ["", "{{start.contextId}}"]}

      - id: DM-TRIP-501
        name: Metadata may hold any JSON
        spec_ref: "specification.md#325-metadata"
        level: must
        tags: ["req:metadata.any-json"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                    metadata:
                      camelCase: a
                      snake_case: b
                      nothing: null
                      empty: {}
                      disabled: false
                      zero: 0
                      blank: ""
                      list:
                        - 1
                        - two
                        - three: 3.5
                metadata:
                  camelCase: a
                  snake_case: b
                  nothing: null
                  empty: {}
                  disabled: false
                  zero: 0
                  blank: ""
                  list:
                    - 1
                    - two
                    - three: 3.5
              metadata:
                camelCase: a
                snake_case: b
                nothing: null
                empty: {}
                disabled: false
                zero: 0
                blank: ""
                list:
                  - 1
                  - two
                  - three: 3.5
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: DM-TRIP-502
        name: Metadata comes back as it was sent
        spec_ref: "specification.md#325-metadata"
        level: should
        tags: ["req:metadata.any-json"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                    metadata:
                      page: 1
                metadata:
                  camelCase: a
                  snake_case: b
                  nothing: null
                  empty: {}
                  disabled: false
                  zero: 0
                  blank: ""
                  list:
                    - 1
                    - two
                    - three: 3.5
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          any_of:
                            - role: ROLE_AGENT
                            - metadata:
                                camelCase: a
                                snake_case: b
                                nothing: {type: "null"}
                                empty: {type: object}
                                disabled: false
                                zero: 0
                                blank: ""
                                list:
                                  - 1
                                  - two
                                  - three: 3.5
                              parts:
                                - metadata:
                                    page: 1

      - id: DM-TRIP-503
        name: A message keeps its id, references and extensions
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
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
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-complete-task
                messageId: "acts-after-{{start.taskId}}"
                referenceTaskIds: ["{{start.taskId}}"]
                extensions: ["urn:example:acts:note:v1"]
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          any_of:
                            - role: ROLE_AGENT
                            - messageId: "acts-after-{{start.taskId}}"
                              referenceTaskIds: ["{{start.taskId}}"]
                              extensions: ["urn:example:acts:note:v1"]

      - id: DM-TRIP-504
        name: A file keeps its bytes, name and media type
        description: The agent may refuse this kind of part.
        spec_ref: "specification.md#416-part"
        level: should
        tags: ["req:part.raw-base64", "req:data.same-model"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - raw: YWN0cyBmaWxl
                    filename: acts.txt
                    mediaType: text/plain
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: TASK_STATE_COMPLETED
                        history:
                          any_of:
                            - {absent: true}
                            - items:
                                any_of:
                                  - role: ROLE_AGENT
                                  - parts:
                                      - {exists: true}
                                      - raw: YWN0cyBmaWxl
                                        filename: acts.txt
                                        mediaType: text/plain
                    - error:
                        any_of:
                          - code: -32005
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: CONTENT_TYPE_NOT_SUPPORTED
                    - {type: "null"}

      - id: DM-TRIP-505
        name: A data part may hold any JSON value
        description: The agent may refuse this kind of part.
        spec_ref: "specification.md#416-part"
        level: should
        tags: ["req:part.data-any-json"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - data:
                      snake_case:
                        camelCase: [1, false]
                    mediaType: application/json
                  - data: [1, two]
                    mediaType: application/json
                  - data: three
                    mediaType: application/json
                  - data: 0
                    mediaType: application/json
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: TASK_STATE_COMPLETED
                        history:
                          any_of:
                            - {absent: true}
                            - items:
                                any_of:
                                  - role: ROLE_AGENT
                                  - parts:
                                      - {exists: true}
                                      - data:
                                          snake_case:
                                            camelCase: [1, false]
                                      - data: [1, two]
                                      - data: three
                                      - data: 0
                    - error:
                        any_of:
                          - code: -32005
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: CONTENT_TYPE_NOT_SUPPORTED
                    - {type: "null"}

      - id: DM-TRIP-506
        name: Text outside ASCII survives on every binding
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: must
        tags: ["req:json.utf-8"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: "tck-complete-task Grüße, 世界 🌍"
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          any_of:
                            - role: ROLE_AGENT
                            - parts:
                                - text: {contains: "Grüße, 世界 🌍"}

      - id: DM-TRIP-507
        name: Markup, quotes and line ends in text stay as they are
        spec_ref: "specification.md#1411-applicationa2ajson"
        level: should
        tags: ["req:json.utf-8"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: "tck-complete-task <b>1 & \"2\"</b>\nGrüße \\n"
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          any_of:
                            - role: ROLE_AGENT
                            - parts:
                                - text: "tck-complete-task <b>1 & \"2\"</b>\nGrüße \\n"

      - id: DM-TRIP-508
        name: Empty text and a null are content too
        description: The agent may refuse this kind of part.
        spec_ref: "specification.md#416-part"
        level: should
        tags: ["req:part.one-content", "req:part.data-any-json"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - text: ""
                  - data: null
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        status:
                          state: TASK_STATE_COMPLETED
                        history:
                          any_of:
                            - {absent: true}
                            - items:
                                any_of:
                                  - role: ROLE_AGENT
                                  - parts:
                                      - {exists: true}
                                      - text: ""
                                      - data: {type: "null"}
                    - error:
                        any_of:
                          - code: -32005
                          - details:
                              type: array
                              not:
                                items:
                                  not:
                                    reason: CONTENT_TYPE_NOT_SUPPORTED
                    - {type: "null"}

      - id: DM-TRIP-509
        name: A linked file keeps its URL, name and media type
        description: The agent may refuse this kind of part, or a host that does not exist.
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-complete-task
                  - url: "https://files.invalid/a%20b.txt?v=1&w=2"
                    filename: a b.txt
                    mediaType: text/plain
            expect:
              status: {lt: 500}
            assertions:
              - source: "{{send.response}}"
                match:
                  any_of:
                    - task:
                        history:
                          any_of:
                            - {absent: true}
                            - items:
                                any_of:
                                  - role: ROLE_AGENT
                                  - parts:
                                      - {exists: true}
                                      - url: "https://files.invalid/a%20b.txt?v=1&w=2"
                                        filename: a b.txt
                                        mediaType: text/plain
                        id: {type: string, not: ""}
                    - error:
                        code: {one_of: [-32005, -32602, 400]}
                    - {type: "null"}

      - id: CORE-HIST-519
        name: A streamed message, and a cancellation, leave the history whole
        spec_ref: "specification.md#411-task"
        level: may
        tags: ["req:task.own-history"]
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
              body:
                history:
                  all_of:
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: tck-multi-turn
                    - type: array
                      not:
                        items:
                          not:
                            parts:
                              - text: one more thing

      - id: CORE-HIST-520
        name: A non-blocking send returns no more history than was asked for
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.history-capped"]
        requires_behaviors: [tck-long-running, tck-multi-turn]
        steps:
          - id: new
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-long-running
              configuration:
                returnImmediately: true
                historyLength: 0
            expect:
              body:
                task:
                  id:
                    type: string
                  history:
                    any_of:
                      - absent: true
                      - count_lte: 0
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
                returnImmediately: true
                historyLength: 1
            expect:
              body:
                task:
                  id: "{{start.taskId}}"
                  history:
                    any_of:
                      - absent: true
                      - count_lte: 1

      - id: CORE-HIST-521
        name: The stream of a later turn returns no more history than was asked for
        spec_ref: "specification.md#322-sendmessageconfiguration"
        level: must
        tags: ["req:send.history-capped"]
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
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{start.taskId}}"
                parts:
                  - text: done
              configuration:
                historyLength: 1
            expect_stream:
              events:
                - task:
                    id: "{{start.taskId}}"
                    history:
                      any_of:
                        - absent: true
                        - count_lte: 1

      - id: CORE-HIST-522
        name: A message in the wrong context is not added to the history
        description: A2A does not say which error refuses it.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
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
            expect:
              status:
                lt: 500
            expect_error:
              error_type:
                not: InternalError
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: history[*]
                  match:
                    parts:
                      - text: one more thing

      - id: CORE-HIST-523
        name: A streamed message in the wrong context is not added to the history
        description: A2A does not say which error refuses it.
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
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
                  - text: one more thing
            expect_error:
              error_type:
                not: InternalError
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: history[*]
                  match:
                    parts:
                      - text: one more thing

      - id: CORE-HIST-524
        name: A streamed message to a finished task is not added to the history
        spec_ref: "specification.md#332-error-handling"
        level: should
        tags: ["req:validation.parameters"]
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
            assertions:
              - source: "{{get.response}}"
                none:
                  path: history[*]
                  match:
                    parts:
                      - text: one more thing
