"""The requirements that the model says a test checks, held to seeded faults and to our tags."""

import json

import pytest

from acts_tool.analysis.checked import Audit
from acts_tool.core.source.disk import Disk
from acts_tool.language.load import load
from acts_tool.protocol.requirements import tagged
from tests.samples import all_findings, document, write

SEND = "{id: a, operation: send_message, params: {message: {role: ROLE_USER, parts: [{text: %s}]}}"


def loaded(path):
    return load(Disk(), [path]).tests


def audit(tmp_path, text):
    [test] = loaded(write(tmp_path / "a.acts.yaml", document(text)))
    return Audit(test)


def test_a_miss_comes_with_a_faulty_reply_that_passes(tmp_path):
    step = SEND % "tck-message-response" + ", expect: {body: {message: {role: %s}}}}"
    weak = audit(tmp_path, "steps:\n- " + step % "{type: string}").verdict("message.agent-role")
    assert weak.result == "missed" and '{"message": {"role": "ROLE_' in weak.why
    assert "message.agent-role" in audit(tmp_path, "steps:\n- " + step % "ROLE_AGENT").checked


def test_what_the_model_cannot_follow_is_unknown(tmp_path):
    found = audit(tmp_path, "operation: get_agent_card")
    assert found.verdict("card.skill-id-unique").result == "unknown"
    assert found.verdict("list.status-filter").result == "missed"


def test_a_test_that_leaves_its_subject_no_longer_checks_it(shared):
    folder = shared / "inputs/review/leaves-its-subject"
    checked = [Audit(loaded(folder / side)[0]).checked for side in ("old", "new")]
    assert checked == [["list.page-size-max"], ["list.page-size-min"]]


def test_the_suggested_section_is_that_of_what_the_test_checks(acts, shared):
    found = all_findings(acts, shared / "upstream/pr2468/discovery.acts.yaml")
    hints = {f["test"]: f["help"] for f in found if f["rule"] == "unknown-section"}
    assert "4.4.6" in hints["CARD-DISC-006"]


@pytest.mark.slow
def test_most_of_our_tests_are_matched_to_a_tag_of_theirs(root):
    """The audit reads no tag."""
    tests = loaded(root / "corpus")
    tags = [{each.original.id for each in tagged(test.tags)} for test in tests]
    matched = [not own.isdisjoint(Audit(t).checked) for t, own in zip(tests, tags, strict=True)]
    assert sum(matched) >= 0.6 * len(tests)


@pytest.mark.slow
def test_seeded_faults_bear_out_four_in_five_credits(acts, shared):
    tests = [test for test in loaded(shared / "upstream/pr2468") if test.version == "1.0"]
    credits = {test.id: Audit(test).checked for test in tests}
    entries = [
        test.data | {"tags": [f"req:{name}" for name in credits[test.id]]}
        for test in tests
        if credits[test.id]
    ]
    suites = [{"id": "all", "name": "All", "tests": entries}]
    head = {"acts_version": "1.0", "spec_version": "1.0", "variables": tests[0].file.variables}
    path = write("tagged.acts.json", json.dumps(head | {"suites": suites}))
    proof = json.loads(acts("prove", path, "--subjects-only", "--format", "json").stdout)
    caught = {(t, r) for f in proof["faults"] for t in f["caught_by"] for r in f["requirements"]}
    made = [(each["id"], name) for each in proof["subjects"] for name in credits[each["id"]]]
    borne_out = sum(pair in caught for pair in made)
    print(f"{borne_out} of {len(made)} credits")
    assert len(made) > 250 and borne_out >= 0.8 * len(made)


def test_a_live_stream_and_its_own_requests_are_one_stream(shared):
    tests = loaded(shared / "upstream/pr2468/live-message.acts.yaml")
    checked = next(Audit(test).checked for test in tests if test.id == "STREAM-LIVE-002")
    assert "stream.closes-at-terminal" in checked and "events.broadcast" not in checked


def test_a_fault_that_no_reply_can_have_earns_no_credit(root):
    """Only the first of these fails on the seeded fault `list-oldest-first`."""
    audits = {test.id: Audit(test) for test in loaded(root / "corpus")}
    assert audits["CORE-LIST-509"].checks("list.newest-first")
    assert not audits["CORE-LIST-510"].checks("list.newest-first")


def test_a_bound_that_is_too_lax_is_to_be_lowered_and_not_removed(acts):
    step = "operation: list_tasks\nparams: {pageSize: 1}\nexpect: {body: {tasks: {count_lte: 9}}}"
    found = all_findings(acts, write("a.acts.yaml", document(step)))
    assert [each["help"] for each in found if each["rule"] == "too-lax"] == ["lower the bound"]


def test_a_list_that_its_filter_keeps_short_does_not_check_the_default_size(tmp_path):
    send = SEND % "tck-complete-task" + ", capture: {context: task.contextId}}"
    step = "{id: b, operation: list_tasks, params: {%s}, expect: {body: {tasks: {count_lte: 50}}}}"
    for params, is_checked in ("", True), ("contextId: '{{a.context}}'", False):
        found = audit(tmp_path, f"steps:\n- {send}\n- {step % params}")
        assert ("list.default-page-size" in found.checked) == is_checked


def test_a_stream_of_one_message_does_not_check_how_a_task_closes_it(tmp_path):
    send = (SEND % "tck-message-response").replace("send_message", "send_streaming_message")
    step = send + ", expect_stream: {max_count: 1, events: [{message: {role: ROLE_AGENT}}]}}"
    assert "stream.closes-at-terminal" not in audit(tmp_path, f"steps:\n- {step}").checked
