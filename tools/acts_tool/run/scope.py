"""What the templates of one test refer to."""

from collections.abc import Mapping
from uuid import uuid4

from acts_tool.assertions.describe import sentence
from acts_tool.assertions.evaluate import evaluate
from acts_tool.assertions.tree import Assertion, bind
from acts_tool.client.exchange import MAX_BYTES
from acts_tool.expressions import Reference, parse_path, substitute
from acts_tool.language.model import Step
from acts_tool.run.results import ERROR, FAIL, Problem
from acts_tool.values import MISSING, Json, dotted, lookup, show
from acts_tool.wording import code

RUNNER_OPTIONS = {
    "insufficientAuthToken": "--insufficient-token",
    "otherUserTaskId": "--other-user-task",
}


class Scope:
    def __init__(
        self,
        provided: Mapping[str, str | None],
        variables: Mapping[str, str],
        environment: Mapping[str, str | None],
    ) -> None:
        self._values: dict[Reference, Json] = {
            Reference(None, name): value for name, value in provided.items() if value is not None
        }
        self._variables = variables
        self._environment = environment
        self._expanding: set[str] = set()

    def fill(self, value: Json) -> Json:
        return substitute(value, self.resolve)

    def resolve(self, reference: Reference) -> Json:
        scope, name = reference
        if scope is None and name == "$uuid":
            return str(uuid4())
        if reference in self._values:
            if isinstance(value := self._values[reference], Problem):
                raise value
            return value
        if scope == "env":
            if name not in self._environment:
                raise Problem(ERROR, f"{reference} is read only with `--allow-env {name}`")
            if self._environment[name] is None:
                raise Problem(ERROR, f"the environment variable {name} is not set")
            return self._environment[name]
        if scope is None and name in self._variables and name not in self._expanding:
            self._expanding.add(name)
            value = self._values[reference] = self.fill(self._variables[name])
            if len(str(value)) > MAX_BYTES // 10:
                raise Problem(ERROR, f"{reference} is over the size limit of 1 MB")
            return value
        hint = f"; give it with {code(RUNNER_OPTIONS[name])}" if name in RUNNER_OPTIONS else ""
        raise Problem(ERROR, f"{reference} has no value{hint}")

    def remember(self, step: Step, response: Json, captured_from: Json) -> Problem | None:
        """A capture that finds nothing fails the step, but other checks may say better why."""
        self._values[Reference(step.id, "response")] = response
        missed = None
        for name, path in step.data.get("capture", {}).items():
            value = lookup(captured_from, parse_path(path))
            if value is MISSING:
                at, actual = (*step.at, "capture", name), show(captured_from, MAX_BYTES)
                message = f"the reply has no {code(path)} to capture"
                value = Problem(FAIL, message, at, f"{path} is present", actual, path)
                missed = missed or value
            self._values[Reference(step.id, name)] = value
        return missed

    def check(self, tree: Assertion, value: Json, subject: str, root: str = "") -> None:
        """Raise unless the value passes. `root` starts the paths, if they do not start at it."""
        failure = evaluate(bind(tree, self.resolve), value, (root,) if root else ())
        if failure:
            path = dotted(failure.path)
            name = f"{code(path)} in {subject}" if path else subject
            expected = sentence(failure.assertion, path or "it")
            actual = show(failure.actual, 2 * MAX_BYTES)
            message = f"{name} is not as expected"
            raise Problem(FAIL, message, failure.assertion.at, expected, actual, path or None)
