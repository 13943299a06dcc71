"""Completion, hover, code actions and formatting."""

from lsprotocol import types

from acts_tool.analysis.fmt import FormatError
from acts_tool.core.syntax.splices import Splice
from acts_tool.core.wording import one_line
from acts_tool.editor import fixes
from acts_tool.editor.completion import completions
from acts_tool.editor.hover import hover
from acts_tool.editor.lsp.running import run_actions
from acts_tool.editor.lsp.server import Buffer, Server
from acts_tool.editor.snippets import without_tab_stops

_QUICK_FIX, _FIX_ALL, _RUN = "quickfix", "source.fixAll.acts-tool", "source.run.acts-tool"
_PLAIN_KIND = types.CompletionItemKind.Value
_KINDS = {
    "key": types.CompletionItemKind.Property,
    "field": types.CompletionItemKind.Field,
    "operator": types.CompletionItemKind.Operator,
    "value": types.CompletionItemKind.EnumMember,
    "variable": types.CompletionItemKind.Variable,
    "file": types.CompletionItemKind.File,
    "snippet": types.CompletionItemKind.Snippet,
}


def register(server: Server) -> None:
    """Make the server answer completion, hover, code action and formatting requests."""
    triggers = types.CompletionOptions(trigger_characters=[".", "{", "[", '"', " "])
    kinds = types.CodeActionOptions(code_action_kinds=[_QUICK_FIX, _FIX_ALL, _RUN])
    server.on_document(types.TEXT_DOCUMENT_COMPLETION, _complete, triggers)
    server.on_document(types.TEXT_DOCUMENT_HOVER, _hover)
    server.on_document(types.TEXT_DOCUMENT_CODE_ACTION, _code_actions, kinds)
    server.on_document(types.TEXT_DOCUMENT_FORMATTING, _format)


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
                "completion.completionItemKind", _KINDS[choice.kind], _PLAIN_KIND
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
        return list(run_actions(view, buffer, span))

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{getattr(o, 'value', o)}.") for o in only)

    def edit(change: Splice) -> types.WorkspaceEdit:
        return types.WorkspaceEdit(changes={buffer.uri: buffer.text.edits(change)})

    found = [
        types.CodeAction(
            title=one_line(title),
            kind=_QUICK_FIX,
            diagnostics=[server.to_lsp(diagnostic, buffer)],
            is_preferred=is_preferred
            if server.client.has("codeAction.isPreferredSupport")
            else None,
            edit=edit(change),
        )
        for title, change, diagnostic, is_preferred in (
            fixes.quick_fixes(view, span) if is_wanted(_QUICK_FIX) else ()
        )
    ]
    # An editor asks at each move of the cursor, for its light bulb, which shows only quick fixes.
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not only:
        return found
    if is_wanted(_FIX_ALL) and (change := fixes.fix_all(server.analysis, view)):
        found.append(types.CodeAction("Fix all that is safe to fix", _FIX_ALL, edit=edit(change)))
    for command in run_actions(view, buffer, span) if is_wanted(_RUN) else ():
        found.append(types.CodeAction(command.title, _RUN, command=command))
    return found


def _format(server: Server, buffer: Buffer, _: types.DocumentFormattingParams) -> object:
    try:
        return buffer.text.edits(fixes.formatting(server.view(buffer)))
    except (FormatError, OSError) as error:  # no pop-up on each save: a diagnostic shows the cause
        message = f"cannot format {buffer.path.name}: {error}"
        server.window_log_message(types.LogMessageParams(types.MessageType.Warning, message))
        return None
