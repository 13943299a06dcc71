"""A decorated function or class becomes a fault or a variant that `prove` can use."""

import pickle

import pytest

from acts_tool.live.agent import FAULTS, VARIANTS
from acts_tool.live.agent.registry import fault


def test_each_can_be_sent_to_a_worker_process():
    declared = [*FAULTS.values(), *VARIANTS.values()]
    assert pickle.loads(pickle.dumps(declared)) == declared


def test_a_function_becomes_the_hook_that_its_decorator_names():
    @fault.token("auth.every-request", on="subscribe_to_task", over="rest")
    def shouts_token(token, extended_card):
        """Shouts."""
        return token.upper()

    assert (shouts_token.name, shouts_token.summary) == ("shouts-token", "Shouts.")
    assert (shouts_token.operations, shouts_token.bindings) == (("subscribe_to_task",), ("rest",))
    assert "reduced" not in shouts_token.profiles
    assert shouts_token().token("a", False) == "A"


def test_a_misspelt_hook_is_refused():
    with pytest.raises(AttributeError, match="befor"):
        fault.befor("auth.every-request")
