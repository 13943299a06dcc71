"""A run as JUnit XML: one suite for each ACTS suite on each binding."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from acts_tool.core.wording import printable
from acts_tool.live.run.report import by_suite
from acts_tool.live.run.results import ERROR, FAIL, SKIP, Result, Run

_ELEMENTS = {FAIL: "failure", ERROR: "error", SKIP: "skipped"}


def junit(run: Run) -> bytes:
    root = Element("testsuites", _totals(run.results), name="acts-tool")
    for binding, results in run.by_binding().items():
        for suite, members in by_suite(results).items():
            name = f"{binding}.{suite.id}"
            parent = SubElement(root, "testsuite", _totals(members), name=name)
            for result in members:
                test = result.test
                facts = {"classname": name, "file": test.file.name, "line": str(test.line())}
                title, time = f"{test.id} {test.name}", f"{result.seconds:.3f}"
                case = SubElement(parent, "testcase", facts, name=title, time=time)
                if verdict := _verdict(result):
                    element = SubElement(case, verdict[0], message=verdict[1])
                    if result.result in (FAIL, ERROR):
                        exchanges = [line for each in result.evidence for line in each.lines]
                        element.text = "\n".join([*result.details, *exchanges])
    indent(root)
    text = printable(tostring(root, "unicode")).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _verdict(result: Result) -> tuple[str, str] | None:
    """The element and its message. CI sees a known failure as skipped, as it does pytest's."""
    if result.known and result.is_known_failure:
        return "skipped", f"a known failure: {result.known.reason}"
    if result.known and result.is_unexpected_pass:
        return "failure", f"passes, though it is a known failure: {result.known.reason}"
    return (_ELEMENTS[result.result], result.problem.message) if result.problem else None


def _totals(results: list[Result]) -> dict[str, str]:
    counts = Counter(verdict[0] for verdict in map(_verdict, results) if verdict)
    return {
        "tests": str(len(results)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
