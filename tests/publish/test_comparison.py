"""`acts-tool diff BEFORE.json AFTER.json`."""

import json
from pathlib import Path

import pytest

from tests.publish.reports import report, result


@pytest.fixture
def diff(acts):
    def run(before, after, *options):
        Path("before.json").write_text(json.dumps(before))
        Path("after.json").write_text(json.dumps(after), encoding="utf-8-sig")
        return acts("diff", "before.json", "after.json", *options)

    return run


def with_get(outcome, **more):
    return report(result("SEND"), *([result("GET", outcome, **more)] if outcome else []))


@pytest.mark.parametrize(
    ("before", "after", "lists"),
    [
        ("pass", "fail", ["regressed"]),
        ("pass", "error", ["regressed"]),
        ("pass", "skip", ["regressed", "newly_skipped"]),
        ("pass", None, ["regressed", "missing"]),
        ("skip", "fail", ["regressed"]),
        ("fail", "skip", ["newly_skipped"]),
        ("fail", None, ["missing"]),
        ("fail", "pass", ["fixed"]),
        ("fail", "error", ["changed"]),
        ("skip", "pass", ["changed"]),
        (None, "fail", ["new_failure", "added"]),
        (None, "pass", ["added"]),
        ("fail", "fail", []),
    ],
)
def test_each_change_of_outcome_has_its_verdicts(diff, before, after, lists):
    done = diff(with_get(before), with_get(after), "--format", "json", "--fail-on", "regressed")
    found = json.loads(done.stdout)
    assert [key for key, ids in found.items() if ids == ["T-GET-001"]] == lists
    assert done.exit_code == ("regressed" in lists)
    assert found["warnings"] == []
    assert diff(with_get(before), with_get(after)).exit_code == 0


def test_text_and_markdown_say_what_came_and_keep_it_text(diff):
    failure = {"message": "<b>no</b> | @all\n# \x1b[31m", "expected": "WORKING", "actual": [3]}
    sides = with_get("pass"), with_get("fail", failure=failure)
    text, page = diff(*sides).stdout, diff(*sides, "--format", "markdown").stdout
    assert "MUST   T-GET-001  pass → fail" in text
    assert "expected: WORKING" in text and "actual: [3]" in text
    assert "1 regressed; 1 result unchanged." in text and "1 regressed" in page
    assert not any(markup in page for markup in ("<b>", "@all", "\n# ", "\x1b"))


def test_a_long_comparison_fits_a_comment(diff):
    sides = (report(*(result(f"N{n}", each) for n in range(2000))) for each in ("pass", "fail"))
    page = diff(*sides, "--format", "markdown").stdout
    assert len(page) < 65_000 and "more are left out" in page


@pytest.mark.parametrize(
    ("after", "warning"),
    [
        (report(result("SEND"), transport="slimrpc"), "the binding differs"),
        (report(result("SEND"), runner="a2a-itk"), "the runner differs"),
        (report(result("SEND"), corpus_digest="sha256:1"), "the corpus digest differs"),
        (report(result("SEND", level="may")), "1 test changed level"),
        (report(result("SEND")) | {"spec_version": "1.1"}, "the A2A version differs"),
    ],
)
def test_it_warns_of_what_else_differs(diff, after, warning):
    done = diff(report(result("SEND")), after, "--format", "markdown", "--fail-on", "regressed")
    assert done.exit_code == 0 and warning in done.stderr and warning in done.stdout


def test_an_abbreviated_commit_is_no_difference(diff):
    sides = (report(result("SEND"), corpus_commit=c) for c in ("abcdef12", "abcdef12" * 5))
    assert diff(*sides).stderr == ""


def test_a_report_that_is_nested_too_deeply_is_refused(acts):
    deep = '{"a":' * 9000 + "1" + "}" * 9000
    Path("deep.json").write_text(json.dumps(report(result("SEND")))[:-1] + f', "sut": {deep}}}')
    done = acts("diff", "deep.json", "deep.json")
    assert done.exit_code == 2 and "deep.json is" in done.stderr


def test_several_bindings_are_compared_one_by_one(diff):
    def runs(**outcomes):
        return {"reports": [report(result("GET", o), transport=b) for b, o in outcomes.items()]}

    before = runs(jsonrpc="fail", grpc="pass", rest="pass")
    found = json.loads(diff(before, runs(rest="pass", jsonrpc="pass"), "--format", "json").stdout)
    verdicts = [(test["binding"], test["verdict"]) for test in found["tests"]]
    assert verdicts == [("grpc", "regressed"), ("jsonrpc", "fixed")]
    assert found["warnings"] == ["only before.json has gRPC"]


@pytest.mark.parametrize(
    ("after", "options", "message"),
    [
        (report(result("SEND")), ("--fail-on", "weaker"), "no verdict on two runs"),
        (report(result("SEND", failure={"message": "no"})), (), "or a `failure`"),
        (report(), (), "holds no result"),
        ([1], (), "is not an ACTS report"),
        ({"acts_version": "1.0", "suites": []}, (), "compare it with another report"),
    ],
)
def test_what_cannot_be_compared_is_refused(diff, after, options, message):
    done = diff(report(result("SEND")), after, *options)
    assert (done.exit_code, done.stdout) == (2, "") and message in done.stderr
