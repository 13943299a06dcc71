"""Does a test point at the section or the requirement of A2A that demands it?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.analysis.lint.rules import strength
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import add, change
from acts_tool.core.wording import code, did_you_mean, likeliest, near_miss
from acts_tool.language.model import Test
from acts_tool.language.preconditions import is_about_extension
from acts_tool.protocol.model import Model, Section, built_in_model
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.requirements import TAG_PREFIX, every_requirement, in_section, tagged


def _cites_extension(test: Test) -> bool:
    """Tell whether a test of an extension cites something that may be the extension's own text."""
    of_a2a = r"(?i)((docs/)?specification\.md|a2a\b|.*(a2aproject|a2a-protocol))"
    return is_about_extension(test) and not re.match(of_a2a, test.spec_ref or "")


@lru_cache(maxsize=256)  # three rules ask, and many tests cite the same
def _cited(spec_ref: str | None, model: Model | None) -> list[Section]:
    """Return the sections of A2A that a `spec_ref` names. It may list several."""
    if not (spec_ref and model):
        return []
    parts = dict.fromkeys([spec_ref, *spec_ref.replace(";", ",").split(",")])
    return [section for part in parts if (section := model.sections.find(part.strip()))]


UNKNOWN_SECTION = Rule.warning(
    "unknown-section",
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


@finds(UNKNOWN_SECTION)
def unknown_section(context: Context) -> Iterator[Diagnostic]:
    spec_ref, model = context.test.spec_ref, context.model
    if spec_ref is None or model is None or _cited(spec_ref, model):
        return
    if not (_names_something_else(spec_ref, model) or _cites_extension(context.test)):
        version = f"the draft of A2A {model.version}" if model.draft else f"A2A {model.ref}"
        found = UNKNOWN_SECTION.at(("spec_ref",), f"{code(spec_ref)} names no section of {version}")
        yield _offering(_misspelt(spec_ref, model) or _exercised(context, model), found)


def _names_something_else(spec_ref: str, model: Model) -> bool:
    """Tell whether a `spec_ref` names all of A2A, its proto, or another document."""
    if "a2a.proto" in spec_ref:
        names = re.findall(r"\b[A-Z]\w+", spec_ref.partition("a2a.proto")[2])
        return all(name in model.types or name in model.rpcs for name in names[:1])
    is_foreign = re.match(r"https?://|RFC ?\d", spec_ref) and "specification" not in spec_ref
    return bool(is_foreign) or spec_ref.endswith("specification.md")


def _misspelt(spec_ref: str, model: Model) -> Section | None:
    anchor, anchors = spec_ref.rpartition("#")[2], [each.anchor for each in model.sections.all]
    parts = anchor.partition("-")  # its number is the first, and its title the last
    same_part = (a for a in anchors for i in (0, 2) if a.partition("-")[i] == parts[i])
    meant = (near_miss(anchor, anchors) or next(same_part, None)) if "#" in spec_ref else None
    return model.sections.find(meant) if meant else None


def _exercised(context: Context, model: Model, *, by_tag: bool = True) -> Section | None:
    """Return the section of the requirement that a test names, or else of the one it checks."""
    name = context.tagged[0].id if by_tag and context.tagged else context.audit.subject
    if name is None:
        return None
    # Another version may number its sections in another way.
    found = every_requirement()[name]
    section = built_in_model(found.version).sections.find(found.section)
    is_kept = section and model.sections.find(section.title)
    return model.sections.find(str(section)) if is_kept else None


def _offering(section: Section | None, found: Diagnostic) -> Diagnostic:
    """Give a diagnostic the hint and the fix that cite a section, if one can be guessed."""
    if section is None:
        return replace(found, help="cite a section, as in `specification.md#313-get-task`")
    spec_ref = f"specification.md#{section.anchor}"
    edit = change if found.path == ("spec_ref",) else add
    title = f"it seems to test {section}; write {code(f'spec_ref: {spec_ref}')}"
    return replace(found, help=title, fix=Fix(title, (edit(("spec_ref",), spec_ref),), safe=False))


UNRELATED_SECTION = Rule.warning(
    "unrelated-section",
    "A test cites a section that it has nothing to do with, or of which it checks nothing.",
    "Someone whose agent fails the test is sent to the wrong rule, and a reviewer takes the "
    "section for tested.",
    """
    < spec_ref: "specification.md#314-list-tasks"
    > spec_ref: "specification.md#315-cancel-task"
      steps:
        - id: cancel
          operation: cancel_task
          params: {id: "{{$uuid}}"}
          expect_error: {error_type: TaskNotFoundError}
    """,
)


@finds(UNRELATED_SECTION, infers=True)
def unrelated_section(context: Context) -> Iterator[Diagnostic]:
    test, model = context.test, context.model
    if not model or test.version != FIRST_VERSION or _cites_extension(test):
        return
    reasons = [_unrelated(context, section) for section in _cited(test.spec_ref, model)]
    if reasons and all(reasons):
        meant = _exercised(context, model, by_tag=False)
        yield _offering(meant, UNRELATED_SECTION.at(("spec_ref",), reasons[0]))


def _unrelated(context: Context, section: Section) -> str:
    """Return why a test has nothing to do with a section, or nothing if it may have."""
    if subject := context.audit.missing_subject(section.number):
        return f"section {section.number} is about {subject}, and no step has to do with that"
    own = [r for r in in_section(section.number) if r.binds == "server" and r.level != "may"]
    # What the tags claim has a rule of its own.
    if not own or context.tagged or any(r.broad for r in own):
        return ""
    if any(context.audit.verdict(each.id).result != "missed" for each in own):
        return ""
    # These rules name the cause more exactly.
    finders = (strength.idle_parameter, strength.unchecked_requirement, strength.any_error)
    if not context.audit.passes_usually or any(any(each.find(context)) for each in finders):
        return ""
    return f"this test checks no requirement of section {section}: an agent may break any and pass"


UNCITED_MUST = Rule.note(
    "uncited-must",
    "A `must` test has no `spec_ref`, and no tag that names a requirement.",
    "An agent that fails it is called non-conformant, and its owner cannot look up why.",
    """
    > spec_ref: "specification.md#314-list-tasks"
      steps:
        - {id: list, operation: list_tasks}
    """,
)


@finds(UNCITED_MUST, infers=True)
def uncited_must(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    is_cited = test.spec_ref is not None or any(tag.startswith(TAG_PREFIX) for tag in test.tags)
    if context.model and test.level == "must" and not is_cited:
        found = UNCITED_MUST.at(("level",), "this `must` test cites no section of A2A")
        yield _offering(_exercised(context, context.model), found)


UNFOUNDED_MUST = Rule.warning(
    "unfounded-must",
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


@finds(UNFOUNDED_MUST)
def unfounded_must(context: Context) -> Iterator[Diagnostic]:
    test, model = context.test, context.model
    sections = _cited(test.spec_ref, model)
    if not (model and sections) or test.level != "must" or _cites_extension(test):
        return
    is_tagged = any(requirement.level == "must" for requirement in context.tagged)
    if is_tagged or any(each.must or _is_binding(each.anchor, model) for each in sections):
        return
    # A2A states some demands without the keyword.
    stated = (r for s in sections for r in in_section(s.number, test.version) if r.level == "must")
    if all(context.audit.verdict(each.id).result == "missed" for each in stated):
        message = f"the level is `must`, but section {sections[0]} has no MUST"
        yield UNFOUNDED_MUST.at(("spec_ref",), message, "lower the level, or cite the MUST")


def _is_binding(anchor: str, model: Model) -> bool:
    def within(name: str) -> list[Section]:
        section = model.sections.find(name)
        return model.sections.with_subsections(section) if section else []

    own = within(anchor)
    linked = [other for section in own for link in section.links for other in within(link)]
    return any(section.must or section.tables for section in own + linked)


UNKNOWN_REQUIREMENT_TAG = Rule.warning(
    "unknown-requirement-tag",
    "A `req:` tag names no requirement of A2A.",
    "`coverage` does not count the test, and `prove` cannot tell what it is about.",
    """
    < tags: ["req:card.availabel"]
    > tags: ["req:card.available"]
      steps:
        - {id: card, operation: get_agent_card}
    """,
)


@finds(UNKNOWN_REQUIREMENT_TAG)
def unknown_requirement_tag(context: Context) -> Iterator[Diagnostic]:
    test = context.test
    own = test.data.get("tags", [])
    for tag in test.tags:
        name = tag.removeprefix(TAG_PREFIX)
        if name == tag or tagged([tag]):
            continue
        meant = likeliest(name, every_requirement())
        meant = meant and TAG_PREFIX + meant
        hint = did_you_mean(meant, "`acts-tool explain 3.1.6` lists a section's requirements")
        message = f"{code(tag)} names no requirement of A2A"
        if tag in own:
            at = ("tags", own.index(tag))
            fix = Fix(f"write {code(meant)}", (change(at, meant),), safe=False) if meant else None
            yield UNKNOWN_REQUIREMENT_TAG.at(at, message, hint, fix=fix)
        elif test is test.suite.tests[0]:
            yield UNKNOWN_REQUIREMENT_TAG.at(("id",), f"the suite's tag {message}", hint)
