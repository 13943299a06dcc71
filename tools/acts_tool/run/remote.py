"""Run a plan against an agent at a URL."""

from dataclasses import replace

from acts_tool.client.access import Access
from acts_tool.client.discovery import connect
from acts_tool.client.errors import ClientError
from acts_tool.client.urls import agent_url, is_local
from acts_tool.errors import ToolError
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_of
from acts_tool.run.engine import run_test
from acts_tool.run.pacing import paced
from acts_tool.run.plan import Plan
from acts_tool.run.results import Result, Run, Watcher, problem_of
from acts_tool.run.target import Provided, Target
from acts_tool.wording import listed


async def run_remotely(
    plan: Plan,
    wanted: list[str],
    watcher: Watcher,
    *,
    url: str,
    access: Access,
    provided: Provided,
    behaviors: frozenset[str] | None,
    timeout: float,
    jobs: int,
) -> Run:
    """On the wanted bindings, or else on all that the card offers."""
    home = agent_url(url)
    mode = f"{'loopback' if is_local(home) else 'remote'}, at {home}"
    sdk = {"name": "unknown", "version": "unknown", "language": "unknown"}
    try:
        client = await connect(url, replace(access, other_secrets=provided.secrets), timeout)
    except ClientError as error:
        problem = problem_of(error)
        pairs = plan.pairs(wanted or list(plan.tests[0].transports[:1]) or ["jsonrpc"])
        return Run([Result(test, binding, problem) for test, binding in pairs], sdk, mode)
    card, access = client.card, client.access
    offered = bindings_of(card)
    if not offered:
        raise ToolError("the card offers no A2A 1.0 interface; `acts-tool card URL` says more")
    if absent := [binding for binding in wanted if binding not in offered]:
        raise ToolError(f"the card offers {listed(offered)}, but not {listed(absent, 'or')}")
    sdk |= {key: access.masked(str(card[key]), 200) for key in ("name", "version") if card.get(key)}
    target, pairs = Target(client, provided, behaviors), plan.pairs(wanted or offered)

    async def one(pair: tuple[Test, str]) -> Result:
        result = plan.refusal(*pair) or await run_test(*pair, target)
        advance()
        return result

    with watcher(len(pairs), "tests") as advance:
        return Run(await paced(one, pairs, jobs), sdk, mode)
