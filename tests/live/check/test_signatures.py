import json

import pytest
from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from google.protobuf.json_format import MessageToDict, ParseDict
from joserfc import jws
from joserfc.jwk import ECKey, OctKey

from acts_tool.live.check.card.canonical import payloads
from tests.live.check.samples import CARD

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
        jwks = {"keys": [{"kty": "unheard-of"}, key.as_dict(private=False)]}
        (tmp_path / "keys.json").write_text(json.dumps(jwks))
        found = card_check(card, "--jwks", "keys.json")[1]["findings"]
        return [(f["severity"], f["message"]) for f in found if "signature" in f["rule"]]

    return run


def test_the_example_of_section_8_4_1():
    capabilities = {"streaming": False, "pushNotifications": False, "extensions": []}
    card = {"name": "A", "description": "", "capabilities": capabilities, "skills": []}
    assert next(payloads(card)).content == (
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


def test_what_the_sdk_leaves_unsigned_is_named(verified):
    card = signed_by_sdk(CARD, KEY) | {"securityRequirements": [{}], "url": "https://b.example"}
    [(severity, message)] = verified(card)
    assert severity == "warning" and "`securityRequirements` and `url`" in message


@pytest.mark.filterwarnings("ignore")
def test_a_public_key_is_never_taken_for_a_shared_secret(verified):
    secret = OctKey.import_key(KEY.as_dict()["x"])
    header = {"alg": "HS256", "kid": KEY.kid, "typ": "JOSE"}
    protected, _, value = jws.serialize_compact(header, next(payloads(CARD))[0], secret).split(".")
    card = CARD | {"signatures": [{"protected": protected, "signature": value}]}
    assert [severity for severity, _ in verified(card)] == ["error"]


def test_a_file_without_keys(acts, tmp_path):
    (tmp_path / "keys.json").write_text('{"keys": [1, {"kty": "EC"}]}')
    done = acts("card", "-", "--jwks", "keys.json", input=json.dumps(CARD))
    assert done.exit_code == 2 and "no usable JSON Web Key: " in done.stderr
