"""`witness` held to `evaluate`."""

import random

import pytest

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import on_event
from acts_tool.core.assertions.operators import OPERATORS, TYPE_NAMES
from acts_tool.core.assertions.tree import (
    Assertion,
    Ordering,
    all_of,
    bind,
    collection,
    negate,
    parse,
)
from acts_tool.core.assertions.witness import EMPTY, UNKNOWN, is_impossible, witness
from acts_tool.core.values import MISSING
from acts_tool.language.orderings import ORDERINGS
from acts_tool.protocol.model import built_in_model

TEXTS = ["", "a", "ab", "ba", "1", "02"]
NUMBERS = [-1, 0, 1, 1.5, 2]
SCALARS = [*TEXTS, *NUMBERS, True, False, None]
NAMES = ["a", "b", "task", "statusUpdate"]
ARGUMENTS = [*SCALARS, *TYPE_NAMES, "^a", "b$", "[0-9]"]
LEAVES = {
    name: list(filter(row.argument.fits, ARGUMENTS)) for name, row in OPERATORS.items() if row.test
}
NESTING = [name for name in OPERATORS if name not in LEAVES]


def assertion(chance, depth):
    def inner():
        return assertion(chance, depth - 1)

    def entry():
        key = chance.choice([*LEAVES, *[*NAMES, *NESTING] * 2 * depth])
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
    return on_event(parse(data)) if roll < 0.4 else parse(data)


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
        ({"matches": "^ab"}, {"matches": "^a"}, EMPTY),
        ({"matches": "^ab"}, {"matches": "^[a-c]"}, UNKNOWN),
        ({"matches": "^a$"}, {"matches": "^b"}, "a"),
        ("a" * 60 + "!", {"matches": "^(a+)+$"}, UNKNOWN),
        ("{{a.id}}", "{{b.id}}", UNKNOWN),
        ("{{a.id}}", "{{ a.id }}", EMPTY),
        ("{{a.id}}", {"one_of": ["{{b.id}}", "{{a.id}}"]}, EMPTY),
        ({"a": "{{a.id}}"}, {"a": "{{b.id}}", "b": {"absent": True}}, {"a": "{{a.id}}", "b": "x"}),
        ("{{a.id}}", {"not": "{{b.id}}"}, UNKNOWN),
        ("{{a.id}}", {"exists": True}, EMPTY),
        ({"count": 10**9}, [1], UNKNOWN),
    ],
)
def test_what_one_assertion_accepts_and_another_does_not(passes, fails, expected, monkeypatch):
    monkeypatch.setattr("acts_tool.core.assertions.patterns.TIMEOUT", 0.1)
    assert witness(all_of(parse(passes), negate(parse(fails)))) == expected


def test_what_is_called_empty_is_so_whatever_templates_stand_for(monkeypatch):
    monkeypatch.setitem(globals(), "SCALARS", ["{{x}}", "{{y}}", "a", 1])
    chance = random.Random(502)
    samples = [MISSING, "a", "b", 1, *(value(chance, 2) for _ in range(40))]
    trees = (all_of(tree(chance), negate(tree(chance))) for _ in range(800))
    empty = [each for each in trees if is_impossible(each)]
    assert len(empty) > 100
    for values in ({"x": "a", "y": "a"}, {"x": "b", "y": 1}):
        for each in empty:
            bound = bind(each, lambda reference, values=values: values[reference.name])
            assert not any(holds(bound, sample) for sample in samples), each


def test_an_example_does_not_lean_on_a_required_field_that_it_leaves_out():
    either = parse({"any_of": [{"id": {"absent": True}}, {"status": {"absent": True}}]})
    assert witness(either, built_in_model().type("Task"), optional=False) is EMPTY


def pairs(count, **more):
    return {"any_of": [{"a": n, "b": f"x{n}", **more} for n in range(count)]}


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (pairs(200), pairs(201)),
        (pairs(200, c=True), pairs(200)),
        ({f"f{n}": {"gt": n + 1} for n in range(200)}, {f"f{n}": {"gt": n} for n in range(200)}),
        ([{"gt": n + 1} for n in range(200)], [{"gt": n} for n in range(200)]),
        (
            {"all_of": [{"gt": n + 0.5} for n in range(200)]},
            {"all_of": [{"gt": n} for n in range(200)]},
        ),
        ({"one_of": list(range(6000))}, {"one_of": list(range(6001))}),
    ],
    ids=["branch", "branches", "fields", "elements", "bounds", "one_of"],
)
def test_large_assertions_are_decided(narrow, wide):
    narrow, wide = parse(narrow), parse(wide)
    assert witness(all_of(narrow, negate(wide))) is EMPTY
    assert holds(wide, found := witness(all_of(wide, negate(narrow)))) and not holds(narrow, found)


@pytest.mark.parametrize("rule", ORDERINGS.values())
def test_each_ordering_rule_can_be_broken(rule):
    assert not rule.test(witness(broken(rule)))


def broken(rule):
    return all_of(parse({"type": "array"}), negate(Assertion("ordering", rule)))


def test_a_bare_ordering_rule_is_never_called_empty():
    assert witness(broken(Ordering.of("short", test=lambda events: len(events) < 9))) is UNKNOWN


def test_a_question_stays_too_hard_after_its_parts_were_answered(monkeypatch):
    """Or else a warm `lint`, which asks less, could find something else than a cold one."""
    monkeypatch.setattr("acts_tool.core.assertions.witness._STEPS", 100)
    monkeypatch.setattr("acts_tool.core.assertions.witness._STEPS_PER_NODE", 0)
    fields = [parse({f"hard{n}": {"a": {"b": {"c": {"d": n}}}}}) for n in range(10)]
    assert witness(all_of(*fields)) is UNKNOWN
    assert all(isinstance(witness(each), dict) for each in fields)
    assert witness(all_of(*fields)) is UNKNOWN
