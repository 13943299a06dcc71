"""Which of A2A's requirements a test checks, worked out from the rules, with no tag and no agent.

A test checks a requirement if it fails an agent that breaks only that one. The model makes such an
agent in three ways: it serves a request that must be refused, it breaks one prediction wherever
that applies, or it ignores a parameter. If the test passes, that agent's reply is the example.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from acts_tool.analysis.faulty_replies import excludes_fault, faults_of, passing_reply
from acts_tool.core.assertions.tree import ANYTHING, Assertion
from acts_tool.core.values import Json, KeyPath
from acts_tool.core.wording import code, listed
from acts_tool.language.behaviors import STANDARD, known_behaviors
from acts_tool.language.forecast import Forecast, forecasts, sends
from acts_tool.language.model import File, Test
from acts_tool.language.parameters import PARAMETERS, Parameter
from acts_tool.language.prediction_conflicts import Comparison, comparisons
from acts_tool.language.reply_checks import expected_error
from acts_tool.language.scenario import Scenario
from acts_tool.language.steps import Assert, Client, RequestStep
from acts_tool.protocol.actions import LIST
from acts_tool.protocol.agent_state import MOST_FOLLOWED, Behavior
from acts_tool.protocol.model import is_within
from acts_tool.protocol.prose import ERROR_CODE_REQUIREMENTS, SECTION_SUBJECTS
from acts_tool.protocol.rule import RuleContext
from acts_tool.protocol.rules import USUAL_RULES
from acts_tool.protocol.statements import Hang, Prediction, Refusal, Statement
from acts_tool.protocol.trees import ABSENT
from acts_tool.protocol.versions import version_for

Start: TypeAlias = Literal["any", "empty", "rerun"]
"""The agent has any tasks, or none at all, or this very test has just run on it."""
_ABOUT_PARAMETERS = {(p.requirement, operation) for p in PARAMETERS for operation in p.operations}
_OF_PARAMETERS = [parameter.requirement for parameter in PARAMETERS]
_EVERYDAY_STEMS = frozenset(("agent", "card", "task", "proto", "that"))


class Verdict(NamedTuple):
    """Whether a test checks one requirement."""

    result: Literal["checked", "missed", "unknown"]
    why: str = ""
    """For a miss: the faulty agent or reply that passes, or why the requirement never applies."""


class _Trial(NamedTuple):
    """One faulty agent, tried on a test."""

    step: int
    is_noticed: bool | None
    """None if the model cannot tell."""
    rank: int
    """How likely the fault is to be the test's subject, from the likeliest: 0 a refusal, 1 an
    error's code or a parameter, 2 a request's effect, 3 a prediction, 4 a mere success."""
    why: Callable[[], str] = str
    parameter: Parameter | None = None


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
        self._expected = cache(partial(expected_error, self.scenario, transports=test.transports))

    @cached_property
    def forecasts(self) -> dict[int, Forecast]:
        return self._forecast()

    @cached_property
    def is_decidable(self) -> bool:
        """Whether the rules know what each step does, in a short test with no overlap."""
        steps = (step for step in self.scenario.steps if not isinstance(step, Assert))
        is_followed = not self.test.damaged and all(step.index in self.forecasts for step in steps)
        contexts = (each.context for each in self.forecasts.values())
        is_plain = all(s.state.is_complete and not s.action.is_background for s in contexts)
        return is_followed and is_plain and len(self.forecasts) <= MOST_FOLLOWED

    @cached_property
    def checked(self) -> list[str]:
        """The ids of the requirements that the test checks, its likeliest subject first."""
        best: dict[str, tuple[int, int]] = {}

        def rank(name: str, trials: Iterable[_Trial]) -> None:
            for place in ((-trial.step, trial.rank) for trial in trials if trial.is_noticed):
                best[name] = min(place, best.get(name, place))

        for forecast in reversed(self.forecasts.values()):  # a test sets the scene first
            said = self.version.statements_by_requirement(forecast.context)
            for name in {*said, *ERROR_CODE_REQUIREMENTS.values()} - best.keys():
                rank(name, self._step_trials(forecast, name, said.get(name, []), quick=True))
        for parameter in (each for each in self.senders if each.requirement):
            rank(parameter.requirement, [self._ignored(parameter)])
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
                ignored = (self._ignored(each) for each in asked if each.requirement == name)
                stated = self.version.statements_on(forecast.context, name)
                trials = chain(ignored, self._step_trials(forecast, name, stated, quick=True))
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
        is_decided = requirement.id in self.version.modelled or requirement.id in _OF_PARAMETERS
        is_decided &= not requirement.broad and self.is_decidable and requirement.level != "may"
        trials = list(self._trials(requirement.id)) if is_decided else []
        if not is_decided or any(trial.is_noticed is not False for trial in trials):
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

    def _trials(self, name: str, *, quick: bool = False) -> Iterator[_Trial]:
        yield from (self._ignored(each) for each in self.senders if each.requirement == name)
        for forecast in self.forecasts.values():
            said = self.version.statements_on(forecast.context, name)
            yield from self._step_trials(forecast, name, said, quick=quick)

    def _step_trials(
        self, forecast: Forecast, name: str, said: list[Statement], *, quick: bool = False
    ) -> Iterator[_Trial]:
        """Try the agents that break a requirement at one step.

        `quick` is for a caller that only asks whether one is noticed, so others may be left out.
        """
        # Agents break a rule about a parameter by ignoring it, which is a trial of its own.
        is_tried = (name, forecast.action.operation) in _ABOUT_PARAMETERS
        if name in ERROR_CODE_REQUIREMENTS.values():
            yield from self._wrong_code(forecast, name)
        for statement in said:
            if isinstance(statement, Refusal):
                yield from self._not_refused(forecast, statement)
            elif not isinstance(statement, Prediction):
                continue
            elif statement.tree is ANYTHING:
                yield _Trial(forecast.step.index, None, 3)
            elif not is_tried and statement.aspect != "status":
                yield from self._broken(forecast, statement, quick)

    def _not_refused(self, forecast: Forecast, ground: Refusal) -> Iterator[_Trial]:
        """Try an agent that serves a request which it must refuse, or names another error."""
        step, index = forecast.step, forecast.step.index
        if not step.outcome.accepts_error:
            if ground in forecast.causes:  # no correct agent passes, which is an error of its own
                yield _Trial(index, None, 0)
            return
        expected = self._expected(step)
        rivals = [each for each in forecast.causes if each.path != ground.path]
        rival = next((each for each in rivals if each.errors and expected.meets(each)), None)
        if ground.certainty == "unlikely" or not expected.meets(ground):
            return
        if not ground.is_expected:  # the test supplies a ground that the model cannot see
            is_named = ground.errors and expected.names == {ground.errors[0]} and not rivals
            yield _Trial(index, bool(is_named and not step.outcome.accepts_success) or None, 0)
        elif step.outcome.accepts_success:
            yield _Trial(index, False, 0, lambda: f"{forecast.action.name} passes on a success")
        elif rival and ground.path != "version":
            why = f"{rival.why}, so {forecast.action.name} gets {rival.due} in any case"
            yield _Trial(index, False, 0, lambda: why)
        else:
            others = expected.other_errors(ground, forecast.refusals)
            why = f"{forecast.action.name} passes on {listed(others[:2], 'or')} too"
            yield _Trial(index, not others, 0, lambda: why)

    def _wrong_code(self, forecast: Forecast, name: str) -> Iterator[_Trial]:
        """Try an agent that gives the right error another code or status."""
        step = forecast.step
        if not step.outcome.accepts_success:
            expected = self._expected(step)
            errors = [e for r in forecast.causes for e in r.errors if expected.takes(e)]
            errors += expected.names if len(expected.names) == 1 else []
            if not errors and name in map(ERROR_CODE_REQUIREMENTS.get, expected.names):
                yield _Trial(step.index, None, 1)
            elif name in map(ERROR_CODE_REQUIREMENTS.get, errors):
                trees = (c.tree for c in expected.criteria if c.aspect in ("code", "http", "grpc"))
                yield _Trial(step.index, any(tree.op == "equals" for tree in trees) or None, 1)

    def _broken(self, forecast: Forecast, prediction: Prediction, quick: bool) -> Iterator[_Trial]:
        """Try the agents that break one part of a prediction, wherever that part applies."""
        index, fails = forecast.step.index, not forecast.step.outcome.accepts_success
        applies_here = prediction.when == "always" or fails == (prediction.when != "success")
        if _takes_either(forecast) and prediction.when != "always":
            yield _Trial(index, None, 3)
            return
        if prediction.aspect == "error" and prediction.tree is ABSENT:
            if applies_here:
                yield _Trial(index, True, 4)
            return
        for fault in faults_of(prediction.tree):
            if quick and not fault.may_show_in(forecast):
                continue
            broken, applies = (prediction._replace(tree=t) for t in (fault.broken, fault.applies))
            every = comparisons(replace(forecast, statements=[broken, applies]))
            found = [c for c in every if c.predictions and c.predictions[0].statement is broken]
            is_noticed = any(map(excludes_fault, found))
            is_doubtful = not is_noticed and any(each.has_pattern for each in found)
            why = partial(passing_reply, forecast, prediction, found)
            if found or applies_here:
                yield _Trial(index, None if is_doubtful else is_noticed, 3, why)
            if quick and is_noticed:
                return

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
        if self._fails_ignoring(parameter):
            return False
        trials = list(self._trials(parameter.requirement))
        own = [trial.is_noticed for trial in trials if trial.parameter is parameter]
        return own == [False] and all(trial.is_noticed is not None for trial in trials)

    def _ignored(self, parameter: Parameter) -> _Trial:
        """Try an agent that ignores a parameter which the test gives."""
        last, rank = self.senders[parameter][-1], 1 if parameter.path else 2
        why = partial(ignoring, parameter, last.action.name)
        return _Trial(last.step.index, self._notices_ignored(parameter), rank, why, parameter)

    def _notices_ignored(self, parameter: Parameter) -> bool | None:
        senders = self.senders[parameter]
        rest = [f for f in self.forecasts.values() if f.step.index >= senders[0].step.index]
        # An agent that ignores a context id of the client's making cannot repeat it.
        starts = (each for each in senders if each.action.starts_task)
        given = ((each.action.text(*parameter.path), each.context.state) for each in starts)
        new = [name for name, state in given if name and name not in state.contexts]
        nodes = [node for each in rest for demand in each.demands for node in demand.tree.nodes()]
        if new and any(node.arg in new for node in nodes):
            return True
        fails = self._fails_ignoring(parameter)
        if not fails and parameter.shapes == "history" and any(map(_names_a_message, nodes)):
            return None  # the model knows how long a history is, but not which messages it holds
        is_sure = fails or (self.is_decidable and not any(map(_takes_either, rest)))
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
            s = forecast.context
            if start == "empty":
                if s.action.operation != LIST:
                    continue
                s = RuleContext(s.setting._replace(starts_empty=True), s.state, s.action, s.ids)
            if self._has_other_outcome(forecast):
                return forecast.step.at
            if conflict := self._conflict(forecast, s, with_elements):
                return conflict.place(conflict.predictions) or forecast.step.at
        return None

    def _has_other_outcome(self, forecast: Forecast) -> bool:
        """Tell whether a step may no longer get its result, or its error, from a changed agent."""
        step, before = forecast.step, self.forecasts.get(forecast.step.index, forecast)
        if step.outcome.accepts_success:
            return not step.outcome.accepts_error and _doubts(forecast) > _doubts(before)
        meets = self._expected(step).meets
        return any(map(meets, before.causes)) and not any(map(meets, forecast.causes))

    def _conflict(
        self, forecast: Forecast, s: RuleContext, with_elements: bool = False
    ) -> Comparison | None:
        """Return the first comparison in which a step contradicts what an ordinary agent does."""
        said = [*forecast.statements, *self.version.usual_statements(s)]
        for each in comparisons(replace(forecast, statements=said)):
            if with_elements and each.checks_elements:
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


def _names_a_message(node: Assertion) -> bool:
    """Tell whether an assertion on every element, or on none, compares it with a message's id."""
    inner = node.nodes() if node.op in ("items", "not") else ()
    ids = (leaf for each in inner if each.arg == "messageId" for leaf in each.nodes())
    return any(leaf.op == "equals" and leaf.arg for leaf in ids)


def _takes_either(forecast: Forecast) -> bool:
    """Tell whether a step accepts both a result and an error, and checks what it gets."""
    is_open = forecast.step.outcome.accepts_success and forecast.step.outcome.accepts_error
    return is_open and any(each.aspect != "status" for each in forecast.demands)


def _doubts(forecast: Forecast) -> int:
    """Count the reasons for which a step that needs a result may not get one."""
    refusals = [each for each in forecast.refusals if each.is_expected or each.certainty == "race"]
    return len(refusals) + sum(isinstance(each, Hang) for each in forecast.statements)
