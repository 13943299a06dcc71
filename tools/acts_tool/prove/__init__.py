"""Which faults of the reference agent a corpus catches. Needs acts-tool[run]."""

from acts_tool.prove.proof import prove

__all__ = ["prove"]
