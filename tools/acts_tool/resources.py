"""The data that ships with the package."""

import json
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

# Not importlib.resources, which is slow to import and gives these same folders.
GRAMMAR = Path(import_module("acts_tool.grammar").__path__[0])
CORPUS = Path(import_module("acts_tool.corpus").__path__[0])


@cache
def read_schema(name: str) -> Any:
    """Read grammar/NAME.schema.json. Callers share the result, so they must not change it."""
    return json.loads((GRAMMAR / f"{name}.schema.json").read_bytes())
