"""Try a test on an agent with one fault."""

import asyncio
from typing import NamedTuple

from acts_tool.agent import FAULTS
from acts_tool.language.filters import operations_of
from acts_tool.language.model import Test
from acts_tool.run.reference import profile_for, try_on_reference
from acts_tool.run.results import FAIL, PASS, Result
from acts_tool.run.target import Provided

_GRACE_SECONDS = 3
_WAITS_SECONDS = 0.5
_MOST_ROUNDS = 3
# JSON shows more than protobuf, which cannot tell a missing field from an empty one.
_CLEAREST_FIRST = ("jsonrpc", "rest", "grpc")


class Trial(NamedTuple):
    test: Test
    binding: str
    fault: str
    sound_seconds: float


def trials_of(passes: list[Result], faults: list[str]) -> list[Trial]:
    """For the passes of one test, a trial with each fault that the test could meet at all."""
    test, seconds = passes[0].test, {result.binding: result.seconds for result in passes}
    kinds, profile = {step.kind for step in test.steps}, profile_for(test)
    called = {*operations_of(test), *(["send_message"] if "client_response" in kinds else [])}
    trials = []
    for fault in map(FAULTS.__getitem__, faults):
        shared = [name for name in _CLEAREST_FIRST if name in seconds and name in fault.bindings]
        is_reached = "raw" in kinds or not called.isdisjoint(fault.operations)
        if shared and is_reached and profile in fault.profiles:
            trials.append(Trial(test, shared[0], fault.name, seconds[shared[0]]))
    return trials


async def is_caught(trial: Trial, provided: Provided) -> bool:
    """The test must fail twice. One that outlasts its sound run by far hangs, and has failed."""

    async def attempt(fault: str | None) -> Result:
        deadline = trial.sound_seconds + _GRACE_SECONDS
        return await try_on_reference(
            trial.test, trial.binding, provided, fault=fault, deadline=deadline
        )

    first = await attempt(trial.fault)
    if first.result != FAIL:
        return False
    if max(first.seconds, trial.sound_seconds) < _WAITS_SECONDS:
        return (await attempt(trial.fault)).result == FAIL
    # Time plays a part. If a busy machine is to blame, a sound agent fails at the same moment.
    for _ in range(_MOST_ROUNDS):
        faulty, sound = await asyncio.gather(attempt(trial.fault), attempt(None))
        if faulty.result != FAIL or sound.result == PASS:
            return faulty.result == FAIL
    return False
