"""The names of bindings on a card."""

from collections.abc import Iterator
from dataclasses import replace

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import change
from acts_tool.core.values import Json, KeyPath, descendants
from acts_tool.core.wording import code
from acts_tool.language.steps import Client, RequestStep
from acts_tool.protocol.cards import likely_binding
from acts_tool.protocol.prose import BINDINGS
from acts_tool.protocol.walk import walk_assertion

TOPIC = "Types"

BINDING_NAME = Rule(
    "binding-name",
    "error",
    "A card's `protocolBinding` is `REST`, or another misspelling of a standard binding.",
    "The bindings are `JSONRPC`, `GRPC` and `HTTP+JSON`. A test that lists `REST` instead fails "
    "every agent that offers HTTP+JSON.",
    """
      operation: get_agent_card
      expect:
        body:
          supportedInterfaces:
    <       items: {protocolBinding: {one_of: [JSONRPC, GRPC, REST]}}
    >       items: {protocolBinding: {one_of: [JSONRPC, GRPC, HTTP+JSON]}}
    """,
)


@finds(BINDING_NAME)
def binding_name(context: Context) -> Iterator[Diagnostic]:
    for step in context.scenario.steps:
        if not isinstance(step, RequestStep | Client) or not _is_about_a_card(step):
            continue
        for payload in step.payloads:
            for at, value in descendants(payload.value, payload.at):
                if at[-1] == "protocolBinding" and (found := _misnamed(at, value)):
                    yield replace(found, is_warning=True)
        for check in context.scenario.checks_about(step):
            for node, of, is_negated in walk_assertion(check.tree, check.type):
                if node.op == "member" and node.arg == "protocolBinding" and not is_negated:
                    yield from _asserted(node.parts[0]) if node.arg in of.fields else ()


def _is_about_a_card(step: RequestStep | Client) -> bool:
    return step.call.operation in ("get_agent_card", "get_extended_agent_card")


def _asserted(tree: Assertion) -> Iterator[Diagnostic]:
    if all(node.op != "not" for node in tree.nodes()):
        names = {node.at: node.arg for node in tree.nodes() if node.op == "equals"}
        for found in filter(None, map(_misnamed, names, names.values())):
            # Beside the right name, the wrong one is only a branch that cannot hold.
            yield replace(found, is_warning=found.meant in names.values())


def _misnamed(at: KeyPath, name: Json) -> Diagnostic | None:
    if not isinstance(name, str) or name in BINDINGS.values():
        return None
    if (meant := likely_binding(name)) is None:
        return None  # a custom binding
    fix = Fix(f"write {code(meant)}", (change(at, meant),), safe=False)
    message = f"no card names a binding {code(name)}"
    return BINDING_NAME.at(at, message, fix.title, fix=fix, meant=meant)
