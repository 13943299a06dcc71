"""Start what a traversal needs, run it, and stop it all."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from typing import NamedTuple

from acts_tool.live.agent.forwarding import Forwarding
from acts_tool.live.agent.setup_spec import AgentSetup
from acts_tool.live.client.access import Access, credential_headers
from acts_tool.live.client.urls import agent_url, host_of
from acts_tool.live.client.webhook import listening
from acts_tool.live.interop.circuits import Circuit
from acts_tool.live.interop.edges import Edge, EdgeResult
from acts_tool.live.interop.engine import Engine
from acts_tool.live.interop.participant import Participant

_SHARE_OF_TIMEOUT = 0.9
"""Ours gives up on a callee before we give up on it, so that it can say who hangs."""


class Running(NamedTuple):
    """An agent that somebody else started."""

    url: str
    access: Access


class Traversal(NamedTuple):
    agents: list[Participant]
    results: dict[Edge, EdgeResult]
    circuits: list[Circuit]

    def masked(self, text: str) -> str:
        """One agent may repeat what another was sent."""
        for agent in self.agents:
            text = text if agent.is_started_by_us else agent.access.masked_whole(text)
        return Access().masked(text, 1000)


async def traverse(
    agents: Mapping[str, Running | AgentSetup],
    edges: list[Edge],
    notify: Callable[[str], None],
    *,
    hosts: tuple[str, ...],
    timeout: float,
    jobs: int,
    webhook_listen: str | None,
    webhook_url: str | None,
) -> Traversal:
    async with AsyncExitStack() as stack:
        loopback, public = await stack.enter_async_context(listening()), None
        named = [agent_url(one.url) for one in agents.values() if isinstance(one, Running)]
        if webhook_listen:
            public = await stack.enter_async_context(listening(webhook_listen, webhook_url))
            named.append(public.url)
        engine = Engine(timeout, asyncio.Semaphore(jobs), loopback, public, notify)
        hosts = (*hosts, *map(host_of, named))
        forwarding = Forwarding(hosts, timeout * _SHARE_OF_TIMEOUT, engine.observe)
        involved = {name for edge in edges for name in (edge.caller, edge.callee)}
        for name, agent in agents.items():
            if name not in involved:
                continue
            if isinstance(agent, Running):
                engine.agents[name] = Participant(name, *agent)
                continue
            ours = await stack.enter_async_context(agent.serve(forwarding))
            access = Access(credential_headers(ours.token, ()), (ours.grpc_address,))
            engine.agents[name] = Participant(name, ours.url, access, is_started_by_us=True)
        results = await engine.results(edges)
        return Traversal(list(engine.agents.values()), results, engine.circuits)
