"""When a test applies, and what it needs of the agent and the runner, in English."""

from acts_tool.core.values import show
from acts_tool.core.wording import listed, one_line
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.model import Test
from acts_tool.language.preconditions import bindings_for
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS
from acts_tool.publish.catalogue.literals import literal, value

BINDING_NAMES = {"jsonrpc": "JSON-RPC", "grpc": "gRPC", "rest": "REST"}
_RUNNER_NEEDS = {
    "webhook_endpoint": "to receive webhooks",
    "concurrent_streams": "to hold several streams open at once",
    "stream_disconnect": "to hang up on a stream",
    "auth_credentials": "credentials for the agent",
    "header_inspection": "to see the reply's HTTP headers",
    "concurrent_requests": "to have several requests in flight",
    "live_stream": "to hold a two-way live exchange",
}


def versions(test: Test) -> str:
    low, high = test.min_version, test.max_version
    if test.is_for(FIRST_VERSION) and not test.runs_at(FIRST_VERSION):
        return f"A2A {test.file.data['spec_version']} or earlier, as its file says"
    if low and high:
        return f"A2A {low} only" if low == high else f"A2A {low} to {high}"
    if low or high:
        return f"A2A {low} or later" if low else f"A2A {high} or earlier"
    return "any version of A2A"


def conditions(test: Test) -> list[str]:
    names = [BINDING_NAMES[name] for name in bindings_for(test)]
    where = "any binding" if len(names) == len(TRANSPORTS) else listed(names, "or") or "no binding"
    found, given = [f"On {where}, at {versions(test)}"], test.preconditions
    for name, wanted in test.capabilities.items():
        if isinstance(wanted, bool):
            verb = "declares" if wanted else "does not declare"
            found.append(f"If the card {verb} {literal(name)}")
        else:
            found.append(f"If the card declares {literal(name)} as {value(wanted)}")
    if "authentication" in given:
        verb = "requires" if given["authentication"] else "does not require"
        found.append(f"If the card {verb} authentication")
    lists = {
        "the skill": [skill["id"] for skill in given.get("skills", ()) if "id" in skill],
        "the extension": given.get("extensions", ()),
        "A2A version": given.get("protocol_versions", ()),
    }
    found += [f"If the card lists {noun} {literal(n)}" for noun, ns in lists.items() for n in ns]
    if "description" in given:
        found.append(f"In the author's words: {one_line(given['description'])}")
    return found


def agent_needs(test: Test) -> list[str]:
    return [
        f"{literal(name)}: it {BEHAVIORS[name]}"
        if name in BEHAVIORS
        else f"{literal(name)}, which is not a standard behaviour"
        for name in test.behaviors
    ]


def runner_needs(test: Test) -> list[str]:
    found = [f"{_RUNNER_NEEDS[name]} ({literal(name)})" for name in test.requirements]
    for reference in dict.fromkeys(use.reference for use in test.scenario.scope.uses):
        if reference.scope == "env":
            found.append(f"the environment variable {literal(reference.name)}")
        elif reference.scope is None and reference.name in RUNNER_VARIABLES:
            found.append(f"a value for {literal(reference)}")
        elif reference.scope is None and reference.name in test.file.variables:
            given = show(test.file.variables[reference.name], 200)
            found.append(f"{literal(reference)}, which the corpus sets to {literal(given)}")
    return [text[0].upper() + text[1:] for text in found]
