"""The cache on disk changes nothing but the time."""

import json
import random
from pathlib import Path

import pytest

from acts_tool.analysis.lint import engine
from acts_tool.core.syntax import parse
from tests.samples import document, manifest, write

SEND = """
id: CORE-SEND-501
requires_behaviors: [tck-own]
steps:
  - id: send
    operation: send_message
    params: {message: {role: ROLE_USER, contextId: "{{room}}", parts: [{text: tck-own}]}}
    expect: {body: {task: {status: {state: TASK_STATE_COMPLETED}}}}
    capture: {id: task.id}
  - {id: get, operation: get_task, delay_ms: 5000, params: {id: "{{send.id}}", historyLength: 1}}
"""
LIST = "id: CORE-LIST-501\nsteps: [{id: list, operation: list_tasks, params: {page_size: 1}}]"
OWN = "{prefix: tck-own, description: D, terminal_state: TASK_STATE_COMPLETED, delay_ms: 5000}"
START = {
    "suite.acts.yaml": manifest("a.acts.yaml", "b.acts.yaml", extra="variables: {room: x}\n"),
    "a.acts.yaml": document(SEND) + document(LIST).partition("tests:\n")[2],
    "b.acts.yaml": document(LIST).replace("501", "502").replace("id: sample", "id: other"),
    "sut-behaviors.yaml": f'acts_version: "1.0"\nbehaviors: [{OWN}]\n',
    "acts-tool.toml": "ignore = []\n",
}
SWAPS = [
    *[("5000", "5000.0"), ("Length: 1", "Length: true"), ("COMPLETED", "FAILED")],
    *[("page_size", "pageSize"), ("ROLE_USER", "user"), ("id: get", "id: send"), ("502", "501")],
    *[("room: x", "hall: x"), ("room: x", 'room: "{{room}}"'), ("tck-own", "tck-other")],
    *[("b.acts.yaml", "gone.acts.yaml"), (", b.acts.yaml", ", a.acts.yaml"), ("other", "sample")],
    *[('spec_version: "1.0"', 'spec_version: "0.3"'), ("level: must", "level: may")],
    *[("acts_version", "# moved\nacts_version"), ("steps:", "steps: ]")],
    ("name: Sample\n    tests", 'name: Sample\n    tags: ["req:none"]\n    tests'),
    ("level: must", "level: must  # acts: ignore[uncited-must] why"),
    ("operation: list_tasks", "operation: list_push_notification_configs"),
    ("ignore = []", 'ignore = ["unknown-field"]'),
    ("ignore = []", 'forbid = [{path = "steps.delay_ms"}]'),
]


@pytest.fixture
def cache(tmp_path_factory, monkeypatch, acts):
    folder = tmp_path_factory.mktemp("own-cache")
    monkeypatch.setenv("ACTS_TOOL_CACHE_DIR", str(folder))
    for name, text in START.items():
        write(name, text)
    return folder


def linted(acts, *arguments):
    result = acts("lint", "--format", "json", *arguments)
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize("seed", range(4))
def test_a_warm_result_equals_a_cold_one(acts, cache, seed):
    chance, results = random.Random(seed), set()
    for _ in range(25):
        texts = {name: Path(name).read_text() for name in START}
        swaps = [*SWAPS, *(swap[::-1] for swap in SWAPS)]
        edits = [(name, *swap) for name in texts for swap in swaps if swap[0] in texts[name]]
        name, old, new = chance.choice(edits)
        write(name, texts[name].replace(old, new, 1))
        path = chance.choice([".", ".", "a.acts.yaml"])
        warm = linted(acts, path)
        assert warm == linted(acts, path, "--no-cache") == linted(acts, path), (name, old, new)
        results.add(str(warm))
    assert len(results) > 8


def test_an_edit_costs_only_its_file_and_its_test(acts, cache, monkeypatch):
    linted(acts)
    write("a.acts.yaml", START["a.acts.yaml"].replace("page_size", "pageSize"))
    parsed, checked, real_parse, real_check = [], [], parse.parse, engine._check
    monkeypatch.setattr(parse, "parse", lambda text: parsed.append(text) or real_parse(text))
    monkeypatch.setattr(engine, "_check", lambda t, **k: checked.append(t.id) or real_check(t, **k))
    linted(acts)
    assert checked == ["CORE-LIST-501"]
    assert not any("CORE-LIST-502" in text for text in parsed)


def test_a_damaged_entry_is_a_miss(acts, cache):
    expected = linted(acts)
    entries = [path for path in cache.rglob("*") if path.is_file()]
    assert entries
    for number, path in enumerate(entries):
        content = path.read_bytes()
        path.write_bytes([content[:-9], b"\xff", content.replace(b"page", b"cage")][number % 3])
    assert linted(acts) == expected


def test_no_cache_writes_nothing_and_an_unusable_folder_is_no_error(acts, cache, monkeypatch):
    expected = linted(acts, "--no-cache")
    assert not list(cache.iterdir())
    monkeypatch.setenv("ACTS_TOOL_CACHE_DIR", str(write(cache / "file", "")))
    assert linted(acts) == expected


def test_the_oldest_entries_make_room(acts, cache):
    others = [write(cache / f"{n:02x}" / "notes.txt", "mine") for n in range(256)]
    old = [write(path.with_name("0" * 62), "") for path in others]
    for path in old:
        with path.open("wb") as file:
            file.truncate(500_000)
    linted(acts)
    assert all(path.exists() for path in others)
    assert not all(path.exists() for path in old)


@pytest.mark.parametrize("command", [["list"], ["show", "CORE-TEST-501"], ["coverage", "--all"]])
def test_other_commands_give_the_same_through_the_cache(acts, command):
    for name in ("pageSize", "page_size"):
        write("a.acts.yaml", document(f"operation: list_tasks\nparams: {{{name}: 1}}"))
        cold = acts(*command, "--no-cache")
        assert cold.exit_code == 0
        assert [acts(*command).output for _ in range(2)] == [cold.output] * 2
