import json
from copy import deepcopy

import pytest
from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict

from acts_tool.core.values import descendants, lookup
from acts_tool.live.check.card.old import Migration
from acts_tool.live.check.card.rules import check_card
from tests.live.check.samples import CARD, CARDS

OLD = json.loads((CARDS / "old-0-3.json").read_text())
FLOW = {"tokenUrl": "https://a.example/token", "scopes": {"read": "Read"}}
FIRST = {
    "name": "Old",
    "description": None,
    "url": "https://a.example",
    "version": "1",
    "provider": {"organization": "O"},
    "capabilities": {},
    "authentication": {
        "schemes": ["bearer", "OAuth2", "ApiKey"],
        "credentials": json.dumps(FLOW | {"password": "hunter2"}),
    },
    "defaultOutputModes": ["text", "text/plain"],
    "skills": [{"id": "s", "name": "S", "tags": None}],
}


@pytest.fixture
def migrated(acts):
    def run(old):
        done = acts("card", "-", "--migrate", input=json.dumps(old))
        new = json.loads(done.stdout)
        assert (done.exit_code, check_card(new)) == (0, [])
        ParseDict(new, AgentCard())
        again = Migration(new)
        assert (again.card, again.dropped, again.assumed) == (new, [], [])
        return new, done.stderr

    return run


def test_a_card_of_0_3(migrated):
    new, notes = migrated(OLD | {"signatures": [{"protected": "e30", "signature": "AA"}], "x": 1})
    assert [tuple(one.values()) for one in new["supportedInterfaces"]] == [
        (OLD["url"], "JSONRPC", "1.0"),
        ("https://tides.example.com/rest", "HTTP+JSON", "1.0"),
    ]
    assert new["capabilities"] == {"streaming": True, "extendedAgentCard": True}
    assert new["securitySchemes"]["key"]["apiKeySecurityScheme"]["location"] == "header"
    assert new["securityRequirements"] == [{"schemes": {"key": {"list": []}}}]
    assert all(name in notes for name in ("stateTransitionHistory", "`signatures`", "`x`"))


def test_a_card_of_0_1(migrated):
    new, notes = migrated(FIRST)
    assert list(new["securitySchemes"]) == ["bearer", "OAuth2"]
    assert new["defaultOutputModes"] == ["text/plain"]
    assert all(name in notes for name in ("`ApiKey`", "`provider`", "`password`", "skills[0].tags"))
    assert "hunter2" not in notes + json.dumps(new)


def test_a_scheme_with_two_flows_becomes_two_alternatives(migrated):
    code = FLOW | {"authorizationUrl": "https://a.example/login"}
    flows = {"clientCredentials": FLOW, "authorizationCode": code}
    schemes = OLD["securitySchemes"] | {"o": {"type": "oauth2", "flows": flows}}
    skills = [OLD["skills"][0] | {"security": [{"o": ["read"], "key": []}]}]
    new, _ = migrated(OLD | {"securitySchemes": schemes, "skills": skills})
    assert [list(one["schemes"]) for one in new["skills"][0]["securityRequirements"]] == [
        ["o-clientCredentials", "key"],
        ["o-authorizationCode", "key"],
    ]


def test_a_card_of_1_0_stays_as_it_is(migrated):
    assert migrated(CARD) == (CARD, "")


def test_what_was_wrong_before_is_left_to_fix(acts):
    done = acts("card", "-", "--migrate", input=json.dumps(OLD | {"url": "/rpc"}))
    assert done.exit_code == 1 and json.loads(done.stdout) and "To fix" in done.stderr


@pytest.mark.parametrize("card", [OLD, FIRST, CARD])
def test_no_value_anywhere_breaks_a_migration_or_a_check(card):
    for path, _ in list(descendants(card))[1:]:
        for value in (None, 1, "", [[]], {"a": {}}):
            broken = deepcopy(card)
            lookup(broken, path[:-1])[path[-1]] = value
            before = deepcopy(broken)
            check_card(broken), check_card(Migration(broken).card)
            assert broken == before
