"""What a change to a corpus means for the agents that it tests."""

from acts_tool.diff.corpora import Comparison, compare
from acts_tool.diff.terminal import summary_lines

__all__ = ["Comparison", "compare", "summary_lines"]
