import hashlib
import json
import subprocess

import jsonschema
import pygit2
import pytest

from acts_tool.language.provenance import is_mirrored
from tests.publish.mirror.sources import (
    BESIDE,
    CORPUS,
    NEXT,
    Repository,
    contents,
    manifest,
    record,
    suite,
    write,
)

BROKEN = {"x.yml": CORPUS["x.yml"].replace(b"get_agent_card", b"get_the_moon")}


def test_files_are_the_commits_blobs_whatever_the_working_tree_holds(mirror, upstream, dest):
    write(upstream.path / "acts", {"crlf.acts.yaml": b"edited", "stray.acts.yaml": b""})
    result = mirror("v1")
    assert result.exit_code == 0
    assert "6 files, 5 tests (3 must, 1 should, 1 may)" in result.stdout
    assert set(contents(dest)) == set(CORPUS) | BESIDE
    for entry in record(dest)["files"]:
        name = f"v1:acts/{entry['path']}"
        blob = subprocess.check_output(["git", "-C", upstream.path, "cat-file", "blob", name])
        assert (dest / entry["path"]).read_bytes() == blob == CORPUS[entry["path"]]
        assert entry["blob"] == upstream.git("rev-parse", name)
        assert (entry["size"], entry["sha256"]) == (len(blob), hashlib.sha256(blob).hexdigest())


def test_the_record_follows_its_schema(mirror, upstream, dest, root):
    mirror("v1")
    found, commit = record(dest), upstream.git("rev-parse", "v1^{}")
    jsonschema.validate(found, json.loads((root / "grammar/provenance.schema.json").read_bytes()))
    assert [found[key] for key in ("source", "ref", "commit", "commit_date", "path")] == (
        ["upstream", "v1", commit, "2026-01-02T03:04:05Z", "acts"]
    )
    assert found["license"]["blob"] == upstream.git("rev-parse", "v1:LICENSE")
    assert found["strict_load"]["ok"]
    loaded = sorted(set(CORPUS) - {"sut-behaviors.yaml"})
    sums = "".join(f"{hashlib.sha256(CORPUS[name]).hexdigest()}  {name}\n" for name in loaded)
    assert found["digest"] == "sha256:" + hashlib.sha256(sums.encode()).hexdigest()
    assert f"    upstream @ {commit}\n" in (dest / "PROVENANCE.md").read_text()
    assert is_mirrored(dest / "x.yml")
    assert not is_mirrored(dest / "mine.acts.yaml")


def test_a_sha_or_an_expression_is_no_ref(mirror, upstream, dest):
    commit = upstream.git("rev-parse", "v1^{}")
    upstream.git("update-ref", "refs/pull/7/head", commit)
    for rev in (commit, commit[:8], "main~1", "refs/pull/7/head"):
        assert mirror(rev).exit_code == 0
        assert record(dest)["commit"] == commit
        assert record(dest)["ref"] == (rev if "pull" in rev else None)


def test_bytes_survive_a_commit_and_a_clone_with_autocrlf(mirror, acts, git, tmp_path):
    mirror("v1", "--dest", "sdk/vendor")
    write(tmp_path / "sdk", {".gitattributes": b"* text=auto ident\n", "plain.txt": b"a\n"})
    for step in (["init"], ["add", "-A"], ["commit", "-m", "Vendor"], ["clone", ".", "../clone"]):
        git(tmp_path / "sdk", "-c", "core.autocrlf=true", *step)
    assert (tmp_path / "clone/plain.txt").read_bytes() == b"a\r\n"
    assert contents(tmp_path / "clone/vendor") == contents(tmp_path / "sdk/vendor")
    assert acts("verify", "clone/vendor").exit_code == 0


def test_bytes_depend_on_no_path_setting_or_credential(mirror, acts, upstream, git, tmp_path):
    upstream.commit(BROKEN)
    git(tmp_path, "clone", "--bare", upstream.path, "other.git")
    upstream.git("remote", "add", "origin", "https://ann:secret@127.0.0.1/own/repo.git")
    git(tmp_path / "other.git", "remote", "set-url", "origin", "https://t0k@127.0.0.1/own/repo.git")
    mirror("main", "--dest", "one")
    write(tmp_path, {"acts-tool.toml": b'select = ["bad-include"]\n'})
    write(tmp_path, {"deep/suite.acts.yaml": manifest("two/x.yml")})
    acts("mirror", "--repo", "other.git", "--rev", "main", "--dest", "deep/two")
    assert contents(tmp_path / "one") == contents(tmp_path / "deep/two")
    assert record(tmp_path / "one")["source"] == "https://127.0.0.1/own/repo.git"
    assert "    own/repo @ " in (tmp_path / "one/PROVENANCE.md").read_text()


def test_clones_of_a_folder_are_named_by_it(mirror, acts, upstream, git, tmp_path, dest):
    mirror("main")
    for name, origin in (("a", upstream.path / ".git"), ("b", upstream.path.as_uri())):
        git(tmp_path, "clone", origin, name)
        acts("mirror", "--repo", name, "--rev", "main", "--dest", f"from-{name}")
        assert contents(tmp_path / f"from-{name}") == contents(dest)


def test_the_source_is_the_settings_else_the_records_else_this_repository(
    acts, upstream, tmp_path, monkeypatch
):
    assert "name one with `--repo`" in acts("mirror", "--rev", "v1").stderr
    write(tmp_path, {"a/acts-tool.toml": b'[mirror]\nrepo = "../upstream"\ndest = "../vendor"\n'})
    monkeypatch.chdir(tmp_path / "a")
    assert acts("mirror", "--rev", "v1").exit_code == 0
    monkeypatch.chdir(tmp_path)
    assert "records no path" in acts("mirror", "--rev", "main", "--dest", "vendor").stderr
    monkeypatch.chdir(upstream.path)
    assert acts("mirror", "--rev", "v1").exit_code == 0
    assert contents(upstream.path / "acts-mirror") == contents(tmp_path / "vendor")
    assert "Updated" in acts("mirror", "--rev", "main").stdout


def test_the_corpus_is_found_past_fixtures_and_mirrors(mirror, upstream, dest):
    upstream.commit({"suite.acts.yaml": suite("a", "A-B-001")}, "tests/fixtures")
    mirror("v1", "--dest", upstream.path / "vendor")
    upstream.commit({})
    assert mirror("main").exit_code == 0
    assert record(dest)["path"] == "acts"
    upstream.commit({"suite.acts.yaml": suite("a", "A-B-001")}, "more")
    assert "several corpora: acts, more" in mirror("main", "--dest", "new").stderr
    assert mirror("main").exit_code == 0  # an update keeps its path


def test_the_whole_folder_is_taken_on_request_and_on_updates(mirror, upstream, dest):
    upstream.commit({"sub/.gitattributes": b"* text\n", "PROVENANCE.md": b"Theirs"})
    assert "left out the source's sub/.gitattributes" in mirror("main", "--all").stderr
    mirror("v1")
    assert set(contents(dest)) == {"README.md", *CORPUS, *BESIDE}
    mirror("v1", "--acts-only")
    assert "README.md" not in contents(dest)


def test_lint_errors_are_mirrored_with_a_warning_unless_strict(mirror, upstream, dest):
    upstream.commit(BROKEN)
    assert mirror("main", "--strict").exit_code == 1
    assert not dest.exists()
    result = mirror("main")
    assert result.exit_code == 0
    assert "warning: mirrored as it is, with 1 lint error" in result.stderr
    assert (dest / "x.yml").read_bytes() == BROKEN["x.yml"]
    assert not record(dest)["strict_load"]["ok"]


def test_a_mirror_that_may_lack_an_include_says_so(mirror, upstream, dest):
    upstream.commit({"suite.acts.yaml": manifest("x.yml") + b"variables: {a: [}\n"})
    result = mirror("main")
    assert "x.yml" not in contents(dest)
    assert "may lack files, since `suite.acts.yaml` cannot be read in full" in result.stderr
    assert "may lack" not in mirror("main", "--all").stderr
    assert "x.yml" in contents(dest)
    assert "may lack" not in mirror("v1", "--acts-only").stderr


def test_an_update_follows_upstream_and_keeps_other_files(mirror, dest, tmp_path):
    mirror("v1")
    mine = {"notes/mine.txt": b"Mine", "mine.acts.yaml": suite("mine", "MY-OWN-001")}
    write(dest, mine | {"x.yml": None})
    result = mirror("main")
    assert "removed  größe/日本.acts.yaml" in result.stdout
    assert "added    new/new.acts.yaml" in result.stdout
    assert "kept mine.acts.yaml" in result.stderr
    assert not (dest / "größe").exists()
    mirror("main", "--dest", "fresh")
    assert contents(dest) == contents(tmp_path / "fresh") | mine
    assert "up to date" in mirror("main").stdout


def test_an_update_says_what_it_means_for_the_tests(mirror, upstream):
    mirror("main")
    upstream.commit({"x.yml": suite("included", "CARD-INC-001", level="may")})
    assert "1 weaker" in mirror("main").stdout


@pytest.mark.parametrize(
    "name",
    ["x.yml", "größe/日本.acts.yaml", "new/new.acts.yaml", "new", *sorted(BESIDE)],
)
def test_local_work_is_overwritten_only_by_force(mirror, acts, dest, name):
    mirror("v1")
    write(dest, {name: b"Mine"})
    before = contents(dest)
    result = mirror("main")
    assert result.exit_code == 2
    assert name in result.stderr
    assert "--force" in result.stderr
    assert contents(dest) == before
    assert mirror("main", "--force").exit_code == 0
    assert b"Mine" not in contents(dest).values()
    assert (dest / "new/new.acts.yaml").read_bytes() == NEXT["new/new.acts.yaml"]


def test_a_copy_made_by_hand_is_adopted_where_it_is_equal(mirror, dest):
    write(dest, CORPUS)
    assert mirror("v1").exit_code == 0


def test_nothing_is_written_through_a_link(mirror, dest, tmp_path):
    mirror("v1")
    (dest / "größe").rename(tmp_path / "elsewhere")
    for name in ("größe", "new"):
        (dest / name).symlink_to(tmp_path / "elsewhere")
    assert mirror("main").exit_code == 2
    assert mirror("main", "--force").exit_code == 0
    assert list(contents(tmp_path / "elsewhere")) == ["日本.acts.yaml"]


def test_a_record_cannot_name_a_file_outside_the_mirror(mirror, dest, tmp_path):
    mirror("v1")
    text = (dest / "provenance.json").read_text().replace('"x.yml"', '"../victim"')
    write(tmp_path, {"victim": CORPUS["x.yml"], "acts-mirror/provenance.json": text.encode()})
    assert mirror("main").exit_code == 2
    assert mirror("main", "--force").exit_code == 0
    assert (tmp_path / "victim").exists()


@pytest.mark.parametrize(
    ("mode", "name", "reason"),
    [
        ("120000", "link.acts.yaml", "symbolic link"),
        ("120000", "x.yml", "symbolic link"),
        ("160000", "module", "submodule"),
        ("100644", "BOM.acts.yaml", "differ only in case"),
        ("100644", "gro\u0308ße/a.acts.yaml", "differ only in case or Unicode form"),
        ("100644", "../out.acts.yaml", "escape"),
        ("100644", "..\\out.acts.yaml", "escape"),
        ("100644", ".git/config", "escape"),
    ],
)
def test_what_is_not_a_plain_portable_file_is_refused(mirror, upstream, dest, mode, name, reason):
    repository = pygit2.Repository(upstream.path)

    def tree(*entries):  # written raw, since git refuses to build some of these
        raw = (f"{mode} {name}\0".encode() + oid.raw for mode, name, oid in entries)
        return repository.odb.write(pygit2.enums.ObjectType.TREE, b"".join(raw))

    entry = (mode, name.split("/")[-1], repository.create_blob(b"README.md"))
    if "/" in name:
        entry = ("40000", name.split("/")[0], tree(entry))
    old = repository.revparse_single("v1:acts")
    entries = [(f"{item.filemode:o}", item.name, item.id) for item in old if item.name != name]
    entries = sorted([*entries, entry], key=lambda entry: entry[1].encode())
    commit = upstream.git("commit-tree", "-m", "Odd", tree(("40000", "acts", tree(*entries))))
    result = mirror(commit, "--path", "acts", *(["--all"] if ".git/" in name else []))
    assert result.exit_code == 2
    assert reason in result.stderr
    assert not dest.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["nowhere"], "unknown revision `nowhere`"),
        (["a b:c"], "unknown revision"),
        (["\udcff"], "unknown revision"),
        (["refs/pull/9/head"], "git fetch origin refs/pull/9/head"),
        (["v1", "--path", "act"], "did you mean `--path acts`?"),
        (["v1", "--path", "../acts"], "from the repository's root"),
        (["v1", "--dest", "."], "run this from outside it"),
        (["v1", "--dest", "upstream/LICENSE"], "is not a folder"),
        (["v1", "--dest", "upstream/LICENSE/below"], "cannot write"),
        (["v1", "--repo", "owner/repo"], "write https://github.com/owner/repo"),
    ],
)
def test_a_mistake_is_told_with_its_remedy(mirror, options, message):
    result = mirror(*options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_upstreams_first_draft_has_15_files_and_111_tests(mirror, upstream, shared):
    upstream.commit(contents(shared / "upstream/dbcabfba"), "tests/acts")
    assert "15 files, 111 tests" in mirror("main", "--path", "tests/acts").stdout


def test_a_dry_run_says_what_a_real_one_does(mirror, dest):
    result = mirror("v1", "--dry-run", "--dest", "new/mirror")
    assert result.stdout.startswith("Would mirror") and "added" in result.stdout
    assert not dest.with_name("new").exists()
    mirror("v1")
    before, dry = contents(dest), mirror("main", "--dry-run")
    assert dry.exit_code == 0 and contents(dest) == before
    assert dry.stdout.replace("Would update", "Updated") == mirror("main").stdout
    (dest / "suite.acts.yaml").write_text("edited")
    assert mirror("main", "--dry-run").exit_code == 2
    assert "would overwrite suite.acts.yaml" in mirror("main", "--dry-run", "--force").stderr
    assert (dest / "suite.acts.yaml").read_text() == "edited"


def test_a_namesake_is_not_the_recorded_source(acts, upstream, git, tmp_path, monkeypatch):
    namesake = Repository(git, tmp_path / "other/upstream")
    write(namesake.path, {"README.md": b"Another project"})
    namesake.git("init")
    namesake.commit(CORPUS)
    monkeypatch.chdir(namesake.path)
    assert acts("mirror", "--repo", upstream.path, "--rev", "v1").exit_code == 0
    result = acts("mirror", "--rev", "main")
    assert result.exit_code == 2 and "name it with `--repo`" in result.stderr


def test_a_repository_without_a_corpus_is_told_to_name_the_source(acts, git, tmp_path):
    project = Repository(git, tmp_path)
    project.git("init")
    project.commit({"README.md": b"An SDK"})
    for rev in ("main", "1234abcd"):
        result = acts("mirror", "--rev", rev)
        assert result.exit_code == 2 and "`--repo`" in result.stderr
