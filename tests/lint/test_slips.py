"""Plant one slip in a correct test of our corpus, and find it on that line."""

import os
import random
import re

from acts_tool.language.load import load
from acts_tool.lint import Options, lint
from acts_tool.source.disk import Disk
from acts_tool.values import descendants
from tests.samples import HEAD

SAMPLES = int(os.environ.get("ACTS_TOOL_SLIPS", "1500"))

# Below these keys, names are the author's own.
FREE_FORM = {"metadata", "data", "headers", "capture", "details", "securitySchemes", "schemes"}
NAMED = {"operation", "level", "transport", "runner_requirements", "ordering", "error_type"}
PATHS = {"path", "until", "source"}


def words(test):
    """Where each ACTS key, A2A field, enum value, operator, path and reference is written."""
    document = test.file.document
    is_client_test = any(step.kind == "client_response" for step in test.steps)
    invented = {"moonPhase"} if is_client_test else ()
    for path, value in descendants(test.written):
        if not path or path[-1] in invented:
            continue
        key, node = document.trail(test.at + path)[-1]
        text = document.text[node.start : node.end]
        is_free = not FREE_FORM.isdisjoint(path[:-1]) or (
            "assertions" in path and "error" in str(test.written)
        )
        shows_absence = isinstance(value, dict) and re.search("absent|'not'", str(value))
        if key and not (is_free or shows_absence or "not" in path[:-1]):
            yield key.start + key.style.count('"'), key.value
        if isinstance(value, str) and not NAMED.isdisjoint(path[-2:]):
            yield node.start + text.index(value), value
        elif isinstance(value, str) and path[-1] not in ("description", "name"):
            pattern = r"(?<=\{\{)[\w-]+|(?<=\.)\w+(?=\}\})|\b(?:TASK_STATE|ROLE)_\w+"
            is_path = path[-2:-1] == ("capture",) or (path[-1] in PATHS and "raw" not in path)
            if (is_path and not is_free) or path[-2:-1] == ("capture",):
                pattern += r"|[A-Za-z]\w+(?![\w-]*(\.\w+)?\}\})"
            for match in re.finditer(pattern, text):
                if "not" not in path and "env." not in text:
                    yield node.start + match.start(), match[0]


def misspelt(word, chance):
    at = chance.randrange(1, len(word))
    slips = [word[:at] + word[at - 1] + word[at:], word[:at] + word[at + 1 :]]
    slips += [word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :]]
    return chance.choice([slip for slip in slips if slip != word and len(slip) > 2])


def test_a_planted_slip_is_reported_on_its_line(root, tmp_path):
    tests = load(Disk(), [root / "corpus"]).tests
    places = [(test, *word) for test in tests for word in words(test) if len(word[1]) > 1]
    assert len(places) > 5000
    chance, missed, noisy = random.Random(501), [], []
    for test, offset, word in chance.sample(places, min(SAMPLES, len(places))):
        document, slip = test.file.document, misspelt(word, chance)
        start, end = document.extent(test.at)
        before = HEAD + "      - " + document.text[start:offset]
        text = before + slip + document.text[offset + len(word) : end] + "\n"
        path = tmp_path / "slip.acts.yaml"
        found = lint(load(Disk({path: text.encode()}), [path]), Options())
        case = (test.id, word, slip, [(finding.line, finding.message) for finding in found])
        if before.count("\n") + 1 not in [finding.line for finding in found]:
            missed.append(case)
        elif len(found) > 1:
            noisy.append(case)
    assert missed == []
    assert noisy == []
