"""Load what a user names, each file within the corpus that includes it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

from acts_tool.core.diagnostics import Diagnostic, Rule
from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import dict_at, grouped
from acts_tool.core.wording import code, did_you_mean, near_miss
from acts_tool.language import discover
from acts_tool.language.cache import Cache
from acts_tool.language.content import Content, read_bytes
from acts_tool.language.discover import BEHAVIOR_FILES, MANIFESTS, is_acts_file
from acts_tool.language.model import Corpus, File, Test

BAD_INCLUDE = Rule.error(
    "bad-include",
    "An included file does not exist, or lies outside the manifest's folder.",
    "A runner refuses the corpus, and a mirror of the folder would be incomplete.",
    """
      # suite.acts.yaml
      acts_version: "1.0"
      spec_version: "1.0"
    < include: [../card.acts.yaml]
    > include: [card.acts.yaml]
      # card.acts.yaml
      acts_version: "1.0"
      spec_version: "1.0"
      suites:
        - id: card
          name: Card
          tests:
            - id: CARD-DISC-501
              name: The card is served
              level: must
              steps: [{id: get, operation: get_agent_card}]
    """,
)


@dataclass(frozen=True, eq=False)
class Selection:
    """The files that a user named, with the corpora that they belong to."""

    source: Source
    files: list[File] = field(default_factory=list)
    """The files that were named or lie in a named folder, and those that they include."""
    corpora: list[Corpus] = field(default_factory=list)
    """The corpora that those files belong to, whole."""
    forgotten: dict[File, File] = field(default_factory=dict)
    """Each file that no manifest includes, with the manifest above it."""
    behaviors: list[File] = field(default_factory=list)
    """The `sut-behaviors.yaml` files."""
    folders: list[Path] = field(default_factory=list)
    """The folders that were named."""
    runs: list[list[Corpus]] = field(default_factory=list)
    """The corpora again, grouped as they are run together. Each group has one space of ids."""

    @property
    def root(self) -> Path:
        """The folder that holds all of the corpora."""
        return Path(os.path.commonpath([f.path.parent for c in self.corpora for f in c.files]))

    @property
    def tests(self) -> list[Test]:
        """What a runner would load: not the tests of a file that its manifest forgot."""
        is_all_forgotten = all(file in self.forgotten for file in self.files)
        files = [file for file in self.files if is_all_forgotten or file not in self.forgotten]
        return [test for file in files for test in file.tests]


def load(
    source: Source, paths: Sequence[Path], cache: Cache | None = None, *, recover: bool = False
) -> Selection:
    """Load the files at absolute paths. Raises ToolError if one is missing or has no ACTS file.

    A file with a syntax error has no tests, as for a runner. With `recover`, which is for whoever
    helps to fix it, it has all that can be read.
    """
    return _Loader(source, cache or Cache(), recover).select(paths)


# Cached, since an editor loads a corpus on each keystroke, and pathlib is slow.
@lru_cache(maxsize=4096)
def include_target(includer: Path, name: str) -> Path:
    return Path(os.path.normpath(includer.parent / name.replace("\0", "?")))


@lru_cache(maxsize=4096)
def _is_inside(name: str, real_target: Path, real_folder: Path) -> bool:
    return not Path(name).is_absolute() and real_target.is_relative_to(real_folder)


_MOST_GUESSES = 50
"""How many missing includes get a guess at what was meant. Each costs a search of a folder."""

_Include = tuple[Path | None, Diagnostic | None]
"""The file that an entry of `include` stands for, and what is wrong with the entry."""


class _Loader:
    def __init__(self, source: Source, cache: Cache, recover: bool) -> None:
        self.source, self.cache, self.recover = source, cache, recover
        self.lookalikes = lru_cache(None)(self.acts_files_by_stem)
        self.real = lru_cache(None)(source.real)
        self.manifests_above = lru_cache(None)(partial(discover.manifests_above, source))
        self.guesses = 0
        self.under_unread_manifest: set[File] = set()
        self.files: dict[tuple[Path, str], File] = {}
        self.corpora: dict[Path, Corpus] = {}
        self.members: dict[Corpus, dict[Path, File]] = {}
        """The files of each corpus, by their real paths."""
        self.included: dict[File, list[Path]] = {}

    def select(self, paths: Sequence[Path]) -> Selection:
        selection, named = Selection(self.source), discover.named_files(self.source, paths)
        chosen: dict[Path, File] = {}
        corpora: dict[Corpus, None] = {}
        for path in sorted(named, key=self.includers_first):
            if path.name in BEHAVIOR_FILES:
                selection.behaviors.append(self.file(path, "behaviors"))
            elif self.real(path) not in chosen:
                corpus, manifest = self.home(path)
                corpora[corpus] = None
                manifest = manifest or self.chosen_manifest_above(corpus, chosen)
                pending = [self.real(path)]
                for real in pending:  # grows as includes are found
                    if real not in chosen:
                        chosen[real] = self.members[corpus][real]
                        pending += self.included[chosen[real]]
                        if manifest:
                            selection.forgotten[chosen[real]] = manifest
        selection.corpora.extend(corpora)
        members = (each for corpus in corpora for each in self.members[corpus].items())
        selection.files.extend(file for real, file in members if chosen.get(real) is file)
        # A manifest that is named alone may have forgotten files too.
        for manifest in [file for file in selection.files if file.path.name in MANIFESTS]:
            for path in filter(is_acts_file, sorted(self.source.walk(manifest.path.parent))):
                is_unread = self.real(path) not in chosen and self.source.is_file(path)
                if is_unread and self.home(path)[1] is manifest:
                    selection.forgotten[self.corpus(path).files[0]] = manifest
        selection.folders.extend(filter(self.source.is_dir, paths))
        folders, alone = set(selection.folders), {*selection.forgotten, *self.under_unread_manifest}
        runs = grouped(corpora, lambda c: c if c.files[0] in alone else self.run_folder(c, folders))
        selection.runs.extend(runs.values())
        return selection

    def run_folder(self, corpus: Corpus, named: set[Path]) -> Path:
        """Return the folder that a corpus is run with: its mirror, a named one, or else its own."""
        path = corpus.files[0].path
        for folder in path.parents if not named.isdisjoint(path.parents) else ():
            marks = (folder / name for name in discover.MIRROR_MARKS)
            if folder in named or any(map(self.source.is_file, marks)):
                return folder
        return path.parent

    def chosen_manifest_above(self, corpus: Corpus, chosen: dict[Path, File]) -> File | None:
        """Return the selected manifest that leaves out the corpus of a manifest below it."""
        root = corpus.files[0].path
        for path in self.manifests_above(root.parent) if root.name in MANIFESTS else ():
            manifest = chosen.get(self.real(path))
            if manifest and manifest.is_read and path.parent != root.parent:
                return manifest
        return None

    def includers_first(self, path: Path) -> tuple[bool, int, bool]:
        """Return a sort key that puts manifests before the files that they may include."""
        part = "behaviors" if path.name in BEHAVIOR_FILES else "document"
        includes = path.name in MANIFESTS or bool(self.file(path, part).content.outline.includes)
        return not includes, len(path.parts) if includes else 0, path.name not in MANIFESTS

    def home(self, path: Path) -> tuple[Corpus, File | None]:
        """Return the file's corpus, and the manifest above it if that leaves the file out."""
        above = self.manifests_above(path.parent)
        if not above or path in above:
            return self.corpus(path), None
        for corpus in map(self.corpus, above):
            if self.real(path) in self.members[corpus]:
                return corpus, None
        nearest = self.corpus(above[0])
        # It gets the variables that it was written for, so that one slip stays one finding.
        corpus = self.corpus(path, nearest.files[0].variables)
        knows_includes = all(file.is_read for file in nearest.files if file.path.name in MANIFESTS)
        if not knows_includes:
            self.under_unread_manifest.add(corpus.files[0])
        return corpus, nearest.files[0] if knows_includes and is_acts_file(path) else None

    def file(self, path: Path, part: str = "document") -> File:
        """Return the file by itself, outside any corpus."""
        if (path, part) not in self.files:
            name, given = self.source.display(path), read_bytes(self.source, path)
            content = Content(given, part, recovers=self.recover, store=self.cache.store)
            read = partial(File, path, name, content)
            self.files[path, part] = self.cache.get(path, part, (name, given, self.recover), read)
        return self.files[path, part]

    def corpus(self, root: Path, inherited: Mapping[str, str] | None = None) -> Corpus:
        """Return the corpus that starts at a file, following its includes."""
        if root not in self.corpora:
            reached: dict[Path, tuple[File, list[_Include]]] = {}
            variables = dict(inherited or {})
            pending, folder = [root], root.parent
            while pending:
                path = pending.pop()
                if (real := self.real(path)) not in reached:
                    file = self.file(path)
                    includes = list(self.includes(file, folder))
                    reached[real] = file, includes
                    variables.update(file.content.outline.variables)
                    pending += [target for target, _ in reversed(includes) if target]
            members = {real: self.member(root, variables, *each) for real, each in reached.items()}
            self.corpora[root] = Corpus(list(members.values()))
            self.members[self.corpora[root]] = members
        return self.corpora[root]

    def member(
        self, root: Path, variables: dict[str, str], file: File, includes: list[_Include]
    ) -> File:
        """Return the file with what its corpus adds: the variables, and its bad includes."""
        bad_includes = tuple(bad for _, bad in includes if bad)
        within = partial(replace, file, variables=variables, bad_includes=bad_includes)
        member = self.cache.get(file.path, root, (file, [*variables.items()], includes), within)
        self.included[member] = [self.real(target) for target, _ in includes if target]
        return member

    def includes(self, file: File, folder: Path) -> Iterator[_Include]:
        """Yield the target and the fault, if any, of each of a file's includes."""
        for index, name in enumerate(file.content.outline.includes):
            at = ("include", index)
            target = include_target(file.path, name)
            if not _is_inside(name, self.real(target), self.real(folder)):
                message = f"{code(name)} is not a relative path inside the manifest's folder"
                yield None, BAD_INCLUDE.at(at, message, "runners refuse to load it")
            elif self.source.is_file(target):
                yield target, None
            else:
                meant = self.lookalike(target)
                message = f"the included file {code(name)} does not exist"
                yield meant, BAD_INCLUDE.at(at, message, did_you_mean(meant.name) if meant else "")

    def lookalike(self, missing: Path) -> Path | None:
        """Return the file beside a missing one that a misspelt include was surely meant for."""
        self.guesses += 1
        if self.guesses > _MOST_GUESSES:
            return None
        stem, beside = missing.name.partition(".")[0], self.lookalikes(missing.parent)
        meant = near_miss(stem, list(beside))
        return beside[meant] if meant and (meant == stem or len(stem) > 5) else None

    def acts_files_by_stem(self, folder: Path) -> dict[str, Path]:
        paths = (p for p in self.source.walk(folder) if p.parent == folder and is_acts_file(p))
        plain = (path for path in paths if self.real(path) == path and self.source.is_file(path))
        return {path.name.partition(".")[0]: path for path in sorted(plain)}


def require_corpus(selection: Selection, name: str) -> None:
    """Raise a ToolError unless some file is an ACTS document, however broken."""
    reasons = [_why_no_corpus(file) for file in selection.files] or ["a list of behaviours"]
    if all(reasons):
        raise ToolError(f"{name} is no corpus of tests: it holds {reasons[0]}")


def _why_no_corpus(file: File) -> str | None:
    if is_acts_file(file.path) and file.content.outline.is_complete:
        return None
    data = dict_at(file.document.data)
    if "summary" in data and not {"sdk", "transport", "generated_at"}.isdisjoint(data):
        return "an ACTS report, which is the result of a run"
    has_tests = file.document.root is None or "suites" in data or "include" in data
    if is_acts_file(file.path) or (has_tests and "acts_version" in file.document.text):
        return None
    return "no ACTS document, which has `acts_version`, and `suites` or `include`"
