"""Edits by key path, and what they do to data. `rewrite` makes the same edits to the text."""

from typing import Literal, NamedTuple

from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup


class EditError(Exception):
    """The edit does not fit the data or the text."""


class Edit(NamedTuple):
    action: Literal["add", "replace", "remove", "move"]
    path: KeyPath
    value: Json = None
    target: KeyPath = ()

    def under(self, prefix: KeyPath) -> "Edit":
        """Return the same edit with a prefix before its paths."""
        return self._replace(path=prefix + self.path, target=prefix + self.target)


def add(path: KeyPath, value: Json) -> Edit:
    """Return the edit that adds a key, with any maps above it, or a last item to a list."""
    return Edit("add", path, value)


def append(data: dict[str, Json], key: str, item: Json) -> Edit:
    """Return the edit that appends to the list under a key, which need not exist yet."""
    return add((key, len(data[key])), item) if key in data else add((key,), [item])


def change(path: KeyPath, value: Json) -> Edit:
    return Edit("replace", path, value)


def remove(path: KeyPath) -> Edit:
    return Edit("remove", path)


def move(path: KeyPath, target: KeyPath) -> Edit:
    return Edit("move", path, target=target)


def rename(path: KeyPath, key: str) -> Edit:
    return move(path, (*path[:-1], key))


def apply(data: Json, edit: Edit) -> Json:
    """Return the edited data. The original, which aliases may share, is left as it is."""
    present = lookup(data, edit.path)
    if (present is MISSING) != (edit.action == "add"):
        raise EditError(edit)
    if edit.action != "move":
        return _put(data, edit.path, MISSING if edit.action == "remove" else edit.value)
    data = apply(data, add(edit.target, present))
    return _put(data, edit.path, MISSING)


def _put(data: Json, path: KeyPath, value: Json) -> Json:
    if not path:
        return value
    key = path[0]
    value = _put(child(data, key), path[1:], value)
    if isinstance(key, int) and isinstance(data, list):
        return [*data[:key], *([] if value is MISSING else [value]), *data[key + 1 :]]
    if isinstance(key, int) or not (isinstance(data, dict) or data is MISSING):
        raise EditError(path)
    edited = {} if data is MISSING else dict(data)
    edited[key] = value
    if value is MISSING:
        del edited[key]
    return edited
