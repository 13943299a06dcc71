"""Whatever git has left out, a comparison is true or is refused with the cause."""

import json
import os
import shutil
from pathlib import Path

import pygit2
import pytest

from tests.samples import document, write

STRICT, WEAK = (
    document(f"operation: get_task\nparams: {{id: x}}\nexpect: {{status: {status}}}")
    for status in ("200", "{lt: 300}")
)
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
FILE = "acts/a.acts.yaml"


@pytest.fixture
def commit(git):
    def run(folder):
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Change")

    return run


@pytest.fixture
def origin(acts, git, commit, tmp_path):
    write(f"origin/{FILE}", STRICT)
    write("origin/docs/index.md", "Hello")
    git("origin", "init")
    commit("origin")
    return tmp_path / "origin"


@pytest.fixture
def diff(acts, monkeypatch, tmp_path):
    def verdicts(at, *arguments):
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path / at)
            result = acts("diff", *arguments, "--format", "json", "--fail-on", "weaker,removed")
        if result.exit_code == 2:
            return result.stderr
        found = [test["verdict"] for test in json.loads(result.stdout)["tests"]]
        assert result.exit_code == ("weaker" in found or "removed" in found)
        return found

    return verdicts


@pytest.fixture
def outer(origin, git, commit):
    git(".", "init", "outer")
    git("outer", "-c", "protocol.file.allow=always", "submodule", "add", origin, "vendor")
    commit("outer")
    return Path("outer")


def test_a_corpus_in_a_submodule(outer, diff, commit):
    assert diff(outer, "HEAD") == []
    write(outer / "vendor" / FILE, WEAK)
    for more in ([], ["vendor/acts"], ["--path", "vendor"], ["--path", "."]):
        assert diff(outer, "HEAD", *more) == ["weaker"]
    commit(outer / "vendor")
    commit(outer)
    assert diff(outer, "HEAD~..HEAD") == ["weaker"]


def test_a_submodule_that_cannot_be_read(outer, diff, git, commit):
    write(outer / "own.acts.yaml", STRICT.replace("501", "502"))
    commit(outer)
    write(outer / "vendor" / FILE, WEAK)
    commit(outer / "vendor")
    commit(outer)
    git(outer, "submodule", "deinit", "vendor")
    for arguments in (["HEAD~"], ["HEAD~..HEAD"], ["HEAD", "--path", "vendor/acts"]):
        assert "git submodule update" in diff(outer, *arguments)
    assert diff(outer, "HEAD") == []  # it is at the same commit


def test_a_submodule_is_not_taken_for_the_own_corpus(outer, diff, commit):
    write(outer / FILE, STRICT)
    commit(outer)
    write(outer / FILE, WEAK)
    assert diff(outer, "HEAD") == ["weaker"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout(origin, diff, git, commit, index):
    write(origin / FILE, WEAK)
    commit(origin)
    git(origin, "sparse-checkout", "set", "--cone", index, "docs")
    assert not (origin / FILE).exists()
    assert (diff(origin, "HEAD"), diff(origin, "HEAD~")) == ([], ["weaker"])


def test_a_partial_clone(origin, diff, git):
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(".", "clone", "--filter=blob:none", "--sparse", origin.as_uri(), "partial")
    assert "partial clone" in diff("partial", "HEAD")


def test_a_linked_folder(origin, diff, commit):
    (origin / "link").symlink_to(".")
    commit(origin)
    write(origin / FILE, WEAK)
    assert diff(origin, "HEAD", "--path", "link/acts") == ["weaker"]


def test_lfs_pointers(acts, origin, diff, commit):
    write(origin / FILE, POINTER)
    commit(origin)
    assert "Git LFS" in diff(origin, "HEAD")
    assert "git lfs pull" in acts("lint", origin).stdout
    assert "Git LFS" in acts("mirror", "--repo", origin, "--rev", "main").stderr


@pytest.fixture(params=["SHA-256", "another user"])
def unopenable(request, origin, git, commit, monkeypatch):
    if request.param == "SHA-256":
        shutil.rmtree(origin / ".git")
        git(origin, "init", "--object-format=sha256")
        commit(origin)
    elif os.getuid() == 0:
        os.chown(origin, 1234, 1234)
    else:  # only root can give a folder away

        def refuse(path):
            raise pygit2.GitError(f"repository path '{path}' is not owned by current user")

        monkeypatch.setattr(pygit2, "Repository", refuse)
    monkeypatch.chdir(origin)
    return request.param


def test_a_repository_that_cannot_be_opened(acts, unopenable):
    for call in ("diff HEAD", "lint --rev HEAD", "list --rev HEAD", "mirror --rev HEAD"):
        result = acts(*call.split())
        assert result.exit_code == 2 and unopenable in result.stderr
    result = acts("catalogue", "--out", "../site")
    assert result.exit_code == 0 and "no commit is recorded" in result.stderr
    assert unopenable in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("r.json", '{"acts_version": "1.0", "sdk": {}, "summary": {}, "suites": []}', "report"),
        ("r.acts.json", '{"acts_version": "1.0", "sdk": {}, "summary": {}}', "report"),
        ("card.yaml", '{"name": "Agent"}', "no ACTS document"),
        ("README.md", "# Hello\n\n* a: b: c", "no ACTS document"),
        ("sut-behaviors.yaml", 'acts_version: "1.0"\nbehaviors: []', "behaviours"),
    ],
)
def test_what_is_no_corpus_is_refused(diff, name, text, cause):
    assert cause in diff(".", write(name, text), write("tests.yaml", STRICT))


def test_no_file_of_a_folder_is_passed_over(acts, origin, diff, commit):
    write(origin / "acts/B.ACTS.YAML", STRICT.replace("501", "502"))
    assert diff(origin, "HEAD") == ["added"]
    (origin / "acts/c.acts.yaml").symlink_to("nowhere")
    commit(origin)
    for call in ("lint origin", "lint origin --rev HEAD", "fmt origin"):
        result = acts(*call.split())
        assert result.exit_code and "symbolic link" in result.output


def test_a_link_to_another_folder_of_tests_is_named(acts, origin, commit):
    write(origin / "more/b.acts.yaml", STRICT)
    (origin / "acts/linked").symlink_to("../more")
    commit(origin)
    for more in ([], ["--rev", "HEAD"]):
        assert "linked is a link to a folder" in acts("lint", origin / "acts", *more).stderr
        assert "link to a folder" not in acts("lint", origin, *more).stderr
