"""What changed between two runs, test by test."""

from collections.abc import Iterator
from typing import NamedTuple

from acts_tool.core.values import Json
from acts_tool.core.wording import code, listed, plural
from acts_tool.language.vocabulary import LEVELS
from acts_tool.publish.runs import FAILURES, Run, binding_name, is_same_commit

VERDICTS = ("regressed", "new-failure", "newly-skipped", "missing", "fixed", "added", "changed")
"""What a change of outcome can be called, most urgent first."""
_MUST_AGREE = ("binding", "A2A version", "runner", "corpus digest", "corpus commit", "selection")


class Change(NamedTuple):
    """A test whose outcome differs. An outcome is None where that run lacks the test."""

    binding: str
    before: str | None
    after: str | None
    result: Json
    """The later run's result, or the earlier one's if the test is missing."""

    @property
    def verdicts(self) -> list[str]:
        """Each verdict that fits, most urgent first. A pass that became a skip is `regressed`."""
        before, after = self.before, self.after
        holds = {
            "regressed": before == "pass" or (before == "skip" and after in FAILURES),
            "new-failure": before is None and after in FAILURES,
            "newly-skipped": before is not None and after == "skip",
            "missing": after is None,
            "fixed": before in FAILURES and after == "pass",
            "added": before is None,
        }
        return [verdict for verdict, is_so in holds.items() if is_so] or ["changed"]

    @property
    def failure(self) -> Json:
        """The later run's `failure`, or an empty map."""
        return (self.after in FAILURES and self.result.get("failure")) or {}

    @property
    def reason(self) -> str | None:
        """Why the later run did not pass the test, if its report says."""
        is_skipped = self.after == "skip"
        text = self.result.get("skip_reason") if is_skipped else self.failure.get("message")
        return str(text) if text else None

    def as_json(self) -> Json:
        return {key: self.result[key] for key in ("id", "name", "level")} | {
            "binding": self.binding,
            "verdict": self.verdicts[0],
            "before": self.before,
            "after": self.after,
            "reason": self.reason,
            "failure": self.failure or None,
        }


class Comparison(NamedTuple):
    """Two sets of runs, and the tests whose outcomes differ between them."""

    before: list[Run]
    after: list[Run]
    changes: list[Change]
    """The changes, sorted by verdict and then by level, most urgent first."""
    unchanged: int
    still_failing: int
    """How many of the unchanged tests fail or err in both runs."""
    warnings: list[str]

    def ids(self, verdict: str) -> list[str]:
        """Return the ids of the tests that have a verdict, each once."""
        return list(dict.fromkeys(c.result["id"] for c in self.changes if verdict in c.verdicts))

    def as_json(self) -> Json:
        return {
            "format": 1,
            "before": list(map(_run_json, self.before)),
            "after": list(map(_run_json, self.after)),
            "warnings": self.warnings,
            **{verdict.replace("-", "_"): self.ids(verdict) for verdict in VERDICTS},
            "tests": [change.as_json() for change in self.changes],
            "summary": {"unchanged": self.unchanged, "still_failing": self.still_failing},
        }


def compare(before: list[Run], after: list[Run]) -> Comparison:
    """Compare runs binding by binding. Two single runs are compared whatever their bindings."""
    olds, news = ({run.binding: run for run in runs} for runs in (before, after))
    if len(before) == len(after) == 1:
        olds = {after[0].binding: before[0]}
    changes, unchanged = [], []
    warnings: list[str] = []
    for binding in olds | news:
        old, new = olds.get(binding), news.get(binding)
        was, now = (run.results if run else {} for run in (old, new))
        for name, result in (was | now).items():
            outcomes = [side[name]["result"] if name in side else None for side in (was, now)]
            if outcomes[0] == outcomes[1]:
                unchanged.append(outcomes[0])
            else:
                changes.append(Change(binding, outcomes[0], outcomes[1], result))
        if old and new:
            warnings += _differences(old, new)
        else:
            warnings.append(
                f"only {(before if old else after)[0].name} has {binding_name(binding)}"
            )
    changes.sort(key=lambda c: (VERDICTS.index(c.verdicts[0]), LEVELS.index(c.result["level"])))
    failing = sum(outcome in FAILURES for outcome in unchanged)
    return Comparison(before, after, changes, len(unchanged), failing, [*dict.fromkeys(warnings)])


def _differences(old: Run, new: Run) -> Iterator[str]:
    """Yield a warning for each difference in binding, version, runner, corpus or selection."""
    was, now = old.coordinates(), new.coordinates()
    has_digests = was["corpus digest"] and now["corpus digest"]
    if has_digests or is_same_commit(was["corpus commit"] or "", now["corpus commit"] or ""):
        was["corpus commit"] = now["corpus commit"]  # nothing to warn of, or the digests tell
    for label in _MUST_AGREE:
        if was[label] != now[label]:
            first, second = (code(text) if text else "none" for text in (was[label], now[label]))
            yield f"the {label} differs: {old.name} gives {first}, and {new.name} {second}"
    relevelled = [
        code(name)
        for name, result in new.results.items()
        if name in old.results and old.results[name]["level"] != result["level"]
    ]
    if relevelled:
        examples = listed(relevelled[:3] + (["others"] if relevelled[3:] else []))
        yield f"the corpus differs: {plural(len(relevelled), 'test')} changed level ({examples})"


def _run_json(run: Run) -> Json:
    facts = {label.lower().replace(" ", "_"): text for label, text in run.coordinates().items()}
    return {"file": run.name, **facts, "binding": run.binding}
