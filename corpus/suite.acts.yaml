acts_version: "1.0"
spec_version: "1.0"

metadata:
  title: The acts-tool corpus for A2A 1.0
  description: >-
    Tests written from A2A v1.0.1. A test takes its level from the section that it cites, and is a
    should where that section has no keyword. A raw request cannot carry the credentials of the
    runner, so a raw test that is not about credentials runs only on an agent that asks for none.
    Tests of lists and contexts assume that the agent gives each task a context.
  license: Apache-2.0

include:
  - agent-card.acts.yaml
  - send-message.acts.yaml
  - tasks.acts.yaml
  - list-tasks.acts.yaml
  - conversations.acts.yaml
  - streaming.acts.yaml
  - push-notifications.acts.yaml
  - capabilities.acts.yaml
  - security.acts.yaml
  - versions.acts.yaml
  - data-model.acts.yaml
  - validation.acts.yaml
  - jsonrpc-binding.acts.yaml
  - rest-and-grpc-bindings.acts.yaml
