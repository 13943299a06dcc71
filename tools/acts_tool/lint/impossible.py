"""The parts of an assertion that cannot pass: each against its A2A type, then together."""

from dataclasses import replace

from acts_tool.assertions.describe import sentence
from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.events import ENTRY_KEYS, KIND_SPELLINGS
from acts_tool.assertions.operators import COMPARISONS, COUNTS, OPERATORS
from acts_tool.assertions.tree import Assertion, all_of
from acts_tool.assertions.witness import is_impossible, is_vacuous
from acts_tool.diagnostics import Diagnostic, Fix, Rule
from acts_tool.expressions import ExpressionError, compile_regex, is_template
from acts_tool.language.legacy import modern_value, respell
from acts_tool.language.payloads import (
    ONEOF_CONFLICT,
    UNKNOWN_FIELD,
    UNKNOWN_VALUE,
    WRONG_TYPE,
    english,
    unknown_value,
)
from acts_tool.language.sites import Check
from acts_tool.language.walk import part_type
from acts_tool.lint.context import Context
from acts_tool.lint.names import misused_operator, unknown_field
from acts_tool.lint.rules.references import BAD_EXPRESSION
from acts_tool.lint.sent import misnamed_binding
from acts_tool.protocol.types import ALL_KINDS, ANY, EMPTY, STRING, TIMESTAMP, Type
from acts_tool.values import MISSING, kind_of, lookup
from acts_tool.wording import code, did_you_mean, letters, near_miss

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
_HAVE_OWN_RULES = ("protocolBinding", "contextId")
# A `contextId` is optional in a client's Message, but A2A demands it in an agent's.
_AGENT_MESSAGES = (("body", "message"), ("result", "message"))


def impossible_parts(context: Context, site: Check) -> list[Diagnostic]:
    may_be_missing = site.role == "details" or site.type is EMPTY
    return _Checker(context, site).visit(site.tree, site.type, may_be_missing, wanted=True)


def _softened(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [replace(diagnostic, is_warning=True) for diagnostic in diagnostics]


class _Checker:
    def __init__(self, context: Context, site: Check) -> None:
        self.context, self.site = context, site

    def visit(self, node: Assertion, of: Type, optional: bool, wanted: bool) -> list[Diagnostic]:
        """`wanted` is false under a `not`, where what cannot hold passes instead of failing."""
        op = node.op
        if op == "member" and type(node.arg) is str:
            if node.arg in of.fields and node.arg not in _HAVE_OWN_RULES:
                is_optional = node.arg not in of.required
                return self.visit(node.parts[0], of.fields[node.arg], is_optional, wanted)
            return self.field(node, of, wanted)
        if not node.parts and op not in ("all", "any"):
            return self.leaf(node, of, optional, wanted)
        if op in ("member", "items", "some"):
            if "array" not in of.kinds:
                return self.mismatch(node, of, "treats it as an array") if wanted else []
            optional = op == "member"
        inner, sense = part_type(node, of), wanted != (op == "not")
        branches = [self.visit(part, inner, optional, sense) for part in node.parts]
        diagnostics = [diagnostic for branch in branches for diagnostic in branch]
        if diagnostics:
            is_choice = op == ("any" if wanted else "all")
            if is_choice and any(
                all(diagnostic.is_warning for diagnostic in branch) for branch in branches
            ):
                return [] if is_vacuous(node) else _softened(diagnostics)
            return diagnostics
        if wanted and _parts_interact(node, of) and is_impossible(node, of, optional=optional):
            return self.contradiction(node, of, optional)
        return []

    def field(self, node: Assertion, of: Type, wanted: bool) -> list[Diagnostic]:
        name, part, data = node.arg, node.parts[0], self.context.test.data
        member = of.member(name)
        if name == "protocolBinding" and name in of.fields:
            return self.visit(part, of.fields[name], False, wanted) + self.bindings(part, wanted)
        if name in of.fields:
            is_reply = self.site.role == "body" and node.at[-3:-1] in _AGENT_MESSAGES
            return self.visit(part, of.fields[name], not (is_reply or name in of.required), wanted)
        is_open = member is not None
        if misuse := misused_operator(node, of, data, is_typed=self.context.model is not None):
            return [misuse if wanted else replace(misuse, is_warning=True)]
        if is_open:
            return self.lookalike(node, of) + self.visit(part, member or ANY, True, wanted)
        if part.op == "member" and near_miss(str(part.arg), ["absent"]):
            return self.visit(part, STRING, True, wanted)  # the slip is there, not in this name
        is_entry = node.at[-3:-2] == ("events",) and self.site.role != "expect_parsed"
        extra = [*KIND_SPELLINGS] * (of.name == "an event") + [*ENTRY_KEYS] * is_entry
        diagnostic = unknown_field(node, of, self.site.type, data, extra)
        meant = diagnostic.meant or ""
        is_key = node.at[-1:] == (name,) or name in KIND_SPELLINGS.values()
        if is_key and self.site.role != "capture" and holds(part, MISSING) == wanted:
            # Showing that a field is not there is fair, but not if it is a typo of one that is.
            is_other_casing = letters(name) == letters(meant) and not part.parts
            is_typo = meant and not is_other_casing
            return _softened([replace(diagnostic, fix=None)]) if is_typo else []
        diagnostics = [diagnostic]
        if meant in of.fields:
            diagnostics += self.visit(part, of.fields[meant], True, wanted)
        return diagnostics if wanted else _softened(diagnostics)

    def lookalike(self, node: Assertion, of: Type) -> list[Diagnostic]:
        """An object that may have any key still has its usual ones."""
        meant = near_miss(node.arg, of.fields) if of.fields else None
        if meant is None or letters(node.arg) == meant.lstrip("@") or holds(node, {}):
            return []
        message = f"{english(of)} is not known to have {code(node.arg)}"
        return [
            Diagnostic(UNKNOWN_FIELD, node.at, message, did_you_mean(meant), True, is_warning=True)
        ]

    def bindings(self, tree: Assertion, wanted: bool) -> list[Diagnostic]:
        leaves = [node for node in tree.nodes() if node.op == "equals"]
        if not wanted or any(node.op == "not" for node in tree.nodes()):
            return []
        diagnostics = filter(None, (misnamed_binding(leaf.at, leaf.arg) for leaf in leaves))
        names = [leaf.arg for leaf in leaves]
        # Beside the right name, the wrong one is only a branch that cannot hold.
        return [
            replace(diagnostic, is_warning=diagnostic.meant in names) for diagnostic in diagnostics
        ]

    def leaf(self, node: Assertion, of: Type, optional: bool, wanted: bool) -> list[Diagnostic]:
        op, arg = node.op, node.arg
        if op == "matches" and not is_template(arg):
            try:
                compile_regex(arg)
            except ExpressionError as error:
                return [Diagnostic(BAD_EXPRESSION, node.at, str(error), error.help)]
        if op in COUNTS and arg < 0 and op != "count_gte":
            return [Diagnostic(CONTRADICTION, node.at, "no array has fewer than no elements")]
        if of.kinds == ALL_KINDS or (op == "type" and arg in of.kinds) or (op == "exists" and arg):
            return []
        if op == "equals" and kind_of(arg) in of.kinds:
            if of.values and arg not in of.values and not is_template(arg):
                return self.unknown_name(node, of, wanted)
            if self.site.role == "status" and not 100 <= arg < 600:
                return [Diagnostic(UNKNOWN_VALUE, node.at, f"{arg} is not an HTTP status")]
            if not of.is_whole or type(arg) is not float:
                return []
        if not wanted:
            return []
        if op in COMPARISONS and of in (STRING, TIMESTAMP) and self.site.role != "headers":
            diagnostics = self.mismatch(node, of, "compares it as a number")
            return diagnostics if of is TIMESTAMP else _softened(diagnostics)
        if _plainly_fits(op, of, optional) or not is_impossible(node, of, optional=optional):
            return []
        if op in ("absent", "exists"):
            return [
                Diagnostic(CONTRADICTION, node.at, "A2A requires this field, so it is never absent")
            ]
        return self.mismatch(node, of, f"demands that {sentence(node, 'it')}")

    def unknown_name(self, node: Assertion, of: Type, wanted: bool) -> list[Diagnostic]:
        if not wanted and modern_value(node.arg, of):
            return []  # shows that the old spelling is gone
        message, hint, meant = unknown_value(node.arg, of)
        edit = respell(self.context.test.data, node.at, node.arg, meant or "", is_key=False)
        fix = Fix(f"write {code(meant)}", (edit,), safe=False) if meant else None
        return [Diagnostic(UNKNOWN_VALUE, node.at, message, hint, fix=fix, is_warning=not wanted)]

    def mismatch(self, node: Assertion, of: Type, demand: str) -> list[Diagnostic]:
        message = f"this value is {english(of)}, but the test {demand}"
        hint = ""
        if node.op == "equals" and kind_of(node.arg) == "number" and "string" in of.kinds:
            hint = "put it in quotes"
        elif node.op == "equals" and "object" in of.kinds and node.arg is None:
            hint = "a key with no value means null; to check that it is there, write `exists: true`"
        return [Diagnostic(WRONG_TYPE, node.at, message, hint)]

    def contradiction(self, node: Assertion, of: Type, optional: bool) -> list[Diagnostic]:
        """Name only the parts that clash, and point at the last of them."""
        if node.op != "all":
            return [
                Diagnostic(CONTRADICTION, node.at, f"nothing can pass this: {sentence(node, 'it')}")
            ]
        parts = list(node.parts)
        for part in node.parts if len(parts) <= _MOST_PARTS_TO_NARROW else ():
            others = [other for other in parts if other is not part]
            if is_impossible(all_of(*others), of, optional=optional):
                parts = others
        if {part.at[-1] for part in parts} == {"min_count", "max_count"}:
            return []  # impossible-bounds says it better
        written = lookup(self.context.test.data, node.at)
        order = list(written) if isinstance(written, dict) else []
        last = max(parts, key=lambda part: _rank(part, node, order))
        arms = [p.arg for p in parts if p.op == "member" and any(p.arg in o for o in of.oneofs)]
        if len(arms) == len(parts) > 1:
            message = f"{english(of)} holds {code(arms[0])} or {code(arms[1])}, never both"
            return [Diagnostic(ONEOF_CONFLICT, last.at, message, "use `any_of`", on_key=True)]
        subject = "the stream" if node is self.site.tree and "array" in of.kinds else "it"
        message = f"these cannot all hold: {sentence(all_of(*parts), subject)[:300]}"
        return [Diagnostic(CONTRADICTION, last.at, message, on_key=True)]


def _plainly_fits(op: str, of: Type, optional: bool) -> bool:
    """Whether an operator can pass on a type whatever its argument, which spares a search."""
    if op not in OPERATORS or op == "type" or of.values:
        return op == "ordering"
    return optional if op in ("absent", "exists") else bool(OPERATORS[op].kinds & of.kinds)


def _rank(part: Assertion, parent: Assertion, order: list[str]) -> int:
    key = part.at[len(parent.at) : len(parent.at) + 1]
    return order.index(str(key[0])) if key and key[0] in order else -1


def _parts_interact(node: Assertion, of: Type) -> bool:
    """Whether parts that can each pass might not together. Most cannot, and search is slow."""
    if node.op != "all":
        return node.op == "not" or (node.op == "any" and not node.parts)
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
