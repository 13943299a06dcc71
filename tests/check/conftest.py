import json

import pytest


@pytest.fixture
def card_check(acts, tmp_path):
    def run(card, *arguments, encoding="utf-8"):
        (tmp_path / "card.json").write_text(json.dumps(card, indent="\t"), encoding)
        done = acts("card", "card.json", *arguments, "--format", "json")
        return done.exit_code, json.loads(done.stdout)

    return run
