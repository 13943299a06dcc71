"""The probe leaves out only what would have changed nothing."""

import asyncio
from contextlib import suppress

import pytest

from acts_tool.live.agent import Hooks
from acts_tool.live.agent.hooks import HandlerCall
from acts_tool.live.prove.probe import Probe


class Live:
    uses = 0

    def use(self):
        self.uses += 1


async def edits(call, result):
    result["done"] = 1  # equal to True, but not on the wire


async def waits(call, result):
    await asyncio.sleep(1)


async def raises(call, result):
    raise ValueError


async def acts_on_the_agent(call, result):
    with suppress(Exception):
        call.handler.use()


async def only_looks(call, result):
    if not result["done"] or call.params:
        call.handler.use()


@pytest.mark.parametrize("after", [edits, waits, raises, acts_on_the_agent, only_looks])
def test_a_hook_is_reached_unless_it_does_nothing(after):
    candidate = type("Candidate", (Hooks,), {"after": staticmethod(after)})
    elsewhere = type("Elsewhere", (candidate,), {"operations": ("list_tasks",)})
    probe, handler, result = Probe([candidate, elsewhere]), Live(), {"done": True}

    async def call():
        await probe.after(HandlerCall("get_task", {}, None, handler), result)

    asyncio.run(call())
    assert probe.affecting == (set() if after is only_looks else {candidate})
    assert (result["done"] is True, handler.uses) == (True, 0)
