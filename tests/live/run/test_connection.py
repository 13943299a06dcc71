"""What the shared client does for real deployments: TLS, rate limits, addresses and sizes."""

import gzip
import json
import ssl
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import grpc
import pytest

trustme = pytest.importorskip("trustme")

GET = {"operation": "get_task", "params": {"id": "t"}, "expect": {"body": {"x": {"absent": True}}}}
REFUSED = {"operation": "get_task", "params": {"id": "t"}, "expect_error": {}}


@contextmanager
def grpc_interface(agent, answer, credentials=None):
    """Serve GetTask on a port of its own, and name that in the agent's card."""
    methods = {"GetTask": grpc.unary_unary_rpc_method_handler(answer)}
    service = grpc.method_handlers_generic_handler("lf.a2a.v1.A2AService", methods)
    server, place = grpc.server(ThreadPoolExecutor(1), [service]), "127.0.0.1:0"
    port = (
        server.add_secure_port(place, credentials)
        if credentials
        else server.add_insecure_port(place)
    )
    agent.card["supportedInterfaces"].append(
        {"url": f"127.0.0.1:{port}", "protocolBinding": "GRPC"}
    )
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(0).wait()


@pytest.fixture
def private(mock, tmp_path, monkeypatch):
    """Start an agent whose authority is in ca.pem. With `mutual`, it wants cert.pem and key.pem."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    client = ca.issue_cert("client.invalid")
    client.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    client.private_key_pem.write_to_path(tmp_path / "key.pem")

    @contextmanager
    def start(*, mutual=False, grpc_issuer=ca):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        ca.issue_cert("127.0.0.1").configure_cert(context)
        ca.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED if mutual else ssl.CERT_NONE
        own = grpc_issuer.issue_cert("127.0.0.1")
        pair = own.private_key_pem.bytes(), own.cert_chain_pems[0].bytes()
        credentials = grpc.ssl_server_credentials([pair], ca.cert_pem.bytes(), mutual)
        agent = mock(tls=context)
        with grpc_interface(agent, lambda request, context: b"", credentials):
            yield agent

    return start


@pytest.mark.parametrize("transport", ["rest", "grpc"])
def test_a_private_authority_is_trusted_on_request(
    private, attempt, monkeypatch, tmp_path, transport
):
    with private() as agent:
        done = attempt(agent, [GET], transport=transport)
        assert done.result == "error" and "we do not trust the certificate" in done.why
        assert (
            attempt(agent, [GET], "--ca-cert", tmp_path / "ca.pem", transport=transport).result
            == "pass"
        )
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert attempt(agent, [GET], transport=transport).result == "pass"


def test_an_untrusted_certificate_on_grpc_is_named(private, attempt, tmp_path):
    with private(grpc_issuer=trustme.CA()) as agent:
        done = attempt(agent, [GET], "--ca-cert", tmp_path / "ca.pem", transport="grpc")
    assert done.result == "error" and "we do not trust the certificate" in done.why


@pytest.mark.parametrize("transport", ["rest", "grpc"])
def test_a_client_certificate_is_presented(private, attempt, tmp_path, transport):
    trust = ["--ca-cert", tmp_path / "ca.pem"]
    own = ["--client-cert", tmp_path / "cert.pem", "--client-key", tmp_path / "key.pem"]
    with private(mutual=True) as agent:
        done = attempt(agent, [GET], *trust, transport=transport)
        assert done.result == "error" and "--client-cert" in done.why
        assert attempt(agent, [GET], *trust, *own, transport=transport).result == "pass"


@pytest.mark.parametrize("option", ["--ca-cert", "--client-cert", "--client-key"])
def test_an_unusable_certificate_file_is_named(acts, mock, tmp_path, option):
    (tmp_path / "bad.pem").write_text("rubbish")
    done = acts("card", mock().url, option, "bad.pem")
    assert done.exit_code == 2 and ("bad.pem" in done.stderr or "needs" in done.stderr)


def test_a_token_goes_to_a_grpc_port_only_if_allowed(mock, attempt):
    agent, seen = mock(), []
    with grpc_interface(agent, lambda request, context: seen.append(request) or b"") as address:
        done = attempt(agent, [GET], "--token", "hush", transport="grpc")
        assert f"--allow-host {address}" in done.why and not seen
        options = "--token", "hush", "--allow-host", address
        assert attempt(agent, [GET], *options, transport="grpc").result == "pass"


@pytest.mark.parametrize(("size", "result"), [(50_000, "pass"), (2_000_000, "error")])
def test_our_grpc_limit_is_never_the_agents_refusal(mock, attempt, size, result):
    agent = mock()
    with grpc_interface(
        agent, lambda _, context: context.abort(grpc.StatusCode.NOT_FOUND, "x" * size)
    ):
        done = attempt(agent, [{**REFUSED, "expect": {"status": 404}}], transport="grpc")
    assert done.result == result and ("our size limit" in done.why) == (result == "error")


def test_a_cookie_is_masked_when_echoed(mock, attempt):
    agent = mock(lambda r: r.send({"x": "your session is s3ss/10n"}))
    done = attempt(agent, [GET], "--header", "Cookie: a=1; sid=s3ss%2F10n; b=2")
    assert done.failure["actual"] == '"your session is ***"'


@pytest.mark.parametrize("path", ["/api/.well-known/tides/card.json?code=k3y-k3y-k3y", "/a/card"])
def test_the_address_of_the_card_is_kept(mock, attempt, path):
    agent = mock(lambda r: r.send({}, 404))
    agent.card_path = path
    step = {"operation": "get_agent_card", "expect": {"body": {"name": "mock"}}}
    done = attempt(SimpleNamespace(url=agent.url + path), [step], "-v")
    assert done.result == "pass" and "k3y" not in done.output + json.dumps(done.report)


def test_a_card_with_a_key_twice_is_refused(acts, mock):
    agent = mock()
    agent.card = b'{"name": "a", "capabilities": {"streaming": true, "streaming": false}}'
    done = acts("card", agent.url)
    assert done.exit_code != 0 and "duplicate key `streaming`" in done.output


def test_ordinary_headers_are_sent_unless_the_test_has_its_own(mock, attempt):
    agent, raw = mock(), {"method": "GET", "path": "/tasks"}
    attempt(agent, [{"raw": raw}, {"raw": {**raw, "headers": {"ACCEPT": "text/html"}}}])
    assert [r.headers.get_all("Accept") for r in agent.requests] == [["*/*"], ["text/html"]]
    assert agent.requests[0].headers["User-Agent"].startswith("acts-tool/")


def test_a_ping_is_no_event(mock, attempt):
    def answer(request):
        request.start(media_type="text/event-stream")
        request.wfile.write(b'event: ping\ndata: 12:00\n\nevent: ping\ndata: {"message": "hi"}\n\n')
        request.wfile.write(b'event: Task\ndata: {"task": {"id": "t"}}\n\n')

    step = {"operation": "subscribe_to_task", "params": {"id": "t"}}
    counts = {"min_count": 1, "max_count": 1}
    assert attempt(mock(answer), [{**step, "expect_stream": counts}]).result == "pass"


def test_a_compressed_reply_is_read_within_a_bound(mock, attempt):
    def packed(content, coding):
        return mock(lambda r: r.send(content, **{"Content-Encoding": coding}))

    assert attempt(packed(gzip.compress(b"{}"), "gzip"), [GET]).result == "pass"
    bomb = gzip.compress(bytes(100 << 20), 1)
    tracemalloc.start()
    try:
        assert "10 MB" in attempt(packed(bomb, "gzip"), [GET]).why
        assert "compressed" in attempt(packed(gzip.compress(bomb), "gzip, gzip"), [GET]).why
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("refusals", "after", "result", "requests"),
    [(2, "0", "pass", 3), (9, "0", "error", 4), (1, "3600", "error", 1)],
)
def test_a_rate_limit_is_waited_for_within_a_bound(
    mock, attempt, refusals, after, result, requests
):
    def answer(request):
        status = 429 if len(agent.requests) <= refusals else 200
        request.send({}, status, **{"Retry-After": after})

    agent = mock(answer)
    assert (attempt(agent, [GET]).result, len(agent.requests)) == (result, requests)


@pytest.mark.parametrize(
    "raw",
    [
        {"headers": {"Content-Length": "1"}},
        {"headers": {"Content-Length": "99"}},
        {"path": "/a\tb"},
    ],
)
def test_a_request_that_http_cannot_carry_is_an_error(mock, attempt, raw):
    step = {"raw": {"method": "POST", "path": "/x", "body": {"a": 1}, **raw}}
    assert attempt(mock(), [step], description="broken").result == "error"


@pytest.mark.parametrize("option", ["--report", "--junit"])
def test_an_output_replaces_only_its_own_kind(acts, mock, attempt, tmp_path, option):
    assert attempt(mock(), [GET]).result == attempt(mock(), [GET]).result == "pass"
    for name in ("t.acts.json", "r.xml" if option == "--report" else "r.json"):
        before = (tmp_path / name).read_bytes()
        done = acts("run", "t.acts.json", option, name)
        assert done.exit_code == 2 and "not overwritten" in done.stderr
        assert (tmp_path / name).read_bytes() == before
