"""A run's results as text."""

from collections import Counter

import click

from acts_tool.cli.console import styled
from acts_tool.run.departures import NAME
from acts_tool.run.results import ERROR, FAIL, PASS, SKIP, Result, Run
from acts_tool.wording import listed, one_line, plural

_COLOURS = {PASS: "green", FAIL: "red", ERROR: "magenta", SKIP: "yellow", "known": "yellow"}
_MOST_NAMED = 8


def print_run(run: Run, left_out: int, seconds: float, *, verbose: bool) -> None:
    """A failure stands alone. Results that share one cause are listed under it."""
    causes: dict[tuple[str, str], list[Result]] = {}
    for result in run.results:
        if result.problem and result.result != FAIL:
            causes.setdefault((result.result, result.problem.message), []).append(result)
        elif result.is_known_failure:
            causes.setdefault(("known", result.departure or ""), []).append(result)
    for result in run.results:
        is_alone = result.problem and len(causes.get((ERROR, result.problem.message), ())) == 1
        if verbose or is_alone or (result.result != ERROR and not result.is_as_expected):
            _print_result(result, verbose)
    for (kind, reason), results in causes.items():
        if not verbose and (kind != ERROR or len(results) > 1):
            click.echo(f"{_label(kind)} {one_line(reason)}\n      {_names(results)}\n")
    for binding, results in run.by_binding().items():
        click.echo(f"{binding + ':':9}{plural(len(results), 'test')}: {_tally(results)}")
    if left_out:
        click.echo(f"Left out: {plural(left_out, 'test')} for another version of A2A, such as 1.1.")
    click.echo(f"Ran at A2A 1.0 in {seconds:.1f} s; endpoint: {one_line(run.endpoint_mode)}.")


def _label(kind: str) -> str:
    return styled(f"{kind.upper():5}", fg=_COLOURS[kind], bold=True)


def _print_result(result: Result, verbose: bool) -> None:
    test = result.test
    kind = "known" if result.is_known_failure else FAIL if result.is_unexpected_pass else None
    facts = ", ".join(filter(None, (result.binding, test.level, result.configuration)))
    title = f"{styled(one_line(test.id), bold=True)} ({facts}) {one_line(test.name)}"
    click.echo(f"{_label(kind or result.result)} {title}")
    lines = result.details
    if result.is_unexpected_pass:
        lines = [f"it passes now; take it out of {NAME}, which says: {result.departure}"]
    elif result.is_known_failure:
        lines.append(f"known:    {result.departure}")
    for line in lines:
        click.echo(styled(f"      {_flat(line)}"))
    for transcript in result.transcripts if verbose else result.evidence:
        click.echo(f"      step {one_line(transcript.step_id)}:")
        for line in transcript.lines:
            click.echo(styled(f"        {_flat(line)}", dim=True))
    click.echo()


def _flat(text: str) -> str:
    """An agent's text cannot start a line of its own, where CI would take `::` for a command."""
    return text.replace("\r", "\\r").replace("\n", "\\n")


def _names(results: list[Result]) -> str:
    names = list(dict.fromkeys(one_line(result.test.id) for result in results))
    more = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
    bindings = dict.fromkeys(result.binding for result in results)
    return f"{listed(names[:_MOST_NAMED] + more)} ({', '.join(bindings)})"


def _tally(results: list[Result]) -> str:
    known = sum(result.is_known_failure for result in results)
    stale = sum(result.is_unexpected_pass for result in results)
    counts = Counter(result.result for result in results) - Counter({FAIL: known, PASS: stale})
    parts = [
        (counts[PASS], f"{counts[PASS]} passed", PASS),
        (counts[FAIL], f"{counts[FAIL]} failed", FAIL),
        (stale, f"{stale} passed unexpectedly", FAIL),
        (known, f"{known} failed as known", SKIP),
        (counts[SKIP], f"{counts[SKIP]} skipped", SKIP),
        (counts[ERROR], plural(counts[ERROR], "error"), ERROR),
    ]
    return ", ".join(styled(text, fg=_COLOURS[kind]) for count, text, kind in parts if count)
