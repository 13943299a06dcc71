"""What can be said of an edge before it is tried."""

from acts_tool.live.client.old import OLD_VERSION
from acts_tool.live.interop.edges import Edge, EdgeResult
from acts_tool.live.interop.participant import Participant
from acts_tool.protocol.cards import declares, demands_credentials, is_later


def foregone(
    edge: Edge, caller: Participant, callee: Participant, *, can_push: bool
) -> EdgeResult | None:
    """The result of an edge that there is no use in trying."""
    for agent in (caller, callee):
        if agent.client and edge.binding not in agent.versions:
            return EdgeResult("skip", f"{agent.name} does not offer {edge.binding}")
    if (
        callee.client
        and edge.mode in ("stream", "resubscribe")
        and not declares(callee.card, "streaming")
    ):
        return EdgeResult("skip", f"{callee.name} does not declare streaming")
    if trouble := caller.trouble or callee.trouble:
        return EdgeResult("fail", trouble)
    if _spoken(caller) == {OLD_VERSION} and OLD_VERSION not in callee.versions[edge.binding]:
        reason = f"{caller.name} speaks only A2A 0.3, which {callee.name} does not offer"
    elif not caller.entry:
        reason = f"{caller.name} offers only gRPC of A2A 0.3, on which we give no instruction"
    elif callee.is_local and not caller.is_local:
        reason = f"{callee.name} is on this machine's loopback, which {caller.name} cannot reach"
    elif edge.mode == "push" and not can_push:
        reason = f"{callee.name} cannot reach a webhook on loopback; see `--webhook-url`"
    else:
        return None
    return EdgeResult("skip", reason)


def excuse(edge: Edge, caller: Participant, callee: Participant) -> str | None:
    """Why the cards do not promise this edge. It may still pass, but it cannot fail."""
    # A card tells only what its server speaks. Our client is known to speak both versions.
    if not caller.is_reference and _spoken(caller).isdisjoint(callee.versions[edge.binding]):
        return f"{caller.name} and {callee.name} offer no version of A2A in common"
    if is_later(callee.card, edge.binding) and OLD_VERSION not in callee.versions[edge.binding]:
        return f"{callee.name} offers {edge.binding} only for a later version of A2A"
    if edge.mode == "push" and not declares(callee.card, "pushNotifications"):
        return f"{callee.name} does not declare push notifications"
    if edge.mode == "push" and callee.refuses_webhook:
        return f"{callee.name} refuses a webhook on a private address; see `--webhook-url`"
    is_locked = demands_credentials(callee.card) or demands_credentials(callee.card, "security")
    if is_locked and not (caller.is_reference and callee.is_reference):
        return f"{callee.name} asks for credentials, which an instruction cannot carry"
    return None


def _spoken(agent: Participant) -> set[str]:
    return set().union(*agent.versions.values())
