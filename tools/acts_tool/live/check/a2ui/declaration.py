"""How a card declares A2UI."""

import re
from collections.abc import Iterator

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.types import BOOLEAN, STRING, array, record
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code
from acts_tool.protocol.mismatches import UNKNOWN_FIELD
from acts_tool.protocol.shape import check_shape

A2UI = Rule(
    "a2ui",
    "error",
    "A declaration or a part does not follow the A2UI extension.",
    "A renderer drops what it cannot read.",
    "",
)

URI = "https://a2ui.org/a2a-extension/a2ui/v1.0"
_VERSIONED_URI = re.compile(r"https://a2ui\.org/a2a-extension/a2ui/v(\d+\.\d+)(\.\d+)?")
_PARAMS = record(
    "the A2UI extension", {"supportedCatalogIds": array(STRING), "acceptsInlineCatalogs": BOOLEAN}
)


def version_of(uri: Json) -> str | None:
    """The Major.Minor of A2UI that an extension's URI names."""
    found = _VERSIONED_URI.fullmatch(uri) if isinstance(uri, str) else None
    return found[1] if found else None


def check_declaration(extension: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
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
