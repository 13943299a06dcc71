"""`acts-tool list` and `show`, and the curl lines in a real shell."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.samples import document, write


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
