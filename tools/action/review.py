"""The GitHub action's one job: run `acts-tool` on a pull request, and publish what it says.

It compares the base with the merge, since that is what would land. It fetches both into a
repository of its own, so it needs no checkout and changes none.
"""

import json
import secrets
import subprocess
import sys
import tempfile
from base64 import b64encode
from itertools import count
from os import environ
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def run(folder: Path, *command: str, **variables: str) -> subprocess.CompletedProcess[str]:
    """Run a command in a folder, with more environment variables, and capture its output."""
    env = environ | variables
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def log(text: str) -> None:
    """Print text that may come from the pull request, so that the runner obeys none of it."""
    if text.strip():
        token = secrets.token_hex()
        print(f"::stop-commands::{token}\n{text.strip()}\n::{token}::")


def check_out(folder: Path, pull: Any, repo_url: str) -> tuple[str, str, str]:
    """Check out the merge. Return its base, itself, and the nearest commit that GitHub can show."""
    credentials = b64encode(f"x-access-token:{environ['INPUT_TOKEN']}".encode()).decode()
    settings = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"http.{environ['GITHUB_SERVER_URL']}/.extraheader",
        "GIT_CONFIG_VALUE_0": f"Authorization: Basic {credentials}",
        "GIT_TERMINAL_PROMPT": "0",
    }

    def git(*arguments: str) -> str:
        done = run(folder, "git", "-c", "user.name=-", "-c", "user.email=-", *arguments, **settings)
        done.check_returncode()
        return done.stdout.strip()

    # A checkout's origin may be a nearer mirror.
    origin = run(Path.cwd(), "git", "remote", "get-url", "origin").stdout.strip()

    def fetch(*arguments: str) -> None:
        if not origin or run(folder, "git", "fetch", origin, *arguments, **settings).returncode:
            git("fetch", repo_url, *arguments)

    base, head, merge = pull["base"]["sha"], pull["head"]["sha"], environ["GITHUB_SHA"]
    git("init")
    fetch("--depth=2", merge)
    parents = git("log", "-1", "--format=%P", merge).split()
    if parents[1:] == [head]:
        git("checkout", merge)
        return parents[0], merge, merge
    fetch("--depth=2147483647", base, head)  # git's number for all of the history
    git("checkout", base)
    git("merge", "--no-edit", head)
    return base, git("rev-parse", "HEAD"), head


def api(method: str, path: str, body: str | None = None) -> Any:
    """Call GitHub's REST API for this repository."""
    url = f"{environ['GITHUB_API_URL']}/repos/{environ['GITHUB_REPOSITORY']}/{path}"
    data = None if body is None else json.dumps({"body": body}).encode()
    request = Request(url, data, {"Content-Type": "application/json"}, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {environ['INPUT_TOKEN']}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def keep_comment(number: int, text: str, *, may_create: bool) -> None:
    """Update the action's comment on this corpus, or create it."""
    corpus = Path(environ["INPUT_WORKING_DIRECTORY"], environ["INPUT_PATH"]).as_posix()
    marker = f"<!-- acts-tool {corpus.replace('>', '')} -->\n"
    for page in count(1):
        comments = api("GET", f"issues/{number}/comments?per_page=100&page={page}")
        for each in comments:
            # Anyone can copy the marker, but only an app writes as a bot.
            if each["body"].startswith(marker) and each["user"]["type"] == "Bot":
                api("PATCH", f"issues/comments/{each['id']}", marker + text)
                return
        if len(comments) < 100:
            break
    if may_create:
        api("POST", f"issues/{number}/comments", marker + text)


def review(root: Path, pull: Any) -> list[str]:
    """Annotate, summarise and comment. Return the reasons why the job fails."""
    repo_url = f"{environ['GITHUB_SERVER_URL']}/{environ['GITHUB_REPOSITORY']}"
    old, new, shown = check_out(root, pull, repo_url)
    paths = [environ["INPUT_PATH"]] if environ["INPUT_PATH"] else []
    failures = []

    def acts_tool(failure: str, *arguments: str) -> str:
        folder, command = root / environ["INPUT_WORKING_DIRECTORY"], (sys.executable, "-I", "-m")
        done = run(folder, *command, "acts_tool", *arguments, GITHUB_WORKSPACE=str(root))
        log(done.stderr)
        if done.returncode:
            failures.append(failure if done.returncode == 1 else f"{arguments[0]} could not run")
        return done.stdout

    lint = acts_tool("there are new errors", "lint", "--new-from", old, "--format=github", *paths)
    for line in filter(None, lint.split("\n")):
        (print if line.startswith("::") else log)(line)
    options = ["--format=markdown", "--repo=.", f"--repo-url={repo_url}"]
    options += [f"--fail-on={environ['INPUT_FAIL_ON']}", *(f"--path={path}" for path in paths)]
    text = acts_tool("a change needs a decision", "diff", old[:12], new[:12], *options)
    text = text.replace(new, shown) or "### ACTS changes\n\nThe comparison failed: see the log.\n"
    if environ["INPUT_CHECK_FORMAT"] == "true":
        log(acts_tool("a file is not formatted", "fmt", "--check", *paths))
    with Path(environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as summary:
        summary.write(text)
    if environ["INPUT_COMMENT"] == "true":
        is_news = bool(failures) or "\nNo test changed" not in text
        try:
            keep_comment(pull["number"], text, may_create=is_news)
        except OSError as error:
            why = f"status {error.code}" if isinstance(error, HTTPError) else "no answer"
            print(f"::notice::No comment was written ({why}); the job's summary has the review.")
    return failures


def main() -> int:
    """Review the pull request of the current event, and return the exit code."""
    pull = json.loads(Path(environ["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")
    with tempfile.TemporaryDirectory(dir=environ["RUNNER_TEMP"]) as folder:
        try:
            failures = review(Path(folder).resolve(), pull) if pull else ["this is no pull request"]
        except subprocess.CalledProcessError as error:
            log(error.stdout + error.stderr)
            failures = ["git could not fetch or merge the pull request"]
        except FileNotFoundError as error:
            log(str(error))
            failures = ["git or the working-directory is missing"]
    for failure in failures:
        print(f"::error::ACTS review: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
