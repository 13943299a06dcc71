"""What is wrong with the data that a step sends or feeds to a client, on purpose or not."""

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import lru_cache

from acts_tool.core.diagnostics import Diagnostic, Fix
from acts_tool.core.edits import add
from acts_tool.core.expressions import is_template, sole_reference
from acts_tool.core.type_rules import UNKNOWN_VALUE
from acts_tool.core.types import ALL_KINDS
from acts_tool.core.values import MISSING, Json, lookup
from acts_tool.core.wording import code, did_you_mean, near_miss
from acts_tool.language.steps import Client, Operation, Payload, Raw, RequestStep
from acts_tool.protocol.mismatches import check_data, looks_invented, missing_field, unknown_field


def template_kinds(value: Json) -> Set[str]:
    """Return the kinds of JSON value that a template may become; none for any other value."""
    if not is_template(value):
        return frozenset()
    return ALL_KINDS if sole_reference(value) else {"string", "number"}


@lru_cache(maxsize=64)  # several rules ask, and so does each forecast
def check_sent(step: RequestStep | Client, *, invents_fields: bool = False) -> list[Diagnostic]:
    """Return the faults in a step's data. With `invents_fields`, unknown fields are none."""
    found = list(_url(step)) if isinstance(step, Raw) and step.call.binding == "rest" else []
    return found + [d for payload in step.payloads for d in _data(step, payload, invents_fields)]


def _data(step: RequestStep | Client, payload: Payload, invents: bool) -> Iterator[Diagnostic]:
    call, is_as_written = step.call, isinstance(step, Raw | Client)
    supplied = {(*call.params_at, name) for name in call.url_params}
    if not is_as_written:
        supplied.add((*payload.at, "message", "messageId"))
    for found in check_data(payload.value, payload.type, payload.at, supplied, template_kinds):
        if found.is_warning:  # a field that is neither misplaced nor a near miss
            if not (is_as_written or invents or looks_invented(str(found.path[-1]))):
                yield replace(found, is_warning=False)
        elif isinstance(step, Raw) and found.lacks == ("messageId",):
            edit = add((*found.path, "messageId"), "{{$uuid}}")
            hint = 'a raw step is sent as written; add `messageId: "{{$uuid}}"`'
            yield replace(found, help=hint, fix=Fix("add a `messageId`", (edit,), safe=False))
        elif isinstance(step, Operation) and "params" not in step.keys:
            yield replace(found, path=call.named_at, help="give it in `params`", on_key=False)
        elif isinstance(step, Client) and found.rule is UNKNOWN_VALUE:
            name = lookup(payload.value, found.path[len(payload.at) :])
            yield replace(found, is_warning=looks_invented(name))
        else:
            yield found


def _url(step: Raw) -> Iterator[Diagnostic]:
    """Yield the faults in the fields that a REST request gives in its path and query."""
    call, request, at = step.call, step.shapes.request, (*step.at, "raw", "path")
    for key, text in call.url_params.items():
        of = request.fields.get(key)
        if of is None and (meant := near_miss(key, request.fields)):
            found = unknown_field(at, key, request, did_you_mean(meant))
            yield replace(found, meant=meant, on_key=False)
        elif of and text and (of.is_whole or (of.values and not text.isdigit())):
            faults = check_data(text, of, (key,), symbol_kinds=template_kinds)
            yield from (replace(fault, path=at, fix=None) for fault in faults)
    missing = [code(field) for field in request.required if field not in call.url_params]
    if missing and call.params is MISSING and step.request.text is None:
        yield missing_field(call.params_at, request, missing, "give the request a `body`")
