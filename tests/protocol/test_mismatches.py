"""What an agent sends is held to its type as it is, even if it looks like a template."""

from acts_tool.protocol import v0_3
from acts_tool.protocol.mismatches import check_shape
from acts_tool.protocol.model import built_in_model


def test_a_message_quotes_braces_as_the_agent_sent_them():
    [found] = check_shape({"state": "{{state}}"}, built_in_model().type("TaskStatus"))
    assert found.message == "`{{state}}` is not a TaskState"


def test_braces_do_not_excuse_a_wrong_type_at_0_3():
    [found] = v0_3.check_types({"streaming": "{{on}}"}, v0_3.model().type("AgentCapabilities"))
    assert (found.path, found.requirement) == (("streaming",), "v0-3.types")
