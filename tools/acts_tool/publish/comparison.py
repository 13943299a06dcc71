"""What changed between two runs, test by test: as JSON, as text and as Markdown."""

from collections.abc import Callable, Iterator

from acts_tool.core import markdown
from acts_tool.core.values import Json, as_text, dict_at, grouped
from acts_tool.core.wording import code, first_few, listed, one_line, plural, shortened
from acts_tool.language.vocabulary import LEVELS
from acts_tool.publish.runs import FAILURES, Run, binding_name, is_same_commit

VERDICTS = ("regressed", "new-failure", "newly-skipped", "missing", "fixed", "added", "changed")
"""What a change of outcome can be called, most urgent first."""
_MUST_AGREE = ("binding", "A2A version", "runner", "corpus digest", "corpus commit", "selection")
_COLOURS = {"regressed": "red", "new-failure": "red", "fixed": "green", "added": "green"}
_LONGEST_TEXT = 200
_MOST_MARKDOWN = 55_000  # GitHub refuses a comment of more than 65,536 characters


def compare(before: list[Run], after: list[Run]) -> Json:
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
            earlier, later = (dict_at(results, name).get("result") for results in (was, now))
            if earlier == later:
                unchanged.append(earlier)
            else:
                changes.append(_change(result, binding, earlier, later))
        if old and new:
            warnings += _differences(old, new)
        else:
            side = before if old else after
            warnings.append(f"only {side[0].name} has {binding_name(binding)}")
    changes.sort(key=lambda each: (VERDICTS.index(each["verdict"]), LEVELS.index(each["level"])))
    failing = sum(outcome in FAILURES for outcome in unchanged)
    return {
        "format": 1,
        "before": list(map(_run_json, before)),
        "after": list(map(_run_json, after)),
        "warnings": list(dict.fromkeys(warnings)),
        **{verdict.replace("-", "_"): ids_with(verdict, changes) for verdict in VERDICTS},
        "tests": changes,
        "summary": {"unchanged": len(unchanged), "still_failing": failing},
    }


def ids_with(verdict: str, changes: list[Json]) -> list[str]:
    """Return the id of each changed test that a verdict fits, once."""
    fitting = (each for each in changes if verdict in _verdicts(each["before"], each["after"]))
    return list(dict.fromkeys(each["id"] for each in fitting))


def _verdicts(before: str | None, after: str | None) -> list[str]:
    """Return each verdict that fits, most urgent first. None is a test that the run lacks."""
    holds = {
        "regressed": before == "pass" or (before == "skip" and after in FAILURES),
        "new-failure": before is None and after in FAILURES,
        "newly-skipped": before is not None and after == "skip",
        "missing": after is None,
        "fixed": before in FAILURES and after == "pass",
        "added": before is None,
    }
    return [verdict for verdict, is_so in holds.items() if is_so] or ["changed"]


def _change(result: Json, binding: str, before: str | None, after: str | None) -> Json:
    failure = (after in FAILURES and result.get("failure")) or {}
    reason = result.get("skip_reason") if after == "skip" else failure.get("message")
    return {key: result[key] for key in ("id", "name", "level")} | {
        "binding": binding,
        "verdict": _verdicts(before, after)[0],
        "before": before,
        "after": after,
        "reason": str(reason) if reason else None,
        "failure": failure or None,
    }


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
        examples = listed(first_few(relevelled, 3, "others"))
        yield f"the corpus differs: {plural(len(relevelled), 'test')} changed level ({examples})"


def _run_json(run: Run) -> Json:
    facts = {label.lower().replace(" ", "_"): text for label, text in run.coordinates().items()}
    return {"file": run.name, **facts, "binding": run.binding}


def as_terminal_text(comparison: Json, styled: Callable[..., str]) -> Iterator[str]:
    """Yield the lines of a comparison for a terminal. `styled` gives a text its colour."""
    yield from map(one_line, _sides(comparison))
    for verdict, changes in _by_verdict(comparison).items():
        yield "\n" + styled(_heading(verdict, changes), bold=True, fg=_COLOURS.get(verdict))
        for change in changes:
            name, level = one_line(change["id"]), change["level"].upper()
            title = styled(_short(change["name"]), dim=True)
            yield f"  {level:6} {name}  {one_line(_transition(change, comparison))}  {title}"
            yield from (f"{'':9}{label}: {text}" for label, text in _details(change))
    yield f"\n{_summary(comparison)}"


def as_markdown(comparison: Json) -> Iterator[str]:
    """Yield the lines of a comparison for a pull request, as many as a comment holds."""
    yield f"## ACTS results\n\n**{_summary(comparison)}**\n"
    yield from (f"- {side}" for side in _sides(comparison, markdown.text))
    yield from (f"- **Warning:** {markdown.message(each)}" for each in comparison["warnings"])
    room = _MOST_MARKDOWN
    for verdict, changes in _by_verdict(comparison).items():
        yield f"\n### {_heading(verdict, changes)}\n"
        yield markdown.table(["Test", "Level", "Result", "Why"], [])
        for number, change in enumerate(changes):
            test = f"{markdown.code(change['id'])} {markdown.text(_short(change['name']))}"
            transition = markdown.text(_transition(change, comparison))
            why = "<br>".join(
                f"{label}: {(markdown.message if label == 'reason' else markdown.code)(text)}"
                for label, text in _details(change)
            )
            row = f"| {test} | {change['level'].upper()} | {transition} | {why} |"
            if (room := room - len(row)) < 0:
                yield f"\n{len(changes) - number} more are left out; `--format json` has all."
                break
            yield row


def _sides(comparison: Json, escape: Callable[[str], str] = str) -> Iterator[str]:
    for side in ("before", "after"):
        run = comparison[side][0]
        bindings = listed(binding_name(each["binding"]) for each in comparison[side])
        runner = f", run by {run['runner']}" if run["runner"] else ""
        ran = f"{run['implementation']} on {bindings} at A2A {run['a2a_version']}{runner}"
        yield f"{side.capitalize()}: " + escape(f"{ran} ({run['file']})")


def _by_verdict(comparison: Json) -> dict[str, list[Json]]:
    return grouped(comparison["tests"], lambda change: change["verdict"])


def _heading(verdict: str, changes: list[Json]) -> str:
    return f"{verdict.replace('-', ' ').capitalize()} ({len(changes)})"


def _transition(change: Json, comparison: Json) -> str:
    is_ambiguous = comparison["before"][1:] or comparison["after"][1:]
    where = f" on {binding_name(change['binding'])}" if is_ambiguous else ""
    return f"{change['before'] or 'absent'} → {change['after'] or 'missing'}{where}"


def _details(change: Json) -> list[tuple[str, str]]:
    facts = {key: dict_at(change, "failure").get(key) for key in ("expected", "actual")}
    facts = {"reason": change["reason"], **facts}
    return [(label, _short(value)) for label, value in facts.items() if value is not None]


def _short(value: Json) -> str:
    return shortened(one_line(as_text(value)), _LONGEST_TEXT)


def _summary(comparison: Json) -> str:
    counts = [
        f"{len(changes)} {verdict.replace('new-failure', 'new and failing').replace('-', ' ')}"
        for verdict, changes in _by_verdict(comparison).items()
    ]
    count = comparison["summary"]["still_failing"]
    failing = f", of which {count} failed or erred" if count else ""
    unchanged = f"{plural(comparison['summary']['unchanged'], 'result')} unchanged{failing}"
    return f"{', '.join(counts) or 'No result changed'}; {unchanged}."
