"""The data that ships with the package."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

GRAMMAR = Path(str(files("acts_tool.grammar")))
CORPUS = Path(str(files("acts_tool.corpus")))


@cache
def read_schema(name: str) -> Any:
    """grammar/NAME.schema.json. Callers share the result, so they must not change it."""
    return json.loads((GRAMMAR / f"{name}.schema.json").read_bytes())
