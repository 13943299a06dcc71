"""Read a card, and build the report of `acts-tool card`."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, NoReturn

from acts_tool.core.diagnostics import Diagnostic
from acts_tool.core.errors import ToolError
from acts_tool.core.schemas import read_json
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.failures import DUPLICATE_KEY
from acts_tool.core.syntax.parse import decode, parse
from acts_tool.core.values import MAX_DEPTH, Json, dotted, is_too_deep
from acts_tool.core.wording import listed
from acts_tool.language.model import Test
from acts_tool.language.preconditions import unfit_binding, unmet_precondition
from acts_tool.live.check.card.old import Migration, card_version
from acts_tool.live.check.card.rules import Verifier, check_card, note_unverified
from acts_tool.protocol.cards import bindings_of
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.prose import BINDINGS

_ONLY_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
"""What a JSON string may hold as it is, and YAML, which finds the lines, wants escaped."""


class Card(NamedTuple):
    """An Agent Card, and where it came from."""

    data: dict[str, Json]
    document: Document | None = None
    """The parsed file, which gives each finding its line."""
    url: str = ""
    masked: Callable[[str], str] = str
    """Hides the credentials that a fetched card may echo."""


def parse_card(content: bytes, name: str) -> Card:
    """Parse a card file. Raise ToolError unless it holds an object."""

    def refuse(why: object) -> NoReturn:
        raise ToolError(f"{name} is not an Agent Card: {why}")

    def refuse_constant(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a number")

    document = decode(content)
    data = document.data
    # YAML forgives a trailing comma or a comment; a client will not.
    start = document.text.lstrip("\ufeff \t\r\n")
    if start.startswith("{") or (start and name.lower().endswith(".json")):
        try:
            data = json.loads(content, parse_constant=refuse_constant)
        except (ValueError, RecursionError) as error:
            refuse(f"invalid JSON: {error}")
        if is_too_deep(data):
            refuse(f"it is nested over {MAX_DEPTH} levels deep")
        text = document.text.removeprefix("\ufeff")
        if _ONLY_IN_JSON.search(text):
            document = parse(_ONLY_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
    if not isinstance(data, dict):
        is_unread = document.root is None and document.diagnostics
        refuse(document.diagnostics[0].message if is_unread else "it is not a JSON object")
    return Card(data, document)


def verifier_from(jwks: str | None) -> Verifier:
    """Return what verifies a card with the key set in this file, if one is given."""
    if jwks is None:
        return note_unverified
    from acts_tool.live.check.card.signatures import load_keys, verify

    return partial(verify, load_keys(read_json(Disk(), absolute(jwks)), jwks))


def migration_report(old: Card) -> tuple[str, dict[str, list[str]]]:
    """Return the masked text of the card as one of 1.0, and the lists to review, by title."""
    new = Migration(old.data)
    text = json.dumps(new.card, indent=2)
    errors = [found for found in check_card(new.card, old.url) if found.severity == "error"]
    to_fix = [f"{found.message} ({dotted(found.path) or 'the card'})" for found in errors]
    if (shown := old.masked(text)) != text:
        to_fix.append("`***` hides a credential or a part of the URL's query; write it back")
    return shown, {"Not carried over": new.dropped, "To confirm": new.assumed, "To fix": to_fix}


def _findings(card: Card, verify: Verifier) -> list[dict[str, Json]]:
    """Return the card's diagnostics as JSON, in the order of the file's lines."""
    document = card.document if card.document and card.document.root else None

    def as_json(found: Diagnostic) -> dict[str, Json]:
        line = None
        if document:
            is_placed = found.rule is DUPLICATE_KEY
            span = found.span if is_placed else document.span(found.path, key=found.on_key)
            line = document.position(span.start)[0]
        return {
            "rule": found.rule.name,
            "severity": found.severity,
            "message": card.masked(found.message),
            "help": card.masked(found.help) or None,
            "path": card.masked(dotted(found.path)),
            "line": line,
            "requirement": found.requirement,
        }

    repeated = [d for d in document.diagnostics if d.rule is DUPLICATE_KEY] if document else []
    # Readers differ on which of two equal keys counts, so a signature of one proves nothing.
    verified = [] if repeated else verify(card.data)
    diagnostics = [*repeated, *check_card(card.data, card.url), *verified]
    return sorted(map(as_json, diagnostics), key=lambda finding: finding["line"] or 0)


def _count_tests(card: Json, tests: list[Test]) -> dict[str, Json]:
    """Count the tests that would run, at A2A 1.0, on a binding of the card. List the others."""
    applying = []
    by_binding = dict.fromkeys(bindings_of(card), 0)
    skipped: dict[str | None, list[str]] = defaultdict(list)
    for test in tests:
        reasons = {
            name: unmet_precondition(test, card, name) or unfit_binding(test, name)
            for name in by_binding
            if name in test.declared_transports
        }
        if not test.runs_at(FIRST_VERSION):
            skipped[f"is not for A2A {FIRST_VERSION}"].append(test.id)
        elif not reasons:
            names = listed((BINDINGS[name] for name in test.declared_transports), "or")
            skipped[f"needs an A2A {FIRST_VERSION} interface for {names}"].append(test.id)
        elif all(reasons.values()):
            skipped[next(iter(reasons.values()))].append(test.id)
        else:
            applying.append(test)
            for name, reason in reasons.items():
                by_binding[name] += reason is None
    most_first = sorted(skipped, key=lambda reason: -len(skipped[reason]))
    return {
        "total": len(tests),
        "apply": len(applying),
        "need_script": sum(test.needs_script for test in applying),
        "by_binding": by_binding,
        "skipped": [{"reason": reason, "tests": skipped[reason]} for reason in most_first],
    }


def card_report(card: Card, verify: Verifier, tests: list[Test]) -> dict[str, Json]:
    """Return the findings, their counts and the tests that apply, as JSON."""
    found = _findings(card, verify)
    severities = [finding["severity"] for finding in found]
    return {
        "format": 1,
        "version": card_version(card.data),
        "findings": found,
        "summary": {f"{kind}s": severities.count(kind) for kind in ("error", "warning", "note")},
        "tests": _count_tests(card.data, tests),
    }
