"""What `evaluate` does beyond the results that grammar/cases define."""

import pytest

from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import evaluate, holds
from acts_tool.core.assertions.events import on_events
from acts_tool.core.assertions.tree import collection, parse
from acts_tool.core.expressions import ExpressionError, parse_path


def test_a_failure_names_its_place_in_the_test_and_in_the_value():
    failure = evaluate(parse({"a": {"items": {"gt": 0}}}), {"a": [1, -1]})
    assert (failure.assertion.at, failure.path, failure.actual) == (
        ("a", "items", "gt"),
        ("a", 1),
        -1,
    )


@pytest.mark.parametrize("path", ["status_update.status", "statusUpdate.status", "status"])
def test_a_collection_on_a_stream_takes_each_spelling_of_an_event(path):
    tree = on_events(collection("any", parse_path(f"[*].{path}"), parse({})))
    assert holds(tree, [{"statusUpdate": {"status": {}}}]) and not holds(tree, [{"task": {}}])


def test_a_pattern_that_backtracks_runs_out_of_time(monkeypatch):
    words = parse({"matches": "^([a-z0-9]+-?)+$"})
    with monkeypatch.context() as patch:
        patch.setattr("acts_tool.core.assertions.patterns.TIMEOUT", 0.1)
        with pytest.raises(ExpressionError, match="gave no answer"):
            evaluate(words, "a" * 40 + "=")
        assert not holds(words, "a" * 40 + "=")
    assert (holds(words, "some-words"), holds(words, "a=")) == (True, False)


def test_a_key_with_a_dot_is_not_described_as_a_path():
    assert sentence(parse({"task": {"status.state": 1}})) == 'task."status.state" is 1'
