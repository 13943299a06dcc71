"""Find the valid YAML 1.2 that PyYAML, the official runner's parser, refuses or misreads.

Each cause has a character that gives it away. Only the nodes at those characters are looked at.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.core.diagnostics import START, Span
from acts_tool.core.syntax.comments import comments
from acts_tool.core.syntax.document import ALIAS, FLOW, PLAIN, Document, Node
from acts_tool.core.syntax.scalars import resolve


class Obstacle(NamedTuple):
    """Text that PyYAML cannot read as YAML 1.2 does."""

    difference: str
    """Its name in grammar/official-runner.toml."""
    span: Span
    replacement: str | None = None


class _Place(NamedTuple):
    """The innermost node at an offset."""

    node: Node
    in_flow: bool
    is_key: bool


_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")
_ANCHOR = re.compile(r"(?:!\S*\s+)?&([^\s,\[\]{}]+)")
_SCALAR_SIGNS = re.compile(
    r"(?=[^a-eg-mo-su-z _-])"  # no sign starts with one of these, and most text is nothing else
    r"(?:[?=\x85\u2028\u2029]|<<|\\ud[89ab]|:(?![\s/])|(?:\d\.?|0x\w+|true|false|null|~) *:)",
    re.IGNORECASE,
)
_SURROGATE_PAIR = re.compile(r"(?<!\\)(?:\\\\)*\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]")


def find_obstacles(document: Document) -> Iterator[Obstacle]:
    """Yield what keeps PyYAML from reading the same data as we do."""
    if (root := document.root) is None:
        return
    if not document.encoding.startswith("utf-8"):
        yield Obstacle("encoding", START)
    yield from _first_bare_tab(document, root)
    yield from _anchors(document.text, root)
    places = (_place(root, sign.start()) for sign in _SCALAR_SIGNS.finditer(document.text))
    for place in dict.fromkeys(places):
        if place.node.children is None and (obstacle := _in_scalar(document.text, place)):
            yield obstacle


def _place(root: Node, offset: int) -> _Place:
    place = _Place(root, False, False)
    while (node := place.node).children and node.style != ALIAS:
        index = bisect_right(node.children, offset, key=lambda child: child.start) - 1
        if index < 0 or offset >= node.children[index].end:
            break
        is_key = isinstance(node.value, dict) and index % 2 == 0
        place = _Place(node.children[index], place.in_flow or node.style == FLOW, is_key)
    return place


def _in_scalar(text: str, place: _Place) -> Obstacle | None:
    node = place.node
    properties = _PROPERTIES.match(text, node.start, node.end)
    span = Span(properties.end() if properties else node.start, node.end)
    written, quoted = text[slice(*span)], json.dumps(node.value, ensure_ascii=False)
    if node.style == '"' and _SURROGATE_PAIR.search(written):
        return Obstacle("surrogate-pair", span, quoted)
    must_be_one_line = place.is_key or (node.style == PLAIN and not place.in_flow)
    if must_be_one_line and re.search(r"[\x85\u2028\u2029]\S", written):
        return Obstacle("line-separator", span)
    if node.style != PLAIN or not written or written.startswith("{{"):
        return None
    if place.in_flow and ("?" in written or written.startswith(":")):
        return Obstacle("indicator-in-flow", span, quoted)
    if written in ("=", "<<") and not place.is_key:
        return Obstacle("reserved-scalar", span, quoted)
    if place.is_key and not _is_text(written) and "!!str" not in text[node.start : span.start]:
        return Obstacle("key-not-text", span, quoted)
    return None


def _is_text(plain: str) -> bool:
    try:
        return isinstance(resolve(plain), str)
    except ValueError:
        return False


def _first_bare_tab(document: Document, root: Node) -> Iterator[Obstacle]:
    """A file that is indented with tabs has thousands, so only the first is reported."""
    text = document.text
    in_comments = {at for span in comments(document) for at in range(*span)} if "\t" in text else ()
    for tabs in re.finditer(r"\t+", text):
        node = _place(root, tabs.start()).node
        is_quoted = node.children is None and node.style not in (PLAIN, ALIAS)
        if not is_quoted and tabs.start() not in in_comments:
            yield Obstacle("tab", Span(*tabs.span()))
            return


def _anchors(text: str, root: Node) -> Iterator[Obstacle]:
    seen: set[str] = set()
    for sign in re.finditer("&", text):
        anchor = _ANCHOR.match(text, _place(root, sign.start()).node.start)
        if not anchor or anchor.start(1) != sign.end():
            continue
        span = Span(sign.start(), anchor.end())
        if anchor[1] in seen:
            yield Obstacle("anchor-twice", span)
        elif not re.fullmatch(r"[\w-]+", anchor[1], re.ASCII):
            yield Obstacle("anchor-name", span)
        seen.add(anchor[1])
