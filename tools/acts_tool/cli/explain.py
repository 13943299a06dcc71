"""`acts-tool explain`."""

from textwrap import fill, indent
from typing import TYPE_CHECKING

import click

from acts_tool.cli.console import format_option, styled
from acts_tool.errors import ToolError

if TYPE_CHECKING:
    from acts_tool.diagnostics import Rule


@click.command("explain")
@click.argument("name", metavar="[RULE]", required=False)
@format_option("text", "markdown", help="Markdown is the manual's page.")
def command(name: str | None, output: str) -> None:
    """List the lint rules, or explain one with examples."""
    from acts_tool.lint.manual import rule_section, rules_page
    from acts_tool.lint.options import unknown_rule
    from acts_tool.lint.rules import RULES, TOPICS

    if name and name not in RULES:
        raise ToolError(unknown_rule(name))
    if output == "markdown":
        click.echo(rule_section(RULES[name]) if name else rules_page(), nl=False)
    elif name:
        _explain(RULES[name])
    else:
        for title, rules in TOPICS.items():
            click.echo(styled(title, bold=True))
            for rule in rules:
                click.echo(f"  {rule.name:26} {rule.severity:8} {rule.summary}")
            click.echo()
        click.echo("`acts-tool explain RULE` says why a rule matters, with examples.")


def _explain(rule: "Rule") -> None:
    click.echo(f"{styled(rule.name, bold=True)} ({rule.severity})\n")
    click.echo(f"{fill(rule.summary, 88)}\n\n{fill(rule.why, 88)}")
    for title, colour, example in (("Bad:", "red", rule.bad), ("Good:", "green", rule.good)):
        click.echo(f"\n{styled(title, fg=colour, bold=True)}\n{indent(example, '    ')}", nl=False)
