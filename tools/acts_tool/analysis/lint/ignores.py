"""`# acts: ignore[rule] reason`, at the end of a line or on the line above."""

import re
from collections.abc import Collection

from acts_tool.analysis.lint.located import Findings, LocatedDiagnostic, locate_in_text
from acts_tool.core.diagnostics import Diagnostic, Rule, Span
from acts_tool.core.values import grouped
from acts_tool.core.wording import code, did_you_mean, likeliest
from acts_tool.language.model import File, Test

BAD_IGNORE = Rule.warning(
    "bad-ignore",
    "An ignore has no reason, names no known rule, or is malformed.",
    "It has no effect. The reason is for the next reader, who must judge whether it still holds.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect_error: {}  # acts: ignore[any-error]
    > expect_error: {}  # acts: ignore[any-error] only the refusal matters here
    """,
)
UNUSED_IGNORE = Rule.warning(
    "unused-ignore",
    "An ignore covers no finding.",
    "It would hide the next real one.",
    """
      operation: get_task
      params: {id: no-such-task}
    < # acts: ignore[any-error] only the refusal matters here
      expect_error: {error_type: TaskNotFoundError}
    """,
)

_DIRECTIVE = re.compile(r"#\s*acts:\s*(?:ignore\s*\[(?P<rules>[^\]]+)\](?P<reason>.*))?")
_FORM = "write `# acts: ignore[rule] reason`"


def apply_ignores(
    file: File, diagnostics: Findings, rules: Collection[str], *, is_checked: bool
) -> Findings:
    """Return the findings that no comment covers, and findings about the comments themselves."""
    if not file.content.directives:
        return diagnostics
    text = file.content.lines.text
    own: list[Diagnostic] = []
    by_line = grouped(diagnostics, lambda diagnostic: diagnostic.line)
    ignored: set[LocatedDiagnostic] = set()
    for (start, end), first, last in file.content.directives:
        span, match = Span(start, end), _DIRECTIVE.search(text, start, end)
        if not (match and match["rules"]):
            own.append(BAD_IGNORE.in_text(span, "this is not a valid ignore", _FORM))
        elif not re.search(r"\w", match["reason"]):
            message = "this ignore gives no reason, so it has no effect"
            own.append(BAD_IGNORE.in_text(span, message, _FORM))
        else:
            for name in map(str.strip, match["rules"].split(",")):
                on_lines = (d for line in range(first, last + 1) for d in by_line.get(line, ()))
                covered = [found for found in on_lines if found.rule.name == name]
                ignored.update(covered)
                if name not in rules:
                    own.append(BAD_IGNORE.in_text(span, *no_such_rule(name, rules)))
                elif not covered:
                    message = f"there is no {code(name)} finding here to ignore"
                    own.append(UNUSED_IGNORE.in_text(span, message, "remove the ignore"))
    kept = [diagnostic for diagnostic in diagnostics if diagnostic not in ignored]
    return kept + [locate_in_text(each, file) for each in own if is_checked]


def is_ignored(found: Diagnostic, test: Test) -> bool:
    """Return whether a comment that covers a diagnostic of a test names its rule."""
    text, line = test.file.document.text, test.line(found.path)
    spans = (span for span, first, last in test.file.content.directives if first <= line <= last)
    return any(found.rule.name in text[start:end] for start, end in spans)


def no_such_rule(name: str, rules: Collection[str]) -> tuple[str, str]:
    """Return the message and the hint for a name that is none of the rules."""
    hint = did_you_mean(likeliest(name, rules), "`acts-tool explain` lists them")
    return f"there is no rule {code(name)}", hint
