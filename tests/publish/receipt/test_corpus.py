"""Which corpus a report is of."""

import json
from pathlib import Path

import pytest

from acts_tool.language.provenance import corpus_digest
from tests.samples import document, write

TEST = document("operation: get_task\nparams: {id: x}\nexpect: {status: 404}")


def run(acts, *arguments):
    acts("run", *arguments, "--transport", "rest", "--report", "report.json")
    return json.loads(Path("report.json").read_bytes())


def receipt(acts, *options):
    return acts("receipt", "report.json", "--build", "b1", "--format", "json", *options)


@pytest.fixture
def clone(acts, git):
    write("origin/a.acts.yaml", TEST)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Tests"]):
        git("origin", *arguments)
    git(".", "clone", "--config", "core.autocrlf=true", "origin", "clone")
    assert b"\r\n" in Path("clone/a.acts.yaml").read_bytes()
    acts("mirror", "--repo", "origin", "--rev", "main", "--dest", "mirror")


def test_converted_line_endings_keep_the_digest(acts, clone):
    digest = json.loads(Path("mirror/provenance.json").read_bytes())["digest"]
    report = run(acts, "clone")
    assert report["environment"]["corpus_digest"] == digest
    as_on_disk = corpus_digest({"a.acts.yaml": Path("clone/a.acts.yaml").read_bytes()})
    for report["environment"]["corpus_digest"] in (digest, as_on_disk):
        write("report.json", json.dumps(report))
        for corpus in ("clone", "mirror"):
            stated = json.loads(receipt(acts, "--corpus", corpus).stdout)["corpus"]
            assert (stated["digest"], stated["dirty"]) == (digest, False)


def test_an_edit_that_git_overlooks_counts(acts, clone, git):
    git("clone", "update-index", "--skip-worktree", "a.acts.yaml")
    write("clone/a.acts.yaml", TEST.replace("404", "400"))
    assert run(acts, "clone")["environment"]["corpus_dirty"] == "true"
    assert "digest" in receipt(acts, "--corpus", "mirror").stderr


def test_only_the_packaged_corpus_needs_no_option(acts, clone):
    run(acts, "--id", "CORE-SEND-501")
    assert receipt(acts).exit_code == 0
    run(acts, "clone")
    assert "name the one that ran with `--corpus`" in receipt(acts).stderr
