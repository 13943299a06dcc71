"""Run a plan against the reference agent. Each test gets a new one, so that none sees another's."""

from dataclasses import replace
from functools import cache
from importlib.metadata import version

import httpx

from acts_tool.language.known import known_departures
from acts_tool.language.model import Test
from acts_tool.language.preconditions import unmet_precondition
from acts_tool.live.agent import Hooks, serve
from acts_tool.live.agent.card import PROFILES, published_card
from acts_tool.live.client.access import Access
from acts_tool.live.client.agent import AgentClient
from acts_tool.live.run.engine import run_test
from acts_tool.live.run.pacing import Watcher, paced
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.results import Result, Run
from acts_tool.live.run.target import RunOptions, Target
from acts_tool.protocol.operations import TRANSPORTS

DEFAULT_PROFILE = "full"
_card = cache(published_card)


def profile_for(test: Test) -> str:
    """Return the first profile of the reference agent that meets the test's preconditions."""
    suitable = (name for name in PROFILES if not unmet_precondition(test, _card(name, "", "")))
    return next(suitable, DEFAULT_PROFILE)


async def try_on_reference(
    test: Test,
    binding: str,
    options: RunOptions,
    *,
    fault: str | None = None,
    variant: str | None = None,
    hooks: Hooks | None = None,
    profile: str | None = None,
    deadline: float | None = None,
) -> Result:
    """Start a reference agent, with a seeded fault or a variant if named, and run one test."""
    profile, with_grpc = profile or profile_for(test), binding == "grpc"
    async with serve(profile, fault, variant=variant, hooks=hooks, with_grpc=with_grpc) as agent:
        options = replace(
            options,
            insufficient_token=agent.insufficient_token,
            other_user_task=agent.other_user_task_id,
            behaviors=options.behaviors or frozenset(agent.behaviors),
        )
        headers = {"authorization": f"Bearer {agent.token}"}
        access = Access(headers, (agent.grpc_address,), options.secrets)
        # A fault in the card must not turn the tests that would catch it into skips.
        card = published_card(profile, agent.url, agent.grpc_address) if fault else agent.card
        client = AgentClient(httpx.URL(agent.url), card, access, options.timeout)
        result = await run_test(test, binding, Target(client, options), deadline)
    return replace(result, configuration=None if profile == DEFAULT_PROFILE else profile)


async def run_on_reference(plan: Plan, options: RunOptions, watcher: Watcher) -> Run:
    """Run the plan, and mark the known departures of the agent's SDK."""
    pairs, known = plan.pairs(options.transports or TRANSPORTS), known_departures(plan.selection)

    async def attempt(pair: tuple[Test, str]) -> Result:
        return plan.refusal(*pair) or await try_on_reference(*pair, options)

    with watcher(len(pairs), "tests") as advance:
        results = await paced(attempt, pairs, options.jobs, advance)
    sdk = {"name": "a2a-python", "version": version("a2a-sdk"), "language": "python"}
    sdk["repository"] = "https://github.com/a2aproject/a2a-python"
    return Run(results, sdk, "loopback, the reference agent of acts-tool").with_known(known)
