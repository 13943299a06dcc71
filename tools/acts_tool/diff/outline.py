"""A test's data, sorted by what each key of the language is for."""

from collections.abc import Hashable
from typing import NamedTuple

from acts_tool.diff.references import Names, capture_path
from acts_tool.language.model import Step, Test
from acts_tool.values import Json, KeyPath, dotted, frozen

_EVENTS = ("min_count", "events", "each_event", "final_event", "timeout_ms")
_PLAN = (*_EVENTS, "max_count", "ordering", "stays_open_ms")
_SENT = ("operation", "params", "raw", "client_response", "live", "a2a_version", "background")
_JUDGED = {
    "test": (
        *("id", "level", "transport", "min_spec_version", "max_spec_version", "preconditions"),
        *("runner_requirements", "requires_behaviors", "steps", "assertions"),
    ),
    "preconditions": (
        *("capabilities", "authentication", "skills", "transport", "extensions"),
        "protocol_versions",
    ),
    "steps": (
        *(*_SENT, "id", "delay_ms", "min_duration_ms", "max_duration_ms", "repeat", "capture"),
        *("expect", "expect_error", "expect_stream", "expect_parsed", "expect_webhook"),
        *("assertion", "assertions"),
    ),
    "expect": ("status", "headers", "body"),
    "expect_error": ("error_type", "message", "details"),
    "expect_stream": (*_PLAN, "streams"),
    "streams": (*_PLAN, "disconnect_after"),
    "expect_webhook": (*_EVENTS, "task_id", "token", "headers"),
    "repeat": ("until", "max_attempts", "delay_ms", "backoff"),
    "assertions": ("source", "path", "match", "any", "all", "none"),
    "assertion": ("source", "any", "all", "none"),
}
"""For each map, the keys whose meaning diff knows. A change to any other is `unknown`."""

_PROSE = {
    "test": ("name", "description", "spec_ref", "origin", "tags"),
    "assertions": ("id", "description"),
    "uplink": ("id", "description"),
    **dict.fromkeys(("preconditions", "steps", "streams", "events"), ("description",)),
}
_INNER = {
    "test": ("preconditions", "assertions"),
    "steps": (*(_JUDGED.keys() - {"steps"}), "live"),
    "expect_stream": ("streams", "events"),
    "streams": ("events",),
    "expect_webhook": ("events",),
    "live": ("uplink",),
}


class Outline(NamedTuple):
    """Of a step, or of a test without its steps."""

    data: dict[str, Json]
    """Without its id and its prose."""
    prose: dict[str, Json]
    strangers: dict[str, Json]
    """The keys that diff does not know, by path."""


def outline_of(part: Test | Step) -> Outline:
    prose: dict[str, Json] = {}
    strangers: dict[str, Json] = {}

    def bare(value: Json, name: str, at: KeyPath) -> Json:
        if isinstance(value, list):
            return [bare(item, name, (*at, index)) for index, item in enumerate(value)]
        kept = {}
        for key, item in value.items():
            if key in _PROSE.get(name, ()):
                prose[dotted((*at, key))] = item
                continue
            if name in _JUDGED and key not in _JUDGED[name]:
                strangers[dotted((*at, key))] = item
            kept[key] = bare(item, key, (*at, key)) if key in _INNER.get(name, ()) else item
        return kept

    own = {key: value for key, value in part.data.items() if key not in ("id", "steps")}
    return Outline(bare(own, "test" if isinstance(part, Test) else "steps", ()), prose, strangers)


def spelling(data: dict[str, Json]) -> dict[str, Json]:
    """An outline's data without the names of its captures, or preconditions that were all prose."""
    if data.get("preconditions") == {}:
        return _without(data, "preconditions")
    if "capture" not in data:
        return data
    paths = {dotted(capture_path(text)) for text in data["capture"].values()}
    return {**data, "capture": sorted(paths)}


def request_of(data: dict[str, Json], version: str) -> dict[str, Json]:
    """What a step sends, and when, with defaults left out. Empty if it sends nothing."""
    request = {key: data[key] for key in _SENT if key in data}
    if not request:
        return {}
    if "raw" in request:
        headers = request["raw"].get("headers", {})
        lowered = {name.lower(): value for name, value in headers.items()}
        kept = lowered if len(lowered) == len(headers) else headers
        request["raw"] = {**request["raw"], "headers": kept}
    if "uplink" in request.get("live", ()):
        uplink = [_without(entry, "expect_ack") for entry in request["live"]["uplink"]]
        request["live"] = {**request["live"], "uplink": uplink}
    plans = data.get("expect_stream", {}).get("streams", [{}])
    usual = {
        "a2a_version": version,
        "background": False,
        "delay_ms": 0,
        "repeats": False,
        "streams": 1,
        "disconnect_after": [],
    }
    request |= {
        "delay_ms": data.get("delay_ms", 0),
        "repeats": "repeat" in data,
        "streams": len(plans),
        "disconnect_after": sorted(p["disconnect_after"] for p in plans if "disconnect_after" in p),
    }
    return {"params": {}, **usual, **request}


def _without(block: dict[str, Json], name: str) -> dict[str, Json]:
    return {key: value for key, value in block.items() if key != name}


def content(test: Test) -> tuple[Hashable, ...]:
    """Each step, then the test's own assertions, whatever the ids, prose and captures' names."""
    names = Names(test, [step.id for step in test.steps], "")
    parts = [spelling(outline_of(step).data) for step in test.steps]
    parts.append({"assertions": outline_of(test).data.get("assertions")})
    return tuple(frozen(names.anonymous(part)) for part in parts)
