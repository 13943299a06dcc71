"""The open documents, and when their diagnostics are published."""

import asyncio
import logging
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from acts_tool import __version__
from acts_tool.analysis.lint import LocatedDiagnostic
from acts_tool.analysis.manual import rule_section
from acts_tool.core.diagnostics import Rule, Span
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import printable
from acts_tool.editor.lsp.client import Capabilities, Text
from acts_tool.editor.workspace import View, Workspace
from acts_tool.language.model import File

# In seconds. The first lets a burst of edits, and a completion, go before the analysis.
_AFTER_A_KEYSTROKE, _AFTER_A_PAUSE, _BETWEEN_LOOKS_AT_THE_DISK = 0.005, 0.2, 1.0

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


@dataclass
class Buffer:
    """A document that is open in the editor."""

    uri: str
    path: Path
    version: int
    text: Text
    failures: list[types.Diagnostic] = field(default_factory=list)
    """The failures of the last test run, which are shown until the next edit."""
    published: tuple[int, list[types.Diagnostic]] | None = None
    timer: asyncio.TimerHandle | None = None


class _Protocol(LanguageServerProtocol):
    """pygls's protocol, held to the life cycle of LSP 3.17."""

    _server: "Server"

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Leave the parsing to `handle_message`, since pygls drops a malformed request."""
        return data

    def handle_message(self, message: Any) -> None:
        """Handle a message. If it is out of turn or malformed, only a request gets an error."""
        method, params = message.get("method"), message.get("params")
        error = None if method in (None, types.EXIT) else self._life_cycle_error(method)
        if error is None:
            if method == types.INITIALIZE and isinstance(params, dict):
                self._server.client = Capabilities(params.get("capabilities"))
                params.update(capabilities=self._server.client.for_pygls(), trace=None)
            try:
                super().handle_message(super().structure_message(message))
            except JsonRpcException as malformed:
                error = malformed.to_response_error()
        if error and method and "id" in message:
            self._send_response(message["id"], error=error)

    def _life_cycle_error(self, method: str) -> types.ResponseError | None:
        is_initialized, codes = self._workspace is not None, types.ErrorCodes
        if self._shutdown:
            return types.ResponseError(codes.InvalidRequest, "the server has shut down")
        if is_initialized and method == types.INITIALIZE:
            return types.ResponseError(codes.InvalidRequest, "the server is already initialized")
        if not is_initialized and method != types.INITIALIZE:
            return types.ResponseError(codes.ServerNotInitialized, "send `initialize` first")
        return None

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """Pass the change on, but not to pygls's copy of the text, which `Text` replaces."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("acts-tool", __version__, protocol_cls=_Protocol)
        self.analysis, self.client = Workspace(), Capabilities({})
        self.buffers: dict[str, Buffer] = {}
        self._problems_shown: set[str] = set()
        self.on(types.INITIALIZED, lambda _: self._watch_disk())
        self.on(types.TEXT_DOCUMENT_DID_OPEN, self._open)
        self.on(types.TEXT_DOCUMENT_DID_CHANGE, self._change)
        self.on(types.TEXT_DOCUMENT_DID_CLOSE, self._close)
        self.on(types.TEXT_DOCUMENT_DID_SAVE, lambda _: self.check_disk())
        self.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: self.check_disk())
        self.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, lambda _: None)

    def on(self, method: str, handler: Any) -> None:
        """Register `handler(params)`. pygls marks its handlers, which a method does not allow."""
        self.feature(method)(lambda params: handler(params))

    @property
    def has_shut_down(self) -> bool:
        return self.protocol._shutdown

    def to_lsp(self, diagnostic: LocatedDiagnostic, buffer: Buffer) -> types.Diagnostic:
        """Convert a diagnostic to the protocol's form, with the extras that the client takes."""
        converted = types.Diagnostic(
            range=buffer.text.range(diagnostic.span),
            message=printable(diagnostic.in_full),
            severity=_SEVERITIES[diagnostic.severity],
            code=diagnostic.rule.name,
            source="acts-tool",
        )
        if self.client.has("publishDiagnostics.codeDescriptionSupport"):
            converted.code_description = self._link_to(diagnostic.rule)
        if self.client.has("publishDiagnostics.relatedInformation"):
            converted.related_information = [
                types.DiagnosticRelatedInformation(self.location(*at), printable(note))
                for at, note in diagnostic.related_locations
            ] or None
        return converted

    @cached_property
    def _rule_pages(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="acts-tool-rules-")

    def _link_to(self, rule: Rule) -> types.CodeDescription | None:
        """Write a rule's page to disk, so that it fits this version and works offline."""
        try:
            page = Path(self._rule_pages.name, f"{rule.name}.md")
            if not page.exists():
                page.write_text(rule_section(rule), "utf-8")
        except OSError:
            return None
        return types.CodeDescription(page.as_uri())

    def view(self, buffer: Buffer) -> View:
        self.check_disk()
        return self.analysis.view(buffer.path)

    def location(self, file: File, span: Span) -> types.Location:
        uri, text = self.document_of(file)
        return types.Location(uri, text.range(span))

    def document_of(self, file: File) -> tuple[str, Text]:
        """Return a file's URI and text. An open file has the URI that the client gave it."""
        real = self.analysis.files.real
        for buffer in self.buffers.values():
            if real(buffer.path) == real(file.path):
                return buffer.uri, buffer.text
        return file.path.as_uri(), Text(file.document.text, self.workspace.position_codec)

    def show_message(self, level: types.MessageType, message: str) -> None:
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
        self._publish_all(_AFTER_A_PAUSE)

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if buffer := self.buffers.pop(params.text_document.uri, None):
            self.analysis.close(buffer.path)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, []))
            self._publish_all(_AFTER_A_KEYSTROKE)

    def _watch_disk(self) -> None:
        """Poll the disk for changes, since many editors do not report them."""
        asyncio.get_running_loop().call_later(_BETWEEN_LOOKS_AT_THE_DISK, self._watch_disk)
        self.check_disk()

    def check_disk(self) -> None:
        """Publish the diagnostics again if a file that they depend on has changed on disk."""
        if self.analysis.refresh():
            self._publish_all(_AFTER_A_KEYSTROKE)

    def _publish_all(self, seconds: float) -> None:
        """Publish each buffer's diagnostics after a delay, which is short if it has new text."""
        for buffer in self.buffers.values():
            if buffer.timer:
                buffer.timer.cancel()
            is_new = buffer.published is None or buffer.published[0] != buffer.version
            delay = _AFTER_A_KEYSTROKE if is_new else seconds
            buffer.timer = asyncio.get_running_loop().call_later(delay, self.publish, buffer)

    def publish(self, buffer: Buffer) -> None:
        """Send a buffer's diagnostics to the client, unless it has these already."""
        if self.buffers.get(buffer.uri) is not buffer or self.has_shut_down:
            return
        found = []
        try:
            if self.analysis.is_acts_document(buffer.path):
                view = self.view(buffer)
                self._show_once(view.project.problem)
                found = [self.to_lsp(each, buffer) for each in view.diagnostics()]
        except Exception:  # stale diagnostics would point at the wrong lines
            logging.getLogger(__name__).exception("cannot analyse %s", buffer.path)
            self._show_once(f"acts-tool failed on {buffer.path.name}; its log has the cause")
        if buffer.published != (result := (buffer.version, found + buffer.failures)):
            buffer.published = result
            params = types.PublishDiagnosticsParams(buffer.uri, result[1])
            if self.client.has("publishDiagnostics.versionSupport"):
                params.version = buffer.version
            self.text_document_publish_diagnostics(params)

    def _show_once(self, problem: str | None) -> None:
        if problem and problem not in self._problems_shown:
            self._problems_shown.add(problem)
            self.show_message(types.MessageType.Error, problem)


def path_of(uri: str) -> Path:
    """Return the path for a URI. An unsaved document gets a made-up name in the current folder."""
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return absolute(name or f"<{quote(uri, safe='')[-200:]}>".replace(".", "-"))
