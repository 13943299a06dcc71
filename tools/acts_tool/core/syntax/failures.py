"""Diagnostics for a file that cannot be read as YAML."""

import re

from acts_tool.core.diagnostics import START, Diagnostic, Rule, Span
from acts_tool.core.syntax.document import Document
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code

UNREADABLE_FILE = Rule.error(
    "unreadable-file",
    "A file is empty, binary, over a limit, or for another major version of ACTS.",
    "None of its tests can load. The limits are 10 MB a file, 100 levels of nesting, and a million "
    "nodes once aliases are expanded.",
    """
    < acts_version: "2.0"
    > acts_version: "1.0"
      spec_version: "1.0"
      suites:
        - id: card
          name: Card
          tests:
            - id: CARD-DISC-501
              name: The card is served
              level: must
              steps: [{id: get, operation: get_agent_card}]
    """,
)
YAML_SYNTAX = Rule.error(
    "yaml-syntax",
    "The file is not one valid YAML 1.2 document that JSON could hold.",
    "A runner refuses the file, and with it every test in it.",
    """
    < description: Expect this: a card
    > description: "Expect this: a card"
      operation: get_agent_card
    """,
)
UNQUOTED_TEMPLATE = Rule.error(
    "unquoted-template",
    "A value starts with `{{` and has no quotes.",
    "YAML reads the braces as a map inside a map, not as a reference.",
    """
      operation: list_tasks
      params:
    <   contextId: {{$uuid}}
    >   contextId: "{{$uuid}}"
    """,
)
DUPLICATE_KEY = Rule.error(
    "duplicate-key",
    "A map has the same key twice.",
    "Most YAML loaders keep the last one without a word, so a check silently disappears.",
    """
      operation: get_agent_card
      expect:
        body:
    <     skills: {count_gte: 1}
    <     skills: {type: array}
    >     skills: {type: array, count_gte: 1}
    """,
)
MERGE_KEY = Rule.error(
    "merge-key",
    "A map uses `<<`.",
    "Merge keys belong to YAML 1.1. One runner merges, and another sees a key named `<<`. Anchors "
    "and aliases are fine.",
    """
      operation: get_agent_card
      expect:
        body:
          name: &text {type: string}
    <     version: {<<: *text}
    >     version: *text
    """,
)

REFERENCE = re.compile(r"\{\{[^{}]*\}\}")
_NO_BREAK_SPACE = re.compile(r"(?m)(^ *|^ *-|:)\u00a0")


def unreadable(message: str, help: str = "", span: Span = START, path: KeyPath = ()) -> Diagnostic:
    """Return the diagnostic for a file that cannot be read at all."""
    return Diagnostic(UNREADABLE_FILE, path, message, help, span=span)


def explain(error: Exception, document: Document) -> Diagnostic:
    """Turn the parser's exception into a diagnostic. Only its wording tells its kind."""
    mark, context = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
    if mark is None and hasattr(error, "position"):
        message = "the file holds a control character: it is binary, or was damaged"
        return unreadable(message, span=Span(error.position, error.position + 1))
    problem = str(getattr(error, "problem", None) or error)
    offset = mark.index if mark else 0
    hint = "check the indentation, and quote text that holds `: ` or starts with punctuation"
    if context and "expected ':'" in problem:
        offset, problem = context.index, "this line has no `: ` after its key"
    elif context and ("end of stream" in problem or "<stream end>" in problem):
        offset, problem, hint = context.index, "this quote or bracket is never closed", ""
    elif "'\\t'" in problem:
        problem, hint = "a tab is used to indent", "YAML indents with spaces only"
    elif "escape" in problem:
        hint = "in double quotes write `\\\\` for a backslash, or use single quotes"
    elif "expected <block end>" in problem or "expected '<document start>'" in problem:
        problem = "this does not line up with the entries before it"
    elif "mapping values are not allowed" in problem:
        problem = "a key cannot start here"
    line = document.line(offset)
    previous = document.line(max(line.start - 1, 0))
    if space := _NO_BREAK_SPACE.search(document.text, previous.start, line.end):
        offset, problem = space.end() - 1, "this is a no-break space, which YAML takes for text"
        hint = "write a plain space"
    for match in REFERENCE.finditer(document.text, *line):
        before = document.text[line.start : match.start()]
        if match.start() <= offset and before.count('"') % 2 == before.count("'") % 2 == 0:
            return unquoted(Span(*match.span()), match[0], None)
        if match.start() > offset:
            break
    return YAML_SYNTAX.in_text(Span(offset, offset + 1), f"invalid YAML: {problem}", hint)


def unquoted(span: Span, reference: str, replacement: str | None) -> Diagnostic:
    """Return the diagnostic for a `{{template}}` without quotes."""
    message = f"{code(reference)} has no quotes, so YAML reads its braces as a map"
    return UNQUOTED_TEMPLATE.in_text(span, message, "put the whole value in quotes", replacement)
