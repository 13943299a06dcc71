"""What changed between two protocol models, and which tests touch it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from acts_tool.core.types import Type
from acts_tool.core.values import Json, grouped
from acts_tool.language.model import Test
from acts_tool.language.steps import Client, RequestStep
from acts_tool.protocol.model import Model, Section, Sentence, built_in_model
from acts_tool.protocol.requirements import requirements, tagged
from acts_tool.protocol.walk import walk_assertion, walk_data

Use: TypeAlias = tuple[str, str]
"""What kind of thing a test touches, and its name."""


class ProtocolChange(NamedTuple):
    """One difference between two models, with the tests that it touches."""

    change: str
    """`added`, `removed` or `changed`."""
    kind: str
    name: str
    detail: str
    tests: list[str]


def changes(old: Model, new: Model, tests: Sequence[Test]) -> list[ProtocolChange]:
    """Return what was added, removed or changed from one model to another."""
    users: dict[Use, dict[str, None]] = defaultdict(dict)
    for test in tests:
        for use in (*_uses(test, old), *_uses(test, new)):
            users[use][test.id] = None
    before, after = dict(_facts(old)), dict(_facts(new))
    for was_at, now_at in _renumbered(old, new):
        use = _cited(now_at)
        before[use] = f"{before.pop(_cited(was_at))} in {was_at.number}"
        after[use] += f" in {now_at.number}"
        users[use] |= users[_cited(was_at)]
    found = []
    for use in after | before:
        (kind, name), was, now = use, before.get(use), after.get(use)
        owner = ("message" if kind == "field" else "enum", name.partition(".")[0])
        is_part = kind in ("field", "value")
        if was == now or (is_part and (owner not in before or owner not in after)):
            continue
        change = "added" if was is None else "removed" if now is None else "changed"
        detail = f"{was} → {now}" if change == "changed" else was or now or ""
        touched = dict(users[use])
        if kind == "field" and "required" in (now or "") and "required" not in (was or ""):
            touched |= users[owner]  # those that leave it out are affected most
        found.append(ProtocolChange(change, kind, name, detail, list(touched)))
    for change, name, detail in _requirement_changes(old, new):
        original = requirements()[name].original.id if name in requirements() else name
        touching = list(users["requirement", original])
        found.append(ProtocolChange(change, "requirement", name, detail, touching))
    return found


def _renumbered(old: Model, new: Model) -> list[tuple[Section, Section]]:
    """Pair each section that is gone with the one added section that has its title."""
    gone, come = _only_in(old, new), _only_in(new, old)
    alike = ((gone[title], come[title]) for title in gone if title in come)
    return [(was[0], now[0]) for was, now in alike if len(was) == len(now) == 1]


def _only_in(model: Model, other: Model) -> dict[str, list[Section]]:
    """Return the numbered sections that another model lacks, by title."""
    shared = set(map(str, other.sections.all))
    own = (each for each in model.sections.all if each.number and str(each) not in shared)
    return grouped(own, lambda section: section.title)


def _requirement_changes(before: Model, after: Model) -> Iterator[tuple[str, str, str]]:
    """Yield the requirements whose sentences changed. Moving one is no change."""
    old, new = before.sentences(), after.sentences()
    if not (old and new):
        return
    became, old_names, new_names = _successors(old, new), _names(old), _names(new)
    for sentence, names in old_names.items():
        now = became.get(sentence)
        if now is None:
            yield from (("removed", name, _described(sentence)) for name in names)
        elif now.hash != sentence.hash:
            was = "reworded" if now.level == sentence.level else f"was {_described(sentence)}"
            yield from (("changed", name, f"{_described(now)}, {was}") for name in names)
    told = {became.get(sentence) for sentence in old_names}
    for sentence, names in new_names.items():
        if sentence not in told:
            yield from (("added", name, _described(sentence)) for name in names)


def _names(sentences: list[Sentence]) -> dict[Sentence, list[str]]:
    """Return the ids of what each sentence requires; `PLACE#HASH` for a keyword with no id."""
    known = _successors(built_in_model().sentences(), sentences)
    by_source = {(was.place, was.hash): now for was, now in known.items()}
    ids = grouped(requirements(), lambda name: by_source.get(requirements()[name].source))
    return {
        sentence: ids.get(sentence) or [f"{sentence.place}#{sentence.hash}"]
        for sentence in sentences
        if sentence in ids or sentence.level
    }


def _described(sentence: Sentence) -> str:
    return f"{(sentence.level or '').upper() or 'a statement'} in {sentence.place}"


def _facts(model: Model) -> Iterator[tuple[Use, str]]:
    """Yield each thing that a model defines, with a description that changes when it does."""
    for name, rpc in model.data["rpcs"].items():
        result = f"stream of {rpc['response']}" if rpc["streaming"] else rpc["response"]
        yield ("rpc", name), f"{rpc['request']} to {result}; {', '.join(rpc['routes'])}"
    for name, fields in model.data["messages"].items():
        yield ("message", name), ""
        for field, facts in fields.items():
            flags = [flag for flag in ("required", "repeated", "map") if facts.get(flag)]
            oneof = [f"in oneof {facts['oneof']}"] if "oneof" in facts else []
            yield ("field", f"{name}.{field}"), " ".join([*flags, facts["type"], *oneof])
    for name, values in model.data["enums"].items():
        yield ("enum", name), ""
        yield from ((("value", f"{name}.{value}"), "") for value in values)
    for section in model.sections.all:
        yield _cited(section), f"{section.must} MUST, {section.should} SHOULD, {section.may} MAY"


def _cited(section: Section) -> Use:
    return "section", str(section)


def _uses(test: Test, model: Model) -> Iterator[Use]:
    if section := model.sections.find(test.spec_ref or ""):
        yield _cited(section)
    yield from (("requirement", each.original.id) for each in tagged(test.tags))
    scenario = test.scenario_with(model)
    calls = [step.call for step in scenario.steps if isinstance(step, RequestStep | Client)]
    yield from (("rpc", call.facts.rpc) for call in calls if call.facts.rpc)
    for payload in (payload for step in scenario.steps for payload in step.payloads):
        for _, value, of in walk_data(payload.value, payload.type, payload.at):
            for name in value if isinstance(value, dict) else [value]:
                yield from _named(name, of, model)
    for check in scenario.checks:
        for node, of, _ in walk_assertion(check.tree, check.type):
            if node.op in ("member", "equals"):
                yield from _named(node.arg, of, model)


def _named(name: Json, of: Type, model: Model) -> Iterator[Use]:
    """Yield the use of a message or an enum, and of the field or the value that is named."""
    # An event's payload is one of several messages.
    owners = model.type("StreamResponse").fields.values() if of.name == "an event" else [of]
    for owner in owners:
        yield "enum" if owner.values else "message", owner.name
        if isinstance(name, str):
            yield "value" if owner.values else "field", f"{owner.name}.{name}"


def _successors(old: Sequence[Sentence], new: Sequence[Sentence]) -> dict[Sentence, Sentence]:
    """Return the new sentence for each old one that was kept, moved or reworded."""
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
    was, now = (grouped(some, lambda s: (s.place, bool(s.level))) for some in (gone, come))
    return {a: b for key in was for a, b in zip(was[key], now.get(key, ()), strict=False)}
