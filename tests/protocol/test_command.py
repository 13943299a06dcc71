"""`protocol import` and `protocol diff`, on a small repository laid out like A2A's."""

import json
from pathlib import Path

import pytest

from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.requirements import requirements
from tests.samples import document, rules, write

PROTO = """
syntax = "proto3";
package lf.a2a.v1;
service A2AService {
  rpc ListTasks(ListTasksRequest) returns (ListTasksResponse) {
    option (google.api.http) = { get: "/tasks" };
  }
}
message ListTasksRequest { optional int32 page_size = 1; }
message ListTasksResponse { int32 total_size = 1 [(google.api.field_behavior) = REQUIRED]; }
"""
SPECIFICATION = """
# Title
## 1. Listing
A server MUST list, and MAY [sort](#11-order).
```
# Not a heading, and not a MUST
```
### 1.1 `Order`
"""
TEST = document("""
    min_spec_version: "1.1"
    steps: [{id: a, operation: list_tasks, params: {pageSize: 1}, expect: {status: 200}}]
""").replace('spec_version: "1.0"', 'spec_version: "1.1"')


@pytest.fixture
def repository(acts, git, tmp_path):
    git(tmp_path, "init")
    write("docs/specification.md", SPECIFICATION)
    for tag, proto in (
        ("v1.0.0", PROTO),
        ("v1.1.0", PROTO.replace("page_size", "limit")),
        ("v9.0", "message {"),
    ):
        write("specification/a2a.proto", proto)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", tag)
        git(tmp_path, "tag", tag)
    for tag in ("v1.0.0", "v1.1.0"):
        acts("protocol", "import", "--repo", ".", "--rev", tag, "--out", f"{tag}.json")
    return tmp_path


def test_import_records_the_facts_and_the_commit(repository, git):
    model = json.loads(Path("v1.0.0.json").read_text())
    assert (model["version"], model["commit"]) == ("1.0", git(repository, "rev-parse", "v1.0.0"))
    assert model["messages"]["ListTasksResponse"] == {
        "totalSize": {"type": "int32", "required": True}
    }
    sections = [(s["number"], s["anchor"], s["must"], s["may"]) for s in model["sections"]]
    assert sections == [("", "title", 0, 0), ("1", "1-listing", 1, 1), ("1.1", "11-order", 0, 0)]


def test_a_broken_proto_is_refused(acts, repository):
    result = acts("protocol", "import", "--repo", ".", "--rev", "v9.0")
    assert (result.exit_code, result.stdout) == (2, "")


def test_an_imported_model_checks_the_tests_of_its_version(acts, repository):
    assert "unknown-field" not in rules(acts, "-", input=TEST)
    assert "unknown-field" in rules(acts, "-", "--protocol", "v1.1.0.json", input=TEST)


def test_diff_names_the_tests_that_touch_a_change(acts, repository):
    path = write("a.acts.yaml", TEST)
    result = acts("protocol", "diff", "v1.0.0.json", "v1.1.0.json", path, "--format", "json")
    assert [(c["change"], c["name"], c["tests"]) for c in json.loads(result.stdout)["changes"]] == [
        ("added", "ListTasksRequest.limit", []),
        ("removed", "ListTasksRequest.pageSize", ["CORE-TEST-501"]),
    ]
    assert acts("protocol", "diff", "built-in", "built-in").stdout.startswith("0 changes")
    assert acts("protocol", "diff", "built-in", path).exit_code == 2


def test_diff_names_the_requirements_whose_sentence_changed(acts, git, tmp_path):
    git(tmp_path, "init")
    write("specification/a2a.proto", PROTO)
    texts = {
        "v1.0.0": "## 1. A\nIt MUST go. It **MUST** [stay](#a).\n## 2. B\nIt MUST sing.\nSo.\n\n"
        "## 3. C\nPlain.\n\nIt MAY hum.",
        "v1.0.1": "## 4. A\nIt MUST [stay](#b).\n## 2. B\nIt SHOULD sing.\nSo.\n\n"
        "## 3. C\nIt MUST jump. Plain.\n\nIt MAY hum.",
    }
    for tag, text in texts.items():
        write("docs/specification.md", text)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", tag)
        acts("protocol", "import", "--repo=.", "--rev=HEAD", "--a2a-version=1.0", "-o", tag)
    done = acts("protocol", "diff", *texts, "--format", "json")
    changes = [c for c in json.loads(done.stdout)["changes"] if c["kind"] == "requirement"]
    assert [(change["change"], change["detail"]) for change in changes] == [
        ("removed", "MUST in 1"),
        ("changed", "SHOULD in 2, was MUST in 2"),
        ("added", "MUST in 3"),
    ]


def test_diff_gives_a_changed_requirement_its_id_and_its_tests(acts):
    reworded = requirements()["subscribe.task-first"].hash
    write("new.json", json.dumps(built_in_model().data).replace(reworded, "00000000"))
    path = write("a.acts.yaml", document('tags: ["req:subscribe.task-first"]\nsteps: []'))
    done = acts("protocol", "diff", "1.0", "new.json", path, "--format", "json")
    assert [(c["change"], c["name"], c["tests"]) for c in json.loads(done.stdout)["changes"]] == [
        ("changed", "subscribe.task-first", ["CORE-TEST-501"])
    ]
    assert "no sentence hashes" in acts("protocol", "diff", "1.0", "1.1").stderr


def test_explain_shows_a_requirement_or_those_of_a_section(acts):
    assert "3.1.6 Subscribe to Task" in acts("explain", "req:subscribe.task-first").stdout
    listing = acts("explain", "3.1.1").stdout
    assert "send.terminal-task-refused" in listing and "push.delete" not in listing
    assert "`subscribe.task-first`?" in acts("explain", "subscribe.task-frist").stderr
    assert acts("explain", "3.1.99").exit_code == 2


def test_diff_tells_of_a_renumbered_section_once(acts):
    data = json.loads(json.dumps(built_in_model().data))
    [section] = [each for each in data["sections"] if each["number"] == "3.1.6"]
    section["number"] = "3.1.60"
    write("new.json", json.dumps(data))
    path = write("a.acts.yaml", document('spec_ref: "3.1.6"\nsteps: []'))
    done = acts("protocol", "diff", "1.0", "new.json", path, "--format", "json")
    [change] = json.loads(done.stdout)["changes"]
    assert (change["change"], change["name"]) == ("changed", "3.1.60 Subscribe to Task")
    assert "in 3.1.6 →" in change["detail"] and change["tests"] == ["CORE-TEST-501"]
