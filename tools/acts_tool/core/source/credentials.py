"""The credentials that git itself would try for a URL, in its order."""

import netrc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pygit2


def passwords(url: str, user: str | None) -> Iterator[pygit2.UserPass]:
    """A password in the URL is not among them: libgit2 has tried it already."""
    if user and urlsplit(url).password is None:
        yield pygit2.UserPass(user, "")  # a token in the user's place
    with suppress(OSError, netrc.NetrcParseError):
        if entry := netrc.netrc().hosts.get(urlsplit(url).hostname or ""):
            yield pygit2.UserPass(entry[0], entry[2])
    answer = _ask_git(url) if urlsplit(url).password is None else {}
    if "password" in answer:
        yield pygit2.UserPass(answer.get("username", ""), answer["password"])


def keys(user: str) -> Iterator[pygit2.Keypair]:
    if os.environ.get("SSH_AUTH_SOCK"):
        yield pygit2.KeypairFromAgent(user)
    for name in ("id_ed25519", "id_ecdsa", "id_rsa"):
        if (key := Path.home() / ".ssh" / name).is_file():
            yield pygit2.Keypair(user, None, str(key), "")


@cache
def _ask_git(url: str) -> dict[str, str]:
    """Credential helpers, askpass programs and the prompt are git's to run."""
    no_prompt = {} if sys.stdin.isatty() else {"GIT_TERMINAL_PROMPT": "0"}
    try:
        answer = subprocess.run(
            ["git", "credential", "fill"],
            input=f"url={url}\n\n",
            capture_output=True,
            encoding="utf-8",
            env=os.environ | no_prompt,
        )
    except OSError:
        return {}
    return dict(line.split("=", 1) for line in answer.stdout.splitlines() if "=" in line)
