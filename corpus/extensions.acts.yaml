acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: extensions
    name: Required extensions
    description: >-
      These run on an agent whose card requires the extension that they name. A precondition
      cannot ask for just any required extension.
    tests:
      - id: VER-EXT-503
        name: A message without the required extension is refused
        spec_ref: "specification.md#334-capability-validation"
        level: must
        tags: ["req:capability.required-extension-refused", "req:error.extension-required-codes"]
        preconditions:
          capabilities:
            streaming: true
          extensions: ["urn:example:acts:required:v1"]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect:
              status: {one_of: [200, 400]}
            expect_error:
              error_type: ExtensionSupportRequiredError
          - id: stream
            operation: send_streaming_message
            params:
              message:
                role: ROLE_USER
                parts:
                  - text: Hello
            expect_error:
              error_type: ExtensionSupportRequiredError

      - id: VER-EXT-504
        name: JSON-RPC finds the required extension in a list
        spec_ref: "specification.md#92-service-parameter-transmission"
        level: must
        tags: ["req:jsonrpc.parameters-in-headers"]
        transport: [jsonrpc]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
          extensions: ["urn:example:acts:required:v1"]
        steps:
          - id: send
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                A2A-Extensions: "urn:example:acts:unknown:v1, urn:example:acts:required:v1"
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
            expect:
              body:
                result:
                  task:
                    status:
                      state: TASK_STATE_COMPLETED

      - id: VER-EXT-505
        name: REST finds the required extension in a list
        spec_ref: "specification.md#112-service-parameter-transmission"
        level: must
        tags: ["req:rest.parameters-in-headers"]
        transport: [rest]
        requires_behaviors: [tck-complete-task]
        preconditions:
          authentication: false
          extensions: ["urn:example:acts:required:v1"]
        steps:
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                A2A-Extensions: "urn:example:acts:unknown:v1, urn:example:acts:required:v1"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: tck-complete-task
            expect:
              body:
                task:
                  status:
                    state: TASK_STATE_COMPLETED

      - id: VER-EXT-506
        name: Another version of the required extension is refused over JSON-RPC
        spec_ref: "specification.md#463-extension-versioning-and-compatibility"
        level: must
        tags: ["req:extension.required-version-refused", "req:extension.no-fallback"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
          extensions: ["urn:example:acts:required:v1"]
        steps:
          - id: send
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "{{specVersion}}"
                A2A-Extensions: "urn:example:acts:required:v2"
              body:
                jsonrpc: "2.0"
                id: 1
                method: SendMessage
                params:
                  message:
                    messageId: "{{$uuid}}"
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect:
              body:
                error:
                  code: {type: number}

      - id: VER-EXT-507
        name: Another version of the required extension is refused over REST
        spec_ref: "specification.md#463-extension-versioning-and-compatibility"
        level: must
        tags: ["req:extension.required-version-refused", "req:extension.no-fallback"]
        transport: [rest]
        preconditions:
          authentication: false
          extensions: ["urn:example:acts:required:v1"]
        steps:
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
                A2A-Version: "{{specVersion}}"
                A2A-Extensions: "urn:example:acts:required:v2"
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: 400
