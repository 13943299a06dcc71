"""The sound agent, on each binding."""

import asyncio
import functools
import socket

import httpx
import pytest

from acts_tool.core.errors import ToolError
from acts_tool.live.agent import serve
from acts_tool.live.agent.outbound import may_deliver, may_register
from tests.live.agent import probes
from tests.live.agent.wire import BINDINGS, connect, label, message, state, webhook


def on_each_binding(profile="full"):
    def decorate(check):
        async def run(binding):
            async with (
                asyncio.timeout(60),
                serve(profile) as agent,
                connect(agent, binding) as client,
            ):
                await check(client)

        @pytest.mark.parametrize("binding", BINDINGS)
        def test(binding):
            asyncio.run(run(binding))

        return test

    return decorate


def in_a_loop(check):
    return functools.wraps(check)(lambda **fixtures: asyncio.run(check(**fixtures)))


STREAMS = {
    "tck-complete-task": "task WORKING COMPLETED",
    "tck-task-failure": "task WORKING FAILED",
    "tck-reject-task": "task REJECTED",
    "tck-input-required": "task WORKING INPUT_REQUIRED",
    "tck-auth-required": "task WORKING AUTH_REQUIRED",
    "tck-message-response": "message",
    "tck-artifact-text": "task WORKING artifactUpdate COMPLETED",
    "tck-long-running": "task WORKING COMPLETED",
    "tck-multi-turn": "task WORKING INPUT_REQUIRED",
    "tck-stream-basic": "task WORKING artifactUpdate COMPLETED",
    "tck-stream-chunked": "task WORKING artifactUpdate artifactUpdate artifactUpdate COMPLETED",
    "tck-progress-update": "task WORKING WORKING WORKING WORKING COMPLETED",
    "tck-hold-working 20": "task WORKING COMPLETED",
    "tck-stream-input-required": "task WORKING INPUT_REQUIRED",
    "tck-no-such-thing": "task WORKING FAILED",
    "plain text": "task WORKING COMPLETED",
}


@on_each_binding()
async def test_behaviours_stream_their_states(client):
    streams = await asyncio.gather(*map(client.stream, STREAMS))
    assert [" ".join(map(label, events)) for events in streams] == list(STREAMS.values())
    assert all("message" in s[-1]["statusUpdate"]["status"] for s in streams if len(s) > 1)


@on_each_binding()
async def test_the_longest_prefix_picks_the_artifact(client):
    for kind, key in {"text": "text", "data": "data", "file": "raw", "file-url": "url"}.items():
        (artifact,) = (await client.task(f"tck-artifact-{kind} please"))["artifacts"]
        assert artifact["parts"][0].keys() & {"text", "data", "raw", "url"} == {key}


@on_each_binding()
async def test_chunks_make_one_artifact(client):
    events = await client.stream("tck-stream-chunked")
    chunks = [event["artifactUpdate"] for event in events if "artifactUpdate" in event]
    flags = [(chunk.get("append"), chunk.get("lastChunk")) for chunk in chunks]
    assert flags == [(None, None), (True, None), (True, True)]
    (artifact,) = (await client.call("GetTask", id=chunks[0]["taskId"])).result["artifacts"]
    assert len(artifact["parts"]) == 3


@on_each_binding()
async def test_the_first_message_governs_later_turns(client):
    task = await client.task("tck-multi-turn")
    assert state(await client.task("tck-task-failure", taskId=task["id"])) == "INPUT_REQUIRED"
    assert state(await client.task("done", taskId=task["id"])) == "COMPLETED"
    for text in ("tck-input-required", "tck-auth-required", "tck-stream-input-required"):
        events = await client.stream("go on", taskId=(await client.task(text))["id"])
        assert list(map(label, events))[-2:] == ["WORKING", "COMPLETED"]


@on_each_binding()
async def test_a_task_works_until_canceled(client):
    for text in ("tck-cancel", "tck-hold-working 600000"):
        task = await client.task(text, probes.AT_ONCE)
        assert state((await client.call("GetTask", id=task["id"])).result) == "WORKING"
        assert state((await client.call("CancelTask", id=task["id"])).result) == "CANCELED"


TASK = {"id": "t", "status": {"state": "TASK_STATE_WORKING"}}
EMPTY_PAGE = {"tasks": [], "nextPageToken": "", "pageSize": 5, "totalSize": 0}
NOT_FOUND = {"code": -32001, "message": "Task not found"}
EVENT = {"jsonrpc": "2.0", "id": 1, "result": {"task": TASK}}
PARSES = [
    ("send_message", EVENT, {"task": TASK}),
    ("get_task", {"jsonrpc": "2.0", "result": TASK | {"unknown": 1}}, TASK),
    ("get_task", {"jsonrpc": "2.0", "error": NOT_FOUND}, {"error": NOT_FOUND}),
    ("list_tasks", {"jsonrpc": "2.0", "result": EMPTY_PAGE}, EMPTY_PAGE),
    ("delete_push_config", {"jsonrpc": "2.0", "result": None}, {}),
    ("get_agent_card", {"name": "a", "unknown": 1}, {"name": "a"}),
    ("get_extended_agent_card", {"name": "a"}, {"name": "a"}),
    ("send_streaming_message", [EVENT, EVENT], {"events": [{"task": TASK}] * 2}),
    (
        "subscribe_to_task",
        [EVENT, {"jsonrpc": "2.0", "error": NOT_FOUND}],
        {"events": [{"task": TASK}], "error": NOT_FOUND},
    ),
]


@on_each_binding()
async def test_client_parse_returns_what_the_sdk_client_made_of_it(client):
    async def parse(**order):
        sent = message("tck-client-parse", {"data": order})
        return (await client.call("SendMessage", message=sent)).result["task"]

    for operation, wire, parsed in PARSES:
        key = "wire_stream" if isinstance(wire, list) else "wire_payload"
        task = await parse(operation=operation, **{key: wire})
        assert task["artifacts"][0]["parts"][0]["data"] == parsed
    rubbish = await parse(operation="get_task", wire_payload={"jsonrpc": "2.0"})
    assert "neither" in rubbish["artifacts"][0]["parts"][0]["data"]["error"]["message"]
    for order in ({"operation": "get_task"}, {"operation": ["?"], "wire_payload": {}}):
        assert state(await parse(**order)) == "FAILED"


@on_each_binding("auth")
async def test_auth_guards_calls_and_keeps_users_apart(client):
    agent = client.agent
    tokens = ("", "made-up", agent.insufficient_token, agent.token, agent.other_user_token)
    replies = [await client.call("GetTask", t, id=agent.other_user_task_id) for t in tokens]
    assert [reply.outcome for reply in replies] == [
        "UNAUTHENTICATED",
        "UNAUTHENTICATED",
        "PERMISSION_DENIED",
        "TASK_NOT_FOUND",
        "OK",
    ]
    assert (await client.call("SubscribeToTask", "", id="any")).outcome == "UNAUTHENTICATED"
    card = await probes.card(dict)(client)
    assert card["securityRequirements"][0]["schemes"].keys() == card["securitySchemes"].keys()


@on_each_binding()
async def test_full_asks_for_credentials_only_for_the_extended_card(client):
    task = await client.task("tck-complete-task")
    assert (await client.call("GetTask", bearer="", id=task["id"])).outcome == "OK"
    assert (await client.call("GetExtendedAgentCard", bearer="")).outcome == "UNAUTHENTICATED"
    assert len((await client.call("GetExtendedAgentCard")).result["skills"]) == 4


@in_a_loop
async def test_the_extended_card_needs_credentials_at_0_3_too():
    call = {"jsonrpc": "2.0", "id": 1, "method": "agent/getAuthenticatedExtendedCard"}
    async with serve(with_legacy=True) as agent, httpx.AsyncClient(trust_env=False) as http:
        for headers, status in (({}, 401), ({"Authorization": f"Bearer {agent.token}"}, 200)):
            assert (await http.get(f"{agent.url}/v1/card", headers=headers)).status_code == status
            assert (await http.post(agent.url, json=call, headers=headers)).status_code == status


@in_a_loop
async def test_the_card_can_be_cached():
    async with serve("reduced") as agent, connect(agent, "rest") as client:
        first = await client.http.get("/.well-known/agent-card.json")
        again = await client.http.get(first.url, headers={"If-None-Match": first.headers["ETag"]})
    assert "max-age" in first.headers["Cache-Control"]
    assert again.status_code == 304
    assert not any(first.json()["capabilities"].values())


@on_each_binding()
async def test_push_carries_the_token_and_credentials(client):
    probe = probes.delivered(
        lambda headers, body: (
            headers["Authorization"],
            headers["X-A2A-Notification-Token"],
            label(body),
        )
    )
    assert await probe(client) == ("Bearer secret", "note", "COMPLETED")


@in_a_loop
async def test_push_follows_no_redirect_and_no_proxy(monkeypatch):
    async with (
        webhook() as (elsewhere, strays),
        webhook(f"307 Moved\r\nLocation: {elsewhere}") as (url, deliveries),
    ):
        monkeypatch.setenv("http_proxy", elsewhere)
        monkeypatch.setenv("no_proxy", "")
        async with serve() as agent, connect(agent, "rest") as client:
            await client.task("hello", {"taskPushNotificationConfig": {"url": url}})
    assert deliveries
    assert not strays


@on_each_binding("reduced")
async def test_reduced_pushes_nothing(client):
    async with webhook() as (url, deliveries):
        await client.send("hello", {"taskPushNotificationConfig": {"url": url}})
    assert not deliveries


@pytest.mark.parametrize(
    ("url", "stored", "called"),
    [
        ("http://127.0.0.1:8000/hook", True, True),
        ("http://localhost/hook", True, True),
        ("http://[::1]/hook", True, True),
        ("https://example.com/hook", True, False),
        ("http://127.0.0.1.example.com/", True, False),
        ("http://127.0.0.1@example.com/", True, False),
        ("http://192.0.2.1/hook", False, False),
        ("ftp://127.0.0.1/hook", False, False),
        ("hook", False, False),
    ],
)
def test_push_goes_to_loopback_only(url, stored, called):
    assert (asyncio.run(may_register(url)), may_deliver(httpx.URL(url))) == (stored, called)


@pytest.mark.parametrize("binding", BINDINGS)
@in_a_loop
async def test_stops_silently_with_open_streams_and_working_tasks(binding, capfd, caplog):
    async with serve() as agent, connect(agent, binding) as client:
        await client.stream("tck-complete-task")  # Starts the libraries' own per-loop tasks.
    before = asyncio.all_tasks()
    running = serve()
    agent = await running.__aenter__()
    async with connect(agent, binding) as client:
        stream = client.replies("SendStreamingMessage", {"message": message("tck-cancel")})
        await anext(stream)
        blocked = asyncio.create_task(client.send("tck-cancel"))
        await client.send("tck-long-running", probes.AT_ONCE)
        await asyncio.wait_for(running.__aexit__(None, None, None), 30)
        await asyncio.gather(blocked, stream.aclose(), return_exceptions=True)
    await asyncio.sleep(0.05)
    assert asyncio.all_tasks() <= before
    assert not [record for record in caplog.records if record.name == "asyncio"]
    assert capfd.readouterr().err == ""
    socket.create_server(("127.0.0.1", httpx.URL(agent.url).port)).close()


@in_a_loop
async def test_describes_itself_and_refuses_an_unknown_profile():
    async with serve() as agent:
        assert {text.split()[0] for text in STREAMS} - set(agent.behaviors) == {
            "tck-no-such-thing",
            "plain",
        }
    with pytest.raises(ToolError, match="full, reduced, auth"):
        await serve("fool").__aenter__()
