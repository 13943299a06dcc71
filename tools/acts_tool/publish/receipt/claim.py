"""How a run departed from the plain one, and the sentence that may be published about it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from acts_tool.core.source.urls import short_name
from acts_tool.core.values import Json
from acts_tool.core.wording import listed, plural
from acts_tool.language.load import Selection
from acts_tool.language.model import File
from acts_tool.publish.runs import BINDING_NAMES, Run

OUTCOMES = {"passed": "passed", "failed": "failed", "skipped": "skipped", "errors": "errored"}


def deviation(text: str, binding: str | None = None, tests: list[str] | None = None) -> Json:
    """Return an entry of a receipt's `deviations`."""
    return {"binding": binding, "text": text, "tests": tests or []}


def deviations(runs: list[Run], selection: Selection, corpus: Json) -> Iterator[Json]:
    """Yield each way in which the runs differ from one plain run of the whole corpus."""
    if corpus["dirty"]:
        yield deviation(
            "The corpus had uncommitted changes: its digest names it, its commit does not."
        )
    if any(_may_lack_tests(file) for each in selection.corpora for file in each.files):
        yield deviation("Some files of the corpus cannot be read, so more tests may be missing.")
    for run in runs:
        selections = (report.says("selection") for report in run.reports)
        for chosen in dict.fromkeys(filter(None, selections)):
            yield deviation(f"Only a selection was run: {chosen}.", run.binding)
        if any(report.says("scripted") == "false" for report in run.reports):
            text = "The agent is not scripted, so tests that need a `tck-` behaviour were skipped."
            yield deviation(text, run.binding)
        groups = defaultdict(list)
        for name in run.results:
            for text in _deviations_of_test(run, name):
                groups[text].append(name)
        yield from (deviation(text, run.binding, names) for text, names in groups.items())


def _deviations_of_test(run: Run, name: str) -> Iterator[str]:
    counted, outcome = run.counted_attempts(name), run.results[name]["result"]
    if configuration := run.configurations.get(name):
        yield f"Run under another configuration, {configuration}."
    instances = {attempt.instance for attempt in counted}
    for attempt in run.attempts[name]:
        if attempt.instance not in instances and attempt.outcome not in ("skip", outcome):
            yield (
                f"Reported as '{attempt.outcome}' in {Path(attempt.report.name).name}, and not "
                "counted: that instance lacks a capability that the test uses, or asks for "
                "credentials, which a raw step never carries."
            )
    outcomes = [attempt.outcome for attempt in counted if attempt.outcome != "skip"]
    if len(set(outcomes)) > 1:
        yield f"Reported more than once ({', then '.join(outcomes)}), and counted as {outcome}."
    if outcome != "skip" and not run.applies(run.tests[name]):
        yield "Run though not for this binding or version, and left out of the claim."


def _may_lack_tests(file: File) -> bool:
    """Whether a part of the file that holds tests is unreadable. A fixable fault loses none."""
    lost = (fault.path[:1] for fault in file.diagnostics if not fault.fix)
    return not file.data or not {("include",), ("suites",)}.isdisjoint(lost)


def claim(receipt: Json, quote: Callable[[str], str] = str) -> str:
    """Return the paragraph on what was tested and what passed. `quote` escapes users' text."""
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
        *(_on_binding(result, quote) for result in receipt["results"]),
    ]
    if count := len(receipt["deviations"]):
        sentences.append(f"This holds with the {plural(count, 'deviation')} listed.")
    tested = receipt["protocol"]["bindings"]
    unknown = [name for binding, name in BINDING_NAMES.items() if binding not in tested]
    if any(result["skips"] or result["missing"] for result in receipt["results"]):
        unknown.append("what the skipped and missing tests check")
    unknown.append("anything that this corpus does not test")
    sentences.append(f"Nothing is claimed about {listed(unknown, 'or')}.")
    return " ".join([*sentences, "ACTS is a proposal, and this is not a certification."])


def _on_binding(result: Json, quote: Callable[[str], str]) -> str:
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
    binding = BINDING_NAMES.get(result["binding"]) or quote(result["binding"])
    return f"On {binding} it passed {listed(parts)}." if parts else f"No test applies on {binding}."
