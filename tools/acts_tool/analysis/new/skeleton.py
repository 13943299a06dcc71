"""A whole test from a recipe: the steps that set it up, and all that it must declare."""

import json
import re
from typing import NamedTuple

from acts_tool.analysis.new.operations import BY_OPERATION, SECTIONS
from acts_tool.analysis.new.pieces import CONFIG, CONTEXT, TASK, WEBHOOK, Recipe, call, message
from acts_tool.analysis.new.refusals import REFUSALS
from acts_tool.analysis.new.successes import REPLIES
from acts_tool.core.values import Json
from acts_tool.language.lowering import lower
from acts_tool.language.preconditions import runner_needs
from acts_tool.language.schema import schema
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import FIRST_VERSION, TRANSPORTS
from acts_tool.protocol.requirements import Requirement, section_named

RECIPES = {name: recipe for names, recipe in (REFUSALS | REPLIES).items() for name in names.split()}

# For a requirement with no recipe: by the first part of its id, an operation or a requirement.
_NEAREST = {
    **dict.fromkeys(("card", "signature", "oauth", "bindings", "custom"), "get_agent_card"),
    **dict.fromkeys(("stream", "events"), "send_streaming_message"),
    **dict.fromkeys(("history", "idempotency"), "get_task"),
    "extended-card": "get_extended_agent_card",
    "access": "access.get-checked",
    "artifact": "artifact.has-parts",
    "auth": "auth.every-request",
    "error": "error.not-found",
    "in-task-auth": "in-task-auth.state",
    "jsonrpc": "jsonrpc.envelope",
    "rest": "rest.task-routes",
    "turn": "turn.task-id-continues",
    "validation": "validation.parameters",
    "version": "jsonrpc.envelope",
    "webhook": "webhook.posted",
}
_UNFINISHED = "TODO: these steps only come near the requirement. Make them check it."
_KEEP_WORKING = ("tck-cancel", "tck-long-running")


class Outline(NamedTuple):
    """What a new test is to be. What is left out follows from the requirement."""

    requirement: Requirement | None = None
    operation: str | None = None
    name: str | None = None
    level: str | None = None

    @property
    def own_recipe(self) -> Recipe | None:
        """The one that checks the requirement, unless it calls another operation."""
        ids = (self.requirement.id, self.requirement.original.id) if self.requirement else ()
        recipe = next((RECIPES[name] for name in ids if name in RECIPES), None)
        is_fit = recipe and self.operation in (None, recipe.steps[-1].get("operation"))
        return recipe if is_fit else None

    @property
    def is_unfinished(self) -> bool:
        return bool(self.requirement) and not self.own_recipe


def skeleton(test_id: str, wanted: Outline) -> Json:
    requirement, operation = wanted.requirement, wanted.operation or "send_message"
    if requirement:
        nearest = BY_OPERATION[operation] if wanted.operation else _nearest(requirement)
        recipe, section = wanted.own_recipe or nearest, requirement.section
        name, level = requirement.summary.rstrip(".").replace("`", ""), requirement.level
    else:
        recipe, section = BY_OPERATION[operation], SECTIONS[operation]
        name, level = f"What {operation} must do", "must"
    steps = [*_set_up(recipe), *recipe.steps]
    # The id in each message tells the tests apart, in an agent's log and for lint.
    behaviors = dict.fromkeys(re.findall(r'"(tck-[a-z-]+)"', json.dumps(steps)))
    steps = json.loads(re.sub(r'"(tck-[a-z-]+)"', rf'"\1 {test_id}"', json.dumps(steps)))
    transports = (recipe.transport,) if recipe.transport else TRANSPORTS
    scenario = lower({"steps": steps}, {}, transports, FIRST_VERSION, built_in_model())
    needed = dict.fromkeys(filter(None, (s.call.facts.capability for s in scenario.requests)), True)
    preconditions: Json = {"capabilities": needed} if needed else {}
    if "raw" in recipe.steps[0]:
        preconditions["authentication"] = False  # a raw step carries no credentials
    test = {
        "id": test_id,
        "name": wanted.name or name,
        "description": _UNFINISHED if wanted.is_unfinished else None,
        "spec_ref": f"specification.md#{section_named(section).anchor}",
        "level": wanted.level or level,
        "tags": requirement and [requirement.tag],
        "transport": recipe.transport and [recipe.transport],
        "runner_requirements": sorted({need.requirement for need in runner_needs(scenario)}),
        "requires_behaviors": list(behaviors),
        "preconditions": preconditions | (recipe.preconditions or {}),
        "steps": steps,
    }
    return {key: test[key] for key in schema()["$defs"]["test"]["properties"] if test.get(key)}


def _nearest(requirement: Requirement) -> Recipe:
    area = requirement.original.id.partition(".")[0]
    of_section = (name for name, number in SECTIONS.items() if number == requirement.section)
    name = next(of_section, None) or _NEAREST.get(area, "send_message")
    recipe = (BY_OPERATION | RECIPES)[name]
    return recipe._replace(transport="grpc") if area == "grpc" else recipe


def _set_up(recipe: Recipe) -> list[Json]:
    """The steps that capture what the recipe uses."""
    steps, text = [], json.dumps(recipe.steps)
    if CONFIG in text:
        steps.append(call("create_push_config", WEBHOOK, capture={"configId": "id"}))
    paths = {TASK: {"taskId": "task.id"}, CONTEXT: {"contextId": "task.contextId"}}
    if capture := {k: v for used, path in paths.items() if used in text for k, v in path.items()}:
        configuration = {"returnImmediately": True} if recipe.behavior in _KEEP_WORKING else None
        params = message(recipe.behavior, configuration)
        steps.insert(0, call("send_message", params, id="start", capture=capture))
    return steps
