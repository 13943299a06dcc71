"""Hold the judgement of two assertions to what `evaluate` says of values."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from acts_tool.analysis.diff.strictness import Domain, compare_clauses, split
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.operators import OPERATORS, Operator
from acts_tool.core.assertions.tree import parse
from acts_tool.core.values import MISSING

SCALARS = [0, 1, "a", "ab", "b", "", True, None]
INNER = [*SCALARS, [], [1], [1, "a"], ["a", 1], {}, {"x": 1}, {"y": "a"}]
VALUES = [
    MISSING,
    *INNER,
    *([item] for item in INNER),
    *(
        {key: value for key, value in zip("xy", pair, strict=True) if value is not MISSING}
        for pair in product([MISSING, *INNER], repeat=2)
    ),
]
LEAVES = st.sampled_from(
    [
        *(0, 1, "a", {}, {"exists": True}, {"absent": True}, {"gte": 1}, {"contains": "a"}),
        *({"type": name} for name in ("string", "array", "object")),
        *({"count": 1}, {"count_gte": 1}, {"count_gte": 2}, {"count_lte": 1}),
        *({"matches": pattern} for pattern in ("a", "^a", "ab", "ab?", "a|b", "a$")),
    ]
)
ASSERTIONS = st.recursive(
    LEAVES,
    lambda inner: (
        st.dictionaries(st.sampled_from(["x", "y", "not", "items"]), inner, max_size=2)
        | st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["any_of", "all_of"]), st.lists(inner, min_size=1, max_size=2)
        )
    ),
    max_leaves=4,
)


def effects(old, new):
    sides = ([clause for tree in side for clause in split(tree)] for side in (old, new))
    return {change.effect for change in compare_clauses(*sides, Domain())}


@settings(max_examples=400)
@given(ASSERTIONS, ASSERTIONS, ASSERTIONS)
def test_no_direction_is_missed_and_swapping_swaps_it(shared_part, first, second):
    old, new = ([parse(shared_part), parse(own)] for own in (first, second))
    found = effects(old, new)
    for value in VALUES:
        passed, passes = (all(holds(tree, value) for tree in side) for side in (old, new))
        if passed != passes:
            assert found & {"stricter" if passed else "weaker", "mixed", "unknown"}, value
    opposite = {"stricter": "weaker", "weaker": "stricter"}
    assert effects(new, old) == {opposite.get(effect, effect) for effect in found}


@settings(max_examples=200)
@given(ASSERTIONS, ASSERTIONS)
def test_one_more_assertion_is_never_weaker(first, second):
    assert not effects([parse(first)], [parse(first), parse(second)]) & {"weaker", "mixed"}


def test_an_operator_with_a_bare_row_is_never_proved_anything(monkeypatch, document, verdicts):
    integer, strings = OPERATORS["count"].argument, frozenset(["string"])
    row = Operator(integer, strings, lambda text, most: len(text) <= most)
    monkeypatch.setitem(OPERATORS, "length_lte", row)
    test = (
        "steps: [{id: a, operation: list_tasks, expect: {body: {nextPageToken: {length_lte: %d}}}}]"
    )
    assert verdicts(document(test % 8), document(test % 80)) == {"CORE-GET-001": "unknown"}
