"""One test, with all that the rules want to know about it worked out once."""

from dataclasses import dataclass

from acts_tool.expressions import references
from acts_tool.language.model import Test
from acts_tool.language.sites import sites_of
from acts_tool.protocol.model import Model
from acts_tool.settings import Forbidden
from acts_tool.values import Json, KeyPath


@dataclass(eq=False)
class Subject:
    test: Test
    model: Model | None
    """None if there is none for the test's version, which leaves the language checks."""
    knows_variables: bool
    """False if some file of the corpus could not be read."""
    behaviors: list[str]
    """The standard ones, and those of the corpus's `sut-behaviors.yaml`."""
    forbid: tuple[Forbidden, ...]

    def __post_init__(self) -> None:
        self.sites = sites_of(self.test, self.model)
        self.sent = [call for call in self.sites.calls if call.is_sent]
        self.templates: list[tuple[KeyPath, str]] = []
        """Each string with a `{{` that a runner would fill in."""
        for key in ("steps", "assertions"):
            _find_templates(self.test.data.get(key, []), (key,), self.templates)
        self.references = [(at, ref) for at, text in self.templates for ref in references(text)]


def _find_templates(parent: Json, at: KeyPath, found: list[tuple[KeyPath, str]]) -> None:
    for key, value in parent.items() if type(parent) is dict else enumerate(parent):
        if type(value) is str:
            # A step's or an entry's description is prose; one deeper in is protocol data.
            if "{{" in value and not (key == "description" and at[-2] in _DESCRIBED):
                found.append(((*at, key), value))
        elif type(value) is dict or type(value) is list:
            _find_templates(value, (*at, key), found)


_DESCRIBED = ("steps", "assertions", "events", "streams", "uplink")
