"""`lint --fix` changes what it must, and nothing else."""

import json
import re

import pytest
from ruamel.yaml import YAML

from tests.samples import document, rules, write

OLD = document("""
    preconditions:
      capabilities:
        pushNotifications: true
        # Only agents that ask for a token.
        authentication: true  # gate
    steps:
      - id: send
        operation: send_message
        params:
          contextId: '{{$uuid}}'  # any
          message:
            role: "user"
            parts:
              - file:
                  # Two bytes.
                  bytes: aGk=
                  name: hi.txt
              - {fileUrl: {url: "https://example.org/a", name: a}}
        expect:
          status: 200
          task:
            # It has one.
            id: {type: string}
        capture: {id: task.id}
      - id: get
        operation: get_push_notification_config
        params: {taskId: {{send.id}}, id: no}
        expect:
          status: error
          error:
            code: -32001
""")
NEW = document("""
    preconditions:
      # Only agents that ask for a token.
      authentication: true  # gate
      capabilities:
        pushNotifications: true
    steps:
      - id: send
        operation: send_message
        params:
          message:
            role: "ROLE_USER"
            contextId: '{{$uuid}}'  # any
            parts:
              - # Two bytes.
                raw: aGk=
                filename: hi.txt
              - {url: "https://example.org/a", filename: a}
        expect:
          status: 200
          body:
            task:
              # It has one.
              id: {type: string}
        capture: {id: task.id}
      - id: get
        operation: get_push_config
        params: {taskId: "{{send.id}}", id: "no"}
        expect_error:
          error_type: TaskNotFoundError
""")


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-8")]
)
def test_old_forms_are_migrated_in_place(acts, newline, encoding):
    path = write("a.acts.yaml", OLD.replace("\n", newline).encode(encoding))
    result = acts("lint", "--fix")
    assert path.read_bytes() == NEW.replace("\n", newline).encode(encoding)
    assert result.exit_code == 0
    assert "old-operation: write `get_push_config`" in result.stderr
    assert "Made 0 changes" in acts("lint", "--fix").stderr


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_moved_value_of_several_lines_is_the_same_with_any_line_ending(acts, newline):
    text = document("operation: list_tasks\nexpect: {tasks: {type: array,\n  count_gte: 0}}")
    with_lf = write("a/a.acts.yaml", text)
    other = write("b/a.acts.yaml", text.replace("\n", newline).encode())
    for folder in "ab":
        assert "Made 1 change" in acts("lint", folder, "--fix").stderr
    assert other.read_bytes() == with_lf.read_bytes().replace(b"\n", newline.encode())


@pytest.mark.parametrize("indent", [None, 4])
def test_json_stays_json(acts, indent):
    load = YAML(typ="safe").load
    path = write(
        "a.acts.json", json.dumps(load(OLD.replace("{{send.id}}", '"{{send.id}}"')), indent=indent)
    )
    acts("lint", "--fix")
    assert json.loads(path.read_text()) == load(NEW)


@pytest.mark.parametrize(
    "layout", ["{line}  # c{n}\n", "# c{n}\n{line}\n\n", "{pad}# c{n}\n{line}\n"]
)
def test_no_comment_stands_in_the_way_or_is_lost(acts, layout):
    lines = [line.partition("#")[0].rstrip() for line in OLD.splitlines()]
    text = "".join(
        layout.format(line=line, n=n, pad=line[: -len(line.lstrip())])
        for n, line in enumerate(filter(None, lines))
    )
    path = write("a.acts.yaml", text)
    acts("lint", "--fix")
    load, comments = YAML(typ="safe").load, re.compile(r"# c\d+").findall
    assert load(path) == load(NEW)
    assert sorted(comments(path.read_text())) == sorted(comments(text))


def test_diff_shows_and_writes_nothing(acts):
    path = write("a.acts.yaml", OLD)
    result = acts("lint", "--fix", "--diff")
    assert (result.exit_code, path.read_text()) == (1, OLD)
    assert "+            operation: get_push_config\n" in result.stdout


def test_standard_input_comes_back_mended(acts):
    assert acts("lint", "-", "--fix", input=OLD).stdout == NEW


def test_a_guess_needs_unsafe_fixes(acts):
    text = document("operation: list_tasks\nparams: {pageSzie: 1}\nexpect: {status: 200}")
    path = write("a.acts.yaml", text)
    assert rules(acts, "--fix") == ["unknown-field"]
    assert rules(acts, "--fix", "--unsafe-fixes") == []
    assert "pageSize: 1" in path.read_text()


@pytest.mark.parametrize("key", ["headers", "header", "Content-Type", "status_code", "any_of"])
def test_a_header_or_status_check_never_moves_into_the_body(acts, key):
    step = f"operation: get_agent_card\nexpect:\n  status: 200\n  {key}: {{a: b}}\n  name: x"
    path = write("a.acts.yaml", document(step))
    acts("lint", "--fix", "--unsafe-fixes")
    expect = YAML(typ="safe").load(path)["suites"][0]["tests"][0]["steps"][0]["expect"]
    assert (expect["body"], expect["status"]) == ({"name": "x"}, 200)


def test_an_anchor_is_fixed_once_unless_an_alias_means_something_else(acts):
    text = document("""
        steps:
          - {id: a, operation: list_tasks, params: &p {context_id: room-1}, expect: {status: 200}}
          - {id: b, operation: list_tasks, params: *p, expect: {status: 200}}
          - {id: c, operation: list_tasks, params: &q {page_size: 1}, expect: {status: 200}}
          - id: d
            operation: send_message
            params: {message: {role: ROLE_USER, parts: [{data: *q}]}}
            expect: {status: 200}
    """)
    path = write("a.acts.yaml", text)
    assert rules(acts, "--fix") == ["unknown-field"]
    assert path.read_text() == text.replace("context_id", "contextId")


def test_a_fix_that_would_overwrite_a_value_is_not_made(acts):
    step = (
        "operation: list_tasks\nparams: {cursor: a, pageToken: '{{env.B}}'}\nexpect: {status: 200}"
    )
    path = write("a.acts.yaml", document(step))
    assert rules(acts, "--fix") == ["old-field"]
    assert path.read_text() == document(step)
