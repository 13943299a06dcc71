"""Check what a mirror's folder holds against its record, and both against the source."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.core.errors import ToolError
from acts_tool.core.source import MAX_BYTES
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.git import UnknownRevision
from acts_tool.core.source.remote import Found, Progress, open_upstream
from acts_tool.core.values import Json, digest, text_at
from acts_tool.core.wording import code, listed
from acts_tool.language.discover import has_acts_suffix
from acts_tool.language.provenance import RECORD, find_mirror, read_record
from acts_tool.publish.mirror import build
from acts_tool.publish.mirror.build import FileChanges, Mirror, Snapshot
from acts_tool.publish.mirror.notes import NOTE, SIGNATURE, companions, read_pin
from acts_tool.publish.mirror.swap import is_interrupted


class Mismatch(NamedTuple):
    """One file that is not as the record says."""

    kind: str
    """`changed`, `missing` or `extra`."""
    path: str
    detail: str = ""


def recorded_hashes(record: Json) -> dict[str, str]:
    """Return the SHA-256 of each file that a record lists, by name."""
    return {**{entry["path"]: entry["sha256"] for entry in record["files"]}, **record["companions"]}


class Folder:
    """A mirror's folder on disk."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, Disk().display(path)

    def content(self, name: str) -> bytes | None:
        """Return a file's bytes; None if it is no plain file, is too big, or is behind a link."""
        file = self.path / name
        try:
            if self.blocked_by(name) or not file.is_file() or file.stat().st_size > MAX_BYTES:
                return None
            return file.read_bytes()
        except OSError as error:
            raise ToolError(f"cannot read {Disk().display(file)}: {error.strerror}") from error

    def blocked_by(self, name: str) -> str | None:
        """Return the link, or the file in place of a folder, that blocks the path to a name."""
        for prefix in accumulate(name.split("/"), posixpath.join):
            path = self.path / prefix
            if os.path.islink(path) or (prefix != name and Disk().is_file(path)):  # noqa: PTH114
                return prefix
        return None

    def has(self, name: str) -> bool:
        """Return whether anything occupies a name, or blocks the path to it."""
        return bool(self.blocked_by(name)) or os.path.lexists(self.path / name)

    def record(self) -> Json:
        """Return the record, or None if there is only a note. Raises ToolError for neither."""
        if is_interrupted(self.path):
            advice = "`acts-tool mirror` restores it"
            raise ToolError(f"an update of {self.name} was interrupted; {advice}")
        if not Disk().is_dir(self.path):
            raise ToolError(f"{self.name} is not a folder")
        if not self.has(RECORD) and not self.has(NOTE):
            raise ToolError(f"{self.name} is not a mirror: it has neither {RECORD} nor {NOTE}")
        return read_record(Disk(), self.path) if self.has(RECORD) else None

    @property
    def note(self) -> bytes:
        return self.content(NOTE) or b""

    @cached_property
    def snapshot(self) -> Snapshot:
        """All files in the folder, and all links to other folders, which are not followed."""
        names = []
        for parent, folders, files in os.walk(self.path):
            folders[:] = [name for name in folders if name != ".git"]
            links = [name for name in folders if Path(parent, name).is_symlink()]
            below = Path(parent).relative_to(self.path)
            names += [(below / name).as_posix() for name in [*files, *links]]
        return Snapshot(names, lambda name: Disk().read(self.path / name))

    def extras(self, expected: Iterable[str]) -> list[Mismatch]:
        """List what a runner could load as tests besides the expected files.

        A sut-behaviors.yaml does not count: it describes the user's agent, and holds no test.
        """
        # Also where our loader would not look: another runner's search may go further.
        present, loaded = self.snapshot.names.values(), self.snapshot.test_files
        links = {name for name in present if Disk().is_dir(self.path / name)}
        names = (loaded | {*filter(has_acts_suffix, present)} | links) - {*expected}
        detail = "a link to a folder, in which a runner may find tests"
        return [Mismatch("extra", name, detail if name in links else "") for name in sorted(names)]

    def mismatches(self, hashes: Mapping[str, str]) -> Iterator[Mismatch]:
        """Yield each file that is missing, or does not have its expected SHA-256."""
        for name, expected in hashes.items():
            content = self.content(name)
            if content is None and not self.has(name):
                yield Mismatch("missing", name)
            elif content is None:
                yield Mismatch("changed", name, "a link, a folder or a huge file is in its place")
            elif digest(content) != expected:
                plain = content.replace(b"\r\n", b"\n")
                is_converted = expected in (digest(plain), digest(plain.replace(b"\n", b"\r\n")))
                yield Mismatch("changed", name, "only its line endings" if is_converted else "")

    def problems(self, record: Json) -> list[Mismatch]:
        """List every departure from a record that can be found without the source."""
        if not record:
            return [Mismatch("missing", RECORD)] if SIGNATURE in self.note else []
        hashes = recorded_hashes(record)
        found = [*self.mismatches(hashes), *self.extras(hashes)]
        is_intact = all(problem.kind == "extra" for problem in found)
        if is_intact and (detail := self._contradiction(record)):
            found.append(Mismatch("changed", RECORD, detail))
        return found

    def _contradiction(self, record: Json) -> str | None:
        """Say how a record was edited, if it contradicts files whose hashes all match."""
        files = {entry["path"]: self.content(entry["path"]) or b"" for entry in record["files"]}
        for entry in record["files"]:
            actual = build.file_entry(entry["path"], files[entry["path"]])
            if key := next((key for key in actual if actual[key] != entry[key]), None):
                return f"the {code(key)} of {code(entry['path'])} is not that file's"
        measured = build.measure(Snapshot.of(files).selection, len(record["files"]))
        if measured["digest"] != record["digest"]:
            return "its `digest` is not that of the files"
        if record["tool"]["version"] != __version__:  # which may count and word things otherwise
            pinned = text_at(read_pin(self.note), "commit")
            return None if pinned == record["commit"] else f"{NOTE} pins another commit"
        if measured["counts"] != record["counts"]:
            return "its `counts` are not those of the files"
        wrong = [name for name, text in companions(record).items() if self.content(name) != text]
        return f"it disagrees with {wrong[0]}" if wrong else None


class Drift(NamedTuple):
    """How far the recorded branch or tag has moved since the mirror was written."""

    ref: str
    commit: str | None
    """Where the ref is now; None if it is gone."""
    change: FileChanges = FileChanges({}, [])


class Verification:
    """A mirror's folder, checked against its record or, given a repository, against the commit."""

    def __init__(self, path: Path, repo: str | None, progress: Progress) -> None:
        self.folder = folder = Folder(path)
        self.record = record = folder.record()
        """As recorded; for a folder with only a note, as the commit gives it. None if neither."""
        self.problems = folder.problems(record)
        self.drift: Drift | None = None
        self.checked_in: str | None = None
        """The name of the repository, which may be a fork or a clone of the recorded one."""
        if repo:
            if not (pin := record or read_pin(folder.note)):
                name = Disk().display(path / NOTE)
                raise ToolError(f"{name} has no pin in UTF-8: a line such as `owner/repo @ SHA`")
            with open_upstream(repo, progress) as find:
                self._check_against(pin, find)
        elif not record and not self.problems:
            raise ToolError(
                f"{folder.name} has a {NOTE} but no {RECORD}, so no hashes to check offline; "
                "name its source with `--repo`"
            )

    def _check_against(self, pin: Json, find: Callable[[str], Found]) -> None:
        folder, record = self.folder, self.record
        try:
            found = find(pin["commit"])
        except UnknownRevision as error:
            self.problems.append(Mismatch("changed", RECORD if record else NOTE, str(error)))
            return
        is_there = build.has_corpus(found.revision, pin["path"] or ".")
        if record and not is_there:
            detail = f"the commit has no corpus in {code(pin['path'])}"
            self.problems.append(Mismatch("changed", RECORD, detail))
            return
        whole_folder = bool(record and record["whole_folder"])
        pinned = Mirror(found, pin["path"] if is_there else None, whole_folder)
        hashes = {entry["path"]: entry["sha256"] for entry in pinned.record["files"]}
        for file in pinned.selection.behaviors:
            if not record and not folder.has(file.name):  # a copy made by hand need not have it
                del hashes[file.name]
        problems = [*folder.mismatches(hashes), *folder.extras(hashes), *self.problems]
        if record and (keys := _false_keys(record, pinned.record)):
            problems.append(Mismatch("changed", RECORD, f"the commit has another {listed(keys)}"))
        self.problems = list({problem.path: problem for problem in problems}.values())
        self.record, self.checked_in = record or pinned.record, found.source
        self.drift = _drift(find, pin["ref"], pinned) if pin["ref"] else None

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


def require_intact(path: Path) -> None:
    """Raise ToolError if the path is a mirror, or lies in one, that was tampered with."""
    found = find_mirror(Disk(), path)
    folder = Folder(found[0] if found else path)
    is_mirror = Disk().is_dir(folder.path) and (folder.has(RECORD) or SIGNATURE in folder.note)
    if is_mirror and (problems := folder.problems(folder.record())):
        lines = "".join(f"\n  {problem.kind:7}  {problem.path}" for problem in problems[:5])
        advice = f"`acts-tool verify {folder.name}` says more."
        raise ToolError(f"the mirror {folder.name} is not as it was written:{lines}\n{advice}")


def _false_keys(record: Json, actual: Json) -> list[str]:
    """List the record's keys that the commit contradicts. `strict_load` varies with the rules."""
    keys = ["commit", "commit_date", "files", "digest", "license"]
    if record["tool"] == actual["tool"]:  # another version may count otherwise
        keys.append("counts")
    return [code(key) for key in keys if record[key] != actual[key]]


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
        path = record["path"] if build.has_corpus(found.revision, record["path"]) else None
        new = Mirror(found, path, record["whole_folder"])
    except ToolError as error:
        return Drift(ref, commit, FileChanges({}, [f"It cannot be mirrored: {error}"]))
    return Drift(ref, commit, new.changes_from(pinned.files))
