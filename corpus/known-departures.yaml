# Tests that the reference agent fails because its SDK, a2a-sdk 1.4.1, departs from A2A v1.0.1.
# `acts-tool run` shows them as known, and fails if one of them passes.
format: 1
departures:
  - section: "3.1.2"
    reason: The SDK starts the stream of a follow-up message with a status update, not the task.
    tests: [STREAM-SEND-505, CORE-HIST-521]
  - section: "3.1.7"
    reason: The SDK gives a push config with no id the id of its task, so a second replaces the first.
    tests: [PUSH-CFG-510]
  - section: "3.3.2"
    reason: The SDK takes a part with no content.
    tests: [CORE-VALID-520, CORE-VALID-521]
  - section: "3.3.2"
    reason: The SDK passes over a status filter that names no state.
    tests: [CORE-VALID-516, CORE-VALID-517]
  - section: "3.6.1"
    reason: The SDK reads A2A-Version from the header alone, and takes a query for version 0.3.
    tests: [VER-NEG-507]
  - section: "3.6.2"
    reason: The SDK serves any 1.x version.
    tests: [VER-NEG-502]
  - section: "10.2"
    reason: The SDK ignores the version on gRPC.
    tests: [VER-NEG-503, VER-NEG-515]
