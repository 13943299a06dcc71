format: 1
departures:
  - section: "3.6.2"
    reason: The SDK serves any 1.x version.
    tests: [VER-NEG-901]
    transport: [jsonrpc, rest]
