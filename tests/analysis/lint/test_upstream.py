"""Lint on real input: upstream's corpus, and faults that people have reported."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from acts_tool.language.old_forms import OLD_FORM_RULES
from tests.samples import findings, marks


def test_our_corpus_is_clean(acts, root):
    result = acts("lint", root / "corpus", "--strict")
    assert result.exit_code == 0, result.output


def test_the_corrected_corpus_has_no_error(acts, shared):
    result = acts("lint", shared / "upstream/pr2468", "--format", "json")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert report["summary"] | {"warnings": 0} == {
        "files": 19,
        "tests": 173,
        "errors": 0,
        "warnings": 0,
    }
    notes = Counter(f["rule"] for f in report["findings"] if f["severity"] == "note")
    assert notes == {"uncited-must": 25, "strict-reading": 7}
    assert [f["test"] for f in report["findings"] if f["rule"] == "weak-refusal"] == [
        "SEC-AUTH-004"
    ]


def test_the_first_corpus_gives_its_known_errors(acts, shared):
    expected = json.loads((shared / "expected/lint-dbcabfba.json").read_text())
    found = findings(acts, shared / "upstream/dbcabfba")
    broken = {finding["test"] for finding in found if finding["severity"] == "error"}
    assert broken >= set(expected["unloadable"])
    assert broken.isdisjoint(expected["clean"])
    assert sum(finding["rule"] == "authentication-capability" for finding in found) == 5

    def gravest(defect):
        in_file = (f for f in found if Path(f["file"]).name == defect["file"])
        near = (f["severity"] for f in in_file if abs(f["line"] - defect["line"]) <= 2)
        return min(near, default=None)

    errors = [defect for defect in expected["defects"] if defect["severity"] == "error"]
    assert Counter(map(gravest, errors)) == {"error": 69, "warning": 4}


@pytest.mark.parametrize("revision", ["39ce5a7b", "8503eb39"])
def test_older_revisions_lint(acts, shared, revision):
    assert acts("lint", shared / "upstream" / revision).exit_code == 1


def test_each_reported_fault_gives_one_finding_on_its_line(acts, shared):
    cases = sorted((shared / "cases").rglob("*.acts.yaml"))
    assert len(cases) > 20
    for case in cases:
        found = [f for f in findings(acts, case) if f["rule"] != "yaml-1-1"]
        assert [(f["line"], f["severity"]) for f in found] == marks(case.read_text()), case.name


def steps_by_id(folder):
    documents = [YAML(typ="safe").load(path) for path in folder.glob("*.acts.yaml")]
    suites = [suite for document in documents for suite in document.get("suites", ())]
    return {test["id"]: test["steps"] for suite in suites for test in suite["tests"]}


def test_fix_migrates_the_first_corpus_as_upstream_did(acts, shared, tmp_path):
    copy = tmp_path / "copy"
    copy.mkdir()
    for path in (shared / "upstream/dbcabfba").iterdir():
        shutil.copyfile(path, copy / path.name)
    before = findings(acts, copy)
    after = findings(acts, copy, "--fix")
    assert sum(f["severity"] == "error" for f in after) <= 30
    # What is left of the old forms is in requests that are meant to be refused.
    left = {f["test"] for f in after if f["rule"] in map(str, OLD_FORM_RULES)}
    assert left == {"CORE-MULTI-003", "CORE-MULTI-006", "CORE-CTX-001", "CORE-ERR-008"}
    old, new = (Counter((f["test"], f["rule"]) for f in found) for found in (before, after))
    assert not new - old
    ours, theirs = steps_by_id(copy), steps_by_id(shared / "upstream/pr2468")
    for test in ("CORE-ERR-001", "CORE-MULTI-001", "PUSH-ERR-001"):
        assert ours[test] == theirs[test]
    assert acts("lint", copy, "--fix", "--diff").exit_code == 0
