"""A safe fix never changes what a working test means, and no fix adds a finding."""

import asyncio
import json
import os
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest

from acts_tool.core.source.disk import Disk
from acts_tool.language.load import load
from acts_tool.language.schema import is_valid
from acts_tool.live.run.reference import try_on_reference
from acts_tool.live.run.target import RunOptions
from tests.samples import all_findings, document, write

FAULTS = [None, "ignores-history-length", "omits-context-id", "wrong-error-type"]


def random_test(chance):
    """Return a test of two steps, with old or odd spellings in what it sends and checks."""

    def spelt(right, *odd):
        return chance.choice(odd) if chance.random() < 0.22 else right

    def wrapped(check):
        other = {"exists": True}
        return chance.choice([check, check, check, {"not": check}, {"any_of": [check, other]}])

    part = spelt({}, {"kind": "text"}) | {"text": "tck-complete-task"}
    message = {"messageId": "{{$uuid}}", "role": spelt("ROLE_USER", "user"), "parts": [part]}
    params = {"message": message} | spelt(
        {},
        {"contextId": "room"},
        {"taskId": "no-such-task"},
        {"configuration": {"blocking": False}},
        {"configuration": {"history_length": 0}},
    )
    state = {"status": {"state": spelt("TASK_STATE_COMPLETED", "completed")}}
    task = wrapped(state | spelt({}, {"context_id": {"type": "string"}}, {"kind": "task"}))
    send = {"id": "send", "operation": "send_message", "params": params}
    if chance.random() < 0.2:
        error = chance.choice([{}, *({"error_type": name} for name in ERRORS)])
        return [send | {"expect_error": error}]
    if chance.random() < 0.25:
        body = {"jsonrpc": "2.0", "id": 1, "method": spelt("SendMessage", "message/send")}
        headers = {"Content-Type": "application/json", "A2A-Version": "1.0"}
        raw = {"method": "POST", "path": "/", "headers": headers, "body": body | {"params": params}}
        reply = chance.choice([{"result": {"task": task}}] * 2 + [{"error": {"exists": True}}])
        return [{"id": "send", "raw": raw, "expect": {"body": reply}}]
    role = {"path": "history[*]", "match": {"role": spelt("ROLE_USER", "user", "agent")}}
    length = {spelt("historyLength", "history_length", "HistoryLength"): chance.choice([0, 1])}
    return [
        send | {"expect": {"body": {"task": task}}, "capture": {"id": "task.id"}},
        {
            "id": "get",
            "operation": "get_task",
            "params": {"id": "{{send.id}}"} | length,
            "assertions": [{"source": "{{get.response}}", chance.choice(["any", "none"]): role}],
        },
    ]


ERRORS = ["InvalidParamsError", "TaskNotFoundError"]


def file_with(steps):
    test = {"id": "CORE-A-501", "name": "N", "level": "may", "transport": ["jsonrpc"]}
    test |= {"requires_behaviors": ["tck-complete-task"], "steps": steps}
    suites = [{"id": "s", "name": "S", "tests": [test]}]
    return json.dumps({"acts_version": "1.0", "spec_version": "1.0", "suites": suites}, indent=2)


@cache
def result_as_written(text, fault):
    """Run the test without the loader's repairs, as a runner that has no linter would."""
    path = Path("a.acts.json").absolute()
    [test] = load(Disk({path: text.encode()}), [path]).tests
    assert is_valid(test.written, "test")
    test = replace(test, data=test.written, diagnostics=())
    return asyncio.run(try_on_reference(test, "jsonrpc", RunOptions(), fault=fault)).result


def test_a_test_that_passes_gets_the_same_results_after_a_safe_fix(acts):
    seen = Counter()
    for seed in range(int(os.environ.get("ACTS_TOOL_FIXES", "150"))):
        old = file_with(random_test(Random(seed)))
        path = write("a.acts.json", old)
        before = Counter((f["rule"], f["severity"]) for f in all_findings(acts))
        after = Counter((f["rule"], f["severity"]) for f in all_findings(acts, "--fix"))
        assert not after - before, seed
        if (new := path.read_text()) == old:
            seen["left alone"] += 1
        elif result_as_written(old, None) == "pass":
            seen["worked"] += 1
            for fault in FAULTS:
                assert result_as_written(new, fault) == result_as_written(old, fault), seed
        else:
            seen["repaired"] += result_as_written(new, None) == "pass"
    assert min(seen[kind] for kind in ("left alone", "worked", "repaired")) >= 3, seen


SEND = "operation: send_message\nparams: {message: {role: ROLE_USER, parts: [{text: hi}]}}\n"
GET = "operation: get_task\nparams: {id: '{{env.ID}}'}\n"
OLD_ROLE = "{message: {messageId: x, role: user, parts: [{text: hi}]}}"
HEADERS = "headers: {A2A-Version: '1.0'}"


def raw(binding, request, rest, gate=""):
    return f"transport: [{binding}]\n{gate}steps: [{{id: r, raw: {{{request}}}, {rest}}}]"


def rpc(method, rest, headers=HEADERS, gate=""):
    body = f"{{jsonrpc: '2.0', id: 1, method: {method}, params: {OLD_ROLE}}}"
    return raw("jsonrpc", f"method: POST, path: /, {headers}, body: {body}", rest, gate)


REST_SEND = f"method: POST, path: '/message:send', {HEADERS}, body: {OLD_ROLE}"
OLD_REPLY = "expect: {body: {result: {kind: task}}}"
SERVES_0_3 = "preconditions: {protocol_versions: ['0.3']}\n"
ON_PURPOSE = [
    rpc("SendMessage", "capture: {code: error.code}"),
    rpc("SendMessage", "capture: {id: id}"),
    rpc("SendStreamingMessage", "expect_stream: {events: [{error: {code: -32602}}]}"),
    rpc("message/send", OLD_REPLY, "headers: {}", SERVES_0_3),
    rpc("message/send", OLD_REPLY, "headers: {A2A-Version: '{{env.OLD}}'}", SERVES_0_3),
    raw("rest", REST_SEND, "capture: {code: error.code}"),
    raw("rest", REST_SEND, "expect: {body: {task: {absent: true}, message: {absent: true}}}"),
    raw("rest", f"method: GET, path: /v1/tasks/x, {HEADERS}", "expect: {status: {not: 200}}"),
    GET + "assertions: [{source: '{{step.response}}', path: context_id, match: {absent: true}}]",
    SEND.replace("text:", "kind: text, text:") + "description: As v0.3 wrote it",
    SEND.replace("ROLE_USER", "user") + "expect_error: {}",
    SEND.replace("ROLE_USER", "user") + "expect_error: {error_type: InvalidParamsError}",
    SEND.replace("ROLE_USER", "user, taskId: x") + "expect_error: {error_type: TaskNotFoundError}",
    SEND.replace("text: hi", "file: {uri: 'https://example.org/a'}") + "expect_error: {}",
    SEND.replace("text:", "kind: text, text:") + "expect_error: {error_type: InvalidParamsError}",
    SEND + "assertions: [{source: '{{step.response}}', none: {path: 'task.history[*]', "
    "match: {role: user}}}]",
    GET + "expect: {body: {status: {state: {one_of: [completed, TASK_STATE_COMPLETED]}}}}",
    GET + "expect: {body: {not: {context_id: {type: string}}}}",
    GET + "expect: {body: {any_of: [{context_id: {type: string}}, {id: {type: string}}]}}",
    GET + "repeat: {until: status.state != working}",
    GET + "expect_error: {error_type: {not: StreamingNotSupportedError}}",
    "operation: list_tasks\nparams: {page_size: -1}\nexpect_error: {}",
    "name: A legacy field is ignored\nsteps: [{id: a, operation: list_tasks, params: {cursor: x}}]",
    "name: Takes snake_case\nsteps: [{id: a, operation: list_tasks, params: {page_size: 1}}]",
]


@pytest.mark.parametrize("fragment", ON_PURPOSE)
def test_an_oddity_that_may_be_the_subject_gets_no_fix_and_no_error(acts, fragment):
    path = write("a.acts.yaml", document(fragment))
    assert [f for f in all_findings(acts, "--fix") if f["severity"] == "error"] == []
    assert path.read_text() == document(fragment)


def test_a_fix_that_changes_a_working_request_is_safe_only_in_the_first_draft(acts):
    works = document(SEND.replace("{message", "{contextId: room, message"))
    path = write("a.acts.yaml", works)
    write("suite.acts.yaml", 'acts_version: "1.0"\nspec_version: "1.0"\ninclude: [a.acts.yaml, b]')
    other = write("b", document("id: CORE-GET-501\nsteps: [{id: a, operation: list_tasks}]"))
    [found] = [f for f in all_findings(acts, "--fix") if f["rule"] == "old-field"]
    assert (found["fix"], path.read_text()) == ("unsafe", works)
    write("b", other.read_text().replace("list_tasks", "list_push_notification_configs"))
    assert "old-field" not in [f["rule"] for f in all_findings(acts, "--fix")]


@pytest.mark.parametrize(
    ("task", "comment", "safety"),
    [
        ("{history: {items: {message_id: {type: string}}}}", "", "unsafe"),
        ("{history: {items: {role: user}}}", "", "unsafe"),
        ("{history: {count_gte: 1, items: {role: user}}}", "", "safe"),
        ("{cost: 1}", "  # acts: ignore[unknown-field] our agent adds it", "unsafe"),
        ("{cost: 1}", "  # acts: ignore[any-error] another rule", "safe"),
    ],
)
def test_an_error_that_a_test_may_survive_makes_no_fix_safe(acts, task, comment, safety):
    step = SEND.replace("{message", "{contextId: room, message")
    write("a.acts.yaml", document(f"{step}expect: {{body: {{task: {task}}}}}{comment}"))
    assert {f["fix"] for f in all_findings(acts) if f["rule"].startswith("old-")} == {safety}


def test_only_the_fix_that_would_add_a_finding_is_left_out(acts):
    def listing(number, params):
        step = f"{{id: a, operation: list_tasks, params: {{{params}}}}}"
        return document(f"id: CORE-LIST-50{number}\nsteps: [{step}]")

    tests = [listing(1, "page_size: 1"), listing(2, "pageSize: 1"), listing(3, "page_size: 3")]
    text = tests[0] + "".join(test.partition("tests:\n")[2] for test in tests[1:])
    path = write("a.acts.yaml", text)
    assert acts("lint", "--fix").stderr.count("not made") == 1
    assert path.read_text().count("page_size") == 1 and "page_size: 1" in path.read_text()


def test_the_shared_inputs_are_not_spoilt(acts, shared):
    for source in [*(shared / "inputs/fix").iterdir(), *(shared / "inputs/correct").iterdir()]:
        path = write("a.acts.yaml", source.read_text())
        assert acts("lint", "--fix").exit_code == 0, source.name
        assert path.read_text() == source.read_text()
        was_strict = acts("lint", "--strict").exit_code
        acts("fmt")
        acts("lint", "--fix", "--unsafe-fixes")
        assert acts("lint", "--strict").exit_code <= was_strict, source.name
        assert acts("fmt", "--check").exit_code == 0, source.name


def test_a_respelt_field_is_checked_as_meant_so_its_fix_reveals_nothing(acts):
    step = "operation: get_task\nparams: {id: '{{env.ID}}', history_length: 0}\n"
    check = "expect: {body: {history: {count_gte: 1, items: {message_id: {type: string}}}}}"
    write("a.acts.yaml", document(step + check))
    before = [f["rule"] for f in all_findings(acts)]
    after = [f["rule"] for f in all_findings(acts, "--fix")]
    assert before.count("unknown-field") == 2
    assert after == [rule for rule in before if rule != "unknown-field"]
    assert set(after) - {"uncited-must"}


def test_the_summary_counts_only_the_fixes_that_would_be_made(acts):
    step = "steps: [{id: a, operation: list_tasks, params: {page_size: 1}}]"
    twin = document("id: CORE-LIST-502\n" + step.replace("page_size", "pageSize"))
    write("a.acts.yaml", document(step))
    assert "`--fix` fixes 1." in acts("lint").output
    write("a.acts.yaml", document(step) + twin.partition("tests:\n")[2])
    assert "`--fix` fixes" not in acts("lint").output
    assert "Made 0 changes" in acts("lint", "--fix").stderr


@pytest.mark.parametrize("codec", ["utf-16-be", "utf-16-le", "utf-32-be"])
def test_a_fix_keeps_the_byte_order(acts, codec):
    text = "\ufeff" + document("operation: list_tasks\nparams: {page_size: 1}")
    path = write("a.acts.yaml", text.encode(codec))
    acts("lint", "--fix")
    assert path.read_bytes() == text.replace("page_size", "pageSize").encode(codec)


def test_the_count_of_many_fixes_is_a_bound(acts):
    step = "  - {id: s%d, operation: list_tasks, params: {page_size: 1}}\n"
    write("a.acts.yaml", document("steps:\n" + "".join(step % n for n in range(101))))
    assert "`--fix` fixes up to 101." in acts("lint").output
