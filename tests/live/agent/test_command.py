"""`acts-tool agent`."""

import signal
import socket
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

from acts_tool.cli import cli


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serves_what_it_prints_until_stopped(stop):
    program = [sys.executable, "-c", "from acts_tool.cli import main; main()"]
    options = ["agent", "--profile", "auth", "--fault", "get-invents-task"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(program + options, text=True, **pipes) as process:
        try:
            facts = dict(process.stdout.readline().split(":", 1) for _ in range(9))
            headers = {"Authorization": f"Bearer {facts['Token'].strip()}", "A2A-Version": "1.0"}
            with httpx.Client(base_url=facts["URL"].strip(), trust_env=False) as http:
                assert http.get("/tasks/none").status_code == 401
                assert http.get("/tasks/none", headers=headers).json()["id"] == "none"
                assert http.post("/", content="{", headers=headers).json()["error"]
                process.send_signal(stop)
                assert process.wait(30) == 0
            assert process.stderr.read() == "Press Ctrl-C to stop.\n"
        finally:
            process.kill()


def test_a_busy_port_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(cli, ["agent", "--port", str(port)])
    assert result.exit_code == 2
    assert f"Cannot listen on 127.0.0.1:{port}" in result.stderr


def test_an_unknown_fault_offers_names():
    result = CliRunner().invoke(cli, ["agent", "--fault", "ignore-history"])
    assert result.exit_code == 2
    assert "ignores-history-length" in result.stderr


def test_serves_several_agents_each_in_its_own_way():
    program = [sys.executable, "-m", "acts_tool", "agent", "--profile", "reduced"]
    agents = ["slim", "odd:profile=full,fault=get-invents-task,legacy=yes"]
    with subprocess.Popen(program + agents, text=True, stdout=subprocess.PIPE) as process:
        try:
            blocks = "".join(process.stdout.readline() for _ in range(20)).split("\n\n")
            seen = {}
            for block in blocks:
                facts = dict(map(str.strip, line.split(":", 1)) for line in block.splitlines())
                with httpx.Client(trust_env=False, headers={"A2A-Version": "1.0"}) as http:
                    card = http.get(facts["Card"]).json()
                    status = http.get(f"{facts['URL']}/tasks/none").status_code
                versions = {one["protocolVersion"] for one in card["supportedInterfaces"]}
                seen[facts["Name"]] = (card["capabilities"]["streaming"], status, versions)
        finally:
            process.kill()
    assert seen == {"slim": (False, 404, {"1.0"}), "odd": (True, 200, {"1.0", "0.3"})}
