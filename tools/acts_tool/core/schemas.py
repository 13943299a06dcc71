"""Read JSON files, and validate them against the schemas in grammar/."""

import json
from pathlib import Path

import jsonschema_rs

from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import Json, dotted
from acts_tool.core.wording import code
from acts_tool.resources import read_schema


def read_json(source: Source, path: Path) -> Json:
    try:
        return json.loads(source.read(path))
    except OSError as error:
        raise ToolError(f"cannot read {source.display(path)}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ToolError(f"{source.display(path)} is not valid JSON: {error}") from error


def first_schema_error(data: Json, schema: str) -> str | None:
    """Return a message for the data's first error by grammar/SCHEMA.schema.json, or None."""
    try:
        jsonschema_rs.Draft202012Validator(read_schema(schema)).validate(data)
    except jsonschema_rs.ValidationError as error:
        place = f"at {code(dotted(tuple(error.instance_path)))}, " if error.instance_path else ""
        message = error.message
        return place + (message if len(message) < 160 else f"{message[:60]}…{message[-90:]}")
    except ValueError as error:  # nested too deeply, or text that is not Unicode
        return str(error)
    return None
