import json

import pytest

from tests.live.check.agents import Hello
from tests.live.run.conftest import mock  # noqa: F401


@pytest.fixture
def card_check(acts, tmp_path):
    def run(card, *arguments, encoding="utf-8"):
        (tmp_path / "card.json").write_text(json.dumps(card, indent="\t"), encoding)
        done = acts("card", "card.json", *arguments, "--format", "json")
        return done.exit_code, json.loads(done.stdout)

    return run


@pytest.fixture
def hello(mock):  # noqa: F811
    return lambda **card: Hello(mock(), **card)


@pytest.fixture
def check(acts):
    """Run `check`. `faults` has a tuple of result, name and message for each FAIL and WARN."""

    def run(agent, *options):
        done = acts("check", agent.url, "--format", "json", *options)
        done.checks = json.loads(done.stdout)["checks"]
        done.rows = [(row["result"], row["name"], row["message"]) for row in done.checks]
        done.faults = [row for row in done.rows if row[0] in ("fail", "warn")]
        return done

    return run
