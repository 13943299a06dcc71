"""Generated layouts, judged without the formatter's own proof."""

import io
import json
import re
from collections import Counter

import pytest
from ruamel.yaml import YAML

from acts_tool.analysis.fmt import FormatError, format_text
from acts_tool.core.source.git import hunks
from acts_tool.core.syntax.parse import parse
from acts_tool.core.values import descendants, lookup, same
from tests.analysis.fmt.layouts import Layout

_COMMENT = re.compile(r"#[^#\r\n]*c\d+\.")


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_generated_layouts_keep_data_and_comments_and_are_stable(first_seed):
    owned = refused = 0
    for seed in range(first_seed, first_seed + 100):
        layout = Layout(seed)
        old = layout.document()
        before = parse(old)
        if before.root is None:
            continue
        try:
            new = format_text(parse(old))
        except FormatError as error:  # an ignore that covers a key only by accident
            assert "move an ignore" in str(error), seed
            refused += 1
            continue
        assert same(before.data, parse(new).data), seed
        assert Counter(_COMMENT.findall(new)) == Counter(_COMMENT.findall(old)), seed
        assert format_text(parse(new)) == new, seed
        assert new.count("\r\n") == (new.count("\n") if "\r\n" in old else 0), seed
        lines = new.splitlines()
        for comment, key in layout.owners.items():
            at = next(i for i, line in enumerate(lines) if line.endswith(comment))
            owner = next(line for line in lines[at:] if line.strip()[:1] not in ("#", ""))
            assert re.sub(r"^ *(- )*", "", owner).startswith(key), (seed, comment)
        owned += len(layout.owners)
    assert owned > 50 and refused < 5


def _reversed(value):
    if isinstance(value, dict):
        return {key: _reversed(value[key]) for key in reversed(value)}
    return list(map(_reversed, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("indent", [None, 4, "\t"])
def test_json_stays_json_and_payloads_keep_their_order(root, indent):
    data = _reversed(YAML(typ="safe").load(root / "corpus" / "streaming.acts.yaml"))
    result = json.loads(format_text(parse(json.dumps(data, indent=indent))))
    assert result == data
    assert next(iter(result["suites"][0]["tests"][0])) == "id"
    payloads = [at for at, _ in descendants(data) if at[-1:] in [("params",), ("each_event",)]]
    assert payloads
    for at in payloads:
        assert json.dumps(lookup(result, at)) == json.dumps(lookup(data, at))


def test_indentation_does_not_show_in_the_result(root):
    data = YAML(typ="safe").load(root / "corpus" / "tasks.acts.yaml")
    results = set()
    for mapping, sequence, offset in [(2, 2, 0), (4, 6, 4), (3, 5, 1)]:
        yaml, text = YAML(), io.StringIO()
        yaml.width = 1000
        yaml.indent(mapping, sequence, offset)
        yaml.dump(data, text)
        results.add(format_text(parse(text.getvalue())))
    assert len(results) == 1


def test_adopting_it_upstream_is_a_small_diff(shared):
    total = moved = 0
    for path in (shared / "upstream" / "pr2468").glob("*.acts.yaml"):
        old = path.read_bytes().decode()
        new = format_text(parse(old))
        assert Counter(filter(None, old.splitlines())) == Counter(filter(None, new.splitlines()))
        total += old.count("\n")
        moved += sum(line[0] == "-" for line in hunks(old, new))
    assert 0 < moved < total * 0.03
