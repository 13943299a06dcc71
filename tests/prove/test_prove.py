import asyncio
import json

from acts_tool.agent import FAULTS
from acts_tool.cli.options import plan_for
from acts_tool.language.filters import Filter
from acts_tool.language.preconditions import unfit_binding
from acts_tool.protocol.model import built_in_model
from acts_tool.prove import trials, workers
from acts_tool.run.pacing import paced
from acts_tool.run.reference import try_on_reference
from acts_tool.run.results import FAIL, Problem, Result
from acts_tool.run.target import Provided

DRAFT = """\
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: draft
    name: Draft
    tests:
      - id: SHARP-GET-001
        name: Fails on the faulty agent
        level: must
        steps:
          - id: get
            operation: get_task
            params: {id: nothing}
            expect_error: {error_type: TaskNotFoundError}
      - id: BLUNT-GET-001
        name: Passes on both
        level: must
        steps:
          - {id: get, operation: get_task, params: {id: nothing}, expect_error: {}}
      - id: WRONG-GET-001
        name: Fails on both
        level: must
        steps:
          - {id: get, operation: get_task, params: {id: nothing}, expect: {status: 200}}
"""
TWO_FAULTS = ("--fault", "wrong-error-type", "--fault", "list-oldest-first")


def test_only_a_test_that_tells_the_agents_apart_counts(acts, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_TRIALS_WORTH_A_PROCESS", 1)
    (tmp_path / "d.acts.yaml").write_text(DRAFT)
    done = acts("prove", "d.acts.yaml", *TWO_FAULTS, "--format", "json")
    proof = json.loads(done.stdout)
    assert done.exit_code == 1
    assert [fault["caught_by"] for fault in proof["faults"]] == [["SHARP-GET-001"], []]
    assert (proof["uncaught"], proof["idle_tests"]) == (["list-oldest-first"], ["BLUNT-GET-001"])
    assert [test["id"] for test in proof["not_counted"]] == ["WRONG-GET-001"]


def test_a_single_test(acts, tmp_path):
    (tmp_path / "d.acts.yaml").write_text(DRAFT)
    done = acts("prove", "d.acts.yaml", "--id", "SHARP-*")
    assert done.exit_code == 0 and "get-invents-task" in done.stdout
    assert acts("prove", "d.acts.yaml", "--id", "BLUNT-*", *TWO_FAULTS).exit_code == 1
    assert acts("prove", "d.acts.yaml", "--id", "WRONG-*").exit_code == 2
    assert acts("prove", "d.acts.yaml", "--fault", "no-such").exit_code == 2


def caught_given(monkeypatch, faulty, sound):
    async def scripted(test, binding, provided, fault, deadline):
        result = next(faulty if fault else sound)
        return Result(test, binding, None if result == "pass" else Problem(result, ""), seconds=1)

    monkeypatch.setattr(trials, "try_on_reference", scripted)
    faulty, sound = iter(faulty), iter(sound)
    return asyncio.run(trials.is_caught(trials.Trial(None, "rest", "fault", 1), Provided()))


def test_an_error_or_a_flake_is_no_catch(monkeypatch):
    assert caught_given(monkeypatch, [FAIL, FAIL], ["pass"])
    assert caught_given(monkeypatch, [FAIL] * 3, [FAIL, "pass"])
    assert not caught_given(monkeypatch, ["error"], [])
    assert not caught_given(monkeypatch, [FAIL, "pass"], ["pass"])
    assert not caught_given(monkeypatch, [FAIL] * 4, [FAIL] * 3)


def test_our_corpus_catches_every_fault():
    """It stops at each fault's first catch, and starts with the tests nearest its section."""
    tests, sections, passes = plan_for(None, Filter()).tests, built_in_model().sections, {}

    async def sound(test, binding):
        if (test, binding) not in passes:
            passes[test, binding] = await try_on_reference(test, binding, Provided())
        return passes[test, binding]

    async def is_caught(name):
        def distance(test):
            cited = sections.find(test.data["spec_ref"]).number
            is_slow = "tck-long-running" in test.behaviors
            words = {*f"{test.id} {test.name}".lower().replace("-", " ").split()}
            summary = {*f"{name} {FAULTS[name].summary}".lower().replace("-", " ").split()}
            return cited != FAULTS[name].section, -len(words & summary), is_slow

        for test in sorted(tests, key=distance):
            untried = [Result(test, b) for b in test.transports if not unfit_binding(test, b)]
            for trial in trials.trials_of(untried, [name]):
                result = await sound(test, trial.binding)
                trial = trial._replace(sound_seconds=result.seconds)
                if not result.problem and await trials.is_caught(trial, Provided()):
                    return True
        return False

    caught = asyncio.run(paced(is_caught, FAULTS, 12))
    assert [name for name, is_found in zip(FAULTS, caught, strict=True) if not is_found] == []
