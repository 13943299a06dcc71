"""Each case of faults.txt gives exactly the findings that its lines are marked with."""

from pathlib import Path

import pytest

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
