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


def test_the_comment_leads_with_one_list_of_decisions(diff, acts, document):
    old = document("level: may\n" + TEST % "a", TEST % "b")
    diff(old, document("level: may\n" + TEST % "{}", "min_spec_version: '1.1'\n" + TEST % "b"))
    top = acts("diff", "old", "new", "--format", "markdown").stdout.partition("<details>")[0]
    must, may = (line for line in top.splitlines() if "#L" in line)
    assert must.startswith("- **MUST** [`CORE-GET-002`](new/a.acts.yaml#L18) switched off")
    assert may.startswith("- MAY [`CORE-GET-001`](new/a.acts.yaml#L13) accepts more")
    assert may.endswith("failed, now passes")
    assert f"{may}\n  - A test" in top


@pytest.mark.parametrize("value", [*AWKWARD, "see https://example.org`<b>`x", "www.a.b `<b>` `@a`"])
def test_a_message_keeps_only_its_code_spans(value):
    assert "<" not in re.sub("</?(code|p)>", "", html(markdown.message(value)))
    assert markdown.message("give `--token` now") == "give `--token` now"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("kind", "k\u0456nd", "U+0456 CYRILLIC"),
        ("'a  b'", "'a b'", "they differ in white space"),
        (r"{matches: '^a\.b+$'}", "{matches: '^a.b+$'}", "accepts more"),
    ],
)
def test_a_change_that_is_hard_to_see_is_spelt_out(diff, acts, document, old, new, expected):
    diff(document(TEST % old), document(TEST % new))
    assert expected in acts("diff", "old", "new").stdout


def test_steps_that_moved_to_another_test_are_traced(diff, acts, document):
    diff(document(TEST % "a"), document(TEST % "{}", "level: may\n" + TEST % "a"))
    assert "old steps are now those of: CORE-GET-002 (MAY)" in acts("diff", "old", "new").stdout


def test_a_test_for_a_later_version_fails_no_agent(diff, acts, document):
    later = "min_spec_version: '1.1'\n" + TEST % "b"
    assert (
        diff(document(TEST % "a"), document(TEST % "a", later))["summary"]["may_now_fail"] == "no"
    )
    assert "(A2A 1.1, later than the corpus's version)" in acts("diff", "old", "new").stdout


def test_a_finding_that_a_fix_moved_is_not_new(acts, shared):
    case = shared / "inputs/review/same-finding-after-a-fix"
    assert "Lint: adds nothing; fixes 1 error" in acts("diff", case / "old", case / "new").stdout


def test_what_a_change_means_for_one_run(diff, acts, document, tmp_path):
    test = "%s\nsteps: [{id: get, operation: get_agent_card, expect: {body: {name: %s}}}]"
    passes, fails, stricter = "{type: string}", "nobody", "{type: string, starts_with: A}"
    grpc = "transport: [grpc]"
    pairs = [
        (("", fails), ("", "{one_of: [nobody, other]}")),
        (("", passes), ("", stricter)),
        (("", stricter.replace("A", "zz")), ("", stricter.replace("A", "zzz"))),
        (("", passes), ("", "{exists: true}")),
        (("", fails), (grpc, fails)),
        ((grpc, passes), ("", passes)),
        (("", "somebody"), ("level: may", "somebody")),
    ]
    old, new = ([test % pair[side] for pair in pairs] for side in (0, 1))
    sides = document(*old), document(*new, test % ("", "a"), test % (grpc, "b"))
    diff(*sides)
    acts("run", "old", "--transport", "rest", "--report", "run.json")
    assert diff(*sides, "--report", "run.json")["impact"] == {
        "may_now_pass": ["CORE-GET-001"],
        "may_now_fail": ["CORE-GET-002"],
        "new": ["CORE-GET-006", "CORE-GET-008"],
        "dropped": ["CORE-GET-005"],
    }
    for output in ("text", "markdown"):
        printed = acts("diff", "old", "new", "--report", "run.json", "--format", output).stdout
        assert re.search(r"Passes that need a rerun \(1\): `?CORE-GET-002", printed)
    assert "is a run of old" in acts("diff", "new", "old", "--report", "run.json").stderr
    (tmp_path / "old/a.acts.yaml").write_text(sides[0].replace("CORE-", "OTHER-"))
    assert "takes a run of OLD" in acts("diff", "old", "new", "--report", "run.json").stderr
