"""Hover, definitions, references, renaming and symbols."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.editor.client import applied, text_in
from tests.samples import document, manifest, write

NAME = "a.acts.yaml"
TEST = document("""
    spec_ref: "specification.md#315-cancel-task"
    tags: ["req:send.terminal-task-refused"]
    requires_behaviors: [tck-complete-task]
    steps:
      - id: start
        description: Later steps use {{start.taskId}}
        operation: send_message
        params: {message: {role: ROLE_USER, parts: [{text: "tck-complete-task 😀 {{who}}"}]}}
        expect: {body: {task: {history: {count_gte: 1}}}}
        capture: {taskId: task.id, state: task.status.state}
      - id: cancel
        operation: cancel_task
        params: {id: "{{ start.taskId }}"}
        expect_error: {error_type: TaskNotCancelableError}
    assertions:
      - {source: "{{start.response}}", path: task.id, match: "{{start.taskId}}"}
""")
SECOND = TEST[TEST.index("      - id: CORE") :].replace("501", "502")
MANIFEST = manifest(NAME, extra="variables: {who: me, spare: you}\n")


def with_cursor(text, mark):
    """`mark` is a piece of the text with the cursor in it."""
    assert mark.replace("‸", "") in text
    return text.replace(mark.replace("‸", ""), mark, 1)


@pytest.fixture(autouse=True)
def corpus(editor):
    write("suite.acts.yaml", MANIFEST)


@pytest.mark.parametrize(
    ("mark", "said"),
    [
        ("ro‸le:", ["**role** of Message: Role, required", "`ROLE_AGENT`"]),
        ("his‸tory", ["an array of Message"]),
        ("count_‸gte", ["takes an integer"]),
        ("expect_‸error", ["**expect_error**"]),
        ("task.sta‸tus.state", ["**status** of Task: TaskStatus"]),
        ("315-‸cancel", ["Cancel Task", "`cancel."]),
        ("req:‸send", ["A2A 3.1.1, must"]),
        (
            "id: CORE-‸TEST",
            ["**Checks**\n\n- `cancel.ended-task-refused`", "claims**\n\n- `send.terminal-task-"],
        ),
        ("[tck-‸complete", ["completes the task"]),
        ("TaskNot‸Cancelable", ["-32002"]),
        ("{{w‸ho}}", ['"me"']),
        ("{{ start.task‸Id", ["task.id of step start"]),
        (
            "id: can‸cel",
            ["Call `cancel_task`", "**Expects**", "CancelTask", "refuses with `TaskNotCancelable"],
        ),
        ("send_‸message", ["**Keeps**", "A2A's rules predict", "tck-complete-task 😀 me"]),
    ],
)
def test_hover(editor, mark, said):
    hover = editor.at_cursor(types.TEXT_DOCUMENT_HOVER, NAME, with_cursor(TEST, mark))
    for words in said:
        assert words in hover.contents.value


def test_a_hover_tells_musts_from_habits_and_leaves_out_idle_freedoms(editor):
    text = with_cursor(TEST, "id: st‸art")
    said = editor.at_cursor(types.TEXT_DOCUMENT_HOVER, NAME, text).contents.value
    assert "history.may-be-partial" in said and "time.fraction-optional" not in said
    assert "likely, not required: " in said


def test_yaml_that_only_quotes_a_test_is_left_alone(editor):
    editor.show("ci.yaml", 'run: |\n  acts_version: "1.0"\n')
    editor.show("plain.yaml", '\ufeffacts_version: "1.0"\n')
    assert editor.diagnostics("plain.yaml") and not editor.diagnostics("ci.yaml")


def test_the_authors_text_stays_text_in_a_hover(editor):
    text = TEST.replace("😀", "``` [x](y) <img>").replace("id: start", "id: st‸art")
    said = editor.at_cursor(types.TEXT_DOCUMENT_HOVER, NAME, text).contents.value
    english, _, request = said.partition("````http")
    assert "[x](y)" not in english and "<img>" not in english
    assert "\n````" in request


@pytest.mark.parametrize(
    ("mark", "file", "line"),
    [
        ("{{ st‸art", NAME, "- id: start"),
        ("{{ start.task‸Id", NAME, "capture:"),
        ("start.resp‸onse", NAME, "- id: start"),
        ("{{w‸ho", "suite.acts.yaml", "variables:"),
    ],
)
def test_definition(editor, mark, file, line):
    [found] = editor.at_cursor(types.TEXT_DOCUMENT_DEFINITION, NAME, with_cursor(TEST, mark))
    assert found.uri == editor.uri(file)
    assert line in (TEST if file == NAME else MANIFEST).split("\n")[found.range.start.line]


def test_references_stay_within_their_test(editor):
    text, context = with_cursor(TEST + SECOND, "{task‸Id:"), types.ReferenceContext(False)
    found = editor.at_cursor(types.TEXT_DOCUMENT_REFERENCES, NAME, text, context=context)
    assert [text_in(TEST, each.range) for each in found] == ["taskId", "taskId"]


def renamed(editor, text, mark, new):
    edit = editor.at_cursor(types.TEXT_DOCUMENT_RENAME, NAME, with_cursor(text, mark), new_name=new)
    texts = {editor.uri(NAME): text, editor.uri("suite.acts.yaml"): MANIFEST}
    return [applied(texts[uri], edit.changes.get(uri, [])) for uri in texts]


def test_renaming(editor):
    prose = "use {{start.taskId}}"
    step = TEST.replace("start", "first").replace("use {{first.taskId}}", prose)
    assert renamed(editor, TEST + SECOND, "id: st‸art", "first") == [step + SECOND, MANIFEST]
    capture = TEST.replace("taskId", "t").replace("use {{start.t}}", prose)
    assert renamed(editor, TEST, "start.task‸Id }}", "t")[0] == capture
    everywhere = [text.replace("who", "name") for text in (TEST + SECOND, MANIFEST)]
    assert renamed(editor, TEST + SECOND, "{{w‸ho", "name") == everywhere


SHARED = TEST.replace("params: {id", "params: &p {id") + SECOND.replace(
    '{id: "{{ start.taskId }}"}', "*p"
)


@pytest.mark.parametrize(
    ("text", "mark", "new", "why"),
    [
        (TEST, "id: st‸art", "cancel", "taken"),
        (TEST, "{task‸Id:", "response", "taken"),
        (TEST, "{{w‸ho", "spare", "taken"),
        (TEST, "id: st‸art", "a.b", "not a name"),
        (TEST, "id: st‸art", "true", "would need quotes"),
        (TEST.replace("{{who}}", "{{baseUrl}}"), "{{base‸Url", "a", "runner"),
        (TEST.replace('taskId }}"}', "taskId"), "id: st‸art", "a", "syntax error"),
        (SHARED, "id: st‸art", "a", "anchor"),
        (TEST.replace("{{start.resp", "{{\\x73tart.resp"), "id: st‸art", "a", "escapes"),
        (
            TEST.replace("{{start.resp", "{{\\\n" + " " * 20 + "start.resp"),
            "id: st‸art",
            "a",
            "lines",
        ),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(editor, text, mark, new, why):
    with pytest.raises(JsonRpcException, match=why):
        renamed(editor, text, mark, new)


def test_symbols_and_links(editor):
    write(NAME, TEST)
    write("elsewhere/b.acts.yaml", document("id: FAR-AWAY-001\nsteps: []"))
    [found] = editor.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("far-away"))
    assert (found.name, found.location.uri) == ("FAR-AWAY-001", editor.uri("elsewhere/b.acts.yaml"))
    editor.show(NAME, TEST.replace("level: must", "lev") + SECOND)
    [suite] = editor.ask(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, NAME)
    assert [test.name for test in suite.children] == ["CORE-TEST-501", "CORE-TEST-502"]
    assert [step.name for step in suite.children[0].children] == ["start", "cancel"]
    editor.show("suite.acts.yaml", MANIFEST)
    [link] = editor.ask(types.TEXT_DOCUMENT_DOCUMENT_LINK, "suite.acts.yaml")
    assert (text_in(MANIFEST, link.range), link.target) == (NAME, editor.uri(NAME))
