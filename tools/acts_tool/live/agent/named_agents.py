"""Read the agents that a command line names, with settings such as `profile=auth,fault=NAME`."""

import re
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace

from acts_tool.core.errors import ToolError
from acts_tool.core.wording import code, suggestion
from acts_tool.live.agent.outbound import Forwarding
from acts_tool.live.agent.server import Agent, serve

_KEYS = ("profile", "fault", "variant", "port", "legacy")


@dataclass(frozen=True)
class AgentSetup:
    """The settings of a reference agent that is to be started."""

    profile: str = "full"
    fault: str | None = None
    variant: str | None = None
    port: int = 0
    with_legacy: bool = False

    def with_settings(self, settings: str) -> "AgentSetup":
        """Return a copy with settings applied, given as KEY=VALUE with commas between."""
        setup = self
        for setting in filter(None, settings.split(",")):
            key, _, value = setting.partition("=")
            if key not in _KEYS:
                raise ToolError(f"an agent has no setting {code(key)}; {suggestion(key, _KEYS)}")
            if not value:
                raise ToolError(f"{code(key)} needs a value: {key}={key.upper()}")
            if key == "legacy":
                if value not in ("yes", "no"):
                    raise ToolError(f"`legacy` is `yes` or `no`, not {code(value)}")
                setup = replace(setup, with_legacy=value == "yes")
            elif key != "port":
                setup = replace(setup, **{key: value})  # type: ignore[arg-type]
            elif re.fullmatch("[0-9]{1,5}", value):
                setup = replace(setup, port=int(value))
            else:
                raise ToolError(f"{code(value)} is not a port")
        return setup

    def serve(self, forwarding: Forwarding) -> AbstractAsyncContextManager[Agent]:
        """Return a context in which the agent runs."""
        if self.port > 65535:
            raise ToolError(f"{code(self.port)} is not a port")
        return serve(
            self.profile,
            self.fault,
            self.port,
            variant=self.variant,
            with_legacy=self.with_legacy,
            forwarding=forwarding,
        )


def check_names(names: Iterable[str]) -> None:
    """Raise ToolError if the name of an agent is malformed or used twice."""
    seen = set()
    for name in names:
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise ToolError(f"{code(name)} cannot name an agent; use letters, digits, `-` and `_`")
        if name in seen:
            raise ToolError(f"two agents are named {code(name)}")
        seen.add(name)
