"""What hover and completion say about a key, a field or a name. It is Markdown, unless stated."""

from acts_tool.core import markdown
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.expressions import Reference
from acts_tool.core.types import ANY, Type
from acts_tool.core.values import dotted, show
from acts_tool.core.wording import listed
from acts_tool.editor.place import Slot
from acts_tool.editor.workspace import View
from acts_tool.language.behaviors import BEHAVIORS
from acts_tool.language.keys import Key, blocks
from acts_tool.language.scenario import UUID, Origin
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.prose import A2AError
from acts_tool.protocol.requirements import Requirement


def _type_name(of: Type) -> str:
    """Return the English name of a type, such as "an array of Part"."""
    if of.kinds == {"array"} and of.element is not ANY:
        return f"an array of {_type_name(of.element).removeprefix('an ').removeprefix('a ')}"
    return of.name


def key(key: Key) -> str:
    """Describe a key of ACTS, or an operator."""
    is_operator = key is blocks()[-1].keys.get(key.name)
    summary = f"takes {OPERATORS[key.name].argument.english}" if is_operator else key.summary
    return f"**{key.name}**: {summary}\n\n{key.description}"


def field_summary(slot: Slot) -> str:
    """Return a field's type, and whether it is required, in one line."""
    is_required = slot.owner is not None and slot.name in slot.owner.required
    return _type_name(slot.type) + (", required" if is_required else "")


def field(slot: Slot) -> str:
    """Describe a field of an A2A message: its type, its values and its own fields."""
    owner = f" of {slot.owner.name}" if slot.owner else ""
    parts = [f"**{markdown.text(slot.name)}**{owner}: {field_summary(slot)}"]
    for group in slot.owner.oneofs if slot.owner else ():
        if slot.name in group:
            parts.append(f"At most one of {listed(map(markdown.code, group))} is set.")
    inner = slot.type.element if slot.type.kinds == {"array"} else slot.type
    if inner.values:
        parts.append(f"One of {listed(map(markdown.code, inner.values), 'or')}.")
    fields = (f"- `{name}`: {field_summary(Slot(inner).into(name))}" for name in inner.fields)
    return "\n\n".join(filter(None, [*parts, "\n".join(fields)]))


def error(error: A2AError) -> str:
    """List an A2A error's code on each binding."""
    codes = {"JSON-RPC": error.code, "gRPC": error.grpc, "HTTP": error.http, "reason": error.reason}
    return ", ".join(f"{label} {value}" for label, value in codes.items() if value)


def requirement(requirement: Requirement) -> str:
    """Describe a requirement of A2A in one line: its id, section, level and summary."""
    facts = f"{requirement.citation}, {requirement.keyword}, {requirement.binds}"
    return f"`{requirement.id}` ({facts}): {requirement.summary}"


def behaviors(view: View) -> dict[str, str]:
    """Return a description of each standard or declared behaviour, by its prefix."""
    declared = {b["prefix"]: str(b.get("description", "")) for b in view.declared_behaviors}
    return declared | {name: f"The agent {effect}." for name, effect in BEHAVIORS.items()}


def origin(origin: Origin) -> str:
    """Say in plain text which step, and which part of its reply, a reference comes from."""
    if origin.capture is None:
        return f"the whole reply to step {origin.step.id}"
    path, of = dotted(origin.capture.path), _type_name(origin.capture.type)
    return f"{path} of step {origin.step.id}: {of}"


def variable(reference: Reference, variables: dict[str, str]) -> str | None:
    """Say in plain text what value a variable has or who gives it one; None if it is undefined."""
    if reference.scope:
        return "from the runner's environment" if reference.scope == "env" else None
    if reference == UUID:
        return "a new UUID for each use"
    if reference.name in RUNNER_VARIABLES:
        needed = RUNNER_VARIABLES[reference.name]
        return "from the runner" + (f", which needs {needed}" if needed else "")
    return show(variables[reference.name]) if reference.name in variables else None
