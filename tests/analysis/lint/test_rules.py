"""Every rule's examples behave as its page says."""

import re
import runpy

import pytest

from acts_tool.analysis.lint import rules
from acts_tool.analysis.lint.rules import RULES, TOPICS
from tests.samples import all_findings, document, write


def lint_example(acts, example):
    write("acts-tool.toml", '[[forbid]]\npath = "steps.delay_ms"\nmessage = "poll instead"\n')
    _, *named = re.split(r"^# ([\w.]+\.(?:yaml|json))\n", example, flags=re.MULTILINE)
    files = dict(zip(named[::2], named[1::2], strict=True)) or {"a.acts.yaml": document(example)}
    for name, text in files.items():
        write(name, text)
    if "baseline.json" in files:
        write("a.acts.yaml", document("operation: get_agent_card"))
        return all_findings(acts, "--baseline", "baseline.json")
    return all_findings(acts)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_bad_example_breaks_the_rule_and_no_other_error(acts, rule):
    found = lint_example(acts, rule.bad)
    assert (rule.name, rule.severity) in {(f["rule"], f["severity"]) for f in found}
    assert {f["rule"] for f in found if f["severity"] == "error"} <= {rule.name}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_the_good_example_keeps_it(acts, rule):
    found = lint_example(acts, rule.good)
    assert [f for f in found if f["rule"] == rule.name or f["severity"] == "error"] == []


def test_importing_a_finder_does_not_make_it_run_earlier(monkeypatch):
    monkeypatch.setattr(rules.steps, "imported", rules.strength.any_error, raising=False)
    assert runpy.run_path(rules.__file__)["FINDERS"] == rules.FINDERS


def test_explain_lists_and_explains_every_rule(acts):
    assert sorted(rule.name for topic in TOPICS.values() for rule in topic) == sorted(RULES)
    listing = acts("explain").stdout
    assert all(name in listing for name in RULES)
    assert re.search(
        r"Bad:.*page_size.*Good:.*pageSize", acts("explain", "unknown-field").stdout, re.S
    )
    unknown = acts("explain", "unknown-feild")
    assert unknown.exit_code == 2
    assert "did you mean `unknown-field`" in unknown.stderr


def test_a_missing_key_is_said_of_its_test(acts):
    text = document("operation: list_tasks").replace("        name: Sample\n", "")
    assert "a test needs `name`" in acts("lint", "-", input=text).stdout
