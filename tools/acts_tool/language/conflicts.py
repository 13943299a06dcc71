"""Keys that exclude each other."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import ANYTHING
from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.values import KeyPath, dotted
from acts_tool.core.wording import code
from acts_tool.language.steps import Live, RequestStep

CONFLICTING_KEYS = Rule(
    "conflicting-keys",
    "error",
    "Two keys of a step exclude each other.",
    "A runner refuses the file, or finds out halfway through the test that it cannot do both.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect: {body: {id: no-such-task}}
      expect_error: {error_type: TaskNotFoundError}
    """,
)

_EXCLUSIONS: list[tuple[KeyPath, KeyPath]] = [
    (("expect_error",), ("expect", "body")),
    (("expect_error",), ("expect_stream",)),
    (("expect_error",), ("live", "uplink")),
    *(
        ((bound,), (other,))
        for bound in ("min_duration_ms", "max_duration_ms")
        for other in ("repeat", "expect_stream")
    ),
    (("background",), ("repeat",)),
]
_EXCLUDING_KEYS = {first[0] for first, _ in _EXCLUSIONS}


def not_both(at: KeyPath, owner: str, first: str, second: str) -> Diagnostic:
    message = f"{owner} takes {code(first)} or {code(second)}, not both"
    return CONFLICTING_KEYS.at(at, message, on_key=True)


def conflicts(step: RequestStep) -> Iterator[Diagnostic]:
    """Those that the schema leaves open."""
    at, keys, call = step.at, step.keys, step.call
    for pair in () if _EXCLUDING_KEYS.isdisjoint(keys) else _EXCLUSIONS:
        if all(_has(step, path) for path in pair):
            first, second = sorted(pair, key=lambda path: keys.index(str(path[0])))
            yield not_both(at + second, "a step", dotted(first), dotted(second))
    if "repeat" in keys and (call.facts.streams or "expect_stream" in keys):
        yield CONFLICTING_KEYS.at((*at, "repeat"), "a stream cannot be polled with `repeat`")
    if "capture" in keys and step.streams[1:]:
        message = "with several `streams`, there is no one first event to `capture` from"
        yield CONFLICTING_KEYS.at((*at, "capture"), message)
    if "expect_stream" in keys and call.operation and not call.facts.streams:
        message = f"{code(call.operation)} gives one reply, not a stream"
        yield CONFLICTING_KEYS.at((*at, "expect_stream"), message, "check it with `expect`")
    for stream in step.streams:
        if stream.disconnect_after is not None:
            shown = [c.role for c in step.checks_on(stream) if c.role == "max_count"]
            for key in shown + ["stays_open_ms"] * (stream.stays_open_ms is not None):
                message = f"a stream that is hung up on cannot show {code(key)}"
                yield CONFLICTING_KEYS.at((*stream.at, "disconnect_after"), message, on_key=True)


def _has(step: RequestStep, path: KeyPath) -> bool:
    match path:
        case ("expect", "body"):
            return step.body is not ANYTHING
        case ("live", "uplink"):
            return isinstance(step, Live) and bool(step.uplink)
        case ("background",):
            return step.is_background
    return path[0] in step.keys
