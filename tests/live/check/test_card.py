import json

import pytest

from acts_tool.core.values import dotted
from acts_tool.live.check.card.rules import check_card
from acts_tool.protocol.requirements import requirements
from tests.live.check.samples import CARD, CARDS, INTERFACE, SKILL


def test_a_good_card_and_the_tests_that_apply(card_check):
    code, facts = card_check(CARD, encoding="utf-8-sig")
    tests = facts["tests"]
    assert (code, facts["findings"]) == (0, [])
    assert tests["by_binding"] == {"jsonrpc": tests["apply"]}
    assert tests["apply"] + sum(len(group["tests"]) for group in tests["skipped"]) == tests["total"]
    reasons = " ".join(group["reason"] for group in tests["skipped"])
    assert "`streaming`" in reasons and "HTTP+JSON" in reasons and "credentials" in reasons


@pytest.mark.parametrize(
    ("change", "severity", "path"),
    [
        ({"x-vendor": 1}, "warning", "x-vendor"),
        ({"icon_url": "x"}, "error", "icon_url"),
        ({"version": 1}, "error", "version"),
        ({"name": None}, "error", ""),
        ({"capabilities": {"streaming": "{{yes}}"}}, "error", "capabilities.streaming"),
        ({"skills": [None]}, "error", "skills[0]"),
        ({"supportedInterfaces": []}, "error", "supportedInterfaces"),
        (
            {"supportedInterfaces": [INTERFACE | {"url": "/"}]},
            "error",
            "supportedInterfaces[0].url",
        ),
        (
            {"supportedInterfaces": [INTERFACE | {"protocolBinding": "json-rpc"}]},
            "error",
            "supportedInterfaces[0].protocolBinding",
        ),
        (
            {"securityRequirements": [{"schemes": {"key": {}}}]},
            "error",
            "securityRequirements[0].schemes.key",
        ),
    ],
)
def test_one_slip_is_one_finding(card_check, change, severity, path):
    code, facts = card_check(CARD | change)
    assert [(f["severity"], f["path"]) for f in facts["findings"]] == [(severity, path)]
    assert code == (severity == "error")


def test_each_old_field_is_named_with_its_replacement(card_check):
    old = {
        "url": ("https://a.example", "supportedInterfaces[0].url"),
        "preferredTransport": ("JSONRPC", "protocolBinding"),
        "protocolVersion": ("0.3.0", "supportedInterfaces"),
        "additionalInterfaces": ([], "supportedInterfaces"),
        "security": ([], "securityRequirements"),
        "supportsAuthenticatedExtendedCard": (True, "capabilities.extendedAgentCard"),
    }
    schemes = {"securitySchemes": {"b": {"type": "apiKey", "in": "header", "name": "K"}}}
    code, facts = card_check(CARD | schemes | {name: value for name, (value, _) in old.items()})
    helps = {finding["path"]: finding["help"] for finding in facts["findings"]}
    assert code == 1 and helps.keys() == {*old, "securitySchemes.b.type", "securitySchemes.b.in"}
    assert "apiKeySecurityScheme" in helps["securitySchemes.b.type"]
    assert all(replacement in helps[name] for name, (_, replacement) in old.items())


@pytest.mark.parametrize("text", ["", "[]", "{", "<html>", '{"name": "a",}'])
def test_what_is_no_card(acts, text):
    done = acts("card", "-", input=text)
    assert done.exit_code == 2 and "not an Agent Card" in done.stderr


def test_a_json_file_is_not_read_as_yaml(acts, tmp_path):
    (tmp_path / "card.json").write_text(f"# Our card\n{json.dumps(CARD)}")
    done = acts("card", "card.json")
    assert done.exit_code == 2 and "invalid JSON" in done.stderr


def test_text_names_the_line(acts):
    done = acts("card", "-", input=json.dumps({"url": "\x1b[2J", **CARD}, indent=1))
    assert "-:2 (url)" in done.stdout and "tests apply" in done.stdout


@pytest.mark.parametrize("path", sorted(CARDS.glob("[gb]*.json")), ids=lambda path: path.stem)
def test_sample_cards(path):
    severities = {found.severity for found in check_card(json.loads(path.read_text()))}
    assert severities - {"note"} == ({"error"} if path.stem.startswith("bad") else set())


def interface(**fields):
    return {"supportedInterfaces": [INTERFACE | fields]}


def scheme(kind, **fields):
    return {"securitySchemes": {"s": {f"{kind}SecurityScheme": fields}}}


def oauth(**flow):
    flow = {"tokenUrl": "https://a.example/token", "scopes": {"read": ""}} | flow
    return scheme("oauth2", flows={"clientCredentials": flow})


def extensions(*entries):
    return {"capabilities": {"extensions": list(entries)}}


A2UI = "https://a2ui.org/a2a-extension/a2ui/v1.0"


@pytest.mark.parametrize(
    ("change", "severity", "path_end"),
    [
        ({"name": " "}, "error", "name"),
        ({"description": ""}, "warning", "description"),
        ({"skills": []}, "warning", "skills"),
        ({"skills": [SKILL | {"id": ""}]}, "error", "id"),
        ({"skills": [SKILL | {"tags": ["a", "a"]}]}, "warning", "tags[1]"),
        ({"skills": [SKILL | {"examples": [""]}]}, "warning", "examples[0]"),
        ({"skills": [SKILL | {"outputModes": ["json"]}]}, "warning", "outputModes[0]"),
        ({"defaultInputModes": ["text"]}, "warning", "defaultInputModes[0]"),
        ({"iconUrl": "icon.png"}, "warning", "iconUrl"),
        ({"provider": {"organization": "O", "url": "o.example"}}, "warning", "provider.url"),
        ({"supportedInterfaces": [INTERFACE, INTERFACE]}, "warning", "[1]"),
        (interface(url="http://[::]:80"), "error", "url"),
        (interface(url="https://a.example:99999"), "error", "url"),
        (interface(url="https://${HOST}/rpc"), "error", "url"),
        (interface(url="http://a.example"), "warning", "url"),
        (interface(url="https://me:secret@a.example"), "warning", "url"),
        (interface(url="https://a.example/.well-known/agent-card.json"), "warning", "url"),
        (interface(url="http://localhost:9999"), "note", "url"),
        (interface(url="0.0.0.0:50051", protocolBinding="GRPC"), "error", "url"),
        (interface(url="/socket", protocolBinding="urn:ws"), "error", "url"),
        (interface(protocolVersion="2.4"), "warning", "protocolVersion"),
        (interface(protocolVersion=""), "error", "protocolVersion"),
        (scheme("apiKey", location="header", name="X Key"), "error", "name"),
        (scheme("httpAuth", scheme="Bearer token"), "error", "scheme"),
        (scheme("httpAuth", scheme="JWT"), "warning", "scheme"),
        (scheme("openIdConnect", openIdConnectUrl="issuer"), "error", "openIdConnectUrl"),
        (scheme("oauth2", flows={}), "error", "flows"),
        (scheme("oauth2", flows={"password": {"tokenUrl": "https://a.b"}}), "warning", "password"),
        (oauth(tokenUrl="http://a.example"), "warning", "tokenUrl"),
        (
            oauth() | {"securityRequirements": [{"schemes": {"s": {"list": ["write"]}}}]},
            "warning",
            "list[0]",
        ),
        ({"capabilities": {"extendedAgentCard": True}}, "warning", "extendedAgentCard"),
        (extensions({"required": True}), "error", "extensions[0]"),
        (extensions({"uri": "citations"}), "warning", "uri"),
        (extensions({"uri": "urn:a"}, {"uri": "urn:a"}), "warning", "[1].uri"),
        (extensions({"uri": A2UI, "params": {"supportedCatalogIds": "a"}}), "error", "Ids"),
        (extensions({"uri": A2UI.replace("/v1", "/1")}), "warning", "uri"),
        ({"signatures": [{"protected": "e30", "signature": "AA"}]}, "error", "protected"),
    ],
)
def test_what_is_well_typed_and_cannot_work(change, severity, path_end):
    found = check_card(CARD | change)[0]
    assert found.severity == severity and dotted(found.path).endswith(path_end)
    assert found.requirement in (None, *requirements())


@pytest.mark.parametrize(
    "change",
    [
        interface(url="a.example:443", protocolBinding="GRPC"),
        interface(url="dns:///a.example:443", protocolBinding="GRPC"),
        interface(url="wss://a.example/ws", protocolBinding="https://a.example/ws/v1"),
        interface(tenant=""),
        {"defaultInputModes": ["*/*", "image/*", "application/vnd.geo+json; charset=utf-8"]},
        {"iconUrl": "data:image/png;base64,AA=="},
        oauth() | {"securityRequirements": [{"schemes": {"s": {"list": ["read"]}}}, {}]},
        extensions({"uri": A2UI, "params": {"acceptsInlineCatalogs": True}}),
    ],
)
def test_what_is_odd_and_lawful(change):
    assert check_card(CARD | change) == []


def test_a_published_card_must_not_lead_to_the_clients_own_machine():
    card = CARD | interface(url="http://127.0.0.1:8000")
    assert [found.severity for found in check_card(card, "https://a.example")] == ["error"]
    assert check_card(card, "http://localhost:8000") == []


def test_the_two_version_card_of_the_sdk_has_only_notes():
    from a2a.server.request_handlers.response_helpers import agent_card_to_dict
    from a2a.types import AgentCard
    from google.protobuf.json_format import ParseDict

    card = CARD | scheme("apiKey", location="header", name="K")
    card["supportedInterfaces"] = [INTERFACE, INTERFACE | {"protocolVersion": "0.3"}]
    card["securityRequirements"] = [{"schemes": {"s": {}}}]
    served = json.loads(json.dumps(agent_card_to_dict(ParseDict(card, AgentCard()))))
    assert {found.severity for found in check_card(served)} == {"note"}
    del served["securityRequirements"]
    assert [dotted(f.path) for f in check_card(served) if f.severity != "note"] == ["security"]


def test_json_that_yaml_refuses(acts):
    card = {"name": "a\x7f\x85\x9f\u2028\uffff", "iconUrl": 1}
    text = json.dumps(CARD | card, ensure_ascii=False, indent=1)
    [finding] = json.loads(acts("card", "-", "--format", "json", input=text).stdout)["findings"]
    assert (finding["path"], finding["line"]) == ("iconUrl", text.count("\n"))
    long_key = json.dumps(CARD | extensions({"uri": "urn:a", "params": {"k" * 2000: 1}}))
    assert acts("card", "-", input=long_key).exit_code == 0


def test_a_field_of_1_1_needs_an_interface_of_1_1(card_check):
    card = CARD | {"capabilities": {"userArtifacts": True}}
    assert [finding["severity"] for finding in card_check(card)[1]["findings"]] == ["warning"]
    card["supportedInterfaces"] = [INTERFACE, INTERFACE | {"protocolVersion": "1.1"}]
    assert (card_check(card)[1]["version"], card_check(card)[1]["findings"]) == ("1.1", [])


@pytest.mark.parametrize(
    ("change", "paths"),
    [
        ({}, []),
        ({"url": "http://0.0.0.0:80"}, ["url"]),
        (
            {"additionalInterfaces": [{"url": "/a", "transport": "JSONRPC"}]},
            ["additionalInterfaces[0].url"],
        ),
        ({"skills": [{"id": "s", "name": "S", "description": "S"}]}, ["skills[0]"]),
        ({"security": [{"nobody": []}]}, ["security[0].nobody"]),
        (
            {
                "securitySchemes": {"k": {"type": "apiKey", "in": "body", "name": "K"}},
                "security": [],
            },
            ["securitySchemes.k.in"],
        ),
    ],
)
def test_a_card_of_0_3_is_held_to_0_3(card_check, change, paths):
    card = json.loads((CARDS / "old-0-3.json").read_text()) | change
    code, facts = card_check(card)
    assert [f["path"] for f in facts["findings"] if f["severity"] == "error"] == paths
    assert (code, facts["version"]) == (bool(paths), "0.3")
    assert any("supportedInterfaces" in (f["help"] or "") for f in facts["findings"])


def test_a_card_in_the_old_form_that_declares_1_0(card_check):
    card = json.loads((CARDS / "old-0-3.json").read_text()) | {"protocolVersion": "1.0"}
    code, facts = card_check(card)
    assert (code, facts["version"]) == (1, "1.0")
