"""All that each release offered still works. Additions pass.

VERSION.json is what interface.py printed at that release. Release 0.1.0 wrote the baseline, model,
mirror, proof, report and receipt in testdata/, and read the rest. testdata-0.2.0/ has what 0.2.0
wrote in their place, and the formats that it added. Never write them anew.
"""

import asyncio
import json
from pathlib import Path

import pytest

from acts_tool.agent import serve
from acts_tool.resources import GRAMMAR
from tests.release.interface import make_project, outcome, parameters

RELEASES = {
    version: json.loads(Path(__file__).with_name(f"{version}.json").read_bytes())
    for version in ("0.1.0", "0.2.0")
}
CALLS = [(version, call) for version, facts in RELEASES.items() for call in facts["calls"]]


@pytest.fixture(params=RELEASES)
def project(request, acts, tmp_path):
    """Fill the current folder with a release's stored files, and give that release's facts."""
    make_project(tmp_path, request.param)
    return RELEASES[request.param]


def stored(name):
    return json.loads(Path(name).read_bytes())


def holds(new, old):
    """Whether all of the old value is in the new one."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], item) for key, item in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_commands_and_flags(project):
    assert set(project["parameters"]) - set(parameters()) == set()


def test_rule_names(acts, project):
    assert [rule for rule in project["rules"] if acts("explain", rule).exit_code] == []
    assert acts("lint", "--ignore", ",".join(project["rules"])).exit_code == 0


def test_requirement_ids(acts):
    assert [id for id in RELEASES["0.2.0"]["requirements"] if acts("explain", id).exit_code] == []


def test_python_names():
    assert (GRAMMAR / "acts.schema.json").is_file()

    async def facts():
        async with serve("auth", fault="reveals-other-users-task") as agent:
            return agent.url, agent.token, agent.other_user_task_id

    assert all(asyncio.run(facts()))


@pytest.mark.parametrize(("version", "call"), CALLS)
def test_exit_codes_and_json_keys(acts, tmp_path, version, call):
    make_project(tmp_path, version)
    old, new = RELEASES[version]["calls"][call], outcome(call)
    assert new["exit"] == old["exit"]
    # That list is empty now: the sample's known departure is proved on the corrected agent.
    unseen = {".not_counted[].id", ".not_counted[].reason"}
    assert set(old["keys"]) - set(new["keys"]) <= unseen


@pytest.mark.parametrize("settings", ["acts-tool.toml", "pyproject.toml"])
def test_settings_and_baseline(acts, project, settings):
    if settings == "pyproject.toml":
        text = Path("acts-tool.toml").rename(settings).read_text()
        Path(settings).write_text("[tool.acts-tool]\n" + text.replace("[[", "[[tool.acts-tool."))
    assert json.loads(acts("lint", "--format", "json").stdout)["findings"] == []
    assert "poll with `repeat`" in acts("lint", "--baseline", "empty-baseline.json").stdout


def test_model(acts, project):
    sample = Path("tests/sample.acts.yaml")
    sample.write_text(sample.read_text().replace("limit: 1", "limitt: 1"))
    [finding] = json.loads(acts("lint", "--format", "json").stdout)["findings"]
    assert (finding["rule"], finding["test"]) == ("unknown-field", "CORE-LIST-901")
    assert "ListTasksRequest.limit" in acts("protocol", "diff", "built-in", "model.json").stdout


def test_provenance(acts, project):
    old = stored("mirror/provenance.json")
    assert acts("verify", "mirror").exit_code == 0
    assert acts("mirror", "--rev", "main").exit_code == 0
    new = stored("mirror/provenance.json")
    assert all(holds(new[key], old[key]) for key in ("commit", "digest", "files", "counts"))


def test_proof(acts, project):
    result = acts("catalogue", "--out", "site", "--proof", "proof.json")
    assert result.exit_code == 0 and "warning" not in result.stderr
    assert any("get-invents-task" in page.read_text() for page in Path("site").rglob("*.html"))


def test_report_and_receipt(acts, project):
    options = ["--corpus", "mirror", "--build", "4f2a91c", "--format", "json"]
    new, old = json.loads(acts("receipt", "report.json", *options).stdout), stored("receipt.json")
    del old["tool"]["version"]
    assert holds(new, old)


def test_known_departures(acts, project):
    result = acts("run", "tests", "--transport", "rest")
    assert result.exit_code == 0 and "The SDK serves any 1.x version." in result.stdout
    Path("tests/known-departures.yaml").unlink()
    assert acts("run", "tests", "--transport", "rest").exit_code == 1


def test_an_interop_report_is_recognised(acts, tmp_path):
    make_project(tmp_path, "0.2.0")
    result = acts("receipt", "interop.json", "--corpus", "mirror")
    assert result.exit_code == 2 and "interop" in result.stderr.replace("interop.json", "")
