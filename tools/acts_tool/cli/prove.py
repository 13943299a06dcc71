"""`acts-tool prove`."""

import click

from acts_tool.cli.connection import progress
from acts_tool.cli.console import format_option, notice, print_json
from acts_tool.cli.proofs import print_proof
from acts_tool.cli.run import filter_options, provided_from
from acts_tool.core.errors import ToolError
from acts_tool.core.wording import one_line


@click.command("prove")
@click.argument("path", required=False)
@filter_options
@click.option(
    "--section", metavar="N", help="The section of A2A that a test is about, if it cites none."
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="NAME",
    help="Try only this seeded fault. An unknown name lists the faults.",
)
@click.option(
    "--variant", "variants", multiple=True, metavar="NAME", help="Try only this lawful variant."
)
@click.option(
    "--subjects-only",
    is_flag=True,
    help="Try each test only on the faults of its subject, and on no variant. Much quicker.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="Also exit with 1 if any test misses its subject, or a MUST test fails a variant.",
)
@format_option(
    "text", "json", help="`acts-tool catalogue --proof FILE` turns the JSON into a page."
)
@click.option("-v", "--verbose", is_flag=True, help="List by test and by fault, and cut nothing.")
def command(
    path: str | None,
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    levels: tuple[str, ...],
    variables: tuple[str, ...],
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
    from acts_tool.language.provenance import identify
    from acts_tool.live.agent import FAULTS, VARIANTS, find_fault, find_variant
    from acts_tool.live.prove.document import document, has_failed
    from acts_tool.live.prove.proof import prove
    from acts_tool.live.prove.subjects import subject_of
    from acts_tool.live.run.plan import plan_for
    from acts_tool.protocol.requirements import section_named

    number = section and section_named(section).number
    named = dict.fromkeys([*map(find_fault, faults), *map(find_variant, variants)])
    if subjects_only and variants:
        raise click.UsageError("--subjects-only tries no variant; leave out one of the two")
    agents = list(named) or [*FAULTS.values(), *(() if subjects_only else VARIANTS.values())]
    plan = plan_for(path, Filter(ids, tags, levels))
    if section and all(map(subject_of, plan.tests)):
        notice("--section has no effect: each test names its own subject.")
    provided = provided_from(variables)
    proofs = prove(
        [plan], agents, provided, progress, fallback_section=number, subjects_only=subjects_only
    )
    if not any(proof.passes for proof in proofs):
        why = f"{proofs[0].test.id}, {proofs[0].why_not_counted}"
        raise ToolError(one_line(f"no test passes on the sound agent ({why})"))
    proof = document(proofs, agents, identify(plan.selection).digest)
    if output == "json":
        print_json(proof)
    else:
        print_proof(
            proof,
            by_test=bool(ids) or verbose,
            by_fault=not ids or verbose,
            verbose=verbose,
            tried_all=not (named or subjects_only),
        )
        if subjects_only:
            click.echo("Each test was tried only on the faults of its subject.")
    if has_failed(proof, by_test=bool(ids), strict=strict):
        raise click.exceptions.Exit(1)
