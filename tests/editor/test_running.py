"""The code lens runs the buffer's test on the reference agent."""

from lsprotocol import types

from tests.editor.client import Editor, text_in
from tests.editor.samples import document
from tests.samples import write

NAME = "a.acts.yaml"
TEST = document("""
    transport: [jsonrpc]
    steps:
      - id: card
        operation: get_agent_card
        expect: {body: {name: {not: Nobody}}}
""")


def start_run(editor, text):
    editor.show(NAME, text)
    [lens] = editor.ask(types.TEXT_DOCUMENT_CODE_LENS, NAME)
    params = types.ExecuteCommandParams(lens.command.command, lens.command.arguments)
    return editor.send(types.WORKSPACE_EXECUTE_COMMAND, params)


def failures(editor):
    def of_the_run(diagnostics):
        return [each for each in diagnostics if each.source == "acts-tool run"]

    return of_the_run(editor.diagnostics(NAME, until=of_the_run))


def test_a_failure_shows_at_its_line_until_the_next_edit(editor):
    write(NAME, TEST)
    running = start_run(editor, unsaved := TEST.replace("{not: Nobody}", "Nobody"))
    assert editor.ask(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, NAME) and not running.done()
    editor.wait(running)
    [failure] = failures(editor)
    assert text_in(unsaved, failure.range) == "Nobody"
    assert "actual:" in failure.message
    editor.wait(start_run(editor, TEST))
    assert not editor.diagnostics(NAME)
    assert editor.messages[-1].endswith("pass on jsonrpc")


def test_one_failure_on_several_bindings_is_shown_once(editor):
    failing = TEST.replace("{not: Nobody}", "Nobody").replace("[jsonrpc]", "[jsonrpc, rest]")
    editor.wait(start_run(editor, failing))
    [failure] = failures(editor)
    assert failure.message.startswith("on jsonrpc, rest: ")


def test_without_the_extra_the_server_works_and_says_what_a_run_needs(tmp_path, monkeypatch):
    write(tmp_path / "absent/httpx.py", "raise ModuleNotFoundError(name='httpx')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "absent"))
    editor = Editor(tmp_path)
    editor.wait(start_run(editor, TEST))
    assert "acts-tool[run]" in editor.messages[0]
    assert editor.quit() == (0, "")
