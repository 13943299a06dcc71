"""`acts-tool prove`, and its report for a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import wrap

import click

from acts_tool.cli import options
from acts_tool.cli.console import notice, print_json, progress, styled
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json
from acts_tool.core.wording import first_few, listed, one_line, plural
from acts_tool.language.provenance import identify
from acts_tool.protocol.requirements import section_named

_MOST_NAMED = 3


@click.command("prove")
@click.argument("path", required=False)
@options.run_filters
@options.allow_env
@click.option(
    "--section", metavar="N", help="The section of A2A that a test is about, if it cites none."
)
@options.repeatable(
    "--fault",
    "faults",
    metavar="NAME",
    help="Try only this seeded fault. An unknown name lists the faults.",
)
@options.repeatable("--variant", "variants", metavar="NAME", help="Try only this lawful variant.")
@options.flag(
    "--subjects-only",
    help="Try each test only on the faults of its subject, and on no variant. Much quicker.",
)
@options.flag(
    "--strict",
    help="Also exit with 1 if any test misses its subject, or a MUST test fails a variant.",
)
@options.formats(
    "text", "json", help="`acts-tool catalogue --proof FILE` turns the JSON into a page."
)
@options.verbose(help="List by test and by fault, and cut nothing.")
def command(
    path: str | None,
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    levels: tuple[str, ...],
    environment: dict[str, str | None],
    section: str | None,
    faults: tuple[str, ...],
    variants: tuple[str, ...],
    subjects_only: bool,
    strict: bool,
    output: str,
    verbose: bool,
) -> None:
    """Show which faults tests catch, and whether they are fair.

    Runs the tests against the reference agent, then against it with one seeded fault or one lawful
    variant at a time. A test catches a fault if it passes on the first and fails on the second.
    Its subject is the requirements in its `req:` tags, or else the section in its `spec_ref`. PATH
    is a corpus or one of its files; by default, the corpus in the package. Needs acts-tool[run].

    The exit code is 1 if a fault goes uncaught; with --id, if a test catches no fault of its
    subject, or none at all.
    """
    from acts_tool.language.filters import Filter
    from acts_tool.live.agent import FAULTS, VARIANTS
    from acts_tool.live.agent.server import find_fault, find_variant
    from acts_tool.live.prove.proof import proof_report, prove, subject_of
    from acts_tool.live.run.plan import plan_for
    from acts_tool.live.run.target import RunOptions

    number = section and section_named(section).number
    named = dict.fromkeys([*map(find_fault, faults), *map(find_variant, variants)])
    if subjects_only and variants:
        raise click.UsageError("--subjects-only tries no variant; leave out one of the two")
    agents = list(named) or [*FAULTS.values(), *(() if subjects_only else VARIANTS.values())]
    plan = plan_for(path, Filter(ids, tags, levels))
    if section and all(map(subject_of, plan.tests)):
        notice("--section has no effect: each test names its own subject.")
    run_options = RunOptions(environment)
    proofs = prove(
        [plan], agents, run_options, progress, fallback_section=number, subjects_only=subjects_only
    )
    if not any(proof.passes for proof in proofs):
        why = f"{proofs[0].test.id}, {proofs[0].why_not_counted}"
        raise ToolError(one_line(f"no test passes on the sound agent ({why})"))
    proof = proof_report(proofs, agents, identify(plan.selection).digest)
    if output == "json":
        print_json(proof)
    else:
        by_test, by_fault = bool(ids) or verbose, not ids or verbose
        tried_all = not (named or subjects_only)
        for title, colour, lines in _groups(proof, by_test, by_fault, verbose, tried_all):
            if text := "".join(f"{styled(line)}\n" for line in lines):
                click.echo(f"{styled(one_line(title), fg=colour, bold=True)}\n{text}")
        click.echo("\n".join(_scores(proof, by_origin=by_fault)))
        if subjects_only:
            click.echo("Each test was tried only on the faults of its subject.")
    gates = ["unproven", "idle_tests", "not_counted"] if ids else ["uncaught"]
    gates += ["unproven", "unfair"] if strict else []
    if any(proof[key] for key in gates):
        raise SystemExit(1)


def _groups(
    proof: Json, by_test: bool, by_fault: bool, verbose: bool, tried_all: bool
) -> Iterator[tuple[str, str | None, Iterable[str]]]:
    """Yield the title, colour and lines of each part. `tried_all` says that every fault ran."""

    def row(fault: Json, text: str) -> str:
        return f"  {fault['section']:7}{fault['name']:38} {text}"

    def some(names: list[str]) -> str:
        return one_line(listed(names if verbose else first_few(names, _MOST_NAMED)))

    def catchers(fault: Json) -> str:
        own = fault["caught_on_subject_by"]
        others = [name for name in fault["caught_by"] if name not in own]
        if not others or (own and not verbose):
            return some(own)
        return f"{some(own)}{'; ' if own else ''}incidentally {some(others)}"

    faults = {fault["name"]: fault for fault in proof["faults"]}
    subjects = {subject["id"]: subject for subject in proof["subjects"]}
    if by_fault:
        yield "Caught", "green", [row(f, catchers(f)) for f in faults.values() if f["caught_by"]]
        uncaught = (faults[name] for name in proof["uncaught"])
        yield "Not caught", "red", [row(fault, fault["summary"]) for fault in uncaught]
    for name, subject in subjects.items() if by_test and faults else ():
        yield f"{name}, {_about(subject)}", None, _subject_lines(subject, faults)
    of_tried = "" if tried_all else ", of those tried"
    unproven = (subjects[name] for name in proof["unproven"])
    lines = [f"  {one_line(s['id'])}, {_about(s)}, misses {some(s['misses'])}" for s in unproven]
    yield f"Tests that catch no fault of their subject{of_tried}", "red", lines
    if tried_all or by_test:
        idle = _wrapped(" ".join(proof["idle_tests"]))
        yield f"Tests that catch nothing{of_tried}", "yellow", idle
    yield "MUST tests that fail a lawful agent", "red", _variant_lines(proof, "fails", verbose)
    optional = _variant_lines(proof, "fails_optional", verbose)
    yield "SHOULD and MAY tests that fail a lawful agent, as such tests can", "yellow", optional
    lines = [f"  {one_line(t['id'])}  {one_line(t['reason'])}" for t in proof["not_counted"]]
    yield "Tests that do not pass on the sound agent, and so do not count", "yellow", lines


def _wrapped(text: str, label: str = "") -> list[str]:
    text, first, later = one_line(text), f"  {label}", " " * (2 + len(label))
    return wrap(text, 100, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)


def _about(subject: Json) -> str:
    if subject["requirements"]:
        return f"on {listed(subject['requirements'])}"
    return f"on section {subject['section']}" if subject["section"] else "with no subject"


def _subject_lines(subject: Json, faults: dict[str, Json]) -> Iterator[str]:
    if not (subject["requirements"] or subject["section"]):
        yield "  Give it one with a `req:` tag, a `spec_ref` or --section."
    elif not (subject["catches"] or subject["misses"]):
        yield "  No fault that was tried is of its subject."
    for verb in ("catches", "misses"):
        yield from (f"  {verb:12}{name:38} {faults[name]['summary']}" for name in subject[verb])
    yield from _wrapped(", ".join(subject["incidental"]), "incidental  ")


def _variant_lines(proof: Json, key: str, verbose: bool) -> Iterator[str]:
    for variant in proof["variants"]:
        if failing := variant[key]:
            yield f"  {variant['name']} ({variant['section']}): {variant['summary']}"
            shown = failing if verbose else failing[:_MOST_NAMED]
            yield from (f"    {one_line(f'{n}: ' + variant['reasons'][n])}" for n in shown)
            yield from _wrapped(" ".join(failing[len(shown) :]), "  also ")


def _scores(proof: Json, *, by_origin: bool) -> Iterator[str]:
    def score(faults: list[Json]) -> str:
        return f"{sum(bool(fault['caught_by']) for fault in faults)} of {len(faults)}"

    faults, subjects = proof["faults"], proof["subjects"]
    if by_origin and (reported := [fault for fault in faults if fault["report"]]):
        own = [fault for fault in faults if not fault["report"]]
        yield f"Faults from public reports: {score(reported)} caught. Our own: {score(own)}."
    if judged := [subject for subject in subjects if subject["catches"] or subject["misses"]]:
        proven = len(judged) - len(proof["unproven"])
        rest = len(subjects) - len(judged)
        unjudged = f"; {rest} more with no subject, or no fault in it" if rest else ""
        yield f"Tests that catch a fault of their subject: {proven} of {len(judged)}{unjudged}."
    if proof["variants"]:
        [first, *rest] = proof["variants"]
        which = f"any of {len(rest) + 1} lawful variants" if rest else first["name"]
        yield f"MUST tests that fail on {which}: {len(proof['unfair'])}."
    if faults:
        caught = f"{len(faults) - len(proof['uncaught'])} of {plural(len(faults), 'fault')}"
        yield f"{caught} caught by {plural(proof['tests'], 'test')}."
