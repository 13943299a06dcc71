"""One version of a test, with its references replaced so that both versions can be compared."""

import re
from collections.abc import Hashable
from functools import cached_property

from acts_tool.core.assertions.tree import IMPLIED, Assertion, all_of, bind
from acts_tool.core.expressions import ExpressionError, Reference, sole_reference, substitute
from acts_tool.core.types import STRING
from acts_tool.core.values import MISSING, Json, dotted
from acts_tool.language.model import Test
from acts_tool.language.scope import RUN_VERSION, UUID, Origin, Resolver, is_from_runner

_SCOPE = "$symbol"
_SYMBOL = re.compile(r"\{\{\$symbol\.\d+\}\}")


class Side:
    """A variable becomes its value, and what is read from a reply becomes a symbol.

    Sides that share `numbers` have one symbol for one path in steps with one label.
    """

    def __init__(
        self, test: Test, labels: list[str], version: str, numbers: dict[Hashable, int]
    ) -> None:
        self.test, self.scenario, self.steps = test, test.scenario, test.scenario.steps
        self.labels, self._version, self._numbers = labels, version, numbers
        self._origins: dict[str, Origin] = {}
        self._spellings: dict[str, str] = {}
        self._broken: set[Reference] = set()
        scope = self.scenario.scope
        self.variables = {
            name: scope.variables[name]
            for _, (owner, name), _ in scope.uses
            if owner is None and name in scope.variables
        }
        drawn = {name: self._with_own_uuid(name, text) for name, text in self.variables.items()}
        self._resolver = Resolver(drawn, self._outside)

    def _symbol(self, key: Hashable, written: Reference) -> str:
        symbol = str(Reference(_SCOPE, str(self._numbers.setdefault(key, len(self._numbers)))))
        self._spellings.setdefault(symbol, str(written))
        return symbol

    def _with_own_uuid(self, name: str, text: str) -> Json:
        """Each `{{$uuid}}` is a new one, but a variable keeps the one that it drew."""
        own = Reference(None, name)
        return substitute(
            text, lambda found: self._symbol(own, own) if found == UUID else str(found)
        )

    def _outside(self, reference: Reference) -> Json:
        if reference == RUN_VERSION:
            return self._version
        return str(reference) if is_from_runner(reference) else self.captured(reference)

    def captured(self, reference: Reference) -> Json:
        """The symbol for what a reference reads from a reply; MISSING if it reads none."""
        origin = self.scenario.scope.origins.get(reference)
        if origin is None:
            return MISSING
        path = origin.capture.path if origin.capture else ()
        symbol = self._symbol((self.labels[origin.step.index], path), reference)
        self._origins[symbol] = origin
        return symbol

    def _resolve(self, reference: Reference) -> Json:
        try:
            return self._resolver.resolve(reference)
        except ExpressionError:
            self._broken.add(reference)
            return str(reference)

    def filled(self, value: Json) -> Json:
        return substitute(value, self._resolve)

    def bound(self, tree: Assertion) -> Assertion:
        if not any(node.has_template for node in tree.nodes()):
            return tree
        return self._with_kinds(bind(tree, self._resolve))

    def _with_kinds(self, tree: Assertion) -> Assertion:
        """What equals a template that is known to be text is text."""
        if tree.op != "equals" or not tree.has_template:
            return tree.with_parts(self._with_kinds)
        reference, origin = sole_reference(tree.arg), self._origins.get(tree.arg)
        is_text = reference is None or is_from_runner(reference)
        if is_text or (origin and origin.capture and origin.capture.type.kinds == STRING.kinds):
            return all_of(Assertion("type", "string", (), tree.at, IMPLIED), tree, at=tree.at)
        return tree

    def spelt(self, text: str) -> str:
        """With each of its symbols as this side writes it."""
        return _SYMBOL.sub(lambda found: self._spellings.get(found[0], found[0]), text)

    def sources(self, text: str) -> list[str]:
        """Where each symbol in a text is read from."""
        origins = filter(None, map(self._origins.get, _SYMBOL.findall(text)))
        return [
            dotted(origin.capture.path) if origin.capture else "the reply" for origin in origins
        ]

    @cached_property
    def doubts(self) -> dict[str, Json]:
        """The references that have no value where they are used."""
        scope, found = self.scenario.scope, dict[str, Json]()
        for at, reference, through in scope.uses:
            origin = scope.origins.get(reference)
            if reference.scope is None and reference.name in self.variables:
                if through is None and self._resolve(reference) and reference in self._broken:
                    found[str(reference)] = self.variables
            elif not (is_from_runner(reference) or (origin and scope.is_ready(origin, at))):
                found[str(reference)] = "used"
        return found
