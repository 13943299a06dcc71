acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: data-model
    name: Data model
    description: >-
      The shape of tasks, messages, artifacts and parts, how JSON spells them, and whether the
      client of an SDK can read them.
    tests:
      - id: DM-MSG-501
        name: A status message has an id, the role of the agent and parts
        spec_ref: "specification.md#414-message"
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
                    message:
                      messageId: {type: string, not: ""}
                      role: ROLE_AGENT
                      parts: {count_gte: 1}

      - id: DM-PART-501
        name: A data part holds a JSON value and no other content
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        requires_behaviors: [tck-artifact-data]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-data
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            assertions:
              - source: "{{send.response}}"
                any:
                  path: "task.artifacts[*].parts[*]"
                  match:
                    data: {exists: true}
                    text: {absent: true}
                    raw: {absent: true}
                    url: {absent: true}

      - id: DM-PART-502
        name: An inline file is base64 and holds no other content
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        requires_behaviors: [tck-artifact-file]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-file
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            assertions:
              - source: "{{send.response}}"
                any:
                  path: "task.artifacts[*].parts[*]"
                  match:
                    raw: {matches: "^[A-Za-z0-9+/_-]+={0,2}$"}
                    text: {absent: true}
                    url: {absent: true}
                    data: {absent: true}

      - id: DM-PART-503
        name: A linked file has a URL and no other content
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        requires_behaviors: [tck-artifact-file-url]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: tck-artifact-file-url
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED
            assertions:
              - source: "{{send.response}}"
                any:
                  path: "task.artifacts[*].parts[*]"
                  match:
                    url: {matches: "^[A-Za-z][A-Za-z0-9+.-]*:"}
                    text: {absent: true}
                    raw: {absent: true}
                    data: {absent: true}

      - id: DM-JSON-501
        name: Task fields are in camelCase
        spec_ref: "specification.md#55-json-field-naming-convention"
        level: must
        transport: [jsonrpc, rest]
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
                  context_id: {absent: true}
                  artifacts:
                    count_gte: 1
                    items:
                      artifactId: {type: string}
                      artifact_id: {absent: true}
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          messageId: {type: string}
                          message_id: {absent: true}

      - id: DM-JSON-502
        name: Card fields are in camelCase
        spec_ref: "specification.md#55-json-field-naming-convention"
        level: must
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  items:
                    protocolBinding: {type: string}
                    protocol_binding: {absent: true}
                supported_interfaces: {absent: true}
                default_input_modes: {absent: true}
                security_schemes: {absent: true}
                capabilities:
                  push_notifications: {absent: true}
                  extended_agent_card: {absent: true}

      - id: DM-JSON-503
        name: States and roles are written by their full names
        spec_ref: "specification.md#55-json-field-naming-convention"
        level: must
        transport: [jsonrpc, rest]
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
                    message:
                      any_of:
                        - {absent: true}
                        - role: ROLE_AGENT
                  history:
                    any_of:
                      - {absent: true}
                      - items:
                          role: {one_of: [ROLE_USER, ROLE_AGENT]}

      - id: DM-JSON-504
        name: Timestamps are ISO 8601 in UTC with a Z
        spec_ref: "specification.md#561-timestamps"
        level: must
        transport: [jsonrpc, rest]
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
                    timestamp:
                      any_of:
                        - {absent: true}
                        - matches: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?Z$"
            capture:
              taskId: task.id
          - id: get
            operation: get_task
            params:
              id: "{{start.taskId}}"
            expect:
              body:
                id: "{{start.taskId}}"
                status:
                  timestamp:
                    any_of:
                      - {absent: true}
                      - matches: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?Z$"

      - id: DM-JSON-505
        name: JSON-RPC ignores fields that it does not know
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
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
                    parts:
                      - text: tck-complete-task
                    actsFutureField: ignore me
                  actsFutureOption: true
            expect:
              body:
                result:
                  task:
                    status:
                      state: TASK_STATE_COMPLETED

      - id: DM-JSON-506
        name: REST ignores fields that it does not know
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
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
                  parts:
                    - text: tck-complete-task
                  actsFutureField: ignore me
                actsFutureOption: true
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: CLIENT-PARSE-501
        name: A client reads every kind of part
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        steps:
          - id: parse
            client_response:
              operation: send_message
              wire_payload:
                jsonrpc: "2.0"
                id: 1
                result:
                  task:
                    id: tide-1
                    contextId: harbour
                    status:
                      state: TASK_STATE_COMPLETED
                    artifacts:
                      - artifactId: table
                        parts:
                          - text: High tide is at noon.
                          - data:
                              heightCm: 412
                          - raw: "dGlkZXM="
                            filename: tides.txt
                            mediaType: text/plain
                          - url: "https://tides.example/chart.png"
            expect_parsed:
              task:
                id: tide-1
                status:
                  state: TASK_STATE_COMPLETED
                artifacts:
                  - artifactId: table
                    parts:
                      - text: High tide is at noon.
                      - data:
                          heightCm: 412
                      - raw: "dGlkZXM="
                        filename: tides.txt
                        mediaType: text/plain
                      - url: "https://tides.example/chart.png"

      - id: CLIENT-PARSE-502
        name: A client reads a direct reply as a message
        spec_ref: "specification.md#414-message"
        level: must
        steps:
          - id: parse
            client_response:
              operation: send_message
              wire_payload:
                jsonrpc: "2.0"
                id: 1
                result:
                  message:
                    messageId: reply-1
                    contextId: harbour
                    role: ROLE_AGENT
                    parts:
                      - text: "Which harbour?"
            expect_parsed:
              message:
                messageId: reply-1
                contextId: harbour
                role: ROLE_AGENT
                parts:
                  - text: "Which harbour?"
              task: {absent: true}

      - id: CLIENT-PARSE-503
        name: A client ignores fields that it does not know
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        steps:
          - id: parse
            client_response:
              operation: get_task
              wire_payload:
                jsonrpc: "2.0"
                id: 1
                result:
                  id: tide-3
                  status:
                    state: TASK_STATE_COMPLETED
                    moonPhase: waxing
                  actsFutureField: true
            expect_parsed:
              id: tide-3
              status:
                state: TASK_STATE_COMPLETED
