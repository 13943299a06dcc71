"""Related places, repeats, and users' text in each format."""

import json

from tests.samples import document, findings

TOO_SOON = document("""
steps:
  - {id: a, operation: list_tasks, params: {pageSize: "{{b.n}}"}}
  - id: b
    operation: list_tasks
    capture: {n: totalSize}
""")


def printed(acts, text, output):
    return acts("lint", "-", "--format", output, input=text).stdout


def sarif_run(acts, text):
    return json.loads(printed(acts, text, "sarif"))["runs"][0]


def test_every_format_shows_a_related_place(acts):
    (found,) = findings(acts, "-", input=TOO_SOON)
    assert [(r["line"], r["message"]) for r in found["related"]] == [(15, "the step `b`")]
    assert "|             ------- the step `b`" in printed(acts, TOO_SOON, "text")
    assert ":15:13: the step `b`" in printed(acts, TOO_SOON, "github")
    (related,) = sarif_run(acts, TOO_SOON)["results"][0]["relatedLocations"]
    assert related["physicalLocation"]["region"]["startLine"] == 15


def test_sarif_has_help_and_no_placeholder_or_link(acts):
    run = sarif_run(acts, TOO_SOON)
    assert all("Good:" in rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    assert "{{{{b.n}}}}" in run["results"][0]["message"]["text"]
    link = sarif_run(acts, document("operation: '[a](1)'"))["results"][0]["message"]["text"]
    assert r"\[a\](1)" in link


def test_repeats_are_grouped_and_each_keeps_its_place(acts):
    steps = (f"  - {{id: s{n}, operation: list_tasks, params: {{pageSize: x}}}}" for n in "123")
    text = printed(acts, document("steps:\n" + "\n".join(steps)), "text")
    assert text.count("error[wrong-type]") == 1
    assert all(f"<stdin>:{line}:" in text for line in (12, 13, 14))
    assert "3 errors" in text


def test_users_text_starts_no_line_and_holds_no_control(acts):
    name = r"\n::error::x\r::error::y\e[2J\u2028::error::z"
    steps = (f'  - {{id: "{n}{name}", operation: "{n}{name}"}}' for n in "abc")
    text = document(f'id: "{name}"\nsteps:\n' + "\n".join(steps))
    for output in ("text", "github"):
        lines = printed(acts, text, output).splitlines()
        assert any("error::z" in line for line in lines)
        assert all(
            line.isprintable() and not line.strip().startswith("::error::") for line in lines
        )
