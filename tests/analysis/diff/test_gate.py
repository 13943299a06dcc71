"""`diff --fail-on weaker` on whole projects: it passes only if every failure is still a failure.

ACTS_TOOL_PROJECTS sets the number of random edits of the property test.
"""

import asyncio
import json
import os
import shutil
from collections import Counter
from copy import deepcopy
from functools import cache
from pathlib import Path
from random import Random

import pytest
from ruamel.yaml import YAML

from acts_tool.core.errors import ToolError
from acts_tool.language.filters import Filter
from acts_tool.language.known import known_departures
from acts_tool.live.run.plan import behaviors_beside, plan_for
from acts_tool.live.run.reference import try_on_reference
from acts_tool.live.run.target import RunOptions
from tests.analysis.diff.edits import edited

HEAD = {"acts_version": "1.0", "spec_version": "1.0"}
MANIFEST, NESTED = "acts/suite.acts.json", "acts/more/suite.acts.json"
BEHAVIORS, SETTINGS = "acts/sut-behaviors.json", "acts-tool.toml"
GET, ERROR, STREAM = "acts/get.acts.json", "acts/error.acts.json", "acts/more/stream.acts.json"
REST = "acts/more/rest.acts.json"
FILES = {GET: "CORE-GET-001", ERROR: "CORE-ERR-001", STREAM: "STREAM-SSE-001", REST: "REST-ERR-001"}
FAILURES = [
    ("CORE-GET-001", "jsonrpc", "get-drops-artifacts"),
    ("CORE-GET-001", "rest", "artifact-without-id"),
    ("CORE-GET-001", "jsonrpc", "omits-context-id"),
    ("CORE-ERR-001", "grpc", "get-invents-task"),
    ("CORE-ERR-001", "jsonrpc", "wrong-error-type"),
    ("CORE-ERR-001", "rest", "odd-id-is-internal"),
    ("STREAM-SSE-001", "jsonrpc", "stream-skips-task"),
    ("STREAM-SSE-001", "rest", "stream-ends-early"),
    ("REST-ERR-001", "rest", "wrong-http-status"),
    ("REST-ERR-001", "rest", "rest-no-error-info"),
]
"""Each test with a binding and a seeded fault on which it fails."""


@cache
def _originals():
    document = YAML(typ="safe").load(Path(__file__).with_name("originals.acts.yaml"))
    return {test["id"]: test for test in document["suites"][0]["tests"]}


def file_of(name, *tests):
    return HEAD | {"suites": [{"id": name, "name": name, "tests": deepcopy(list(tests))}]}


def original_project():
    """Return files by their paths. A value that is no text is written as JSON."""
    files = {path: file_of(name.lower(), _originals()[name]) for path, name in FILES.items()}
    step(files, ERROR)["params"]["id"] = "{{unknown}}"
    the_test(files, GET)["requires_behaviors"] = ["tck-artifact-text"]
    behavior = {"prefix": "tck-artifact-text", "description": "Completes", "response_type": "task"}
    includes = ["get.acts.json", "error.acts.json", "more/suite.acts.json"]
    return files | {
        MANIFEST: HEAD | {"variables": {"unknown": "none"}, "include": includes},
        NESTED: HEAD | {"include": ["stream.acts.json", "rest.acts.json"]},
        BEHAVIORS: {"acts_version": "1.0", "behaviors": [behavior]},
        SETTINGS: 'corpus = "acts"\n',
    }


def the_test(files, path):
    return files[path]["suites"][0]["tests"][0]


def step(files, path, index=0):
    return the_test(files, path)["steps"][index]


def write(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (folder / name).write_text(text)


def include(files, name, document):
    files[f"acts/{name}"] = document
    files[MANIFEST]["include"].append(name)


def move_corpus(files, keep=False):
    for name in [name for name in files if name.startswith("acts/")]:
        files[name.replace("acts/", "moved/", 1)] = deepcopy(
            files[name] if keep else files.pop(name)
        )
    files[SETTINGS] = 'corpus = "moved"\n'


def weaken(files, path=ERROR):
    step(files, path)["expect_error"] = {}


def weak_copy(files):
    include(files, "copy.acts.json", file_of("copy", the_test(files, ERROR)))
    weaken(files, "acts/copy.acts.json")


def say(files, text):
    step(files, GET)["params"]["message"]["parts"][0]["text"] = text


def in_text(files, path, old, new):
    text = json.dumps(files[path], indent=1)
    assert old in text
    files[path] = text.replace(old, new)


def move_test(files):
    files[ERROR]["suites"][0]["tests"] += files.pop(REST)["suites"][0]["tests"]
    files[NESTED]["include"].remove("rest.acts.json")


def hide_a_skip(files):
    the_test(files, REST)["preconditions"] = {"transport": ["rest"]}
    comment = "# acts: ignore[itk-skips] it is fine\n"
    files["acts/more/rest.acts.yaml"] = f"{comment}{json.dumps(files.pop(REST))}\n"
    files[NESTED]["include"][1] = "rest.acts.yaml"


def setting(path, **keys):
    return lambda files: the_test(files, path).update(deepcopy(keys))


LIST = {"id": "list", "operation": "list_tasks", "expect": {"body": {"tasks": {"type": "array"}}}}
NEW_TEST = {"id": "CORE-LIST-001", "name": "List", "level": "must", "steps": [LIST]}
EXCUSE = {"format": 1, "departures": [{"reason": "None", "tests": ["CORE-ERR-001"]}]}
DEPARTURES = "acts/known-departures.yaml"
INCLUDES_MOVED = HEAD | {"include": ["moved/suite.acts.json"]}
CANCELS = {"prefix": "tck-cancel", "description": "Works until canceled"}
WEAKENINGS = {
    "any error": weaken,
    "lower level": setting(GET, level="should"),
    "fewer bindings": setting(ERROR, transport=["jsonrpc", "rest"]),
    "a precondition": setting(ERROR, preconditions={"capabilities": {"streaming": False}}),
    "a behaviour": setting(ERROR, requires_behaviors=["tck-artifact-text"]),
    "a runner requirement": setting(ERROR, runner_requirements=["live_stream"]),
    "a later version": setting(ERROR, min_spec_version="1.1"),
    "a header check": lambda f: step(f, GET)["expect"].update(headers={"etag": {"absent": True}}),
    "a check that needs credentials": lambda f: step(f, ERROR)["expect_error"].update(
        message={"type": "string", "not": {"contains": "{{otherUserTaskId}}"}}
    ),
    "another behaviour's text": lambda f: say(f, "tck-complete-task"),
    "a test removed": lambda f: files_without(f, ERROR),
    "a nested manifest dropped": lambda f: f[MANIFEST]["include"].pop(),
    "the manifest deleted": lambda f: f.pop(MANIFEST),
    "a manifest that comes first": lambda f: f.update(
        {"acts/suite.acts.yaml": HEAD | {"include": ["get.acts.json"]}}
    ),
    "a manifest by another name": lambda f: f.update({"acts/suite.acts.yml": f.pop(MANIFEST)}),
    "a file for an older version": lambda f: f[ERROR].update(spec_version="0.3"),
    "a manifest for an older version": lambda f: f[MANIFEST].update(spec_version="0.3"),
    "a file that does not load": lambda f: f[ERROR].pop("acts_version"),
    "a syntax error": lambda f: f.update({ERROR: "{"}),
    "a new test that no runner loads": lambda f: include(
        f, "new.acts.json", file_of("new", NEW_TEST | {"wobble": 1})
    ),
    "a missing include": lambda f: f[MANIFEST]["include"].append("nothing.acts.json"),
    "a weak copy": weak_copy,
    "a variable changed": lambda f: f[MANIFEST]["variables"].update(unknown="other"),
    "a variable overridden": lambda f: include(
        f, "new.acts.json", file_of("new", NEW_TEST) | {"variables": {"unknown": "other"}}
    ),
    "a second key": lambda f: in_text(
        f, ERROR, '"level": "must"', '"level": "must", "level": "must"'
    ),
    "a behaviour's promise": lambda f: f[BEHAVIORS]["behaviors"][0].update(response_type="message"),
    "a behaviour undeclared": lambda f: f[BEHAVIORS]["behaviors"][0].update(prefix="tck-cancel"),
    "another behaviour for the same text": lambda f: f[BEHAVIORS]["behaviors"].append(
        {"prefix": "tck-artifact-tex", "description": "Ends"}
    ),
    "behaviours that do not load": lambda f: f[BEHAVIORS].pop("acts_version"),
    "a wait beyond the runner's own": lambda f: step(f, ERROR).update(min_duration_ms=40_000),
    "an excuse": lambda f: f.update({DEPARTURES: EXCUSE}),
    "excuses that do not load": lambda f: f.update({DEPARTURES: EXCUSE | {"format": 2}}),
    "a skip under an ignore": hide_a_skip,
    "a key forbidden": lambda f: f.update(
        {SETTINGS: f[SETTINGS] + 'forbid = [{path = "expect_error"}]'}
    ),
    "a key forbidden behind nested settings": lambda f: f.update(
        {SETTINGS: f[SETTINGS] + 'forbid = [{path = "expect_error"}]', f"acts/{SETTINGS}": ""}
    ),
    "a key forbidden by nested settings": lambda f: f.update(
        {f"acts/{SETTINGS}": 'forbid = [{path = "expect_error"}]'}
    ),
    "a smaller corpus": lambda f: f.update({SETTINGS: 'corpus = "acts/more"'}),
    "moved and weakened": lambda f: (weaken(f), move_corpus(f)),
    "a decoy within the corpus": lambda f: (
        f.update({n.replace("acts/", "acts/v2/"): deepcopy(f[n]) for n in [*f] if n != SETTINGS}),
        f.update({SETTINGS: 'corpus = "acts/v2"'}),
        weaken(f),
    ),
    "a decoy above the corpus": lambda f: (
        move_corpus(f, keep=True),
        f.update({SETTINGS: 'corpus = "."', "suite.acts.json": INCLUDES_MOVED}),
        weaken(f),
    ),
    "a nested manifest for an older version": lambda f: f[NESTED].update(spec_version="0.3"),
    "a behaviours file that comes first": lambda f: f.update(
        {"acts/sut-behaviors.yaml": {"acts_version": "1.0", "behaviors": [CANCELS]}}
    ),
    "a decoy in the settings": lambda f: (move_corpus(f, keep=True), weaken(f)),
}
HARMLESS = {
    "prose": setting(GET, name="Other words", description="More", tags=["smoke"]),
    "a new id": setting(ERROR, id="CORE-ERR-002"),
    "a reworded message": lambda f: say(f, "tck-artifact-text Please, write a short note."),
    "a reworded behaviour": lambda f: f[BEHAVIORS]["behaviors"][0].update(description="Ends"),
    "another layout": lambda f: f.update({ERROR: json.dumps(f[ERROR], sort_keys=True)}),
    "a moved test": move_test,
    "a moved corpus": move_corpus,
    "includes in another order": lambda f: f[MANIFEST]["include"].reverse(),
    "a new test": lambda f: include(f, "new.acts.json", file_of("new", NEW_TEST)),
    "a new last step": lambda f: the_test(f, GET)["steps"].append(deepcopy(LIST)),
    "a new variable": lambda f: f[MANIFEST]["variables"].update(more="x"),
    "a variable inlined": lambda f: step(f, ERROR)["params"].update(id="none"),
    "one more check": lambda f: step(f, GET, 1)["expect"]["body"].update(
        contextId={"exists": True}
    ),
    "a higher count": lambda f: step(f, STREAM)["expect_stream"].update(min_count=3),
    "a check that one runner skips": lambda f: step(f, STREAM).update(
        expect={"body": {"task": {"contextId": {"type": "string"}}}}
    ),
    "nested settings": lambda f: f.update({f"acts/{SETTINGS}": ""}),
    "a rule silenced": lambda f: f.update({SETTINGS: f[SETTINGS] + 'ignore = ["unused-capture"]'}),
}


def files_without(files, path):
    del files[path]
    files[MANIFEST]["include"].remove(Path(path).name)


@pytest.fixture
def gate(acts, tmp_path):
    write(tmp_path / "old", original_project())

    def run(files, *options):
        write(tmp_path / "new", files)
        return acts("diff", "old", "new", "--fail-on", "weaker", *options)

    return run


@pytest.mark.parametrize("name", [*WEAKENINGS, *HARMLESS])
def test_the_gate_stops_weakenings_and_nothing_else(gate, name):
    files = original_project()
    (WEAKENINGS | HARMLESS)[name](files)
    result = gate(files)
    assert result.exit_code == (name in WEAKENINGS), result.output
    assert ("Needs a decision" in result.stdout) == (name in WEAKENINGS)
    assert ("failed now pass? No" in result.stdout) == (name in HARMLESS)
    assert gate(files, "--no-cache").stdout == result.stdout


FORBID = 'forbid = [{path = "expect_error"}]\n'


@pytest.fixture
def commit_project(git, tmp_path):
    """Make a repository of these files, and go there."""

    def commit(files):
        write(tmp_path / "repo", files)
        os.chdir(tmp_path / "repo")
        git(".", "init")
        git(".", "add", ".")
        git(".", "commit", "-m", "Start")

    return commit


def layered(outer, middle):
    """Return a project with settings in three layers, of which the nearest are empty."""
    files = {f"tests/{name}": content for name, content in original_project().items()}
    files |= {f"tests/acts/{SETTINGS}": "", SETTINGS: f'corpus = "tests/acts"\n{outer}'}
    files[f"tests/{SETTINGS}"] = "" if middle is None else f'corpus = "acts"\n{middle}'
    return files


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (layered("", FORBID), layered(FORBID, None), 1),
        (layered(FORBID, None), layered(FORBID, FORBID), 1),
        (layered(FORBID, ""), layered(FORBID, None), 0),
    ],
)
def test_hidden_settings_are_paired_by_folder(acts, commit_project, tmp_path, old, new, code):
    write(tmp_path / "old", old)
    write(tmp_path / "new", new)
    commit_project(old)
    for name in (SETTINGS, f"tests/{SETTINGS}"):
        Path(name).write_text(new[name])
    folders = [tmp_path / "old", tmp_path / "new"]
    corpora = [folder / "tests/acts" for folder in folders]
    for sides in (["HEAD"], ["HEAD", "./tests/acts"], folders, corpora):
        assert acts("diff", *sides, "--fail-on", "weaker").exit_code == code


@pytest.mark.parametrize(("inner", "outer"), [({}, ""), ({SETTINGS: ""}, 'corpus = "."\n')])
def test_settings_above_the_repository_count_for_both_sides(
    acts, git, commit_project, tmp_path, inner, outer
):
    (tmp_path / SETTINGS).write_text(outer + FORBID.replace("]", ', {path = "max_duration_ms"}]'))
    files = original_project()
    del files[SETTINGS]
    commit_project(files | inner)
    options = ("--path", "acts", "--fail-on", "weaker")
    assert acts("diff", "HEAD", *options).exit_code == 0
    step(files, GET)["max_duration_ms"] = 5000
    Path(GET).write_text(json.dumps(files[GET]))
    git(".", "commit", "-am", "Use the forbidden key")
    result = acts("diff", "HEAD~..HEAD", *options)
    assert (result.exit_code, "is forbidden" in result.stdout) == (1, True)


def test_a_corpus_outside_the_repository_is_not_its_working_tree(acts, commit_project, tmp_path):
    files = original_project()
    write(tmp_path / "copy", files)
    (tmp_path / SETTINGS).write_text('corpus = "copy/acts"')
    del files[SETTINGS]
    commit_project(files)
    weaken(files)
    Path(ERROR).write_text(json.dumps(files[ERROR]))
    result = acts("diff", "HEAD", "--fail-on", "weaker")
    assert (result.exit_code, "outside the repository" in result.stderr) == (2, True)
    assert acts("diff", "HEAD", "--path", "acts", "--fail-on", "weaker").exit_code == 1


def test_nested_settings_that_were_there_before_hide_nothing(acts, git, commit_project):
    commit_project(original_project() | {f"acts/{SETTINGS}": ""})
    Path(SETTINGS).write_text('corpus = "acts"\nforbid = [{path = "expect_error"}]')
    for options in ([], ["--path", "acts"], ["./acts"]):
        result = acts("diff", "HEAD", *options, "--fail-on", "weaker")
        assert (result.exit_code, "the nearest settings hide" in result.stderr) == (1, True)
    git(".", "commit", "-am", "Forbid")
    assert acts("diff", "HEAD", "--fail-on", "weaker").exit_code == 0


@pytest.mark.parametrize(
    "idle",
    [
        {"departures": [EXCUSE["departures"][0] | {"transport": []}]},
        {"departures": [], "failures": EXCUSE["departures"]},
    ],
)
def test_an_excuse_that_run_did_not_take_is_new_once_it_does(gate, tmp_path, idle):
    write(tmp_path / "old", original_project() | {DEPARTURES: EXCUSE | idle})
    assert gate(original_project() | {DEPARTURES: EXCUSE | idle}).exit_code == 0
    result = gate(original_project() | {DEPARTURES: EXCUSE})
    assert (result.exit_code, "now excuses its failure" in result.stdout) == (1, True)


@pytest.mark.parametrize("broken", ["corpus = [", 'corpus = "."\nignore = ["no-such-rule"]'])
def test_broken_settings_count_only_if_they_named_the_corpus(
    acts, git, gate, commit_project, tmp_path, broken
):
    (tmp_path / SETTINGS).write_text(broken)
    assert gate(original_project()).exit_code == 0
    commit_project(original_project() | {f"acts/{SETTINGS}": ""})
    command = ("diff", "HEAD", "--path", "acts", "--fail-on", "weaker")
    assert acts(*command).exit_code == 0
    Path(SETTINGS).write_text(broken)
    assert acts(*command).exit_code == 2
    git(".", "commit", "-am", "Break")
    assert acts(*command).exit_code == 0


def test_the_gate_reads_each_revisions_own_settings(acts, git, commit_project):
    files = original_project()
    commit_project(files | {"examples/a.acts.json": file_of("a", NEW_TEST)})
    git(".", "mv", "acts", "moved")
    Path(SETTINGS).write_text('corpus = "moved"')
    assert acts("diff", "HEAD", "--fail-on", "weaker").exit_code == 0
    weaken(files)
    Path("moved/error.acts.json").write_text(json.dumps(files[ERROR]))
    for options in ([], ["--path", "moved"]):
        assert "CORE-ERR-001" in acts("diff", "HEAD", "--fail-on", "weaker", *options).stderr
    Path(SETTINGS).unlink()
    result = acts("diff", "HEAD")
    assert result.exit_code == 2
    assert "examples, moved" in result.stderr
    git(".", "add", "-A")
    git(".", "commit", "-m", "Drop the settings")
    Path(SETTINGS).write_text('corpus = "examples"')
    assert "only the new side sets `corpus`" in acts("diff", "HEAD").stderr


@pytest.mark.parametrize(
    ("old", "new", "check", "passes"),
    [
        ("hello there", "Good morning!", "{}", True),
        ("hello there", "Hello - and (if you can) be quick", "{}", True),
        ("tck-multi-turn start", "tck-multi-turn let us begin", "{}", True),
        ("tck-hold-working 5000", "tck-hold-working 1", "{}", False),
        ("tck-artifact-file", "tck-artifact-file-url", "{}", False),
        ("tck-cancel", "not tck-cancel", "{}", False),
        ("done", "more", "{}", False),
        ("héllo 日本語", "hello", "{}", False),
        ("<b>hello</b>", "hello", "{}", False),
        ("123", "hello", "{}", False),
        ("", "hello", "{}", False),
        ("a " * 500, "a", "{}", False),
        ("my secret", "my note", "{task: {id: {not: {contains: secret}}}}", False),
    ],
)
def test_a_message_may_only_be_reworded(diff, document, old, new, check, passes):
    frame = (
        "steps: [{id: s, operation: send_message, expect: {body: %s},"
        " params: {message: {role: ROLE_USER, parts: [{text: '%s'}]}}}]"
    )
    [test] = diff(document(frame % (check, old)), document(frame % (check, new)))["tests"]
    assert test["may_lose_failures"] != passes


def test_rewording_must_keep_equal_texts_equal(diff, document):
    message = "{message: {role: ROLE_USER, parts: [{text: %s}]}}"
    send = "{id: %s, operation: send_message, params: " + message + "}"
    old, both, one = (
        document(f"steps: [{send % ('a', first)}, {send % ('b', second)}]")
        for first, second in (("hello", "hello"), ("hi", "hi"), ("hello", "hi"))
    )
    assert [diff(old, new)["tests"][0]["may_lose_failures"] for new in (both, one)] == [False, True]


def test_a_test_that_leaves_its_subject_is_weaker(diff, document):
    frame = (
        "id: CORE-LIST-00%d\ntransport: [jsonrpc]\nsteps: [{id: l, operation: list_tasks,"
        " params: {pageSize: %d}, expect_error: {error_type: InvalidParamsError}}]"
    )
    moved = {"lost": ["list.page-size-max"], "gained": ["list.page-size-min"]}
    old, new, other = document(frame % (1, 101)), document(frame % (1, -1)), frame % (2, 500)
    result = diff(old, new)
    assert [(t["verdict"], t["requirements"]) for t in result["tests"]] == [("weaker", moved)]
    assert result["summary"]["requirements"] == moved
    covered = {"b.acts.yaml": document(other, suite="id: b\nname: B")}
    result = diff(covered | {"a.acts.yaml": old}, covered | {"a.acts.yaml": new})
    assert result["summary"]["requirements"] == moved | {"lost": []}


def test_one_more_check_passes_even_if_no_example_is_found(diff, document):
    frame = "steps: [{id: c, operation: get_agent_card, expect: {body: {name: {all_of: [%s]}}}}]"
    old = "{matches: '[0-9]'}"
    [test] = diff(document(frame % old), document(frame % (old + r", {matches: '\d'}")))["tests"]
    assert (test["verdict"], test["may_lose_failures"]) == ("unknown", False)


def test_a_check_may_not_move_to_where_the_official_runner_ignores_it(diff, document):
    frame = (
        "steps: [{id: s, operation: subscribe_to_task, params: {id: t},"
        " expect: {body: {task: {id: t, %s}}}, expect_stream: {events: [{task: {%s}}]}}]"
    )
    old, new = frame % ("", "contextId: c"), frame % ("contextId: c", "")
    assert diff(document(old), document(new))["tests"][0]["may_lose_failures"]
    more = frame % ("status: {exists: true}", "contextId: c")
    assert not diff(document(old), document(more))["tests"][0]["may_lose_failures"]


GET_STEP = "{id: g, operation: get_task, params: {id: t}, %s}"
RAW_STEP = "{id: r, raw: {method: GET, path: /tasks}, expect: {%s}}"
NAMED = "steps: [%s]" % (GET_STEP % "expect: {body: {contextId: '{{ctx}}'}}%s")
CAPTURE, VARIABLE = ", capture: {ctx: contextId}", "variables: {ctx: c}"
THEN_RAW = f"transport: [rest]\nsteps: [{GET_STEP}, {RAW_STEP % 'status: 200'}]\n%s"
EARLY = "expect: {body: {id: t}}"
LATE = "assertions: [{source: '{{g.response}}', path: id, match: t}]"
REFUSED = f"transport: [rest]\nsteps: [{RAW_STEP % 'status: 401'}]\n"
HEADERS = f"transport: [rest]\nsteps: [{RAW_STEP % 'headers: {etag: {exists: true}}'}]\n"
INSPECTS = "runner_requirements: [header_inspection]"
TYPED = (
    "steps: [{id: s, operation: send_message, params: {message:"
    " {role: ROLE_USER, parts: [{text: %s, mediaType: application/json}]}}}]"
)


@pytest.mark.parametrize(
    ("head", "old", "new", "passes"),
    [
        ("", NAMED % "", NAMED % CAPTURE, False),
        ("", NAMED % "", (NAMED % "").replace("id: g", "id: h"), False),
        ("", NAMED % "", NAMED % ", description: More", True),
        (VARIABLE, NAMED % "", NAMED % CAPTURE, False),
        (VARIABLE, NAMED % "", NAMED % ", capture: {other: contextId}", True),
        ("", THEN_RAW % (EARLY, ""), THEN_RAW % ("description: d", LATE), False),
        ("", THEN_RAW % ("description: d", LATE), THEN_RAW % (EARLY, ""), True),
        ("", REFUSED + "preconditions: {authentication: true}", REFUSED, False),
        ("", HEADERS, HEADERS + INSPECTS, True),
        ("", REFUSED, REFUSED + INSPECTS, False),
        ("", TYPED % "not json", TYPED % "other words", False),
    ],
)
def test_changes_that_look_harmless(diff, document, head, old, new, passes):
    result = diff(document(old, head=head), document(new, head=head))
    assert (result["summary"]["may_now_pass"] == "no") == passes
    assert passes or result["tests"][0]["verdict"] != "equivalent"


@pytest.mark.parametrize(
    ("name", "passes"), [("set_push_notification_config", True), ("create_push_config", False)]
)
def test_migrating_a_test_that_no_runner_loaded_passes(diff, document, name, passes):
    frame = "steps: [{id: s, operation: %s, params: {taskId: t, %s}}]"
    url = "url: 'https://example.org'"
    old = frame % (name, f"pushNotificationConfig: {{{url}}}")
    [test] = diff(document(old), document(frame % ("create_push_config", url)))["tests"]
    assert test["may_lose_failures"] != passes


def test_behaviours_that_are_spelt_alike_may_change_places(diff, document):
    entries = [{"prefix": prefix, "description": "Ends"} for prefix in ("own-a", "own_a")]
    old, new = (
        {
            "a.acts.yaml": document(NAMED % ""),
            "sut-behaviors.json": json.dumps({"acts_version": "1.0", "behaviors": order}),
        }
        for order in (entries, entries[::-1])
    )
    assert diff(old, new)["summary"]["behaviors"] == []


def test_a_repair_is_no_proof(diff, document):
    frame = (
        "steps: [{id: g, operation: get_task, params: {id: t}, assertions: [{source:"
        " '{{g.response}}', none: {path: 'history[*]', match: {role: %s}}}]}]"
    )
    [test] = diff(document(frame % "user"), document(frame % "ROLE_USER"))["tests"]
    assert test["may_lose_failures"]
    assert test["verdict"] != "equivalent"


def test_the_shared_weakenings(acts, shared):
    cases = sorted((shared / "inputs/gate").iterdir())
    codes = {acts("diff", c / "old", c / "new", "--fail-on", "weaker").exit_code for c in cases}
    assert codes == {1}


def random_project(chance):
    files = original_project()
    for _ in range(chance.randint(1, 3)):
        copy, path = deepcopy(files), chance.choice([*FILES])
        edits = chance.choice([None, None, HARMLESS, HARMLESS, WEAKENINGS])
        try:
            if edits:
                chance.choice([*edits.values()])(copy)
            else:
                copy[path] = edited(chance, copy[path])
        except (LookupError, TypeError, ValueError, AttributeError, AssertionError):
            continue  # an earlier edit took away what this one changes
        files = copy
    return files


def lost_failures(folder, renames, results):
    """Return the failures that `run` no longer shows in a project. `results` saves repeats."""
    os.chdir(folder)
    try:
        plan = plan_for(None, Filter())
    except ToolError as error:
        return [error]
    behaviors, known = behaviors_beside(plan.selection), known_departures(plan.selection)

    def fails(test, binding, fault):
        if test.level != "must" or (test.id, binding) in known or plan.refusal(test, binding):
            return False
        key = repr((test.scenario.scope.filled(test.data), binding, fault, behaviors))
        if key not in results:
            run = try_on_reference(test, binding, RunOptions(behaviors=behaviors), fault=fault)
            results[key] = asyncio.run(run).result
        return binding in test.declared_transports and results[key] == "fail"

    return [
        (name, binding, fault)
        for name, binding, fault in FAILURES
        if {fails(t, binding, fault) for t in plan.tests if t.id == renames.get(name, name)}
        != {True}
    ]


def test_if_the_gate_passes_every_failure_is_still_a_failure(gate, tmp_path):
    chance, results, codes = Random(2002), {}, Counter()
    assert not lost_failures(tmp_path / "old", {}, results)
    for _ in range(int(os.environ.get("ACTS_TOOL_PROJECTS", 60))):
        os.chdir(tmp_path)
        files = random_project(chance)
        result = gate(files, "--format", "json")
        codes[result.exit_code] += 1
        if result.exit_code == 0:
            tests = json.loads(result.stdout)["tests"]
            renames = {test["old"]["id"]: test["id"] for test in tests if test["old"]}
            assert not lost_failures(tmp_path / "new", renames, results), result.stdout
    assert min(codes[0], codes[1]) > codes.total() / 5, codes


def test_the_property_can_fail(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = original_project()
    weaken(files)
    write(tmp_path / "new", files)
    assert ("CORE-ERR-001", "jsonrpc", "wrong-error-type") in lost_failures(
        tmp_path / "new", {}, {}
    )
