"""Where in A2A a test, a requirement or a seeded fault comes from."""

from dataclasses import dataclass

from acts_tool.language.model import Test
from acts_tool.protocol.model import Model, built_in_model


@dataclass(frozen=True)
class Citation:
    number: str
    title: str
    url: str
    edition: str
    """`v1.0.1`, or `1.1 (draft)`."""


def cite(spec_ref: str, model: Model | None = None) -> Citation | None:
    model = model or built_in_model()
    section = model.sections.find(spec_ref)
    if section is None:
        return None
    return Citation(section.number, section.title, model.section_url(section), edition(model))


def citation(test: Test) -> Citation | None:
    """In the version that the test is read at."""
    return cite(test.spec_ref or "", test.scenario.model)


def edition(model: Model | None = None) -> str:
    model = model or built_in_model()
    return f"{model.version} (draft)" if model.draft else model.ref
