"""Folders, files and git revisions."""

import json
import shutil

import pytest

TEST = "steps: [{id: get, operation: get_task, expect: {status: %s}}]"


@pytest.fixture
def repo(tmp_path, git, document, monkeypatch):
    """`empty` has no corpus. `topic` weakens a test, and `main` then adds one."""
    folder = tmp_path / "repo"
    (folder / "docs").mkdir(parents=True)
    (folder / "tests/acts").mkdir(parents=True)

    def commit(name, text):
        (folder / name).write_text(text)
        git(folder, "add", ".")
        git(folder, "commit", "-m", name)

    git(folder, "init")
    commit("docs/index.md", "Hello")
    git(folder, "tag", "empty")
    commit("tests/acts/a.acts.yaml", document(TEST % 200))
    git(folder, "switch", "-c", "topic")
    commit("tests/acts/a.acts.yaml", document(TEST % "{lt: 300}"))
    git(folder, "switch", "main")
    commit("tests/acts/a.acts.yaml", document(TEST % 200, TEST % 404))
    git(folder, "switch", "topic")
    return folder


@pytest.fixture
def run(acts, repo, monkeypatch):
    def verdicts(*arguments, at=repo):
        monkeypatch.chdir(at)
        result = acts("diff", *arguments, "--format", "json")
        if result.exit_code:
            assert result.exit_code == 2
            return result.stderr
        return [test["verdict"] for test in json.loads(result.stdout)["tests"]]

    return verdicts


def test_revisions_and_ranges(run):
    assert run("main...HEAD") == run("main...") == ["weaker"]
    assert run("main..HEAD") == run("main", "topic") == run("main") == ["removed", "weaker"]
    assert run("HEAD") == []


def test_the_working_tree_and_named_places(run, repo, document):
    (repo / "tests/acts/a.acts.yaml").write_text(document(TEST % 204))
    for new in ([], ["tests/acts"], ["tests/acts/a.acts.yaml"]):
        assert run("HEAD", *new) == ["stricter"]
    assert run("tests/acts", "HEAD") == ["weaker"]
    (repo / "tests/acts/b.acts.yaml").write_text(document("id: A-B-001\n" + TEST % 200))
    assert run("HEAD", "tests/acts/b.acts.yaml") == ["added"]


def test_from_elsewhere(run, repo, tmp_path):
    for place in ("docs", "tests", "tests/acts"):
        assert run("main...HEAD", at=repo / place) == ["weaker"]
    for path in ("acts", "tests/acts"):
        assert run("main...HEAD", "--path", path, at=repo / "tests") == ["weaker"]
    assert run("main...HEAD", "--repo", repo, at=tmp_path) == ["weaker"]


def test_a_corpus_on_one_side_only(run):
    assert run("empty", "topic") == ["added"]
    assert run("topic", "empty", "--path", "tests/acts") == ["removed"]


def test_a_corpus_that_moved(run, repo, git):
    git(repo, "mv", "tests/acts", "corpus")
    assert run("HEAD") == []


def test_a_branch_beats_a_folder_without_tests(run, repo, git):
    git(repo, "branch", "docs", "HEAD~")
    assert run("docs") == ["weaker"]


def test_a_folder_of_tests_cannot_pose_as_a_revision(run, repo):
    shutil.copytree(repo / "tests/acts", repo / "main")
    assert "both a path and a revision" in run("main", "HEAD")
    assert run("main", "HEAD", "--repo", ".", "--path", "tests/acts") == ["removed", "weaker"]
    assert run("./main", "tests/acts") == []


def test_messages_say_what_to_do(run, repo, tmp_path, git):
    assert "git fetch" in run("nowhere")
    assert "--path" in run("empty", "empty")
    assert "--path" in run("main", "--path", "nowhere")
    assert "no such file" in run("main", "gone.acts.yaml")
    assert "names both sides" in run("main...topic", "main")
    assert "--repo" in run("main", "topic", at=tmp_path)
    git(tmp_path, "clone", "--bare", repo, "bare")
    assert "name NEW" in run("main", "--repo", tmp_path / "bare")


def test_a_shallow_clone(run, repo, tmp_path, git):
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    clone = tmp_path / "shallow"
    assert "--unshallow" in run("HEAD~", at=clone)
    assert "--unshallow" in run("origin/main...HEAD", at=clone)
    assert run("origin/main", at=clone) == ["removed", "weaker"]
