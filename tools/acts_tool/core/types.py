"""Describe the types of the JSON values that A2A sends."""

from dataclasses import dataclass, field
from functools import cache

ALL_KINDS = frozenset(("string", "number", "boolean", "array", "object", "null"))


@dataclass(eq=False)
class Type:
    name: str
    """The name of a protocol message or enum, or English such as "a string"."""
    kinds: frozenset[str]
    fields: dict[str, "Type"] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    oneofs: tuple[tuple[str, ...], ...] = ()
    """Groups of fields of which at most one is set."""
    values: tuple[str, ...] = ()
    """The allowed values, if the type is an enum."""
    others: "Type | None" = None
    """The type of an array's elements, or of an open object's unlisted keys."""
    optional: tuple[str, ...] = ()
    """The fields with proto's `optional` keyword, for which the default differs from unset."""

    def member(self, name: str) -> "Type | None":
        """Return the type of a field, or None if there can be no such field."""
        return self.fields.get(name, self.others) if "object" in self.kinds else None

    @property
    def element(self) -> "Type":
        return self.others if self.others and "array" in self.kinds else ANY

    @property
    def is_whole(self) -> bool:
        """Return whether the type is an integer."""
        return self is INTEGER or self is INT64


def scalar(name: str, *kinds: str, values: tuple[str, ...] = ()) -> Type:
    return Type(name, frozenset(kinds), values=values)


@cache
def array(element: Type) -> Type:
    return Type("an array", frozenset(["array"]), others=element)


def record(
    name: str,
    fields: dict[str, Type],
    required: tuple[str, ...] = (),
    oneofs: tuple[tuple[str, ...], ...] = (),
    others: Type | None = None,
) -> Type:
    """Return the type of an object with these fields."""
    return Type(name, frozenset(["object"]), fields, required, oneofs, others=others)


ANY = Type("any value", ALL_KINDS)
ANY.others = ANY
STRUCT = record("an object", {}, others=ANY)
STRING = scalar("a string", "string")
BYTES = scalar("a base64 string", "string")
TIMESTAMP = scalar("a timestamp string", "string")
BOOLEAN = scalar("a boolean", "boolean")
NUMBER = scalar("a number", "number")
INTEGER = scalar("an integer", "number")
INT64 = scalar("a 64-bit integer", "number", "string")
EMPTY = Type("an empty reply", frozenset(["object", "null"]))

PROTO_TYPES = {
    "string": STRING,
    "bytes": BYTES,
    "bool": BOOLEAN,
    **dict.fromkeys(("float", "double"), NUMBER),
    **dict.fromkeys(("int32", "uint32", "sint32", "fixed32", "sfixed32"), INTEGER),
    **dict.fromkeys(("int64", "uint64", "sint64", "fixed64", "sfixed64"), INT64),
    "google.protobuf.Duration": STRING,
    "google.protobuf.Empty": EMPTY,
    "google.protobuf.Struct": STRUCT,
    "google.protobuf.Timestamp": TIMESTAMP,
}
