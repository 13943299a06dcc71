"""Find the tests that apply to an agent with this card."""

from typing import NamedTuple

from acts_tool.core.values import Json
from acts_tool.core.wording import listed
from acts_tool.language.model import Test
from acts_tool.language.preconditions import unfit_binding, unmet_precondition
from acts_tool.protocol.cards import bindings_of
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS


class Applicability(NamedTuple):
    applying: list[Test]
    by_binding: dict[str, int]
    skipped: dict[str, list[Test]]
    """The tests that do not apply, by reason."""


def applicability(card: Json, tests: list[Test]) -> Applicability:
    """Sort tests by whether they would run, at A2A 1.0, on a binding that the card offers."""
    offered = bindings_of(card)
    found = Applicability([], dict.fromkeys(offered, 0), {})
    for test in tests:
        wanted = test.declared_transports
        unfit = {
            name: unmet_precondition(test, card, name) or unfit_binding(test, name)
            for name in offered
            if name in wanted
        }
        if not test.runs_at(FIRST_VERSION):
            reason: str | None = f"is not for A2A {FIRST_VERSION}"
        elif not unfit:
            names = listed((BINDINGS[name] for name in wanted), "or")
            reason = f"needs an A2A {FIRST_VERSION} interface for {names}"
        elif all(unfit.values()):
            reason = next(iter(unfit.values()))
        else:
            reason = None
        if reason:
            found.skipped.setdefault(reason, []).append(test)
            continue
        found.applying.append(test)
        for name, why in unfit.items():
            found.by_binding[name] += why is None
    return found
