"""Find the parts that an agent sent, and read their media types and text."""

from collections.abc import Iterator

from acts_tool.core.values import Json, KeyPath, child, frozen, lookup
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.walk import walk_data


def agent_parts(replies: list[Json]) -> Iterator[tuple[KeyPath, dict[str, Json]]]:
    """Yield each part in a send's reply or events, less the copies that a Task repeats."""
    of, seen = built_in_model().type("StreamResponse"), set()
    for reply in replies:
        for at, holder, holder_type in walk_data(reply, of, ()):
            parts = child(holder, "parts") if "parts" in holder_type.fields else None
            if not isinstance(parts, list) or holder.get("role") == "ROLE_USER":
                continue
            for index, part in enumerate(parts):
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


def as_words(parts: Json) -> str:
    """Return the text of some parts, with a label for each that is not text."""
    pieces = []
    for part in parts if isinstance(parts, list) else ():
        text = child(part, "text")
        kind = "data" if isinstance(part, dict) and "data" in part else "file"
        label = f" [{min(media_types(part), default=kind)}] "
        pieces.append(text if isinstance(text, str) else label)
    return "".join(pieces).strip()
