"""Revisions, several projects in one run, and what a summary must not hide."""

import json
from itertools import groupby
from pathlib import Path

import pytest

from acts_tool.language import model
from tests.samples import document, findings, manifest, rules, write

CHECK = "expect: {body: {tasks: {type: array}}}"
BAD = document(f"operation: list_tasks\nparams: {{page_size: 1}}\n{CHECK}")
OTHER = BAD.replace("501", "502").replace("id: sample", "id: b").replace("size: 1", "size: 2")


@pytest.fixture
def committed(acts, git, tmp_path):
    git(tmp_path, "init")
    write("c/a.acts.yaml", BAD)
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "First")


def test_new_from_reports_only_what_the_revision_lacks(acts, committed):
    write("c/a.acts.yaml", "# moved\n\n" + BAD)
    result = acts("lint", "--new-from", "main")
    assert result.exit_code == 0
    assert "No new findings" in result.stdout and "Already in main: 1 error" in result.stdout
    write("c/b.acts.yaml", OTHER)
    assert [f["test"] for f in findings(acts, "--new-from", "main")] == ["CORE-TEST-502"]
    assert acts("lint", "--new-from", "main").exit_code == 1
    assert acts("lint", "--new-from", "nope").exit_code == 2


@pytest.mark.parametrize("path", ["c/b.acts.yaml", "d/a.acts.yaml"])
@pytest.mark.parametrize("change", [("", ""), ("501", "777"), ("id: step", "id: renamed")])
def test_a_finding_stays_old_when_things_are_renamed(acts, committed, path, change):
    Path("c/a.acts.yaml").unlink()
    write(path, BAD.replace(*change))
    for named in (".", Path(path).parent):
        assert rules(acts, named, "--new-from", "main") == []


def test_a_second_finding_of_the_same_kind_is_new(acts, committed):
    step = BAD[BAD.index("          - id: step") :]
    write("c/a.acts.yaml", BAD.replace(step, step.replace("id: step", "id: first") + step))
    assert [f["path"] for f in findings(acts, "--new-from", "main")] == [
        "steps.first.params.page_size"
    ]


def test_each_path_has_its_own_settings(acts):
    write("x/acts-tool.toml", 'ignore = ["unknown-field"]')
    write("x/a.acts.yaml", BAD)
    write("y/a.acts.yaml", BAD)
    for order in (("x", "y"), ("y", "x")):
        assert [f["file"] for f in findings(acts, *order)] == ["y/a.acts.yaml"]


def test_a_baseline_without_a_manifest_keeps_the_entries_of_other_files(acts):
    write("a.acts.yaml", BAD)
    write("b.acts.yaml", OTHER)
    acts("lint", "--baseline", "known.json", "--update-baseline")
    write("a.acts.yaml", BAD.replace("page_size", "pageSize"))
    acts("lint", "a.acts.yaml", "--baseline", "known.json", "--update-baseline")
    entries = json.loads(Path("known.json").read_text())["findings"]
    assert [e["test"] for e in entries if e["rule"] == "unknown-field"] == ["CORE-TEST-502"]


def test_a_baseline_says_what_it_hides_and_fix_works_it_off(acts):
    write("acts-tool.toml", 'baseline = "known.json"')
    path = write("a.acts.yaml", BAD)
    acts("lint", "--update-baseline")
    assert "The baseline hides 1 error" in acts("lint").stdout
    assert acts("lint", "--fix", "--strict").exit_code == 0
    assert "pageSize" in path.read_text()
    assert "unknown-field" not in Path("known.json").read_text()


@pytest.mark.parametrize("text", ["suites: [", BAD.replace("params: {", "params: {["), b"\xff"])
@pytest.mark.parametrize("flags", ["--select id-style", "--ignore yaml-syntax,unreadable-file"])
def test_no_choice_of_rules_hides_a_file_that_does_not_parse(acts, text, flags):
    write("a.acts.yaml", text)
    assert acts("lint", *flags.split()).exit_code == 1


def test_aliases_cannot_repeat_text_without_limit(acts):
    write("a.acts.yaml", f"a: &a [&b {'x' * 100_000}, *b]\nb: [{'*a, ' * 300}]")
    [found] = findings(acts)
    assert "50 MB of text" in found["message"]


def test_each_of_many_missing_includes_is_reported(acts):
    write("suite.acts.yaml", manifest(*(f"gone-{n}.acts.yaml" for n in range(2000))))
    assert rules(acts) == ["bad-include"] * 2000


def test_only_one_file_is_lowered_at_a_time(acts, monkeypatch):
    write("a.acts.yaml", BAD)
    write("b.acts.yaml", OTHER)
    events, lower, free = [], model.lower, model.File.free_scenarios
    monkeypatch.setattr(model, "lower", lambda *given: events.append("lower") or lower(*given))
    monkeypatch.setattr(model.File, "free_scenarios", lambda f: events.append("free") or free(f))
    acts("lint", "--format", "json", "--no-cache")
    assert [event for event, _ in groupby(events)] == ["lower", "free", "lower", "free"]
