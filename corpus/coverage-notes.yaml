# The MUSTs of A2A v1.0.1 that no test can see, each with the reason: by requirement, or by section.
format: 1
requirements:
  oauth.implicit-authorization-url: {reason: not-expressible, note: "The flow lies under a key of the card's own choosing, and no assertion can visit every key of a map."}
  oauth.implicit-refresh-url: {reason: not-expressible, note: "The flow lies under a key of the card's own choosing, and no assertion can visit every key of a map."}
  oauth.password-token-url: {reason: not-expressible, note: "The flow lies under a key of the card's own choosing, and no assertion can visit every key of a map."}
  oauth.password-refresh-url: {reason: not-expressible, note: "The flow lies under a key of the card's own choosing, and no assertion can visit every key of a map."}
  error.invalid-response-codes: {reason: not-expressible, note: "No standard behaviour makes an agent give an invalid response."}
  in-task-auth.out-of-band: {reason: not-expressible, note: "A test cannot see another channel, nor what was agreed over one."}
  jsonrpc.internal-error: {reason: not-expressible, note: "No standard behaviour makes an agent fail inside."}
  extended-card.permission-checked: {reason: not-expressible, note: "A test cannot know which parts of a card are privileged, or for whom."}
  security.logs-clean: {reason: not-expressible, note: "A test cannot read the agent's logs."}
  security.data-protection: {reason: not-expressible, note: "What the law demands does not show on the wire."}
  security.history-protected: {reason: not-expressible, note: "What the law demands does not show on the wire."}
  security.content-sanitized: {reason: not-expressible, note: "It depends on what the agent does with the content, which a test cannot see."}
  security.file-urls-checked: {reason: not-expressible, note: "No standard behaviour fetches a file, and a test must not point an agent at other hosts."}
sections:
  "1.4": {reason: not-a-server-rule, note: "It governs how the specification and the code derived from it are maintained."}
  "2.1": {reason: not-a-server-rule, note: "It only defines the keywords."}
  "3.2.6": {reason: not-a-server-rule, note: "Its one rule is for the authors of custom bindings."}
  "3.6.1": {reason: client-only, note: "Sending the version is up to the client; what a server does with it is tested under 3.6.2."}
  "3.6.3": {reason: not-a-server-rule, note: "It asks SDKs for a way to manage versions, which does not show on the wire."}
  "3.7": {reason: client-only, note: "It tells clients not to count on messages being delivered or kept."}
  "5.8": {reason: not-a-server-rule, note: "It tells the authors of a custom binding when to change its URI."}
  "7.1": {reason: not-expressible, note: "A test can see neither TLS nor whether an agent is in production."}
  "8.3.2": {reason: client-only, note: "It says how a client picks an interface from the card."}
  "8.4.1": {reason: not-expressible, note: "Checking the canonical form means verifying a signature, which no assertion can do."}
  "8.4.3": {reason: client-only, note: "It says how a client verifies a signed card."}
  "12": {reason: not-expressible, note: "It applies to custom bindings, and ACTS runs only on the three standard ones."}
  "12.1": {reason: not-expressible, note: "ACTS cannot call operations over a custom binding."}
  "12.2": {reason: not-a-server-rule, note: "It asks the specification of a custom binding to define its data types."}
  "12.3": {reason: not-a-server-rule, note: "It asks the specification of a custom binding to say how service parameters travel."}
  "12.4": {reason: not-a-server-rule, note: "It asks the specification of a custom binding to map the errors."}
  "12.5": {reason: not-expressible, note: "ACTS cannot find out whether a custom binding streams."}
  "12.6": {reason: not-expressible, note: "ACTS cannot present credentials over a custom binding."}
  "12.7": {reason: not-expressible, note: "A test cannot discover a custom binding that the card leaves out."}
  "14.2.1": {reason: client-only, note: "The client writes the header whose format it fixes."}
  "A": {reason: not-a-server-rule, note: "It asks the specification to keep its old names and anchors resolvable."}
  "A.3": {reason: not-a-server-rule, note: "It says how an appendix of the specification is edited."}
