"""Write a mirror, or bring one to another commit."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from acts_tool.analysis.diff import compare, summary_lines
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.git import NoRepository, open_repository, repository_name
from acts_tool.core.source.remote import Progress, open_upstream
from acts_tool.core.source.urls import is_remote
from acts_tool.core.values import Json
from acts_tool.core.wording import code, plural
from acts_tool.language.load import Selection
from acts_tool.language.provenance import RECORD, read_record, sha256
from acts_tool.publish.mirror.build import Mirror, Snapshot, has_corpus, make_mirror
from acts_tool.publish.mirror.folder import Folder, recorded_hashes
from acts_tool.publish.mirror.notes import ATTRIBUTES, NOTE
from acts_tool.publish.mirror.swap import is_interrupted, locked, recover, swap_in

_DEFAULT_DEST = "acts-mirror"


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


class FileChanges(NamedTuple):
    """The differences between two sets of mirrored files."""

    files: dict[str, str]
    """Each name that is `added`, `changed` or `removed`."""
    summary: list[str]


class Update(NamedTuple):
    """What installing a mirror did, or would do."""

    previous: Json
    """The record that was there, or None."""
    is_needed: bool
    """Whether any file is written or removed."""
    change: FileChanges
    overwritten: dict[str, str]
    """What `force` destroys, each with what it was."""
    extra_files: list[str]
    """ACTS files that are kept, though they are no part of the mirror."""


def restore(options: MirrorOptions) -> bool:
    """Put back the mirror that a killed run had moved aside. Return whether there was one."""
    if options.dry_run and is_interrupted(options.dest):
        raise ToolError("an earlier update was interrupted; a run without `--dry-run` restores it")
    with locked(options.dest):
        return not options.dry_run and recover(options.dest)


def prepare(options: MirrorOptions, progress: Progress) -> Mirror:
    """Fetch the revision, and return the mirror in memory."""
    previous = _previous(options) or {}
    path, whole_folder = options.path, options.whole_folder
    if whole_folder is None:
        whole_folder = previous.get("whole_folder", False)
    with open_upstream(options.repo or recorded_source(previous), progress) as find:
        try:
            found = find(options.rev)
            if path is None and previous and has_corpus(found.revision, previous["path"]):
                path = previous["path"]
            return make_mirror(found, path, whole_folder)
        except ToolError as error:
            if options.repo or previous:
                raise
            advice = "That is the current repository; to mirror another, name it with `--repo`."
            raise ToolError(f"{error}\n{advice}") from error


def install(options: MirrorOptions, mirror: Mirror) -> Update:
    """Write a prepared mirror to its folder, unless this is a dry run, and say what changed."""
    if options.dry_run:
        return _plan(options, mirror)[0]
    with suppress(OSError):  # writing will fail too, and say why
        options.dest.parent.mkdir(parents=True, exist_ok=True)
    with locked(options.dest):
        recover(options.dest)
        update, stale = _plan(options, mirror)
        if update.is_needed:
            # A link goes itself: nothing is written or removed through it.
            folder = Folder(options.dest)
            remove = {folder.blocked_by(name) or name for name in [*stale, *update.overwritten]}
            files = {name: mirror.files[name] for name in stale if name in mirror.files}
            swap_in(options.dest, files, sorted(remove, reverse=True))
    return update


def _plan(options: MirrorOptions, mirror: Mirror) -> tuple[Update, list[str]]:
    """Return what installing would do, and the names that it would write or remove."""
    previous, folder = _previous(options), Folder(options.dest)
    ours = recorded_hashes(previous) if previous else {}
    at_risk = _at_risk(folder, previous, mirror)
    if at_risk and not options.force:
        lines = "".join(f"\n  {name}: {what}" for name, what in at_risk.items())
        raise ToolError(
            f"this would overwrite {plural(len(at_risk), 'file')} in "
            f"{Disk().display(options.dest)}:{lines}\n"
            "Nothing was changed. Move what you want to keep, or pass `--force`."
        )
    before = {name: folder.content(name) for name in [*ours, *mirror.files]}
    stale = [name for name in before if before[name] != mirror.files.get(name)]
    change = FileChanges({}, [])
    if previous or options.dry_run:
        old = {name: content for name in ours if (content := before[name]) is not None}
        hashes = {name: sha256(content) for name, content in old.items()}
        change = describe_change(hashes, Snapshot.of(old).selection, mirror)
    extra_files = [
        extra.path
        for extra in folder.extras(before)
        if not any(Path(extra.path).is_relative_to(name) for name in at_risk)
    ]
    return Update(previous, bool(stale or at_risk), change, at_risk, extra_files), stale


def describe_change(hashes: dict[str, str], old: Selection, new: Mirror) -> FileChanges:
    """List the files that differ between two mirrors, with a summary of how the tests changed."""
    after, files = recorded_hashes(new.record), {}
    for name in sorted((hashes.keys() | after.keys()) - {NOTE, ATTRIBUTES}):
        if name not in hashes:
            files[name] = "added"
        elif hashes[name] != after.get(name):
            files[name] = "changed" if name in after else "removed"
    summary = summary_lines(compare(old, new.selection)) if files and old.files else ()
    return FileChanges(files, list(summary))


def _previous(options: MirrorOptions) -> Json:
    """Return the record of the mirror that is to be updated, or None."""
    if not Folder(options.dest).has(RECORD):
        return None
    try:
        return read_record(Disk(), options.dest)
    except ToolError as error:
        if options.force:
            return None
        raise ToolError(f"{error}\nNothing was changed. To replace it, pass `--force`.") from error


def _at_risk(folder: Folder, previous: Json, mirror: Mirror) -> dict[str, str]:
    """Return the files that an update would destroy and the source cannot give back, with why."""
    ours = recorded_hashes(previous) if previous else {}
    at_risk = {}
    for problem in folder.problems(previous) if previous else ():
        content = folder.content(problem.path)
        if problem.kind == "changed" and (not content or content != mirror.files.get(problem.path)):
            detail = f" ({problem.detail})" if problem.detail else ""
            at_risk[problem.path] = f"edited since it was mirrored{detail}"
    for name, content in mirror.files.items():
        if name in ours or (previous and name == RECORD) or folder.content(name) == content:
            continue
        occupant = folder.blocked_by(name) or name
        if folder.has(name) and occupant not in ours and not _is_ours(folder, occupant, ours):
            at_risk[occupant] = "not written by acts-tool"
    return dict(sorted(at_risk.items()))


def _is_ours(folder: Folder, name: str, ours: dict[str, str]) -> bool:
    """Return whether a name is a folder of only mirrored files, or one of them in another case."""
    path = folder.path / name
    if path.is_symlink():
        return False
    if path.is_dir():
        inside = [p for p in path.rglob("*") if p.is_symlink() or not p.is_dir()]
        return all(p.relative_to(folder.path).as_posix() in ours for p in inside)
    twins = (folder.path / other for other in ours if other.casefold() == name.casefold())
    return any(twin.exists() and twin.samefile(path) for twin in twins)


def configured_source(settings: Settings) -> str | None:
    """Return the repository that the settings name. A relative path starts at their folder."""
    repo = settings.mirror.get("repo")
    if not repo or is_remote(repo) or repo.startswith("file://"):
        return repo
    return str(settings.folder / Path(repo).expanduser())


def default_folder(settings: Settings) -> Path:
    """Return the folder that `mirror` writes and `verify` checks, unless they are given one."""
    configured = settings.mirror.get("dest")
    return settings.folder / configured if configured else Path(_DEFAULT_DEST)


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
