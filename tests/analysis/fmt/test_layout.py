"""What `fmt` makes of each thing that people write."""

import pytest

CASES = {
    "indentation": (
        "suites:\n-   id:    s   \n    tags:\n    - a\n    -\n       - b\n       - c\n\n\n",
        "suites:\n  - id: s\n    tags:\n      - a\n      - - b\n        - c\n",
    ),
    "own keys move with their comments": (
        "# about spec\nspec_version: '1.0'   # one\n# about acts\nacts_version: \"1.0\" # two\n",
        "# about acts\nacts_version: \"1.0\" # two\n# about spec\nspec_version: '1.0' # one\n",
    ),
    "the header stays first": (
        "# Licence\n\n# yaml-language-server: $schema=s.json\nspec_version: a\nacts_version: b",
        "# Licence\n\n# yaml-language-server: $schema=s.json\nacts_version: b\nspec_version: a\n",
    ),
    "markers": (
        "\n# a\n%YAML 1.2\n---   # b\n  z: 1\n... # c\n   # d\n\n",
        "# a\n%YAML 1.2\n--- # b\nz: 1\n... # c\n# d\n",
    ),
    "one blank line between tests and suites": (
        "suites:\n\n- tests:\n  - id: A\n  # on B\n  - id: B\n\n\n\n  - id: C\n- id: t\n",
        "suites:\n  - tests:\n      - id: A\n\n      # on B\n      - id: B\n\n      - id: C\n\n"
        "  - id: t\n",
    ),
    "unknown and duplicate keys": (
        "suites: [{name: n, odd: 1, id: a, odd: 2, id: b}]\n",
        "suites: [{id: a, odd: 1, id: b, odd: 2, name: n}]\n",
    ),
    "payloads, assertions and captures keep their order": (
        "suites: [{tests: [{steps: [{capture: {z: a, id: b}, params: {name: 1, id: 2}, "
        "expect: {body: {not: 1, type: x}, status: 200}, operation: o, id: s}]}]}]\n",
        "suites: [{tests: [{steps: [{id: s, operation: o, params: {name: 1, id: 2}, "
        "expect: {status: 200, body: {not: 1, type: x}}, capture: {z: a, id: b}}]}]}]\n",
    ),
    "behaviours": (
        "behaviors:\n- description: d\n  prefix: p\nacts_version: '1.0'\n",
        "acts_version: '1.0'\nbehaviors:\n  - prefix: p\n    description: d\n",
    ),
    "an alias stays after its anchor": (
        "spec_version:  &v '1.0'\nacts_version: *v\nsuites: [{name: &n x, id: y}]\n",
        "spec_version: &v '1.0'\nacts_version: *v\nsuites: [{id: y, name: &n x}]\n",
    ),
    "an alias keeps the anchor that it had": (
        "suites: [{id: &a 1}, {tags: *a, name: &a 2}]\n",
        "suites: [{id: &a 1}, {tags: *a, name: &a 2}]\n",
    ),
    "scalars as written": (
        "z: [ 1.10,0x1F , ~,'no', \"\\u00e9\", !!str 1, {{bare}}, {a: , b}, k: v, ]\ny:\n",
        "z: [1.10, 0x1F, ~, 'no', \"\\u00e9\", !!str 1, {{bare}}, {a: , b}, k: v]\ny:\n",
    ),
    "comments in brackets": (
        "z: [ # open\n a, b # on b\n , # two\n     # on c\n c\n # end\n ] # after\n",
        "z: [ # open\n  a,\n  b, # on b\n  # two\n  # on c\n  c\n  # end\n] # after\n",
    ),
    "comments after a value": (
        "spec_version: a    # one\n                   # two\nmetadata:\n     title: t\n"
        "     # license: x\nacts_version: b\n",
        "acts_version: b\nspec_version: a # one\n                # two\nmetadata:\n  title: t\n"
        "  # license: x\n",
    ),
    "comments before a value": (
        "z:   # one\n      # two\n      text\ny: &a # three\n     text\nx:\n     joined\n",
        "z: # one\n  # two\n  text\ny: &a # three\n  text\nx: joined\n",
    ),
    "block scalars": (
        "z: >-   # why\n      a  \n\n       # b\n\n\ny: |4+\n      c\n    d\n\n\nx: 1\n",
        "z: >- # why\n  a  \n\n   # b\n\ny: |2+\n    c\n  d\n\n\nx: 1\n",
    ),
    "a block scalar with no final line break": ("z: |\n    a", "z: |-\n  a\n"),
    "folded scalars": (
        'z: a  \n      b\ny:\n      "c\\ \n\n    d"\n',
        'z: a\n  b\ny:\n  "c\\ \n\n  d"\n',
    ),
    "a template that another formatter spread out": ("z:  { { a.b } }\n", "z: { { a.b } }\n"),
    "explicit keys": ("? z\n: 1\n? y\n", "z: 1\ny:\n"),
    "minified JSON": (
        '{"suites":[{"tests":[{},{}]}],"acts_version":"1.0"}',
        '{\n  "acts_version": "1.0",\n  "suites": [\n    {\n      "tests": [\n        {},\n\n'
        "        {}\n      ]\n    }\n  ]\n}\n",
    ),
    "JSON with tabs": ('{\n\t"z": [1,2],\n\t"y": {\n\t}\n}', '{\n  "z": [1, 2],\n  "y": {}\n}\n'),
    "only comments": ("  # a  \n\n\n# b", "# a\n\n# b\n"),
    "nothing": ("", ""),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", CASES)
def test_layout(acts, name, newline):
    written, expected = CASES[name]
    if "\n" in written:
        written, expected = written.replace("\n", newline), expected.replace("\n", newline)
    result = acts("fmt", "-", input=written.encode())
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout_bytes.decode() == expected
