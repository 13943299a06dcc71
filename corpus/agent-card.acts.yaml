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
        tags: [smoke, "req:card.available", "req:card.well-known-path"]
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
        tags: ["req:card.well-known-is-card", "req:data.required-present"]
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

      - id: CARD-DISC-503
        name: The optional parts of the card are well formed
        spec_ref: "specification.md#143-well-known-uri-registration"
        level: must
        tags: ["req:card.well-known-is-card", "req:data.required-present"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                provider:
                  any_of:
                    - {absent: true}
                    - {type: "null"}
                    - organization: {type: string}
                      url: {type: string}
                capabilities:
                  streaming:
                    any_of:
                      - {absent: true}
                      - {type: "null"}
                      - {type: boolean}
                  pushNotifications:
                    any_of:
                      - {absent: true}
                      - {type: "null"}
                      - {type: boolean}
                  extendedAgentCard:
                    any_of:
                      - {absent: true}
                      - {type: "null"}
                      - {type: boolean}
                  extensions:
                    any_of:
                      - {absent: true}
                      - {type: "null"}
                      - items:
                          uri: {type: string}
                securitySchemes:
                  any_of:
                    - {absent: true}
                    - {type: "null"}
                    - {type: object}
                securityRequirements:
                  any_of:
                    - {absent: true}
                    - {type: "null"}
                    - {type: array}

      - id: CARD-IFACE-501
        name: Each interface gives its URL, binding and version
        spec_ref: "specification.md#446-agentinterface"
        level: must
        tags: ["req:card.interface-version", "req:data.required-present"]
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
        name: An agent that offers JSONRPC declares it by that name
        description: >-
          Under any other spelling the binding is as good as undeclared. The test runs on every
          binding, since a runner would not find the misspelt one.
        spec_ref: "specification.md#52-protocol-selection-and-negotiation"
        level: must
        tags: ["req:card.declares-all-bindings", "req:card.binding-names"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  items:
                    protocolBinding:
                      any_of:
                        - JSONRPC
                        - {not: {matches: "^([Jj][Ss][Oo][Nn][-_ ]?[Rr][Pp][Cc]([-_ /]?2([.]0)?)?)$"}}

      - id: CARD-IFACE-503
        name: An agent that offers GRPC declares it by that name
        description: >-
          Under any other spelling the binding is as good as undeclared. The test runs on every
          binding, since a runner would not find the misspelt one.
        spec_ref: "specification.md#52-protocol-selection-and-negotiation"
        level: must
        tags: ["req:card.declares-all-bindings", "req:card.binding-names"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  items:
                    protocolBinding:
                      any_of:
                        - GRPC
                        - {not: {matches: "^([Gg][Rr][Pp][Cc])$"}}

      - id: CARD-IFACE-504
        name: An agent that offers HTTP+JSON declares it by that name
        description: >-
          Under any other spelling the binding is as good as undeclared. The test runs on every
          binding, since a runner would not find the misspelt one.
        spec_ref: "specification.md#52-protocol-selection-and-negotiation"
        level: must
        tags: ["req:card.declares-all-bindings", "req:card.binding-names"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  items:
                    protocolBinding:
                      any_of:
                        - HTTP+JSON
                        - {not: {matches: "^([Rr][Ee][Ss][Tt]|[Hh][Tt][Tt][Pp]([-+_ /]?[Jj][Ss][Oo][Nn])?)$"}}

      - id: CARD-IFACE-505
        name: The card declares the protocol version that is being served
        spec_ref: "specification.md#83-protocol-declaration-requirements"
        level: must
        tags: ["req:card.interface-version"]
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
                    protocolVersion: {starts_with: "{{specVersion}}"}

      - id: CARD-IFACE-506
        name: An HTTP interface has an absolute HTTP URL
        spec_ref: "specification.md#831-supported-interfaces-declaration"
        level: must
        tags: ["req:card.interface-url"]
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

      - id: CARD-IFACE-507
        name: No interface is at the wildcard address
        description: A server listens on 0.0.0.0, but no client can reach it there.
        spec_ref: "specification.md#831-supported-interfaces-declaration"
        level: must
        tags: ["req:card.interfaces-accurate"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  items:
                    url: {not: {matches: "^([a-z]+://)?(0[.]0[.]0[.]0|\\[::\\])([:/]|$)"}}

      - id: CARD-IFACE-508
        name: Versions have a major and a minor number, and no patch
        spec_ref: "specification.md#36-versioning"
        level: should
        tags: ["req:version.no-patch"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                supportedInterfaces:
                  items:
                    protocolVersion: {matches: "^[0-9]+[.][0-9]+$"}

      - id: CARD-SKILL-501
        name: Each skill has an id, a name, a description and tags
        spec_ref: "specification.md#445-agentskill"
        level: must
        tags: ["req:data.required-arrays-filled", "req:data.required-present"]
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

      - id: CARD-SKILL-502
        name: No later skill has the id of the first
        description: An assertion cannot compare all pairs, so this looks at the first four.
        spec_ref: "specification.md#445-agentskill"
        level: should
        tags: ["req:card.skill-id-unique"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                skills: {count_gte: 1}
            capture:
              id: "skills[0].id"
            assertions:
              - source: "{{card.response}}"
                path: skills
                match:
                  not:
                    any_of:
                      - - {exists: true}
                        - id: "{{card.id}}"
                      - - {exists: true}
                        - {exists: true}
                        - id: "{{card.id}}"
                      - - {exists: true}
                        - {exists: true}
                        - {exists: true}
                        - id: "{{card.id}}"

      - id: CARD-CACHE-501
        name: The card says how long it may be cached
        spec_ref: "specification.md#861-server-requirements"
        level: should
        tags: ["req:card.cache-control"]
        runner_requirements: [header_inspection]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              headers:
                Cache-Control: {matches: "max-age=[0-9]+"}

      - id: CARD-CACHE-502
        name: The card has an ETag
        spec_ref: "specification.md#861-server-requirements"
        level: should
        tags: ["req:card.etag"]
        runner_requirements: [header_inspection]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              headers:
                ETag: {type: string, not: ""}

      - id: CARD-MODE-501
        name: Input and output modes are media types
        spec_ref: "specification.md#441-agentcard"
        level: should
        tags: ["req:card.modes-are-media-types"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                defaultInputModes:
                  items: {matches: "^[^/ ]+/[^/ ]+"}
                defaultOutputModes:
                  items: {matches: "^[^/ ]+/[^/ ]+"}
                skills:
                  items:
                    inputModes:
                      any_of:
                        - {absent: true}
                        - items: {matches: "^[^/ ]+/[^/ ]+"}
                    outputModes:
                      any_of:
                        - {absent: true}
                        - items: {matches: "^[^/ ]+/[^/ ]+"}

      - id: CARD-SEC-501
        name: Security requirements wrap their schemes
        description: >-
          An entry may be empty, to make credentials optional, so one with the wrapper is enough.
        spec_ref: "specification.md#441-agentcard"
        level: must
        tags: ["req:card.security-requirement-shape"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                securityRequirements:
                  any_of:
                    - {absent: true}
                    - {type: "null"}
                    - {count: 0}
                    - type: array
                      not:
                        items:
                          not:
                            schemes: {type: object}
                skills:
                  items:
                    securityRequirements:
                      any_of:
                        - {absent: true}
                        - {type: "null"}
                        - {count: 0}
                        - type: array
                          not:
                            items:
                              not:
                                schemes: {type: object}

      - id: CARD-SEC-502
        name: The scopes of a security requirement are not a bare array
        description: >-
          An assertion cannot visit every key of a map, so this looks at the usual names.
        spec_ref: "specification.md#441-agentcard"
        level: must
        tags: ["req:card.security-requirement-shape"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              status: 200
            assertions:
              - source: "{{card.response}}"
                none:
                  path: "securityRequirements[*]"
                  match:
                    schemes:
                      any_of:
                        - bearer: {type: array}
                        - bearerAuth: {type: array}
                        - oauth: {type: array}
                        - oauth2: {type: array}
                        - apiKey: {type: array}
                        - google: {type: array}

      - id: CARD-SEC-503
        name: A security scheme names its kind
        description: >-
          An assertion cannot visit every key of a map, so this looks at the usual names.
        spec_ref: "specification.md#4-protocol-data-model"
        level: must
        tags: ["req:data.same-model"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                securitySchemes:
                  bearer:
                    any_of:
                      - {absent: true}
                      - apiKeySecurityScheme: {type: object}
                      - httpAuthSecurityScheme: {type: object}
                      - oauth2SecurityScheme: {type: object}
                      - openIdConnectSecurityScheme: {type: object}
                      - mtlsSecurityScheme: {type: object}
                  bearerAuth:
                    any_of:
                      - {absent: true}
                      - apiKeySecurityScheme: {type: object}
                      - httpAuthSecurityScheme: {type: object}
                      - oauth2SecurityScheme: {type: object}
                      - openIdConnectSecurityScheme: {type: object}
                      - mtlsSecurityScheme: {type: object}
                  oauth:
                    any_of:
                      - {absent: true}
                      - apiKeySecurityScheme: {type: object}
                      - httpAuthSecurityScheme: {type: object}
                      - oauth2SecurityScheme: {type: object}
                      - openIdConnectSecurityScheme: {type: object}
                      - mtlsSecurityScheme: {type: object}
                  oauth2:
                    any_of:
                      - {absent: true}
                      - apiKeySecurityScheme: {type: object}
                      - httpAuthSecurityScheme: {type: object}
                      - oauth2SecurityScheme: {type: object}
                      - openIdConnectSecurityScheme: {type: object}
                      - mtlsSecurityScheme: {type: object}
                  apiKey:
                    any_of:
                      - {absent: true}
                      - apiKeySecurityScheme: {type: object}
                      - httpAuthSecurityScheme: {type: object}
                      - oauth2SecurityScheme: {type: object}
                      - openIdConnectSecurityScheme: {type: object}
                      - mtlsSecurityScheme: {type: object}
                  google:
                    any_of:
                      - {absent: true}
                      - apiKeySecurityScheme: {type: object}
                      - httpAuthSecurityScheme: {type: object}
                      - oauth2SecurityScheme: {type: object}
                      - openIdConnectSecurityScheme: {type: object}
                      - mtlsSecurityScheme: {type: object}

      - id: CARD-SEC-504
        name: Security requirements are not under their old name alone
        description: A card that also serves 0.3 may have both names.
        spec_ref: "specification.md#4-protocol-data-model"
        level: should
        tags: ["req:data.same-model"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                any_of:
                  - security: {absent: true}
                  - securityRequirements: {type: array}

      - id: CARD-SEC-505
        name: A card that offers an extended card declares a scheme for getting it
        spec_ref: "specification.md#133-extended-agent-card-access-control"
        level: should
        tags: ["req:extended-card.declared-schemes"]
        preconditions:
          capabilities:
            extendedAgentCard: true
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                securitySchemes: {type: object}

      - id: CARD-SIGN-501
        name: A signature, if there is one, names its algorithm and key
        description: >-
          The patterns are "alg" and "kid" in base64url, at each of the three possible offsets.
        spec_ref: "specification.md#842-signature-format"
        level: must
        tags: ["req:signature.protected-header"]
        steps:
          - id: card
            operation: get_agent_card
            params: {}
            expect:
              body:
                signatures:
                  any_of:
                    - {absent: true}
                    - {type: "null"}
                    - items:
                        signature: {type: string, not: ""}
                        protected:
                          all_of:
                            - {matches: "ImFsZy|JhbGci|iYWxnI"}
                            - {matches: "ImtpZC|JraWQi|ia2lkI"}
