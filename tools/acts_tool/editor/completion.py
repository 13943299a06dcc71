"""What may be written at the cursor, and how to write it there."""

import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from acts_tool.analysis.new import BY_OPERATION
from acts_tool.core.assertions.operators import COMPARISONS, OPERATORS, TYPE_NAMES
from acts_tool.core.diagnostics import Span
from acts_tool.core.expressions import WILDCARD, Reference
from acts_tool.core.markdown import fenced
from acts_tool.core.syntax.rewrite import block_lines
from acts_tool.core.syntax.scalars import written
from acts_tool.core.types import STRING, Type
from acts_tool.core.values import MISSING, Json, KeyPath, as_text
from acts_tool.editor import about
from acts_tool.editor.cursor import Cursor, cursor_at
from acts_tool.editor.place import Place, Slot
from acts_tool.editor.workspace import View
from acts_tool.language.discover import is_acts_file
from acts_tool.language.keys import blocks, blocks_at
from acts_tool.language.scenario import UUID
from acts_tool.language.steps import QUANTIFIERS
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol import wire
from acts_tool.protocol.model import BUILT_IN_VERSIONS, is_within
from acts_tool.protocol.prose import CARD_PATH, ERRORS
from acts_tool.protocol.requirements import TAG_PREFIX, requirements

_DEEPEST_PATH = 3
_HEADERS = ("A2A-Version", "A2A-Extensions", "Accept", "Authorization", "Content-Type")
_CONDITION = re.compile(r"\s*(\S+?)\s*(?:[=!]=|\sin\s*\[)")
_TO_FILL_IN = re.compile(r"(?<=^id: )\S+|(?<=\{\{)[\w-]+\.(\w+)(?=\}\})|tck-[\w-]+")
_TAB_STOP = re.compile(r"\$\{\d+:([^}]*)\}|\\(.)")


class Choice(NamedTuple):
    """Something that fits a place: a key, a field, an operator, a reference or a value."""

    label: str
    kind: Literal["Property", "Field", "Operator", "EnumMember", "Variable", "File", "Snippet"]
    """LSP's name for its icon. A key of ACTS is a Property, and any value an EnumMember."""
    detail: str = ""
    """Plain text, for one line."""
    documentation: str = ""
    """Markdown."""
    keywords: str = ""
    """What to match the typed text against, if not the label."""
    value: Json = MISSING
    """What to write, if not the label as text."""


class Completion(NamedTuple):
    choice: Choice
    span: Span
    text: str
    """What replaces the span. For a snippet, in the syntax of TextMate."""


def completions(view: View, text: str, offset: int) -> list[Completion]:
    """Return the completions at an offset, the likeliest first.

    `text` is the buffer, which may be newer than the view.
    """
    cursor = cursor_at(view, text, offset)
    if cursor is None:
        return []
    if cursor.in_reference:
        found = _complete_reference(cursor, text)
    else:
        found = _complete_key(cursor) if cursor.place.is_key else _complete_scalar(cursor)
    unique: dict[tuple[str, str], Completion] = {}
    for each in found:
        unique.setdefault((each.choice.label, each.choice.kind), each)
    return list(unique.values())


def _spelt(cursor: Cursor, choice: Choice) -> str:
    """Return a choice as it must be typed at the cursor: in quotes, in JSON or in YAML."""
    value = choice.label if choice.value is MISSING else choice.value
    if cursor.is_quoted:
        return as_text(value)
    return json.dumps(value) if cursor.place.file.path.suffix == ".json" else written(value)


def _complete_reference(cursor: Cursor, text: str) -> Iterator[Completion]:
    """Complete a `{{…}}`. At the start of a plain scalar it is quoted, since braces open a map."""
    start, end = cursor.word
    needs_quotes = not (cursor.is_quoted or cursor.before)
    for choice in (*_captures(cursor.place), *_variables(cursor.place.file.variables)):
        if needs_quotes:
            whole = "{{" + choice.label + "}}"
            yield Completion(choice._replace(keywords=whole), cursor.word, json.dumps(whole))
        else:
            name_start = end - len(text[start + 2 : end].lstrip(" "))
            yield Completion(choice, Span(name_start, end), choice.label + "}}")


def _complete_key(cursor: Cursor) -> Iterator[Completion]:
    place, lead, parent = cursor.place, cursor.lead, cursor.place.path[:-1]
    if cursor.before:
        return
    colon = "" if cursor.has_colon or cursor.is_quoted else ": "
    if cursor.starts_item:
        for choice in _values_at(place, parent):
            yield Completion(choice, cursor.word, lead + _spelt(cursor, choice))
    for choice in _keys(place, parent):
        if choice.label not in place.data(parent):
            yield Completion(choice, cursor.word, lead + _spelt(cursor, choice) + colon)
    if cursor.starts_item and place.in_test[:-2] == ("steps",):
        for choice, snippet in _step_snippets(place):
            yield Completion(choice, cursor.word, lead + snippet)


def _complete_scalar(cursor: Cursor) -> Iterator[Completion]:
    place, (start, end) = cursor.place, cursor.word
    if subject := place.path_start():
        if condition := _CONDITION.match(cursor.before):
            found = _of_type(subject.along_text(condition[1]).type)
        else:
            found = _paths(subject, cursor.before, place.path[-2])
        yield from (Completion(choice, cursor.word, choice.label) for choice in found)
        return
    if "\n" in cursor.before or place.node.style in ("|", ">"):
        return
    scalar = Span(max(start - len(cursor.before), place.node.start), end)
    needs_list = place.takes_list(place.path) and not cursor.is_quoted
    for choice in _values_at(place, place.path):
        text = _spelt(cursor, choice)
        yield Completion(choice, scalar, f"[{text}]" if needs_list else text)


def _step_snippets(place: Place) -> Iterator[tuple[Choice, str]]:
    """Yield one step snippet for each operation, without the leading `- `.

    A reference in it starts as the test's own capture of that name, if there is one.
    """
    known = {choice.label.partition(".")[2]: choice.label for choice in _captures(place)}
    taken = place.scenario.by_id if place.scenario else {}
    for operation, example in BY_OPERATION.items():
        step = example.step
        names = (f"{step['id']}-{n}" if n > 1 else step["id"] for n in count(1))
        step = step | {"id": next(name for name in names if name not in taken)}
        snippet = _with_tab_stops("\n  ".join(block_lines(step)), known)
        preview = fenced("- " + without_tab_stops(snippet), "yaml")
        yield Choice(operation, "Snippet", "a whole step", preview), snippet


def _with_tab_stops(text: str, known: dict[str, str]) -> str:
    stops: dict[str, int] = {}

    def stop(match: re.Match[str]) -> str:
        number = stops.setdefault(match[0], len(stops) + 1)
        return f"${{{number}:{known.get(match[1], match[0]).replace('$', '')}}}"

    return _TO_FILL_IN.sub(stop, text.replace("$", r"\$"))


def without_tab_stops(snippet: str) -> str:
    """Return a snippet as plain text, with each tab stop replaced by its default."""
    return _TAB_STOP.sub(lambda match: match[1] or match[2], snippet)


def _literal(value: Json, detail: str = "") -> Choice:
    """Return a suggestion for a literal value. The name of an error shows its codes."""
    detail = about.error(ERRORS[value]) if value in ERRORS else detail
    return Choice(as_text(value), "EnumMember", detail, value=value)


def _keys(place: Place, parent: KeyPath) -> Iterator[Choice]:
    """Suggest the keys that the map at a path may have: those of ACTS, fields and operators."""
    operators = blocks()[-1]
    allowed = blocks_at(parent, place.data(()), place.view.schema_part)
    maps = [block for block in allowed if block is not operators]
    listed = (key for block in maps for key in block.keys.values())
    for key in sorted(listed, key=lambda key: not key.is_required):
        summary = key.summary.replace("`", "")[:60]
        yield Choice(key.name, "Property", summary, about.key(key))
    if parent[-1:] == ("headers",) and place.key(parent):
        yield from (Choice(name, "Field", "a header") for name in _HEADERS)
    if maps and not any(block.is_open for block in maps):
        return
    slot = place.slot(parent)
    if slot is None or (slot.operator and not slot.takes_assertion):
        return
    # Data may set one field of a group; an assertion may speak of them all.
    groups = () if slot.is_assertion else slot.type.oneofs
    rivals = {name for group in groups if place.data(parent).keys() & {*group} for name in group}
    for name in sorted(slot.names(), key=lambda name: name not in slot.type.required):
        if name not in rivals:
            field = slot.into(name)
            yield Choice(name, "Field", about.field_summary(field), about.field(field))
    for name, row in OPERATORS.items() if slot.is_assertion else ():
        kinds = {"number"} if name in COMPARISONS else row.kinds
        if not slot.type.kinds.isdisjoint(kinds):
            takes = row.argument.english.replace("`", "")
            yield Choice(name, "Operator", takes, about.key(operators.keys[name]))


def _of_type(of: Type) -> Iterator[Choice]:
    """Suggest the values of an enum or a boolean. The seldom meant zero value comes last."""
    values = (True, False) if of.kinds == {"boolean"} else of.values
    for value in sorted(values, key=lambda value: str(value).endswith("_UNSPECIFIED")):
        yield _literal(value, of.name)


def _paths(start: Slot, typed: str, holder: str | int) -> Iterator[Choice]:
    """Suggest what may follow the typed part of a path, whose key is below `holder`."""
    if typed.endswith("["):
        positions = ("0", "-1", WILDCARD) if holder in QUANTIFIERS else ("0", "-1")
        yield from (Choice(position, "EnumMember") for position in positions)
    elif not typed or typed.endswith("."):
        pending = [("", start.along_text(typed.removesuffix(".")))]
        for prefix, slot in pending:  # grows as it goes
            for name in slot.names():
                field = slot.into(name)
                yield Choice(prefix + name, "Field", about.field_summary(field))
                if prefix.count(".") + 1 < _DEEPEST_PATH:
                    pending.append((f"{prefix}{name}.", field))


def _captures(place: Place) -> Iterator[Choice]:
    """Suggest the captures and replies that exist when the value at a place is filled in."""
    if place.scenario and len(place.in_test) > 2 and (place.step or place.in_test[0] != "steps"):
        scope = place.scenario.scope
        for reference, origin in sorted(scope.origins.items(), key=lambda o: not o[1].capture):
            if reference.scope and scope.is_ready(origin, place.in_test):
                yield Choice(str(reference).strip("{}"), "Variable", about.origin(origin))


def _variables(variables: dict[str, str]) -> Iterator[Choice]:
    for name in (*variables, *RUNNER_VARIABLES, UUID.name):
        yield Choice(name, "Variable", about.variable(Reference(None, name), variables) or "")


def _values_at(place: Place, path: KeyPath) -> Iterator[Choice]:
    key = place.key(path)
    if key and key.values:
        yield from map(_literal, key.values)
    elif key and key.name == "acts_version":
        yield _literal("1.0")
    elif key and key.name.endswith(("spec_version", "a2a_version", "protocol_versions")):
        yield from map(_literal, BUILT_IN_VERSIONS)
    elif key and key.name in _BY_KEY:
        yield from _BY_KEY[key.name](place)
    elif slot := place.slot(path):
        yield from _values_in(slot, place)


def _values_in(slot: Slot, place: Place) -> Iterator[Choice]:
    if slot.operator == "type":
        yield from (_literal(name) for name in TYPE_NAMES if name in slot.type.kinds)
    elif slot.operator and not slot.takes_assertion:
        if OPERATORS[slot.operator].argument.fits(True):
            yield _literal(True)
    elif slot.owner is wire.JSONRPC_ERROR and slot.name == "code":
        yield from (_literal(error.code, error.name) for error in ERRORS.values())
    elif slot.owner is wire.DETAIL and slot.name == "reason":
        yield from (_literal(error.reason, error.name) for error in ERRORS.values() if error.reason)
    elif slot.owner and "jsonrpc" in slot.owner.fields and slot.name == "method":
        yield from (_literal(name, rpc.request.name) for name, rpc in place.model.rpcs.items())
    elif slot.name == "text" and not slot.is_assertion:
        yield from _behaviors(place)
    elif slot.type is STRING:
        yield from (each for each in _whole_references(place) if ".response}" not in each.label)
    else:
        yield from _of_type(slot.type)


def _whole_references(place: Place) -> Iterator[Choice]:
    for choice in _captures(place):
        yield choice._replace(label="{{" + choice.label + "}}", keywords=choice.label)


def _behaviors(place: Place) -> Iterator[Choice]:
    return (_literal(name, effect) for name, effect in about.behaviors(place.view).items())


def _sections(place: Place) -> Iterator[Choice]:
    for section in place.model.sections.all:
        if section.number:
            label = f"specification.md#{section.anchor}"
            yield Choice(label, "EnumMember", str(section), keywords=f"{label} {section}")


def _tags(place: Place) -> Iterator[Choice]:
    """Suggest tags: the requirements of the test's own section, the tags in use, then the rest."""
    cited = place.test and place.test.spec_ref and place.model.sections.find(place.test.spec_ref)
    own: list[Choice] = []
    others: list[Choice] = []
    for each in requirements(place.model.version).values():
        choice = Choice(each.tag, "EnumMember", f"{each.section} {each.keyword}", each.summary)
        (own if cited and is_within(each.section, cited.number) else others).append(choice)
    used = (tag for file in place.view.corpus for test in file.tests for tag in test.tags)
    yield from own
    yield from (_literal(tag) for tag in sorted({t for t in used if not t.startswith(TAG_PREFIX)}))
    yield from others


def _files(place: Place) -> Iterator[Choice]:
    folder, included = place.file.path.parent, {file.path for file in place.view.corpus}
    for path in sorted(filter(is_acts_file, place.view.selection.source.walk(folder))):
        if path not in included:
            yield Choice(Path(os.path.relpath(path, folder)).as_posix(), "File")


def _routes(place: Place) -> Iterator[Choice]:
    method = place.data((*place.path[:-1], "method"))
    yield from (_literal("/", "JSON-RPC"), _literal(CARD_PATH, "the Agent Card"))
    for rpc in place.model.rpcs.values():
        for route in rpc.routes:
            fits = route.method == method or not isinstance(method, str)
            if fits and "{tenant}" not in route.path:
                yield _literal(route.path, rpc.name)


_BY_KEY: dict[str, Callable[[Place], Iterator[Choice]]] = {
    "requires_behaviors": _behaviors,
    "prefix": _behaviors,
    "spec_ref": _sections,
    "tags": _tags,
    "include": _files,
    "path": _routes,  # that of `raw`: the others are paths into a reply
    "source": _whole_references,
    "task_id": _whole_references,
}
