"""Definitions, references, renaming, links and symbols."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from acts_tool.core.errors import ToolError
from acts_tool.editor import names, outline, rename
from acts_tool.editor.lsp.server import Buffer, Server, path_of
from acts_tool.editor.lsp.text import Text

_MOST_SYMBOLS = 2000
_KINDS = {
    "suite": types.SymbolKind.Module,
    "test": types.SymbolKind.Function,
    "step": types.SymbolKind.Event,
}


def register(server: Server) -> None:
    """Make the server answer requests for definitions, references, renames, links and symbols."""
    server.on_document(types.TEXT_DOCUMENT_DEFINITION, _definition)
    server.on_document(types.TEXT_DOCUMENT_REFERENCES, _references)
    server.on_document(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
    server.on_document(types.TEXT_DOCUMENT_RENAME, _rename)
    server.on_document(types.TEXT_DOCUMENT_DOCUMENT_LINK, _links)
    server.on_document(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _symbols)
    server.on(types.WORKSPACE_SYMBOL, partial(_workspace_symbols, server))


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


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None


def _prepare_rename(server: Server, buffer: Buffer, params: types.PrepareRenameParams) -> object:
    view = server.view(buffer)
    one = names.occurrence_at(view, buffer.text.offset(params.position))
    with _refusing():
        return buffer.text.range(one.span) if one and rename.check_renameable(view, one) else None


def _rename(server: Server, buffer: Buffer, params: types.RenameParams) -> object:
    view = server.view(buffer)
    one = names.occurrence_at(view, buffer.text.offset(params.position))
    changes: dict[str, list[types.TextEdit]] = {}
    with _refusing():
        for each in rename.rename(view, one, params.new_name) if one else ():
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
            "documentSymbol.symbolKind", _KINDS[symbol.level], types.SymbolKind.Field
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
                    kind=_KINDS[symbol.level],
                    location=types.Location(uri, text.range(symbol.id_span)),
                    container_name=suite,
                )
            )
    return found[:_MOST_SYMBOLS]
