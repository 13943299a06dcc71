"""A file is analysed by itself, and its results are reused only while they hold."""

import gc
import weakref

import pytest

from acts_tool.analysis.lint import Options, lint
from acts_tool.core.source.disk import Disk
from acts_tool.language.cache import Cache
from acts_tool.language.load import load
from tests.samples import document, manifest

USES = document("""
id: CORE-LIST-501
steps: [{id: a, operation: list_tasks, params: {contextId: "{{room}}", page_size: 1}}]
""")
OTHER = document("id: CARD-DISC-501\nsteps: [{id: a, operation: get_agent_card}]")
START = {
    "suite.acts.yaml": manifest("a.acts.yaml", "b.acts.yaml", extra="variables: {room: x}\n"),
    "a.acts.yaml": USES,
    "b.acts.yaml": OTHER.replace("id: sample", "id: other"),
}
EDITS = {
    "a variable goes": {"suite.acts.yaml": manifest("a.acts.yaml", "b.acts.yaml")},
    "an include breaks": {"suite.acts.yaml": manifest("a.acts.yaml", "gone.acts.yaml")},
    "ids clash": {"b.acts.yaml": USES},
    "a file breaks": {"a.acts.yaml": "suites: ["},
}


def analysed(folder, texts, cache=None):
    source = Disk({folder / name: text.encode() for name, text in texts.items()})
    found = lint(load(source, [folder / "suite.acts.yaml"], cache), Options(), cache)
    return [diagnostic for diagnostic in found if diagnostic.severity != "note"]


def shown(diagnostics):
    return [diagnostic.as_json() for diagnostic in diagnostics]


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_cache_changes_no_result(tmp_path, edit):
    cache = Cache()
    before = shown(analysed(tmp_path, START, cache))
    after = shown(analysed(tmp_path, START | edit, cache))
    assert before != after == shown(analysed(tmp_path, START | edit))
    assert shown(analysed(tmp_path, START, cache)) == before


def test_an_edit_reuses_the_other_files_and_frees_the_old_text(tmp_path):
    cache = Cache()
    *in_a, in_b = analysed(tmp_path, START, cache)
    old = weakref.ref(in_b.file.document)
    del in_b
    edited = START | {"b.acts.yaml": START["b.acts.yaml"] + "# more\n"}
    assert in_a == analysed(tmp_path, edited, cache)[:-1] != []
    gc.collect()
    assert old() is None
