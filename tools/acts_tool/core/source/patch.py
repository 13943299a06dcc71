"""Text differences as git finds them: difflib's are several times longer on repetitive YAML."""

from pygit2 import Patch


def hunks(old: str, new: str) -> list[str]:
    """Return the lines of a unified diff of two texts, without the file names."""
    # A Patch points into these without owning them, so they must outlive the reading of its text.
    before, after = old.encode(), new.encode()
    text = Patch.create_from(before, after).text or ""
    _, marker, body = text.partition("\n@@")
    return (marker + body).split("\n")[1:-1]
