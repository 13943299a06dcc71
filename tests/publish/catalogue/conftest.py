"""Sites that several tests read, and small corpora."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from acts_tool.cli import cli
from tests.publish.reports import report, result

HOSTILE = (
    '</title></pre><script>window.owned=1</script><img src="http://127.0.0.1:1/" onerror="owned=1">'
    '\'\n--8<-- "secret.txt"\n![x](x.png) **bold** {% raw %} $(touch owned) `touch owned` \x1b[31m'
)


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Build a corpus's catalogue, and give its folder."""

    def run(corpus, *options):
        out = tmp_path_factory.mktemp("site")
        arguments = ["catalogue", corpus, "--out", out, *options]
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return out

    return run


@pytest.fixture(scope="session")
def own_site(build, root):
    return build(root / "corpus")


@pytest.fixture(scope="session")
def manual(root, tmp_path_factory):
    """This project's site."""
    tmp_path = tmp_path_factory.mktemp("manual")
    proof = {"format": 1, "corpus_digest": "x", "faults": [], "uncaught": [], "idle_tests": []}
    (tmp_path / "proof.json").write_text(json.dumps(proof))
    command = [sys.executable, "-m", "mkdocs"]
    environment = {**os.environ, "ACTS_TOOL_PROOF": str(tmp_path / "proof.json")}
    site = tmp_path / "site"
    subprocess.run([*command, "build", "-q", "-d", site], cwd=root, env=environment, check=True)
    return site


@pytest.fixture(scope="session")
def write_corpus():
    """Write a file of one suite. Each test's keys are laid over those of a sound test."""

    def write(path, *tests, suite=(), **document):
        sound = {
            "name": "An unknown task is not found",
            "level": "must",
            "steps": [
                {
                    "id": "get",
                    "operation": "get_task",
                    "params": {"id": "none"},
                    "expect_error": {"error_type": "TaskNotFoundError"},
                }
            ],
        }
        tests = [{"id": f"CORE-GET-{n:03}", **sound, **t} for n, t in enumerate(tests or [{}], 1)]
        suites = [{"id": "tasks", "name": "Tasks", "tests": tests, **dict(suite)}]
        versions = {"acts_version": "1.0", "spec_version": "1.0"}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({**versions, **document, "suites": suites}, indent=2))
        return path

    return write


@pytest.fixture(scope="session")
def hostile_text():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile_corpus(tmp_path_factory, write_corpus):
    """Has markup wherever an author can put text."""
    folder, text = tmp_path_factory.mktemp("hostile"), HOSTILE
    step = {
        "id": text,
        "description": text,
        "operation": "get_task",
        "params": {"id": text, text: text},
        "expect": {"body": {text: {"matches": text}}},
        "capture": {text: text},
    }
    texts = dict.fromkeys(("id", "name", "description", "spec_ref", "origin", text), text)
    lists = {key: [text] for key in ("tags", "requires_behaviors")}
    write_corpus(
        folder / "a.acts.json",
        {**texts, **lists, "preconditions": {"description": text}, "steps": [step]},
        {"id": "__config"},
        suite={"id": f"../../{text}", "name": text, "description": text},
        metadata={"title": text, "description": text, "license": text, "authors": [text]},
    )
    notes = {"format": 1, "sections": {"1.4": {"reason": text, "note": text}}}
    (folder / "coverage-notes.yaml").write_text(json.dumps(notes))
    fault = {"name": text, "summary": text, "section": text, "caught_by": [text]}
    proof = {"corpus_digest": text, "faults": [fault], "uncaught": [], "idle_tests": [text]}
    (folder / "proof.json").write_text(json.dumps({"format": 1, **proof}))
    failure = dict.fromkeys(("message", "step_id", "expected", "actual", "assertion_path"), text)
    failed = result("GET", "fail", id=text, failure=failure, configuration=text)
    run = report(failed, transport=text, runner=text, endpoint_mode=text, corpus_commit=text)
    run |= {"generated_at": text, "sdk": dict.fromkeys(("name", "version", "language"), text)}
    (folder / "report.json").write_text(json.dumps(run))
    return folder
