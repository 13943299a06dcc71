"""`witness` held to `evaluate`."""

import random

import pytest

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.events import event_field
from acts_tool.assertions.tree import all_of, collection, negate, parse
from acts_tool.assertions.witness import EMPTY, UNKNOWN, is_impossible, witness
from acts_tool.values import MISSING

TEXTS = ["", "a", "ab", "ba", "1", "02"]
NUMBERS = [-1, 0, 1, 1.5, 2]
SCALARS = [*TEXTS, *NUMBERS, True, False, None]
NAMES = ["a", "b", "task", "statusUpdate"]
LEAVES = {
    "type": ["string", "number", "boolean", "array", "object", "null"],
    **dict.fromkeys(("exists", "absent"), (True, False)),
    **dict.fromkeys(("contains", "starts_with", "ends_with"), TEXTS),
    "matches": ["^a", "b$", "[0-9]"],
    **dict.fromkeys(("gt", "gte", "lt", "lte"), NUMBERS),
    **dict.fromkeys(("count", "count_gte", "count_lte"), (0, 1, 2)),
}


def assertion(chance, depth):
    def inner():
        return assertion(chance, depth - 1)

    def entry():
        key = chance.choice([*LEAVES, *[*NAMES, "not", "items", "any_of", "all_of"] * 2 * depth])
        if key in LEAVES:
            return key, chance.choice(LEAVES[key])
        if key.endswith("_of"):
            return key, [inner(), inner()]
        return key, {"not": inner()} if key == "items" else inner()

    roll = chance.random()
    if roll < 0.2:
        return chance.choice(SCALARS)
    return [inner()] if depth and roll < 0.3 else dict(entry() for _ in range(chance.randint(1, 2)))


def value(chance, depth):
    roll = chance.random()
    if not depth or roll < 0.3:
        return chance.choice([*SCALARS, "aba", "2", 0.5, 3])
    if roll < 0.6:
        return [value(chance, depth - 1) for _ in range(chance.randint(0, 3))]
    return {name: value(chance, depth - 1) for name in chance.sample(NAMES, chance.randint(0, 3))}


def tree(chance):
    data, roll = assertion(chance, 2), chance.random()
    if roll < 0.2:
        path = chance.choice([("*",), ("a", "*"), ("*", "a"), (-1,)])
        return collection(chance.choice(["any", "all", "none"]), path, parse(data))
    return parse(data, field=event_field) if roll < 0.4 else parse(data)


def test_examples_pass_and_no_sample_passes_what_is_called_empty():
    chance = random.Random(501)
    samples = [MISSING, *SCALARS, *(value(chance, 3) for _ in range(400))]
    outcomes = []
    for _ in range(2500):
        both = all_of(tree(chance), negate(tree(chance)))
        outcomes.append(found := witness(both))
        assert is_impossible(both) == (found is EMPTY)
        if found is EMPTY:
            assert [sample for sample in samples if holds(both, sample)] == [], both
        elif found is not UNKNOWN:
            assert holds(both, found), both
    # Without these, always answering "unknown" would pass.
    assert sum(found is EMPTY for found in outcomes) > 400
    assert sum(found is UNKNOWN for found in outcomes) < 50


@pytest.mark.parametrize(
    ("passes", "fails", "expected"),
    [
        ({"gte": 200, "lt": 300, "type": "number"}, 200, 201),
        ({"matches": "(a+)+$"}, {"matches": "(a+)+$"}, EMPTY),
        ({"matches": "^ab"}, {"matches": "^a"}, UNKNOWN),
        ({"matches": "^a$"}, {"matches": "^b"}, "a"),
        ("a" * 60 + "!", {"matches": "^(a+)+$"}, UNKNOWN),
        ("{{a.id}}", "{{b.id}}", UNKNOWN),
        ("{{a.id}}", {"exists": True}, EMPTY),
        ({"count": 10**9}, [1], UNKNOWN),
    ],
)
def test_what_one_assertion_accepts_and_another_does_not(passes, fails, expected):
    assert witness(all_of(parse(passes), negate(parse(fails)))) == expected
