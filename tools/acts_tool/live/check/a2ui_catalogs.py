"""Hold A2UI envelopes to their catalog with a2ui-core, which has the basic catalogs as code."""

import re
from collections.abc import Iterator
from functools import cache

from a2ui.core.basic_catalog import BasicCatalog
from a2ui.core.catalog import Catalog, CatalogApi
from a2ui.core.exceptions import A2uiCatalogError, A2uiError
from a2ui.core.processing import MessageProcessor, MessageProcessorOptions
from a2ui.core.processing import operations as ops
from a2ui.core.processing.adapters import VersionAdapterFactory
from a2ui.core.validation import STRICT_VALIDATION, ValidationConfig

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.values import MISSING, Json, KeyPath, child, list_at
from acts_tool.core.wording import code
from acts_tool.live.check.a2ui import A2UI, UNCHECKED
from acts_tool.live.check.parts import validator_for

_VERSIONS = ("0.8", "0.9", "1.0")  # the first is the default, and only 0.8 has one
_MOST_ENVELOPES = 500  # each update walks its whole surface
# A surface may arrive in pieces, so it need not be whole until the end.
_IN_PIECES = ValidationConfig(
    allow_orphan_components=True, allow_dangling_references=True, allow_missing_root=True
)
_Update = ops.InternalUpdateComponentsOp | ops.InternalUpdateDataModelOp
_OnSurface = ops.InternalCreateSurfaceOp | ops.InternalDeleteSurfaceOp | _Update
_LIBRARY_PREFIX = re.compile(r"\[\w+\] |Invalid \S+ message: ")
# The library lets these through on data that it did not foresee.
_ERRORS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


@cache
def basic_catalogs() -> dict[str, CatalogApi]:
    """Return the basic catalog of each version of A2UI."""
    return {version: BasicCatalog(version) for version in _VERSIONS}


def load_catalog(data: Json, name: str) -> CatalogApi:
    """Load a user's catalog. Raise ToolError unless it is valid and whole."""
    try:
        catalog = Catalog.from_json(data)
        schema = catalog.validation_schema
        entries = {**schema.get("functions", {}), **schema.get("components", {})}
    except _ERRORS as error:
        raise ToolError(f"{name} is not an A2UI catalog: {error}") from None
    # The library would fetch a `$ref`, and blame a fault of the catalog on the agent.
    validator_for({**schema, "properties": entries}, name)
    return catalog


def check_envelopes(
    envelopes: list[tuple[KeyPath, Json]], catalogs: list[CatalogApi]
) -> Iterator[Diagnostic]:
    """Check the envelopes of one reply, in order. No function that they call is run."""
    renderer = _Renderer(catalogs)
    for at, envelope in envelopes[:_MOST_ENVELOPES]:
        yield from renderer.check(envelope, at)
    if len(envelopes) > _MOST_ENVELOPES:
        message = f"only the first {_MOST_ENVELOPES} envelopes were checked"
        yield A2UI.at(envelopes[_MOST_ENVELOPES][0], message, is_warning=True)
    else:
        yield from renderer.check_references()


class _Renderer:
    def __init__(self, catalogs: list[CatalogApi]) -> None:
        by_id = {c.catalog_id: c for c in (*basic_catalogs().values(), *catalogs)}
        options = MessageProcessorOptions(_IN_PIECES)
        self.processor = MessageProcessor(list(by_id.values()), options=options)
        self.unchecked: set[str] = set()
        """Surfaces whose catalog is not known."""
        self.last_update: dict[str, KeyPath] = {}
        """The path of the last envelope for each surface."""
        self.faulty: set[str] = set()

    def check(self, envelope: Json, at: KeyPath) -> Iterator[Diagnostic]:
        try:
            adapter = VersionAdapterFactory.resolve_from_payload([envelope])
            operations = adapter.extract_operations([envelope])
        except _ERRORS as error:
            yield from _diagnostics(error, envelope, at)
            return
        version = adapter.version.value.removeprefix("v")[:3]
        for operation in operations:
            if not isinstance(operation, _OnSurface):
                continue
            surface = operation.surface_id
            if isinstance(operation, ops.InternalDeleteSurfaceOp):
                self.unchecked.discard(surface)
            if surface in self.unchecked:
                continue
            self.last_update[surface] = at
            try:
                yield from self.apply(operation, version, at)
            except _ERRORS as error:
                self.faulty.add(surface)
                if isinstance(error, A2uiCatalogError) and "not found" in str(error):
                    self.unchecked.add(surface)
                    message = f"{error}, so the components of {code(surface)} were not checked"
                    yield UNCHECKED.at(at, message, "give it with `--a2ui-catalog`")
                else:
                    yield from _diagnostics(error, envelope, at)

    def apply(self, operation: _OnSurface, version: str, at: KeyPath) -> Iterator[Diagnostic]:
        """Apply an operation to its surface. In 0.8, components come before their root is named."""
        name = operation.surface_id
        surface = self.processor.model.get_surface(name)
        if surface and version == "0.8" and isinstance(operation, ops.InternalCreateSurfaceOp):
            surface.root_id = operation.root or surface.root_id
            return
        if not surface and isinstance(operation, _Update):
            catalog = basic_catalogs()[version].catalog_id
            self.processor.process_operation(ops.InternalCreateSurfaceOp(name, catalog))
            if version != "0.8":
                message = f"the surface {code(name)} was not created; the basic catalog is assumed"
                yield A2UI.at(at, message, is_warning=True)
        self.processor.process_operation(operation)

    def check_references(self) -> Iterator[Diagnostic]:
        """Warn of dangling and unreachable components, which official examples have too."""
        for name, surface in self.processor.model.surfaces.items():
            if name in self.faulty:
                continue
            try:
                root = surface.root_id or "root"
                surface.components_model.validate_components_update([], root, STRICT_VALIDATION)
            except _ERRORS as error:
                yield A2UI.at(self.last_update[name], str(error), is_warning=True)


def _diagnostics(error: Exception, envelope: Json, at: KeyPath) -> Iterator[Diagnostic]:
    """Turn the library's error into one diagnostic a place, though it reports each union arm."""
    text = _LIBRARY_PREFIX.sub("", str(error))
    if isinstance(error, A2uiError) and error.details:
        faults = [(detail.path, detail.message) for detail in error.details]
    else:
        listed = re.findall(r"(?:^|; )(([\w.]+): [^;]+)", text)
        faults = [(written, message) for message, written in listed] or [("", text)]
    by_path: dict[KeyPath, str] = {}
    for written, message in faults:
        if not by_path or "function-after[" not in written + message:
            by_path.setdefault(_path(written, envelope), message)
    for path, message in by_path.items():
        yield A2UI.at((*at, *path), message)


def _path(written: str, envelope: Json) -> KeyPath:
    """Turn the library's dotted path, which has components' ids, into one in the envelope."""
    path: list[str | int] = []
    value = envelope
    if written.startswith("components.") and isinstance(envelope, dict):
        action = next((key for key in envelope if key != "version"), "")
        for index, component in enumerate(list_at(envelope, action, "components")):
            prefix = f"components.{child(component, 'id')}."
            if f"{written}.".startswith(prefix):
                path, value = [action, "components", index], component
                written = written[len(prefix) :]
                break
    for word in written.split("."):
        key = int(word) if isinstance(value, list) and word.isdecimal() else word
        if child(value, key) is not MISSING:
            path.append(key)
            value = child(value, key)
    return tuple(path)
