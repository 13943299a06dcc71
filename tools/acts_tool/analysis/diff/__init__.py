"""What a change to a corpus means for the agents that it tests."""

from acts_tool.analysis.diff.corpora import CorpusDiff, compare
from acts_tool.analysis.diff.output import summary_lines

__all__ = ["CorpusDiff", "compare", "summary_lines"]
