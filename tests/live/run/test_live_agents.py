"""What a run offers for somebody's own agent: scripts, known failures, causes and outputs."""

import json
import socket
from urllib.request import urlopen
from uuid import uuid4
from xml.etree import ElementTree

import pytest

from tests.samples import document, write

GET = {"operation": "get_task", "params": {"id": "t"}}
SCRIPTED = {"requires_behaviors": ["tck-complete-task"]}
HOOKED = {
    "runner_requirements": ["webhook_endpoint"],
    "preconditions": {"capabilities": {"pushNotifications": True}},
}
HOOK = [
    {"operation": "create_push_config", "params": {"taskId": "t", "url": "{{webhookUrl}}"}},
    {"expect_webhook": {"task_id": "t"}},
]


def task(state):
    return {"task": {"id": str(uuid4()), "status": {"state": f"TASK_STATE_{state}"}}}


def hello(request):
    request.send({"message": {"messageId": str(uuid4()), "parts": [{"text": "Hello"}]}})


@pytest.mark.parametrize(
    ("script", "result"),
    [
        (hello, "skip"),
        (lambda r: r.send(task("COMPLETED")), "skip"),
        (lambda r: r.send(task("FAILED")), "skip"),
        (lambda r: r.send(task("SUBMITTED")), "skip"),
        (lambda r: r.send(task("FAILED" if b"failure" in r.body else "WORKING")), "pass"),
        (lambda r: r.send({}, 400 if r.body else 200), "error"),
    ],
)
def test_only_an_agent_that_shows_no_script_is_spared(mock, attempt, script, result):
    done = attempt(mock(script), [GET], **SCRIPTED)
    assert done.result == result
    assert done.output.startswith("This agent is not scripted") == (result == "skip")


def test_the_question_can_be_left_out(mock, attempt):
    agent = mock(hello)
    assert attempt(agent, [GET], "--assume-scripted", **SCRIPTED).result == "pass"
    assert attempt(agent, [GET]).result == "pass"
    assert len(agent.requests) == 2


def test_the_receipt_says_that_the_agent_is_not_scripted(acts, attempt, mock):
    attempt(mock(hello), [GET], **SCRIPTED)
    receipt = acts("receipt", "r.json", "--corpus", "t.acts.json", "--build", "b")
    assert "is not scripted" in receipt.stdout


def test_failures_with_one_cause_are_told_once(acts, mock):
    agent = mock(lambda r: r.send({"error": {"code": -32603, "message": str(uuid4())}}))
    other = (
        "      - {id: CORE-TEST-502, name: B, level: may, steps: [{id: s, operation: list_tasks}]}"
    )
    path = write("t.acts.yaml", document("operation: get_task\nparams: {id: t}") + other)
    done = acts("run", path, "--url", agent.url, "--transport", "jsonrpc")
    assert done.stdout.count("the agent answered with an error") == 1
    assert "likewise: CORE-TEST-502" in done.stdout


@pytest.mark.parametrize(
    ("status", "entry", "code", "text"),
    [
        (500, "", 0, "KNOWN Not yet"),
        (200, "", 1, "take it out of known.yaml"),
        (500, ", transport: [grpc]", 1, "FAIL"),
    ],
)
def test_a_known_failure_must_go_on_failing(mock, attempt, tmp_path, status, entry, code, text):
    known = f"format: 1\nfailures: [{{reason: Not yet, tests: [CORE-TRY-001, GONE-001]{entry}}}]"
    (tmp_path / "known.yaml").write_text(known)
    done = attempt(mock(lambda r: r.send({}, status)), [GET], "--known-failures", "known.yaml")
    assert done.exit_code == code and text in done.output and "`GONE-001`" in done.output


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("format: 2", "has format 2"),
        ("failures: []", "`format: 1`"),
        ("format: 1\nfailures: [{tests: [A]}]", "`reason`"),
        ("format: 1\nfailures: [{tests: [A], reason: x, transports: []}]", "`transport`?"),
        ("format: 1\nfailures: [{tests: [A], reason: x, transport: [GRPC]}]", "`grpc`?"),
    ],
)
def test_a_bad_list_of_known_failures_is_refused(acts, tmp_path, content, text):
    (tmp_path / "known.yaml").write_text(content)
    done = acts(
        "run",
        write("t.acts.yaml", document("operation: list_tasks")),
        "--known-failures",
        "known.yaml",
    )
    assert done.exit_code == 2 and text in done.stderr


def test_standard_output_holds_one_document(acts, mock, tmp_path):
    path = write("t.acts.yaml", document("operation: list_tasks"))

    def out(*options):
        return acts("run", path, "--url", mock().url, *options).stdout

    assert json.loads(out("--report", "-", "--transport", "rest"))["transport"] == "rest"
    both = json.loads(out("--format", "json"))
    assert [report["transport"] for report in both["reports"]] == ["jsonrpc", "rest"]
    assert ElementTree.fromstring(out("--junit", "-")).tag == "testsuites"
    assert not (tmp_path / "-").exists()


def test_no_text_starts_a_line_of_its_own(acts, mock, attempt, tmp_path):
    text = "\n::error::INJECTED"
    echo = mock(lambda r: r.send(text.encode(), 500))
    outputs = [attempt(echo, [{**GET, "params": {"id": text}}], name=text).output]
    file = tmp_path / "t.acts.json"
    file.write_text(
        json.dumps({**json.loads(file.read_text()), "variables": {"v": f"{{{{*{text}"}})
    )
    for output in (*outputs, acts("run", file).output):
        assert "INJECTED" in output
        assert not any(line.lstrip().startswith("::") for line in output.splitlines())


def test_the_receiver_takes_an_address_and_a_public_url(mock, attempt):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def tunnel(request):
        path = json.loads(request.body)["url"].removeprefix("https://hooks.invalid/in")
        urlopen(f"http://127.0.0.1:{port}{path}", b'{"task": {"id": "t"}}').close()
        request.send({})

    options = ["--webhook-listen", port, "--webhook-url", "https://hooks.invalid/in"]
    assert attempt(mock(tunnel), HOOK, *options, **HOOKED).result == "pass"


def refusal(reason):
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason}
    return lambda r: r.send({"error": {"code": 400, "message": "no", "details": [info]}}, 400)


@pytest.mark.parametrize(
    ("reason", "result"), [("INVALID_PARAMS", "skip"), ("TASK_NOT_FOUND", "fail")]
)
def test_an_agent_may_refuse_a_webhook_on_loopback(mock, attempt, reason, result):
    done = attempt(mock(refusal(reason)), HOOK, **HOOKED)
    assert done.result == result and ("--webhook-url" in done.why) == (result == "skip")


@pytest.mark.parametrize(
    ("path", "status", "result"),
    [("/tasks", 200, "pass"), ("/tasks", 404, "skip"), ("/acme/tasks", 404, "fail")],
)
def test_a_raw_request_cannot_fail_for_want_of_a_tenant(mock, attempt, path, status, result):
    agent = mock(lambda r: r.send({}, status))
    agent.card["supportedInterfaces"][1]["tenant"] = "acme"
    raw = {"method": "GET", "path": path, "headers": {"A2A-Version": "1.0"}}
    assert attempt(agent, [{"raw": raw, "expect": {"status": 200}}]).result == result
    assert agent.requests[0].path == f"/rest{path}"


@pytest.mark.parametrize(
    ("is_required", "options", "result"),
    [
        (True, [], "skip"),
        (False, [], "fail"),
        (True, ["--header", "A2A-Extensions: urn:x"], "fail"),
    ],
)
def test_an_agent_may_require_an_extension(mock, attempt, is_required, options, result):
    agent = mock(refusal("EXTENSION_SUPPORT_REQUIRED"))
    agent.card["capabilities"]["extensions"] = [{"uri": "urn:x", "required": is_required}]
    assert attempt(agent, [GET], *options).result == result


def test_a_broken_rule_is_shown_and_changes_no_result(mock, attempt):
    def forgets(request):
        started = task("COMPLETED")
        started["task"] |= {"id": "t", "contextId": "c"}
        request.send(started if request.body else {**started["task"], "contextId": "another"})

    message = {"role": "ROLE_USER", "parts": [{"text": "Hello"}]}
    send = {"operation": "send_message", "params": {"message": message}}
    steps = [{**send, "capture": {"id": "task.id"}}, {**GET, "params": {"id": "{{s1.id}}"}}]
    done = attempt(mock(forgets), steps)
    [rule] = [rule for rule in done.entry["broken_rules"] if '"another"' in rule["message"]]
    assert (done.result, done.exit_code, rule["step_id"]) == ("pass", 0, "s2")
    assert f"RULE  {rule['requirement']} (A2A" in done.output


def test_the_envelope_of_a_null_result_is_not_judged_as_a_task(mock, attempt):
    def answer(request):
        request.send({"jsonrpc": "2.0", "id": json.loads(request.body)["id"], "result": None})

    done = attempt(mock(answer), [GET], transport="jsonrpc")
    assert done.result == "fail" and "not a JSON object" in done.output
    broken = [rule["requirement"] for rule in done.entry["broken_rules"]]
    assert broken == ["get.unknown-task-not-found"]
