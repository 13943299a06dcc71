import json

import jsonschema
import pytest

from acts_tool.core.source.disk import Disk
from acts_tool.language.load import load
from acts_tool.language.provenance import identify
from tests.publish.mirror.sources import HEAD, Repository, write
from tests.publish.reports import report, result

CORPUS = f"""{HEAD}
suites:
  - id: all
    name: All
    tests:
      - id: T-SEND-001
        name: Send
        level: must
        steps: [{{id: send, operation: send_message}}]
      - id: T-GET-001
        name: Get
        level: must
        steps: [{{id: send, operation: send_message}}, {{id: get, operation: get_task}}]
      - id: T-CANCEL-001
        name: Refused
        level: should
        steps: [{{id: cancel, operation: cancel_task, expect_error: {{}}}}]
      - id: T-LIST-001
        name: Raw
        level: may
        transport: [rest]
        steps: [{{id: list, raw: {{method: GET, path: /tasks}}}}]
      - id: T-PARSE-001
        name: Client
        level: may
        steps: [{{id: parse, client_response: {{operation: list_tasks, wire_payload: {{}}}}}}]
      - id: T-LATER-001
        name: Later
        level: must
        min_spec_version: "1.1"
        steps: [{{id: send, operation: send_message}}]
""".encode()
OPTIONS = ("--build", "b42", "--endpoint-mode", "loopback", "--runner-commit", "abcdef12")


@pytest.fixture
def source(git, tmp_path):
    write(tmp_path, {"plain/all.acts.yaml": CORPUS, "source/README": b""})
    repository = Repository(git, tmp_path / "source")
    repository.git("init")
    repository.sha = repository.commit({"all.acts.yaml": CORPUS})
    return repository


@pytest.fixture
def receipt(acts, source, tmp_path):
    def run(*reports, corpus="source/acts", options=OPTIONS, form="json"):
        files = {f"{n}.json": json.dumps(data).encode() for n, data in enumerate(reports)}
        write(tmp_path, files)
        done = acts("receipt", *files, "--corpus", corpus, "--format", form, *options)
        if done.exit_code:
            assert (done.exit_code, done.stdout) == (2, "")
            return done.stderr
        return json.loads(done.stdout) if form == "json" else done.stdout

    return run


def statuses(made, binding):
    cells = {row["operation"]: row[binding]["status"] for row in made["operations"]}
    return {name: status for name, status in cells.items() if status != "not tested"}


def test_it_states_the_five_things_the_operations_and_a_claim(receipt, acts, source, root):
    acts("mirror", "--repo", "source", "--rev", "main")
    failure = {"message": "wrong state", "step_id": "get"}
    first = report(result("SEND"), result("GET", "fail", failure=failure), result("PARSE"))
    second = report(
        result("SEND", configuration="AUTH"),
        result("GET", "skip", skip_reason="no store"),
        result("CANCEL"),
        result("LIST", "error"),
        transport="rest",
    )
    jsonschema.validate(second, json.loads((root / "grammar/report.schema.json").read_bytes()))
    made = receipt(first, second, corpus="acts-mirror")
    assert made["protocol"]["bindings"] == ["jsonrpc", "rest"]
    assert (made["runner"]["commit"], made["corpus"]["commit"]) == ("abcdef12", source.sha)
    assert made["implementation"]["build"] == "b42"
    assert made["results"][0]["missing"] == [{"id": "T-CANCEL-001", "level": "should"}]
    assert made["results"][1]["skips"] == [{"reason": "no store", "tests": ["T-GET-001"]}]
    assert [(d["binding"], d["tests"]) for d in made["deviations"]] == [("rest", ["T-SEND-001"])]
    assert len(made["operations"]) == 12
    assert statuses(made, "jsonrpc") == {"send_message": "passed", "get_task": "failed"}
    assert statuses(made, "grpc") == {}
    assert statuses(made, "rest") == {
        "send_message": "passed",
        "get_task": "skipped",
        "list_tasks": "not tried",
        "cancel_task": "passed",
    }
    assert "On JSON-RPC it passed 1 of 2 applicable MUST tests (1 failed)" in made["claim"]
    assert "(1 skipped, 1 of the passes under another configuration)" in made["claim"]
    assert "Nothing is claimed about gRPC" in made["claim"]
    page = receipt(first, second, corpus="acts-mirror", form="markdown")
    assert "| CancelTask | not tested | not tested | passed, refusals only (1) |" in page
    assert source.sha in page.split("## Claim")[1]
    assert "conformant" not in page


def test_a_rerun_settles_a_skip_but_undoes_no_failure(receipt):
    first = report(result("SEND", "fail"), result("GET", "skip"))
    made = receipt(first, report(result("SEND"), result("GET", configuration="AUTH")))
    assert [made["results"][0][key] for key in ("total", "passed", "failed")] == [2, 1, 1]
    assert [each["tests"] for each in made["deviations"]] == [["T-SEND-001"], ["T-GET-001"]]


def test_a_test_that_does_not_apply_is_no_evidence(receipt):
    made = receipt(report(result("LATER"), result("LIST")))
    assert statuses(made, "jsonrpc") == {}
    assert "passed 0 of 2 applicable MUST tests (2 missing)" in made["claim"]
    assert made["deviations"][0]["tests"] == ["T-LATER-001", "T-LIST-001"]


def test_each_missing_fact_names_its_option(receipt):
    bare = report(result("SEND")) | {"environment": None}
    message = receipt(bare, corpus="plain", options=())
    for option in ("--build", "--endpoint-mode", "--runner ", "--runner-commit", "--corpus-commit"):
        assert option in message
    options = (*OPTIONS, "--runner", "r", "--corpus-commit", "1234567", "--deviation", "Patched")
    page = receipt(bare, corpus="plain", options=options, form="markdown")
    assert "`1234567` (as stated, not checked)" in page
    assert "- Patched" in page


def test_our_own_report_needs_only_the_build_wherever_the_corpus_lies(receipt, acts, tmp_path):
    acts("mirror", "--repo", "source", "--rev", "main")
    digest = identify(load(Disk(), [tmp_path / "plain"])).digest
    facts = {"runner_version": "1", "endpoint_mode": "local", "selection": "--level must"}
    ours = report(result("SEND"), corpus_digest=digest, **facts)
    for corpus in ("plain", "source/acts", "acts-mirror"):
        made = receipt(ours, corpus=corpus, options=("--build", "b42"))
        assert made["corpus"]["digest"] == digest
        assert "--level must" in made["deviations"][0]["text"]


def test_an_edited_working_tree_is_named_by_its_digest(receipt, source):
    write(source.path, {"acts/all.acts.yaml": CORPUS + b"# edited\n"})
    made = receipt(report(result("SEND")))
    assert made["corpus"]["dirty"]
    assert made["corpus"]["digest"] in made["claim"]
    assert source.sha not in made["claim"]


def test_a_corpus_that_git_does_not_track_has_no_commit(receipt, source):
    write(source.path, {"venv/all.acts.yaml": CORPUS})
    assert "--corpus-commit" in receipt(report(result("SEND")), corpus="source/venv")


def wrong_total(*path):
    data = counts = report(result("SEND"))
    for key in ("summary", *path):
        counts = counts[key]
    counts["passed"] += 1
    return data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (wrong_total(), "`summary.passed` is 2, but its tests give 1"),
        (wrong_total("by_level", "may"), "`summary.by_level.may.passed` is 1"),
        (report(result("SEND"), result("SEND")), "counts tests twice"),
        (report(result("ELSE")), "tests that the corpus lacks"),
        (report(result("SEND", level="may")), "is may in the report and must in the corpus"),
        (report(result("SEND", "flaky")), "`suites[0].tests[0].result`"),
        (report(result("SEND", steps=[result("GET", "fail")])), "have a failed step"),
        (report(result("SEND", failure={"message": "no"})), "or a `failure`"),
        (report(result("SEND", steps=[result("GET", "skip")])), "steps were all skipped"),
        (report(), "holds no result"),
        (report(result("SEND"), corpus_digest="sha256:0"), "with the digest sha256:0"),
        (report(result("SEND"), corpus_commit="1" * 40), "but `--corpus` is at"),
        (report(result("SEND"), runner_commit="1" * 40), "but `--runner-commit` as"),
        ({"all_passed": True, "results": {"star": True}}, "is not an ACTS report"),
        ([], "is not an ACTS report"),
    ],
)
def test_a_report_that_cannot_be_trusted_is_refused(receipt, data, message):
    assert message in receipt(data)


def test_reports_of_two_builds_make_no_one_receipt(receipt):
    other = report(result("SEND")) | {"sdk": {"name": "sdk", "version": "3", "language": "go"}}
    assert "a receipt is for one build" in receipt(report(result("SEND")), other)


@pytest.mark.parametrize(
    "files",
    [{"all.acts.yaml": CORPUS + b"\n"}, {"more.acts.yaml": CORPUS}, {"provenance.json": None}],
)
def test_a_tampered_mirror_is_refused(receipt, acts, tmp_path, files):
    acts("mirror", "--repo", "source", "--rev", "main")
    write(tmp_path / "acts-mirror", files)
    assert "is not as it was written" in receipt(report(result("SEND")), corpus="acts-mirror")


def test_a_reports_text_stays_text(receipt):
    hostile = "<script>\n# Claim | [x](y) @everyone \x1b[31m"
    data = report(
        result("SEND", "fail", failure={"message": hostile}),
        result("GET", "skip", skip_reason=hostile),
        result("CANCEL", configuration=hostile),
        runner=hostile,
    )
    data["sdk"]["name"] = hostile
    page = receipt(data, form="markdown")
    for markup in ("<script>", "\n# Claim", "[x](y)", "@everyone", "\x1b"):
        assert markup not in page


@pytest.mark.parametrize(
    ("head", "count"),
    [(b'variables: {baseUrl: "{{SUT_BASE_URL}}"}\n', 0), (b"include: [gone.acts.yaml]\n", 1)],
)
def test_only_a_fault_that_may_hide_tests_is_a_deviation(receipt, source, head, count):
    source.commit({"all.acts.yaml": head + CORPUS})
    assert len(receipt(report(result("SEND")))["deviations"]) == count


def test_a_custom_binding_and_a_runners_own_keys_are_kept(receipt):
    data = report(result("SEND"), transport="slim|rpc", interface_protocol_version="1.1")
    data |= {"sut": "external"}
    made = receipt(data, options=(*OPTIONS, "--endpoint-mode", "at https://a.example/#x@y"))
    assert made["results"][0]["extra"] == [{"interface_protocol_version": "1.1", "sut": "external"}]
    assert statuses(made, "slim|rpc") == {"send_message": "passed"}
    assert "T-LIST-001" not in str(made["results"][0]["missing"])  # it is only for HTTP+JSON
    assert "Nothing is claimed about JSON-RPC, gRPC, HTTP+JSON" in made["claim"]
    page = receipt(data, form="markdown")
    assert "`sut: external`" in page and "slim|rpc" not in page
    assert receipt(report(result("SEND"), transport="HTTP+JSON"))["results"][0]["binding"] == "rest"


def test_a_runners_own_values_are_published_as_json_without_passwords(receipt):
    own = {"latency": {"https://me:secret@a.example": float("inf"), "mean": float("nan")}}
    (extra,) = receipt(report(result("SEND")) | own)["results"][0]["extra"]
    assert extra == {"latency": {"https://a.example": "Infinity", "mean": "NaN"}}


def test_a_failure_before_any_step_is_not_held_against_an_operation(receipt):
    steps = [{"id": "cancel", "result": "pass", "duration_ms": 1}]
    undeclared = result("GET", "fail", failure={"message": "no such behaviour"})
    made = receipt(report(undeclared, result("CANCEL", steps=steps)))
    assert statuses(made, "jsonrpc")["get_task"] == "not tried"
    assert made["results"][0]["failed"] == 1


INSTANCES = f"""{HEAD}
suites:
  - id: all
    name: All
    tests:
      - id: T-RAW-001
        name: Raw
        level: may
        transport: [jsonrpc]
        steps: [{{id: raw, raw: {{method: POST, path: /, body: {{method: Nothing}}}}}}]
      - id: T-STREAM-001
        name: Streams, and forgets to say so
        level: may
        steps: [{{id: stream, operation: subscribe_to_task}}]
      - id: T-PLAIN-001
        name: Applies to every instance
        level: may
        steps: [{{id: get, operation: get_task}}]
      - id: T-OFF-001
        name: Without streaming
        level: may
        preconditions: {{capabilities: {{streaming: false}}}}
        steps: [{{id: stream, operation: subscribe_to_task, expect_error: {{}}}}]
      - id: T-AUTH-001
        name: With authentication
        level: may
        preconditions: {{authentication: true}}
        steps: [{{id: get, operation: get_task}}]
""".encode()


@pytest.mark.parametrize("order", [1, -1])
def test_instances_combine_without_results_that_could_not_apply(receipt, source, order):
    def instance(*outcomes):
        names = ("RAW", "STREAM", "PLAIN", "OFF", "AUTH")
        return report(*map(result, names, outcomes))

    source.commit({"all.acts.yaml": INSTANCES})
    default = instance("pass", "pass", "pass", "skip", "skip")
    reduced = instance("pass", "fail", "pass", "pass", "skip")
    auth = instance("fail", "pass", "fail", "skip", "pass")
    made = receipt(*[default, reduced, auth][::order])
    (combined,) = made["results"]
    assert [failure["id"] for failure in combined["failures"]] == ["T-PLAIN-001"]
    assert (combined["passed"], combined["scope"]["may"]["reconfigured"]) == (4, 2)
    uncounted = [each["tests"] for each in made["deviations"] if "not counted" in each["text"]]
    assert uncounted == [["T-RAW-001"], ["T-STREAM-001"]]
    assert receipt(auth)["results"][0]["failed"] == 2


@pytest.mark.parametrize("manifest", [True, False])
def test_one_file_is_counted_against_the_corpus_that_its_commit_names(
    receipt, acts, source, manifest
):
    files = {"all.acts.yaml": CORPUS, "more.acts.yaml": INSTANCES.replace(b"id: all", b"id: more")}
    if manifest:
        files["suite.acts.yaml"] = f"{HEAD}\ninclude: [all.acts.yaml, more.acts.yaml]\n".encode()
    source.commit(files)
    acts("mirror", "--repo", "source", "--rev", "main")
    whole = receipt(report(result("PLAIN")))["claim"]
    assert "0 of 2 applicable MUST" in whole
    for file in ("source/acts/more.acts.yaml", "acts-mirror/more.acts.yaml"):
        assert receipt(report(result("PLAIN")), corpus=file)["claim"] == whole


@pytest.mark.parametrize(
    ("get", "send", "transport", "code", "message"),
    [
        ("fail", "pass", "jsonrpc", 0, ""),
        ("fail", "pass", "slimrpc", 1, "not as a known failure (slimrpc): T-GET-001"),
        ("fail", "fail", "jsonrpc", 1, "not as a known failure (JSON-RPC): T-SEND-001"),
        ("error", "pass", "jsonrpc", 1, "not as a known failure (JSON-RPC): T-GET-001"),
        ("pass", "pass", "jsonrpc", 1, "no longer a known failure (JSON-RPC): T-GET-001"),
        ("skip", "pass", "jsonrpc", 0, "but not run (JSON-RPC): T-GET-001"),
        ("skip", "skip", "jsonrpc", 2, "no test passed or failed"),
    ],
)
def test_known_failures_gate_a_report(acts, source, tmp_path, get, send, transport, code, message):
    others = result("CANCEL", "skip"), result("PARSE", "skip")
    data = report(result("GET", get), result("SEND", send), *others, transport=transport)
    known = b"{format: 1, failures: [{reason: No store, tests: [T-GET-001], transport: [jsonrpc]}]}"
    write(tmp_path, {"r.json": json.dumps(data).encode(), "known.yaml": known})
    options = ("--corpus", "source/acts", "--known-failures", "known.yaml", *OPTIONS)
    done = acts("receipt", "r.json", *options)
    assert done.exit_code == code and message in done.stderr
    assert ("(known: No store)" in done.stdout) == (get == "fail" and transport == "jsonrpc")


@pytest.mark.parametrize(
    ("lacking", "said", "code"),
    [(None, {}, 0), ("CANCEL", {}, 1), ("GET", {}, 0), ("CANCEL", {"selection": "--tag smoke"}, 0)],
)
def test_a_report_cut_short_does_not_open_the_gate(acts, source, tmp_path, lacking, code, said):
    """Only a known failure may be absent, or what a stated selection leaves out."""
    results = [result("GET", "fail"), result("SEND"), result("CANCEL"), result("PARSE")]
    data = report(*(each for each in results if each["name"] != lacking), **said)
    known = b"{format: 1, failures: [{reason: No store, tests: [T-GET-001]}]}"
    write(tmp_path, {"r.json": json.dumps(data).encode(), "known.yaml": known})
    arguments = ("receipt", "r.json", "--corpus", "source/acts", *OPTIONS)
    done = acts(*arguments, "--known-failures", "known.yaml")
    assert done.exit_code == code
    assert ("states no selection (JSON-RPC): T-CANCEL-001" in done.stderr) == bool(code)
    assert acts(*arguments).exit_code == 0


def test_no_credential_of_a_reports_urls_is_published(receipt, acts, tmp_path):
    failure = {"message": "401 for 'http://a.test/?key=s3cret'.", "actual": ["ws://me:s3cret@a"]}
    data = report(
        result("SEND", "fail", failure=failure),
        result("GET", "skip", skip_reason="no store at postgres://me:s3cret@db/x"),
        endpoint_mode="at https://me:s3cret@a.test/x",
    )
    data |= {"sut": {"url": "http://a.test/?key=s3cret"}}
    page = receipt(data, form="markdown")
    assert "s3cret" not in page and "`https://a.test/x`" in page
    assert receipt(data)["results"][0]["failures"][0]["message"] == "401 for 'http://a.test?…'."
    write(tmp_path, {"before.json": json.dumps(report(result("SEND"), result("GET"))).encode()})
    comment = acts("diff", "before.json", "0.json", "--format", "markdown").stdout
    assert "s3cret" not in comment and "ws://a" in comment
    assert acts("catalogue", "source/acts", "--out", "site", "--report", "0.json").exit_code == 0
    assert not [path for path in tmp_path.glob("site/**/*.*") if b"s3cret" in path.read_bytes()]


def test_a_rerun_undoes_no_failure_of_a_report_that_merges_instances(receipt, source):
    on = "      - {id: T-ON-001, name: Streams, level: may, preconditions: {capabilities: "
    on += "{streaming: true}}, steps: [{id: stream, operation: subscribe_to_task}]}\n"
    source.commit({"all.acts.yaml": INSTANCES + on.encode()})
    merged = report(*map(result, ("ON", "OFF", "AUTH")), result("RAW", "fail"))
    (combined,) = receipt(merged, report(result("RAW")))["results"]
    assert [failure["id"] for failure in combined["failures"]] == ["T-RAW-001"]


@pytest.mark.parametrize("part", ["part", "part/more.acts.yaml"])
def test_a_part_with_a_manifest_of_its_own_is_counted_against_the_whole(receipt, source, part):
    source.commit(
        {
            "suite.acts.yaml": f"{HEAD}\ninclude: [all.acts.yaml, part/suite.acts.yaml]".encode(),
            "all.acts.yaml": CORPUS,
            "part/suite.acts.yaml": f"{HEAD}\ninclude: [more.acts.yaml]".encode(),
            "part/more.acts.yaml": INSTANCES.replace(b"id: all", b"id: more"),
        }
    )
    claim = receipt(report(result("PLAIN")), corpus=f"source/acts/{part}")["claim"]
    assert "0 of 2 applicable MUST" in claim


def test_only_a_commit_may_be_abbreviated(receipt):
    first, second = (report(result("SEND")) for _ in range(2))
    first["sdk"]["version"], second["sdk"]["version"] = "20260102", "202601021"
    assert "a receipt is for one build" in receipt(first, second)
