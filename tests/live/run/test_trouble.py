"""Agents that misbehave, the runner's own trouble, and what must stay secret."""

import itertools
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from xml.etree import ElementTree

import grpc
import pytest

GET = {"operation": "get_task", "params": {"id": "t"}, "expect": {"body": {"x": {"absent": True}}}}
SUBSCRIBE = {"operation": "subscribe_to_task", "params": {"id": "t"}}
SECRET = 'hush/"hush"+1'


def flood(request):
    request.start()
    while True:
        request.wfile.write(b" " * 1_000_000)


@pytest.mark.parametrize(
    ("step", "script", "why"),
    [
        (GET, lambda r: r.hang(), "no complete reply"),
        (GET, flood, "10 MB"),
        (GET, lambda r: r.send(b"<html>\xff\x00\x1b[2J"), "not JSON"),
        (GET, lambda r: r.send(b'{"a": NaN}'), "not JSON"),
        (GET, lambda r: r.send([1]), "not a JSON object"),
        (GET, lambda r: r.send(b"[" * 200_000), "nested"),
        (GET, lambda r: r.send(b'{"a":' * 200 + b"1" + b"}" * 200), "nested"),
        (GET, lambda r: r.send(b'{"x": "\\ud800\\uffff"}'), "not as expected"),
        (GET, lambda r: r.wfile.write(b"not http\r\n\r\n"), "garbled"),
        (GET, lambda r: r.send(b"{}", **{"Content-Encoding": "gzip"}), "garbled"),
        (GET, lambda r: r.send({}, 307, Location=r.path), "redirected"),
        (GET, lambda r: r.stream([{}]), "is an event stream"),
        (SUBSCRIBE, lambda r: r.stream(itertools.repeat({})), "10000 events"),
        (SUBSCRIBE, lambda r: r.stream(["text"]), "not a JSON object"),
        (SUBSCRIBE, lambda r: r.stream([{}], ending=""), "middle of an event"),
        (SUBSCRIBE, lambda r: r.send({}), "not an event stream"),
    ],
)
def test_a_bad_agent_fails_the_test(mock, attempt, tmp_path, step, script, why):
    done = attempt(mock(script), [step], "--timeout", 1 if "complete" in why else 30)
    is_our_limit = why in ("10 MB", "nested", "redirected", "10000 events", "no complete reply")
    assert (done.result, done.exit_code) == (("error", 2) if is_our_limit else ("fail", 1))
    assert why in done.why
    assert "\x1b" not in done.output
    assert ElementTree.parse(tmp_path / "r.xml").find(".//testcase/*") is not None


@pytest.mark.parametrize(
    ("reply", "why"),
    [(b"\xff\xff", "not a valid Task"), (bytes(11 << 20), "10 MB")],
    ids=["x", "y"],
)
def test_rubbish_over_grpc_is_not_an_error_of_a2a(mock, attempt, reply, why):
    methods = {"GetTask": grpc.unary_unary_rpc_method_handler(lambda request, context: reply)}
    service = grpc.method_handlers_generic_handler("lf.a2a.v1.A2AService", methods)
    server, agent = grpc.server(ThreadPoolExecutor(1), [service]), mock()
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    agent.card["supportedInterfaces"] = [{"url": address, "protocolBinding": "GRPC"}]
    server.start()
    try:
        step = {"operation": "get_task", "params": {"id": "t"}, "expect_error": {}}
        done = attempt(agent, [step], transport="grpc")
    finally:
        server.stop(0).wait()
    assert done.result == ("error" if why == "10 MB" else "fail") and why in done.why


def test_no_connection_is_an_error(mock, attempt):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        done = attempt(SimpleNamespace(url=url), [GET])
        assert (done.result, done.exit_code) == ("error", 2)
        agent = mock()
        for transport, binding in (("rest", "HTTP+JSON"), ("grpc", "GRPC")):
            agent.card["supportedInterfaces"] = [{"url": url, "protocolBinding": binding}]
            done = attempt(agent, [GET], transport=transport)
            assert done.result == "error" and "nothing listens there" in done.why


def test_the_environment_is_read_only_as_allowed(mock, attempt, monkeypatch):
    agent, step = mock(), {"operation": "get_task", "params": {"id": "{{mine}}"}}
    variables = {"mine": "{{env.MINE}}"}
    assert "not set" in attempt(agent, [step], "--allow-env", "MINE", variables=variables).why
    monkeypatch.setenv("MINE", SECRET)
    done = attempt(agent, [step], variables=variables)
    assert done.result == "error" and "--allow-env MINE" in done.why
    assert not agent.requests
    done = attempt(agent, [step], "--allow-env", "MINE", "-v", variables=variables)
    assert done.result == "pass" and "hush" in agent.requests[0].path
    assert "hush" not in done.output


def test_credentials_are_sent_and_masked_everywhere(mock, attempt, monkeypatch, tmp_path):
    def echo(request):
        seen = request.headers["Authorization"] + request.headers["X-Key"]
        request.send({"x": seen * 200}, **{"X-Seen": seen})

    monkeypatch.setenv("ACTS_TOKEN", SECRET)
    monkeypatch.setenv("ACTS_HEADERS", "X-Key: k3y-k3y")
    agent = mock(echo)
    done = attempt(agent, [GET], "-v")
    assert agent.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    for text in (done.output, *((tmp_path / name).read_text() for name in ("r.json", "r.xml"))):
        assert "***" in text and "hus" not in text and "k3y" not in text


@pytest.mark.parametrize("way", ["raw", "redirect", "card"])
def test_nothing_goes_elsewhere_unless_allowed(mock, attempt, way):
    elsewhere, step = mock(), GET
    agent = mock(lambda r: r.send({}, 307, Location=elsewhere.url + "/x"))
    if way == "raw":
        step = {"raw": {"method": "GET", "path": elsewhere.url + "/x"}, "expect": {"status": 200}}
    elif way == "card":
        agent.card["supportedInterfaces"][1]["url"] = elsewhere.url
    address = elsewhere.url.removeprefix("http://")
    done = attempt(agent, [step], "--token", SECRET)
    assert done.result == "error" and f"--allow-host {address}" in done.why
    assert not elsewhere.requests
    assert attempt(agent, [step], "--token", SECRET, "--allow-host", address).result == "pass"
    assert len(elsewhere.requests) == 1


@pytest.mark.parametrize("start", ["//", "@", "/../../", "\\\\"])
def test_a_path_stays_on_the_agent(mock, attempt, start):
    agent, elsewhere = mock(), mock()
    path = start + elsewhere.url.removeprefix("http://")
    attempt(agent, [{"raw": {"method": "GET", "path": path}, "expect": {"status": 404}}])
    assert agent.requests and not elsewhere.requests


def test_without_secrets_a_card_may_name_another_port(mock, attempt):
    agent, beside = mock(), mock()
    agent.card["supportedInterfaces"][1]["url"] = beside.url
    assert attempt(agent, [GET]).result == "pass"


def test_a_test_with_a_lint_error_is_not_sent(mock, attempt, tmp_path):
    agent, old = mock(), {"operation": "list_tasks", "params": {"cursor": "x"}}
    for settings in ("", 'ignore = ["old-field"]'):
        (tmp_path / "acts-tool.toml").write_text(settings)
        done = attempt(agent, [old], description="broken")
        assert (done.result, done.exit_code) == ("error", 2)
    assert not agent.requests


def test_what_the_runner_lacks_is_a_skip_with_its_reason(mock, attempt):
    agent = mock(lambda r: r.send({"error": {"code": 404}}, 404))
    step = {"operation": "get_task", "params": {"id": "{{otherUserTaskId}}"}, "expect_error": {}}
    needs = {"runner_requirements": ["auth_credentials"]}
    done = attempt(agent, [step], **needs)
    assert (done.result, done.exit_code) == ("skip", 2) and "--other-user-task" in done.output
    assert attempt(agent, [step], "--other-user-task", "theirs", **needs).result == "pass"
    done = attempt(agent, [GET], preconditions={"skills": [{"id": "juggling"}]})
    assert done.result == "skip" and "juggling" in done.why


def test_an_undeclared_behaviour_fails(mock, attempt, tmp_path):
    entry = "{prefix: tck-cancel, description: x}"
    (tmp_path / "sut-behaviors.yaml").write_text(f'acts_version: "1.0"\nbehaviors: [{entry}]')
    assert (
        attempt(mock(), [GET], "--assume-scripted", requires_behaviors=["tck-cancel"]).result
        == "pass"
    )
    assert attempt(mock(), [GET], requires_behaviors=["tck-multi-turn"]).result == "fail"


def test_a_pattern_that_backtracks_is_an_error(mock, attempt, monkeypatch):
    monkeypatch.setattr("acts_tool.core.assertions.patterns.TIMEOUT", 0.1)
    agent = mock(lambda request: request.send({"nextPageToken": "b" * 40 + "="}))
    words = {"nextPageToken": {"matches": "^([a-z0-9]+-?)+$"}}
    outcome = attempt(agent, [{"operation": "list_tasks", "expect": {"body": words}}])
    assert outcome.result == "error" and "gave no answer" in outcome.why


def test_an_interface_of_a_later_version_is_used(mock, attempt):
    agent = mock()
    agent.card["supportedInterfaces"][1]["protocolVersion"] = "1.1"
    assert attempt(agent, [{"operation": "list_tasks"}]).result == "pass"
