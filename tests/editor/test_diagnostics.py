"""The editor shows what `lint` prints, and can fix it."""

import random
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tests.editor.client import Editor, applied, position, text_in
from tests.editor.samples import document
from tests.samples import HEAD, findings, manifest, write

NAME = "a.acts.yaml"
CARD = "operation: get_agent_card\nexpect: {body: {name: {type: string}}}"
SLIP = document("""
    operation: get_agent_card
    expect: {body: {name: {not: é😀}, default_input_modes: {type: array}}}
""")
USES = document('operation: get_agent_card\nexpect: {body: {name: {type: string, not: "{{who}}"}}}')


def codes(diagnostics):
    return [each.code for each in diagnostics]


def code_actions(editor, only=None, name=NAME):
    text = editor.texts[name]
    whole = types.Range(types.Position(0, 0), position(text, len(text)))
    context = types.CodeActionContext([], only)
    return editor.ask(types.TEXT_DOCUMENT_CODE_ACTION, name, range=whole, context=context)


def result_of(editor, action):
    return applied(editor.texts[NAME], action.edit.changes[editor.uri(NAME)])


@pytest.mark.parametrize(
    "saved",
    [
        SLIP,
        SLIP.replace("\n", "\r\n"),
        "\ufeff" + SLIP,
        SLIP.replace("Sample", '"a\u2028b"'),
    ],
)
def test_a_finding_is_underlined_and_fixed_at_its_place(editor, saved):
    editor.show(NAME, saved)
    [found] = editor.diagnostics(NAME)
    assert text_in(saved, found.range) == "default_input_modes"
    page = Path(unquote(urlparse(found.code_description.href).path))
    assert page.read_text().startswith(f"### {found.code}")
    fixed = saved.replace("default_input_modes", "defaultInputModes")
    assert result_of(editor, code_actions(editor, ["quickfix"])[0]) == fixed
    assert result_of(editor, *code_actions(editor, ["source.fixAll"])) == fixed


def test_a_byte_order_mark_counts_on_the_first_line(editor):
    editor.show(NAME, text := "\ufeff" + document(CARD).replace('"1.0"', "1.0", 1))
    assert text_in(text, editor.diagnostics(NAME)[0].range) == "1.0"


def test_the_findings_are_those_of_lint(acts, editor):
    twin = document(CARD)
    texts = {"suite.acts.yaml": manifest(NAME, "b.acts.yaml", "gone.acts.yaml"), NAME: twin}
    texts |= {"b.acts.yaml": twin, "left-out.acts.yaml": USES, "sut-behaviors.yaml": "a: 1"}
    for name, text in texts.items():
        write(editor.folder / name, text)
    expected = findings(acts, editor.folder)
    for name, text in texts.items():
        editor.show(name, text)
        assert [(d.code, d.range.start.line + 1) for d in editor.diagnostics(name)] == [
            (f["rule"], f["line"]) for f in expected if Path(f["file"]).name == name
        ]
    assert len(expected) > 4


def test_findings_that_are_kept_between_edits_stay_those_of_lint(acts, editor):
    twice = document("steps: [{id: a, operation: list_tasks}, {id: a, operation: list_tasks}]")
    text = USES + twice.removeprefix(HEAD).replace("501", "502")
    for old, new in [
        ("", ""),
        ("suites:", "\n\nsuites:"),
        ("suites:", "variables: {who: me}\nsuites:"),
        ("    tests:", "    tags: [req:none]\n    tests:"),
        ("level: may", "level: must"),
        ('spec_version: "1.0"', 'spec_version: "0.3"'),
    ]:
        editor.show(NAME, text := text.replace(old, new))
        write(editor.folder / NAME, text)
        expected = findings(acts, editor.folder / NAME)
        for shown, printed in zip(editor.diagnostics(NAME), expected, strict=True):
            assert shown.range.start.line + 1 == printed["line"]
            assert printed["message"] in shown.message and (printed["help"] or "") in shown.message


def test_a_finding_points_at_the_step_that_decides_it(editor):
    text = document("""
        requires_behaviors: [tck-complete-task]
        steps:
          - id: start
            operation: send_message
            params: {message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}}
            expect: {body: {task: {status: {state: TASK_STATE_COMPLETED}}}}
            capture: {id: task.id}
          - id: cancel
            operation: cancel_task
            params: {id: "{{start.id}}"}
            expect: {body: {status: {state: TASK_STATE_CANCELED}}}
    """)
    editor.show(NAME, text)
    [related] = editor.diagnostics(NAME)[0].related_information
    assert related.location.uri == editor.uri(NAME)
    assert 12 <= related.location.range.start.line <= 16


def test_other_files_are_followed_unsaved_and_on_disk(editor):
    declared = manifest(NAME, extra="variables: {who: me}\n")
    write("suite.acts.yaml", manifest(NAME))
    editor.show(NAME, USES)
    assert codes(editor.diagnostics(NAME)) == ["unknown-reference"]
    editor.show("suite.acts.yaml", declared)
    editor.diagnostics(NAME, until=lambda found: not found)
    editor.close("suite.acts.yaml")
    editor.diagnostics(NAME, until=bool)
    write("suite.acts.yaml", declared)  # and nobody tells the server
    editor.diagnostics(NAME, until=lambda found: not found)


def test_settings_and_the_baseline_apply(acts, editor):
    write(editor.folder / NAME, SLIP)
    write(editor.folder / "acts-tool.toml", 'baseline = "known.json"')
    editor.show(NAME, SLIP)
    [found] = editor.diagnostics(NAME)
    assert "cannot read the baseline" in editor.messages[0]
    acts("lint", editor.folder, "--update-baseline")
    editor.show(NAME, "\n" + SLIP)
    assert not editor.diagnostics(NAME)
    write(editor.folder / "acts-tool.toml", f'ignore = ["{found.code}"]')
    editor.show(NAME, SLIP.replace("CORE-TEST-501", "other"))
    assert codes(editor.diagnostics(NAME)) == ["id-style"]


def test_an_ignore_has_a_place_for_its_reason(editor):
    editor.show(NAME, SLIP)
    text = result_of(editor, code_actions(editor, ["quickfix"])[-1])
    assert "] TODO: say why\n            expect:" in text
    editor.show(NAME, text)
    assert not editor.diagnostics(NAME)


def test_a_broken_test_leaves_the_fixes_of_the_others(editor):
    editor.show(NAME, text := SLIP + "      - id: CORE-TEST-502\n        na")
    assert codes(editor.diagnostics(NAME))[1:] == ["yaml-syntax"]
    fix, ignore = code_actions(editor, ["quickfix"])
    assert result_of(editor, fix) == text.replace("default_input_modes", "defaultInputModes")
    assert "yaml-syntax" not in ignore.title
    options = types.FormattingOptions(2, True)
    assert editor.ask(types.TEXT_DOCUMENT_FORMATTING, NAME, options=options) is None


def test_formatting_is_that_of_fmt(acts, editor):
    editor.show(NAME, text := SLIP.replace("level: may", "level:    may").replace("\n", "\r\n"))
    edits = editor.ask(
        types.TEXT_DOCUMENT_FORMATTING, NAME, options=types.FormattingOptions(8, False)
    )
    assert applied(text, edits).encode() == acts("fmt", "-", input=text.encode()).stdout_bytes


def test_other_yaml_is_left_alone(editor):
    assert editor.at_cursor(types.TEXT_DOCUMENT_COMPLETION, "ci.yaml", "jobs: [‸") is None
    assert not editor.diagnostics("ci.yaml")


@pytest.mark.parametrize(
    "text", ["", "\0\1", "- a", "[" * 5000, "a: &a [*a]", "suites: [{tests: [1, {steps: 2}]}]"]
)
def test_any_text_gets_findings_and_answers(editor, text):
    editor.show(NAME, text)
    assert editor.diagnostics(NAME)
    ask_everything(editor, types.Position(0, 24))
    ask_everything(editor, types.Position(99, 99))


def ask_everything(editor, at):
    for feature in ("completion", "hover", "definition"):
        editor.ask(f"textDocument/{feature}", NAME, position=at)
    for feature in ("documentSymbol", "codeLens", "documentLink"):
        editor.ask(f"textDocument/{feature}", NAME)
    context = types.CodeActionContext([])
    editor.ask(types.TEXT_DOCUMENT_CODE_ACTION, NAME, range=types.Range(at, at), context=context)


def test_typing_a_test_piece_by_piece_costs_no_other_test(editor, root):
    """Every other test has a warning, which must never flicker."""
    _, *tests = (root / "corpus/tasks.acts.yaml").read_text().split("      - id: CORE-")[:5]
    others = [f"      - id: other-{test}" for test in tests[1:]]
    above, typed, below = HEAD + others[0], f"      - id: CORE-{tests[0]}", "".join(others[1:])
    editor.show(NAME, above + "\n" + below)
    chance, done = random.Random(16), 0
    while done < len(typed):
        piece = typed[done : done + chance.randint(1, 24)]
        editor.replace(NAME, len(above) + done, len(above) + done, piece)
        done += len(piece)
        text, found = editor.texts[NAME], editor.diagnostics(NAME)
        marked = [text_in(text, each.range) for each in found if each.code == "id-style"]
        assert sum(name.startswith("other-") for name in marked) == len(others), typed[:done]
        ask_everything(editor, position(text, len(above) + done))
    assert codes(found) == ["id-style"] * len(others)


def test_bad_messages_do_not_end_the_server(tmp_path):
    editor = Editor(tmp_path)
    for body in (b"{not json", b"[]", b"\xff\xfe\xfd"):
        editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    object.__setattr__(nowhere := types.Position(0, 0), "line", -1)
    with pytest.raises(JsonRpcInvalidParams):
        editor.ask(types.TEXT_DOCUMENT_HOVER, NAME, position=nowhere)
    with pytest.raises(JsonRpcInvalidParams):
        command = types.ExecuteCommandParams("acts-tool.runTest", ["only one"])
        editor.request(types.WORKSPACE_EXECUTE_COMMAND, command)
    assert editor.ask(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, "never-opened.acts.yaml") is None
    editor.show(NAME, SLIP)
    assert editor.diagnostics(NAME)
    assert editor.quit()[0] == 0
