"""Files that commands once read in different ways, and files with odd text."""

import json

import pytest


@pytest.fixture
def sample(shared):
    def find(name):
        [path] = (shared / "inputs").glob(f"*/{name}.acts.*")
        return path

    return find


def printed(acts, *arguments):
    return json.loads(acts(*arguments, "--format", "json").stdout)


def rules(acts, path):
    return {
        finding["rule"]
        for finding in printed(acts, "lint", path, "--ignore", "itk-differs")["findings"]
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("background-capture", {"use-before-capture"}),
        ("variable-cycle", {"unknown-reference"}),
        ("headers-on-grpc-only", {"never-runs"}),
        ("broken-step-hides-another", {"wrong-error", "invalid-value"}),
        ("merged-key-overridden", {"merge-key"}),
    ],
)
def test_what_lint_reports(acts, sample, name, expected):
    assert rules(acts, sample(name)) == expected


@pytest.mark.parametrize(
    ("name", "verdict", "results"),
    [
        ("raw-stream", "stricter", ["pass", "fail"]),
        ("webhook-variable", "equivalent", ["pass", "pass"]),
    ],
)
def test_diff_and_run_agree(acts, sample, name, verdict, results):
    sides = sample(f"{name}-old"), sample(f"{name}-new")
    assert [test["verdict"] for test in printed(acts, "diff", *sides)["tests"]] == [verdict]
    reports = (printed(acts, "run", side, "--transport", "jsonrpc") for side in sides)
    assert [report["suites"][0]["tests"][0]["result"] for report in reports] == results


def test_lint_follows_variables_to_the_webhook(acts, sample, tmp_path):
    found = []
    for side in (sample("webhook-variable-old"), sample("webhook-variable-new")):
        assert not rules(acts, side)
        text = side.read_text().replace('"runner_requirements": ["webhook_endpoint"],', "")
        (tmp_path / "a.acts.json").write_text(text)
        found.append(rules(acts, "a.acts.json"))
    assert found[0] == found[1] != set()


def test_show_and_run_send_one_version(acts, sample):
    options = sample("lowest-version"), "--transport", "rest"
    for done in (acts("show", "CORE-X-001", *options), acts("run", "-v", *options)):
        assert "a2a-version: 1.0" in done.stdout.lower()


def test_a_file_for_0_3_is_not_run(acts, sample):
    path = sample("document-for-0-3")
    done = acts("run", path)
    assert done.exit_code == 2 and "only A2A 1.0" in done.stderr
    assert "at A2A 0.3 or earlier" in acts("show", "CARD-X-002", path).stdout


@pytest.mark.parametrize("command", ["lint", "run"])
def test_a_variable_starts_no_line(acts, sample, command):
    output = acts(command, sample("newline-in-variable")).output
    assert "::error::" in output
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())
