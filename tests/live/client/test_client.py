"""The way to an agent: the same exchange on each binding, and where credentials may go."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from acts_tool.live.agent import serve
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient, connect
from acts_tool.live.client.errors import ClientError

MESSAGE = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "tck-stream-basic"}]}


@pytest.mark.parametrize("binding", ["jsonrpc", "rest", "grpc"])
def test_each_binding_gives_the_same_exchange(binding):
    async def talk():
        async with serve("full") as agent:
            client = await connect(agent.url, Access())
            stream = client.operation(binding, "send_streaming_message", {"message": MESSAGE})
            return await stream.read(), await client.operation(
                binding, "get_task", {"id": "x"}
            ).read()

    stream, refusal = asyncio.run(talk())
    assert stream.is_complete and stream.body == stream.events[0] and not stream.is_refusal
    assert stream.events[-1]["statusUpdate"]["status"]["state"] == "TASK_STATE_COMPLETED"
    assert refusal.error.name == "TaskNotFoundError" and refusal.request.params == {"id": "x"}


@pytest.mark.parametrize(
    ("binding", "name", "url"),
    [
        ("grpc", "GRPC", "grpc://agent.invalid:50051"),
        ("grpc", "GRPC", "http://other.invalid:50051"),
        ("rest", "HTTP+JSON", "http://agent.invalid"),
    ],
)
def test_credentials_for_https_never_go_without_tls(binding, name, url):
    card = {"supportedInterfaces": [{"url": url, "protocolBinding": name}]}
    home, hosts = httpx.URL("https://agent.invalid"), ("agent.invalid", "other.invalid")
    with pytest.raises(ClientError, match="without TLS"):
        AgentClient(home, card, Access({"authorization": "Bearer t"}, hosts)).address(binding)
    assert AgentClient(home, card, Access({}, hosts)).address(binding).scheme == "http"


@pytest.fixture
def proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        yield listener, f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize(
    ("replies", "text"),
    [
        ([b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.0 418 Tea\r\n\r\n"], "the status is 418"),
        ([b"rubbish"], "cannot connect"),
    ],
)
def test_a_socks_proxy_is_used(acts, proxy, monkeypatch, replies, text):
    listener, address = proxy

    def answer():
        with listener.accept()[0] as caller:
            for reply in replies:
                caller.recv(4096)
                caller.sendall(reply)

    monkeypatch.setenv("ALL_PROXY", f"socks5://{address}")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(answer)
        done = acts("card", "http://agent.invalid/card.json")
    assert done.exit_code == 2 and text in done.stderr


def test_an_unusable_proxy_is_named(acts, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://me:hush@{proxy[1]}")
    done = acts("card", "http://agent.invalid")
    assert done.exit_code == 2 and "ALL_PROXY" in done.stderr and "hush" not in done.stderr


def test_a_secret_that_a_message_cut_short_is_masked():
    access = Access({"authorization": "Bearer eyJhbGci.eyJzdWIi.c2ln"})
    assert access.masked("got `x eyJhbGci.eyJz…`, and so on…") == "got `x ***…`, and so on…"
