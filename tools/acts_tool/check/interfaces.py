"""Which of a card's interfaces can be checked or watched."""

import re

from acts_tool.check.card.old import is_old
from acts_tool.errors import ToolError
from acts_tool.language.cards import declared_interfaces, interface_for, is_old_interface
from acts_tool.language.vocabulary import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS
from acts_tool.values import Json, child
from acts_tool.wording import listed


def is_old_agent(card: Json) -> bool:
    declared = declared_interfaces(card)
    return all(map(is_old_interface, declared)) if declared else is_old(card)


def usable_interfaces(card: Json, wanted: tuple[str, ...] = ()) -> dict[str, Json]:
    """The first for A2A 1.0 of each standard binding, or of each that is wanted; in card order."""
    found = {}
    for binding in wanted or BINDINGS:
        interface = interface_for(card, binding)
        version = re.match(r"\d+\.\d+", str(child(interface, "protocolVersion")))
        if interface and (not version or version[0] == FIRST_VERSION):
            found[binding] = interface
    if lacking := [binding for binding in wanted if binding not in found]:
        raise ToolError(f"the card offers no A2A 1.0 interface for {listed(lacking)}")
    return dict(sorted(found.items(), key=lambda entry: declared_interfaces(card).index(entry[1])))


def preferred_binding(card: Json, wanted: str | None) -> str:
    for binding in usable_interfaces(card, (wanted,) if wanted else ()):
        return binding
    raise ToolError("the card offers no interface for A2A 1.0; `acts-tool check` says more")
