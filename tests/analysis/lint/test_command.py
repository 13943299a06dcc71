"""What lint takes, and what it prints."""

import json
from pathlib import Path

import pytest

from tests.samples import document, findings, manifest, rules, write

CHECK = "expect: {body: {tasks: {type: array}}}"
GOOD = document(f"operation: list_tasks\n{CHECK}")
BAD = document(f"operation: list_tasks\nparams: {{page_size: 1}}\n{CHECK}")
WEAK = document("operation: list_tasks")
WITH_VARIABLE = document(
    'operation: list_tasks\nparams: {contextId: "{{room}}"}\nexpect: {status: 200}'
)


def test_exit_codes(acts):
    for name, text in (("good", GOOD), ("bad", BAD), ("weak", WEAK)):
        write(f"{name}.acts.yaml", text)
    Path("empty").mkdir()
    runs = ("good.acts.yaml --strict", "weak.acts.yaml", "weak.acts.yaml --strict", "bad.acts.yaml")
    assert [acts("lint", *run.split()).exit_code for run in runs] == [0, 0, 1, 1]
    for run in ("empty", "nowhere", "--select nonsense", "--rev HEAD", "--diff", "--protocol x"):
        assert acts("lint", *run.split()).exit_code == 2


def test_text_underlines_the_place(acts):
    assert acts("lint", write("a.acts.yaml", BAD)).stdout.splitlines()[:5] == [
        "error[unknown-field]: a ListTasksRequest has no field `page_size`",
        "  --> a.acts.yaml:14:22 (CORE-TEST-501)",
        "14 |             params: {page_size: 1}",
        "   |                      ^^^^^^^^^",
        "   = help: did you mean `pageSize`? A2A's JSON names are camelCase",
    ]


def test_sarif_and_annotations_carry_the_place(acts):
    write("a,b.acts.yaml", BAD)
    result, note = json.loads(acts("lint", "--format", "sarif").stdout)["runs"][0]["results"]
    assert (note["ruleId"], note["level"]) == ("uncited-must", "note")
    assert (result["ruleId"], result["level"]) == ("unknown-field", "error")
    assert result["locations"][0]["physicalLocation"]["region"]["startColumn"] == 22
    assert acts("lint", "--format", "github").stdout.startswith(
        "::error file=a%2Cb.acts.yaml,line=14,col=22,"
    )


@pytest.mark.parametrize("output", ["text", "github"])
def test_users_text_cannot_command_a_terminal_or_ci(acts, output):
    text = BAD.replace("page_size", r'"a\e[31m\n::warning::x\r%"')
    printed = acts("lint", "-", "--format", output, input=text).stdout
    assert "\x1b" not in printed
    assert not any(line.lstrip().startswith("::warning") for line in printed.splitlines())


def test_a_file_is_checked_within_its_manifest(acts):
    write("c/suite.acts.yaml", manifest("deep/a.acts.yaml", extra="variables: {room: r}\n"))
    write("c/deep/a.acts.yaml", WITH_VARIABLE)
    assert rules(acts, "c/deep/a.acts.yaml") == rules(acts, "c") == []
    assert rules(acts, "-", input=WITH_VARIABLE) == ["unknown-reference"]
    assert rules(acts, "-", "--stdin-filename", "c/deep/a.acts.yaml", input=WITH_VARIABLE) == []


def test_ids_are_unique_among_the_files_that_run_together(acts):
    for name in ("one", "two"):
        write(f"{name}/a.acts.yaml", GOOD)
    assert rules(acts, "one", "two") == []
    write("one/b.acts.yaml", GOOD)
    assert rules(acts, "one") == ["duplicate-id"]


def test_a_file_that_is_included_twice_counts_once(acts):
    write("a.acts.yaml", GOOD)
    write("b.acts.yaml", GOOD)
    write(
        "suite.acts.yaml",
        manifest("a.acts.yaml", "b.acts.yaml", "./a.acts.yaml", "suite.acts.yaml"),
    )
    assert [(f["file"], f["rule"]) for f in findings(acts)] == [("b.acts.yaml", "duplicate-id")] * 2
    assert rules(acts, "a.acts.yaml") == ["duplicate-id"] * 2


def test_includes(acts):
    write("outside.acts.yaml", GOOD)
    write("c/streaming.acts.yaml", GOOD)
    Path("c/link.acts.yaml").symlink_to("../outside.acts.yaml")
    write(
        "c/suite.acts.yaml",
        manifest("streamign.acts.yaml", "../outside.acts.yaml", "link.acts.yaml"),
    )
    found = findings(acts, "c/suite.acts.yaml", "--select", "bad-include")
    assert [finding["column"] for finding in found] == [11, 32, 54]
    assert found[0]["help"] == "did you mean `streaming.acts.yaml`?"


def test_a_forgotten_file_is_named_but_not_when_the_manifest_is_unreadable(acts):
    write("a.acts.yaml", GOOD)
    write("b.acts.yaml", GOOD)
    write("suite.acts.yaml", manifest("a.acts.yaml"))
    for target in (".", "suite.acts.yaml", "b.acts.yaml"):
        assert [(f["file"], f["rule"]) for f in findings(acts, target)] == [
            ("b.acts.yaml", "forgotten-file")
        ]
    write("suite.acts.yaml", "include: [")
    assert rules(acts) == ["yaml-syntax"]


def test_a_revision_is_read_without_the_working_tree(acts, git, tmp_path, monkeypatch):
    git(tmp_path, "init")
    path = write("c/a.acts.yaml", BAD)
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "First")
    path.unlink()
    assert rules(acts, "c", "--rev", "main") == ["unknown-field"]
    monkeypatch.chdir("c")
    assert rules(acts, "--rev", "HEAD") == ["unknown-field"]
    assert "unknown revision `nope`" in acts("lint", "--rev", "nope").stderr


def test_select_ignore_and_settings(acts):
    write("c/a.acts.yaml", document("operation: list_tasks\nparams: {page_size: 1}\ndelay_ms: 1"))
    write("elsewhere.acts.yaml", "[")
    forbid = 'forbid = [{path = "steps[*].delay_ms", message = "poll instead"}]'
    write(
        "pyproject.toml", f'[tool.acts-tool]\ncorpus = "c"\nignore = ["no-assertion"]\n{forbid}\n'
    )
    assert rules(acts) == ["unknown-field", "forbidden-key"]
    assert "poll instead" in acts("lint").stdout
    assert rules(acts, "--select", "no-assertion,forbidden-key") == [
        "no-assertion",
        "forbidden-key",
    ]
    assert rules(acts, "--ignore", "forbidden-key") == ["unknown-field"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("ingore = []", "did you mean `ignore`"),
        ("ignore = 1", "must be a list"),
        ("=", "TOML"),
        ("format = 2", "format 2"),
    ],
)
def test_bad_settings_name_the_cause(acts, settings, cause):
    write("acts-tool.toml", settings)
    result = acts("lint", write("a.acts.yaml", GOOD))
    assert result.exit_code == 2
    assert cause in result.stderr


def test_the_behaviours_file_is_checked_and_extends_the_known_ones(acts):
    params = "{message: {role: ROLE_USER, parts: [{text: tck-dance}]}}"
    send = f"{{id: a, operation: send_message, expect: {{status: 200}}, params: {params}}}"
    write("a.acts.yaml", document(f"requires_behaviors: [tck-dance]\nsteps: [{send}]"))
    assert rules(acts) == ["unknown-behavior"]
    entry = "{prefix: tck-dance, description: Dances, terminal_state: DONE, delay: 1}"
    write("sut-behaviors.yaml", f'acts_version: "1.0"\nbehaviors: [{entry}]\n')
    assert rules(acts) == ["unknown-value", "unknown-key"]
    entries = (
        "  - prefix: tck-sing\n    descr\n    delay_ms: 1\n  - {prefix: tck-dance, description: D}"
    )
    write("sut-behaviors.yaml", f'acts_version: "1.0"\nbehaviors:\n{entries}\n')
    assert rules(acts) == ["yaml-syntax"]
