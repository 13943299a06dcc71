"""The code lens that runs a test on the reference agent."""

from collections.abc import Iterator

from lsprotocol import types

from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.wording import one_line
from acts_tool.editor.lsp.server import Buffer, Server
from acts_tool.editor.single_run import run_in_subprocess
from acts_tool.editor.workspace import View
from acts_tool.language.model import Test
from acts_tool.protocol.operations import FIRST_VERSION

_RUN_TEST = "acts-tool.runTest"


def register(server: Server) -> None:
    """Make the server offer a code lens on each test, and the command that it triggers."""
    server.on_document(types.TEXT_DOCUMENT_CODE_LENS, _lenses)

    @server.command(_RUN_TEST)
    async def run_test(uri: str, test_id: str) -> object:
        return await _run(server, server.buffers[uri], test_id) if uri in server.buffers else None


def _runnable(view: View) -> Iterator[Test]:
    return (test for test in view.file.tests if test.id and test.runs_at(FIRST_VERSION))


def _command(title: str, buffer: Buffer, test: Test) -> types.Command:
    return types.Command(one_line(title), _RUN_TEST, arguments=[buffer.uri, test.id])


def _lenses(server: Server, buffer: Buffer, _: types.CodeLensParams) -> object:
    return [
        types.CodeLens(
            buffer.text.range(test.span(("id",))),
            _command("Run on the reference agent", buffer, test),
        )
        for test in _runnable(server.view(buffer))
    ]


def run_actions(view: View, buffer: Buffer, span: Span) -> Iterator[types.Command]:
    """Yield the command that runs the test at the cursor, for editors that have no code lenses."""
    document = view.file.document
    for test in _runnable(view):
        start, end = document.extent(test.at)
        if document.line(start).start <= span.start <= end:
            yield _command(f"Run {test.id} on the reference agent", buffer, test)


async def _run(server: Server, buffer: Buffer, test_id: str) -> object:
    text = buffer.text
    try:
        run = await run_in_subprocess(server.analysis, server.view(buffer), test_id)
    except ToolError as error:
        server.show_message(types.MessageType.Error, one_line(f"Cannot run {test_id}: {error}"))
        return None
    if buffer.text is text:  # else the places are no longer true
        severity = types.DiagnosticSeverity.Error
        buffer.failures = [
            types.Diagnostic(text.range(span), message, severity, source="acts-tool run")
            for span, message in run.failures
        ]
        server.publish(buffer)
    level = types.MessageType.Info if run.has_passed else types.MessageType.Warning
    server.show_message(level, one_line(run.summary))
    return {"format": 1, "passed": run.has_passed, "summary": run.summary}
