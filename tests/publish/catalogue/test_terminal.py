"""`acts-tool list` and `show`, and the curl lines in a real shell."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from acts_tool.protocol.requirements import every_requirement, requirements
from tests.samples import document, write

UNDECIDED = "error.actionable"  # no rule can tell whether a test checks this


@pytest.fixture
def corpus(write_corpus, tmp_path):
    cancel = {"id": "c", "operation": "cancel_task", "params": {"id": "x"}}
    return write_corpus(
        tmp_path / "a.acts.json",
        {"id": "A", "tags": ["smoke"], "preconditions": {"capabilities": {"streaming": False}}},
        {"id": "B", "level": "may", "transport": ["rest"], "min_spec_version": "1.9"},
        {"id": "C", "steps": [cancel], "requires_behaviors": ["tck-cancel"]},
    )


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", "ABC"),
        ("--level may", "B"),
        ("--level may --level must --transport grpc", "AC"),
        ("--operation cancel_task", "C"),
        ("--tag smoke", "A"),
        ("--behavior tck-cancel", "C"),
        ("--capability streaming=false", "A"),
        ("--spec-version 1.0", "AC"),
        ("--spec-version 1.10", "ABC"),
        ("--text -32001", "AB"),
        ("--text canceltask", "C"),
        ("--id [ab]", "AB"),
    ],
)
def test_list_filters(acts, corpus, options, ids):
    assert "".join(line[0] for line in acts("list", *options.split()).stdout.splitlines()) == ids
    document = json.loads(acts("list", *options.split(), "--format", "json").stdout)
    assert "".join(test["id"] for test in document["tests"]) == ids


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("list --capability streaming", "no test matches"),
        ("list --spec-version one", "Major.Minor"),
        ("show CORE-GET-01", "did you mean `CORE-GET-001`?"),
        ("show A nowhere", "no such file"),
    ],
)
def test_finding_nothing_is_an_error(acts, write_corpus, tmp_path, arguments, message):
    write_corpus(tmp_path / "a.acts.json")
    result = acts(*arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_show_gives_one_binding_in_full(acts, corpus):
    shown = acts("show", "c", "--transport", "rest").stdout
    assert "POST /tasks/x:cancel" in shown
    assert "grpcurl" not in shown
    assert "grpcurl" in acts("show", "C").stdout


def test_the_terminal_gets_no_escape_from_a_corpus(acts, hostile_corpus, hostile_text):
    for arguments in (["list"], ["show", "--", hostile_text]):
        output = acts(*arguments, hostile_corpus).stdout
        assert "\ufffd[31m" in output
        assert "\x1b" not in output


@pytest.fixture
def send(acts, write_corpus, tmp_path):
    """Run a step's curl line against a server of our own, and give what arrived."""
    if not (shutil.which("curl") and shutil.which("bash")):
        pytest.skip("needs curl and bash")
    arrived = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            arrived.append((self.path, dict(self.headers), body.decode()))
            self.send_response(204)
            self.end_headers()

    def run(step, binding):
        write_corpus(tmp_path / "a.acts.json", {"transport": [binding], "steps": [step]})
        entry = json.loads(acts("show", "CORE-GET-001", "--format", "json").stdout)["tests"][0]
        command = entry["steps"][0]["requests"][0]["command"]
        if command is None:
            return None
        assert "\n" not in command
        with HTTPServer(("127.0.0.1", 0), Recorder) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}"
            environment = {"PATH": os.environ["PATH"], "A2A_URL": url}
            subprocess.run(["bash", "-c", command], env=environment, check=True, timeout=20)
        assert not (tmp_path / "owned").exists()
        return arrived.pop()

    return run


@pytest.mark.parametrize("binding", ["jsonrpc", "rest"])
def test_curl_sends_an_operation_as_written(send, hostile_text, binding):
    message = {"role": "ROLE_USER", "parts": [{"text": hostile_text}]}
    step = {"id": "s", "operation": "send_message", "params": {"message": message}}
    path, headers, body = send(step, binding)
    params = json.loads(body)["params"] if binding == "jsonrpc" else json.loads(body)
    assert params["message"].pop("messageId")
    assert params == {"message": message}
    assert (path, headers["A2A-Version"]) == (
        {"jsonrpc": "/", "rest": "/message:send"}[binding],
        "1.0",
    )


def test_curl_fills_in_the_version(send):
    raw = {"method": "POST", "path": "/?v={{specVersion}}&task={{get.id}}"}
    assert send({"id": "s", "raw": raw}, "rest")[0] == "/?v=1.0&task={{get.id}}"


def test_curl_sends_a_raw_step_as_written(send, hostile_text):
    headers = {"X-Odd": "$(touch owned)'", "X-Empty": ""}
    for text in (hostile_text, "@a.acts.json"):
        raw = {
            "method": "POST",
            "path": "@x/[1-2]/../`touch`",
            "headers": headers,
            "body_raw": text,
        }
        path, arrived, body = send({"id": "s", "raw": raw}, "rest")
        assert (path, body) == ("/@x/[1-2]/../`touch`", text)
        assert headers.items() <= arrived.items()
        assert {"A2A-Version", "Content-Type"}.isdisjoint(arrived)


@pytest.mark.parametrize(
    "odd",
    [{"headers": {"@a.acts.json": ""}}, {"headers": {"X": "a\r\nY: b"}}, {"path": "file:///x"}],
)
def test_what_curl_would_obey_gets_no_command(send, odd):
    raw = {"method": "POST", "path": "/", **odd}
    assert send({"id": "s", "raw": raw}, "rest") is None


def test_with_no_path_a_mirror_is_not_listed_beside_its_source(acts):
    for folder in ("own", "acts-mirror"):
        write(f"{folder}/a.acts.yaml", document("operation: list_tasks"))
    write("acts-mirror/provenance.json", "{}")
    assert acts("list").stdout.count("CORE-TEST-501") == 1


def shown_steps(acts, *arguments):
    return json.loads(acts("show", "--format", "json", *arguments).stdout)["tests"][0]["steps"]


def test_a_request_has_the_version_of_a_run_and_only_bindings_that_can_run(acts, write_corpus):
    steps = [{"id": "a", "operation": "list_tasks"}, {"id": "b", "operation": "get_agent_card"}]
    steps.append({"id": "c", "raw": {"method": "GET", "path": "/"}})
    write_corpus(Path("a.acts.json"), {"min_spec_version": "0.3", "steps": steps})
    listing, card, raw = (step["requests"] for step in shown_steps(acts, "CORE-GET-001"))
    assert [request["binding"] for request in listing] == ["jsonrpc", "rest"]
    assert "A2A-Version: 1.0" in listing[0]["wire"]
    assert [each[0]["takes_credentials"] for each in (listing, card, raw)] == [True, False, False]


@pytest.mark.parametrize(
    ("version", "applies"), [("1.0", "A2A 1.0 or earlier"), ("1.1", "any version of A2A")]
)
def test_a_files_version_bounds_its_tests(acts, write_corpus, version, applies):
    write_corpus(Path("a.acts.json"), spec_version=version)
    assert f"On any binding, at {applies}" in acts("show", "CORE-GET-001").stdout


def test_a_test_for_the_next_version_cites_it(acts, write_corpus):
    test = {"min_spec_version": "1.1", "spec_ref": "specification.md#3112-send-live-message"}
    write_corpus(Path("a.acts.json"), test, spec_version="1.1")
    shown = acts("show", "CORE-GET-001").stdout
    assert "A2A 1.1 (draft), section 3.1.12" in shown
    assert "A2A-Version: 1.1" in shown


@pytest.mark.parametrize(
    ("keys", "is_altered", "is_read"),
    [
        ("params: {taskId: t, message: {role: ROLE_USER, parts: [{text: a}]}}", True, True),
        ("params: 7", True, True),
        ("expect: 7", False, False),
        ("expect_error: {error_type: Nonsense}", False, False),
        ("assertions: [{source: '{{step.response}}', path: 'a[', match: 1}]", False, False),
    ],
)
def test_a_broken_step_says_where_it_is_not_as_written(acts, keys, is_altered, is_read):
    write("a.acts.yaml", document(f"operation: send_message\n{keys}"))
    (step,) = shown_steps(acts, "CORE-TEST-501")
    assert step["caveats"]
    assert {request["is_altered"] for request in step["requests"]} == {is_altered}
    assert ("cannot be read" not in step["expects"][-1]["text"]) == is_read
    assert ("succeeds" in str(step["expects"])) == is_read


def test_checks_that_streams_share_are_said_to_be_on_each(acts):
    streams = "{min_count: 1, streams: [{description: one}, {disconnect_after: 1}]}"
    write("a.acts.yaml", document(f"operation: subscribe_to_task\nexpect_stream: {streams}"))
    expects = shown_steps(acts, "CORE-TEST-501")[0]["expects"]
    assert [(clause["text"], len(clause["parts"])) for clause in expects] == [
        ("the same request opens stream 1 (one) and stream 2, all at once", 0),
        ("on each stream:", 1),
        ("on stream 2:", 1),
    ]


def test_a_steps_english_needs_no_site_builder():
    script = "import sys, acts_tool.publish.catalogue.english\n"
    script += "print({'mkdocs', 'jinja2'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("command", [["list"], ["coverage"], ["catalogue", "--out", "site"]])
def test_a_report_is_no_corpus(acts, root, command):
    done = acts(*command, root / "tests" / "release" / "testdata" / "report.json")
    assert done.exit_code == 2 and "it holds an ACTS report" in done.stderr


@pytest.mark.parametrize(
    ("operation", "timing"),
    [("subscribe_to_task", "wait for the first event"), ("get_task", "once the request is sent")],
)
def test_a_background_step_says_how_long_the_runner_waits(acts, operation, timing):
    write("a.acts.yaml", document(f"operation: {operation}\nbackground: true"))
    assert timing in shown_steps(acts, "CORE-TEST-501")[0]["timing"][0]["text"]


def test_a_kind_of_event_has_the_wires_spelling(acts):
    event = "{status_update: {taskId: t}}"
    keys = f"expect_stream: {{events: [{event}], final_event: {event}}}"
    write("a.acts.yaml", document(f"operation: subscribe_to_task\n{keys}"))
    expects = str(shown_steps(acts, "CORE-TEST-501")[0]["expects"])
    assert expects.count("statusUpdate.taskId") == 2 and "status_update" not in expects


def test_a_test_for_grpc_alone_speaks_of_grpc(acts, write_corpus):
    steps = [
        {"id": "a", "operation": "list_tasks", "expect": {"status": 200}},
        {"id": "b", "operation": "get_task", "expect_error": {"error_type": "TaskNotFoundError"}},
        {"id": "c", "operation": "get_agent_card", "expect": {"status": 200}},
    ]
    write_corpus(Path("a.acts.json"), {"transport": ["grpc"], "steps": steps})
    assert [step["expects"][0]["text"] for step in shown_steps(acts, "CORE-GET-001")] == [
        "the gRPC status is `OK`",
        "the call fails with `TaskNotFoundError` (gRPC NOT_FOUND)",
        "the HTTP status is `200`",
    ]


def test_what_a_test_checks_stands_apart_from_what_its_tags_claim(acts, build, write_corpus):
    tags = ["req:cancel.unknown-task-not-found", f"req:{UNDECIDED}"]
    corpus = write_corpus(Path("a.acts.json"), {"tags": tags})
    shown = acts("show", "CORE-GET-001").stdout
    checks, claims = shown.partition("\nChecks")[2].partition("\nApplies")[0].split("Only claims")
    assert "get.unknown-task-not-found" in checks and "cancel." not in checks
    assert UNDECIDED in claims and "Not checked    cancel.unknown-task-not-found" in claims
    rows = (build(corpus) / "coverage.html").read_text().split('<tr id="')
    rows = {row.partition('"')[0]: row for row in rows}
    assert "#CORE-GET-001" in rows["get.unknown-task-not-found"]
    assert "Only claimed by a tag" in rows[UNDECIDED]
    assert "Tagged, but not checked" in rows["cancel.unknown-task-not-found"]


def test_a_capability_may_be_asked_for_as_true(acts, write_corpus):
    declared = {"id": "A", "preconditions": {"capabilities": {"streaming": True}}}
    lacking = {"id": "B", "preconditions": {"capabilities": {"streaming": False}}}
    write_corpus(Path("a.acts.json"), declared, lacking)
    listed = acts("list", "--capability", "streaming=true").stdout
    assert [line[0] for line in listed.splitlines()] == ["A"]


def test_a_requirement_of_the_draft_is_marked(acts, build, write_corpus):
    name = next(name for name in every_requirement() if name not in requirements())
    test = {"min_spec_version": "1.1", "tags": [f"req:{name}"]}
    site = build(write_corpus(Path("a.acts.json"), test, spec_version="1.1"))
    assert f"{name} (draft): " in acts("show", "CORE-GET-001").stdout
    for page in ("coverage.html", "suites/tasks.html"):
        assert all(text in (site / page).read_text() for text in (name, "1.1 draft</span>"))


def test_a_link_to_behaviours_outside_the_corpus_is_not_followed(acts, write_corpus):
    command = "show", "A", "c", "--format", "json"
    write_corpus(Path("c/a.acts.json"), {"id": "A", "requires_behaviors": ["tck-own"]})
    without = acts(*command).stdout
    declared = 'acts_version: "1.0"\nbehaviors: [{prefix: tck-own, description: D}]\n'
    behaviors = Path("c/sut-behaviors.yaml")
    behaviors.symlink_to(write("outside.yaml", declared).absolute())
    assert acts(*command).stdout == without
    behaviors.unlink()
    behaviors.write_text(declared)
    assert acts(*command).stdout != without
