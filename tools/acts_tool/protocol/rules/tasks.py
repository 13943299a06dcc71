"""What a task holds: history, artifacts, a status message and a time."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import KeyPath
from acts_tool.core.wording import code, plural
from acts_tool.protocol.actions import (
    CANCEL,
    EVENTFUL,
    GET,
    LIST,
    SEND,
    STREAM,
    SUBSCRIBE,
    WITH_TASK,
)
from acts_tool.protocol.prose import TIMESTAMP_PATTERN
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.rules.ids import message_place
from acts_tool.protocol.statements import AllowedReply, Prediction
from acts_tool.protocol.states import ANY_STATE, named
from acts_tool.protocol.trees import (
    ABSENT,
    STATE,
    UNSET,
    artifact_places,
    aspect_of,
    at_least,
    at_most,
    equals,
    has,
    in_states,
    on_status,
    on_task,
    one_of,
    task_place,
    wherever,
)

_HISTORY_LIMITS = {
    SEND: "send.history-capped",
    STREAM: "send.history-capped",
    GET: "get.history-capped",
    LIST: "list.history-capped",
}
UTC = all_of(Assertion("ends_with", "Z"), Assertion("matches", TIMESTAMP_PATTERN))
_CONTENTS = ("text", "raw", "url", "data")


def each_lacks(s: RuleContext, path: KeyPath) -> Assertion:
    """Assert that every Task of the reply is without a field."""
    return wherever(task_place(s.action), along(path, ABSENT))


def _is_finished(s: RuleContext) -> bool:
    """Tell whether the reply shows the task where its behaviour leaves it."""
    is_at_rest = s.shown.is_settled or (s.action.blocks and s.shown.rests_in is not None)
    return bool(s.behavior and is_at_rest and s.shown.rests_in == s.behavior.rests_in)


@rule(
    *_HISTORY_LIMITS,
    about="history",
    requirements=[*_HISTORY_LIMITS.values(), "history.zero-omits", "history.most-recent"],
)
def history_is_capped(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, aspect = s.action, aspect_of(s.action)
    limit = action.number(*action.history_path)
    if limit is None or limit < 0:
        return
    why = f"`historyLength: {limit}` allows at most {plural(limit, 'message')}"
    tree = on_task(action, ("history",), at_most(limit))
    yield Prediction(_HISTORY_LIMITS[action.operation or ""], aspect, tree, why)
    texts = [send.first_text for send in s.task.sends if send.has("message")]
    if (kept := min(limit, 2 * len(texts))) and s.behavior:
        why = f"the history may hold {plural(kept, 'message')}: the client's, and an answer to each"
        tree = on_task(action, (), member("history", at_least(kept)))
        yield AllowedReply("history.most-recent", aspect, tree, why)
    if limit == 0:
        why = "with `historyLength: 0`, `history` should be left out"
        tree = each_lacks(s, ("history",))
        yield Prediction("history.zero-omits", aspect, tree, why, strength="should")
        why = "leaving out an empty `history` is only recommended"
        tree = wherever(task_place(action), member("history", at_most(0)))
        yield AllowedReply("history.zero-omits", aspect, tree, why)
    elif len(texts) > limit and (first := texts[0]) and first not in str(texts[1:]):
        why = f"`historyLength: {limit}` keeps the latest messages, and the first is not among them"
        text = ("history", WILDCARD, "parts", WILDCARD, "text")
        tree = on_task(action, text, negate(Assertion("contains", first)))
        yield Prediction("history.most-recent", aspect, tree, why, s.task.origin, "likely")


@rule(*WITH_TASK, LIST, about="history", requirements="history.may-be-partial")
def history_may_be_partial(s: RuleContext) -> Iterator[AllowedReply]:
    why = "the agent chooses which messages a task's history keeps, and may keep none"
    yield AllowedReply(
        "history.may-be-partial", aspect_of(s.action), each_lacks(s, ("history",)), why
    )


@rule(
    SEND,
    GET,
    about="artifacts",
    requirements="send.blocking-reply-complete get.returns-current-task",
)
def behavior_makes_its_artifacts(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, behavior = s.action, s.behavior
    if behavior is None or not _is_finished(s):
        return
    parts, name = ("artifacts", WILDCARD, "parts", WILDCARD), code(behavior.name)
    requirement = "send.blocking-reply-complete" if action.blocks else "get.returns-current-task"
    for content in behavior.artifacts:
        holds = member(content, negate(ABSENT)) if content == "data" else has(content)
        tree = along(task_place(action), all_of(has("artifacts", 0), along(parts, holds)))
        why = f"{name} completes with an artifact that holds {code(content)}"
        yield Prediction(requirement, "body", tree, why, s.cause)
    if behavior.artifacts:
        others = (member(key, ABSENT) for key in _CONTENTS if key not in behavior.artifacts)
        why = f"the artifact of {name} holds {code(behavior.artifacts[0])}"
        tree = on_task(action, parts, all_of(*others))
        yield Prediction(None, "body", tree, why, s.cause, "likely")
    elif not (
        behavior.artifact_updates or any(a.artifact_updates for a in (*s.task.sends, action))
    ):
        why = f"{name} promises no artifact"
        yield AllowedReply(None, "body", each_lacks(s, ("artifacts",)), why, s.cause)


@rule(SEND, GET, about="artifacts", requirements="send.work-continues")
def artifacts_may_come_later(s: RuleContext) -> Iterator[AllowedReply]:
    if s.behavior and s.shown.rests_in and not _is_finished(s):
        likely = s.state.likely_states(s.task, s.shown, 0 if s.action.starts_task else None)
        if poll := s.action.polls:  # one that any state ends may be waiting for the artifact
            likely &= poll.until if poll.until != ANY_STATE else frozenset()
        if likely - s.shown.rests_in:
            why = "the task may still be at work, with no artifact yet"
            tree = each_lacks(s, ("artifacts",))
            yield AllowedReply("send.work-continues", "body", tree, why, s.cause, is_race=True)


@rule(
    SEND,
    GET,
    about="name description filename mediaType metadata",
    requirements="data.required-present",
)
def artifact_may_be_bare(s: RuleContext) -> Iterator[AllowedReply]:
    if s.behavior and s.behavior.is_standard:
        artifacts = (*task_place(s.action), "artifacts", WILDCARD)
        fields = {
            (): ("name", "description", "metadata"),
            ("parts", WILDCARD): ("filename", "mediaType"),
        }
        for within, keys in fields.items():
            for key in keys:
                owner, name = "a part" if within else "an artifact", code(s.behavior.name)
                why = f"{owner} needs no {code(key)}, and {name} does not promise one"
                tree = wherever(artifacts + within, member(key, ABSENT))
                yield AllowedReply("data.required-present", "body", tree, why)


@rule(*WITH_TASK, about="text artifactId metadata")
def content_is_the_agents(s: RuleContext) -> Iterator[AllowedReply]:
    action, behavior = s.action, s.behavior
    if not (behavior and behavior.is_standard and (behavior.rests_in or behavior.reply != "task")):
        return
    if behavior.needs_live_stream or any(each.artifact_updates for each in (*s.task.sends, action)):
        return
    task, name, own = task_place(action), code(behavior.name), equals("Qx7")
    artifacts = [(*task, "artifacts", WILDCARD)]
    artifacts += [(WILDCARD, "artifactUpdate", "artifact")] if action.operation in EVENTFUL else []
    holders = [*artifacts, (*task, "status", "message"), message_place(action)]
    holders += [(WILDCARD, "statusUpdate", "status", "message")] * (action.operation in EVENTFUL)
    if action.operation in (GET, CANCEL):
        holders.remove(message_place(action))
    for key, places in (
        ("text", [(*holder, "parts", WILDCARD) for holder in holders]),
        ("artifactId", artifacts),
    ):
        tree = all_of(*(wherever((*place, key), own) for place in places))
        why = f"nothing in the test, nor {name}, fixes the {code(key)} that the agent sends"
        yield AllowedReply(None, aspect_of(action), tree, why)
    if behavior.rests_in:
        why = "nothing obliges an agent to give a task `metadata`, or to repeat the client's"
        yield AllowedReply(None, aspect_of(action), each_lacks(s, ("metadata",)), why)


@rule(
    *WITH_TASK, LIST, about="parts", requirements="artifact.has-parts data.required-arrays-filled"
)
def parts_are_never_empty(s: RuleContext) -> Iterator[Prediction]:
    action, aspect = s.action, aspect_of(s.action)
    filled = member("parts", at_least(1))  # ProtoJSON leaves out an empty list
    tree = all_of(*(wherever(place, filled) for place in artifact_places(action)))
    yield Prediction("artifact.has-parts", aspect, tree, "an artifact has at least one part")
    trees = [on_status(action, ("message",), filled)]
    trees += [wherever(("message",), filled)] if action.operation == SEND else []
    why = "a message has at least one part"
    yield Prediction("data.required-arrays-filled", aspect, all_of(*trees), why)


@rule(SEND, GET, CANCEL, about="message", requirements="data.required-present")
def status_may_be_unexplained(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, behavior = s.action, s.behavior
    explained = along(task_place(action), has("status", "message"))
    if behavior and behavior.explains and _is_finished(s) and action.operation != CANCEL:
        why = f"{code(behavior.name)} gives a status message"
        yield Prediction(None, "body", explained, why, s.cause)
    elif behavior and behavior.rests_in and not (behavior.explains and action.polls):
        why = f"a status needs no message, and {code(behavior.name)} does not promise one"
        yield AllowedReply(
            "data.required-present", "body", each_lacks(s, ("status", "message")), why
        )


@rule(SEND, GET, about="message", requirements="in-task-auth.explained")
def authorization_is_explained(s: RuleContext) -> Iterator[Prediction]:
    other = negate(along(STATE, in_states(named("AUTH_REQUIRED"))))
    tree = wherever(task_place(s.action), any_of(other, has("status", "message")))
    why = "a task that needs authorization says what for, unless that was agreed in another way"
    yield Prediction("in-task-auth.explained", "body", tree, why, strength="should")


@rule(
    SEND,
    GET,
    CANCEL,
    STREAM,
    SUBSCRIBE,
    LIST,
    about="timestamp",
    requirements="time.iso-utc time.z-only time.fraction-optional task.status-time",
)
def times_are_utc(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, aspect = s.action, aspect_of(s.action)
    why = "a timestamp is ISO 8601 in UTC, and ends in `Z`"
    yield Prediction("time.iso-utc", aspect, on_status(action, ("timestamp",), UTC), why)
    # Two patterns cannot be compared, so a test is held to samples of each lawful form.
    samples = [f"2026-01-02T03:04:05{fraction}Z" for fraction in ("", ".678", ".678901")]
    tree = on_status(action, ("timestamp",), one_of(samples))
    yield Prediction("time.z-only", aspect, tree, why, strength="likely")
    why = "a timestamp may have a fraction of a second or not"
    for sample in samples:
        tree = on_status(action, (), member("timestamp", equals(sample)))
        yield AllowedReply("time.fraction-optional", aspect, tree, why)
    tree = on_status(action, (), member("timestamp", UNSET))
    yield AllowedReply("task.status-time", aspect, tree, "a status needs no `timestamp`")
