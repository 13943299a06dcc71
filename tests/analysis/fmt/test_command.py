"""Files, folders, standard input and exit codes."""

import itertools
import json
from textwrap import indent

import pytest

from acts_tool.analysis.fmt.write import Writer
from tests.samples import document, rules, write

MESSY = 'spec_version:   "1.0" # é\nacts_version: "1.0"\n'
TIDY = 'acts_version: "1.0"\nspec_version: "1.0" # é\n'
_GROWING = itertools.count()


@pytest.fixture
def messy(tmp_path):
    path = tmp_path / "a.acts.yaml"
    path.write_bytes(MESSY.encode())
    return path


def test_a_folder_is_formatted_once(acts, messy, tmp_path):
    for name in ("sub/b.acts.yml", "sut-behaviors.yaml", "other.yaml", ".hidden/c.acts.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("z:   1\n")
    result = acts("fmt")
    assert result.exit_code == 0
    assert result.stdout.split()[1::2] == ["a.acts.yaml", "sub/b.acts.yml", "sut-behaviors.yaml"]
    assert messy.read_bytes() == TIDY.encode()
    inode = messy.stat().st_ino
    assert acts("fmt").output == "3 files already formatted\n"
    assert messy.stat().st_ino == inode
    assert acts("fmt", "--check").exit_code == acts("fmt", "--diff").exit_code == 0


def test_a_named_manifest_does_not_bring_its_includes(acts, messy, tmp_path):
    (tmp_path / "suite.acts.yaml").write_text("include:   [a.acts.yaml]\n")
    assert acts("fmt", "suite.acts.yaml").stdout == "formatted suite.acts.yaml\n"
    assert messy.read_bytes() == MESSY.encode()


def test_check_and_diff_write_nothing(acts, messy, tmp_path, git):
    checked, shown = acts("fmt", "--check"), acts("fmt", "--diff")
    assert (checked.exit_code, checked.stdout) == (1, "would format a.acts.yaml\n")
    assert shown.exit_code == 1
    assert messy.read_bytes() == MESSY.encode()
    (tmp_path / "patch").write_bytes(shown.stdout_bytes)
    git(tmp_path, "apply", "-p0", "patch")
    assert messy.read_bytes() == TIDY.encode()


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_encoding_is_kept(acts, messy, encoding, mark):
    messy.write_bytes((mark + MESSY).encode(encoding))
    expected = (mark + TIDY).encode(encoding)
    assert acts("fmt", "-", input=messy.read_bytes()).stdout_bytes == expected
    acts("fmt")
    assert messy.read_bytes() == expected


def test_standard_input_leaves_the_file_that_it_names(acts, messy):
    named = ("fmt", "-", "--stdin-filename", "a.acts.yaml")
    assert acts(*named, input=TIDY).stdout == acts(*named, input=MESSY).stdout == TIDY
    checked = acts(*named, "--check", input=MESSY)
    assert (checked.exit_code, checked.stdout) == (1, "would format a.acts.yaml\n")
    broken = acts(*named, input="a: [")
    assert (broken.exit_code, broken.stdout) == (2, "")
    assert messy.read_bytes() == MESSY.encode()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"a: 1\n\tb: 2\n", "line 2"),
        (b"a: caf\xe9\n", "save it as UTF-8"),
        (b"a: 1\n---\nb: 2\n", "second YAML document"),
        (b"? - a\n: 1\n", "the key at line 1"),
        (b"[" * 200, "100 levels"),
        (b" " * (10 * 1024 * 1024 + 1), "10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_formatted_stops_no_other(acts, messy, tmp_path, content, reason):
    broken = tmp_path / "0.acts.yaml"
    broken.write_bytes(content)
    assert acts("fmt", "--check").exit_code == 2
    result = acts("fmt")
    assert result.exit_code == 2
    assert "0.acts.yaml: not formatted" in result.stderr and reason in result.stderr
    assert (broken.read_bytes(), messy.read_bytes()) == (content, TIDY.encode())


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda line: line.replace('"1.0"', "1.0"), "change its data"),
        (lambda line: line + " [", "change its data"),
        (lambda line: line.partition(" #")[0], "change its comments"),
        (lambda line: line + " " * next(_GROWING), "second pass"),
    ],
)
def test_a_result_that_fails_the_proof_is_not_written(acts, messy, monkeypatch, damage, reason):
    write = Writer.write
    monkeypatch.setattr(Writer, "write", lambda *arguments: [*map(damage, write(*arguments))])
    result = acts("fmt")
    assert result.exit_code == 2 and reason in result.stderr
    assert messy.read_bytes() == MESSY.encode()


def test_a_mirror_is_left_alone(acts, git, root, tmp_path):
    upstream = tmp_path / "upstream"
    upstream.mkdir()
    text = (root / "corpus" / "versions.acts.yaml").read_bytes() + b"\n\n"
    (upstream / "a.acts.yaml").write_bytes(text)
    git(upstream, "init")
    git(upstream, "add", ".")
    git(upstream, "commit", "-m", "Add tests")
    assert acts("mirror", "--repo", upstream, "--rev", "main", "--dest", "copy").exit_code == 0
    result = acts("fmt", "copy")
    assert result.exit_code == 0 and "part of a mirror" in result.stderr
    assert (tmp_path / "copy" / "a.acts.yaml").read_bytes() == text
    assert acts("fmt", "-", "--stdin-filename", "copy/a.acts.yaml", input=text).stdout_bytes == text


@pytest.mark.parametrize("arguments", [[], ["gone.acts.yaml"], ["-", "."], ["--stdin-filename=a"]])
def test_wrong_usage(acts, arguments):
    assert acts("fmt", *arguments).exit_code == 2


def test_our_corpus_is_formatted(acts, root):
    assert acts("fmt", "--diff", root / "corpus").stdout == ""


_IGNORE = "# acts: ignore[unknown-key] from a later draft"


@pytest.mark.parametrize(
    ("test", "left"),
    [
        (f"- name: n {_IGNORE}\n  odd: 1\n  id: CORE-GET-001", 0),
        (f"{_IGNORE}\n- name: n\n  odd: 1\n  id: CORE-GET-001", 0),
        (f"- name: n\n  odd: 1\n  id: CORE-GET-001 {_IGNORE}", 1),
        (f"- name: n\n  odd: 1\n  {_IGNORE}\n  id: CORE-GET-001", 1),
        (f"- name: n\n  metadata: 1\n      {_IGNORE}\n  odd: 1\n  id: CORE-GET-001", 1),
        (f"- id: CORE-GET-001\n  origin: {{a: 1,\n   b: 2}}\n  odd: [1, {_IGNORE}\n   2]", 0),
    ],
)
def test_an_ignore_covers_what_it_did(acts, messy, test, left):
    def findings():
        found = json.loads(acts("lint", "--format", "json").stdout)["findings"]
        return sorted((finding["rule"], finding["message"]) for finding in found)

    rest = "\n  steps: [{id: s, operation: list_tasks}]\n  level: must\n"
    text = f"{TIDY}suites:\n- id: s\n  name: S\n  tests:\n{indent(test + rest, '  ')}"
    messy.write_bytes(text.encode())
    before = findings()
    assert [rule for rule, _ in before].count("unknown-key") == left
    assert acts("fmt").stdout == "formatted a.acts.yaml\n"
    assert findings() == before


@pytest.mark.parametrize(
    "step",
    [
        "{id: a, operation: get_task, params: {id: y}, IGNORE\n      expect_error: {}}",
        "{id: a, operation: get_task,\n      expect_error: {}, params: {id: y}} IGNORE",
        "{id: a, operation: get_task,\n   IGNORE\n   params: {id: y}, expect_error: {}}",
    ],
)
def test_an_ignore_stays_attached_in_a_wrapped_map(acts, step):
    step = step.replace("IGNORE", "# acts: ignore[any-error] only the refusal matters")
    write("a.acts.yaml", document(f"steps:\n-   {step}"))
    assert rules(acts) == []
    assert acts("fmt").stdout == "formatted a.acts.yaml\n"
    assert rules(acts) == []
    assert acts("fmt", "--check").exit_code == 0


def test_a_file_is_refused_if_an_ignore_would_move(acts):
    result = acts("fmt", "-", input="z: # one\n  &a # acts: ignore[rule] why\ny: 1\n")
    assert result.exit_code == 2
    assert "would move an ignore" in result.stderr
