"""Match a test's regular expression without hanging.

The engine backtracks, and a match in progress cannot be interrupted. So one that could take long
runs in a process of its own, which ends itself when its time is up.
"""

import atexit
import json
import re
import sys
from functools import cache, lru_cache
from threading import Lock
from typing import TYPE_CHECKING

from acts_tool.core.expressions import ExpressionError, compile_regex, regex_flags
from acts_tool.core.wording import code

if TYPE_CHECKING:
    from subprocess import Popen

TIMEOUT = 1.0
_CHEAP_STEPS = 20_000_000
_WORKER = """
import faulthandler, json, sys, regress
for line in sys.stdin:
    pattern, flags, text, timeout = json.loads(line)
    faulthandler.dump_traceback_later(timeout, exit=True)
    found = regress.Regex(pattern, flags).find(text)
    faulthandler.cancel_dump_traceback_later()
    print(int(found is not None), flush=True)
"""
OWN_PATTERNS: set[str] = set()
"""Those in our own data. They are at most quadratic, so a short text needs no worker."""
_worker_lock = Lock()
_timed_out: set[int] = set()
_worker_searches = 0


class PatternTimeoutError(ExpressionError):
    def __init__(self, pattern: str) -> None:
        super().__init__(
            f"the pattern {code(pattern)} gave no answer within {TIMEOUT:g} s",
            "it backtracks too much; let it match each text in only one way",
        )


def matches(text: str, pattern: str) -> bool:
    """Return whether the pattern is found in the text. An invalid pattern matches nothing.

    Raises PatternTimeoutError.
    """
    try:
        regex = compile_regex(pattern)
        if _is_cheap(pattern, len(text)):
            return regex.find(text) is not None
        text.encode()
    except (ExpressionError, UnicodeEncodeError):
        return False
    return _match_in_worker(text, pattern)


def _is_cheap(pattern: str, length: int) -> bool:
    """Return whether an upper bound on the match's steps is low enough to run it in-process."""
    choices = _choices(pattern)
    if choices is None:
        return pattern in OWN_PATTERNS and length < 1000
    repeats, forks = choices
    return bool((length + 1) ** (repeats + 1) * 2**forks * len(pattern) <= _CHEAP_STEPS)


@lru_cache(maxsize=1024)
def _choices(pattern: str) -> tuple[int, int] | None:
    """Count a pattern's repeats and alternatives; None if it repeats a group or refers back."""
    bare = re.sub(r"\\[^1-9k]|\[(?:\\.|[^\]\\])*\]", "x", pattern, flags=re.DOTALL)
    if re.search(r"\)[*+{]|\\|\{\d{3}", bare):
        return None
    repeats, forks = len(re.findall(r"[*+]|\{\d*,", bare)), len(re.findall(r"(?<!\()\?|\|", bare))
    return (repeats, forks) if repeats + forks < 64 else None


@cache
def _worker() -> "Popen[bytes]":
    from subprocess import DEVNULL, PIPE, Popen

    # -P keeps modules of the working directory, which may be a stranger's corpus, off its path.
    worker = Popen([sys.executable, "-P", "-c", _WORKER], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    atexit.register(_stop, worker)
    return worker


def _stop(worker: "Popen[bytes]") -> None:
    with worker:
        worker.kill()


def worker_searches() -> int:
    """Return how many searches so far went to the worker, where they might have timed out."""
    return _worker_searches


def _match_in_worker(text: str, pattern: str) -> bool:
    global _worker_searches
    _worker_searches += 1
    question, answer = hash((text, pattern)), b""
    if question in _timed_out:
        raise PatternTimeoutError(pattern)
    with _worker_lock:
        worker = _worker()
        assert worker.stdin and worker.stdout
        try:
            job = [pattern, regex_flags(pattern), text, TIMEOUT]
            worker.stdin.write(json.dumps(job).encode() + b"\n")
            worker.stdin.flush()
            answer = worker.stdout.readline()
        finally:
            if not answer:
                _worker.cache_clear()
                _stop(worker)
    if not answer:
        _timed_out.add(question)
        raise PatternTimeoutError(pattern)
    return bool(int(answer))


def guesses(pattern: str) -> list[str]:
    """Return texts that may match the pattern, from a generator for Python's dialect."""
    import warnings
    from random import Random

    from rstr.xeger import Xeger

    if _choices(pattern) is None:  # the generator could write without end
        return []
    with warnings.catch_warnings(action="ignore"):
        try:
            found = {Xeger(Random(seed)).xeger(pattern) for seed in range(24)}
        except (re.error, LookupError, ValueError, OverflowError):
            return []
    return sorted(found, key=lambda guess: (not guess.isprintable(), len(guess), guess))[:8]


def extends(long: str, short: str) -> bool:
    """Return whether `long` only adds to the ends of `short`, so that it can only match less."""
    start = "^" if long.startswith("^") and not short.startswith("^") else ""
    if not long.startswith(start + short) or re.search(r"\\[^dDsSwW\W]|\(\?|^[*+?{]", long):
        return False
    if "|" in re.sub(r"\([^()\\\[]*\)", "", long) or re.search(r"\{[\d,]*$", short):
        return False
    try:
        compile_regex(short)
    except ExpressionError:
        return False
    return not re.match(r"[*+?{]", long[len(start + short) :])
