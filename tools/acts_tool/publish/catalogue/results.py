"""The results that a catalogue shows: runs side by side, and a proof from `acts-tool prove`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.schemas import first_schema_error, read_json
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import Json, child
from acts_tool.core.wording import plural, shortened
from acts_tool.language.model import Test
from acts_tool.language.provenance import Identity
from acts_tool.publish.catalogue.entries import cite
from acts_tool.publish.runs import FAILURES, Run, is_same_commit

NOT_APPLICABLE = "n/a"
OUTCOMES = ("fail", "error", "missing", "skip", "pass")
"""How a test that applies can end, worst first. `missing` means that the report lacks it."""
_PROOF_FORMAT = 1
_LONGEST_VALUE = 4000


class Result(NamedTuple):
    """How a test ended in one run. Each text is None where the report does not give it."""

    outcome: str
    message: str | None = None
    step: str | None = None
    path: str | None = None
    expected: str | None = None
    actual: str | None = None
    configuration: str | None = None


def result_of(test: Test, run: Run) -> Result:
    """Return a test's result in a run, with what was expected and what came if it failed."""
    reported = run.results.get(test.id, {})
    outcome, configuration = reported.get("result", "missing"), reported.get("configuration")
    if outcome in ("missing", "skip") and not run.applies(test):
        return Result(NOT_APPLICABLE)
    if outcome not in FAILURES:
        reason = reported.get("skip_reason") if outcome == "skip" else None
        return Result(outcome, _text(reason), configuration=configuration)
    steps = [step for step in reported.get("steps") or () if step["result"] in FAILURES]
    step = steps[0] if steps else {}
    failure = reported.get("failure") or step.get("failure") or {}
    message, path = _text(failure.get("message")), _text(failure.get("assertion_path"))
    expected, actual = _text(failure.get("expected")), _text(failure.get("actual"))
    step_id = failure.get("step_id") or step.get("id")
    return Result(outcome, message, step_id, path, expected, actual, configuration)


def _text(value: Json) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
    return shortened(text, _LONGEST_VALUE)


def runs_differ(results: Iterable[Result]) -> bool:
    """Whether the runs to which a test applies end it in more than one way."""
    return len({result.outcome for result in results} - {NOT_APPLICABLE}) > 1


def run_entry(run: Run, tests: list[Test], corpus: Identity, digests: set[str]) -> Json:
    """Return the heading of a run's column. Raises ToolError if it ran none of the tests."""
    levels = {test.id: test.level for test in tests}
    if levels.keys().isdisjoint(run.results):
        raise ToolError(f"{run.name} has no test of this corpus; name the corpus that it ran")
    digest, commit = run.says("corpus_digest"), run.says("corpus_commit")
    is_same = digest in digests if digest else None
    if not digest and commit and corpus.commit:
        is_clean = not corpus.dirty and run.says("corpus_dirty") != "true"
        is_same = is_clean and is_same_commit(commit, corpus.commit)
    doubts = []
    if unknown := [name for name in run.results if name not in levels]:
        count = plural(len(unknown), "test")
        doubts.append(f"It has {count} that this corpus lacks, such as {unknown[0]}.")
    known = (name for name in run.results if name in levels)
    if moved := [name for name in known if run.results[name]["level"] != levels[name]]:
        doubts.append(f"It has {plural(len(moved), 'test')} at another level, such as {moved[0]}.")
    return {
        "file": Path(run.name).name,
        "coordinates": run.coordinates(),
        "is_of_this_corpus": False if doubts else is_same,
        "doubts": doubts,
    }


def read_proof(path: Path) -> Json:
    """Read the output of `prove --format json`, filling in the keys that older releases lack."""
    data = read_json(Disk(), path)
    if isinstance(written := child(data, "format"), int) and written != _PROOF_FORMAT:
        raise ToolError(f"{path} has format {written}, and this acts-tool reads {_PROOF_FORMAT}")
    if departure := first_schema_error(data, "proof"):
        raise ToolError(f"{path} is not the output of `acts-tool prove --format json`: {departure}")
    proof = {"tests": None, "subjects": [], "unproven": [], "variants": [], **data}
    fault: Json = {"caught_on_subject_by": [], "requirements": [], "report": None}
    for key, defaults in (("faults", fault), ("variants", {"fails_optional": []})):
        proof[key] = [{**defaults, **each, "section": cite(each["section"])} for each in proof[key]]
    return proof
