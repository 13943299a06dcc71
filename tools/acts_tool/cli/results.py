"""Print a run's results as text."""

from collections import Counter

import click

from acts_tool.cli.console import styled
from acts_tool.core.wording import first_few, listed, one_line, plural
from acts_tool.live.run.results import ERROR, FAIL, KNOWN, PASS, SKIP, STALE, Result, Run, by_cause
from acts_tool.protocol.requirements import requirements
from acts_tool.protocol.statements import Violation

_COLOURS = {PASS: "green", FAIL: "red", STALE: "red", ERROR: "magenta", "rule": "cyan"}
_COLOURS |= {SKIP: "yellow", KNOWN: "yellow"}
_COUNTED_AS = {
    PASS: "passed",
    FAIL: "failed",
    STALE: "passed unexpectedly",
    KNOWN: "failed as known",
    SKIP: "skipped",
}
_MOST_NAMED = 8
_NOT_SCRIPTED = """\
This agent is not scripted: it does not know the `tck-` behaviours of ACTS. Tests that need them
are skipped, unless you add `--assume-scripted`. For a verdict on any agent, use `acts-tool check`.
"""


def print_run(run: Run, left_out: int, seconds: float, *, verbose: bool) -> None:
    """Print each cause of failure once, or with `verbose` every test, and then the totals."""
    if run.is_unscripted:
        click.echo(_NOT_SCRIPTED)
    broken = run.by_requirement()
    if verbose:
        for result in run.results:
            _print_result(result, [], verbose=True)
    else:
        for first, *others in by_cause(run.results):
            if first.known and first.verdict == KNOWN:
                _print_reason(KNOWN, first.known.reason, [first, *others])
            elif first.problem and (first.result == SKIP or (first.result == ERROR and others)):
                _print_reason(first.result, first.problem.message, [first, *others])
            else:
                _print_result(first, others, verbose=False)
        for violation, results in broken:
            _print_reason("rule", _rule_text(violation), results)
    for binding, results in run.by_binding().items():
        click.echo(f"{binding + ':':9}{plural(len(results), 'test')}: {_tally(results)}")
    failures = [result for result in run.results if result.verdict == FAIL]
    if len(failures) > (causes := len(by_cause(failures))):
        click.echo(f"The {len(failures)} failures have {plural(causes, 'cause')}.")
    if broken:
        click.echo(f"Replies broke {plural(len(broken), 'rule')} of A2A, which changes no result.")
    if left_out:
        click.echo(f"Left out: {plural(left_out, 'test')} for another version of A2A, such as 1.1.")
    click.echo(f"Ran at A2A 1.0 in {seconds:.1f} s; endpoint: {one_line(run.endpoint_mode)}.")


def _print_reason(kind: str, reason: str, results: list[Result]) -> None:
    click.echo(f"{_label(kind)} {one_line(reason)}")
    click.echo(f"{_indented(_names(results))}\n")


def _rule_text(rule: Violation) -> str:
    severity = "warning" if rule.is_warning else "broken"
    return f"{requirements()[rule.requirement or '']}, {severity}: {rule.message}"


def _label(kind: str) -> str:
    return styled(f"{kind.upper():5}", fg=_COLOURS[kind], bold=True)


def _print_result(result: Result, alike: list[Result], *, verbose: bool) -> None:
    test, known = result.test, result.known
    facts = ", ".join(filter(None, (result.binding, test.level, result.configuration)))
    title = f"{styled(one_line(test.id), bold=True)} ({facts}) {one_line(test.name)}"
    click.echo(f"{_label(FAIL if result.verdict == STALE else result.verdict)} {title}")
    lines = result.details
    if known and result.verdict == STALE:
        lines = [f"it passes now; take it out of {known.file}, which says: {known.reason}"]
    elif known and result.verdict == KNOWN:
        lines.append(f"known:    {known.reason}")
    for step_id, violation in result.violations:
        if verbose or (result.problem and result.problem.step_id == step_id):
            lines.append(f"rule:     step {step_id}: {_rule_text(violation)}")
    if alike:
        lines.append(f"likewise: {_names(alike, len(alike))}")
    for line in lines:
        click.echo(_indented(line))
    for step_id, transcript in result.transcripts if verbose else result.evidence:
        click.echo(_indented(f"step {step_id}:"))
        for line in transcript:
            click.echo(_indented(f"  {line}", dim=True))
    click.echo()


def _indented(text: str, **style: bool) -> str:
    """Return the text as one indented line that CI cannot take for a `::` command."""
    flat = text.replace("\r", "\\r").replace("\n", "\\n")
    return styled(f"      {'| ' if flat.lstrip().startswith('::') else ''}{flat}", **style)


def _names(results: list[Result], most: int = _MOST_NAMED) -> str:
    names = list(dict.fromkeys(result.test.id for result in results))
    bindings = dict.fromkeys(result.binding for result in results)
    return f"{listed(first_few(names, most))} ({', '.join(bindings)})"


def _tally(results: list[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    texts = {verdict: f"{counts[verdict]} {words}" for verdict, words in _COUNTED_AS.items()}
    texts[ERROR] = plural(counts[ERROR], "error")
    return ", ".join(styled(texts[each], fg=_COLOURS[each]) for each in texts if counts[each])
