acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: list-tasks
    name: Listing tasks
    description: Filters, order and pages. Each test lists only a context that it started.
    tests:
      - id: CORE-LIST-501
        name: A list has its tasks, sizes and an empty token on the last page
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags:
          - "req:list.next-token-present"
          - "req:list.last-token-empty"
          - "req:list.holds-matches"
          - "req:list.reports-total"
          - "req:list.reports-page-size"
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
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - id: "{{start.taskId}}"
                    status:
                      state: TASK_STATE_COMPLETED
                nextPageToken: ""
                pageSize: {gte: 1, lte: 100}
                totalSize: 1

      - id: CORE-LIST-502
        name: A list with no match still has every required field
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.next-token-present", "req:list.status-filter"]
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
              status: TASK_STATE_REJECTED
            expect:
              body:
                tasks: {count: 0}
                nextPageToken: ""
                pageSize: {type: number}
                totalSize: 0

      - id: CORE-LIST-503
        name: The context filter leaves out other contexts
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.context-filter"]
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
          - id: elsewhere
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
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: "{{start.taskId}}"
                    contextId: "{{start.contextId}}"

      - id: CORE-LIST-504
        name: The status filter leaves out other states
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.status-filter"]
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              status: TASK_STATE_INPUT_REQUIRED
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: "{{start.taskId}}"
                    status:
                      state: TASK_STATE_INPUT_REQUIRED

      - id: CORE-LIST-505
        name: Artifacts are left out by default
        description: An empty array or a null is not enough.
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.artifacts-omitted"]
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
              contextId: task.contextId
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    artifacts: {absent: true}

      - id: CORE-LIST-506
        name: Artifacts are left out when includeArtifacts is false
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.artifacts-omitted", "req:rest.query-values"]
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
              contextId: task.contextId
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              includeArtifacts: false
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    artifacts: {absent: true}

      - id: CORE-LIST-507
        name: Artifacts are included on request
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.artifacts-included"]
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
              contextId: task.contextId
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              includeArtifacts: true
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    artifacts: {count_gte: 1}

      - id: CORE-LIST-508
        name: Newer tasks come first
        description: The pause separates timestamps that have only whole seconds.
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.newest-first"]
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
          - id: second
            delay_ms: 1100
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
                  status:
                    state: TASK_STATE_COMPLETED
            capture:
              taskId: task.id
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - id: "{{second.taskId}}"
                totalSize: 2

      - id: CORE-LIST-509
        name: Tasks are ordered by their last update, not by their creation
        description: The pause separates timestamps that have only whole seconds.
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.newest-first"]
        requires_behaviors: [tck-complete-task, tck-multi-turn]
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
          - id: middle
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: task.id
          - id: last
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: finish
            delay_ms: 1100
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{middle.taskId}}"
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
            expect:
              body:
                tasks:
                  - id: "{{middle.taskId}}"
                totalSize: 3

      - id: CORE-LIST-510
        name: A page token leads to the rest of the list
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.cursor-pages", "req:list.page-size-capped"]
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
                nextPageToken: {type: string, not: ""}
                totalSize: 2
            capture:
              token: nextPageToken
              firstId: "tasks[0].id"
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.firstId}}"}
                    contextId: "{{start.contextId}}"
                nextPageToken: ""

      - id: CORE-LIST-511
        name: A task created between two pages does not shift the second
        description: A token that is only an offset would repeat the task from the first page.
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.cursor-pages"]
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
                nextPageToken: {type: string, not: ""}
            capture:
              token: nextPageToken
              firstId: "tasks[0].id"
          - id: third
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.firstId}}"}

      - id: CORE-LIST-512
        name: The timestamp filter is parsed and applied
        spec_ref: "specification.md#561-timestamps"
        level: must
        tags: ["req:time.parsed", "req:list.time-filter"]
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
          - id: past
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              statusTimestampAfter: "2001-02-03T04:05:06.789Z"
            expect:
              body:
                tasks: {count: 1}
          - id: future
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              statusTimestampAfter: "2201-02-03T04:05:06Z"
            expect:
              body:
                tasks: {count: 0}

      - id: CORE-LIST-513
        name: A list with no filter has tasks, and at most 50
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.holds-matches", "req:list.default-page-size"]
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
          - id: list
            operation: list_tasks
            params: {}
            expect:
              body:
                tasks:
                  count_gte: 1
                  count_lte: 50
                  items:
                    id: {type: string, not: ""}
                pageSize: {lte: 50}
                totalSize: {gte: 1}

      - id: CORE-LIST-514
        name: Three pages give three tasks, and the same total
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.reports-total", "req:list.cursor-pages"]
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: third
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
                  status:
                    state: TASK_STATE_COMPLETED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                totalSize: 3
                pageSize: 1
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}
                totalSize: 3
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: page3
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page2.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: {one_of: ["{{page1.id}}", "{{page2.id}}"]}}
                totalSize: 3
                nextPageToken: ""

      - id: CORE-LIST-515
        name: A context that has no tasks gives an empty list
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.context-filter"]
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
          - id: list
            operation: list_tasks
            params:
              contextId: "{{$uuid}}"
            expect:
              body:
                tasks: {count: 0}
                totalSize: 0
                nextPageToken: ""

      - id: CORE-LIST-516
        name: The status filter applies before paging, and to the present state
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.status-filter", "req:rest.query-values"]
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
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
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
                taskId: "{{second.taskId}}"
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
              status: TASK_STATE_INPUT_REQUIRED
              pageSize: 1
            expect:
              body:
                tasks:
                  - id: "{{start.taskId}}"
                totalSize: 1
                nextPageToken: ""

      - id: CORE-LIST-517
        name: A page size of 100 is taken
        spec_ref: "specification.md#314-list-tasks"
        level: must
        tags: ["req:list.page-size-max"]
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
              pageSize: 100
            expect:
              body:
                tasks: {count: 1}

      - id: CORE-LIST-518
        name: The timestamp filter includes its own moment
        description: It needs an agent that gives timestamps, which are optional.
        spec_ref: "specification.md#314-list-tasks"
        level: may
        tags: ["req:list.time-filter", "req:rest.query-encoded"]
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
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
            capture:
              time: status.timestamp
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              statusTimestampAfter: "{{get.time}}"
            expect:
              body:
                tasks: {count: 1}

      - id: CORE-LIST-519
        name: The unspecified state and an empty token are no filter
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.holds-matches"]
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
              status: TASK_STATE_UNSPECIFIED
              pageToken: ""
            expect:
              body:
                tasks: {count: 1}

      - id: CORE-LIST-520
        name: A list goes on after the last task of a page has been updated
        description: >-
          A2A asks for a cursor, for the sake of consistency, and does not say how long a token
          holds.
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.cursor-pages"]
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
              contextId: task.contextId
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: third
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: update
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{page2.id}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  id: "{{page2.id}}"
                  status:
                    state: TASK_STATE_COMPLETED
          - id: page3
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page2.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: {one_of: ["{{page1.id}}", "{{page2.id}}"]}}

      - id: CORE-LIST-521
        name: A list goes on after the last task of a page has left the filter
        description: >-
          A2A asks for a cursor, for the sake of consistency, and does not say how long a token
          holds.
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.cursor-pages"]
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
              contextId: task.contextId
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: third
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              status: TASK_STATE_INPUT_REQUIRED
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: update
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{page1.id}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  id: "{{page1.id}}"
                  status:
                    state: TASK_STATE_COMPLETED
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              status: TASK_STATE_INPUT_REQUIRED
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: page3
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              status: TASK_STATE_INPUT_REQUIRED
              pageSize: 1
              pageToken: "{{page2.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: {one_of: ["{{page1.id}}", "{{page2.id}}"]}}

      - id: CORE-LIST-522
        name: A page can be asked for again after its task has been updated
        description: >-
          The updated task moves to the front, and may be missed. The oldest is still to come.
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.cursor-pages"]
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
              contextId: task.contextId
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: third
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}
            capture:
              id: "tasks[0].id"
          - id: update
            operation: send_message
            params:
              message:
                role: ROLE_USER
                taskId: "{{page2.id}}"
                parts:
                  - text: done
            expect:
              body:
                task:
                  id: "{{page2.id}}"
                  status:
                    state: TASK_STATE_COMPLETED
          - id: again
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}

      - id: CORE-LIST-523
        name: A list goes on after the last task of a page has been canceled
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.cursor-pages"]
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
              contextId: task.contextId
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: third
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: cancel
            operation: cancel_task
            params:
              id: "{{page1.id}}"
            expect:
              body:
                id: "{{page1.id}}"
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: page3
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page2.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: {one_of: ["{{page1.id}}", "{{page2.id}}"]}}

      - id: CORE-LIST-524
        name: A task that moves to the front between two pages repeats no other
        spec_ref: "specification.md#314-list-tasks"
        level: should
        tags: ["req:list.cursor-pages"]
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
          - id: second
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: third
            operation: send_message
            params:
              message:
                role: ROLE_USER
                contextId: "{{start.contextId}}"
                parts:
                  - text: tck-multi-turn
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
          - id: page1
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
            expect:
              body:
                tasks: {count: 1}
            capture:
              token: nextPageToken
              id: "tasks[0].id"
          - id: update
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
          - id: page2
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
              pageSize: 1
              pageToken: "{{page1.token}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: {not: "{{page1.id}}"}

      - id: CORE-LIST-525
        name: A direct reply leaves no task to list
        spec_ref: "specification.md#311-send-message"
        level: may
        tags: ["req:send.returns-task-or-message", "req:list.holds-matches"]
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
              contextId: task.contextId
          - id: reply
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
                  role: ROLE_AGENT
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  count: 1
                  items:
                    id: "{{start.taskId}}"
