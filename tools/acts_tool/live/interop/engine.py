"""Start the agents, send the chains of calls, and narrow each failure to its edges."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import AsyncExitStack, ExitStack
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

from acts_tool import __version__
from acts_tool.core.values import Json, grouped
from acts_tool.core.wording import plural
from acts_tool.live.agent.outbound import Forwarding
from acts_tool.live.agent.server import AgentSetup
from acts_tool.live.client.access import Access, credential_headers
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.instruction import Forward, Instruction
from acts_tool.live.client.tls import Tls
from acts_tool.live.client.urls import agent_url, host_of
from acts_tool.live.client.webhook import Listener, Receiver, listening
from acts_tool.live.interop.edges import Chain, Edge, Hop, chains_over
from acts_tool.live.interop.participant import Participant, reply_with, token_of, tokens_in
from acts_tool.protocol.cards import declares, demands_credentials, is_later
from acts_tool.protocol.v0_3 import VERSION as OLD_VERSION

_STREAMED = ("stream", "resubscribe")
_PUSH_SECONDS = 5
_SHARE_OF_TIMEOUT = 0.9
"""A reference agent gives up on its callee before we give up on it, to say who hangs."""


class EdgeResult(NamedTuple):
    result: Literal["pass", "fail", "skip"]
    message: str | None = None
    """Why the edge failed or was skipped, or a note on a pass."""
    evidence: tuple[str, ...] = ()


class Interop:
    """One run: its agents, the chains that were sent, and the result of each edge."""

    def __init__(self, edges: list[Edge], timeout: float, jobs: int) -> None:
        self.edges, self.timeout, self._slots = edges, timeout, asyncio.Semaphore(jobs)
        self.agents: dict[str, Participant] = {}
        self.chains: list[Chain] = []
        self.results: dict[Edge, EdgeResult] = {}
        self._hops_by_token: dict[str | None, Hop] = {}

    async def start_and_try(
        self,
        agents: Mapping[str, Participant | AgentSetup],
        webhook: tuple[str | None, str | None],
        hosts: tuple[str, ...],
        tls: Tls,
        notify: Callable[[str], None],
    ) -> None:
        """Start our agents and listeners, and try the edges. `webhook` is an address and a URL."""
        async with AsyncExitStack() as stack:
            loopback = await stack.enter_async_context(listening())
            public = await stack.enter_async_context(listening(*webhook)) if webhook[0] else None
            named = [agent_url(one.url) for one in agents.values() if isinstance(one, Participant)]
            hosts += tuple(map(host_of, [*named, public.url] if public else named))
            forwarding = Forwarding(hosts, self.timeout * _SHARE_OF_TIMEOUT, self._observe, tls)
            involved = {name for edge in self.edges for name in (edge.caller, edge.callee)}
            for name, agent in agents.items():
                if name not in involved:
                    continue
                if isinstance(agent, Participant):
                    agent.listener = public or (loopback if agent.is_local else None)
                else:
                    ours = await stack.enter_async_context(agent.serve(forwarding))
                    access = Access(credential_headers(ours.token, ()), (ours.grpc_address,))
                    agent = Participant(name, ours.url, access, loopback, is_started_by_us=True)
                self.agents[name] = agent
            notify(f"Trying {plural(len(self.edges), 'edge')} among {len(self.agents)} agents")
            await self._try_edges(await self._edges_worth_trying(), notify)

    def _observe(self, call: Forward, line: str) -> None:
        """Record a line that a reference agent sent or received on a hop."""
        if hop := self._hops_by_token.get(token_of(call.instruction)):
            hop.wire_log.append(line)

    def _ends(self, edge: Edge) -> tuple[Participant, Participant]:
        return self.agents[edge.caller], self.agents[edge.callee]

    async def _edges_worth_trying(self) -> list[Edge]:
        """Get to know the agents, record the results that this settles, and return the rest."""

        async def test_caller(edges: list[Edge]) -> None:
            caller = self.agents[edges[0].caller]
            async with self._slots:
                is_faking = await caller.fakes_calls(edges[0].binding)
            if is_faking:
                claim = "answers for its callee: it also did so for an address that has no agent"
                self.results |= dict.fromkeys(edges, EdgeResult("fail", f"{caller.name} {claim}"))

        await asyncio.gather(*(agent.connect(self.timeout) for agent in self.agents.values()))
        for edge in self.edges:
            if result := _foregone_result(edge, *self._ends(edge)):
                self.results[edge] = result
        edges = [edge for edge in self.edges if edge not in self.results]
        by_caller = grouped(edges, lambda edge: (edge.caller, edge.binding))
        await asyncio.gather(*map(test_caller, by_caller.values()))
        return [edge for edge in edges if edge not in self.results]

    async def _try_edges(self, edges: list[Edge], notify: Callable[[str], None]) -> None:
        pushers = {edge.callee for edge in edges if edge.mode == "push"}
        await asyncio.gather(*(self.agents[name].offer_webhook() for name in pushers))
        caveats = {edge: _caveat_of(edge, *self._ends(edge)) for edge in edges}
        # What the cards do not promise goes alone, so that it spoils no chain.
        promised = chains_over(edge for edge in edges if not caveats[edge])
        await self._try([*promised, *_one_chain_each(filter(caveats.get, edges))])
        failed = [one for one in self.chains if one.error and len(one.hops) > 1]
        if singles := _one_chain_each(hop.edge for one in failed for hop in one.hops):
            notify(f"A chain of calls failed; trying {len(singles)} edges one by one")
            await self._try(singles)
        for chain in self.chains:  # a later word on an edge replaces an earlier one
            for hop in chain.hops:
                self.results[hop.edge] = _result(hop, chain.error, caveats[hop.edge])

    async def _try(self, chains: list[Chain]) -> None:
        self.chains += chains
        await asyncio.gather(*map(self._send, chains))
        arrivals = {hop: chain for chain in chains if not chain.error for hop in chain.hops}
        by_callee = grouped(arrivals, lambda hop: hop.edge.callee)
        await asyncio.gather(*(self._confirm(hops, arrivals) for hops in by_callee.values()))

    async def _send(self, chain: Chain) -> None:
        hops = chain.hops
        caller = self.agents[hops[0].edge.caller]
        self._hops_by_token |= {hop.token: hop for hop in hops}
        with ExitStack() as stack:
            receivers = self._receivers(hops, stack)
            instruction = self._instruction(hops, receivers)
            try:
                async with self._slots:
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
        opened: dict[Listener, Receiver] = {}
        receivers = {}
        for hop in hops:
            if hop.edge.mode == "push" and (listener := self.agents[hop.edge.callee].listener):
                if listener not in opened:
                    opened[listener] = stack.enter_context(listener.receiver())
                receivers[hop] = opened[listener]
        return receivers

    def _instruction(self, hops: list[Hop], receivers: Mapping[Hop, Receiver]) -> Instruction:
        """Return the nested instruction by which each agent answers, and then calls the next."""
        by_caller = grouped(hops, lambda hop: hop.caller_token)

        def steps(token: str, holds: bool) -> Instruction:
            return *reply_with(token, holds=holds), *map(forward, by_caller.get(token, ()))

        def forward(hop: Hop) -> Forward:
            _, callee, binding, mode = hop.edge
            url, resubscribes = self.agents[callee].home, mode == "resubscribe"
            onward = steps(hop.token, holds=resubscribes)
            push_url = receivers[hop].url if hop in receivers else None
            return Forward(url, binding, onward, mode in _STREAMED, resubscribes, push_url)

        return steps(hops[0].caller_token, holds=False)

    async def _confirm(self, hops: list[Hop], chains: Mapping[Hop, Chain]) -> None:
        """Look for the task of each hop among those that their one callee lists."""
        callee = self.agents[hops[0].edge.callee]
        states, is_complete = await callee.list_tasks({hop.token for hop in hops})
        for hop in hops:
            caller, resubscribes = hop.edge.caller, hop.edge.mode == "resubscribe"
            if hop.token in states:
                hop.evidence.append("task")
                if resubscribes and states[hop.token] == "TASK_STATE_CANCELED":
                    hop.evidence.append("cancel")
                elif resubscribes:
                    hop.note = f"{caller} resubscribed, but left its callee's task uncanceled"
            elif is_complete:
                lack = f"{callee.name} lists no task for the call"
                chains[hop].error = f"{caller} gave the token, but {lack}"

    def masked(self, text: Json) -> Json:
        """Mask every agent's secrets, as one may repeat what another was sent. None if no text."""
        return self._secrets.masked(text, 1000) if isinstance(text, str) else None

    @cached_property
    def _secrets(self) -> Access:
        """The credentials of all the user's agents as one, since one secret may hold another."""
        each = [agent.access for agent in self.agents.values() if not agent.is_started_by_us]
        headers = {name: value for access in each for name, value in access.headers.items()}
        secrets = tuple(secret for access in each for secret in access.secrets)
        return Access(headers, (), secrets, query="&".join(access.query for access in each))

    def report(self, seconds: float) -> Json:
        """Return the report as JSON. It is no ACTS report: it counts edges, not tests."""
        agents = [
            {
                "name": agent.name,
                "card_name": self.masked(agent.card.get("name")),
                "version": self.masked(agent.card.get("version")),
                "url": self.masked(agent.url),
                "bindings": {key: sorted(versions) for key, versions in agent.versions.items()},
            }
            for agent in self.agents.values()
        ]
        edges = []
        for edge in self.edges:
            result, message, evidence = self.results[edge]
            outcome = {"result": result, "message": self.masked(message), "evidence": evidence}
            ends = {"from": edge.caller, "to": edge.callee}
            edges.append(ends | {"binding": edge.binding, "mode": edge.mode} | outcome)
        circuits = [
            {
                "binding": hops[0].edge.binding,
                "mode": hops[0].edge.mode,
                "hops": [[hop.edge.caller, hop.edge.callee] for hop in hops],
                "error": self.masked(chain.error),
                "fails_only_whole": bool(chain.error)
                and all(self.results[hop.edge].result == "pass" for hop in hops),
            }
            for chain in self.chains
            if len(hops := chain.hops) > 1
        ]
        counts: Counter[str] = Counter(each.result for each in self.results.values())
        return {
            "format": 1,
            "kind": "interop",
            "runner": f"acts-tool {__version__}",
            "generated_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(seconds, 1),
            "agents": agents,
            "edges": edges,
            "circuits": circuits,
            "summary": {result: counts[result] for result in ("pass", "fail", "skip")},
        }


def _foregone_result(edge: Edge, caller: Participant, callee: Participant) -> EdgeResult | None:
    """Return the result of an edge that there is no use in trying, or None to try it."""
    for agent in (caller, callee):
        if agent.client and edge.binding not in agent.versions:
            return EdgeResult("skip", f"{agent.name} does not offer {edge.binding}")
    if callee.client and edge.mode in _STREAMED and not declares(callee.card, "streaming"):
        return EdgeResult("skip", f"{callee.name} does not declare streaming")
    if problem := caller.problem or callee.problem:
        return EdgeResult("fail", problem)
    if _versions_of(caller) == {OLD_VERSION} and OLD_VERSION not in callee.versions[edge.binding]:
        reason = f"{caller.name} speaks only A2A 0.3, which {callee.name} does not offer"
    elif not caller.entry:
        reason = f"{caller.name} offers only gRPC of A2A 0.3, on which we give no instruction"
    elif callee.is_local and not caller.is_local:
        reason = f"{callee.name} is on this machine's loopback, which {caller.name} cannot reach"
    elif edge.mode == "push" and not callee.listener:
        reason = f"{callee.name} cannot reach a webhook on loopback; see `--webhook-url`"
    else:
        return None
    return EdgeResult("skip", reason)


def _caveat_of(edge: Edge, caller: Participant, callee: Participant) -> str | None:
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
    if caveat:
        return EdgeResult("skip", f"{caveat} (tried anyway: {error})")
    return EdgeResult("fail", error)
