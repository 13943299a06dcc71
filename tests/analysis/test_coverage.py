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


def test_a_tag_counts_for_a_requirement_and_its_repeats_and_a_citation_does_not(acts):
    corpus(A='tags: ["req:list.by-status-time", "req:nothing"]', B='spec_ref: "3.1.4"')
    found = listed(acts, "--section", "3.1.4")
    assert {name for name in found if found[name]["tests"]} == {
        "list.newest-first",
        "list.by-status-time",
    }
    assert found["list.cursor-pages"]["cited_by"] == ["B-CARD-001"]
    assert {each["section"] for each in found.values()} == {"3.1.4"}
    uncovered = listed(acts, "--uncovered")
    assert "list.cursor-pages" in uncovered
    assert {"list.newest-first", "list.scoped", "version.client-sends"}.isdisjoint(uncovered)
    assert "1 of 6 MUSTs" in acts("coverage", "--section", "3.1.4").stdout


def test_strict_wants_a_test_or_a_reason(acts):
    corpus(A='tags: ["req:subscribe.task-first"]')
    strictly = ("coverage", "--strict", "--section", "7.1", "--section", "8.1")
    assert acts(*strictly).exit_code == 1
    note = "{reason: unseen, note: No test can.}"
    notes = f'format: 1\nsections: {{"7.1": {note}}}\nrequirements: {{card.available: {note}}}\n'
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
