"""What a mirror's folder holds now, and how that departs from what it should hold."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from acts_tool import __version__
from acts_tool.core.errors import ToolError
from acts_tool.core.source import MAX_BYTES
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json
from acts_tool.core.wording import code
from acts_tool.language.discover import has_acts_suffix
from acts_tool.language.provenance import RECORD, sha256
from acts_tool.publish.mirror.build import Snapshot, file_entry, measure
from acts_tool.publish.mirror.notes import NOTE, companions, read_pin


class Mismatch(NamedTuple):
    """One file that is not as the record says."""

    kind: str
    """`changed`, `missing` or `extra`."""
    path: str
    detail: str = ""


class Folder:
    """A mirror's folder on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path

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
        parts = name.split("/")
        for prefix in ("/".join(parts[: end + 1]) for end in range(len(parts))):
            path = self.path / prefix
            if os.path.islink(path) or (prefix != name and Disk().is_file(path)):  # noqa: PTH114
                return prefix
        return None

    def has(self, name: str) -> bool:
        """Return whether anything occupies a name, or blocks the path to it."""
        return bool(self.blocked_by(name)) or os.path.lexists(self.path / name)

    @cached_property
    def snapshot(self) -> Snapshot:
        """All files in the folder, and all links to other folders, which are not followed."""
        readers = {}
        for parent, folders, names in os.walk(self.path):
            folders[:] = [name for name in folders if name != ".git"]
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for path in (Path(parent, name) for name in [*names, *links]):
                readers[path.relative_to(self.path).as_posix()] = partial(Disk().read, path)
        return Snapshot(readers)

    def extras(self, expected: Iterable[str]) -> list[Mismatch]:
        """List what a runner could load as tests besides the expected files.

        A sut-behaviors.yaml does not count: it describes the user's agent, and holds no test.
        """
        snapshot = self.snapshot
        # Also where our loader would not look: another runner's search may go further.
        present = set(map(snapshot.display, snapshot.readers))
        links = {name for name in present if Disk().is_dir(self.path / name)}
        names = (snapshot.test_files | {*filter(has_acts_suffix, present)} | links) - {*expected}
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
            elif sha256(content) != expected:
                plain = content.replace(b"\r\n", b"\n")
                is_converted = expected in (sha256(plain), sha256(plain.replace(b"\n", b"\r\n")))
                yield Mismatch("changed", name, "only its line endings" if is_converted else "")

    def problems(self, record: Json) -> list[Mismatch]:
        """List every departure from a record that can be found without the source."""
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
            actual = file_entry(entry["path"], files[entry["path"]])
            if key := next((key for key in actual if actual[key] != entry[key]), None):
                return f"the {code(key)} of {code(entry['path'])} is not that file's"
        measured = measure(Snapshot.of(files).selection, len(record["files"]))
        if measured["digest"] != record["digest"]:
            return "its `digest` is not that of the files"
        if record["tool"]["version"] != __version__:  # which may count and word things otherwise
            pin = read_pin((self.content(NOTE) or b"").decode(errors="replace"))
            return None if pin and pin.commit == record["commit"] else f"{NOTE} pins another commit"
        if measured["counts"] != record["counts"]:
            return "its `counts` are not those of the files"
        wrong = [name for name, text in companions(record).items() if self.content(name) != text]
        return f"it disagrees with {wrong[0]}" if wrong else None


def recorded_hashes(record: Json) -> dict[str, str]:
    """Return the SHA-256 of each file that a record lists, by name."""
    return {**{entry["path"]: entry["sha256"] for entry in record["files"]}, **record["companions"]}
