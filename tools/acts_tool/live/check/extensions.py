"""Activate extensions, and check the parts that they add to a round trip."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.schemas import read_json
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import Json, KeyPath, list_at
from acts_tool.core.wording import code, needs_extra, plural
from acts_tool.live.check import a2ui
from acts_tool.live.check.parts import DataSchema, agent_parts, media_types
from acts_tool.live.check.verdict import Outcome, Verdict, untried, with_pass
from acts_tool.live.client.exchange import Exchange
from acts_tool.protocol.cards import declared_extensions, required_extensions

NEEDS_A2UI = needs_extra("checking A2UI against its catalog", "a2ui")
_CAPABILITY_KEYS = {"1.0": "a2uiRendererCapabilities", "0.9": "a2uiClientCapabilities"}


def has_a2ui_core() -> bool:
    return bool(find_spec("a2ui") and find_spec("a2ui.core"))


def _can_activate(uri: Json) -> bool:
    """Tell whether a URI can stand in the header that activates extensions."""
    is_text = isinstance(uri, str) and uri.isascii() and uri.isprintable()
    return is_text and uri != "" and "," not in uri


class ExtensionOptions:
    """The extensions that the user asks for, and the catalogs and schemas in the user's files."""

    def __init__(
        self,
        uris: Sequence[str] = (),
        a2ui: bool = False,
        catalogs: Sequence[str] = (),
        schemas: Sequence[tuple[str, str]] = (),
    ) -> None:
        if not all(map(_can_activate, uris)):
            raise ToolError("an extension's URI is printable ASCII without a comma")
        if (a2ui or catalogs) and not has_a2ui_core():
            raise ToolError(NEEDS_A2UI)
        self.uris, self.a2ui, self.catalogs = uris, a2ui, []
        for file in catalogs:
            from acts_tool.live.check.a2ui_catalogs import load_catalog

            self.catalogs.append(load_catalog(read_json(Disk(), absolute(file)), file))
        self.schemas = [DataSchema(of, read_json(Disk(), absolute(n)), n) for of, n in schemas]


class Extensions:
    """The extensions that requests activate, and what was found in their parts."""

    def __init__(self, card: Json, wanted: ExtensionOptions) -> None:
        self.wanted = wanted
        entries = declared_extensions(card)
        self.declared = {each["uri"]: each for each in entries if _can_activate(each.get("uri"))}
        self.required = list(filter(_can_activate, required_extensions(card)))
        self.a2ui_uri = self._choose_a2ui()
        self.active = {self.a2ui_uri: "to check A2UI"} if self.a2ui_uri else {}
        """The reason for activating each extension, by URI."""
        self.active |= dict.fromkeys(wanted.uris, "as you asked")
        self.active |= dict.fromkeys(self.required, "as the card requires")
        self.headers = {"A2A-Extensions": ",".join(self.active)} if self.active else {}
        self._found: list[tuple[str, str, list[Outcome]]] = []
        """The name of a check, a binding, and the outcomes for one reply."""

    def _choose_a2ui(self) -> str:
        """Return the URI of A2UI that the user names, or else the card's newest, if any."""
        for uris in (self.wanted.uris, self.required, self.declared):
            if found := list(filter(a2ui.version_of, uris)):
                return max(found)
        return a2ui.URI if self.wanted.a2ui else ""

    def message_fields(self) -> dict[str, Json]:
        """Return the metadata by which each message names the A2UI catalogs that we know."""
        version = a2ui.version_of(self.a2ui_uri)
        if version not in _CAPABILITY_KEYS or not has_a2ui_core():
            return {}
        from acts_tool.live.check.a2ui_catalogs import basic_catalogs

        catalogs = (*self.wanted.catalogs, basic_catalogs()[version])
        known = [catalog.catalog_id for catalog in catalogs]
        offered = list_at(self.declared, self.a2ui_uri, "params", "supportedCatalogIds")
        if not any(name in offered for name in known):
            known += offered  # or the agent could send nothing at all
        capabilities = {f"v{version}": {"supportedCatalogIds": known}}
        return {"metadata": {_CAPABILITY_KEYS[version]: capabilities}}

    def report_activated(self, verdict: Verdict) -> None:
        for uri, reason in self.active.items():
            if uri in self.declared or uri == self.a2ui_uri:  # declaring A2UI is optional
                verdict.add("extensions", Outcome("pass", f"activated {uri}, {reason}"))
            else:
                message = f"activated {uri}, which the card does not declare"
                verdict.add("extensions", Outcome("warn", message))

    def check_reply(self, exchange: Exchange, binding: str) -> None:
        """Check the A2UI and data parts in the reply to a message, or in its events."""

        def record(name: str, found: Iterable[Diagnostic], words: str) -> None:
            outcomes = [_outcome(diagnostic, exchange) for diagnostic in found]
            self._found.append((name, binding, with_pass(outcomes, words)))

        parts = list(agent_parts(exchange.replies))
        if own := [(at, part) for at, part in parts if a2ui.is_a2ui(part)]:
            record("a2ui", self._check_a2ui(own), f"{plural(len(own), 'part')} of A2UI")
        for schema in self.wanted.schemas:
            if own := [(at, p) for at, p in parts if schema.media_type in media_types(p)]:
                found = (fault for at, part in own for fault in schema.check(part, at))
                record(schema.check_name, found, f"{plural(len(own), 'part')} held to the schema")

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

            yield from check_envelopes(envelopes, self.wanted.catalogs)
        elif meant:
            yield a2ui.UNCHECKED.at((), NEEDS_A2UI)

    def report_checks(self, verdict: Verdict, has_round_trip: bool) -> None:
        """Add what `check_reply` found, and name each wanted check that met no part."""
        for name, binding, outcomes in self._found:
            verdict.add(name, *outcomes, binding=binding)
        met = {name for name, _, _ in self._found}
        hint = "; `--message` can ask for one"
        if self.a2ui_uri and "a2ui" not in met:
            message = f"no reply held an A2UI part{hint}"
            is_due = self.wanted.a2ui and has_round_trip
            verdict.add("a2ui", Outcome("fail" if is_due else "skip", message))
            if not has_a2ui_core():
                verdict.add("a2ui", Outcome("skip", NEEDS_A2UI))
        for schema in self.wanted.schemas:
            if schema.check_name not in met:
                message = f"no reply held a part of type {code(schema.media_type)}{hint}"
                verdict.add(schema.check_name, untried(message))


def _outcome(found: Diagnostic, exchange: Exchange) -> Outcome:
    """Return a part's diagnostic as an outcome. Its cause is the same in whichever part."""
    outcome = Outcome.of_diagnostic(found)
    within = found.path[found.path.index("parts") + 2 :] if found.path else ()
    cause, is_untried = (outcome.message, within), found.rule is a2ui.UNCHECKED
    return outcome._replace(exchange=exchange.lines, cause=cause, is_untried=is_untried)
