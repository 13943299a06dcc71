"""The quick readers of plain expressions agree with the grammar."""

import random
import re

import pytest

from acts_tool.core import expressions

PIECES = {
    "parse_path": ["a", "b_1", "é", "7", "٣", ".", ".c", "[0]", "[-12]", "[*]", "[", "]", "-", " "],
    "parse_template": [
        "{{a}}",
        "{{a-b.c}}",
        "{{$uuid}}",
        "{",
        "}",
        "{{",
        "}}",
        "x",
        ".",
        " ",
        "\n",
    ],
    "parse_until": ["a.b[0] == ", "a != ", "a in [", "X", "1", "true", "a:b", "-", ", Y", "]", " "],
}


def outcome(parse, text):
    try:
        return repr(parse(text))
    except expressions.ExpressionError as error:
        return str(error)


@pytest.mark.parametrize("name", PIECES)
def test_a_plain_form_reads_as_the_grammar_reads_it(name, monkeypatch):
    chance, parse = random.Random(1), getattr(expressions, name).__wrapped__
    texts = {"".join(chance.choices(PIECES[name], k=chance.randint(1, 5))) for _ in range(3000)}
    quick = {text: outcome(parse, text) for text in texts}
    for pattern in ("_PLAIN_PATH", "_PLAIN_REFERENCE", "_PLAIN_UNTIL"):
        monkeypatch.setattr(expressions, pattern, re.compile("(?!)"))
    assert quick == {text: outcome(parse, text) for text in texts}
