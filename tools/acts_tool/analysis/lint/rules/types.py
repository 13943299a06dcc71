"""Hold what a test sends and expects to A2A's types, and its checks to each other."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules import unknown_keys
from acts_tool.analysis.lint.rules.references import BAD_EXPRESSION, bad_pattern, stops_at_array
from acts_tool.analysis.lint.rules.unknown_keys import BAD_OPERATOR, ERROR_SHAPE, misused_operator
from acts_tool.core.assertions.describe import sentence
from acts_tool.core.assertions.evaluate import evaluate, holds
from acts_tool.core.assertions.events import KIND_SPELLINGS, kind_of_event
from acts_tool.core.assertions.operators import COMPARISONS, COUNTS, OPERATORS
from acts_tool.core.assertions.patterns import PatternTimeoutError
from acts_tool.core.assertions.tree import IMPLIED, Assertion, all_of, member
from acts_tool.core.assertions.witness import is_impossible, is_vacuous
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import change
from acts_tool.core.expressions import is_template
from acts_tool.core.type_rules import TYPE_RULES, UNKNOWN_FIELD
from acts_tool.core.types import ALL_KINDS, BYTES, EMPTY, STRING, TIMESTAMP, Type, scalar
from acts_tool.core.values import MISSING, Json, KeyPath, child, descendants, kind_of, show
from acts_tool.core.wording import code, letters, near_miss
from acts_tool.language.model import Test
from acts_tool.language.old_forms import accepts_refusal, is_about_odd_names, respell
from acts_tool.language.sent import check_sent
from acts_tool.language.steps import Check, Client, RequestStep, Step, Webhook
from acts_tool.protocol.cards import likely_binding
from acts_tool.protocol.mismatches import oneof_conflict, unknown_value, wrong_type
from acts_tool.protocol.old_fields import modern_value
from acts_tool.protocol.walk import part_type, type_at, walk_assertion

BINDING_NAME = Rule.error(
    "binding-name",
    "A card's `protocolBinding` is `REST`, or another misspelling of a standard binding.",
    "The bindings are `JSONRPC`, `GRPC` and `HTTP+JSON`. A test that lists `REST` instead fails "
    "every agent that offers HTTP+JSON.",
    """
      operation: get_agent_card
      expect:
        body:
          supportedInterfaces:
    <       items: {protocolBinding: {one_of: [JSONRPC, GRPC, REST]}}
    >       items: {protocolBinding: {one_of: [JSONRPC, GRPC, HTTP+JSON]}}
    """,
)


@finds(BINDING_NAME)
def binding_name(context: Context) -> Iterator[Diagnostic]:
    for step in context.scenario.steps:
        call = step.call if isinstance(step, RequestStep | Client) else None
        if not call or call.operation not in ("get_agent_card", "get_extended_agent_card"):
            continue
        for payload in step.payloads:
            for at, value in descendants(payload.value, payload.at):
                if at[-1] == "protocolBinding" and (found := _misnamed(at, value)):
                    yield replace(found, is_warning=True)
        for check in context.scenario.checks_about(step):
            for node, of, is_negated in walk_assertion(check.tree, check.type):
                is_binding = (node.op, node.arg) == ("member", "protocolBinding")
                if is_binding and node.arg in of.fields and not is_negated:
                    yield from _asserted(node.parts[0])


def _asserted(tree: Assertion) -> Iterator[Diagnostic]:
    if all(node.op != "not" for node in tree.nodes()):
        names = {node.at: node.arg for node in tree.nodes() if node.op == "equals"}
        for found in filter(None, map(_misnamed, names, names.values())):
            # Beside the right name, the wrong one is only a branch that cannot hold.
            yield replace(found, is_warning=found.meant in names.values())


def _misnamed(at: KeyPath, name: Json) -> Diagnostic | None:
    if not isinstance(name, str) or (meant := likely_binding(name)) in (None, name):
        return None  # a standard binding, or a custom one
    fix = Fix(f"write {code(meant)}", (change(at, meant),), safe=False)
    message = f"no card names a binding {code(name)}"
    return BINDING_NAME.at(at, message, fix.title, fix=fix, meant=meant)


CONTRADICTION = Rule.error(
    "contradiction",
    "No reply of a conformant agent can pass an assertion or an `until`.",
    "The test fails every agent. A branch of `any_of` or `one_of` that cannot hold is only a "
    "warning while another one can.",
    """
      operation: list_tasks
    < expect: {body: {pageSize: {gte: 100, lte: 1}}}
    > expect: {body: {pageSize: {gte: 1, lte: 100}}}
    """,
)

_ON_TEXT = ("equals", "contains", "starts_with", "ends_with")
_MOST_PARTS_TO_NARROW = 12
_HTTP_STATUS = scalar("an HTTP status", "number")


@finds(*TYPE_RULES)
def in_payloads(context: Context) -> Iterator[Diagnostic]:
    """Check the data of each step that must succeed. `second-fault` covers the others."""
    for step in context.scenario.steps if context.model else ():
        is_faulty = isinstance(step, RequestStep | Client) and check_sent(step)
        if is_faulty and not accepts_refusal(context.scenario, step):
            is_tolerant = is_about_odd_names(context.test.data)
            for found in check_sent(step, invents_fields=is_tolerant):
                is_typo = found.meant and letters(found.meant) != letters(str(found.path[-1]))
                may_be_meant = is_tolerant and found.rule is UNKNOWN_FIELD and not is_typo
                yield replace(found, is_warning=True) if may_be_meant else found


@finds(*TYPE_RULES, BAD_OPERATOR, BAD_EXPRESSION, CONTRADICTION, ERROR_SHAPE)
def in_checks(context: Context) -> Iterator[Diagnostic]:
    """Check each assertion against its A2A type, then the sound ones against each other."""
    sound = set()
    for check in context.scenario.checks:
        if check.role != IMPLIED and not stops_at_array(check):
            walker = _Walker(context, check)
            if found := walker.visit(check.tree, check.type, check.type is EMPTY, wanted=True):
                yield from found
            else:
                sound.add(check)
    for step in context.scenario.steps:
        if checks := [check for check in context.scenario.checks_about(step) if check in sound]:
            yield from _clashes_between(context.test, step, checks)


def _as_warnings(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [replace(diagnostic, is_warning=True) for diagnostic in diagnostics]


class _Walker:
    """Finds the parts of an assertion that cannot pass: each against its type, then together."""

    def __init__(self, context: Context, check: Check) -> None:
        self.test, self.check, self.is_typed = context.test, check, context.model is not None
        self.homes: set[KeyPath] = set()
        """Where the misplaced fields belong. Those that strayed together are one slip."""

    def visit(self, node: Assertion, of: Type, optional: bool, wanted: bool) -> list[Diagnostic]:
        """`wanted` is false under a `not`, where what cannot hold passes instead of failing."""
        op, name = node.op, node.arg
        if op == "member" and type(name) is str:
            if name not in of.fields:
                return self.undeclared_field(node, of, wanted)
            return self.visit(node.parts[0], of.fields[name], name not in of.required, wanted)
        if not node.parts and op not in ("all", "any"):
            return self.leaf(node, of, optional, wanted)
        if op in ("member", "items", "some"):
            if "array" not in of.kinds:
                return [_mismatch(node, of, "treats it as an array")] if wanted else []
            optional = op == "member"
        inner, sense = part_type(node, of), wanted != (op == "not")
        branches = [self.visit(part, inner, optional, sense) for part in node.parts]
        if not any(branches):
            return _clash(self.test, node, of, optional, "it") if wanted else []
        found = [diagnostic for branch in branches for diagnostic in branch]
        is_choice = op == ("any" if wanted else "all")
        if is_choice and any(all(d.is_warning for d in branch) for branch in branches):
            return [] if is_vacuous(node) else _as_warnings(found)
        return found

    def undeclared_field(self, node: Assertion, of: Type, wanted: bool) -> list[Diagnostic]:
        """Check a name that is not among the type's fields."""
        name, part = node.arg, node.parts[0]
        if misuse := misused_operator(node, of, self.test.data, is_typed=self.is_typed):
            return [misuse] if wanted else _as_warnings([misuse])
        if member := of.member(name):
            return unknown_keys.lookalike(node, of) + self.visit(part, member, True, wanted)
        if part.op == "member" and near_miss(str(part.arg), ["absent"]):
            return self.visit(part, STRING, True, wanted)  # the slip is there, not in this name
        found, home = unknown_keys.stray_field(node, of, self.check, self.test.data)
        meant = found.meant or ""
        is_written = node.at[-1:] in ((name,), ("path",)) or name in KIND_SPELLINGS
        if is_written and node.at[-2:-1] != ("capture",) and holds(part, MISSING) == wanted:
            # Showing that a field is not there is fair, but not if it is a typo of one that is.
            is_other_casing = letters(name) == letters(meant) and not part.parts
            return _as_warnings([replace(found, fix=None)]) if meant and not is_other_casing else []
        if home in self.homes:
            return []
        self.homes |= {home} if home else set()
        below = self.visit(part, of.fields[meant], True, wanted) if meant in of.fields else []
        return [found, *below] if wanted else _as_warnings([found, *below])

    def leaf(self, node: Assertion, of: Type, optional: bool, wanted: bool) -> list[Diagnostic]:
        op, arg = node.op, node.arg
        if op == "matches" and (found := bad_pattern(node)):
            return [found]
        if op in COUNTS and arg < 0 and op != "count_gte":
            return [CONTRADICTION.at(node.at, "no array has fewer than no elements")]
        is_on_bytes = of is BYTES and op in _ON_TEXT and _is_plain_text(arg)
        if is_on_bytes and wanted and re.search(r"[^\w+/=\s-]", arg):  # which is no base64
            return [_mismatch(node, of, f"demands that {sentence(node, 'it')}")]
        if of.kinds == ALL_KINDS or (op == "type" and arg in of.kinds) or (op == "exists" and arg):
            return []
        if op == "equals" and kind_of(arg) in of.kinds:
            if of.values and arg not in of.values and not is_template(arg):
                return self.outside_enum(node, of, wanted)
            if self.check.role == "status" and not 100 <= arg < 600:
                return [unknown_value(node.at, str(arg), _HTTP_STATUS)]
            if not of.is_whole or type(arg) is not float:
                return []
        if not wanted:
            return []
        if op in COMPARISONS and of in (STRING, TIMESTAMP) and self.check.role != "headers":
            found = _mismatch(node, of, "compares it as a number")
            return [replace(found, is_warning=of is STRING)]
        if _plainly_fits(op, of, optional) or not is_impossible(node, of, optional=optional):
            return []
        if op in ("absent", "exists"):
            return [CONTRADICTION.at(node.at, "A2A requires this field, so it is never absent")]
        return [_mismatch(node, of, f"demands that {sentence(node, 'it')}")]

    def outside_enum(self, node: Assertion, of: Type, wanted: bool) -> list[Diagnostic]:
        edit = partial(respell, self.test.data, node.at, node.arg, is_key=False)
        found = unknown_value(node.at, node.arg, of, edit)
        if wanted:
            return [found]
        if not modern_value(node.arg.lower(), of):
            return _as_warnings([found])
        # Another spelling of a name: the test may well be showing that it is gone.
        values = (other.arg for other in self.check.tree.nodes() if other.op == "equals")
        if is_about_odd_names(self.test.data) or any(modern_value(each, of) for each in values):
            return []
        hint = f"so this rules out only that spelling, and {code(found.meant)} passes"
        return _as_warnings([replace(found, help=hint, fix=None)])


def _mismatch(node: Assertion, of: Type, demand: str) -> Diagnostic:
    hint = ""
    if node.op == "equals" and kind_of(node.arg) == "number" and "string" in of.kinds:
        hint = "put it in quotes"
    elif node.op == "equals" and "object" in of.kinds and node.arg is None:
        hint = "a key with no value means null; to check that it is there, write `exists: true`"
    return wrong_type(node.at, "this value", of, f"the test {demand}", hint)


def _plainly_fits(op: str, of: Type, optional: bool) -> bool:
    """Return whether an operator can pass on a type whatever its argument."""
    if op not in OPERATORS or op == "type" or of.values:
        return op == "ordering"
    return optional if op in ("absent", "exists") else bool(OPERATORS[op].kinds & of.kinds)


def _clash(test: Test, node: Assertion, of: Type, optional: bool, it: str) -> list[Diagnostic]:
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


def _clashes_between(test: Test, step: Step, checks: list[Check]) -> Iterator[Diagnostic]:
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
    return _clash(test, all_of(*trees), checks[0].type, False, "the stream")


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
        return _clash(test, all_of(*parts), checks[0].type, False, "the reply")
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
