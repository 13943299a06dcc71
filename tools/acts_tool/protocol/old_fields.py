"""The fields and values of A2A 0.3 that 1.0 renamed or removed, and what to write instead."""

from acts_tool.core.diagnostics import Fix
from acts_tool.core.edits import Edit, change, move, remove, rename
from acts_tool.core.types import Type
from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.core.wording import code
from acts_tool.protocol.prose import LEGACY_KINDS, MOVED_FIELDS, REPLACED_FIELDS

_ONCE_HAD_KIND = ("Part", "Message", "Task", "SendMessageResponse", "StreamResponse", "an event")
_ONCE_HAD_FINAL = ("TaskStatusUpdateEvent", "an event")
_FILE_KEYS = {"url", "raw", "filename", "mediaType", *MOVED_FIELDS["Part"]}


def modern_value(value: Json, of: Type) -> str | None:
    """Return the 1.0 name for a role or a state of 0.3, such as `user` or `input-required`."""
    if not (of.values and isinstance(value, str) and value.islower()):
        return None
    prefix = {"Role": "ROLE_", "TaskState": "TASK_STATE_"}.get(of.name, "?")
    name = prefix + value.upper().replace("-", "_")
    return name if name in of.values else None


def replacement(
    data: Json, at: KeyPath, key: str, owner: Type, *, is_check: bool = False
) -> Fix | None:
    """Return what to write for a key that `owner` lacks, if an older A2A had that key.

    `is_check` says that the key is asserted, and not sent. A fix with no edits needs a person.
    """
    value = lookup(data, at)
    if target := MOVED_FIELDS.get(owner.name, {}).get(key):
        return Fix(f"write it as {code(target)}", (move(at, (*at[:-1], *target.split("."))),))
    if advice := REPLACED_FIELDS.get(owner.name, {}).get(key):
        if key == "blocking" and isinstance(value, bool):
            return Fix(f"write {advice}", (change(at, not value), rename(at, "returnImmediately")))
        return Fix(f"write {advice}", ())
    if owner.name == "TaskPushNotificationConfig" and key == "pushNotificationConfig":
        edits = _hoisted(at, value, {}) if isinstance(value, dict) else ()
        return Fix("write its fields one level up", edits)
    if owner.name == "Part" and key in ("file", "fileUrl"):
        return _flat_part(at, key, value, is_check)
    # Removing an assertion weakens the test, so that is no safe fix.
    if key == "kind" and (owner.name in _ONCE_HAD_KIND or owner.name.endswith("UpdateEvent")):
        return _without_kind(data, at, owner)._replace(safe=not is_check)
    if key == "final" and owner.name in _ONCE_HAD_FINAL:
        return Fix("remove it: the stream's end says so", (remove(at),), safe=not is_check)
    return None


def _flat_part(at: KeyPath, key: str, value: Json, is_check: bool) -> Fix:
    title = "a part is flat: write `raw` or `url` in it, with `filename` and `mediaType`"
    if isinstance(value, dict) and value and value.keys() <= _FILE_KEYS:
        has_content = not value.keys().isdisjoint(("url", "uri", "raw", "bytes"))
        return Fix(title, _hoisted(at, value, MOVED_FIELDS["Part"]), has_content or is_check)
    if isinstance(value, str) or value == {"exists": True}:
        is_url = key == "fileUrl"
        return Fix(title, (rename(at, "url" if is_url else "raw"),), safe=is_url)
    return Fix(title, ())


def _without_kind(data: Json, at: KeyPath, owner: Type) -> Fix:
    kind, parent = lookup(data, at), at[:-1]
    wrapper = LEGACY_KINDS.get(kind) if isinstance(kind, str) and at[-1] == "kind" else None
    if not (wrapper and owner.oneofs and wrapper in owner.oneofs[0]):
        return Fix("remove it: the keys tell the kind", (remove(at),))
    others = [name for name in lookup(data, parent) if name not in ("kind", wrapper)]
    moves = (move((*parent, name), (*parent, wrapper, name)) for name in others)
    return Fix(f"remove it, and put the other fields under {code(wrapper)}", (*moves, remove(at)))


def _hoisted(at: KeyPath, inner: dict[str, Json], names: dict[str, str]) -> tuple[Edit, ...]:
    return (*(move((*at, key), (*at[:-1], names.get(key, key))) for key in inner), remove(at))
