"""Find A2UI in a reply, and check how it is packed. This much needs no library."""

from collections.abc import Iterator

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.values import Json, KeyPath, child, lookup
from acts_tool.core.wording import code
from acts_tool.live.check.a2ui.declaration import A2UI
from acts_tool.live.check.parts import base_media_type, media_types

MIME_TYPE = "application/a2ui+json"
_OLD_MIME_TYPE = "application/json+a2ui"
_ACTIONS = ("createSurface", "updateComponents", "updateDataModel", "deleteSurface")
_ACTIONS_OF_0_8 = ("beginRendering", "surfaceUpdate", "dataModelUpdate")


def envelopes(part: dict[str, Json], at: KeyPath) -> list[tuple[KeyPath, Json]]:
    """Also those that are packed wrongly, so that one fault hides no other."""
    data, at = part.get("data"), (*at, "data")
    if isinstance(child(data, "messages"), list):
        data, at = lookup(data, ("messages",)), (*at, "messages")
    if isinstance(data, list):
        return [((*at, index), envelope) for index, envelope in enumerate(data)]
    return [(at, data)] if isinstance(data, dict) else []


def is_labelled(part: dict[str, Json]) -> bool:
    return bool(media_types(part) & {MIME_TYPE, _OLD_MIME_TYPE})


def is_a2ui(part: dict[str, Json]) -> bool:
    """By its label, or by what it holds."""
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
    """Unless A2UI `is_expected`, data that only looks like it may be something else."""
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
        yield A2UI.at(
            (*at, "data"), "the data must be an array of envelopes", is_warning=may_be_other
        )


def check_version(envelope: Json, at: KeyPath) -> Iterator[Diagnostic]:
    """For an agent that declares 1.0: the library would take these as of an older version."""
    if _is_old(envelope, "") or (isinstance(envelope, dict) and [*envelope] == ["deleteSurface"]):
        yield A2UI.at(at, "the card declares A2UI 1.0, so each envelope needs that `version`")
