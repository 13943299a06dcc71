"""Each case is a test with a gap, what fills the gap on each side, and the verdict."""

import pytest

OPPOSITE = {"stricter": "weaker", "weaker": "stricter"}

SEND = "{id: send, operation: send_message, capture: {taskId: task.id}}"
GET = "steps: [{id: get, operation: get_task, params: {id: t}, %s}]"
STATUS = GET % "expect: {status: %s}"
BODY = GET % "expect: {body: %s}"
POLL = GET % "repeat: {until: status.state == TASK_STATE_COMPLETED, %s}"
STREAM = "steps: [{id: s, operation: subscribe_to_task, expect_stream: {%s}}]"
HOOK = "steps: [" + SEND + ", {id: h, expect_webhook: {task_id: '{{send.taskId}}', %s}}]"
RAW = "transport: [rest]\nsteps: [{id: r, raw: {method: GET, path: /tasks/t, %s}}]"
RAW_REPLY = "transport: [rest]\nsteps: [{id: r, raw: {method: GET, path: /tasks/t}, %s}]"
LIVE = "steps: [{id: l, live: {open: {unrecognized: true}, uplink: [{unrecognized: true, %s}]}}]"
CLIENT = "steps: [{id: c, client_response: {operation: get_task, wire_payload: %s]"
AFTER = "steps: [" + SEND + ", %s]"
ECHO = AFTER % "{id: get, operation: get_task, expect: {body: {%s}}}"
HEAD = "%s\n" + GET % ""
GATE = HEAD % "preconditions: {%s}"
ON_GET = "{source: '{{get.response}}', %s}"

CASES = [
    (STATUS, "200", "{gte: 200, lt: 300}", "weaker"),
    (STATUS, "{gte: 200, lte: 299}", "{gt: 199, lt: 300}", "equivalent"),
    (STATUS, "{one_of: [401, 403]}", "401", "stricter"),
    (STATUS, "{one_of: [401, 403]}", "{any_of: [403, 401]}", "equivalent"),
    (STATUS, "200", "201", "mixed"),
    (HEAD, "", "preconditions: {description: Any agent}", "prose"),
    (GET % "expect: {body: {id: t}, %s}", "", "status: 200", "stricter"),
    (GET, "", "expect: {status: 404}", "mixed"),
    (GET, "", "expect: {status: {one_of: [200, 404]}}", "mixed"),
    (BODY, "{id: {exists: true}}", "{id: {type: string}}", "stricter"),
    (BODY, "{id: {exists: false}}", "{id: {absent: true}}", "equivalent"),
    (BODY, "{id: a, x: 1}", "{x: 1, id: 'a'}", None),
    (BODY, "{x: 1}", "{x: 1.0}", "equivalent"),
    (RAW, "body: {a: 1}", "body: {a: 1.0}", "different"),
    (BODY, "{x: 1}", "{x: true}", "mixed"),
    (BODY, "{a: 1, b: 2}", "{all_of: [{b: 2}, {a: 1}]}", "equivalent"),
    (BODY, "{a: {one_of: [1, 2]}}", "{any_of: [{a: 2}, {a: 1}]}", "equivalent"),
    (BODY, "{any_of: [{a: 1}, {b: 1}]}", "{a: 1}", "stricter"),
    (BODY, "{not: {a: {one_of: [1, 2]}}}", "{not: {a: 1}}", "weaker"),
    (BODY, "{a: {b: 1}}", "{a: {type: object, b: 1}}", "equivalent"),
    (BODY, "{a: {items: {b: 1}}}", "{a: {items: {}}}", "weaker"),
    (BODY, "{history: {items: {}}}", "{}", "weaker"),
    (BODY, "{a: {count: 1, items: {b: 1}}}", "{a: {count: 1, items: [{b: 1}]}}", "equivalent"),
    (BODY, "{a: {matches: '^ab'}}", "{a: {matches: '^abc$'}}", "stricter"),
    (BODY, "{a: {matches: '^ab'}}", "{a: {matches: '^ab?'}}", "unknown"),
    (BODY, "{a: {matches: '^ab'}}", "{a: {matches: '^ab|c'}}", "unknown"),
    (BODY, "{a: {matches: '[0-9]'}}", "{a: {matches: '\\d'}}", "unknown"),
    (BODY, "{a: {matches: '(a+)+'}, b: 1}", "{a: {matches: '(a+)+'}}", "weaker"),
    (GET, "expect: {headers: {ETag: x}}", "expect: {headers: {etag: x}}", "equivalent"),
    (GET, "", "expect: {headers: {etag: x}}", "mixed"),
    ("transport: [rest]\n" + GET, "", "expect: {headers: {etag: x}}", "stricter"),
    (GET, "", "expect: {headers: {}}", "weaker"),
    (GET, "", "expect_error: {}", "mixed"),
    (GET, "expect_error: {}", "expect_error: {error_type: TaskNotFoundError}", "stricter"),
    (GET, "expect_error: {message: {contains: x}}", "expect_error: {}", "weaker"),
    (GET, "expect_error: {details: {count: 1}}", "expect_error: {details: {count: 2}}", "mixed"),
    (RAW_REPLY, "", "expect_error: {}", "stricter"),
    (RAW_REPLY, "expect: {body: {error: {code: 404}}}", "expect_error: {}", "unknown"),
    (
        RAW_REPLY.replace("/t}", "/t:subscribe, headers: {A2A-Version: '1.0'}}").replace(
            "/tasks/t:subscribe", "'/tasks/t:subscribe'"
        ),
        "",
        "expect_stream: {}",
        "stricter",
    ),
    (
        RAW_REPLY,
        "expect: {body: {a: {absent: true}}}",
        "assertions: [{source: '{{r.response}}', match: {a: {absent: true}}}]",
        "weaker",
    ),
    (
        "transport: [rest]\nsteps: [{id: r, raw: {method: POST, path: '/message:stream'}, %s}]",
        "expect: {body: {task: {id: a}}}",
        "assertions: [{source: '{{r.response}}', match: {task: {id: a}}}]",
        "stricter",
    ),
    # Requests
    (RAW, "headers: {Accept: x}", "headers: {accept: x}", "equivalent"),
    (RAW, "headers: {Accept: x, Via: y}", "headers: {Via: y, Accept: x}", None),
    (RAW, "headers: {Accept: x, accept: y}", "headers: {accept: y, Accept: x}", "different"),
    (RAW, "body: {taskId: a, task_id: b}", "body: {task_id: b, taskId: a}", "different"),
    (
        RAW,
        "headers: {A2A-Version: '1.0'}",
        "headers: {A2A-Version: '{{specVersion}}'}",
        "equivalent",
    ),
    (
        RAW,
        "headers: {A2A-Version: '0.3'}",
        "headers: {A2A-Version: '{{specVersion}}'}",
        "different",
    ),
    (RAW, "body: {a: 1}", "body: {a: true}", "different"),
    (RAW, "body: null", "", "different"),
    (RAW, "body: {description: a}", "body: {description: b}", "different"),
    (RAW, "body_raw: a", "body_raw: b", "different"),
    (GET, "", "delay_ms: 5", "different"),
    (GET, "", "background: true", "different"),
    (GET, "", "a2a_version: '0.3'", "different"),
    (GET, "", "delay_ms: 0, background: false, a2a_version: '1.0'", "equivalent"),
    (CLIENT, "{id: 1}}, expect_parsed: {}}", "{id: 2}}, expect_parsed: {}}", "different"),
    (CLIENT, "{}}, expect_parsed: {id: a}}", "{}}, expect_parsed: {}}", "weaker"),
    (LIVE, "", "after_event: {task: {}}", "different"),
    (LIVE, "", "expect_ack: {ok: true}", "stricter"),
    (LIVE, "id: a", "id: b, description: c", "prose"),
    # Time
    (GET, "", "max_duration_ms: 5", "stricter"),
    (GET, "max_duration_ms: 5", "max_duration_ms: 9", "weaker"),
    (GET, "min_duration_ms: 5", "min_duration_ms: 9", "stricter"),
    (GET % "expect: {body: {id: t}}, %s", "", "repeat: {until: id == t}", "different"),
    (POLL, "", "max_attempts: 10, delay_ms: 1000, backoff: none", "equivalent"),
    (POLL, "", "max_attempts: 20", "weaker"),
    (GET % "repeat: {until: id == t, %s}", "", "delay_ms: 5", "unknown"),
    (GET % "repeat: {until: '%s'}", "id == a", "id in [a, b]", "weaker"),
    (GET % "repeat: {until: '%s'}", "id in [b, a]", "id in [a, b]", "equivalent"),
    (GET % "repeat: {until: '%s'}, expect: {body: {id: a}}", "id == a", "id in [a, b]", "unknown"),
    (GET % "repeat: {until: '%s'}", "id > 1", "id > 2", "unknown"),
    (GET % "repeat: {until: id == a}, %s", "", "expect: {body: {id: a}}", "equivalent"),
    # Streams and webhooks
    (STREAM, "min_count: 1", "min_count: 2", "stricter"),
    (STREAM, "max_count: 1", "max_count: 2", "weaker"),
    (STREAM, "timeout_ms: 5", "timeout_ms: 9", "weaker"),
    (STREAM, "", "timeout_ms: 9", "unknown"),
    (STREAM, "stays_open_ms: 5", "stays_open_ms: 9", "stricter"),
    (STREAM, "", "stays_open_ms: 9", "mixed"),
    (STREAM, "", "ordering: monotonic_state", "stricter"),
    (STREAM % "ordering: %s_generation", "monotonic", "contiguous", "stricter"),
    (STREAM % "final_event: {status: {state: a}}, %s", "", "ordering: monotonic_state", "stricter"),
    (STREAM, "final_event: {id: a}", "final_event: {status_update: {id: a}}", "stricter"),
    (STREAM, "ordering: monotonic_state", "ordering: [monotonic_state]", "equivalent"),
    (STREAM, "events: [{task: {id: a}}]", "events: [{task: {id: a}, index: 1}]", "mixed"),
    (STREAM, "events: [{id: a}]", "events: [{id: a, match: any_position}]", "weaker"),
    (STREAM, "events: [{id: a}]", "events: [{id: a, description: b}]", "prose"),
    (STREAM, "events: [{id: a}]", "events: [{task: {id: a}}]", "stricter"),
    (STREAM, "final_event: {id: a}", "each_event: {id: a}", "stricter"),
    (STREAM, "final_event: {id: a}", "min_count: 1, final_event: {id: a}", "equivalent"),
    (
        STREAM,
        "each_event: {status_update: {a: 1}}",
        "each_event: {statusUpdate: {a: 1}}",
        "equivalent",
    ),
    (STREAM, "min_count: 1", "streams: [{min_count: 1}]", "equivalent"),
    (STREAM, "streams: [{}]", "streams: [{}, {}]", "different"),
    (STREAM, "streams: [{disconnect_after: 1}]", "streams: [{disconnect_after: 2}]", "different"),
    (STREAM, "streams: [{}, {min_count: 2}]", "streams: [{min_count: 2}, {}]", "equivalent"),
    (STREAM, "streams: [{}, {min_count: 2}]", "streams: [{}, {min_count: 1}]", "weaker"),
    (STREAM, "streams: [{stays_open_ms: 5}]", "streams: [{stays_open_ms: 1}]", "weaker"),
    (HOOK, "", "min_count: 1, timeout_ms: 10000", "equivalent"),
    (HOOK, "", "min_count: 0", "weaker"),
    (HOOK, "", "timeout_ms: 5", "stricter"),
    (HOOK, "", "token: a", "stricter"),
    (HOOK % "final_event: {id: a}, %s", "", "min_count: 2", "unknown"),
    (HOOK, "token: a", "token: b", "mixed"),
    (HOOK, "headers: {a: b}", "", "weaker"),
    (HOOK, "final_event: {id: a}", "", "weaker"),
    (AFTER % "{id: h, expect_webhook: {task_id: %s}}", "a", "b", "unknown"),
    # Steps, captures and named assertions
    (AFTER, "", "{id: get, operation: get_task}", "different"),
    (AFTER, "", "{id: h, expect_webhook: {task_id: a}}", "mixed"),
    (AFTER, "{id: a, operation: get_task}", "{id: b, operation: get_task}", "equivalent"),
    (
        "steps: [%s]",
        "{id: a, operation: get_task}, {id: b, operation: cancel_task}",
        "{id: b, operation: cancel_task}, {id: a, operation: get_task}",
        "different",
    ),
    (GET, "", "capture: {a: contextId}", "stricter"),
    (GET % "expect: {body: {id: a}}, %s", "", "capture: {a: id}", "equivalent"),
    (ECHO, "id: '{{send.taskId}}'", "id: {type: string}", "unknown"),
    (
        ECHO.replace("capture:", "expect: {body: {task: {id: {type: string}}}}, capture:"),
        "id: '{{send.taskId}}'",
        "id: {type: string}",
        "weaker",
    ),
    (STREAM % "each_event: {task: {exists: true}, %s}", "message: {absent: true}", "", "weaker"),
    (GET % "repeat: {until: '%s'}", "id != a", "id == b", "unknown"),
    (ECHO, "id: '{{send.taskId}}'", "id: '{{ send.taskId }}'", None),
    (ECHO, "id: '{{send.taskId}}'", "id: a", "unknown"),
    (ECHO, "id: '{{send.taskId}}'", "id: '{{send.nothing}}'", "unknown"),
    (
        "steps: [{id: a, operation: send_message, capture: {%s}}'}}]",
        "x: task.id}}, {id: b, operation: get_task, params: {id: '{{a.x",
        "y: task.id}}, {id: b, operation: get_task, params: {id: '{{a.y",
        None,
    ),
    (
        "steps: [{id: a, operation: send_message, capture: {%s}},"
        " {id: b, operation: get_task, params: {id: '{{a.x}}'}}]",
        "x: task.id, y: task.contextId",
        "y: task.id, x: task.contextId",
        "different",
    ),
    (
        GET,
        "expect: {body: {id: a}}",
        f"assertions: [{ON_GET % 'path: id, match: a'}]",
        "equivalent",
    ),
    (HEAD, "", f"assertions: [{ON_GET % 'path: id, match: a'}]", "stricter"),
    (HEAD % f"assertions: [{ON_GET}]", "path: 'a..', match: 1", "path: 'a..', match: 2", "unknown"),
    (
        HEAD % f"assertions: [{ON_GET}]",
        "any: {path: 'a[*]', match: 1}",
        "all: {path: 'a[*]', match: 1}",
        "stricter",
    ),
    (
        HEAD % f"assertions: [{ON_GET}]",
        "none: {path: 'a[*]', match: 1}",
        "none: {path: 'a[*]', match: {type: number}}",
        "stricter",
    ),
    (
        "steps: [%s]",
        SEND + ", {id: x, assertion: {source: '{{send.response}}', any: {path: a, match: 1}}}",
        "{id: x, assertion: {source: '{{send.response}}', any: {path: a, match: 1}}}, " + SEND,
        "unknown",
    ),
    # Level and applicability
    (HEAD, "level: should", "level: must", "stricter"),
    (HEAD, "", "transport: [rest]", "weaker"),
    (HEAD, "transport: [grpc]", "transport: [rest]", "mixed"),
    (HEAD, "", "min_spec_version: '1.1'", "weaker"),
    (HEAD, "max_spec_version: '1.9'", "max_spec_version: '1.10'", "stricter"),
    (HEAD, "", "runner_requirements: [header_inspection]", "weaker"),
    (HEAD, "", "requires_behaviors: [tck-cancel]", "mixed"),
    (GATE, "", "capabilities: {streaming: false}", "weaker"),
    (GATE, "capabilities: {streaming: true}", "capabilities: {streaming: false}", "mixed"),
    (GATE, "capabilities: {extensions: true}", "capabilities: {extensions: [a]}", "unknown"),
    (GATE, "authentication: true", "", "stricter"),
    (GATE, "skills: [{id: a}]", "skills: [{id: a}, {id: b}]", "weaker"),
    (GATE, "extensions: [a]", "extensions: [b]", "mixed"),
    (GATE, "protocol_versions: ['1.0']", "", "stricter"),
    (GATE, "description: a", "description: b", "prose"),
    (HEAD, "name: a\ntags: [a]", "name: b\norigin: c\nspec_ref: d", "prose"),
    (HEAD, "tags: [a, b]", "tags: [b, a]", None),
    # Old forms, slips and what the loader drops
    (GET, "expect: {error: {x: 1}}", "expect: {error: {x: 2}}", "unknown"),
    (GET, "expect: {status: 200}", "expcet: {status: 200}", "unknown"),
    (GET, "wobble: 1", "wobble: 2", "unknown"),
    (GET, "wobble: 1", "", "unknown"),
    (GET % "wobble: 1, expect: {status: %s}", "200", "{lt: 300}", "weaker"),
    (HEAD, "level: high", "level: low", "unknown"),
    (HEAD, "transport: [smoke, rest]", "transport: [smoke, grpc]", "unknown"),
    (GATE, "capabilities: {teleport: true}", "", "unknown"),
    (AFTER, "one", "two", "unknown"),
    (AFTER, "{id: x, params: {a: 1}}", "{id: x, params: {a: 2}}", "unknown"),
]


@pytest.mark.parametrize(("frame", "old", "new", "verdict"), CASES)
def test_verdict_in_both_directions(diff, document, frame, old, new, verdict):
    before, after = document(frame % old), document(frame % new)
    for sides, due in (
        ((before, after), verdict),
        ((after, before), OPPOSITE.get(verdict, verdict)),
    ):
        counts = diff(*sides)["summary"]["counts"]
        assert [name for name, row in counts.items() if row["total"]] == [due or "unchanged"]


ASSERTION_STEP = (
    "{id: x, assertion: {source: '{{send.response}}',"
    " any: {path: 'task.history[*]', match: {role: ROLE_USER}}}}"
)


@pytest.mark.parametrize(
    ("frame", "old", "new", "verdict", "reverse"),
    [
        # The official runner skips or loosens the second of each of these.
        (AFTER, "", ASSERTION_STEP, "mixed", "weaker"),
        (HEAD, "transport: [rest]", "preconditions: {transport: [rest]}", "weaker", "equivalent"),
        (GET, "", "expect: {status: 200}", "mixed", "weaker"),
        (GET, "", "max_duration_ms: 600000", "mixed", "weaker"),
        # Quicker polling may see a state that a faulty agent does not keep.
        (POLL, "", "delay_ms: 5", "unknown", "weaker"),
        (POLL, "backoff: linear", "", "unknown", "weaker"),
        (HEAD % "tags: [runner-special]\ndescription: %s", "TLS 1.3", "TLS", "unknown", "unknown"),
        # No runner loads the first, so it has no failure to lose.
        (
            GET % "expect_error: {%s}",
            "code: -32001",
            "error_type: TaskNotFoundError",
            "equivalent",
            "weaker",
        ),
    ],
)
def test_what_runners_make_of_a_test_counts(verdicts, document, frame, old, new, verdict, reverse):
    sides = document(frame % old), document(frame % new)
    assert (*verdicts(*sides).values(), *verdicts(*sides[::-1]).values()) == (verdict, reverse)


def test_a_change_has_its_step_path_values_and_example(diff, document):
    [test] = diff(document(STATUS % 200), document(STATUS % "{gte: 200, lt: 300}"))["tests"]
    assert test["changes"] == [
        {
            "effect": "weaker",
            "kind": "check",
            "step": "get",
            "path": "status",
            "old": "200",
            "new": "{gte: 200, lt: 300}",
            "note": "",
            "examples": ["status 204 failed, now passes"],
        }
    ]


def test_an_old_form_says_that_it_was_migrated(diff, document):
    old, new = (
        document(GET % f"expect_error: {{{key}: {{count: 1}}}}") for key in ("data", "details")
    )
    [test] = diff(old, new)["tests"]
    assert [change["note"] for change in test["changes"]] == ["migrated"]


def lines(diff, document, frame, old, new):
    [test] = diff(document(frame % old), document(frame % new))["tests"]
    return [
        tuple(each[key] for key in ("effect", "path", "old", "new")) for each in test["changes"]
    ]


def test_a_changed_capture_shows_its_paths(diff, document):
    frame = (
        "steps: [{id: start, operation: send_message, capture: {taskId: %s}},"
        " {id: get, operation: get_task, params: {id: '{{start.taskId}}'}}]"
    )
    assert lines(diff, document, frame, "task.id", "task.contextId") == [
        ("different", "params.id", "task.id of start", "task.contextId of start"),
        ("mixed", "capture.taskId", "task.id", "task.contextId"),
    ]


ANY_X, ALL_X = (f"{name}: {{path: 'a[*].x', match: 1}}" for name in ("any", "all"))


@pytest.mark.parametrize(
    ("frame", "old", "new", "expected"),
    [
        (
            HEAD % f"assertions: [{ON_GET}]",
            ANY_X,
            ALL_X,
            [("stricter", "body.a", *("{" + x.replace("'", "") + "}" for x in (ANY_X, ALL_X)))],
        ),
        (
            BODY,
            "{any_of: [{a: 1}, {b: 1}]}",
            "{a: 1}",
            [("stricter", "body", "{any_of: [{a: 1}, {b: 1}]}", "{a: 1}")],
        ),
        (
            STATUS,
            "{any_of: [200, 204]}",
            "{one_of: [200]}",
            [("stricter", "status", "{any_of: [200, 204]}", "200")],
        ),
        (BODY, "{id: {type: 'null'}}", "{}", [("weaker", "body.id", '{type: "null"}', None)]),
        (BODY, "{not: [1]}", "{not: [2]}", [("mixed", "body", "{not: [1]}", "{not: [2]}")]),
        (STREAM, "min_count: 1", "min_count: 2", [("stricter", "min_count", "1", "2")]),
        (STREAM, "", "final_event: {id: 1}", [("stricter", "events[-1].id", None, "1")]),
        (
            STREAM,
            "final_event: {id: 1}",
            "each_event: {id: 1}",
            [("stricter", "events[-1].id", "1", None), ("stricter", "events[*].id", None, "1")],
        ),
        (GET, "", "expect_error: {}", [("mixed", "expect_error", None, "an error")]),
    ],
)
def test_only_what_the_author_wrote_is_shown(diff, document, frame, old, new, expected):
    assert lines(diff, document, frame, old, new) == expected


@pytest.mark.parametrize(
    ("frame", "old", "new", "examples"),
    [
        (
            GET % "capture: {it: %s}",
            "status.state",
            "status.timestamp",
            [
                "a missing body.status.timestamp passed, now fails",
                "a missing body.status.state failed, now passes",
            ],
        ),
        (BODY, "{a: {gte: 1}}", "{a: {gte: 2}}", ["body.a 1 passed, now fails"]),
    ],
)
def test_an_example_is_where_it_fails(diff, document, frame, old, new, examples):
    [test] = diff(document(frame % old), document(frame % new))["tests"]
    assert [change["examples"] for change in test["changes"]] == [examples]


def test_many_changes_name_each_field_once(diff, document):
    sides = (", ".join(f"f{n}: {{gt: {low}, lt: 9}}" for n in range(51)) for low in (0, 1))
    [test] = diff(*(document(BODY % f"{{{side}}}") for side in sides))["tests"]
    [change] = test["changes"]
    assert change["new"].startswith("{f0: {gt: 1, lt: 9}, f1: ")
    assert change["examples"] == ["body.f0 1 passed, now fails"]


def test_many_bounds_and_branches_are_decided(diff, document):
    bounds = (", ".join(f"f{n}: {{gt: {n + more}}}" for n in range(200)) for more in (0, 1))
    assert [line[0] for line in lines(diff, document, BODY % "{%s}", *bounds)] == ["stricter"]
    branches = (", ".join(f"{{a: {n}, b: x{n}}}" for n in range(count)) for count in (200, 201))
    assert lines(diff, document, BODY % "{any_of: [%s]}", *branches)[0][0] == "weaker"


def test_a_file_for_an_older_version_no_longer_runs(verdicts, document):
    old = document(GET % "")
    as_of = {v: old.replace('spec_version: "1.0"', f'spec_version: "{v}"') for v in ("0.3", "1.1")}
    assert verdicts(old, as_of["0.3"]) == {"CORE-GET-001": "weaker"}
    assert verdicts(old, as_of["1.1"]) == {}


def test_a_test_of_1_1_is_typed_by_that_version(diff, document):
    frame = (
        "min_spec_version: '1.1'\nsteps: [{id: get, operation: get_task, params: {id: t},"
        " expect: {body: {%s: {gte: 1}}}}]"
    )
    sides = (
        document(frame % name).replace('"1.0"\n\n', '"1.1"\n\n')
        for name in ("generation", "generaton")
    )
    assert [each["rule"] for each in diff(*sides)["lint"]["added"]] == ["unknown-field"]


def test_a_pattern_that_backtracks_is_unknown(verdicts, document, monkeypatch):
    monkeypatch.setattr("acts_tool.core.assertions.patterns.TIMEOUT", 0.1)
    old, new = "{matches: '^([a-z0-9]+-?)+$'}", "c" * 40 + "="
    sides = (document(BODY % f"{{a: {side}}}") for side in (old, new))
    assert verdicts(*sides) == {"CORE-GET-001": "unknown"}
