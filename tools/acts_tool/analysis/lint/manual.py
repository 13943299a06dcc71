"""Generate the manual's page of rules."""

from textwrap import fill

from acts_tool.analysis.lint.rules import TOPICS
from acts_tool.core.diagnostics import Rule

_INTRODUCTION = """\
# Rules

An **error** means that a test cannot load, cannot pass on a conformant agent, never runs, or names
what does not exist. A **warning** means that it is weak or suspicious. A rule that gives errors
gives a warning where there is doubt. A **note** is only advice.
`acts-tool explain RULE` prints a rule in the terminal.
"""


def rule_section(rule: Rule) -> str:
    """Return a rule as Markdown, with its example as a diff from bad to good."""
    text = fill(
        f"**{rule.severity.capitalize()}.** {rule.summary} {rule.why}", 100, break_on_hyphens=False
    )
    return f"### {rule.name}\n\n{text}\n\n```diff\n{rule.as_diff}```\n"


def rules_page() -> str:
    """Return the page of all rules, by topic, as Markdown."""
    topics = ("\n".join([f"## {title}\n", *map(rule_section, TOPICS[title])]) for title in TOPICS)
    return "\n".join([_INTRODUCTION, *topics])
