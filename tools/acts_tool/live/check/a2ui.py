"""Check how a card declares A2UI and how a reply packs it. This much needs no library.

A2UI is the extension by which an agent sends user interfaces.
"""

import re
from collections.abc import Iterator

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.type_rules import UNKNOWN_FIELD
from acts_tool.core.types import BOOLEAN, STRING, array, record
from acts_tool.core.values import Json, KeyPath, child, lookup
from acts_tool.core.wording import code
from acts_tool.live.check.parts import base_media_type, media_types
from acts_tool.protocol.mismatches import check_shape

A2UI = Rule.error("a2ui", "A declaration or a part breaks the A2UI extension.")
UNCHECKED = A2UI._replace(severity="warning", summary="A part of A2UI could not be checked.")

MIME_TYPE = "application/a2ui+json"
_OLD_MIME_TYPE = "application/json+a2ui"
_ACTIONS = ("createSurface", "updateComponents", "updateDataModel", "deleteSurface")
_ACTIONS_OF_0_8 = ("beginRendering", "surfaceUpdate", "dataModelUpdate")
URI = "https://a2ui.org/a2a-extension/a2ui/v1.0"
_VERSIONED_URI = re.compile(r"https://a2ui\.org/a2a-extension/a2ui/v(\d+\.\d+)(\.\d+)?")
_PARAMS = record(
    "the A2UI extension", {"supportedCatalogIds": array(STRING), "acceptsInlineCatalogs": BOOLEAN}
)


def version_of(uri: Json) -> str | None:
    """Return the Major.Minor of A2UI that an extension's URI names, or None."""
    found = _VERSIONED_URI.fullmatch(uri) if isinstance(uri, str) else None
    return found[1] if found else None


def check_declaration(extension: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
    """Check an entry of the card's extensions, if it is meant for A2UI."""
    uri, params = extension.get("uri"), extension.get("params")
    if not version_of(uri):
        if isinstance(uri, str) and "a2ui.org" in uri.lower():
            message, hint = "clients will not take this URI for A2UI's", f"write {code(URI)}"
            yield A2UI.at((*at, "uri"), message, hint, is_warning=True)
    elif isinstance(params, dict):
        for found in check_shape(params, _PARAMS):
            path = (*at, "params", *found.path)
            is_unknown = found.rule is UNKNOWN_FIELD
            yield A2UI.at(path, found.message, found.help, on_key=is_unknown, is_warning=is_unknown)


def envelopes(part: dict[str, Json], at: KeyPath) -> list[tuple[KeyPath, Json]]:
    """Return a part's envelopes with their paths, even if they are packed wrongly."""
    data, at = part.get("data"), (*at, "data")
    if isinstance(messages := child(data, "messages"), list):
        data, at = messages, (*at, "messages")
    if isinstance(data, list):
        return [((*at, index), envelope) for index, envelope in enumerate(data)]
    return [(at, data)] if isinstance(data, dict) else []


def is_labelled(part: dict[str, Json]) -> bool:
    """Tell whether a part has one of A2UI's media types."""
    return bool(media_types(part) & {MIME_TYPE, _OLD_MIME_TYPE})


def is_a2ui(part: dict[str, Json]) -> bool:
    """Tell whether a part is A2UI, by its media type or by what it holds."""
    return is_labelled(part) or any(
        isinstance(lookup(envelope, (action, "surfaceId")), str)
        for _, envelope in envelopes(part, ())
        for action in (*_ACTIONS, *_ACTIONS_OF_0_8)
    )


def _is_old(envelope: Json, label: str) -> bool:
    if not isinstance(envelope, dict):
        return False
    if "version" in envelope:
        return str(envelope["version"]).removeprefix("v").startswith("0.")
    return label == _OLD_MIME_TYPE or not envelope.keys().isdisjoint(_ACTIONS_OF_0_8)


def check_packing(part: dict[str, Json], at: KeyPath, is_expected: bool) -> Iterator[Diagnostic]:
    """Check a part's MIME type and its array. Data that may be no A2UI at all only warns."""
    label = base_media_type(lookup(part, ("metadata", "mimeType")))
    may_be_other = not (is_expected or is_labelled(part))
    is_old = all(_is_old(envelope, label) for _, envelope in envelopes(part, at) or [(at, None)])
    if label != MIME_TYPE and not (is_old and label == _OLD_MIME_TYPE):
        found = f"it is {code(label)}" if label else "it is missing"
        is_typed = base_media_type(part.get("mediaType")) == MIME_TYPE
        message = f"renderers find A2UI by the MIME type {code(MIME_TYPE)}, but {found}"
        yield A2UI.at((*at, "metadata", "mimeType"), message, is_warning=is_typed or may_be_other)
    # Before 1.0, a part could hold one envelope: the data of A2A 0.3 is an object.
    if not (isinstance(part.get("data"), list) or is_old):
        message = "the data must be an array of envelopes"
        yield A2UI.at((*at, "data"), message, is_warning=may_be_other)


def check_version(envelope: Json, at: KeyPath) -> Iterator[Diagnostic]:
    """Report an envelope of an older A2UI from an agent that declares 1.0."""
    if _is_old(envelope, "") or (isinstance(envelope, dict) and [*envelope] == ["deleteSurface"]):
        yield A2UI.at(at, "the card declares A2UI 1.0, so each envelope needs that `version`")
