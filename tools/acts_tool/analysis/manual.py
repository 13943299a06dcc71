"""Generate the manual's pages of lint rules and of keys, as Markdown."""

import re
from textwrap import fill

from acts_tool.analysis.lint.rules import TOPICS
from acts_tool.core.diagnostics import Rule
from acts_tool.core.wording import listed
from acts_tool.language.keys import Block, Key, blocks, keys_named

_ABOUT_RULES = """\
# Rules

An **error** means that a test cannot load, cannot pass on a conformant agent, never runs, or names
what does not exist. A **warning** means that it is weak or suspicious. A rule that gives errors
gives a warning where there is doubt. A **note** is only advice.
`acts-tool explain RULE` prints a rule in the terminal.
"""
_ABOUT_KEYS = """\
# Keys

Every key of [the language](language.md), by the map that holds it. `acts-tool explain KEY` prints
one in the terminal, and the [recipes](recipes.md) show them at work. Only `requires_behaviors` may
be an empty list, and no integer may be negative.
"""


def rule_section(rule: Rule) -> str:
    """Return a rule as Markdown, with its example as a diff from bad to good."""
    text = _paragraph(f"**{rule.severity.capitalize()}.** {rule.summary} {rule.why}")
    example = rule.example_marked({" ": "  ", "<": "- ", ">": "+ "})
    return f"### {rule.name}\n\n{text}\n```diff\n{example}```\n"


def rules_page() -> str:
    topics = ("\n".join([f"## {title}\n", *map(rule_section, TOPICS[title])]) for title in TOPICS)
    return "\n".join([_ABOUT_RULES, *topics])


def keys_page() -> str:
    sections = (f"## {b.title}\n\n{_paragraph(b.description)}\n{_table(b, '')}" for b in blocks())
    return "\n".join([_ABOUT_KEYS, *sections])


def key_section(name: str) -> str:
    """Return the Markdown that describes each key with this name."""
    parts = []
    for key, homes in keys_named(name).items():
        text = _paragraph(f"{describe_places(homes)}: {key.summary}. {key.description}")
        parts += [f"### {key.name}\n", text, *(_table(b, "keys.md") for b in nested_blocks(key))]
    return "\n".join(parts)


def describe_places(homes: list[Block]) -> str:
    """Return a phrase that says where a key may stand, such as "In a test or a suite"."""
    return f"In {listed((_within_a_sentence(block) for block in homes), 'or')}"


def nested_blocks(key: Key) -> list[Block]:
    """Return the maps that a key's value may be, except the map of operators."""
    return [block for block in key.blocks if block is not blocks()[-1]]


def _within_a_sentence(block: Block) -> str:
    return "an assertion" if block is blocks()[-1] else block.title[0].lower() + block.title[1:]


def _paragraph(text: str) -> str:
    return fill(text, 100, break_on_hyphens=False) + "\n"


def _table(block: Block, page: str) -> str:
    def link(text: str, target: Block) -> str:
        anchor = re.sub(r"[^\w ]", "", target.title.lower()).replace(" ", "-")
        return f"[{text}]({page}#{anchor})"

    if block is blocks()[-1]:
        rows = [f"| `{key.name}` | {key.description} |\n" for key in block.keys.values()]
        return "".join(["| Operator | Meaning |\n|---|---|\n", *rows])
    rows = []
    for key in block.keys.values():
        value = link(key.summary, key.blocks[0]) if len(key.blocks) == 1 else key.summary
        if key.blocks[1:]:
            value += ": " + listed((link(_within_a_sentence(b), b) for b in key.blocks), "or")
        rows.append(f"| `{key.name}` | {value} | {key.description} |\n")
    return "".join(["| Key | Value | Meaning |\n|---|---|---|\n", *rows])
