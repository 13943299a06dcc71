"""Text differences as git finds them: difflib's are several times longer on repetitive YAML."""

from pygit2 import Patch


def hunks(old: str, new: str) -> list[str]:
    """The lines of a unified diff, without the names of its files."""
    text = Patch.create_from(old.encode(), new.encode()).text or ""
    _, marker, body = text.partition("\n@@")
    return (marker + body).split("\n")[1:-1]
