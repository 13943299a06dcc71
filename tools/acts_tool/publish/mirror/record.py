"""Build a mirror in memory from the commit alone: no clock, path or setting affects it."""

from datetime import UTC, datetime
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.analysis.lint import LocatedDiagnostic, Options, lint
from acts_tool.core.errors import ToolError
from acts_tool.core.source.git import blob_id
from acts_tool.core.source.remote import Found
from acts_tool.core.values import Json
from acts_tool.language.load import Selection
from acts_tool.language.provenance import (
    FORMAT,
    RECORD,
    corpus_digest,
    loaded_files,
    record_bytes,
    sha256,
)
from acts_tool.language.vocabulary import LEVELS
from acts_tool.publish.mirror.notes import companions
from acts_tool.publish.mirror.snapshot import Snapshot
from acts_tool.publish.mirror.take import Taken, find_license


class Mirror(NamedTuple):
    """A mirror that is ready to be written."""

    record: Json
    files: dict[str, bytes]
    """The bytes of each file, the record and its companions included."""
    selection: Selection
    errors: list[LocatedDiagnostic]


def make_mirror(source: str, found: Found, taken: Taken) -> Mirror:
    """Lint a corpus's files, and add the record and the notes that go beside them."""
    selection = Snapshot.of(taken.files).selection
    findings = lint(selection, Options())
    errors = [finding for finding in findings if finding.severity == "error"]
    warnings = sum(finding.severity == "warning" for finding in findings)
    commit, licence = found.revision.commit, find_license(found.revision, taken.path)
    try:
        date = datetime.fromtimestamp(commit.commit_time, UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise ToolError(f"the date of commit {commit.id} is not valid: {error}") from error
    record = {
        "format": FORMAT,
        "source": source,
        "ref": found.ref,
        "commit": str(commit.id),
        "commit_date": date.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "path": taken.path,
        "whole_folder": taken.whole_folder,
        **measure(selection, len(taken.files)),
        "strict_load": {"ok": not errors, "errors": len(errors), "warnings": warnings},
        "license": file_entry(*licence) if licence else None,
        "tool": {"name": "acts-tool", "version": __version__},
        "files": [file_entry(name, content) for name, content in taken.files.items()],
    }
    beside = companions(record)
    record["companions"] = {name: sha256(content) for name, content in beside.items()}
    return Mirror(record, taken.files | beside | {RECORD: record_bytes(record)}, selection, errors)


def measure(selection: Selection, files: int) -> dict[str, Json]:
    """Return a record's `digest` and `counts` for a corpus."""
    levels = [test.level for test in selection.tests]
    by_level = {level: levels.count(level) for level in LEVELS}
    return {
        "digest": corpus_digest(loaded_files(selection)[1] if selection.files else {}),
        "counts": {"files": files, "tests": len(levels), "by_level": by_level},
    }


def file_entry(name: str, content: bytes) -> dict[str, Json]:
    """Return a record's entry for one file: its path, size and hashes."""
    return {"path": name, "size": len(content), "blob": blob_id(content), "sha256": sha256(content)}
