"""What a step expects, in English. `describe` words each assertion; this says what it is about."""

from collections.abc import Iterator

from acts_tool.assertions.describe import Clause, describe
from acts_tool.assertions.events import (
    event_assertion,
    event_field,
    event_position,
    parsed_field,
)
from acts_tool.assertions.orderings import ORDERINGS
from acts_tool.assertions.tree import FieldReader, along, parse, plain_field
from acts_tool.catalogue.literals import literal, value
from acts_tool.expressions import ExpressionError, parse_path, sole_reference
from acts_tool.language.calls import Call
from acts_tool.language.sites import event_reader
from acts_tool.protocol.prose import ERRORS
from acts_tool.values import Json
from acts_tool.wording import one_line, plural

_QUANTIFIERS = {
    "any": "at least one {} in {}:",
    "all": "every {} in {}, of which there is at least one:",
    "none": "no {} in {}:",
}


def duration(milliseconds: float) -> str:
    count = int(milliseconds)
    return f"{count // 1000} s" if count and count % 1000 == 0 else f"{count} ms"


def about(subject: str, data: Json, field: FieldReader = plain_field) -> tuple[Clause, ...]:
    return tuple(describe(parse(data, (), field), subject, literal))


def remark(block: Json) -> str:
    """An entry's own name and description, in brackets."""
    words = [literal(block["id"])] if "id" in block else []
    words += [one_line(block["description"])] if "description" in block else []
    return f" ({': '.join(words)})" if words else ""


def expectations(call: Call) -> Iterator[Clause]:
    data = call.step.data
    expect = data.get("expect", {})
    if "status" in expect:
        yield from about("the HTTP status", expect["status"])
    if "headers" in expect:
        yield Clause("in the reply's headers:", about("the set of headers", expect["headers"]))
    if "body" in expect:
        yield from about("the body" if call.step.kind == "raw" else "the reply", expect["body"])
    if "expect_error" in data:
        yield from _error(data["expect_error"])
    if "expect_stream" in data:
        yield from _stream(data["expect_stream"], event_reader(call))
    if "expect_webhook" in data:
        yield from _deliveries(data["expect_webhook"])
    if "expect_parsed" in data:
        parsed = about("the result", data["expect_parsed"], parsed_field)
        yield Clause("in what the client makes of it:", parsed)
    for key, bound in (("min_duration_ms", "at least"), ("max_duration_ms", "at most")):
        if key in data:
            yield Clause(f"the reply takes {bound} {duration(data[key])}")
    if "assertion" in data:
        yield named(data["assertion"])
    yield from map(named, data.get("assertions", ()))


def named(entry: Json) -> Clause:
    """An entry of `assertions`, or an assertion step's."""
    written = entry.get("source", "")
    reference = sole_reference(written)
    source = literal(written)
    if reference and reference.scope and reference.name == "response":
        source = f"the reply of step {literal(reference.scope)}"
    path = entry.get("path")
    for quantifier, lead in _QUANTIFIERS.items():
        block = entry.get(quantifier, {})
        if "path" in block and "match" in block:
            within = f"{literal(path)} of {source}" if path else source
            text = lead.format(literal(block["path"]), within + remark(entry))
            return Clause(f"for {text}", about("it", block["match"]))
    if "match" not in entry:
        return Clause(f"a check of {source}{remark(entry)} that cannot be read")
    try:
        tree = along(parse_path(path) if path else (), parse(entry["match"]))
    except ExpressionError:
        source, tree = f"{literal(path)} of {source}", parse(entry["match"])
    return Clause(f"in {source}{remark(entry)}:", tuple(describe(tree, "it", literal)))


def _error(block: Json) -> Iterator[Clause]:
    name = block.get("error_type")
    if isinstance(name, str):
        error = ERRORS[name]
        forms = [f"JSON-RPC {error.code}"]
        forms += [] if error.is_jsonrpc_only else [f"gRPC {error.grpc}", f"HTTP {error.http}"]
        yield Clause(f"the call fails with {literal(name)} ({', '.join(forms)})")
    elif name is None:
        yield Clause("the call fails, with any error")
    else:
        yield Clause("the call fails")
        yield from about("the error's name", name)
    if "message" in block:
        yield from about("the error's message", block["message"])
    if "details" in block:
        yield Clause("in the error's details:", about("the list", block["details"]))


def _stream(block: Json, field: FieldReader) -> Iterator[Clause]:
    if not block:
        yield Clause("the reply is a stream")
    if "disconnect_after" in block:
        yield Clause(f"the runner hangs up after {plural(block['disconnect_after'], 'event')}")
    for key, bound in (("min_count", "at least"), ("max_count", "at most")):
        if key in block:
            yield Clause(f"the stream has {bound} {plural(block[key], 'event')}")
    rules = block.get("ordering", [])
    for rule in [rules] if isinstance(rules, str) else rules:
        yield Clause(f"the stream {ORDERINGS[rule].english}")
    yield from _events(block, "event", field)
    if "stays_open_ms" in block:
        yield Clause(f"the stream stays open {duration(block['stays_open_ms'])} after that")
    plans = block.get("streams", ())
    for number, plan in enumerate(plans, 1):
        lead = (
            f"on stream {number} of {len(plans)}, all open at once"
            if plans[1:]
            else "on the stream"
        )
        yield Clause(f"{lead}{remark(plan)}:", tuple(_stream(plan, field)))
    if "timeout_ms" in block:
        yield Clause(f"all this within {duration(block['timeout_ms'])}")


def _deliveries(block: Json) -> Iterator[Clause]:
    count = block.get("min_count", 1)
    arrive = "1 delivery arrives" if count == 1 else f"{count} deliveries arrive"
    yield Clause(f"at least {arrive} within {duration(block.get('timeout_ms', 10_000))}")
    if "token" in block:
        yield Clause(f"each carries the notification token {value(block['token'])}")
    if "headers" in block:
        yield Clause("in the headers of each:", about("the set of headers", block["headers"]))
    yield from _events(block, "delivery", event_field)


def _events(block: Json, noun: str, field: FieldReader) -> Iterator[Clause]:
    subject = f"the {noun}"
    for position, entry in enumerate(block.get("events", ())):
        index = event_position(entry, position)
        which = f"the first {noun}" if index == 0 else f"{noun} number {(index or 0) + 1}"
        which = f"at least one {noun}" if index is None else which
        clauses = describe(event_assertion(entry, (), field), subject, literal)
        said = remark({key: entry[key] for key in ("description",) if key in entry})
        yield Clause(f"in {which}{said}:", tuple(clauses))
    for key, which in (("each_event", "every"), ("final_event", "the last")):
        if key in block:
            yield Clause(f"in {which} {noun}:", about(subject, block[key], field))
