"""`acts-tool agent`."""

import asyncio
import signal
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

import click

from acts_tool.cli import options
from acts_tool.cli.console import notice
from acts_tool.protocol.prose import CARD_PATH

if TYPE_CHECKING:
    from acts_tool.live.agent.server import Agent, AgentSetup


@click.command("agent")
@click.argument("agents", nargs=-1, metavar="[NAME[:KEY=VALUE,...]]...")
@click.option(
    "--profile",
    type=click.Choice(
        ["full", "reduced", "auth", "open", "extension", "unconfigured", "corrected"]
    ),
    default="full",
    show_default=True,
    help="full: every capability. reduced: no streaming, push or extended card. "
    "auth: like full, and every call needs a token. open: like full, with no extended card. "
    "extension: like open, and one extension is required. "
    "unconfigured: like full, and the extended card is not set up. "
    "corrected: like open, with the SDK's departures from A2A put right.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="Port for the card, JSON-RPC and HTTP+JSON. By default, and for gRPC, any free port. "
    "Further agents take the ports after it.",
)
@click.option(
    "--fault",
    metavar="NAME",
    help="Break one rule of A2A on purpose, such as ignores-history-length. "
    "An unknown name lists the faults.",
)
@click.option(
    "--variant",
    metavar="NAME",
    help="Take one freedom that A2A leaves, such as schemes-without-requirements. "
    "An unknown name lists the variants.",
)
@options.flag("--legacy", "with_legacy", help="Also serve A2A 0.3.")
@options.allow_host(
    help="A host besides loopback that an instruction of `acts-tool interop` may have it call."
)
def command(agents: tuple[str, ...], port: int, hosts: tuple[str, ...], **setup: Any) -> None:
    """Serve the reference agent on loopback, until Ctrl-C.

    It is built on the official a2a-sdk, speaks A2A 1.0 over JSON-RPC, HTTP+JSON and gRPC, and acts
    out the standard tck- behaviours. Needs acts-tool[run].

    For several agents, name each. The keys profile, fault, variant, port and legacy (yes or no)
    set one agent apart from what the options say.

    \b
        acts-tool agent sound locked:profile=auth odd:fault=ignores-history-length
    """
    from acts_tool.live.agent.server import AgentSetup, check_names

    written = [agent.partition(":") for agent in agents]
    check_names(name for name, _, _ in written)
    setups = {}
    for index, (name, _, settings) in enumerate(written or [("", "", "")]):
        by_options = AgentSetup(port=port + index if port else 0, **setup)
        setups[name] = by_options.with_settings(settings)
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve_until_stopped(setups, hosts))


async def _serve_until_stopped(setups: dict[str, "AgentSetup"], hosts: tuple[str, ...]) -> None:
    from acts_tool.live.agent.outbound import Forwarding

    stopped = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with AsyncExitStack() as stack:
        agents = {
            name: await stack.enter_async_context(setup.serve(Forwarding(hosts)))
            for name, setup in setups.items()
        }
        click.echo("\n\n".join(_described(name, agent) for name, agent in agents.items()))
        notice("Press Ctrl-C to stop.")
        await stopped.wait()


def _described(name: str, agent: "Agent") -> str:
    from acts_tool.live.agent import FAULTS, VARIANTS

    facts = {
        "Name": name,
        "URL": agent.url,
        "Card": agent.url + CARD_PATH,
        "gRPC": agent.grpc_address,
        "With a token, add": f"--allow-host {agent.grpc_address}",
        "Profile": agent.profile,
        "Token": agent.token,
        "Insufficient token": agent.insufficient_token,
        "Other user's token": agent.other_user_token,
        "Other user's task": agent.other_user_task_id,
    }
    if chosen := FAULTS.get(agent.fault or "") or VARIANTS.get(agent.variant or ""):
        label = "Fault" if agent.fault else "Variant"
        facts[label] = f"{chosen.name} (section {chosen.section}): {chosen.summary}"
        if agent.profile not in chosen.profiles:
            notice(f"{chosen.name} shows only with --profile {chosen.profiles[0]}.")
    return "\n".join(f"{label + ':':<20}{value}" for label, value in facts.items() if value)
