"""A run shows only what it made, leaves nothing open, and fails an agent only for its faults."""

import json
import signal
import subprocess
import sys
import threading
import time
from uuid import uuid4

import pytest

from tests.samples import document, write

GET = {"operation": "get_task", "params": {"id": "t"}}
MESSAGE = {"role": "ROLE_USER", "parts": [{"text": "Hello"}]}
SEND = {"operation": "send_message", "params": {"message": MESSAGE}, "capture": {"id": "task.id"}}
SCRIPTED = {"requires_behaviors": ["tck-complete-task"]}
THEIRS = {
    "id": "cust-0",
    "status": {"state": "SECRET-STATE"},
    "history": [{"messageId": "z", "role": "ROLE_USER", "parts": [{"text": "SECRET-TEXT"}]}],
    "metadata": {"SECRET-KEY": 987654321},
}


def task(state, name="mine"):
    return {"id": name, "contextId": "c", "status": {"state": f"TASK_STATE_{state}"}}


def raw_get(path, **expect):
    return {"raw": {"method": "GET", "path": path, "headers": {"A2A-Version": "1.0"}}, **expect}


def crowded(request):
    if request.body:
        request.send({"task": task("COMPLETED")})
    elif request.path.startswith("/rest/tasks/"):
        request.send(THEIRS)
    else:
        request.send({"tasks": [THEIRS, task("COMPLETED"), "SECRET-ENTRY"]})


def listing(body=None, **keys):
    return {"operation": "list_tasks", **({"expect": {"body": body}} if body else {}), **keys}


@pytest.mark.parametrize(
    "steps",
    [
        [listing({"tasks": {"count": 0}})],
        [listing({"tasks": [{"history": [{"parts": [{"text": "x"}]}]}]})],
        [listing({"tasks": [{"metadata": {"absent": True}}]})],
        [listing(expect_error={})],
        [raw_get("/tasks", expect={"body": {"tasks": {"count": 0}}})],
        [{**GET, "params": {"id": "guessed"}, "expect_error": {}}],
        [
            listing(capture={"id": "tasks[0].id", "text": "tasks[0].history[0].parts[0].text"}),
            {**GET, "params": {"id": "{{s2.id}}"}, "expect": {"body": {"id": "{{s2.text}}"}}},
        ],
        [listing(), {**GET, "expect": {"body": {"metadata": "{{s2.response}}"}}}],
        [listing(capture={"m": "tasks[0].metadata"}), listing({"pageSize": "{{s2.m}}"})],
        [listing(assertions=[{"source": "{{s2.response}}", "match": {"tasks": {"count": 0}}}])],
    ],
)
def test_the_tasks_of_others_are_never_shown(mock, attempt, tmp_path, steps):
    done = attempt(mock(crowded), [SEND, *steps], "-v")
    assert done.result == "fail" and '"mine"' in done.output
    for text in (done.output, *((tmp_path / name).read_text() for name in ("r.json", "r.xml"))):
        assert not any(secret in text for secret in ("SECRET", "cust-0", "987654321")), text


@pytest.mark.parametrize("step", [listing(), raw_get("/tasks", expect={"body": {"pageSize": 1}})])
def test_a_listing_that_is_not_json_is_never_shown(mock, attempt, step):
    body = json.dumps({"tasks": [THEIRS | {"score": float("nan")}]}).encode()
    done = attempt(mock(lambda r: r.send(body)), [step], "-v")
    assert done.result == "fail" and "SECRET" not in done.output + str(done.report)


def test_the_details_of_an_error_are_not_hidden(mock, attempt):
    error = {"code": 404, "details": [{"metadata": {"taskId": "t"}}]}
    done = attempt(mock(lambda r: r.send({"error": error}, 404)), [GET])
    assert done.result == "fail" and "hidden" not in done.output


def canceled(agent):
    return [request.path for request in agent.requests if request.path.endswith(":cancel")]


@pytest.mark.parametrize(("state", "count"), [("INPUT_REQUIRED", 1), ("COMPLETED", 0)])
def test_only_its_own_open_tasks_are_canceled(mock, attempt, state, count):
    agent = mock(lambda r: r.send({"task": task(state)} if r.body else task("WORKING", "t")))
    assert attempt(agent, [SEND, GET]).result == "pass"
    assert canceled(agent) == ["/rest/tasks/mine:cancel"] * count


def test_a_task_that_cannot_be_canceled_is_named(mock, attempt):
    agent = mock(lambda r: r.send({"task": task("WORKING")}, 500 if "cancel" in r.path else 200))
    assert "Could not cancel 1 task of this run, such as `mine`" in attempt(agent, [SEND]).output


@pytest.mark.parametrize(("state", "is_named"), [("WORKING", True), ("COMPLETED", False)])
@pytest.mark.parametrize("reason", ["TASK_NOT_CANCELABLE", "UNSUPPORTED_OPERATION"])
def test_the_state_tells_what_a_refused_cancel_left(mock, attempt, reason, state, is_named):
    details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason}]

    def answer(request):
        if request.path.endswith(":cancel"):
            request.send({"error": {"code": 400, "details": details}}, 400)
        else:
            request.send({"task": task("WORKING")} if request.body else task(state))

    assert ("Could not cancel" in attempt(mock(answer), [SEND]).output) == is_named


@pytest.mark.parametrize(
    ("named", "given", "is_ours"),
    [("{{$uuid}}", None, True), ("theirs", "new", True), ("theirs", None, False)],
)
def test_a_message_that_names_a_task_may_start_one(mock, attempt, named, given, is_ours):
    def answer(request):
        name = json.loads(request.body or "{}").get("message", {}).get("taskId")
        request.send({"task": task("WORKING", given or name)})

    agent, params = mock(answer), {"message": {**MESSAGE, "taskId": named}}
    done = attempt(agent, [{"operation": "send_message", "params": params, "expect_error": {}}])
    assert done.result == "fail"
    assert (len(canceled(agent)) == 1, "hidden" not in done.output) == (is_ours, is_ours)


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_cancels_a_task_whose_reply_is_under_way(acts, mock, stop, exit_code):
    has_message = threading.Event()

    def answer(request):
        if request.path.endswith("message:send"):
            has_message.set()
            time.sleep(0.5)
        request.send({"task": task("WORKING")})

    agent = mock(answer)
    path = write(
        "t.acts.yaml", document(f"operation: send_message\nparams: {json.dumps(SEND['params'])}")
    )
    command = [
        sys.executable,
        "-m",
        "acts_tool",
        "run",
        path,
        "--url",
        agent.url,
        "--transport",
        "rest",
    ]
    heeds = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores it)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeds) as run:
        assert has_message.wait(60)
        run.send_signal(stop)
        assert (run.communicate(timeout=60)[1], run.returncode) == ("Interrupted.\n", exit_code)
    assert canceled(agent) == ["/rest/tasks/mine:cancel"]


def test_one_hiccup_does_not_make_an_agent_scripted(mock, attempt, monkeypatch):
    monkeypatch.setattr("acts_tool.live.run.remote._PAUSES_SECONDS", (0.01, 0.01))
    agent = mock(lambda r: r.send({"task": task("COMPLETED")}, 200 if agent.requests[1:] else 503))
    assert attempt(agent, [GET], **SCRIPTED).result == "skip" and len(agent.requests) == 4


def test_an_unanswered_probe_is_no_yes(mock, attempt):
    agent = mock(lambda r: r.hang())
    done = attempt(agent, [GET], "--timeout", 0.3, **SCRIPTED)
    assert (done.result, done.exit_code, len(agent.requests)) == ("error", 2, 1)
    assert "cannot tell" in done.why and "--timeout" in done.why
    assert "1 message got no reply" in done.output


@pytest.mark.parametrize("status", [401, 403, 500])
@pytest.mark.parametrize("expect", [{"expect": {"status": 404}}, {"expect_error": {}}])
def test_a_raw_step_that_is_turned_away_neither_fails_nor_passes(mock, attempt, status, expect):
    def answer(request):
        code = 404 if request.headers["Authorization"] else status
        request.send({"error": {"code": code}}, code)

    done = attempt(mock(answer), [raw_get("/tasks/x", **expect)], "--token", "hush")
    assert done.result == "skip" and "no credentials" in done.why


@pytest.mark.parametrize(("status", "result"), [(401, "pass"), (403, "fail"), (200, "fail")])
def test_a_raw_step_may_be_about_the_refusal(mock, attempt, status, result):
    step = raw_get("/tasks/x", expect={"status": 401})
    assert attempt(mock(lambda r: r.send({}, status)), [step], "--token", "hush").result == result


@pytest.mark.parametrize(("listing_status", "result"), [(403, "error"), (200, "fail")])
def test_a_token_that_may_do_nothing_fails_no_agent(mock, attempt, listing_status, result):
    agent = mock(lambda r: r.send({}, 403 if r.path == "/rest/tasks/t" else listing_status))
    step = {**GET, "expect_error": {"error_type": "TaskNotFoundError"}}
    done = attempt(agent, [step], "--token", "hush")
    assert (done.result, "credentials" in done.why) == (result, result == "error")


@pytest.mark.parametrize(("is_scoped", "result"), [(True, "skip"), (False, "fail")])
def test_a_task_may_be_hidden_from_a_raw_step(mock, attempt, is_scoped, result):
    def answer(request):
        is_found = request.body or (is_scoped and request.headers["Authorization"])
        request.send({"task": task("COMPLETED")}, 200 if is_found else 404)

    steps = [SEND, raw_get("/tasks/{{s1.id}}", expect={"status": 200})]
    assert attempt(mock(answer), steps, "--token", "hush").result == result


@pytest.mark.parametrize(("status", "result"), [(200, "skip"), (307, "pass")])
def test_a_redirect_fails_no_raw_step(mock, attempt, status, result):
    agent = mock(lambda r: r.send(b"", 307, Location=f"{r.path}/"))
    assert attempt(agent, [raw_get("/tasks", expect={"status": status})]).result == result


def test_a_short_header_is_masked_only_after_its_name(mock, attempt):
    done = attempt(mock(lambda r: r.send({}, 400)), [GET], "--header", "X-Env: a")
    assert "the agent answered with an error" in done.output and "> x-env: ***" in done.output


def test_an_extension_is_no_credential(mock, attempt):
    agent, elsewhere = mock(), mock(lambda r: r.send({}, 401))
    agent.card["supportedInterfaces"] = elsewhere.card["supportedInterfaces"]
    done = attempt(agent, [GET], "--header", "A2A-Extensions: urn:example:one")
    assert "asks for credentials" in done.why and "a2a-extensions: urn:example:one" in done.output


@pytest.mark.parametrize("step", [GET, {**GET, "expect_error": {}}])
def test_a_gateway_that_is_down_gives_no_verdict(mock, attempt, step):
    done = attempt(mock(lambda r: r.send({"error": {"code": 502}}, 502)), [step])
    assert done.result == "error" and "busy or down" in done.why


def test_a_test_may_expect_a_rate_limit(mock, attempt):
    agent = mock(lambda r: r.send({}, 429))
    assert attempt(agent, [{**GET, "expect": {"status": 429}}]).result == "pass"
    assert len(agent.requests) == 1


@pytest.mark.parametrize(("state", "result"), [("WORKING", "error"), ("COMPLETED", "fail")])
def test_a_stream_fails_our_clock_only_once_its_task_has_ended(mock, attempt, state, result):
    agent = mock(lambda r: (r.stream([{"task": task(state)}]), r.hang()))
    step = {"operation": "subscribe_to_task", "params": {"id": "mine"}}
    assert attempt(agent, [step], "--timeout", 1.5).result == result


@pytest.mark.parametrize(("seconds", "result"), [(0, "fail"), (0.4, "error")])
def test_a_slow_agent_does_not_fail_a_short_wait(mock, attempt, monkeypatch, seconds, result):
    monkeypatch.setattr("acts_tool.live.run.skips._SLOW_SECONDS", 0.4)

    def answer(request):
        time.sleep(seconds if b"tck-complete-task" in request.body else 0)
        state = "FAILED" if b"failure" in request.body else "COMPLETED"
        request.send({"task": task(state)} if request.body else task("WORKING"))

    until = {"until": "status.state == TASK_STATE_COMPLETED", "max_attempts": 2, "delay_ms": 10}
    assert attempt(mock(answer), [{**GET, "repeat": until}], **SCRIPTED).result == result


@pytest.mark.parametrize(("refused", "result"), [({1}, "fail"), ({1, 3}, "error")])
def test_a_failure_after_a_pause_is_tried_again(mock, attempt, refused, result):
    agent = mock(
        lambda r: r.send({}, 429 if len(agent.requests) in refused else 404, **{"Retry-After": "0"})
    )
    assert attempt(agent, [GET]).result == result and len(agent.requests) == 2 + len(refused)


def test_one_fault_in_several_wordings_is_told_once(acts, mock, tmp_path):
    send = {"id": "s", "operation": "send_message", "params": {"message": {**MESSAGE, "parts": []}}}
    wordings = {"rest": {"expect": {"status": 400}}, "jsonrpc": {"expect_error": {}}}
    tests = [
        {"id": f"CORE-TRY-00{n}", "name": "Try", "level": "must", "transport": [binding]}
        | {"steps": [send | wording]}
        for n, (binding, wording) in enumerate(wordings.items())
    ]
    suites = [{"id": "try", "name": "Try", "tests": tests}]
    write(
        "t.acts.json", json.dumps({"acts_version": "1.0", "spec_version": "1.0", "suites": suites})
    )
    reply = {"task": task("COMPLETED", str(uuid4()))}
    done = acts(
        "run", "t.acts.json", "--url", mock(lambda r: r.send(reply | {"result": reply})).url
    )
    assert "The 2 failures have 1 cause." in done.stdout


def test_the_corpus_of_the_settings_is_run(acts, mock, tmp_path):
    (tmp_path / "mine").mkdir()
    write("mine/t.acts.yaml", document("operation: list_tasks"))
    write("acts-tool.toml", 'corpus = "mine"')
    assert "1 test: 1 passed" in acts("run", "--url", mock().url).stdout
    write("acts-tool.toml", 'corpus = "gone"')
    assert "correct the setting" in acts("run", "--url", mock().url).stderr


def test_the_corpus_of_the_settings_brings_its_behaviours(acts, mock, tmp_path):
    (tmp_path / "mine").mkdir()
    test = {"id": "CORE-TRY-001", "name": "Try", "level": "must", "steps": [{"id": "s", **GET}]}
    suites = [{"id": "try", "name": "Try", "tests": [test | SCRIPTED]}]
    head = {"acts_version": "1.0", "spec_version": "1.0"}
    write("mine/t.acts.json", json.dumps(head | {"suites": suites}))
    behaviors = [{"prefix": "tck-cancel", "description": "x"}]
    write("mine/sut-behaviors.json", json.dumps({"acts_version": "1.0", "behaviors": behaviors}))
    write("acts-tool.toml", 'corpus = "mine"')
    done = acts("run", "--url", mock().url, "--assume-scripted")
    assert "does not declare the behaviour" in done.stdout


def test_an_empty_environment_is_not_the_reference_agent(acts):
    assert acts("run", "--env", "", "--id", "CORE-GET-502").exit_code == 2
