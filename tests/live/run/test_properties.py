"""`run` agrees with `lint` and `show`, on seeded edits of our own tests."""

import json
import re
from copy import deepcopy
from random import Random

import pytest

from acts_tool.core.source.disk import Disk
from acts_tool.core.values import descendants, lookup
from acts_tool.language.load import load
from acts_tool.resources import CORPUS
from tests.samples import findings

VARIABLES = {"plain": "a b/c?", "nested": "<{{plain}}>", "fresh": "{{$uuid}}", "old": "0.3"}
FROM_THE_RUNNER = re.compile(r"baseUrl|webhookUrl|insufficientAuthToken|otherUserTaskId")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\{\{\$uuid\}\}")


@pytest.fixture(scope="module")
def originals():
    """Without those that name an outside address, which an edit might have the agent call."""
    tests = [test.data for test in load(Disk(), [CORPUS]).tests]
    return [test for test in tests if "://" not in json.dumps(test["steps"])]


def references(test):
    names = [
        f"{s['id']}.{name}" for s in test["steps"] for name in ("response", *s.get("capture", ()))
    ]
    return [f"{{{{{name}}}}}" for name in (*names, *VARIABLES, "nowhere", "webhookUrl")]


def replace_a_value(random, step, values):
    places = [
        at for at, value in descendants(step) if at[1:] and not isinstance(value, dict | list)
    ]
    if places:
        *parent, key = random.choice(places)
        lookup(step, parent)[key] = random.choice(values)


def edit(random, test):
    steps = test["steps"]
    step, reference = random.choice(steps), random.choice(references(test))
    match random.randrange(8):
        case 0 if steps[1:]:
            steps.remove(step)
        case 1:
            random.shuffle(steps)
        case 2:
            step["background"] = True
            test["runner_requirements"] = [
                *test.get("runner_requirements", ()),
                "concurrent_requests",
            ]
        case 3:
            step.pop(random.choice([key for key in step if key != "id"] or ["none"]), None)
        case 4:
            source = random.choice([reference, reference.strip("{}")])
            random.choice([step, test])["assertions"] = [
                {"source": source, "match": {"exists": True}}
            ]
        case 5 if "operation" in step:
            step["repeat"] = {"until": f'id == "{reference}"', "max_attempts": 1}
        case _:
            replace_a_value(random, step, [reference, f"x{reference}", "é\n"])


def write(path, tests):
    for number, test in enumerate(tests):
        test["id"] = f"CORE-EDIT-{number:03}"
        for at, _ in list(descendants(test)):  # an edit may leave a step waiting in vain
            if at[-1:] in (("timeout_ms",), ("max_attempts",)):
                lookup(test, at[:-1])[at[-1]] = 500 if at[-1] == "timeout_ms" else 1
    suites = [{"id": "edits", "name": "Edits", "tests": tests}]
    document = {"acts_version": "1.0", "spec_version": "1.0", "variables": VARIABLES}
    path.write_text(json.dumps({**document, "suites": suites}, indent=1))
    return path


def lint_clean(acts, path, tests):
    faulty = {f["test"] for f in findings(acts, write(path, tests)) if f["severity"] == "error"}
    return [test for test in tests if test["id"] not in faulty]


def results(acts, path, *options):
    report = json.loads(acts("run", path, "--format", "json", *options).stdout)
    reports = report.get("reports", [report])
    return [test for each in reports for suite in each["suites"] for test in suite["tests"]]


@pytest.mark.parametrize(("seed", "binding"), [(1, "jsonrpc"), (3, "grpc")])
def test_a_test_that_lints_clean_does_not_err(acts, originals, tmp_path, seed, binding):
    random, path = Random(seed), tmp_path / "edits.acts.json"
    tests = [deepcopy(random.choice(originals)) for _ in range(100)]
    for test in tests:
        for _ in range(random.randint(1, 2)):
            edit(random, test)
    clean = lint_clean(acts, path, tests)
    ran = results(acts, write(path, clean), "--transport", binding, "--timeout", 1, "-j", 64)
    errors = [test["failure"]["message"] for test in ran if test["result"] == "error"]
    assert len(ran) > 10
    # An edit may wait for a task that never ends, and a busy machine may miss the short timeout.
    assert [error for error in errors if " within 1 s" not in error] == []


@pytest.mark.parametrize(("binding", "base"), [("jsonrpc", "/rpc"), ("rest", "/rest")])
def test_the_request_shown_is_the_request_sent(acts, mock, originals, tmp_path, binding, base):
    random, path, tests = Random(4), tmp_path / "edits.acts.json", []
    steps = [
        step
        for test in originals
        if binding in test.get("transport", [binding])
        for step in test["steps"]
        if "raw" in step or step.get("operation", "get_agent_card") != "get_agent_card"
    ]
    for original in random.sample(steps, 36):
        step = {k: original[k] for k in ("id", "operation", "params", "raw") if k in original}
        step = json.loads(re.sub(r"\{\{\w+\.\w+\}\}", "t-1", json.dumps(step)))
        replace_a_value(random, step, ["{{plain}}", "{{nested}}", "{{fresh}}", "é&=", "", None, 0])
        if "raw" in step and not str(step["raw"]["path"]).startswith("/"):
            continue  # it is shown as written, and HTTP needs it escaped
        if "operation" in step and random.random() < 0.3:
            step["a2a_version"] = random.choice(["0.3", "1.99"])
        tests.append({"name": "Edit", "level": "may", "transport": [binding], "steps": [step]})
    tests = [test for test in tests if not FROM_THE_RUNNER.search(json.dumps(test))]
    clean, agent = lint_clean(acts, path, tests), mock()
    results(acts, write(path, clean), "--url", agent.url, "--transport", binding, "-j", 1)
    assert len(agent.requests) == len(clean) > 10
    for test, sent in zip(clean, agent.requests, strict=True):
        [entry] = json.loads(acts("show", test["id"], path, "--format", "json").stdout)["tests"]
        [wire] = [r["wire"] for r in entry["steps"][0]["requests"] if r["binding"] == binding]
        head, _, body = UUID.sub("ID", wire).partition("\n\n")
        line, *headers = head.splitlines()
        assert line == UUID.sub("ID", f"{sent.command} {sent.path.removeprefix(base) or '/'}")
        for name, _, value in (header.partition(":") for header in headers):
            assert UUID.sub("ID", sent.headers[name]).encode("latin-1") == value.strip().encode()
        content = UUID.sub("ID", sent.body.decode())
        assert body == content or json.loads(body) == json.loads(content)
