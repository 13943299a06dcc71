"""Random ACTS-shaped documents in random layouts, with comments anywhere."""

import itertools
import random

_KEYS = {
    "document": ["acts_version", "spec_version", "variables", "suites", "extra"],
    "suites": ["id", "name", "tags", "tests"],
    "tests": ["id", "name", "description", "level", "steps", "levle"],
    "steps": ["id", "operation", "params", "expect", "capture", "description"],
    "expect": ["status", "headers", "body"],
}
_OTHER_KEYS = ["type", "not", "exists", "z", "id", "'q: #'", '"é😀"', "200", "a b", "-x", "{k: v}"]
_SCALARS = [
    *("word", "two words", "a#b", "1.10", "0x1F", "~", "null", "no", "-1", "é😀", "2026-01-02"),
    *('"{{a.b}} # c"', "'it''s # ]'", '""', '"\\\\"', '"a\\tb  "', "{{bare}}", "http://x/y"),
]
_FOLDED = [
    ["one", "two  ", "", "- three"],
    ['"one ', "# two\\", "\\ three\\ ", "", "four\\\\ ", '"'],
    ["'one", "", "", "k: ''two''\t", "three '"],
]
_BLOCK_LINES = ["text", "# text", "k: v  ", "", "", "  deeper", "   ", "- x", "a\tb", "---"]


class Layout:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.noise = self.random.choice([0, 0.05, 0.15, 0.4])
        self.numbers = itertools.count()
        self.anchors = []
        self.comments = []
        self.owners = {}
        """The key that a comment directly above or beside it belongs to."""

    def document(self):
        head = self.random.choice(["", "", "", "---\n", "%YAML 1.2\n---\n", "--- # start\n"])
        text = self.filler() + head + self.filler()
        if self.chance(0.15):
            text += self.flow("document", 0, 0, is_map=True) + self.line_end()
        else:
            text += self.block("document", self.random.choice([0, 0, 0, 3]), 0, is_map=True)
        text += self.filler() + ("...\n" + self.filler() if self.chance(0.05) else "")
        text = text.removesuffix("\n") if self.chance(0.2) else text
        return text.replace("\n", "\r\n") if self.chance(0.2) else text

    def chance(self, probability):
        return self.random.random() < probability

    def spaces(self, least, most):
        return " " * self.random.randint(least, most)

    def comment(self, owner=None):
        kind = self.random.choice(["#", "# ", "## [x]: '", "# acts: ignore[rule] "])
        self.comments.append(f"{kind}c{next(self.numbers)}.")
        if owner:
            self.owners[self.comments[-1]] = owner
        return self.comments[-1] + self.spaces(0, 1)

    def line_end(self, owner=None):
        comment = " " + self.comment(owner) if self.chance(self.noise) else ""
        return (self.spaces(0, 2) if self.chance(0.2) else "") + comment + "\n"

    def filler(self, deepest=24):
        lines = ""
        while self.chance(self.noise):
            lines += self.spaces(0, deepest) + (self.comment() if self.chance(0.6) else "") + "\n"
        return lines

    def gap(self, indent, otherwise=" "):
        """Space between two tokens, which may run over several lines."""
        if not self.chance(self.noise):
            return otherwise
        return self.line_end() + self.filler() + self.spaces(indent + 1, indent + 5)

    def keys(self, kind):
        names = _KEYS.get(kind, _OTHER_KEYS)
        keys = self.random.sample(names, self.random.randint(1, len(names) if kind in _KEYS else 3))
        return keys + keys[:1] if self.chance(0.03) else keys

    def is_collection(self, kind, depth):
        return kind in _KEYS or self.chance(0.4 if depth < 9 else 0)

    def properties(self, tag):
        anchor = f"&a{self.random.randrange(4)}" if self.chance(0.06) else ""
        return anchor, " ".join(filter(None, [anchor, tag if self.chance(0.04) else ""]))

    def scalar(self, indent):
        if self.chance(0.85):
            return self.random.choice(_SCALARS)
        first, *rest = self.random.choice(_FOLDED)
        return "\n".join([first, *(self.spaces(indent + 1, indent + 6) + line for line in rest)])

    def block_scalar(self, indent):
        step = self.random.randint(1, 5)
        lines = self.random.choices(_BLOCK_LINES, k=self.random.randint(0, 4))
        marks = [self.random.choice(["", "-", "+"]), str(step)]
        if self.chance(0.6):
            marks, lines = marks[:1], ["first", *lines] if lines else []
        self.random.shuffle(marks)
        content = "".join((line and " " * (indent + step) + line) + "\n" for line in lines)
        return self.random.choice("|>") + "".join(marks) + self.line_end() + content

    def block(self, kind, indent, depth, is_map):
        text = ""
        for key in self.keys(kind) if is_map else [None] * self.random.randint(1, 2):
            margin = " " * indent
            if key and depth and self.chance(self.noise):
                text += margin + self.comment(key) + "\n"
            if key is None:
                text += f"{margin}-" + self.block_value(kind, indent, depth + 1, None)
            else:
                lead = f"? {key}\n{margin}:" if self.chance(0.02) else key + self.spaces(0, 1) + ":"
                text += margin + lead + self.block_value(key, indent, depth + 1, key)
        return text

    def block_value(self, kind, indent, depth, key):
        if self.anchors and self.chance(0.08):
            return f" *{self.random.choice(self.anchors)}" + self.line_end(key) + self.filler()
        is_map = key not in ("suites", "tests", "steps") and (kind in _KEYS or self.chance(0.6))
        is_collection = self.is_collection(kind, depth)
        anchor, text = self.properties("!" if is_collection else "!!str")
        text = text and self.gap(indent) + text
        if is_collection and self.chance(0.8):
            inner = indent + self.random.randint(0 if key and not is_map else 1, 5)
            body = self.block(kind, inner, depth, is_map)
            if not (key or text) and inner > indent + 1 and self.chance(0.8):
                text = body[indent + 1 :]
                self.owners.pop(text.partition("\n")[0].strip(), None)  # now the item's
            else:
                text += self.line_end(None if "\n" in text else key) + self.filler() + body
        elif is_collection:
            text += self.gap(indent) + self.flow(kind, indent, depth, is_map) + self.line_end()
            text += self.filler()
        elif self.chance(0.2):
            text += self.gap(indent) + self.block_scalar(indent) + self.filler(indent)
        else:
            text += "" if self.chance(0.1) else self.gap(indent) + self.scalar(indent)
            text += self.line_end() + self.filler()
        self.anchors += [anchor[1:]] if anchor else []
        return text

    def flow(self, kind, indent, depth, is_map):
        entries = []
        for key in self.keys(kind) if is_map else [None] * self.random.randint(0, 2):
            lead = f"{key}:{self.gap(indent)}" if key else "pair: " if self.chance(0.05) else ""
            if key and self.chance(0.06):
                entry = self.random.choice([lead, key])
            else:
                entry = lead + self.flow_value(key or kind, indent, depth + 1, key)
            entries.append(self.gap(indent, self.spaces(0, 1)) + entry + self.gap(indent, ""))
        end = "," + self.gap(indent) if entries and self.chance(0.1) else ""
        inside = ",".join(entries) + end or self.gap(indent, "")
        return f"{{{inside}}}" if is_map else f"[{inside}]"

    def flow_value(self, kind, indent, depth, key):
        if self.anchors and self.chance(0.08):
            return f"*{self.random.choice(self.anchors)}"
        anchor, text = self.properties("!")
        text = text and text + self.gap(indent)
        if self.is_collection(kind, depth):
            is_map = key not in ("suites", "tests", "steps") and (kind in _KEYS or self.chance(0.6))
            text += self.flow(kind, indent, depth, is_map)
        else:
            text += self.scalar(indent)
        self.anchors += [anchor[1:]] if anchor else []
        return text
