"""The data that ships with the package."""

from importlib.resources import files
from pathlib import Path

GRAMMAR = Path(str(files("acts_tool.grammar")))
CORPUS = Path(str(files("acts_tool.corpus")))
