"""What A2A's rules predict of the reply to a step, as sentences."""

from typing import assert_never

from acts_tool.core.assertions.describe import Clause
from acts_tool.core.wording import code, listed
from acts_tool.editor.workspace import View
from acts_tool.language.behaviors import known_behaviors
from acts_tool.language.forecast import Forecast, forecasts
from acts_tool.language.model import Test
from acts_tool.language.scenario import Scenario
from acts_tool.protocol.requirements import draft_mark
from acts_tool.protocol.rule import AllowedReply, Hang, Prediction, Refusal, Statement

_REFUSALS = {
    "due": "the agent refuses",
    "probable": "nearly every agent refuses",
    "race": "depending on timing, the agent refuses",
    "choice": "the agent may refuse",
}
_HEDGES = {"should": "recommended: ", "likely": "likely, not required: "}


def predictions(view: View, test: Test, scenario: Scenario, index: int) -> list[Clause]:
    """Return one sentence for each thing that the rules say of the reply to a step."""
    behaviors = known_behaviors(view.declared_behaviors)
    forecast = forecasts(test, scenario, behaviors, in_full=True).get(index)
    if forecast is None:
        return []
    # A2A leaves much to the agent. Only what bears on the step's checks is worth reading.
    narrow = forecasts(test, scenario, behaviors).get(index)
    statements: list[Statement]
    statements = [each for each in forecast.statements if not isinstance(each, AllowedReply)]
    statements += (
        [each for each in narrow.statements if isinstance(each, AllowedReply)] if narrow else []
    )
    certain: dict[str, Clause] = {}
    free: dict[str, Clause] = {}
    # What an earlier step or a behaviour decides is news; the rest holds for any such call.
    for each in sorted(statements, key=_is_general):
        if line := _in_words(each, forecast):
            cited = f" ({code(each.requirement)}{draft_mark(each.requirement)})"
            cited = cited if each.requirement else ""
            hedge = _HEDGES.get(each.strength, "") if isinstance(each, Prediction) else ""
            clause = Clause(hedge + line + cited)
            (free if isinstance(each, AllowedReply) else certain).setdefault(line, clause)
    choices = [Clause("left to the agent:", (*free.values(),))] if free else []
    return [*certain.values(), *choices]


def _is_general(statement: Statement) -> tuple[bool, bool]:
    is_outcome = isinstance(statement, Refusal | Hang)
    return not is_outcome, statement.cause is None and statement.requirement is not None


def _in_words(statement: Statement, forecast: Forecast) -> str | None:
    """Put a statement in words, unless it is only conceivable or about a reply that won't come."""
    match statement:
        case Refusal(errors=errors, certainty=certainty, why=why):
            named = f" with {listed(map(code, errors), 'or')}" if errors else ""
            return f"{_REFUSALS[certainty]}{named}: {why}" if certainty in _REFUSALS else None
        case Hang(why=why):
            return why
        case Prediction(when=when, why=why) | AllowedReply(when=when, why=why):
            outcome = "refusal" if forecast.lacks_credentials else "error"
            return why if when in ("always", outcome if forecast.causes else "success") else None
        case _:
            assert_never(statement)
