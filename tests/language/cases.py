"""Load the cases of grammar/cases, and give our own outcome for one."""

import json
from pathlib import Path

from acts_tool.core.assertions.evaluate import evaluate, passes
from acts_tool.core.assertions.tree import bind
from acts_tool.core.expressions import ExpressionError, parse_path, parse_template, reach
from acts_tool.core.syntax.parse import decode
from acts_tool.core.values import MISSING, descendants
from acts_tool.language.lowering import lower
from acts_tool.language.model import read_file
from acts_tool.language.preconditions import unfit_binding, unmet_precondition
from acts_tool.language.scenario import Resolver
from acts_tool.resources import GRAMMAR

FILES = {
    path.relative_to(GRAMMAR / "cases").as_posix(): json.loads(path.read_bytes())
    for path in sorted((GRAMMAR / "cases").rglob("*.json"))
}


def of_kind(kind):
    return [case for cases in FILES.values() for case in cases if case["kind"] == kind]


def outcome(case):
    """Return `{"result": …}` or `{"error": …}`. Documents and errors go through the commands."""
    try:
        return {"result": KINDS[case["kind"]](case)}
    except ExpressionError as error:
        return {"error": "unresolved" if "needs itself" in str(error) else "syntax"}
    except UnresolvedError:
        return {"error": "unresolved"}


class UnresolvedError(Exception):
    pass


def resolver(case):
    def refuse(reference):
        raise UnresolvedError(reference)

    def given(reference):
        return case.get("variables", {}).get(str(reference)[2:-2], MISSING)

    return Resolver(case.get("document_variables", {}), given, refuse)


def lowered(operation, **keys):
    step = {"id": "reply", "operation": operation, **keys}
    scenario = lower({"steps": [step]}, {}, ("rest",), "1.0", None)
    if scenario.unparsed:
        raise ExpressionError(scenario.unparsed[0].message)
    return scenario.steps[0]


def judged(case, step, aspect, value):
    checks = [check for check in step.checks if check.subject.aspect == aspect]
    trees = [bind(check.tree, resolver(case).resolve) for check in checks]
    results = [evaluate(tree, value) is None for tree in trees]
    assert results == [passes(tree, value) for tree in trees]
    return all(results)


def on_body(case, **keys):
    return judged(case, lowered("get_task", **keys), "body", case.get("value", MISSING))


def on_stream(case):
    step = lowered("subscribe_to_task", expect_stream=case["expect_stream"])
    return judged(case, step, "events", case["events"])


def found(values):
    return [value for value in values if value is not MISSING]


def captured(case):
    [capture] = lowered("subscribe_to_task", capture={"name": case["path"]}).captures
    return found([capture.value_in(case["events"][0])])


def filled(case):
    for _, value in descendants(case["template"]):
        if isinstance(value, str):
            parse_template(value)
    return resolver(case).fill(case["template"])


def loaded(case):
    keys = ("preconditions", "min_spec_version", "max_spec_version")
    test = {"id": "A-B-001", "name": "N", "level": "may"} | {k: case[k] for k in keys if k in case}
    test["steps"] = [{"id": "a", "operation": "list_tasks"}]
    document = {"acts_version": "1.0", "spec_version": case.get("spec_version", "1.0")}
    document["suites"] = [{"id": "s", "name": "S", "tests": [test]}]
    [test] = read_file(Path("t.acts.json"), "t", decode(json.dumps(document).encode())).tests
    assert not test.diagnostics
    return test


def is_applicable(case):
    test, binding = loaded(case), case["binding"]
    return not (unfit_binding(test, binding) or unmet_precondition(test, case["card"], binding))


KINDS = {
    "assertion": lambda case: on_body(case, expect={"body": case["assertion"]}),
    "path": lambda case: found(reach(case["value"], parse_path(case["path"], wildcards=False))),
    "collection_path": lambda case: found(reach(case["value"], parse_path(case["path"]))),
    "template": filled,
    "until": lambda case: on_body(case, repeat={"until": case["until"]}),
    "collection": lambda case: on_body(
        case, assertions=[{"source": "{{reply.response}}", **case["check"]}]
    ),
    "stream": on_stream,
    "capture": captured,
    "preconditions": is_applicable,
    "version": lambda case: loaded(case).runs_at(case["run_version"]),
}
