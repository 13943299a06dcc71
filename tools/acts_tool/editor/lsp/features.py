"""The answer to each of the client's requests, from completion to running a test."""

from collections.abc import Iterable, Iterator
from functools import partial

from lsprotocol import types

from acts_tool.analysis.fmt import FormatError
from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.syntax.rewrite import Splice
from acts_tool.core.wording import one_line
from acts_tool.editor import fixes, names, outline
from acts_tool.editor.completion import completions, without_tab_stops
from acts_tool.editor.hover import hover
from acts_tool.editor.lsp.client import Text
from acts_tool.editor.lsp.server import Buffer, Server, path_of
from acts_tool.editor.single_run import run_in_subprocess
from acts_tool.editor.workspace import View
from acts_tool.language.model import Test
from acts_tool.protocol.operations import FIRST_VERSION

_QUICK_FIX, _FIX_ALL, _RUN = "quickfix", "source.fixAll.acts-tool", "source.run.acts-tool"
_PLAIN_KIND = types.CompletionItemKind.Value
_ITEM_KINDS = {
    "key": types.CompletionItemKind.Property,
    "field": types.CompletionItemKind.Field,
    "operator": types.CompletionItemKind.Operator,
    "value": types.CompletionItemKind.EnumMember,
    "variable": types.CompletionItemKind.Variable,
    "file": types.CompletionItemKind.File,
    "snippet": types.CompletionItemKind.Snippet,
}
_MOST_SYMBOLS = 2000
_SYMBOL_KINDS = {
    "suite": types.SymbolKind.Module,
    "test": types.SymbolKind.Function,
    "step": types.SymbolKind.Event,
}
_RUN_TEST = "acts-tool.runTest"


def register(server: Server) -> None:
    """Make the server answer each kind of request."""
    triggers = types.CompletionOptions(trigger_characters=[".", "{", "[", '"', " "])
    kinds = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _FIX_ALL, _RUN])
    server.on_document(types.TEXT_DOCUMENT_COMPLETION, _complete, triggers)
    server.on_document(types.TEXT_DOCUMENT_HOVER, _hover)
    server.on_document(types.TEXT_DOCUMENT_CODE_ACTION, _code_actions, kinds)
    server.on_document(types.TEXT_DOCUMENT_FORMATTING, _format)
    server.on_document(types.TEXT_DOCUMENT_DEFINITION, _definition)
    server.on_document(types.TEXT_DOCUMENT_REFERENCES, _references)
    server.on_document(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
    server.on_document(types.TEXT_DOCUMENT_RENAME, _rename)
    server.on_document(types.TEXT_DOCUMENT_DOCUMENT_LINK, _links)
    server.on_document(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _symbols)
    server.on_document(types.TEXT_DOCUMENT_CODE_LENS, _lenses)
    server.on(types.WORKSPACE_SYMBOL, partial(_workspace_symbols, server))

    @server.command(_RUN_TEST)
    async def run_test(uri: str, test_id: str) -> object:
        return await _run(server, server.buffers[uri], test_id) if uri in server.buffers else None


def _complete(server: Server, buffer: Buffer, params: types.CompletionParams) -> object:
    text, offset = buffer.text.content, buffer.text.offset(params.position)
    is_space = params.context and params.context.trigger_character == " "
    if is_space and not text.endswith((": ", "- ", ", ", "= "), 0, offset):
        return None
    takes_snippets = server.client.has("completion.completionItem.snippetSupport")
    items: list[types.CompletionItem] = []
    for choice, span, new in completions(server.analysis.recent_view(buffer.path), text, offset):
        range, is_snippet = buffer.text.range(span), choice.kind == "snippet"
        if is_snippet and not takes_snippets:  # nor does such a client indent
            line = text[buffer.text.offset(types.Position(range.start.line, 0)) : span.start]
            indent = " " * (len(line) - len(line.lstrip(" ")))
            new, is_snippet = without_tab_stops(new).replace("\n", "\n" + indent), False
        item = types.CompletionItem(
            label=choice.label,
            kind=server.client.kind(
                "completion.completionItemKind", _ITEM_KINDS[choice.kind], _PLAIN_KIND
            ),
            detail=one_line(choice.detail) or None,
            sort_text=f"{len(items):04}",
            filter_text=choice.keywords or None,
            insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
            text_edit=types.TextEdit(range, new),
        )
        if choice.documentation:
            formats = "completion.completionItem.documentationFormat"
            item.documentation = server.client.markup(formats, choice.documentation)
        items.append(item)
    return types.CompletionList(is_incomplete=False, items=items)


def _hover(server: Server, buffer: Buffer, params: types.HoverParams) -> object:
    found = hover(server.view(buffer), buffer.text.offset(params.position))
    if not found:
        return None
    span, markdown = found
    return types.Hover(
        server.client.markup("hover.contentFormat", markdown), buffer.text.range(span)
    )


def _code_actions(server: Server, buffer: Buffer, params: types.CodeActionParams) -> object:
    view, span, only = server.view(buffer), buffer.text.span(params.range), params.context.only
    if not server.client.has("codeAction.codeActionLiteralSupport"):
        return list(_run_actions(view, buffer, span))

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{getattr(o, 'value', o)}.") for o in only)

    def edit(change: Splice) -> types.WorkspaceEdit:
        return types.WorkspaceEdit(changes={buffer.uri: buffer.text.edits(change)})

    found = []
    for fix in fixes.quick_fixes(view, span) if is_wanted(_QUICK_FIX) else ():
        action = types.CodeAction(one_line(fix.title), _QUICK_FIX, edit=edit(fix.change))
        action.diagnostics = [server.to_lsp(fix.diagnostic, buffer)]
        if server.client.has("codeAction.isPreferredSupport"):
            action.is_preferred = fix.is_preferred
        found.append(action)
    # An editor asks at each move of the cursor, for its light bulb, which shows only quick fixes.
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not only:
        return found
    if is_wanted(_FIX_ALL) and (change := fixes.fix_all(server.analysis, view)):
        found.append(types.CodeAction("Fix all that is safe to fix", _FIX_ALL, edit=edit(change)))
    for command in _run_actions(view, buffer, span) if is_wanted(_RUN) else ():
        found.append(types.CodeAction(command.title, _RUN, command=command))
    return found


def _format(server: Server, buffer: Buffer, _: types.DocumentFormattingParams) -> object:
    try:
        return buffer.text.edits(fixes.formatting(server.view(buffer)))
    except (FormatError, OSError) as error:  # no pop-up on each save: a diagnostic shows the cause
        message = f"cannot format {buffer.path.name}: {error}"
        server.window_log_message(types.LogMessageParams(types.MessageType.Warning, message))
        return None


def _definition(server: Server, buffer: Buffer, params: types.DefinitionParams) -> object:
    view, offset = server.view(buffer), buffer.text.offset(params.position)
    for span, path in outline.includes(view):
        if span.start <= offset <= span.end:
            top = types.Position(0, 0)
            return [types.Location(path.as_uri(), types.Range(top, top))]
    one = names.occurrence_at(view, offset)
    return one and [server.location(each.file, each.span) for each in names.definitions(view, one)]


def _references(server: Server, buffer: Buffer, params: types.ReferenceParams) -> object:
    view = server.view(buffer)
    one = names.occurrence_at(view, buffer.text.offset(params.position))
    return one and [
        server.location(each.file, each.span)
        for each in names.occurrences_of(view, one)
        if params.context.include_declaration or not each.is_definition
    ]


def _prepare_rename(server: Server, buffer: Buffer, params: types.PrepareRenameParams) -> object:
    view = server.view(buffer)
    one = names.occurrence_at(view, buffer.text.offset(params.position))
    return buffer.text.range(one.span) if one and names.check_renameable(view, one) else None


def _rename(server: Server, buffer: Buffer, params: types.RenameParams) -> object:
    view = server.view(buffer)
    one = names.occurrence_at(view, buffer.text.offset(params.position))
    changes: dict[str, list[types.TextEdit]] = {}
    for each in names.rename(view, one, params.new_name) if one else ():
        place = server.location(each.file, each.span)
        changes.setdefault(place.uri, []).append(types.TextEdit(place.range, params.new_name))
    return one and types.WorkspaceEdit(changes=changes)


def _links(server: Server, buffer: Buffer, _: types.DocumentLinkParams) -> object:
    return [
        types.DocumentLink(buffer.text.range(span), path.as_uri())
        for span, path in outline.includes(server.view(buffer))
    ]


def _symbols(server: Server, buffer: Buffer, _: types.DocumentSymbolParams) -> object:
    tree = [
        _symbol(server, each, buffer.text) for each in outline.symbols(server.view(buffer).file)
    ]
    if server.client.has("documentSymbol.hierarchicalDocumentSymbolSupport"):
        return tree
    return list(_flattened(tree, buffer.uri))


def _flattened(
    tree: Iterable[types.DocumentSymbol], uri: str, container: str | None = None
) -> Iterator[types.SymbolInformation]:
    for each in tree:
        location = types.Location(uri, each.range)
        yield types.SymbolInformation(location, each.name, each.kind, container_name=container)
        yield from _flattened(each.children or (), uri, each.name)


def _symbol(server: Server, symbol: outline.Symbol, text: Text) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=symbol.id,
        kind=server.client.kind(
            "documentSymbol.symbolKind", _SYMBOL_KINDS[symbol.level], types.SymbolKind.Field
        ),
        detail=symbol.detail,
        range=text.range(symbol.extent),
        selection_range=text.range(symbol.id_span),
        children=[_symbol(server, each, text) for each in symbol.children],
    )


def _workspace_symbols(server: Server, params: types.WorkspaceSymbolParams) -> object:
    server.check_disk()
    roots = [*server.workspace.folders] or filter(None, [server.workspace.root_uri])
    found = []
    for file in server.analysis.all_files(map(path_of, roots)):
        uri, text = server.document_of(file)
        for symbol, suite in outline.matching(file, params.query):
            # An editor filters by the name again, so what matched has to be in it.
            is_by_id = params.query.lower() in symbol.id.lower()
            found.append(
                types.SymbolInformation(
                    name=symbol.id if is_by_id else f"{symbol.id} {symbol.detail}",
                    kind=_SYMBOL_KINDS[symbol.level],
                    location=types.Location(uri, text.range(symbol.id_span)),
                    container_name=suite,
                )
            )
    return found[:_MOST_SYMBOLS]


def _runnable(view: View) -> Iterator[Test]:
    return (test for test in view.file.tests if test.id and test.runs_at(FIRST_VERSION))


def _command(title: str, buffer: Buffer, test: Test) -> types.Command:
    return types.Command(one_line(title), _RUN_TEST, arguments=[buffer.uri, test.id])


def _lenses(server: Server, buffer: Buffer, _: types.CodeLensParams) -> object:
    title = "Run on the reference agent"
    return [
        types.CodeLens(buffer.text.range(test.span(("id",))), _command(title, buffer, test))
        for test in _runnable(server.view(buffer))
    ]


def _run_actions(view: View, buffer: Buffer, span: Span) -> Iterator[types.Command]:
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
    level = types.MessageType.Warning if run.failures else types.MessageType.Info
    server.show_message(level, one_line(run.summary))
    return {"format": 1, "passed": not run.failures, "summary": run.summary}
