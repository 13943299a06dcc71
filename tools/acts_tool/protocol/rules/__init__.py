"""The rules of behaviour, by topic."""

from acts_tool.protocol.rule import ReplyRule, SemanticRule
from acts_tool.protocol.rules import (
    access,
    cards,
    envelopes,
    generations,
    ids,
    lists,
    live_streams,
    push,
    refusals,
    replies,
    states,
    streams,
    tasks,
    timeline,
    user_artifacts,
    usual,
    validation,
)

# In the order in which an agent notices what is wrong with a request.
_MODULES = (
    *(access, envelopes, refusals, validation),
    *(states, ids, tasks, lists, streams, push, cards, replies),
    *(live_streams, user_artifacts, generations, timeline),
)
_NAMES = [(name, value) for module in _MODULES for name, value in vars(module).items()]
RULES = {name: value for name, value in _NAMES if isinstance(value, SemanticRule)}
REPLY_RULES = {name: value for name, value in _NAMES if isinstance(value, ReplyRule)}
USUAL_RULES = [value for value in vars(usual).values() if isinstance(value, SemanticRule)]
