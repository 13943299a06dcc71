"""Write results as JUnit XML."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from acts_tool.core.values import grouped
from acts_tool.core.wording import printable
from acts_tool.live.run.results import ERROR, FAIL, KNOWN, SKIP, STALE, Run

_ELEMENTS = {FAIL: "failure", STALE: "failure", ERROR: "error", SKIP: "skipped", KNOWN: "skipped"}
_KNOWN_WORDS = {KNOWN: "a known failure", STALE: "passes, though it is a known failure"}


class Case(NamedTuple):
    suite: str
    name: str
    kind: str | None = None
    """It is "failure", "error" or "skipped", or None for a pass."""
    message: str = ""
    text: str = ""
    attributes: Mapping[str, str] = {}
    seconds: float = 0


def junit_xml(cases: Iterable[Case]) -> bytes:
    """Return a JUnit XML document that groups the cases by suite."""
    everything = list(cases)
    root = Element("testsuites", _totals(everything), name="acts-tool")
    for name, members in grouped(everything, lambda case: case.suite).items():
        parent = SubElement(root, "testsuite", _totals(members), name=name)
        for case in members:
            facts = {"classname": name, **case.attributes, "name": case.name}
            element = SubElement(parent, "testcase", facts, time=f"{case.seconds:.3f}")
            if case.kind:
                SubElement(element, case.kind, message=case.message).text = case.text
    indent(root)
    text = printable(tostring(root, "unicode")).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def cases_of(run: Run) -> Iterator[Case]:
    """Yield a case for each result. A known failure is skipped, as pytest's are."""
    for result in run.results:
        test, message = result.test, result.problem.message if result.problem else ""
        if result.known and result.verdict in _KNOWN_WORDS:
            message = f"{_KNOWN_WORDS[result.verdict]}: {result.known.reason}"
        lines = [*result.details, *(line for _, lines in result.evidence for line in lines)]
        text = "\n".join(lines) if result.result in (FAIL, ERROR) else ""
        suite, name = f"{result.binding}.{test.suite.id}", f"{test.id} {test.name}"
        place = {"file": test.file.name, "line": str(test.line())}
        yield Case(suite, name, _ELEMENTS.get(result.verdict), message, text, place, result.seconds)


def _totals(cases: list[Case]) -> dict[str, str]:
    counts = Counter(case.kind for case in cases)
    return {
        "tests": str(len(cases)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }
