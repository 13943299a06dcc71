"""The options of a lint run."""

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
    duplicates_in_order: bool = False
    """The later of two duplicates is reported. Unless this is set, a selected file is later."""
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
        """Return whether `select` and `ignore` let a rule through."""
        return rule not in self.ignore and (not self.select or rule in self.select)

    def model(self, version: str) -> Model | None:
        """Return the model of a version of A2A, imported or built in."""
        return model_for(version, self.models)


def unknown_rule(name: str) -> str:
    hint = did_you_mean(likeliest(name, RULES), "`acts-tool explain` lists them")
    return f"there is no rule {code(name)}; {hint}"
