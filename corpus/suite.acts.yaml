acts_version: "1.0"
spec_version: "1.0"
metadata:
  title: The acts-tool corpus for A2A 1.0
  description: >-
    Tests written from A2A v1.0.1. A test names its requirements with req: tags, and is a must only if no lawful agent can fail it. A raw request cannot carry the credentials of the runner, so most raw tests run only on an agent that asks for none. The last five files need newer runners.
  license: Apache-2.0
variables:
  storedWebhookUrl: "https://example.com/acts/webhook"
  bearerToken: itk-valid-token
include:
  - agent-card.acts.yaml
  - send-message.acts.yaml
  - tasks.acts.yaml
  - history.acts.yaml
  - list-tasks.acts.yaml
  - conversations.acts.yaml
  - streaming.acts.yaml
  - push-notifications.acts.yaml
  - webhooks.acts.yaml
  - capabilities.acts.yaml
  - security.acts.yaml
  - versions.acts.yaml
  - extensions.acts.yaml
  - data-model.acts.yaml
  - client-parsing.acts.yaml
  - validation.acts.yaml
  - jsonrpc-binding.acts.yaml
  - rest-and-grpc-bindings.acts.yaml
  - optional-members.acts.yaml
  - error-forms.acts.yaml
  - background-steps.acts.yaml
  - races.acts.yaml
  - version-overrides.acts.yaml
  - webhook-events.acts.yaml
  - webhook-headers.acts.yaml
