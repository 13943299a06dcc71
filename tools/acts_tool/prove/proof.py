"""Run a plan on the sound agent, then on each faulty one, and tell what was caught."""

import asyncio

from acts_tool.agent import FAULTS, find_fault
from acts_tool.errors import ToolError
from acts_tool.language.model import Test
from acts_tool.prove.trials import trials_of
from acts_tool.prove.workers import MOST_OPEN, run_trials
from acts_tool.provenance import identify
from acts_tool.run.plan import Plan
from acts_tool.run.reference import run_on_reference
from acts_tool.run.results import PASS, Result, Watcher
from acts_tool.run.target import Provided
from acts_tool.values import Json

FORMAT = 1


def prove(plan: Plan, wanted: list[str], provided: Provided, watcher: Watcher) -> Json:
    """With the wanted faults, or else with all."""
    faults = [find_fault(name).name for name in dict.fromkeys(wanted or FAULTS)]
    sound = asyncio.run(run_on_reference(plan, [], watcher, provided=provided, jobs=MOST_OPEN))
    passes: dict[Test, list[Result]] = {}
    for result in sound.results:
        if result.result == PASS:
            passes.setdefault(result.test, []).append(result)
    not_counted = {
        result.test.id: f"{result.result}: "
        + (result.known.reason if result.known else result.problem.message)
        for result in reversed(sound.results)
        if result.problem and result.test not in passes
    }
    if not passes:
        test_id, reason = not_counted.popitem()
        raise ToolError(f"no test passes on the sound agent ({test_id}, {reason})")
    trials = [t for test in plan.tests if test in passes for t in trials_of(passes[test], faults)]
    with watcher(len(trials), "trials with a fault") as advance:
        catches = run_trials(trials, provided, advance)
    caught_by = {name: [c.test.id for c in catches if c.fault == name] for name in faults}
    catching = {catch.test for catch in catches}
    return {
        "format": FORMAT,
        "corpus_digest": identify(plan.selection).digest,
        "tests": len(plan.tests),
        "faults": [
            {
                "name": name,
                "summary": FAULTS[name].summary,
                "section": FAULTS[name].section,
                "caught_by": caught_by[name],
            }
            for name in faults
        ],
        "uncaught": [name for name in faults if not caught_by[name]],
        "idle_tests": [test.id for test in plan.tests if test in passes and test not in catching],
        "not_counted": [{"id": name, "reason": why} for name, why in reversed(not_counted.items())],
    }
