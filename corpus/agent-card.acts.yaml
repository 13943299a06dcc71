acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: agent-card
    name: Agent Card
    description: Where the public card is found and what it holds.
    tests:
      - id: CARD-DISC-501
        name: The agent publishes a card
        spec_ref: "specification.md#81-purpose"
        level: must
        tags: [smoke]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              status: 200
              body:
                name: {type: string, not: ""}
                supportedInterfaces: {count_gte: 1}

      - id: CARD-DISC-502
        name: The well-known URI gives a card with every required field
        description: >-
          An empty description or skill list passes, because the example in section 8.4.1 has both.
        spec_ref: "specification.md#143-well-known-uri-registration"
        level: must
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                name: {type: string, not: ""}
                description: {type: string}
                version: {type: string, not: ""}
                supportedInterfaces: {count_gte: 1}
                capabilities: {type: object}
                defaultInputModes: {count_gte: 1}
                defaultOutputModes: {count_gte: 1}
                skills: {type: array}

      - id: CARD-IFACE-501
        name: Each interface gives its URL, binding and version
        spec_ref: "specification.md#446-agentinterface"
        level: must
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  count_gte: 1
                  items:
                    url: {type: string, not: ""}
                    protocolBinding: {type: string, not: ""}
                    protocolVersion: {type: string, not: ""}

      - id: CARD-IFACE-502
        name: An agent that serves JSONRPC declares it
        spec_ref: "specification.md#52-protocol-selection-and-negotiation"
        level: must
        transport: [jsonrpc]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              status: 200
            assertions:
              - source: "{{card.response}}"
                any:
                  path: "supportedInterfaces[*]"
                  match:
                    protocolBinding: JSONRPC

      - id: CARD-IFACE-503
        name: An agent that serves GRPC declares it
        spec_ref: "specification.md#52-protocol-selection-and-negotiation"
        level: must
        transport: [grpc]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              status: 200
            assertions:
              - source: "{{card.response}}"
                any:
                  path: "supportedInterfaces[*]"
                  match:
                    protocolBinding: GRPC

      - id: CARD-IFACE-504
        name: An agent that serves HTTP+JSON declares it
        spec_ref: "specification.md#52-protocol-selection-and-negotiation"
        level: must
        transport: [rest]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              status: 200
            assertions:
              - source: "{{card.response}}"
                any:
                  path: "supportedInterfaces[*]"
                  match:
                    protocolBinding: HTTP+JSON

      - id: CARD-IFACE-505
        name: The card declares the protocol version that is being served
        spec_ref: "specification.md#83-protocol-declaration-requirements"
        level: must
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              status: 200
          - id: declared
            assertion:
              source: "{{card.response}}"
              any:
                path: "supportedInterfaces[*]"
                match:
                  protocolVersion: {starts_with: "{{specVersion}}"}

      - id: CARD-IFACE-506
        name: An HTTP interface has an absolute HTTP URL
        spec_ref: "specification.md#831-supported-interfaces-declaration"
        level: must
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  count_gte: 1
                  items:
                    any_of:
                      - protocolBinding: {not: {one_of: [JSONRPC, HTTP+JSON]}}
                      - url: {matches: "^https?://[^/]"}

      - id: CARD-SKILL-501
        name: Each skill has an id, a name, a description and tags
        spec_ref: "specification.md#445-agentskill"
        level: must
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                skills:
                  items:
                    id: {type: string, not: ""}
                    name: {type: string, not: ""}
                    description: {type: string}
                    tags: {count_gte: 1}

      - id: CARD-CACHE-501
        name: The card says how long it may be cached
        spec_ref: "specification.md#861-server-requirements"
        level: should
        runner_requirements: [header_inspection]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              headers:
                Cache-Control: {matches: "max-age=[0-9]+"}
