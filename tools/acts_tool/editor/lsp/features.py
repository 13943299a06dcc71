"""The answer to each of the client's requests, from completion to running a test."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from acts_tool.analysis.fmt import FormatError
from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.rewrite import Splice
from acts_tool.core.values import KeyPath, list_at, text_at
from acts_tool.core.wording import one_line
from acts_tool.editor import fixes, names
from acts_tool.editor.completion import Completion, completions, without_tab_stops
from acts_tool.editor.hover import hover
from acts_tool.editor.lsp.client import Capabilities, Text
from acts_tool.editor.lsp.server import Buffer, Server, path_of
from acts_tool.editor.single_run import run_in_subprocess
from acts_tool.editor.workspace import View
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import STEP_KINDS
from acts_tool.protocol.operations import FIRST_VERSION

_QUICK_FIX, _FIX_ALL, _RUN = "quickfix", "source.fixAll.acts-tool", "source.run.acts-tool"
_MOST_SYMBOLS = 2000
_SYMBOL_KINDS = {
    "suite": types.SymbolKind.Module,
    "test": types.SymbolKind.Function,
    "step": types.SymbolKind.Event,
}
_RUN_TEST = "acts-tool.runTest"
_LITERALS = "codeAction.codeActionLiteralSupport"


def register(server: Server) -> None:
    """Make the server answer each kind of request."""

    def on(method: str, answer: Callable[["_Answers", Any], object], options: Any = None) -> None:
        @server.feature(method, options)
        def handle(params: Any) -> object:
            buffer = server.buffers.get(params.text_document.uri)
            if not (buffer and server.analysis.is_acts_document(buffer.path)):
                return None
            try:
                return answer(_Answers(server, buffer), params)
            except ToolError as error:
                code = types.LSPErrorCodes.RequestFailed.value
                raise JsonRpcException(str(error), code) from None

    @server.feature(types.INITIALIZE)
    def offer_code_actions(_: types.InitializeParams) -> None:
        """Name their kinds only to a client that takes literals, as LSP demands."""
        kinds = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _FIX_ALL, _RUN])
        options = kinds if server.client.has(_LITERALS) else None
        on(types.TEXT_DOCUMENT_CODE_ACTION, _Answers.code_actions, options)

    triggers = types.CompletionOptions(trigger_characters=[".", "{", "[", '"', " "])
    on(types.TEXT_DOCUMENT_COMPLETION, _Answers.completion, triggers)
    on(types.TEXT_DOCUMENT_HOVER, _Answers.hover)
    on(types.TEXT_DOCUMENT_FORMATTING, _Answers.formatting)
    on(types.TEXT_DOCUMENT_DEFINITION, _Answers.definition)
    on(types.TEXT_DOCUMENT_REFERENCES, _Answers.references)
    on(types.TEXT_DOCUMENT_PREPARE_RENAME, _Answers.prepare_rename)
    on(types.TEXT_DOCUMENT_RENAME, _Answers.rename)
    on(types.TEXT_DOCUMENT_DOCUMENT_LINK, _Answers.links)
    on(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _Answers.symbols)
    on(types.TEXT_DOCUMENT_CODE_LENS, _Answers.lenses)
    server.on(types.WORKSPACE_SYMBOL, partial(_workspace_symbols, server))

    @server.command(_RUN_TEST)
    async def run_test(uri: str, test_id: str) -> object:
        buffer = server.buffers.get(uri)
        return buffer and await _Answers(server, buffer).run(test_id)


class _Answers:
    """Answers one request about an open ACTS file."""

    def __init__(self, server: Server, buffer: Buffer) -> None:
        self.server, self.client = server, server.client
        self.buffer, self.text = buffer, buffer.text

    @cached_property
    def view(self) -> View:
        return self.server.view(self.buffer)

    def completion(self, params: types.CompletionParams) -> object:
        text, offset = self.text.content, self.text.offset(params.position)
        is_space = params.context and params.context.trigger_character == " "
        if is_space and not text.endswith((": ", "- ", ", ", "= "), 0, offset):
            return None
        found = completions(self.server.analysis.recent_view(self.buffer.path), text, offset)
        return types.CompletionList(False, [self._item(*each) for each in enumerate(found)])

    def _item(self, rank: int, completion: Completion) -> types.CompletionItem:
        choice, span, new = completion
        range, is_snippet = self.text.range(span), choice.kind == "Snippet"
        if is_snippet and not self.client.has("completion.completionItem.snippetSupport"):
            # Such a client does not indent the lines that it inserts, either.
            start = self.text.offset(types.Position(range.start.line, 0))
            line = self.text.content[start : span.start]
            indent = " " * (len(line) - len(line.lstrip(" ")))
            new, is_snippet = without_tab_stops(new).replace("\n", "\n" + indent), False
        kinds = types.CompletionItemKind[choice.kind], types.CompletionItemKind.Value
        formats, about = "completion.completionItem.documentationFormat", choice.documentation
        return types.CompletionItem(
            label=choice.label,
            kind=self.client.kind("completion.completionItemKind", *kinds),
            detail=one_line(choice.detail) or None,
            documentation=self.client.markup(formats, about) if about else None,
            sort_text=f"{rank:04}",
            filter_text=choice.keywords or None,
            insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
            text_edit=types.TextEdit(range, new),
        )

    def hover(self, params: types.HoverParams) -> object:
        if not (found := hover(self.view, self.text.offset(params.position))):
            return None
        span, about = found
        return types.Hover(self.client.markup("hover.contentFormat", about), self.text.range(span))

    def code_actions(self, params: types.CodeActionParams) -> object:
        span = Span(self.text.offset(params.range.start), self.text.offset(params.range.end))
        only = params.context.only
        if not self.client.has(_LITERALS):
            return list(self._run_commands(span))

        def is_wanted(kind: str) -> bool:
            prefixes = tuple(f"{getattr(each, 'value', each)}." for each in only or ())
            return not only or f"{kind}.".startswith(prefixes)

        def action(title: str, kind: str, change: Splice) -> types.CodeAction:
            edit = types.WorkspaceEdit(changes={self.buffer.uri: self.text.edits(change)})
            return types.CodeAction(one_line(title), kind, edit=edit)

        found = []
        for fix in fixes.quick_fixes(self.view, span) if is_wanted(_QUICK_FIX) else ():
            offer = action(fix.title, _QUICK_FIX, fix.change)
            offer.diagnostics = [self.server.to_lsp(fix.diagnostic, self.buffer)]
            if self.client.has("codeAction.isPreferredSupport"):
                offer.is_preferred = fix.is_preferred
            found.append(offer)
        # An editor asks at each move of the cursor, for a light bulb that shows only quick fixes.
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not only:
            return found
        if is_wanted(_FIX_ALL) and (change := fixes.fix_all(self.server.analysis, self.view)):
            found.append(action("Fix all that is safe to fix", _FIX_ALL, change))
        commands = self._run_commands(span) if is_wanted(_RUN) else ()
        return found + [types.CodeAction(each.title, _RUN, command=each) for each in commands]

    def formatting(self, _: types.DocumentFormattingParams) -> object:
        try:
            return self.text.edits(fixes.formatting(self.view))
        except (FormatError, OSError) as error:  # no pop-up on each save: a diagnostic says why
            text = f"cannot format {self.buffer.path.name}: {error}"
            self.server.window_log_message(types.LogMessageParams(types.MessageType.Warning, text))
            return None

    def _name_at(self, position: types.Position) -> names.Occurrence | None:
        return names.occurrence_at(self.view, self.text.offset(position))

    def _locations(self, found: Iterable[names.Occurrence]) -> list[types.Location]:
        return [self.server.location(each.file, each.span) for each in found]

    def definition(self, params: types.DefinitionParams) -> object:
        for span, path in self.view.includes():
            if span.start <= self.text.offset(params.position) <= span.end:
                top = types.Position(0, 0)
                return [types.Location(path.as_uri(), types.Range(top, top))]
        one = self._name_at(params.position)
        return one and self._locations(names.definitions(self.view, one))

    def references(self, params: types.ReferenceParams) -> object:
        one, wants_all = self._name_at(params.position), params.context.include_declaration
        found = names.occurrences_of(self.view, one) if one else []
        return one and self._locations(o for o in found if wants_all or not o.is_definition)

    def prepare_rename(self, params: types.PrepareRenameParams) -> object:
        one = self._name_at(params.position)
        return self.text.range(one.span) if one and names.check_renameable(self.view, one) else None

    def rename(self, params: types.RenameParams) -> object:
        one, changes = self._name_at(params.position), dict[str, list[types.TextEdit]]()
        for place in self._locations(names.rename(self.view, one, params.new_name) if one else ()):
            changes.setdefault(place.uri, []).append(types.TextEdit(place.range, params.new_name))
        return one and types.WorkspaceEdit(changes=changes)

    def links(self, _: types.DocumentLinkParams) -> object:
        found = self.view.includes()
        return [types.DocumentLink(self.text.range(span), path.as_uri()) for span, path in found]

    def symbols(self, _: types.DocumentSymbolParams) -> object:
        tree = list(_outline(self.client, self.text, self.view.file.document, list(_SYMBOL_KINDS)))
        if self.client.has("documentSymbol.hierarchicalDocumentSymbolSupport"):
            return tree
        found = []
        for each, parent in _flattened(tree):
            at = types.Location(self.buffer.uri, each.range)
            found.append(types.SymbolInformation(at, each.name, each.kind, container_name=parent))
        return found

    def _runnable(self) -> Iterator[Test]:
        return (test for test in self.view.file.tests if test.id and test.runs_at(FIRST_VERSION))

    def _command(self, verb: str, test: Test) -> types.Command:
        title = one_line(f"{verb} on the reference agent")
        return types.Command(title, _RUN_TEST, arguments=[self.buffer.uri, test.id])

    def lenses(self, _: types.CodeLensParams) -> object:
        return [
            types.CodeLens(self.text.range(test.span(("id",))), self._command("Run", test))
            for test in self._runnable()
        ]

    def _run_commands(self, span: Span) -> Iterator[types.Command]:
        """Yield the command that runs the test at the cursor, for editors without code lenses."""
        document = self.view.file.document
        for test in self._runnable():
            start, end = document.extent(test.at)
            if document.line(start).start <= span.start <= end:
                yield self._command(f"Run {test.id}", test)

    async def run(self, test_id: str) -> object:
        server, levels = self.server, types.MessageType
        try:
            summary, failures = await run_in_subprocess(server.analysis, self.view, test_id)
        except ToolError as error:
            server.show_message(levels.Error, one_line(f"Cannot run {test_id}: {error}"))
            return None
        if self.buffer.text is self.text:  # else the places are no longer true
            severity = types.DiagnosticSeverity.Error
            self.buffer.failures = [
                types.Diagnostic(self.text.range(span), message, severity, source="acts-tool run")
                for span, message in failures
            ]
            server.publish(self.buffer)
        server.show_message(levels.Warning if failures else levels.Info, one_line(summary))
        return {"format": 1, "passed": not failures, "summary": summary}


def _outline(
    client: Capabilities, text: Text, document: Document, levels: list[str], at: KeyPath = ()
) -> Iterator[types.DocumentSymbol]:
    """Yield a file's suites, tests and steps as written, as far down as `levels` go."""
    level, *below = levels
    kind = client.kind("documentSymbol.symbolKind", _SYMBOL_KINDS[level], types.SymbolKind.Field)
    for index, item in enumerate(list_at(document.data, *at, f"{level}s")):
        if name := one_line(text_at(item, "id")):
            path = (*at, f"{level}s", index)
            step_kind = next((each for each in STEP_KINDS if each in item), "")
            extent, id_span = document.extent(path), document.span((*path, "id"))
            is_here = extent.start <= id_span.start <= extent.end  # an alias's id is elsewhere
            children = _outline(client, text, document, below, path) if below and is_here else ()
            yield types.DocumentSymbol(
                name=name,
                kind=kind,
                detail=one_line(str(item.get("name") or item.get("operation") or step_kind)),
                range=text.range(extent),
                selection_range=text.range(id_span if is_here else extent),
                children=list(children),
            )


def _flattened(
    tree: Iterable[types.DocumentSymbol], parent: str | None = None
) -> Iterator[tuple[types.DocumentSymbol, str | None]]:
    for each in tree:
        yield each, parent
        yield from _flattened(each.children or (), each.name)


def _workspace_symbols(server: Server, params: types.WorkspaceSymbolParams) -> object:
    """Return the suites and tests whose id or name has each word of the query."""
    server.check_disk()
    roots = [*server.workspace.folders] or filter(None, [server.workspace.root_uri])
    query, found = params.query.lower(), []
    for file in server.analysis.all_files(map(path_of, roots)):
        uri, text = server.document_of(file)
        suites = _outline(server.client, text, file.document, ["suite", "test"])
        for each, suite in _flattened(suites):
            in_full = f"{each.name} {each.detail}"
            if all(word in in_full.lower() for word in query.split()):
                # An editor filters by the name again, so what matched has to be in it.
                name = each.name if query in each.name.lower() else in_full
                at = types.Location(uri, each.selection_range)
                found.append(types.SymbolInformation(at, name, each.kind, container_name=suite))
    return found[:_MOST_SYMBOLS]
