import asyncio
import json
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from acts_tool.live.agent import serve
from acts_tool.live.check import watch as watching
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import connect
from tests.live.check.agents import artifact, chunk, task, update

STREAMING = {"capabilities": {"streaming": True}}


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setattr(watching, "_FIRST_DELAY", 0.001)


@pytest.fixture
def watch(acts):
    def run(agent, *options):
        done = acts("watch", agent.url, "t", "--format", "json", "--interval", 0.05, *options)
        *entries, done.summary = map(json.loads, done.stdout.splitlines())
        done.flags = [(one["result"], one["requirement"]) for one in entries if "result" in one]
        done.shown = [
            one["state"].removeprefix("TASK_STATE_")
            if one["type"] == "status"
            else "".join(part["text"] for part in one["artifact"]["parts"])
            for one in entries
            if one["type"] in ("status", "artifact")
        ]
        return done

    return run


def in_turn(*replies):
    """The last one for ever."""
    pending = list(replies)
    return lambda params: pending.pop(0) if len(pending) > 1 else pending[0]


def test_through_a_proxy_that_cuts_each_stream():
    async def run():
        async with serve(with_grpc=False) as agent:
            client = await connect(agent.url, Access())
            text = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "tck-cancel"}]}
            params = {"message": text, "configuration": {"returnImmediately": True}}
            sent = await client.operation("rest", "send_message", params).read()
            target, cuts = {"id": sent.body["task"]["id"]}, []

            async def relay(reader, writer):
                if len(cuts) == 3:
                    await client.operation("rest", "cancel_task", target).read()
                answers, upstream = await asyncio.open_connection("127.0.0.1", client.url.port)
                head = await reader.readuntil(b"\r\n\r\n")
                size = int(head.lower().split(b"content-length:")[1].split()[0])
                upstream.write(head + await reader.readexactly(size))
                reply = await answers.readuntil(b"\r\n\r\n")
                if b"event-stream" in reply:
                    event = await answers.readuntil(b"}\r\n\r\n")
                    cuts.append(event)
                    reply += event[:40] if len(cuts) == 2 else event
                else:
                    reply += await answers.readexactly(
                        int(reply.lower().split(b"content-length:")[1].split()[0])
                    )
                writer.write(reply)
                writer.close(), upstream.close()

            async with await asyncio.start_server(relay, "127.0.0.1") as proxy:
                url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
                interface = client.card["supportedInterfaces"][0] | {"url": url}
                behind = replace(client, card=client.card | {"supportedInterfaces": [interface]})
                entries = []
                watch = watching.Watch(behind, "jsonrpc", target["id"], {}, entries.append)
                await asyncio.wait_for(watch.follow(), 60)
                return watch.summary(), [one["state"] for one in entries if "state" in one]

    summary, states = asyncio.run(run())
    assert states == summary["transitions"]
    assert states[-2:] == ["TASK_STATE_WORKING", "TASK_STATE_CANCELED"]
    assert (summary["failures"], summary["warnings"]) == (0, 0) and summary["reconnects"] >= 3


def test_a_snapshot_adds_only_what_was_missed(hello, watch):
    agent = hello(**STREAMING)
    agent.SubscribeToTask = in_turn(
        [{"task": task("WORKING")}, chunk("ha", append=False), chunk("ha")],
        [{"task": task("WORKING", artifacts=[artifact("hahaho")])}, chunk("ha")],
        "UnsupportedOperationError",
    )
    agent.task = task("COMPLETED", artifacts=[artifact("ha", "ha", "ho", "ha", "!")])
    done = watch(agent)
    assert done.shown == ["WORKING", "ha", "ha", "ho", "ha", "!", "COMPLETED"]
    assert (done.exit_code, done.flags) == (0, [])


def test_a_replay_is_not_shown_again(hello, watch):
    agent = hello(**STREAMING)
    events = [update("WORKING", "one"), chunk("a", append=False), update("WORKING", "two")]
    agent.SubscribeToTask = in_turn(
        [{"task": task("SUBMITTED")}, *events],
        [{"task": task("WORKING", "two")}, *events, update("FAILED")],
    )
    done = watch(agent)
    assert done.shown == ["SUBMITTED", "WORKING", "a", "WORKING", "FAILED"]
    assert (done.exit_code, done.flags) == (0, [])


@pytest.mark.parametrize("card", [{}, STREAMING], ids=["undeclared", "refused"])
def test_it_polls_where_there_is_no_streaming(hello, watch, card):
    agent = hello(**card)
    states = ["WORKING", "WORKING", "INPUT_REQUIRED", "SUBMITTED", "COMPLETED"]
    agent.GetTask = in_turn(task("WORKING"), "InternalError", *map(task, states))
    done = watch(agent)
    assert done.shown == states[1:] and done.flags[-1] == ("warn", None)
    assert {method for method, _ in agent.calls} <= {"GetTask", "SubscribeToTask"}


@pytest.mark.parametrize(
    ("states", "requirement"),
    [
        (["UNSPECIFIED", "COMPLETED"], "data.required-present"),
        (["COMPLETED", "WORKING"], "task.terminal-is-final"),
        (["PAUSED", "PAUSED", "COMPLETED"], "json.enum-names"),
    ],
)
def test_what_is_flagged(hello, watch, states, requirement):
    agent = hello(**STREAMING)
    agent.SubscribeToTask = lambda params: [{"task": task("WORKING")}, *map(update, states)]
    done = watch(agent)
    assert done.exit_code == 1 and done.flags.count(("fail", requirement)) == 1


def test_it_can_stop_when_the_task_waits(hello, watch):
    agent = hello(**STREAMING)
    agent.SubscribeToTask = lambda params: [{"task": task("INPUT_REQUIRED", "Which port?")}]
    done = watch(agent, "--stop-at-input")
    assert (done.exit_code, done.shown, done.summary["ended"]) == (0, ["INPUT_REQUIRED"], False)


def test_it_gives_up_on_an_agent_that_stays_down(hello, watch):
    agent = hello(**STREAMING)
    agent.SubscribeToTask = in_turn([{"task": task("WORKING")}], "InternalError")
    agent.GetTask = lambda params: "InternalError"
    done = watch(agent)
    assert (done.exit_code, done.summary["transitions"]) == (2, ["TASK_STATE_WORKING"])


def test_an_unknown_task(hello, acts):
    done = acts("watch", hello(**STREAMING).url, "other")
    assert (done.exit_code, done.stdout) == (2, "") and "TaskNotFoundError" in done.stderr


def test_ctrl_c_ends_with_the_transitions(hello):
    agent = hello()
    agent.task = task("WORKING", "\x1b[2Jsecret-token")
    command = [
        sys.executable,
        "-m",
        "acts_tool",
        "watch",
        agent.url,
        "t",
        "--token",
        "secret-token",
    ]
    # A shell starts its background jobs with SIGINT ignored, which a child would inherit.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        signal.signal(signal.SIGINT, before)
        first = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert "WORKING" in first and "\x1b" not in first and "secret" not in first
    assert "Transitions: WORKING (not ended)" in rest and process.returncode == 130


def test_a_long_stream_is_judged_to_its_end_and_not_kept(hello, watch, monkeypatch):
    monkeypatch.setattr("acts_tool.live.client.call.MAX_EVENTS", 250)
    agent, events = hello(**STREAMING), [chunk("a", append=False), *[chunk("b")] * 700]
    agent.SubscribeToTask = lambda params: [{"task": task("WORKING")}, *events, update("COMPLETED")]
    done = watch(agent)
    assert (done.exit_code, done.flags, len(done.shown)) == (0, [], 703)
    events[500] = {"artifactUpdate": chunk("c")["artifactUpdate"] | {"taskId": "other"}}
    assert watch(agent).flags == [("fail", "events.artifact-names-task")]


def test_a_state_that_a2a_lacks_is_not_polled_for_ever(hello, watch):
    agent = hello()
    agent.task["status"]["state"] = "completed"
    done = watch(agent)
    assert (done.exit_code, done.shown) == (1, ["completed"]) and "no state of" in done.stderr
