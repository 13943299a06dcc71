"""`acts-tool new`."""

import asyncio
import json
from pathlib import Path

import pytest

from acts_tool.analysis.new import Outline, skeleton
from acts_tool.language.filters import Filter
from acts_tool.live.run.pacing import paced
from acts_tool.live.run.plan import plan_for
from acts_tool.live.run.reference import try_on_reference
from acts_tool.live.run.target import RunOptions
from acts_tool.protocol.operations import OPERATIONS
from acts_tool.protocol.requirements import requirements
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


@pytest.mark.parametrize("has_manifests", [False, True])
def test_an_id_in_a_subfolder_is_free_in_the_corpus_around_it(acts, has_manifests):
    write("c/a.acts.yaml", EXISTING)
    if has_manifests:
        write("c/suite.acts.yaml", manifest("a.acts.yaml", "sub/suite.acts.yaml"))
        write("c/sub/suite.acts.yaml", manifest("b.acts.yaml"))
    write("c/sub/b.acts.yaml", EXISTING.replace("CORE-TEST", "CORE-OTHER"))
    assert "CORE-TEST-502 to c/sub/b" in acts("new", "CORE-TEST", "c/sub/b.acts.yaml").stdout
    assert "CORE-TEST-503 to c/sub/b" in acts("new", "CORE-TEST", "c/sub").stdout


@pytest.mark.parametrize(
    "arguments", [["core send"], ["CORE-SEND-001"], ["CORE", "notes.txt"], ["CORE", "a.acts.yaml"]]
)
def test_bad_input_changes_nothing(acts, arguments):
    write("a.acts.yaml", "suites: [")
    assert acts("new", *arguments).exit_code == 2
    assert [path.read_text() for path in Path().iterdir()] == ["suites: ["]


def skeletons(names):
    tests = [
        skeleton(f"CORE-NEW-{number:03}", Outline(requirements()[name]))
        for number, name in enumerate(names, 1)
    ]
    suites = [{"id": "new", "name": "New", "tests": tests}]
    versions = {"acts_version": "1.0", "spec_version": "1.0"}
    return write("new.acts.json", json.dumps({**versions, "suites": suites}, ensure_ascii=False))


@pytest.mark.slow
def test_every_requirement_has_a_clean_start(acts):
    unfinished = [name for name, each in requirements().items() if Outline(each).is_unfinished]
    finished = [name for name in requirements() if name not in unfinished]
    # Requirements that share a shipped test start alike.
    assert rules(acts, skeletons(finished), "--ignore", "duplicate-test") == []
    found = rules(acts, skeletons(unfinished), "--ignore", "duplicate-test")
    assert set(found) == {"unchecked-requirement", "unrelated-section"}


def test_a_name_becomes_one_printable_line(acts):
    assert acts("new", "CORE-NEW", "--name", "a\udcff\nb").exit_code == 0
    assert "a\ufffd b" in Path("core-new.acts.yaml").read_text()


def test_a_repeated_requirement_starts_from_its_own_operation(acts):
    acts("new", "CORE-NEW", "--requirement", "push.get-needs-capability")
    assert "operation: get_push_config" in Path("core-new.acts.yaml").read_text()


def test_every_operation_and_a_copy_pass_on_the_reference_agent(acts):
    for operation in OPERATIONS:
        acts("new", "CORE-NEW", "--operation", operation)
    assert not acts("new", "CORE-NEW", "--requirement", "list.newest-first").stderr
    tests = plan_for("core-new.acts.yaml", Filter()).tests
    results = asyncio.run(
        paced(lambda test: try_on_reference(test, test.transports[0], RunOptions()), tests, 16)
    )
    assert [(result.test.tags, result.details) for result in results if result.problem] == []


def test_a_requirement_gives_the_prefix_the_level_and_the_tag(acts):
    write("c/a.acts.yaml", document('spec_ref: "8.6.1"\nsteps: [{id: a, operation: list_tasks}]'))
    assert "CORE-TEST-502" in acts("new", "--requirement", "card.etag").stdout
    assert "CORE-JSONRPC-501" in acts("new", "c", "--requirement", "req:jsonrpc.parse-error").stdout
    assert "TODO" in acts("new", "CORE-X", "--requirement", "signature.canonical").stderr
    assert acts("fmt", "--check", "c/core-jsonrpc.acts.yaml").exit_code == 0
    found = json.loads(acts("coverage", "--level", "should", "--format", "json").stdout)
    assert [each["id"] for each in found["requirements"] if each["tests"]] == ["card.etag"]
    assert "level: should" in Path("c/a.acts.yaml").read_text()
    assert "`card.etag`?" in acts("new", "--requirement", "card.etga").stderr
    assert acts("new").exit_code == 2


def test_a_requirement_of_the_draft_is_refused_as_such(acts):
    result = acts("new", "CORE-NEW", "--requirement", "poll.held")
    assert "only the draft of A2A 1.1 has the requirement `poll.held`" in result.stderr
