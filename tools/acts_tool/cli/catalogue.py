"""`acts-tool catalogue`."""

from pathlib import Path
from shlex import quote

import click

from acts_tool.cli import options
from acts_tool.cli.console import echo, notice
from acts_tool.cli.inputs import open_cache, open_corpus
from acts_tool.core.source.disk import absolute
from acts_tool.core.wording import plural


@click.command("catalogue")
@click.argument("path", required=False)
@options.rev
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=options.PATH,
    help="Where to put the site: a new or empty folder, or an earlier catalogue.",
)
@click.option(
    "--proof",
    metavar="FILE",
    type=options.PATH,
    help="Add a page for this output of `acts-tool prove --format json`.",
)
@options.repeatable(
    "--report",
    "reports",
    metavar="FILE",
    help="An ACTS report of this corpus, from any runner. Repeat it to show runs side by side.",
)
@options.no_cache
def command(
    path: str | None,
    rev: str | None,
    out: Path,
    proof: Path | None,
    reports: tuple[str, ...],
    no_cache: bool,
) -> None:
    """Build a static site that explains each test in plain English.

    It has filters, search, each request as it goes on the wire, coverage of the specification,
    and catalogue.json. PATH is the corpus: by default that of the settings, else the one here.
    """
    from acts_tool.publish.catalogue.build import build_site, earlier_files
    from acts_tool.publish.catalogue.facts import Catalogue
    from acts_tool.publish.catalogue.lookup import Corpus
    from acts_tool.publish.catalogue.results import read_proof
    from acts_tool.publish.runs import read_runs

    earlier_files(out)
    corpus = Corpus(*open_corpus(path, rev), open_cache(no_cache), hides_location=True)
    proven = read_proof(proof) if proof else None
    runs = [run for file in dict.fromkeys(map(absolute, reports)) for run in read_runs(file)]
    catalogue = Catalogue(corpus, proven, runs)
    build_site(catalogue, out)
    for file in catalogue.files:
        if file.failure:
            notice(f"{file.name} is broken, and its tests cannot be shown: {file.failure}")
    if catalogue.proof and not catalogue.proof["is_of_this_corpus"]:
        notice(f"{proof} is the proof of another corpus or revision; its page says so.")
    others = (run["file"] for run in catalogue.runs if run["is_of_this_corpus"] is False)
    for name in dict.fromkeys(others):
        notice(f"{name} is a run of another corpus or revision; its column says so.")
    broken = sum(test.broken for test in catalogue.tests)
    tests = plural(len(catalogue.tests), "test") + (f" ({broken} broken)" if broken else "")
    suites = plural(len(catalogue.suites), "suite")
    results = f", with {plural(len(runs), 'run')}," if runs else ""
    echo(f"Wrote {tests} in {suites}{results} to {out}.")
    notice(f"To read it: python -m http.server --bind 127.0.0.1 --directory {quote(str(out))}")
