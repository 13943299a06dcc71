"""A scripted agent on loopback, and a way to run one test against it."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        agent = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == agent.card_path:
            self.send(agent.card)
            return
        agent.requests.append(self)
        with suppress(OSError):
            agent.script(self)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *arguments):
        pass

    def start(self, status=200, media_type="application/json", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": media_type, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, body, status=200, **headers):
        self.start(status, **headers)
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def stream(self, events, ending="\n\n"):
        self.start(media_type="text/event-stream")
        for event in events:
            self.wfile.write(f"data: {json.dumps(event)}{ending}".encode())

    def hang(self):
        """Until the runner hangs up."""
        self.rfile.read(1)


@pytest.fixture
def mock():
    servers = []

    def start(script=lambda request: request.send({}), host="127.0.0.1", tls=None):
        agent = ThreadingHTTPServer((host, 0), Handler)
        agent.url, agent.script, agent.requests = f"http://{host}:{agent.server_port}", script, []
        if tls:
            agent.socket = tls.wrap_socket(agent.socket, server_side=True)
            agent.url = agent.url.replace("http:", "https:")
        agent.card_path = "/.well-known/agent-card.json"
        agent.card = {
            "name": "mock",
            "version": "7",
            "capabilities": {"streaming": True, "pushNotifications": True},
            "supportedInterfaces": [
                {"url": agent.url + path, "protocolBinding": binding, "protocolVersion": "1.0"}
                for path, binding in (("/rpc", "JSONRPC"), ("/rest/", "HTTP+JSON"))
            ],
        }
        threading.Thread(target=agent.serve_forever, args=[0.005], daemon=True).start()
        servers.append(agent)
        return agent

    yield start
    for agent in servers:
        agent.shutdown()
        agent.server_close()


@pytest.fixture
def attempt(acts, tmp_path):
    """Run one test, given as its steps, and give the command's outcome with the test's result."""

    def run(agent, steps, *options, transport="rest", variables=None, **keys):
        test = {"id": "CORE-TRY-001", "name": "Try", "level": "must", **keys, "steps": steps}
        steps[:] = [{"id": f"s{number}", **step} for number, step in enumerate(steps, 1)]
        if any("raw" in step for step in steps):
            test.setdefault("transport", [transport])
        document = {"acts_version": "1.0", "spec_version": "1.0"}
        document |= {"variables": variables} if variables else {}
        document["suites"] = [{"id": "try", "name": "Try", "tests": [test]}]
        (tmp_path / "t.acts.json").write_text(json.dumps(document, indent=1))
        url = ["--url", agent.url] if agent else []
        files = ["--report", "r.json", "--junit", "r.xml"]
        done = acts("run", "t.acts.json", *url, "--transport", transport, *files, *options)
        report = json.loads((tmp_path / "r.json").read_text())
        [entry] = report["suites"][0]["tests"]
        failure = entry.get("failure", {})
        why = failure.get("message") or entry.get("skip_reason", "")
        assert "lint error" not in why or keys.get("description") == "broken", done.output
        return SimpleNamespace(
            result=entry["result"],
            why=why,
            failure=failure,
            entry=entry,
            report=report,
            output=done.output,
            exit_code=done.exit_code,
        )

    return run
