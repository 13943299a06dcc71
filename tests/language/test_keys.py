"""The keys of the language, as `explain` and an editor see them."""

import pytest

from acts_tool.core.values import descendants
from acts_tool.language.keys import blocks, key_at
from acts_tool.language.schema import schema

STEP = ("suites", 0, "tests", 0, "steps", 0)


def test_the_reference_has_every_key_of_the_schema():
    written = {
        (path[-1], rules["description"])
        for path, rules in descendants(schema())
        if path[-2:-1] == ("properties",)
    }
    assert {(k.name, k.description) for block in blocks() for k in block.keys.values()} == written


@pytest.mark.parametrize(
    ("path", "summary"),
    [
        (("repeat", "max_attempts"), "integer, default `10`"),
        (("expect_webhook", "min_count"), "integer, default `1`"),
        (("expect_stream", "streams", 1, "min_count"), "integer"),
        (("raw", "method"), "`GET`, `POST`, `PUT` or `DELETE`, required"),
        (("expect", "body", "task", "any_of", 0, "count"), "assertion"),
        (("expect", "body", "task"), None),
        (("params", "type"), None),
        (("nonsense", "id"), None),
    ],
)
def test_a_path_leads_to_its_key(path, summary):
    key = key_at((*STEP, *path))
    assert (key and key.summary) == summary


def test_the_kind_of_a_step_decides_what_a_key_means():
    document = {"suites": [{"tests": [{"steps": [{"live": {}}]}]}]}
    assert "exchange" in key_at((*STEP, "expect_error"), document).description
    assert key_at((*STEP, "repeat"), document) is None


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_explain_describes_a_key_and_those_inside_it(acts, output):
    def explain(name):
        return " ".join(acts("explain", name, "--format", output).output.split())

    assert "monotonic_state" in explain("expect_stream")
    assert "deliveries" in explain("min_count")
    assert "deliveries" not in explain("expect_stream.min_count")
    assert "stays_open_ms" in explain("keys")
    assert "did you mean `expect_stream`?" in explain("expectStream")
