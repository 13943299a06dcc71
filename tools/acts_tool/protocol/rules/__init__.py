"""The rules of behaviour, by topic."""

from importlib import import_module
from typing import TypeVar

from acts_tool.protocol.rule import ReplyRule, SemanticRule

_Rule = TypeVar("_Rule")

# In the order in which an agent notices what is wrong with a request.
_TOPICS = (
    *("access", "envelopes", "refusals", "states", "ids", "tasks", "lists", "streams", "push"),
    *("cards", "live_streams", "user_artifacts", "generations", "timeline"),
)


def _rules_in(kind: type[_Rule], *topics: str) -> dict[str, _Rule]:
    """Return the rules that some modules of this package define, by name."""
    modules = [vars(import_module(f"{__name__}.{topic}")) for topic in topics]
    return {name: each for m in modules for name, each in m.items() if isinstance(each, kind)}


RULES = _rules_in(SemanticRule, *_TOPICS)
REPLY_RULES = _rules_in(ReplyRule, "replies")
USUAL_RULES = list(_rules_in(SemanticRule, "usual").values())
