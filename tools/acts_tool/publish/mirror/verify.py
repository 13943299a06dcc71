"""Check a mirror against its record, and both against the source."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.git import UnknownRevision
from acts_tool.core.source.remote import Found, Progress, open_upstream
from acts_tool.core.source.urls import without_credentials
from acts_tool.core.values import Json
from acts_tool.core.wording import code, listed
from acts_tool.language.provenance import RECORD, find_mirror, read_record
from acts_tool.publish.mirror.build import Mirror, has_corpus, make_mirror
from acts_tool.publish.mirror.folder import Folder, Mismatch, recorded_hashes
from acts_tool.publish.mirror.notes import NOTE, Pin, is_our_note, read_pin
from acts_tool.publish.mirror.swap import is_interrupted
from acts_tool.publish.mirror.update import (
    FileChanges,
    configured_source,
    describe_change,
    recorded_source,
)


class Drift(NamedTuple):
    """How far the recorded branch or tag has moved since the mirror was written."""

    ref: str
    commit: str | None
    """Where the ref is now; None if it is gone."""
    change: FileChanges = FileChanges({}, [])


class Verification(NamedTuple):
    """What checking a mirror found."""

    record: Json
    """As recorded; for a folder with only a note, as the commit gives it. None if neither."""
    problems: list[Mismatch]
    drift: Drift | None = None
    checked_in: str | None = None
    """The name of the repository, which may be a fork or a clone of the recorded one."""

    def as_json(self) -> Json:
        drift = self.drift
        ref = drift and {"name": drift.ref, "commit": drift.commit, "files": drift.change.files}
        return {
            "format": 1,
            "ok": not self.problems,
            "commit": self.record and self.record["commit"],
            "problems": [problem._asdict() for problem in self.problems],
            "ref": ref,
        }


def verify_offline(path: Path) -> Verification:
    """Check a mirror's files against its own record."""
    folder = Folder(path)
    if record := _record(folder):
        return Verification(record, folder.problems(record))
    if lost := _lost_record(folder):
        return Verification(None, lost)
    raise ToolError(
        f"{Disk().display(path)} has a {NOTE} but no {RECORD}, so no hashes to check offline; "
        "name its source with `--repo`"
    )


def verify_against(path: Path, repo: str, progress: Progress) -> Verification:
    """Check a mirror's files and record against the commit in a repository."""
    folder = Folder(path)
    record = _record(folder)
    pin = Pin(record["commit"], record["ref"], record["path"]) if record else _pin(folder)
    whole_folder = bool(record and record["whole_folder"])
    problems = folder.problems(record) if record else _lost_record(folder)
    with open_upstream(repo, progress) as find:
        try:
            found = find(pin.commit)
        except UnknownRevision as error:
            unknown = Mismatch("changed", RECORD if record else NOTE, str(error))
            return Verification(record, [*problems, unknown])
        is_there = has_corpus(found.revision, pin.path or ".")
        if record and not is_there:
            detail = f"the commit has no corpus in {code(pin.path)}"
            return Verification(record, [*problems, Mismatch("changed", RECORD, detail)])
        true = make_mirror(found, pin.path if is_there else None, whole_folder)
        hashes = {entry["path"]: entry["sha256"] for entry in true.record["files"]}
        if not record:  # a copy made by hand need not have taken the behaviours
            absent = {file.name for file in true.selection.behaviors if not folder.has(file.name)}
            hashes = {name: hashes[name] for name in hashes if name not in absent}
        problems = [*folder.mismatches(hashes), *folder.extras(hashes), *problems]
        if record and (keys := _false_keys(record, true.record)):
            problems.append(Mismatch("changed", RECORD, f"the commit has another {listed(keys)}"))
        drift = _drift(find, pin.ref, true) if pin.ref else None
    once = {problem.path: problem for problem in problems}
    return Verification(record or true.record, list(once.values()), drift, found.source)


def restore_command(verification: Verification, dest: str, repo: str | None) -> str | None:
    """Return the command that brings back the changed and missing files, if there are any."""
    record = verification.record
    if not record or all(p.kind == "extra" or p.path == RECORD for p in verification.problems):
        return None
    try:
        repo = repo or configured_source(find_settings()) or recorded_source(record)
    except ToolError:  # a local source, to which no path is recorded
        repo = f"PATH/TO/{record['source']}"
    source = ["--repo", without_credentials(repo), "--rev", record["commit"]]
    places = ["--path", record["path"], "--dest", dest]
    return shlex.join(["acts-tool", "mirror", *source, *places, "--force"])


def require_intact(path: Path) -> None:
    """Raise ToolError if the path is a mirror, or lies in one, that was tampered with."""
    found = find_mirror(Disk(), path)
    folder = Folder(found[0] if found else path)
    is_mirror = Disk().is_dir(folder.path) and (folder.has(RECORD) or _lost_record(folder))
    if is_mirror and (problems := verify_offline(folder.path).problems):
        name = Disk().display(folder.path)
        lines = "".join(f"\n  {problem.kind:7}  {problem.path}" for problem in problems[:5])
        raise ToolError(
            f"the mirror {name} is not as it was written:{lines}\n"
            f"`acts-tool verify {name}` says more."
        )


def _lost_record(folder: Folder) -> list[Mismatch]:
    return [Mismatch("missing", RECORD)] if is_our_note(folder.content(NOTE) or b"") else []


def _record(folder: Folder) -> Json:
    name = Disk().display(folder.path)
    if is_interrupted(folder.path):
        raise ToolError(f"an update of {name} was interrupted; `acts-tool mirror` restores it")
    if not Disk().is_dir(folder.path):
        raise ToolError(f"{name} is not a folder")
    if folder.has(RECORD):
        return read_record(Disk(), folder.path)
    if not folder.has(NOTE):
        raise ToolError(f"{name} is not a mirror: it has neither {RECORD} nor {NOTE}")
    return None


def _pin(folder: Folder) -> Pin:
    pin = read_pin((folder.content(NOTE) or b"").decode(errors="replace"))
    if pin is None:
        name = Disk().display(folder.path / NOTE)
        raise ToolError(f"{name} has no pin in UTF-8: a line such as `owner/repo @ SHA`")
    return pin


def _false_keys(record: Json, true: Json) -> list[str]:
    """List the record's keys that the commit contradicts. `strict_load` varies with the rules."""
    keys = ["commit", "commit_date", "files", "digest", "license"]
    if record["tool"] == true["tool"]:  # another version may count otherwise
        keys.append("counts")
    return [code(key) for key in keys if record[key] != true[key]]


def _drift(find: Callable[[str], Found], ref: str, pinned: Mirror) -> Drift:
    record = pinned.record
    try:
        found = find(ref)
    except UnknownRevision:
        return Drift(ref, None)
    commit = str(found.revision.commit.id)
    if commit == record["commit"]:
        return Drift(ref, commit)
    try:
        path = record["path"] if has_corpus(found.revision, record["path"]) else None
        new = make_mirror(found, path, record["whole_folder"])
    except ToolError as error:
        return Drift(ref, commit, FileChanges({}, [f"It cannot be mirrored: {error}"]))
    return Drift(ref, commit, describe_change(recorded_hashes(record), pinned.selection, new))
