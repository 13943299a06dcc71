"""Extract a model from a revision of A2A's repository: names, numbers and hashes, no prose."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from proto_schema_parser import ast
from proto_schema_parser.parser import Parser

from acts_tool.core.errors import ToolError
from acts_tool.core.source.git import Revision
from acts_tool.core.values import Json, digest, grouped
from acts_tool.protocol.model import FORMAT, Section, Sentence

_FENCED = re.compile(r"^[ \t]*```.*?^[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
# Anchors just above a heading belong to it.
_HEADING = re.compile(r'^((?:<\w+ id="[^"]+"></\w+>\s*)*)^#+ +(.+)$', re.MULTILINE)
_NUMBERED = re.compile(r"(?:Appendix )?((?:\d+|[A-Z](?=\.))(?:\.\d+)*)\.? +(.+)")
_LEVELS = {
    "must": re.compile(r"\b(MUST|SHALL|REQUIRED(?! field|\)))\b"),  # not the annotation
    "should": re.compile(r"\b(SHOULD|RECOMMENDED)\b"),
    "may": re.compile(r"\b(MAY|OPTIONAL)\b"),
}
_MARKUP = re.compile(r"\*\*+|</?(?:a|span)\b[^>]*>|\{\{.*?\}\}|:?-{3,}|(?<=Section )[\d.]*\d")
_ITEM = re.compile(r"^[ \t]*(?:[-*]|\d+\.) +|^(?=\|)", re.MULTILINE)
_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.) +(?=[A-Z`])")


def import_model(revision: Revision, ref: str, version: str | None) -> Json:
    """Return the facts of A2A's proto and specification at one commit, as a model's data."""
    specification = _read(revision, "docs/specification.md")
    named = re.search(r"(?:^v|-v?|^)(\d+\.\d+)", ref) or re.search(r"`(\d+\.\d+)", specification)
    version = version or (named[1] if named else None)
    if version is None:
        raise ToolError("cannot tell which version of A2A this is; give `--a2a-version`")
    elements = _parse(_read(revision, "specification/a2a.proto"))
    sections = list(_sections(specification))
    texts = [(section.number or section.anchor, text) for section, text in sections]
    return {
        "format": FORMAT,
        "version": version,
        "ref": ref,
        "commit": str(revision.commit.id),
        **_definitions(elements),
        "sections": [section._asdict() for section, _ in sections],
        "sentences": _hashes([*texts, *_comments(elements, "")]),
    }


def dump_model(model: Json) -> str:
    """Return a model as JSON with one fact to a line, so that its diffs are readable."""

    def lines(value: Json, depth: int, levels: int) -> str:
        if levels == 0 or not value or not isinstance(value, dict | list):
            return json.dumps(value)
        if isinstance(value, list):
            brackets, items = "[]", [json.dumps(item) for item in value]
        else:
            brackets = "{}"
            items = [f'"{k}": {lines(v, depth + 1, levels - 1)}' for k, v in value.items()]
        inner, outer = "\n" + "  " * (depth + 1), "\n" + "  " * depth
        return brackets[0] + inner + f",{inner}".join(items) + outer + brackets[1]

    return lines(model, 0, 3) + "\n"


def _read(revision: Revision, name: str) -> str:
    try:
        return revision.read(revision.root / name).decode("utf-8-sig").replace("\r\n", "\n")
    except (OSError, UnicodeDecodeError) as error:
        message = f"cannot read {name} at that revision; is this a2aproject/A2A at 1.0 or later?"
        raise ToolError(message) from error


def _only(kind: type, parent: list[Any]) -> list[Any]:
    return [element for element in parent if isinstance(element, kind)]


def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def _parse(proto: str) -> list[Any]:
    parsers: list[Any] = []
    try:
        file = Parser(setup_parser=parsers.append).parse(proto)
    except AttributeError:  # how the library fails on a tree that ANTLR had to patch up
        file = None
    if file is None or parsers[0].getNumberOfSyntaxErrors():
        raise ToolError("specification/a2a.proto has syntax errors at that revision")
    return list(file.file_elements)


def _definitions(parsed: list[Any]) -> Json:
    elements = list(parsed)
    services = _only(ast.Service, elements)
    if not services:
        raise ToolError("specification/a2a.proto defines no service at that revision")
    scope = [package.name for package in _only(ast.Package, elements)]
    messages, enums = {}, {}
    for definition in elements:  # grows as nested definitions are found
        if isinstance(definition, ast.Message):
            messages[definition.name] = dict(_fields(definition.elements, {}))
            elements += definition.elements
        elif isinstance(definition, ast.Enum):
            enums[definition.name] = [v.name for v in _only(ast.EnumValue, definition.elements)]
    rpcs = {method.name: _rpc(method) for method in _only(ast.Method, services[0].elements)}
    service = ".".join([*scope, services[0].name])
    return {"service": service, "rpcs": rpcs, "messages": messages, "enums": enums}


def _rpc(method: Any) -> Json:
    rules = [o.value for o in _only(ast.Option, method.elements) if o.name == "(google.api.http)"]
    return {
        "request": method.input_type.type,
        "response": method.output_type.type,
        "streaming": method.output_type.stream,
        "routes": [route for rule in rules for route in _routes(rule)],
    }


def _fields(elements: list[Any], shared: Json) -> Iterator[tuple[str, Json]]:
    for field in elements:
        if isinstance(field, ast.OneOf):
            yield from _fields(field.elements, {"oneof": field.name})
        elif isinstance(field, ast.Field | ast.MapField):
            options = [(o.name, getattr(o.value, "name", o.value)) for o in field.options]
            cardinality = getattr(field, "cardinality", None)
            flags = {
                "map": isinstance(field, ast.MapField),
                "repeated": cardinality == ast.FieldCardinality.REPEATED,
                "optional": cardinality == ast.FieldCardinality.OPTIONAL,
                "required": ("(google.api.field_behavior)", "REQUIRED") in options,
            }
            name = dict(options).get("json_name", _camel(field.name))
            kind = field.value_type if isinstance(field, ast.MapField) else field.type
            yield str(name), {"type": kind, **{k: v for k, v in flags.items() if v}, **shared}


def _routes(rule: Any) -> Iterator[str]:
    for part in _only(ast.MessageLiteralField, rule.elements):
        if part.name == "additional_bindings":
            yield from _routes(part.value)
        elif part.name in ("get", "post", "put", "patch", "delete"):
            path = re.sub(r"\{(\w+)[^}]*\}", lambda match: f"{{{_camel(match[1])}}}", part.value)
            yield f"{part.name.upper()} {path}"


def _comments(elements: list[Any], owner: str) -> Iterator[tuple[str, str]]:
    """Yield the comment above each definition, which the specification's tables show."""
    lines: list[str] = []
    for element in elements:
        if isinstance(element, ast.Comment):
            if "protolint:" not in element.text:
                lines.append(element.text.strip("/* "))
            continue
        name = getattr(element, "name", "")
        is_field = isinstance(element, ast.Field | ast.MapField)
        yield f"{owner}.{_camel(name)}" if is_field else name, "\n".join(lines)
        lines = []
        if isinstance(element, ast.Message | ast.Enum | ast.Service | ast.OneOf):
            inner_owner = owner if isinstance(element, ast.OneOf) else name
            yield from _comments(element.elements, inner_owner)


def _hashes(texts: list[tuple[str, str]]) -> dict[str, str]:
    """Return each place's sentences as `HASH` or `HASH:LEVEL`, with spaces between them."""
    found = (sentence for place, text in texts for sentence in _sentences(place, text))
    return {
        place: " ".join(f"{one.hash}:{one.level}" if one.level else one.hash for one in some)
        for place, some in grouped(found, lambda sentence: sentence.place).items()
    }


def _sections(specification: str) -> Iterator[tuple[Section, str]]:
    _, *parts = _HEADING.split(_FENCED.sub("", specification))
    slugs: Counter[str] = Counter()
    for above, heading, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        heading = heading.replace("`", "").strip()
        numbered = _NUMBERED.fullmatch(heading)
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")  # as GitHub makes it
        section = Section(
            number=numbered[1] if numbered else "",
            title=numbered[2] if numbered else heading,
            anchor=f"{slug}-{slugs[slug]}" if slugs[slug] else slug,
            must=len(re.findall(r"\bMUST\b", text)),
            should=len(re.findall(r"\bSHOULD\b", text)),
            may=len(re.findall(r"\bMAY\b", text)),
            aliases=re.findall(r'<\w+ id="([^"]+)"', above + text),
            links=sorted(set(re.findall(r"\]\(#([^)]+)\)", text))),
            tables=re.findall(r'proto_\w*to_table\("(\w+)"', text),
        )
        slugs[slug] += 1
        yield section, text


def _sentences(place: str, text: str) -> Iterator[Sentence]:
    """Yield each sentence, list item and table row of some Markdown.

    One that introduces a list or a table with a colon is hashed along with it.
    """
    blocks = [block.strip("\n") for block in re.split(r"\n\s*\n", text)]
    for block, following in zip(blocks, [*blocks[1:], ""], strict=True):
        found = [each for item in _ITEM.split(block) for each in _END.split(_plain(item))]
        for words in filter(re.compile(r"\w").search, found):
            introduces = words is found[-1] and words.endswith(":") and _ITEM.match(following)
            hashed = words + (_plain(_ITEM.sub("", following)) if introduces else "")
            prose = re.sub(r"`[^`]*`", "", words)
            level = next((name for name, word in _LEVELS.items() if word.search(prose)), None)
            yield Sentence(place, digest(hashed.replace("`", ""))[:8], level)


def _plain(markdown: str) -> str:
    """Return Markdown without link targets, emphasis and spacing, which carry no meaning."""
    linked = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", markdown)
    return " ".join(_MARKUP.sub("", linked).split())
