"""The open documents, and when their diagnostics are published."""

import asyncio
import logging
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from acts_tool import __version__
from acts_tool.core.diagnostics import Span
from acts_tool.core.source.disk import absolute
from acts_tool.editor.lsp.diagnostics import RulePages, translated
from acts_tool.editor.lsp.text import Text
from acts_tool.editor.workspace import View, Workspace
from acts_tool.language.model import File

# In seconds. The first lets a burst of edits, and a completion, go before the analysis.
_AFTER_A_KEYSTROKE, _AFTER_A_PAUSE, _BETWEEN_LOOKS_AT_THE_DISK = 0.005, 0.2, 1.0

logger = logging.getLogger(__name__)


@dataclass
class Buffer:
    uri: str
    path: Path
    version: int
    text: Text
    failures: list[types.Diagnostic] = field(default_factory=list)
    """Of the last run of a test, until the next edit."""
    published: tuple[int, list[types.Diagnostic]] | None = None
    timer: asyncio.TimerHandle | None = None


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """In place of pygls's own copy of the text; see `Text`."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops a request that is malformed, and the client would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("acts-tool", __version__, protocol_cls=_Protocol)
        self.analysis, self.rule_pages = Workspace(), RulePages()
        self.buffers: dict[str, Buffer] = {}
        self.has_shut_down = False
        self._problems_shown: set[str] = set()
        self.on(types.INITIALIZED, lambda _: self._watch_disk())
        self.on(types.SHUTDOWN, lambda _: setattr(self, "has_shut_down", True))
        self.on(types.TEXT_DOCUMENT_DID_OPEN, self._open)
        self.on(types.TEXT_DOCUMENT_DID_CHANGE, self._change)
        self.on(types.TEXT_DOCUMENT_DID_CLOSE, self._close)
        self.on(types.TEXT_DOCUMENT_DID_SAVE, lambda _: self.look_at_disk())
        self.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: self.look_at_disk())
        self.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, lambda _: None)

    def on(self, method: str, handler: Any, options: Any = None) -> None:
        self.feature(method, options)(lambda params: handler(params))

    def on_document(self, method: str, handler: Any, options: Any = None) -> None:
        """`handler(server, buffer, params)`, for the open documents that are ACTS files."""

        def answer(params: Any) -> Any:
            buffer = self.buffers.get(params.text_document.uri)
            is_ours = buffer and self.analysis.is_ours(buffer.path)
            return handler(self, buffer, params) if is_ours else None

        self.on(method, answer, options)

    def supports(self, capability: str) -> bool:
        try:
            return bool(attrgetter(capability)(self.client_capabilities))
        except AttributeError:  # a group that the client left out is None
            return False

    def view(self, buffer: Buffer) -> View:
        self.look_at_disk()
        return self.analysis.view(buffer.path)

    def location(self, file: File, span: Span) -> types.Location:
        uri, text = self.document_of(file)
        return types.Location(uri, text.range(span))

    def document_of(self, file: File) -> tuple[str, Text]:
        """An open file goes by the client's own name for it."""
        real = self.analysis.files.real
        for buffer in self.buffers.values():
            if real(buffer.path) == real(file.path):
                return buffer.uri, buffer.text
        return file.path.as_uri(), Text(file.document.text, self.workspace.position_codec)

    def say(self, level: types.MessageType, message: str) -> None:
        # VS Code makes a link of `[text](target)`, and the message may quote a user's file.
        self.window_show_message(types.ShowMessageParams(level, message.replace("](", "] (")))

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        text = Text(item.text, self.workspace.position_codec)
        self.buffers[item.uri] = Buffer(item.uri, path_of(item.uri), item.version, text)
        self._edited(self.buffers[item.uri])

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self.buffers.get(params.text_document.uri):
            for change in params.content_changes:
                buffer.text = buffer.text.changed(change)
            buffer.version, buffer.failures = params.text_document.version, []
            self._edited(buffer)

    def _edited(self, buffer: Buffer) -> None:
        self.analysis.edit(buffer.path, buffer.text.source)
        for each in self.buffers.values():
            self._publish_in(_AFTER_A_KEYSTROKE if each is buffer else _AFTER_A_PAUSE, each)

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if buffer := self.buffers.pop(params.text_document.uri, None):
            self.analysis.close(buffer.path)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, []))
            for each in self.buffers.values():
                self._publish_in(_AFTER_A_KEYSTROKE, each)

    def _watch_disk(self) -> None:
        """Many editors report no changes on disk, so the server looks for itself."""
        asyncio.get_running_loop().call_later(_BETWEEN_LOOKS_AT_THE_DISK, self._watch_disk)
        self.look_at_disk()

    def look_at_disk(self) -> None:
        if self.analysis.refresh():
            for buffer in self.buffers.values():
                self._publish_in(_AFTER_A_KEYSTROKE, buffer)

    def _publish_in(self, seconds: float, buffer: Buffer) -> None:
        loop = asyncio.get_running_loop()
        if buffer.timer:
            is_new = buffer.published is None or buffer.published[0] != buffer.version
            seconds = min(seconds, _AFTER_A_KEYSTROKE) if is_new else seconds
            buffer.timer.cancel()
        buffer.timer = loop.call_later(seconds, self.publish, buffer)

    def publish(self, buffer: Buffer) -> None:
        """Once for each version, and again if other files change the result."""
        if self.buffers.get(buffer.uri) is not buffer or self.has_shut_down:
            return
        try:
            found = self._diagnostics(buffer) if self.analysis.is_ours(buffer.path) else []
        except Exception:  # stale diagnostics would point at the wrong lines
            logger.exception("cannot analyse %s", buffer.path)
            self._show_once(f"acts-tool failed on {buffer.path.name}; its log has the cause")
            found = []
        if buffer.published != (result := (buffer.version, found + buffer.failures)):
            buffer.published = result
            params = types.PublishDiagnosticsParams(buffer.uri, result[1], buffer.version)
            self.text_document_publish_diagnostics(params)

    def _diagnostics(self, buffer: Buffer) -> list[types.Diagnostic]:
        view = self.view(buffer)
        if view.project.problem:
            self._show_once(view.project.problem)
        return [
            translated(each, buffer.text, self.location, self.rule_pages)
            for each in view.diagnostics()
        ]

    def _show_once(self, problem: str) -> None:
        if problem not in self._problems_shown:
            self._problems_shown.add(problem)
            self.say(types.MessageType.Error, problem)


def path_of(uri: str) -> Path:
    """A document that is no file stands alone in the current folder, as standard input does."""
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return absolute(name or f"<{quote(uri, safe='')[-200:]}>".replace(".", "-"))
