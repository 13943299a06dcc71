"""A receipt in words: its page of Markdown, and the claim that may be published."""

from collections.abc import Callable, Iterable, Iterator

from acts_tool.core.markdown import code, message, table, text
from acts_tool.core.source.urls import short_name
from acts_tool.core.values import Json, as_text, dict_at
from acts_tool.core.wording import listed, plural, shortened
from acts_tool.publish.runs import BINDING_NAMES, binding_name

OUTCOMES = {"passed": "passed", "failed": "failed", "skipped": "skipped", "errors": "errored"}
_NOT_PASSED = {"failed": "failed", "skipped": "skipped", "errors": "errored", "missing": "missing"}
_LONGEST_MESSAGE = 200


def markdown(receipt: Json) -> str:
    """Return a receipt as a page of GitHub-flavoured Markdown."""
    agent, protocol = receipt["implementation"], receipt["protocol"]
    names = {name: text(binding_name(name)) for name in [*BINDING_NAMES, *protocol["bindings"]]}
    bindings = listed(names[name] for name in protocol["bindings"])
    deviations = [
        f"- {names[entry['binding']] + ': ' if entry['binding'] else ''}"
        f"{text(entry['text'])} {_ids(entry['tests'])}".rstrip()
        for entry in receipt["deviations"]
    ]
    operations = [
        [row["method"] or "Agent Card", *(_cell(row[name]) for name in names)]
        for row in receipt["operations"]
    ]
    implementation = f"{agent['name']} {agent['version']}"
    blocks = [
        f"# ACTS receipt for {text(implementation)}",
        "## 1. Protocol revision and binding",
        f"A2A {protocol['spec_version']} over {bindings}, with ACTS {protocol['acts_version']}.",
        "## 2. Runner and corpus",
        _runner_and_corpus(receipt["runner"], receipt["corpus"]),
        "## 3. Implementation and endpoint",
        _facts(
            ("Implementation", text(f"{implementation} (language: {agent['language']})")),
            ("Repository", code(agent["repository"] or "")),
            ("Build", code(agent["build"])),
            ("Endpoint mode", text(agent["endpoint_mode"])),
        ),
        "## 4. Results and scope",
        *(block for result in receipt["results"] for block in _results(result)),
        "## 5. Deviations",
        "\n".join(deviations) or "None in the reports, and none declared.",
        "## Operations",
        table(["Operation", *names.values()], operations),
        "## Claim",
        claim(receipt, code),
    ]
    return "\n\n".join(blocks) + "\n"


def _runner_and_corpus(runner: Json, corpus: Json) -> str:
    commit = code(corpus["commit"] or "") or "unknown; the digest names the corpus"
    if corpus["commit"] and not corpus["commit_checked"]:
        commit += " (as stated, not checked)"
    return _facts(
        ("Runner", text(f"{runner['name']} {runner['version'] or ''}")),
        ("Runner commit", code(runner["commit"] or "") or "unknown; the version names the runner"),
        ("Corpus", " in ".join(map(code, filter(None, (corpus["path"], corpus["source"]))))),
        ("Corpus commit", commit + (", with uncommitted changes" if corpus["dirty"] else "")),
        ("Corpus digest", code(corpus["digest"])),
    )


def _facts(*facts: tuple[str, str]) -> str:
    return "\n".join(f"- {label}: {value}" for label, value in facts if value)


def _results(result: Json) -> Iterator[str]:
    missing, scope = result["missing"], result["scope"]
    applicable = sum(level["applicable"] for level in scope.values())
    rows = [
        [level.upper(), *(counts[key] for key in OUTCOMES), scope[level]["missing"]]
        for level, counts in result["by_level"].items()
    ]
    rows.append(["All", *(result[key] for key in OUTCOMES), len(missing)])
    yield f"### {text(binding_name(result['binding']))}"
    yield (
        f"Reported at {listed(map(code, result['generated_at']))}. "
        f"The corpus has {plural(applicable, 'test')} for this binding and version."
    )
    extra = (f"{key}: {as_text(value)}" for each in result["extra"] for key, value in each.items())
    if facts := ", ".join(map(code, dict.fromkeys(extra))):
        yield f"The runner also recorded {facts}."
    yield table(["Level", *map(str.capitalize, OUTCOMES.values()), "Missing"], rows)
    if result["failures"]:
        yield "Failed and errored:"
        known = dict_at(result, "known_failures", "expected")
        yield "\n".join(_failure(each, known.get(each["id"])) for each in result["failures"])
    if result["skips"]:
        yield "Skipped, by reason:"
        yield "\n".join(
            f"- {message(skip['reason'])} ({len(skip['tests'])}): {_ids(skip['tests'])}"
            for skip in result["skips"]
        )
    if missing:
        yield f"Applicable, but missing from the report: {_ids(test['id'] for test in missing)}"


def _failure(failure: Json, known_reason: str | None) -> str:
    said = shortened(failure["message"] or "no message", _LONGEST_MESSAGE)
    outcome = "failed" if failure["result"] == "fail" else "errored"
    known = f" (known: {text(known_reason)})" if known_reason is not None else ""
    return f"- {code(failure['id'])} ({failure['level'].upper()}) {outcome}: {message(said)}{known}"


def _cell(cell: Json) -> str:
    counts = ", ".join(f"{cell[key]} {word}" for key, word in OUTCOMES.items() if cell[key])
    if not counts:
        return "not tested"
    status = "**failed**" if cell["status"] == "failed" else cell["status"]
    if status == "passed" and cell["refusals_only"]:
        status += ", refusals only"
    is_mixed = sum(bool(cell[key]) for key in OUTCOMES) > 1 or cell["errors"]
    return f"{status} ({counts if is_mixed else cell[cell['status']]})"


def _ids(ids: Iterable[str]) -> str:
    return ", ".join(map(code, ids))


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
            notes = [f"{scope[key]} {word}" for key, word in _NOT_PASSED.items() if scope[key]]
            if scope["reconfigured"]:
                notes.append(f"{scope['reconfigured']} of the passes under another configuration")
            tests = plural(scope["applicable"], f"applicable {level.upper()} test")
            remarks = f" ({', '.join(notes)})" if notes else ""
            parts.append(f"{scope['passed']} of {tests}{remarks}")
    binding = BINDING_NAMES.get(result["binding"]) or quote(result["binding"])
    return f"On {binding} it passed {listed(parts)}." if parts else f"No test applies on {binding}."
