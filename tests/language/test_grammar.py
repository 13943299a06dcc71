"""The schemas stand alone."""

import json
import subprocess
import sys

import jsonschema_rs
import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.values import descendants
from acts_tool.language.orderings import ORDERINGS
from acts_tool.language.schema import schema
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.operations import OPERATIONS, TRANSPORTS
from acts_tool.resources import read_schema

RULES = read_schema("acts")["$defs"]["rules"]["$defs"]


def check_jsonschema(root, name, files):
    command = [sys.executable, "-m", "check_jsonschema", "--schemafile", root / "grammar" / name]
    return subprocess.run([*command, *files], capture_output=True, check=False).returncode


@pytest.mark.parametrize("name", ["acts", "sut-behaviors"])
def test_the_schema_is_valid_and_describes_every_key(root, name):
    definition = json.loads((root / f"grammar/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(definition)
    written = descendants(schema("whole" if name == "acts" else "behaviors"))
    keys = [(at, key) for at, key in written if at[-2:-1] == ("properties",)]
    assert len(keys) > 10
    assert [at for at, key in keys if "description" not in key] == []


def test_the_tables_of_meanings_have_the_schemas_names():
    definitions = schema()["$defs"]
    assert definitions["operation_step"]["properties"]["operation"]["enum"] == list(OPERATIONS)
    assert definitions["test"]["properties"]["level"]["enum"] == list(LEVELS)
    assert definitions["transports"]["items"]["enum"] == list(TRANSPORTS)
    assert definitions["ordering"]["enum"] == list(ORDERINGS)
    assert list(definitions["assertion"]["properties"]) == list(OPERATORS)
    assert RULES["streaming_operation"]["enum"] == [n for n, f in OPERATIONS.items() if f.streams]


@pytest.mark.parametrize("name", [name for name in OPERATORS if name != "not"])
def test_an_argument_fits_if_a_stock_validator_says_so(name):
    shape = RULES["typed_assertion"]["properties"][name]["else"]["$ref"].rpartition("/")[2]
    arguments = [None, True, 1, 2.0, 2.5, "", "a", "null", "-5", "5.5", "{{a}}", [], [1], {}]
    for argument in arguments:
        expected = Draft202012Validator(RULES[shape]).is_valid(argument)
        assert OPERATORS[name].argument.fits(argument) == expected, argument


def test_check_jsonschema_accepts_our_corpus(root):
    assert check_jsonschema(root, "acts.schema.json", (root / "corpus").glob("*.acts.yaml")) == 0
    behaviors = [root / "corpus/sut-behaviors.yaml"]
    assert check_jsonschema(root, "sut-behaviors.schema.json", behaviors) == 0


@pytest.mark.parametrize(("revision", "status"), [("pr2468", 0), ("dbcabfba", 1)])
def test_check_jsonschema_tells_today_from_the_first_draft(root, shared, revision, status):
    files = (shared / "upstream" / revision).glob("*.acts.yaml")
    assert check_jsonschema(root, "acts.schema.json", files) == status


def test_the_schema_alone_refuses_each_malformed_input(shared):
    validator = jsonschema_rs.Draft202012Validator(read_schema("acts"), validate_formats=True)
    files = list((shared / "inputs/malformed").iterdir())
    assert files
    assert [file.name for file in files if validator.is_valid(YAML(typ="safe").load(file))] == []
