"""Which of A2A's requirements a test checks, worked out from the rules, with no tag and no agent.

A test checks a requirement if it fails an agent that breaks only that one. The model makes such an
agent in three ways: it serves a request that must be refused, it breaks one prediction wherever
that applies, or it ignores a parameter. If the test passes, that agent's reply is the example.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.analysis.faulty_replies import EFFECT, PARAMETER, Trial, takes_either, trials_at
from acts_tool.core.assertions.evaluate import holds
from acts_tool.core.assertions.tree import Assertion
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code
from acts_tool.language.behaviors import STANDARD, known_behaviors
from acts_tool.language.forecast import Forecast, forecasts, sends
from acts_tool.language.model import File, Test
from acts_tool.language.parameters import PARAMETERS, Parameter
from acts_tool.language.prediction_conflicts import Comparison, comparisons
from acts_tool.language.reply_checks import ReplyCheck
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Assert, Client, RequestStep
from acts_tool.protocol.actions import LIST
from acts_tool.protocol.agent_state import MOST_FOLLOWED, Behavior
from acts_tool.protocol.model import is_within
from acts_tool.protocol.prose import ERROR_CODE_REQUIREMENTS, SECTION_SUBJECTS
from acts_tool.protocol.rule import RuleContext
from acts_tool.protocol.rules import USUAL_RULES
from acts_tool.protocol.statements import Hang, Prediction
from acts_tool.protocol.versions import version_for
from acts_tool.protocol.walk import walk_assertion

Start: TypeAlias = Literal["any", "empty", "rerun"]
"""The agent has any tasks, or none at all, or this very test has just run on it."""
_OF_PARAMETERS = [parameter.requirement for parameter in PARAMETERS]
_ON_CONTENT = ("equals", "contains", "starts_with", "ends_with", "matches")
_EVERYDAY_STEMS = frozenset(("agent", "card", "task", "proto", "that"))


class Verdict(NamedTuple):
    """Whether a test checks one requirement."""

    result: Literal["checked", "missed", "unknown"]
    why: str = ""
    """For a miss: the faulty agent or reply that passes, or why the requirement never applies."""


class Audit:
    """What one test would notice. Each answer is worked out when it is first asked for."""

    def __init__(
        self,
        test: Test,
        behaviors: Mapping[str, Behavior] = STANDARD,
        scenario: Scenario | None = None,
        known: dict[int, Forecast] | None = None,
    ) -> None:
        self.test, self.scenario = test, scenario or test.scenario
        self.version = version_for(test.version)
        self._forecast = partial(forecasts, test, self.scenario, behaviors)
        if known is not None:
            self.forecasts = known
        self._failures: dict[Parameter, bool] = {}

    @cached_property
    def forecasts(self) -> dict[int, Forecast]:
        return self._forecast()

    @cached_property
    def is_decidable(self) -> bool:
        """Whether the rules know what each step does, in a short test with no overlap."""
        steps = (step for step in self.scenario.steps if not isinstance(step, Assert))
        is_followed = not self.test.damaged and all(step.index in self.forecasts for step in steps)
        contexts = (each.context for each in self.forecasts.values())
        is_plain = all(ctx.state.is_complete and not ctx.action.is_background for ctx in contexts)
        return is_followed and is_plain and len(self.forecasts) <= MOST_FOLLOWED

    @cached_property
    def checked(self) -> list[str]:
        """The ids of the requirements that the test checks, its likeliest subject first."""
        best: dict[str, tuple[int, int]] = {}
        for forecast in reversed(self.forecasts.values()):  # a test sets the scene first
            said = self.version.statements_by_requirement(forecast.context)
            for name in {*said, *ERROR_CODE_REQUIREMENTS.values()} - best.keys():
                trials = trials_at(forecast, name, said.get(name, []), quick=True)
                if noticed := next((trial for trial in trials if trial.is_noticed), None):
                    best[name] = -noticed.step, noticed.rank
        for parameter in (each for each in self.senders if each.requirement):
            name, trial = parameter.requirement, self._ignoring(parameter)
            if trial.is_noticed:
                place = -trial.step, trial.rank
                best[name] = min(place, best.get(name, place))
        modelled = dict.fromkeys([*_OF_PARAMETERS, *self.version.modelled])
        return sorted((name for name in modelled if name in best), key=best.__getitem__)

    @property
    def subject(self) -> str | None:
        """The requirement that the test is most likely about. It is far quicker than `checked`."""
        words, table = _stems(self.test.name), self.version.requirements

        def distance(name: str) -> int:
            return -len(words & _stems(table[name].summary)) if name in table else 0

        for forecast in reversed(self.forecasts.values()):  # a test sets the scene first
            action = forecast.action
            asked = [p for p, senders in self.senders.items() if p.shapes and forecast in senders]
            said = [each for each in forecast.statements if isinstance(each, Prediction)]
            usual = (n for rule in USUAL_RULES if rule.speaks_of(action) for n in rule.requirements)
            likely = [each.requirement for each in said] + [each.requirement for each in asked]
            grounds = (each.requirement for each in forecast.refusals[::-1])
            others = sorted(dict.fromkeys(filter(None, (*likely, *usual))), key=distance)
            for name in filter(None, (*grounds, *others)):
                ignored = (self._ignoring(each) for each in asked if each.requirement == name)
                stated = self.version.statements_on(forecast.context, name)
                trials = chain(ignored, trials_at(forecast, name, stated, quick=True))
                if any(trial.is_noticed for trial in trials):
                    return name
        return None

    def checks(self, name: str) -> bool:
        """Tell whether the test surely checks a requirement, given its id."""
        found = self.version.requirements.get(name)
        trials = self._trials(found.original.id, quick=True) if found else ()
        return any(trial.is_noticed for trial in trials)

    def verdict(self, name: str) -> Verdict:
        """Tell whether the test checks a requirement, surely misses it, or may do either."""
        if name not in self.version.requirements:
            return Verdict("unknown")
        requirement = self.version.requirements[name].original
        if self.checks(name):
            return Verdict("checked")
        if subject := self.missing_subject(requirement.section):
            return Verdict("missed", f"no step has to do with {subject}")
        is_modelled = requirement.id in self.version.modelled or requirement.id in _OF_PARAMETERS
        is_loose = requirement.broad or requirement.level == "may"
        if is_loose or not is_modelled or not self.is_decidable:
            return Verdict("unknown")
        trials = list(self._trials(requirement.id))
        if any(trial.is_noticed is not False for trial in trials):
            return Verdict("unknown")
        if not trials:
            return Verdict("missed", "no step sets up the case that it is about")
        likeliest = min(trials, key=lambda trial: (trial.rank, -trial.step))
        return Verdict("missed", likeliest.why())

    def missing_subject(self, section: str) -> str | None:
        """Return what a section of A2A 1.0 is about, if the test has nothing to do with that."""
        subjects = (row for number, row in SECTION_SUBJECTS.items() if is_within(section, number))
        for subject, words in subjects if self._words else ():
            if not any(word in self._words for word in words.split()):
                return subject
        return None

    @cached_property
    def _words(self) -> str:
        """All that the test calls and says, in lower case. Empty if some call is not known."""
        test, steps = self.test, self.scenario.steps
        calls = [step.call for step in steps if isinstance(step, RequestStep | Client)]
        if test.damaged or test.version != "1.0" or any(each.is_legacy for each in calls):
            return ""
        said = [call.operation for call in calls], test.transports, test.preconditions
        return str((said, test.data.get("steps"), test.data.get("assertions"))).lower()

    def _trials(self, name: str, *, quick: bool = False) -> Iterator[Trial]:
        """Try each agent that breaks a requirement anywhere in the test."""
        yield from (self._ignoring(each) for each in self.senders if each.requirement == name)
        for forecast in self.forecasts.values():
            said = self.version.statements_on(forecast.context, name)
            yield from trials_at(forecast, name, said, quick=quick)

    @cached_property
    def senders(self) -> dict[Parameter, list[Forecast]]:
        """Each parameter that is given in steps that may succeed, with their forecasts."""
        found: dict[Parameter, list[Forecast]] = {}
        for parameter in PARAMETERS:
            for each in self.forecasts.values():
                step, action = each.step, each.context.action
                if action.operation in parameter.operations and sends(step, action, parameter):
                    found.setdefault(parameter, []).append(each)
        return found

    def is_idle(self, parameter: Parameter) -> bool:
        """Tell whether an agent that ignores a parameter surely passes."""
        if not self.is_decidable or self._fails_ignoring(parameter):
            return False
        trials = self._trials(parameter.requirement)
        is_unnoticed = self._notices_ignoring(parameter) is False
        return is_unnoticed and all(trial.is_noticed is not None for trial in trials)

    def _ignoring(self, parameter: Parameter) -> Trial:
        """Try an agent that ignores a parameter which the test gives."""
        last, rank = self.senders[parameter][-1], PARAMETER if parameter.path else EFFECT
        why = partial(ignoring, parameter, last.action.name)
        return Trial(last.step.index, self._notices_ignoring(parameter), rank, why)

    def _notices_ignoring(self, parameter: Parameter) -> bool | None:
        senders = self.senders[parameter]
        rest = [f for f in self.forecasts.values() if f.step.index >= senders[0].step.index]
        demands = [demand for each in rest for demand in each.demands]
        # An agent that ignores a context id of the client's making cannot repeat it.
        starts = (each for each in senders if each.action.starts_task)
        given = ((each.action.text(*parameter.path), each.context.state) for each in starts)
        new = [name for name, state in given if name and name not in state.contexts]
        if new and any(node.arg in new for demand in demands for node in demand.tree.nodes()):
            return True
        fails = self._fails_ignoring(parameter)
        if not fails and parameter.shapes == "history" and any(map(_picks_messages, demands)):
            return None  # the model knows how long a history is, but not which messages it holds
        is_sure = fails or (self.is_decidable and not any(map(takes_either, rest)))
        return fails if is_sure and self.passes_usually else None

    @cached_property
    def passes_usually(self) -> bool:
        """Whether the test passes on an ordinary agent, as far as the model can tell."""
        return self.first_failure() is None

    def _fails_ignoring(self, parameter: Parameter) -> bool:
        """Tell whether the test fails an ordinary agent that ignores a parameter."""
        if parameter not in self._failures:
            first = self.senders[parameter][0].step.index
            rest = (f for index, f in self._forecast(ignored=parameter).items() if index >= first)
            fails = (self._has_other_outcome(f) or self._conflict(f, f.context) for f in rest)
            self._failures[parameter] = any(fails)
        return self._failures[parameter]

    def first_failure(self, start: Start = "any", *, with_elements: bool = False) -> KeyPath | None:
        """Return the place at which the test fails an ordinary agent, if it does.

        `with_elements` also fails a check on every element of a list that has none.
        """
        walked = self._forecast(is_rerun=True) if start == "rerun" else self.forecasts
        for forecast in walked.values():
            ctx = forecast.context
            if start == "empty":
                if ctx.action.operation != LIST:
                    continue
                setting = ctx.setting._replace(starts_empty=True)
                ctx = RuleContext(setting, ctx.state, ctx.action, ctx.ids)
            if self._has_other_outcome(forecast):
                return forecast.step.at
            if conflict := self._conflict(forecast, ctx, with_elements):
                return conflict.place(conflict.predictions) or forecast.step.at
        return None

    def _has_other_outcome(self, forecast: Forecast) -> bool:
        """Tell whether a step may no longer get its result, or its error, from a changed agent."""
        outcome, before = forecast.step.outcome, self.forecasts.get(forecast.step.index, forecast)
        if outcome.accepts_success:
            return not outcome.accepts_error and _doubts(forecast) > _doubts(before)
        meets = forecast.expected.meets
        return any(map(meets, before.causes)) and not any(map(meets, forecast.causes))

    def _conflict(
        self, forecast: Forecast, ctx: RuleContext, with_elements: bool = False
    ) -> Comparison | None:
        """Return the first comparison in which a step contradicts what an ordinary agent does."""
        said = [*forecast.statements, *self.version.usual_statements(ctx)]
        for each in comparisons(replace(forecast, statements=said)):
            if with_elements and each.demands_any("items"):
                each = each.with_elements(of_any_kind=True)
            if each.contradicts(each.predictions):
                return each
        return None


def audits_in(file: File, declared_behaviors: list[Json]) -> list[Audit]:
    """Return an audit of each test of a file, with `checked` from the cache if it has them."""
    behaviors, inputs = known_behaviors(declared_behaviors), (declared_behaviors, file.variables)
    rows = file.content.stored(
        "checked", repr(inputs), lambda: [Audit(test, behaviors).checked for test in file.tests]
    )
    audits = [Audit(test, behaviors) for test in file.tests]
    for audit, checked in zip(audits, rows, strict=True):
        audit.checked = checked
    return audits


def ignoring(parameter: Parameter, step: str) -> str:
    """Return the sentence which says that an agent may ignore a step's parameter and pass."""
    if parameter.always:
        return f"an agent that {parameter.always} passes {step} too"
    what = f"the {code(parameter.path[-1])} of {step}" if parameter.path else step
    how = "ignores" if parameter.path else "reports success, but does nothing for"
    return f"an agent that {how} {what} passes too"


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """Return the first letters of each longer word, also of those within a camelCase name."""
    words = re.findall(r"[A-Z]?[a-z]{4,}|[A-Z]{3,}", text)
    return frozenset(word[:5].lower() for word in words) - _EVERYDAY_STEMS


def _picks_messages(demand: ReplyCheck) -> bool:
    """Tell whether a check may pass on the end of a history, and fail on the whole of it."""
    for node, of, is_negated in walk_assertion(demand.tree, demand.type):
        if of.element.name != "Message" or node.op not in ("member", "items", "some"):
            continue
        # Both have the same last message, and the whole has every message that its end has.
        is_alike = node.arg == -1 or node.op == ("items" if is_negated else "some")
        if (node.is_templated or not is_alike) and any(map(_tells_messages_apart, node.nodes())):
            return True
    return False


def _tells_messages_apart(node: Assertion) -> bool:
    """Tell whether an assertion is on a message's role, id or content, and not only on its form."""
    if (node.op, node.arg) == ("member", "role"):
        return not all(holds(node.parts[0], role) for role in ("ROLE_USER", "ROLE_AGENT"))
    is_own = node.op == "member" and node.arg in ("messageId", "parts", "metadata")
    return is_own and any(leaf.op in _ON_CONTENT and leaf.arg for leaf in node.nodes())


def _doubts(forecast: Forecast) -> int:
    """Count the reasons for which a step that needs a result may not get one."""
    refusals = [each for each in forecast.refusals if each.is_expected or each.certainty == "race"]
    return len(refusals) + sum(isinstance(each, Hang) for each in forecast.statements)
