import asyncio
import json

import pytest

from acts_tool.live.agent import FAULTS
from acts_tool.live.prove import trials
from acts_tool.live.run.results import FAIL, PASS, Problem, Result
from acts_tool.live.run.target import RunOptions
from tests.samples import HEAD, write

DRAFT = (
    HEAD
    + """\
      - id: SHARP-GET-001
        name: Fails on the faulty agent
        level: must
        tags: ["req:get.unknown-task-not-found"]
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
)
TWO_FAULTS = ("--fault", "wrong-error-type", "--fault", "list-oldest-first")


@pytest.fixture
def prove(acts):
    def run(*arguments, corpus=DRAFT):
        done = acts("prove", write("d.acts.yaml", corpus), *arguments, "--format", "json")
        return done.exit_code, json.loads(done.stdout or "null")

    return run


def test_only_a_test_that_tells_the_agents_apart_counts(prove, monkeypatch):
    monkeypatch.setattr(trials, "_JOBS_WORTH_A_PROCESS", 4)
    code, proof = prove(*TWO_FAULTS)
    assert code == 1
    assert [fault["caught_by"] for fault in proof["faults"]] == [["SHARP-GET-001"], []]
    assert (proof["uncaught"], proof["idle_tests"]) == (["list-oldest-first"], ["BLUNT-GET-001"])
    [wrong] = proof["not_counted"]
    assert wrong["id"] == "WRONG-GET-001" and wrong["reason"].startswith("fail: step get")


def test_a_few_faults_do_not_make_a_test_idle(acts):
    arguments = "prove", write("d.acts.yaml", DRAFT), "--fault=list-oldest-first"
    assert "catch nothing" not in acts(*arguments).stdout
    assert "catch nothing, of those tried" in acts(*arguments, "--id=BLUNT-*").stdout


def test_a_single_test(acts, prove):
    done = acts("prove", write("d.acts.yaml", DRAFT), "--id", "SHARP-*")
    assert done.exit_code == 0 and "catches     get-invents-task" in done.stdout
    assert prove("--id", "BLUNT-*", *TWO_FAULTS)[0] == 1
    for wrong in (["--id=WRONG-*"], ["--fault=no-such"], ["--variant=no-such"], ["--section=99"]):
        assert prove(*wrong)[0] == 2


def test_an_incidental_catch_does_not_prove_a_test(prove):
    faults = ("--id=BLUNT-*", "--fault=get-invents-task", "--fault=list-oldest-first")
    assert prove(*faults)[0] == prove(*faults, "--section=3.1.3")[0] == 0
    code, proof = prove(*faults, "--section=3.1.4")
    [subject] = proof["subjects"]
    assert (code, proof["unproven"]) == (1, ["BLUNT-GET-001"])
    assert (subject["misses"], subject["incidental"]) == (
        ["list-oldest-first"],
        ["get-invents-task"],
    )


def test_a_fault_of_one_binding_is_tried_there(prove):
    blind = DRAFT.replace("expect_error: {}", "expect: {status: 404}, expect_error: {}")
    blind = blind.replace("name: Passes on both", "name: N\n        transport: [rest, grpc]")
    code, proof = prove("--id=BLUNT-*", "--fault=wrong-grpc-status", corpus=blind)
    assert (code, proof["uncaught"]) == (0, [])


@pytest.mark.parametrize(
    ("name", "section"), [("CORE-MULTI-003", "3.4.3"), ("SEC-AUTH-004", "7.4")]
)
def test_two_of_upstreams_tests_miss_their_subject(acts, shared, name, section):
    corpus = shared / "upstream" / "pr2468"
    done = acts("prove", corpus, "--id", name, "--section", section, "--format", "json")
    [subject] = json.loads(done.stdout)["subjects"]
    assert (done.exit_code, subject["catches"]) == (1, [])
    assert subject["misses"] and subject["incidental"]


def failure_given(monkeypatch, faulty, sound, faulty_seconds=1, sound_seconds=1):
    async def scripted(test, binding, provided, fault, deadline, **_):
        result = next(faulty if fault else sound)
        result = FAIL if fault and faulty_seconds > deadline else result
        problem = None if result == PASS else Problem(result, "")
        return Result(test, binding, problem, seconds=faulty_seconds if fault else sound_seconds)

    monkeypatch.setattr(trials, "try_on_reference", scripted)
    faulty, sound, runs = iter(faulty), iter(sound), [trials.SoundRun("rest", PASS, seconds=1)]
    return asyncio.run(trials.Trial(None, RunOptions(), FAULTS["never-blocks"], runs).run())


def test_an_error_or_a_flake_is_no_catch(monkeypatch):
    assert failure_given(monkeypatch, [FAIL, FAIL], [PASS])
    assert failure_given(monkeypatch, [FAIL] * 3, [FAIL, PASS])
    assert not failure_given(monkeypatch, ["error"], [])
    assert not failure_given(monkeypatch, [FAIL, PASS], [PASS])
    assert not failure_given(monkeypatch, [FAIL] * 4, [FAIL] * 3)


def test_a_busy_machine_hides_no_quick_failure_and_is_no_hang(monkeypatch):
    assert failure_given(monkeypatch, [FAIL, FAIL], [PASS], sound_seconds=9)
    assert failure_given(monkeypatch, [FAIL, FAIL], [PASS], faulty_seconds=9)
    # Both agents take 9 s now, which is past the first deadline.
    assert not failure_given(monkeypatch, [PASS] * 4, [PASS] * 3, 9, 9)
    assert failure_given(monkeypatch, [FAIL] * 4, [PASS] * 3, 9, 9)
    # The deadline of 4 s falls between the two.
    assert not failure_given(monkeypatch, [PASS] * 4, [PASS] * 3, 4.1, 3.9)


def test_diff_tells_what_a_change_does_to_the_proof(acts):
    write("old/d.acts.yaml", DRAFT)
    new = DRAFT.replace("{error_type: TaskNotFoundError}", "{}")
    broken = "params: {id: nothing}, expect_error: {error_type: TaskNotCancelableError}}"
    write("new/d.acts.yaml", new.replace("params: {id: nothing}, expect_error: {}}", broken))
    proof = json.loads(acts("diff", "old", "new", "--prove", "--format", "json").stdout)["proof"]
    assert (proof["tried"], proof["newly_caught"]) == (2, [])
    assert [test["id"] for test in proof["stopped_passing"]] == ["BLUNT-GET-001"]
    lost = {each["fault"]: each["tests"] for each in proof["no_longer_caught"]}
    assert lost["wrong-error-type"] == ["SHARP-GET-001"] and "get-invents-task" not in lost
    comment = acts("diff", "new", "old", "--prove", "--format", "markdown").stdout
    assert "`wrong-error-type`" in comment.partition("**Faults newly caught**")[2]
    assert "0 changed tests" in acts("diff", "old", "old", "--prove").stdout


def test_a_must_test_that_fails_a_lawful_agent_is_reported(prove):
    test = """\
      - id: {}-GET-001
        name: Counts on a timestamp
        level: {}
        requires_behaviors: [tck-complete-task]
        steps:
          - id: send
            operation: send_message
            params: {{message: {{role: ROLE_USER, parts: [{{text: tck-complete-task}}]}}}}
            expect: {{body: {{task: {{status: {{timestamp: {{type: string}}}}}}}}}}
"""
    corpus = HEAD + test.format("STRICT", "must") + test.format("MILD", "may")
    code, proof = prove("--variant=no-history-or-timestamps", corpus=corpus)
    [variant] = proof["variants"]
    assert (code, proof["unfair"]) == (0, ["STRICT-GET-001"])
    assert variant["fails_optional"] == ["MILD-GET-001"]
    assert "timestamp" in variant["reasons"]["STRICT-GET-001"]
    assert prove("--variant=no-history-or-timestamps", "--strict", corpus=corpus)[0] == 1


@pytest.mark.slow
def test_our_corpus_catches_each_fault_on_its_subject_and_fails_no_variant(acts):
    proof = json.loads(acts("prove", "--format", "json").stdout)
    assert (proof["uncaught"], proof["not_counted"], proof["unfair"]) == ([], [], [])
    assert [fault["name"] for fault in proof["faults"] if not fault["caught_on_subject_by"]] == []
    assert [test["id"] for test in proof["subjects"] if not test["catches"]] == []
