"""No construct of the language is left out of the English."""

import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

from acts_tool.analysis.lint import Options
from acts_tool.analysis.lint.health import Health
from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.tree import parse
from acts_tool.core.edits import apply, remove
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import descendants
from acts_tool.language.load import load
from acts_tool.language.schema import schema
from acts_tool.publish.catalogue.entries import Entry

FIXTURE = Path(__file__).with_name("every-key.acts.yaml")
NOT_ENGLISH = {"source", "requests", "operations", "capabilities", "errors", "behaviors", "kind"}
NOT_ENGLISH |= {"min_spec_version", "max_spec_version", "transports", "section", "spec_ref", "file"}

NOT_ENGLISH |= {"findings", "refusal", "caveats", "edition"}
SELECTION = load(Disk(), [FIXTURE])
HEALTH = Health(SELECTION, Options())


@pytest.fixture(scope="module")
def file():
    return SELECTION.files[0]


def english(test):
    entry = Entry(test, "", HEALTH).as_json()
    texts = descendants(entry)
    found = [t for path, t in texts if isinstance(t, str) and NOT_ENGLISH.isdisjoint(path)]
    return found + ([entry["section"]["title"]] if entry["section"] else [])


def keys_used(rules, data):
    """Each key of the data, with the map of the schema that defines it."""
    if not isinstance(rules, dict):
        return
    if "$ref" in rules:
        yield from keys_used(schema()["$defs"][rules["$ref"].rpartition("/")[2]], data)
    if "required" in rules.get("if", ()):
        yield from keys_used(rules["then" if rules["if"]["required"][0] in data else "else"], data)
    for key, value in data.items() if isinstance(data, dict) else ():
        if key in rules.get("properties", ()):
            yield id(rules["properties"]), key
        inner = rules.get("properties", {}).get(key, rules.get("additionalProperties"))
        yield from keys_used(inner, value)
    for item in data if isinstance(data, list) else ():
        yield from keys_used(rules.get("items"), item)


def test_the_fixture_is_valid_and_uses_every_key_of_the_schema(file):
    used = set(keys_used(schema(), file.document.data))
    unused = [
        (*path, key)
        for path, rules in descendants(schema())
        if path[-1:] == ("properties",)
        for key in rules
        if (id(rules), key) not in used
    ]
    assert unused == [("properties", "include")]
    assert not file.diagnostics
    assert not any(test.diagnostics for test in file.tests)


def test_leaving_out_any_key_changes_the_english(file):
    for test in file.tests:
        whole = english(test)
        keys = [path for path, _ in descendants(test.data) if path and isinstance(path[-1], str)]
        silent = [
            p for p in keys if english(replace(test, data=apply(test.data, remove(p)))) == whole
        ]
        assert silent == []


def test_the_site_and_show_print_all_of_the_english(file, build, acts):
    site = build(FIXTURE)
    markup = (site / "index.html").read_text() + (site / "suites/every-key.html").read_text()
    page = html.unescape(re.sub(r"(?s)<pre.*?</pre>|<[^>]*>", "", markup)).lower()
    for test in file.tests:
        shown = acts("show", test.id, FIXTURE).stdout.partition("\nSource\n")[0].lower()
        texts = [text.replace("`", "").lower() for text in english(test)]
        assert [text for text in texts if text not in page] == []
        assert [text for text in texts if text not in shown] == []
    outside_tests = [
        text
        for path, text in descendants(file.document.data)
        if isinstance(text, str) and "tests" not in path and path != ("acts_version",)
    ]
    assert [text for text in outside_tests if text.lower() not in page] == []


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"a": [{"b": 1}]}, "a[0].b is 1"),
        ({"a": [{"absent": True}]}, "a is an array; a[0] is absent"),
        ({"a": {"type": "array", "count": 0}}, "a is an empty array"),
        ({"a": {"not": {"count": 0}}}, "a is not an empty array"),
        ({"a": {"not": {"contains": "x"}}}, 'a does not contain "x"'),
        ({"a": {"not": {"one_of": [1, 2]}}}, "a is neither 1 nor 2"),
        ({"a": {"one_of": [1, 2], "gt": 0}}, "a is 1 or 2; a is above 0"),
        ({"not": {"a": 1, "b": 2}}, "not all of these hold: (a is 1; b is 2)"),
    ],
)
def test_wording(written, expected):
    assert sentence(parse(written)) == expected
