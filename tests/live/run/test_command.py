"""Whole corpora against the reference agent, and what a run writes."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from acts_tool.core.schemas import first_schema_error
from acts_tool.live.client import monitor
from acts_tool.resources import CORPUS

DRAFT = """\
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: draft
    name: Draft
    tests:
      - id: CORE-DRAFT-001
        name: A draft
        level: should
        steps:
          - id: send
            operation: send_message
            params:
              message: {role: ROLE_USER, parts: [{text: tck-complete-task}]}
            expect:
              body:
                task:
                  status: {state: TASK_STATE_%s}
"""
KNOWN = "format: 1\ndepartures: [{section: '1', reason: Why, tests: [CORE-DRAFT-001]}]"


@pytest.fixture
def violations(monkeypatch):
    """All that a run finds. A report leaves out those of a behaviour's promise."""
    found, observe = [], monitor.observe

    def spy(*arguments, **options):
        found.extend(new := observe(*arguments, **options))
        return new

    monkeypatch.setattr(monitor, "observe", spy)
    return found


def read_reports(folder):
    return {p.suffixes[0][1:]: json.loads(p.read_text()) for p in folder.glob("r.*.json")}


@pytest.mark.slow
def test_our_corpus_passes_on_every_binding(acts, tmp_path, violations):
    done = acts("run", "--report", "r.json", "--junit", "r.xml", "--jobs", 32)
    assert done.exit_code == 0, done.output
    reports = read_reports(tmp_path)
    assert reports.keys() == {"jsonrpc", "rest", "grpc"}
    for report in reports.values():
        assert first_schema_error(report, "report") is None
        assert report["summary"]["skipped"] == report["summary"]["errors"] == 0
        tests = [test for suite in report["suites"] for test in suite["tests"]]
        assert {test.get("configuration") for test in tests} >= {None, "auth", "reduced"}
        for test in tests:
            for rule in test.get("broken_rules", ()):
                # The SDK starts each follow-up message's stream wrongly, also in tests that pass.
                is_known = "known_failure" in test or rule["requirement"] == "stream.task-first"
                assert is_known, (test["id"], rule)
    assert all(each.requirement for each in violations), "a behaviour broke its promise"
    totals = ElementTree.parse(tmp_path / "r.xml").getroot().attrib
    assert int(totals["tests"]) == sum(report["summary"]["total"] for report in reports.values())
    assert totals["failures"] == "0"
    receipt = acts("receipt", *tmp_path.glob("r.*.json"), "--corpus", CORPUS, "--build", "b")
    assert receipt.exit_code != 2, receipt.output


def test_upstreams_corpus_passes_on_every_binding(acts, shared, tmp_path, violations):
    done = acts("run", shared / "upstream" / "pr2468", "--report", "r.json", "--jobs", 32)
    assert done.exit_code == 0, done.output
    passed = {name: report["summary"]["passed"] for name, report in read_reports(tmp_path).items()}
    assert passed == {"jsonrpc": 101, "rest": 94, "grpc": 88}
    assert "Left out: 60 tests" in done.output
    assert violations == []


def test_the_smoke_tests_suit_a_live_agent(acts):
    command = [sys.executable, "-m", "acts_tool", "agent", "--profile", "auth"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as agent:
        try:
            url = agent.stdout.readline().split()[1]
            done = acts(
                "run",
                "--url",
                url,
                "--tag",
                "smoke",
                "--token",
                "itk-valid-token",
                "--allow-host",
                "127.0.0.1",
            )
            without = acts("run", "--url", url, "--tag", "smoke")
            card = acts("card", url)
        finally:
            agent.terminate()
    assert done.exit_code == 0 and "skipped" not in done.output
    assert without.exit_code == 1 and "--token" in without.output and "FAIL" not in without.output
    assert card.exit_code == 0


def test_a_failure_shows_its_line_the_values_and_the_exchange(acts, tmp_path):
    (tmp_path / "d.acts.yaml").write_text(DRAFT % "FAILED")
    done = acts("run", "d.acts.yaml", "--transport", "rest", "--level", "should", "--report", "r")
    assert done.exit_code == 1
    for text in ("d.acts.yaml:18:", 'is "TASK_STATE_FAILED"', "/message:send", "< 200 OK"):
        assert text in done.stdout
    report = json.loads((tmp_path / "r").read_text())
    failure = report["suites"][0]["tests"][0]["failure"]
    assert failure["assertion_path"] == "task.status.state"
    assert failure["actual"] == '"TASK_STATE_COMPLETED"'
    assert report["environment"]["selection"] == "--level should"


@pytest.mark.parametrize(
    ("state", "code", "text"), [("FAILED", 0, "KNOWN"), ("COMPLETED", 1, "now")]
)
def test_a_known_departure_must_go_on_failing(acts, tmp_path, state, code, text):
    (tmp_path / "d.acts.yaml").write_text(DRAFT % state)
    (tmp_path / "known-departures.yaml").write_text(KNOWN)
    done = acts("run", "d.acts.yaml", "--transport", "rest")
    assert done.exit_code == code and text in done.stdout


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["--id", "CORE-DRAFT-002"], "did you mean `CORE-DRAFT-001`"),
        (["--tag", "none"], "no test matches"),
        (["--url", "localhost"], "http://"),
        (["--header", "secret"], "NAME: VALUE"),
        (["--behaviors", "d.acts.yaml"], "does not declare"),
    ],
)
def test_wrong_usage(acts, tmp_path, arguments, text):
    (tmp_path / "d.acts.yaml").write_text(DRAFT % "COMPLETED")
    done = acts("run", "d.acts.yaml", *arguments)
    assert done.exit_code == 2 and text in done.stderr


def test_a_file_that_cannot_be_read_stops_the_run(acts, tmp_path):
    (tmp_path / "d.acts.yaml").write_text(DRAFT % "COMPLETED")
    (tmp_path / "e.acts.yaml").write_text("suites: [")
    done = acts("run", ".")
    assert done.exit_code == 2 and "e.acts.yaml" in done.stderr


def test_without_the_extra_only_a_card_file_can_be_checked(tmp_path):
    (tmp_path / "card.json").write_text("{}")
    blocked = "import sys; sys.modules.update(dict.fromkeys(['httpx', 'a2a', 'grpc', 'h11']))"
    command = [sys.executable, "-c", f"{blocked}; from acts_tool.cli import main; main()"]
    for arguments, code in ((["run"], 2), (["prove"], 2), (["card", tmp_path / "card.json"], 1)):
        done = subprocess.run([*command, *arguments], capture_output=True, text=True)
        assert done.returncode == code and "Traceback" not in done.stderr
        assert ("acts-tool[run]" in done.stderr) == (code == 2)


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("event-spellings", ["pass", "fail", "pass", "fail"]),
        ("version-on-another-binding", ["skip"]),
        ("webhook-variable-new", ["pass"]),
    ],
)
def test_a_test_has_the_meaning_that_acts_gives_it(acts, shared, name, results):
    [path] = (shared / "inputs" / "meaning").glob(f"{name}.*")
    report = json.loads(acts("run", path, "--transport", "jsonrpc", "--report", "-").stdout)
    assert [test["result"] for test in report["suites"][0]["tests"]] == results
