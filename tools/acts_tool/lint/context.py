"""One test, with all that the rules want to know about it worked out once."""

from collections import defaultdict
from typing import NamedTuple

from acts_tool.expressions import Reference, references, sole_reference, substitute
from acts_tool.language.calls import Call
from acts_tool.language.model import Test
from acts_tool.language.sites import Check, Payload, sites_of
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.protocol.model import Model, model_for
from acts_tool.settings import Forbidden
from acts_tool.values import Json, KeyPath, lookup

_DESCRIBED = ("steps", "assertions", "events", "streams", "uplink")


class Environment(NamedTuple):
    """What the analysis of a file depends on, beside the file and its corpus's variables."""

    models: tuple[Model, ...]
    """The imported ones."""
    forbid: tuple[Forbidden, ...]
    knows_variables: bool
    """False if some file of the corpus could not be read."""
    declared_behaviors: list[Json]
    """The entries of the corpus's `sut-behaviors.yaml`. Each has a `prefix`."""


class Context:
    def __init__(self, test: Test, environment: Environment) -> None:
        self.test, self.environment = test, environment
        self.model = model_for(test.lowest_version, environment.models)
        """None if there is none for the test's version, which leaves the language checks."""
        self.sites = sites_of(self.test, self.model)
        self.sent = [call for call in self.sites.calls if call.is_sent]
        self.checks_of: dict[Call | None, list[Check]] = defaultdict(list)
        """The checks on each step's reply, wherever in the test they are written."""
        for check in self.sites.checks:
            self.checks_of[self._checked_call(check)].append(check)
        self.payloads_of: dict[Call, list[Payload]] = defaultdict(list)
        for payload in self.sites.payloads:
            self.payloads_of[payload.call].append(payload)
        self.templates: list[tuple[KeyPath, str]] = []
        """Each string with a `{{` that a runner would fill in."""
        for key in ("steps", "assertions"):
            _find_templates(self.test.data.get(key, []), (key,), self.templates)
        self.references = [(at, ref) for at, text in self.templates for ref in references(text)]

    def filled_in(self, text: str) -> str:
        """The text with the corpus's own variables put in."""

        def value(reference: Reference) -> str:
            if reference.scope is not None or reference.name in RUNNER_VARIABLES:
                return str(reference)
            return self.test.file.variables.get(reference.name, str(reference))

        return str(substitute(text, value)) if "{{" in text else text

    def _checked_call(self, check: Check) -> Call | None:
        if check.role != "assertions":
            return check.call
        source = sole_reference(lookup(self.test.data, (*check.at, "source")))
        is_reply = source is not None and source.name == "response"
        return self.sites.by_id.get(source.scope or "") if source and is_reply else None


def _find_templates(parent: Json, at: KeyPath, found: list[tuple[KeyPath, str]]) -> None:
    for key, value in parent.items() if type(parent) is dict else enumerate(parent):
        if type(value) is str:
            # A step's or an entry's description is prose; one deeper in is protocol data.
            if "{{" in value and not (key == "description" and at[-2] in _DESCRIBED):
                found.append(((*at, key), value))
        elif type(value) is dict or type(value) is list:
            _find_templates(value, (*at, key), found)
