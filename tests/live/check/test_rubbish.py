"""No reply of an agent ends `check` or `watch` in a traceback."""

import json
import os
import random
from copy import deepcopy
from types import SimpleNamespace

import pytest

from acts_tool.core.values import descendants, lookup
from acts_tool.live.check import watch
from tests.live.check.agents import artifact, chunk, task, update

RUBBISH = [None, True, 0, -1, 1.5, "", "x", "\ud800", [], [None], [[]], [{}], {}, {"x": []}]
SEEDS = int(os.environ.get("ACTS_RUBBISH_SEEDS", "8"))


def spoiling(request, dice):
    """Return a stand-in for the request that puts rubbish in random places of each reply."""

    def spoilt(value):
        holder = [json.loads(json.dumps(value))]
        for _ in range(dice.randrange(3)):
            at = dice.choice([at for at, _ in descendants(holder) if at])
            lookup(holder, at[:-1])[at[-1]] = deepcopy(dice.choice(RUBBISH))
        return holder[0]

    proxy = SimpleNamespace(body=request.body, headers=request.headers, path=request.path)
    proxy.send = lambda body: request.send(spoilt(body))
    proxy.stream = lambda events: request.stream(map(spoilt, events))
    return proxy


@pytest.fixture
def agent(hello):
    agent = hello(capabilities={"streaming": True})
    said = task("WORKING", "Hm")["status"]["message"]
    agent.task = task("WORKING", "Hm", artifacts=[artifact("a")], history=[said])
    events = [{"task": agent.task}, chunk("b"), update("COMPLETED", "Done")]
    agent.SendStreamingMessage = agent.SubscribeToTask = lambda params: events
    return agent


@pytest.mark.parametrize(
    ("method", "events"),
    [
        ("SendStreamingMessage", [7]),
        *((method, []) for method in ("SendMessage", "GetTask", "ListTasks", "CancelTask")),
    ],
)
def test_a_stream_without_a_result_fails(agent, check, method, events):
    setattr(agent, method, lambda params: events)
    rows = check(agent).checks
    assert any(
        row["requirement"] == "data.same-model" and "event" in row["message"] for row in rows
    )


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_wrong_kind_anywhere_in_a_reply(agent, acts, monkeypatch, seed):
    monkeypatch.setattr(watch, "_FIRST_DELAY", 0.001)
    dice = random.Random(seed)

    agent.server.script = lambda request: agent.answer(spoiling(request, dice))
    output = ("--format", dice.choice(["text", "json"]))
    assert acts("check", agent.url, *output).exit_code in (0, 1, 2)
    agent.task = task("COMPLETED", "Done", artifacts=[artifact("a")])
    agent.server.card["capabilities"]["streaming"] = dice.random() < 0.7
    assert acts("watch", agent.url, "t", "--interval", 0.05, *output).exit_code in (0, 1, 2)
