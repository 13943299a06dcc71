"""The bytes are put together by hand here, from ITK's field numbers."""

import pytest

from acts_tool.live.client.instruction import Forward, Reply, decode, encode


def field(number, *content):
    return bytes([number << 3 | 2, sum(map(len, content))]) + b"".join(content)


def series(*steps):
    return field(3, *(field(1, step) for step in steps), b"\x10\x01")


def call(transport, *rest):
    return field(1, field(1, transport), field(2, b"u"), field(3, series(HELD)), *rest)


HELD = field(2, field(1, b"hi"), b"\x10\x01")
INNER = (Reply("hi", holds=True),)


@pytest.mark.parametrize(
    ("step", "content"),
    [
        (Forward("u", "jsonrpc", INNER), call(b"jsonrpc", field(5))),
        (Forward("u", "rest", INNER, push_url="p"), call(b"http_json", field(6, field(1, b"p")))),
        (Forward("u", "grpc", INNER, True, True), call(b"grpc", b"\x20\x01", field(7))),
    ],
)
def test_the_wire_format(step, content):
    assert encode((step,)) == series(content)
    assert decode(content) == decode(series(series(content))) == (step,)


@pytest.mark.parametrize("name", [b"HTTP+JSON", b"REST"])
def test_other_names_of_a_transport(name):
    assert decode(call(name)) == (Forward("u", "rest", INNER),)


@pytest.mark.parametrize(
    ("content", "words"), [(b"", "empty"), (b"\xff", "not protobuf"), (call(b"fax"), "fax")]
)
def test_what_is_no_instruction(content, words):
    with pytest.raises(ValueError, match=words):
        decode(content)
