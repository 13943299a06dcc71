"""Find what is wrong with a corpus."""

from acts_tool.analysis.lint.engine import lint
from acts_tool.analysis.lint.located import LocatedDiagnostic
from acts_tool.analysis.lint.options import Options

__all__ = ["LocatedDiagnostic", "Options", "lint"]
