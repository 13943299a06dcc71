import asyncio
import itertools
import json
import signal
import socket
import subprocess
import sys
import threading
import time
from unittest.mock import patch
from xml.etree import ElementTree

import pytest

from acts_tool.live.agent import VARIANTS, serve
from acts_tool.live.check.agent import check_agent
from acts_tool.live.client.access import Access
from tests.live.check.agents import Hello, chunk, task, update
from tests.live.check.samples import INTERFACE

SAID = {"messageId": "m", "contextId": "c", "role": "ROLE_AGENT", "parts": [{"text": "Hi"}]}


def failures(profile, transports=(), text="Hello", **kind):
    async def run():
        async with serve(profile, **kind) as agent:
            access = Access({"authorization": f"Bearer {agent.token}"}, ("127.0.0.1",))
            return await check_agent(agent.url, access, 30, text, transports)

    verdict = asyncio.run(run())
    assert verdict.incomplete is None
    return [row for row in verdict.as_json()["checks"] if row["result"] == "fail"]


@pytest.mark.parametrize("profile", ["full", "reduced", "auth"])
def test_the_reference_agent_passes_on_each_binding(profile):
    assert failures(profile) == []


@pytest.mark.parametrize("text", ["tck-input-required", "tck-message-response", "tck-task-failure"])
def test_any_outcome_of_a_message_is_lawful(text):
    assert failures("full", ("rest",), text) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "binding"), list(zip(VARIANTS, itertools.cycle(["jsonrpc", "rest", "grpc"])))
)
def test_no_lawful_variant_fails(variant, binding):
    assert failures(VARIANTS[variant].profiles[0], (binding,), variant=variant) == []


@pytest.mark.parametrize(
    ("profile", "fault", "name"),
    [
        ("full", "streaming-not-implemented", "stream"),
        ("full", "serves-any-version", "version"),
        ("auth", "lists-without-credentials", "access"),
    ],
)
def test_a_seeded_fault_fails_its_own_check(profile, fault, name):
    assert [row["name"] for row in failures(profile, ("jsonrpc",), fault=fault)] == [name]


def test_a_lawful_agent_gets_few_messages_and_only_its_own_tasks_are_touched(hello, check):
    agent = hello()
    agent.server.card["supportedInterfaces"][0]["tenant"] = "acme"
    done = check(agent, "--message", "Tides?")
    assert (done.exit_code, done.faults) == (0, [])
    assert json.loads(done.stdout)["messages_sent"] == 1
    calls = [(method, params) for method, params in agent.calls if hasattr(agent, method or "")]
    assert {params["tenant"] for _, params in calls} == {"acme"}
    assert {params["contextId"] for method, params in calls if method == "ListTasks"} == {"c"}
    assert calls[1][1]["message"]["parts"] == [{"text": "Tides?"}]


def test_an_agent_that_answers_with_a_message(hello, check):
    agent = hello()
    agent.SendMessage = lambda params: {"message": SAID}
    done = check(agent)
    assert (done.exit_code, done.faults) == (0, [])
    assert ("skip", "get", "the agent made no task") in done.rows


def test_a_refused_operation_has_its_name_in_a2a(hello, check):
    agent = hello()
    agent.ListTasks = lambda params: "UnsupportedOperationError"
    assert check(agent).faults[0][2].startswith("ListTasks was refused")


@pytest.mark.parametrize("method", ["GetTask", "ListTasks", "SubscribeToTask"])
def test_a_check_that_meets_a_fault_of_the_server_gives_no_verdict(hello, check, method):
    agent = hello(capabilities={"streaming": True})
    agent.task = task("INPUT_REQUIRED", "Which port?")
    agent.SendMessage = lambda params: {"message": SAID}
    agent.SendStreamingMessage = lambda params: [{"task": agent.task}]
    agent.SubscribeToTask = lambda params: (
        "UnsupportedOperationError" if agent.task == task("CANCELED") else [{"task": agent.task}]
    )
    assert check(agent).faults == []
    agent.task, serve_it = task("INPUT_REQUIRED", "Which port?"), getattr(agent, method)
    ended = task("CANCELED")
    setattr(agent, method, lambda one: serve_it(one) if agent.task == ended else "InternalError")
    done = check(agent)
    assert done.exit_code == 2 and "InternalError" in done.stderr


def test_a_stream_that_closes_after_an_artifact_of_an_unfinished_task(hello, check):
    agent = hello(capabilities={"streaming": True})
    agent.SendMessage = lambda params: {"message": SAID}
    agent.SendStreamingMessage = lambda params: [{"task": task("WORKING")}, chunk("Hi", False)]
    assert [row[:2] for row in check(agent).faults] == [("warn", "stream")]


def test_a_list_without_our_task_is_no_pass(hello, check):
    agent = hello()
    agent.ListTasks = lambda params: Hello.ListTasks(agent, params | {"contextId": "other"})
    assert [row[0] for row in check(agent).rows if row[1] == "list"] == ["warn"]


def test_a_result_with_another_id_than_its_request(hello, check):
    agent = hello()
    reply = {"jsonrpc": "2.0", "id": "other", "result": {"task": agent.task}}
    agent.SendMessage = lambda params: agent.request.send(reply)
    [failed] = [row for row in check(agent).checks if row["result"] == "fail"]
    assert (failed["name"], failed["requirement"]) == ("send", "jsonrpc.envelope")


def test_a_task_that_waits_is_canceled_afterwards(hello, check):
    agent = hello()
    agent.task = task("INPUT_REQUIRED", "Which port?")
    assert check(agent).faults == [] and agent.task == task("CANCELED")


def test_a_failed_task_is_a_warning_with_the_reason(hello, check):
    agent = hello()
    agent.task = task("FAILED", "No API key")
    done = check(agent)
    assert (done.exit_code, done.faults) == (
        0,
        [("warn", "send", 'the task is FAILED: "No API key"')],
    )


def test_an_agent_that_takes_only_json_gets_the_message_as_data(hello, check):
    agent = hello(defaultInputModes=["application/json"])
    agent.SendMessage = lambda params: (
        {"task": agent.task}
        if params["message"]["parts"][0].get("data") == {"port": 1}
        else "ContentTypeNotSupportedError"
    )
    assert check(agent, "--message", '{"port": 1}').faults == []


def test_a_slow_agent_is_asked_not_to_wait(hello, check):
    agent = hello()
    agent.task = task("WORKING")
    agent.SendMessage = lambda params: (
        {"task": agent.task} if "configuration" in params else agent.request.hang()
    )
    done = check(agent, "--timeout", 1.5)
    [(result, _, message)] = done.faults
    assert (done.exit_code, result) == (0, "warn") and "--timeout" in message


def test_each_fault_is_listed_once_with_its_requirement_and_exchange(hello, check, acts):
    agent = hello()
    agent.task = task("COMPLETED", history="none", kind="task")
    agent.task["status"]["timestamp"] = "yesterday"
    done = check(agent)
    failed = {row["path"]: row for row in done.checks if row["result"] == "fail"}
    assert done.exit_code == 1 and failed.keys() == {"task.history", "task.status.timestamp"}
    assert failed["task.history"]["also_in"] == ["get", "list"]
    assert [row[0] for row in done.faults if "`kind`" in row[2]] == ["warn"]
    text = acts("check", agent.url).stdout
    assert "time.iso-utc (A2A 5.6.1)" in text and '"method": "SendMessage"' in text
    assert "in UTC" in failed["task.status.timestamp"]["message"]


def test_a_value_that_breaks_a_must_is_not_listed_again_for_a_should(hello, check):
    agent = hello()
    agent.GetTask = lambda params: task("COMPLETED", history=[SAID])
    assert [row[:2] for row in check(agent).faults] == [("fail", "get")]


def test_a_request_that_only_shows_the_end_of_a_task_is_not_said_to_end_it(hello, check):
    agent = hello()
    agent.SendMessage = lambda params: {"task": task("INPUT_REQUIRED", "Which port?")}
    agent.CancelTask = lambda params: agent.task
    [(_, _, message)] = check(agent).faults
    assert message.startswith("an earlier GetTask shows that the task has ended")


def test_an_error_page_is_no_proper_refusal(hello, check):
    agent = hello()
    agent.server.script = lambda request: (
        request.send(b"Internal Server Error", 500)
        if b'"SendMessage", "params": {}' in request.body
        else agent.answer(request)
    )
    message = 'it answers a send without a message with status 500 ("Internal Server Error")'
    assert check(agent).faults == [("warn", "invalid-request", message)]


@pytest.mark.parametrize(
    ("result", "requirement"),
    [
        (task("COMPLETED"), "data.required-present"),
        ({"task": task("UNSPECIFIED")}, "data.required-present"),
        ({"task": task("DONE")}, "json.enum-names"),
        ({"task": task("COMPLETED", id="")}, "data.required-present"),
        ({"message": {**SAID, "task_id": "t"}}, "json.camel-case"),
        ({"message": {**SAID, "parts": [{"kind": "file", "file": {}}]}}, "data.required-present"),
        ("MethodNotFoundError", "card.interfaces-accurate"),
    ],
)
def test_a_reply_outside_the_model(hello, check, result, requirement):
    agent = hello()
    agent.SendMessage = lambda params: result
    done = check(agent)
    assert requirement in [row["requirement"] for row in done.checks if row["result"] == "fail"]


@pytest.mark.parametrize(("state", "code"), [("COMPLETED", 1), ("AUTH_REQUIRED", 0)])
def test_a_stream_may_stay_open_only_while_its_task_lives(hello, check, state, code):
    def events(params):
        yield {"task": agent.task}
        agent.request.hang()

    agent = hello(capabilities={"streaming": True})
    agent.SendMessage = lambda params: {"message": SAID}
    agent.task, agent.SendStreamingMessage = task(state, "Sign in"), events
    agent.SubscribeToTask = lambda params: (
        events(params)
        if agent.task == task("AUTH_REQUIRED", "Sign in")
        else "UnsupportedOperationError"
    )
    done = check(agent, "--timeout", 2)
    assert (done.exit_code, len(done.faults)) == (code, code)


def test_an_interface_that_is_not_there(hello, check):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        done = check(hello(supportedInterfaces=[INTERFACE | {"url": url}]))
    assert done.exit_code == 1 and [row[:2] for row in done.faults] == [("fail", "access")]


def test_a_card_that_leads_elsewhere_is_not_followed(hello, mock, check):
    other = mock(host="127.0.0.2")
    done = check(hello(supportedInterfaces=[INTERFACE | {"url": other.url}]))
    assert (done.exit_code, other.requests) == (2, []) and "--allow-host" in done.stdout


def test_a_hanging_or_flooding_agent_gets_no_verdict(hello, check):
    agent = hello()
    agent.SendMessage = lambda params: {"task": task("COMPLETED", "x" * 11_000_000)}
    done = check(agent)
    assert done.exit_code == 2 and "10 MB" in done.stdout
    agent.server.script = lambda request: request.hang()
    done = check(agent, "--timeout", 1)
    assert done.exit_code == 2 and "no verdict" in done.stderr


def test_a_hostile_agents_text_stays_text_and_holds_no_token(hello, acts):
    agent, token = hello(), "secret-" + "0123456789" * 20
    agent.task = task("FAILED", f"\x1b[2J\n::error::{token}", history=token, **{token: 1})
    for options in ([], ["--format", "json"]):
        output = acts("check", agent.url, "--token", token, *options).output
        assert "FAILED" in output and "secret-0" not in output and "\x1b" not in output
        assert not any(line.lstrip().startswith("::") for line in output.splitlines())


def test_card_sends_no_message(hello, acts):
    agent = hello()
    assert acts("card", agent.url).exit_code == 0 and not agent.calls


@pytest.mark.parametrize("error", ["ContentTypeNotSupportedError", "InternalError"])
def test_an_agent_may_refuse_a_message_before_it_looks_at_the_task(hello, check, error):
    agent = hello()
    usual = agent.result
    agent.result = lambda method, params, headers: (
        error if "message" in (params or ()) else usual(method, params, headers)
    )
    assert [row[:2] for row in check(agent).faults] == [("warn", "send")]


@pytest.mark.parametrize(("is_down", "results"), [(True, {"warn"}), (False, {"fail"})])
def test_an_internal_error_is_excused_only_if_every_request_gets_it(hello, check, is_down, results):
    def result(method, params, headers):
        agent.has_broken |= method == "CancelTask"
        if method == "CancelTask" or (agent.has_broken and is_down):
            return "InternalError"
        return usual(method, params, headers)

    agent = hello()
    usual, agent.result, agent.has_broken = agent.result, result, False
    assert {row[0] for row in check(agent).faults} == results


def test_bad_requests_reach_an_agent_behind_a_redirect_and_a_tenant(hello, check):
    agent = hello()
    agent.server.card["supportedInterfaces"][0]["tenant"] = "acme"
    agent.server.script = lambda request: (
        request.send(b"", 307, Location="/rpc/")
        if request.path == "/rpc"
        else agent.answer(request)
    )
    assert check(agent).faults == [] and ("NoSuchMethod", {"tenant": "acme"}) in agent.calls


def test_a_null_field_does_not_tell_the_kind_of_an_event(hello, check):
    def events(params):
        yield {"message": None, "task": task("WORKING")}
        time.sleep(0.2)
        yield {"message": None, "task": None} | update("COMPLETED")

    agent = hello(capabilities={"streaming": True})
    agent.SendMessage, agent.SendStreamingMessage = lambda params: {"message": SAID}, events
    agent.SubscribeToTask = lambda params: "UnsupportedOperationError"
    with patch("acts_tool.live.check.session.SECONDS_TO_CLOSE", 0.1):
        assert check(agent).faults == []


def test_a_subscription_may_be_served_only_on_get(mock, check, acts):
    def answer(request):
        if request.path.endswith(":subscribe") and request.command == "GET":
            return request.stream([{"task": task("WORKING")}, update("COMPLETED")])
        if request.path.endswith(":send"):
            return request.send({"task": task("INPUT_REQUIRED")})
        return request.send(b"", 405)

    agent = mock(answer)
    rows = check(agent, "--transport", "rest").rows
    assert [row[0] for row in rows if row[1] == "subscribe"] == ["pass", "warn"]
    done = acts("watch", agent.url, "t", "--transport", "rest")
    assert done.exit_code == 0 and "WORKING → COMPLETED" in done.stdout


def test_an_interface_of_a_later_version_is_tried_and_may_refuse(hello, check):
    agent = hello()
    agent.server.card["supportedInterfaces"][0]["protocolVersion"] = "1.1"
    done = check(agent)
    assert done.exit_code == 0 and ("pass", "send") in [row[:2] for row in done.rows]
    agent.result = lambda *request: "VersionNotSupportedError"
    done = check(agent)
    assert done.exit_code == 2 and ("skip", "access") in [row[:2] for row in done.rows]


@pytest.mark.parametrize(("quota", "exit_code"), [(0, 2), (1, 2), (None, 1)])
def test_a_code_of_its_own_fails_unless_any_message_gets_it(hello, check, quota, exit_code):
    agent, sends = hello(), itertools.count()

    def answer(request):
        if b'"SendMessage"' in request.body and (
            b"taskId" in request.body if quota is None else next(sends) >= quota
        ):
            envelope = {"jsonrpc": "2.0", "id": json.loads(request.body)["id"]}
            return request.send(envelope | {"error": {"code": 4290, "message": "No"}})
        return agent.answer(request)

    agent.server.script = answer
    done = check(agent)
    assert done.exit_code == exit_code
    assert ("as at a quota" in done.stdout) == (quota is not None)


def test_a_refused_message_is_no_verdict(hello, check):
    agent = hello()
    agent.SendMessage = lambda params: "InvalidParamsError"
    done = check(agent)
    assert done.exit_code == 2 and "`--message` sends another" in done.stderr


def test_an_agent_that_goes_down_after_the_round_trip_gets_no_verdict(hello, check):
    agent = hello()
    agent.ListTasks = lambda params: agent.request.send(b"", 502)
    done = check(agent)
    assert done.exit_code == 2 and "list on jsonrpc" in done.stderr


def test_an_empty_stream_fails(hello, check):
    agent = hello(capabilities={"streaming": True})
    agent.SendStreamingMessage = lambda params: []
    assert [row[:2] for row in check(agent).faults] == [("fail", "stream")]


def test_a_flat_card_that_says_1_0_is_tried_at_1_0(hello, check):
    agent = hello(protocolVersion="1.0")
    agent.server.card["url"] = agent.server.card.pop("supportedInterfaces")[0]["url"]
    done = check(agent)
    assert [row[:2] for row in done.rows if row[0] == "fail"] == [("fail", "card")]
    assert ("pass", "send", "the task is COMPLETED") in done.rows


def test_other_peoples_tasks_are_not_shown(hello, check, tmp_path):
    agent = hello()
    other = task("WORKING", "PRIVATE", id="PRIVATE-id", contextId="PRIVATE-context", history=7)
    agent.ListTasks = lambda params: {"tasks": [other], "nextPageToken": "", "totalSize": 1}
    done = check(agent, "--junit", "r.xml")
    assert done.exit_code == 1 and {row[1] for row in done.faults} == {"list"}
    assert "PRIVATE" not in done.output + (tmp_path / "r.xml").read_text()


def test_one_wrong_error_is_one_failure(hello, check):
    agent = hello()
    agent.GetTask = agent.ListTasks = agent.CancelTask = lambda params: "MethodNotFoundError"
    [failed] = [row for row in check(agent).checks if row["result"] == "fail"]
    assert "does not serve GetTask" in failed["message"]
    assert failed["also_in"] == ["list", "ended-task"]


def test_a_task_that_cannot_be_canceled_is_named(hello, check):
    agent = hello()
    agent.task, agent.CancelTask = task("INPUT_REQUIRED", "?"), lambda _: "TaskNotCancelableError"
    assert check(agent).faults == [
        ("warn", "cancel", 'the task "t" is left open: no cancel ended it')
    ]


def test_ctrl_c_cancels_the_open_task(hello):
    agent, is_asked = hello(), threading.Event()
    agent.task = task("INPUT_REQUIRED", "Which port?")
    agent.ListTasks = lambda params: is_asked.set() or agent.request.hang()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # or a child ignores it
    with subprocess.Popen([sys.executable, "-m", "acts_tool", "check", agent.url]) as process:
        signal.signal(signal.SIGINT, before)
        assert is_asked.wait(60)
        process.send_signal(signal.SIGINT)
    assert process.returncode and agent.task == task("CANCELED")


@pytest.mark.parametrize("name", ["version", "version.unsupported-refused"])
def test_known_failures(hello, check, acts, tmp_path, name):
    def kinds():
        cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
        return [(case.get("name").split()[0], each.tag) for case in cases for each in case]

    entry = {"tests": [name], "reason": "A bug in the SDK"}
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "failures": [entry]}))
    agent, options = hello(), ["--known-failures", "known.json", "--junit", "r.xml"]
    assert check(agent, *options).exit_code == 1 and ("known-failures", "failure") in kinds()
    usual = agent.result
    agent.result = lambda method, params, headers: usual(method, params, {"A2A-Version": "1.0"})
    done = acts("check", agent.url, *options)
    assert done.exit_code == 0 and "KNOWN version" in done.stdout
    assert ("version", "skipped") in kinds() and "failure" not in dict(kinds()).values()
    agent.task = task("DONE")
    assert check(agent, *options).exit_code == 1 and ("send", "failure") in kinds()


def test_other_peoples_tasks_are_not_shown_from_a_reply_without_its_envelope(hello, check):
    agent = hello()
    agent.ListTasks = lambda params: agent.request.send({"tasks": [task("WORKING", id="PRIVATE")]})
    done = check(agent)
    assert done.exit_code == 1 and "PRIVATE" not in done.output


def test_a_listed_task_without_an_id_is_not_shown(hello, check):
    agent = hello()
    agent.ListTasks = lambda params: {"tasks": [{"metadata": {"customer": "PRIVATE"}}]}
    done = check(agent)
    assert done.exit_code == 1 and "PRIVATE" not in done.output


def test_one_forbidden_request_does_not_end_a_check(hello, check):
    def result(method, params, headers):
        if method == "CancelTask":
            return agent.request.send({}, 403)
        return {"task": agent.task} if "taskId" in str(params) else usual(method, params, headers)

    agent = hello()
    usual, agent.result = agent.result, result
    assert ("fail", "unknown-task") in [row[:2] for row in check(agent).faults]


def test_a_known_failure_may_be_on_a_binding_that_is_left_out(hello, check, tmp_path):
    entry = {"tests": ["rest.task-routes"], "reason": "A bug in the SDK"}
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "failures": [entry]}))
    assert check(hello(), "--known-failures", "known.json", "--transport", "jsonrpc").exit_code == 0
