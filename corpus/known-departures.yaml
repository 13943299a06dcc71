# Tests that the reference agent fails because its SDK, a2a-sdk 1.4.1, departs from A2A v1.0.1.
# `acts-tool run` shows them as known, and fails if one of them passes.
format: 1
departures:
  - section: "3.1.2"
    reason: The SDK starts the stream of a follow-up message with a status update, not the task.
    tests: [STREAM-SEND-505]
  - section: "3.6.1"
    reason: The SDK reads A2A-Version from the header alone, and takes a query for version 0.3.
    tests: [VER-NEG-507]
  - section: "3.6.2"
    reason: The SDK serves any 1.x version.
    tests: [VER-NEG-502]
    transport: [jsonrpc, rest]
  - section: "3.6.2"
    reason: The SDK ignores the version on gRPC.
    tests: [VER-NEG-501, VER-NEG-502, VER-NEG-503]
    transport: [grpc]
