"""The repository that a user names, by path or by URL. git fetches, and pygit2 reads."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple
from urllib.parse import unquote

import pygit2

from acts_tool.core.errors import ToolError
from acts_tool.core.source import git
from acts_tool.core.source.urls import is_remote, without_credentials
from acts_tool.core.wording import code, one_line, suggestion

TIMEOUT_SECONDS = 60

Progress = Callable[[str, int, int], None]
"""Called with what is being fetched, and how many objects have come of how many; first 0 of 0."""

_SCHEMES = re.compile(r"(https?|git|(git\+)?ssh)://")
_SHA = re.compile("[0-9a-fA-F]{4,40}")
_PROGRESS = re.compile(r"(remote: )?\w+ (objects|deltas): ")
_RECEIVED = re.compile(r"(?:Receiving|Unpacking) objects: +\d+% \((\d+)/(\d+)\)")
# A git hook sets these, and they would point git at the user's own repository.
_REPOSITORY_VARIABLES = re.compile("GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|.*OBJECT_DIR.*)")
_EXPLANATIONS = {
    "prompts disabled": "it asks for credentials; check the URL, and see `git help credentials`",
    "authentication failed|permission denied": "it refused your credentials",
    "not exported|not found|not appear to be|hung up upon": "there is no such repository, "
    "or you may not read it",
}


class Found(NamedTuple):
    """A revision of a source, with the ref that named it."""

    source: str
    """The repository's name: the same on any machine, and free of credentials."""
    revision: git.Revision
    ref: str | None
    """The branch, tag or ref as it was asked for; None if a commit was named directly."""


@contextmanager
def open_upstream(location: str, progress: Progress) -> Iterator[Callable[[str], Found]]:
    """Give a function that finds revisions in the repository at a path or a URL.

    It raises UnknownRevision if there is none. What it fetches is deleted when the block ends.
    """
    if is_remote(location):
        if "://" in location and not _SCHEMES.match(location):
            name = without_credentials(location)
            raise ToolError(f"cannot fetch from {name}: give an https://, ssh:// or git:// URL")
        if not shutil.which("git"):
            raise ToolError("fetching from a URL needs git; install it, or name a local clone")
        with TemporaryDirectory(prefix="acts-tool-", ignore_cleanup_errors=True) as scratch:
            yield _Remote(location, scratch, progress).find
        return
    is_url = location.startswith("file://")
    path = Path(unquote(location.removeprefix("file://")) if is_url else location).expanduser()
    if not path.is_dir():
        is_slug = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", location)
        advice = f"; for GitHub, write https://github.com/{location}" if is_slug else ""
        raise ToolError(f"the repository {location} is neither a folder nor a URL{advice}")
    yield partial(_find_locally, git.open_repository(path.absolute()))


def _revision(repository: pygit2.Repository, rev: str) -> git.Revision:
    """Open a revision without following links, so that a clone and its URL give the same files."""
    return git.Revision(repository, git.find_commit(repository, rev), is_literal=True)


def _find_locally(repository: pygit2.Repository, rev: str) -> Found:
    name, revision = git.repository_name(repository), _revision(repository, rev)
    with suppress(KeyError, ValueError, pygit2.GitError):
        repository.lookup_reference_dwim(rev)
        return Found(name, revision, rev)
    return Found(name, revision, None)


class _Remote:
    """A repository at a URL. Each revision is fetched into a scratch repository of its own."""

    def __init__(self, url: str, scratch: str, progress: Progress) -> None:
        self.url, self.scratch, self.progress = url, scratch, progress
        self.name = without_credentials(url)

    def find(self, rev: str) -> Found:
        self.progress(f"{rev} from {self.name}", 0, 0)
        branch = rev.removeprefix("origin/")  # as a clone, which this URL may have named, has it
        spellings = [prefix + rev for prefix in ("", "refs/", "refs/tags/", "refs/heads/")]
        for ref in (*spellings, f"refs/heads/{branch}"):
            if ref in self.refs:
                return Found(self.name, self.tip(ref), rev)
        if not _SHA.fullmatch(rev) and not re.search("[~^]", rev):
            names = [re.sub("^refs/(heads|tags)/", "", ref) for ref in self.refs if "^" not in ref]
            hint = suggestion(rev, sorted(names, key=lambda name: name.startswith("refs/")))
            raise git.UnknownRevision(
                f"{self.name} has no branch, tag or ref {code(rev)}; {hint or 'it is empty'}"
            )
        return Found(self.name, self.commit(rev), None)

    @cached_property
    def refs(self) -> dict[str, str]:
        """The commit of each of the server's refs."""
        lines = self.run_git(self.empty_repository(), ["ls-remote", "--", self.url]).splitlines()
        return {ref: sha for sha, _, ref in (line.partition("\t") for line in lines)}

    def tip(self, ref: str) -> git.Revision:
        """Fetch the commit that a ref points at, without its history if the server allows."""
        repository, refspec = self.empty_repository(), f"+{ref}:refs/fetched"
        try:
            self.fetch(repository, [refspec], "--depth=1")
        except ToolError as error:
            if "shallow" not in str(error):
                raise
            self.fetch(repository, [refspec])
        return _revision(repository, "refs/fetched")

    def commit(self, rev: str) -> git.Revision:
        """Fetch a commit as cheaply as the server allows: as a tip, alone, or with history."""
        tips = {sha: ref for ref, sha in self.refs.items() if sha.startswith(rev.lower())}
        if len(tips) == 1 and len(rev) >= 7:
            tip = self.tip(next(iter(tips.values())).removesuffix("^{}"))
            if str(tip.commit.id) in tips:  # unless it has moved just now
                return tip
        if len(rev) == 40:
            with suppress(ToolError):
                repository = self.empty_repository()
                self.fetch(repository, [rev.lower()], "--depth=1")
                return _revision(repository, rev)
        repository = self.empty_repository()
        for kinds, title in ((("heads/", "tags/"), "branches and tags"), (("",), "all refs")):
            self.progress(f"the history of {title}, to look for {rev}", 0, 0)
            self.fetch(repository, [f"+refs/{kind}*:refs/{kind}*" for kind in kinds])
            try:
                return _revision(repository, rev)
            except git.UnknownRevision as error:
                if "ambiguous" in str(error):
                    raise
        raise git.UnknownRevision(f"no branch, tag or pull request of {self.name} has {code(rev)}")

    def empty_repository(self) -> pygit2.Repository:
        return pygit2.init_repository(mkdtemp(dir=self.scratch), bare=True)

    def fetch(self, into: pygit2.Repository, refspecs: list[str], *options: str) -> None:
        flags = ["--progress", "--no-tags", "--no-auto-gc", *options]
        self.run_git(into, ["fetch", *flags, "--", self.url, *refspecs])

    def run_git(self, repository: pygit2.Repository, arguments: list[str]) -> str:
        """Run git and return its output. Raises ToolError if it fails, or falls silent."""
        output, log = Path(self.scratch, "output"), Path(self.scratch, "log")
        command = ["git", f"--git-dir={repository.path}", *arguments]
        with (
            output.open("wb") as stdout,
            log.open("wb") as stderr,
            subprocess.Popen(command, stdout=stdout, stderr=stderr, env=_environment()) as child,
        ):
            said, said_at = "", time.monotonic()
            while child.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.2)
                if (now := log.read_text("utf-8", "replace")) != said:
                    said, said_at = now, time.monotonic()
                    for done, total in _RECEIVED.findall(said)[-1:]:
                        self.progress(self.name, int(done), int(total))
                elif time.monotonic() - said_at > TIMEOUT_SECONDS and child.returncode is None:
                    child.kill()
                    raise ToolError(f"cannot fetch from {self.name}: the server does not answer")
        if child.returncode:
            raise ToolError(f"cannot fetch from {self.name}: {self.explain(said)}")
        return output.read_text("utf-8", "replace")

    def explain(self, log: str) -> str:
        """Return git's error without credentials, after its cause if that is a common one."""
        lines = [line for line in log.splitlines() if not _PROGRESS.match(line)]
        detail = re.sub(r"://\S*@", "://", one_line(" ".join(lines).replace(self.url, self.name)))
        why = next((v for k, v in _EXPLANATIONS.items() if re.search(k, detail.lower())), None)
        return f"{why} ({detail})" if why else detail


def _environment() -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(k)}
    no_prompt = {} if sys.stdin.isatty() else {"GIT_TERMINAL_PROMPT": "0"}
    # A mirror's record names its source, and must not be able to name a helper program.
    return kept | no_prompt | {"LC_ALL": "C", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
