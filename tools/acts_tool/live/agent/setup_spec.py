"""Which agent to start, as the command line says it: `profile=auth,fault=NAME`."""

import re
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace

from acts_tool.core.errors import ToolError
from acts_tool.core.wording import code, suggestion
from acts_tool.live.agent.forwarding import Forwarding
from acts_tool.live.agent.server import Agent, serve

_KEYS = ("profile", "fault", "variant", "port", "legacy")


@dataclass(frozen=True)
class AgentSetup:
    profile: str = "full"
    fault: str | None = None
    variant: str | None = None
    port: int = 0
    with_legacy: bool = False

    def amended(self, settings: str) -> "AgentSetup":
        """`settings` is KEY=VALUE, any number of times, with commas between."""
        choice = self
        for setting in filter(None, settings.split(",")):
            key, _, value = setting.partition("=")
            if key not in _KEYS:
                raise ToolError(f"an agent has no setting {code(key)}; {suggestion(key, _KEYS)}")
            if not value:
                raise ToolError(f"{code(key)} needs a value: {key}={key.upper()}")
            if key == "legacy":
                if value not in ("yes", "no"):
                    raise ToolError(f"`legacy` is `yes` or `no`, not {code(value)}")
                choice = replace(choice, with_legacy=value == "yes")
            elif key != "port":
                choice = replace(choice, **{key: value})  # type: ignore[arg-type]
            elif re.fullmatch("[0-9]{1,5}", value):
                choice = replace(choice, port=int(value))
            else:
                raise ToolError(f"{code(value)} is not a port")
        return choice

    def serve(self, forwarding: Forwarding) -> AbstractAsyncContextManager[Agent]:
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
    seen = set()
    for name in names:
        if not re.fullmatch(r"\w[\w.+-]*", name):
            raise ToolError(f"{code(name)} cannot name an agent; use letters, digits, `-` and `_`")
        if name in seen:
            raise ToolError(f"two agents are named {code(name)}")
        seen.add(name)
