"""Hold data to the schema."""

from collections.abc import Callable

from acts_tool.core.values import KeyPath, lookup
from acts_tool.language.repaired_data import RepairedData
from acts_tool.language.schema import is_valid, schema
from acts_tool.language.schema_errors import SchemaError

_MOST_PASSES = 12


def conform(
    draft: RepairedData,
    part: str,
    written: Callable[[KeyPath], str],
    migrate: Callable[[RepairedData], None] = lambda _: None,
) -> None:
    """Report each error against the schema, and fix or drop it so that it hides no other.

    `written` gives a scalar's source text. jsonschema-rs says quickly whether there is anything
    to find; jsonschema, which is slow to import and to run, finds it.
    """
    for _ in range(_MOST_PASSES):
        migrate(draft)
        if is_valid(draft.data, part):
            return
        from jsonschema import Draft202012Validator

        revisions = draft.revisions
        errors = list(Draft202012Validator(schema(part)).iter_errors(draft.data))
        misspelt = {tuple(e.path) for e in errors if e.validator == "additionalProperties"}
        # Last and deepest first, so that an edit leaves the other errors' paths as they are.
        for error in sorted(errors, key=lambda error: tuple(error.path), reverse=True):
            path = tuple(error.path)
            if path in misspelt and error.validator in ("required", "oneOf", "anyOf"):
                continue  # the key that is missing may be the one that is misspelt
            if lookup(draft.data, path) is error.instance or isinstance(error.instance, dict):
                SchemaError(draft, path, error, written).report()
        if draft.revisions == revisions:
            return
    draft.data, draft.damaged = {}, True
