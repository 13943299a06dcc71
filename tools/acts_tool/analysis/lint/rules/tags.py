"""Do a test's `req:` tags name requirements of A2A?"""

from collections.abc import Iterator

from acts_tool.analysis.lint.context import Context, finds
from acts_tool.core.diagnostics import Diagnostic, Fix, Rule
from acts_tool.core.edits import change
from acts_tool.core.wording import code, did_you_mean, likeliest
from acts_tool.protocol.requirements import TAG_PREFIX, every_requirement, tagged

TOPIC = "Traceability"

UNKNOWN_REQUIREMENT_TAG = Rule(
    "unknown-requirement-tag",
    "warning",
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
