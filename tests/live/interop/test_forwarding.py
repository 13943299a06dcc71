"""The reference agent forwards only to loopback and to named hosts. No test leaves loopback."""

import httpx
import pytest

from acts_tool.core.errors import ToolError
from acts_tool.live.agent.outbound import Forwarding
from acts_tool.live.client.instruction import Forward, Reply, encode
from acts_tool.live.client.urls import grpc_url
from tests.live.interop.agents import Hangs, Honest, send, text_of

HELLO = (Reply("hello"),)


@pytest.fixture(autouse=True)
def localhost_is_foreign(request, monkeypatch):
    """So that a server of the test's own stands for another machine."""
    if "running" in request.fixturenames:
        monkeypatch.setattr("acts_tool.live.agent.outbound.is_loopback", "127.0.0.1".__eq__)


def foreign(address):
    return address.replace("127.0.0.1", "localhost")


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("way", ["url", "card redirect", "redirect", "card", "grpc", "push"])
def test_no_way_leads_to_a_host_that_was_not_named(running, mock, way, is_named):
    agent = running(forwarding=Forwarding(("localhost",) * is_named))
    near, far = Honest(mock()), Honest(mock())
    call, [interface] = Forward(near.url, "jsonrpc", HELLO), near.server.card["supportedInterfaces"]
    if way == "url":
        call = Forward(foreign(far.url), "jsonrpc", HELLO)
    elif way == "card":
        interface["url"] = foreign(far.url)
    elif way == "grpc":
        interface |= {"protocolBinding": "GRPC", "url": foreign(agent.grpc_address)}
        call = Forward(near.url, "grpc", HELLO)
    elif way == "push":
        call = Forward(far.url, "jsonrpc", HELLO, push_url=foreign(near.url))
    else:
        moved = foreign(far.url) + "/.well-known/agent-card.json" * (way == "card redirect")
        near.server.script = lambda request: request.send({}, 307, Location=moved)
        call = Forward(near.url + "/moved" * (way == "card redirect"), "jsonrpc", HELLO)
    answer = text_of(send(agent.url, encode((call,))))
    if is_named:
        assert answer == "hello"
    else:
        assert "does not forward to localhost:" in answer
        assert not far.server.requests


@pytest.mark.parametrize(
    "address",
    [
        "http://192.0.2.1",
        "http://0.0.0.0:1",
        "http://127.0.0.1.example.invalid",
        "http://localhost@example.invalid",
        "http://named.invalid:81",
        "file:///tmp",
    ],
)
def test_an_address_is_judged_by_its_text_alone(address):
    forwarding = Forwarding(("Named.invalid:80",))
    for allowed in ("http://named.invalid", "https://[::1]:1", "http://localhost"):
        forwarding.require_allowed(httpx.URL(allowed))
    with pytest.raises(ToolError):
        forwarding.require_allowed(httpx.URL(address))


@pytest.mark.parametrize(
    "target", ["unix:none", "ipv4:127.0.0.1:1,192.0.2.1:1", "dns://192.0.2.1/localhost:1"]
)
def test_grpcs_other_kinds_of_target_are_refused(target):
    with pytest.raises(ToolError):
        Forwarding().require_allowed(grpc_url(target, "http", "the target"))


def test_a_callee_that_hangs_fails_the_task(running, mock):
    agent, callee = running(forwarding=Forwarding(timeout=0.2)), Hangs(mock())
    task = send(agent.url, encode((Forward(callee.url, "jsonrpc", HELLO),)))
    assert task["status"]["state"] == "TASK_STATE_FAILED"
    assert "did not end within 0.2 s" in text_of(task)


def test_rubbish_fails_the_task(running):
    assert "The instruction is invalid" in text_of(send(running().url, b"\xff\xff"))
