"""Run a plan against an agent at a URL."""

from dataclasses import dataclass, replace

from acts_tool.core.errors import ToolError
from acts_tool.core.wording import listed
from acts_tool.language.model import Test
from acts_tool.live.client.access import Access
from acts_tool.live.client.discovery import connect
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.scripted import is_scripted
from acts_tool.live.client.urls import agent_url, is_local
from acts_tool.live.client.webhook import listening
from acts_tool.live.run.engine import run_test
from acts_tool.live.run.pacing import paced
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.results import Result, Run, Watcher, problem_of
from acts_tool.live.run.target import RunnerVariables, Target
from acts_tool.protocol.cards import bindings_of


@dataclass(frozen=True)
class Remote:
    url: str
    access: Access
    assume_scripted: bool = False
    webhook_address: str | None = None
    webhook_url: str | None = None


async def run_remotely(
    plan: Plan,
    wanted: list[str],
    watcher: Watcher,
    remote: Remote,
    *,
    provided: RunnerVariables,
    behaviors: frozenset[str] | None,
    timeout: float,
    jobs: int,
) -> Run:
    """On the wanted bindings, or else on all that the card offers."""
    home, access = agent_url(remote.url), replace(remote.access, other_secrets=provided.secrets)
    mode = f"{'loopback' if is_local(home) else 'remote'}, at {access.masked(str(home))}"
    sdk = {"name": "unknown", "version": "unknown", "language": "unknown"}
    try:
        client = await connect(remote.url, access, timeout)
    except ClientError as error:
        pairs = plan.pairs(wanted or list(plan.tests[0].transports[:1]) or ["jsonrpc"])
        return Run([Result(test, binding, problem_of(error)) for test, binding in pairs], sdk, mode)
    card, offered = client.card, bindings_of(client.card)
    if not offered:
        raise ToolError("the card offers no A2A 1.0 interface; `acts-tool check URL` says more")
    if absent := [binding for binding in wanted if binding not in offered]:
        raise ToolError(f"the card offers {listed(offered)}, but not {listed(absent, 'or')}")
    sdk |= {key: access.masked(str(card[key]), 200) for key in ("name", "version") if card.get(key)}
    pairs = plan.pairs(wanted or offered)

    async def one(pair: tuple[Test, str]) -> Result:
        result = plan.refusal(*pair) or await run_test(*pair, target)
        advance()
        return result

    async with listening(remote.webhook_address, remote.webhook_url) as listener:
        is_ordinary = (
            not remote.assume_scripted
            and any(test.needs_script for test, _ in pairs)
            and await is_scripted(client, pairs[0][1]) is False
        )
        target = Target(client, provided, behaviors, listener, is_ordinary)
        with watcher(len(pairs), "tests") as advance:
            return Run(await paced(one, pairs, jobs), sdk, mode, is_ordinary)
