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
    modules = (import_module(f"{__name__}.{topic}") for topic in topics)
    members = (member for module in modules for member in vars(module).items())
    return {name: each for name, each in members if isinstance(each, kind)}


RULES = _rules_in(SemanticRule, *_TOPICS)
REPLY_RULES = _rules_in(ReplyRule, "replies")
USUAL_RULES = list(_rules_in(SemanticRule, "usual").values())
