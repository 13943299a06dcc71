"""Run tests on the sound agent, then on each faulty agent or variant, and report the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from acts_tool.core.values import Json
from acts_tool.language.filters import operations_of
from acts_tool.language.known import known_departures
from acts_tool.language.model import Test
from acts_tool.language.steps import Client, Raw
from acts_tool.live.agent import FAULTS, Hooks, SeededFault, Variant
from acts_tool.live.prove.trials import SoundRun, Trial, run_jobs, run_on_sound_agent
from acts_tool.live.run.pacing import Watcher
from acts_tool.live.run.plan import Plan
from acts_tool.live.run.reference import DEFAULT_PROFILE, profile_for
from acts_tool.live.run.results import PASS, SKIP
from acts_tool.live.run.target import RunOptions
from acts_tool.protocol.model import is_within
from acts_tool.protocol.requirements import in_section, requirements, tagged


class TestSubject(NamedTuple):
    """What a test is about: the ids of some requirements, or else the number of a section."""

    requirements: tuple[str, ...] = ()
    section: str | None = None

    def has(self, fault: type[SeededFault]) -> bool:
        """Tell whether a fault breaks one of these requirements, or one of this section."""
        broken = {requirements()[name].original.id for name in fault.requirements}
        if self.section is None:
            return not broken.isdisjoint(self.requirements)
        within = (each.original.id for each in in_section(self.section))
        return is_within(fault.section, self.section) or not broken.isdisjoint(within)


def subject_of(test: Test, fallback_section: str | None = None) -> TestSubject | None:
    """Return a test's subject: from its `req:` tags, or else from the section that it cites."""
    if named := tagged(test.tags):
        return TestSubject(tuple(dict.fromkeys(each.original.id for each in named)))
    cited = test.cited_section
    number = (cited and cited.number) or fallback_section
    return TestSubject(section=number) if number else None


# JSON shows more than protobuf, which cannot tell a missing field from an empty one.
_CLEAREST_FIRST = ("jsonrpc", "rest", "grpc")


@dataclass(eq=False)
class Proof:
    """The results of one test: on the sound agent, and on the faults and variants, by name."""

    test: Test
    subject: TestSubject | None
    subject_faults: list[str]
    """The faults of its subject, among those that were asked for."""
    sound_runs: list[SoundRun] = field(default_factory=list)
    caught: list[str] = field(default_factory=list)
    failed_variants: dict[str, str] = field(default_factory=dict)
    """How the test failed, by the name of the variant."""

    @property
    def passes(self) -> list[SoundRun]:
        """The runs on the sound agent that passed."""
        return [run for run in self.sound_runs if run.result == PASS]

    @property
    def why_not_counted(self) -> str | None:
        """The reason why the test passes on no binding of the sound agent, or None if it does."""
        if self.passes:
            return None
        clearest = min(self.sound_runs, key=lambda run: run.result == SKIP, default=None)
        return f"{clearest.result}: {clearest.message}" if clearest else "skip: it has no binding"

    @property
    def is_unproven(self) -> bool:
        """Whether its subject has faults, and the test catches none of them."""
        faults = set(self.subject_faults)
        return bool(self.passes and faults) and faults.isdisjoint(self.caught)

    @property
    def is_unfair(self) -> bool:
        """Whether it is a MUST test that fails on a lawful variant."""
        return self.test.level == "must" and bool(self.failed_variants)


def prove(
    plans: Sequence[Plan],
    agents: Sequence[type[Hooks]],
    options: RunOptions,
    watcher: Watcher,
    *,
    fallback_section: str | None = None,
    subjects_only: bool = False,
) -> list[Proof]:
    """Try each test of the plans on the given faults and variants, and return its results."""
    faults = [agent for agent in agents if issubclass(agent, SeededFault)]
    proofs, jobs, owners = [], [], []
    for plan in plans:
        departures = known_departures(plan.selection)
        for test in plan.tests:
            subject = subject_of(test, fallback_section)
            proof = Proof(test, subject, [f.name for f in faults if subject and subject.has(f)])
            proofs.append(proof)
            detached = _detached(test)
            candidates = [FAULTS[n] for n in proof.subject_faults] if subjects_only else agents
            for binding in filter(test.declared_transports.__contains__, _CLEAREST_FIRST):
                if (refusal := plan.refusal(test, binding)) and refusal.problem:
                    proof.sound_runs = [SoundRun(binding, refusal.result, refusal.problem.message)]
                    break
                jobs.append(partial(run_on_sound_agent, detached, binding, options, candidates))
                owners.append((proof, departures.get((test.id, binding))))

    runs = run_jobs(jobs, watcher, "runs on the sound agent")
    for (proof, known), run in zip(owners, runs, strict=True):
        proof.sound_runs.append(run._replace(message=known.reason) if known else run)

    trials = [(proof, trial) for proof in proofs for trial in _trials(proof, agents, options)]
    # Slow ones first, so that their waiting overlaps with the others' work.
    trials.sort(key=lambda entry: -entry[1].sound_runs[0].seconds)
    failures = run_jobs([trial.run for _, trial in trials], watcher, "trials")
    order = {agent: index for index, agent in enumerate(agents)}
    outcomes = sorted(zip(trials, failures, strict=True), key=lambda each: order[each[0][1].agent])
    for (proof, trial), failure in outcomes:
        if failure and issubclass(trial.agent, Variant):
            proof.failed_variants[trial.agent.name] = failure
        elif failure:
            proof.caught.append(trial.agent.name)
    return proofs


def _detached(test: Test) -> Test:
    """Return a copy of a test without the rest of its corpus, to send to another process."""
    return replace(test, file=replace(test.file), suite=replace(test.suite, tests=[]))


def _trials(proof: Proof, agents: Sequence[type[Hooks]], options: RunOptions) -> Iterator[Trial]:
    if not proof.passes:
        return
    test, profile = _detached(proof.test), profile_for(proof.test)
    steps = proof.test.scenario.steps
    called = {*operations_of(proof.test)}
    called |= {step.invocation.operation for step in steps if isinstance(step, Client)}
    calls_anything = any(isinstance(step, Raw) for step in steps)
    for agent in agents:
        if called.isdisjoint(agent.operations) and not calls_anything:
            continue
        is_variant = issubclass(agent, Variant)
        if is_variant and profile == DEFAULT_PROFILE and profile not in agent.profiles:
            # No probe has watched the variant's own profile.
            if runs := [run for run in proof.passes if run.binding in agent.bindings]:
                yield Trial(test, options, agent, runs[:1], agent.profiles[0])
        elif runs := [run for run in proof.passes if agent in run.affecting]:
            is_incidental = proof.subject and agent.name not in proof.subject_faults
            yield Trial(test, options, agent, runs[:1] if is_variant or is_incidental else runs)


def proof_report(proofs: list[Proof], agents: Sequence[type[Hooks]], corpus_digest: str) -> Json:
    """Return the results by fault, by test and by variant, as JSON."""
    faults = [_fault(agent, proofs) for agent in agents if issubclass(agent, SeededFault)]
    counted = [proof for proof in proofs if proof.passes]
    others = [proof for proof in proofs if not proof.passes]
    return {
        "format": 1,
        "corpus_digest": corpus_digest,
        "tests": len(proofs),
        "faults": faults,
        "uncaught": [fault["name"] for fault in faults if not fault["caught_by"]],
        "idle_tests": [proof.test.id for proof in counted if faults and not proof.caught],
        "not_counted": [{"id": proof.test.id, "reason": proof.why_not_counted} for proof in others],
        "subjects": [_subject(proof) for proof in counted],
        "unproven": [proof.test.id for proof in proofs if proof.is_unproven],
        "variants": [_variant(agent, proofs) for agent in agents if issubclass(agent, Variant)],
        "unfair": [proof.test.id for proof in proofs if proof.is_unfair],
    }


def _fault(fault: type[SeededFault], proofs: list[Proof]) -> Json:
    catchers = [proof for proof in proofs if fault.name in proof.caught]
    return {
        "name": fault.name,
        "summary": fault.summary,
        "section": fault.section,
        "requirements": list(fault.requirements),
        "report": fault.report,
        "caught_by": [proof.test.id for proof in catchers],
        "caught_on_subject_by": [p.test.id for p in catchers if fault.name in p.subject_faults],
    }


def _subject(proof: Proof) -> Json:
    requirements, section = proof.subject or ((), None)
    return {
        "id": proof.test.id,
        "requirements": list(requirements),
        "section": section,
        "catches": [name for name in proof.caught if name in proof.subject_faults],
        "misses": [name for name in proof.subject_faults if name not in proof.caught],
        "incidental": [name for name in proof.caught if name not in proof.subject_faults],
    }


def _variant(variant: type[Variant], proofs: list[Proof]) -> Json:
    failing = [proof for proof in proofs if variant.name in proof.failed_variants]
    return {
        "name": variant.name,
        "summary": variant.summary,
        "section": variant.section,
        "fails": [proof.test.id for proof in failing if proof.is_unfair],
        "fails_optional": [proof.test.id for proof in failing if not proof.is_unfair],
        "reasons": {proof.test.id: proof.failed_variants[variant.name] for proof in failing},
    }
