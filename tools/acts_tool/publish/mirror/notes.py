"""The files that go beside a mirror's record, and the pin in a PROVENANCE.md."""

import re
import shlex

from acts_tool.core.markdown import code
from acts_tool.core.source.urls import is_remote, short_name
from acts_tool.core.values import Json
from acts_tool.core.wording import one_line, plural
from acts_tool.language.vocabulary import LEVELS

NOTE = "PROVENANCE.md"
ATTRIBUTES = ".gitattributes"
SIGNATURE = b"| Written by | acts-tool "
"""What tells a PROVENANCE.md of ours from one that was written by hand."""

_ATTRIBUTES = """\
# These files are a byte-identical mirror: git must not convert them.
* -text -ident -filter -working-tree-encoding
"""
_NOTE = """\
# ACTS corpus provenance

This folder is a byte-identical mirror of {path} in {source}, at:

    {pin}

| | |
|---|---|
| Commit date | {commit_date} |
| Contents | {contents} |
| Digest | `{digest}` |
| Strict load | {strict_load} |
| Licence | {license} |
| Written by | acts-tool {version} |

`provenance.json` has the size, git blob id and SHA-256 of each file. Do not edit the files here:
change them in the source, then refresh. Run these commands from the folder above, with this
folder's name for DIR.

## Refreshing

    acts-tool mirror --rev {rev} --repo {repo} --dest DIR

## Verifying

Offline, and against the commit itself:

    acts-tool verify DIR
    acts-tool verify DIR --repo {repo}
"""


def companions(record: Json) -> dict[str, bytes]:
    """Return the bytes of PROVENANCE.md and .gitattributes for a record."""
    source, ref, licence = record["source"], record["ref"], record["license"]
    pin = one_line(f"{short_name(source)} @ {record['commit']}")
    load = record["strict_load"]
    findings = f"{plural(load['errors'], 'error')}, {plural(load['warnings'], 'warning')}"
    note = _NOTE.format(
        path=code(record["path"]),
        source=code(source),
        pin=f"{pin}\n    ref: {one_line(ref)}" if ref else pin,
        commit_date=record["commit_date"],
        contents=contents(record),
        digest=record["digest"],
        strict_load=f"{'passes' if load['ok'] else 'fails'}: {findings}",
        license=f"{code(licence['path'])} of the source" if licence else "the source has no file",
        version=record["tool"]["version"],
        rev=shlex.quote(one_line(ref or "REV")),
        repo=shlex.quote(one_line(source if is_remote(source) else f"path/to/{source}")),
    )
    return {ATTRIBUTES: _ATTRIBUTES.encode(), NOTE: note.encode()}


def contents(record: Json) -> str:
    """Summarise a record's numbers of files and tests in one line."""
    counts = record["counts"]
    levels = ", ".join(f"{counts['by_level'][level]} {level}" for level in LEVELS)
    return f"{plural(counts['files'], 'file')}, {plural(counts['tests'], 'test')} ({levels})"


def read_pin(content: bytes) -> Json:
    """Return the `commit`, `ref` and `path` that a note pins, or None. It may be hand-written."""
    note = content.decode(errors="replace")
    pins = re.finditer(r"\S[ `]+@[ `]+([0-9a-fA-F]{7,40})\b", note)
    pin = max(pins, key=lambda pin: len(pin[1]) == 40, default=None)
    if pin is None:
        return None
    ref = re.match(r"[\s(`]*(?:branch|tag|ref): *`?([^\s,)`]+)", note[pin.end() :])
    path = re.search(r"mirror of `([^`\n]+)` in `|`([^`*\s]+)/\*\.acts\.\w+`", note[: pin.start()])
    return {"commit": pin[1].lower(), "ref": ref and ref[1], "path": path and (path[1] or path[2])}
