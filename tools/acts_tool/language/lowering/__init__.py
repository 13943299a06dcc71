"""Lower a test's data to typed steps and checks. No other code interprets a step's map."""

from collections.abc import Mapping

from acts_tool.core.expressions import parse_template, references
from acts_tool.core.values import Json, KeyPath
from acts_tool.language.lowering.expectations import Expectations
from acts_tool.language.lowering.kinds import StepReader
from acts_tool.language.scenario import Scenario, Scope, origins_in
from acts_tool.language.schema import violations
from acts_tool.protocol.model import Model

_DESCRIBED = ("steps", "assertions", "events", "streams", "uplink")


def lower(
    test: Mapping[str, Json],
    variables: Mapping[str, str],
    transports: tuple[str, ...],
    version: str,
    model: Model | None,
) -> Scenario:
    """Return a test's typed steps and checks. Any key may be missing, but none is mistyped."""
    written = test.get("steps", ())
    reader, expectations = StepReader(test, transports, model), Expectations(model)
    steps = [expectations.added_to(reader.read(i, data), data) for i, data in enumerate(written)]
    templates: list[tuple[KeyPath, str]] = []
    for key in ("steps", "assertions"):
        _find_templates(test.get(key, []), (key,), templates)
    for at, text in templates:
        if not references(text):
            expectations.try_parse(parse_template, text, at)
    # An entry of `assertions` is about a step's reply, so these come once all steps are known.
    origins = origins_in(steps)
    for step, data in zip(steps, written, strict=True):
        if entries := expectations.assertions(data, step.at, origins):
            steps[step.index] = step.replaced(checks=step.checks + entries)
    last = expectations.assertions(test, (), origins)
    scope = Scope(steps, templates, variables, version)
    return Scenario((*steps,), last, scope, model, (*expectations.unparsed,), violations(test))


def _find_templates(parent: Json, at: KeyPath, found: list[tuple[KeyPath, str]]) -> None:
    for key, value in parent.items() if type(parent) is dict else enumerate(parent):
        if type(value) is str:
            # A step's or an entry's description is prose; one deeper in is protocol data.
            if "{{" in value and not (key == "description" and at[-2] in _DESCRIBED):
                found.append(((*at, key), value))
        elif type(value) is dict or type(value) is list:
            _find_templates(value, (*at, key), found)
