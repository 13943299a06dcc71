"""`acts-tool agent`."""

import asyncio
import signal
from contextlib import suppress

import click


@click.command("agent")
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
    help="Port for the card, JSON-RPC and HTTP+JSON. By default, and for gRPC, any free port.",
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
def command(profile: str, port: int, fault: str | None, variant: str | None) -> None:
    """Serve the reference agent on loopback, until Ctrl-C.

    It is built on the official a2a-sdk, speaks A2A 1.0 over JSON-RPC, HTTP+JSON and gRPC, and acts
    out the standard tck- behaviours. Needs acts-tool[run].
    """
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve_until_stopped(profile, port, fault, variant))


async def _serve_until_stopped(
    profile: str, port: int, fault: str | None, variant: str | None
) -> None:
    from acts_tool.agent import FAULTS, VARIANTS, serve

    stopped = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with serve(profile, fault, port, variant=variant) as agent:
        facts = {
            "URL": agent.url,
            "Card": f"{agent.url}/.well-known/agent-card.json",
            "gRPC": agent.grpc_address,
            "Profile": profile,
            "Token": agent.token,
            "Insufficient token": agent.insufficient_token,
            "Other user's token": agent.other_user_token,
            "Other user's task": agent.other_user_task_id,
        }
        if name := fault or variant:
            label, chosen = ("Fault", FAULTS[name]) if fault else ("Variant", VARIANTS[name])
            facts[label] = f"{name} (section {chosen.section}): {chosen.summary}"
            if profile not in chosen.profiles:
                click.echo(f"{name} shows only with --profile {chosen.profiles[0]}.", err=True)
        click.echo("\n".join(f"{label + ':':<20}{value}" for label, value in facts.items()))
        click.echo("Press Ctrl-C to stop.", err=True)
        await stopped.wait()
