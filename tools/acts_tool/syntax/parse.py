"""Text to a Document, from ruamel.yaml's events.

Nodes are built here and without recursion: ruamel's loaders are many times slower, keep no
end positions, and its C composer crashes the process on deep nesting.
"""

import json
import re
from collections.abc import Iterable
from sys import intern
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import YAMLError

from acts_tool.syntax.document import ALIAS, BLOCK, FLOW, PLAIN, Document, Node, Remark, Span
from acts_tool.syntax.scalars import old_reading, resolve
from acts_tool.values import Json
from acts_tool.wording import code

MAX_DEPTH = 100
MAX_NODES = 1_000_000

_CORE_TAG = re.compile(r"!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)")
_REFERENCE = re.compile(r"\{\{[^{}]*\}\}")
_MOST_WORDS = 10_000
_KNOWN_WORDS: dict[str, Json] = {}
"""Plain scalars that gave no remark, with their values. Files repeat the same few hundred."""


class _RefusedError(Exception):
    """Carries the Remark that ends the parse."""


class _Anchor(NamedTuple):
    node: Node
    size: int
    height: int


def decode(content: bytes) -> Document:
    """Parse a file's bytes. A file that cannot be parsed gives a Document with no root."""
    encoding = json.detect_encoding(content)  # YAML picks its codec by the same rule as JSON
    try:
        document = parse(content.decode(encoding))
    except UnicodeDecodeError as error:
        readable = content[: error.start].decode(encoding, "replace")
        message = f"the file is not {encoding.upper()} text: it is binary, or in another encoding"
        remark = Remark("unreadable-file", Span(*[len(readable)] * 2), message, "save it as UTF-8")
        return Document(readable, remarks=[remark])
    document.encoding = encoding
    return document


def parse(text: str) -> Document:
    # The C parser refuses some valid YAML, so the slow one has the last word on an error.
    for read_events in (_quick_events, _careful_events):
        builder = _Builder(text)
        try:
            root = builder.build(read_events(text))
        except _RefusedError as refusal:
            return Document(text, remarks=[refusal.args[0]])
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            failure = error  # ruamel raises the last three on a bad escape or %YAML line
        else:
            return Document(text, root=root, remarks=builder.remarks)
    document = Document(text)
    document.remarks.append(_explain(failure, document))
    return document


def _quick_events(text: str) -> Iterable[Any]:
    return iter(CParser(text).get_event, None)


def _careful_events(text: str) -> Iterable[Any]:
    yield from YAML(typ="safe", pure=True).parse(text)


def _explain(error: Exception, document: Document) -> Remark:
    """A parser's error in the author's words."""
    mark, context = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
    if mark is None and hasattr(error, "position"):
        message = "the file holds a control character: it is binary, or was damaged"
        return Remark("unreadable-file", Span(error.position, error.position + 1), message)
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
    elif "expected <block end>" in problem:
        problem = "this does not line up with the entries before it"
    elif "mapping values are not allowed" in problem:
        problem = "a key cannot start here"
    line = document.line(offset)
    for match in _REFERENCE.finditer(document.text, *line):
        before = document.text[line.start : match.start()]
        if match.start() <= offset and before.count('"') % 2 == before.count("'") % 2 == 0:
            return _unquoted(Span(*match.span()), match[0], None)
        if match.start() > offset:
            break
    return Remark("yaml-syntax", Span(offset, offset + 1), f"invalid YAML: {problem}", hint)


def _unquoted(span: Span, reference: str, replacement: str | None) -> Remark:
    message = f"{code(reference)} has no quotes, so YAML reads its braces as a map"
    return Remark("unquoted-template", span, message, "put the whole value in quotes", replacement)


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.remarks: list[Remark] = []
        self.anchors: dict[str, _Anchor] = {}

    def build(self, stream: Iterable[Any]) -> Node:
        documents: list[Node] = []
        siblings = documents
        # For each open collection: its start event, its siblings, and both counters before it.
        parents: list[tuple[Any, list[Node], int, int]] = []
        size = deepest = 0
        plain, scalar = _KNOWN_WORDS, events.ScalarEvent
        for event in stream:
            kind = type(event)
            if kind is scalar:
                start, end = event.start_mark.index, event.end_mark.index
                text, style = event.value, event.style
                if event.anchor or event.ctag:
                    siblings.append(self._scalar(event, Span(start, end)))
                elif not style and text in plain:
                    siblings.append(Node(plain[text], start, end - start, PLAIN))
                elif style and text.isascii():
                    siblings.append(Node(intern(text), start, end - start, style))
                else:
                    siblings.append(self._scalar(event, Span(start, end)))
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                parents.append((event, siblings, size, deepest))
                siblings, deepest = [], len(parents)
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                opening, outer, size_before, deepest_before = parents.pop()
                node = self._collection(opening, event, siblings)
                if opening.anchor:
                    height = deepest - len(parents)
                    self.anchors[opening.anchor] = _Anchor(node, size - size_before, height)
                outer.append(node)
                siblings, deepest = outer, max(deepest, deepest_before)
                continue
            elif kind is events.AliasEvent:
                anchor = self._anchor_of(event)
                target = anchor.node
                start, end = _span(event)
                siblings.append(Node(target.value, start, end - start, ALIAS, target.children))
                size, deepest = size + anchor.size - 1, max(deepest, len(parents) + anchor.height)
            elif kind is events.DocumentStartEvent and documents:
                message = "a second YAML document starts here; a file holds one"
                raise _RefusedError(Remark("yaml-syntax", _span(event), message))
            size += 1
            if size > MAX_NODES or deepest > MAX_DEPTH:
                raise _RefusedError(_over_limit(event, deepest))
        return documents[0] if documents else Node(None, 0, 0, PLAIN)

    def _anchor_of(self, event: Any) -> _Anchor:
        if event.anchor not in self.anchors:
            message = f"no anchor {code('&' + event.anchor)} is complete before this alias"
            raise _RefusedError(Remark("yaml-syntax", _span(event), message))
        return self.anchors[event.anchor]

    def _scalar(self, event: Any, span: Span) -> Node:
        value = text = event.value
        tag = self._tag(event)
        if event.style == '"' and not text.isascii():
            # JSON escapes an emoji as two surrogates, which the parser leaves apart.
            value = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if tag.endswith(("int", "float", "bool", "null")) or not (tag or event.style):
            value = self._resolve(text, span)
        node = Node(value, span.start, span.end - span.start, event.style or PLAIN)
        if event.anchor:
            self.anchors[event.anchor] = _Anchor(node, 1, 0)
        return node

    def _resolve(self, text: str, span: Span) -> Json:
        try:
            value = resolve(text)
        except ValueError:
            message = f"JSON has no number {code(text)}"
            self.remarks.append(Remark("yaml-syntax", span, message, "quote it to make it text"))
            return text
        if reading := old_reading(text, value):
            is_text = isinstance(value, str)
            meant = json.dumps(value)
            message = f"{code(text)} is {'text' if is_text else meant} here, but {reading}"
            safe = meant if self.text[slice(*span)] == text != meant else None
            hint = f"write {code(meant)}"
            self.remarks.append(Remark("yaml-1-1", span, f"{message} in YAML 1.1", hint, safe))
        elif len(_KNOWN_WORDS) < _MOST_WORDS and len(text) < 100:
            _KNOWN_WORDS[text] = value
        return value

    def _tag(self, event: Any) -> str:
        tag = str(event.tag or "")
        if tag and not _CORE_TAG.fullmatch(tag):
            message = f"the tag {code(tag)} is not in YAML's core schema"
            self.remarks.append(Remark("yaml-syntax", _span(event), message, "remove the tag"))
        return tag

    def _collection(self, opening: Any, closing: Any, children: list[Node]) -> Node:
        if opening.ctag:
            self._tag(opening)
        start = opening.start_mark.index
        if opening.flow_style:
            node = Node(None, start, closing.end_mark.index - start, FLOW, tuple(children))
        else:
            node = Node(None, start, children[-1].end - start, BLOCK, tuple(children))
        if type(opening) is events.SequenceStartEvent:
            node.value = [item.value for item in children]
            return node
        data = node.value = {}
        nodes = iter(children)
        for key in nodes:
            name, item = key.value, next(nodes)
            if type(name) is str and name not in data and name != "<<":
                data[name] = item.value
            elif key.children is not None and _REFERENCE.fullmatch(self.text, start, node.end):
                text = self.text[start : node.end]
                self.remarks.append(_unquoted(Span(start, node.end), text, json.dumps(text)))
                return Node(text, start, node.length, PLAIN)
            else:
                self._unusual_entry(data, key, item)
        return node

    def _unusual_entry(self, data: dict[str, Json], key: Node, item: Node) -> None:
        if type(key.value) is not str:
            self._name_key(key)
        if key.value in data:
            message = f"the key {code(key.value)} is written twice; only the last one counts"
            hint = "merge the two, or remove one"
            self.remarks.append(Remark("duplicate-key", Span(key.start, key.end), message, hint))
        if key.value == "<<" and key.style == PLAIN:
            self._merge(data, key, item)
        else:
            data[key.value] = item.value

    def _name_key(self, key: Node) -> None:
        """JSON keys are text, so `200:` is the key "200"."""
        if key.children is not None:
            message = "a key must be text, not a map or a list"
            self.remarks.append(Remark("yaml-syntax", Span(key.start, key.end), message))
        key.value = self.text[key.start : min(key.end, key.start + 200)]

    def _merge(self, data: dict[str, Json], key: Node, item: Node) -> None:
        message = "merge keys are not YAML 1.2, so runners disagree on what `<<` means"
        hint = "write the keys out, or alias the whole map"
        self.remarks.append(Remark("merge-key", Span(key.start, key.end), message, hint))
        # Merged all the same, so that the keys are not reported as missing too.
        for source in item.value if isinstance(item.value, list) else [item.value]:
            for name, value in source.items() if isinstance(source, dict) else ():
                data.setdefault(name, value)


def _span(event: Any) -> Span:
    return Span(event.start_mark.index, event.end_mark.index)


def _over_limit(event: Any, depth: int) -> Remark:
    if depth > MAX_DEPTH:
        message = f"the file nests deeper than the limit of {MAX_DEPTH} levels"
    else:
        message = f"the file is over the limit of {MAX_NODES:,} nodes once aliases are expanded"
    return Remark("unreadable-file", _span(event), message)
