"""A credential that an agent echoes shows in the output of no command."""

import json
from urllib.parse import unquote_plus

import pytest

from tests.live.run.conftest import mock  # noqa: F401

TEST = {"id": "CORE-TRY-001", "name": "Try", "level": "must"}
STEP = {"id": "get", "operation": "get_task", "params": {"id": "t"}, "expect": {"status": 200}}
COMMANDS = [
    "check {url}",
    "check {url} --format json --junit out",
    "check --env mine",
    "card {url}",
    "card {url} --migrate",
    "watch {url} t",
    "run t.acts.json --url {url} -v --report out",
    "interop a={url} b={url} -v --report out",
]


@pytest.mark.parametrize("key", ["k3y-k3y-k3y", "k3y%2Fk3y+k3y%22%3D"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_key_in_the_query_is_masked_when_echoed_alone(acts, mock, tmp_path, command, key):  # noqa: F811
    echo = f"bad key {unquote_plus(key)} or {key}"
    error = {"code": -32602, "message": echo}
    agent = mock(lambda request: request.send({"jsonrpc": "2.0", "id": 1, "error": error}, 400))
    agent.card |= {"name": echo, "defaultInputModes": [echo]}
    agent.card_path += f"?v=2&key={key}"
    url = f"{agent.url}?v=2&key={key}"
    suite = {"id": "try", "name": "Try", "tests": [TEST | {"steps": [STEP]}]}
    document = {"acts_version": "1.0", "spec_version": "1.0", "suites": [suite]}
    (tmp_path / "t.acts.json").write_text(json.dumps(document))
    (tmp_path / "acts-tool.toml").write_text(f'[env.mine]\nurl = "{url}"')
    (tmp_path / "out").touch()
    output = acts(*command.format(url=url).split()).output + (tmp_path / "out").read_text()
    assert "k3y" not in output and "bad key *** or ***" in output
    assert ("write it back" in output) == ("--migrate" in command)


def test_a_token_in_an_unusable_address_is_masked(acts, mock):  # noqa: F811
    agent = mock()
    agent.card["supportedInterfaces"][0]["url"] = "http://127.0.0.1:s3cret-token"
    output = acts("watch", agent.url, "t", "--token", "s3cret-token").output
    assert "not a valid URL" in output and "s3cret" not in output


def test_interop_masks_whole_a_key_that_starts_with_another_agents(acts, mock):  # noqa: F811
    agent, other = mock(), mock()
    agent.card_path += "?key=k3y-k3y-k3y"
    other.card_path += "?key=k3y-k3y-k3y-and-the-rest"
    first, second = (f"{one.url}?{one.card_path.partition('?')[2]}" for one in (agent, other))
    output = acts("interop", f"a={first}", f"b={second}").output
    assert f"{other.url}?***" in output and "the-rest" not in output
