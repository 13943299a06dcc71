"""Find the parts that an agent sent, read them, and hold data parts to a user's JSON Schema."""

from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

import jsonschema_rs

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, KeyPath, child, dotted, frozen, list_at, lookup
from acts_tool.core.wording import code
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.walk import walk_data

SCHEMA = Rule.error("schema", "A data part breaks the schema of its media type.")
_MOST_ERRORS = 10


def agent_parts(replies: list[Json]) -> Iterator[tuple[KeyPath, dict[str, Json]]]:
    """Yield each part in a send's reply or events, less the copies that a Task repeats."""
    of, seen = built_in_model().type("StreamResponse"), set()
    for reply in replies:
        for at, holder, holder_type in walk_data(reply, of, ()):
            if "parts" not in holder_type.fields or child(holder, "role") == "ROLE_USER":
                continue
            for index, part in enumerate(list_at(holder, "parts")):
                if isinstance(part, dict) and not (at[0] == "task" and frozen(part) in seen):
                    seen.add(frozen(part))
                    yield (*at, "parts", index), part


def base_media_type(media_type: Json) -> str:
    """Return a media type in lower case, without its parameters."""
    return media_type.partition(";")[0].strip().lower() if isinstance(media_type, str) else ""


def media_types(part: Json) -> set[str]:
    """Return a part's media types: from `mediaType`, and from the older `metadata.mimeType`."""
    written = (child(part, "mediaType"), lookup(part, ("metadata", "mimeType")))
    return set(map(base_media_type, written)) - {""}


def as_words(holder: Json) -> str:
    """Return the text of a message or an artifact, with a label for each part that is not text."""
    pieces = []
    for part in list_at(holder, "parts"):
        text = child(part, "text")
        kind = "data" if isinstance(part, dict) and "data" in part else "file"
        label = f" [{min(media_types(part), default=kind)}] "
        pieces.append(text if isinstance(text, str) else label)
    return "".join(pieces).strip()


def _offline(uri: str) -> NoReturn:
    raise LookupError("acts-tool fetches no schema; put it under `$defs`")


def validator_for(schema: Json, name: str) -> jsonschema_rs.Validator:
    """Compile a JSON Schema. Raise ToolError unless it is valid and refers to nothing outside."""
    try:
        if not isinstance(schema, dict | bool):
            raise ValueError("it is not an object")
        # An error then quotes none of the data, which may be long or hold a credential.
        return jsonschema_rs.validator_for(schema, retriever=_offline, mask="the value")
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        cause = str(error).partition("\n")[0]
        path = dotted(tuple(getattr(error, "instance_path", ())))
        place = f"at {code(path)}, " if path else ""
        raise ToolError(f"{name} is not a usable JSON Schema: {place}{cause}") from None


class DataSchema:
    """The JSON Schema that the data parts of one media type must follow."""

    def __init__(self, media_type: str, schema: Json, name: str) -> None:
        self.media_type = base_media_type(media_type)
        self.check_name = f"schema {self.media_type}"
        self._validator = validator_for(schema, name)

    def check(self, part: dict[str, Json], at: KeyPath) -> Iterator[Diagnostic]:
        """Yield the first few ways in which a part breaks the schema."""
        if "data" not in part:
            yield SCHEMA.at(at, f"this part of type {code(self.media_type)} has no `data`")
            return
        try:
            for error in islice(self._validator.iter_errors(part["data"]), _MOST_ERRORS):
                yield SCHEMA.at((*at, "data", *error.instance_path), error.message)
        except ValueError as error:  # text that is not Unicode
            yield SCHEMA.at((*at, "data"), f"the data cannot be read: {error}")
