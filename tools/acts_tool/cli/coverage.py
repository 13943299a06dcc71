"""`acts-tool coverage`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice, print_json, styled
from acts_tool.cli.inputs import open_cache, open_corpus
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.wording import one_line, plural
from acts_tool.language.discover import is_acts_file
from acts_tool.protocol.model import built_in_model, is_within
from acts_tool.protocol.requirements import section_named
from acts_tool.resources import CORPUS

if TYPE_CHECKING:
    from acts_tool.analysis.coverage import Covered, Tally

_LACKING = ("explained", "untested")
_MOST_NAMED = 4
_COLOURS = {"tested": "green", "claimed": "cyan", "explained": "yellow", "untested": "red"}


@click.command("coverage")
@click.argument("path", required=False)
@options.flag("--uncovered", help="Only what an agent can break and has no test.")
@options.repeatable(
    "--section", metavar="N", help="Only this section of A2A, with its subsections."
)
@options.levels(help="Only requirements of this level.")
@options.flag("--all", "lists_all", help="Also list repeats, MAYs, and what binds no server.")
@options.flag("--strict", help="Exit with 1 if a MUST has no test and no reason.")
@options.rev
@options.formats("text", "json", help="How to print. JSON lists as --all does.")
@options.no_cache
def command(
    path: str | None,
    uncovered: bool,
    section: tuple[str, ...],
    levels: tuple[str, ...],
    lists_all: bool,
    strict: bool,
    rev: str | None,
    output: str,
    no_cache: bool,
) -> None:
    """List A2A's requirements, and the tests of each.

    A2A's rules tell which requirements a test checks. Where they cannot, the tag `req:ID` claims
    one. The corpus's coverage-notes.yaml says why some can have no test.

    PATH is a corpus or one of its files; by default the one below the current folder, or else
    the one in the package.
    """
    from acts_tool.analysis.coverage import FORMAT, coverage, read_notes, tallies
    from acts_tool.analysis.lint.health import Health
    from acts_tool.language.load import load, require_corpus

    numbers = [section_named(name).number for name in section]
    is_named = path or rev or find_settings().corpus
    if not is_named and not any(map(is_acts_file, Disk().walk(Path.cwd()))):
        notice("There is no corpus here, so this is the one in the package.")
        path = str(CORPUS)
    source, corpus, lint_options = open_corpus(path, rev)
    selection = load(source, [corpus], open_cache(no_cache))
    require_corpus(selection, source.display(corpus))
    if not selection.tests:
        files = selection.files
        faults = (f": {f.name}: {each.message}" for f in files for each in f.document.diagnostics)
        raise ToolError(f"there is no test to count{next(faults, '')}; run `acts-tool lint`")
    if not all(each.is_complete for each in selection.corpora):
        notice("Some files cannot be read, so tests may be missing; run `acts-tool lint`.")
    audits = Health(selection, lint_options).audits(selection.files)
    sound = [audits[test] for test in selection.tests if test in audits]
    if broken := len(selection.tests) - len(sound):
        notice(f"This leaves out {plural(broken, 'broken test')}; run `acts-tool lint`.")
    chosen = [
        each
        for each in coverage(sound, read_notes(source, selection.root))
        if (not numbers or any(is_within(each.requirement.section, n) for n in numbers))
        and (not levels or each.requirement.level in levels)
    ]
    shown, counts = chosen, tallies(chosen)
    if uncovered:
        shown = [each for each in chosen if each.is_counted and each.status in _LACKING]
    if output == "json":
        rows, summary = [each.as_json() for each in shown], [each._asdict() for each in counts]
        print_json({"format": FORMAT, "requirements": rows, "summary": summary})
    elif lists_all or "may" in levels or not counts:
        _print(shown, counts)
    else:
        _print([each for each in shown if each.is_counted or each.tests or each.checked_by], counts)
    if strict and any(count.untested for count in counts if count.level == "must"):
        raise SystemExit(1)


def _print(covered: "list[Covered]", counts: "list[Tally]") -> None:
    sections = groupby(covered, lambda each: (each.requirement.version, each.requirement.section))
    for (version, number), group in sections:
        model = built_in_model(version)
        draft = f" (draft of A2A {version})" if model.draft else ""
        echo(f"{model.sections.find(number)}{draft}", bold=True)
        for each in group:
            name = f"  {each.requirement.id:42}{each.requirement.keyword:8}"
            click.echo(styled(name, fg=_COLOURS.get(each.status)) + styled(one_line(_state(each))))
    if covered:
        click.echo()
    for count in counts:
        kind = f"implied {count.level.upper()}" if count.implied else count.level.upper()
        click.echo(
            f"{count.tested} of {plural(count.total, kind)} for a server tested; "
            f"{count.claimed} only claimed, {count.explained} explained, {count.untested} untested."
        )
    if not counts:
        click.echo("Nothing here binds a server of A2A 1.0.")


def _state(covered: "Covered") -> str:
    """Return the words that follow a requirement in the listing."""
    requirement = covered.requirement
    if requirement.same_as:
        return f"repeats {requirement.same_as}"
    if names := sorted(covered.checked_by, key=lambda name: name not in covered.tests):
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        return ", ".join(names[:_MOST_NAMED]) + more
    if covered.claimed_by:
        return f"claimed by {', '.join(covered.claimed_by)}"
    if requirement.binds != "server":
        return f"binds {requirement.whom}"
    if covered.note:
        return f"no test, {covered.note.reason}: {covered.note.note}"
    if covered.tests:
        return f"no test: {', '.join(covered.tests)} would pass on an agent that breaks it"
    return f"no test: {requirement.summary}"
