"""What the rules said of a file's tests, kept so that an edit costs only the test that it is in."""

from collections.abc import Callable

from acts_tool.analysis.lint.rules.ids import DUPLICATE_ID
from acts_tool.core.diagnostics import Diagnostic
from acts_tool.language.model import Test


class UnchangedTests:
    """For one environment, one set of variables and one `spec_version`."""

    def __init__(self) -> None:
        self._known: dict[str, list[Diagnostic]] = {}

    def checked(
        self, tests: list[Test], check: Callable[[Test], list[Diagnostic]]
    ) -> dict[Test, list[Diagnostic]]:
        """These name key paths, so they stay true when their test moves."""
        earlier, self._known, found = self._known, {}, {}
        for test in tests:
            key = _all_that_rules_see(test)
            found[test] = earlier[key] if key in earlier else check(test)
            if all(each.rule is not DUPLICATE_ID for each in found[test]):  # that names a line
                self._known[key] = found[test]
        return found


def _all_that_rules_see(test: Test) -> str:
    """As text, in which the order of keys counts, and `true` is not `1`."""
    suite = {key: value for key, value in test.suite.data.items() if key != "tests"}
    numbers_as_written = test.data if test.diagnostics else None
    return repr((test.written, numbers_as_written, suite, test is test.suite.tests[0]))
