"""Each rule of behaviour catches an agent that breaks it, and none accuses a lawful agent.

That the rules hold on both whole corpora is asserted where those run, in tests/run/test_command.py.
"""

import asyncio
import json

import httpx
import pytest

from acts_tool.cli.inputs import open_inputs
from acts_tool.core.values import MISSING
from acts_tool.language.behaviors import STANDARD
from acts_tool.language.forecast import forecasts
from acts_tool.language.known import known_departures
from acts_tool.language.load import load
from acts_tool.live.agent import VARIANTS
from acts_tool.live.client import monitor
from acts_tool.live.client.access import Access
from acts_tool.live.client.exchange import Exchange, Request
from acts_tool.live.run.pacing import paced
from acts_tool.live.run.reference import DEFAULT_PROFILE, profile_for, try_on_reference
from acts_tool.live.run.target import RunOptions
from acts_tool.protocol import judge
from acts_tool.protocol.actions import DELIVERIES, Action, Answer
from acts_tool.protocol.requirements import requirements, tagged
from acts_tool.protocol.rule import RuleContext
from acts_tool.protocol.rules import REPLY_RULES, RULES
from acts_tool.protocol.versions import V1_0, V1_1
from acts_tool.resources import CORPUS

# rule: a seeded fault that breaks it, in a test of our corpus, on a binding
FAULTY_RUNS = {
    "credentials_are_checked": "extended-card-without-credentials SEC-CARD-501 jsonrpc",
    "body_is_json": "wrong-parse-error-code JSONRPC-ERR-501 jsonrpc",
    "method_exists": "wrong-unknown-method-code JSONRPC-ERR-503 jsonrpc",
    "version_is_served": "serves-any-version VER-NEG-501 jsonrpc",
    "request_is_well_formed": "accepts-any-jsonrpc-version JSONRPC-ERR-507 jsonrpc",
    "request_id_is_echoed": "jsonrpc-wrong-id JSONRPC-ENV-502 jsonrpc",
    "reply_has_its_media_type": "wrong-content-type JSONRPC-ENV-503 jsonrpc",
    "capability_is_on": "undeclared-streaming CORE-CAP-501 rest",
    "required_extensions_are_asked_for": "required-extension-not-enforced VER-EXT-503 rest",
    "task_exists": "get-invents-task CORE-GET-504 rest",
    "task_has_not_ended": "cancels-finished-task CORE-CANCEL-502 jsonrpc",
    "context_is_acceptable": "accepts-mismatched-context CORE-MULTI-504 rest",
    "page_is_valid": "bad-page-token-restarts CORE-VALID-506 jsonrpc",
    "message_has_parts": "accepts-empty-message CORE-VALID-524 jsonrpc",
    "history_length_is_valid": "send-takes-negative-history CORE-VALID-512 jsonrpc",
    "config_exists": "push-get-invents-config PUSH-CFG-518 rest",
    "send_returns_task_or_message": "send-result-unwrapped CORE-SEND-502 rest",
    "blocking_send_waits": "never-blocks CORE-EXEC-502 jsonrpc",
    "non_blocking_send_does_not_wait": "always-blocks CORE-EXEC-504 rest",
    "state_is_reachable": "get-reports-stale-state CORE-GET-501 jsonrpc",
    "new_task_has_a_new_id": "reuses-task-id CORE-ID-501 rest",
    "reply_names_its_task": "follow-up-starts-new-task CORE-MULTI-502 rest",
    "reply_names_its_context": "replaces-context-id CORE-CTX-506 rest",
    "message_is_the_agents": "speaks-as-user CORE-SEND-502 rest",
    "history_is_capped": "ignores-history-length CORE-HIST-506 jsonrpc",
    "behavior_makes_its_artifacts": "get-drops-artifacts CORE-GET-501 jsonrpc",
    "parts_are_never_empty": "artifact-without-parts CORE-EXEC-503 rest",
    "status_may_be_unexplained": "auth-required-without-message CORE-AUTHREQ-501 rest",
    "authorization_is_explained": "auth-required-without-message CORE-AUTHREQ-501 rest",
    "times_are_utc": "timestamp-with-offset DM-JSON-504 rest",
    "artifacts_are_left_out": "list-includes-artifacts CORE-LIST-505 rest",
    "page_is_capped": "list-ignores-page-size CORE-LIST-510 rest",
    "page_describes_itself": "list-omits-page-token CORE-LIST-501 jsonrpc",
    "filters_hold": "list-ignores-status CORE-LIST-502 rest",
    "list_holds_no_more_than_the_context": "list-ignores-context CORE-LIST-503 rest",
    "list_holds_what_matches": "unfiltered-list-is-empty CORE-OPS-501 rest",
    "stream_starts_with_the_task": "stream-skips-task STREAM-SEND-501 rest",
    "stream_closes_at_the_end": "reorders-stream STREAM-ORDER-501 jsonrpc",
    "stream_runs_to_the_end": "non-blocking-cuts-short STREAM-SEND-510 jsonrpc",
    "behavior_streams_its_updates": "non-blocking-cuts-short STREAM-SEND-510 jsonrpc",
    "config_is_returned": "push-config-without-id PUSH-CFG-501 rest",
    "config_names_its_task": "push-configs-shared-by-tasks PUSH-CFG-507 rest",
    "list_holds_the_configs_in_force": "push-list-incomplete PUSH-CFG-506 rest",
    "details_are_typed": "details-without-type JSONRPC-ERR-504 jsonrpc",
    "error_has_a_message": "error-without-message JSONRPC-ERR-510 jsonrpc",
    "list_is_in_order": "list-oldest-first CORE-LIST-509 rest",
    "page_agrees_with_itself": "list-ignores-time CORE-LIST-512 rest",
    "ids_are_unique_in_a_task": "chunks-stored-apart CORE-GET-506 rest",
    "stream_does_not_outlive_its_task": "reorders-stream STREAM-ORDER-501 jsonrpc",
    "error_has_its_codes": "wrong-http-status REST-ERR-501 rest",
    "_wrong_refusal": "push-config-not-kept PUSH-CFG-516 jsonrpc",
}
# A variant on which a rule once raised a false alarm, though the test is of another section.
FALSE_ALARMS = [
    ("requires-extension", "REST-ERR-504", "rest"),
    ("requires-extension", "CORE-VALID-505", "jsonrpc"),
    ("requires-extension", "CORE-VALID-519", "rest"),
    ("has-tenant", "VER-EXT-506", "jsonrpc"),
]

ENFORCED = {"must", "implied", "should", "due", "probable"}
URL = httpx.URL("http://127.0.0.1/")
HELLO = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Hello"}]}
ANSWER = {"messageId": "a", "role": "ROLE_AGENT", "parts": [{"text": "Hi"}]}


def exchange(operation, params, body=None, events=(), status=200):
    """One on REST, with no agent behind it."""
    request = Request("POST", URL, {"A2A-Version": "1.0"}, None, "rest", operation, params)
    made = Exchange(request, Access({}), URL, status=status, body=body, is_complete=True)
    made.headers["content-type"] = "text/event-stream" if events else "application/a2a+json"
    made.events, made.is_stream = list(events), bool(events)
    made.error = made.error_in(body)
    return made


def task(state, **fields):
    return {"id": "t", "status": {"state": f"TASK_STATE_{state}"}, **fields}


def canceled_as(state):
    return exchange("cancel_task", {"id": "t"}, task(state))


def answered_in(**context):
    params = {"message": HELLO | {"contextId": "c"}}
    return exchange("send_message", params, {"task": task("COMPLETED", **context)})


def not_found_in(domain):
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "TASK_NOT_FOUND"}
    error = {"code": 404, "message": "No such task", "details": [info | {"domain": domain}]}
    return exchange("get_task", {"id": "t"}, {"error": error}, status=404)


def first_chunk(*, append):
    artifact = {"artifactId": "a", "parts": [{"text": "Hi"}]}
    events = [
        {"task": task("WORKING")},
        {
            "artifactUpdate": {
                "taskId": "t",
                "contextId": "c",
                "artifact": artifact,
                "append": append,
            }
        },
        {
            "statusUpdate": {
                "taskId": "t",
                "contextId": "c",
                "status": {"state": "TASK_STATE_COMPLETED"},
            }
        },
    ]
    return exchange("send_streaming_message", {"message": HELLO}, events=events)


def ending_with_a_chunk():
    made = first_chunk(append=False)
    made.events.pop()
    return made


def empty_stream():
    made = exchange("send_streaming_message", {"message": HELLO})
    made.is_stream, made.headers["content-type"] = True, "text/event-stream"
    return made


# rule that no seeded fault breaks: a lawful reply, and one that breaks it
MADE_REPLIES = {
    "cancel_returns_the_new_state": (canceled_as("CANCELED"), canceled_as("UNSPECIFIED")),
    "kept_context_is_returned": (answered_in(contextId="c"), answered_in()),
    "error_has_its_info": (not_found_in("a2a-protocol.org"), not_found_in("example.com")),
    "chunks_extend_an_artifact": (first_chunk(append=False), first_chunk(append=True)),
    "stream_has_an_event": (first_chunk(append=False), empty_stream()),
    "stream_does_not_close_early": (first_chunk(append=False), ending_with_a_chunk()),
}


def observe(made, **card):
    return monitor.observe(judge.Judge(V1_0, {"capabilities": {"streaming": True}, **card}), made)


@pytest.fixture(scope="module")
def selection():
    source, paths, _ = open_inputs([str(CORPUS)])
    return load(source, paths)


@pytest.fixture(scope="module")
def tests(selection):
    return {test.id: test for test in selection.tests}


@pytest.fixture
def broken(monkeypatch):
    """The names of the rules that replies have broken."""
    names, original = set(), judge._broken_rules

    def spy(version, s, answer):
        found = original(version, s, answer)
        rules = version.rules_for(s.action) if found else []
        said = [(rule.derive.__name__, each) for rule in rules for each in rule.derive(s)]
        for violation in found:
            names.update(
                name
                for name, each in said
                if each.requirement == violation.requirement
                if violation.message.startswith(f"{each.why}, ")
            )
            names.update(
                name
                for name, rule in REPLY_RULES.items()
                if violation in rule.inspect(s.action, answer)
            )
            if violation.requirement == "error.fits-cause":
                names.add("_wrong_refusal")
        return found

    monkeypatch.setattr(judge, "_broken_rules", spy)
    return names


@pytest.fixture(scope="module")
def said(tests):
    """All that each rule of A2A 1.0 says of the steps of our corpus, with the rule's name."""
    steps = [
        forecast.context
        for test in tests.values()
        for forecast in forecasts(test, test.scenario_with(V1_0.model), STANDARD).values()
    ]
    return [
        (rule.derive.__name__, each)
        for s in steps
        for rule in V1_0.rules_for(s.action)
        for each in rule.derive(s)
    ]


def attempt(test, binding, **agent):
    return try_on_reference(test, binding, RunOptions(), **agent)


def test_each_rule_that_a_reply_can_break_has_a_row(said):
    breakable = {
        name
        for name, each in said
        if getattr(each, "strength", getattr(each, "certainty", None)) in ENFORCED
        if RULES[name].operations != (DELIVERIES,)  # the judge does not see what a webhook gets
    }
    breakable |= {name for name, rule in REPLY_RULES.items() if "1.0" in rule.versions}
    assert breakable - {*FAULTY_RUNS, *MADE_REPLIES} == {"stream_closes"}


@pytest.mark.parametrize("rule", FAULTY_RUNS)
def test_a_seeded_fault_breaks_the_rule(tests, broken, rule):
    fault, name, binding = FAULTY_RUNS[rule].split()
    asyncio.run(attempt(tests[name], binding, fault=fault))
    assert rule in broken


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("accepts-invalid-params", "CORE-VALID-503"),
        ("accepts-invalid-params", "CORE-VALID-508"),
        ("accepts-invalid-params", "CORE-VALID-510"),
        ("accepts-any-id", "JSONRPC-ERR-506"),
        ("accepts-any-jsonrpc-version", "JSONRPC-ERR-507"),
    ],
)
def test_an_invalid_request_that_is_served_has_the_severity_of_its_test(
    tests, monkeypatch, fault, name
):
    found, original = [], judge._not_refused

    def spy(refusals):
        found.extend(original(refusals))
        return original(refusals)

    monkeypatch.setattr(judge, "_not_refused", spy)
    asyncio.run(attempt(tests[name], "jsonrpc", fault=fault))
    assert {each.is_warning for each in found} == {tests[name].data["level"] != "must"}


@pytest.mark.parametrize("rule", MADE_REPLIES)
def test_a_made_reply_breaks_the_rule(broken, rule):
    lawful, wrong = MADE_REPLIES[rule]
    assert observe(lawful) == []
    observe(wrong)
    assert rule in broken


def test_the_corrected_agent_breaks_no_rule_where_the_sdk_departs(selection, tests, broken):
    pairs = [(tests[name], binding) for name, binding in known_departures(selection)]
    pairs = [(test, binding) for test, binding in pairs if binding in test.declared_transports]
    results = asyncio.run(paced(lambda pair: attempt(*pair, profile="corrected"), pairs, 32))
    assert {result.result for result in results} == {"pass"}
    assert not broken


def test_a_lawful_variant_breaks_at_most_a_recommendation(tests):
    """Each on the tests of its own section."""
    jobs = [(VARIANTS[variant], tests[name], binding) for variant, name, binding in FALSE_ALARMS]
    for variant in VARIANTS.values():
        for test in tests.values():
            bindings = [each for each in variant.bindings if each in test.declared_transports]
            if any(each.section == variant.section for each in tagged(test.tags)):
                jobs += [(variant, test, binding) for binding in bindings[:1]]

    async def false_alarms(job):
        variant, test, binding = job
        profile = "corrected" if profile_for(test) == DEFAULT_PROFILE else profile_for(test)
        result = await attempt(test, binding, variant=variant.name, profile=profile)
        return [
            (variant.name, test.id, rule)
            for _, rule in result.violations
            if not (rule.is_warning and requirements()[rule.requirement].level == "should")
        ]

    assert [each for some in asyncio.run(paced(false_alarms, jobs, 32)) for each in some] == []


@pytest.mark.parametrize(("schemes", "count"), [({}, 1), ({"bearer": {}}, 0)])
def test_a_custom_jsonrpc_error_may_be_a_demand_for_credentials(schemes, count):
    call = {"jsonrpc": "2.0", "id": 1, "method": "GetExtendedAgentCard"}
    request = Request("POST", URL, {"A2A-Version": "1.0"}, json.dumps(call).encode(), "jsonrpc")
    body = {"jsonrpc": "2.0", "id": 1, "error": {"code": 401, "message": "Who are you?"}}
    made = Exchange(request, Access({}), URL, status=200, body=body)
    assert len(observe(made, securitySchemes=schemes)) == count


def test_a_stream_that_stays_open_after_its_end_is_a_failure():
    action = Action(0, "a subscription", "subscribe_to_task", {"id": "t"}, ("grpc",), "1.0")
    answer = Answer(200, {}, MISSING, [{"task": task("COMPLETED")}], MISSING, [], left_open=True)
    [found] = judge.Judge(V1_0, {"capabilities": {"streaming": True}}).observe(action, answer)
    assert (found.requirement, found.is_warning) == ("subscribe.closes-at-terminal", False)


def test_a_message_without_a_context_is_a_warning():
    [breach] = observe(exchange("send_message", {"message": HELLO}, {"message": ANSWER}))
    assert (breach.requirement, breach.is_warning) == ("message.agent-gives-context", True)


def test_a_rule_names_only_the_requirements_that_it_declares(said):
    named = {(name, each.requirement) for name, each in said if each.requirement}
    assert {pair for pair in named if pair[1] not in RULES[pair[0]].requirements} == set()


@pytest.mark.parametrize("version", [V1_0, V1_1], ids=lambda version: version.number)
def test_each_requirement_that_a_rule_declares_exists(version):
    declared = {name for r in (*version.rules, *version.reply_rules) for name in r.requirements}
    assert declared - version.requirements.keys() == set()


def test_a_step_leaves_the_state_before_it_as_it_was(tests):
    """So a forecast can be replayed or branched from any step."""
    for test in tests.values():
        found = forecasts(test, test.scenario_with(V1_0.model), STANDARD, in_full=True)
        for forecast in found.values():
            s = forecast.context
            replayed = RuleContext(s.setting, s.state, s.action, s.ids)
            replayed.later = s.later
            again = V1_0.statements(replayed)
            assert [e.why for e in again] == [e.why for e in forecast.statements]
