"""Can an assertion pass on a conformant agent?"""

from collections.abc import Iterable, Iterator

from acts_tool.assertions.evaluate import evaluate
from acts_tool.assertions.patterns import PatternTimeoutError
from acts_tool.assertions.tree import ANYTHING, all_of, project
from acts_tool.assertions.witness import is_impossible
from acts_tool.diagnostics import Diagnostic
from acts_tool.expressions import WILDCARD, is_template, parse_path
from acts_tool.language.calls import Call
from acts_tool.language.sites import QUANTIFIERS, Check, type_at
from acts_tool.lint.context import Context
from acts_tool.lint.impossible import CONTRADICTION, impossible_parts
from acts_tool.lint.names import ERROR_SHAPE
from acts_tool.lint.rules.references import BAD_EXPRESSION
from acts_tool.lint.sent import request_diagnostics
from acts_tool.protocol.types import STRING
from acts_tool.values import MISSING, child, lookup, show
from acts_tool.wording import code


def check(context: Context) -> Iterator[Diagnostic]:
    for site in context.sites.checks:
        diagnostics = impossible_parts(context, site)
        if diagnostics and site.role == "assertions":
            diagnostics = _unopened_array(context, site) or diagnostics
        elif not diagnostics and site.call and site.role == "until":
            diagnostics = _until_against_expect(site, site.call)
        elif not diagnostics and site.call and site.role == "expect_parsed":
            diagnostics = _parsed_against_payload(context, site, site.call)
        elif site.role == "headers":
            diagnostics += _problem_details(site)
        yield from _one_per_home(diagnostics) if diagnostics else ()


def _one_per_home(diagnostics: list[Diagnostic]) -> Iterable[Diagnostic]:
    """Fields that strayed together are one slip."""
    first = {diagnostic.home: diagnostic for diagnostic in reversed(diagnostics)}
    return (
        diagnostic
        for diagnostic in diagnostics
        if not diagnostic.home or first[diagnostic.home] is diagnostic
    )


def _unopened_array(context: Context, site: Check) -> list[Diagnostic]:
    """A collection whose path stops at the array. Its `match` is wrong only because of that."""
    entry = lookup(context.test.data, site.at)
    for quantifier in QUANTIFIERS:
        if "path" in entry.get(quantifier, ()) and "match" in entry[quantifier]:
            text = entry[quantifier]["path"]
            path = (parse_path(entry["path"]) if "path" in entry else ()) + parse_path(text)
            if WILDCARD not in path and type_at(site.type, path).kinds == {"array"}:
                message = f"this path has no `[*]`, so {code(quantifier)} sees the whole array"
                at = (*site.at, quantifier, "path")
                return [Diagnostic(BAD_EXPRESSION, at, message, f"write {code(text + '[*]')}")]
    return []


def _problem_details(site: Check) -> list[Diagnostic]:
    """Only a warning, since two of A2A's own examples still show that media type."""
    content_type = project(site.tree, ("content-type",))
    if content_type.parts or "problem+json" not in str(content_type.arg):
        return []
    message = "an A2A error is a google.rpc.Status, not RFC 7807 problem details"
    return [ERROR_SHAPE.at(content_type.at, message, "expect `json` in the type", is_warning=True)]


def _until_against_expect(site: Check, call: Call) -> list[Diagnostic]:
    if call.body is ANYTHING or not is_impossible(all_of(site.tree, call.body), site.type):
        return []
    message = "a reply that meets `until` cannot also meet `expect`"
    return [] if is_impossible(call.body, site.type) else [CONTRADICTION.at(site.at, message)]


def _parsed_against_payload(context: Context, site: Check, call: Call) -> list[Diagnostic]:
    """A client may fill in defaults and respell times and numbers, but keeps text as it is."""
    payload = lookup(call.step.data, ("client_response", "wire_payload"))
    result = child(payload, "result") if child(payload, "jsonrpc") is not MISSING else payload
    try:
        failure = evaluate(site.tree, result)
    except PatternTimeoutError:
        return []
    if failure is None or failure.assertion.op != "equals":
        return []
    of, texts = type_at(site.type, failure.path), (failure.actual, failure.assertion.arg)
    is_plain = all(isinstance(text, str) and not is_template(text) for text in texts)
    if not is_plain or not (of is STRING or of.values) or request_diagnostics(context, call):
        return []
    message = f"the payload has {show(failure.actual)} here, so no correct client passes"
    return [CONTRADICTION.at(failure.assertion.at, message)]
