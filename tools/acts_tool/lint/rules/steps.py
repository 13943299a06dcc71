"""The rules across the fields of one test."""

import re
from collections.abc import Iterator

from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.language.calls import Call
from acts_tool.language.model import File
from acts_tool.language.schema_errors import CONFLICTING_KEYS
from acts_tool.lint.context import Context
from acts_tool.lint.rules.corpus import DUPLICATE_ID
from acts_tool.values import MISSING, Json, KeyPath, dotted, lookup
from acts_tool.wording import code

IMPOSSIBLE_BOUNDS = Rule(
    "impossible-bounds",
    "error",
    "A minimum is above its maximum, or a limit leaves no room for what is asked.",
    "No agent can pass, and the official runner refuses the file.",
    """
      operation: get_agent_card
      min_duration_ms: 500
    < max_duration_ms: 50
    > max_duration_ms: 5000
    """,
)
ID_STYLE = Rule(
    "id-style",
    "warning",
    "A test's id is not like `CORE-SEND-001`, or a suite's is not in kebab-case.",
    "Ids are quoted in reports, filters and links, which rely on their form.",
    """
    < id: card test
    > id: CARD-DISC-501
      steps:
        - {id: card, operation: get_agent_card}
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


def check(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    if test.id and not re.fullmatch(r"[A-Z][A-Z0-9]*(-[A-Z0-9]+)+", test.id):
        yield ID_STYLE.at(("id",), f"{code(test.id)} is not an id like `CORE-SEND-001`")
    seen: dict[str, KeyPath] = {}
    for call in context.sites.calls:
        step = call.step
        if step.id and seen.setdefault(step.id, step.at) != step.at:
            message = f"the step id {code(step.id)} is taken by line {test.line(seen[step.id])}"
            yield Diagnostic(DUPLICATE_ID, (*step.at, "id"), message)
        yield from _exclusions(call)
        if "min_duration_ms" in step.data:
            yield from _ordered(step.data, step.data, step.at, "min_duration_ms", "max_duration_ms")
        if step.data.get("repeat", {}).get("max_attempts") == 0:
            at = (*step.at, "repeat", "max_attempts")
            yield IMPOSSIBLE_BOUNDS.at(at, "with no attempt, `until` can never hold")
        if "expect_stream" in step.data:
            yield from _streams(step.data["expect_stream"], (*step.at, "expect_stream"))


def check_suites(file: File) -> Iterator[Diagnostic]:
    for suite in file.suites:
        if suite.id and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", suite.id):
            yield Diagnostic(ID_STYLE, (*suite.at, "id"), f"{code(suite.id)} is not in kebab-case")


def _exclusions(call: Call) -> Iterator[Diagnostic]:
    data, at = call.step.data, call.step.at
    for pair in () if _EXCLUDING_KEYS.isdisjoint(data) else _EXCLUSIONS:
        if data.get(str(pair[0][0]), False) is not False and lookup(data, pair[1]) is not MISSING:
            first, second = sorted(pair, key=lambda path: list(data).index(str(path[0])))
            message = f"a step cannot have both {code(dotted(first))} and {code(dotted(second))}"
            yield CONFLICTING_KEYS.at(at + second, message, on_key=True)
    if "repeat" in data and (call.facts.streams or "expect_stream" in data):
        yield CONFLICTING_KEYS.at((*at, "repeat"), "a stream cannot be polled with `repeat`")
    if "capture" in data and len(data.get("expect_stream", {}).get("streams", ())) > 1:
        message = "with several `streams`, there is no one first event to `capture` from"
        yield CONFLICTING_KEYS.at((*at, "capture"), message)
    if "expect_stream" in data and call.operation and not call.facts.streams:
        message = f"{code(call.operation)} gives one reply, not a stream"
        yield CONFLICTING_KEYS.at((*at, "expect_stream"), message, "check it with `expect`")


def _streams(shared: Json, at: KeyPath) -> Iterator[Diagnostic]:
    """The keys beside `streams` apply to each of its entries too."""
    plans = [((*at, "streams", i), plan) for i, plan in enumerate(shared.get("streams", ()))]
    for here, own in [(at, shared), *plans]:
        both = shared | own
        yield from _ordered(both, own, here, "min_count", "max_count")
        yield from _ordered(both, own, here, "min_count", "disconnect_after")
        yield from _ordered(both, own, here, "stays_open_ms", "timeout_ms", gap=1)
        for other in ("max_count", "stays_open_ms"):
            if "disconnect_after" in own and other in both:
                message = f"a stream that is hung up on cannot show {code(other)}"
                yield CONFLICTING_KEYS.at((*here, "disconnect_after"), message, on_key=True)


def _ordered(
    both: Json, own: Json, at: KeyPath, low: str, high: str, gap: int = 0
) -> Iterator[Diagnostic]:
    written = [key for key in own if key in (low, high)]
    if written and low in both and high in both and both[low] + gap > both[high]:
        relation = "must be below" if gap else "is above"
        message = f"{code(low)} ({both[low]}) {relation} {code(high)} ({both[high]})"
        yield IMPOSSIBLE_BOUNDS.at((*at, written[-1]), message)
