"""Valid tests that the official runner, ITK, cannot load, skips, never checks or reads otherwise.

The differences are data, in grammar/official-runner.toml. This module finds where they show.
"""

import json
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from acts_tool.analysis.lint.context import Context, Environment, finds, finds_in_file
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.patterns import OWN_PATTERNS
from acts_tool.core.assertions.tree import ANYTHING, COMBINATORS, Assertion, parse
from acts_tool.core.diagnostics import START, Diagnostic, Rule, Span
from acts_tool.core.expressions import WILDCARD, ExpressionError, compile_regex, parse_path
from acts_tool.core.syntax.document import ALIAS, FLOW, PLAIN, Document, Node
from acts_tool.core.syntax.scalars import resolve
from acts_tool.core.values import Json, KeyPath, descendants, list_at
from acts_tool.language.model import File
from acts_tool.language.steps import Check, Operation, Raw, Step, Webhook
from acts_tool.resources import read_table

ITK_CANNOT_LOAD = Rule.warning(
    "itk-cannot-load",
    "The official runner refuses the file.",
    "ITK reads YAML 1.1 with PyYAML and has a narrower schema. One file that it cannot load stops "
    "its whole run.",
    """
      transport: [rest]
      steps:
        - id: list
    <     raw: {method: GET, path: /tasks?pageSize=1, headers: {A2A-Version: "1.0"}}
    >     raw: {method: GET, path: "/tasks?pageSize=1", headers: {A2A-Version: "1.0"}}
          expect: {status: 200, body: {tasks: {count_lte: 1}}}
    """,
)
ITK_SKIPS = Rule.warning(
    "itk-skips",
    "The official runner skips the test.",
    "A skip does not count against an agent, so on ITK the test catches nothing.",
    """
    < preconditions: {transport: [rest]}
    > transport: [rest]
      steps:
        - id: get
          operation: get_task
          params: {id: "{{$uuid}}"}
          expect_error: {error_type: TaskNotFoundError}
    """,
)
ITK_IGNORES = Rule.warning(
    "itk-ignores",
    "The official runner never makes a check.",
    "On ITK the test passes an agent that it should fail.",
    """
      requires_behaviors: [tck-stream-basic]
      preconditions: {capabilities: {streaming: true}}
      steps:
        - id: stream
          operation: send_streaming_message
          params: {message: {role: ROLE_USER, parts: [{text: tck-stream-basic}]}}
    <     expect: {body: {task: {id: {type: string}}}}
    >     expect_stream: {events: [{task: {id: {type: string}}}]}
    """,
)
ITK_DIFFERS = Rule.warning(
    "itk-differs",
    "The official runner reads the test in another way.",
    "On ITK the test sends something else, or fails an agent that passes here.",
    """
      operation: get_agent_card
      expect:
        body:
    <     name: {matches: "^(?<first>[A-Z])?.+"}
    >     name: {matches: "^([A-Z])?.+"}
    """,
)
_RULES = {"load": ITK_CANNOT_LOAD, "skip": ITK_SKIPS, "ignore": ITK_IGNORES, "differ": ITK_DIFFERS}
"""The rule for each effect that a difference can have."""


class Difference(NamedTuple):
    """One entry of grammar/official-runner.toml."""

    rule: Rule
    message: str
    rewrite: str
    paths: tuple[KeyPath, ...]
    when: Assertion


@cache
def differences() -> dict[str, Difference]:
    """Return the known differences between ITK and ACTS, by name."""
    entries = read_table("official-runner")["differences"]
    OWN_PATTERNS.update(text for at, text in descendants(entries) if at[-1:] == ("matches",))
    return {
        name: Difference(
            _RULES[entry["effect"]],
            f"the official runner {entry['message']}",
            entry["rewrite"],
            tuple(map(parse_path, entry.get("paths", ()))),
            parse(entry.get("when", {})),
        )
        for name, entry in entries.items()
    }


@finds_in_file(ITK_CANNOT_LOAD, ITK_DIFFERS)
def unportable_yaml(file: File, _: Environment) -> Iterator[Diagnostic]:
    return find_obstacles(file.document)


_Found: TypeAlias = Iterator[tuple[str, KeyPath]]
"""The name of each difference, with the place in the test where it shows."""


@finds(*_RULES.values())
def unportable_test(context: Context) -> Iterator[Diagnostic]:
    for name, at in dict.fromkeys(_in_test(context)):
        difference = differences()[name]
        yield difference.rule.at(at, difference.message, difference.rewrite)


def _in_test(context: Context) -> _Found:
    test, scenario = context.test, context.scenario
    keys = {*test.data, *(key for step in scenario.steps for key in step.keys)}
    for name, difference in differences().items():
        for path in difference.paths:
            if path[2 if path[0] == "steps" else 0] in keys:  # most tests lack most of these
                places = _values_at(test.data, path)
                yield from ((name, at) for at, value in places if holds(difference.when, value))
    wanted = test.preconditions.get("transport", ["rest"])
    if "rest" not in wanted and test.transports != test.declared_transports:
        yield "transport-precondition", ("preconditions", "transport")
    yield from (("variable-in-variable", use.at) for use in scenario.scope.uses if use.through)
    for step in scenario.steps:
        yield from _in_step(step, context)
    for check in scenario.checks:
        for node in check.tree.nodes():
            is_pattern = node.op == "matches" and not node.has_template
            if is_pattern and (found := pattern_difference(node.arg)):
                yield found, node.at
        if check.subject.step is not None and check.role in ("assertions", "capture"):
            yield from _in_response(check, scenario.steps[check.subject.step], test.transports)


def _values_at(data: Json, path: KeyPath) -> list[tuple[KeyPath, Json]]:
    """Return each value that a path with wildcards reaches, with its own path."""
    found: list[tuple[KeyPath, Json]] = [((), data)]
    for key in path:
        if key == WILDCARD:
            found = [((*at, i), item) for at, v in found for i, item in enumerate(list_at(v))]
        else:
            found = [((*at, key), v[key]) for at, v in found if isinstance(v, dict) and key in v]
    return found


def _in_step(step: Step, context: Context) -> _Found:
    if not isinstance(step, Operation | Raw):
        return
    at, transports = (*step.at, "expect"), context.test.transports
    expect = context.test.data["steps"][step.index].get("expect", {})
    accepts_error = step.outcome.accepts_error
    if "expect_stream" in step.keys or (isinstance(step, Operation) and step.call.facts.streams):
        yield from (("expect-of-a-stream", (*at, k)) for k in ("body", "headers") if k in expect)
        if "status" in expect and step.expects_error:
            yield "status-of-a-refused-stream", (*at, "status")
        elif accepts_error and not step.expects_error and "expect_stream" not in step.keys:
            yield "refused-stream", at
        elif "status" in expect and isinstance(step, Operation) and "grpc" in transports:
            yield "status-of-a-grpc-stream", (*at, "status")
    elif isinstance(step, Raw):
        if step.call.facts.streams and step.body is not ANYTHING and not accepts_error:
            yield "body-of-a-raw-stream", (*at, "body")
    elif "body" in expect:
        if accepts_error and (_reads_error(step.body) or holds(step.body, {"error": {}})):
            yield "body-of-an-error", (*at, "body")
    elif "status" in expect and not accepts_error and step.call.facts.rpc:
        # Anywhere else, the steps that follow are likely to notice the error.
        is_last = step is context.scenario.steps[-1]
        reads_result = any(c.subject.aspect == "body" for c in context.scenario.checks_about(step))
        if is_last and "jsonrpc" in transports and not reads_result:
            yield "success-by-status", (*at, "status")


def _in_response(check: Check, source: Step, transports: tuple[str, ...]) -> _Found:
    """Find where a check reads `{{step.response}}`, or a capture, in a shape that ITK's lacks."""
    if isinstance(source, Webhook):
        yield "response-of-a-webhook", (*check.at, "source")
    elif check.subject.aspect in ("events", "response"):
        elements = (node for node in _top_nodes(check.tree) if node.parts)
        fields = (node for element in elements for node in _top_nodes(element.parts[0]))
        if any(node.op == "member" and node.arg in KINDS for node in fields):
            yield "response-of-a-stream", check.at
    elif isinstance(source, Operation) and source.outcome.accepts_error:
        needs_error_body = _reads_error(check.tree) and not holds(check.tree, None)
        if needs_error_body and transports != ("rest",):
            yield "response-of-an-error", check.at


def _reads_error(tree: Assertion) -> bool:
    return any((node.op, node.arg) == ("member", "error") for node in _top_nodes(tree))


def _top_nodes(tree: Assertion) -> list[Assertion]:
    """Return the nodes that speak of the same value as the tree, without the combinators."""
    if tree.op not in COMBINATORS:
        return [tree]
    return [node for part in tree.parts for node in _top_nodes(part)]


_PATTERN_TOKEN = re.compile(r"\[\^?\]|\[(?:\\.|[^\]\\])*\]|\{,\d*\}|\\.", re.DOTALL)
# ECMA-262 reads each as literal text, or as an empty class. Python gives each a meaning.
_MISREAD_TOKEN = re.compile(r"\[\^?\]|\{,\d*\}|(?:\[(?:\\.|[^\\])*?)?\\[AZzaNU].*", re.DOTALL)


@cache
def pattern_difference(pattern: str) -> str | None:
    """Return the name of the difference if Python's `re` refuses or misreads a valid pattern."""
    try:
        compile_regex(pattern)
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except ExpressionError:
        return None  # Another rule reports that it is no ECMA-262 either.
    except (re.error, OverflowError, RecursionError):
        return "pattern-refused"
    is_misread = any(map(_MISREAD_TOKEN.fullmatch, _PATTERN_TOKEN.findall(pattern)))
    return "pattern-misread" if is_misread else None


def _obstacle(name: str, span: Span, replacement: str | None = None) -> Diagnostic:
    """Report text that PyYAML cannot read as YAML 1.2 does, given the difference's name."""
    difference = differences()[name]
    return difference.rule.in_text(span, difference.message, difference.rewrite, replacement)


class _Place(NamedTuple):
    """The innermost node at an offset."""

    node: Node
    in_flow: bool
    is_key: bool


_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")
_ANCHOR = re.compile(r"(?:!\S*\s+)?&([^\s,\[\]{}]+)")
_SCALAR_SIGNS = (r"\?", "=", *"\x85\u2028\u2029", "<<", r"\\u[dD][89abAB]", "0x", r":(?![\s/])")
"""Each starts with a fixed character and is searched for by itself, which is far quicker."""
_COLON_OF_ODD_KEY = re.compile(r":(?:(?<=[0-9~. ]:)|(?<=(?i:true|null):)|(?<=(?i:false):))")
_SURROGATE_PAIR = re.compile(r"(?<!\\)(?:\\\\)*\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]")


def find_obstacles(document: Document) -> Iterator[Diagnostic]:
    """Yield the valid YAML 1.2 that PyYAML, the official runner's parser, refuses or misreads.

    Each cause has a character that gives it away. Only the nodes at those characters are looked at.
    """
    root, text = document.root, document.text
    if root is None:
        return
    if not document.encoding.startswith("utf-8"):
        yield _obstacle("encoding", START)
    yield from _first_bare_tab(document, root)
    yield from _anchors(text, root)
    signs = [sign.start() for each in _SCALAR_SIGNS for sign in re.finditer(each, text)]
    for colon in _COLON_OF_ODD_KEY.finditer(text):
        before = reversed(range(colon.start()))
        signs.append(next((at for at in before if text[at] != " "), 0))
    for place in dict.fromkeys(_place(root, offset) for offset in sorted(signs)):
        if place.node.children is None and (obstacle := _in_scalar(text, place)):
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


def _in_scalar(text: str, place: _Place) -> Diagnostic | None:
    node = place.node
    properties = _PROPERTIES.match(text, node.start, node.end)
    span = Span(properties.end() if properties else node.start, node.end)
    written, quoted = text[slice(*span)], json.dumps(node.value, ensure_ascii=False)
    if node.style == '"' and _SURROGATE_PAIR.search(written):
        return _obstacle("surrogate-pair", span, quoted)
    must_be_one_line = place.is_key or (node.style == PLAIN and not place.in_flow)
    if must_be_one_line and re.search(r"[\x85\u2028\u2029]\S", written):
        return _obstacle("line-separator", span)
    if node.style != PLAIN or not written or written.startswith("{{"):
        return None
    if place.in_flow and ("?" in written or written.startswith(":")):
        return _obstacle("indicator-in-flow", span, quoted)
    if written in ("=", "<<") and not place.is_key:
        return _obstacle("reserved-scalar", span, quoted)
    if place.is_key and not _is_text(written) and "!!str" not in text[node.start : span.start]:
        return _obstacle("key-not-text", span, quoted)
    return None


def _is_text(plain: str) -> bool:
    try:
        return isinstance(resolve(plain), str)
    except ValueError:
        return False


def _first_bare_tab(document: Document, root: Node) -> Iterator[Diagnostic]:
    """A file that is indented with tabs has thousands, so only the first is reported."""
    text = document.text
    if "\t" not in text:
        return
    in_comments = {at for span in document.comments for at in range(*span)}
    for tabs in re.finditer(r"\t+", text):
        node = _place(root, tabs.start()).node
        is_quoted = node.children is None and node.style not in (PLAIN, ALIAS)
        if not is_quoted and tabs.start() not in in_comments:
            yield _obstacle("tab", Span(*tabs.span()))
            return


def _anchors(text: str, root: Node) -> Iterator[Diagnostic]:
    seen: set[str] = set()
    for sign in re.finditer("&", text):
        anchor = _ANCHOR.match(text, _place(root, sign.start()).node.start)
        if not anchor or anchor.start(1) != sign.end():
            continue
        span = Span(sign.start(), anchor.end())
        if anchor[1] in seen:
            yield _obstacle("anchor-twice", span)
        elif not re.fullmatch(r"[\w-]+", anchor[1], re.ASCII):
            yield _obstacle("anchor-name", span)
        seen.add(anchor[1])
