"""The pre-commit hooks and the GitHub action, run as their hosts would run them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread
from urllib.parse import parse_qs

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


class StandInApi(BaseHTTPRequestHandler):
    """The three calls of GitHub's API for comments. The token `read` may not write."""

    def answer(self):
        comments, (path, _, query) = self.server.comments, self.path.partition("?")
        sent = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        status, reply = 200, {}
        if self.command == "GET" and path == "/repos/o/r/issues/7/comments":
            size, page = (int(parse_qs(query)[key][0]) for key in ("per_page", "page"))
            reply = comments[size * (page - 1) : size * page]
        elif self.headers["authorization"] != "Bearer write":
            status = 403
        elif self.command == "POST" and path == "/repos/o/r/issues/7/comments":
            comments.append({"id": len(comments), "user": {"type": "Bot"}, **sent})
        else:
            comments[int(path.removeprefix("/repos/o/r/issues/comments/"))].update(sent)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer


class GitHub:
    """A repository `o/r` on disk with one pull request, and a runner for the action's steps."""

    def __init__(self, root, git, folder, api):
        self.action, self.folder, self.api = root / "tools/action", folder, api
        self.repo, self.git = folder / "o/r", partial(git, folder / "o/r")
        self.repo.mkdir(parents=True)
        self.git("init")
        self.commit({"README.md": "Hello"})

    def commit(self, files):
        for name, text in files.items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "-m", "Change")

    def pull_request(self, files, start="main"):
        """Its commits are on no branch, as those of a fork."""
        self.git("switch", "--detach", start)
        self.commit(files)
        self.git("update-ref", "refs/pull/7/head", "HEAD")
        self.git("switch", "--detach", "main")
        self.git("merge", "--no-ff", "--no-edit", "refs/pull/7/head")
        self.git("update-ref", "refs/pull/7/merge", "HEAD")
        self.git("switch", "main")

    def run(self, sha="refs/pull/7/merge", installs=False, **inputs):
        """Run the action's steps, and return the last one's result and the job's summary."""
        temp, workspace = Path(mkdtemp(dir=self.folder)), self.folder / "workspace"
        workspace.mkdir(exist_ok=True)
        refs = {"base": "main", "head": "refs/pull/7/head"}
        pull = {side: {"sha": self.git("rev-parse", ref)} for side, ref in refs.items()}
        (temp / "event").write_text(json.dumps({"pull_request": pull | {"number": 7}}))
        (temp / "summary").touch()
        environment = os.environ | {
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_API_URL": f"http://127.0.0.1:{self.api.server_port}",
            "GITHUB_EVENT_PATH": str(temp / "event"),
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_SERVER_URL": self.folder.as_uri(),
            "GITHUB_SHA": self.git("rev-parse", sha),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_WORKSPACE": str(workspace),
            "RUNNER_TEMP": str(temp),
            "no_proxy": "127.0.0.1," + os.environ.get("no_proxy", ""),
        }
        action = YAML(typ="safe").load(self.action / "action.yml")
        values = {name: each["default"] for name, each in action["inputs"].items()}
        values |= {"token": "write"} | {k.replace("_", "-"): v for k, v in inputs.items()}
        if not installs:
            (temp / "acts-tool").symlink_to(sys.prefix)
        for step in action["runs"]["steps"][0 if installs else 1 :]:
            own = {
                name: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", text)[1]]
                for name, text in step.get("env", {}).items()
            }
            command = ["bash", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(
                command, cwd=workspace, env=environment | own, capture_output=True, text=True
            )
            assert "Traceback" not in done.stderr, done.stderr
        return done, (temp / "summary").read_text()


@pytest.fixture
def github(root, git, tmp_path):
    with HTTPServer(("127.0.0.1", 0), StandInApi) as api:
        api.comments = []
        Thread(target=api.serve_forever, args=[0.01], daemon=True).start()
        yield GitHub(root, git, tmp_path, api)
        api.shutdown()


def obeyed(log):
    """Return the workflow commands of a log that the runner would carry out."""
    heard = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", log)
    return [line for line in heard.splitlines() if "::" in line or "##[" in line]


FILE = "tests/acts/a.acts.yaml"
WEAK = TEST.replace("{error_type: TaskNotFoundError}", "{}")


def test_the_action_gates_annotates_and_keeps_one_comment(github, git):
    github.commit({FILE: TEST})
    copied = {"user": {"type": "User"}, "body": "<!-- acts-tool . -->\nMine"}
    github.api.comments += [copied | {"id": number} for number in range(120)]
    github.pull_request({FILE: WEAK})
    git(github.folder, "clone", "--depth=1", github.repo.as_uri(), "workspace")
    done, summary = github.run()
    [annotation, verdict] = obeyed(done.stdout)  # and not the old finding, uncited-must
    assert annotation.startswith(f"::warning file={FILE},line=14,")
    assert (done.returncode, verdict) == (1, "::error::ACTS review: a change needs a decision")
    merge = github.git("rev-parse", "refs/pull/7/merge")
    assert f"- **MUST** [`CORE-GET-001`]({github.repo.as_uri()}/blob/{merge}/{FILE}#L" in summary
    assert github.api.comments[120]["body"].endswith(summary)

    github.pull_request({FILE: TEST.replace("name: An", "name:   One")})
    done, summary = github.run()
    assert (done.returncode, obeyed(done.stdout)) == (0, [])
    assert [each["body"].endswith(summary) for each in github.api.comments[119:]] == [False, True]
    assert "not formatted" in github.run(check_format="true")[0].stdout


def test_the_action_from_a_fork_in_a_subfolder(github):
    name = "::error::a ##[error]b @octocat"
    github.commit({f"web/{FILE}": TEST, "examples/b.acts.yaml": BROKEN})
    github.pull_request({f"web/{FILE}": WEAK.replace("CORE-GET-001", json.dumps(name))})
    done, summary = github.run(token="read", working_directory="web", fail_on="renamed")
    *annotations, notice, _ = obeyed(done.stdout)
    assert all(line.startswith(f"::warning file=web/{FILE},") for line in annotations)
    assert (done.returncode, github.api.comments) == (1, [])
    assert "No comment was written (status 403)" in notice
    assert f"`{name}`" in summary


@pytest.mark.slow
@pytest.mark.parametrize("sha", ["refs/pull/7/merge", "main"])
def test_the_action_judges_the_merge_of_a_branch_older_than_the_corpus(github, sha):
    github.commit({FILE: TEST})
    github.pull_request({"README.md": "Bye"}, start="main~")
    done, summary = github.run(sha, path="tests/acts")
    assert (done.returncode, github.api.comments) == (0, [])
    assert "No test changed (1 compared)" in summary
    github.pull_request({"tests/acts/b.acts.yaml": WEAK}, start="main~")
    done, summary = github.run(sha, path="tests/acts")
    assert done.returncode == 1
    assert "another test has the same id" in summary


@pytest.mark.slow
def test_the_action_passes_a_first_corpus_and_fails_without_one(github):
    github.pull_request({FILE: TEST})
    assert github.run()[0].returncode == 0
    done, summary = github.run(path="nowhere")
    assert done.returncode == 1
    assert "comparison failed" in summary


@pytest.mark.slow
def test_the_action_installs_the_tool(github, root, tmp_path):
    copy = tmp_path / "copy"  # a build leaves files beside its source
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".*", "build", "site", "tests"))
    github.action = copy / "tools/action"
    github.pull_request({FILE: TEST})
    done, summary = github.run(installs=True)
    assert done.returncode == 0, done.stderr
    assert "1 added" in summary


def test_actionlint_accepts_the_workflows_and_their_use_of_the_action(root):
    if not (actionlint := shutil.which("actionlint")):
        pytest.skip("needs actionlint")
    workflows = list((root / ".github/workflows").iterdir())
    done = subprocess.run([actionlint, *workflows], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
