"""Read, join and compare addresses."""

from collections.abc import Iterable
from ipaddress import ip_address

import httpx

from acts_tool.core.hosts import is_loopback
from acts_tool.live.client.errors import ClientError

_ALIASES = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
"""They count as one host, and so share its trust. Another loopback address does not."""
_GRPC_SCHEMES = {"grpc": "http", "grpcs": "https"}


def parse_url(text: str, source: str) -> httpx.URL:
    """Parse a URL, or raise a ClientError that names its `source`."""
    try:
        url = httpx.URL(text)
        if (url.port or 0) > 65535 or (url.host and not url.host.strip(".")):
            raise httpx.InvalidURL("Invalid host or port")
    except (httpx.InvalidURL, ValueError) as error:
        raise ClientError(f"{source} is not a valid URL: {error}") from None
    return url


def agent_url(text: str) -> httpx.URL:
    """Parse the address that a user gives, which is the agent's or its card's."""
    url = parse_url(text, "the agent's URL")
    if url.scheme not in ("http", "https") or not url.host:
        raise ClientError("the agent's URL must start with http:// or https://")
    if url.userinfo:
        raise ClientError("the agent's URL takes no user name; give credentials with `--header`")
    return url


def grpc_url(address: str, card_scheme: str, source: str) -> httpx.URL:
    """Parse a card's gRPC address. Unless it names a scheme, it has TLS if the card has."""
    scheme, _, place = address.removeprefix("dns:///").rpartition("://")
    return parse_url(f"{_GRPC_SCHEMES.get(scheme, scheme or card_scheme)}://{place}", source)


def below(base: httpx.URL, path: str) -> httpx.URL:
    """Append a path to a URL, and keep the queries of both. The path `/` adds nothing."""
    address, _, own_query = str(base.copy_with(fragment=None)).partition("?")
    path, _, query = path.partition("?")
    if path not in ("", "/"):
        address = f"{address.rstrip('/')}/{path.removeprefix('/')}"
    query = "&".join(filter(None, (own_query, query)))
    return parse_url(f"{address}?{query}" if query else address, "the path")


def is_localhost(url: httpx.URL) -> bool:
    """Return whether the host is `localhost` or one of its usual addresses."""
    return url.host in _ALIASES


def is_local(url: httpx.URL) -> bool:
    """Return whether the host is this machine, by any loopback address."""
    return is_loopback(url.host) or is_localhost(url)


def is_private(url: httpx.URL) -> bool:
    """Return whether the host is this machine or has a private IP address."""
    try:
        return ip_address(url.host).is_private
    except ValueError:
        return is_local(url)


def host_of(url: httpx.URL) -> str:
    """Return the host as a URL writes it, with brackets around an IPv6 address."""
    return f"[{url.host}]" if ":" in url.host else url.host


def host_and_port(url: httpx.URL) -> str:
    """Return HOST:PORT, also where the URL leaves the port to its scheme."""
    return f"{host_of(url)}:{_port(url)}"


def is_among(url: httpx.URL, hosts: Iterable[str]) -> bool:
    """Return whether one of `hosts`, each HOST or HOST:PORT, names the URL's host."""
    return not {host_of(url), host_and_port(url)}.isdisjoint(name.lower() for name in hosts)


def _port(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def same_host(left: httpx.URL, right: httpx.URL) -> bool:
    """Return whether two URLs name one host. The names of localhost count as one."""
    return left.host == right.host or (is_localhost(left) and is_localhost(right))


def same_origin(left: httpx.URL, right: httpx.URL) -> bool:
    return same_host(left, right) and (left.scheme, _port(left)) == (right.scheme, _port(right))
