"""Activate extensions, and check the parts that they add to a round trip."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.core.wording import code, needs_extra, plural
from acts_tool.live.check import a2ui
from acts_tool.live.check.parts import DataSchema, agent_parts, media_types
from acts_tool.live.check.verdict import Outcome, Verdict, untried, with_pass
from acts_tool.live.client.exchange import Exchange
from acts_tool.protocol.cards import declared_extensions, required_extensions

NEEDS_A2UI = needs_extra("checking A2UI against its catalog", "a2ui")
_CAPABILITY_KEYS = {"1.0": "a2uiRendererCapabilities", "0.9": "a2uiClientCapabilities"}


def has_a2ui_core() -> bool:
    """Tell whether the library that validates A2UI is installed."""
    return bool(find_spec("a2ui") and find_spec("a2ui.core"))


def can_activate(uri: Json) -> bool:
    """Tell whether a URI can stand in the header that activates extensions."""
    is_text = isinstance(uri, str) and uri.isascii() and uri.isprintable()
    return is_text and uri != "" and "," not in uri


@dataclass(frozen=True)
class ExtensionOptions:
    """The extensions, catalogs and schemas that the user asks for."""

    uris: tuple[str, ...] = ()
    a2ui: bool = False
    catalogs: tuple[Any, ...] = ()
    schemas: tuple[DataSchema, ...] = ()

    def __post_init__(self) -> None:
        if not all(map(can_activate, self.uris)):
            raise ToolError("an extension's URI is printable ASCII without a comma")


@dataclass
class Extensions:
    """The extensions that requests activate, and what was found in their parts."""

    card: Json
    wanted: ExtensionOptions
    outcomes: list[tuple[str, Outcome, str]] = field(default_factory=list)
    """Each outcome, with the name of its check and its binding."""

    @cached_property
    def declared(self) -> dict[str, Json]:
        """The card's entry for each extension that can be activated, by URI."""
        entries = declared_extensions(self.card)
        return {entry["uri"]: entry for entry in entries if can_activate(entry.get("uri"))}

    @cached_property
    def required(self) -> list[str]:
        """The URIs among them that the card requires."""
        return list(filter(can_activate, required_extensions(self.card)))

    @cached_property
    def a2ui_uri(self) -> str | None:
        """The URI of A2UI that the user names, or else the newest that the card declares."""
        for uris in (self.wanted.uris, self.required, self.declared):
            if found := list(filter(a2ui.version_of, uris)):
                return max(found)
        return a2ui.URI if self.wanted.a2ui else None

    @cached_property
    def active(self) -> dict[str, str]:
        """The reason for activating each extension, by URI."""
        reasons = {self.a2ui_uri: "to check A2UI"} if self.a2ui_uri else {}
        reasons |= dict.fromkeys(self.wanted.uris, "as you asked")
        return reasons | dict.fromkeys(self.required, "as the card requires")

    def headers(self) -> dict[str, str]:
        """Return the header that activates the extensions."""
        return {"A2A-Extensions": ",".join(self.active)} if self.active else {}

    def message_fields(self) -> dict[str, Json]:
        """Return the metadata by which each message names the A2UI catalogs that we know."""
        version = a2ui.version_of(self.a2ui_uri)
        if version not in _CAPABILITY_KEYS or not has_a2ui_core():
            return {}
        from acts_tool.live.check.a2ui_catalogs import basic_catalogs

        known = [
            catalog.catalog_id for catalog in (*self.wanted.catalogs, basic_catalogs()[version])
        ]
        offered = lookup(self.declared, (self.a2ui_uri or "", "params", "supportedCatalogIds"))
        if isinstance(offered, list) and not any(name in offered for name in known):
            known += offered  # or the agent could send nothing at all
        capabilities = {f"v{version}": {"supportedCatalogIds": known}}
        return {"metadata": {_CAPABILITY_KEYS[version]: capabilities}}

    def report_activated(self, verdict: Verdict) -> None:
        """Add a row for each extension that requests will activate."""
        for uri, reason in self.active.items():
            if uri in self.declared or uri == self.a2ui_uri:  # declaring A2UI is optional
                verdict.add("extensions", Outcome("pass", f"activated {uri}, {reason}"))
            else:
                message = f"activated {uri}, which the card does not declare"
                verdict.add("extensions", Outcome("warn", message))

    def check_reply(self, replies: list[Json], exchange: Exchange, binding: str) -> None:
        """Check the A2UI and data parts in the reply to a message, or in its events."""

        def record(name: str, found: Iterable[Diagnostic], words: str) -> None:
            outcomes = [_outcome(diagnostic, exchange) for diagnostic in found]
            self.outcomes += [(name, each, binding) for each in with_pass(outcomes, words)]

        parts = list(agent_parts(replies))
        if own := [(at, part) for at, part in parts if a2ui.is_a2ui(part)]:
            record("a2ui", self._check_a2ui(own), f"{plural(len(own), 'part')} of A2UI")
        for schema in self.wanted.schemas:
            if own := [(at, p) for at, p in parts if schema.media_type in media_types(p)]:
                found = (fault for at, part in own for fault in schema.check(part, at))
                record(_name(schema), found, f"{plural(len(own), 'part')} held to the schema")

    def _check_a2ui(self, parts: list[tuple[KeyPath, dict[str, Json]]]) -> Iterator[Diagnostic]:
        for at, part in parts:
            yield from a2ui.check_packing(part, at, is_expected=bool(self.a2ui_uri))
        meant = [(at, p) for at, p in parts if self.a2ui_uri or a2ui.is_labelled(p)]
        envelopes = [one for at, part in meant for one in a2ui.envelopes(part, at)]
        if self.a2ui_uri == a2ui.URI and self.a2ui_uri in self.declared:
            for at, envelope in envelopes:
                yield from a2ui.check_version(envelope, at)
        if has_a2ui_core():
            from acts_tool.live.check.a2ui_catalogs import check_envelopes

            yield from check_envelopes(envelopes, list(self.wanted.catalogs))
        elif meant:
            yield a2ui.UNCHECKED.at((), NEEDS_A2UI)

    def report_checks(self, verdict: Verdict, has_round_trip: bool) -> None:
        """Add what `check_reply` found, and name each wanted check that met no part."""
        for name, outcome, binding in self.outcomes:
            verdict.add(name, outcome, binding=binding)
        met = {name for name, _, _ in self.outcomes}
        hint = "; `--message` can ask for one"
        if self.a2ui_uri and "a2ui" not in met:
            message = f"no reply held an A2UI part{hint}"
            is_due = self.wanted.a2ui and has_round_trip
            verdict.add("a2ui", Outcome("fail" if is_due else "skip", message))
            if not has_a2ui_core():
                verdict.add("a2ui", Outcome("skip", NEEDS_A2UI))
        for schema in self.wanted.schemas:
            if _name(schema) not in met:
                message = f"no reply held a part of type {code(schema.media_type)}{hint}"
                verdict.add(_name(schema), untried(message))


def _name(schema: DataSchema) -> str:
    return f"schema {schema.media_type}"


def _outcome(found: Diagnostic, exchange: Exchange) -> Outcome:
    """Return a part's diagnostic as an outcome. Its cause is the same in whichever part."""
    outcome = Outcome.of_diagnostic(found)
    within = found.path[found.path.index("parts") + 2 :] if found.path else ()
    cause, is_untried = (outcome.message, within), found.rule is a2ui.UNCHECKED
    return outcome._replace(exchange=exchange.lines, cause=cause, is_untried=is_untried)
