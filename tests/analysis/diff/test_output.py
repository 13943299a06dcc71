"""The text and the Markdown."""

import json
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from acts_tool.core import markdown

TEST = "steps: [{id: get, operation: get_task, expect: {body: {id: %s}}}]"
AWKWARD = [
    "@octocat #12 GH-3 :tada: https://example.org www.example.org",
    "a | b \\| `c` ``d`` \\",
    "</details><b>x</b> <!-- [a](b) ![a](b) &amp; *a* _b_ ~~c~~ $x$",
    "# one\n\n- two\n```",
    "1. one",
]


def html(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


@pytest.mark.parametrize("value", AWKWARD)
@pytest.mark.parametrize("escape", [markdown.text, markdown.code])
@pytest.mark.parametrize("frame", ["%s", "| a |\n|---|\n| %s |"])
def test_users_text_stays_text(value, escape, frame):
    shown = re.search(r"<(p|td)>(.*)</\1>", html(frame % escape(value)))[2]
    assert not re.search(r"@\w|#\d|://|:\w+:|www\.", re.sub("<code>.*</code>", "", shown))
    bare = re.sub("</?code>", "", shown)
    assert "<" not in bare
    assert unescape(bare).replace("\u2060", "") == " ".join(value.split())


def test_the_summary_leads_with_the_effect(diff, acts, document):
    diff(document(TEST % "a"), document(TEST % "{one_of: [a, b]}"))
    assert acts("diff", "old", "new").stdout.splitlines()[:5] == [
        "Can an agent that passed now fail? No",
        "Can an agent that failed now pass? Yes: 1 weaker",
        "",
        "Needs a decision: 1, 1 MUST",
        '  MUST    CORE-GET-001  accepts more: get: body.id "b" failed, now passes',
    ]


def test_users_text_cannot_break_the_output(diff, acts, document):
    text = json.dumps(" ".join(AWKWARD[1:3]) + "\x1b[2J")
    diff(
        document(f"id: {text}\n" + TEST % text),
        document(f"id: {text}\nname: {text}\n" + TEST % "{}"),
    )
    page = html(acts("diff", "old", "new", "--format", "markdown").stdout)
    assert page.count("<details>") == page.count("</details>") > 0
    assert not re.search("<(b|img)[ >]|<!--", page)
    assert all(
        re.fullmatch(r"(old|new)/a.acts.yaml#L\d+", to) for to in re.findall('href="(.*?)"', page)
    )
    assert "\x1b" not in acts("diff", "old", "new").stdout


def test_a_large_change_fits_a_comment(diff, acts, document):
    name = "name: " + "𝄞|" * 80 + "\n"
    diff(*(document(*[name + TEST % value] * 200) for value in ("é" * 200, "{}")))
    comment = acts("diff", "old", "new", "--format", "markdown").stdout
    assert 55_000 < len(comment.encode()) <= 65_536
    assert comment.count("<details>") == comment.count("</details>")
    assert "Needs a decision: 200, 200 MUST" in comment
    assert "left out" in comment
