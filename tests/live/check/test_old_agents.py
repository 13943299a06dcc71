"""`check` on agents of A2A 0.3 and older."""

import asyncio
import json
import random
from unittest.mock import patch

import pytest

from acts_tool.live.agent import serve
from acts_tool.live.check import agent as checking
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import connect
from acts_tool.protocol.cards import is_old_interface
from tests.live.check.samples import CARDS
from tests.live.check.test_rubbish import SEEDS, spoiling


def task(state, **fields):
    return {"kind": "task", "id": "t", "contextId": "c", "status": {"state": state}, **fields}


def update(state, final=False):
    ids = {"taskId": "t", "contextId": "c"}
    return {"kind": "status-update", **ids, "status": {"state": state}, "final": final}


@pytest.fixture
def old(mock):
    """A lawful agent of 0.3. Each of its `methods` gives a result, an error code or events."""

    def result(method, params):
        if method not in agent.methods:
            return -32601 if method else -32600
        if method.startswith("message/") and "message" not in params:
            return -32602
        named = params.get("id") or params.get("message", {}).get("taskId")
        if named not in (None, "t"):
            return agent.not_found
        return -32602 if named and "message" in params else agent.methods[method]()

    def answer(request):
        if request.path == "/.well-known/agent.json":
            return request.send(agent.old_card)
        try:
            body = json.loads(request.body)
            found = result(body.get("method"), body.get("params"))
        except ValueError:
            body, found = {}, -32700
        envelope = {"jsonrpc": "2.0", "id": body.get("id")}
        if isinstance(found, list):
            return request.stream(envelope | {"result": event} for event in found)
        error = {"error": {"code": found, "message": "No"}}
        return request.send(envelope | (error if isinstance(found, int) else {"result": found}))

    def cancel():
        if agent.task["status"]["state"] != "input-required":
            return -32002
        agent.task = task("canceled")
        return agent.task

    agent = mock(answer)
    card = json.loads((CARDS / "old-0-3.json").read_text())
    for key in ("additionalInterfaces", "security", "supportsAuthenticatedExtendedCard"):
        card.pop(key, None)
    agent.card = card | {"url": agent.url, "capabilities": {"streaming": True}}
    agent.task, agent.not_found = task("completed"), -32001
    agent.methods = {
        "message/send": lambda: agent.task,
        "message/stream": lambda: [update("working"), update(agent.task["status"]["state"], True)],
        "tasks/get": lambda: agent.task,
        "tasks/cancel": cancel,
        "tasks/resubscribe": lambda: -32004,
        "tasks/pushNotificationConfig/list": lambda: -32003,
    }
    return agent


def broken(done):
    return [(row["name"], row["requirement"]) for row in done.checks if row["result"] == "fail"]


def test_a_lawful_agent_passes_and_gets_the_checklist(old, check, acts):
    done = check(old)
    steps = [name.removeprefix("1.0 ") for _, name, _ in done.faults]
    assert (done.exit_code, steps) == (0, ["card", "methods", "parts", "enums", "errors"])
    passed = {name for result, name, _ in done.rows if result == "pass"}
    assert passed >= {"send", "stream", "get", "ended-task", "unknown-task", "invalid-request"}
    assert "no A2A 0.3 interface for rest" in acts("check", old.url, "--transport", "rest").stderr


def test_a_waiting_task_is_canceled(old, check):
    old.task = task("input-required")
    assert check(old).exit_code == 0 and old.task == task("canceled")


@pytest.mark.parametrize(
    "reply",
    [
        task("done"),
        task("TASK_STATE_COMPLETED"),
        {"task": task("completed")},
        task("completed", artifacts=[{"artifactId": "a", "parts": [{"text": "No kind"}]}]),
    ],
)
def test_a_reply_is_held_to_the_types_of_0_3(old, check, reply):
    old.methods["message/send"] = lambda: reply
    assert broken(check(old)) == [("send", "v0-3.types")]


@pytest.mark.parametrize(
    ("events", "requirement"),
    [
        ([], "v0-3.stream-answers"),
        ([update("completed", True), task("completed")], "v0-3.final-is-last"),
    ],
)
def test_a_wrong_stream(old, check, events, requirement):
    old.methods["message/stream"] = lambda: events
    assert broken(check(old)) == [("stream", requirement)]


def test_a_wrong_error_code(old, check):
    old.not_found = -32603
    assert broken(check(old)) == [("unknown-task", "v0-3.error-codes")]


def test_a_url_that_takes_only_streams_fails_with_the_body(old, check):
    usual = old.script
    old.script = lambda request: (
        usual(request)
        if b"message/stream" in request.body
        else request.send({"detail": "Only message/stream"}, 400)
    )
    done = check(old)
    assert broken(done) == [("send", "v0-3.methods-served")]
    assert "Only message/stream" in done.faults[0][2]
    assert ("pass", "stream") in [row[:2] for row in done.rows]


def test_an_agent_that_names_no_version_at_the_old_address(old, check):
    old.old_card, old.card = old.card, None
    del old.old_card["protocolVersion"]
    done = check(old)
    assert done.exit_code == 0 and "serve it at /.well-known/agent-card.json" in done.stdout
    del old.methods["message/send"]
    done = check(old)
    assert done.exit_code == 2 and "A2A 0.1" in done.stderr


@pytest.mark.parametrize("text", ["Hello", "tck-input-required", "tck-message-response"])
def test_the_sdk_passes_at_0_3_on_both_bindings(text):
    async def old_interfaces_only(*arguments):
        client = await connect(*arguments)
        del client.card["capabilities"]["extendedAgentCard"]
        interfaces = client.card["supportedInterfaces"]
        interfaces[:] = [
            i for i in interfaces if is_old_interface(i) and i["url"].startswith("http")
        ]
        return client

    async def run():
        async with serve(with_grpc=False, with_legacy=True) as agent:
            return await checking.check_agent(agent.url, Access(), 30, text)

    with patch.object(checking, "connect", old_interfaces_only):
        rows = asyncio.run(run()).as_json()["checks"]
    [sent] = [row for row in rows if (row["name"], row["result"]) == ("send", "pass")]
    assert sent["bindings"] == ["jsonrpc", "rest"]
    assert [row["message"] for row in rows if row["result"] == "fail"] == []


@pytest.mark.parametrize("seed", range(SEEDS))
def test_rubbish_at_0_3_ends_in_no_traceback(old, acts, seed):
    dice, usual = random.Random(seed), old.script
    said = {"kind": "message", "messageId": "m", "role": "agent", "parts": [{"kind": "text"}]}
    old.task = task("input-required", history=[said])
    old.script = lambda request: usual(spoiling(request, dice))
    assert acts("check", old.url).exit_code in (0, 1, 2)


def test_an_agent_that_says_0_1_gets_no_verdict(old, check):
    old.card["protocolVersion"] = "0.1.0"
    del old.methods["message/send"]
    done = check(old)
    assert done.exit_code == 2 and "A2A 0.1" in done.stderr


def test_grpc_at_0_3_is_no_verdict_if_it_is_asked_for(old, check):
    old.card["additionalInterfaces"] = [{"url": old.url, "transport": "GRPC"}]
    assert check(old).exit_code == 0
    assert check(old, "--transport", "jsonrpc", "--transport", "grpc").exit_code == 2
