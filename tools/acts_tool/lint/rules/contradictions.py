"""Assertions whose parts can each pass, but not together."""

from collections.abc import Iterator

from acts_tool.assertions.describe import sentence
from acts_tool.assertions.evaluate import evaluate
from acts_tool.assertions.operators import COUNTS
from acts_tool.assertions.patterns import PatternTimeoutError
from acts_tool.assertions.tree import Assertion, all_of
from acts_tool.assertions.witness import is_impossible
from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.expressions import is_template
from acts_tool.language.checks import Check
from acts_tool.language.mismatches import oneof_conflict
from acts_tool.language.model import Test
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import (
    Client,
    Operation,
    RequestStep,
    Step,
    Webhook,
)
from acts_tool.language.walk import type_at
from acts_tool.protocol.types import STRING, Type
from acts_tool.values import MISSING, child, show

CONTRADICTION = Rule(
    "contradiction",
    "error",
    "No reply of a conformant agent can pass an assertion or an `until`.",
    "The test fails every agent. A branch of `any_of` or `one_of` that cannot hold is only a "
    "warning while another one can.",
    """
      operation: list_tasks
    < expect: {body: {pageSize: {gte: 100, lte: 1}}}
    > expect: {body: {pageSize: {gte: 1, lte: 100}}}
    """,
)

_MOST_PARTS_TO_NARROW = 12


def never_holds(node: Assertion) -> Diagnostic:
    """For a leaf that suits its type, and still cannot pass."""
    if node.op in COUNTS:
        return CONTRADICTION.at(node.at, "no array has fewer than no elements")
    return CONTRADICTION.at(node.at, "A2A requires this field, so it is never absent")


def clash(
    test: Test, node: Assertion, of: Type, optional: bool, it: str = "it"
) -> list[Diagnostic]:
    """Names only the parts that clash, and points at the last of them."""
    if not _parts_interact(node, of) or not is_impossible(node, of, optional=optional):
        return []
    if node.op != "all":
        return [CONTRADICTION.at(node.at, f"nothing can pass this: {sentence(node, it)}")]
    parts = list(node.parts)
    for part in node.parts if len(parts) <= _MOST_PARTS_TO_NARROW else ():
        others = [other for other in parts if other is not part]
        if is_impossible(all_of(*others), of, optional=optional):
            parts = others
    if {part.at[-1] for part in parts} <= {"min_count", "max_count", "disconnect_after"}:
        return []  # impossible-bounds says it better
    last = max(parts, key=lambda part: test.span(part.at))
    arms = [p.arg for p in parts if p.op == "member" and any(p.arg in o for o in of.oneofs)]
    if len(set(arms)) == len(parts) > 1:
        return [oneof_conflict(last.at, of, arms[0], arms[1], "use `any_of`")]
    message = f"these cannot all hold: {sentence(all_of(*parts), it)[:300]}"
    return [CONTRADICTION.at(last.at, message, on_key=True)]


def clashes_between(test: Test, step: Step, sound: set[Check]) -> Iterator[Diagnostic]:
    """Among a step's checks that are `sound`, each by itself."""
    checks = [check for check in step.checks if check in sound]
    if isinstance(step, Client):
        yield from (d for check in checks[:1] for d in _against_payload(step, check))
    elif isinstance(step, Webhook):
        yield from _on_events(
            test, [c for c in checks if c.subject == (step.index, "events", None)]
        )
    elif isinstance(step, RequestStep) and step.expects_stream:
        for stream in step.streams:
            yield from _on_events(test, [c for c in step.checks_on(stream) if c in sound])
    elif isinstance(step, Operation) and step.repeat:
        both = [check for check in checks if check.role in ("until", "body")]
        if both[1:] and is_impossible(all_of(*(check.tree for check in both)), step.shapes.body):
            yield CONTRADICTION.at(
                both[0].at, "a reply that meets `until` cannot also meet `expect`"
            )


def _on_events(test: Test, checks: list[Check]) -> list[Diagnostic]:
    if len(checks) < 2:
        return []
    return clash(
        test, all_of(*(check.tree for check in checks)), checks[0].type, False, "the stream"
    )


def _against_payload(step: Client, check: Check) -> Iterator[Diagnostic]:
    """A client may fill in defaults and respell times and numbers, but keeps text as it is."""
    if check.role != "expect_parsed" or step.is_stream or not step.payloads:
        return
    payload = step.payloads[0].value
    result = child(payload, "result") if child(payload, "jsonrpc") is not MISSING else payload
    try:
        failure = evaluate(check.tree, result)
    except PatternTimeoutError:
        return
    if failure and failure.assertion.op == "equals":
        of, texts = type_at(check.type, failure.path), (failure.actual, failure.assertion.arg)
        is_plain = all(isinstance(text, str) and not is_template(text) for text in texts)
        if is_plain and (of is STRING or of.values) and not check_sent(step):
            message = f"the payload has {show(failure.actual)} here, so no correct client passes"
            yield CONTRADICTION.at(failure.assertion.at, message)


def _parts_interact(node: Assertion, of: Type) -> bool:
    """Whether parts that can each pass might not together. Most cannot, and search is slow."""
    if node.op != "all":
        return node.op == "not" or (node.op == "any" and not node.parts)
    if not of.oneofs and all(part.op == "member" for part in node.parts):  # the usual case
        return len({part.arg for part in node.parts}) < len(node.parts)
    parts = [p for part in node.parts for p in (part.parts if part.op == "all" else (part,))]
    keys = [part.arg for part in parts if part.op == "member"]
    names = {key for key in keys if type(key) is str}
    ops = {f"type {part.arg}" if part.op == "type" else part.op for part in parts}
    ops -= {"exists"} if all(part.arg for part in parts if part.op == "exists") else set()
    if len(set(keys)) < len(keys):
        return True
    if len(names) == len(keys) and ops <= {"member", "type object"}:
        return any(len(names.intersection(arms)) > 1 for arms in of.oneofs)
    # With no upper bound, an array has room for each element that is asked for.
    ops -= {"type array", "count_gte", "ordering"}
    counts = [part for part in parts if part.op in COUNTS]
    if ops == {"member", "count"} and len(counts) == 1 and not names:
        return not all(0 <= index < counts[0].arg for index in keys)
    is_one_items = ops == {"items"} and sum(part.op == "items" for part in parts) == 1
    return bool(names) or not (ops <= {"member", "some"} or is_one_items)
