"""Generated pages are fresh, and the output that the manual shows is real."""

import re
import shlex

import pytest

from tests.samples import write

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def test_the_rules_page_is_fresh(acts, root):
    fresh = acts("explain", "--format", "markdown").stdout
    hint = "run: acts-tool explain --format markdown > docs/rules.md"
    assert (root / "docs/rules.md").read_text() == fresh, hint


@pytest.mark.parametrize("page", ["index.md", "settings.md"])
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
