"""ruamel.yaml's events to nodes.

This is done here and without recursion: ruamel's loaders are many times slower, keep no
end positions, and its C composer crashes the process on deep nesting.
"""

import json
import re
from collections.abc import Iterable
from sys import intern
from typing import Any, NamedTuple

from ruamel.yaml import events

from acts_tool.core.diagnostics import Diagnostic, Rule, Span
from acts_tool.core.syntax.document import ALIAS, BLOCK, FLOW, PLAIN, Node
from acts_tool.core.syntax.failures import (
    REFERENCE,
    invalid,
    unquoted,
    unreadable,
)
from acts_tool.core.syntax.scalars import ambiguity, resolve
from acts_tool.core.values import MAX_DEPTH, Json
from acts_tool.core.wording import code

DUPLICATE_KEY = Rule(
    "duplicate-key",
    "error",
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
MERGE_KEY = Rule(
    "merge-key",
    "error",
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

MAX_NODES = 1_000_000
MAX_CHARACTERS = 50_000_000
"""Both limits count what aliases repeat."""

_CORE_TAG = re.compile(r"!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)")
_MOST_WORDS = 10_000
_KNOWN_WORDS: dict[str, Json] = {}
"""Plain scalars that gave no diagnostic, with their values. Files repeat the same few hundred."""


class RefusedError(Exception):
    """Carries the Diagnostic that ends the parse."""


class _Anchor(NamedTuple):
    node: Node
    size: int
    height: int
    characters: int


class Builder:
    """Builds a document's nodes, and collects the diagnostics on the way."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.diagnostics: list[Diagnostic] = []
        self.anchors: dict[str, _Anchor] = {}
        self.parents: list[tuple[Any, list[Node], int, int, int]] = []
        """For each open collection: its start event, its siblings, and the counters before it."""
        self.innermost: list[Node] = []

    def finished(self) -> list[Span]:
        """Return the text that parsed before an error, but for the last entry at each level."""
        levels = [*(siblings for _, siblings, *_ in self.parents), self.innermost][1:]
        spans = []
        for (opening, *_), children in zip(self.parents, levels, strict=True):
            width = 2 if type(opening) is events.MappingStartEvent else 1
            firsts = children[: len(children) // width * width : width]
            if firsts and self._column(firsts[0]) == self._column(firsts[-1]):
                spans.append(Span(firsts[0].start, firsts[-1].start))
        return spans

    def _column(self, node: Node) -> int:
        """Return a node's column."""
        return node.start - self.text.rfind("\n", 0, node.start)

    def build(self, stream: Iterable[Any]) -> Node:
        documents: list[Node] = []
        siblings = documents
        parents = self.parents
        size = deepest = repeated = 0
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
                parents.append((event, siblings, size, deepest, repeated))
                siblings = self.innermost = []
                deepest = len(parents)
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                opening, outer, size_before, deepest_before, repeated_before = parents.pop()
                node = self._collection(opening, event, siblings)
                if opening.anchor:
                    height, text = deepest - len(parents), node.length + repeated - repeated_before
                    self.anchors[opening.anchor] = _Anchor(node, size - size_before, height, text)
                outer.append(node)
                siblings = self.innermost = outer
                deepest = max(deepest, deepest_before)
                continue
            elif kind is events.AliasEvent:
                anchor = self._anchor_of(event)
                target = anchor.node
                start, end = _span(event)
                siblings.append(Node(target.value, start, end - start, ALIAS, target.children))
                size, deepest = size + anchor.size - 1, max(deepest, len(parents) + anchor.height)
                repeated += anchor.characters
            elif kind is events.DocumentStartEvent and documents:
                message = "a second YAML document starts here; a file holds one"
                raise RefusedError(invalid(_span(event), message))
            size += 1
            if size > MAX_NODES or deepest > MAX_DEPTH or repeated > MAX_CHARACTERS:
                raise RefusedError(_over_limit(event, size, deepest))
        return documents[0] if documents else Node(None, 0, 0, PLAIN)

    def _anchor_of(self, event: Any) -> _Anchor:
        if event.anchor not in self.anchors:
            message = f"no anchor {code('&' + event.anchor)} is complete before this alias"
            raise RefusedError(invalid(_span(event), message))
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
            self.anchors[event.anchor] = _Anchor(node, 1, 0, node.length)
        return node

    def _resolve(self, text: str, span: Span) -> Json:
        try:
            value = resolve(text)
        except ValueError:
            message = f"JSON has no number {code(text)}"
            self.diagnostics.append(invalid(span, message, "quote it to make it text"))
            return text
        if found := ambiguity(span, text, value, is_bare=self.text[slice(*span)] == text):
            self.diagnostics.append(found)
        elif len(_KNOWN_WORDS) < _MOST_WORDS and len(text) < 100:
            _KNOWN_WORDS[text] = value
        return value

    def _tag(self, event: Any) -> str:
        tag = str(event.tag or "")
        if tag and not _CORE_TAG.fullmatch(tag):
            message = f"the tag {code(tag)} is not in YAML's core schema"
            self.diagnostics.append(invalid(_span(event), message, "remove the tag"))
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
        merged: set[str] = set()
        nodes = iter(children)
        for key in nodes:
            name, item = key.value, next(nodes)
            if type(name) is str and name not in data and name != "<<":
                data[name] = item.value
            elif key.children is not None and REFERENCE.fullmatch(self.text, start, node.end):
                text = self.text[start : node.end]
                self.diagnostics.append(unquoted(Span(start, node.end), text, json.dumps(text)))
                return Node(text, start, node.length, PLAIN)
            else:
                self._unusual_entry(data, merged, key, item)
        return node

    def _unusual_entry(
        self, data: dict[str, Json], merged: set[str], key: Node, item: Node
    ) -> None:
        """Add a repeated, merging or non-text key. Own keys may override the `merged` ones."""
        if type(key.value) is not str:
            self._name_key(key)
        if key.value in data and key.value not in merged:
            message = f"the key {code(key.value)} is written twice; only the last one counts"
            hint = "merge the two, or remove one"
            self.diagnostics.append(DUPLICATE_KEY.in_text(Span(key.start, key.end), message, hint))
        if key.value == "<<" and key.style == PLAIN:
            written = set(data)
            self._merge(data, key, item)
            merged |= data.keys() - written
        else:
            merged.discard(key.value)
            data[key.value] = item.value

    def _name_key(self, key: Node) -> None:
        """Make a key text, as in JSON: `200:` is the key "200"."""
        if key.children is not None:
            message = "a key must be text, not a map or a list"
            self.diagnostics.append(invalid(Span(key.start, key.end), message))
        key.value = self.text[key.start : min(key.end, key.start + 200)]

    def _merge(self, data: dict[str, Json], key: Node, item: Node) -> None:
        message = "merge keys are not YAML 1.2, so runners disagree on what `<<` means"
        hint = "write the keys out, or alias the whole map"
        self.diagnostics.append(MERGE_KEY.in_text(Span(key.start, key.end), message, hint))
        # Merged all the same, so that the keys are not reported as missing too.
        for source in item.value if isinstance(item.value, list) else [item.value]:
            for name, value in source.items() if isinstance(source, dict) else ():
                data.setdefault(name, value)


def _span(event: Any) -> Span:
    return Span(event.start_mark.index, event.end_mark.index)


def _over_limit(event: Any, size: int, depth: int) -> Diagnostic:
    if depth > MAX_DEPTH:
        message = f"the file nests deeper than the limit of {MAX_DEPTH} levels"
    else:
        limit = f"{MAX_NODES:,} nodes" if size > MAX_NODES else "50 MB of text"
        message = f"the file is over the limit of {limit} once aliases are expanded"
    return unreadable(message, at=_span(event))
