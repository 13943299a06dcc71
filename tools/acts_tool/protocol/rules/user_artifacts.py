"""Artifacts from A2A 1.1: those that the client writes, and who wrote each and when."""

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD, reach
from acts_tool.core.values import Json, child, lookup
from acts_tool.core.wording import code, plural
from acts_tool.protocol import actions as op
from acts_tool.protocol.actions import Action
from acts_tool.protocol.rule import RuleContext, Statements, cites, draft_rule
from acts_tool.protocol.rules import refusals
from acts_tool.protocol.rules.refusals import DISCRETIONARY, INVALID, NOT_FOUND, UNSUPPORTED
from acts_tool.protocol.statements import Certainty, Prediction, Refusal
from acts_tool.protocol.trees import UNSET, equals, everywhere, lacks, one_of, wherever

_FAR_AHEAD = 50
"""A generation that no task of a test reaches."""


def _id_of(update: Json) -> str:
    return str(lookup(update, ("artifact", "artifactId")))


def _updates_in(*sends: Action) -> list[Json]:
    return [update for send in sends for update in send.artifact_updates]


@cites("capability.user-artifacts-off-refused")
@cites("user-artifact.needs-message", "user-artifact.cross-role")
@draft_rule(*op.SENDS)
def artifact_updates_are_acceptable(ctx: RuleContext) -> Statements:
    action, updates, path = ctx.action, ctx.action.artifact_updates, op.ARTIFACT_UPDATES
    if updates:
        basis = "capability.user-artifacts-off-refused"
        yield from refusals.needs_capability(ctx, "userArtifacts", basis, path)
    named = [child(update, "taskId") for update in updates]
    if not action.has("message") and not (named and all(isinstance(n, str) and n for n in named)):
        why = "a send needs a message, unless it holds artifact updates that each name their task"
        others = ("InvalidRequestError", *UNSUPPORTED)
        yield Refusal("user-artifact.needs-message", INVALID, why, "due", tolerated=others)
    if any(isinstance(name, str) and name != action.task_id for name in named):
        yield Refusal(None, INVALID + NOT_FOUND, "", "unknown", path)
    if updates and not (ctx.behavior and ctx.behavior.takes_artifacts):
        yield Refusal(None, DISCRETIONARY, "", "unknown", path)
    own = set(map(_id_of, _updates_in(*ctx.task.sends)))
    for index, name in enumerate(map(_id_of, updates)):
        if name not in own and not ctx.setting.absence(name):
            why = "an agent may let the client change one of its artifacts, or refuse that"
            certainty: Certainty = "choice" if ctx.behavior and not own else "unknown"
            at = (*path, index, "artifact", "artifactId")
            yield Refusal("user-artifact.cross-role", INVALID, why, certainty, at)


@cites("artifact.role-set")
@draft_rule(*op.WITH_TASK, op.LIST, about="role")
def artifact_names_its_writer(ctx: RuleContext) -> Statements:
    if ctx.may_be_older_delivery:
        return

    def each(inner: Assertion, why: str) -> Prediction:
        tree = everywhere(ctx.action.artifact_places, inner)
        return ctx.must("artifact.role-set", tree, why, ctx.origin)

    user, agent = member("role", equals("ROLE_USER")), member("role", equals("ROLE_AGENT"))
    yield each(any_of(user, agent), "each artifact has the role of its first writer")
    task = ctx.later or ctx.task
    written = set(map(_id_of, _updates_in(*task.sends, ctx.action)))
    begun = sorted(filter(ctx.setting.absence, written))
    own = member("artifactId", one_of(begun))
    if begun:
        yield each(any_of(negate(own), user), "an artifact that the client began has ROLE_USER")
    is_known = task.knows_all_changes and (ctx.later or not ctx.action.overlaps)
    if is_known and (not begun or len(begun) == len(written)):
        yield each(any_of(own, agent), "an artifact that the client did not begin has ROLE_AGENT")


@cites("user-artifact.stored")
@draft_rule(op.SEND, op.GET, about="artifacts")
def task_holds_the_clients_artifacts(ctx: RuleContext) -> Statements:
    is_known = ctx.task.knows_all_changes and not ctx.action.overlaps
    if not (is_known and (ctx.action.blocks or ctx.is_own)):
        return
    stored: dict[str, list[Json]] = {}
    for update in _updates_in(*ctx.task.sends, ctx.action):
        before = stored.get(_id_of(update), []) if child(update, "append") is True else []
        stored[_id_of(update)] = before + reach(update, ("artifact", "parts", WILDCARD))
    for name in filter(ctx.setting.absence, stored):
        is_it, parts = member("artifactId", equals(name)), stored[name]
        tree = ctx.each_task(along(("artifacts", WILDCARD), is_it))
        why = f"the task holds the artifact {code(name)}, which the client wrote"
        yield ctx.implied("user-artifact.stored", tree, why, ctx.origin)
        texts = enumerate(child(part, "text") for part in parts)
        content = [along((i, "text"), equals(text)) for i, text in texts if isinstance(text, str)]
        whole = member("parts", all_of(Assertion("count", len(parts)), *content))
        tree = ctx.on_task(("artifacts", WILDCARD), any_of(negate(is_it), whole))
        why = "an update with `append` adds parts and one without replaces them, which leaves "
        why += f"{code(name)} with {plural(len(parts), 'part')} as they were sent"
        yield ctx.likely("user-artifact.stored", tree, why, ctx.origin)


@cites("user-artifact.generation-ignored", "artifact.generations")
@draft_rule(*op.WITH_TASK, about="generation startGeneration endGeneration")
def agent_numbers_the_artifacts(ctx: RuleContext) -> Statements:
    action, keys = ctx.action, ("startGeneration", "endGeneration")
    places = action.artifact_places
    why = "an artifact need not say in which generations it began and ended"
    tree = all_of(*(wherever(place, lacks(key)) for place in places for key in keys))
    yield ctx.may("artifact.generations", tree, why)
    why = "an artifact begins in a generation of its task, which is 1 or more"
    tree = everywhere([(*place, "startGeneration") for place in places], Assertion("gte", 1))
    yield ctx.likely("artifact.generations", tree, why)
    if action.operation == op.STREAM and ctx.behavior and ctx.behavior.artifact_updates > 1:
        unfinished = along(("artifact", "endGeneration"), any_of(UNSET, one_of([0, "0"])))
        tree = along((WILDCARD, "artifactUpdate"), all_of(Assertion("exists", True), unfinished))
        why = "an artifact has no `endGeneration` while more chunks are to come"
        yield ctx.assumed("artifact.generations", tree, why)
    numbers = (
        send.number(*op.ARTIFACT_UPDATES, index, "generation") or 0
        for send in (*(ctx.later or ctx.task).sends, action)
        for index in range(len(send.artifact_updates))
    )
    if sent := [number for number in numbers if number >= _FAR_AHEAD]:
        paths = [(*place, key) for place in places for key in keys]
        paths += [(*action.task_place, "generation")]
        paths += [(WILDCARD, "artifactUpdate", "generation")] if ctx.aspect == "events" else []
        why = "the agent ignores the `generation` of a client's update, and gives its own"
        tree = everywhere(paths, Assertion("lt", min(sent)))
        yield ctx.assumed("user-artifact.generation-ignored", tree, why)
