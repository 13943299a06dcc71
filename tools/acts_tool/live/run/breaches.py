"""Hold a test's exchanges to A2A's own rules, whatever the test asked."""

from acts_tool.language.behaviors import STANDARD
from acts_tool.language.model import Test
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.client.monitor import Monitor
from acts_tool.live.run.results import BrokenRule
from acts_tool.live.run.target import Target
from acts_tool.protocol.agent_state import Absence


def broken_rules(test: Test, target: Target, sent: list[tuple[str, Exchange]]) -> list[BrokenRule]:
    """`sent` has each exchange with its step's id. A rule counts once, where it first broke."""

    def absence(name: str) -> Absence | None:
        """An id that the user did not provide, and that no reply gave, is the test's own."""
        if name == target.provided.other_user_task:
            return "foreign"
        return None if not name or name in target.provided.environment.values() else "probable"

    behaviors = {name: STANDARD[name] for name in test.behaviors if name in STANDARD}
    monitor = Monitor(target.client.card, absence, behaviors)
    step_ids = {id(each): at for at, each in sent}
    found: dict[str, BrokenRule] = {}
    for exchange, breach in monitor.observe_all([exchange for _, exchange in sent]):
        if name := breach.requirement:  # a behaviour's promise is for the test itself to check
            rule = BrokenRule(name, breach.message, breach.is_warning, step_ids[id(exchange)])
            found.setdefault(name, rule)
    return list(found.values())
