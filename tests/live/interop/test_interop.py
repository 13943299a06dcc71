"""`acts-tool interop`, on our own agents."""

import json
import socket
import ssl
from pathlib import Path

import pytest
import trustme

from tests.live.interop.agents import Canned, Honest

OURS = ("a=reference", "b=reference")
PLAIN = ("--binding", "jsonrpc", "--mode", "send")


def test_one_chain_covers_every_pair(interop):
    done = interop(*OURS, "c=reference:profile=auth")
    assert (done.exit_code, len(done.where("pass"))) == (0, 6 * 3 * 4)
    assert [len(circuit["hops"]) for circuit in done.report["circuits"]] == [6] * 12
    assert done.edges["a", "b", "grpc", "push"]["evidence"] == ["token", "notification", "task"]
    assert done.edges["c", "a", "rest", "resubscribe"]["evidence"] == ["token", "task", "cancel"]


def test_the_playground_shows_each_hop(acts):
    done = acts("interop", "-v", "--binding", "grpc", "--mode", "resubscribe")
    assert done.exit_code == 0
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["bob", "alice", "grpc", "pass"] in rows
    sent = [row[-1] for row in rows if row[:1] == [">"]]
    assert sent == ["SendStreamingMessage", "SubscribeToTask", "CancelTask"] * 2


def test_options_choose_edges(interop):
    done = interop(*OURS, "c=reference", "--edge", "a:*", "--edge", "c->b", *PLAIN)
    assert set(done.edges) == done.where("pass")
    assert done.pairs("pass") == {("a", "b"), ("a", "c"), ("c", "b")}


@pytest.mark.parametrize(
    ("fault", "mode", "words"),
    [
        ("cancel-does-nothing", "resubscribe", "after CancelTask"),
        ("webhook-never-called", "push", "did not push"),
    ],
)
def test_a_failed_chain_is_narrowed_to_its_edges(interop, monkeypatch, fault, mode, words):
    monkeypatch.setattr("acts_tool.live.interop.engine._PUSH_SECONDS", 1)
    monkeypatch.setattr("acts_tool.live.agent.instructions._CANCEL_POLLS", 1)
    options = ("--binding", "rest", "--mode", "send", "--mode", mode)
    done = interop(*OURS, f"c=reference:fault={fault}", *options)
    assert done.exit_code == 1
    assert done.where("fail") == {("a", "c", "rest", mode), ("b", "c", "rest", mode)}
    assert words in done.edges["a", "c", "rest", mode]["message"]
    assert len(done.where("pass")) == 10


@pytest.mark.parametrize(
    ("variant", "mode", "result"),
    [
        ("cancels-later", "resubscribe", "pass"),
        ("short-history", "resubscribe", "pass"),
        ("schemes-without-requirements", "send", "pass"),
        ("refuses-loopback-webhooks", "push", "skip"),
    ],
)
def test_a_lawful_callee_does_not_fail(interop, variant, mode, result):
    options = ("--edge", "a:b", "--binding", "rest", "--mode", mode)
    done = interop("a=reference", f"b=reference:variant={variant}", *options)
    assert done.pairs(result) == {("a", "b")}


def test_what_the_cards_do_not_offer_is_skipped_with_the_reason(interop, mock, monkeypatch):
    monkeypatch.setattr("acts_tool.live.interop.engine._PUSH_SECONDS", 0.1)
    done = interop("a=reference", f"m={Honest(mock()).url}", "--edge", "a:m")
    assert (done.exit_code, done.where("pass")) == (0, {("a", "m", "jsonrpc", "send")})
    assert done.edges["a", "m", "grpc", "send"]["message"] == "m does not offer grpc"
    assert done.edges["a", "m", "jsonrpc", "stream"]["message"] == "m does not declare streaming"
    assert "does not declare push" in done.edges["a", "m", "jsonrpc", "push"]["message"]


def test_nothing_but_skips_is_no_verdict(interop, mock):
    done = interop("a=reference", f"m={Honest(mock()).url}", "--binding", "grpc")
    assert (done.exit_code, done.report["summary"]) == (2, {"pass": 0, "fail": 0, "skip": 8})


def test_a_dead_agent_costs_only_its_own_edges(interop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = interop(*OURS, f"x=http://127.0.0.1:{closed.getsockname()[1]}", *PLAIN)
    assert (done.exit_code, done.pairs("pass")) == (1, {("a", "b"), ("b", "a")})
    assert len(done.where("fail")) == 4
    assert "x cannot be reached" in done.edges["a", "x", "jsonrpc", "send"]["message"]


@pytest.mark.parametrize("bindings", [("JSONRPC", "GRPC", "HTTP+JSON"), ("HTTP+JSON",)])
def test_an_agent_of_0_3_takes_part(interop, mock, running, bindings):
    """A card of 0.3, before the interfaces of a real server of 0.3."""
    server, old = running(with_legacy=True), mock()
    places = [
        {"transport": name, "url": server.grpc_address if name == "GRPC" else server.url}
        for name in bindings
    ]
    old.card = {"name": "old", "protocolVersion": "0.3.0", "capabilities": {"streaming": True}}
    old.card |= {"url": server.url, "preferredTransport": bindings[0]}
    old.card |= {"additionalInterfaces": places}
    agents = ("a=reference", "new=reference:legacy=no", f"old={old.url}")
    done = interop(*agents, "--edge", "old:*", "--edge", "new:old", "--mode", "stream")
    assert done.pairs("pass") == {("old", "a"), ("new", "old")}
    assert len(done.where("pass")) == 2 * len(bindings)
    assert "only A2A 0.3" in done.edges["old", "new", "rest", "stream"]["message"]


def test_the_report_names_each_agent_and_is_refused_by_receipt(acts, mock):
    other = Honest(mock())
    assert acts("interop", "a=reference", f"m={other.url}", *PLAIN, "--report", "r.json").stdout
    report = json.loads(Path("r.json").read_text())
    assert (report["format"], report["summary"]["pass"]) == (1, 2)
    facts = {"name": "m", "card_name": "mock", "version": "7", "url": other.url}
    assert report["agents"][1] == facts | {"bindings": {"jsonrpc": ["1.0"]}}
    refused = acts("receipt", "r.json")
    assert refused.exit_code == 2
    assert "r.json is a report of `acts-tool interop`" in refused.stderr


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_an_agents_words_stay_text(acts, mock, output):
    other = Canned(mock())
    other.server.card["name"] = "\x1b[2J|<i>"
    done = acts("interop", "a=reference", f"m={other.url}", *PLAIN, "--format", output)
    assert "traversal-completed" in done.stdout
    assert "\x1b" not in done.stdout
    if output == "markdown":
        assert "| a | m | jsonrpc | **fail** |" in done.stdout
        assert not any(markup in done.stdout for markup in ("<b>", "<i>", "@all"))


def test_a_token_is_masked_and_not_passed_on(interop, mock):
    class Blabs(Honest):
        def call(self, call):
            return self.request.headers["Authorization"]

    other = Blabs(mock())
    done = interop("a=reference", f"m={other.url}", *PLAIN, "--token", "s3cret-token", "-v")
    assert "***" in done.edges["m", "a", "jsonrpc", "send"]["message"]
    assert "s3cret" not in done.output
    assert any("Authorization" not in request.headers for request in other.server.requests)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a=reference"], "it takes two agents"),
        (["a=reference", "b"], "NAME=URL"),
        (["a=reference", "a=reference"], "two agents are named `a`"),
        (["a=reference", "b c=reference"], "cannot name an agent"),
        (["a=reference", "b=referense"], "b: the agent's URL must start with"),
        (["a=reference", "b=reference:falt=x"], "did you mean `fault`?"),
        (["a=reference", "b=reference:profile=x"], "no profile"),
        (["a=reference", "b=reference:port=99999"], "not a port"),
        (["--edge", "alice:bobby"], "did you mean `bob`?"),
        (["--edge", "alice:alice"], "two different agents"),
        (["--webhook-url", "http://127.0.0.1"], "needs --webhook-listen"),
    ],
)
def test_wrong_usage(acts, arguments, words):
    done = acts("interop", *arguments)
    assert (done.exit_code, words in done.stderr) == (2, True), done.output


def test_a_private_agent_is_reached_with_the_tls_options(interop, mock, tmp_path, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.issue_cert("client.invalid").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "me.pem"
    )
    agents = f"own={Honest(mock(tls=context)).url}", "ours=reference", "--mode=send"
    [edge] = interop(*agents, "--edge=ours:own", "--binding=jsonrpc").edges.values()
    assert edge["result"] == "fail" and "we do not trust the certificate" in edge["message"]
    options = "--ca-cert=ca.pem", "--client-cert=me.pem", "--binding=jsonrpc"
    assert interop(*agents, *options).pairs("pass") == {("own", "ours"), ("ours", "own")}


def test_the_report_overwrites_no_other_file(acts, tmp_path):
    (tmp_path / "notes.json").write_text('{"mine": 1}')
    assert acts("interop", "--report", "notes.json").exit_code == 2
    assert (tmp_path / "notes.json").read_text() == '{"mine": 1}'
