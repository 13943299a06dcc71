"""The user's credentials: where they may go, and how they are kept out of the output."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote, unquote_plus

import httpx

from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.tls import Tls
from acts_tool.live.client.urls import host_and_port, is_among, is_localhost, same_host, same_origin

_SHORTEST_SECRET = 4
"""To mask a shorter text everywhere would garble the output, and give the text away."""
_SHORTEST_KEY = 8
"""A shorter value in a URL's query is taken for an option, such as `v=2`."""
_PARAMETER = re.compile(r'=\s*"?([^\s;,"=][^\s;,"]{3,})')
"""The value of a cookie or of another `name=value`, unless it is too short to be a secret."""
_HEADER = re.compile(r"([\w.-]+):\s*([ -~]+)", re.ASCII)

Headers = Mapping[str, str]


def credential_headers(token: str | None, lines: Iterable[str]) -> dict[str, str]:
    """Return the headers for a Bearer token and for `NAME: VALUE` lines, by lower-case name."""
    token = (token or "").strip().removeprefix("Bearer ")
    bearer = [f"Authorization: Bearer {token}"] if token else []
    written = [_HEADER.fullmatch(line.strip()) for line in (*bearer, *lines) if line.strip()]
    if not all(written):  # The message must not repeat it.
        raise ToolError("a token must be printable ASCII, and a header 'NAME: VALUE' in it")
    return {header[1].lower(): header[2] for header in written if header}


@dataclass(frozen=True)
class Access:
    """The credentials for an agent, and the other hosts that may be called with them."""

    headers: Headers = field(default_factory=dict)
    """The credentials, by lower-case header name."""
    hosts: tuple[str, ...] = ()
    """Each HOST or HOST:PORT that may be called besides the agent's own."""
    other_secrets: tuple[str, ...] = ()
    """What else a request may hold that must not be shown."""
    is_bound: bool = False
    """Whether a credential is a stored token, which no other host may get, even if allowed."""
    tls: Tls = Tls()  # noqa: RUF009 (it is frozen)
    query: str = ""
    """The query of the user's URL. It may hold a key, so its long parameters are masked."""

    @property
    def _credentials(self) -> dict[str, str]:
        """The headers, but for the one that only activates extensions of the public card."""
        return {name: value for name, value in self.headers.items() if name != "a2a-extensions"}

    @property
    def has_credentials(self) -> bool:
        """Whether requests carry a credential, as a header or as a client certificate."""
        return bool(self._credentials or self.tls.client_cert)

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """Each text that must not be shown: a header's value, and each credential within it."""
        values = self._credentials.values()
        after_scheme = [word for value in values for word in value.split()[-1:]]
        parameters = [found for value in values for found in _PARAMETER.findall(value)]
        return (*after_scheme, *parameters, *values, *self.other_secrets)

    def _keys_in_query(self) -> Iterator[str]:
        """Yield each long parameter of the query, and its value as sent and as decoded."""
        for parameter in self.query.split("&"):
            value = parameter.split("=", 1)[-1]
            if len(value) >= _SHORTEST_KEY:
                yield from (parameter, value, unquote(value), unquote_plus(value))

    @cached_property
    def _spellings(self) -> list[str]:
        """Each way in which JSON or a URL may write a secret, the longest first."""
        forms = {
            form
            for secret in (*self.secrets, *self._keys_in_query())
            if len(secret) >= _SHORTEST_SECRET
            for form in (
                secret,
                unquote(secret),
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
        """Matches each spelling of a secret, and a header's value of any length after its name."""
        headers = self._credentials.items()
        in_header = [f"(?<={re.escape(name)}: ){re.escape(value)}" for name, value in headers]
        forms = [*map(re.escape, self._spellings), *in_header]
        return re.compile("|".join(forms) or "(?!)", re.IGNORECASE)

    def _without_cut_secret(self, text: str) -> str:
        """Mask the start of a secret at the end of a text that was cut short."""
        for form in self._spellings:
            tail = text[-len(form) :]
            opening = re.escape(form[:_SHORTEST_SECRET])
            for start in re.finditer(f"(?={opening})", tail, re.IGNORECASE):
                if form.lower().startswith((cut := tail[start.start() :]).lower()):
                    return text.removesuffix(cut) + "***"
        return text

    def masked(self, text: str, limit: int | None = 2000) -> str:
        """Return the text with `***` for each secret, and then cut to `limit` characters."""
        *cuts, rest = self._pattern.sub("***", text).split("…")
        text = "…".join([*map(self._without_cut_secret, cuts), rest])
        if limit is None or len(text) <= limit:
            return text
        return f"{text[:limit]}… ({len(text)} characters)"

    def masked_whole(self, value: Json) -> Json:
        """Mask the secrets in any JSON value, keys included, and cut nothing."""
        if isinstance(value, dict):
            return {self.masked_whole(key): self.masked_whole(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.masked_whole, value))
        return self.masked(value, None) if isinstance(value, str) else value

    def admit(self, url: httpx.URL, source: str, home: httpx.URL, *, is_own: bool) -> None:
        """Raise unless the address is the agent's own or allowed, and as safe as `home` is."""
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise ClientError(f"{source} is not a plain http or https address")
        address, is_same_host = host_and_port(url), same_host(url, home)
        leads, advice = f"{source} leads to {address}", f"to trust it, add `--allow-host {address}`"
        loses_tls = (home.scheme, url.scheme) == ("https", "http") and not is_localhost(url)
        if self.secrets and loses_tls:
            why = "credentials for an https agent are never sent that way"
            raise ClientError(f"{leads} without TLS; {why}")
        if not is_own and self.is_bound and not (is_same_host and address in self.hosts):
            more = "" if is_same_host else " and either `--token` or `--no-stored-token`"
            raise ClientError(f"{leads}, which the stored token is not for; {advice}{more}")
        if not is_own and not is_among(url, self.hosts):
            raise ClientError(f"{leads}, which is not the address that you gave; {advice}")

    def may_follow(self, url: httpx.URL, home: httpx.URL) -> bool:
        """Return whether the URL is the agent's own. Another port is, unless we hold a secret."""
        return same_origin(url, home) or (same_host(url, home) and not self.secrets)
