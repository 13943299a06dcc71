"""Hold what a step demands of its reply to what the rules say of that reply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TypeAlias

from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import ANYTHING, COMBINATORS, Assertion, all_of, any_of, member
from acts_tool.core.assertions.witness import NoExample, is_impossible, witness
from acts_tool.core.types import Type
from acts_tool.core.values import MISSING, KeyPath, show
from acts_tool.language.forecast import Forecast
from acts_tool.language.steps import Raw, RequestStep, Webhook
from acts_tool.protocol.statements import AllowedReply, Prediction, Refusal
from acts_tool.protocol.trees import ABSENT, UNSET

Wrap: TypeAlias = Callable[[Assertion], Assertion]
Said: TypeAlias = Prediction | AllowedReply

_ON_A_PART = ("member", "payload", "items", "some")
_MOST_LEAVES = 30
_LONGEST_EXAMPLE = 160


@dataclass(eq=False)
class Comparison:
    """All that a step demands of one side of its reply, and all that the rules say of that side.

    Each statement's tree is on the reply as the step sees it, such as inside a JSON-RPC envelope.
    """

    demands: list[Assertion]
    type: Type
    predictions: list[Prediction]
    freedoms: list[AllowedReply]

    @property
    def musts(self) -> list[Prediction]:
        return [each for each in self.predictions if each.strength == "must"]

    @property
    def binding(self) -> list[Prediction]:
        """The predictions that no test can count on an agent to break."""
        return [each for each in self.predictions if each.strength not in ("should", "likely")]

    def excludes(self, *trees: Assertion) -> bool:
        """Tell whether no reply of the right type meets all these assertions."""
        return is_impossible(all_of(*trees), self.type, optional=False)

    def contradicts(self, said: Sequence[Said]) -> bool:
        """Tell whether no reply meets both the step's demands and these statements."""
        return bool(said) and self.excludes(*self.demands, *(each.tree for each in said))

    def example(self, *trees: Assertion) -> str:
        """Return a reply that meets these assertions as JSON, or "" if no short one is found."""
        found = witness(all_of(*trees), self.type, optional=False)
        text = "" if isinstance(found, NoExample) else show(found, 10_000)
        return text if len(text) <= _LONGEST_EXAMPLE else ""

    def demands_any(self, *ops: str) -> bool:
        """Tell whether the step's checks use one of these operators."""
        return any(node.op in ops for tree in self.demands for node in tree.nodes())

    @cached_property
    def clashing(self) -> list[Prediction]:
        """The fewest predictions that the demands contradict; binding ones, if they can be."""
        clash = self.contradicts
        if not clash(self.predictions) or self.excludes(*self.demands):  # the type rules say so
            return []
        kept = self.binding if clash(self.binding) else self.predictions
        for each in kept[::-1]:
            if clash(others := [other for other in kept if other is not each]):
                kept = others
        return kept

    def place(self, said: Sequence[Said]) -> KeyPath:
        """Return the smallest part of the step's checks that contradicts these statements."""
        trees = [each.tree for each in said]
        for demand in self.demands:
            if self.excludes(demand, *trees):
                return self._culprit(demand, trees) or demand.at
        return self.demands[-1].at

    def _culprit(self, demand: Assertion, trees: list[Assertion]) -> KeyPath:
        """Return the place of a leaf that conflicts by itself, or else completes the conflict."""
        parts = [(wrap(leaf), leaf.at) for wrap, leaf in leaves(demand)]
        alone = (at for part, at in parts if at and self.excludes(part, *trees))
        together = (
            at
            for count, (_, at) in enumerate(parts[:_MOST_LEAVES], 1)
            if self.excludes(*(part for part, _ in parts[:count]), *trees)
        )
        return next(alone, ()) or next(together, ())

    def with_elements(self, *, of_any_kind: bool = False) -> "Comparison":
        """Return the comparison for a reply in which each list that is checked has an element.

        With `of_any_kind`, the element only has to be there, whatever the step demands of it.
        """
        demands = []
        for wrap, leaf in leaves(all_of(*self.demands)):
            anything = Assertion("not", None, (any_of(),), leaf.at)  # a leaf, so it keeps the place
            demands.append(somewhere(wrap(anything if of_any_kind else leaf)))
        return replace(self, demands=demands)


def leaves(tree: Assertion, wrap: Wrap = lambda tree: tree) -> Iterator[tuple[Wrap, Assertion]]:
    """Yield each leaf that a tree demands outright, with a function that wraps it as it was."""
    if tree.op == "all":
        yield from (leaf for part in tree.parts for leaf in leaves(part, wrap))
    elif tree.op in _ON_A_PART:
        yield from leaves(tree.parts[0], lambda inner: wrap(Assertion(tree.op, tree.arg, (inner,))))
    else:
        yield wrap, tree


def somewhere(tree: Assertion) -> Assertion:
    """Turn what a tree demands of every element into a demand on some element."""
    if tree.op not in _ON_A_PART:
        return tree
    op = "some" if tree.op == "items" else tree.op
    return Assertion(op, tree.arg, (somewhere(tree.parts[0]),))


def comparisons(forecast: Forecast) -> Iterator[Comparison]:
    """Yield a comparison for each aspect of a reply that both checks and rules speak of."""
    checked, by_aspect = forecast.checked_fields, dict[str, list[Said]]()
    for statement in forecast.statements if checked else ():
        if isinstance(statement, Said):
            for aspect, whole in _as_seen_by(forecast, statement):
                if aspect in checked:
                    said, tree = by_aspect.setdefault(aspect, []), _about(whole, checked[aspect])
                    if tree is not ANYTHING:
                        is_same = tree is statement.tree
                        said.append(statement if is_same else statement._replace(tree=tree))
    for aspect, said in by_aspect.items():
        demands = [each for each in forecast.demands if each.aspect == aspect]
        predictions = [each for each in said if isinstance(each, Prediction)]
        freedoms = [each for each in said if isinstance(each, AllowedReply)]
        for stream in {d.stream for d in demands} - {None} or {None}:
            own = [d for d in demands if d.stream in (None, stream)]
            yield Comparison([d.tree for d in own], own[0].type, predictions, freedoms)


@lru_cache(maxsize=8192)
def _about(tree: Assertion, names: frozenset[str]) -> Assertion:
    """Return a tree without what it says of optional fields that the step does not name.

    A reply can leave those out, so they cause no conflict, and the solver is spared them.
    """
    op = tree.op
    if op == "member" and type(tree.arg) is str and tree.arg not in names:
        return ANYTHING if holds(tree.parts[0], MISSING) else tree
    is_guarded = op == "any" and len(tree.parts) == 2 and tree.parts[0] is UNSET
    if not (is_guarded or op in ("all", "member", "items", "payload")):
        return tree
    own = tree.parts[1:] if is_guarded else tree.parts
    kept = [each for part in own if (each := _about(part, names)) is not ANYTHING]
    if not kept:
        return ANYTHING
    if tuple(kept) == own:  # the same tree keeps the key that the solver has worked out for it
        return tree
    return Assertion(op, tree.arg, (UNSET, *kept) if is_guarded else tuple(kept))


def _as_seen_by(forecast: Forecast, said: Said) -> Iterator[tuple[str, Assertion]]:
    """Yield each aspect that a statement bears on, with its tree. A raw step sees envelopes."""
    step, aspect, tree = forecast.step, said.aspect, said.tree
    is_jsonrpc = isinstance(step, Raw) and step.call.binding == "jsonrpc"
    if said.when == "success" and not isinstance(step, Webhook):
        if forecast.causes or not forecast.action.has_valid_params:
            return
        if step.outcome.accepts_error:  # then only a JSON-RPC `result` tells a success apart
            if is_jsonrpc and aspect == "body" and isinstance(said, Prediction):
                yield aspect, member("result", any_of(ABSENT, tree))
            return
    elif said.when in ("error", "refusal"):
        is_refusal = step.outcome.names_refusal or forecast.lacks_credentials
        if step.outcome.accepts_success or is_refusal != (said.when == "refusal"):
            return
    if aspect == "envelope":
        yield from [("body", tree), ("events", Assertion("items", None, (tree,)))]
    elif aspect == "body" and is_jsonrpc:
        yield aspect, member("result", tree)
    elif aspect == "events" and is_jsonrpc:
        yield aspect, _in_envelopes(tree)
    else:
        yield aspect, tree
    if aspect == "error" and isinstance(step, Raw):
        yield "body", member("error", _with_data(tree) if is_jsonrpc else tree)


def _in_envelopes(tree: Assertion) -> Assertion:
    """Move what is said of each event under `result`, where JSON-RPC keeps it."""
    if tree.op in COMBINATORS:
        return tree.with_parts(_in_envelopes)
    return tree.with_parts(lambda event: member("result", event))


def _with_data(tree: Assertion) -> Assertion:
    """Rename an error's `details` to `data`, where JSON-RPC keeps them."""
    if tree.op in COMBINATORS:
        return tree.with_parts(_with_data)
    return member("data", tree.parts[0]) if (tree.op, tree.arg) == ("member", "details") else tree


def place_of(step: RequestStep, refusal: Refusal) -> KeyPath:
    """Return the place in a step of the part of its request that is at fault."""
    call, path = step.call, refusal.path
    if path == "headers":
        return (*step.at, "raw", "headers")
    if path == "version":
        return call.version.at if call.version else (*step.at, "raw", "headers")
    if isinstance(path, str):
        return (*step.at, "raw", "body_raw") if path == "text" else call.named_at
    return place_in_params(step, path)


def place_in_params(step: RequestStep, path: KeyPath) -> KeyPath:
    """Return where a step gives a parameter: in its params, its body or its URL."""
    call = step.call
    return (*step.at, "raw", "path") if path[0] in call.url_params else call.params_at + path
