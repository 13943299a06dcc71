"""Write a mirror, or bring one to another commit."""

import os
import shlex
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.settings import Settings, find_settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.git import NoRepository, open_repository, repository_name
from acts_tool.core.source.remote import Progress, open_upstream
from acts_tool.core.source.urls import is_remote, without_credentials
from acts_tool.core.values import Json
from acts_tool.core.wording import code, plural
from acts_tool.language.discover import MANIFESTS
from acts_tool.language.provenance import RECORD, read_record
from acts_tool.publish.mirror.build import FileChanges, Mirror, has_corpus
from acts_tool.publish.mirror.swap import is_interrupted, locked, recover, swap_in
from acts_tool.publish.mirror.verify import Folder, Verification, recorded_hashes


class MirrorOptions(NamedTuple):
    """What the user asks of `mirror`. None stands for what the existing mirror records."""

    rev: str
    repo: str | None
    path: str | None
    dest: Path
    """With symbolic links followed."""
    whole_folder: bool | None
    force: bool
    dry_run: bool = False


class Update:
    """What writing a mirror to its folder changes. Raises ToolError if it would destroy work."""

    def __init__(self, options: MirrorOptions, mirror: Mirror) -> None:
        self.folder = folder = Folder(options.dest)
        self.previous = _previous_record(options)
        self.ours = recorded_hashes(self.previous) if self.previous else {}
        self.overwritten = dict(sorted(self._at_risk(mirror.files)))
        """What `force` destroys, each with what it was."""
        if self.overwritten and not options.force:
            lines = "".join(f"\n  {name}: {what}" for name, what in self.overwritten.items())
            raise ToolError(
                f"this would overwrite {plural(len(self.overwritten), 'file')} in {folder.name}:"
                f"{lines}\nNothing was changed. Move what you want to keep, or pass `--force`."
            )
        before = {name: folder.content(name) for name in [*self.ours, *mirror.files]}
        self.stale = [name for name in before if before[name] != mirror.files.get(name)]
        """The names to write or remove."""
        self.is_needed = bool(self.stale or self.overwritten)
        old = {name: content for name in self.ours if (content := before[name]) is not None}
        is_compared = self.previous or options.dry_run
        self.change = mirror.changes_from(old) if is_compared else FileChanges({}, [])
        self.extra_files = [
            extra.path
            for extra in folder.extras(before)
            if not any(Path(extra.path).is_relative_to(name) for name in self.overwritten)
        ]
        """ACTS files that are kept, though they are no part of the mirror."""

    def _at_risk(self, files: dict[str, bytes]) -> Iterator[tuple[str, str]]:
        """Yield each file that would be destroyed and the source cannot give back, with why."""
        folder = self.folder
        for kind, name, detail in folder.problems(self.previous):
            content = folder.content(name)
            if kind == "changed" and (not content or content != files.get(name)):
                yield name, "edited since it was mirrored" + (f" ({detail})" if detail else "")
        for name, content in files.items():
            is_recorded = name in self.ours or (self.previous and name == RECORD)
            if not is_recorded and folder.has(name) and folder.content(name) != content:
                occupant = folder.blocked_by(name) or name
                if occupant not in self.ours and not self._is_ours(occupant):
                    yield occupant, "not written by acts-tool"

    def _is_ours(self, name: str) -> bool:
        """Return whether a name is a folder of only mirrored files, or one in another case."""
        top, path = self.folder.path, self.folder.path / name
        if path.is_symlink():
            return False
        if path.is_dir():
            inside = [p for p in path.rglob("*") if p.is_symlink() or not p.is_dir()]
            return all(p.relative_to(top).as_posix() in self.ours for p in inside)
        twins = (top / other for other in self.ours if other.casefold() == name.casefold())
        return any(twin.exists() and twin.samefile(path) for twin in twins)


def restore(options: MirrorOptions) -> bool:
    """Put back the mirror that a killed run had moved aside. Return whether there was one."""
    if options.dry_run and is_interrupted(options.dest):
        raise ToolError("an earlier update was interrupted; a run without `--dry-run` restores it")
    with locked(options.dest):
        return not options.dry_run and recover(options.dest)


def prepare(options: MirrorOptions, progress: Progress) -> Mirror:
    """Fetch the revision, and return the mirror in memory."""
    previous = _previous_record(options) or {}
    path, whole_folder = options.path, options.whole_folder
    if whole_folder is None:
        whole_folder = previous.get("whole_folder", False)
    with open_upstream(options.repo or recorded_source(previous), progress) as find:
        try:
            found = find(options.rev)
            if path is None and previous and has_corpus(found.revision, previous["path"]):
                path = previous["path"]
            return Mirror(found, path, whole_folder)
        except ToolError as error:
            if options.repo or previous:
                raise
            advice = "That is the current repository; to mirror another, name it with `--repo`."
            raise ToolError(f"{error}\n{advice}") from error


def install(options: MirrorOptions, mirror: Mirror) -> Update:
    """Write a prepared mirror to its folder, unless this is a dry run, and say what changed."""
    for file in () if mirror.record["whole_folder"] else mirror.selection.files:
        may_include = file.path.name in MANIFESTS or b"include" in mirror.files[file.name]
        if may_include and not file.content.outline.is_complete:
            message = f"the mirror may lack files, since {code(file.name)} cannot be read in full"
            warnings.warn(f"{message}; `--all` takes the whole folder", ToolWarning, stacklevel=1)
    if options.dry_run:
        return Update(options, mirror)
    with suppress(OSError):  # writing will fail too, and say why
        options.dest.parent.mkdir(parents=True, exist_ok=True)
    with locked(options.dest):
        recover(options.dest)
        update = Update(options, mirror)
        if update.is_needed:
            # A link goes itself: nothing is written or removed through it.
            names = [*update.stale, *update.overwritten]
            remove = {update.folder.blocked_by(name) or name for name in names}
            files = {name: mirror.files[name] for name in update.stale if name in mirror.files}
            swap_in(options.dest, files, sorted(remove, reverse=True))
    return update


def _previous_record(options: MirrorOptions) -> Json:
    if not Folder(options.dest).has(RECORD):
        return None
    try:
        return read_record(Disk(), options.dest)
    except ToolError as error:
        if options.force:
            return None
        raise ToolError(f"{error}\nNothing was changed. To replace it, pass `--force`.") from error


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


def configured_source(settings: Settings) -> str | None:
    """Return the repository that the settings name. A relative path starts at their folder."""
    repo = settings.mirror.get("repo")
    if not repo or is_remote(repo) or repo.startswith("file://"):
        return repo
    return str(settings.folder / Path(repo).expanduser())


def default_folder(settings: Settings) -> Path:
    """Return the folder that `mirror` writes and `verify` checks, unless they are given one."""
    configured = settings.mirror.get("dest")
    return settings.folder / configured if configured else Path("acts-mirror")


def destination(dest: Path | None, settings: Settings) -> Path:
    """Return the real path to write a mirror to. Raises ToolError if it cannot be replaced."""
    dest = Path(os.path.realpath(dest or default_folder(settings)))
    if Path.cwd().is_relative_to(dest):
        raise ToolError(
            "the mirror's folder is replaced whole, so it cannot be or hold the current one; "
            "run this from outside it, or choose another `--dest`"
        )
    if os.path.lexists(dest) and not Disk().is_dir(dest):
        raise ToolError(f"{Disk().display(dest)} is not a folder; choose another `--dest`")
    return dest


def recorded_source(previous: Json) -> str:
    """Return where to read the source that a record names: its URL, or "." if this is a clone."""
    name: str | None = previous.get("source")
    with suppress(ToolError if name and is_remote(name) else NoRepository):
        here = open_repository(Path.cwd())
        # Any folder may have that name, but only the source and its clones have the commit.
        if not name or (
            name == repository_name(here) and (is_remote(name) or previous["commit"] in here)
        ):
            return "."
    if name is None:
        raise ToolError("the current folder is not in a git repository; name one with `--repo`")
    if not is_remote(name):
        raise ToolError(
            f"the mirror came from a local repository, {code(name)}, and records no path to it; "
            "name it with `--repo`, or as `mirror.repo` in acts-tool.toml"
        )
    return name
