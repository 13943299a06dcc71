"""A whole step for each operation: the one that `new` writes."""

import re
from collections.abc import Iterator
from itertools import count

from acts_tool.analysis.new.operations import BY_OPERATION
from acts_tool.core.syntax.splices import block_lines
from acts_tool.editor import descriptions
from acts_tool.editor.choices import Choice, captures
from acts_tool.editor.place import Place

_TO_FILL_IN = re.compile(r"(?<=^id: )\S+|(?<=\{\{)[\w-]+\.(\w+)(?=\}\})|tck-[\w-]+")
_TAB_STOP = re.compile(r"\$\{\d+:([^}]*)\}|\\(.)")


def step_snippets(place: Place) -> Iterator[tuple[Choice, str]]:
    """Yield one step snippet for each operation, without the leading `- `.

    A reference in it starts as the test's own capture of that name, if there is one.
    """
    known = {choice.label.partition(".")[2]: choice.label for choice in captures(place)}
    taken = place.scenario.by_id if place.scenario else {}
    for operation, example in BY_OPERATION.items():
        step = example.step
        names = (f"{step['id']}-{n}" if n > 1 else step["id"] for n in count(1))
        step = step | {"id": next(name for name in names if name not in taken)}
        snippet = _with_tab_stops("\n  ".join(block_lines(step)), known)
        preview = descriptions.fenced("- " + without_tab_stops(snippet), "yaml")
        yield Choice(operation, "snippet", "a whole step", preview), snippet


def _with_tab_stops(text: str, known: dict[str, str]) -> str:
    stops: dict[str, int] = {}

    def stop(match: re.Match[str]) -> str:
        number = stops.setdefault(match[0], len(stops) + 1)
        return f"${{{number}:{known.get(match[1], match[0]).replace('$', '')}}}"

    return _TO_FILL_IN.sub(stop, text.replace("$", r"\$"))


def without_tab_stops(snippet: str) -> str:
    """Return a snippet as plain text, with each tab stop replaced by its default."""
    return _TAB_STOP.sub(lambda match: match[1] or match[2], snippet)
