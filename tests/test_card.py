import json

import pytest

INTERFACE = {"url": "https://a.example/rpc", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
CARD = {
    "name": "Agent {{x \N{ROBOT FACE}",
    "description": "Does things",
    "version": "1",
    "supportedInterfaces": [INTERFACE],
    "capabilities": {"extensions": [{"uri": "urn:x", "params": {"url": {"any": 1}}}]},
    "defaultInputModes": ["text/plain"],
    "defaultOutputModes": ["text/plain"],
    "skills": [{"id": "s", "name": "S", "description": "A skill", "tags": ["t"]}],
}


@pytest.fixture
def check(acts, tmp_path):
    def run(card, *arguments, encoding="utf-8"):
        (tmp_path / "card.json").write_text(json.dumps(card, indent="\t"), encoding)
        done = acts("card", "card.json", *arguments, "--format", "json")
        return done.exit_code, json.loads(done.stdout)

    return run


def test_a_good_card_and_the_tests_that_apply(check):
    code, facts = check(CARD, encoding="utf-8-sig")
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
def test_one_slip_is_one_finding(check, change, severity, path):
    code, facts = check(CARD | change)
    assert [(f["severity"], f["path"]) for f in facts["findings"]] == [(severity, path)]
    assert code == (severity == "error")


def test_each_old_field_is_named_with_its_replacement(check):
    old = {
        "url": ("https://a.example", "supportedInterfaces[0].url"),
        "preferredTransport": ("JSONRPC", "protocolBinding"),
        "protocolVersion": ("0.3.0", "supportedInterfaces"),
        "additionalInterfaces": ([], "supportedInterfaces"),
        "security": ([], "securityRequirements"),
        "supportsAuthenticatedExtendedCard": (True, "capabilities.extendedAgentCard"),
    }
    schemes = {"securitySchemes": {"b": {"type": "apiKey", "in": "header", "name": "K"}}}
    code, facts = check(CARD | schemes | {name: value for name, (value, _) in old.items()})
    helps = {finding["path"]: finding["help"] for finding in facts["findings"]}
    assert code == 1 and helps.keys() == {*old, "securitySchemes.b.type", "securitySchemes.b.in"}
    assert "apiKeySecurityScheme" in helps["securitySchemes.b.type"]
    assert all(replacement in helps[name] for name, (_, replacement) in old.items())


@pytest.mark.parametrize("text", ["", "[]", "{", "<html>", '{"name": "a",}'])
def test_what_is_no_card(acts, text):
    done = acts("card", "-", input=text)
    assert done.exit_code == 2 and "not an Agent Card" in done.stderr


def test_text_names_the_line(acts):
    done = acts("card", "-", input=json.dumps({"url": "\x1b[2J", **CARD}, indent=1))
    assert "-:2 (url)" in done.stdout and "tests apply" in done.stdout
