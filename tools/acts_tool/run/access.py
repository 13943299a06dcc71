"""What the user entrusts to a run, where that may go, and how it is kept out of the output."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

import httpx

from acts_tool.run.results import ERROR, Problem

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
_SHORTEST_SECRET = 4


def is_local(url: httpx.URL) -> bool:
    return url.host in _THIS_MACHINE


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def same_host(left: httpx.URL, right: httpx.URL) -> bool:
    return left.host == right.host or (is_local(left) and is_local(right))


def same_origin(left: httpx.URL, right: httpx.URL) -> bool:
    return same_host(left, right) and (left.scheme, port_of(left)) == (right.scheme, port_of(right))


@dataclass(frozen=True)
class Access:
    headers: Mapping[str, str] = field(default_factory=dict)
    """The credentials that operation steps carry."""
    insufficient_token: str | None = None
    other_user_task: str | None = None
    environment: Mapping[str, str | None] = field(default_factory=dict)
    """The variables that `{{env.NAME}}` may read; None if one is not set."""
    hosts: tuple[str, ...] = ()
    """Each HOST or HOST:PORT that may be called besides the agent's own."""

    @cached_property
    def secrets(self) -> list[str]:
        # After a scheme such as Bearer, the last word is the credential.
        credentials = [word for value in self.headers.values() for word in value.split()[-1:]]
        others = [*self.headers.values(), *self.environment.values()]
        long = [value for value in others if value and len(value) >= _SHORTEST_SECRET]
        return [*credentials, *filter(None, [self.insufficient_token]), *long]

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        forms = {
            form
            for secret in self.secrets
            for form in (
                secret,
                json.dumps(secret)[1:-1],
                json.dumps(secret)[1:-1].replace("/", "\\/"),
                json.dumps(secret, ensure_ascii=False)[1:-1],
                quote(secret, safe="", errors="replace"),
                quote(secret, safe="/:@!$&'()*+,;=%?", errors="replace"),
            )
        }
        longest_first = sorted(forms, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)

    def masked(self, text: str, limit: int = 2000) -> str:
        """Masked first and then cut short, so that no cut leaves half a secret."""
        text = self._spellings.sub("***", text)
        return text if len(text) <= limit else f"{text[:limit]}… ({len(text)} characters)"

    def admit(self, url: httpx.URL, source: str, *, is_own: bool) -> None:
        """Raise unless the address is the agent's own, or one that the user allows."""
        host = f"[{url.host}]" if ":" in url.host else url.host
        address = f"{host}:{port_of(url)}"
        if url.scheme not in ("http", "https") or not host or url.userinfo:
            raise Problem(ERROR, f"{source} is not a plain http or https address")
        if not is_own and {host, address}.isdisjoint(name.lower() for name in self.hosts):
            raise Problem(
                ERROR,
                f"{source} leads to {address}, which is not the address that you gave; "
                f"to trust it, add `--allow-host {address}`",
            )

    def may_follow(self, url: httpx.URL, home: httpx.URL) -> bool:
        """An agent may point to another port of its host, as long as no secret would go there."""
        return same_origin(url, home) or (same_host(url, home) and not self.secrets)
