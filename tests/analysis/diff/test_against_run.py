"""`diff` held to `run`, on the reference agent: sound, and with seeded faults.

ACTS_TOOL_EDITS sets the number of pairs to run, and ACTS_TOOL_ORIGINALS the corpus to edit.
"""

import asyncio
import json
import os
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from acts_tool.analysis.diff.pairs import compare_versions
from acts_tool.core.source.disk import Disk
from acts_tool.language.filters import operations_of
from acts_tool.language.load import load
from acts_tool.live.agent import FAULTS
from acts_tool.live.run.reference import profile_for, try_on_reference
from acts_tool.live.run.target import RunOptions
from tests.analysis.diff.edits import edited

PAIRS = int(os.environ.get("ACTS_TOOL_EDITS", 40))
ORIGINALS = os.environ.get("ACTS_TOOL_ORIGINALS", Path(__file__).with_name("originals.acts.yaml"))


def document_of(test):
    suite = {"id": "edited", "name": "Edited", "tests": [test.written]}
    head = {"acts_version": "1.0", "spec_version": "1.0", "suites": [suite]}
    return head | ({"variables": test.file.variables} if test.file.variables else {})


def loaded(document, path):
    path.write_text(json.dumps(document))
    return load(Disk(), [path]).tests[0]


def is_self_contained(test):
    """An edit or a fault must not get the agent to call an address that a test names."""
    return test.runs_at("1.0") and "://" not in str(test.scenario.scope.filled(test.data["steps"]))


def judged_pairs(chance, path):
    """Valid tests, one edit apart, with a verdict that promises something of a run."""
    originals = list(filter(is_self_contained, load(Disk(), [Path(ORIGINALS).resolve()]).tests))
    while True:
        before = document_of(chance.choice(originals))
        before = edited(chance, before) if chance.random() < 0.4 else before
        old, new = loaded(before, path), loaded(edited(chance, before), path)
        if not (old.diagnostics or new.diagnostics) and old.transports:
            changed = compare_versions(old, new)
            verdict = changed.verdict if changed else "prose"
            if verdict in ("prose", "equivalent", "stricter"):
                yield verdict, old, new
            elif not changed.may_lose_failures:
                yield "stricter", old, new
            elif verdict == "weaker":
                yield "stricter", new, old


def faults_for(chance, test, binding):
    called = set(operations_of(test))
    reached = [
        fault.name
        for fault in FAULTS.values()
        if binding in fault.bindings
        and profile_for(test) in fault.profiles
        and called & set(fault.operations)
        and "never" not in fault.name  # these are caught by waiting
    ]
    return chance.sample(reached, min(len(reached), 1))


async def results(tests, binding, fault):
    runs = (try_on_reference(t, binding, RunOptions(), fault=fault, deadline=20) for t in tests)
    return tuple(run.result for run in await asyncio.gather(*runs))


def agrees(verdict, before, after):
    return before == after or (verdict == "stricter" and (before, after) != ("fail", "pass"))


@pytest.mark.slow
def test_a_verdict_is_what_a_run_shows(tmp_path):
    chance, seen, wrong = Random(1103), Counter(), []
    pairs = judged_pairs(Random(1104), tmp_path / "edited.acts.json")
    for verdict, old, new in (next(pairs) for _ in range(PAIRS)):
        binding = chance.choice(old.transports)
        for fault in (None, *faults_for(chance, old, binding)):
            found = asyncio.run(results((old, new), binding, fault))
            seen[verdict, *found] += 1
            # A busy machine may spoil one run, but a wrong verdict is wrong every time.
            again = (asyncio.run(results((old, new), binding, fault)) for _ in range(2))
            if not agrees(verdict, *found) and all(each == found for each in again):
                wrong.append(f"{verdict} {found} {binding} {fault}\n{old.written}\n{new.written}")
    assert not wrong, "\n\n".join(wrong)
    assert seen["equivalent", "pass", "pass"] and seen["equivalent", "fail", "fail"], seen
    assert seen["stricter", "pass", "fail"], seen
