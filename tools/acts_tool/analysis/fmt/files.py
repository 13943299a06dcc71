"""Format the files that a user names, each on its own."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from acts_tool.analysis.fmt import FormatError, Formatted, format_file
from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.source.disk import write_file
from acts_tool.language.discover import named_files
from acts_tool.language.provenance import is_mirrored

FileStatus = Literal["changed", "unchanged", "mirrored", "failed"]


class FileResult(NamedTuple):
    name: str
    status: FileStatus
    formatted: Formatted = Formatted("", "", b"")
    """A mirrored file's content is as it was."""
    error: str = ""


def format_files(source: Source, paths: Sequence[Path], *, write: bool) -> Iterator[FileResult]:
    """Format each named file once, whatever names it has, and yield the outcome."""
    for path in {source.real(path): path for path in named_files(source, paths)}.values():
        try:
            yield _format(source, path, write)
        except (FormatError, ToolError, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            yield FileResult(source.display(path), "failed", error=str(reason))


def _format(source: Source, path: Path, write: bool) -> FileResult:
    name, content = source.display(path), source.read(path)
    if is_mirrored(path):
        return FileResult(name, "mirrored", Formatted("", "", content))
    formatted = format_file(content)
    if formatted.content == content:
        return FileResult(name, "unchanged", formatted)
    if write:
        write_file(path, formatted.content)
    return FileResult(name, "changed", formatted)
