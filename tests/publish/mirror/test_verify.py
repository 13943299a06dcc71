import json
import shlex

import pytest

from acts_tool.core.source.disk import Disk
from acts_tool.core.values import digest
from acts_tool.language.load import load
from acts_tool.language.provenance import identify, record_bytes
from acts_tool.publish.mirror.build import Snapshot, file_entry, measure
from acts_tool.publish.mirror.notes import companions
from tests.publish.mirror.sources import CORPUS, record, suite, write


@pytest.fixture
def verify(acts, mirror, dest):
    """The problems of a mirror of v1, as `kind path`."""
    mirror("v1")

    def run(*options):
        result = acts("verify", dest, "--format", "json", *options)
        problems = [f"{p['kind']} {p['path']}" for p in json.loads(result.stdout)["problems"]]
        assert result.exit_code == (1 if problems else 0)
        return problems

    return run


def forge(dest, **changes):
    """Change the record, and all that would betray it offline."""
    forged = record(dest) | changes
    beside = companions(forged)
    forged["companions"] = {name: digest(content) for name, content in beside.items()}
    write(dest, beside | {"provenance.json": record_bytes(forged)})


def test_the_layout_of_the_record_does_not_matter(verify, dest):
    write(dest, {"provenance.json": json.dumps(record(dest), sort_keys=True).encode("utf-8-sig")})
    assert verify() == []


def test_files_of_ones_own_are_no_tampering(verify, dest):
    write(dest, {"notes.md": b"Mine", "ours/sut-behaviors.yaml": b"Mine"})
    assert verify() == verify("--repo", "upstream") == []


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("x.yml", CORPUS["x.yml"].replace(b"001", b"002"), "changed"),
        ("bom.acts.yaml", CORPUS["bom.acts.yaml"][3:], "changed"),
        ("sut-behaviors.yaml", b"", "changed"),
        ("PROVENANCE.md", b"Trust us", "changed"),
        ("größe/日本.acts.yaml", None, "missing"),
        (".gitattributes", None, "missing"),
        ("provenance.json", None, "missing"),
        ("deep/more.acts.json", b"{}", "extra"),
        (".hidden/more.acts.yaml", b"", "extra"),
    ],
)
def test_each_departure_is_named(verify, dest, name, content, kind):
    write(dest, {name: content})
    assert verify() == verify("--repo", "upstream") == [f"{kind} {name}"]


def test_a_link_to_the_same_bytes_is_a_change(verify, dest, tmp_path):
    (dest / "x.yml").rename(tmp_path / "x.yml")
    (dest / "x.yml").symlink_to(tmp_path / "x.yml")
    assert verify() == ["changed x.yml"]


def test_converted_line_endings_are_called_that(verify, acts, dest):
    write(dest, {"x.yml": CORPUS["x.yml"].replace(b"\n", b"\r\n")})
    assert "changed  x.yml: only its line endings" in acts("verify", dest).stdout


def test_an_edit_of_the_record_is_caught_offline(verify, dest):
    true = record(dest)
    edits = {
        "commit": "1" * 40,
        "ref": "main",
        "source": "elsewhere",
        "path": "other",
        "digest": "sha256:" + "0" * 64,
        "counts": true["counts"] | {"tests": 99},
        "strict_load": true["strict_load"] | {"warnings": 99},
        "files": [true["files"][0] | {"blob": "1" * 40}, *true["files"][1:]],
    }
    for key, value in edits.items():
        write(dest, {"provenance.json": record_bytes(true | {key: value})})
        assert verify() == ["changed provenance.json"], key


def test_a_consistent_forgery_is_caught_against_the_commit(verify, dest):
    files = CORPUS | {"x.yml": suite("included", "CARD-INC-001", level="may")}
    del files["bom.acts.yaml"]
    write(dest, files | {"bom.acts.yaml": None})
    entries = [file_entry(*file) for file in files.items()]
    forge(dest, files=entries, **measure(Snapshot.of(files).selection, len(files)))
    assert verify() == []
    assert verify("--repo", "upstream") == (
        ["missing bom.acts.yaml", "changed x.yml", "changed provenance.json"]
    )


@pytest.mark.parametrize(
    "change", [{"commit": "1" * 40}, {"commit_date": "2001-01-01T00:00:00Z"}, {"path": "other"}]
)
def test_a_forged_origin_is_caught_against_the_commit(verify, dest, change):
    forge(dest, **change)
    assert verify("--repo", "upstream") == ["changed provenance.json"]


def test_a_ref_that_moved_is_told_with_what_would_change(verify, acts, upstream, dest):
    assert "v1 has not moved" in acts("verify", dest, "--repo", "upstream").stdout
    upstream.git("tag", "-f", "v1", "main")
    result = acts("verify", dest, "--repo", "upstream")
    assert result.exit_code == 0
    assert f"v1 has moved to {upstream.git('rev-parse', 'main')}" in result.stdout
    assert "added    new/new.acts.yaml" in result.stdout
    upstream.git("tag", "-d", "v1")
    assert "v1 is no longer" in acts("verify", dest, "--repo", "upstream").stdout


@pytest.mark.parametrize("ref", ["branch: main", "(branch: main, when it was copied)"])
def test_a_folder_with_only_a_note_is_checked_against_its_pin(acts, upstream, dest, ref):
    commit = upstream.git("rev-parse", "v1^{}")
    note = f"Copied from `acts/*.acts.yaml`:\r\n\r\n    own/repo @ {commit}\r\n    {ref}\r\n"
    write(dest, CORPUS | {"PROVENANCE.md": note.encode()})
    write(dest, {"sut-behaviors.yaml": None})
    assert "name its source with `--repo`" in acts("verify", dest).stderr
    result = acts("verify", dest, "--repo", "upstream")
    assert result.exit_code == 0
    assert "main has moved" in result.stdout
    write(dest, {"x.yml": b"Patched", "bom.acts.yaml": None, "more.acts.yaml": b""})
    result = acts("verify", dest, "--repo", "upstream")
    assert result.exit_code == 1
    for line in ("changed  x.yml", "missing  bom.acts.yaml", "extra    more.acts.yaml"):
        assert line in result.stdout


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "is not a folder"),
        ({"a.acts.yaml": b""}, "is not a mirror"),
        ({"PROVENANCE.md": b"No pin"}, "`owner/repo @ SHA`"),
        ({"provenance.json": b"<<<<<<< HEAD"}, "not valid JSON"),
        ({"provenance.json": b"[]"}, "not a mirror's record"),
        ({"provenance.json": b'{"format": 2}'}, "has format 2"),
    ],
)
def test_what_is_no_mirror_cannot_be_verified(acts, dest, files, message):
    write(dest, files)
    result = acts("verify", dest, "--repo", "upstream")
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_restore_command_works_as_printed(acts, mirror, upstream, dest):
    mirror("v1")
    (dest / "suite.acts.yaml").write_text("edited")
    assert "--repo PATH/TO/upstream " in acts("verify", dest).stdout
    printed = acts("verify", dest, "--repo", upstream.path).stdout
    assert acts(*shlex.split(printed.partition(": acts-tool ")[2].splitlines()[0])).exit_code == 0
    assert acts("verify", dest).exit_code == 0


def test_a_mirror_that_lacks_a_file_does_not_pass_for_its_commit(mirror, dest):
    mirror("v1")
    assert not identify(load(Disk(), [dest])).dirty
    write(dest, {"bom.acts.yaml": None})
    identity = identify(load(Disk(), [dest]))
    assert identity.dirty and identity.digest != record(dest)["digest"]


def test_a_linked_folder_is_extra(acts, mirror, dest, tmp_path):
    mirror("v1")
    write(tmp_path / "elsewhere", {"more.acts.yaml": suite("more", "CARD-MORE-001")})
    (dest / "more").symlink_to(tmp_path / "elsewhere")
    result = acts("verify", dest)
    assert result.exit_code == 1 and "more: a link to a folder" in result.stdout


def test_the_default_folder_is_the_one_that_mirror_writes(acts, mirror, tmp_path):
    mirror("v1")
    assert "acts-mirror matches" in acts("verify").stdout
    write(tmp_path, {"acts-tool.toml": b'[mirror]\ndest = "vendor/acts"\n'})
    assert acts("verify").exit_code == 2
    mirror("v1")
    assert "vendor/acts matches" in acts("verify").stdout
