"""Find what is wrong with a corpus."""

from acts_tool.analysis.lint.engine import Options, lint
from acts_tool.analysis.lint.located import LocatedDiagnostic

__all__ = ["LocatedDiagnostic", "Options", "lint"]
