"""The repository that a user names, by path or by URL, and its revisions."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple, Protocol
from urllib.parse import unquote

import pygit2
from pygit2.enums import CredentialType
from pygit2.remotes import TransferProgress

from acts_tool.core.errors import ToolError
from acts_tool.core.source.credentials import keys, passwords
from acts_tool.core.source.git import Revision
from acts_tool.core.source.proxy import proxy_for
from acts_tool.core.source.repository import (
    UnknownRevision,
    find_commit,
    open_repository,
    repository_name,
)
from acts_tool.core.source.urls import is_remote, without_credentials
from acts_tool.core.wording import code, one_line, suggestion

TIMEOUT_SECONDS = 60

Progress = Callable[[str, int, int], None]
"""Told what is being fetched, and how many objects have come of how many; 0 of 0 at the start."""

_Credentials = pygit2.Username | pygit2.UserPass | pygit2.Keypair
_SCHEMES = re.compile(r"(https?|git|(git\+)?ssh)://")
_SHA = re.compile("[0-9a-fA-F]{4,40}")
_EXPLANATIONS = {
    "proxy": "the proxy refused; check `http.proxy`, https_proxy and all_proxy",
    "status code: 404|not exported|not found|not appear to be": "there is no such repository, "
    "or you may not read it",
    "status code: 403": "the server forbids access; check what your credentials may read",
    "resolve address": "the host is unknown; check the URL and your network",
    "timed out|timeout": "the server does not answer",
    "failed to connect": "cannot connect; check the URL and your network. A proxy is used for "
    "https:// URLs only",
    "hostkey": "the host's key is not in ~/.ssh/known_hosts; connect once with `ssh`",
    "certificate": "its certificate is not trusted; name your authority's file in `http.sslCAInfo`",
    "redirect": "it redirects to another host; name that URL instead",
    "content-type": "that is not a git server's answer; give the URL that `git clone` takes",
}


class Found(NamedTuple):
    revision: Revision
    ref: str | None
    """The branch, tag or ref as it was asked for; None if a commit was named directly."""


class Upstream(Protocol):
    name: str
    """The same on any machine, and free of credentials."""

    def find(self, rev: str) -> Found: ...


@contextmanager
def open_upstream(location: str, progress: Progress) -> Iterator[Upstream]:
    """What is fetched from a URL lasts until the block ends."""
    if is_remote(location):
        if "://" in location and not _SCHEMES.match(location):  # libgit2 would try it over SSH
            name = without_credentials(location)
            raise ToolError(f"cannot fetch from {name}: give an https://, ssh:// or git:// URL")
        with TemporaryDirectory(prefix="acts-tool-", ignore_cleanup_errors=True) as scratch:
            yield _Remote(location, scratch, progress)
        return
    is_url = location.startswith("file://")
    path = Path(unquote(location.removeprefix("file://")) if is_url else location).expanduser()
    if not path.is_dir():
        is_slug = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", location)
        advice = f"; for GitHub, write https://github.com/{location}" if is_slug else ""
        raise ToolError(f"the repository {location} is neither a folder nor a URL{advice}")
    yield _Local(open_repository(path.absolute()))


def _revision(repository: pygit2.Repository, rev: str) -> Revision:
    """Literal, so that a clone and its URL give the same files."""
    return Revision(repository, find_commit(repository, rev), is_literal=True)


class _Local:
    def __init__(self, repository: pygit2.Repository) -> None:
        self.repository, self.name = repository, repository_name(repository)

    def find(self, rev: str) -> Found:
        revision = _revision(self.repository, rev)
        with suppress(KeyError, ValueError, pygit2.GitError):
            self.repository.lookup_reference_dwim(rev)
            return Found(revision, rev)
        return Found(revision, None)


class _Remote:
    def __init__(self, url: str, scratch: str, progress: Progress) -> None:
        self.url, self.scratch, self.progress = url, scratch, progress
        self.name = without_credentials(url)
        pygit2.settings.server_connect_timeout = TIMEOUT_SECONDS * 1000
        pygit2.settings.server_timeout = TIMEOUT_SECONDS * 1000
        config = self.empty_repository().config
        self.proxy = proxy_for(url, config)
        configured = list(config.get_multivar("http.sslCAInfo"))
        authority = os.environ.get("GIT_SSL_CAINFO") or (configured[-1] if configured else None)
        if authority and url.startswith("https:"):
            with self.explained():
                pygit2.settings.set_ssl_cert_locations(str(Path(authority).expanduser()), None)

    def find(self, rev: str) -> Found:
        self.progress(f"{rev} from {self.name}", 0, 0)
        name = rev.removeprefix("origin/")  # as a clone, which this URL may have named, has it
        for ref in (
            rev,
            f"refs/{rev}",
            f"refs/tags/{rev}",
            f"refs/heads/{rev}",
            f"refs/heads/{name}",
        ):
            if ref in self.refs:
                return Found(self.tip(ref), rev)
        if not _SHA.fullmatch(rev) and not re.search("[~^]", rev):
            names = [re.sub("^refs/(heads|tags)/", "", ref) for ref in self.refs if "^" not in ref]
            hint = suggestion(rev, sorted(names, key=lambda name: name.startswith("refs/")))
            raise UnknownRevision(
                f"{self.name} has no branch, tag or ref {code(rev)}; {hint or 'it is empty'}"
            )
        return Found(self.commit(rev), None)

    @cached_property
    def refs(self) -> dict[str, str]:
        with self.explained():
            remote = self.empty_repository().remotes.create_anonymous(self.url)
            heads = remote.list_heads(_Callbacks(self, ""), proxy=self.proxy)
        return {head.name: str(head.oid) for head in heads if head.name}

    def tip(self, ref: str) -> Revision:
        repository, refspec = self.empty_repository(), f"+{ref}:refs/fetched"
        with self.explained():
            try:
                self.fetch(repository, [refspec], ref, depth=1)
            except pygit2.GitError as error:
                if "shallow" not in str(error):
                    raise
                self.fetch(repository, [refspec], ref)
        return _revision(repository, "refs/fetched")

    def commit(self, rev: str) -> Revision:
        """As cheaply as the server allows: a ref's tip, the commit alone, or all of history."""
        tips = {sha: ref for ref, sha in self.refs.items() if sha.startswith(rev.lower())}
        if len(tips) == 1 and len(rev) >= 7:
            tip = self.tip(next(iter(tips.values())).removesuffix("^{}"))
            if str(tip.commit.id) in tips:  # unless it has moved just now
                return tip
        if len(rev) == 40:
            with suppress(pygit2.GitError, OSError, ValueError, UnknownRevision):
                repository = self.empty_repository()
                self.fetch(repository, [rev.lower()], rev, depth=1)
                return _revision(repository, rev)
        repository = self.empty_repository()
        for kinds, title in ((("heads/", "tags/"), "branches and tags"), (("",), "all refs")):
            self.progress(f"the history of {title}, to look for {rev}", 0, 0)
            with self.explained():
                self.fetch(repository, [f"+refs/{kind}*:refs/{kind}*" for kind in kinds], title)
            try:
                return _revision(repository, rev)
            except UnknownRevision as error:
                if "ambiguous" in str(error):
                    raise
        raise UnknownRevision(f"no branch, tag or pull request of {self.name} has {code(rev)}")

    def empty_repository(self) -> pygit2.Repository:
        repository = pygit2.init_repository(mkdtemp(dir=self.scratch), bare=True)
        # Redirects within the host still work; another host must not be sent the password.
        repository.config["http.followRedirects"] = False
        return repository

    def fetch(
        self, into: pygit2.Repository, refspecs: list[str], what: str, depth: int = 0
    ) -> None:
        remote = into.remotes.create_anonymous(self.url)
        remote.fetch(refspecs, callbacks=_Callbacks(self, what), proxy=self.proxy, depth=depth)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (pygit2.GitError, OSError, ValueError, KeyError) as error:
            detail = one_line(str(error).replace(self.url, self.name))
            detail = re.sub(r"://\S*@", "://", detail)
            why = next((v for k, v in _EXPLANATIONS.items() if re.search(k, detail.lower())), None)
            reason = f"{why} ({detail})" if why else detail
            raise ToolError(f"cannot fetch from {self.name}: {reason}") from None


class _Callbacks(pygit2.RemoteCallbacks):
    def __init__(self, upstream: _Remote, what: str) -> None:
        super().__init__()
        self.upstream, self.what = upstream, what
        self.untried: Iterator[_Credentials] | None = None
        self.has_tried, self.percent = False, -1

    def transfer_progress(self, stats: TransferProgress) -> None:
        done, total = stats.received_objects, stats.total_objects
        if total and done * 100 // total != self.percent:
            self.percent = done * 100 // total
            self.upstream.progress(self.what, done, total)

    def credentials(
        self, url: str, username_from_url: str | None, allowed_types: CredentialType
    ) -> _Credentials:
        """libgit2 asks again after each refusal, so each is offered once."""
        if allowed_types & CredentialType.USERNAME:
            return pygit2.Username("git")
        is_ssh = allowed_types & CredentialType.SSH_KEY
        if self.untried is None and is_ssh:
            self.untried = keys(username_from_url or "git")
        elif self.untried is None:
            takes_password = allowed_types & CredentialType.USERPASS_PLAINTEXT
            self.untried = passwords(url, username_from_url) if takes_password else iter(())
        if credentials := next(self.untried, None):
            self.has_tried = True
            return credentials
        is_refused = self.has_tried or (username_from_url and not is_ssh)
        problem = "it refused your credentials" if is_refused else "it asks for credentials"
        advice = "add your key with `ssh-add`" if is_ssh else "see `git help credentials`"
        raise ToolError(
            f"cannot fetch from {self.upstream.name}: {problem}; check the URL, and {advice}"
        )
