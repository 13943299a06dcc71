"""Seen with the SDK's own client, faults change the wire as they say, on their bindings alone.

The rest are shown by `acts-tool prove`, where a test of its own subject has to catch each.
"""

import asyncio

import pytest

from acts_tool.live.agent import FAULTS, serve
from tests.live.agent import probes as p
from tests.live.agent.wire import BINDINGS, connect, message, state

DONE, ASKS, BASIC = "tck-complete-task", "tck-multi-turn", p.streamed("tck-stream-basic")
MISSING, UNSUPPORTED, INVALID = "TASK_NOT_FOUND", "UNSUPPORTED_OPERATION", "INVALID_PARAMS"
EXTENDED, VERSION = "GetExtendedAgentCard", "VERSION_NOT_SUPPORTED"
WHOLE, UPDATES = "task WORKING artifactUpdate COMPLETED", "task WORKING COMPLETED"
ODD_PART = {"text": "?", "mediaType": "application/x-odd"}


def finished(task):
    return state(task) == "COMPLETED"


# fault: the probe, what a sound agent shows, what the faulty agent shows
CASES = {
    "revives-finished-task": (p.follow_up(DONE, lambda _, r: r.outcome), UNSUPPORTED, "OK"),
    "accepts-any-media-type": (
        p.outcome("SendMessage", message=message(DONE, ODD_PART)),
        "CONTENT_TYPE_NOT_SUPPORTED",
        "OK",
    ),
    "never-blocks": (p.sent(DONE, finished), True, False),
    "always-blocks": (p.sent("tck-hold-working 10", finished, p.AT_ONCE), False, True),
    "omits-context-id": (p.sent(DONE, lambda t: "contextId" in t), True, False),
    "replaces-context-id": (
        p.sent(DONE, lambda t: t["contextId"] == "mine", contextId="mine"),
        True,
        False,
    ),
    "reuses-task-id": (p.distinct_ids, 2, 1),
    "accepts-client-task-id": (
        p.outcome("SendMessage", message=message(DONE, taskId="made-up")),
        MISSING,
        "OK",
    ),
    "accepts-mismatched-context": (
        p.follow_up(ASKS, lambda _, r: r.outcome, contextId="another"),
        INVALID,
        "OK",
    ),
    "context-not-inferred": (
        p.follow_up(ASKS, lambda t, r: r.result["task"]["contextId"] == t["contextId"]),
        True,
        False,
    ),
    "accepts-empty-message": (
        p.outcome("SendMessage", message=message("") | {"parts": []}),
        INVALID,
        "OK",
    ),
    "auth-required-without-message": (
        p.sent("tck-auth-required", lambda t: "message" in t["status"]),
        True,
        False,
    ),
    "get-invents-task": (p.outcome("GetTask", id="missing"), MISSING, "OK"),
    "get-drops-artifacts": (
        p.after("tck-artifact-text", "GetTask", lambda r: "artifacts" in r.result),
        True,
        False,
    ),
    "list-oldest-first": (p.listed(p.states), ["FAILED", "COMPLETED"], ["COMPLETED", "FAILED"]),
    "list-includes-artifacts": (p.listed(lambda r: "artifacts" in r["tasks"][1]), False, True),
    "list-omits-page-token": (p.listed(lambda r: r.get("nextPageToken")), "", None),
    "list-ignores-page-token": (p.second_page, ["COMPLETED"], ["FAILED"]),
    "list-ignores-page-size": (p.listed(lambda r: len(r["tasks"]), pageSize=1), 1, 2),
    "list-ignores-context": (p.listed(lambda r: len(r["tasks"]) > 2), False, True),
    "list-ignores-status": (
        p.listed(p.states, status="TASK_STATE_FAILED"),
        ["FAILED"],
        ["FAILED", "COMPLETED"],
    ),
    "cancels-finished-task": (p.after(DONE, "CancelTask"), "TASK_NOT_CANCELABLE", "OK"),
    "cancel-does-nothing": (
        p.after(ASKS, "CancelTask", lambda r: state(r.result)),
        "CANCELED",
        "WORKING",
    ),
    "ignores-history-length": (
        p.after(DONE, "GetTask", lambda r: "history" in r.result, historyLength=0),
        False,
        True,
    ),
    "history-keeps-oldest": (p.newest_message, "done", ASKS),
    "accepts-invalid-params": (p.outcome("ListTasks", pageSize=101), INVALID, "OK"),
    "stream-skips-task": (BASIC, WHOLE, "WORKING artifactUpdate COMPLETED"),
    "stream-never-closes": (BASIC, WHOLE, f"{WHOLE} open"),
    "stream-ends-early": (BASIC, WHOLE, "task WORKING artifactUpdate"),
    "reorders-stream": (BASIC, WHOLE, "task COMPLETED artifactUpdate WORKING"),
    "undeclared-streaming": (BASIC, UNSUPPORTED, WHOLE),
    "message-stream-repeats": (p.streamed("tck-message-response"), "message", "message message"),
    "subscribe-skips-task": (p.subscribed(), UPDATES, "WORKING COMPLETED"),
    "subscribe-never-closes": (p.subscribed(), UPDATES, f"{UPDATES} open"),
    "subscribes-to-finished-task": (p.after(DONE, "SubscribeToTask"), UNSUPPORTED, "OK"),
    "only-first-stream-served": (p.subscribed(drop_first=False), UPDATES, "task"),
    "closing-stream-closes-others": (p.subscribed(drop_first=True), UPDATES, "task"),
    "push-config-not-kept": (p.configs(""), ("OK", "ab"), ("OK", "")),
    "push-list-incomplete": (p.configs(""), ("OK", "ab"), ("OK", "a")),
    "push-delete-keeps-config": (p.configs("a"), ("OK", "b"), ("OK", "ab")),
    "push-delete-not-idempotent": (p.configs("aa"), ("OK", "b"), ("INTERNAL_ERROR", "b")),
    "undeclared-push": (p.configs(""), "PUSH_NOTIFICATION_NOT_SUPPORTED", ("OK", "ab")),
    "push-config-for-unknown-task": (
        p.outcome("CreateTaskPushNotificationConfig", taskId="missing", url=p.HOOK),
        MISSING,
        "OK",
    ),
    "push-get-invents-config": (
        p.after(DONE, "GetTaskPushNotificationConfig", key="taskId", id="missing"),
        MISSING,
        "OK",
    ),
    "webhook-drops-credentials": (
        p.delivered(lambda headers, _: headers.get("Authorization")),
        "Bearer secret",
        None,
    ),
    "webhook-never-called": (p.delivered(lambda *_: "delivered"), "delivered", "nothing"),
    "webhook-bare-payload": (p.delivered(lambda _, body: "statusUpdate" in body), True, False),
    "ignores-permissions": (p.as_token("insufficient_token", EXTENDED), "PERMISSION_DENIED", "OK"),
    "undeclared-extended-card": (p.outcome(EXTENDED), UNSUPPORTED, "OK"),
    "serves-without-credentials": (p.outcome("ListTasks", bearer=""), "UNAUTHENTICATED", "OK"),
    "accepts-any-token": (p.outcome(EXTENDED, bearer="made-up"), "UNAUTHENTICATED", "OK"),
    "extended-card-without-credentials": (p.outcome(EXTENDED, bearer=""), "UNAUTHENTICATED", "OK"),
    "reveals-other-users-task": (p.on_other_users_task("GetTask"), MISSING, "OK"),
    "cancels-other-users-task": (p.on_other_users_task("CancelTask"), MISSING, "OK"),
    "lists-other-users-tasks": (p.lists_other_user, False, True),
    "error-without-message": (p.missing_task(lambda r: r.error["message"]), "Task not found", ""),
    "wrong-error-type": (p.outcome("GetTask", id="missing"), MISSING, "INTERNAL_ERROR"),
    "wrong-jsonrpc-code": (
        p.after(DONE, "CancelTask", lambda r: r.error.get("code")),
        -32002,
        -32004,
    ),
    "wrong-http-status": (p.missing_task(lambda r: r.status), 404, 400),
    "wrong-grpc-status": (
        p.missing_task(lambda r: (r.status, r.outcome)),
        ("NOT_FOUND", MISSING),
        ("INVALID_ARGUMENT", MISSING),
    ),
    "wrong-parse-error-code": (p.jsonrpc_code("{"), -32700, -32603),
    "wrong-unknown-method-code": (
        p.jsonrpc_code('{"jsonrpc": "2.0", "id": 1, "method": "Nothing"}'),
        -32601,
        -32603,
    ),
    "details-without-type": (p.missing_task(lambda r: "@type" in r.details[0]), True, False),
    "grpc-no-error-info": (p.missing_task(lambda r: len(r.details)), 1, 0),
    "rest-no-error-info": (p.missing_task(lambda r: len(r.details)), 1, 0),
    "patch-version-refused": (p.outcome("ListTasks", version="1.0.1"), "OK", VERSION),
    "serves-any-version": (p.outcome("ListTasks", version="9.0"), VERSION, "OK"),
    "missing-version-is-current": (p.outcome("ListTasks", version=""), VERSION, "OK"),
    "card-missing-required-field": (p.card(lambda c: "description" in c), True, False),
    "card-interface-incomplete": (
        p.card(lambda c: all("protocolBinding" in i for i in c["supportedInterfaces"])),
        True,
        False,
    ),
    "snake-case-fields": (p.sent(DONE, lambda t: "context_id" in t), False, True),
    "lowercase-enums": (p.sent(DONE, lambda t: t["history"][0]["role"]), "ROLE_USER", "user"),
    "timestamp-with-offset": (p.sent(DONE, lambda t: t["status"]["timestamp"][-1]), "Z", "0"),
    "artifact-without-id": (
        p.sent("tck-artifact-text", lambda t: "artifactId" in t["artifacts"][0]),
        True,
        False,
    ),
    "jsonrpc-wrong-id": (p.missing_task(lambda r: r.envelope.get("id")), 7, "another-request"),
    "jsonrpc-no-version": (p.missing_task(lambda r: r.envelope.get("jsonrpc")), "2.0", None),
    "wrong-content-type": (
        p.missing_task(lambda r: r.headers.get("content-type")),
        "application/json",
        "text/plain; charset=utf-8",
    ),
}


async def observe(probe, fault, places):
    async def on(profile, binding):
        async with serve(profile, fault) as agent, connect(agent, binding) as client:
            return await probe(client)

    async with asyncio.timeout(60):
        return dict(zip(places, await asyncio.gather(*(on(*at) for at in places)), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_fault_changes_the_wire_where_it_says(name):
    probe, right, wrong = CASES[name]
    places = [(FAULTS[name].profiles[0], binding) for binding in BINDINGS]
    sound, faulty = (asyncio.run(observe(probe, fault, places)) for fault in (None, name))
    for profile, binding in sound:
        at = (profile, binding)
        if binding in FAULTS[name].bindings:
            assert (sound[at], faulty[at]) == (right, wrong), at
        else:
            assert faulty[at] == sound[at], at


@pytest.mark.parametrize("binding", ["jsonrpc", "rest"])
def test_a_fault_in_json_reaches_stream_events(binding):
    async def first_event():
        async with serve("full", "snake-case-fields") as agent, connect(agent, binding) as client:
            return (await client.stream(DONE))[0]

    assert "context_id" in asyncio.run(first_event())["task"]


@pytest.mark.parametrize("binding", BINDINGS)
def test_a_variant_that_wants_a_token_opens_no_stream_without_one(binding):
    async def outcome():
        async with (
            serve("full", variant="schemes-without-requirements") as agent,
            connect(agent, binding) as client,
        ):
            return (await client.call("SendStreamingMessage", "", message=message(DONE))).outcome

    assert asyncio.run(outcome()) == "UNAUTHENTICATED"
