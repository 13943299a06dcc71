acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: data-model
    name: Data model
    description: >-
      The shape of tasks, messages, artifacts and parts, and how JSON spells them.
    tests:
      - id: DM-MSG-501
        name: A status message, if there is one, has an id, the role of the agent and parts
        spec_ref: "specification.md#414-message"
        level: must
        tags: ["req:message.agent-role"]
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
                        - messageId: {type: string, not: ""}
                          role: ROLE_AGENT
                          parts: {count_gte: 1}

      - id: DM-PART-501
        name: A data part holds a JSON value and no other content
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        tags: ["req:part.one-content"]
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
        tags: ["req:part.one-content", "req:part.raw-base64"]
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
        tags: ["req:part.one-content"]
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
        tags: ["req:json.camel-case"]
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
        tags: ["req:json.camel-case"]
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
        tags: ["req:json.enum-names"]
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
        tags: ["req:time.iso-utc", "req:time.z-only"]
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
        tags: ["req:data.unknown-fields-ignored"]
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
        tags: ["req:data.unknown-fields-ignored"]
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

      - id: DM-JSON-507
        name: A task has no nulls, and no fields that 1.0 does not define
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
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
                  artifacts: {not: {type: "null"}}
                  history: {not: {type: "null"}}
                  metadata: {not: {type: "null"}}
                  kind: {absent: true}
                  createdAt: {absent: true}
                  lastModified: {absent: true}
                  sessionId: {absent: true}
                  status:
                    state: TASK_STATE_INPUT_REQUIRED
                    timestamp: {not: {type: "null"}}
                    message:
                      not: {type: "null"}
                      kind: {absent: true}
                message: {absent: true}

      - id: DM-JSON-508
        name: Events spell timestamps and fields as replies do
        spec_ref: "specification.md#561-timestamps"
        level: must
        tags: ["req:time.z-only", "req:json.camel-case"]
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
                status:
                  timestamp:
                    any_of:
                      - {absent: true}
                      - {matches: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?Z$"}
                contextId: {type: string, not: ""}
                task_id: {absent: true}
                last_chunk: {absent: true}

      - id: DM-JSON-509
        name: A list spells timestamps and fields as a reply does
        spec_ref: "specification.md#561-timestamps"
        level: must
        tags: ["req:time.z-only", "req:json.camel-case"]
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
            capture:
              contextId: task.contextId
          - id: list
            operation: list_tasks
            params:
              contextId: "{{start.contextId}}"
            expect:
              body:
                tasks:
                  - contextId: "{{start.contextId}}"
                    status:
                      state: TASK_STATE_COMPLETED
                      timestamp:
                        any_of:
                          - {absent: true}
                          - {matches: "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?Z$"}

      - id: DM-JSON-510
        name: A request may use the other spellings that ProtoJSON reads
        description: "ProtoJSON also reads an enum's number, and a number in quotes."
        spec_ref: "specification.md#55-json-field-naming-convention"
        level: may
        tags: ["req:json.enum-names"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
        steps:
          - id: start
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
                    role: 1
                    parts:
                      - text: tck-complete-task
            expect:
              body:
                result:
                  task:
                    status:
                      state: TASK_STATE_COMPLETED
            capture:
              taskId: result.task.id
          - id: get
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetTask
                params:
                  id: "{{start.taskId}}"
                  historyLength: "1"
            expect:
              body:
                result:
                  id: "{{start.taskId}}"

      - id: DM-JSON-511
        name: An HTTP+JSON body may use the other spellings that ProtoJSON reads
        spec_ref: "specification.md#55-json-field-naming-convention"
        level: may
        tags: ["req:json.enum-names"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
        steps:
          - id: start
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: 1
                  parts:
                    - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: DM-JSON-512
        name: Every operation ignores fields that it does not know
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        tags: ["req:data.unknown-fields-ignored"]
        transport: [jsonrpc]
        requires_behaviors: [tck-multi-turn]
        preconditions:
          authentication: false
        steps:
          - id: start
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
                      - text: tck-multi-turn
                  configuration:
                    actsFutureField: true
                  actsFutureField: true
            expect:
              body:
                result:
                  task:
                    status:
                      state: TASK_STATE_INPUT_REQUIRED
            capture:
              taskId: result.task.id
          - id: get
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: GetTask
                params:
                  id: "{{start.taskId}}"
                  actsFutureField: true
            expect:
              body:
                result:
                  id: "{{start.taskId}}"
          - id: list
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params:
                  pageSize: 1
                  actsFutureField: true
            expect:
              body:
                result:
                  tasks: {type: array}
          - id: cancel
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: CancelTask
                params:
                  id: "{{start.taskId}}"
                  actsFutureField: true
            expect:
              body:
                result:
                  id: "{{start.taskId}}"
