"""The sentences of the specification, as hashes: enough to tell that one changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LEVELS = {
    "must": re.compile(r"\b(MUST|SHALL|REQUIRED(?! field|\)))\b"),  # not the annotation
    "should": re.compile(r"\b(SHOULD|RECOMMENDED)\b"),
    "may": re.compile(r"\b(MAY|OPTIONAL)\b"),
}
_ITEM = re.compile(r"^[ \t]*(?:[-*]|\d+\.) +|^(?=\|)", re.MULTILINE)
_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.) +(?=[A-Z`])")


class Sentence(NamedTuple):
    """A sentence of the specification, known by its place and its hash."""

    place: str
    """A section's number, or what a comment of the proto is on: `Task` or `Task.contextId`."""
    hash: str
    level: str | None = None
    """That of its strongest keyword."""


def sentences(place: str, text: str) -> Iterator[tuple[Sentence, str]]:
    """Yield each sentence, list item and table row of some Markdown, with its plain words.

    One that introduces a list or a table with a colon is hashed along with it.
    """
    from hashlib import sha256

    blocks = [block.strip("\n") for block in re.split(r"\n\s*\n", text)]
    for block, following in zip(blocks, [*blocks[1:], ""], strict=True):
        found = [each for item in _ITEM.split(block) for each in _END.split(_plain(item))]
        for words in filter(re.compile(r"\w").search, found):
            introduces = words is found[-1] and words.endswith(":") and _ITEM.match(following)
            hashed = words + (_plain(_ITEM.sub("", following)) if introduces else "")
            prose = re.sub(r"`[^`]*`", "", words)
            level = next((name for name, word in _LEVELS.items() if word.search(prose)), None)
            digest = sha256(hashed.replace("`", "").encode()).hexdigest()[:8]
            yield Sentence(place, digest, level), words


def _plain(markdown: str) -> str:
    """Return Markdown without link targets, emphasis and spacing, which carry no meaning."""
    linked = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", markdown)
    bare = re.sub(
        r"\*\*+|</?(?:a|span)\b[^>]*>|\{\{.*?\}\}|:?-{3,}|(?<=Section )[\d.]*\d", "", linked
    )
    return " ".join(bare.split())


def successors(old: Sequence[Sentence], new: Sequence[Sentence]) -> dict[Sentence, Sentence]:
    """Return the new sentence for each old one that was kept, moved or reworded."""
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(None, [s.hash for s in old], [s.hash for s in new], autojunk=False)
    found: dict[Sentence, Sentence] = {}
    for i, j, size in matcher.get_matching_blocks():
        found.update(zip(old[i : i + size], new[j : j + size], strict=True))
    taken = set(found.values())
    free = {sentence.hash: sentence for sentence in new if sentence not in taken}
    for sentence in old:
        if sentence not in found and sentence.hash in free:
            found[sentence] = free.pop(sentence.hash)
    taken = set(found.values())
    for _, i, i_end, j, j_end in matcher.get_opcodes():
        gone = [sentence for sentence in old[i:i_end] if sentence not in found]
        come = [sentence for sentence in new[j:j_end] if sentence not in taken]
        found.update(_rewordings(gone, come))
    return found


def _rewordings(gone: list[Sentence], come: list[Sentence]) -> dict[Sentence, Sentence]:
    """Pair removed sentences with added ones: by order, or else by place and keyword."""
    if len(gone) == len(come):
        return dict(zip(gone, come, strict=True))
    waiting = defaultdict(list)
    for sentence in reversed(come):
        waiting[sentence.place, bool(sentence.level)].append(sentence)
    return {s: alike.pop() for s in gone if (alike := waiting[s.place, bool(s.level)])}
