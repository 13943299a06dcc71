"""A fault at every step of writing a mirror."""

import errno
import io
import os
import shutil
from contextlib import suppress
from itertools import count

import pytest

from acts_tool.core.errors import ToolError
from acts_tool.publish.mirror.swap import recover
from acts_tool.publish.mirror.update import MirrorOptions, install, prepare
from tests.publish.mirror.sources import contents, write

STEPS = ("mkdir", "link", "rename", "replace", "unlink", "rmdir", "fsync", "chmod", "utime")
MINE = {"notes/mine.txt": b"Mine"}


class Killed(BaseException):
    pass


def break_disk(patch, at, is_kill):
    """Fail one change to the disk; after a kill, no later one happens either."""
    made = []

    def guarded(function):
        def step(*arguments, **options):
            if function.__name__ != "open" or set(arguments[1]) & set("wxa"):
                made.append(function.__name__)
                if is_kill and len(made) > at:
                    raise Killed
                if len(made) == at + 1:
                    raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **options)

        return step

    for module, name in [(io, "open"), *((os, name) for name in STEPS)]:
        patch.setattr(module, name, guarded(getattr(module, name)))
    return made


@pytest.mark.parametrize("is_kill", [False, True], ids=["failure", "kill"])
@pytest.mark.parametrize("is_update", [False, True], ids=["first", "update"])
def test_a_fault_at_any_step_leaves_one_whole_mirror(
    mirror, upstream, tmp_path, is_kill, is_update
):
    dest, start = tmp_path / "sdk/vendor", tmp_path / "start"
    if is_update:
        mirror("v1", "--dest", start)
    write(start, MINE)
    request = MirrorOptions("main", str(upstream.path), None, dest, None, False)
    wanted = prepare(request, print)
    old, new, seen = contents(start), wanted.files | MINE, []
    for step in count():
        shutil.rmtree(dest.parent, ignore_errors=True)
        shutil.copytree(start, dest)
        with pytest.MonkeyPatch.context() as patch, suppress(Killed, ToolError):
            made = break_disk(patch, step, is_kill)
            install(request, wanted)
        if is_kill and not dest.exists():
            assert recover(dest)
            seen.append("restored")
        assert contents(dest) in (old, new), made
        seen.append("old" if contents(dest) == old else "new")
        install(request, wanted)
        assert contents(dest.parent) == {f"vendor/{name}": new[name] for name in new}
        if len(made) <= step:
            break
    assert set(seen) == {"old", "new", *(["restored"] if is_kill else [])}


def test_the_next_run_restores_the_mirror_even_if_it_then_fails(mirror, acts, dest):
    mirror("v1")
    before = contents(dest)
    write(dest.with_name(".acts-mirror.acts-new"), MINE)
    dest.rename(dest.with_name(".acts-mirror.acts-old"))
    assert "was interrupted" in acts("verify", dest).stderr
    assert "Restored acts-mirror" in mirror("nowhere").stderr
    assert contents(dest) == before


def test_a_folder_written_since_a_kill_is_not_taken_for_the_new_mirror(mirror, dest):
    mirror("v1")
    dest.with_name(".acts-mirror.acts-new").mkdir()
    write(dest.with_name(".acts-mirror.acts-old"), MINE)
    assert "keep what you need" in mirror("main").stderr
    assert contents(dest.with_name(".acts-mirror.acts-old")) == MINE


def test_a_read_only_folder_leaves_nothing_behind(mirror, dest, monkeypatch):
    def unlink(name, *, dir_fd=None, real=os.unlink):
        """Refuses as it would anyone but root."""
        if dir_fd is not None and not os.fstat(dir_fd).st_mode & 0o200:
            raise PermissionError(errno.EACCES, "Permission denied")
        real(name, dir_fd=dir_fd)

    mirror("v1")
    write(dest, MINE)
    (dest / "notes").chmod(0o555)
    monkeypatch.setattr(os, "unlink", unlink)
    assert mirror("main").exit_code == 0
    assert not list(dest.parent.glob(".acts-mirror.*"))
    assert (dest / "notes").stat().st_mode & 0o777 == 0o555
