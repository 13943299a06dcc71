"""The agent under test, and what the user provides for its tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.webhook import Listener
from acts_tool.live.run.own_tasks import OwnTasks

_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class RunnerVariables:
    """The values of variables that come from outside the corpus."""

    environment: Mapping[str, str | None] = field(default_factory=dict)
    """The variables that `{{env.NAME}}` may read; None if one is not set."""
    insufficient_token: str | None = None
    other_user_task: str | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        """The values that must be masked in all output."""
        long = [v for v in self.environment.values() if v and len(v) >= _SHORTEST_SECRET]
        return (*filter(None, [self.insufficient_token]), *long)


class Probed(NamedTuple):
    """What the probe's messages showed of an agent."""

    is_scripted: bool | None = True
    """None if its answers do not tell."""
    trouble: str = ""
    """Why they do not tell."""
    seconds: float = 0
    """How long the agent took over a plain message."""


@dataclass(frozen=True)
class Target:
    """An agent to run tests on, with all that the run knows of it."""

    client: AgentClient
    provided: RunnerVariables
    behaviors: frozenset[str] | None = None
    """The behaviours that the agent declares, or None if it has no such file."""
    listener: Listener | None = None
    """It receives webhooks. With None, a test that needs one starts its own on loopback."""
    tasks: OwnTasks | None = None
    """None for the reference agent, which has no other caller and ends with its test."""
    probed: Probed = Probed()  # noqa: RUF009 (it is frozen)
