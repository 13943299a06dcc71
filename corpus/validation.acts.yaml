acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: validation
    name: Invalid requests
    description: >-
      Requests that are wrong in one way. Only JSON-RPC has a name for this error, so gRPC and REST
      are judged by status.
    tests:
      - id: CORE-VALID-501
        name: A message with no parts is refused over JSON-RPC
        spec_ref: "specification.md#332-error-handling"
        level: must
        transport: [jsonrpc]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts: []
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-502
        name: A message with no parts is refused over gRPC and REST
        spec_ref: "specification.md#332-error-handling"
        level: must
        transport: [grpc, rest]
        steps:
          - id: send
            operation: send_message
            params:
              message:
                role: ROLE_USER
                parts: []
            expect:
              status: 400

      - id: CORE-VALID-503
        name: A page size above 100 is refused over JSON-RPC
        spec_ref: "specification.md#134-general-security-best-practices"
        level: must
        transport: [jsonrpc]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 101
            expect_error:
              error_type: InvalidParamsError

      - id: CORE-VALID-504
        name: A page size above 100 is refused over gRPC and REST
        spec_ref: "specification.md#134-general-security-best-practices"
        level: must
        transport: [grpc, rest]
        steps:
          - id: list
            operation: list_tasks
            params:
              pageSize: 101
            expect:
              status: 400

      - id: CORE-VALID-505
        name: A message with no id is refused
        spec_ref: "specification.md#57-field-presence-and-optionality"
        level: should
        transport: [jsonrpc]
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
                    role: ROLE_USER
                    parts:
                      - text: Hello
            expect_error:
              error_type: InvalidParamsError
