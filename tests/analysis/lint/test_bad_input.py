"""Whatever the bytes, lint gives findings and never a traceback."""

import copy
import json
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from acts_tool.core.source.disk import Disk
from acts_tool.core.values import descendants, lookup
from acts_tool.language.load import load
from tests.samples import document, findings, manifest, write

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
SAMPLE = document("""
    operation: list_tasks  # é
    params: {page_size: 1}
    expect: {status: 200}
""")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"# only a comment\n", "empty", id="comment"),
        pytest.param(b"\x89PNG\r\n\x1a\n\x00\x00", "binary", id="binary"),
        pytest.param(b"name: a\x00\x01", "binary", id="control"),
        pytest.param("name: café".encode("cp1252"), "another encoding", id="cp1252"),
        pytest.param(b"[" * 100_000, "100 levels", id="deep"),
        pytest.param(b"- " * 100_000 + b"x", "100 levels", id="deep-block"),
        pytest.param(CHAIN.encode(), "100 levels", id="deep-aliases"),
        pytest.param(BOMB.encode(), "1,000,000 nodes", id="bomb"),
        pytest.param(b"#" * (10 * 1024 * 1024 + 1), "10 MB", id="oversized"),
        pytest.param(b"a: &a [*a]", "anchor", id="cycle"),
        pytest.param(b"a: 1\n---\nb: 2\n", "second YAML document", id="two-documents"),
        pytest.param(b"a:\n\tb: 1\n", "tab", id="tab"),
        pytest.param("a:\u00a0b\nc: d\n".encode(), "no-break space", id="no-break-space"),
        pytest.param(b'a: "b\n', "never closed", id="quote"),
        pytest.param(b"a: {{b}} and more\n", "no quotes", id="template"),
        pytest.param(b"- a\n", "must be a map", id="list"),
    ],
)
def test_an_unusable_file_gets_one_clear_error(acts, content, cause):
    [finding] = findings(acts, write("a.acts.yaml", content))
    assert finding["severity"] == "error"
    assert cause in finding["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_other_encodings_and_line_ends_change_nothing(acts, encoding):
    clean = findings(acts, write("a.acts.yaml", SAMPLE))
    assert clean
    saved = SAMPLE.replace("\n", "\r\n").encode(encoding)
    assert findings(acts, write("a.acts.yaml", saved)) == clean


def test_json_is_read_too(acts):
    data = YAML(typ="safe").load(SAMPLE.replace("name: Sample", "name: 😀"))
    [finding] = findings(acts, write("a.acts.json", json.dumps(data, indent="\t")))
    assert finding["rule"] == "unknown-field"


def test_the_deepest_allowed_assertion_is_checked(acts):
    nested = "{not: " * 88 + "{gt: 2, lt: 1}" + "}" * 88
    text = document(f"operation: list_tasks\nexpect: {{body: {{pageSize: {nested}}}}}")
    assert [f["rule"] for f in findings(acts, write("a.acts.yaml", text))] == ["contradiction"]


@settings(max_examples=200)
@given(
    st.integers(0, len(SAMPLE)),
    st.integers(0, 9),
    st.binary(max_size=9) | st.text("{}[]:,-&*!|>'\"#%? \n\\").map(str.encode),
)
def test_any_bytes_give_findings(acts, at, length, inserted):
    content = SAMPLE.encode()[:at] + inserted + SAMPLE.encode()[at + length :]
    assert acts("lint", "-", input=content).exit_code in (0, 1)


def scrambled(test, donors, chance):
    """The test with a few values replaced by parts of other tests, or by nonsense."""
    nonsense = [
        None,
        True,
        -1,
        1.5,
        2.0,
        "",
        "{{",
        "{{a.b}}",
        [],
        {},
        [None],
        [[]],
        {"not": {}},
        "error",
    ]
    test = copy.deepcopy(test)
    for _ in range(chance.randint(1, 3)):
        path, _ = chance.choice(list(descendants(test))[1:])
        donor_path, donor = chance.choice(donors)
        parent, value = lookup(test, path[:-1]), chance.choice([donor, chance.choice(nonsense)])
        is_added = isinstance(parent, dict) and chance.random() < 0.4
        parent[str(donor_path[-1]) if is_added else path[-1]] = copy.deepcopy(value)
    return test


def test_any_structure_gives_findings_and_fixes_that_converge(acts, root):
    tests = [test.written for test in load(Disk(), [root / "corpus"]).tests]
    donors = [entry for test in tests for entry in descendants(test) if entry[0]]
    chance = random.Random(501)
    chosen = [scrambled(test, donors, chance) for test in chance.sample(tests, 120)]
    suite = {"id": "s", "name": "S", "tests": chosen}
    text = json.dumps({"acts_version": "1.0", "spec_version": "1.0", "suites": [suite]}, indent=1)
    path = write("a.acts.json", text)
    before = [f for f in findings(acts, path) if f["severity"] == "error"]
    after = [f for f in findings(acts, path, "--fix", "--unsafe-fixes") if f["severity"] == "error"]
    assert 100 < len(after) < len(before)
    assert json.loads(path.read_text())
    assert acts("lint", path, "--fix", "--unsafe-fixes", "--diff").exit_code == 0


def test_a_syntax_error_keeps_its_place_after_much_good_text(acts):
    text = "a:\n" + "  - {b: é, c: [1, 2]}\n" * 500 + "  - d: 1\n    e: 2\n    f: g: h\n"
    [finding] = findings(acts, write("a.acts.yaml", text))
    assert (finding["rule"], finding["line"], finding["column"]) == ("yaml-syntax", 504, 9)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_or_an_impossible_name_is_not_a_file(acts):
    os.mkfifo("pipe.acts.yaml")
    write("suite.acts.yaml", manifest("pipe.acts.yaml", '"\\ud800"', '"a\\0"', "x" * 300))
    rules = [finding["rule"] for finding in findings(acts)]
    assert rules == [*["bad-include"] * 4, "unreadable-file"]
