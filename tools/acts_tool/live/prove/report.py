"""Build the JSON that `acts-tool prove` prints."""

from collections.abc import Sequence

from acts_tool.core.values import Json
from acts_tool.live.agent import Hooks, SeededFault, Variant
from acts_tool.live.prove.proof import Proof

FORMAT = 1


def proof_report(proofs: list[Proof], agents: Sequence[type[Hooks]], corpus_digest: str) -> Json:
    """Return the results by fault, by test and by variant, as JSON."""
    faults = [_fault(agent, proofs) for agent in agents if issubclass(agent, SeededFault)]
    counted = [proof for proof in proofs if proof.passes]
    return {
        "format": FORMAT,
        "corpus_digest": corpus_digest,
        "tests": len(proofs),
        "faults": faults,
        "uncaught": [fault["name"] for fault in faults if not fault["caught_by"]],
        "idle_tests": [proof.test.id for proof in counted if faults and not proof.caught],
        "not_counted": [
            {"id": proof.test.id, "reason": proof.why_not_counted}
            for proof in proofs
            if not proof.passes
        ],
        "subjects": [_subject(proof) for proof in counted],
        "unproven": [proof.test.id for proof in proofs if proof.is_unproven],
        "variants": [_variant(agent, proofs) for agent in agents if issubclass(agent, Variant)],
        "unfair": [proof.test.id for proof in proofs if proof.is_unfair],
    }


def has_failed(proof: Json, *, by_test: bool, strict: bool) -> bool:
    """Tell whether `prove` exits with 1: for an uncaught fault or, `by_test`, an unproven test."""
    keys = ["unproven", "idle_tests", "not_counted"] if by_test else ["uncaught"]
    return any(proof[key] for key in [*keys, *(["unproven", "unfair"] if strict else [])])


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
        "catches": proof.catches,
        "misses": proof.misses,
        "incidental": proof.incidental,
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
