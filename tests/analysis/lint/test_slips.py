"""Plant one slip in a correct test of our corpus, and find it on that line."""

import os
import random
import re

from acts_tool.analysis.lint import Options, lint
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import descendants
from acts_tool.language.load import load
from acts_tool.language.steps import Operation
from acts_tool.protocol.model import built_in_model
from tests.samples import HEAD

SAMPLES = int(os.environ.get("ACTS_TOOL_SLIPS", "300"))

# Below these keys, names are the author's own.
FREE_FORM = {"metadata", "data", "headers", "capture", "details", "securitySchemes", "schemes"}
NAMED = {"operation", "level", "transport", "runner_requirements", "ordering", "error_type"}
PATHS = {"path", "until", "source"}
AS_WRITTEN = {"wire_payload", "wire_stream", "body"}
VALUES = {name for of in built_in_model().types.values() for name in of.values}
WIRE_NAMES = {name for of in built_in_model().types.values() for name in of.fields}
WIRE_NAMES |= {"jsonrpc", "method", "params", "result", "error", "code"}


def is_invented(path):
    """A name that A2A lacks, in data that is sent as written, is there to be tolerated."""
    for holder in AS_WRITTEN.intersection(path):
        if holder != "body" or "raw" in path:
            below = path[path.index(holder) + 1 :]
            return any(isinstance(key, str) and key not in WIRE_NAMES for key in below)
    return False


def words(test):
    """Where each ACTS key, A2A field, enum value, operator, path and reference is written."""
    document = test.file.document
    # An operation that may succeed or fail has a body of no one type.
    untyped = {
        step.at
        for step in test.scenario.requests
        if isinstance(step, Operation)
        and step.outcome.accepts_success
        and step.outcome.accepts_error
    }
    for path, value in descendants(test.written):
        if not path or is_invented(path) or (path[:2] in untyped and path[2:3] != ("params",)):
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
                is_meant_wrong = re.match("TASK_STATE_|ROLE_", match[0]) and match[0] not in VALUES
                if "not" not in path and "env." not in text and not is_meant_wrong:
                    yield node.start + match.start(), match[0]


def misspelt(word, chance):
    at = chance.randrange(1, len(word))
    slips = [word[:at] + word[at - 1] + word[at:], word[:at] + word[at + 1 :]]
    slips += [word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :]]
    return chance.choice([slip for slip in slips if slip != word and len(slip) > 2])


def findings_in(text, folder):
    path = folder / "slip.acts.yaml"
    found = lint(load(Disk({path: text.encode()}), [path]), Options())
    return {(finding.line, finding.rule, finding.message) for finding in found}


def plant_slips(tests, samples, folder):
    """The slips that were not reported on their line, and those that gave several findings."""
    places = [(test, *word) for test in tests for word in words(test) if len(word[1]) > 1]
    assert len(places) > 4000
    chance, missed, noisy, known = random.Random(501), [], [], {}
    for test, offset, word in chance.sample(places, min(samples, len(places))):
        document, slip = test.file.document, misspelt(word, chance)
        start, end = document.extent(test.at)
        before = HEAD + "      - " + document.text[start:offset]
        after = document.text[offset + len(word) : end] + "\n"
        if test not in known:
            known[test] = findings_in(before + word + after, folder)
        found = findings_in(before + slip + after, folder) - known[test]
        line = before.count("\n") + 1
        if line not in [number for number, _, _ in found]:
            missed.append((test.id, word, slip, line, found))
        elif len(found) > 1:
            noisy.append((test.id, word, slip, line, found))
    return missed, noisy


def test_a_planted_slip_is_reported_on_its_line(root, tmp_path):
    tests = load(Disk(), [root / "corpus"]).tests
    assert plant_slips(tests, SAMPLES, tmp_path) == ([], [])
