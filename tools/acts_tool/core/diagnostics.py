"""Rules, and the diagnostics that say where one is broken."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

from acts_tool.core.edits import Edit
from acts_tool.core.values import Json, KeyPath

Severity: TypeAlias = Literal["error", "warning", "note"]


class Span(NamedTuple):
    """Offsets into a text, in characters."""

    start: int
    end: int


START = Span(0, 0)


class Fix(NamedTuple):
    """A change that removes the cause of a diagnostic."""

    title: str
    edits: tuple[Edit, ...] = ()
    safe: bool = True
    """False for a guess. `lint` also clears it where the fix may change a test that works."""
    text: str | None = None
    """What to write over the diagnostic's span, where the YAML itself is at fault."""
    is_safe_in_first_draft: bool = False
    """Whether it becomes safe if the corpus has forms of the first draft, and so cannot load."""


class Related(NamedTuple):
    """Another place that explains a diagnostic, such as the earlier step that decides it."""

    path: KeyPath
    text: str
    span: Span = START
    """Set when the diagnostic is located."""


@dataclass(frozen=True)
class Diagnostic:
    """One place where a rule is broken. Its paths start at the test, or else at the document."""

    rule: "Rule"
    path: KeyPath
    message: str
    help: str = ""
    on_key: bool = False
    """Whether to underline the key, and not its value."""
    fix: Fix | None = None
    is_warning: bool = False
    """There is doubt, so it is a warning even if the rule gives errors."""
    related: tuple[Related, ...] = ()
    requirement: str | None = None
    """The id of the requirement of A2A that it rests on."""
    meant: str | None = None
    """The name that a misspelt one stands for."""
    lacks: tuple[str, ...] = ()
    """The required fields that are missing."""
    span: Span = START
    """Set by the parser, which has no paths yet, and else when the diagnostic is located."""

    @property
    def severity(self) -> Severity:
        return "warning" if self.is_warning else self.rule.severity

    def encoded(self) -> Json:
        """Return the JSON from which `decoded` makes this diagnostic again."""
        return vars(self) | {"rule": self.rule.name}

    @classmethod
    def decoded(cls, row: Json, rules: Mapping[str, "Rule"]) -> Self:
        """Return the diagnostic that `encoded` wrote. JSON has made lists of all its tuples."""
        fields: Json = {k: tuple(v) if isinstance(v, list) else v for k, v in row.items()}
        if row["fix"]:
            title, edits, *rest = row["fix"]
            edits = (Edit(action, tuple(at), value, tuple(to)) for action, at, value, to in edits)
            fields["fix"] = Fix(title, tuple(edits), *rest)
        related = tuple(Related(tuple(at), text, Span(*span)) for at, text, span in row["related"])
        fields |= {"rule": rules[row["rule"]], "span": Span(*row["span"]), "related": related}
        return cls(**fields)


class Rule(NamedTuple):
    """A lint rule, with all that `explain` prints of it."""

    name: str
    severity: Severity
    summary: str
    why: str = ""
    example: str = ""
    """A step, a test or whole files. Lines that start with `<` are in the bad version only, and
    those with `>` in the good one."""

    @classmethod
    def error(cls, name: str, summary: str, why: str = "", example: str = "") -> Self:
        return cls(name, "error", summary, why, example)

    @classmethod
    def warning(cls, name: str, summary: str, why: str = "", example: str = "") -> Self:
        return cls(name, "warning", summary, why, example)

    @classmethod
    def note(cls, name: str, summary: str, why: str = "", example: str = "") -> Self:
        return cls(name, "note", summary, why, example)

    def __str__(self) -> str:
        return self.name

    @property
    def bad(self) -> str:
        return self.example_marked({" ": "", "<": ""})

    @property
    def good(self) -> str:
        return self.example_marked({" ": "", ">": ""})

    def example_marked(self, prefixes: Mapping[str, str]) -> str:
        """Return the example's lines that have one of these marks, each with its new prefix."""
        from textwrap import dedent  # `lint` starts quicker without it

        lines = (line for line in dedent(self.example).splitlines() if line[:1] in prefixes)
        return "".join(f"{prefixes[line[0]]}{line[2:]}\n" for line in lines)

    def at(
        self,
        path: KeyPath,
        message: str,
        help: str = "",
        *,
        on_key: bool = False,
        fix: Fix | None = None,
        is_warning: bool = False,
        related: tuple[Related, ...] = (),
        requirement: str | None = None,
        meant: str | None = None,
    ) -> Diagnostic:
        """Return a diagnostic of this rule at a key path."""
        return Diagnostic(
            self, path, message, help, on_key, fix, is_warning, related, requirement, meant
        )

    def in_text(
        self, span: Span, message: str, help: str = "", replacement: str | None = None
    ) -> Diagnostic:
        """Return a diagnostic of this rule at a span, with `replacement` as its fix."""
        fix = None if replacement is None else Fix(f"write `{replacement}`", text=replacement)
        return Diagnostic(self, (), message, help, fix=fix, span=span)
