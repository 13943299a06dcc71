"""What a lint run is told."""

from dataclasses import dataclass

from acts_tool.analysis.lint.rules import RULES
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import Forbidden, Settings
from acts_tool.core.wording import code, did_you_mean, likeliest
from acts_tool.protocol.model import Model, load_model, model_for


@dataclass(frozen=True)
class Options:
    select: tuple[str, ...] = ()
    """The only rules to report; all if empty."""
    ignore: tuple[str, ...] = ()
    models: tuple[Model, ...] = ()
    """Imported models, which beat the built-in one."""
    forbid: tuple[Forbidden, ...] = ()
    twins_in_order: bool = False
    """Of two twins the later is at fault. Unless this is set, a selected file counts as later."""
    frees_scenarios: bool = False
    """For a caller that wants only the diagnostics: a scenario is half of a test's memory."""
    obeys_ignores: bool = True
    """Whether a comment can hide a finding."""

    def __post_init__(self) -> None:
        for name in (*self.select, *self.ignore):
            if name not in RULES:
                raise ToolError(unknown_rule(name))

    @classmethod
    def from_settings(cls, settings: Settings) -> "Options":
        models = tuple(map(load_model, settings.protocol))
        return cls(settings.select, settings.ignore, models, settings.forbid)

    def reports(self, rule: str) -> bool:
        return rule not in self.ignore and (not self.select or rule in self.select)

    def model(self, version: str) -> Model | None:
        return model_for(version, self.models)


def unknown_rule(name: str) -> str:
    hint = did_you_mean(likeliest(name, RULES), "`acts-tool explain` lists them")
    return f"there is no rule {code(name)}; {hint}"
