"""Run a plan against the reference agent. Each test gets a new one, so that none sees another's."""

from dataclasses import replace
from functools import cache
from importlib.metadata import version

import httpx

from acts_tool.core.values import Json
from acts_tool.language.model import Test
from acts_tool.language.preconditions import unmet_precondition
from acts_tool.live.agent import Hooks, serve
from acts_tool.live.agent.card import PROFILES, published_card
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import DEFAULT_TIMEOUT, AgentClient
from acts_tool.live.run.engine import run_test
from acts_tool.live.run.known import known_departures
from acts_tool.live.run.pacing import paced
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.results import Result, Run, Watcher
from acts_tool.live.run.target import RunnerVariables, Target
from acts_tool.protocol.operations import TRANSPORTS

DEFAULT_PROFILE = "full"


@cache
def _card(profile: str) -> Json:
    return published_card(profile, "", "")


def profile_for(test: Test) -> str:
    """Return the first profile of the reference agent that meets the test's preconditions."""
    suitable = (name for name in PROFILES if not unmet_precondition(test, _card(name)))
    return next(suitable, DEFAULT_PROFILE)


async def try_on_reference(
    test: Test,
    binding: str,
    provided: RunnerVariables,
    *,
    behaviors: frozenset[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    fault: str | None = None,
    variant: str | None = None,
    hooks: Hooks | None = None,
    profile: str | None = None,
    deadline: float | None = None,
) -> Result:
    """Start a reference agent, with a seeded fault or a variant if named, and run one test."""
    profile, with_grpc = profile or profile_for(test), binding == "grpc"
    async with serve(profile, fault, variant=variant, hooks=hooks, with_grpc=with_grpc) as agent:
        provided = RunnerVariables(
            provided.environment, agent.insufficient_token, agent.other_user_task_id
        )
        access = Access(
            {"authorization": f"Bearer {agent.token}"}, (agent.grpc_address,), provided.secrets
        )
        # A fault in the card must not turn the tests that would catch it into skips.
        card = published_card(profile, agent.url, agent.grpc_address) if fault else agent.card
        declared = behaviors or frozenset(agent.behaviors)
        target = Target(
            AgentClient(httpx.URL(agent.url), card, access, timeout), provided, declared
        )
        result = await run_test(test, binding, target, deadline)
    return replace(result, configuration=None if profile == DEFAULT_PROFILE else profile)


async def run_on_reference(
    plan: Plan,
    wanted: list[str],
    watcher: Watcher,
    *,
    provided: RunnerVariables,
    jobs: int,
    behaviors: frozenset[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Run:
    """Run the plan on the wanted bindings, or else on all."""
    pairs, departures = plan.pairs(wanted or list(TRANSPORTS)), known_departures(plan.selection)

    async def one(pair: tuple[Test, str]) -> Result:
        test, binding = pair
        result = plan.refusal(test, binding) or await try_on_reference(
            test, binding, provided, behaviors=behaviors, timeout=timeout
        )
        advance()
        return replace(result, known=departures.get((test.id, binding)))

    sdk = {
        "name": "a2a-python",
        "version": version("a2a-sdk"),
        "language": "python",
        "repository": "https://github.com/a2aproject/a2a-python",
    }
    with watcher(len(pairs), "tests") as advance:
        results = await paced(one, pairs, jobs)
    return Run(results, sdk, "loopback, the reference agent of acts-tool")
