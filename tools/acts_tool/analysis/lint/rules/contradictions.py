"""Assertions whose parts can each pass, but not together."""

from collections.abc import Iterator

from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import evaluate
from acts_tool.core.assertions.events import kind_of_event
from acts_tool.core.assertions.operators import COUNTS
from acts_tool.core.assertions.patterns import PatternTimeoutError
from acts_tool.core.assertions.tree import Assertion, all_of, member
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.expressions import is_template
from acts_tool.core.types import STRING, Type
from acts_tool.core.values import MISSING, Json, child, show
from acts_tool.language.model import Test
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Check, Client, RequestStep, Step, Webhook
from acts_tool.protocol.mismatches import oneof_conflict
from acts_tool.protocol.walk import type_at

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
    """Return the diagnostic for a single check that suits its type, yet cannot pass."""
    if node.op in COUNTS:
        return CONTRADICTION.at(node.at, "no array has fewer than no elements")
    return CONTRADICTION.at(node.at, "A2A requires this field, so it is never absent")


def clash(
    test: Test, node: Assertion, of: Type, optional: bool, it: str = "it"
) -> list[Diagnostic]:
    """Report the fewest parts of an assertion that cannot hold together, if there are any."""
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


def clashes_between(test: Test, step: Step, checks: list[Check]) -> Iterator[Diagnostic]:
    """Report the checks on a step's reply that can each pass, but not together."""
    on_events = [check for check in checks if check.subject.aspect == "events"]
    if isinstance(step, Client):
        yield from _against_payload(step, checks[0])
    elif isinstance(step, Webhook):
        yield from _on_events(test, on_events, [])
    elif isinstance(step, RequestStep) and step.expects_stream:
        on_first = [member(0, c.tree, c.at) for c in checks if c.role == "capture"]
        for stream in step.streams:
            yield from _on_events(test, [c for c in on_events if step.is_on(c, stream)], on_first)
    elif isinstance(step, RequestStep):
        yield from _on_body(test, [check for check in checks if check.subject.aspect == "body"])


def _on_events(test: Test, checks: list[Check], captures: list[Assertion]) -> list[Diagnostic]:
    trees = [check.tree for check in checks] + captures
    if not (checks and trees[1:]):
        return []
    return clash(test, all_of(*trees), checks[0].type, False, "the stream")


def _on_body(test: Test, checks: list[Check]) -> list[Diagnostic]:
    """Compare `expect`, `until`, captures and `assertions`, which all concern one reply."""
    both = [check for check in checks if check.role in ("until", "body")]
    if both[1:] and is_impossible(all_of(*(check.tree for check in both)), both[0].type):
        message = "a reply that meets `until` cannot also meet `expect`"
        return [CONTRADICTION.at(both[0].at, message)]
    roots = {part.arg for check in checks for part in check.tree.conjuncts if part.op == "member"}
    # Captures only ask that fields be there, so they clash only over the arms of a oneof.
    has_rivals = any(len(roots.intersection(arms)) > 1 for c in checks for arms in c.type.oneofs)
    if checks[1:] and (has_rivals or any(check.role == "assertions" for check in checks)):
        parts = [part for check in checks for part in check.tree.conjuncts]
        return clash(test, all_of(*parts), checks[0].type, False, "the reply")
    return []


def _against_payload(step: Client, check: Check) -> Iterator[Diagnostic]:
    """Report text that a check demands of a client, but that the payload does not have."""
    payloads = [payload.value for payload in step.payloads]
    results = [p if child(p, "jsonrpc") is MISSING else child(p, "result") for p in payloads]
    if check.role != "expect_parsed" or not results or MISSING in results:
        return
    events = list(filter(kind_of_event, results))  # a client skips a kind that it does not know
    try:
        failure = evaluate(check.tree, {"events": events} if step.is_stream else results[0])
    except PatternTimeoutError:
        return
    if not failure or failure.assertion.op != "equals" or "error" in failure.path:
        return
    of, found, wanted = type_at(check.type, failure.path), failure.actual, failure.assertion.arg
    is_default = wanted in ("", *of.values[:1])
    is_other = _is_plain_text(found) or (found is MISSING and not is_default)
    if is_other and _is_plain_text(wanted) and (of is STRING or of.values) and not check_sent(step):
        what = "nothing" if found is MISSING else show(found)
        message = f"the payload has {what} here, so no correct client passes"
        yield CONTRADICTION.at(failure.assertion.at, message)


def _is_plain_text(value: Json) -> bool:
    return isinstance(value, str) and not is_template(value)


def _parts_interact(node: Assertion, of: Type) -> bool:
    """Return whether the parts might contradict each other, and so are worth a search."""
    if node.op != "all":
        return node.op == "not" or (node.op == "any" and not node.parts)
    if not of.oneofs and all(part.op == "member" for part in node.parts):  # the usual case
        return len({part.arg for part in node.parts}) < len(node.parts)
    parts = [inner for part in node.parts for inner in part.conjuncts]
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
