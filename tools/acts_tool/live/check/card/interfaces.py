"""Check the entries of a card's `supportedInterfaces`."""

import re
from collections.abc import Iterator

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code, did_you_mean, listed
from acts_tool.live.check.card.addresses import UNREACHABLE, check_endpoint, is_uri
from acts_tool.protocol.cards import likely_binding, standard_binding
from acts_tool.protocol.mismatches import UNKNOWN_VALUE
from acts_tool.protocol.prose import BINDINGS, CARD_PATH, KNOWN_VERSIONS, OLD_CARD_PATH

_URL = "card.interface-url"


def check_interface(
    interface: dict[str, Json], at: KeyPath, served_from: str | None
) -> Iterator[Diagnostic]:
    binding, version = interface.get("protocolBinding"), interface.get("protocolVersion")
    if isinstance(binding, str) and binding:
        yield from _binding(binding, (*at, "protocolBinding"))
    if isinstance(version, str) and version:
        yield from _version(version, (*at, "protocolVersion"))
    if isinstance(url := interface.get("url"), str) and url:
        yield from _url(url, standard_binding(binding), (*at, "url"), served_from)


def _binding(name: str, at: KeyPath) -> Iterator[Diagnostic]:
    if name in BINDINGS.values() or is_uri(name):
        return
    meant = standard_binding(name)
    yield UNKNOWN_VALUE.at(
        at,
        f"{code(name)} is not {listed(map(code, BINDINGS.values()), 'or')}",
        did_you_mean(likely_binding(name), "a custom binding should be a URI"),
        is_warning=not meant,
        requirement="card.binding-names" if meant else "card.custom-binding-uri",
    )


def _version(version: str, at: KeyPath) -> Iterator[Diagnostic]:
    if not re.fullmatch(r"[0-9]+\.[0-9]+", version):
        message = f"{code(version)} is not Major.Minor, such as `1.0` (section 3.6)"
        yield UNKNOWN_VALUE.at(at, message, is_warning=True, requirement="version.no-patch")
    elif version not in KNOWN_VERSIONS:
        message = f"{code(version)} is no version of A2A that acts-tool knows"
        hint = "the agent's own version goes in the card's `version`"
        yield UNKNOWN_VALUE.at(at, message, hint, is_warning=True)


def _url(
    url: str, binding: str | None, at: KeyPath, served_from: str | None
) -> Iterator[Diagnostic]:
    if binding == BINDINGS["grpc"]:  # SDKs take a bare host and port, or one of gRPC's targets
        target = url.removeprefix("dns:///")
        if not target.startswith("unix:"):
            target = target if "://" in target else f"grpc://{target}"
            yield from check_endpoint(target, at, served_from, _URL, schemes=())
    elif binding:
        yield from check_endpoint(url, at, served_from, _URL)
        if url.endswith((CARD_PATH, OLD_CARD_PATH)):
            message = "`url` is the card's own address, not that of an interface"
            yield UNREACHABLE.at(at, message, is_warning=True)
    elif not is_uri(url) or "://" in url.replace(":///", ""):  # a custom binding may have no host
        yield from check_endpoint(url, at, served_from, _URL, schemes=())
