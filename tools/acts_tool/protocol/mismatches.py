"""The ways in which data can disagree with its A2A type, and the checks that find them."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from acts_tool.core import type_rules, types, wording
from acts_tool.core.assertions.operators import as_number
from acts_tool.core.diagnostics import Diagnostic, Fix
from acts_tool.core.edits import Edit, change, move, rename
from acts_tool.core.type_rules import MISSING_FIELD, UNKNOWN_FIELD, UNKNOWN_VALUE, WRONG_TYPE
from acts_tool.core.types import ANY, STRING, Type
from acts_tool.core.values import MISSING, Json, KeyPath, dict_at, dotted, kind_of, lookup, show
from acts_tool.core.wording import code, letters
from acts_tool.protocol.old_fields import replacement
from acts_tool.protocol.walk import walk_data
from acts_tool.protocol.wire import DETAILS

_FORMATS = {
    types.TIMESTAMP: re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)"),
    types.BYTES: re.compile(r"[\w+/\s-]*={0,2}\s*", re.ASCII),
}
_REQUIRED = "data.required-present"
_OF_FORMAT = {types.TIMESTAMP: "time.iso-utc", types.BYTES: "part.raw-base64"}
_INVENTED = re.compile(r"(?i)x[-_]|.*(unknown|unrecogni|future|extra|custom|ignored)")

SymbolKinds: TypeAlias = Callable[[Json], Set[str]]
"""Tells which kinds of JSON value a symbol may turn out to be; none if the value is no symbol.

A symbol is a text that stands for a value which is not known yet. The caller chooses its form.
"""


def no_symbols(_: Json) -> Set[str]:
    """The `SymbolKinds` of data on the wire, where every value is what it seems."""
    return frozenset()


def english(of: Type) -> str:
    """Return a type's name as it stands in a sentence, such as "a Task"."""
    if of is DETAILS:
        return "an array of objects with `@type`"
    if not of.name[0].isupper():
        return of.name
    return f"{'an' if of.name[0] in 'AEIO' else 'a'} {of.name}"


def unknown_field(at: KeyPath, name: str, of: Type, help: str = "") -> Diagnostic:
    lacks = "is not known to have" if of.member(name) else "has no field"
    message = f"{english(of)} {lacks} {code(name)}"
    return UNKNOWN_FIELD.at(at, message, help, on_key=True, is_warning=bool(of.member(name)))


def dotted_key(at: KeyPath, name: str) -> Diagnostic:
    """Return the diagnostic for a key that was written as a path, with dots."""
    message = f"{code(name)} is read as one key, not as a path"
    return UNKNOWN_FIELD.at(at, message, "nest the keys instead", on_key=True)


def wrong_type(at: KeyPath, name: str, of: Type, instead: str, help: str = "") -> Diagnostic:
    return WRONG_TYPE.at(at, f"{name} must be {english(of)}, but {instead}", help)


def unknown_value(
    at: KeyPath, value: str, of: Type, edit: Callable[[str], Edit] | None = None
) -> Diagnostic:
    """Return the diagnostic for a value that an enum lacks. `edit` makes its fix."""
    prefixed = [name for name in of.values if name.endswith(f"_{value.upper()}")]
    meant = prefixed[0] if len(prefixed) == 1 else wording.near_miss(value, of.values)
    hint = wording.did_you_mean(meant, wording.suggestion(value, of.values))
    fix = Fix(f"write {code(meant)}", (edit(meant),), safe=False) if edit and meant else None
    return UNKNOWN_VALUE.at(at, f"{code(value)} is not {english(of)}", hint, fix=fix, meant=meant)


def oneof_conflict(at: KeyPath, of: Type, first: str, second: str, help: str = "") -> Diagnostic:
    message = f"{english(of)} holds {code(first)} or {code(second)}, never both"
    return type_rules.ONEOF_CONFLICT.at(at, message, help, on_key=True)


def missing_field(at: KeyPath, of: Type, needs: list[str], help: str = "") -> Diagnostic:
    return MISSING_FIELD.at(at, f"{english(of)} needs {wording.listed(needs)}", help, on_key=True)


def looks_invented(name: str) -> bool:
    """Tell whether a field's name says that it is made up, as `unknownField` does."""
    return bool(_INVENTED.match(name))


def homes(name: str, within: Type, depth: int = 3) -> Iterator[KeyPath]:
    """Yield the paths below a type that have a field of this name, the nearest first."""
    level: list[tuple[KeyPath, Type]] = [((), within)]
    for _ in range(depth):
        yield from (path for path, of in level if name in of.fields)
        level = [
            ((*path, key, 0), member.element) if "array" in member.kinds else ((*path, key), member)
            for path, of in level
            for key, member in of.fields.items()
        ]


def check_data(
    value: Json,
    of: Type,
    at: KeyPath = (),
    supplied: Iterable[KeyPath] = (),
    symbol_kinds: SymbolKinds = no_symbols,
) -> list[Diagnostic]:
    """Return each way in which data departs from its type. `supplied` fields may be missing.

    An unknown field that is neither misplaced nor a near miss may be meant, so it is a warning.
    """
    checker = _Checker(at, set(supplied), symbol_kinds)
    checker.visit(value, of, at)
    # Last, because a field that is misspelt or misplaced is not missing as well.
    for path, (fields, owner) in checker.objects.items():
        checker.required(fields, owner, path)
    return checker.diagnostics


class _Checker:
    def __init__(self, at: KeyPath, excused: set[KeyPath], symbol_kinds: SymbolKinds) -> None:
        self.at, self.excused, self.symbol_kinds = at, excused, symbol_kinds
        self.diagnostics: list[Diagnostic] = []
        self.objects: dict[KeyPath, tuple[dict[str, Json], Type]] = {}
        self.strays: set[tuple[KeyPath, KeyPath]] = set()
        """Pairs of where fields are and where they belong."""

    def visit(self, value: Json, of: Type, at: KeyPath) -> None:
        kind = kind_of(value)
        if of is ANY or value is None:
            return
        if kind == "string" and (of is STRING or of.kinds & self.symbol_kinds(value)):
            return
        if kind == "object" and kind in of.kinds:
            self.object(value, of, at)
        elif kind == "array" and kind in of.kinds:
            for index, item in enumerate(value):
                self.visit(item, of.element, (*at, index))
        elif kind == "string" and of.values:
            if value not in of.values:
                self.diagnostics.append(unknown_value(at, value, of, partial(change, at)))
        elif not _fits(value, of):
            name = code(dotted(at[-1:] if isinstance(at[-1], str) else at[-2:])) if at else "it"
            found = {"object": "a map", "array": "a list"}.get(kind, show(value))
            if of is types.TIMESTAMP:
                hint = "write it in UTC, as in `2026-01-31T12:00:00Z`"
            elif of.values:
                hint = wording.suggestion(found, of.values)
            else:
                hint = "put it in quotes" if kind == "number" and "string" in of.kinds else ""
            self.diagnostics.append(wrong_type(at, name, of, f"is {found}", hint))

    def object(self, value: dict[str, Json], of: Type, at: KeyPath) -> None:
        self.objects[at] = value, of
        for key, item in value.items():
            member = of.fields.get(key) or of.others or self.unknown(key, value, of, at)
            self.visit(item, member, (*at, key))
        for arms in of.oneofs:
            given = [key for key in value if key in arms and value[key] is not None]
            self.diagnostics += [oneof_conflict((*at, key), of, given[0], key) for key in given[1:]]

    def unknown(self, key: str, value: dict[str, Json], of: Type, at: KeyPath) -> Type:
        """Report the field, and give the type that it was meant to have."""
        diagnostic = unknown_field((*at, key), key, of)
        absent = [name for name in of.fields if name not in value]
        needed = [n for n in absent if n in of.required and (*at, n) not in self.excused]
        if meant := wording.near_miss(key, absent):
            self.misnamed(diagnostic, meant)
            return of.fields[meant]
        is_wrapper = needed and dict_at(value, key).keys() >= set(needed)
        if home := self.home(key, at):
            self.misplaced(diagnostic, home)
        elif is_wrapper and not looks_invented(key):
            self.diagnostics.append(replace(diagnostic, help="write its fields one level up"))
            self.excused.update((*at, name) for name in value[key])
        elif meant := self.stands_for(key, value[key], needed, of):
            self.misnamed(diagnostic, meant)
        else:
            hint = wording.suggestion(key, of.fields)
            self.diagnostics.append(replace(diagnostic, help=hint, is_warning=True))
            self.excused.update((*at, arm) for arms in of.oneofs for arm in arms)
        return ANY

    def stands_for(self, key: str, value: Json, needed: list[str], of: Type) -> str | None:
        """Return the missing field that an unknown one is meant as, such as `id` for `taskId`."""
        if looks_invented(key):
            return None
        for name in needed if value else ():
            shorter, longer = sorted((letters(key), letters(name)), key=len)
            is_alike = isinstance(value, dict | list) or (shorter and longer.endswith(shorter))
            if is_alike and not check_data(value, of.fields[name], symbol_kinds=self.symbol_kinds):
                return name
        return wording.likeliest(key, needed)

    def misnamed(self, diagnostic: Diagnostic, meant: str) -> None:
        """Report a field under a wrong name, and excuse the absence of the right one."""
        path, intended = diagnostic.path, (*diagnostic.path[:-1], meant)
        is_respelt = letters(str(path[-1])) == letters(meant)
        hint = wording.did_you_mean(meant)
        hint += " A2A's JSON names are camelCase" if is_respelt else ""
        fix = Fix(f"rename to {code(meant)}", (rename(path, meant),), is_respelt)
        self.diagnostics.append(replace(diagnostic, help=hint, fix=fix, meant=meant))
        below = [other[len(path) :] for other in self.excused if other[: len(path)] == intended]
        self.excused.update([intended, *(path + rest for rest in below)])

    def misplaced(self, diagnostic: Diagnostic, home: KeyPath) -> None:
        """Report a field in a wrong place, and excuse its absence from the right one."""
        at, key = diagnostic.path[:-1], diagnostic.path[-1]
        target = (*home, key)
        self.excused.update(target[:length] for length in range(len(self.at), len(target) + 1))
        if (at, home) in self.strays:
            return  # fields that strayed together are one slip
        self.strays.add((at, home))
        self.excused.update((*home, other) for other in self.objects[at][0])
        if home == (*at, "result"):
            self.excused.add((*at, "jsonrpc"))  # the whole envelope was left out
        hint = f"it belongs in {code(dotted(home[len(self.at) :] or home[-1:]))}"
        fix = Fix(f"move {code(key)}", (move(diagnostic.path, target),), safe=False)
        self.diagnostics.append(replace(diagnostic, help=hint, fix=fix))

    def home(self, key: str, at: KeyPath) -> KeyPath | None:
        """Return a place just below or beside this object that may have the field, and lacks it."""
        parent = at[:-2] if at and isinstance(at[-1], int) else at[:-1]
        for start in (at, parent) if at != self.at and parent in self.objects else (at,):
            value, of = self.objects[start]
            for path in homes(key, of, depth=2):
                if path[-1:] == (0,):  # a coincidence, unless the list is needed and not there
                    is_vacant = path[0] in of.required and path[0] not in value
                else:
                    rivals = [arm for arms in of.oneofs if key in arms for arm in arms] or [key]
                    is_vacant = all(lookup(value, (*path, name)) is MISSING for name in rivals)
                if is_vacant:
                    return start + path
        return None

    def required(self, value: dict[str, Json], of: Type, at: KeyPath) -> None:
        def is_absent(name: str) -> bool:
            return value.get(name) is None and (*at, name) not in self.excused

        lacks = tuple(filter(is_absent, of.required))
        needs = [code(name) for name in lacks]
        for arms in of.oneofs:
            if value.keys().isdisjoint(arms) and all(map(is_absent, arms)):
                needs.append(f"one of {wording.listed(map(code, arms), 'or')}")
        if needs:
            self.diagnostics.append(replace(missing_field(at, of, needs), lacks=lacks))
        if "parts" in of.required and value.get("parts") == []:
            self.diagnostics.append(missing_field((*at, "parts"), of, ["at least one part"]))


def _fits(value: Json, of: Type) -> bool:
    if of.values and type(value) is int:  # ProtoJSON also takes an enum's number
        return of.name[0].isupper() and 0 <= value < len(of.values)
    if of.is_whole:  # and an integer as text
        number = as_number(value)
        return number is not None and number == int(number)
    form = _FORMATS.get(of)
    return kind_of(value) in of.kinds and (form is None or bool(form.fullmatch(value)))


def check_shape(value: Json, of: Type, ignored: Set[KeyPath] = frozenset()) -> list[Diagnostic]:
    """Return the type faults in what an agent sent, each with the requirement that it breaks."""
    places = walk_data(_without(value, ignored), of, ())
    old = [diagnostic for place in places for diagnostic in _old_fields(value, *place)]
    current = _without(value, {*ignored, *(diagnostic.path for diagnostic in old)})
    typed = {at: (item, item_type) for at, item, item_type in places}
    mistyped = [_with_requirement(diagnostic, typed) for diagnostic in check_data(current, of)]
    unset = [diagnostic for place in places for diagnostic in _unset(*place)]
    return old + mistyped + unset


def _without(value: Json, paths: Set[KeyPath], at: KeyPath = ()) -> Json:
    """Return a copy that lacks some fields."""
    if isinstance(value, dict):
        kept = (key for key in value if (*at, key) not in paths)
        return {key: _without(value[key], paths, (*at, key)) for key in kept}
    if isinstance(value, list):
        return [_without(item, paths, (*at, index)) for index, item in enumerate(value)]
    return value


def _old_fields(root: Json, at: KeyPath, value: Json, of: Type) -> Iterator[Diagnostic]:
    for key in value if isinstance(value, dict) else ():
        if not of.member(key) and (instead := replacement(root, (*at, key), key, of)):
            message = f"{code(key)} is a field of A2A 0.3"
            yield type_rules.OLD_FIELD.at((*at, key), message, instead.title, on_key=True)


def _with_requirement(found: Diagnostic, typed: dict[KeyPath, tuple[Json, Type]]) -> Diagnostic:
    name: str | None = "data.same-model"
    if found.rule is UNKNOWN_FIELD:
        if found.meant and letters(found.meant) == letters(str(found.path[-1])):
            name = "json.camel-case"
        elif (owner := typed.get(found.path[:-1])) and _is_incomplete(*owner):
            return replace(found, requirement=_REQUIRED, is_warning=False)
        else:
            name = None
    elif found.rule is MISSING_FIELD:
        name = _REQUIRED
    elif found.path in typed:
        of = typed[found.path][1]
        name = "json.enum-names" if of.values else _OF_FORMAT.get(of, name)
    return replace(found, requirement=name)


def _is_incomplete(value: dict[str, Json], of: Type) -> bool:
    needs = [*((name,) for name in of.required), *of.oneofs]
    return any(value.keys().isdisjoint(names) for names in needs)


def _unset(at: KeyPath, value: Json, of: Type) -> Iterator[Diagnostic]:
    """Yield each value that is present, but that protobuf reads as not set."""
    if value is None and at and isinstance(at[-1], int):
        message = f"an entry must be {english(of)}, but is null"
        yield WRONG_TYPE.at(at, message, requirement="data.same-model")
    for name in of.required if isinstance(value, dict) else ():
        if value.get(name) == "" and (name == "id" or name.endswith("Id")):
            yield MISSING_FIELD.at((*at, name), f"{code(name)} is empty", requirement=_REQUIRED)
        elif value.get(name) in of.fields[name].values[:1]:
            message = f"{code(name)} is {code(value[name])}, which means that it is not set"
            yield UNKNOWN_VALUE.at((*at, name), message, requirement=_REQUIRED)
