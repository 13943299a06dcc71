"""Small ACTS documents for tests, and lint's findings on them."""

import json
from pathlib import Path
from textwrap import dedent, indent

HEAD = """\
acts_version: "1.0"
spec_version: "1.0"

suites:
  - id: sample
    name: Sample
    tests:
"""


def document(fragment):
    """A whole file from a whole file, a test's keys, or a step's keys."""
    text = dedent(fragment).strip("\n") + "\n"
    keys = [line.partition(":")[0] for line in text.splitlines()]
    if "acts_version" in keys:
        return text
    if "steps" not in keys:
        text, keys = "steps:\n  - id: step\n" + indent(text, "    "), []
    defaults = {"id": "CORE-TEST-501", "name": "Sample", "level": "must"}
    text = "".join(f"{k}: {v}\n" for k, v in defaults.items() if k not in keys) + text
    return HEAD + "      - " + indent(text, " " * 8).lstrip()


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def manifest(*includes, extra=""):
    return f'acts_version: "1.0"\nspec_version: "1.0"\n{extra}include: [{", ".join(includes)}]\n'


def all_findings(acts, *arguments, input=None):
    result = acts("lint", *arguments, "--format", "json", input=input)
    assert result.exit_code in (0, 1), result.output
    return json.loads(result.stdout)["findings"]


def findings(acts, *arguments, input=None):
    """Samples are short, so the findings on citations and on other runners are left out."""
    found = all_findings(acts, *arguments, input=input)
    return [
        f for f in found if not f["rule"].startswith(("uncited-must", "strict-reading", "itk-"))
    ]


def rules(acts, *arguments, input=None):
    return [finding["rule"] for finding in findings(acts, *arguments, input=input)]


def marks(text):
    """The line and wording of each `# <- …` comment."""
    lines = enumerate(text.splitlines(), 1)
    return [(number, line.partition("# <- ")[2]) for number, line in lines if "# <- " in line]
