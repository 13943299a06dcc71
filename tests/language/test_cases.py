"""We agree with grammar/cases. Those about errors need an agent: see live/run/test_checks.py."""

import json
import re
import subprocess
import sys

import jsonschema_rs
import pytest

from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.tree import parse
from acts_tool.core.values import same
from acts_tool.language.orderings import ORDERINGS
from acts_tool.protocol.prose import ERRORS
from acts_tool.resources import GRAMMAR, read_schema
from tests.language.cases import FILES, KINDS, of_kind, outcome


@pytest.mark.parametrize("name", [name for name in FILES if FILES[name][0]["kind"] in KINDS])
def test_our_outcome_is_that_of_each_case(name):
    wrong = {
        case["description"]: ours
        for case in FILES[name]
        if not same(ours := outcome(case), {k: case[k] for k in ("result", "error") if k in case})
    }
    assert wrong == {}


@pytest.fixture
def documents(tmp_path):
    cases = {f"{number}.acts.json": case for number, case in enumerate(of_kind("document"))}
    for name, case in cases.items():
        (tmp_path / name).write_text(json.dumps(case["document"], indent=1))
    return cases


def test_lint_refuses_each_invalid_document_by_its_rule_and_no_valid_one(acts, documents):
    wrong = {}
    for name, case in documents.items():
        findings = json.loads(acts("lint", name, "--format", "json").stdout)["findings"]
        errors = [finding["rule"] for finding in findings if finding["severity"] == "error"]
        if errors if case["result"] else case["rule"] not in errors:
            wrong[case["description"]] = errors
    assert wrong == {}


def test_a_stock_validator_refuses_all_that_a_schema_can(documents, tmp_path):
    command = [sys.executable, "-m", "check_jsonschema", "--output-format", "json"]
    command += ["--schemafile", GRAMMAR / "acts.schema.json", *documents]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout
    refused = {error["filename"] for error in json.loads(output)["errors"]}
    wrong = [
        case["description"]
        for name, case in documents.items()
        if (name in refused) == (case["result"] or "beyond_schema" in case)
    ]
    assert wrong == []


def test_each_file_follows_the_schema_and_names_sources_that_exist(root):
    validator = jsonschema_rs.Draft202012Validator(read_schema("cases"))
    for cases in FILES.values():
        validator.validate(cases)
        assert len({case["description"] for case in cases}) == len(cases)
    for source in {case["source"] for cases in FILES.values() for case in cases}:
        page, _, anchor = source.partition("#")
        assert not anchor or re.search(f"(?im)^#+ `?{anchor}`?$", (root / page).read_text()), source


def test_the_cases_cover_every_operator_ordering_and_error():
    for result in (True, False):
        cases = [case for case in of_kind("assertion") if case.get("result") is result]
        nodes = [parse(case["assertion"]) for case in cases]
        assert {node.written or node.op for node in nodes} >= set(OPERATORS)
        streams = [case["expect_stream"] for case in of_kind("stream") if case["result"] is result]
        assert {str(block.get("ordering")) for block in streams} >= set(ORDERINGS)
    assert {str(case["expect_error"].get("error_type")) for case in of_kind("error")} >= set(ERRORS)
