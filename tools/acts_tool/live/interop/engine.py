"""Start the agents, send the chains of calls, and narrow each failure to its edges."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from acts_tool.core.wording import plural
from acts_tool.live.agent.outbound import Forwarding
from acts_tool.live.agent.server import AgentSetup
from acts_tool.live.client.access import Access, credential_headers
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.instruction import Forward, Instruction
from acts_tool.live.client.tls import Tls
from acts_tool.live.client.urls import agent_url, host_of, is_private
from acts_tool.live.client.webhook import Listener, Receiver, listening
from acts_tool.live.interop.chains import (
    Chain,
    Hop,
    chains_over,
    new_token,
    reply_with,
    token_of,
    tokens_in,
)
from acts_tool.live.interop.edges import Edge, EdgeResult
from acts_tool.live.interop.participant import Participant, list_tasks
from acts_tool.protocol.cards import declares, demands_credentials, is_later
from acts_tool.protocol.v0_3 import VERSION as OLD_VERSION


def result_without_trying(
    edge: Edge, caller: Participant, callee: Participant, *, can_push: bool
) -> EdgeResult | None:
    """Return the result of an edge that there is no use in trying, or None to try it."""
    for agent in (caller, callee):
        if agent.client and edge.binding not in agent.versions:
            return EdgeResult("skip", f"{agent.name} does not offer {edge.binding}")
    if (
        callee.client
        and edge.mode in ("stream", "resubscribe")
        and not declares(callee.card, "streaming")
    ):
        return EdgeResult("skip", f"{callee.name} does not declare streaming")
    if problem := caller.problem or callee.problem:
        return EdgeResult("fail", problem)
    if _versions_of(caller) == {OLD_VERSION} and OLD_VERSION not in callee.versions[edge.binding]:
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


def caveat_of(edge: Edge, caller: Participant, callee: Participant) -> str | None:
    """Return why the cards do not promise this edge. Such an edge may pass, but cannot fail."""
    # A card tells only what its server speaks. Our client is known to speak both versions.
    if not caller.is_reference and _versions_of(caller).isdisjoint(callee.versions[edge.binding]):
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


def _versions_of(agent: Participant) -> set[str]:
    return set().union(*agent.versions.values())


_PUSH_SECONDS = 5
_UNREACHABLE_URL = "http://127.0.0.1:0"
"""An address at which nothing can listen, on any machine."""


@dataclass
class Engine:
    """The state of one run: its agents, its webhook listeners and the chains sent so far."""

    timeout: float
    jobs: asyncio.Semaphore
    loopback: Listener
    public: Listener | None
    notify: Callable[[str], None]
    agents: dict[str, Participant] = field(default_factory=dict)
    chains: list[Chain] = field(default_factory=list)
    """The chains that were sent."""
    _hops: dict[str | None, Hop] = field(default_factory=dict)

    def observe(self, call: Forward, line: str) -> None:
        """Record a line that a reference agent sent or received on a hop."""
        if hop := self._hops.get(token_of(call.instruction)):
            hop.wire_log.append(line)

    async def results(self, edges: list[Edge]) -> dict[Edge, EdgeResult]:
        """Try the edges, and return the result of each."""
        self.notify(f"Trying {plural(len(edges), 'edge')} among {len(self.agents)} agents")
        await asyncio.gather(*(agent.connect(self.timeout) for agent in self.agents.values()))
        found = {edge: outcome for edge in edges if (outcome := self._result_without_trying(edge))}
        faking = await self._faking_callers(edge for edge in edges if edge not in found)
        for edge in edges:
            if edge not in found and (edge.caller, edge.binding) in faking:
                claim = "answers for its callee: it also did so for an address that has no agent"
                found[edge] = EdgeResult("fail", f"{edge.caller} {claim}")
        await self._offer_webhooks(edge for edge in edges if edge not in found)
        caveats = {edge: caveat_of(edge, *self._ends(edge)) for edge in edges if edge not in found}

        # What the cards do not promise goes alone, so that it spoils no chain.
        chains = [
            *chains_over(edge for edge in caveats if not caveats[edge]),
            *_one_chain_each(edge for edge in caveats if caveats[edge]),
        ]
        await self._try(chains)
        failed = [one for one in chains if one.error and len(one.hops) > 1]
        if singles := _one_chain_each(hop.edge for one in failed for hop in one.hops):
            self.notify(f"A chain of calls failed; trying {len(singles)} edges one by one")
            await self._try(singles)
        for chain in (*chains, *singles):  # a later word on an edge replaces an earlier one
            for hop in chain.hops:
                found[hop.edge] = _result(hop, chain.error, caveats[hop.edge])
        return {edge: found[edge] for edge in edges}

    def _ends(self, edge: Edge) -> tuple[Participant, Participant]:
        return self.agents[edge.caller], self.agents[edge.callee]

    def _result_without_trying(self, edge: Edge) -> EdgeResult | None:
        caller, callee = self._ends(edge)
        return result_without_trying(
            edge, caller, callee, can_push=bool(self._listener_for(callee))
        )

    def _listener_for(self, agent: Participant) -> Listener | None:
        if self.public and not agent.is_started_by_us:
            return self.public
        return self.loopback if agent.is_local else None

    async def _faking_callers(self, edges: Iterable[Edge]) -> set[tuple[str, str]]:
        """Return each caller and binding that claims an answer from an address with no agent."""

        async def fakes(name: str, binding: str) -> bool:
            caller, token = self.agents[name], new_token()
            listener = self._listener_for(caller)
            nowhere = f"{str(listener.url).rstrip('/')}/no-agent" if listener else _UNREACHABLE_URL
            async with self.jobs:
                with suppress(ClientError):
                    reply = await caller.instruct((Forward(nowhere, binding, reply_with(token)),))
                    return token in tokens_in(reply)
            return False

        callers = list(dict.fromkeys((edge.caller, edge.binding) for edge in edges))
        verdicts = await asyncio.gather(*(fakes(*caller) for caller in callers))
        return {caller for caller, verdict in zip(callers, verdicts, strict=True) if verdict}

    async def _offer_webhooks(self, edges: Iterable[Edge]) -> None:
        async def offer(callee: Participant) -> None:
            if (listener := self._listener_for(callee)) and is_private(listener.url):
                with listener.receiver() as receiver:
                    await callee.offer_webhook(receiver.url)

        callees = {edge.callee for edge in edges if edge.mode == "push"}
        await asyncio.gather(*(offer(self.agents[name]) for name in callees))

    async def _try(self, chains: list[Chain]) -> None:
        self.chains += chains
        await asyncio.gather(*map(self._send, chains))
        arrivals = defaultdict(list)
        for chain in chains:
            for hop in () if chain.error else chain.hops:
                arrivals[hop.edge.callee].append((chain, hop))
        await asyncio.gather(*(self._confirm(name, hops) for name, hops in arrivals.items()))

    async def _send(self, chain: Chain) -> None:
        hops = chain.hops
        caller = self.agents[hops[0].edge.caller]
        self._hops |= {hop.token: hop for hop in hops}
        with ExitStack() as stack:
            receivers = self._receivers(hops, stack)
            instruction = reply_with(chain.token) + self._calls(chain.first, receivers)
            try:
                async with self.jobs:
                    reply = await caller.instruct(instruction)
            except ClientError as error:
                chain.error = str(error)
                return
            tokens = tokens_in(reply)
            for hop in hops:
                if hop.token not in tokens:
                    lack = f"{caller.name} did not bring back the token of {hop.edge.callee}"
                    chain.error = f"{lack}; {caller.describe_answer(reply)}"
                    return
                hop.evidence.append("token")
            chain.error = await _missing_push(receivers, min(self.timeout, _PUSH_SECONDS))

    def _receivers(self, hops: list[Hop], stack: ExitStack) -> dict[Hop, Receiver]:
        """Open a webhook for the hops. They share one, since some agents push to the last URL."""
        listeners = {
            hop: listener
            for hop in hops
            if hop.edge.mode == "push"
            and (listener := self._listener_for(self.agents[hop.edge.callee]))
        }
        opened = {one: stack.enter_context(one.receiver()) for one in set(listeners.values())}
        return {hop: opened[listener] for hop, listener in listeners.items()}

    def _calls(self, hops: list[Hop], receivers: Mapping[Hop, Receiver]) -> Instruction:
        return tuple(
            Forward(
                self.agents[hop.edge.callee].home,
                hop.edge.binding,
                reply_with(hop.token, holds=hop.edge.mode == "resubscribe")
                + self._calls(hop.onward, receivers),
                streams=hop.edge.mode in ("stream", "resubscribe"),
                resubscribes=hop.edge.mode == "resubscribe",
                push_url=receivers[hop].url if hop in receivers else None,
            )
            for hop in hops
        )

    async def _confirm(self, callee: str, arrivals: list[tuple[Chain, Hop]]) -> None:
        tokens = {hop.token for _, hop in arrivals}
        listed = await list_tasks(self.agents[callee], tokens, self.timeout)
        for chain, hop in arrivals:
            caller = hop.edge.caller
            if hop.token in listed.states:
                hop.evidence.append("task")
                is_canceled = listed.states[hop.token] == "TASK_STATE_CANCELED"
                if hop.edge.mode == "resubscribe" and is_canceled:
                    hop.evidence.append("cancel")
                elif hop.edge.mode == "resubscribe":
                    hop.note = f"{caller} resubscribed, but left its callee's task uncanceled"
            elif listed.is_complete:
                chain.error = f"{caller} gave the token, but {callee} lists no task for the call"


def _one_chain_each(edges: Iterable[Edge]) -> list[Chain]:
    return [chain for edge in edges for chain in chains_over([edge])]


async def _missing_push(receivers: Mapping[Hop, Receiver], seconds: float) -> str | None:
    try:
        async with asyncio.timeout(seconds):
            for hop, receiver in receivers.items():
                await _notification(hop, receiver)
                hop.evidence.append("notification")
    except TimeoutError:
        return f"{hop.edge.callee} answered, but did not push its answer within {seconds:g} s"
    return None


async def _notification(hop: Hop, receiver: Receiver) -> None:
    """Wait for the callee's notification. One with the caller's token is the caller's own."""
    seen = 0
    while True:
        for delivery in receiver.deliveries[seen:]:
            tokens = tokens_in(delivery.event)
            if hop.token in tokens and hop.caller_token not in tokens:
                return
        seen = len(receiver.deliveries)
        receiver.changed.clear()
        await receiver.changed.wait()


def _result(hop: Hop, error: str | None, caveat: str | None) -> EdgeResult:
    if not error:
        note = hop.note or (caveat and f"it works, though {caveat}")
        return EdgeResult("pass", note, tuple(hop.evidence))
    return (
        EdgeResult("skip", f"{caveat} (tried anyway: {error})")
        if caveat
        else EdgeResult("fail", error)
    )


_SHARE_OF_TIMEOUT = 0.9
"""A reference agent gives up on its callee before we give up on it, to say who hangs."""


class RunningAgent(NamedTuple):
    """An agent that somebody else started."""

    url: str
    access: Access


class InteropRun(NamedTuple):
    """The agents, the result of each edge, and the chains that were sent."""

    agents: list[Participant]
    results: dict[Edge, EdgeResult]
    chains: list[Chain]

    def masked(self, text: str) -> str:
        """Mask every agent's secrets in a text: one agent may repeat what another was sent."""
        for agent in self.agents:
            text = text if agent.is_started_by_us else agent.access.masked_whole(text)
        return Access().masked(text, 1000)


async def try_edges(
    agents: Mapping[str, RunningAgent | AgentSetup],
    edges: list[Edge],
    notify: Callable[[str], None],
    *,
    hosts: tuple[str, ...],
    tls: Tls,
    timeout: float,
    jobs: int,
    webhook_listen: str | None,
    webhook_url: str | None,
) -> InteropRun:
    """Start the reference agents and webhook listeners, try the edges, and stop them all."""
    async with AsyncExitStack() as stack:
        loopback, public = await stack.enter_async_context(listening()), None
        named = [agent_url(one.url) for one in agents.values() if isinstance(one, RunningAgent)]
        if webhook_listen:
            public = await stack.enter_async_context(listening(webhook_listen, webhook_url))
            named.append(public.url)
        engine = Engine(timeout, asyncio.Semaphore(jobs), loopback, public, notify)
        hosts = (*hosts, *map(host_of, named))
        forwarding = Forwarding(hosts, timeout * _SHARE_OF_TIMEOUT, engine.observe, tls)
        involved = {name for edge in edges for name in (edge.caller, edge.callee)}
        for name, agent in agents.items():
            if name not in involved:
                continue
            if isinstance(agent, RunningAgent):
                engine.agents[name] = Participant(name, *agent)
                continue
            ours = await stack.enter_async_context(agent.serve(forwarding))
            access = Access(credential_headers(ours.token, ()), (ours.grpc_address,))
            engine.agents[name] = Participant(name, ours.url, access, is_started_by_us=True)
        results = await engine.results(edges)
        return InteropRun(list(engine.agents.values()), results, engine.chains)
