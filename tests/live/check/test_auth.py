import pytest

from tests.live.check.agents import task

BEARER = {"securitySchemes": {"b": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}}}
DEMANDS = BEARER | {"securityRequirements": [{"schemes": {"b": {}}}]}


def guard(agent, lets_in=lambda value: value == "Bearer right", challenge="Bearer"):
    def answer(request):
        if lets_in(request.headers.get("Authorization")):
            return agent.answer(request)
        return request.send({}, 401, **{"WWW-Authenticate": challenge})

    agent.server.script = answer
    return agent


def test_a_guarded_agent_with_the_right_a_wrong_and_no_token(hello, check):
    agent = guard(hello(**DEMANDS))
    done = check(agent, "--token", "right")
    assert (done.exit_code, done.faults) == (0, [])
    done = check(agent, "--token", "wrong")
    assert done.exit_code == 2 and "refuses your credentials" in done.faults[0][2]
    done = check(agent)
    assert done.exit_code == 2 and "--token" in done.stderr


@pytest.mark.parametrize("lets_in", [lambda value: True, bool], ids=["nobody", "any token"])
def test_credentials_that_are_demanded_and_not_checked(hello, check, lets_in):
    done = check(guard(hello(**DEMANDS), lets_in), "--token", "right")
    [failed] = [row for row in done.checks if row["result"] == "fail"]
    assert failed["requirement"] == "auth.bad-credentials-refused"


@pytest.mark.parametrize("shows_tasks", [True, False])
def test_a_get_that_is_open_to_strangers_fails_if_it_shows_our_task(hello, check, shows_tasks):
    agent = guard(hello(**DEMANDS))
    guarded = agent.server.script
    agent.GetTask = lambda params: (
        agent.task
        if shows_tasks or agent.request.headers.get("Authorization")
        else "TaskNotFoundError"
    )
    agent.server.script = lambda one: (agent.answer if b"GetTask" in one.body else guarded)(one)
    done = check(agent, "--token", "right")
    assert [row[:2] for row in done.faults] == ([("fail", "get")] if shows_tasks else [])


def test_an_empty_requirement_lets_anybody_in(hello, check):
    requirements = [*DEMANDS["securityRequirements"], {}]
    assert check(hello(**BEARER, securityRequirements=requirements)).faults == []


@pytest.mark.parametrize(
    ("card", "challenge", "named"),
    [
        ({}, "Bearer", "securitySchemes"),
        (BEARER, "Bearer", "Requirements"),
        (DEMANDS, "Basic", "Basic"),
    ],
)
def test_a_demand_that_the_card_does_not_declare(hello, check, card, challenge, named):
    done = check(guard(hello(**card), challenge=challenge), "--token", "right")
    [(result, _, message)] = done.faults
    assert result == "warn" and named in message


def test_an_extended_card_for_anybody(hello, check):
    agent = hello(**BEARER, capabilities={"extendedAgentCard": True})
    agent.GetExtendedAgentCard = lambda params: agent.server.card
    assert [row[:2] for row in check(agent).faults] == [("fail", "extended-card")]


def test_metadata_is_compared_with_the_card_and_gets_no_credential(hello, mock, check):
    issuer = mock(lambda request: request.send(metadata), host="127.0.0.2")
    metadata = {
        "issuer": issuer.url,
        "response_types_supported": ["code"],
        "token_endpoint": f"{issuer.url}/token",
        "grant_types_supported": ["client_credentials"],
        "scopes_supported": ["read"],
    }
    flow = {"tokenUrl": f"{issuer.url}/token", "scopes": {"read": ""}}
    url = f"{issuer.url}/.well-known/oauth-authorization-server"
    scheme = {"flows": {"clientCredentials": flow}, "oauth2MetadataUrl": url}
    agent = hello(securitySchemes={"o": {"oauth2SecurityScheme": scheme}})

    def rows(*options):
        done = check(agent, "--token", "right", *options)
        return [(result, words) for result, name, words in done.rows if name == "auth-metadata"]

    assert rows()[0][0] == "skip" and not issuer.requests
    assert rows("--allow-host", "127.0.0.2")[0][0] == "pass"
    metadata["scopes_supported"] = []
    assert rows("--allow-host", "127.0.0.2")[0][0] == "pass"
    metadata["response_types_supported"] = None
    assert "lacks a valid `response_types_supported`" in rows("--allow-host", "127.0.0.2")[0][1]
    metadata |= {"issuer": "urn:x", "token_endpoint": "x"}
    metadata["grant_types_supported"] = []
    assert [result for result, _ in rows("--allow-host", "127.0.0.2")] == ["warn"] * 4
    seen = {(one.command, one.headers.get("Authorization")) for one in issuer.requests}
    assert seen == {("GET", None)}


def test_a_card_that_demands_credentials_is_not_said_to_need_none(hello, check):
    agent = hello(**DEMANDS)
    agent.SendMessage = lambda params: "MethodNotFoundError"
    done = check(agent)
    assert done.exit_code == 1 and ("pass", "access") not in [row[:2] for row in done.rows]


def test_an_anonymous_call_that_fails_is_not_said_to_be_answered(hello, check):
    agent = hello()
    agent.server.script = lambda request: (
        agent.answer(request) if request.headers["Authorization"] else request.send(b"Oops", 500)
    )
    done = check(agent, "--token", "right")
    assert "status 500" in done.faults[0][2] and "securitySchemes" in done.faults[1][2]
    assert "it refuses a caller without credentials" in done.stdout
    done = check(agent)
    assert done.exit_code and ("pass", "access") not in [row[:2] for row in done.rows]


def test_a_demand_of_a_skill_is_not_passed_over(hello, check):
    agent = hello(**BEARER)
    skill = agent.server.card["skills"][0] | {"securityRequirements": [{"schemes": {"b": {}}}]}
    agent.server.card["skills"] = [skill]
    assert [row[0] for row in check(agent).rows if row[1] == "access"] == ["warn"]


def test_a_task_that_an_anonymous_message_made_is_canceled(hello, check):
    agent = hello(**DEMANDS)
    agent.task = task("WORKING")
    agent.server.script = lambda request: (
        request.send({}, 401)
        if request.headers["Authorization"] and b"Send" in request.body
        else agent.answer(request)
    )
    assert check(agent, "--token", "right").exit_code == 1 and agent.task == task("CANCELED")


@pytest.mark.parametrize(("mode", "result"), [("application/json", "fail"), ("image/png", "warn")])
def test_a_refusal_of_the_content_is_not_one_of_the_caller(hello, check, mode, result):
    agent = hello(**DEMANDS, defaultInputModes=[mode])
    agent.ListTasks = lambda params: "UnsupportedOperationError"
    agent.SendMessage = lambda params: (
        {"task": agent.task}
        if "data" in params["message"]["parts"][0]
        else "ContentTypeNotSupportedError"
    )
    rows = check(agent, "--token", "right").rows
    assert [row[0] for row in rows if row[1] == "access"] == [result]


@pytest.mark.parametrize(("needed", "exit_code"), [(["m"], 0), (["m", "b"], 1)])
def test_a_client_certificate_may_be_all_that_is_needed(hello, check, tmp_path, needed, exit_code):
    own = pytest.importorskip("trustme").CA().issue_cert("client.invalid")
    own.private_key_and_cert_chain_pem.write_to_path(tmp_path / "me.pem")
    schemes = BEARER["securitySchemes"] | {"m": {"mtlsSecurityScheme": {}}}
    requirement = {"schemes": {name: {} for name in needed}}
    # The mock has no TLS, so any header stands for the certificate that comes with it.
    agent = guard(hello(securitySchemes=schemes, securityRequirements=[requirement]), bool)
    assert check(agent, "--client-cert", "me.pem", "--token", "right").exit_code == exit_code


def test_no_real_cookie_goes_with_the_made_up_credentials(hello, check):
    agent = hello(**DEMANDS)

    def answer(request):
        if "session=right" in request.headers.get("Cookie", ""):
            return agent.answer(request)
        return request.send({}, 401, **{"WWW-Authenticate": "Bearer"})

    agent.server.script = answer
    assert check(agent, "--header", "Cookie: session=right; theme=dark").faults == []
