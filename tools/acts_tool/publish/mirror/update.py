"""Write a mirror, or bring one to another commit."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from acts_tool.analysis.diff import compare, summary_lines
from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import Disk
from acts_tool.core.source.remote import Progress, open_upstream
from acts_tool.core.values import Json
from acts_tool.core.wording import plural
from acts_tool.language.load import Selection
from acts_tool.language.provenance import RECORD, read_record, sha256
from acts_tool.publish.mirror.folder import Folder, recorded_hashes
from acts_tool.publish.mirror.notes import ATTRIBUTES, NOTE
from acts_tool.publish.mirror.places import recorded_source
from acts_tool.publish.mirror.record import Mirror, make_mirror
from acts_tool.publish.mirror.snapshot import Snapshot
from acts_tool.publish.mirror.swap import is_interrupted, locked, recover, swap_in
from acts_tool.publish.mirror.take import has_corpus, take


class MirrorOptions(NamedTuple):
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


def prepare(options: MirrorOptions, progress: Progress) -> tuple[Mirror, list[str]]:
    """Fetch the revision, and return the mirror in memory with the names left out of it."""
    previous = _previous(options) or {}
    source = options.repo or recorded_source(previous)
    with (
        open_upstream(source, progress) as upstream,
        _advising_repo(not options.repo and not previous),
    ):
        found = upstream.find(options.rev)
        path, whole_folder = options.path, options.whole_folder
        if path is None and previous and has_corpus(found.revision, previous["path"]):
            path = previous["path"]
        if whole_folder is None:
            whole_folder = previous.get("whole_folder", False)
        taken = take(found.revision, path, whole_folder)
        return make_mirror(upstream.name, found, taken), taken.left_out


@contextmanager
def _advising_repo(is_default_source: bool) -> Iterator[None]:
    """Add to an error that the current repository was read only because no other was named."""
    try:
        yield
    except ToolError as error:
        if not is_default_source:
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
        if hashes.get(name) != after.get(name):
            files[name] = (
                "added" if name not in hashes else "changed" if name in after else "removed"
            )
    return FileChanges(
        files, [*summary_lines(compare(old, new.selection))] if files and old.files else []
    )


def _previous(options: MirrorOptions) -> Json:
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
