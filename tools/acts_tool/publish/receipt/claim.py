"""How the run departed from the plain one, and what may be said of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from acts_tool.core.source.urls import short_name
from acts_tool.core.values import Json
from acts_tool.core.wording import listed, plural
from acts_tool.language.load import Selection
from acts_tool.language.model import File
from acts_tool.protocol.operations import TRANSPORTS
from acts_tool.publish.receipt.evidence import Evidence

BINDINGS = {"jsonrpc": "JSON-RPC", "grpc": "gRPC", "rest": "HTTP+JSON"}
OUTCOMES = {"passed": "passed", "failed": "failed", "skipped": "skipped", "errors": "errored"}


def deviation(text: str, binding: str | None = None, tests: list[str] | None = None) -> Json:
    return {"binding": binding, "text": text, "tests": tests or []}


def deviations(bindings: list[Evidence], selection: Selection, corpus: Json) -> Iterator[Json]:
    if corpus["dirty"]:
        yield deviation(
            "The corpus had uncommitted changes: its digest names it, its commit does not."
        )
    if any(_may_lack_tests(file) for each in selection.corpora for file in each.files):
        yield deviation("Some files of the corpus cannot be read, so more tests may be missing.")
    for evidence in bindings:
        for chosen in _distinct(report.says("selection") for report in evidence.reports):
            yield deviation(f"Only a selection was run: {chosen}.", evidence.binding)
        if any(report.says("scripted") == "false" for report in evidence.reports):
            text = "The agent is not scripted, so tests that need a `tck-` behaviour were skipped."
            yield deviation(text, evidence.binding)
        groups = defaultdict(list)
        for name, tries in evidence.attempts.items():
            for configuration in _distinct(attempt.get("configuration") for attempt in tries):
                groups[f"Run under another configuration, {configuration}."].append(name)
            if len(tries) > 1:
                results = ", then ".join(attempt["result"] for attempt in tries)
                counted = evidence.results[name]["result"]
                text = f"Reported more than once ({results}), and counted as {counted}."
                groups[text].append(name)
            if name not in evidence.applicable and evidence.results[name]["result"] != "skip":
                text = "Run though not for this binding or version, and left out of the claim."
                groups[text].append(name)
        yield from (deviation(text, evidence.binding, names) for text, names in groups.items())


def _distinct(texts: Iterable[str | None]) -> Iterable[str]:
    return dict.fromkeys(filter(None, texts))


def _may_lack_tests(file: File) -> bool:
    """What the loader could fix, such as an old form, loses nothing."""
    lost = (fault.path[:1] for fault in file.diagnostics if not fault.fix)
    return not file.data or not {("include",), ("suites",)}.isdisjoint(lost)


def claim(receipt: Json, quote: Callable[[str], str] = str) -> str:
    """`quote` is applied to all that came from users."""
    agent, corpus, runner = receipt["implementation"], receipt["corpus"], receipt["runner"]
    revision = f"digest {quote(corpus['digest'])}"
    if corpus["commit"] and not corpus["dirty"]:
        stated = "" if corpus["commit_checked"] else f" (as stated; {revision})"
        revision = f"commit {quote(corpus['commit'])}{stated}"
    source = f" of {quote(short_name(corpus['source']))}" if corpus["source"] else ""
    sentences = [
        f"{quote(agent['name'] + ' ' + agent['version'])}, build {quote(agent['build'])}, was "
        f"tested for A2A {receipt['protocol']['spec_version']} by {quote(runner['name'])} at "
        f"{quote(runner['commit'] or runner['version'])}, with the ACTS corpus{source} at "
        f"{revision}.",
        *map(_on_binding, receipt["results"]),
    ]
    if count := len(receipt["deviations"]):
        sentences.append(f"This holds with the {plural(count, 'deviation')} listed.")
    unknown = [BINDINGS[name] for name in TRANSPORTS if name not in receipt["protocol"]["bindings"]]
    if any(result["skips"] or result["missing"] for result in receipt["results"]):
        unknown.append("what the skipped and missing tests check")
    unknown.append("anything that this corpus does not test")
    sentences.append(f"Nothing is claimed about {listed(unknown, 'or')}.")
    return " ".join([*sentences, "ACTS is a proposal, and this is not a certification."])


def _on_binding(result: Json) -> str:
    parts = []
    for level, scope in result["scope"].items():
        if scope["applicable"]:
            notes = [f"{scope[key]} {OUTCOMES[key]}" for key in list(OUTCOMES)[1:] if scope[key]]
            if scope["missing"]:
                notes.append(f"{scope['missing']} missing")
            if scope["reconfigured"]:
                notes.append(f"{scope['reconfigured']} of the passes under another configuration")
            tests = plural(scope["applicable"], f"applicable {level.upper()} test")
            parts.append(
                f"{scope['passed']} of {tests}" + (f" ({', '.join(notes)})" if notes else "")
            )
    binding = BINDINGS[result["binding"]]
    return f"On {binding} it passed {listed(parts)}." if parts else f"No test applies on {binding}."
