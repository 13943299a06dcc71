"""`acts-tool lint`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli.console import format_option, notice, print_diff, print_json, styled
from acts_tool.cli.inputs import (
    STDIN,
    no_cache_option,
    open_cache,
    open_inputs,
    open_revision,
    rev_option,
    skip_garbage_collection,
    stdin_name_option,
)
from acts_tool.core.settings import Settings
from acts_tool.core.source.disk import write_file
from acts_tool.core.values import Json
from acts_tool.core.wording import plural

if TYPE_CHECKING:
    from acts_tool.analysis.lint import LocatedDiagnostic
    from acts_tool.analysis.lint.fix import Fixed
    from acts_tool.analysis.lint.projects import LintRun, Report

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("lint")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@rev_option
@click.option("--new-from", metavar="REV", help="Report only findings that this revision lacks.")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@format_option("text", "json", "github", "sarif", help="How to print the findings.")
@click.option("--select", multiple=True, metavar="RULE,...", help="Report only these rules.")
@click.option("--ignore", multiple=True, metavar="RULE,...", help="Do not report these rules.")
@click.option("--fix", is_flag=True, help="Fix what has one right answer, and list each change.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix: also guess at what was meant.")
@click.option("--diff", is_flag=True, help="With --fix: show the changes, and write nothing.")
@click.option("--baseline", type=_FILE, help="Do not report the findings that this file lists.")
@click.option("--update-baseline", is_flag=True, help="Write today's findings to the baseline.")
@click.option("--protocol", multiple=True, type=_FILE, help="A model from `protocol import`.")
@no_cache_option
@stdin_name_option
def command(
    paths: tuple[str, ...],
    rev: str | None,
    new_from: str | None,
    strict: bool,
    output: str,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    baseline: Path | None,
    update_baseline: bool,
    protocol: tuple[Path, ...],
    no_cache: bool,
    stdin_filename: str | None,
) -> None:
    """Find tests that cannot load, pass, fail or run.

    PATH is a folder, a file, a manifest, or - for standard input. With none, the `corpus` of the
    settings is checked, else the current folder. `acts-tool explain` lists the rules.
    """
    skip_garbage_collection()
    from acts_tool.analysis.lint.projects import LintRun

    if (unsafe_fixes or diff) and not fix:
        raise click.UsageError("--diff and --unsafe-fixes go with --fix")
    if fix and rev:
        raise click.UsageError("a revision cannot be changed; leave out --rev or --fix")
    if new_from is not None and (fix or update_baseline):
        raise click.UsageError("--new-from goes with neither --fix nor --update-baseline")

    def with_flags(settings: Settings) -> Settings:
        if update_baseline and not (baseline or settings.baseline):
            raise click.UsageError("--update-baseline needs --baseline FILE")
        return replace(
            settings,
            select=_names(select) or settings.select,
            ignore=_names(ignore) + tuple(n for n in settings.ignore if n not in _names(select)),
            protocol=protocol + settings.protocol,
            baseline=baseline or settings.baseline,
        )

    source, named, _ = open_inputs(paths, rev, stdin_filename)
    earlier = None if new_from is None else open_revision(named[0], new_from)
    run = LintRun.of(source, named, with_flags, open_cache(no_cache), are_named=bool(paths))
    written = {}
    if fix:
        fixed = run.fix(unsafe=unsafe_fixes)
        shrinks = fixed.files and not (diff or update_baseline or STDIN in paths)
        known = run.known_findings() if shrinks else {}  # while the files are still as they were
        _apply(fixed, diff)
        run = replace(run, source=fixed.source)
        written = run.shrink_baselines(known)
    for path, count in (run.update_baselines() if update_baseline else written).items():
        notice(f"Wrote {plural(count, 'finding')} to {path}.")
    report = run.report(earlier)
    if not (fix and STDIN in paths):  # there the fixed text is the result
        _print_report(run, report, output, new_from)
    failing = ("error", "warning") if strict else ("error",)
    if any(each.severity in failing for each in report.findings):
        raise SystemExit(1)


def _names(options: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for option in options for name in option.replace(",", " ").split())


def _apply(fixed: "Fixed", only_show: bool) -> None:
    """Write the fixed files, or with `only_show` print their changes and end the command."""
    for line in fixed.changes + fixed.left_out:
        notice(line)
    for file in fixed.files:
        if only_show:
            print_diff(file.name, file.old, file.new)
        elif file.path not in fixed.piped:
            write_file(file.path, fixed.source.read(file.path))
    verb = "Would make" if only_show else "Made"
    notice(f"{verb} {plural(len(fixed.changes), 'change')} in {plural(len(fixed.files), 'file')}.")
    if only_show:
        raise SystemExit(1 if fixed.files else 0)
    for path in fixed.piped:
        click.echo(fixed.source.read(path), nl=False)


def _print_report(run: "LintRun", report: "Report", output: str, new_from: str | None) -> None:
    from acts_tool.cli.diagnostics import annotation, print_diagnostics, sarif

    if output == "json":
        summary: Json = {"files": report.files, "tests": report.tests, **_counts(report.findings)}
        hidden = {"baselined": report.baselined, "old": report.old}
        summary |= {key: _counts(findings) for key, findings in hidden.items() if findings}
        findings = [each.as_json() for each in report.findings]
        print_json({"format": 1, "findings": findings, "summary": summary})
    elif output == "sarif":
        print_json(sarif(report.findings))
    elif output == "github":
        click.echo("".join(annotation(each) + "\n" for each in report.findings), nl=False)
    else:
        print_diagnostics(report.findings)
    if output in ("text", "github"):
        click.echo(_last_line(run, report, new_from), err=output == "github")


def _counts(findings: "list[LocatedDiagnostic]") -> dict[str, int]:
    counts = Counter(each.severity for each in findings)
    return {"errors": counts["error"], "warnings": counts["warning"]}


def _in_words(findings: "list[LocatedDiagnostic]") -> str:
    """Return "2 errors, 1 warning", or nothing if there are neither."""
    counts = _counts(findings)
    if not any(counts.values()):
        return ""
    return f"{plural(counts['errors'], 'error')}, {plural(counts['warnings'], 'warning')}"


def _last_line(run: "LintRun", report: "Report", new_from: str | None) -> str:
    baselined, old = _in_words(report.baselined), _in_words(report.old)
    verdict = _in_words(report.findings) or (
        "No new findings" if baselined or old else "No findings"
    )
    scope = f"{plural(report.tests, 'test')} ({plural(report.files, 'file')})"
    sentences = [styled(f"{verdict} in {scope}.", bold=True)]
    if baselined:
        sentences.append(f"The baseline hides {baselined}.")
    if old:
        sentences.append(styled(f"Already in {new_from}: {old}."))
    fixes, is_exact, guesses = run.count_fixes(report)
    if fixes:
        sentences.append(f"`--fix` fixes {'' if is_exact else 'up to '}{fixes}.")
    if guesses:
        sentences.append(f"`--fix --unsafe-fixes` has a guess for {guesses}.")
    return " ".join(sentences)
