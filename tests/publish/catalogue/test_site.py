"""`acts-tool catalogue`, judged by the files that it writes."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest

from acts_tool.language.provenance import corpus_digest
from acts_tool.protocol.requirements import requirements
from tests.publish.reports import report, result


def facts(site):
    return json.loads((site / "catalogue.json").read_text())


def all_text(site):
    return "".join(p.read_text() for p in site.rglob("*") if p.suffix in (".html", ".json"))


class Markup(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), set()
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.ids.update(value for name, value in attrs if name == "id")
        self.links.update(value for name, value in attrs if name in ("href", "src"))


def dead_links(site):
    """Of those that stay within the folder."""
    pages = {path: Markup(path) for path in site.rglob("*.html") if path.stem != "404"}
    for path, page in pages.items():
        for url in (url for url in map(urlsplit, page.links) if not url.scheme):
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            target = target / "index.html" if target.is_dir() else target
            is_live = target.is_file() and (not url.fragment or url.fragment in pages[target].ids)
            if site in target.parents and not is_live:
                yield path.name, url.geturl()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count"), [("pr2468", 173), ("dbcabfba", 111)])
def test_upstream_builds_with_every_test(build, shared, name, count):
    site = build(shared / "upstream" / name)
    tests = facts(site)["tests"]
    assert len({test["id"] for test in tests}) == count
    pages = {path.name: Markup(path).ids for path in (site / "suites").iterdir()}
    for test in tests:
        page, anchor = test["url"].removeprefix("suites/").split("#")
        assert anchor == test["id"]
        assert anchor in pages[page]
        assert test["steps"]
    assert any(test["broken"] for test in tests) or name == "pr2468"


@pytest.mark.slow
def test_no_link_is_dead(own_site):
    assert list(dead_links(own_site)) == []


@pytest.mark.slow
def test_the_manual_holds_the_catalogue_and_links_to_it(manual):
    assert "CORE-GET-501" in Markup(manual / "tests/suites/tasks/index.html").ids
    assert (manual / "catalogue/index.html").is_file()
    assert '<a href="tests/">the catalogue' in (manual / "index.html").read_text()
    assert (manual / "tests/proof/index.html").is_file()
    assert list(dead_links(manual / "tests")) == []


def test_it_names_the_revision_and_links_to_its_lines(build, write_corpus, git, tmp_path):
    file = write_corpus(tmp_path / "tests/acts/a b.acts.json", {"name": "As committed"})
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", "git@github.com:someone/project.git")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Add a test")
    commit = git(tmp_path, "rev-parse", "HEAD")
    write_corpus(file, {"name": "As edited"})

    old, new = build(file.parent, "--rev", "HEAD"), build(file.parent)
    assert [facts(site)["tests"][0]["name"] for site in (old, new)] == ["As committed", "As edited"]
    assert facts(old)["corpus"]["digest"] != facts(new)["corpus"]["digest"]
    assert commit in (old / "index.html").read_text()
    assert "uncommitted" not in (old / "index.html").read_text()
    assert "uncommitted" in (new / "index.html").read_text()
    line = f"https://github.com/someone/project/blob/{commit}/tests/acts/a%20b.acts.json#L9"
    assert line in Markup(old / "suites/tasks.html").links
    assert "../source/a-b-acts-json.html#L9" in Markup(new / "suites/tasks.html").links


def test_what_is_broken_is_shown_as_broken(build, write_corpus, tmp_path):
    manifest = {"acts_version": "1.0", "spec_version": "1.0"}
    manifest["include"] = ["a.acts.json", "garbled.acts.yaml"]
    (tmp_path / "suite.acts.yaml").write_text(json.dumps(manifest))
    (tmp_path / "garbled.acts.yaml").write_text("suites: [")
    faulty = [{"steps": [{"id": "x", "operation": "juggle"}]}, {"id": [], "steps": 1}]
    write_corpus(tmp_path / "a.acts.json", {}, *faulty, {"id": "CORE-GET-001"})
    write_corpus(tmp_path / "forgotten.acts.json", {"id": "CORE-LOST-001"})
    site = build(tmp_path)
    assert [(test["url"], test["broken"]) for test in facts(site)["tests"]][1:] == [
        ("suites/tasks.html#CORE-GET-002", True),
        ("suites/tasks.html#unnamed", True),
        ("suites/tasks.html#CORE-GET-001~2", True),
        ("suites/tasks~2.html#CORE-LOST-001", True),
    ]
    assert "unknown operation <code>juggle</code>" in (site / "suites/tasks.html").read_text()
    assert "<code>garbled.acts.yaml</code> is broken" in (site / "index.html").read_text()
    assert list(dead_links(site)) == []


def test_a_corpus_cannot_pull_in_a_file(build, write_corpus, tmp_path):
    secret = write_corpus(tmp_path / "secret.acts.json", {"name": "swordfish"})
    corpus = tmp_path / "corpus"
    write_corpus(corpus / "a.acts.json", {"description": f'\n--8<-- "{secret}"\n'})
    (corpus / "link.acts.json").symlink_to(secret)
    (corpus / ".env").write_text("PASSWORD=swordfish\n")
    write_corpus(corpus / "b.acts.json", {"id": "B"}, include=[".env", "../secret.acts.json"])
    site = build(corpus)
    assert "swordfish" not in all_text(site)
    assert "link to a file outside the corpus" in (site / "index.html").read_text()


def test_aliases_cannot_swell_the_site(build, tmp_path):
    (tmp_path / "a.acts.yaml").write_text(
        "{acts_version: '1.0', spec_version: '1.0', suites: [{id: s, name: s, tests: ["
        "{id: T, name: n, level: may, steps: [{id: s, operation: get_task, params: "
        f"{{a: &a {'x' * 10_000}, b: &b [{'*a, ' * 30}], c: [{'*b, ' * 30}]}}}}]}}]}}]}}"
    )
    site = build(tmp_path)
    assert len(all_text(site)) < 500_000
    assert "only its source is given" in (site / "suites/s.html").read_text()


def test_coverage_tells_gaps_from_explained_sections(build, write_corpus, tmp_path):
    envelope = {"jsonrpc": "2.0", "id": 1, "method": "CancelTask", "params": {"id": "x"}}
    raw = {"id": "r", "raw": {"method": "POST", "path": "/", "body": envelope}}
    raw["raw"]["headers"] = {"A2A-Version": "1.0", "Content-Type": "application/json"}
    raw["expect"] = {"body": {"error": {"code": {"one_of": [-32001, -32002], "not": -32603}}}}
    write_corpus(
        tmp_path / "a.acts.json",
        {"spec_ref": "specification.md#332-error-handling", "requires_behaviors": ["tck-own"]},
        {"transport": ["jsonrpc"], "steps": [raw]},
    )
    (tmp_path / "coverage-notes.yaml").write_text(
        "format: 1\nsections:\n  7.1: {reason: not-expressible, note: No test sees TLS.}\n"
    )
    site = build(tmp_path)
    coverage = facts(site)["coverage"]
    status = {row["section"]["number"]: row["status"] for row in coverage["sections"]}
    assert (status["3.3.2"], status["7.1"], status["3.1.1"]) == ("cited", "explained", "gap")
    assert coverage["uncited"] == ["CORE-GET-002"]
    assert coverage["operations"]["get_task"] == {"jsonrpc": 1, "grpc": 1, "rest": 1}
    assert coverage["operations"]["cancel_task"] == {"jsonrpc": 1, "grpc": 0, "rest": 0}
    assert [error["code"] for error in coverage["errors"] if error["tests"]] == [-32001, -32002]
    assert coverage["behaviors"] == [
        {"name": "tck-own", "meaning": None, "tests": ["CORE-GET-001"]}
    ]
    assert "No test sees TLS." in (site / "coverage.html").read_text()


def test_a_sound_test_is_broken_if_runners_refuse_its_file(build, write_corpus, tmp_path):
    old = {"id": "s", "operation": "list_tasks", "expect_error": {"code": "InternalError"}}
    write_corpus(tmp_path / "a.acts.json", {}, {"steps": [old]})
    write_corpus(tmp_path / "b.acts.json", {"id": "CORE-FINE-001"}, suite={"id": "fine"})
    first, _, elsewhere = facts(build(tmp_path))["tests"]
    assert (first["broken"], elsewhere["broken"]) == (True, False)
    assert "refuse its whole file" in first["caveats"][0]
    assert "CORE-GET-002" in first["caveats"][0]


def test_only_sound_tests_of_this_version_cover_anything(acts, build, write_corpus, tmp_path):
    first, second = [each for each in requirements().values() if each.binds == "server"][:2]
    named = {"tags": [first.tag], "spec_ref": "3.3.2"}
    uncounted = {"tags": [second.tag], "spec_ref": "3.1.1"}
    broken = {**uncounted, "steps": [{"id": "s", "operation": "get_task", "params": {"di": "x"}}]}
    tests = named, broken, {**uncounted, "min_spec_version": "1.1"}
    site = build(write_corpus(tmp_path / "a.acts.json", *tests, spec_version="1.1"))
    coverage = facts(site)["coverage"]
    assert [row["section"]["number"] for row in coverage["sections"] if row["tests"]] == ["3.3.2"]
    assert {row["id"] for row in coverage["requirements"] if row["tests"]} >= {first.id}
    assert {test for row in coverage["requirements"] for test in row["tests"]} == {"CORE-GET-001"}
    listed = json.loads(acts("coverage", "--format", "json").stdout)
    assert [coverage[key] == listed[key] for key in ("requirements", "summary")] == [True, True]
    assert f"../coverage.html#{first.id}" in Markup(site / "suites/tasks.html").links
    assert "#appendix-a-migration--legacy-compatibility" in (site / "coverage.html").read_text()


def test_a_proof_shows_subjects_and_variants(build, write_corpus, tmp_path):
    corpus, ids = write_corpus(tmp_path / "a.acts.json"), ["CORE-GET-001"]
    about = {"summary": "s", "section": "3.1.3"}
    proof = {"format": 1, "corpus_digest": facts(build(corpus))["corpus"]["digest"]}
    proof |= {"uncaught": ["own"], "idle_tests": [], "unproven": ids}
    proof["faults"] = [
        {"name": "own", **about, "caught_by": [], "report": "javascript:alert(1)"},
        {"name": "other", **about, "caught_by": ids, "report": "https://example.org/1"},
    ]
    proof["subjects"] = [{"id": ids[0], "catches": [], "misses": ["own"], "incidental": ["other"]}]
    proof["variants"] = [{"name": "lawful", **about, "fails": ids, "fails_optional": ids}]
    (tmp_path / "proof.json").write_text(json.dumps(proof))
    site = build(corpus, "--proof", tmp_path / "proof.json")
    page, test = (site / "proof.html").read_text(), (site / "suites/tasks.html").read_text()
    assert all(text in page for text in ("1 test, incidentally", "lawful", "example.org/1"))
    assert "SHOULD and MAY tests: <" in page and "real agents, the tests catch 1." in page
    assert "javascript:alert" not in page
    assert ("<dt>Misses" in test, "<dt>Catches" in test) == (True, False)
    assert list(dead_links(site)) == []


def test_a_proof_from_a_clone_with_other_line_endings_is_of_this_corpus(
    build, write_corpus, tmp_path
):
    corpus = write_corpus(tmp_path / "a.acts.json")
    digest = corpus_digest({corpus.name: corpus.read_bytes().replace(b"\n", b"\r\n")})
    proof = {"corpus_digest": digest, "faults": [], "uncaught": [], "idle_tests": []}
    (tmp_path / "proof.json").write_text(json.dumps(proof))
    assert facts(build(corpus, "--proof", tmp_path / "proof.json"))["proof"]["is_of_this_corpus"]


def test_a_partial_proof_or_that_of_another_corpus_says_so(build, write_corpus, tmp_path):
    corpus = write_corpus(tmp_path / "a.acts.json", {}, {})
    fault = {"name": "finds-all", "summary": "s", "section": "3.1.3", "caught_by": ["CORE-GET-001"]}
    proof = {"format": 1, "faults": [fault], "uncaught": [], "idle_tests": [], "tests": 1}
    for digest, is_own in ((facts(build(corpus))["corpus"]["digest"], True), ("sha256:0", False)):
        (tmp_path / "proof.json").write_text(json.dumps({**proof, "corpus_digest": digest}))
        site = build(corpus, "--proof", tmp_path / "proof.json")
        assert facts(site)["proof"]["is_of_this_corpus"] == is_own
        assert ("of another corpus" not in (site / "proof.html").read_text()) == is_own
        assert ("only 1 of the 2 tests" in (site / "proof.html").read_text()) == is_own
        assert ("finds-all" in (site / "suites/tasks.html").read_text()) == is_own


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("proof.json", "{", "not valid JSON"),
        ("proof.json", '{"format": 1, "faults": [3]}', "not the output of"),
        ("proof.json", '{"format": 2}', "has format 2"),
        ("coverage-notes.yaml", "sections: [", "coverage-notes.yaml:"),
        ("coverage-notes.yaml", "{format: 1, sections: {'99': {}}}", "no section `99`"),
        ("coverage-notes.yaml", "{format: 1, sections: {'7.1': why}}", "needs a `reason`"),
        ("a.acts.json", "[", "no tests in"),
    ],
)
def test_bad_input_is_named(acts, write_corpus, tmp_path, name, text, message):
    write_corpus(tmp_path / "a.acts.json")
    (tmp_path / name).write_text(text)
    result = acts("catalogue", "--out", "site", *(["--proof", name] if "proof" in name else []))
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("out", [".", "mine", "mine/notes.txt", "mine/notes.txt/below"])
def test_it_refuses_a_folder_that_it_did_not_make(acts, write_corpus, tmp_path, out):
    write_corpus(tmp_path / "a.acts.json")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    assert acts("catalogue", "--out", out).exit_code == 2
    assert sorted(tmp_path.rglob("*")) == before


def test_a_rebuild_removes_only_what_it_wrote(acts, write_corpus, tmp_path):
    corpus, site = write_corpus(tmp_path / "a.acts.json"), tmp_path / "site"
    assert acts("catalogue", "--out", site).exit_code == 0
    (site / "CNAME").write_text("example.org")
    (site / "up").symlink_to(tmp_path)
    record = json.loads((site / ".acts-catalogue.json").read_text())
    record["files"] += ["../a.acts.json", str(corpus), "up/a.acts.json", "assets", ""]
    (site / ".acts-catalogue.json").write_text(json.dumps(record))
    write_corpus(corpus, suite={"id": "renamed"})
    assert acts("catalogue", corpus, "--out", site).exit_code == 0
    assert [path.name for path in (site / "suites").iterdir()] == ["renamed.html"]
    assert (site / "CNAME").exists()
    assert corpus.exists()


@pytest.mark.parametrize("name", ["suites/renamed.html", "404.html"])
def test_a_rebuild_overwrites_no_file_of_the_users(acts, write_corpus, tmp_path, name):
    corpus, site = write_corpus(tmp_path / "a.acts.json"), tmp_path / "site"
    acts("catalogue", corpus, "--out", site)
    (site / name).write_text("mine")
    (site / "suites/tasks.html").write_text("edited")
    before = all_text(site)
    write_corpus(corpus, suite={"id": "renamed"})
    done = acts("catalogue", corpus, "--out", site)
    assert done.exit_code == 2 and name in done.stderr and all_text(site) == before

    (site / name).unlink()
    (site / "index.html").write_bytes((site / "index.html").read_bytes().replace(b"\n", b"\r\n"))
    assert acts("catalogue", corpus, "--out", site).exit_code == 0
    assert (site / "suites/tasks.html").read_text() == "edited"


def test_a_catalogue_from_an_earlier_release_is_replaced(acts, write_corpus, tmp_path):
    corpus, site = write_corpus(tmp_path / "a.acts.json"), tmp_path / "site"
    site.mkdir()
    for name in ("index.html", "gone.html"):
        (site / name).write_text("old")
    (site / ".acts-catalogue.json").write_text('{"format":1,"files":["index.html","gone.html"]}')
    assert acts("catalogue", corpus, "--out", site).exit_code == 0
    assert (site / "index.html").read_text() != "old" and not (site / "gone.html").exists()


def test_no_page_tells_where_it_was_built(build, write_corpus, tmp_path):
    corpus, run = tmp_path / "hideout/corpus", tmp_path / "hideout/run.json"
    write_corpus(corpus / "a.acts.json", {"id": "T-GET-001"}, {}, include=["gone.acts.yaml"])
    write_corpus(corpus / "deep/b.acts.json", {"id": "T-GET-001"})
    run.write_text(json.dumps(report(result("GET"))))
    site = build(corpus, "--report", run)
    assert "a.acts.json:" in json.dumps(facts(site)["tests"])  # a finding names another place
    assert "hideout" not in all_text(site)


def test_a_tests_own_error_comes_first_and_its_files_error_is_linked(build, write_corpus, tmp_path):
    own = {"id": "s", "operation": "get_task", "params": {"di": "x"}}
    write_corpus(tmp_path / "a.acts.json", {"level": "always"}, {"steps": [own]})
    (tmp_path / "b.acts.yaml").write_text("\n\nsuites: [")
    site = build(tmp_path)
    test = facts(site)["tests"][1]
    card = (site / "suites/tasks.html").read_text().partition('<h2 id="CORE-GET-002"')[2]
    link = f"source/a-acts-json.html#L{test['refusal']['line']}"
    assert card.index("<code>di</code>") < card.index("refuse its whole file") < card.index(link)
    assert "source/b-acts-yaml.html#L3" in Markup(site / "index.html").links
    assert list(dead_links(site)) == []


def test_coverage_names_the_tests_that_do_not_count(build, write_corpus, tmp_path):
    later = {"min_spec_version": "1.1", "spec_ref": "3.1.1", "tags": ["req:error.not-found"]}
    cancel = {"id": "s", "operation": "cancel_task", "params": {"di": "x"}}
    broken = {"steps": [cancel | {"expect_error": {"error_type": "TaskNotCancelableError"}}]}
    site = build(write_corpus(tmp_path / "a.acts.json", later, broken, spec_version="1.1"))
    rows = (site / "coverage.html").read_text().split("<tr")
    for mark in (
        'id="section-3.1.1"',
        'id="error.not-found"',
        ">TaskNotCancelableError</code><div",
    ):
        (row,) = [row for row in rows if mark in row]
        assert "No test" not in row and "suites/tasks.html#CORE-GET-00" in row


def test_what_is_not_counted_has_the_same_order_in_every_build(build, write_corpus, tmp_path):
    ids = [each.id for each in requirements().values() if not each.same_as][:8]
    broken = {"level": "always", "tags": [f"req:{name}" for name in ids]}
    site = build(write_corpus(tmp_path / "a.acts.json", broken))
    assert list(facts(site)["coverage"]["not_counted"]) == ids


def test_each_test_has_a_result_in_each_run(acts, write_corpus, tmp_path):
    later = {"id": "T-LATER-001", "min_spec_version": "1.1"}
    tests = {"id": "T-SEND-001"}, {"id": "T-GET-001"}, later
    corpus = write_corpus(tmp_path / "a.acts.json", *tests, spec_version="1.1")
    step = {
        "id": "get",
        "result": "fail",
        "duration_ms": 1,
        "failure": {"message": "m", "actual": 0},
    }
    first = report(result("GET", "fail", steps=[step]), result("LATER", "skip"))
    second = report(result("SEND"), result("ELSE"), transport="slimrpc")
    (tmp_path / "both.json").write_text(json.dumps({"reports": [first, second]}))
    (tmp_path / "old.json").write_text(json.dumps(report(result("GET"), corpus_digest="sha256:0")))
    done = acts(
        "catalogue", corpus, "--out", "site", "--report", "both.json", "--report", "old.json"
    )
    made = facts(tmp_path / "site")
    assert [[each["outcome"] for each in test["results"]] for test in made["tests"]] == [
        ["missing", "pass", "missing"],
        ["fail", "missing", "pass"],
        ["n/a", "n/a", "n/a"],
    ]
    assert [made["tests"][1]["results"][0][key] for key in ("step", "actual")] == ["get", "0"]
    assert [run["is_of_this_corpus"] for run in made["runs"]] == [None, False, False]
    assert "old.json is a run of another corpus" in done.stderr
    assert list(dead_links(tmp_path / "site")) == []


def test_a_report_with_no_test_of_the_corpus_is_refused(acts, write_corpus, tmp_path):
    corpus = write_corpus(tmp_path / "a.acts.json")
    (tmp_path / "r.json").write_text(json.dumps(report(result("ELSE"))))
    done = acts("catalogue", corpus, "--out", "site", "--report", "r.json")
    assert done.exit_code == 2 and "has no test of this corpus" in done.stderr


def test_publishing_needs_no_extra(write_corpus, tmp_path):
    write_corpus(tmp_path / "a.acts.json", {"id": "T-GET-001"})
    facts = {"runner_version": "1", "endpoint_mode": "local", "corpus_commit": "1234567"}
    (tmp_path / "r.json").write_text(json.dumps(report(result("GET"), **facts)))
    (tmp_path / "known.yaml").write_text("{format: 1, failures: []}")
    hide = "import sys; sys.modules.update(dict.fromkeys(['a2a', 'grpc', 'httpx', 'uvicorn']))"
    command = [sys.executable, "-c", f"{hide}; from acts_tool.cli import cli; cli()"]
    for arguments in (
        "catalogue a.acts.json --out site --report r.json",
        "receipt r.json --corpus a.acts.json --build 1 --known-failures known.yaml",
    ):
        subprocess.run([*command, *arguments.split()], cwd=tmp_path, check=True)
