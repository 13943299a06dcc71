acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: client-parsing
    name: Client parsing
    description: >-
      Whether the client of an SDK can read a reply. The behaviour tck-client-parse is not
      standard, so these run only on an agent whose card lists it as a skill.
    tests:
      - id: CLIENT-PARSE-501
        name: A client reads every kind of part
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        tags: ["req:data.same-model"]
        preconditions:
          skills:
            - id: tck-client-parse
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
        tags: ["req:data.same-model"]
        preconditions:
          skills:
            - id: tck-client-parse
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
        tags: ["req:data.unknown-fields-ignored"]
        preconditions:
          skills:
            - id: tck-client-parse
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
