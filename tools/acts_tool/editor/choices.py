"""What fits a place: keys, fields, operators, paths, references and values."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from acts_tool.core.assertions.operators import COMPARISONS, OPERATORS, TYPE_NAMES
from acts_tool.core.expressions import WILDCARD, Reference
from acts_tool.core.types import STRING, Type
from acts_tool.core.values import MISSING, Json, KeyPath, as_text
from acts_tool.editor import about
from acts_tool.editor.place import Place, Slot
from acts_tool.language.discover import is_acts_file
from acts_tool.language.keys import blocks
from acts_tool.language.scenario import UUID
from acts_tool.language.steps import QUANTIFIERS
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol import wire
from acts_tool.protocol.model import BUILT_IN_VERSIONS, is_within
from acts_tool.protocol.prose import CARD_PATH, ERRORS
from acts_tool.protocol.requirements import TAG_PREFIX, requirements

Kind = Literal["key", "field", "operator", "value", "variable", "file", "snippet"]

_DEEPEST_PATH = 3
_HEADERS = ("A2A-Version", "A2A-Extensions", "Accept", "Authorization", "Content-Type")


class Choice(NamedTuple):
    """One suggestion of completion."""

    label: str
    kind: Kind
    detail: str = ""
    """Plain text, for one line."""
    documentation: str = ""
    """Markdown."""
    keywords: str = ""
    """What to match the typed text against, if not the label."""
    value: Json = MISSING
    """What to write, if not the label as text."""

    @property
    def written(self) -> Json:
        """The value to write when the suggestion is accepted."""
        return self.label if self.value is MISSING else self.value


def plain(value: Json, detail: str = "") -> Choice:
    """Return a suggestion for a literal value. The name of an error shows its codes."""
    error = ERRORS.get(str(value))
    return Choice(as_text(value), "value", about.error(error) if error else detail, value=value)


def keys(place: Place, parent: KeyPath) -> Iterator[Choice]:
    """Suggest the keys that the map at a path may have."""
    maps = [block for block in place.blocks(parent) if block is not blocks()[-1]]
    listed = (key for block in maps for key in block.keys.values())
    for key in sorted(listed, key=lambda key: not key.is_required):
        summary = key.summary.replace("`", "")[:60]
        yield Choice(key.name, "key", summary, about.key(key))
    if parent[-1:] == ("headers",) and place.key(parent):
        yield from (Choice(name, "field", "a header") for name in _HEADERS)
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
            yield Choice(name, "field", about.field_summary(field), about.field(field))
    for name, row in OPERATORS.items() if slot.is_assertion else ():
        kinds = {"number"} if name in COMPARISONS else row.kinds
        if not slot.type.kinds.isdisjoint(kinds):
            takes = row.argument.english.replace("`", "")
            yield Choice(name, "operator", takes, about.key(blocks()[-1].keys[name]))


def of_type(of: Type) -> Iterator[Choice]:
    """Suggest the values of an enum or a boolean. The seldom meant zero value comes last."""
    values = (True, False) if of.kinds == {"boolean"} else of.values
    for value in sorted(values, key=lambda value: str(value).endswith("_UNSPECIFIED")):
        yield plain(value, of.name)


def paths(start: Slot, typed: str, holder: str | int) -> Iterator[Choice]:
    """Suggest what may follow the typed part of a path, whose key is below `holder`."""
    if typed.endswith("["):
        positions = ("0", "-1", WILDCARD) if holder in QUANTIFIERS else ("0", "-1")
        yield from (Choice(position, "value") for position in positions)
    elif not typed or typed.endswith("."):
        pending = [("", start.along_text(typed.removesuffix(".")))]
        for prefix, slot in pending:  # grows as it goes
            for name in slot.names():
                field = slot.into(name)
                yield Choice(prefix + name, "field", about.field_summary(field))
                if prefix.count(".") + 1 < _DEEPEST_PATH:
                    pending.append((f"{prefix}{name}.", field))


def captures(place: Place) -> Iterator[Choice]:
    """Suggest the captures and replies that exist when the value at a place is filled in."""
    if place.scenario and len(place.in_test) > 2:
        scope = place.scenario.scope
        is_lowered = place.in_test[0] != "steps" or place.in_test[1] in range(len(scope.steps))
        for reference, origin in sorted(scope.origins.items(), key=lambda o: not o[1].capture):
            if reference.scope and is_lowered and scope.is_ready(origin, place.in_test):
                yield Choice(str(reference).strip("{}"), "variable", about.origin(origin))


def references(place: Place) -> Iterator[Choice]:
    """Suggest everything that a `{{…}}` may name at a place: captures, replies and variables."""
    yield from captures(place)
    variables = place.file.variables
    for name in (*variables, *RUNNER_VARIABLES, UUID.name):
        yield Choice(name, "variable", about.variable(Reference(None, name), variables) or "")


def values_at(place: Place, path: KeyPath) -> Iterator[Choice]:
    """Suggest the scalar values that may be written at a key path."""
    key = place.key(path)
    if key and key.values:
        yield from map(plain, key.values)
    elif key and key.name == "acts_version":
        yield plain("1.0")
    elif key and key.name.endswith(("spec_version", "a2a_version", "protocol_versions")):
        yield from map(plain, BUILT_IN_VERSIONS)
    elif key and key.name in _BY_KEY:
        yield from _BY_KEY[key.name](place)
    elif slot := place.slot(path):
        yield from _in_slot(place, slot)


def _in_slot(place: Place, slot: Slot) -> Iterator[Choice]:
    if slot.operator == "type":
        yield from (plain(name) for name in TYPE_NAMES if name in slot.type.kinds)
    elif slot.operator and not slot.takes_assertion:
        if OPERATORS[slot.operator].argument.fits(True):
            yield plain(True)
    elif slot.owner is wire.JSONRPC_ERROR and slot.name == "code":
        yield from (plain(error.code, error.name) for error in ERRORS.values())
    elif slot.owner is wire.DETAIL and slot.name == "reason":
        yield from (plain(error.reason, error.name) for error in ERRORS.values() if error.reason)
    elif slot.owner and "jsonrpc" in slot.owner.fields and slot.name == "method":
        yield from (plain(name, rpc.request.name) for name, rpc in place.model.rpcs.items())
    elif slot.name == "text" and not slot.is_assertion:
        yield from _behaviors(place)
    elif slot.type is STRING:
        yield from (each for each in _whole_references(place) if ".response}" not in each.label)
    else:
        yield from of_type(slot.type)


def _whole_references(place: Place) -> Iterator[Choice]:
    for choice in captures(place):
        yield choice._replace(label="{{" + choice.label + "}}", keywords=choice.label)


def _behaviors(place: Place) -> Iterator[Choice]:
    for name, effect in about.behaviors(place.view).items():
        yield plain(name, effect)


def _sections(place: Place) -> Iterator[Choice]:
    for section in place.model.sections.all:
        if section.number:
            label = f"specification.md#{section.anchor}"
            yield Choice(label, "value", str(section), keywords=f"{label} {section}")


def _tags(place: Place) -> Iterator[Choice]:
    """Suggest tags: the requirements of the test's own section, the tags in use, then the rest."""
    cited = place.test and place.test.spec_ref and place.model.sections.find(place.test.spec_ref)
    own: list[Choice] = []
    others: list[Choice] = []
    for each in requirements(place.model.version).values():
        choice = Choice(each.tag, "value", f"{each.section} {each.keyword}", each.summary)
        (own if cited and is_within(each.section, cited.number) else others).append(choice)
    used = (tag for file in place.view.corpus for test in file.tests for tag in test.tags)
    yield from own
    yield from (plain(tag) for tag in sorted({t for t in used if not t.startswith(TAG_PREFIX)}))
    yield from others


def _files(place: Place) -> Iterator[Choice]:
    folder, included = place.file.path.parent, {file.path for file in place.view.corpus}
    for path in sorted(filter(is_acts_file, place.view.selection.source.walk(folder))):
        if path not in included:
            yield Choice(Path(os.path.relpath(path, folder)).as_posix(), "file")


def _routes(place: Place) -> Iterator[Choice]:
    method = place.data((*place.path[:-1], "method"))
    yield from (plain("/", "JSON-RPC"), plain(CARD_PATH, "the Agent Card"))
    for rpc in place.model.rpcs.values():
        for route in rpc.routes:
            fits = route.method == method or not isinstance(method, str)
            if fits and "{tenant}" not in route.path:
                yield plain(route.path, rpc.name)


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
