"""The reference agent for other projects' tests: `serve` starts it on loopback."""

from acts_tool.live.agent import serve

__all__ = ["serve"]
