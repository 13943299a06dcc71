"""The limits count what aliases repeat."""

import pytest

from acts_tool.core.syntax.parse import parse


def repeated(leaf, levels):
    """Each level is a list of nine of the level before."""
    lists = (f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))
    return f"a0: &a0 {leaf}\n{''.join(lists)}"


def nested(inner, levels):
    return "[" * levels + inner + "]" * levels


@pytest.mark.parametrize(
    ("within", "over", "limit"),
    [
        (repeated("x", 6), repeated("x", 7), "1,000,000 nodes"),
        (repeated("x" * 999, 4), repeated("x" * 999, 5), "50 MB of text"),
        (nested("", 100), nested("", 101), "100 levels"),
        (*(f"a: &a {nested('', 60)}\nb: {nested('*a', n)}" for n in (39, 40)), "100 levels"),
    ],
    ids=["nodes", "text", "depth", "depth through an alias"],
)
def test_a_file_over_a_limit_is_refused(within, over, limit):
    assert parse(within).root
    refused = parse(over)
    assert refused.root is None and limit in refused.diagnostics[0].message
