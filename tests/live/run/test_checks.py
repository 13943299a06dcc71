"""Each kind of check passes a right reply and fails a wrong one."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, Request, build_opener

import grpc
import pytest
from google.protobuf.json_format import ParseDict
from google.rpc import error_details_pb2, status_pb2  # noqa: F401 - ParseDict needs the types

from tests.language.cases import of_kind

GET = {"operation": "get_task", "params": {"id": "t"}}
SUBSCRIBE = {"operation": "subscribe_to_task", "params": {"id": "t"}}
NEEDS = {
    "preconditions": {"capabilities": {"streaming": True}},
    "runner_requirements": ["concurrent_streams", "stream_disconnect", "concurrent_requests"],
}


def described(case):
    return case["description"]


@pytest.fixture
def unlinted(tmp_path):
    """Let a case run even if no conformant agent would give its reply."""
    (tmp_path / "acts-tool.toml").write_text('select = ["unreadable-file"]')


PLAIN = [case for case in of_kind("assertion") if "{{" not in json.dumps(case["assertion"])]


@pytest.mark.parametrize("case", PLAIN[::25], ids=described)
def test_a_sample_of_the_assertion_cases(mock, attempt, unlinted, case):
    agent = mock(lambda r: r.send({"metadata": {"x": case["value"]} if "value" in case else {}}))
    step = {**GET, "expect": {"body": {"metadata": {"x": case["assertion"]}}}}
    assert attempt(agent, [step]).result == ("pass" if case["result"] else "fail")


@pytest.fixture
def grpc_refusal():
    """Start a gRPC server that refuses GetTask with a case's status, and give its address."""
    server = grpc.server(ThreadPoolExecutor(1))

    def start(reply):
        def refuse(_, context):
            code = grpc.StatusCode[reply["code"]]
            status = ParseDict(reply | {"code": code.value[0]}, status_pb2.Status())
            context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
            context.abort(code, reply["message"])

        methods = {"GetTask": grpc.unary_unary_rpc_method_handler(refuse)}
        service = grpc.method_handlers_generic_handler("lf.a2a.v1.A2AService", methods)
        server.add_generic_rpc_handlers([service])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        return f"127.0.0.1:{port}"

    yield start
    server.stop(None)


@pytest.mark.parametrize("case", of_kind("error"), ids=described)
def test_an_error_case(mock, attempt, unlinted, request, case):
    reply, binding = case["reply"], case["binding"]

    def answer(r):
        own_id = {"id": json.loads(r.body)["id"]} if binding == "jsonrpc" else {}
        r.send(reply["body"] | own_id, reply["status"])

    agent = mock(answer)
    if binding == "grpc":
        url = "http://" + request.getfixturevalue("grpc_refusal")(reply)
        interface = {"url": url, "protocolBinding": "GRPC", "protocolVersion": "1.0"}
        agent.card["supportedInterfaces"].append(interface)
    done = attempt(agent, [{**GET, "expect_error": case["expect_error"]}], transport=binding)
    assert done.result == ("pass" if case["result"] else "fail"), done.why


@pytest.mark.parametrize(
    ("quantifier", "right", "wrong"), [("any", [0, 1], [0]), ("all", [1], []), ("none", [], [1])]
)
def test_a_collection_in_each_place(mock, attempt, quantifier, right, wrong):
    check = {"source": "{{s1.response}}", quantifier: {"path": "metadata.x[*]", "match": {"gt": 0}}}
    for values, result in ((right, "pass"), (wrong, "fail")):
        agent = mock(lambda r, v=values: r.send({"metadata": {"x": v}}))
        assert attempt(agent, [GET, {"assertion": check}]).result == result
        assert attempt(agent, [{**GET, "assertions": [check]}]).result == result
        assert attempt(agent, [GET], assertions=[check]).result == result


IS_DONE = {"status": {"state": "TASK_STATE_COMPLETED"}}
DONE, TASK = {"statusUpdate": IS_DONE}, {"task": {"id": "t"}}


# The mock speaks A2A 1.0, in which an `error` ends the stream and is no event.
STREAMS = [case for case in of_kind("stream") if not any("error" in e for e in case["events"])]
WITH_PLANS = [case for case in STREAMS if "streams" in case["expect_stream"]]


@pytest.mark.parametrize("case", STREAMS[::10] + WITH_PLANS, ids=described)
def test_a_sample_of_the_stream_cases(mock, attempt, unlinted, case):
    step = {**SUBSCRIBE, "expect_stream": case["expect_stream"]}
    done = attempt(mock(lambda r: r.stream(case["events"])), [step], **NEEDS)
    assert done.result == ("pass" if case["result"] else "fail"), done.why


def test_a_stream_must_close_or_stay_open_as_the_step_says(mock, attempt):
    closes, stays = mock(lambda r: r.stream([TASK])), mock(lambda r: (r.stream([TASK]), r.hang()))
    for block, right, wrong in (
        ({"stays_open_ms": 300}, stays, closes),
        ({"timeout_ms": 700, "min_count": 1}, closes, stays),
    ):
        assert attempt(right, [{**SUBSCRIBE, "expect_stream": block}], **NEEDS).result == "pass"
        assert attempt(wrong, [{**SUBSCRIBE, "expect_stream": block}], **NEEDS).result == "fail"


@pytest.mark.parametrize("ending", ["\n\n", "\r\n\r\n", "\r\r", "\n\n: ping\n\nevent: x\n"])
def test_events_end_in_any_line_break(mock, attempt, ending):
    agent = mock(lambda r: r.stream([{"result": TASK}, {"result": DONE}], ending))
    step = {**SUBSCRIBE, "expect_stream": {"min_count": 2, "max_count": 2, "final_event": IS_DONE}}
    assert attempt(agent, [step], transport="jsonrpc", **NEEDS).result == "pass"


def test_concurrent_streams_send_one_request_and_name_the_one_that_fails(mock, attempt):
    agent = mock(lambda r: r.stream([TASK]))
    plans = [{"min_count": 1}, {"description": "the greedy one", "min_count": 2}]
    params = {"message": {"role": "ROLE_USER", "parts": [{"text": "{{$uuid}}"}]}}
    step = {"operation": "send_streaming_message", "params": params}
    done = attempt(agent, [{**step, "expect_stream": {"streams": plans}}], **NEEDS)
    assert "the greedy one" in done.why
    first, second = agent.requests
    assert first.body == second.body and b"messageId" in first.body


def rest_error(reason, status=404):
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason}
    return {"error": {"code": status, "message": "no", "details": [info] if reason else []}}


RPC_ERROR = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32001, "message": "no"}}


@pytest.mark.parametrize(
    ("transport", "script", "result"),
    [
        ("rest", lambda r: r.send(rest_error("TASK_NOT_FOUND"), 404), "pass"),
        ("rest", lambda r: r.send(b"Not Found", 404), "fail"),
        ("rest", lambda r: r.send({}, 401), "error"),
        ("rest", lambda r: (r.stream([TASK]), r.hang()), "fail"),
        ("jsonrpc", lambda r: r.send(RPC_ERROR), "pass"),
        ("jsonrpc", lambda r: r.stream([RPC_ERROR]), "pass"),
        ("jsonrpc", lambda r: r.send({"result": {}}), "fail"),
    ],
)
def test_a_refused_stream_is_named_by_code_or_reason(mock, attempt, transport, script, result):
    step = {**SUBSCRIBE, "expect_error": {"error_type": "TaskNotFoundError"}}
    assert attempt(mock(script), [step], transport=transport, **NEEDS).result == result


def test_an_error_fails_a_step_that_does_not_accept_one(mock, attempt):
    agent = mock(lambda r: r.send(RPC_ERROR))
    done = attempt(agent, [{**GET, "expect": {"status": 200}}], transport="jsonrpc")
    assert done.result == "fail" and "TaskNotFoundError" in done.failure["actual"]
    agent = mock(lambda r: r.stream([{"result": TASK}, RPC_ERROR]))
    step = {**SUBSCRIBE, "expect_stream": {"min_count": 1}}
    assert attempt(agent, [step], transport="jsonrpc", **NEEDS).result == "fail"


@pytest.mark.parametrize(
    "wrong",
    [
        {"expect": {"status": 400}},
        {"expect": {"headers": {"X-Mark": "b"}, "status": 404}},
        {"expect_error": {"message": {"contains": "yes"}}},
        {"expect_error": {"details": {"count": 2}}},
    ],
)
def test_each_part_of_a_refusal_is_checked(mock, attempt, unlinted, wrong):
    agent = mock(lambda r: r.send(rest_error("TASK_NOT_FOUND"), 404, **{"x-mark": "a"}))
    right = {
        "expect": {"status": 404, "headers": {"X-Mark": "a"}},
        "expect_error": {"message": "no", "details": {"count": 1}},
    }
    assert attempt(agent, [{**GET, **right}]).result == "pass"
    assert attempt(agent, [{**GET, **wrong}]).result == "fail"


def test_captures_keep_their_type_and_reach_the_wire(mock, attempt):
    agent = mock(lambda r: r.send({"id": "a/b c", "metadata": {"n": 0}}))
    first = {**GET, "capture": {"id": "id", "n": "metadata.n"}}
    second = {"operation": "get_task", "params": {"id": "{{s1.id}}", "historyLength": "{{s1.n}}"}}
    assert attempt(agent, [first, {**second, "a2a_version": "0.3"}]).result == "pass"
    assert agent.requests[1].path == "/rest/tasks/a%2Fb%20c?historyLength=0"
    assert [r.headers["A2A-Version"] for r in agent.requests] == ["1.0", "0.3"]
    done = attempt(mock(), [first, second])
    assert (done.result, done.failure["step_id"]) == ("fail", "s1")


def test_polling_judges_the_last_attempt(mock, attempt):
    def step(attempts):
        repeat = {"until": "metadata.n == 3", "max_attempts": attempts, "delay_ms": 1}
        return {**GET, "repeat": repeat, "expect": {"body": {"metadata": {"n": 3}}}}

    for attempts, result in ((3, "pass"), (2, "fail")):
        agent = mock(lambda r: r.send({"metadata": {"n": len(r.server.requests)}}))
        assert attempt(agent, [step(attempts)]).result == result
        assert len(agent.requests) == attempts


def test_duration_bounds(mock, attempt):
    agent = mock(lambda r: (time.sleep(0.1), r.send({})))
    for bound, result in (
        ({"min_duration_ms": 20, "max_duration_ms": 60_000}, "pass"),
        ({"min_duration_ms": 60_000}, "fail"),
        ({"max_duration_ms": 20}, "fail"),
    ):
        assert attempt(agent, [{**GET, **bound}]).result == result


@pytest.mark.parametrize("transport", ["jsonrpc", "rest", "grpc"])
@pytest.mark.parametrize(("state", "result"), [("CANCELED", "pass"), ("COMPLETED", "fail")])
def test_a_background_stream_is_judged_last(attempt, transport, state, result):
    watch = {
        "operation": "send_streaming_message",
        "params": {"message": {"role": "ROLE_USER", "parts": [{"text": "tck-cancel"}]}},
        "background": True,
        "capture": {"id": "task.id"},
        "expect_stream": {"final_event": {"status": {"state": f"TASK_STATE_{state}"}}},
    }
    cancel = {"operation": "cancel_task", "params": {"id": "{{s1.id}}"}}
    done = attempt(None, [watch, cancel], transport=transport, **NEEDS)
    assert [step["result"] for step in done.entry["steps"]] == [result, "pass"]


@pytest.mark.parametrize(
    ("expected", "result"),
    [
        ({"token": "k", "headers": {"Authorization": "Basic x"}, "final_event": IS_DONE}, "pass"),
        ({"token": "other"}, "fail"),
        ({"headers": {"Authorization": "Basic y"}}, "fail"),
        ({"each_event": {"task": {"exists": True}}}, "fail"),
        ({"min_count": 2, "timeout_ms": 50}, "fail"),
        ({"task_id": "another", "timeout_ms": 50}, "fail"),
    ],
)
def test_a_webhook(mock, attempt, expected, result):
    def deliver(request):
        event = json.dumps({"statusUpdate": {"taskId": "t", **IS_DONE}}).encode()
        headers = {"X-A2A-Notification-Token": "k", "Authorization": "Basic x"}
        call = Request(json.loads(request.body)["url"], event, headers)
        build_opener(ProxyHandler({})).open(call).close()
        request.send({}, 201)

    create = {"operation": "create_push_config", "params": {"taskId": "t", "url": "{{webhookUrl}}"}}
    steps = [create, {"expect_webhook": {"task_id": "t", **expected}}]
    assert attempt(mock(deliver), steps, runner_requirements=["webhook_endpoint"]).result == result


@pytest.mark.parametrize(
    ("parts", "result"),
    [([{"data": {"id": "t"}}], "pass"), ([{"data": {"id": "u"}}], "fail"), ([], "skip")],
)
def test_a_client_step_needs_a_parsed_result(mock, attempt, parts, result):
    agent = mock(lambda r: r.send({"task": {"artifacts": [{"parts": parts}]}}))
    task = {"id": "t", "status": {"state": "TASK_STATE_WORKING"}}
    payload = {"operation": "get_task", "wire_payload": {"jsonrpc": "2.0", "id": 1, "result": task}}
    step = {"client_response": payload, "expect_parsed": {"id": {"not": "u"}}}
    assert attempt(agent, [step], "--assume-scripted").result == result
    agent.card["skills"] = [{"id": "tck-client-parse"}]
    assert attempt(agent, [step], "--assume-scripted").result == result.replace("skip", "fail")


def test_a_raw_request_is_sent_as_written(mock, attempt):
    agent = mock(lambda r: r.send(RPC_ERROR))
    step = {"raw": {"method": "POST", "path": "/", "body_raw": "{"}, "expect_error": {}}
    assert attempt(agent, [step], "--token", "secret", transport="jsonrpc").result == "pass"
    request = agent.requests[0]
    assert (request.path, request.body) == ("/rpc", b"{")
    assert {name.lower() for name in request.headers} == {
        "host",
        "content-length",
        "accept",
        "user-agent",
    }


def test_a_tenant_and_an_empty_reply(mock, attempt):
    agent = mock(lambda r: r.send(b"", 204))
    agent.card["supportedInterfaces"][1]["tenant"] = "acme"
    step = {"operation": "delete_push_config", "params": {"taskId": "t", "id": "c"}}
    assert attempt(agent, [step]).result == "pass"
    assert agent.requests[0].path == "/rest/acme/tasks/t/pushNotificationConfigs/c"


def test_a_check_that_grpc_cannot_make_is_skipped(attempt):
    step = {"operation": "list_tasks", "expect": {"headers": {"ETag": {"absent": True}}}}
    done = attempt(None, [step], transport="grpc")
    assert (done.result, done.exit_code) == ("skip", 2)


def test_both_the_steps_and_a_streams_own_wait_apply(mock, attempt):
    agent = mock(lambda r: (r.stream([TASK]), time.sleep(0.3)))
    for outer, own in ((10, 60_000), (60_000, 10)):
        block = {"stays_open_ms": outer, "streams": [{"stays_open_ms": own}]}
        assert "closed" in attempt(agent, [{**SUBSCRIBE, "expect_stream": block}], **NEEDS).why


def test_null_is_left_out_of_a_query(mock, attempt):
    agent = mock()
    attempt(agent, [{"operation": "list_tasks", "params": {"pageSize": None, "historyLength": 0}}])
    assert agent.requests[0].path == "/rest/tasks?historyLength=0"


def test_a_raw_stream_is_read_whole_for_a_later_assertion(mock, attempt):
    agent = mock(lambda r: r.stream([TASK, DONE]))
    raw = {"method": "GET", "path": "/tasks/t:subscribe", "headers": {"A2A-Version": "1.0"}}
    check = {"source": "{{s1.response}}", "none": {"path": "[*]", "match": IS_DONE}}
    assert attempt(agent, [{"raw": raw}, {"assertion": check}], **NEEDS).result == "fail"
