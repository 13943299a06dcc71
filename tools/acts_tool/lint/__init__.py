"""Find what is wrong with a corpus."""

from acts_tool.lint.engine import lint
from acts_tool.lint.located import LocatedDiagnostic
from acts_tool.lint.options import Options

__all__ = ["LocatedDiagnostic", "Options", "lint"]
