"""The scalars that fit a place."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from acts_tool.core.assertions.operators import OPERATORS, TYPE_NAMES
from acts_tool.core.types import STRING
from acts_tool.core.values import KeyPath
from acts_tool.editor import choices, descriptions
from acts_tool.editor.choices import Choice, plain
from acts_tool.editor.place import Place
from acts_tool.editor.slots import Slot
from acts_tool.language.discover import is_acts_file
from acts_tool.protocol import wire
from acts_tool.protocol.model import BUILT_IN_VERSIONS
from acts_tool.protocol.prose import CARD_PATH, ERRORS
from acts_tool.protocol.requirements import TAG_PREFIX, requirements
from acts_tool.protocol.sections import is_within


def values_at(place: Place, path: KeyPath) -> Iterator[Choice]:
    """Suggest the scalar values that may be written at a key path."""
    key = place.key(path)
    if key and key.values:
        for value in key.values:
            error = ERRORS.get(value)
            yield plain(value, descriptions.about_error(error) if error else "")
    elif key and key.name in _BY_KEY:
        yield from _BY_KEY[key.name](place)
    elif slot := place.slot(path):
        yield from _in_slot(place, slot)


def _in_slot(place: Place, slot: Slot) -> Iterator[Choice]:
    if slot.operator == "type":
        yield from (plain(name) for name in TYPE_NAMES if name in slot.type.kinds)
    elif (
        slot.operator and OPERATORS[slot.operator].argument.fits(True) and not slot.takes_assertion
    ):
        yield plain(True)
    elif slot.operator and not slot.takes_assertion:
        return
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
        yield from choices.of_type(slot.type)


def _whole_references(place: Place) -> Iterator[Choice]:
    for choice in choices.captures(place):
        yield choice._replace(label="{{" + choice.label + "}}", keywords=choice.label)


def _behaviors(place: Place) -> Iterator[Choice]:
    for name, effect in descriptions.behaviors(place.view).items():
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
            if "{tenant}" not in route.path and (
                route.method == method or not isinstance(method, str)
            ):
                yield plain(route.path, rpc.name)


def _versions(_: Place) -> Iterator[Choice]:
    return map(plain, BUILT_IN_VERSIONS)


_BY_KEY: dict[str, Callable[[Place], Iterator[Choice]]] = {
    "acts_version": lambda _: iter([plain("1.0")]),
    "spec_version": _versions,
    "min_spec_version": _versions,
    "max_spec_version": _versions,
    "a2a_version": _versions,
    "protocol_versions": _versions,
    "requires_behaviors": _behaviors,
    "prefix": _behaviors,
    "spec_ref": _sections,
    "tags": _tags,
    "include": _files,
    "path": _routes,  # that of `raw`: the others are paths into a reply
    "source": _whole_references,
    "task_id": _whole_references,
}
