"""Which of a card's interfaces can be checked or watched."""

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.core.wording import listed
from acts_tool.live.check.card.old import has_old_form
from acts_tool.protocol.cards import declared_interfaces, interface_for, is_later, is_old_interface
from acts_tool.protocol.prose import BINDINGS


def is_old_agent(card: Json) -> bool:
    declared = declared_interfaces(card)
    return all(map(is_old_interface, declared)) if declared else has_old_form(card)


def usable_interfaces(card: Json, wanted: tuple[str, ...] = ()) -> dict[str, Json]:
    """That of each standard binding, or of each that is wanted; in card order."""
    found = {name: one for name in wanted or BINDINGS if (one := interface_for(card, name))}
    if lacking := [binding for binding in wanted if binding not in found]:
        raise ToolError(f"the card offers no A2A 1.0 interface for {listed(lacking)}")
    return dict(sorted(found.items(), key=lambda entry: declared_interfaces(card).index(entry[1])))


def preferred_binding(card: Json, wanted: str | None) -> str:
    usable = usable_interfaces(card, (wanted,) if wanted else ())
    for binding in sorted(usable, key=lambda name: is_later(card, name)):
        return binding
    raise ToolError("the card offers no interface for A2A 1.0; `acts-tool check` says more")
