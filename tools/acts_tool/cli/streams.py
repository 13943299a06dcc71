"""Standard output and error that write everything, or end the command with exit code 2.

Python's own drop the rest of a short write when unbuffered, and fail with a traceback otherwise.
"""

import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

_KILLED_BY_SIGPIPE = 141


class _CheckedOutput(io.RawIOBase):
    def __init__(self, raw: Any, title: str) -> None:
        self.raw, self.title, self.has_failed = raw, title, False

    def write(self, data: Any) -> int:
        if self.has_failed:  # what is still buffered must not fail again at exit
            return len(data)
        try:
            while (count := self.raw.write(data)) is None:  # a full pipe that does not block
                select.select([], [self.raw], [])
        except OSError as error:
            self.has_failed = True
            if isinstance(error, BrokenPipeError):  # the reader has all it wants, as with `| head`
                raise SystemExit(_KILLED_BY_SIGPIPE) from None
            _fail(self.title, error.strerror)
        return int(count)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self.raw.isatty())

    def fileno(self) -> int:
        return int(self.raw.fileno())


def _fail(title: str, reason: str | None) -> NoReturn:
    if title != "standard error":
        print(f"Error: cannot write to {title}: {reason}", file=sys.stderr, flush=True)
    raise SystemExit(2)


def _checked(stream: Any, title: str) -> io.TextIOWrapper:
    raw = _CheckedOutput(getattr(stream.buffer, "raw", stream.buffer), title)
    is_eager = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(
        io.BufferedWriter(raw), stream.encoding, errors="replace", line_buffering=is_eager
    )


@contextmanager
def checked_streams() -> Iterator[None]:
    """Replace standard output and error with ones that notice every failed write."""
    # Python gives None for a stream that was closed. Writes to a read-only file fail alike.
    stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    sys.stdout, sys.stderr = _checked(stdout, "standard output"), _checked(stderr, "standard error")
    try:
        yield
    finally:
        sys.stdout.flush()
