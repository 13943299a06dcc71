"""Send the circuits, weigh the evidence, and narrow each failure to its edges."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from acts_tool.core.wording import plural
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.instruction import Forward, Instruction
from acts_tool.live.client.urls import is_private
from acts_tool.live.client.webhook import Listener, Receiver
from acts_tool.live.interop.circuits import Circuit, Hop, circuits_over
from acts_tool.live.interop.edge_preconditions import excuse, foregone
from acts_tool.live.interop.edges import Edge, EdgeResult
from acts_tool.live.interop.marks import mark_of, marks_in, new_mark, saying
from acts_tool.live.interop.participant import Participant
from acts_tool.live.interop.records import records_of

_PUSH_SECONDS = 5
_NO_PORT = "http://127.0.0.1:0"
"""Nothing can listen there, on any machine."""


@dataclass
class Engine:
    timeout: float
    jobs: asyncio.Semaphore
    loopback: Listener
    public: Listener | None
    notify: Callable[[str], None]
    agents: dict[str, Participant] = field(default_factory=dict)
    circuits: list[Circuit] = field(default_factory=list)
    """All that were sent."""
    _hops: dict[str | None, Hop] = field(default_factory=dict)

    def observe(self, call: Forward, line: str) -> None:
        if hop := self._hops.get(mark_of(call.instruction)):
            hop.talk.append(line)

    async def results(self, edges: list[Edge]) -> dict[Edge, EdgeResult]:
        self.notify(f"Trying {plural(len(edges), 'edge')} among {len(self.agents)} agents")
        await asyncio.gather(*(agent.join(self.timeout) for agent in self.agents.values()))
        found = {edge: outcome for edge in edges if (outcome := self._foregone(edge))}
        pretenders = await self._pretenders(edge for edge in edges if edge not in found)
        for edge in edges:
            if edge not in found and (edge.caller, edge.binding) in pretenders:
                claim = "answers for its callee: it also did so for an address that has no agent"
                found[edge] = EdgeResult("fail", f"{edge.caller} {claim}")
        await self._offer_webhooks(edge for edge in edges if edge not in found)
        excuses = {edge: excuse(edge, *self._ends(edge)) for edge in edges if edge not in found}

        # What the cards do not promise goes alone, so that it spoils no circuit.
        circuits = [
            *circuits_over(edge for edge in excuses if not excuses[edge]),
            *_singly(edge for edge in excuses if excuses[edge]),
        ]
        await self._try(circuits)
        failed = [one for one in circuits if one.error and len(one.hops) > 1]
        if singles := _singly(hop.edge for one in failed for hop in one.hops):
            self.notify(f"A circuit failed; trying {len(singles)} edges one by one")
            await self._try(singles)
        for circuit in (*circuits, *singles):  # a later word on an edge replaces an earlier one
            for hop in circuit.hops:
                found[hop.edge] = _result(hop, circuit.error, excuses[hop.edge])
        return {edge: found[edge] for edge in edges}

    def _ends(self, edge: Edge) -> tuple[Participant, Participant]:
        return self.agents[edge.caller], self.agents[edge.callee]

    def _foregone(self, edge: Edge) -> EdgeResult | None:
        caller, callee = self._ends(edge)
        return foregone(edge, caller, callee, can_push=bool(self._listener_for(callee)))

    def _listener_for(self, agent: Participant) -> Listener | None:
        if self.public and not agent.is_started_by_us:
            return self.public
        return self.loopback if agent.is_local else None

    async def _pretenders(self, edges: Iterable[Edge]) -> set[tuple[str, str]]:
        """Each caller, with the binding, that brings back a mark from where there is no agent."""

        async def pretends(name: str, binding: str) -> bool:
            caller, mark = self.agents[name], new_mark()
            listener = self._listener_for(caller)
            nowhere = f"{str(listener.url).rstrip('/')}/no-agent" if listener else _NO_PORT
            async with self.jobs:
                with suppress(ClientError):
                    reply = await caller.instruct((Forward(nowhere, binding, saying(mark)),))
                    return mark in marks_in(reply)
            return False

        callers = list(dict.fromkeys((edge.caller, edge.binding) for edge in edges))
        verdicts = await asyncio.gather(*(pretends(*caller) for caller in callers))
        return {caller for caller, verdict in zip(callers, verdicts, strict=True) if verdict}

    async def _offer_webhooks(self, edges: Iterable[Edge]) -> None:
        async def offer(callee: Participant) -> None:
            if (listener := self._listener_for(callee)) and is_private(listener.url):
                with listener.receiver() as receiver:
                    await callee.offer_webhook(receiver.url)

        callees = {edge.callee for edge in edges if edge.mode == "push"}
        await asyncio.gather(*(offer(self.agents[name]) for name in callees))

    async def _try(self, circuits: list[Circuit]) -> None:
        self.circuits += circuits
        await asyncio.gather(*map(self._send, circuits))
        arrivals = defaultdict(list)
        for circuit in circuits:
            for hop in () if circuit.error else circuit.hops:
                arrivals[hop.edge.callee].append((circuit, hop))
        await asyncio.gather(*(self._confirm(name, hops) for name, hops in arrivals.items()))

    async def _send(self, circuit: Circuit) -> None:
        hops = circuit.hops
        caller = self.agents[hops[0].edge.caller]
        self._hops |= {hop.mark: hop for hop in hops}
        with ExitStack() as stack:
            receivers = self._receivers(hops, stack)
            instruction = saying(circuit.mark) + self._calls(circuit.first, receivers)
            try:
                async with self.jobs:
                    reply = await caller.instruct(instruction)
            except ClientError as error:
                circuit.error = str(error)
                return
            marks = marks_in(reply)
            for hop in hops:
                if hop.mark not in marks:
                    lack = f"{caller.name} did not bring back the token of {hop.edge.callee}"
                    circuit.error = f"{lack}; {caller.words_of(reply)}"
                    return
                hop.evidence.append("token")
            circuit.error = await _missing_push(receivers, min(self.timeout, _PUSH_SECONDS))

    def _receivers(self, hops: list[Hop], stack: ExitStack) -> dict[Hop, Receiver]:
        """Hops share one where they can: some agents push to the last URL that they passed on."""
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
                saying(hop.mark, holds=hop.edge.mode == "resubscribe")
                + self._calls(hop.onward, receivers),
                streams=hop.edge.mode in ("stream", "resubscribe"),
                resubscribes=hop.edge.mode == "resubscribe",
                push_url=receivers[hop].url if hop in receivers else None,
            )
            for hop in hops
        )

    async def _confirm(self, callee: str, arrivals: list[tuple[Circuit, Hop]]) -> None:
        marks = {hop.mark for _, hop in arrivals}
        records = await records_of(self.agents[callee], marks, self.timeout)
        for circuit, hop in arrivals:
            caller = hop.edge.caller
            if hop.mark in records.states:
                hop.evidence.append("task")
                is_canceled = records.states[hop.mark] == "TASK_STATE_CANCELED"
                if hop.edge.mode == "resubscribe" and is_canceled:
                    hop.evidence.append("cancel")
                elif hop.edge.mode == "resubscribe":
                    hop.note = f"{caller} resubscribed, but left its callee's task uncanceled"
            elif records.are_whole:
                circuit.error = f"{caller} gave the token, but {callee} lists no task for the call"


def _singly(edges: Iterable[Edge]) -> list[Circuit]:
    return [circuit for edge in edges for circuit in circuits_over([edge])]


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
    """Some callers push their own task to the same URL. That has their own mark too."""
    seen = 0
    while True:
        for delivery in receiver.deliveries[seen:]:
            marks = marks_in(delivery.event)
            if hop.mark in marks and hop.caller_mark not in marks:
                return
        seen = len(receiver.deliveries)
        receiver.changed.clear()
        await receiver.changed.wait()


def _result(hop: Hop, error: str | None, excuse: str | None) -> EdgeResult:
    if not error:
        note = hop.note or (excuse and f"it works, though {excuse}")
        return EdgeResult("pass", note, tuple(hop.evidence))
    return (
        EdgeResult("skip", f"{excuse} (tried anyway: {error})")
        if excuse
        else EdgeResult("fail", error)
    )
