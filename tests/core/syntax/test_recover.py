"""A syntax error costs `lint` at most the test that it is in, and other commands still refuse."""

import json
import random
from pathlib import Path

import pytest

from acts_tool.core.syntax.parse import parse
from acts_tool.core.syntax.recover import recover
from tests.samples import HEAD, findings, write

SLIPS = ["expe", 'name: "open', "name: 'open", "tags: [a, ", "body: {a: 1", "a: b: c", "\tid: x"]
SLIPS += ["id: {{a.b}} c", "x: *nowhere", "- - -: ]", "@", "requ\nires:", "\nstray"]
TEST = """\
      - id: CORE-GET-50{n}
        name: "Number {n}"
        level: may
        steps:
          - id: get
            operation: get_task
            params: {{id: "none-{n}", historyLenght: 1}}
            expect_error: {{error_type: TaskNotFoundError}}
"""


def three_tests(slip):
    first, second, third = (TEST.format(n=n) for n in (1, 2, 3))
    return (
        HEAD + first + second.replace("    operation", f"    {slip}\n{' ' * 12}operation") + third
    )


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_other_tests_are_still_checked(acts, slip, newline):
    write("a.acts.yaml", three_tests(slip).replace("\n", newline))
    before, error, after = findings(acts)
    assert (before["test"], after["test"]) == ("CORE-GET-501", "CORE-GET-503")
    assert "historyLenght" in before["message"] and "historyLenght" in after["message"]
    assert error["rule"] in ("yaml-syntax", "unquoted-template")
    assert 21 <= error["line"] <= 26


def test_each_broken_test_has_its_error(acts):
    write("a.acts.yaml", three_tests("expe").replace("level: may", "level", 1))
    assert [(f["rule"], f["line"]) for f in findings(acts)][:2] == [
        ("yaml-syntax", 10),
        ("yaml-syntax", 21),
    ]


def test_an_error_outside_the_tests_costs_none_and_has_no_echo(acts):
    suite = "  - id: more\n    {}\n    tags:\n      - a\n    tests:\n"
    text = HEAD + TEST.format(n=1) + suite.format("name: More") + TEST.format(n=2)
    write("a.acts.yaml", text + suite.format("na").replace("more", "last") + TEST.format(n=3))
    assert [f["test"] for f in findings(acts)] == [
        "CORE-GET-501",
        "CORE-GET-502",
        None,
        "CORE-GET-503",
    ]


def test_no_comment_hides_a_syntax_error(acts):
    write("a.acts.yaml", three_tests(f"# acts: ignore[yaml-syntax] why\n{' ' * 12}expe"))
    assert acts("lint").exit_code == 1


def test_other_commands_refuse_the_file(acts):
    write("old/a.acts.yaml", three_tests("# whole"))
    write("new/a.acts.yaml", broken := three_tests("expe"))
    assert acts("fmt", "new").exit_code == 2
    assert "--fix" not in acts("lint", "new", "--fix", "--unsafe-fixes").stdout
    assert Path("new/a.acts.yaml").read_text() == broken
    assert acts("run", "new").exit_code == 2
    assert acts("diff", "old", "new", "--fail-on", "weaker").exit_code == 1


@pytest.mark.parametrize("style", ["yaml", "json"])
def test_a_line_cut_anywhere_in_a_test_spares_the_others(root, style):
    whole = parse((root / "corpus/tasks.acts.yaml").read_text())
    whole = parse(json.dumps(whole.data, indent=2)) if style == "json" else whole
    tests, chance = whole.data["suites"][0]["tests"], random.Random(1)
    for _ in range(40):
        number = chance.randrange(len(tests))
        start, end = whole.extent(("suites", 0, "tests", number))
        cut = chance.randrange(start + 1, whole.line(end).start - 1)
        text = whole.text[:cut] + whole.text[max(whole.line(cut).end, cut) :]
        read = recover(parse(text)).data["suites"][0]["tests"]
        assert all(test in read for test in tests if test is not tests[number]), whole.position(cut)
