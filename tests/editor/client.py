"""An editor for tests and the benchmark: pygls's client, on the real command's stdio."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.lsp.client import LanguageClient

CURSOR = "‸"
COMMAND = (sys.executable, "-m", "acts_tool", "lsp")
_TIMEOUT = 60
_DECLARED = {
    "codeAction": {
        "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
        "isPreferredSupport": True,
    },
    "completion": {
        "completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]},
        "completionItemKind": {"valueSet": list(range(1, 26))},
    },
    "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    "hover": {"contentFormat": ["markdown"]},
    "publishDiagnostics": {
        "relatedInformation": True,
        "versionSupport": True,
        "codeDescriptionSupport": True,
    },
}


def position(text, offset):
    """In UTF-16 units, worked out apart from the server's way."""
    *above, line = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(above), len(line.encode("utf-16-le")) // 2)


def offset_of(text, at):
    start = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))][at.line]
    return start + len(text[start:].encode("utf-16-le")[: at.character * 2].decode("utf-16-le"))


def text_in(text, range):
    return text[offset_of(text, range.start) : offset_of(text, range.end)]


def applied(text, edits):
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = offset_of(text, edit.range.start), offset_of(text, edit.range.end)
        text = text[:start] + edit.new_text + text[end:]
    return text


class Editor:
    def __init__(self, folder, command=COMMAND, is_minimal=False):
        self.folder, self.texts, self.versions = Path(folder), {}, {}
        self.published, self.messages = {}, []
        self.loop, self.news = asyncio.new_event_loop(), asyncio.Event()
        self.client = LanguageClient("tests", "1")

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published[params.uri] = params
            self.news.set()

        @self.client.feature(types.WINDOW_SHOW_MESSAGE)
        def show(params):
            self.messages.append(params.message)

        self.client.feature(types.WINDOW_LOG_MESSAGE)(lambda params: None)
        self.wait(self.client.start_io(*command, cwd=folder))
        self.process = self.client._server
        self.log = self.loop.create_task(self.process.stderr.read())
        capabilities = get_converter().structure(
            {"textDocument": _DECLARED}, types.ClientCapabilities
        )
        hello = types.InitializeParams(capabilities, root_uri=self.folder.as_uri())
        if is_minimal:
            hello = types.InitializeParams(types.ClientCapabilities())
        self.request(types.INITIALIZE, hello)
        self.notify(types.INITIALIZED, types.InitializedParams())

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, _TIMEOUT))

    def send(self, method, params):
        """A request that is under way."""
        return asyncio.wrap_future(
            self.client.protocol.send_request(method, params), loop=self.loop
        )

    def request(self, method, params):
        return self.wait(self.send(method, params))

    def notify(self, method, params):
        self.client.protocol.notify(method, params)

    def quit(self):
        """The exit code, and what the server wrote to standard error."""
        self.request(types.SHUTDOWN, None)
        self.notify(types.EXIT, None)
        code, log = self.wait(self.process.wait()), self.wait(self.log)
        self.wait(self.client.stop())
        self.loop.close()
        return code, log.decode()

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def show(self, name, text):
        """Open a document or replace its text. Gives the position of the cursor, if it has one."""
        before, _, after = text.partition(CURSOR)
        if name in self.texts:
            self.replace(name, 0, len(self.texts[name]), before + after)
        else:
            self.texts[name], self.versions[name] = before + after, self.versions.get(name, 0) + 1
            item = types.TextDocumentItem(
                self.uri(name), "yaml", self.versions[name], before + after
            )
            self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        return position(before, len(before))

    def replace(self, name, start, end, new):
        old = self.texts[name]
        self.texts[name] = old[:start] + new + old[end:]
        self.versions[name] += 1
        range = types.Range(position(old, start), position(old, end))
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        change = types.TextDocumentContentChangePartial(range, new)
        params = types.DidChangeTextDocumentParams(document, [change])
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)

    def close(self, name):
        del self.texts[name]
        params = types.DidCloseTextDocumentParams(self.document(name))
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, params)

    def diagnostics(self, name, until=lambda _: True):
        """Those of the document's latest version, once they meet a condition."""
        while True:
            latest = self.published.get(self.uri(name))
            if latest and latest.version == self.versions[name] and until(latest.diagnostics):
                return list(latest.diagnostics)
            self.news.clear()
            self.wait(self.news.wait())

    def ask(self, method, name, **fields):
        params = types.METHOD_TO_TYPES[method][2](text_document=self.document(name), **fields)
        return self.request(method, params)

    def at_cursor(self, method, name, text, **fields):
        return self.ask(method, name, position=self.show(name, text), **fields)
