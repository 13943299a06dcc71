"""`acts-tool lint`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli import inputs, options
from acts_tool.cli.console import notice, print_diff
from acts_tool.core.settings import Settings, find_settings
from acts_tool.core.source.disk import write_file
from acts_tool.core.wording import plural

if TYPE_CHECKING:
    from acts_tool.analysis.lint.fix import Fixer


@click.command("lint")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@options.rev
@click.option("--new-from", metavar="REV", help="Report only findings that this revision lacks.")
@options.flag("--strict", help="Exit with 1 on warnings too.")
@options.formats("text", "json", "github", "sarif", help="How to print the findings.")
@options.repeatable("--select", metavar="RULE,...", help="Report only these rules.")
@options.repeatable("--ignore", metavar="RULE,...", help="Do not report these rules.")
@options.flag("--fix", help="Fix what has one right answer, and list each change.")
@options.flag("--unsafe-fixes", help="With --fix: also guess at what was meant.")
@options.flag("--diff", help="With --fix: show the changes, and write nothing.")
@click.option(
    "--baseline", type=options.FILE, help="Do not report the findings that this file lists."
)
@options.flag("--update-baseline", help="Write today's findings to the baseline.")
@options.repeatable("--protocol", type=options.FILE, help="A model from `protocol import`.")
@options.no_cache
@click.option(
    "--stdin-filename",
    metavar="PATH",
    help="The file that standard input (-) stands for, to find its manifest.",
)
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
    inputs.skip_garbage_collection()
    from acts_tool.analysis.lint import projects
    from acts_tool.cli.diagnostics import print_report, summary_sentences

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

    source, named, _ = inputs.open_inputs(paths, rev, stdin_filename)
    earlier = None if new_from is None else inputs.open_revision(named[0], new_from)
    settings = {path: with_flags(find_settings(path if paths else None)) for path in named}
    linted = projects.find_projects(source, settings, inputs.open_cache(no_cache).store)
    known = {}
    if fix:
        fixed = projects.fix_all(linted, unsafe=unsafe_fixes)
        if fixed.files and not (diff or update_baseline or inputs.STDIN in paths):
            known = projects.known_findings(linted)  # while the files are still as they were
        _apply(fixed, diff)
        linted = [replace(project, source=fixed.source) for project in linted]
    if update_baseline or known:
        for path, count in projects.update_baselines(linted, known).items():
            notice(f"Wrote {plural(count, 'finding')} to {path}.")
    report = projects.report_on(linted, earlier)
    if not (fix and inputs.STDIN in paths):  # there the fixed text is the result
        print_report(report, output)
        if output in ("text", "github"):
            sentences = [*summary_sentences(report, new_from), *projects.fix_advice(linted, report)]
            click.echo(" ".join(sentences), err=output == "github")
    failing = ("error", "warning") if strict else ("error",)
    if any(each.severity in failing for each in report.findings):
        raise SystemExit(1)


def _names(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for value in values for name in value.replace(",", " ").split())


def _apply(fixed: "Fixer", only_show: bool) -> None:
    """Write the fixed files, or with `only_show` print their changes and end the command."""
    for line in fixed.changes + fixed.left_out:
        notice(line)
    for path, file in fixed.files.items():
        if only_show:
            print_diff(file.name, file.old, file.new)
        elif path not in fixed.piped:
            write_file(path, fixed.source.read(path))
    verb = "Would make" if only_show else "Made"
    notice(f"{verb} {plural(len(fixed.changes), 'change')} in {plural(len(fixed.files), 'file')}.")
    if only_show:
        raise SystemExit(1 if fixed.files else 0)
    for path in fixed.piped:
        click.echo(fixed.source.read(path), nl=False)
