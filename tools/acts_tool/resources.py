"""The data that ships with the package."""

import json
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import rtoml

# Not importlib.resources, which is slow to import and gives these same folders.
GRAMMAR = Path(import_module("acts_tool.grammar").__path__[0])
CORPUS = Path(import_module("acts_tool.corpus").__path__[0])


@cache
def read_schema(name: str) -> Any:
    """Read grammar/NAME.schema.json. Callers share the result, so they must not change it."""
    return json.loads((GRAMMAR / f"{name}.schema.json").read_bytes())


def read_table(name: str) -> dict[str, Any]:
    """Read grammar/NAME.toml. tomllib would take a thirtieth of a cold lint for it."""
    return rtoml.loads((GRAMMAR / f"{name}.toml").read_text("utf-8"))
