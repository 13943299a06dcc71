"""`coverage`, and the tags that it counts."""

import json

import pytest

from tests.samples import HEAD, findings, write


def corpus(**tags):
    steps = "steps: [{id: a, operation: get_agent_card}]"
    tests = (
        f"      - {{id: {name}-CARD-001, name: N, level: must, {keys}, {steps}}}\n"
        for name, keys in tags.items()
    )
    return write("a.acts.yaml", HEAD + "".join(tests))


def listed(acts, *arguments):
    result = acts("coverage", *arguments, "--format", "json")
    return {each["id"]: each for each in json.loads(result.stdout)["requirements"]}


def test_a_requirement_is_tested_by_what_checks_it_and_not_by_a_tag(acts):
    tags = '["req:list.by-status-time", "req:card.skill-id-unique", "req:nothing"]'
    corpus(A=f"tags: {tags}", B='spec_ref: "3.1.4"')
    found = listed(acts)
    assert found["card.available"]["checked_by"] == ["A-CARD-001", "B-CARD-001"]
    assert (found["card.available"]["tests"], found["card.available"]["status"]) == ([], "tested")
    for name in ("list.newest-first", "list.by-status-time"):
        assert (found[name]["tests"], found[name]["status"]) == (["A-CARD-001"], "untested")
    assert found["card.skill-id-unique"]["status"] == "claimed"
    assert found["list.cursor-pages"]["cited_by"] == ["B-CARD-001"]
    uncovered = listed(acts, "--uncovered")
    assert "list.newest-first" in uncovered
    assert {"card.available", "list.scoped", "version.client-sends"}.isdisjoint(uncovered)
    assert {each["section"] for each in listed(acts, "--section", "3.1.4").values()} == {"3.1.4"}
    assert "1 of 1 MUST" in acts("coverage", "--section", "8.1").stdout


def test_the_draft_is_listed_apart_if_a_test_is_of_its_version(acts, shared):
    found = listed(acts, shared / "upstream/pr2468")
    assert found["generation.advances"]["draft"] and found["generation.advances"]["checked_by"]
    corpus(A="tags: [smoke]")
    assert not any(each["draft"] for each in listed(acts).values())


def test_strict_wants_a_test_or_a_reason(acts):
    corpus(A='tags: ["req:subscribe.task-first"]')
    strictly = ("coverage", "--strict", "--section", "7.1", "--section", "4.1.3")
    assert acts(*strictly).exit_code == 1
    note = "{reason: unseen, note: No test can.}"
    notes = f'format: 1\nsections: {{"7.1": {note}}}\n'
    notes += f"requirements: {{task.terminal-is-final: {note}}}\n"
    write("coverage-notes.yaml", notes)
    done = acts(*strictly)
    assert (done.exit_code, done.stdout.count("No test can.")) == (0, 2)


@pytest.mark.parametrize(
    ("notes", "words"),
    [
        ("format: 2\nsections: {}", "format: 1"),
        ("format: 1\nrequirements: {card.availabel: {}}", "did you mean `card.available`"),
        ("format: 1\nrequirements: {card.available: because}", "needs a `reason`"),
        ("format: 1\nsections: {99: {}}", "no section `99`"),
        ("format: [", "coverage-notes.yaml:"),
    ],
)
def test_bad_notes_are_refused(acts, notes, words):
    corpus(A="tags: [smoke]")
    write("coverage-notes.yaml", notes)
    done = acts("coverage")
    assert done.exit_code == 2 and words in done.stderr


def test_with_no_corpus_it_counts_the_packaged_one(acts):
    assert "in the package" in acts("coverage").stderr
    assert acts("coverage", "--section", "99").exit_code == 2


def test_lint_reports_a_suites_bad_tag_once(acts):
    path = corpus(A="tags: [smoke]", B="tags: [smoke]")
    write(path, path.read_text().replace("    tests:", '    tags: ["req:nothing"]\n    tests:'))
    assert [f["rule"] for f in findings(acts, path)].count("unknown-requirement-tag") == 1


def test_a_section_of_the_draft_can_be_picked(acts, shared):
    live = (shared / "upstream/pr2468", "--section", "3.1.12")
    assert {each["section"] for each in listed(acts, *live).values()} == {"3.1.12"}
    assert "Nothing here binds a server of A2A 1.0" in acts("coverage", *live).stdout
