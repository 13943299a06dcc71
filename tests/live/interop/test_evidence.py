"""An edge passes only if the callee was reached through the caller."""

import pytest

from acts_tool.live.client.instruction import PUSH_PATH, Forward, decode
from tests.live.interop import agents
from tests.live.interop.agents import DIRECT, Honest, completed

OURS = ("a=reference", "b=reference")
PLAIN = ("--binding", "jsonrpc", "--mode", "send")
BETWEEN_OURS = {("a", "b"), ("b", "a")}
INTO, OUT_OF = {("a", "m"), ("b", "m")}, {("m", "a"), ("m", "b")}


@pytest.mark.parametrize(
    ("kind", "failing", "words"),
    [
        (Honest, set(), None),
        (agents.Echoes, INTO | OUT_OF, "does not follow"),
        (agents.EchoesWhatIsPrintable, INTO | OUT_OF, "does not follow"),
        (agents.Canned, INTO | OUT_OF, "traversal-completed"),
        (agents.DropsCalls, OUT_OF, "did not bring back the token of a"),
        (agents.Replays, OUT_OF, "did not bring back the token of a"),
        (agents.AnswersForItsCallee, OUT_OF, "answers for its callee"),
        (agents.OnlyReadsTheCard, OUT_OF, "a lists no task for the call"),
    ],
)
def test_an_agent_that_cheats_costs_only_its_own_edges(interop, mock, kind, failing, words):
    done = interop(*OURS, f"m={kind(mock()).url}", *PLAIN)
    assert done.pairs("fail") == failing
    assert done.pairs("pass") == (BETWEEN_OURS | INTO | OUT_OF) - failing
    assert not words or words in done.edges["m", "a", "jsonrpc", "send"]["message"]


def test_an_agent_that_hangs_is_waited_for_once(interop, mock):
    other = agents.Hangs(mock())
    done = interop(*OURS, f"m={other.url}", *PLAIN, "--timeout", "3")
    assert (done.pairs("fail"), done.pairs("pass")) == (INTO | OUT_OF, BETWEEN_OURS)
    assert len(other.server.requests) == 1


def test_a_chain_that_fails_only_as_a_whole_is_noted(acts, mock):
    class NeverPassesOn(Honest):
        def answer(self, content, request):
            is_from_agent = "Accept-Encoding" in request.headers
            calls = any(isinstance(step, Forward) for step in decode(content))
            return "no" if calls and is_from_agent else super().answer(content, request)

    done = acts("interop", "a=reference", f"m={NeverPassesOn(mock()).url}", *PLAIN)
    assert done.exit_code == 0
    assert "each edge passes alone, but their chain of calls failed" in done.stdout


def test_a_push_by_the_caller_is_not_the_callees(interop, mock, monkeypatch):
    class PushesItsOwnTask(Honest):
        def follow(self, steps):
            text = super().follow(steps)
            for url in filter(None, (getattr(step, "push_url", None) for step in steps)):
                self.status = DIRECT.post(url + PUSH_PATH, json=completed(text)).status_code
            return text

    monkeypatch.setattr("acts_tool.live.interop.engine._PUSH_SECONDS", 0.1)
    other = PushesItsOwnTask(mock())
    options = ("--edge", "m:a", "--binding", "jsonrpc", "--mode", "push")
    done = interop("a=reference", f"m={other.url}", *options)
    assert (other.status, done.pairs("fail")) == (200, {("m", "a")})


@pytest.mark.parametrize(
    ("demand", "is_locked"),
    [
        ({"securityRequirements": [{}]}, False),
        ({"securityRequirements": [{"schemes": {"b": {}}}]}, True),
        ({"security": [{"b": []}, {}]}, False),
        ({"security": [{"b": []}]}, True),
    ],
)
def test_only_a_demand_for_credentials_excuses_an_edge(interop, mock, demand, is_locked):
    callee = Honest(mock())
    callee.server.card |= demand
    done = interop(f"m={agents.DropsCalls(mock()).url}", f"n={callee.url}", *PLAIN)
    assert (("m", "n") in done.pairs("fail")) != is_locked
