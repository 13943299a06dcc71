"""The table of requirements, held to the sentences of the generated model."""

import re

from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.requirements import requirements

MODEL, TABLE = built_in_model(), requirements().values()
LEVELS = {(s.place, s.hash): s.level for s in MODEL.sentences()}


def test_no_must_is_left_out():
    musts = {sentence for sentence, level in LEVELS.items() if level == "must"}
    assert len(musts) > 170
    assert musts - {each.source for each in TABLE if each.level == "must"} == set()


def test_each_requirement_has_a_sentence_and_a_section():
    for each in TABLE:
        assert each.source in LEVELS, each
        assert MODEL.sections.find(each.section).number == each.section
        assert re.fullmatch(r"[a-z-]+\.[a-z0-9-]+", each.id)
        assert each.binds in ("server", "client", "binding", "extension", "maintainer")


def test_a_level_that_is_our_reading_is_marked():
    order = [None, "may", "should", "must"]
    for each in TABLE:
        if not each.same_as:
            assert each.implied == (order.index(LEVELS[each.source]) < order.index(each.level))


def test_a_repeat_names_an_original():
    assert all(each.original.same_as is None for each in TABLE)
