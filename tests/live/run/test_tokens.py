"""Stored tokens and named agents."""

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import null

from tests.samples import document, write

GET = {"operation": "get_task", "params": {"id": "t"}}


class Memory(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get((service, name))

    def set_password(self, service, name, password):
        self.kept[service, name] = password

    def delete_password(self, service, name):
        del self.kept[service, name]


@pytest.fixture
def use_keyring():
    before = keyring.get_keyring()
    yield keyring.set_keyring
    keyring.set_keyring(before)


def test_a_stored_token_goes_to_its_origin_alone(acts, attempt, mock, use_keyring):
    use_keyring(Memory())
    agent, other = mock(), mock()
    assert acts("token", "set", f"{agent.url}/a2a", input="hush-hush\r\n").exit_code == 0

    def sent(to, *options):
        return attempt(to, [GET], "-v", *options).output, to.requests[-1].headers["Authorization"]

    output, header = sent(agent)
    assert header == "Bearer hush-hush" and "stored token" in output and "hush" not in output
    assert sent(agent, "--token", "mine")[1] == "Bearer mine"
    assert sent(agent, "--no-stored-token")[1] is None
    assert sent(other)[1] is None
    agent.card["supportedInterfaces"][1]["url"] = other.url
    assert "not for" in attempt(agent, [GET], "--allow-host", "127.0.0.1").why
    assert len(other.requests) == 1
    assert [acts("token", "delete", agent.url).exit_code for _ in range(2)] == [0, 2]


def test_with_no_keyring_the_variable_is_named(acts, use_keyring):
    for backend in (keyring.get_keyring(), null.Keyring()):
        use_keyring(backend)
        done = acts("token", "set", "https://agent.invalid", input="hush")
        assert done.exit_code == 2 and "ACTS_TOKEN" in done.stderr


def test_the_settings_name_an_agent_but_no_secret(acts, mock, tmp_path):
    agent, settings = mock(), tmp_path / "acts-tool.toml"
    settings.write_text(f'[env.staging]\nurl = "{agent.url}"\n')
    path = write("t.acts.yaml", document("operation: list_tasks"))
    acts("run", path, "--env", "staging")
    assert agent.requests
    assert "did you mean `staging`" in acts("run", path, "--env", "stagin").stderr
    assert "either" in acts("run", path, "--env", "staging", "--url", agent.url).stderr
    settings.write_text('[env.staging]\ntoken = "x"\n')
    assert "unknown setting `token`" in acts("run", path, "--env", "staging").stderr
