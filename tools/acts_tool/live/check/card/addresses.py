"""Check that a client could use the interfaces and the other URLs in a card."""

import re
from collections.abc import Iterator
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

from acts_tool.core import hosts
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.type_rules import UNKNOWN_VALUE, WRONG_TYPE
from acts_tool.core.values import Json, KeyPath, text_at
from acts_tool.core.wording import code, did_you_mean, listed
from acts_tool.protocol.cards import likely_binding, standard_binding
from acts_tool.protocol.prose import BINDINGS, CARD_PATH, KNOWN_VERSIONS, OLD_CARD_PATH

UNREACHABLE = Rule.error("unreachable", "No client can use this.")
INSECURE_URL = Rule.warning("insecure-url", "A URL lacks TLS, or holds a credential.")
LOCAL_URL = Rule.note("local-url", "A URL works only on the agent's own machine.")

_URL = "card.interface-url"
_WITHOUT_TLS = ("http", "ws")
_NOT_IN_URL = re.compile(r'[\x00-\x20\x7f<>"{}\\]')
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")


def is_uri(text: str) -> bool:
    return bool(_URI.fullmatch(text))


def split_url(text: str) -> SplitResult | None:
    """Split an absolute URL with a valid host and port. Return None for any other text."""
    try:
        url = urlsplit(text)
        url.port  # noqa: B018 (raises on a bad one)
    except ValueError:
        return None
    return url if url.scheme and url.hostname and not _NOT_IN_URL.search(text) else None


def is_loopback(url: SplitResult) -> bool:
    """Tell whether a URL leads to the client's own machine, as any name below `localhost` may."""
    host = (url.hostname or "").rstrip(".")
    return hosts.is_loopback(host) or host.endswith(".localhost")


def _is_wildcard(url: SplitResult) -> bool:
    try:
        return ip_address(url.hostname or "").is_unspecified
    except ValueError:
        return url.hostname == "*"


def check_links(owner: dict[str, Json], at: KeyPath, *keys: str) -> Iterator[Diagnostic]:
    """Check URLs that are there for people, so that a fault only warns."""
    for key in keys:
        text = text_at(owner, key)
        if text and not (split_url(text) or text.startswith("data:")):
            yield WRONG_TYPE.at((*at, key), f"{code(key)} is not an absolute URL", is_warning=True)


def check_endpoint(
    text: str, at: KeyPath, card_url: str, requirement: str, is_web: bool = True
) -> Iterator[Diagnostic]:
    """Check a URL that clients call. Unless it `is_web`, any scheme will do."""
    name, url = code(at[-1]), split_url(text)
    if not url or (is_web and url.scheme not in ("http", "https")):
        kind = "http or https URL" if is_web else "URL"
        yield WRONG_TYPE.at(at, f"{name} is not an absolute {kind}", requirement=requirement)
        return
    if "@" in url.netloc:
        yield INSECURE_URL.at(at, f"{name} holds a user or password", requirement="card.no-secrets")
    source = split_url(card_url)
    if _is_wildcard(url) or url.port == 0:
        what = "port 0" if url.port == 0 else code(url.hostname)
        message = f"{name} has {what}, which a server listens on and a client cannot call"
        hint = "write the address that clients use"
        yield UNREACHABLE.at(at, message, hint, requirement=requirement)
    elif not is_loopback(url):
        if url.scheme in _WITHOUT_TLS:
            message = f"{name} has no TLS, which production needs (section 7.1)"
            yield INSECURE_URL.at(at, message, requirement="tls.in-production")
    elif not source:
        yield LOCAL_URL.at(at, f"{name} works only on the agent's own machine")
    elif not (is_loopback(source) or _is_wildcard(source)):
        message = f"{name} leads each client to its own machine, not to {code(source.hostname)}"
        yield UNREACHABLE.at(at, message, requirement=requirement)


def check_interface(entry: dict[str, Json], at: KeyPath, card_url: str) -> Iterator[Diagnostic]:
    """Check an entry of `supportedInterfaces`: its binding, its version and its URL."""
    if binding := text_at(entry, "protocolBinding"):
        yield from _binding(binding, (*at, "protocolBinding"))
    if version := text_at(entry, "protocolVersion"):
        yield from _version(version, (*at, "protocolVersion"))
    if url := text_at(entry, "url"):
        yield from _url(url, standard_binding(binding), (*at, "url"), card_url)


def _binding(name: str, at: KeyPath) -> Iterator[Diagnostic]:
    if name in BINDINGS.values() or is_uri(name):
        return
    is_misspelt = bool(standard_binding(name))
    message = f"{code(name)} is not {listed(map(code, BINDINGS.values()), 'or')}"
    hint = did_you_mean(likely_binding(name), "a custom binding should be a URI")
    broken = "card.binding-names" if is_misspelt else "card.custom-binding-uri"
    yield UNKNOWN_VALUE.at(at, message, hint, is_warning=not is_misspelt, requirement=broken)


def _version(version: str, at: KeyPath) -> Iterator[Diagnostic]:
    if not re.fullmatch(r"[0-9]+\.[0-9]+", version):
        message = f"{code(version)} is not Major.Minor, such as `1.0` (section 3.6)"
        yield UNKNOWN_VALUE.at(at, message, is_warning=True, requirement="version.no-patch")
    elif version not in KNOWN_VERSIONS:
        message = f"{code(version)} is no version of A2A that acts-tool knows"
        hint = "the agent's own version goes in the card's `version`"
        yield UNKNOWN_VALUE.at(at, message, hint, is_warning=True)


def _url(url: str, binding: str | None, at: KeyPath, card_url: str) -> Iterator[Diagnostic]:
    if binding == BINDINGS["grpc"]:  # SDKs take a bare host and port, or one of gRPC's targets
        target = url.removeprefix("dns:///")
        if not target.startswith("unix:"):
            target = target if "://" in target else f"grpc://{target}"
            yield from check_endpoint(target, at, card_url, _URL, is_web=False)
    elif binding:
        yield from check_endpoint(url, at, card_url, _URL)
        if url.endswith((CARD_PATH, OLD_CARD_PATH)):
            message = "`url` is the card's own address, not that of an interface"
            yield UNREACHABLE.at(at, message, is_warning=True)
    elif not is_uri(url) or "://" in url.replace(":///", ""):  # a custom binding may have no host
        yield from check_endpoint(url, at, card_url, _URL, is_web=False)
