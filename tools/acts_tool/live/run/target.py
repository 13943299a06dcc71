"""The options of a run, and the agent under test."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from acts_tool.live.client.agent import DEFAULT_TIMEOUT, AgentClient
from acts_tool.live.client.webhook import Listener
from acts_tool.live.run.own_tasks import OwnTasks
from acts_tool.protocol.operations import FIRST_VERSION


@dataclass(frozen=True)
class RunOptions:
    """The user's choices for a run. Most are named after their option of `acts-tool run`."""

    environment: Mapping[str, str | None] = field(default_factory=dict)
    """The variables that `{{env.NAME}}` may read; None if one is not set."""
    insufficient_token: str | None = None
    other_user_task: str | None = None
    behaviors: frozenset[str] | None = None
    """The behaviours that the agent declares, or None if it has no such file."""
    assume_scripted: bool = False
    transports: tuple[str, ...] = ()
    """The bindings to run on; by default, all that the agent offers."""
    timeout: float = DEFAULT_TIMEOUT
    jobs: int = 3
    webhook_listen: str | None = None
    webhook_url: str | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        """The values that must be masked in all output. A very short variable is no secret."""
        long = [value for value in self.environment.values() if value and len(value) >= 4]
        return (*filter(None, [self.insufficient_token]), *long)


class Probed(NamedTuple):
    """What the probe's messages showed of an agent."""

    is_scripted: bool | None = True
    """None if its answers do not tell."""
    trouble: str = ""
    """Why they do not tell."""
    seconds: float = 0
    """How long the agent took over a plain message."""


class Target(NamedTuple):
    """An agent to run tests on, with all that the run knows of it."""

    client: AgentClient
    options: RunOptions
    listener: Listener | None = None
    """It receives webhooks. With None, a test that needs one starts its own on loopback."""
    tasks: OwnTasks | None = None
    """None for the reference agent, which has no other caller and ends with its test."""
    probed: Probed = Probed()

    @property
    def variables(self) -> dict[str, str | None]:
        """The values of ACTS's runner variables, but for `webhookUrl`, which differs by test."""
        return {
            "baseUrl": str(self.client.url).rstrip("/"),
            "specVersion": FIRST_VERSION,
            "insufficientAuthToken": self.options.insufficient_token,
            "otherUserTaskId": self.options.other_user_task,
        }
