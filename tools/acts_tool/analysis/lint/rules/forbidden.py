"""The keys that a project forbids."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from acts_tool.analysis.lint.context import Context, Environment, finds, finds_in_file
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.settings import Forbidden
from acts_tool.core.values import Json, descendants
from acts_tool.core.wording import code
from acts_tool.language.model import File

FORBIDDEN_KEY = Rule.error(
    "forbidden-key",
    "A key path is one that the project's settings forbid.",
    "Each `[[forbid]]` entry has a `path` and a `message`. The path matches the end of a key's "
    "path; list positions may be left out, and `*` stands for any one key. The example has "
    '`path = "steps.delay_ms"`.',
    """
      operation: list_tasks
    < delay_ms: 5000
    > repeat: {until: totalSize != 0}
    """,
)


@finds(FORBIDDEN_KEY)
def in_test(context: Context) -> Iterator[Diagnostic]:
    return _forbidden(context.test.data, context.environment.forbid, ".suites.0.tests.0")


@finds_in_file(FORBIDDEN_KEY)
def in_file(file: File, environment: Environment) -> Iterator[Diagnostic]:
    suites = [{**suite.data, "tests": []} for suite in file.suites]
    data = {**file.data, "suites": suites} if suites else file.data
    return _forbidden(data, environment.forbid, "")


@cache
def _pattern(path: str) -> re.Pattern[str]:
    keys = re.sub(r"\[[^\]]*\]", "", path).split(".")
    # The end of a path is matched anyway, and each `**` in a row would multiply the search.
    keys = [key for before, key in pairwise(["**", *keys]) if not before == key == "**"]
    wild = {"*": r"(\.[^.]+)", "**": r"(\.[^.]+)*"}
    # `steps.*.delay_ms` is how many would write a list's entries, so `*` may match a position.
    steps = (wild.get(key, r"\." + re.escape(key)) + r"(\.\d+)?" for key in keys)
    return re.compile("".join(steps) + "$")


def _forbidden(data: Json, forbid: tuple[Forbidden, ...], prefix: str) -> Iterator[Diagnostic]:
    for path, _ in descendants(data) if forbid else ():
        if path and isinstance(path[-1], str):
            text = prefix + "".join(f".{key}" for key in path)
            for entry in forbid:
                if _pattern(entry.path).search(text):
                    message = f"{code(entry.path)} is forbidden: {entry.message}"
                    yield FORBIDDEN_KEY.at(path, message, on_key=True)
