"""Parse bytes or text into a Document.

The nodes are built here from ruamel.yaml's events, without recursion: its loaders are many times
slower and keep no end positions, and its C composer crashes the process on deep nesting.
"""

import codecs
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from sys import intern
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax import failures
from acts_tool.core.syntax.document import ALIAS, BLOCK, FLOW, PLAIN, Document, Node
from acts_tool.core.syntax.failures import DUPLICATE_KEY, MERGE_KEY, YAML_SYNTAX, unreadable
from acts_tool.core.syntax.scalars import ambiguity, resolve
from acts_tool.core.values import MAX_DEPTH, Json, dict_at
from acts_tool.core.wording import code

MAX_NODES = 1_000_000
MAX_CHARACTERS = 50_000_000
"""Both limits count what aliases repeat."""

# ruamel raises the last three on a bad escape or %YAML line.
_PARSER_ERRORS = (YAMLError, ValueError, OverflowError, AssertionError)
_EVENTS_TO_CONFIRM = 1000
# The codecs that read these marks would write this machine's byte order.
_BIG_ENDIAN = {"utf-16": codecs.BOM_UTF16_BE, "utf-32": codecs.BOM_UTF32_BE}
_CORE_TAG = re.compile(r"!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)")
_MOST_WORDS = 10_000
_KNOWN_WORDS: dict[str, Json] = {}
"""Plain scalars that gave no diagnostic, with their values. Files repeat the same few hundred."""


def decode(content: bytes) -> Document:
    """Parse a file's bytes. A file that cannot be parsed gives a Document with no root."""
    encoding = json.detect_encoding(content)  # YAML picks its codec by the same rule as JSON
    try:
        document = parse(content.decode(encoding))
    except UnicodeDecodeError as error:
        readable = content[: error.start].decode(encoding, "replace")
        message = f"the file is not {encoding.upper()} text: it is binary, or in another encoding"
        diagnostic = unreadable(message, "save it as UTF-8", Span(len(readable), len(readable)))
        return Document(readable, diagnostics=[diagnostic])
    document.encoding = encoding
    if (mark := _BIG_ENDIAN.get(encoding)) and content.startswith(mark):
        document.encoding, document.byte_order_mark = f"{encoding}-be", mark
    return document


def parse(text: str) -> Document:
    """Parse a text. The C parser refuses some valid YAML, so the slow one confirms an error."""
    quick = _Builder(text)
    try:
        with suppress(*_PARSER_ERRORS):
            return quick.build(iter(CParser(text).get_event, None))
        _check_without(quick.finished(), text)
        return _Builder(text).build(_careful_events(text))
    except _RefusedError as refusal:
        return Document(text, diagnostics=[refusal.args[0]])
    except _PARSER_ERRORS as error:
        return Document(text, diagnostics=[failures.explain(error, Document(text))])


def _check_without(gaps: list[Span], text: str) -> None:
    """Raise the slow parser's error soon, by sparing it the parts that are known to be good."""
    edges = [0, *(edge for gap in gaps for edge in gap), len(text)]
    excerpt = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def restored(offset: int) -> int:
        for start, end in gaps:
            offset += end - start if offset >= start else 0
        return offset

    try:
        for _ in islice(_careful_events(excerpt), _EVENTS_TO_CONFIRM):
            pass
    except MarkedYAMLError as error:
        for mark in {id(m): m for m in (error.problem_mark, error.context_mark) if m}.values():
            mark.index = restored(mark.index)
        raise
    except _PARSER_ERRORS:
        return  # it has no marks to restore, so the whole text has to show where it is


def _careful_events(text: str) -> Iterable[Any]:
    yield from YAML(typ="safe", pure=True).parse(text)


class _RefusedError(Exception):
    """Carries the Diagnostic that ends the parse."""


class _Weight(NamedTuple):
    """What a node counts towards the limits."""

    nodes: int = 1
    height: int = 0
    repeated: int = 0
    """The characters that its aliases stand for."""


class _Builder:
    """Builds a document's nodes, and collects the diagnostics on the way."""

    def __init__(self, text: str) -> None:
        self.text, self.document = text, Document(text)
        self.report = self.document.diagnostics.append
        self.anchors: dict[str, Node] = {}
        self.weights: dict[Node, _Weight] = {}
        self.open: list[tuple[Any, list[Node]]] = [(None, [])]
        """The stream and each open collection in it: its start event, and its children so far."""

    def finished(self) -> list[Span]:
        """Return the text that parsed before an error, but for the last entry at each level."""
        spans, column = [], self.document.column
        for opening, children in self.open[1:]:
            width = 2 if type(opening) is events.MappingStartEvent else 1
            starts = [child.start for child in children[: len(children) // width * width : width]]
            if starts and column(starts[0]) == column(starts[-1]):
                spans.append(Span(starts[0], starts[-1]))
        return spans

    def build(self, stream: Iterable[Any]) -> Document:
        siblings = roots = self.open[0][1]
        size = depth = repeated = 0
        for event in stream:
            kind = type(event)
            if kind is events.ScalarEvent:
                start, end = event.start_mark.index, event.end_mark.index
                text, style, is_bare = event.value, event.style, not (event.anchor or event.ctag)
                if is_bare and not style and text in _KNOWN_WORDS:
                    siblings.append(Node(_KNOWN_WORDS[text], start, end - start, PLAIN))
                elif is_bare and style and text.isascii():
                    siblings.append(Node(intern(text), start, end - start, style))
                else:
                    siblings.append(self._anchored(event, self._scalar(event)))
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                depth, siblings = len(self.open), []
                self.open.append((event, siblings))
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                opening, children = self.open.pop()
                siblings = self.open[-1][1]
                siblings.append(self._anchored(opening, self._collection(opening, event, children)))
                continue
            elif kind is events.AliasEvent:
                siblings.append(self._alias(event))
                weight = self.weights[siblings[-1]]
                size += weight.nodes - 1
                depth, repeated = len(self.open) - 1 + weight.height, repeated + weight.repeated
            elif kind is events.DocumentStartEvent and roots:
                message = "a second YAML document starts here; a file holds one"
                raise _RefusedError(YAML_SYNTAX.in_text(_span(event), message))
            size += 1
            if depth > MAX_DEPTH:
                message = f"the file nests deeper than the limit of {MAX_DEPTH} levels"
                raise _RefusedError(unreadable(message, span=_span(event)))
            if size > MAX_NODES or repeated > MAX_CHARACTERS:
                limit = f"{MAX_NODES:,} nodes" if size > MAX_NODES else "50 MB of text"
                message = f"the file is over the limit of {limit} once aliases are expanded"
                raise _RefusedError(unreadable(message, span=_span(event)))
        self.document.root = roots[0] if roots else Node(None, 0, 0, PLAIN)
        return self.document

    def _anchored(self, event: Any, node: Node) -> Node:
        """Return a node, after noting its anchor if it has one."""
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _alias(self, event: Any) -> Node:
        span, target = _span(event), self.anchors.get(event.anchor)
        if target is None:
            message = f"no anchor {code('&' + event.anchor)} is complete before this alias"
            raise _RefusedError(YAML_SYNTAX.in_text(span, message))
        alias = Node(target.value, span.start, span.end - span.start, ALIAS, target.children)
        nodes, height, repeated = self._weight(target)
        self.weights[alias] = _Weight(nodes, height, repeated + target.length)
        return alias

    def _weight(self, node: Node) -> _Weight:
        if node not in self.weights and node.children is not None:
            nodes, heights, repeats = zip(_Weight(), *map(self._weight, node.children), strict=True)
            self.weights[node] = _Weight(sum(nodes), max(heights) + 1, sum(repeats))
        return self.weights.get(node, _Weight())

    def _scalar(self, event: Any) -> Node:
        value = text = event.value
        span, tag = _span(event), self._tag(event)
        if event.style == '"' and not text.isascii():
            # JSON escapes an emoji as two surrogates, which the parser leaves apart.
            value = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if tag.endswith(("int", "float", "bool", "null")) or not (tag or event.style):
            value = self._resolve(text, span)
        return Node(value, span.start, span.end - span.start, event.style or PLAIN)

    def _resolve(self, text: str, span: Span) -> Json:
        try:
            value = resolve(text)
        except ValueError:
            message = f"JSON has no number {code(text)}"
            self.report(YAML_SYNTAX.in_text(span, message, "quote it to make it text"))
            return text
        if found := ambiguity(span, text, value, is_bare=self.text[slice(*span)] == text):
            self.report(found)
        elif len(_KNOWN_WORDS) < _MOST_WORDS and len(text) < 100:
            _KNOWN_WORDS[text] = value
        return value

    def _tag(self, event: Any) -> str:
        tag = str(event.tag or "")
        if tag and not _CORE_TAG.fullmatch(tag):
            message = f"the tag {code(tag)} is not in YAML's core schema"
            self.report(YAML_SYNTAX.in_text(_span(event), message, "remove the tag"))
        return tag

    def _collection(self, opening: Any, closing: Any, children: list[Node]) -> Node:
        if opening.ctag:
            self._tag(opening)
        start, style = opening.start_mark.index, FLOW if opening.flow_style else BLOCK
        end = closing.end_mark.index if opening.flow_style else children[-1].end
        if type(opening) is events.SequenceStartEvent:
            return Node([item.value for item in children], start, end - start, style, (*children,))
        data: dict[str, Json] = {}
        merged: set[str] = set()
        nodes = iter(children)
        for key in nodes:
            name, item = key.value, next(nodes)
            if type(name) is str and name not in data and name != "<<":
                data[name] = item.value
            elif key.children is not None and failures.REFERENCE.fullmatch(self.text, start, end):
                text = self.text[start:end]
                self.report(failures.unquoted(Span(start, end), text, json.dumps(text)))
                return Node(text, start, end - start, PLAIN)
            else:
                self._odd_entry(data, merged, key, item.value)
        return Node(data, start, end - start, style, (*children,))

    def _odd_entry(self, data: dict[str, Json], merged: set[str], key: Node, item: Json) -> None:
        """Add a repeated, merging or non-text key. Own keys may override the `merged` ones."""
        if key.children is not None:
            self.report(YAML_SYNTAX.in_text(key.span, "a key must be text, not a map or a list"))
        if type(key.value) is not str:  # as in JSON, `200:` is the key "200"
            key.value = self.text[key.start : min(key.end, key.start + 200)]
        if key.value in data and key.value not in merged:
            message = f"the key {code(key.value)} is written twice; only the last one counts"
            self.report(DUPLICATE_KEY.in_text(key.span, message, "merge the two, or remove one"))
        if key.value != "<<" or key.style != PLAIN:
            merged.discard(key.value)
            data[key.value] = item
            return
        message = "merge keys are not YAML 1.2, so runners disagree on what `<<` means"
        hint = "write the keys out, or alias the whole map"
        self.report(MERGE_KEY.in_text(key.span, message, hint))
        # Merged all the same, so that the keys are not reported as missing too.
        for source in item if isinstance(item, list) else [item]:
            for name, value in dict_at(source).items():
                if name not in data:
                    data[name] = value
                    merged.add(name)


def _span(event: Any) -> Span:
    return Span(event.start_mark.index, event.end_mark.index)
