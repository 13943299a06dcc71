"""Each case of faults.txt gives exactly the findings that its lines are marked with."""

from pathlib import Path

import pytest

from acts_tool.analysis.lint.context import Context, Environment
from acts_tool.analysis.lint.rules import FINDERS
from acts_tool.core.source.disk import Disk
from acts_tool.language.load import load
from tests.samples import HEAD, document, findings, marks

_, *PARTS = Path(__file__).with_name("faults.txt").read_text().split("=== ")
CASES = dict(part.split("\n", 1) for part in PARTS)


@pytest.mark.parametrize("title", CASES)
def test_case(acts, title):
    # No test here is to be above its file's version, unless it writes the whole file.
    text = document(CASES[title]).replace(
        HEAD, HEAD.replace('spec_version: "1.0"', 'spec_version: "1.9"')
    )
    found = findings(acts, "-", input=text)
    assert sorted((f["line"], f"{f['severity']} {f['rule']}") for f in found) == marks(text), found


def test_a_function_finds_only_the_rules_that_it_is_tied_to(tmp_path):
    files = {
        tmp_path / f"{n}.acts.yaml": document(c).encode() for n, c in enumerate(CASES.values())
    }
    tests = load(Disk(files), list(files)).tests
    contexts = [
        Context(test, Environment((), (), True, []), {}) for test in tests if not test.damaged
    ]
    for finder in FINDERS:
        found = {each.rule for context in contexts for each in finder.find(context)}
        assert found <= set(finder.rules), finder.find.__name__
