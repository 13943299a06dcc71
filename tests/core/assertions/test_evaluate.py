"""The meaning of assertions."""

import pytest

from acts_tool.core.assertions.evaluate import evaluate, holds
from acts_tool.core.assertions.events import event_lookup, on_events
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.assertions.orderings import ORDERINGS
from acts_tool.core.assertions.tree import all_of, bind, collection, condition, parse
from acts_tool.core.expressions import ExpressionError, parse_path, parse_template, parse_until
from acts_tool.core.values import MISSING
from acts_tool.language.lowering import lower

# An assertion, values that pass it, and values that fail it.
CASES = [
    (1, [1, 1.0], [True, "1", MISSING]),
    (None, [None], [MISSING, False]),
    ([1], [[1], [1, 2]], [[], [2, 1], 1]),
    ({"a": {"b": {"absent": True}}}, [{}, MISSING, {"a": 1}], [{"a": {"b": None}}]),
    ({"type": "number"}, [1, 0.5], [True, "1"]),
    ({"type": {"type": "string"}}, [{"type": "x"}], ["x"]),
    ({"exists": True}, [None], [MISSING]),
    ({"exists": False}, [MISSING], [None]),
    ({"absent": True}, [MISSING], [None]),
    ({"contains": "b"}, ["abc", ["b"]], [["abc"], {"b": 1}]),
    ({"starts_with": "a"}, ["ab"], ["ba", ["a"]]),
    ({"ends_with": "a"}, ["ba"], ["ab", 1]),
    ({"matches": r"\d$"}, ["a1"], ["a1\n", "a٣", 1]),
    ({"gt": 0}, [1, "1"], [0, True, "x", MISSING]),
    ({"gte": "5"}, [5, "10"], [4]),
    ({"lt": 0}, [-1], [0, None]),
    ({"lte": 0}, [0], [1, False]),
    ({"count": 1}, [[0]], ["a", {"a": 1}, []]),
    ({"count_gte": 1}, [[0, 0]], [[]]),
    ({"count_lte": 1}, [[]], [[0, 0], MISSING]),
    ({"items": {"gt": 0}}, [[], [1]], [[1, 0], {}]),
    ({"items": [1]}, [[1, 0]], [[0, 1]]),
    ({"one_of": [1, {"a": 2}]}, [1, {"a": 2, "b": 3}], [True]),
    ({"all_of": [{"gt": 0}, {"lt": 2}]}, [1], [2]),
    ({"any_of": [{"absent": True}, 1]}, [MISSING, 1], [2]),
    ({"not": 1}, [2, MISSING], [1]),
]


@pytest.mark.parametrize(("assertion", "passing", "failing"), CASES, ids=str)
def test_operators(assertion, passing, failing):
    assert all(holds(parse(assertion), value) for value in passing)
    assert not any(holds(parse(assertion), value) for value in failing)


def test_the_cases_cover_every_operator():
    assert {key for case, _, _ in CASES if isinstance(case, dict) for key in case} >= set(OPERATORS)


def test_a_failure_names_its_place_in_the_test_and_in_the_value():
    failure = evaluate(parse({"a": {"items": {"gt": 0}}}), {"a": [1, -1]})
    assert (failure.assertion.at, failure.path, failure.actual) == (
        ("a", "items", "gt"),
        ("a", 1),
        -1,
    )


def test_a_captured_map_is_compared_and_not_run_as_an_assertion():
    tree = bind(parse("{{a.b}}"), lambda _: {"exists": True})
    assert (holds(tree, {"exists": True}), holds(tree, 1)) == (True, False)


@pytest.mark.parametrize(
    ("values", "results"), [([], "none"), ([1], "any all"), ([1, 2], "any"), ([2], "none")]
)
def test_collections(values, results):
    reply = {"a": [{"b": value} for value in values] + [{}]}
    trees = {
        name: collection(name, parse_path("a[*].b"), parse(1)) for name in ("any", "all", "none")
    }
    assert [name for name, tree in trees.items() if holds(tree, reply)] == results.split()


@pytest.mark.parametrize(
    ("until", "result"),
    [
        ("a[-1] == x:y", True),
        ("n in [1, '2']", True),
        ("n == '1'", False),
        ("gone != 1", True),
        ("gone == null", False),
    ],
)
def test_until(until, result):
    assert holds(condition(parse_until(until)), {"a": ["x:y"], "n": 1}) == result


@pytest.mark.parametrize(
    ("parser", "text"),
    [
        *((parse_template, text) for text in ("{{a", "{{a.b.c}}", "{{}}", "{{a b}}")),
        *((parse_path, text) for text in ("", "a.", "a[x]", "a b")),
        *((parse_until, text) for text in ("a", "a = 1", "a === 1", "a in []", "a == 1 && b == 2")),
    ],
)
def test_bad_expressions(parser, text):
    with pytest.raises(ExpressionError):
        parser(text)


def update(state):
    return {"statusUpdate": {"status": {"state": f"TASK_STATE_{state}", "message": {}}}}


@pytest.mark.parametrize(
    ("block", "passing", "failing"),
    [
        ({"final_event": {"status": {"exists": True}}}, [update("WORKING")], []),
        ({"each_event": {"message": {"exists": True}}}, [{"message": {}}], [update("WORKING")]),
        ({"events": [{"status_update": {"exists": True}}]}, [update("WORKING")], [{"task": {}}]),
        ({"events": [{"match": "any_position", "id": "t"}]}, [{}, {"task": {"id": "t"}}], [{}]),
        (
            {"ordering": "monotonic_state"},
            [update("INPUT_REQUIRED"), update("WORKING")],
            [update("FAILED"), update("WORKING")],
        ),
    ],
)
def test_streams(block, passing, failing):
    step = {"operation": "subscribe_to_task", "expect_stream": block}
    checks = lower({"steps": [step]}, {}, ("rest",), "1.0", None).checks
    tree = all_of(*(check.tree for check in checks if check.subject.aspect == "events"))
    assert (holds(tree, passing), holds(tree, failing)) == (True, False)


@pytest.mark.parametrize(
    ("generations", "kept"),
    [
        ("task=1 statusUpdate=2 message=- task=2 artifactUpdate=3", "monotonic contiguous"),
        ("statusUpdate=4 task=7 messageUpdate=8", "monotonic contiguous"),
        ("task=1 statusUpdate=3", "monotonic"),
        ("statusUpdate=0", ""),
        ("task=0", ""),
        ("statusUpdate=-", ""),
        ("task=2 statusUpdate=2", ""),
        ("statusUpdate=3 task=2", ""),
    ],
)
def test_generations(generations, kept):
    written = (each.split("=") for each in generations.split())
    events = [{kind: {} if number == "-" else {"generation": number}} for kind, number in written]
    rules = ("monotonic", "contiguous")
    assert [rule for rule in rules if ORDERINGS[f"{rule}_generation"].test(events)] == kept.split()


@pytest.mark.parametrize("path", ["status_update.status", "statusUpdate.status", "status"])
def test_each_spelling_of_an_event(path):
    event, path = update("WORKING"), parse_path(path)
    assert event_lookup(event, path) == event["statusUpdate"]["status"]
    assert not holds(on_events(collection("none", ("*", *path), parse({}))), [event])


def test_a_pattern_that_backtracks_runs_out_of_time(monkeypatch):
    words = parse({"matches": "^([a-z0-9]+-?)+$"})
    with monkeypatch.context() as patch:
        patch.setattr("acts_tool.core.assertions.patterns.TIMEOUT", 0.1)
        with pytest.raises(ExpressionError, match="gave no answer"):
            evaluate(words, "a" * 40 + "=")
        assert not holds(words, "a" * 40 + "=")
    assert (holds(words, "some-words"), holds(words, "a=")) == (True, False)
