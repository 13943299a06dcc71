format: 1
failures:
  - reason: The SDK serves any 1.x version.
    tests: [VER-NEG-901]
    section: "3.6.2"
    transport: [rest]
