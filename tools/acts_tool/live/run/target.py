"""The agent under test, and what the user provides for its tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from acts_tool.live.client.agent import AgentClient
from acts_tool.live.client.webhook import Listener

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
        long = [v for v in self.environment.values() if v and len(v) >= _SHORTEST_SECRET]
        return (*filter(None, [self.insufficient_token]), *long)


@dataclass(frozen=True)
class Target:
    client: AgentClient
    provided: RunnerVariables
    behaviors: frozenset[str] | None = None
    """None if the agent has not declared them."""
    listener: Listener | None = None
    """For webhooks. With none, a test that needs one starts its own, on loopback."""
    is_unscripted: bool = False
