"""What our corpus promises in its manual, as far as that shows without running it."""

import pytest

from acts_tool.core.values import MISSING, lookup
from acts_tool.language.filters import Filter
from acts_tool.live.agent import FAULTS
from acts_tool.live.run.plan import plan_for
from acts_tool.protocol.requirements import requirements, tagged
from acts_tool.resources import CORPUS

SUITES_OF_NEWER_KEYS = {
    ("background",): {"background-steps", "races"},
    ("a2a_version",): {"version-overrides"},
    ("expect_webhook", "events"): {"webhook-events", "webhook-headers"},
    ("expect_webhook", "headers"): {"webhook-headers"},
}


@pytest.fixture(scope="module")
def tests():
    return plan_for(None, Filter()).tests


@pytest.mark.parametrize("key", SUITES_OF_NEWER_KEYS)
def test_a_newer_key_is_kept_to_its_own_files(tests, key):
    users = [t for t in tests if any(lookup(step, key) is not MISSING for step in t.data["steps"])]
    assert {test.suite.id for test in users} == SUITES_OF_NEWER_KEYS[key]


def test_each_must_has_a_test_or_a_reason(acts):
    done = acts("coverage", CORPUS, "--strict")
    assert done.exit_code == 0, done.output


def test_each_tested_must_has_a_seeded_fault(tests):
    tested = {each.id for test in tests for each in tagged(test.tags) if each.level == "must"}
    assert tested - {name for fault in FAULTS.values() for name in fault.requirements} == set()


def test_each_fault_shares_a_requirement_with_a_test(tests):
    tested = {each.id for test in tests for each in tagged(test.tags)}
    for fault in FAULTS.values():
        assert set(fault.requirements) <= requirements().keys(), fault.name
        assert tested & set(fault.requirements), fault.name
