"""A write that fails gives one line and exit code 2, and one that is killed harms nothing."""

import os
import resource
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import document, write

TEST = document("operation:   GetTask\nparams: {id: x}\nexpect: {status: 200}")
KILL_AT_RENAME = (
    "import os, pathlib; pathlib.Path.replace = lambda *_: os._exit(9); "
    "from acts_tool.cli import main; main()"
)


@pytest.fixture
def file(acts):
    return write("tests/a.acts.yaml", TEST)


def command(*arguments, limit=None, unbuffered="", start=("-m", "acts_tool"), **options):
    if limit is not None:
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    line = [sys.executable, *start, *arguments]
    done = subprocess.run(line, env=environment, stderr=subprocess.PIPE, text=True, **options)
    return done.returncode, done.stderr.splitlines()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_results_that_do_not_fit(file, unbuffered):
    with Path("out.json").open("wb") as out:
        arguments = ("diff", "tests", "tests", "--format", "json")
        outcome = command(*arguments, limit=100, unbuffered=unbuffered, stdout=out)
    assert outcome == (2, ["Error: cannot write to standard output: File too large"])


def test_a_closed_pipe_and_a_closed_output():
    reader, writer = os.pipe()
    os.close(reader)
    outcome = command("--version", stdout=writer)
    os.close(writer)
    assert outcome == (141, [])  # as a process that SIGPIPE ends
    code, [line] = command("--version", preexec_fn=lambda: os.close(1))
    assert code == 2 and "standard output" in line


def test_a_catalogue_that_does_not_fit(file):
    outcome = command("catalogue", "tests", "--out", "site", limit=1000)
    assert outcome == (2, ["Error: cannot build the catalogue: File too large"])


def test_a_killed_first_catalogue(acts, file):
    arguments = ("catalogue", "tests", "--out", "site")
    assert command(*arguments, start=("-c", KILL_AT_RENAME))[0] == 9
    assert acts(*arguments).exit_code == 0
    assert not list(Path("site").rglob("*tmp"))


@pytest.mark.parametrize("arguments", [["fmt"], ["lint", "--fix", "--unsafe-fixes"]])
def test_a_killed_rewrite_is_cleared_up(acts, file, arguments):
    assert command(*arguments, start=("-c", KILL_AT_RENAME))[0] == 9
    assert file.read_text() == TEST
    acts(*arguments)
    assert file.read_text() != TEST and list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("arguments", [["fmt"], ["lint", "--fix", "--unsafe-fixes"]])
def test_a_read_only_file_is_kept(acts, file, arguments):
    file.chmod(0o444)
    result = acts(*arguments)
    assert result.exit_code == 2 and "it is read-only" in result.stderr
    assert file.read_text() == TEST and list(file.parent.iterdir()) == [file]


def test_the_mode_and_owner_are_kept(acts, file):
    owner = (1234, 1234) if os.getuid() == 0 else (os.getuid(), os.getgroups()[-1])
    os.chown(file, *owner)
    file.chmod(0o640)
    assert acts("fmt").exit_code == 0 and file.read_text() != TEST
    status = file.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (*owner, 0o640)
