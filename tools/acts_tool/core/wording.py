"""Small pieces of English that messages share."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

LINE_BREAK = re.compile(r"\r\n?|\n")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Replace the characters that a terminal would obey. Newlines and tabs are kept."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Make text printable, with each run of white space as one space."""
    return printable(" ".join(text.split()))


def shortened(text: str, limit: int) -> str:
    """Cut text to at most `limit` characters, with an ellipsis where it was cut."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def plural(count: int, noun: str) -> str:
    """Write a count with its noun, as in `2 tests`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(items: Iterable[str], last: str = "and") -> str:
    """Join items as in English: `a, b and c`."""
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def first_few(items: Sequence[str], most: int, rest: str = "{} more") -> list[str]:
    """Return the first `most` items, and then the number of the others in the words of `rest`."""
    return [*items[:most], rest.format(len(items) - most)] if len(items) > most else list(items)


def code(text: object) -> str:
    """Put a name in backticks, and cut it short if it is long."""
    return f"`{shortened(str(text), 80)}`"


@lru_cache(maxsize=4096)
def letters(name: str) -> str:
    """Drop a name's case and separators, so that `task_id` and `taskId` compare equal."""
    return re.sub(r"[-_ ]", "", name).lower()


def _edit_distance(left: str, right: str) -> int:
    """Count the characters that were added, dropped, changed or swapped."""
    rows = [list(range(len(right) + 1))]
    for i, a in enumerate(left, 1):
        row = [i]
        for j, b in enumerate(right, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (a != b))
            if i > 1 and j > 1 and a == right[j - 2] and b == left[i - 2]:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def near_miss(written: str, names: Iterable[str]) -> str | None:
    """Return the name that `written` is almost certainly a typo of, if there is one."""
    return _near_miss(written, tuple(names)) if len(written) < 200 else None


@lru_cache(maxsize=4096)
def _near_miss(written: str, names: tuple[str, ...]) -> str | None:
    word = letters(written)
    allowed = 1 if len(word) < 9 else 2
    close = [
        (_edit_distance(word, other), name)
        for name in names
        if abs(len(other := letters(name)) - len(word)) <= allowed
        and len(set(other) ^ set(word)) <= 2 * allowed
    ]
    slips, name = min(close, default=(allowed + 1, None))
    return name if slips <= allowed else None


def likeliest(written: str, names: Iterable[str]) -> str | None:
    """Return the name that `written` is a typo of, or at least resembles, if there is one."""
    names = list(names)
    if meant := near_miss(written, names):
        return meant
    from difflib import get_close_matches

    by_letters = {letters(name): name for name in names}
    similar = get_close_matches(letters(written[:80]), by_letters, n=1, cutoff=0.7)
    return by_letters[similar[0]] if similar else None


def did_you_mean(name: str | None, otherwise: str = "") -> str:
    """Return a hint that offers a name, or `otherwise` if there is none to offer."""
    return f"did you mean {code(name)}?" if name else otherwise


def suggestion(written: str, names: Iterable[str]) -> str:
    """Return a hint for an unknown name: the likeliest valid one, or else a list of them."""
    names = list(islice(names, 200))
    shown = [code(name) for name in names[:16]] + (["others"] if len(names) > 16 else [])
    expected = f"expected {listed(shown, 'or')}" if names else ""
    return did_you_mean(likeliest(written, names), expected)


def needs_extra(job: str, extra: str) -> str:
    """Return the message that says how to install the optional dependencies that a job needs."""
    install = f'in a clone of acts-tool, run: pip install ".[{extra}]"'
    return f"{job} needs the extra acts-tool[{extra}]; {install}"
