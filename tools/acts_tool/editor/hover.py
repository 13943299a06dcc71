"""What to say about the key or the value at an offset, in Markdown."""

import re
from collections.abc import Iterable, Iterator

from acts_tool.analysis.checked import Audit
from acts_tool.core import markdown
from acts_tool.core.assertions.describe import Clause
from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.diagnostics import Span
from acts_tool.core.expressions import Reference
from acts_tool.core.wording import code, listed
from acts_tool.editor import about
from acts_tool.editor.names import references_in
from acts_tool.editor.place import Place, place_at
from acts_tool.editor.workspace import View
from acts_tool.language.behaviors import known_behaviors
from acts_tool.language.forecast import Forecast, forecasts
from acts_tool.language.model import Test
from acts_tool.language.scenario import Scenario
from acts_tool.protocol.prose import ERRORS
from acts_tool.protocol.requirements import draft_mark, in_section, tagged
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction, Refusal, Statement
from acts_tool.protocol.versions import version_for
from acts_tool.publish.catalogue.english import pieces, step_entries

_MOST_REQUIREMENTS = 40
_LONGEST = 20_000
_START_OF_PATH = re.compile(r"[\"']?([\w@$.*\[\]-]*)")
_REFUSALS = {
    "due": "the agent refuses",
    "probable": "nearly every agent refuses",
    "race": "depending on timing, the agent refuses",
    "choice": "the agent may refuse",
}
_HEDGES = {"should": "recommended: ", "likely": "likely, not required: "}


def hover(view: View, offset: int) -> tuple[Span, str] | None:
    """Return the span at an offset and the Markdown to show for it, if any."""
    place = place_at(view, offset)
    if place is None:
        return None
    for span, reference in references_in(view.file.document, place.node):
        if span.start - 2 <= offset <= span.end + 2:
            return span, _reference(place, reference)
    text: str | None = _test(place) or "\n\n".join(_step(place))
    text = text or (_key(place) if place.is_key else _value(place, offset))
    return (place.node.span, text[:_LONGEST]) if text else None


def _reference(place: Place, reference: Reference) -> str:
    origin = place.scenario and place.scenario.scope.origins.get(reference)
    variable = about.variable(reference, place.file.variables)
    meaning = about.origin(origin) if origin else variable or "nothing defines it"
    return f"{markdown.code(str(reference))}: {markdown.text(meaning)}"


def _key(place: Place) -> str | None:
    slot, key = place.slot(place.path), place.key(place.path)
    if slot and slot.is_field and (key is None or key.name in OPERATORS):
        return about.field(slot)
    if key and slot and not slot.operator and (slot.type.fields or slot.type.others is None):
        return f"{about.key(key)}\n\nHere: {slot.type.name}."
    if key:
        return about.key(key)
    if place.path[:-1] == ("variables",):
        return _reference(place, Reference(None, str(place.path[-1])))
    if place.in_test[2:-1] == ("capture",):
        step = place.data((*place.path[:-2], "id"))
        return _reference(place, Reference(str(step), str(place.path[-1])))
    return None


def _value(place: Place, offset: int) -> str | None:
    value, key = str(place.node.value), place.key(place.path)
    if start := place.path_start():
        field = start.along_text(_path_up_to(place, offset))
        return about.field(field) if field.is_field else None
    if key and key.name == "spec_ref":
        return _section(place, value)
    if key and key.name == "tags" and (found := tagged([value])):
        return about.requirement(found[0])
    if value in ERRORS:
        return f"**{value}**: {about.error(ERRORS[value])}"
    behaviors, word = about.behaviors(place.view), value.partition(" ")[0]
    if word in behaviors:
        return f"{markdown.code(word)}: {markdown.text(behaviors[word])}"
    slot = place.slot(place.path)
    if slot and slot.owner and value in slot.type.values:
        return about.field(slot)
    return None


def _path_up_to(place: Place, offset: int) -> str:
    """Return the path that is written at a place, as far as the name at an offset."""
    typed = _START_OF_PATH.match(place.file.document.text, place.node.start)
    assert typed is not None  # the pattern also matches no text
    end_of_name = re.compile(r"[.\[]").search(typed[1], max(offset - typed.start(1), 0))
    return typed[1][: end_of_name.start()] if end_of_name else typed[1]


def _section(place: Place, spec_ref: str) -> str | None:
    section = place.model.sections.find(spec_ref)
    if section is None:
        return None
    # An imported model may number its sections in another way than the built-in one.
    version = version_for(place.model.version)
    known = version.model.sections
    original = known.find(section.anchor) or known.find(section.title)
    found = in_section(original.number, version.number) if original and original.number else []
    lines = [f"- {about.requirement(each)}" for each in found[:_MOST_REQUIREMENTS]]
    if original and len(found) > _MOST_REQUIREMENTS:
        lines.append(f"- `acts-tool explain {original.number}` lists all {len(found)}")
    title = f"[A2A {markdown.text(str(section))}]({place.model.section_url(section)})"
    return f"**{title}**\n\n" + "\n".join(lines)


def _test(place: Place) -> str | None:
    """List what a test checks and what only its tags claim, if the place is its id."""
    if place.in_test != ("id",) or place.is_key or not (place.test and place.scenario):
        return None
    audit = Audit(place.test, known_behaviors(place.view.declared_behaviors), place.scenario)
    checked = [audit.version.requirements[name] for name in audit.checked]
    claimed = dict.fromkeys(each.original for each in tagged(place.test.tags, audit.version.number))
    parts = {"Checks": checked, "Only a tag claims": [r for r in claimed if r not in checked]}
    lines = {title: [f"- {about.requirement(r)}" for r in found] for title, found in parts.items()}
    lists = (f"**{title}**\n\n" + "\n".join(found) for title, found in lines.items() if found)
    return "\n\n".join(lists) or "A2A's rules show no requirement that this test checks."


def _step(place: Place) -> Iterator[str]:
    """Yield paragraphs that explain a step, if the place is its id or its operation's name."""
    key, test, scenario, step = place.in_test[2:], place.test, place.scenario, place.step
    is_on_name = key == ("id",) or (key == ("operation",) and not place.is_key)
    if not (is_on_name and test and scenario and step):
        return
    entry = step_entries(test)[step.index]
    yield f"**{_sentence(entry.action.text)}**"
    if test.has_syntax_error:
        yield "This test has a syntax error, so a part of it is left out."
    parts = {
        "": [*entry.caveats, *entry.action.parts, *entry.timing],
        "**Expects**\n": entry.expects,
        "**Keeps**\n": entry.keeps,
        "**A2A's rules predict**\n": _predictions(place.view, test, scenario, step.index),
    }
    for title, clauses in parts.items():
        if clauses:
            yield title + "\n".join(_bullets(clauses))
    for request in entry.requests[:1]:
        yield f"**Request** on {request.binding}\n{markdown.fenced(request.wire, 'http')}"


def _sentence(text: str) -> str:
    """Convert English with marked literals, or with names in backticks, to Markdown."""
    parts = pieces(text)
    return markdown.message(text) if len(parts) == 1 else markdown.mixed(parts)


def _bullets(clauses: Iterable[Clause], depth: int = 0) -> Iterator[str]:
    for clause in clauses:
        yield f"{'  ' * depth}- {_sentence(clause.text)}"
        yield from _bullets(clause.parts, depth + 1)


def _predictions(view: View, test: Test, scenario: Scenario, index: int) -> list[Clause]:
    """Return one sentence for each thing that the rules say of the reply to a step."""
    behaviors = known_behaviors(view.declared_behaviors)
    forecast = forecasts(test, scenario, behaviors, in_full=True).get(index)
    if forecast is None:
        return []
    # A2A leaves much to the agent. Only what bears on the step's checks is worth reading.
    narrow = forecasts(test, scenario, behaviors).get(index)
    freedoms = [s for s in narrow.statements if isinstance(s, AllowedReply)] if narrow else []
    statements = [*(s for s in forecast.statements if not isinstance(s, AllowedReply)), *freedoms]
    certain: dict[str, Clause] = {}
    free: dict[str, Clause] = {}
    for each in sorted(statements, key=_news_first):
        if line := _in_words(each, forecast):
            cited = f" ({code(each.requirement)}{draft_mark(each.requirement)})"
            cited = cited if each.requirement else ""
            hedge = _HEDGES.get(each.strength, "") if isinstance(each, Prediction) else ""
            clause = Clause(hedge + line + cited)
            (free if isinstance(each, AllowedReply) else certain).setdefault(line, clause)
    choices = [Clause("left to the agent:", (*free.values(),))] if free else []
    return [*certain.values(), *choices]


def _news_first(statement: Statement) -> tuple[bool, bool]:
    """Sort the outcome first, then what an earlier step decides, then what holds for any call."""
    is_outcome = isinstance(statement, Refusal | Hang)
    return not is_outcome, statement.cause is None and statement.requirement is not None


def _in_words(statement: Statement, forecast: Forecast) -> str | None:
    """Put a statement in words, unless it is only conceivable or about a reply that won't come."""
    if isinstance(statement, Refusal):
        verb, errors = _REFUSALS.get(statement.certainty), statement.errors
        named = f" with {listed(map(code, errors), 'or')}" if errors else ""
        return verb and f"{verb}{named}: {statement.why}"
    outcome = "refusal" if forecast.lacks_credentials else "error"
    will_come = ("always", outcome if forecast.causes else "success")
    return statement.why if isinstance(statement, Hang) or statement.when in will_come else None
