"""The rules on the official runner, held to the libraries that it uses: PyYAML and `re`."""

import json
import random
import re
import tomllib
import warnings

import pytest
import regress
import yaml

from acts_tool.analysis.lint.rules.official_runner import (
    differences,
    find_obstacles,
    pattern_difference,
)
from acts_tool.core.expressions import ExpressionError, compile_regex
from acts_tool.core.syntax.parse import parse
from acts_tool.resources import CORPUS, GRAMMAR
from tests.samples import all_findings, document, write

YAML = {
    "line-separator": "a: b\u2028c\n",
    "tab": "a:\tb\n",
    "indicator-in-flow": "a: {path: /tasks?size=1}\n",
    "reserved-scalar": "a: =\n",
    "anchor-twice": "a: &x 1\nb: &x 2\n",
    "anchor-name": "a: &x.y 1\nb: *x.y\n",
    "key-not-text": "a: {1: b}\n",
    "surrogate-pair": 'a: "\\ud83c\\udf0d"\n',
}
GET = "operation: get_task\nparams: {id: x}\n"
LIST = "steps: [{id: a, operation: list_tasks}]\n"
WATCH = "operation: subscribe_to_task\nparams: {id: x}\n"
RAW = "transport: [rest]\nsteps:\n  - id: raw\n    raw: {method: POST, path: %s}\n    expect: %s"
HOOK = "steps:\n  - {id: hook, expect_webhook: {task_id: x, %s}}\n"
TESTS = {
    "pattern-refused": GET + "expect: {body: {id: {matches: '(?<n>a)'}}}",
    "pattern-misread": GET + "expect: {body: {id: {matches: 'a{,2}'}}}",
    "null-match": GET
    + "assertions: [{source: '{{step.response}}', path: metadata.a, match: null}]",
    "null-assertion": GET + "expect_error: {details: null}",
    "assertion-not-a-map": GET
    + "assertions: [{source: '{{step.response}}', any: {path: 'metadata.a[*]', match: 1}}]",
    "no-delivery-due": HOOK % "min_count: 0",
    "assertion-step": "steps:\n  - {id: a, assertion: {source: '{{baseUrl}}', match: x}}",
    "rest-precondition": LIST + "preconditions: {transport: [rest]}",
    "transport-precondition": LIST + "preconditions: {transport: [grpc]}",
    "empty-message-id": "operation: send_message\nparams: {message: {messageId: ''}}",
    "null-body": RAW % ("'/message:send', body: null", "{status: 400}"),
    "until-operand": GET + "repeat: {until: 'metadata.a == none'}",
    "variable-in-variable": document("operation: get_task\nparams: {id: '{{outer}}'}").replace(
        "suites:", "variables: {inner: x, outer: '{{inner}}'}\nsuites:"
    ),
    "body-of-an-error": GET + "expect: {status: 404, body: {error: {exists: true}}}",
    "response-of-an-error": GET
    + "expect_error: {}\nassertions: [{source: '{{step.response}}', match: {error: {code: 1}}}]",
    "success-by-status": "operation: list_tasks\nexpect: {status: 200}",
    "expect-of-a-stream": WATCH + "expect: {body: {task: {id: x}}}",
    "body-of-a-raw-stream": RAW % ("'/message:stream', body: {}", "{body: {task: {id: x}}}"),
    "status-of-a-refused-stream": WATCH + "expect: {status: 404}\nexpect_error: {}",
    "refused-stream": WATCH + "expect: {status: {one_of: [200, 404]}}",
    "status-of-a-grpc-stream": WATCH + "expect: {status: 200}\nexpect_stream: {min_count: 1}",
    "response-of-a-stream": WATCH
    + "assertions: [{source: '{{step.response}}', match: [{task: {id: x}}]}]",
    "response-of-a-webhook": HOOK % "min_count: 1"
    + "assertions: [{source: '{{hook.response}}', match: {count: 1}}]",
}


def pyyaml_agrees(text, data):
    try:
        return yaml.safe_load(text) == data
    except yaml.YAMLError:
        return False


def on_itk(acts, path):
    return [finding for finding in all_findings(acts, path) if finding["rule"].startswith("itk-")]


def test_each_difference_has_a_source_and_an_example():
    facts = tomllib.loads((GRAMMAR / "official-runner.toml").read_text("utf-8"))
    assert {*YAML, *TESTS, "encoding"} == differences().keys()
    assert all(facts["sources"][each["source"]]["commit"] for each in facts["differences"].values())


@pytest.mark.parametrize("name", YAML)
def test_pyyaml_really_refuses_or_misreads_it(name):
    ours = parse(YAML[name])
    assert [each.message for each in find_obstacles(ours)] == [differences()[name].message]
    assert not pyyaml_agrees(YAML[name], ours.data)


def test_an_obstacle_is_found_just_where_pyyaml_differs():
    scalars = [
        *("a", "a?b", "?a", "a ? b", ":a", "a:b", "http://x/y", "=", "a=b", "<<", "a&b", "a#b"),
        *("'a?b'", '"a\tb"', "a\tb", "&k a", "&k.1 a", '"\\ud83c\\udf0d"', '"\\\\ud83c"', "7"),
    ]
    forms = ["{0}: {1}", "{0}: [{1}, {2}]", "k: {{{0}: {1}}}", "{0}:\n  - {1} # a\tb\n  - {2}"]
    rng, differing = random.Random(1), 0
    for _ in range(1500):
        key = rng.choice(["a", "a?b", "7", "'7'", "a=b"])
        text = rng.choice(forms).format(key, *rng.choices(scalars, k=2)) + "\n"
        if (ours := parse(text)).root and not ours.diagnostics:
            agrees = pyyaml_agrees(text, ours.data)
            differing += not agrees
            assert agrees == (not list(find_obstacles(ours))), text
    assert differing > 300


def test_a_pattern_without_a_finding_matches_the_same_in_python():
    pieces = [
        *("a", "b", "A", "Z", ".", "^", "$", "|", "+", "?", "{2}", "{,2}", "{1,}", "[ab]", "[^a]"),
        *("[]", "[^]", "]", "(a)", "(?:b)", "(?<n>a)", "(?=a)", "(?<=a+)", r"\k<n>", r"\p{L}"),
        *(r"\A", r"\Z", r"\a", r"\d", r"\w", r"\s", r"\b", r"\.", r"\\", r"[\A]", r"\x41"),
    ]
    samples = ["", "a", "b", "aa", "ab", "A", "aZ", "Aa", "a{,2}", "]", "a]", "1", " ", ".", "\\"]
    rng, refused = random.Random(1), 0
    for _ in range(3000):
        pattern = "".join(rng.choices(pieces, k=rng.randint(1, 3)))
        try:
            compile_regex(pattern)
        except ExpressionError:
            continue
        ecma, found = regress.Regex(pattern), pattern_difference(pattern)
        try:
            with warnings.catch_warnings(action="ignore"):
                python = re.compile(pattern)
        except re.error:
            refused += 1
            assert found == "pattern-refused", pattern
            continue
        assert found != "pattern-refused", pattern
        if found is None:
            assert all(bool(python.search(s)) == bool(ecma.find(s)) for s in samples), pattern
    assert refused > 100


@pytest.mark.parametrize("name", TESTS)
def test_a_difference_is_reported_with_its_rewrite(acts, name):
    difference = differences()[name]
    found = on_itk(acts, write("a.acts.yaml", document(TESTS[name])))
    assert (difference.rule.name, difference.message) in [(f["rule"], f["message"]) for f in found]
    assert difference.rewrite[:30] in acts("lint", "a.acts.yaml").stdout


def test_only_utf_8_loads(acts):
    text = document(GET + "expect_error: {}")
    assert not on_itk(acts, write("a.acts.yaml", text.encode("utf-8-sig")))
    [finding] = on_itk(acts, write("b.acts.yaml", text.encode("utf-16")))
    assert finding["message"] == differences()["encoding"].message


def test_json_that_is_indented_with_tabs_gets_one_finding(acts):
    text = json.dumps(yaml.safe_load(document(GET + "expect_error: {}")), indent="\t")
    assert [f["rule"] for f in on_itk(acts, write("a.acts.json", text))] == ["itk-cannot-load"]


def test_pyyaml_reads_our_corpus_as_we_do():
    for file in CORPUS.iterdir():
        if file.name.endswith(".yaml"):
            text = file.read_text("utf-8")
            assert yaml.load(text, yaml.CSafeLoader) == parse(text).data, file.name


def test_upstreams_corpus_has_only_two_checks_that_its_runner_never_makes(acts, shared):
    found = on_itk(acts, shared / "upstream" / "pr2468")
    assert [(finding["rule"], finding["test"]) for finding in found] == [
        ("itk-ignores", "PUSH-CFG-003"),
        ("itk-ignores", "PUSH-IDEM-001"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        *("k: a\u2028b", 'k: "a\u2028b"', "True: v", "0xFF: v", "!!str 1: v", 'k: "a #b"\t'),
        *("FALSE: v", "null  : v", "0xFF : v", "~: v", "1.: v", "untrue: v", "k : 0xFF"),
    ],
)
def test_rare_scalars_have_an_obstacle_exactly_if_pyyaml_differs(text):
    read = parse(text + "\n")
    try:
        is_alike = yaml.safe_load(read.text) == read.data
    except yaml.YAMLError:
        is_alike = False
    assert is_alike == (not list(find_obstacles(read)))
