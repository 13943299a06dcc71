import json
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal

from acts_tool.live.agent import serve
from tests.live.run.conftest import mock  # noqa: F401


@pytest.fixture
def interop(acts):
    """Run `interop`. `edges` has each edge by its caller, callee, binding and mode."""

    def run(*arguments):
        done = acts("interop", *arguments, "--format", "json")
        done.report = json.loads(done.stdout)
        keys = ("from", "to", "binding", "mode")
        done.edges = {tuple(map(edge.get, keys)): edge for edge in done.report["edges"]}
        done.where = lambda result: {k for k, e in done.edges.items() if e["result"] == result}
        done.pairs = lambda result: {key[:2] for key in done.where(result)}
        return done

    return run


@pytest.fixture
def running():
    """Start a reference agent in another thread, as if somebody else had."""
    with start_blocking_portal() as portal, ExitStack() as stack:
        yield lambda **how: stack.enter_context(portal.wrap_async_context_manager(serve(**how)))
