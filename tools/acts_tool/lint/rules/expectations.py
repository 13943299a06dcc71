"""Can an assertion pass on a conformant agent?"""

from collections.abc import Iterable, Iterator

from acts_tool.assertions.evaluate import evaluate
from acts_tool.assertions.samples import may_hang
from acts_tool.assertions.tree import ANYTHING, all_of, project
from acts_tool.assertions.witness import is_impossible
from acts_tool.expressions import WILDCARD, is_template, parse_path
from acts_tool.language.calls import Call
from acts_tool.language.faults import Fault
from acts_tool.language.sites import QUANTIFIERS, Check, type_at
from acts_tool.lint.impossible import impossible_parts
from acts_tool.lint.requests import request_faults
from acts_tool.lint.rule import Rule
from acts_tool.lint.subject import Subject
from acts_tool.protocol.types import STRING
from acts_tool.values import MISSING, child, lookup, show
from acts_tool.wording import code

BAD_OPERATOR = Rule(
    "bad-operator",
    "error",
    "An operator is misspelt, or its argument has the wrong shape.",
    "A key is an operator only when its argument fits. Otherwise it silently names a field: "
    "`count_gt: 1`, `type: integer` and an unquoted `type: null` all do.",
    """
      operation: list_tasks
    < expect: {body: {tasks: {count_gt: 0}}}
    > expect: {body: {tasks: {count_gte: 1}}}
    """,
)
CONTRADICTION = Rule(
    "contradiction",
    "error",
    "No reply of a conformant agent can pass an assertion or an `until`.",
    "The test fails every agent. A branch of `any_of` or `one_of` that cannot hold is only a "
    "warning while another one can.",
    """
      operation: list_tasks
    < expect: {body: {pageSize: {gte: 100, lte: 1}}}
    > expect: {body: {pageSize: {gte: 1, lte: 100}}}
    """,
)
ERROR_SHAPE = Rule(
    "error-shape",
    "error",
    "An assertion expects an error body of another shape than A2A's.",
    "On REST an error is a google.rpc.Status under `error`, not RFC 7807 problem details. Its "
    "details are an array: `error.details` on REST, `error.data` on JSON-RPC.",
    """
      transport: [rest]
      steps:
        - id: get
          raw: {method: GET, path: /tasks/no-such-task, headers: {A2A-Version: "1.0"}}
          expect:
            status: 404
    <       body: {title: {type: string}}
    >       body: {error: {message: {type: string}}}
    """,
)


def check(subject: Subject) -> Iterator[Fault]:
    for site in subject.sites.checks:
        faults = impossible_parts(subject, site)
        if faults and site.role == "assertions":
            faults = _unopened_array(subject, site) or faults
        elif not faults and site.call and site.role == "until":
            faults = _until_against_expect(site, site.call)
        elif not faults and site.call and site.role == "expect_parsed":
            faults = _parsed_against_payload(subject, site, site.call)
        elif site.role == "headers":
            faults += _problem_details(site)
        yield from _one_per_home(faults) if faults else ()


def _one_per_home(faults: list[Fault]) -> Iterable[Fault]:
    """Fields that strayed together are one slip."""
    first = {fault.home: fault for fault in reversed(faults)}
    return (fault for fault in faults if not fault.home or first[fault.home] is fault)


def _unopened_array(subject: Subject, site: Check) -> list[Fault]:
    """A collection whose path stops at the array. Its `match` is wrong only because of that."""
    entry = lookup(subject.test.data, site.at)
    for quantifier in QUANTIFIERS:
        if "path" in entry.get(quantifier, ()) and "match" in entry[quantifier]:
            text = entry[quantifier]["path"]
            path = (parse_path(entry["path"]) if "path" in entry else ()) + parse_path(text)
            if WILDCARD not in path and type_at(site.type, path).kinds == {"array"}:
                message = f"this path has no `[*]`, so {code(quantifier)} sees the whole array"
                at = (*site.at, quantifier, "path")
                return [Fault("bad-expression", at, message, f"write {code(text + '[*]')}")]
    return []


def _problem_details(site: Check) -> list[Fault]:
    """Only a warning, since two of A2A's own examples still show that media type."""
    content_type = project(site.tree, ("content-type",))
    if content_type.parts or "problem+json" not in str(content_type.arg):
        return []
    message = "an A2A error is a google.rpc.Status, not RFC 7807 problem details"
    return [ERROR_SHAPE.at(content_type.at, message, "expect `json` in the type", doubtful=True)]


def _until_against_expect(site: Check, call: Call) -> list[Fault]:
    if call.body is ANYTHING or not is_impossible(all_of(site.tree, call.body), site.type):
        return []
    message = "a reply that meets `until` cannot also meet `expect`"
    return [] if is_impossible(call.body, site.type) else [CONTRADICTION.at(site.at, message)]


def _parsed_against_payload(subject: Subject, site: Check, call: Call) -> list[Fault]:
    """A client may fill in defaults and respell times and numbers, but keeps text as it is."""
    payload = lookup(call.step.data, ("client_response", "wire_payload"))
    result = child(payload, "result") if child(payload, "jsonrpc") is not MISSING else payload
    if any(node.op == "matches" and may_hang(node.arg) for node in site.tree.nodes()):
        return []
    failure = evaluate(site.tree, result)
    if failure is None or failure.assertion.op != "equals":
        return []
    of, texts = type_at(site.type, failure.path), (failure.actual, failure.assertion.arg)
    is_plain = all(isinstance(text, str) and not is_template(text) for text in texts)
    if not is_plain or not (of is STRING or of.values) or request_faults(subject, call):
        return []
    message = f"the payload has {show(failure.actual)} here, so no correct client passes"
    return [CONTRADICTION.at(failure.assertion.at, message)]
