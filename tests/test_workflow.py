"""The pre-commit hooks and the pull-request workflow, run as their hosts would run them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from pre_commit.clientlib import load_manifest
from ruamel.yaml import YAML

TEST = """\
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: tasks
    name: Tasks
    tests:
      - id: CORE-GET-001
        name: An unknown task is not found
        level: must
        steps:
          - id: get
            operation: get_task
            params: {id: nothing}
            expect_error: {error_type: TaskNotFoundError}
"""
BROKEN = TEST.replace("level: must", "level:   may\n        nonsense: 1")


@pytest.fixture
def hooks(root):
    return {hook["id"]: hook for hook in load_manifest(str(root / ".pre-commit-hooks.yaml"))}


def test_hooks_choose_acts_files(hooks):
    wanted = ["a.acts.yaml", "x/a.acts.yml", "a.acts.json", "x/sut-behaviors.yaml"]
    others = ["facts.yaml", "a.acts.yaml.bak", "my-sut-behaviors.yaml", "mkdocs.yml"]
    for hook in hooks.values():
        assert [name for name in wanted + others if re.search(hook["files"], name)] == wanted


def test_hooks_format_and_find_errors(hooks, acts, tmp_path):
    def run(name):
        return acts(*shlex.split(hooks[name]["entry"])[1:], "a.acts.yaml").exit_code

    (tmp_path / "a.acts.yaml").write_text(TEST)
    assert (run("acts-fmt"), run("acts-lint")) == (0, 0)
    (tmp_path / "a.acts.yaml").write_text(BROKEN)
    assert (run("acts-fmt"), run("acts-lint")) == (0, 1)
    assert "level: may" in (tmp_path / "a.acts.yaml").read_text()


def test_the_workflow_annotates_and_summarises(root, git, tmp_path):
    workflow = YAML(typ="safe").load(root / ".github" / "workflows" / "acts-review.yml")
    file = tmp_path / workflow["env"]["CORPUS"] / "a.acts.yaml"
    file.parent.mkdir()
    git(tmp_path, "init")
    for text in (TEST, BROKEN):
        file.write_text(text)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", "Change the test")
    environment = {
        **os.environ,
        **workflow["env"],
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "BASE": git(tmp_path, "rev-parse", "HEAD~"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }
    lint, diff, layout = (
        subprocess.run(
            step["run"], shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        for step in workflow["jobs"]["review"]["steps"]
        if step.get("run", "").startswith("acts-tool")
    )
    assert (lint.returncode, diff.returncode, layout.returncode) == (1, 0, 1)
    assert re.search(r"^::error .*file=corpus/a\.acts\.yaml,line=10\b", lint.stdout, re.MULTILINE)
    assert "CORE-GET-001" in (tmp_path / "summary.md").read_text().replace("\\", "")
