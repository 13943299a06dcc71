"""A scalar's lines without their indentation, so that they can be written at any other."""

import re

from acts_tool.analysis.fmt.tree import FormatError

LINE_BREAK = re.compile(r"\r\n?|\n")

_HEADER = re.compile(r"([|>][-+0-9]*)[ \t]*(.*)")


def folded_lines(source: str) -> list[str]:
    """Return the lines of a plain or quoted scalar, without the space around its line breaks."""
    lines = []
    for line in LINE_BREAK.split(source):
        line = line.lstrip(" \t")
        bare = line.rstrip(" \t")
        is_escaped = source[0] == '"' and (len(bare) - len(bare.rstrip("\\"))) % 2
        lines.append(line[: len(bare) + 1] if is_escaped else bare)
    return lines


def block_lines(source: str, parent_column: int) -> tuple[list[str], str, int]:
    """Return a block scalar's lines, its header's comment, and its length in the source."""
    first, *written = LINE_BREAK.split(source)
    if not (match := _HEADER.match(first)):
        raise FormatError("a block scalar stands where a key should")
    header, comment = match.groups()
    if digit := header.strip("|>+-"):
        indent = parent_column + int(digit)
        header = header.replace(digit, "2")
    else:
        margins = (len(line) - len(line.lstrip(" ")) for line in written if line.strip(" "))
        indent = next(margins, len(source))
    lines = [line[indent:] for line in written]
    if lines and lines[-1]:
        # The file ends here with no line break. It gets one, which must not join the value.
        header = header if "-" in header else header.replace("+", "") + "-"
    elif "+" in header:
        del lines[-1:]
    else:
        while lines and not lines[-1]:
            lines.pop()
    ends = [*(match.start() for match in LINE_BREAK.finditer(source)), len(source)]
    return [header, *lines], comment.rstrip(" \t"), ends[len(lines)]
