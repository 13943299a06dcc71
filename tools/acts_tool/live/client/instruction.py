"""The instructions of the A2A Integration Testing Kit (ITK), which tell an agent whom to call.

The field numbers and the conventions are those of a2aproject/a2a-itk. An agent carries out the
steps in order, and answers with their results, one a line.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message import DecodeError

MEDIA_TYPE = "application/x-protobuf"
FILENAME = "instruction.bin"
HELD = "task-finished"
"""Follows the answer of a task that is kept working, so that a subscriber knows it has all."""
PUSH_PATH = "/notifications"
"""What a caller adds to the push URL."""
TRANSPORT_NAMES = {"jsonrpc": "jsonrpc", "grpc": "grpc", "rest": "http_json"}
"""The one spelling of each binding that all of ITK's agents know."""

_BINDING_OF = {name: key for key, name in TRANSPORT_NAMES.items()} | {"http+json": "rest"}
_CONCATENATE = 1
# Each field as (number, name, type).
_MESSAGES = {
    "Instruction": ((1, "call", "Call"), (2, "reply", "Reply"), (3, "series", "Series")),
    "Reply": ((1, "text", "string"), (2, "holds", "bool")),
    "Series": ((1, "steps", "Instruction"), (2, "generator", "int32")),
    "Call": (
        (1, "transport", "string"),
        (2, "url", "string"),
        (3, "instruction", "Instruction"),
        (4, "streams", "bool"),
        (5, "send", "Empty"),
        (6, "push", "Push"),
        (7, "resubscribe", "Empty"),
    ),
    "Push": ((1, "url", "string"),),
    "Empty": (),
}


@dataclass(frozen=True)
class Reply:
    """An instruction to answer with a text."""

    text: str
    holds: bool = False
    """Whether the task stays working after its answer."""


@dataclass(frozen=True)
class Forward:
    """An instruction to pass another instruction to the agent at a URL."""

    url: str
    """What the card's well-known path is relative to."""
    binding: str
    instruction: "Instruction"
    streams: bool = False
    resubscribes: bool = False
    push_url: str | None = None


Instruction = tuple[Reply | Forward, ...]


def _field(number: int, name: str, kind: str) -> dict[str, Any]:
    label = "LABEL_REPEATED" if name == "steps" else "LABEL_OPTIONAL"
    of = {"type_name": f".{kind}"} if kind in _MESSAGES else {"type": f"TYPE_{kind.upper()}"}
    return {"number": number, "name": name, "label": label, **of}


# The message class is built from these descriptors, so that no generated code is needed.
_TYPES: Any = [
    {"name": name, "field": [_field(*row) for row in rows]} for name, rows in _MESSAGES.items()
]
_FILE = FileDescriptorProto(name="instruction", syntax="proto3", message_type=_TYPES)
_Message: Any = message_factory.GetMessages([_FILE])["Instruction"]


def encode(instruction: Instruction) -> bytes:
    """Return an instruction as ITK's protobuf."""
    content: bytes = _Message(**_series(instruction)).SerializeToString()
    return content


def _series(instruction: Instruction) -> dict[str, Any]:
    return {"series": {"steps": list(map(_step, instruction)), "generator": _CONCATENATE}}


def _step(step: Reply | Forward) -> dict[str, Any]:
    if isinstance(step, Reply):
        return {"reply": {"text": step.text, "holds": step.holds}}
    call = {
        "transport": TRANSPORT_NAMES[step.binding],
        "url": step.url,
        "instruction": _series(step.instruction),
        "streams": step.streams,
    }
    if step.push_url is not None:
        return {"call": {**call, "push": {"url": step.push_url}}}
    return {"call": {**call, "resubscribe" if step.resubscribes else "send": {}}}


def decode(content: bytes) -> Instruction:
    """Read an instruction from ITK's protobuf, or raise ValueError."""
    try:
        return tuple(_steps(_Message.FromString(content)))
    except DecodeError:
        raise ValueError("it is not protobuf, or is nested too deeply") from None


def _steps(message: Any) -> Iterator[Reply | Forward]:
    if message.HasField("reply"):
        yield Reply(message.reply.text, message.reply.holds)
    elif message.HasField("series"):
        for step in message.series.steps:
            yield from _steps(step)
    elif message.HasField("call"):
        call = message.call
        name = call.transport.lower()
        if (binding := _BINDING_OF.get(name, name)) not in TRANSPORT_NAMES:
            raise ValueError(f"there is no transport {call.transport!r}")
        nested = tuple(_steps(call.instruction))
        push_url = call.push.url if call.HasField("push") else None
        resubscribes = call.HasField("resubscribe")
        yield Forward(call.url, binding, nested, call.streams, resubscribes, push_url)
    else:
        raise ValueError("a step is empty")
