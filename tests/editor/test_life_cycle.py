"""The server keeps to LSP 3.17's life cycle, and to what the client has declared."""

import json
import subprocess

import pytest

from tests.editor.client import COMMAND
from tests.editor.samples import document

TEXT = document("operation: get_task\nparams: {id: x, historyLenght: 1}\nexpect: {body: {}}")


@pytest.fixture
def server(tmp_path):
    """Send a notification, or with an id a request, and return what arrives up to its reply."""
    process = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path)

    def send(method, params=None, **id):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}).encode()
        process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        process.stdin.flush()
        while id:
            headers = dict(line.split(b": ") for line in iter(process.stdout.readline, b"\r\n"))
            message = json.loads(process.stdout.read(int(headers[b"Content-Length"])))
            if message.get("id") == id["id"]:
                return message
        return None

    with process:
        yield send
        send("exit")


def test_requests_outside_the_life_cycle_are_refused(server):
    assert server("workspace/symbol", {"query": ""}, id=1)["error"]["code"] == -32002
    assert "result" in server("initialize", {"capabilities": {}}, id=2)
    assert server("initialize", {"capabilities": {}}, id=3)["error"]["code"] == -32600
    assert "error" not in server("shutdown", id=4)
    assert server("workspace/symbol", {"query": ""}, id=5)["error"]["code"] == -32600


def test_a_malformed_request_gets_the_error_of_the_life_cycle_first(server):
    assert server("textDocument/hover", {}, id=1)["error"]["code"] == -32002
    assert "result" in server("initialize", {"capabilities": {}}, id=2)
    assert server("textDocument/hover", {}, id=3)["error"]["code"] == -32602
    assert "error" not in server("shutdown", id=4)
    assert server("textDocument/hover", {}, id=5)["error"]["code"] == -32600


@pytest.mark.parametrize("takes_literals", [False, True])
def test_kinds_of_code_action_are_named_only_to_a_client_of_literals(server, takes_literals):
    support = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
    capabilities = {"textDocument": {"codeAction": support if takes_literals else {}}}
    hello = server("initialize", {"capabilities": capabilities}, id=1)
    offer = hello["result"]["capabilities"]["codeActionProvider"]
    assert "quickfix" in offer["codeActionKinds"] if takes_literals else offer is True


def test_unknown_capabilities_are_tolerated_and_only_declared_ones_used(server, tmp_path):
    capabilities = {
        "general": {"positionEncodings": ["utf-64", "utf-8"]},
        "workspace": {"symbol": {"symbolKind": {"valueSet": [99]}}, "applyEdit": "perhaps"},
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "plaintext"]}},
    }
    hello = server("initialize", {"capabilities": capabilities, "trace": "loud"}, id=1)
    assert hello["result"]["capabilities"]["positionEncoding"] == "utf-8"
    file = {"uri": (tmp_path / "a.acts.yaml").as_uri()}
    opened = {**file, "languageId": "yaml", "version": 1, "text": TEXT}
    server("textDocument/didOpen", {"textDocument": opened})

    def ask(method, word):
        *above, line = TEXT[: TEXT.index(word)].split("\n")
        at = {"line": len(above), "character": len(line)}
        place = {"position": at, "range": {"start": at, "end": at}, "context": None}
        if method == "codeAction":
            place["context"] = {"diagnostics": []}
        return server(f"textDocument/{method}", {"textDocument": file, **place}, id=2)["result"]

    hover = ask("hover", "get_task")["contents"]
    assert hover["kind"] == "plaintext" and "GetTask" in hover["value"]
    assert "**" not in hover["value"] and "```" not in hover["value"]
    items = ask("completion", "}}")["items"]
    assert items and all(item["kind"] <= 18 for item in items)
    assert {item["documentation"]["kind"] for item in items} == {"plaintext"}
    assert [action["command"] for action in ask("codeAction", "Lenght")] == ["acts-tool.runTest"]
    assert all(symbol["kind"] <= 18 for symbol in ask("documentSymbol", "id"))
