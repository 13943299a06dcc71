"""`acts-tool explain`."""

import re
from textwrap import fill, indent

import click

from acts_tool.cli import options
from acts_tool.cli.console import styled
from acts_tool.core.diagnostics import Rule
from acts_tool.core.errors import ToolError
from acts_tool.core.wording import code, did_you_mean, likeliest
from acts_tool.protocol import requirements as stated
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import DRAFT_VERSION
from acts_tool.protocol.requirements import Requirement, every_requirement, section_named


@click.command("explain")
@click.argument("name", metavar="[RULE|KEY|REQUIREMENT|SECTION]", default="")
@options.formats("text", "markdown", help="Markdown is the manual's page.")
def command(name: str, output: str) -> None:
    """Explain a lint rule, a key of ACTS or a requirement of A2A.

    With no name it lists the rules, and `explain keys` lists the keys. A dotted name such as
    expect_webhook.min_count picks one of a key's meanings. A section's number, such as 3.1.6,
    lists its requirements, and an id such as subscribe.task-first shows one.
    """
    from acts_tool.analysis.lint.rules import RULES, TOPICS
    from acts_tool.analysis.manual import key_section, keys_page, rule_section, rules_page
    from acts_tool.language.keys import key_names, keys_named
    from acts_tool.protocol import v0_3

    is_markdown, untagged = output == "markdown", name.removeprefix(stated.TAG_PREFIX)
    if not name:
        click.echo(rules_page() if is_markdown else _rule_list(TOPICS), nl=False)
    elif name in RULES:
        click.echo(rule_section(RULES[name]) if is_markdown else _rule_text(RULES[name]), nl=False)
    elif requirement := every_requirement().get(untagged):
        _show_requirement(requirement, is_markdown)
    elif name.startswith("v0-3.") and (old := v0_3.requirements().get(name)):
        click.echo(f"{old.id} (A2A 0.3, section {old.section}, {old.level})\n\n{old.summary}")
    elif re.fullmatch(r"§?(\d+|[AB])(\.\d+)*\.?", name):
        _show_section(name, is_markdown)
    elif name == "keys":
        click.echo(keys_page() if is_markdown else _key_list(), nl=False)
    elif keys_named(name):
        click.echo(key_section(name) if is_markdown else _key_text(name), nl=False)
    else:
        meant = likeliest(untagged, every_requirement() if "." in name else ())
        meant = meant or likeliest(name.rpartition(".")[2], [*RULES, *key_names()])
        hint = did_you_mean(meant, "`acts-tool explain` and `explain keys` list them")
        raise ToolError(f"there is no rule, key or requirement {code(name)}; {hint}")


def _rule_list(topics: dict[str, list[Rule]]) -> str:
    lines = []
    for title, rules in topics.items():
        rows = (f"  {rule.name:26} {rule.severity:8} {rule.summary}" for rule in rules)
        lines += [styled(title, bold=True), *rows, ""]
    return "\n".join(lines) + (
        "\n`acts-tool explain RULE` says why a rule matters, with examples."
        "\n`acts-tool explain KEY` describes a key of the language, as `expect_stream`."
        "\n`acts-tool explain SECTION` lists what a section of A2A requires, as `3.1.6`.\n"
    )


def _rule_text(rule: Rule) -> str:
    text = f"{styled(rule.name, bold=True)} ({rule.severity})\n\n"
    text += f"{fill(rule.summary, 88)}\n\n{fill(rule.why, 88)}\n"
    for title, colour, example in (("Bad:", "red", rule.bad), ("Good:", "green", rule.good)):
        text += f"\n{styled(title, fg=colour, bold=True)}\n{indent(example, '    ')}"
    return text


def _show_requirement(requirement: Requirement, is_markdown: bool) -> None:
    model = built_in_model(requirement.version)
    section = model.sections.find(requirement.section) or section_named(requirement.section)
    known = stated.requirements(requirement.version)
    repeats = [str(each) for each in known.values() if each.same_as == requirement.id]
    level = requirement.level.upper()
    facts = {
        "Level": f"{level}, implied without the keyword" if requirement.implied else level,
        "Binds": requirement.whom,
        "Section": f"{section}, of A2A {model.ref}",
        "Comment on": requirement.proto and f"`{requirement.proto}` in a2a.proto",
        "Repeats": requirement.same_as and str(requirement.original),
        "Repeated by": ", ".join(repeats),
        "Tag": f"`{requirement.tag}`",
        "Text": model.section_url(section),
    }
    click.echo(f"### {requirement.id}" if is_markdown else styled(requirement.id, bold=True))
    click.echo(f"\n{fill(requirement.summary, 88)}\n")
    for label, fact in facts.items():
        if fact:
            click.echo(f"- {label}: {fact}" if is_markdown else f"  {label:13}{fact}")


def _show_section(name: str, is_markdown: bool) -> None:
    section, model = section_named(name), built_in_model()
    if model.sections.find(name) is not section:
        model = built_in_model(DRAFT_VERSION)
    found = stated.in_section(section.number, model.version)
    click.echo(f"### {section}\n" if is_markdown else f"{styled(str(section), bold=True)}\n")
    for each in found:
        facts = f"{each.section}, {each.keyword}, {each.binds}"
        facts += ", in the 1.1 draft" if each.is_draft else ""
        facts += f", repeats {each.same_as}" if each.same_as else ""
        if is_markdown:
            click.echo(f"- `{each.id}` ({facts}): {each.summary}")
        else:
            click.echo(f"{styled(each.id, fg='cyan')} ({facts})\n{_wrapped(each.summary, 4)}")
    if not found:
        click.echo("It requires nothing that shows on the wire.")
    elif any(each.keyword.islower() for each in found):
        click.echo("\nA level in lower case is implied: the text states it without the keyword.")
    click.echo(f"\n{model.section_url(section)}")


def _key_list() -> str:
    from acts_tool.language.keys import blocks

    text = ""
    for block in blocks():
        text += f"{styled(block.title, bold=True)}\n{_wrapped(', '.join(block.keys), 2)}\n\n"
    return text + "`acts-tool explain KEY` describes one.\n"


def _key_text(name: str) -> str:
    from acts_tool.analysis.manual import describe_places, nested_blocks
    from acts_tool.language.keys import keys_named

    parts = []
    for key, homes in keys_named(name).items():
        about = _wrapped(f"{describe_places(homes)}: {key.summary}.", 2)
        parts += [f"{styled(key.name, bold=True)}\n{about}", _wrapped(key.description, 2)]
        for block in nested_blocks(key):
            if block.kind or block.is_open:
                parts.append(_wrapped(f"{block.title}. {block.description}", 2))
            for inner in () if block.kind else block.keys.values():
                text = _wrapped(f"{inner.description} ({inner.summary})", 6)
                parts.append(f"  {styled(inner.name, fg='cyan')}\n{text}")
    return "\n\n".join(parts) + "\n"


def _wrapped(text: str, depth: int) -> str:
    return indent(fill(text, 88 - depth, break_on_hyphens=False), " " * depth)
