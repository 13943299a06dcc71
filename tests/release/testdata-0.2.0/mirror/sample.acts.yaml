acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: sample
    name: Sample
    tests:
      - id: CORE-GET-901
        name: An unknown task is not found
        spec_ref: "specification.md#313-get-task"
        level: must
        steps:
          - id: get
            operation: get_task
            params:
              id: no-such-task
            expect_error:
              error_type: TaskNotFoundError

      - id: VER-NEG-901
        name: An unknown minor version is refused
        spec_ref: "specification.md#362-server-responsibilities"
        level: should
        steps:
          - id: get
            operation: get_task
            a2a_version: "1.99"
            params:
              id: no-such-task
            expect_error:
              error_type: VersionNotSupportedError

      - id: CORE-LIST-901
        name: A list is counted
        spec_ref: "specification.md#314-list-tasks"
        level: may
        min_spec_version: "1.7"
        steps:
          - id: list
            operation: list_tasks
            delay_ms: 1
            params:
              limit: 1
            expect:
              body:
                totalSize: {gte: 0}
