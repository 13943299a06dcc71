"""What the user entrusts to us, where that may go, and how it is kept out of the output."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

import httpx

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.urls import host_and_port, is_among, is_localhost, same_host, same_origin

_SHORTEST_CUT = 4
_HEADER = re.compile(r"([\w.-]+):\s*([ -~]+)", re.ASCII)


def credential_headers(token: str | None, lines: Iterable[str]) -> dict[str, str]:
    """A Bearer token and `NAME: VALUE` lines, by lower-case name."""
    token = (token or "").strip().removeprefix("Bearer ")
    bearer = [f"Authorization: Bearer {token}"] if token else []
    written = [_HEADER.fullmatch(line.strip()) for line in (*bearer, *lines) if line.strip()]
    if not all(written):  # The message must not repeat it.
        raise ToolError("a token must be printable ASCII, and a header 'NAME: VALUE' in it")
    return {header[1].lower(): header[2] for header in written if header}


@dataclass(frozen=True)
class Access:
    headers: Mapping[str, str] = field(default_factory=dict)
    """The credentials, by lower-case header name."""
    hosts: tuple[str, ...] = ()
    """Each HOST or HOST:PORT that may be called besides the agent's own."""
    other_secrets: tuple[str, ...] = ()
    """What else a request may hold that must not be shown."""
    is_bound: bool = False
    """Whether a credential is a stored token, which not even an allowed host may get."""

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        # After a scheme such as Bearer, the last word is the credential.
        credentials = [word for value in self.headers.values() for word in value.split()[-1:]]
        return (*credentials, *self.headers.values(), *self.other_secrets)

    @cached_property
    def _spellings(self) -> list[str]:
        """The longest first."""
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
        return sorted(forms, key=len, reverse=True)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self._spellings)) or "(?!)", re.IGNORECASE)

    def _without_cut_secret(self, text: str) -> str:
        """A message may have cut a value short before it is masked."""
        for form in self._spellings:
            tail = text[-len(form) :]
            for start in re.finditer(f"(?={re.escape(form[:_SHORTEST_CUT])})", tail, re.IGNORECASE):
                if form.lower().startswith((cut := tail[start.start() :]).lower()):
                    return text.removesuffix(cut) + "***"
        return text

    def masked(self, text: str, limit: int | None = 2000) -> str:
        """Masked first and then cut short, so that no cut leaves half a secret."""
        *cuts, rest = self._pattern.sub("***", text).split("…")
        text = "…".join([*map(self._without_cut_secret, cuts), rest])
        if limit is None or len(text) <= limit:
            return text
        return f"{text[:limit]}… ({len(text)} characters)"

    def masked_whole(self, value: Json) -> Json:
        """Text or any other JSON, with its keys, and nothing cut."""
        if isinstance(value, dict):
            return {self.masked_whole(key): self.masked_whole(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.masked_whole, value))
        return self.masked(value, None) if isinstance(value, str) else value

    def admit(self, url: httpx.URL, source: str, home: httpx.URL, *, is_own: bool) -> None:
        """Raise unless the address is the agent's own or allowed, and as safe as `home` is."""
        address = host_and_port(url)
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise ClientError(f"{source} is not a plain http or https address")
        if (
            self.secrets
            and (home.scheme, url.scheme) == ("https", "http")
            and not is_localhost(url)
        ):
            raise ClientError(
                f"{source} leads to {address} without TLS; "
                "credentials for an https agent are never sent that way"
            )
        if not is_own and self.is_bound:
            raise ClientError(
                f"{source} leads to {address}, which the stored token is not for; to trust it, "
                f"add `--allow-host {address}` and either `--token` or `--no-stored-token`"
            )
        if not is_own and not is_among(url, self.hosts):
            raise ClientError(
                f"{source} leads to {address}, which is not the address that you gave; "
                f"to trust it, add `--allow-host {address}`"
            )

    def may_follow(self, url: httpx.URL, home: httpx.URL) -> bool:
        """An agent may point to another port of its host, as long as no secret would go there."""
        return same_origin(url, home) or (same_host(url, home) and not self.secrets)
