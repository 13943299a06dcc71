"""Hold an extension's data parts to a JSON Schema that the user gives."""

from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

import jsonschema_rs

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.errors import ToolError
from acts_tool.core.values import Json, KeyPath, dotted
from acts_tool.core.wording import code
from acts_tool.live.check.parts import base_media_type

SCHEMA = Rule("schema", "error", "A data part breaks the schema of its media type.")
_MOST_ERRORS = 10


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
