"""The output that the manual shows is real."""

import re
import shlex
from textwrap import indent

import pytest

from tests.samples import HEAD, write

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def test_the_recipes_lint_clean_and_pass(acts, root):
    recipes = [text for _, _, text in BLOCK.findall((root / "docs/recipes.md").read_text())]
    write("recipes.acts.yaml", HEAD + indent("".join(recipes), " " * 6))
    linted = acts("lint", "--strict", "recipes.acts.yaml")
    assert linted.exit_code == 0, linted.output
    ran = acts("run", "recipes.acts.yaml", "--transport", "jsonrpc")
    assert f"{len(recipes)} passed" in ran.output


@pytest.mark.parametrize("page", ["index.md", "lint.md"])
def test_a_pages_commands_print_what_it_shows(acts, root, page):
    """A block with a title is a file; a console block is commands with their output."""
    commands = 0
    for language, title, text in BLOCK.findall((root / "docs" / page).read_text()):
        if title:
            write(title, text)
        for run in text.split("$ acts-tool ")[1:] if language == "console" else ():
            arguments, _, shown = run.partition("\n")
            assert acts(*shlex.split(arguments)).output == shown
            commands += 1
    assert commands
