"""The catalogue's pages, as HTML.

A corpus's text never passes through Markdown, whose extensions can link, embed and read files.
It meets only Jinja's escaping.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from acts_tool.core.wording import LINE_BREAK, one_line, plural, printable
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import DRAFT_VERSION
from acts_tool.protocol.requirements import TAG_PREFIX, Requirement, every_requirement
from acts_tool.publish.catalogue.english import pieces, with_backticks
from acts_tool.publish.catalogue.entries import BINDING_NAMES, Entry, cite
from acts_tool.publish.catalogue.facts import Catalogue, UniqueNames, page_name
from acts_tool.publish.catalogue.results import OUTCOMES, runs_differ

_VALUE = re.compile(r'["\[{]|-?[0-9]|(true|false|null)$')
_TOKEN = re.compile(r"\w+(?:(?<=\d)\.\d\w*)*")


class Page(NamedTuple):
    name: str
    """Its path in the catalogue, without a suffix."""
    title: str
    kind: str
    """The name of its template."""
    values: Mapping[str, object]
    contents: dict[str, str]
    """The title of each anchor."""


@lru_cache(maxsize=4096)
def _sentence(text: str) -> Markup:
    def piece(words: str, is_literal: bool) -> Markup:
        tag = '<code class="value">{}</code>' if _VALUE.match(words) else "<code>{}</code>"
        return Markup(tag).format(words) if is_literal else _message(words)

    return Markup().join(piece(*each) for each in pieces(text))


@lru_cache(maxsize=4096)
def _message(text: str) -> Markup:
    """Escape text as HTML, with what stands in backticks as code. No other Markdown is obeyed."""
    parts = enumerate(re.split(r"`([^`]+)`", printable(text)))
    return Markup().join(Markup("<code>{}</code>" if i % 2 else "{}").format(t) for i, t in parts)


def _unsaid(words: str, english: str) -> list[str]:
    """Return the searchable words that a test's English lacks, so that the index has them too."""
    said = set(_TOKEN.findall(english.lower()))
    return [w for w in words.split() if w not in said and not said.issuperset(_TOKEN.findall(w))]


_JINJA = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.filters.update(sentence=_sentence, message=_message, plural=plural, unsaid=_unsaid)
_JINJA.filters.update(lines=LINE_BREAK.split, paragraphs=re.compile(r"\n\s*\n").split)
_JINJA.filters["unmarked"] = lambda text: with_backticks(text).replace("`", "")
_JINJA.tests["differing"] = runs_differ
_JINJA.globals.update(bindings=BINDING_NAMES, levels=LEVELS, outcomes=OUTCOMES)
_JINJA.globals.update(cite=cite, tag_prefix=TAG_PREFIX)
_JINJA.globals.update(model=built_in_model(), draft=built_in_model(DRAFT_VERSION))


class Site:
    """The pages of a catalogue, and the addresses that link them."""

    def __init__(self, catalogue: Catalogue, suffix: str) -> None:
        """End each page's address with `suffix`: `.html`, or `/` where each page has a folder."""
        self.catalogue, self.suffix = catalogue, suffix
        named = one_line(catalogue.metadata.get("title", ""))
        self.title = named or f"The ACTS tests of {one_line(catalogue.identity.path)}"
        self.places: dict[str, tuple[str, Entry]] = {}
        """The address and the entry of the first test with each id."""
        self.urls: dict[str, str] = {}
        """The address of each test, by anchor."""
        for suite in catalogue.suites:
            for anchor, test in suite.tests.items():
                self.urls[anchor] = f"{self.address(f'suites/{suite.page}')}#{anchor}"
                self.places.setdefault(test.id, (self.urls[anchor], test))
        names = UniqueNames()
        self.source_pages = {n: f"source/{names.take(page_name(n))}" for n in catalogue.sources}
        self.coverage_rows = {
            row.requirement.id: row
            for row in catalogue.coverage.requirements
            if not row.requirement.same_as and (row.is_counted or row.tests or row.checked_by)
        }
        """The requirements that the coverage page lists, by id."""
        self.file_urls = {file.name: file.url for file in catalogue.files}
        self.faults: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        """For each test, the seeded faults under each label of its page."""
        proof = catalogue.proof
        if proof and proof["is_of_this_corpus"]:
            for each in proof["subjects"]:
                labels = {"Catches": each["catches"], "Misses": each["misses"]}
                self.faults[each["id"]] = {**labels, "Also catches": each["incidental"]}
            for fault in () if proof["subjects"] else proof["faults"]:
                for test_id in fault["caught_by"]:
                    self.faults[test_id]["Catches"].append(fault["name"])

    def address(self, name: str) -> str:
        """Return a page's address from the catalogue's root."""
        return "./" if name == "index" and self.suffix == "/" else name + self.suffix

    def line_url(self, root: str, file: str, line: int) -> str | None:
        """Return the address of a line of a file, in this site or on GitHub."""
        if file in self.source_pages:
            return f"{root}{self.address(self.source_pages[file])}#L{line}"
        return f"{self.file_urls[file]}#L{line}" if self.file_urls.get(file) else None

    def pages(self) -> Iterator[Page]:
        """Yield every page, in the order of the navigation."""
        catalogue = self.catalogue
        yield Page("index", "All tests", "index", {"facets": _facets(catalogue)}, {})
        if catalogue.runs:
            rows = {"requirements": _requirement_rows(catalogue)}
            yield Page("results", "Results", "results", rows, {})
            name, title = "results-by-requirement", "Results by requirement"
            yield Page(name, title, "requirement_results", rows, {})
        topics = ("Requirements", "Specification", "Operations", "Errors", "Behaviours")
        yield Page("coverage", "Coverage", "coverage", {}, {t.lower(): t for t in topics})
        if proof := catalogue.proof:
            contents = {"faults": "Faults", "idle": "Tests that catch nothing"}
            contents |= {"unproven": "Tests that miss their subject"} if proof["subjects"] else {}
            contents |= {"variants": "Lawful variants"} if proof["variants"] else {}
            yield Page("proof", "Faults caught", "proof", {"proof": proof}, contents)
        for suite in catalogue.suites:
            contents = {anchor: one_line(test.id) or anchor for anchor, test in suite.tests.items()}
            title = one_line(suite.name) or suite.page
            yield Page(f"suites/{suite.page}", title, "suite", {"suite": suite}, contents)
        for file, name in self.source_pages.items():
            yield Page(name, one_line(file), "source", {"text": catalogue.sources[file]}, {})

    def render(self, template: str, page: Page | None = None) -> str:
        """Return a template's HTML, for a page or for the site as a whole."""
        values: dict[str, object] = {"site": self, "catalogue": self.catalogue}
        if page:
            root = "../" * posixpath.normpath(self.address(page.name) + "x").count("/")
            values |= {"root": root, "line_url": partial(self.line_url, root)}
            values |= {"title": page.title, "kind": page.kind, **page.values}
        return printable(_JINJA.get_template(f"{template}.html").render(values))


def _requirement_rows(catalogue: Catalogue) -> list[tuple[Requirement, list[str]]]:
    """Return each requirement that a test checks or claims, with the anchors of those tests."""
    anchors, known = defaultdict(list), every_requirement()
    for anchor, test in zip(catalogue.results, catalogue.tests, strict=True):
        for requirement in test.checks + test.claims:
            anchors[requirement.id].append(anchor)
    return [(each, anchors[name]) for name, each in known.items() if name in anchors]


def _facets(catalogue: Catalogue) -> list[tuple[str, str, dict[str, str]]]:
    """Return each filter's name in the URL, its label, and the label of each of its values."""

    def used(attribute: str) -> dict[str, str]:
        names = {name for test in catalogue.tests for name in getattr(test, attribute)}
        return {name: name for name in sorted(names)}

    return [
        ("level", "Level", {level: level.upper() for level in LEVELS}),
        ("binding", "Binding", BINDING_NAMES),
        ("version", "A2A version", {version: version for version in catalogue.versions}),
        ("operation", "Operation", used("operations")),
        ("tag", "Tag", used("tags")),
        ("behavior", "Behaviour", used("behaviors")),
        ("capability", "Capability", used("capabilities")),
    ]
