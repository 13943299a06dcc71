"""Matching tests, variables, files that cannot be read, and the summary."""

import json
import shutil

import pytest

GET = "steps: [{id: get, operation: get_task, params: {id: '%s'}}]"
ONE, TWO = "id: CORE-GET-001\n" + GET % "one", "id: CORE-GET-002\n" + GET % "two"
MANIFEST = 'acts_version: "1.0"\nspec_version: "1.0"\ninclude: [%s]\n'


def test_a_move_is_no_change(verdicts, document):
    other = "id: other\nname: Other\ntags: [other]"
    moved = {"b.acts.yaml": document(ONE), "c.acts.yaml": document(TWO, suite=other)}
    assert verdicts(document(TWO, ONE), moved) == {}


def test_a_suites_tags_count_for_its_tests(verdicts, document):
    tagged = document(ONE, suite="id: core\nname: Core\ntags: [tentative]")
    assert verdicts(document(ONE), tagged) == {"CORE-GET-001": "prose"}


def test_a_new_id_is_renamed(diff, document):
    result = diff(document(ONE), document(ONE.replace("001", "009")))
    [test] = result["tests"]
    assert (test["id"], test["verdict"]) == ("CORE-GET-009", "renamed")
    assert test["old"]["id"] == "CORE-GET-001"
    assert result["lint"] == {"added": [], "mended": []}


def test_a_new_id_does_not_hide_a_lower_level(diff, document):
    result = diff(document(ONE), document("level: may\n" + ONE.replace("001", "009")))
    assert result["summary"]["must"]["weakened"] == ["CORE-GET-009"]


def test_a_new_id_does_not_hide_a_looser_check(verdicts, document):
    test = "id: CORE-GET-00%d\nsteps: [{id: get, operation: get_task, expect: {status: %s}}]"
    old, new = test % (3, 200), test % (4, "{lt: 300}")
    assert verdicts(document(old), document(new)) == {"CORE-GET-004": "weaker"}
    # A name that another test has too is no evidence.
    found = verdicts(document(ONE, old), document(ONE, new))
    assert found == {"CORE-GET-003": "removed", "CORE-GET-004": "added"}


def test_other_content_is_added_and_removed(diff, document):
    result = diff(document(ONE), document(TWO))
    assert [test["verdict"] for test in result["tests"]] == ["removed", "added"]
    assert result["summary"]["must"]["removed"] == ["CORE-GET-001"]


def test_tests_that_share_an_id_are_matched_by_content(diff, document):
    twin = TWO.replace("002", "001")
    tests = diff(document(ONE, twin), document(twin, ONE))["tests"]
    # `run` refuses the second of the two, which is now the other one.
    assert [change["kind"] for test in tests for change in test["changes"]] == ["applicability"]


@pytest.mark.parametrize(
    ("used", "old", "new", "verdict"),
    [
        ("{{a}}", "a: x", "a: y", "different"),
        ("{{a}}", "a: '{{b}}', b: x", "a: '{{b}}', b: y", "different"),
        ("{{a}}", "a: '{{b}}', b: x", "a: x", None),
        ("{{a}}", "a: '{{a}}x'", "a: '{{a}}y'", "unknown"),
        ("{{a}}", "a: x, b: x", "a: x, b: y", None),
        ("{{webhookUrl}}", "webhookUrl: x", "webhookUrl: y", None),
    ],
)
def test_a_variable_counts_for_the_tests_that_use_it(verdicts, document, used, old, new, verdict):
    sides = (document(GET % used, TWO, head=f"variables: {{{text}}}") for text in (old, new))
    assert verdicts(*sides) == ({"CORE-GET-001": verdict} if verdict else {})


def test_a_runners_variable_may_be_reached_through_others(verdicts, acts, document):
    indirect = document(GET % "{{a}}", head="variables: {a: '{{b}}', b: '{{webhookUrl}}'}")
    direct = document(GET % "{{webhookUrl}}")
    assert verdicts(indirect, direct) == {"CORE-GET-001": "equivalent"}
    # The official runner does not fill in a reference within a variable.
    assert verdicts(direct, indirect) == {"CORE-GET-001": "equivalent"}
    assert acts("diff", "old", "new", "--fail-on", "weaker").exit_code == 1


def test_a_variable_keeps_the_uuid_that_it_drew(verdicts, document):
    kept = document(GET % "{{a}}{{a}}", head="variables: {a: '{{$uuid}}'}")
    assert verdicts(document(GET % "{{$uuid}}{{$uuid}}"), kept) == {"CORE-GET-001": "different"}


def test_variables_that_multiply_are_not_filled_in(verdicts, document):
    chain = "".join(f"v{n}: '" + f"{{{{v{n + 1}}}}}" * 9 + "', " for n in range(40))
    old, new = (document(GET % "{{v0}}", head=f"variables: {{{chain}v40: {x}}}") for x in "ab")
    assert verdicts(old, new) == {"CORE-GET-001": "unknown"}


def test_the_tests_of_an_unparsable_file_are_unknown(verdicts, document):
    whole = {"a.acts.yaml": document(ONE), "b.acts.yaml": document(TWO)}
    broken = {"a.acts.yaml": "suites: [\n"}
    assert verdicts(whole, broken) == {"CORE-GET-001": "unknown", "CORE-GET-002": "removed"}
    assert verdicts(broken, whole) == {"CORE-GET-001": "unknown", "CORE-GET-002": "added"}


def test_tests_that_the_loader_dropped_are_unknown(verdicts, document):
    misplaced = document(ONE).replace("tests:", "checks:")
    assert verdicts(document(ONE), misplaced) == {"CORE-GET-001": "unknown"}


def test_a_file_that_is_unparsable_on_both_sides_is_named(diff, acts):
    result = diff("suites: [a\n", "suites: [b\n")
    assert [entry["side"] for entry in result["summary"]["unread"]] == ["old", "new"]
    assert result["summary"]["may_now_pass"] == "maybe"
    for verdict in ("weaker", "removed"):
        assert acts("diff", "old", "new", "--fail-on", verdict).exit_code == 1


def test_a_file_that_leaves_the_manifest_loses_its_tests(diff, document):
    files = {"a.acts.yaml": document(ONE), "b.acts.yaml": document(TWO)}
    old = files | {"suite.acts.yaml": MANIFEST % "a.acts.yaml, b.acts.yaml"}
    [test] = diff(old, files | {"suite.acts.yaml": MANIFEST % "a.acts.yaml"})["tests"]
    assert test["verdict"] == "removed"
    assert "manifest no longer leads to" in test["changes"][0]["note"]


def test_new_demands_and_lint_findings(diff, document):
    needs = "requires_behaviors: [tck-cancel]\nrunner_requirements: [auth_credentials]\n"
    old = document("wobble: 1\n" + ONE, TWO)
    new = document(ONE, needs + "wibble: 1\n" + TWO.replace("two", "{{env.TASK}}"))
    result = diff(old, new)
    assert result["summary"]["demanded"] == {
        "behaviors": ["tck-cancel"],
        "runner_requirements": ["auth_credentials"],
        "variables": ["env.TASK"],
    }
    for way, test in (("added", "CORE-GET-002"), ("mended", "CORE-GET-001")):
        assert [f["test"] for f in result["lint"][way] if f["rule"] == "unknown-key"] == [test]


@pytest.mark.parametrize(
    ("new", "fail_on", "code"),
    [
        ("transport: [rest]", "weaker", 1),
        ("transport: [rest]", "stricter,removed", 0),
        ("level: may\nrequires_behaviors: [tck-cancel]", "weaker", 1),
        ("wobble: 1", "stricter", 1),
        ("wobble: 1", "weeker", 2),
    ],
)
def test_fail_on(diff, acts, document, new, fail_on, code):
    diff(document(ONE), document(f"{new}\n{ONE}"))
    assert acts("diff", "old", "new", "--fail-on", fail_on).exit_code == code


@pytest.mark.parametrize(
    ("steps", "matches"),
    [
        ("{id: get, operation: get_task, params: {id: b}, expect: {status: 200}}", ["weaker"]),
        (
            "{id: get, operation: get_task, params: {id: b}, expect: {status: {lt: 300}}}",
            ["weaker"],
        ),
        ("{id: list, operation: list_tasks}", ["stricter", "weaker"]),
    ],
)
def test_other_requests_do_not_carry_a_check_past_the_gate(
    verdicts, acts, document, steps, matches
):
    old = "steps: [{id: get, operation: get_task, params: {id: a}, expect: {status: 200}}]"
    assert verdicts(document(old), document(f"steps: [{steps}]")) == {"CORE-GET-001": "different"}
    for way in ("stricter", "weaker"):
        result = acts("diff", "old", "new", "--fail-on", way)
        assert result.exit_code == ("CORE-GET-001" in result.stderr) == (way in matches)


@pytest.mark.slow
def test_our_corpus_against_itself(acts, root):
    result = acts("diff", root / "corpus", root / "corpus")
    assert "No test changed" in result.stdout
    assert "Lint:" not in result.stdout


@pytest.mark.slow
def test_upstreams_correction(acts, shared):
    expected = json.loads((shared / "expected/diff-dbcabfba-pr2468.json").read_text())
    sides = [shared / "upstream" / name for name in ("dbcabfba", "pr2468")]
    result, back = (
        json.loads(acts("diff", *order, "--format", "json").stdout)
        for order in (sides, sides[::-1])
    )
    found = {test["id"]: test["verdict"] for test in result["tests"]}
    assert sorted(name for name in found if found[name] == "added") == expected["added"]
    assert found.keys() == {*expected["added"], *expected["changed"], *expected["prose_only"]}
    for name, label in expected["changed"].items():
        if label["verdict"] in ("weaker", "stricter"):
            assert found[name] == label["verdict"], name
    assert result["summary"]["must"]["weakened"] == ["CORE-EXEC-001"]
    reverse = {test["id"]: test["verdict"] for test in back["tests"]}
    assert reverse.keys() >= found.keys()  # also the other tests of files that no longer load
    assert all(reverse[name] == "removed" for name in expected["added"])
    assert reverse["CORE-MULTI-006"] == "weaker"


def test_a_corpus_against_its_formatted_self(acts, shared, tmp_path):
    original = shared / "upstream/dbcabfba"
    shutil.copytree(original, tmp_path / "copy", copy_function=shutil.copyfile)
    (tmp_path / "copy").chmod(0o755)
    assert acts("fmt", "--check", "copy").exit_code == 1
    assert acts("fmt", "copy").exit_code == 0
    assert acts("diff", original, "copy").stdout.endswith("No test changed (111 compared)\n")


@pytest.mark.slow
def test_upstreams_additions(acts, shared):
    result = acts("diff", shared / "upstream/8503eb39", shared / "upstream/dbcabfba")
    assert result.stdout.endswith("\n23 added, 88 unchanged\n")
