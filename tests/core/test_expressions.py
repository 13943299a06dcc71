"""The quick readers in Python and the patterns in the schema agree with the grammar."""

import random
import re

import pytest
import regress

from acts_tool.core import expressions
from acts_tool.resources import read_schema

PATH = ["a", "b_1", "é", "7", "\xa0", ".", ".c", "[0]", "[-12]", "[*]", "[", "]", "-", " ", "\n"]
TEMPLATE = ["{{a}}", "{{a-b.c}}", "{{$uuid}}", "{", "}", "{{", "}}", "x", "é", ".", " ", "\n"]
VALUES = ["X", "1", "true", "A:b", "-", ", Y", "]", " ", "\n", '"', "'a'", "==", "&&", "[", "e1"]
STARTS = ["a.b[0] == ", "a != ", "a in [", "a in [X", " a==", "a[*] == ", "a\tin[", "in in ["]
RULES = {
    "path": (lambda text: expressions.parse_path.__wrapped__(text, False), [""], PATH),
    "collection_path": (expressions.parse_path.__wrapped__, [""], PATH),
    "template": (expressions.parse_template.__wrapped__, [""], TEMPLATE),
    "until": (expressions.parse_until.__wrapped__, STARTS, VALUES),
}


def outcomes(rule):
    """For each of some seeded texts, what it parses to, or its error."""
    chance, (parse, starts, pieces), found = random.Random(1), RULES[rule], {}
    for _ in range(3000):
        text = chance.choice(starts) + "".join(chance.choices(pieces, k=chance.randint(0, 5)))
        try:
            found[text] = repr(parse(text))
        except expressions.ExpressionError as error:
            found[text] = f"error: {error}"
    return found


@pytest.mark.parametrize("rule", RULES)
def test_a_plain_form_reads_as_the_grammar_reads_it(rule, monkeypatch):
    quick = outcomes(rule)
    for pattern in ("_PLAIN_PATH", "_PLAIN_UNTIL"):
        monkeypatch.setattr(expressions, pattern, re.compile("(?!)"))
    monkeypatch.setattr(expressions, "_PLAIN_REFERENCE", re.compile("(?!)()()"))
    assert quick == outcomes(rule)


@pytest.mark.parametrize("rule", RULES)
def test_the_schemas_pattern_accepts_what_the_grammar_accepts(rule):
    rules = read_schema("acts")["$defs"]["rules"]["$defs"][rule]
    assert rules["format"] == "acts-" + rule.replace("_", "-")
    is_valid = {text: not found.startswith("error") for text, found in outcomes(rule).items()}
    assert 50 < sum(is_valid.values()) < len(is_valid) - 50
    for find in (regress.Regex(rules["pattern"], "u").find, re.compile(rules["pattern"]).search):
        assert [text for text in is_valid if (find(text) is not None) != is_valid[text]] == []


def test_a_list_item_is_parsed_without_the_blanks_around_it():
    tokens = expressions._parse("a in [A , B c\t]", "until")
    assert [str(token) for token in tokens] == ["a", "A", "B c"]
