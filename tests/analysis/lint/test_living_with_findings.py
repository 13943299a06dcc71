"""Ignores and baselines."""

from pathlib import Path

import pytest

from tests.samples import document, findings, manifest, rules, write

IGNORE = "# acts: ignore[unknown-field] the proposal renames it"
TWO_FAULTS = document("""
    steps:
      - id: one
        operation: list_tasks
        params:
          page_size: 1
        expect: {status: 200}
      - id: two
        operation: list_tasks
        params: {context_id: x}
        expect: {status: 200}
""")


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize(
    ("line", "left"),
    [("page_size: 1", 1), ("params:\n", 1), ("- id: one", 1), ("- id: CORE-TEST-501", 0)],
)
def test_an_ignore_covers_its_key_step_or_test(acts, line, left, above):
    commented = (
        f"{IGNORE}\n{{}}{line}"
        if above
        else line.replace("\n", "") + f"  {IGNORE}" + "\n" * line.endswith("\n")
    )
    margin = TWO_FAULTS[: TWO_FAULTS.index(line)].rpartition("\n")[2]
    text = TWO_FAULTS.replace(line, commented.format(margin), 1)
    assert rules(acts, "-", input=text) == ["unknown-field"] * left


def test_an_ignore_without_a_reason_has_no_effect(acts):
    text = TWO_FAULTS.replace(
        "- id: CORE-TEST-501", "- id: CORE-TEST-501  # acts: ignore[unknown-field]"
    )
    assert rules(acts, "-", input=text) == ["bad-ignore", "unknown-field", "unknown-field"]


def test_text_that_looks_like_an_ignore_is_not_one(acts):
    text = TWO_FAULTS.replace("page_size: 1", f'context_id: "x {IGNORE}"')
    assert rules(acts, "-", input=text) == ["unknown-field"] * 2


def test_a_baseline_survives_moves_and_reports_what_is_new_or_stale(acts):
    path = write("a.acts.yaml", TWO_FAULTS)
    assert acts("lint", "--baseline", "known.json").exit_code == 2
    assert acts("lint", "--baseline", "known.json", "--update-baseline").exit_code == 0
    path.unlink()
    first = "- {id: zero, operation: list_tasks, expect: {status: 200}}\n          - id: one"
    moved = "# a new line\n" + TWO_FAULTS.replace("- id: one", first)
    write("b.acts.yaml", moved)
    assert rules(acts, "--baseline", "known.json") == []
    write("b.acts.yaml", moved.replace("page_size", "history_length"))
    new, stale = findings(acts, "--baseline", "known.json")
    assert (new["rule"], stale["rule"], stale["file"]) == (
        "unknown-field",
        "stale-baseline",
        "known.json",
    )
    assert "page_size" in Path("known.json").read_text().splitlines()[stale["line"] - 1]


def test_a_run_on_one_file_leaves_the_other_entries_alone(acts):
    write("suite.acts.yaml", manifest("a.acts.yaml", "b.acts.yaml"))
    write("a.acts.yaml", TWO_FAULTS)
    write(
        "b.acts.yaml", TWO_FAULTS.replace("501", "502").replace("sample", "b").replace(": x", ": y")
    )
    acts("lint", "--baseline", "known.json", "--update-baseline")
    whole = Path("known.json").read_text()
    assert "502" in whole
    assert rules(acts, "a.acts.yaml", "--baseline", "known.json") == []
    acts("lint", "a.acts.yaml", "--baseline", "known.json", "--update-baseline")
    assert Path("known.json").read_text() == whole


def test_updating_a_baseline_twice_changes_nothing_also_with_a_syntax_error(acts):
    write("a.acts.yaml", TWO_FAULTS + "      - id: CORE-TEST-502\n        name: a: b\n")
    acts("lint", "--baseline", "known.json", "--update-baseline")
    first = Path("known.json").read_text()
    acts("lint", "--baseline", "known.json", "--update-baseline")
    assert "yaml-syntax" in first and Path("known.json").read_text() == first


def test_an_entry_follows_a_finding_that_a_fix_moves(acts):
    step = "operation: set_push_notification_config\nparams:\n  taskId: '{{env.ID}}'\n"
    write("a.acts.yaml", document(step + "  pushNotificationConfig: {url: '{{nowhere}}'}"))
    acts("lint", "--baseline", "known.json", "--update-baseline")
    assert "params.pushNotificationConfig.url" in Path("known.json").read_text()
    assert acts("lint", "--baseline", "known.json", "--fix", "--strict").exit_code == 0
    assert "params.url" in Path("known.json").read_text()


def test_a_baseline_hides_notes(acts):
    write("a.acts.yaml", TWO_FAULTS)
    assert "note[" in acts("lint").output
    acts("lint", "--baseline", "known.json", "--update-baseline")
    assert "note[" not in acts("lint", "--baseline", "known.json").output
