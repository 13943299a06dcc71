# Uses each key of the schema, with no value at its default. It is not a sensible corpus.
acts_version: "1.0"
spec_version: "1.1"
spec_ref: the-whole-specification
metadata:
  title: Every key
  description: What a file can hold.
  authors: [Ada Author]
  license: Some-Licence
variables:
  greeting: hello there
suites:
  - id: every-key
    name: All the keys
    description: What a suite can hold.
    tags: [of-the-suite]
    tests:
      - id: KEY-CALL-001
        name: Operations
        description: What a test can hold.
        spec_ref: "specification.md#313-get-task"
        level: should
        min_spec_version: "1.1"
        max_spec_version: "1.10"
        tags: [of-the-test]
        origin: a bug report
        runner_requirements:
          - webhook_endpoint
          - concurrent_streams
          - stream_disconnect
          - auth_credentials
          - header_inspection
          - concurrent_requests
          - live_stream
        requires_behaviors: [tck-cancel]
        preconditions:
          capabilities:
            streaming: true
            pushNotifications: true
            extendedAgentCard: false
            extensions: [some]
            userArtifacts: true
          authentication: true
          skills: [{id: juggling}]
          transport: [rest, grpc]
          extensions: ["urn:example:extension"]
          protocol_versions: ["1.0"]
          description: The moon is full.
        steps:
          - id: send
            description: Start.
            delay_ms: 5
            operation: send_message
            background: true
            a2a_version: "1.0"
            params:
              message: {role: ROLE_USER, parts: [{text: "{{greeting}}"}]}
            min_duration_ms: 6
            max_duration_ms: 7000
            expect:
              status: 200
              headers: {Content-Type: {contains: json}}
              body:
                a: {type: string, starts_with: x, ends_with: y, matches: "x.*y"}
                b: {exists: true, gt: 1, gte: 2, lt: 9, lte: 8}
                c: {absent: true}
                d: {count: 3, count_gte: 1, count_lte: 4, items: {e: 1}}
                f: {one_of: [1, 2], not: 3}
                g: {all_of: [{h: 1}, {i: 2}], any_of: [{j: 1}, {k: 2}]}
            capture: {taskId: task.id}
            repeat:
              until: task.status.state == TASK_STATE_COMPLETED
              max_attempts: 4
              delay_ms: 20
              backoff: linear
            assertions:
              - {id: one, description: A match., source: "{{send.response}}", path: task.id, match: x}
              - {source: "{{send.response}}", any: {path: "a[*]", match: 1}}
              - {source: "{{send.response}}", all: {path: "a[*]", match: 2}}
              - {source: "{{send.response}}", path: task, none: {path: "a[*]", match: 3}}
          - id: refused
            operation: cancel_task
            expect_error:
              error_type: TaskNotFoundError
              message: {contains: gone}
              details: [{reason: TASK_NOT_FOUND}]
          - id: stream
            operation: subscribe_to_task
            expect_stream:
              timeout_ms: 9000
              min_count: 1
              max_count: 9
              ordering: [monotonic_state, monotonic_generation, contiguous_generation]
              stays_open_ms: 30
              events:
                - {description: Anywhere., match: any_position, task: {id: x}}
                - {index: 4, status_update: {taskId: x}}
              each_event: {contextId: c}
              final_event: {status: {state: TASK_STATE_COMPLETED}}
              streams:
                - description: The impatient one.
                  disconnect_after: 2
                - min_count: 2
                  max_count: 8
                  ordering: monotonic_state
                  stays_open_ms: 40
                  events: [{task: {id: y}}]
                  each_event: {contextId: d}
                  final_event: {taskId: z}
        assertions:
          - {source: "{{send.taskId}}", match: {type: string}}

      - id: KEY-OTHER-001
        name: The other kinds of step
        level: may
        transport: [rest]
        steps:
          - id: raw
            description: Written out.
            delay_ms: 8
            raw: {method: POST, path: /somewhere, headers: {X-Own: yes please}, body: {a: [1, 2]}}
            expect: {status: 202}
            expect_error: {error_type: {one_of: [InternalError, InvalidParamsError]}}
            capture: {first: a}
            expect_stream: {min_count: 3}
            assertions: [{source: "{{raw.first}}", match: 1}]
          - id: text
            raw: {method: PUT, path: /elsewhere, body_raw: not JSON}
          - id: parse
            description: Parsed.
            client_response: {operation: get_task, wire_payload: {result: {id: t}}}
            expect_parsed: {id: t}
            assertions: [{source: "{{parse.response}}", match: {id: u}}]
          - id: events
            client_response: {operation: send_live_message, wire_stream: [{result: {task: {id: v}}}]}
            expect_parsed: {events: [{task: {id: v}}]}
          - id: hook
            description: Delivered.
            delay_ms: 9
            expect_webhook:
              task_id: t
              min_count: 2
              token: secret
              headers: {Authorization: Bearer x}
              timeout_ms: 500
              events: [{task: {id: w}}]
              each_event: {taskId: t}
              final_event: {status: {state: TASK_STATE_FAILED}}
            assertions: [{source: "{{raw.first}}", match: 2}]
          - id: any
            description: Checked.
            assertion: {source: "{{raw.response}}", any: {path: "b[*]", match: 1}}
          - id: all
            assertion: {source: "{{raw.response}}", all: {path: "b[*]", match: 2}}
          - id: none
            assertion: {source: "{{raw.response}}", none: {path: "b[*]", match: 3}}
          - id: live
            description: Two ways.
            a2a_version: "1.1"
            live:
              open: {send_message: {message: {role: ROLE_USER}}}
              uplink:
                - id: more
                  description: Say more.
                  after_event: {task: {id: t}}
                  send_message: {message: {taskId: t}}
                  expect_ack: {taskId: t}
                - subscribe: {id: t, lastSeenGeneration: 2}
                - unrecognized: true
            capture: {taskId: task.id}
            expect_stream: {min_count: 4}
          - id: attach
            live:
              open: {subscribe: {id: u, lastSeenGeneration: 3}}
          - id: strange
            live:
              open: {unrecognized: true}
            expect_error: {error_type: UnsupportedOperationError}
