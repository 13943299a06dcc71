"""`acts-tool lint`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli.console import format_option, notice, print_diff, print_json, styled
from acts_tool.cli.inputs import (
    STDIN,
    Inputs,
    open_inputs,
    rev_option,
    skip_garbage_collection,
    stdin_name_option,
)
from acts_tool.core.source.disk import Disk, write_file
from acts_tool.core.wording import plural

if TYPE_CHECKING:
    from acts_tool.analysis.lint import LocatedDiagnostic, Options
    from acts_tool.analysis.lint.baseline import Baseline
    from acts_tool.language.load import Selection

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("lint")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@rev_option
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
@stdin_name_option
def command(
    paths: tuple[str, ...],
    rev: str | None,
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
    stdin_filename: str | None,
) -> None:
    """Find tests that cannot load, pass, fail or run.

    PATH is a folder, a file, a manifest, or - for standard input. With none, the `corpus` of the
    settings is checked, else the current folder. `acts-tool explain` lists the rules.
    """
    skip_garbage_collection()
    from acts_tool.analysis.lint import Options, lint
    from acts_tool.analysis.lint import baseline as baselines
    from acts_tool.language.load import load

    if (unsafe_fixes or diff) and not fix:
        raise click.UsageError("--diff and --unsafe-fixes go with --fix")
    if fix and rev:
        raise click.UsageError("a revision cannot be changed; leave out --rev or --fix")
    inputs = open_inputs(paths, rev, stdin_filename)
    settings = replace(
        inputs.settings,
        select=_names(select) or inputs.settings.select,
        ignore=_names(ignore) + tuple(n for n in inputs.settings.ignore if n not in _names(select)),
        protocol=protocol + inputs.settings.protocol,
    )
    options, baseline = Options.from_settings(settings), baseline or settings.baseline
    if update_baseline and not baseline:
        raise click.UsageError("--update-baseline needs --baseline FILE")
    known = baselines.Baseline.read(baseline) if baseline and not update_baseline else None
    if fix:
        inputs = _fix(inputs, options, known, unsafe_fixes, diff, STDIN in paths)
    selection = load(inputs.source, inputs.paths, recover=True)
    diagnostics = lint(selection, replace(options, frees_scenarios=True))
    if baseline and update_baseline:
        count = baselines.update_baseline(baseline, diagnostics, selection, options.reports)
        notice(f"Wrote {plural(count, 'finding')} to {baseline}.")
        known = baselines.Baseline.read(baseline)
    if known:
        diagnostics = known.without_known(diagnostics) + known.stale(
            diagnostics, selection, options.reports
        )
    if not (fix and STDIN in paths):  # there the fixed text is the result
        _report(diagnostics, selection, output)
    failing = ("error", "warning") if strict else ("error",)
    click.get_current_context().exit(
        any(diagnostic.severity in failing for diagnostic in diagnostics)
    )


def _names(options: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for option in options for name in option.replace(",", " ").split())


def _fix(
    inputs: Inputs,
    options: "Options",
    known: "Baseline | None",
    unsafe: bool,
    only_show: bool,
    is_piped: bool,
) -> Inputs:
    from acts_tool.analysis.lint.fix import fix

    assert isinstance(inputs.source, Disk)
    result = fix(inputs.source, inputs.paths, options, known, unsafe=unsafe)
    for name in result.mirrored:
        notice(f"{name} is part of a mirror, so it is left alone")
    for change in result.changes:
        notice(change)
    for fixed in result.files:
        if only_show:
            print_diff(fixed.name, fixed.old, fixed.new)
        elif fixed.path not in inputs.source.unsaved:
            write_file(fixed.path, result.source.read(fixed.path))
    verb = "Would make" if only_show else "Made"
    notice(
        f"{verb} {plural(len(result.changes), 'change')} in {plural(len(result.files), 'file')}."
    )
    if only_show:
        click.get_current_context().exit(bool(result.files))
    for path in inputs.source.unsaved if is_piped else ():
        click.echo(result.source.read(path), nl=False)
    return inputs._replace(source=result.source)


def _report(diagnostics: "list[LocatedDiagnostic]", selection: "Selection", output: str) -> None:
    from acts_tool.analysis.lint.formats import annotation, sarif
    from acts_tool.analysis.lint.located import distinct
    from acts_tool.cli.diagnostics import print_diagnostics

    diagnostics = distinct(diagnostics)
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    summary = {
        "files": len(selection.files) or len(selection.behaviors),
        "tests": sum(len(file.tests) for file in selection.files),
        "errors": counts["error"],
        "warnings": counts["warning"],
    }
    if output == "json":
        print_json(
            {"format": 1, "findings": [f.as_json() for f in diagnostics], "summary": summary}
        )
        return
    if output == "sarif":
        print_json(sarif(diagnostics))
        return
    if output == "github":
        click.echo("".join(annotation(diagnostic) + "\n" for diagnostic in diagnostics), nl=False)
    else:
        print_diagnostics(diagnostics)
    files, tests, errors, warnings = (plural(n, noun[:-1]) for noun, n in summary.items())
    verdict = f"{errors}, {warnings}" if counts["error"] + counts["warning"] else "No findings"
    line = styled(f"{verdict} in {tests} ({files}).", bold=True)
    fixes = Counter(diagnostic.fix_safety for diagnostic in diagnostics)
    if fixes["safe"]:
        line += f" `--fix` fixes {fixes['safe']}."
    if fixes["unsafe"]:
        line += f" `--fix --unsafe-fixes` has a guess for {fixes['unsafe']}."
    click.echo(line, err=output == "github")
