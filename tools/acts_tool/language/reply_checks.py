"""What a step demands of its reply, read for A2A's rules: the fields, states and errors."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from acts_tool.core.assertions import tree as trees
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.events import KINDS
from acts_tool.core.assertions.tree import Assertion, all_of, member, project
from acts_tool.core.assertions.witness import is_impossible
from acts_tool.core.expressions import WILDCARD, Reference
from acts_tool.core.types import NUMBER, Type, array
from acts_tool.core.values import KeyPath, grouped
from acts_tool.language.scenario import Resolver, Scenario
from acts_tool.language.steps import RequestStep, Webhook
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import Action
from acts_tool.protocol.prose import ERRORS, OTHER_ERROR, A2AError
from acts_tool.protocol.rule import RuleContext
from acts_tool.protocol.rules.envelopes import VALIDATION_ERRORS
from acts_tool.protocol.statements import Refusal, Statement
from acts_tool.protocol.states import ANY_STATE, CANCELED, TERMINAL, States
from acts_tool.protocol.transitions import Shown
from acts_tool.protocol.wire import Aspect

EVERY_ERROR = (*ERRORS.values(), OTHER_ERROR)

_JSONRPC_ASPECTS: dict[KeyPath, str] = {("code",): "code", ("data", WILDCARD, "reason"): "reason"}
_REST_ASPECTS: dict[KeyPath, str] = {
    ("details", WILDCARD, "reason"): "reason",
    ("code",): "http",
    ("status",): "grpc",
}
_ALWAYS_THERE = ("id", "taskId", "contextId", "state")
_HOLDERS = ("result", "task", "statusUpdate")
_FARTHEST_EVENT = 30
_PATTERNS = ("matches", "starts_with", "ends_with", "contains")


class ReplyCheck(NamedTuple):
    """A check, with its ids as the symbols that the predictions use."""

    aspect: Aspect
    tree: Assertion
    type: Type
    stream: int | None = None


def demands_of(
    step: RequestStep | Webhook, scenario: Scenario, resolver: Resolver
) -> Iterator[ReplyCheck]:
    """Yield all that a test demands of one step's reply, with its templates filled in."""
    for check in scenario.checks_about(step):
        if check.role == trees.IMPLIED:
            continue
        (_, aspect, stream), of = check.subject, check.type
        tree = trees.bind(check.tree, resolver.resolve)
        if aspect == "body" and isinstance(step, RequestStep) and step.expects_stream:
            aspect, tree, of = "events", member(0, tree, tree.at), array(step.shapes.event)
        elif aspect == "delivery_headers" and _needs_a_delivery(step):
            tree = all_of(tree, Assertion("count_gte", 1), at=tree.at)
        yield ReplyCheck(aspect, tree, of, stream)
    if isinstance(step, RequestStep):
        if step.timeout_ms is not None:
            at = (*step.at, "expect_stream", "timeout_ms")
            yield ReplyCheck("duration_ms", Assertion("lte", step.timeout_ms, (), at), NUMBER)
        if (first := step.streams[0]).stays_open_ms:
            tree = Assertion("gte", first.stays_open_ms, (), first.stays_open_at)
            yield ReplyCheck("duration_ms", tree, NUMBER)


def _needs_a_delivery(step: RequestStep | Webhook) -> bool:
    return any(c.subject.aspect == "events" and not holds(c.tree, []) for c in step.checks)


def fields_in(demands: list[ReplyCheck]) -> dict[str, frozenset[str]]:
    """Return the fields that checks name, by aspect. A check on any payload names each kind."""
    found: dict[str, frozenset[str]] = {}
    for aspect, own in grouped(demands, lambda each: each.aspect).items():
        nodes = [node for demand in own for node in demand.tree.nodes()]
        kinds = KINDS if any(node.op == "payload" for node in nodes) else ()
        found[aspect] = frozenset(node.arg for node in nodes if node.op == "member").union(kinds)
    return found


def positions(demands: list[ReplyCheck]) -> list[int]:
    """Return the indexes of the events after the first that the checks name."""
    pending, found = [d.tree for d in demands if d.aspect == "events"], set()
    for tree in pending:  # grows as it goes
        if tree.op == "member" and type(tree.arg) is int and 0 < tree.arg < _FARTHEST_EVENT:
            found.add(tree.arg)
        elif tree.op in trees.COMBINATORS:
            pending += tree.parts
    return sorted(found)


def topics(step: RequestStep | Webhook, demands: list[ReplyCheck], action: Action) -> set[str]:
    """Return the fields and aspects that a step's checks bear on, to pick the rules by."""
    found: set[str] = {"position"} if action.positions else set()
    for demand in demands:
        found.add("status-code" if demand.aspect == "status" else demand.aspect)
        for node in demand.tree.nodes():
            if node.op == "payload":
                found.add("payload")
            elif node.op in _PATTERNS:
                found.add("pattern")
            elif node.op == "member":
                inner = node.parts[0]
                is_trivial = inner.op == "type" or (inner.op == "exists" and inner.arg)
                if not (is_trivial and node.arg in _ALWAYS_THERE):
                    found.add("last" if node.arg == -1 else node.arg)
    if isinstance(step, Webhook):
        return found | {"delivery"} if _needs_a_delivery(step) else found
    return found | {"stays_open"} if any(s.stays_open_ms for s in step.streams) else found


def allowed_states(tree: Assertion) -> States:
    """Return the task states that a reply or an event may show, and still pass."""
    if tree.op in ("all", "payload") or (tree.op == "member" and tree.arg in _HOLDERS):
        return ANY_STATE.intersection(*map(allowed_states, tree.parts))
    if tree.op == "any":
        return frozenset().union(*map(allowed_states, tree.parts))
    if (tree.op, tree.arg) != ("member", "status"):
        return ANY_STATE
    state = project(tree, ("status", "state"))
    if state.op == "equals" and not state.has_template:
        return ANY_STATE & {state.arg}
    is_open = any(node.has_template for node in state.nodes())
    return frozenset(name for name in ANY_STATE if is_open or holds(state, name))


def _last_states(demands: list[ReplyCheck], action: Action) -> States:
    """Return the states that the task can be in once the step has passed."""
    found = ANY_STATE
    pending = [(d.aspect, d.tree) for d in demands if d.aspect in ("body", "events")]
    for aspect, tree in pending if action.operation != op.LIST else ():  # grows as it goes
        if aspect == "body":
            found &= allowed_states(tree)
        elif tree.op == "all":
            pending += [(aspect, part) for part in tree.parts]
        elif tree.op in ("member", "some"):
            states = allowed_states(tree.parts[0])
            is_last = tree.arg == -1 and action.operation != op.DELIVERIES and action.reads_to_end
            found &= states if is_last or states <= TERMINAL else ANY_STATE
    return found or ANY_STATE


def shown_by(step: RequestStep | Webhook, demands: list[ReplyCheck], ctx: RuleContext) -> Shown:
    """Return what a successful reply is known to show, once the step has passed."""
    seen, operation = _last_states(demands, ctx.action), ctx.action.operation
    if operation == op.CANCEL and seen >= CANCELED:
        seen = CANCELED
    elif seen.isdisjoint(ctx.possible_states):  # that check is reported
        seen = ANY_STATE
    named = [(c.path, str(Reference(step.id, c.name))) for c in step.captures]
    own = [(path, name) for path, name in named if all(key in _HOLDERS for key in path[:-2])]
    is_task = True if seen != ANY_STATE or ctx.ids.task else None
    timestamps = frozenset(name for path, name in own if path[-2:] == ("status", "timestamp"))
    listed = tuple(name for path, name in named if path[-3:-2] + path[-1:] == ("tasks", "id"))
    tokens = tuple(name for path, name in named if path[-1] == "nextPageToken")
    readings = tuple(_readings(named)) if operation != op.LIST else ()
    return Shown(seen if seen != ANY_STATE else None, is_task, timestamps, listed, tokens, readings)


def _readings(captures: list[tuple[KeyPath, str]]) -> Iterator[tuple[str, str, bool]]:
    """Yield the captures that are a generation or a time of the step's task, or of a part of it."""
    for (*holders, key), symbol in captures:
        is_own = all(holder in (*_HOLDERS, *op.UPDATES) for holder in holders)
        is_of_part = holders[-2:-1] in (["timeline"], ["artifacts"])
        if key in ("generation", "createdAt", "updatedAt") and is_own:
            yield symbol, str(key), True
        elif key in ("generation", "startGeneration", "endGeneration") and is_of_part:
            yield symbol, "generation", False


def kind_of_id(operation: str | None, path: KeyPath) -> str | None:
    """Return `task`, `context` or `config` if a path leads to the id of the reply's own one."""
    *holders, key = path
    if operation == op.LIST or not {*holders} <= {*_HOLDERS, "artifactUpdate", "message"}:
        return None
    if key == "id":
        return "config" if operation in op.CONFIGS else "task"
    if key == "taskId" and "message" not in holders:
        return "task"
    return "context" if key == "contextId" else None


def plausible(statements: Iterable[Statement]) -> list[Refusal]:
    """Return the grounds for an error that A2A states, and on which some agents would act."""
    grounds = (each for each in statements if isinstance(each, Refusal))
    return [each for each in grounds if each.requirement and each.certainty != "unlikely"]


class Criterion(NamedTuple):
    """What a step demands of one side of an error: `aspect` is an attribute of A2AError."""

    aspect: str
    tree: Assertion

    @property
    def identifies(self) -> bool:
        """Whether the step pins the error by its name, code or reason, and not only by status."""
        return self.aspect in ("name", "code", "reason")

    def admits(self, error: A2AError) -> bool:
        """Tell whether an error meets this demand."""
        tree, value = self.tree, None if error is OTHER_ERROR else getattr(error, self.aspect)
        if value is not None:
            return bool(tree.arg == value) if tree.op == "equals" else holds(tree, value)
        if not self.identifies:
            return True
        known = [getattr(other, self.aspect) for other in ERRORS.values()]
        if tree.op == "equals":
            return tree.arg not in known
        unknown = trees.parse({"not": {"one_of": known}})
        return not is_impossible(all_of(tree, unknown), optional=False)


class ExpectedError(NamedTuple):
    """The errors that a step accepts, and the demands that narrow them."""

    criteria: list[Criterion]
    """Those that identify the error come first."""
    names: set[str]
    """The errors that meet every criterion."""

    @property
    def identifies(self) -> bool:
        return any(criterion.identifies for criterion in self.criteria)

    def takes(self, *names: str) -> bool:
        """Tell whether the step accepts any of these errors."""
        return not self.names.isdisjoint(names)

    def other_errors(self, due: Refusal, grounds: list[Refusal]) -> list[str]:
        """Return the other errors that the step accepts, though a ground calls for its own."""
        if not due.errors or due.requirement == "version.empty-is-0-3":
            return []  # A2A names none, or an agent of 0.3 has errors of its own
        lawful = {name for r in (due, *plausible(grounds)) for name in (*r.errors, *r.tolerated)}
        others = [name for name in ERRORS if name in self.names and name not in lawful]
        if ERRORS[due.errors[0]].reason:
            return [name for name in others if ERRORS[name].reason]
        is_coded = any(each.aspect == "code" for each in self.criteria)
        # Only a JSON-RPC code tells its own errors apart, and agents mix up those for bad input.
        return [name for name in others if is_coded and name not in VALIDATION_ERRORS]

    def meets(self, refusal: Refusal) -> bool:
        """Tell whether the step accepts an error that a ground for refusal calls for."""
        return self.takes(*refusal.errors) if refusal.errors else bool(self.names)


@lru_cache(maxsize=64)  # the lint rules ask, and so does each forecast
def expected_error(
    scenario: Scenario, step: RequestStep | Webhook, transports: tuple[str, ...]
) -> ExpectedError:
    """Return the errors that a step's checks accept: none if it takes only success."""
    if isinstance(step, Webhook) or not step.outcome.accepts_error:
        return ExpectedError([], set())
    checks, stated = scenario.checks_about(step), []
    for check in checks:
        if check.role == "error_type":
            stated.append(Criterion("name", check.match))
        elif check.role == "details":
            stated.append(Criterion("reason", project(check.match, (WILDCARD, "reason"))))
    is_jsonrpc = step.call.binding == "jsonrpc" or transports == ("jsonrpc",)
    # JSON-RPC answers every error with status 200, so there the status tells nothing.
    if not (is_jsonrpc or ("jsonrpc" in transports and holds(step.status, 200))):
        stated.append(Criterion("http", step.status))
    if step.call.binding:
        bodies = [check.tree for check in checks if check.role in ("body", "assertions")]
        for path, aspect in (_JSONRPC_ASPECTS if is_jsonrpc else _REST_ASPECTS).items():
            stated += [Criterion(aspect, project(body, ("error", *path))) for body in bodies]
    criteria = [c for c in stated if c.tree is not trees.ANYTHING and not c.tree.is_templated]
    criteria.sort(key=lambda criterion: not criterion.identifies)
    names = {error.name for error in EVERY_ERROR if all(each.admits(error) for each in criteria)}
    return ExpectedError(criteria, names)
