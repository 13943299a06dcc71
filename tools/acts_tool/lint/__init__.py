"""Find what is wrong with a corpus."""

from acts_tool.lint.engine import lint
from acts_tool.lint.finding import Finding
from acts_tool.lint.options import Options

__all__ = ["Finding", "Options", "lint"]
