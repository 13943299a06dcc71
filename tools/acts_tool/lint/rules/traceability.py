"""Does a test point at the part of the specification that demands it?"""

import re
from collections.abc import Iterator
from functools import cache

from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.lint.context import Context
from acts_tool.protocol.model import Model
from acts_tool.protocol.sections import Section
from acts_tool.wording import code, near_miss

UNKNOWN_SECTION = Rule(
    "unknown-section",
    "warning",
    "A `spec_ref` names no section of the specification.",
    "Someone whose agent fails the test cannot find the rule, and coverage cannot count it. An "
    "anchor, a number or a title will do, and so will a message of `a2a.proto` or another "
    "document's URL.",
    """
    < spec_ref: REQ-LIST-001
    > spec_ref: "specification.md#314-list-tasks"
      steps:
        - {id: list, operation: list_tasks}
    """,
)
UNFOUNDED_MUST = Rule(
    "unfounded-must",
    "warning",
    "A `must` test cites a section that has no MUST and links to none.",
    "Either the level fails agents that A2A allows, or the citation is wrong. A table of the data "
    "model counts as binding.",
    """
      spec_ref: "specification.md#861-server-requirements"
    < level: must
    > level: should
      steps:
        - {id: card, operation: get_agent_card}
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    spec_ref, model = context.test.data.get("spec_ref"), context.model
    if spec_ref is None or model is None:
        return
    found = (model.sections.find(part.strip()) for part in [spec_ref, *re.split("[,;]", spec_ref)])
    sections = [section for section in found if section]
    if not sections and not _names_something_else(spec_ref, model):
        message = f"{code(spec_ref)} names no section of A2A {model.ref}"
        yield UNKNOWN_SECTION.at(("spec_ref",), message, _hint(spec_ref, model))
    is_must = context.test.level == "must"
    if sections and is_must and not any(_is_binding(s.anchor, model) for s in sections):
        message = f"the level is `must`, but section {sections[0]} has no MUST"
        yield UNFOUNDED_MUST.at(("spec_ref",), message, "lower the level, or cite the MUST")


def _names_something_else(spec_ref: str, model: Model) -> bool:
    """The specification as a whole, a definition in the proto, or another document."""
    if "a2a.proto" in spec_ref:
        names = re.findall(r"\b[A-Z]\w+", spec_ref.partition("a2a.proto")[2])
        return all(name in model.types or name in model.rpcs for name in names[:1])
    is_foreign = re.match(r"https?://|RFC ?\d", spec_ref) and "specification" not in spec_ref
    return bool(is_foreign) or spec_ref.endswith("specification.md")


def _hint(spec_ref: str, model: Model) -> str:
    anchor = spec_ref.rpartition("#")[2]
    if "#" in spec_ref:
        anchors = [section.anchor for section in model.sections.all]
        same_part = (
            a for a in anchors for i in (0, 2) if a.partition("-")[i] == anchor.partition("-")[i]
        )
        if meant := near_miss(anchor, anchors) or next(same_part, None):
            return f"did you mean {code('specification.md#' + meant)}?"
    return "cite a section, as in `specification.md#313-get-task`"


@cache
def _is_binding(anchor: str, model: Model) -> bool:
    def within(name: str) -> list[Section]:
        section = model.sections.find(name)
        return model.sections.with_subsections(section) if section else []

    own = within(anchor)
    linked = [other for section in own for link in section.links for other in within(link)]
    return any(section.must or section.tables for section in own + linked)
