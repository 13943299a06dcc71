"""Lint finds slips about A2A's behaviour, and leaves odd but correct tests alone.

Language models wrote the cases, from the specifications. A case is a test's keys, after the
document's `variables` if it has any. In slips.txt, lines with `<` hold the slip and lines with `>`
its repair, and the title starts with the findings that the repair removes. weak.txt is alike.
"""

import json
import re
from pathlib import Path

import pytest

from tests.samples import all_findings, document, findings, rules, write

BESIDE_THE_POINT = (
    "--ignore",
    "unused-capture",
    "--ignore",
    "itk-ignores",
    "--ignore",
    "itk-skips",
)


def cases(name):
    _, *parts = re.split(r"(?m)^=== ", Path(__file__).with_name(name).read_text("utf-8"))
    return [pytest.param(*part.split("\n", 1), id=part[:60]) for part in parts]


def linted(acts, case, side="", version="1.0"):
    kept = re.sub(r"(?m)^[<>] .*\n", lambda line: line[0][2:] * line[0].startswith(side), case)
    variables = "".join(re.findall(r"(?m)^variables: .*\n", kept))
    text = variables + document(kept.replace(variables, ""))
    text = text.replace('spec_version: "1.0"', f'spec_version: "{version}"')
    found = findings(acts, "-", *BESIDE_THE_POINT, input=text)
    return {f"{each['severity']} {each['rule']}" for each in found}


@pytest.mark.parametrize(("title", "case"), cases("slips.txt"))
def test_a_slip_is_found_and_its_repair_is_accepted(acts, title, case):
    wrong, repaired = linted(acts, case, "<"), linted(acts, case, ">")
    assert wrong - repaired == set(title.partition(": ")[0].split(", "))
    assert not any(each.startswith("error") for each in repaired)


@pytest.mark.parametrize(("title", "case"), cases("slips-1.1.txt"))
def test_a_slip_at_1_1_is_found_and_its_repair_is_accepted(acts, title, case):
    case = 'min_spec_version: "1.1"\n' + case
    wrong, repaired = linted(acts, case, "<", "1.1"), linted(acts, case, ">", "1.1")
    assert title.partition(": ")[0] in wrong - repaired
    assert not any(each.startswith("error") for each in repaired)


@pytest.mark.parametrize(("title", "case"), cases("odd.txt"))
def test_an_odd_but_correct_test_is_left_alone(acts, title, case):
    assert linted(acts, case) == set(), title


def test_the_known_wrong_tests_are_reported(acts, shared):
    folder = shared / "inputs/wrong"
    found = {path.name: findings(acts, path) for path in folder.glob("*.acts.yaml")}
    severities = sorted(finding["severity"] for [finding] in found.values())
    assert severities == ["error"] * 10 + ["warning"] * 3
    assert [f for name in found for f in findings(acts, folder / "repaired" / name)] == []


def test_the_known_correct_tests_are_left_alone(acts, shared):
    paths = list((shared / "inputs/correct").glob("*.acts.yaml"))
    assert paths and [finding for path in paths for finding in findings(acts, path)] == []


def test_a_behavior_of_the_corpus_promises_what_it_declares(acts):
    entry = {"prefix": "fail", "response_type": "task", "terminal_state": "TASK_STATE_FAILED"}
    write("sut-behaviors.yaml", json.dumps({"acts_version": "1.0", "behaviors": [entry]}))
    test = """
        requires_behaviors: [fail]
        steps:
        - id: send
          operation: send_message
          params: {message: {role: ROLE_USER, parts: [{text: fail}]}}
          expect: {body: {task: {status: {state: TASK_STATE_%s}}}}
    """
    assert rules(acts, write("a.acts.yaml", document(test % "COMPLETED"))) == ["impossible-reply"]
    assert rules(acts, write("a.acts.yaml", document(test % "FAILED"))) == []


@pytest.mark.parametrize(("title", "case"), cases("weak.txt"))
def test_a_weak_or_unfair_test_gets_a_warning_and_its_repair_none(acts, title, case):
    assert linted(acts, case, "<") == {f"warning {title.partition(':')[0]}"}
    assert linted(acts, case, ">") == set()


def test_the_known_weak_tests_are_reported_and_their_repairs_are_not(acts, shared):
    folder = shared / "inputs/weak"
    assert all(findings(acts, path) for path in folder.glob("*.acts.yaml"))
    assert [f for path in folder.glob("repaired/*.yaml") for f in findings(acts, path)] == []


def test_a_test_of_an_extension_may_use_its_methods_errors_and_text(acts, shared):
    assert all_findings(acts, shared / "inputs/extension") == []
