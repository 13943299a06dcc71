"""Real git servers, on loopback."""

import base64
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest

from acts_tool.core.source.urls import short_name, without_credentials
from tests.publish.mirror.sources import CORPUS, Repository, contents, record

PASSWORD = "s3cret"


@contextmanager
def serving(kind, handler):
    with kind(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@pytest.fixture(scope="module")
def served(template, tmp_path_factory, git):
    """Also a pull request of two commits, and a commit of main that is no ref's tip."""
    path = tmp_path_factory.mktemp("served") / "own/repo"
    repository = Repository(git, shutil.copytree(template.path, path))
    repository.commit({"README.md": b"Later"})
    repository.git("checkout", "-q", "--detach")
    repository.commit({"README.md": b"Proposed"})
    repository.git("update-ref", "refs/pull/7/head", repository.commit({"README.md": b"Again"}))
    repository.git("checkout", "-q", "main")
    return repository


@pytest.fixture(scope="module")
def daemon(served):
    command = ["git", "daemon", "--inetd", "--export-all", f"--base-path={served.path.parents[1]}"]

    class Handler(BaseRequestHandler):
        def handle(self):
            subprocess.run(
                [*command, "--log-destination=none"], stdin=self.request, stdout=self.request
            )

    with serving(ThreadingTCPServer, Handler) as address:
        yield f"git://{address}"


@pytest.fixture(scope="module")
def http(served):
    """Asks for a password below /private."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            url, length = urlsplit(self.path), int(self.headers["Content-Length"] or 0)
            body = self.rfile.read(length)
            while self.headers["Transfer-Encoding"] == "chunked":
                size = int(self.rfile.readline(), 16)
                body += self.rfile.read(size + 2)[:-2]
                if not size:
                    break
            login = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
            if url.path.startswith("/private") and self.headers["Authorization"] != login:
                return self.answer({"Status": "401", "WWW-Authenticate": 'Basic realm="git"'})
            variables = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(served.path.parents[1]),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": url.path.removeprefix("/private"),
                "QUERY_STRING": url.query,
                "CONTENT_TYPE": self.headers["Content-Type"] or "",
            }
            command = ["git", "http-backend"]
            output = subprocess.run(command, input=body, env=variables, capture_output=True).stdout
            head, _, content = output.partition(b"\r\n\r\n")
            return self.answer(dict(h.split(": ", 1) for h in head.decode().splitlines()), content)

        do_POST = do_GET

        def answer(self, headers, content=b""):
            self.send_response(int(headers.pop("Status", "200")[:3]))
            for header in (*headers.items(), ("Content-Length", len(content))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with serving(ThreadingHTTPServer, Handler) as address:
        yield f"http://{address}"


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def run(tmp_path):
    """In a process of its own, with a home of its own."""

    def acts(*arguments, **variables):
        home = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(
            [sys.executable, "-m", "acts_tool", *arguments],
            cwd=tmp_path,
            env=home | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=100,
        )

    return acts


@pytest.fixture(params=["daemon", "http"])
def url(request, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return request.getfixturevalue(request.param) + "/own/repo"


def test_each_kind_of_revision_is_fetched(acts, url, served, dest):
    refs = {name: name for name in ("main", "refs/pull/7/head", "v1")}
    tip, inner, proposed = served.git("rev-parse", "v1^{}", "main~1", "refs/pull/7/head~1").split()
    for rev in (tip[:8], inner, inner[:7], proposed[:10], *refs):
        result = acts("mirror", "--repo", url, "--rev", rev)
        assert f"Fetching {rev} from {url}" in result.stderr
        assert record(dest)["commit"] == served.git("rev-parse", f"{rev}^{{}}")
        assert record(dest)["ref"] == refs.get(rev)
    assert CORPUS.items() <= contents(dest).items()
    assert "v1 has not moved" in acts("verify", dest, "--repo", url).stdout
    assert "Updated" in acts("mirror", "--rev", "main").stdout  # from the recorded source


def test_a_clone_gives_the_same_bytes_as_its_origin(acts, url, git, tmp_path):
    git(tmp_path, "clone", "-q", url, "clone")
    acts("mirror", "--repo", url, "--rev", "v1", "--dest", "fetched")
    acts("mirror", "--repo", "clone", "--rev", "v1", "--dest", "local")
    assert contents(tmp_path / "fetched") == contents(tmp_path / "local") != {}


def test_what_the_server_lacks_is_named(acts, url, dest):
    for repo, rev, message in [
        (url, "mian", "did you mean `main`?"),
        (url, "1" * 40, "no branch, tag or pull request of"),
        ("pip+" + url, "main", "give an https://, ssh:// or git:// URL"),
        (url + "-not", "main", "there is no such repository"),
    ]:
        result = acts("mirror", "--repo", repo, "--rev", rev)
        assert result.exit_code == 2
        assert message in result.stderr
    assert not dest.exists()


def test_a_password_comes_from_the_url_a_helper_or_netrc(run, http, tmp_path):
    url = f"{http}/private/own/repo"

    def mirror(dest, login=""):
        result = run(
            "mirror", "--rev", "v1", "--dest", dest, "--repo", url.replace("//", f"//{login}")
        )
        assert PASSWORD not in result.stdout + result.stderr
        return result.stderr

    assert "it asks for credentials" in mirror("none")
    assert "it refused your credentials" in mirror("wrong", f"bob:{PASSWORD}@")
    mirror("url", f"ann:{PASSWORD}@")
    (tmp_path / ".gitconfig").write_text("[credential]\nhelper = store\n")
    (tmp_path / ".git-credentials").write_text(http.replace("//", f"//ann:{PASSWORD}@") + "\n")
    mirror("helper")
    (tmp_path / ".git-credentials").unlink()
    (tmp_path / ".netrc").touch(0o600)
    (tmp_path / ".netrc").write_text(f"machine 127.0.0.1 login ann password {PASSWORD}\n")
    mirror("netrc")
    assert (
        contents(tmp_path / "url") == contents(tmp_path / "helper") == contents(tmp_path / "netrc")
    )
    assert record(tmp_path / "url")["source"] == url


def test_the_proxy_settings_are_used(run, closed_port, tmp_path):
    asked = []

    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append(self.path)
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    arguments = ("mirror", "--rev", "v1", "--repo", f"https://{closed_port}/own/repo")
    assert "Failed to connect" in run(*arguments).stderr
    with serving(ThreadingHTTPServer, Proxy) as proxy:
        assert "403" in run(*arguments, https_proxy=f"http://{proxy}").stderr
        assert "403" in run(*arguments, ALL_PROXY=proxy).stderr
        assert "Failed to connect" in run(*arguments, ALL_PROXY=proxy, no_proxy="127.0.0.1").stderr
        (tmp_path / ".gitconfig").write_text(f"[http]\nproxy = http://{proxy}\n")
        assert "403" in run(*arguments).stderr
    assert asked == [closed_port] * 3


def test_a_url_without_git_says_what_is_missing(run, closed_port):
    result = run("mirror", "--rev", "v1", "--repo", f"git://{closed_port}/own/repo", PATH="")
    assert result.returncode == 2 and "needs git" in result.stderr


def test_a_silent_server_is_given_up(acts, monkeypatch):
    monkeypatch.setattr("acts_tool.core.source.remote.TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"git://127.0.0.1:{silent.getsockname()[1]}/own/repo"
        assert "does not answer" in acts("mirror", "--rev", "v1", "--repo", url).stderr


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("https://token@host/own/repo.git?key=1", "https://host/own/repo.git"),
        ("https://ann:p@ss@host:8443/own/repo/", "https://host:8443/own/repo"),
        ("https://ann:pa/ss@host/own/repo", "https://host/own/repo"),
        ("ssh://git:pass@host/own/repo", "ssh://git@host/own/repo"),
        ("git@host:own/repo.git", "git@host:own/repo.git"),
    ],
)
def test_a_url_is_recorded_without_credentials(written, recorded):
    assert without_credentials(written) == recorded
    assert short_name(recorded) == "own/repo"
