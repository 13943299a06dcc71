"""Artifacts from A2A 1.1: those that the client writes, and who wrote each and when."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import Assertion, all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import Json, child, lookup
from acts_tool.core.wording import code, plural
from acts_tool.protocol.actions import ARTIFACT_UPDATES, GET, LIST, SEND, SENDS, STREAM, WITH_TASK
from acts_tool.protocol.prose import CAPABILITY_ERRORS
from acts_tool.protocol.rule import RuleContext, draft_rule
from acts_tool.protocol.rules.refusals import DISCRETIONARY, INVALID, NOT_FOUND, UNSUPPORTED
from acts_tool.protocol.statements import AllowedReply, Certainty, Prediction, Refusal
from acts_tool.protocol.trees import (
    ABSENT,
    UNSET,
    artifact_places,
    aspect_of,
    equals,
    on_task,
    one_of,
    task_place,
    wherever,
)

_FAR_AHEAD = 50
"""A generation that no task of a test reaches."""


def _written(s: RuleContext) -> list[Json]:
    """Return the client's artifact updates to the task, those of this request too."""
    return [update for send in (*s.task.sends, s.action) for update in send.artifact_updates]


def _id_of(update: Json) -> str:
    return str(lookup(update, ("artifact", "artifactId")))


@draft_rule(
    *SENDS,
    requirements=[
        "capability.user-artifacts-off-refused",
        "user-artifact.needs-message",
        "user-artifact.cross-role",
    ],
)
def artifact_updates_are_acceptable(s: RuleContext) -> Iterator[Refusal]:
    action, updates = s.action, s.action.artifact_updates
    is_on = s.setting.capabilities.get("userArtifacts")
    if updates and not is_on:
        requirement = "capability.user-artifacts-off-refused"
        errors, why = (CAPABILITY_ERRORS["userArtifacts"],), "the capability `userArtifacts` is off"
        certainty: Certainty = "unknown" if is_on is None else "due"
        yield Refusal(requirement, errors, why, certainty, ARTIFACT_UPDATES)
    named = [child(update, "taskId") for update in updates]
    if not action.has("message") and not (named and all(isinstance(n, str) and n for n in named)):
        why = "a send needs a message, unless it holds artifact updates that each name their task"
        requirement, others = "user-artifact.needs-message", ("InvalidRequestError", *UNSUPPORTED)
        yield Refusal(requirement, INVALID, why, "due", tolerated=others)
    if any(isinstance(name, str) and name != action.task_id for name in named):
        yield Refusal(None, (*INVALID, *NOT_FOUND), "", "unknown", ARTIFACT_UPDATES)
    if updates and not (s.behavior and s.behavior.takes_artifacts):
        yield Refusal(None, DISCRETIONARY, "", "unknown", ARTIFACT_UPDATES)
    own = {_id_of(update) for send in s.task.sends for update in send.artifact_updates}
    for index, update in enumerate(updates):
        if _id_of(update) not in own and not s.setting.absence(_id_of(update)):
            why = "an agent may let the client change one of its artifacts, or refuse that"
            path = (*ARTIFACT_UPDATES, index, "artifact", "artifactId")
            certainty = "choice" if s.behavior and not own else "unknown"
            yield Refusal("user-artifact.cross-role", INVALID, why, certainty, path)


@draft_rule(*WITH_TASK, LIST, about="role", requirements=["artifact.role-set"])
def artifact_names_its_writer(s: RuleContext) -> Iterator[Prediction]:
    if s.may_be_older_delivery:
        return

    def each(inner: Assertion, why: str) -> Prediction:
        tree = all_of(*(wherever(place, inner) for place in artifact_places(s.action)))
        return Prediction("artifact.role-set", aspect_of(s.action), tree, why, s.origin)

    user, agent = (member("role", equals(f"ROLE_{name}")) for name in ("USER", "AGENT"))
    yield each(any_of(user, agent), "each artifact has the role of its first writer")
    sends = (*(s.later or s.task).sends, s.action)
    written = {_id_of(update) for send in sends for update in send.artifact_updates}
    begun = sorted(filter(s.setting.absence, written))
    own = member("artifactId", one_of(begun))
    if begun:
        yield each(any_of(negate(own), user), "an artifact that the client began has ROLE_USER")
    is_known = (s.later or s.task).knows_configs and (s.later or not s.action.overlaps)
    if is_known and (not begun or all(map(s.setting.absence, written))):
        yield each(any_of(own, agent), "an artifact that the client did not begin has ROLE_AGENT")


@draft_rule(SEND, GET, about="artifacts", requirements=["user-artifact.stored"])
def task_holds_the_clients_artifacts(s: RuleContext) -> Iterator[Prediction]:
    if not s.task.knows_configs or s.action.overlaps or not (s.action.blocks or s.is_own):
        return
    stored: dict[str, list[Json]] = {}
    for update in _written(s):
        before = stored.get(_id_of(update), []) if child(update, "append") is True else []
        parts = lookup(update, ("artifact", "parts"))
        stored[_id_of(update)] = before + (parts if isinstance(parts, list) else [])
    for name, parts in stored.items():
        if not s.setting.absence(name):
            continue
        is_it = member("artifactId", equals(name))
        tree = wherever(task_place(s.action), along(("artifacts", WILDCARD), is_it))
        why = f"the task holds the artifact {code(name)}, which the client wrote"
        yield Prediction("user-artifact.stored", "body", tree, why, s.origin, "implied")
        texts = ((i, child(part, "text")) for i, part in enumerate(parts))
        content = [along((i, "text"), equals(text)) for i, text in texts if isinstance(text, str)]
        whole = member("parts", all_of(Assertion("count", len(parts)), *content))
        tree = on_task(s.action, ("artifacts", WILDCARD), any_of(negate(is_it), whole))
        why = (
            f"an update with `append` adds parts and one without replaces them, which leaves "
            f"{code(name)} with {plural(len(parts), 'part')} as they were sent"
        )
        yield Prediction("user-artifact.stored", "body", tree, why, s.origin, "likely")


@draft_rule(
    *WITH_TASK,
    about="generation startGeneration endGeneration",
    requirements=["user-artifact.generation-ignored", "artifact.generations"],
)
def agent_numbers_the_artifacts(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, aspect = s.action, aspect_of(s.action)
    ends = [
        (*place, f"{end}Generation")
        for place in artifact_places(s.action)
        for end in ("start", "end")
    ]
    why = "an artifact need not say in which generations it began and ended"
    tree = all_of(*(wherever(path[:-1], member(path[-1], ABSENT)) for path in ends))
    yield AllowedReply("artifact.generations", aspect, tree, why)
    tree = all_of(*(wherever(path, Assertion("gte", 1)) for path in ends[::2]))
    why = "an artifact begins in a generation of its task, which is 1 or more"
    yield Prediction("artifact.generations", aspect, tree, why, strength="likely")
    if action.operation == STREAM and s.behavior and s.behavior.artifact_updates > 1:
        unfinished = along(("artifact", "endGeneration"), any_of(UNSET, one_of([0, "0"])))
        tree = along((WILDCARD, "artifactUpdate"), all_of(Assertion("exists", True), unfinished))
        why = "an artifact has no `endGeneration` while more chunks are to come"
        yield Prediction("artifact.generations", aspect, tree, why, strength="assumed")
    sends = (*(s.later or s.task).sends, action)
    numbers = (
        send.number(*ARTIFACT_UPDATES, index, "generation") or 0
        for send in sends
        for index in range(len(send.artifact_updates))
    )
    if sent := [number for number in numbers if number >= _FAR_AHEAD]:
        paths = [*ends, (*task_place(action), "generation")]
        paths += [(WILDCARD, "artifactUpdate", "generation")] if aspect == "events" else []
        tree = all_of(*(wherever(path, Assertion("lt", min(sent))) for path in paths))
        why = "the agent ignores the `generation` of a client's update, and gives its own"
        yield Prediction("user-artifact.generation-ignored", aspect, tree, why, strength="assumed")
