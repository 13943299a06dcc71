import json
from base64 import urlsafe_b64encode

import pytest
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from google.protobuf.json_format import MessageToDict, ParseDict
from joserfc import jws
from joserfc.jwk import ECKey, OctKey, RSAKey

from acts_tool.core.values import lookup
from acts_tool.live.check.card.signatures import canonical_forms
from tests.live.check.samples import CARD, INTERFACE, SKILL

KEY, OTHER = (ECKey.generate_key("P-256", {"kid": kid}) for kid in ("now", "old"))


def signed_by_sdk(card, *keys):
    message = ParseDict(card, AgentCard())
    for key in keys:
        header = {"alg": "ES256", "kid": key.kid, "typ": "JOSE"}
        create_agent_card_signer(key.as_pem(private=True), header)(message)
    return MessageToDict(message)


@pytest.fixture
def verified(card_check, tmp_path):
    def run(card, key=KEY):
        jwks = {"keys": [{"kty": "unheard-of"}, key.as_dict(private=key.key_type == "oct")]}
        (tmp_path / "keys.json").write_text(json.dumps(jwks))
        found = card_check(card, "--jwks", "keys.json")[1]["findings"]
        return [(f["severity"], f["message"]) for f in found if "signature" in f["rule"]]

    return run


def test_the_example_of_section_8_4_1():
    capabilities = {"streaming": False, "pushNotifications": False, "extensions": []}
    card = {"name": "A", "description": "", "capabilities": capabilities, "skills": []}
    assert canonical_forms(card)[0].content == (
        b'{"capabilities":{"pushNotifications":false,"streaming":false},'
        b'"description":"","name":"A","skills":[]}'
    )


def test_a_card_that_the_sdk_signed(verified, card_check):
    card = signed_by_sdk(CARD | {"description": "long " * 40_000}, OTHER, KEY)
    assert [severity for severity, _ in verified(card | {"securitySchemes": {}})] == ["note"] * 2
    assert "holds with the key `now`" in verified(card)[1][1]
    assert "no signature was verified" in card_check(card)[1]["findings"][0]["message"]


def test_a_card_that_is_changed_unsigned_or_signed_by_another(verified):
    changed = signed_by_sdk(CARD, KEY) | {"name": "Impostor"}
    for card in (changed, CARD, signed_by_sdk(CARD, OTHER)):
        assert [severity for severity, _ in verified(card)] == ["error"]


OLD_INTERFACE = INTERFACE | {"protocolVersion": "0.3"}
FLOW = {"clientCredentials": {"tokenUrl": "https://a.example/token", "scopes": {"read": "Read"}}}
GUARDED = CARD | {
    "supportedInterfaces": [INTERFACE, OLD_INTERFACE, OLD_INTERFACE | {"protocolBinding": "GRPC"}],
    "capabilities": {"extendedAgentCard": True, "extensions": [{"uri": "urn:x"}]},
    "securitySchemes": {
        "o": {"oauth2SecurityScheme": {"flows": FLOW}},
        "k": {"apiKeySecurityScheme": {"location": "header", "name": "K"}},
    },
    "securityRequirements": [{"schemes": {"o": {"list": ["read"]}}}],
    "skills": [SKILL | {"securityRequirements": [{"schemes": {"o": {"list": ["read"]}}}]}],
}


def served_by_sdk():
    card = ParseDict(signed_by_sdk(GUARDED, KEY), AgentCard())
    return json.loads(json.dumps(agent_card_to_dict(card)))


def test_the_fields_of_0_3_that_the_sdk_adds_after_signing(verified):
    [(severity, message)] = verified(served_by_sdk())
    assert severity == "note" and "only repeat" in message


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["url"], "https://b.example"),
        (["preferredTransport"], "GRPC"),
        (["additionalInterfaces", 0, "url"], "https://b.example"),
        (["security"], [{"o": ["read"]}, {}]),
        (["security"], []),
        (["skills", 0, "security"], [{}]),
        (["securityRequirements"], [*GUARDED["securityRequirements"], {}]),
        (["securityRequirements", 0, "schemes", "k"], {}),
        (["securitySchemes", "m"], {"mtlsSecurityScheme": {}}),
        (["securitySchemes", "k", "in"], "query"),
        (["securitySchemes", "o", "flows", "clientCredentials", "tokenUrl"], "https://b.example"),
        (["capabilities", "extensions", 0, "params"], {"trust": ""}),
        (["x-vendor"], 1),
    ],
)
def test_nothing_can_be_added_to_a_signed_card(verified, path, value):
    card = served_by_sdk()
    lookup(card, tuple(path[:-1]))[path[-1]] = value
    [(severity, message)] = verified(card)
    assert severity == "error" and "does not cover" in message


def test_an_empty_required_field_that_the_sdk_leaves_out_only_warns(verified):
    [(severity, message)] = verified(signed_by_sdk(CARD | {"capabilities": {}}, KEY))
    assert severity == "warning" and "holds" in message


def signed(key, alg="ES256", unprotected=None, **header):
    protected = urlsafe_b64encode(
        json.dumps({"alg": alg, "kid": "now", "typ": "JOSE", **header}).encode()
    )
    protected = protected.rstrip(b"=")
    payload = urlsafe_b64encode(canonical_forms(CARD)[0].content).rstrip(b"=")
    value = jws.JWSRegistry.algorithms[alg].sign(protected + b"." + payload, key)
    signature = {"protected": protected.decode(), "header": unprotected}
    return CARD | {
        "signatures": [signature | {"signature": urlsafe_b64encode(value).decode().rstrip("=")}]
    }


@pytest.mark.parametrize(
    ("header", "key_fields", "cause"),
    [
        ({"crit": ["exp"], "exp": 1}, {}, "`crit`"),
        ({"crit": ["kid"]}, {}, "`crit`"),
        ({"crit": []}, {}, "`crit`"),
        ({"unprotected": {"crit": ["x"]}}, {}, "`crit`"),
        ({"unprotected": {"kid": "other"}}, {}, "both headers"),
        ({}, {"use": "enc"}, "`use`"),
        ({}, {"alg": "ES384"}, "`alg`"),
        ({}, {"key_ops": ["sign"]}, "`key_ops`"),
    ],
)
def test_a_refusal_names_its_cause(verified, header, key_fields, cause):
    assert [severity for severity, _ in verified(signed(KEY))] == ["note"]
    found = verified(signed(KEY, **header), ECKey.import_key(KEY.as_dict() | key_fields))
    assert {severity for severity, _ in found} == {"error"} and cause in found[0][1]


@pytest.mark.filterwarnings("ignore")
def test_keys_that_are_too_short(verified):
    for key, alg in ((RSAKey.generate_key(1024), "RS256"), (OctKey.generate_key(128), "HS256")):
        [(severity, message)] = verified(signed(key, alg), key)
        assert severity == "error" and "RFC 7518" in message


@pytest.mark.filterwarnings("ignore")
def test_a_public_key_is_never_taken_for_a_shared_secret(verified):
    secret = OctKey.import_key(KEY.as_dict()["x"])
    header = {"alg": "HS256", "kid": KEY.kid, "typ": "JOSE"}
    protected, _, value = jws.serialize_compact(
        header, canonical_forms(CARD)[0].content, secret
    ).split(".")
    card = CARD | {"signatures": [{"protected": protected, "signature": value}]}
    assert [severity for severity, _ in verified(card)] == ["error"]


def test_a_file_without_keys(acts, tmp_path):
    (tmp_path / "keys.json").write_text('{"keys": [1, {"kty": "EC"}]}')
    done = acts("card", "-", "--jwks", "keys.json", input=json.dumps(CARD))
    assert done.exit_code == 2 and "no usable JSON Web Key: " in done.stderr


def test_a_fetched_card_with_a_duplicate_key_is_refused(mock, acts):
    server = mock()
    server.card = b'{"name": "a", "name": "b"}'
    done = acts("card", server.url)
    assert done.exit_code == 2 and "`name`" in done.stderr


def test_check_does_not_pass_a_card_whose_signature_fails(hello, check, tmp_path):
    (tmp_path / "keys.json").write_text(json.dumps(KEY.as_dict(private=False)))
    agent = hello()

    def results():
        rows = check(agent, "--jwks", "keys.json").rows
        return [row[:2] for row in rows if row[1] in ("card", "signature")]

    agent.server.card = signed_by_sdk(
        agent.server.card | {"capabilities": {"streaming": False}}, KEY
    )
    assert results() == [("pass", "card"), ("pass", "signature")]
    agent.server.card["name"] = "Impostor"
    assert results() == [("fail", "card")]
