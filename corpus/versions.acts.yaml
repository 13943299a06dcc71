acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: versions
    name: Versions and extensions
    description: The A2A-Version and A2A-Extensions service parameters.
    tests:
      - id: VER-NEG-504
        name: A patch number plays no part in choosing the version
        spec_ref: "specification.md#36-versioning"
        level: must
        tags: ["req:version.patch-ignored"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: list
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: "1.0.99"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                result:
                  tasks: {type: array}

      - id: VER-NEG-505
        name: A JSON-RPC call with no version is read as 0.3
        description: >-
          Either the agent does not serve 0.3, or it does and finds no method of this name there.
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.empty-is-0-3"]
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
            expect_error:
              error_type: {one_of: [VersionNotSupportedError, MethodNotFoundError]}

      - id: VER-NEG-506
        name: A REST call with no version is read as 0.3
        description: >-
          Either the agent does not serve 0.3, or it does and finds no such route or body there.
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.empty-is-0-3"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: send
            raw:
              method: POST
              path: "/message:send"
              headers:
                Content-Type: application/a2a+json
              body:
                message:
                  messageId: "{{$uuid}}"
                  role: ROLE_USER
                  parts:
                    - text: Hello
            expect:
              status: {one_of: [400, 404]}

      - id: VER-NEG-507
        name: The version can be given in the query
        description: >-
          Section 3.6.1 lets a client request its version this way, and says nothing of the server.
        spec_ref: "specification.md#362-server-responsibilities"
        level: may
        tags: ["req:rest.parameters-in-url"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: list
            raw:
              method: GET
              path: "/tasks?pageSize=1&A2A-Version={{specVersion}}"
              headers:
                Accept: "application/a2a+json, application/json"
            expect:
              status: 200
              body:
                tasks: {type: array}

      - id: VER-NEG-508
        name: A patch number plays no part in choosing the version over REST
        spec_ref: "specification.md#36-versioning"
        level: must
        tags: ["req:version.patch-ignored"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: list
            raw:
              method: GET
              path: "/tasks?pageSize=1"
              headers:
                A2A-Version: "1.0.99"
            expect:
              status: 200
              body:
                tasks: {type: array}

      - id: VER-NEG-513
        name: An empty version is read as 0.3, and a senseless one is refused
        spec_ref: "specification.md#362-server-responsibilities"
        level: must
        tags: ["req:version.empty-is-0-3", "req:version.unsupported-refused"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: empty
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: ""
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params: {}
            expect_error:
              error_type: {one_of: [VersionNotSupportedError, MethodNotFoundError]}
          - id: senseless
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                A2A-Version: latest-and-greatest
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params: {}
            expect_error:
              error_type: VersionNotSupportedError

      - id: VER-HDR-501
        name: JSON-RPC reads the version header in any case
        spec_ref: "specification.md#92-service-parameter-transmission"
        level: must
        tags: ["req:jsonrpc.parameters-in-headers", "req:parameters.names-ignore-case"]
        transport: [jsonrpc]
        preconditions:
          authentication: false
        steps:
          - id: list
            raw:
              method: POST
              path: /
              headers:
                Content-Type: application/json
                a2a-version: "{{specVersion}}"
              body:
                jsonrpc: "2.0"
                id: 1
                method: ListTasks
                params:
                  pageSize: 1
            expect:
              body:
                result:
                  tasks: {type: array}

      - id: VER-HDR-502
        name: REST reads the version header in any case
        spec_ref: "specification.md#112-service-parameter-transmission"
        level: must
        tags: ["req:rest.parameters-in-headers", "req:parameters.names-ignore-case"]
        transport: [rest]
        preconditions:
          authentication: false
        steps:
          - id: list
            raw:
              method: GET
              path: "/tasks?pageSize=1"
              headers:
                a2a-version: "{{specVersion}}"
            expect:
              status: 200
              body:
                tasks: {type: array}

      - id: VER-EXT-501
        name: Extensions that the agent does not know are ignored
        spec_ref: "specification.md#463-extension-versioning-and-compatibility"
        level: should
        tags: ["req:extension.unsupported-ignored"]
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
                A2A-Extensions: "urn:example:acts:unknown:v1,urn:example:acts:unheard-of:v2"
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

      - id: VER-EXT-502
        name: Extensions that the agent does not know are ignored over REST
        spec_ref: "specification.md#463-extension-versioning-and-compatibility"
        level: should
        tags: ["req:extension.unsupported-ignored"]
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
                A2A-Extensions: "urn:example:acts:unknown:v1,urn:example:acts:unheard-of:v2"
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
