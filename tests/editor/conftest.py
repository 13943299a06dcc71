import pytest

from tests.editor.client import Editor


@pytest.fixture(scope="session")
def _editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("editor"))
    yield editor
    code, log = editor.quit()
    assert code == 0
    # pygls logs each refused request; anything else with a traceback is a fault.
    assert log.count("Traceback") == log.count("pygls.exceptions.JsonRpcException"), log[-3000:]


@pytest.fixture
def editor(_editor, tmp_path_factory, monkeypatch):
    """One server for all tests, each in a new current folder whose name needs escaping."""
    _editor.folder = tmp_path_factory.getbasetemp() / "editor0" / f"a b#é{len(_editor.versions)}"
    _editor.folder.mkdir()
    _editor.versions[_editor.folder.name] = 0
    _editor.messages.clear()
    monkeypatch.chdir(_editor.folder)
    yield _editor
    for name in list(_editor.texts):
        _editor.close(name)
