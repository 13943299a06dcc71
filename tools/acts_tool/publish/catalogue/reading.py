"""Load a corpus that is about to be published, and nothing that lies outside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.language.load import Selection, load
from acts_tool.language.model import File, Test
from acts_tool.language.not_corpus import require_corpus


@dataclass(frozen=True)
class Confined:
    """A source that does not follow a symbolic link out of the folder that was named."""

    source: Source
    top: Path

    def read(self, path: Path) -> bytes:
        bound = self.top if path.is_relative_to(self.top) else path.parent
        if not self.real(path).is_relative_to(self.real(bound)):
            raise OSError(0, "it is a link to a file outside the corpus")
        return self.source.read(path)

    def is_file(self, path: Path) -> bool:
        return self.source.is_file(path)

    def is_dir(self, path: Path) -> bool:
        return self.source.is_dir(path)

    def walk(self, folder: Path) -> Iterator[Path]:
        return self.source.walk(folder)

    def real(self, path: Path) -> Path:
        return self.source.real(path)

    def display(self, path: Path) -> str:
        return self.source.display(path)


def read_corpus(source: Source, path: Path) -> Selection:
    """Raises ToolError if it holds no test."""
    selection = replace(load(Confined(source, path), [path]), source=source)
    require_corpus(selection, source.display(path))
    if not all_tests(selection):
        reasons = (
            f"; {file.path.name} is broken: {why}"
            for file in selection.files
            if (why := failure(file))
        )
        raise ToolError(f"no tests in {source.display(path)}{next(reasons, '')}")
    return selection


def all_tests(selection: Selection) -> list[Test]:
    """Also those of a file that its manifest forgot, which a reader should learn of."""
    return [test for file in selection.files for test in file.tests]


def failure(file: File) -> str | None:
    """Why nothing of a file could be read."""
    if file.data:
        return None
    document = file.document
    if document.root is None and document.diagnostics:
        diagnostic = document.diagnostics[0]
        place = f" (line {document.position(diagnostic.span.start)[0]})" if document.text else ""
        return diagnostic.message + place
    return file.diagnostics[0].message if file.diagnostics else "it is not an ACTS document"
