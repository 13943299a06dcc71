"""Write a mirror, or bring one to another commit."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from acts_tool.diff import compare, summary_lines
from acts_tool.errors import ToolError
from acts_tool.language.load import Selection
from acts_tool.mirror.folder import Folder, recorded_hashes
from acts_tool.mirror.notes import ATTRIBUTES, NOTE
from acts_tool.mirror.record import Mirror, make_mirror
from acts_tool.mirror.snapshot import Snapshot
from acts_tool.mirror.swap import locked, recover, swap_in
from acts_tool.mirror.take import has_corpus, take
from acts_tool.provenance import RECORD, read_record, sha256
from acts_tool.settings import Settings
from acts_tool.source.disk import Disk
from acts_tool.source.remote import Progress, open_upstream
from acts_tool.source.repository import NoRepository, open_repository, repository_name
from acts_tool.source.urls import is_remote
from acts_tool.values import Json
from acts_tool.wording import code, plural

DEFAULT_DEST = "acts-mirror"


class Request(NamedTuple):
    rev: str
    repo: str | None
    path: str | None
    dest: Path
    """With symbolic links followed."""
    whole_folder: bool | None
    force: bool


class Change(NamedTuple):
    """From one set of mirrored files to another."""

    files: dict[str, str]
    """Each name that is `added`, `changed` or `removed`."""
    summary: list[str]


class Outcome(NamedTuple):
    previous: Json
    """The record that was there, or None."""
    written: bool
    change: Change
    overwritten: dict[str, str]
    """What `force` destroyed, each with what it was."""
    strangers: list[str]
    """ACTS files that were kept, though they are no part of the mirror."""


def source(settings: Settings) -> str | None:
    """The settings' repository. A path starts at their folder."""
    repo = settings.mirror.get("repo")
    if not repo or is_remote(repo) or repo.startswith("file://"):
        return repo
    return str(settings.folder / Path(repo).expanduser())


def destination(dest: Path | None, settings: Settings) -> Path:
    if dest is None and "dest" in settings.mirror:
        dest = settings.folder / settings.mirror["dest"]
    dest = Path(os.path.realpath(dest or DEFAULT_DEST))
    if Path.cwd().is_relative_to(dest):
        raise ToolError(
            "the mirror's folder is replaced whole, so it cannot be or hold the current one; "
            "run this from outside it, or choose another `--dest`"
        )
    if os.path.lexists(dest) and not Disk().is_dir(dest):
        raise ToolError(f"{Disk().display(dest)} is not a folder; choose another `--dest`")
    return dest


def restore(dest: Path) -> bool:
    """Put back the mirror that a killed run had moved aside."""
    with locked(dest):
        return recover(dest)


def prepare(request: Request, progress: Progress) -> tuple[Mirror, list[str]]:
    """The mirror in memory, and the names that had to be left out of it."""
    previous = _previous(request) or {}
    with open_upstream(request.repo or _recorded_source(previous), progress) as upstream:
        found = upstream.find(request.rev)
        path, whole_folder = request.path, request.whole_folder
        if path is None and previous and has_corpus(found.revision, previous["path"]):
            path = previous["path"]
        if whole_folder is None:
            whole_folder = previous.get("whole_folder", False)
        taken = take(found.revision, path, whole_folder)
        return make_mirror(upstream.name, found, taken), taken.left_out


def install(request: Request, mirror: Mirror) -> Outcome:
    with suppress(OSError):  # writing will fail too, and say why
        request.dest.parent.mkdir(parents=True, exist_ok=True)
    with locked(request.dest):
        recover(request.dest)
        previous, folder = _previous(request), Folder(request.dest)
        ours = recorded_hashes(previous) if previous else {}
        at_risk = _at_risk(folder, previous, mirror)
        if at_risk and not request.force:
            lines = "".join(f"\n  {name}: {what}" for name, what in at_risk.items())
            raise ToolError(
                f"this would overwrite {plural(len(at_risk), 'file')} in "
                f"{Disk().display(request.dest)}:{lines}\n"
                "Nothing was changed. Move what you want to keep, or pass `--force`."
            )
        before = {name: folder.content(name) for name in [*ours, *mirror.files]}
        stale = [name for name in before if before[name] != mirror.files.get(name)]
        change = Change({}, [])
        if previous:
            old = {name: content for name in ours if (content := before[name]) is not None}
            hashes = {name: sha256(content) for name, content in old.items()}
            change = describe_change(hashes, Snapshot.of(old).selection, mirror)
        if stale or at_risk:
            # A link goes itself: nothing is written or removed through it.
            remove = {folder.obstacle(name) or name for name in [*stale, *at_risk]}
            files = {name: mirror.files[name] for name in stale if name in mirror.files}
            swap_in(request.dest, files, sorted(remove, reverse=True))
        strangers = [extra.path for extra in Folder(request.dest).extras(mirror.files)]
    return Outcome(previous, bool(stale or at_risk), change, at_risk, strangers)


def describe_change(hashes: dict[str, str], old: Selection, new: Mirror) -> Change:
    after, files = recorded_hashes(new.record), {}
    for name in sorted((hashes.keys() | after.keys()) - {NOTE, ATTRIBUTES}):
        if hashes.get(name) != after.get(name):
            files[name] = (
                "added" if name not in hashes else "changed" if name in after else "removed"
            )
    return Change(files, summary_lines(compare(old, new.selection)) if files and old.files else [])


def _previous(request: Request) -> Json:
    if not Folder(request.dest).has(RECORD):
        return None
    try:
        return read_record(Disk(), request.dest)
    except ToolError as error:
        if request.force:
            return None
        raise ToolError(f"{error}\nNothing was changed. To replace it, pass `--force`.") from error


def _recorded_source(previous: Json) -> str:
    """This repository stands for the recorded source if it has that name."""
    name: str | None = previous.get("source")
    here = None
    with suppress(ToolError if name and is_remote(name) else NoRepository):
        here = repository_name(open_repository(Path.cwd()))
    if here and name in (None, here):
        return "."
    if name is None:
        raise ToolError("the current folder is not in a git repository; name one with `--repo`")
    if not is_remote(name):
        raise ToolError(
            f"the mirror came from a local repository, {code(name)}, and records no path to it; "
            "name it with `--repo`, or as `mirror.repo` in acts-tool.toml"
        )
    return name


def _at_risk(folder: Folder, previous: Json, mirror: Mirror) -> dict[str, str]:
    """What the update would destroy, though the source cannot give it back."""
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
        occupant = folder.obstacle(name) or name
        if folder.has(name) and occupant not in ours and not _is_ours(folder, occupant, ours):
            at_risk[occupant] = "not written by acts-tool"
    return dict(sorted(at_risk.items()))


def _is_ours(folder: Folder, name: str, ours: dict[str, str]) -> bool:
    """A folder of mirrored files alone; or, where the disk ignores case, a file being renamed."""
    path = folder.path / name
    if path.is_symlink():
        return False
    if path.is_dir():
        inside = [p for p in path.rglob("*") if p.is_symlink() or not p.is_dir()]
        return all(p.relative_to(folder.path).as_posix() in ours for p in inside)
    twins = (folder.path / other for other in ours if other.casefold() == name.casefold())
    return any(twin.exists() and twin.samefile(path) for twin in twins)
