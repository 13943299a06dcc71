"""Completion knows the place, on the very line that is broken."""

import json

import pytest
from lsprotocol import types

from acts_tool.core.syntax.parse import parse
from acts_tool.editor.completion import without_tab_stops
from acts_tool.protocol.operations import OPERATIONS
from tests.editor.client import Editor, applied
from tests.samples import document, manifest, write

NAME = "a.acts.yaml"
GET, SEND = "operation: get_task\n", "operation: send_message\n"
STREAM = "operation: send_streaming_message\nexpect_stream:\n"
RAW = "raw:\n  method: POST\n  path: /\n  body:\n    jsonrpc: '2.0'\n"
START = """\
steps:
  - id: start
    operation: send_message
    capture: {taskId: task.id}
  - id: get
    operation: get_task
    capture: {state: status.state}
"""
CARD = "\nsteps: [{id: a, operation: get_agent_card}]"

# The text, some labels that must be offered, and some that must not.
PLACES = [
    ("oper‸", "operation raw live", "id level"),
    (GET + "exp‸", "expect expect_error capture", "operation raw expect_parsed"),
    (GET + "exp‸\n  body: {}", "expect", "raw"),
    (GET + "‸", "params repeat", "operation"),
    ("operation: ‸", "get_task send_message", "send_live_message"),
    ("lev‸" + CARD, "tags preconditions", "operation steps"),
    ("level: ‸" + CARD, "must may", ""),
    ("transport: [jsonrpc, ‸" + CARD, "rest", "must"),
    ("transport:\n  - ‸" + CARD, "rest", "must"),
    ("preconditions:\n  capabilities: {str‸}" + CARD, "streaming", "id"),
    ("requires_behaviors: [tck-‸]" + CARD, "tck-cancel", ""),
    ('spec_ref: "‸"' + CARD, "specification.md#313-get-task", ""),
    ("tags: [req:‸]" + CARD, "req:send.terminal-task-refused", ""),
    (GET + "params:\n  ‸", "id historyLength", "message exists"),
    (GET + "params: {id: x, hist‸", "historyLength", "id"),
    ("steps:\n  - {id: a, operation: get_task,\n     params: {‸", "historyLength", "raw"),
    ("steps:\n  - {id: a, operation: get_task,\n     par‸}", "params", "raw"),
    (SEND + "params: {message: {\n  role: ROLE_USER,\n  ‸", "parts", "role configuration"),
    (GET + "params: {\n  id: x\n  ‸\n}", "historyLength", "id"),
    (SEND + "params:\n  message:\n    role: ‸", "ROLE_USER", "TASK_STATE_FAILED"),
    (SEND + "params:\n  message:\n    parts:\n      - ‸", "text url", "role"),
    (SEND + "params:\n  message:\n    parts:\n      - text: x\n        ‸", "mediaType", "url"),
    (SEND + "params:\n  message:\n    parts:\n      - text: tck-‸", "tck-multi-turn", ""),
    (SEND + "expect:\n  body:\n    ‸", "task message any_of", "status count"),
    (GET + "expect:\n  body:\n    sta‸\n    id: x", "status", "task id"),
    (GET + "expect:\n  body:\n    status: {state: TASK_‸}", "TASK_STATE_WORKING", "ROLE_USER"),
    (GET + "expect:\n  body:\n    status: {state: {one_of: [‸]}}", "TASK_STATE_WORKING", ""),
    (GET + "expect:\n  body:\n    id: {‸}", "starts_with matches", "count gt items"),
    (GET + "expect:\n  body:\n    id: {type: ‸}", "string", "array"),
    (GET + "expect:\n  body:\n    artifacts:\n      ‸", "count items", "matches parts"),
    (GET + "expect:\n  body:\n    artifacts: {items: {‸}}", "artifactId", "count"),
    (GET + "expect:\n  body:\n    any_of:\n      - not: {history: [{‸}]}", "role", "status"),
    (GET + "expect:\n  status: {‸}", "gte one_of", "starts_with"),
    (GET + "expect:\n  body:\n    ‸", "history", "generation"),
    (GET + "expect_error:\n  error_type: Task‸", "TaskNotFoundError", ""),
    (GET + "expect_error:\n  error_type: {one_of: [‸", "TaskNotFoundError", ""),
    (GET + "expect_error:\n  details: [{reason: ‸}]", "TASK_NOT_FOUND", ""),
    (STREAM + "  events:\n    - ‸", "status_update task match status", "min_count"),
    (STREAM + "  final_event:\n    status_update:\n      ‸", "status taskId", "artifact"),
    (STREAM + "  final_event: {status: {state: ‸}}", "TASK_STATE_COMPLETED", ""),
    (STREAM + "  ordering: ‸", "monotonic_state", ""),
    ("expect_webhook:\n  task_id: x\n  each_event: {‸}", "artifact_update", ""),
    (RAW + "    method: ‸", "GetTask", "get_task"),
    (RAW + "    method: GetTask\n    params:\n      ‸", "historyLength", "message"),
    (RAW + "    method: GetTask\nexpect: {body: {result: {‸}}}", "status", "task"),
    (RAW + "    method: GetTask\nexpect: {body: {error: {code: ‸}}}", "-32001", ""),
    ("raw:\n  method: POST\n  path: /message:send\n  body: {‸}", "message", "jsonrpc"),
    ("raw:\n  method: GET\n  path: ‸", "/tasks/{id}", "/message:send"),
    ("client_response:\n  operation: get_task\n  wire_payload: {result: {‸}}", "status", ""),
    (SEND + "capture:\n  id: ‸", "task.id task.status.state", "status"),
    (SEND + 'capture:\n  id: "task.artifacts[0].‸', "artifactId", "task"),
    (GET + "repeat:\n  until: status.‸", "state", "status"),
    (GET + "repeat:\n  until: status.state == ‸", "TASK_STATE_COMPLETED", "state"),
    (START + '    params: {id: "{{‸}}"}', "start.taskId $uuid webhookUrl", "get.state"),
    (START + '    params:\n      id: "{{start.‸', "start.taskId", "get.state"),
    (START + "    params:\n      id: ‸", "{{start.taskId}}", "{{get.state}}"),
    (START + '    expect: {body: {id: "{{‸', "get.state", ""),
    (START + "assertions:\n  - source: ‸", "{{get.response}}", ""),
    (START + 'assertions:\n  - source: "{{get.response}}"\n    path: ‸', "artifacts", "task"),
    (
        START + 'assertions:\n  - source: "{{get.response}}"\n    any:\n'
        '      path: "history[*]"\n      match: {‸}',
        "role",
        "status",
    ),
]


def items(editor, text, name=NAME):
    return editor.at_cursor(types.TEXT_DOCUMENT_COMPLETION, name, text).items


def labels(editor, text, name=NAME):
    return {item.label for item in items(editor, text, name)}


def accepted(editor, text, label, name=NAME):
    item = next(item for item in items(editor, text, name) if item.label == label)
    return applied(editor.texts[name], [item.text_edit])


@pytest.mark.parametrize(("text", "offered", "withheld"), PLACES)
def test_what_is_offered(editor, text, offered, withheld):
    found = labels(editor, document(text))
    assert found >= set(offered.split())
    assert found.isdisjoint(withheld.split())


@pytest.mark.parametrize(
    "text", [GET + "# exp‸", GET + "description: |\n  exp‸", "name: a ‸" + CARD]
)
def test_prose_gets_nothing(editor, text):
    assert not labels(editor, document(text))


def test_fields_are_those_of_the_tests_version(editor):
    text = document('min_spec_version: "1.1"\n' + START + "    expect: {body: {‸}}")
    assert "generation" in labels(
        editor, text.replace('spec_version: "1.0"', 'spec_version: "1.1"')
    )


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        (GET + "par‸", "params", "params: \n"),
        (GET + "par‸ms: {}", "params", "params: {}\n"),
        (START + "    params:\n      id: {{st‸", "start.taskId", 'id: "{{start.taskId}}"\n'),
        (START + '    params: {id: "😀 {{start.t‸}}"}', "start.taskId", '"😀 {{start.taskId}}"}'),
        ("transport: ‸" + CARD, "rest", "transport: [rest]\n"),
        ("transport:\n  ‸" + CARD, "rest", "  - rest\n"),
        (GET + "expect: {body: {status: {state: {one_of: ‸}}}}", "TASK_STATE_FAILED", "FAILED]}"),
        (GET + "expect:\n  body:\n    any_of:\n      ‸", "status", "  - status: \n"),
        ("tags: [a, req:se‸]" + CARD, "req:send.terminal-task-refused", '[a, "req:send.terminal-'),
        (GET + "expect: {body: {metadata: {a: {type: ‸}}}}", "null", '{type: "null"}'),
    ],
)
def test_what_is_written(editor, typed, label, result):
    assert result in accepted(editor, document(typed), label)


def test_an_enums_zero_comes_last(editor):
    found = items(editor, document(SEND + "params: {message: {role: ‸}}"))
    assert found[-1].label == "ROLE_UNSPECIFIED"


def test_another_error_in_the_file_is_no_obstacle(editor):
    text = document(START.replace("{taskId: task.id}", '"open') + "    params:\n      ‸")
    assert "historyLength" in labels(editor, text)


def test_json_and_other_files(editor):
    text = json.dumps(parse(document(GET + "params: {X: 1, id: a}")).data, indent=2)
    assert '"historyLength"' in accepted(
        editor, text.replace('"X": 1,', '"hi‸"'), "historyLength", "a.acts.json"
    )
    no_comma = text.replace('"X": 1,', '"tenant": "t"\n' + " " * 16 + '"‸"')
    assert "historyLength" in labels(editor, no_comma, "a.acts.json")
    behaviors = 'acts_version: "1.0"\nbehaviors:\n  - prefix: a\n    ‸'
    assert "terminal_state" in labels(editor, behaviors, "sut-behaviors.yaml")
    write("b.acts.yaml", document(GET))
    assert labels(editor, manifest("‸"), "suite.acts.yaml") == {"b.acts.yaml"}
    assert "acts_version" in labels(editor, "‸", "new.acts.yaml")


def test_the_variables_of_the_corpus_are_in_scope(editor):
    write("suite.acts.yaml", manifest(NAME, extra="variables: {greeting: hello}\n"))
    assert "greeting" in labels(editor, document(GET + 'params: {id: "{{‸"}'))


@pytest.mark.parametrize("line", ["  - ‸", "  ‸"])
def test_each_operation_has_a_snippet(editor, line):
    found = items(editor, document(START + line))
    snippets = {i.label: i for i in found if i.insert_text_format == types.InsertTextFormat.Snippet}
    assert snippets.keys() == OPERATIONS.keys()
    for operation, item in snippets.items():
        edit = item.text_edit
        edit.new_text = without_tab_stops(edit.new_text).replace("\n", "\n" + " " * 10)
        steps = parse(applied(editor.texts[NAME], [edit])).data["suites"][0]["tests"][0]["steps"]
        assert steps[2]["operation"] == operation
        assert steps[2]["id"] != "get"


def test_a_minimal_client_gets_plain_steps_and_flat_symbols(tmp_path):
    editor = Editor(tmp_path, is_minimal=True)
    text = accepted(editor, document(START + "  - ‸"), "cancel_task")
    suite, test, *_ = editor.ask(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, NAME)
    assert test.container_name == suite.name
    assert editor.quit() == (0, "")
    assert parse(text).data["suites"][0]["tests"][0]["steps"][2]["params"] == {
        "id": "{{start.taskId}}"
    }
