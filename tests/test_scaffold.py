"""`acts-tool new`."""

from pathlib import Path

import pytest

from acts_tool.language.vocabulary import OPERATIONS
from tests.samples import document, manifest, rules, write

EXISTING = document("operation: get_agent_card  # keep\nexpect: {status: 200}") + "# The end.\n"


def test_every_skeleton_is_clean_and_formatted(acts):
    for number, operation in enumerate(OPERATIONS, 1):
        result = acts("new", "CORE-NEW", "--operation", operation)
        assert result.stdout == f"Added CORE-NEW-{number:03} to core-new.acts.yaml.\n"
    assert rules(acts) == []
    assert acts("fmt", "--check").exit_code == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_id_is_free_in_the_whole_corpus_and_a_new_file_joins_the_manifest(acts, newline):
    write("c/suite.acts.yaml", manifest("a.acts.yaml"))
    first = write("c/a.acts.yaml", EXISTING.replace("\n", newline))
    assert (
        "CORE-TEST-502 to c/more/b.acts.yaml"
        in acts("new", "CORE-TEST", "c/more/b.acts.yaml").stdout
    )
    assert Path("c/suite.acts.yaml").read_text() == manifest("a.acts.yaml", "more/b.acts.yaml")
    assert "PUSH-CFG-501" in acts("new", "PUSH-CFG", "--file", first, "--name", "no: #1").stdout
    assert first.read_text().startswith(EXISTING.removesuffix("# The end.\n"))
    assert first.read_bytes().count(b"\n") == first.read_bytes().count(newline.encode())
    assert rules(acts) == []


@pytest.mark.parametrize(
    "arguments", [["core send"], ["CORE-SEND-001"], ["CORE", "notes.txt"], ["CORE", "a.acts.yaml"]]
)
def test_bad_input_changes_nothing(acts, arguments):
    write("a.acts.yaml", "suites: [")
    assert acts("new", *arguments).exit_code == 2
    assert [path.read_text() for path in Path().iterdir()] == ["suites: ["]
