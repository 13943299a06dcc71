"""What a task holds: history, artifacts, a status message and a time."""

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.wording import plural
from acts_tool.protocol import actions as op
from acts_tool.protocol import states, trees
from acts_tool.protocol.prose import TIMESTAMP_PATTERN
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.states import ANY_STATE, AUTH_REQUIRED
from acts_tool.protocol.trees import UNSET, at_least, at_most, equals, has, lacks, one_of, wherever

_PREFIXES = {op.SEND: "send", op.STREAM: "send", op.GET: "get", op.LIST: "list"}
"""How the ids of each operation's requirements on lengths begin."""
UTC = all_of(Assertion("ends_with", "Z"), Assertion("matches", TIMESTAMP_PATTERN))
CONTENTS = ("text", "raw", "url", "data")
"""The fields of a part, of which it has one."""
PARTS = ("artifacts", WILDCARD, "parts", WILDCARD)


def _is_finished(ctx: RuleContext) -> bool:
    """Tell whether the reply shows the task where its behaviour leaves it."""
    is_at_rest = ctx.shown.is_settled or (ctx.action.blocks and ctx.shown.rests_in is not None)
    return bool(ctx.behavior and is_at_rest and ctx.shown.rests_in == ctx.behavior.rests_in)


def _client_writes_artifacts(ctx: RuleContext) -> bool:
    return any(send.artifact_updates for send in (*ctx.task.sends, ctx.action))


def cap_length(ctx: RuleContext, key: str, limit: int, amount: str) -> Statements:
    """Limit the length of each task's `history` or `timeline`."""
    capped, omitted = f"{_PREFIXES[ctx.action.operation or '']}.{key}-capped", f"{key}.zero-omits"
    why = f"`{key}Length: {limit}` allows {amount}"
    yield ctx.must(capped, ctx.on_task((key,), at_most(limit)), why)
    if limit == 0:
        why = f"with `{key}Length: 0`, `{key}` should be left out"
        yield ctx.should(omitted, ctx.each_task(lacks(key)), why)
        why = f"leaving out an empty `{key}` is only recommended"
        yield ctx.may(omitted, ctx.each_task(member(key, at_most(0))), why)


@cites("send.history-capped", "get.history-capped", "list.history-capped")
@cites("history.zero-omits", "history.most-recent")
@rule(*op.SENDS, op.GET, op.LIST, about="history")
def history_is_capped(ctx: RuleContext) -> Statements:
    limit = ctx.action.number(*ctx.action.limit_path("history"))
    if limit is None or limit < 0:
        return
    yield from cap_length(ctx, "history", limit, f"at most {plural(limit, 'message')}")
    texts = [send.first_text for send in ctx.task.sends if send.has("message")]
    if (kept := min(limit, 2 * len(texts))) and ctx.behavior:
        why = f"the history may hold {plural(kept, 'message')}: the client's, and an answer to each"
        yield ctx.may("history.most-recent", ctx.each_task(member("history", at_least(kept))), why)
    if 0 < limit < len(texts) and texts[0] and texts[0] not in str(texts[1:]):
        why = f"`historyLength: {limit}` keeps the latest messages, and the first is not among them"
        text = ("history", WILDCARD, "parts", WILDCARD, "text")
        tree = ctx.on_task(text, negate(Assertion("contains", texts[0])))
        yield ctx.likely("history.most-recent", tree, why, ctx.task.origin)


@cites("history.may-be-partial")
@rule(*op.WITH_TASK, op.LIST, about="history")
def history_may_be_partial(ctx: RuleContext) -> Statements:
    why = "the agent chooses which messages a task's history keeps, and may keep none"
    yield ctx.may("history.may-be-partial", ctx.each_task(lacks("history")), why)


@cites("send.blocking-reply-complete", "get.returns-current-task")
@rule(op.SEND, op.GET, about="artifacts")
def behavior_makes_its_artifacts(ctx: RuleContext) -> Statements:
    action, behavior = ctx.action, ctx.behavior
    if behavior is None or not _is_finished(ctx):
        return
    basis = "send.blocking-reply-complete" if action.blocks else "get.returns-current-task"
    for content in behavior.artifacts:
        holds = member(content, negate(lacks())) if content == "data" else has(content)
        tree = along(action.task_place, all_of(has("artifacts", 0), along(PARTS, holds)))
        why = f"{behavior} completes with an artifact that holds `{content}`"
        yield ctx.must(basis, tree, why, ctx.cause)
    if behavior.artifacts:
        others = (lacks(key) for key in CONTENTS if key not in behavior.artifacts)
        why = f"the artifact of {behavior} holds `{behavior.artifacts[0]}`"
        yield ctx.likely(None, ctx.on_task(PARTS, all_of(*others)), why, ctx.cause)
    elif not (behavior.artifact_updates or _client_writes_artifacts(ctx)):
        why = f"{behavior} promises no artifact"
        yield ctx.may(None, ctx.each_task(lacks("artifacts")), why, ctx.cause)


@cites("send.work-continues")
@rule(op.SEND, op.GET, about="artifacts")
def artifacts_may_come_later(ctx: RuleContext) -> Statements:
    if ctx.behavior and ctx.shown.rests_in and not _is_finished(ctx):
        likely = ctx.state.likely_states(ctx.task, ctx.shown, 0 if ctx.action.starts_task else None)
        if poll := ctx.action.polls:  # one that any state ends may be waiting for the artifact
            likely &= poll.until if poll.until != ANY_STATE else frozenset()
        if likely - ctx.shown.rests_in:
            why = "the task may still be at work, with no artifact yet"
            yield ctx.race("send.work-continues", ctx.each_task(lacks("artifacts")), why, ctx.cause)


@cites("data.required-present")
@rule(op.SEND, op.GET, about="name description filename mediaType metadata")
def artifact_may_be_bare(ctx: RuleContext) -> Statements:
    for owner, path, keys in (
        ("an artifact", ("artifacts", WILDCARD), ("name", "description", "metadata")),
        ("a part", PARTS, ("filename", "mediaType")),
    ):
        for key in keys if ctx.behavior and ctx.behavior.is_standard else ():
            why = f"{owner} needs no `{key}`, and {ctx.behavior} does not promise one"
            yield ctx.may("data.required-present", ctx.on_task(path, lacks(key)), why)


@rule(*op.WITH_TASK, about="text artifactId metadata")
def content_is_the_agents(ctx: RuleContext) -> Statements:
    action, behavior = ctx.action, ctx.behavior
    if not (behavior and behavior.is_standard and (behavior.rests_in or behavior.reply != "task")):
        return
    if behavior.needs_live_stream or _client_writes_artifacts(ctx):
        return
    holders = [*action.artifact_places, (*action.task_place, "status", "message")]
    if action.operation not in (op.GET, op.CANCEL):
        holders.append(action.message_place)
    if ctx.aspect == "events":
        holders.append((WILDCARD, "statusUpdate", "status", "message"))
    parts = [(*holder, "parts", WILDCARD) for holder in holders]
    for key, places in (("text", parts), ("artifactId", action.artifact_places)):
        why = f"nothing in the test, nor {behavior}, fixes the `{key}` that the agent sends"
        tree = trees.everywhere([(*place, key) for place in places], equals("Qx7"))
        yield ctx.may(None, tree, why)
    if behavior.rests_in:
        why = "nothing obliges an agent to give a task `metadata`, or to repeat the client's"
        yield ctx.may(None, ctx.each_task(lacks("metadata")), why)


@cites("artifact.has-parts", "data.required-arrays-filled")
@rule(*op.WITH_TASK, op.LIST, about="parts")
def parts_are_never_empty(ctx: RuleContext) -> Statements:
    filled = member("parts", at_least(1))  # ProtoJSON leaves out an empty list
    tree = trees.everywhere(ctx.action.artifact_places, filled)
    yield ctx.must("artifact.has-parts", tree, "an artifact has at least one part")
    tree = ctx.on_status(("message",), filled)
    if ctx.action.operation == op.SEND:
        tree = all_of(tree, wherever(("message",), filled))
    yield ctx.must("data.required-arrays-filled", tree, "a message has at least one part")


@cites("data.required-present")
@rule(op.SEND, op.GET, op.CANCEL, about="message")
def status_may_be_unexplained(ctx: RuleContext) -> Statements:
    action, behavior = ctx.action, ctx.behavior
    if behavior and behavior.explains and _is_finished(ctx) and action.operation != op.CANCEL:
        why = f"{behavior} gives a status message"
        yield ctx.must(None, has(*action.task_place, "status", "message"), why, ctx.cause)
    elif behavior and behavior.rests_in and not (behavior.explains and action.polls):
        why = f"a status needs no message, and {behavior} does not promise one"
        yield ctx.may("data.required-present", ctx.each_task(lacks("status", "message")), why)


@cites("in-task-auth.explained")
@rule(op.SEND, op.GET, about="message")
def authorization_is_explained(ctx: RuleContext) -> Statements:
    explained = any_of(negate(states.task_in(AUTH_REQUIRED)), has("status", "message"))
    why = "a task that needs authorization says what for, unless that was agreed in another way"
    yield ctx.should("in-task-auth.explained", ctx.each_task(explained), why)


@cites("time.iso-utc", "time.z-only", "time.fraction-optional", "task.status-time")
@rule(op.SEND, op.GET, op.CANCEL, *op.STREAMS, op.LIST, about="timestamp")
def times_are_utc(ctx: RuleContext) -> Statements:
    why = "a timestamp is ISO 8601 in UTC, and ends in `Z`"
    yield ctx.must("time.iso-utc", ctx.on_status(("timestamp",), UTC), why)
    # Two patterns cannot be compared, so a test is held to samples of each lawful form.
    samples = [f"2026-01-02T03:04:05{fraction}Z" for fraction in ("", ".678", ".678901")]
    yield ctx.likely("time.z-only", ctx.on_status(("timestamp",), one_of(samples)), why)
    for sample in samples:
        tree = ctx.on_status((), member("timestamp", equals(sample)))
        why = "a timestamp may have a fraction of a second or not"
        yield ctx.may("time.fraction-optional", tree, why)
    tree = ctx.on_status((), member("timestamp", UNSET))
    yield ctx.may("task.status-time", tree, "a status needs no `timestamp`")
