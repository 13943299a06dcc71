import json

import pytest

from acts_tool.live.check import extensions
from acts_tool.live.check.a2ui import URI
from tests.live.check.agents import task

BASIC = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json"
TEXT = {"id": "root", "component": "Text", "text": "High water"}
LABEL = {"metadata": {"mimeType": "application/a2ui+json"}}


def surface(*components, catalog=BASIC):
    return [
        {"version": "v1.0", "createSurface": {"surfaceId": "s", "catalogId": catalog}},
        {"version": "v1.0", "updateComponents": {"surfaceId": "s", "components": [*components]}},
    ]


@pytest.fixture
def sending(hello):
    def start(*parts, **card):
        agent = hello(**card)
        agent.task = task("COMPLETED", artifacts=[{"artifactId": "a", "parts": [*parts]}])
        return agent

    return start


def faults(done):
    rows = [row for row in done.checks if row["result"] in ("fail", "warn")]
    return [(row["result"], (row["path"] or "").partition("parts[0].")[2]) for row in rows]


def test_required_and_wanted_extensions_are_activated_and_named(hello, check):
    declared = [{"uri": "urn:needed", "required": True}, {"uri": "urn:unused"}]
    agent = hello(capabilities={"extensions": declared})
    done = check(agent, "--extension", "urn:mine")
    assert agent.server.requests[0].headers["A2A-Extensions"] == "urn:mine,urn:needed"
    assert ("pass", "extensions", "activated urn:needed, as the card requires") in done.rows
    assert [row[:2] for row in done.faults] == [("warn", "extensions")]


OLD = [
    {"beginRendering": {"surfaceId": "s", "root": "r"}},
    {
        "surfaceUpdate": {
            "surfaceId": "s",
            "components": [{"id": "r", "component": {"Divider": {}}}],
        }
    },
]
COMPONENT = "data[1].updateComponents.components[0]"


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({"data": surface(TEXT), **LABEL}, []),
        ({"data": OLD[:1], **LABEL}, [("fail", "data[0]"), ("warn", "data[0]")]),
        ({"data": surface(TEXT)}, [("fail", "metadata.mimeType")]),
        ({"data": {"messages": surface(TEXT)}, **LABEL}, [("fail", "data")]),
        ({"text": "[]", **LABEL}, [("fail", "data")]),
        ({"data": [{"deleteSurface": {"surfaceId": "s"}}], **LABEL}, [("fail", "data[0]")]),
        ({"data": surface(TEXT | {"text": {"a": 3}}), **LABEL}, [("fail", f"{COMPONENT}.text")]),
        (
            {"data": surface(TEXT | {"component": "Txt"}), **LABEL},
            [("fail", f"{COMPONENT}.component")],
        ),
        ({"data": surface(TEXT, TEXT | {"id": "lost"}), **LABEL}, [("warn", "data[1]")]),
        ({"data": surface(TEXT, catalog="urn:ours"), **LABEL}, [("warn", "data[0]")]),
    ],
)
def test_a2ui_parts(sending, check, part, expected):
    done = check(sending(part, capabilities={"extensions": [{"uri": URI}]}))
    assert faults(done) == expected
    assert any(row[:2] == ("pass", "a2ui") for row in done.rows) == (done.exit_code == 0)


@pytest.mark.parametrize("data", [OLD, OLD[::-1]])
def test_a2ui_0_8_in_either_order(sending, check, data):
    agent = sending({"data": data, "metadata": {"mimeType": "application/json+a2ui"}})
    assert check(agent, "--a2ui").faults == []


def test_a2ui_is_checked_undeclared_and_can_be_demanded(sending, check):
    assert check(sending({"data": surface({"id": "root"}), **LABEL})).exit_code == 1
    plain = sending({"text": "Hi"})
    assert [row[:2] for row in check(plain, "--a2ui").faults] == [("fail", "a2ui")]
    assert BASIC in json.dumps(plain.calls[1])


def test_a_catalog_of_ones_own(sending, check, tmp_path):
    properties = {"component": {"const": "Gauge"}, "level": {"type": "number"}}
    gauge = {"type": "object", "properties": properties, "required": ["component", "level"]}
    catalog = {"catalogId": "urn:ours", "protocolVersion": "1.0", "components": {"Gauge": gauge}}
    (tmp_path / "ours.json").write_text(json.dumps(catalog))
    for level, expected in ((1, []), ("high", [("fail", f"{COMPONENT}.level")])):
        data = surface({"id": "root", "component": "Gauge", "level": level}, catalog="urn:ours")
        done = check(sending({"data": data, **LABEL}), "--a2ui-catalog", "ours.json")
        assert faults(done) == expected


@pytest.mark.parametrize("fault", [{"type": "NUMBER"}, {"$ref": "#/$defs/No"}, {"$ref": "URL/a"}])
def test_a_broken_catalog_is_refused_and_fetches_nothing(mock, acts, tmp_path, fault):
    server, gauge = mock(), {"type": "object", "properties": {"level": fault}}
    catalog = {"catalogId": "urn:ours", "protocolVersion": "1.0", "components": {"Gauge": gauge}}
    (tmp_path / "ours.json").write_text(json.dumps(catalog).replace("URL", server.url))
    done = acts("check", server.url, "--a2ui-catalog", "ours.json")
    assert (done.exit_code, server.requests) == (2, []) and "ours.json" in done.stderr
    assert ("Gauge.properties.level.type`" in done.stderr) == ("type" in fault)


def test_without_the_extra_it_says_so(sending, check, acts, monkeypatch):
    monkeypatch.setattr(extensions, "has_a2ui_core", lambda: False)
    agent = sending({"data": surface(TEXT), **LABEL})
    done = check(agent)
    assert done.exit_code == 2 and "acts-tool[a2ui]" in done.faults[0][2]
    assert ("pass", "a2ui") not in [row[:2] for row in done.rows]
    done = acts("check", agent.url, "--a2ui")
    assert done.exit_code == 2 and "acts-tool[a2ui]" in done.stderr


def test_a_schema_for_a_media_type(sending, check, tmp_path):
    (tmp_path / "s.json").write_text('{"properties": {"metres": {"type": "number"}}}')
    option = ["--schema", "application/tide+json=s.json"]
    part = {"data": {"metres": "high"}, "mediaType": "Application/Tide+JSON; v=1"}
    assert faults(check(sending(part), *option)) == [("fail", "data.metres")]
    assert faults(check(sending(part | {"data": {"metres": 2}}), *option)) == []
    assert faults(check(sending({"data": {}}), *option)) == [("warn", "")]


def test_a_schema_fetches_nothing(mock, acts, tmp_path):
    server = mock()
    (tmp_path / "s.json").write_text(json.dumps({"$ref": f"{server.url}/other.json"}))
    done = acts("check", server.url, "--schema", "a/b=s.json")
    assert (done.exit_code, server.requests) == (2, []) and "s.json" in done.stderr
