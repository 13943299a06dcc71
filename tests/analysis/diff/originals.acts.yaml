# Quick tests of every kind of step that `run` carries out, for edits.py to change.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: originals
    name: Originals
    tests:
      - id: CORE-GET-001
        name: A task is sent and read
        level: must
        steps:
          - id: send
            operation: send_message
            params: {message: {role: ROLE_USER, parts: [{text: tck-artifact-text}]}}
            expect:
              status: 200
              body: {task: {status: {state: TASK_STATE_COMPLETED}, contextId: {type: string}}}
            capture: {taskId: task.id, contextId: task.contextId}
          - id: get
            operation: get_task
            params: {id: "{{send.taskId}}"}
            repeat: {until: status.state == TASK_STATE_COMPLETED, max_attempts: 2, delay_ms: 1}
            expect:
              body: {id: "{{send.taskId}}", artifacts: {count_gte: 1, items: {artifactId: {exists: true}}}}
        assertions:
          - source: "{{get.response}}"
            any: {path: "artifacts[*].parts[*]", match: {text: {type: string}}}
      - id: CORE-ERR-001
        name: An unknown task
        level: must
        steps:
          - id: get
            operation: get_task
            params: {id: none}
            expect_error: {error_type: TaskNotFoundError, message: {type: string}}
      - id: STREAM-SSE-001
        name: A stream
        level: must
        steps:
          - id: stream
            operation: send_streaming_message
            params: {message: {role: ROLE_USER, parts: [{text: tck-stream-basic}]}}
            expect_stream:
              min_count: 2
              ordering: monotonic_state
              events:
                - {task: {id: {type: string}}}
                - {match: any_position, artifact_update: {exists: true}}
              each_event: {message: {absent: true}}
              final_event: {status_update: {status: {state: TASK_STATE_COMPLETED}}}
            capture: {taskId: task.id}
      - id: JSONRPC-SSE-001
        name: A raw stream
        level: must
        transport: [jsonrpc]
        steps:
          - id: stream
            raw:
              method: POST
              path: /
              headers: {A2A-Version: "1.0", Content-Type: application/json}
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendStreamingMessage
                params: {message: {messageId: "{{$uuid}}", role: ROLE_USER, parts: [{text: tck-complete-task}]}}
            expect: {status: 200, body: {id: 1, result: {task: {id: {type: string}}}}}
      - id: REST-ERR-001
        name: A raw error
        level: must
        transport: [rest]
        steps:
          - id: get
            raw: {method: GET, path: /tasks/none, headers: {A2A-Version: "1.0"}}
            expect:
              status: 404
              headers: {Content-Type: {contains: json}}
              body: {error: {code: 404, details: {count_gte: 1}}}
      - id: PUSH-DELIV-001
        name: A delivery
        level: must
        runner_requirements: [webhook_endpoint]
        steps:
          - id: send
            operation: send_message
            params:
              message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}
              configuration: {taskPushNotificationConfig: {url: "{{webhookUrl}}", token: secret}}
            capture: {taskId: task.id}
          - id: hook
            expect_webhook:
              task_id: "{{send.taskId}}"
              timeout_ms: 1000
              token: secret
              events: [{match: any_position, status: {state: TASK_STATE_COMPLETED}}]
      - id: CLIENT-PARSE-001
        name: A parsed task
        level: must
        steps:
          - id: parse
            client_response:
              operation: get_task
              wire_payload: {jsonrpc: "2.0", id: 1, result: {id: t, contextId: c, status: {state: TASK_STATE_WORKING}}}
            expect_parsed: {id: t, status: {state: TASK_STATE_WORKING}}
