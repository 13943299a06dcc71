"""The rules for what the YAML parser and the schema find while a file loads."""

from acts_tool.lint.rule import Rule

UNREADABLE_FILE = Rule(
    "unreadable-file",
    "error",
    "A file is empty, binary, over a limit, or for another major version of ACTS.",
    "None of its tests can load. The limits are 10 MB a file, 100 levels of nesting, and a million "
    "nodes once aliases are expanded.",
    """
    < acts_version: "2.0"
    > acts_version: "1.0"
      spec_version: "1.0"
      suites:
        - id: card
          name: Card
          tests:
            - id: CARD-DISC-501
              name: The card is served
              level: must
              steps: [{id: get, operation: get_agent_card}]
    """,
)
YAML_SYNTAX = Rule(
    "yaml-syntax",
    "error",
    "The file is not one valid YAML 1.2 document that JSON could hold.",
    "A runner refuses the file, and with it every test in it.",
    """
    < description: Expect this: a card
    > description: "Expect this: a card"
      operation: get_agent_card
    """,
)
DUPLICATE_KEY = Rule(
    "duplicate-key",
    "error",
    "A map has the same key twice.",
    "Most YAML loaders keep the last one without a word, so a check silently disappears.",
    """
      operation: get_agent_card
      expect:
        body:
    <     skills: {count_gte: 1}
    <     skills: {type: array}
    >     skills: {type: array, count_gte: 1}
    """,
)
UNQUOTED_TEMPLATE = Rule(
    "unquoted-template",
    "error",
    "A value starts with `{{` and has no quotes.",
    "YAML reads the braces as a map inside a map, not as a reference.",
    """
      operation: list_tasks
      params:
    <   contextId: {{$uuid}}
    >   contextId: "{{$uuid}}"
    """,
)
MERGE_KEY = Rule(
    "merge-key",
    "error",
    "A map uses `<<`.",
    "Merge keys belong to YAML 1.1. One runner merges, and another sees a key named `<<`. Anchors "
    "and aliases are fine.",
    """
      operation: get_agent_card
      expect:
        body:
          name: &text {type: string}
    <     version: {<<: *text}
    >     version: *text
    """,
)
YAML_1_1 = Rule(
    "yaml-1-1",
    "warning",
    "YAML 1.1 reads a plain scalar differently.",
    "ACTS is YAML 1.2, but the official runner reads 1.1, where `no` is false, `010` is eight and "
    "a date is not text.",
    """
      operation: list_tasks
      params:
    <   statusTimestampAfter: 2026-01-01T00:00:00Z
    >   statusTimestampAfter: "2026-01-01T00:00:00Z"
    """,
)
NUMERIC_VERSION = Rule(
    "numeric-version",
    "error",
    "A version has no quotes.",
    "Versions are text. As numbers, 1.10 and 1.1 are the same.",
    """
    < max_spec_version: 1.0
    > max_spec_version: "1.0"
      steps:
        - {id: card, operation: get_agent_card}
    """,
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    "error",
    "A key is not part of ACTS, or not at that place.",
    "A strict runner refuses the file. A lax one skips the key, and passes a check that it never "
    "made.",
    """
      operation: get_agent_card
    < expects: {status: 200}
    > expect: {status: 200}
    """,
)
MISSING_KEY = Rule(
    "missing-key",
    "error",
    "A required key is missing.",
    "A runner refuses the file.",
    """
      operation: list_tasks
    < repeat: {max_attempts: 3}
    > repeat: {until: totalSize != 0, max_attempts: 3}
    """,
)
INVALID_VALUE = Rule(
    "invalid-value",
    "error",
    "A value of an ACTS key has the wrong type, or is not one of its names.",
    "A runner refuses the file. This covers operations, error names, levels, transports and runner "
    "requirements.",
    """
    < operation: list_task
    > operation: list_tasks
    """,
)
UNKNOWN_CAPABILITY = Rule(
    "unknown-capability",
    "error",
    "A precondition names a capability that A2A does not have.",
    "No card can meet it, so the test is skipped for every agent, and nothing turns red.",
    """
      preconditions:
    <   capabilities: {push: true}
    >   capabilities: {pushNotifications: true}
      steps:
        - {id: card, operation: get_agent_card}
    """,
)
