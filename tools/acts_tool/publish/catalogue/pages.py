"""The catalogue's pages, as HTML.

A corpus's text never passes through Markdown, whose extensions can link, embed and read files.
It meets only Jinja's escaping.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from acts_tool.core.wording import one_line, plural, printable
from acts_tool.language.vocabulary import LEVELS
from acts_tool.protocol.model import built_in_model
from acts_tool.protocol.operations import DRAFT_VERSION
from acts_tool.protocol.requirements import TAG_PREFIX, Requirement, every_requirement
from acts_tool.publish.catalogue.english import pieces, with_backticks
from acts_tool.publish.catalogue.entries import BINDING_NAMES, Entry, cite
from acts_tool.publish.catalogue.facts import Catalogue, UniqueNames, page_name
from acts_tool.publish.catalogue.results import OUTCOMES, runs_differ

_VALUE = re.compile(r'["\[{]|-?[0-9]|(true|false|null)$')

_TOKEN = re.compile(r"(?:\w|(?<=\d)\.(?=\d))+")


class Page(NamedTuple):
    """One rendered page of the catalogue."""

    name: str
    """Its path in the catalogue, without a suffix."""
    title: str
    kind: str
    html: str
    searchable: str
    """The HTML that the search index is made from."""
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
    return [word for word in words.split() if not said.issuperset(_TOKEN.findall(word))]


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(sentence=_sentence, message=_message, plural=plural, unsaid=_unsaid)
    environment.filters["lines"] = re.compile(r"\r\n?|\n").split
    environment.filters["paragraphs"] = re.compile(r"\n\s*\n").split
    environment.filters["unmarked"] = lambda text: with_backticks(text).replace("`", "")
    environment.globals.update(bindings=BINDING_NAMES, levels=LEVELS, model=built_in_model())
    environment.globals.update(cite=cite, tag_prefix=TAG_PREFIX)
    environment.globals["draft"] = built_in_model(DRAFT_VERSION)
    environment.globals["outcomes"], environment.tests["differing"] = OUTCOMES, runs_differ
    return environment


class Site:
    """The pages of a catalogue, and the addresses that link them."""

    def __init__(self, catalogue: Catalogue, suffix: str) -> None:
        """End each page's address with `suffix`: `.html`, or `/` where each page has a folder."""
        self.catalogue, self.suffix = catalogue, suffix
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

    @property
    def title(self) -> str:
        """The title in the corpus's metadata, or else one made from its path."""
        named = one_line(self.catalogue.metadata.get("title", ""))
        return named or f"The ACTS tests of {one_line(self.catalogue.identity.path)}"

    def address(self, name: str) -> str:
        """Return a page's address from the catalogue's root."""
        return "./" if name == "index" and self.suffix == "/" else name + self.suffix

    def line_url(self, root: str, file: str, line: int) -> str | None:
        """Return the address of a line of a file, in this site or on GitHub."""
        if file in self.source_pages:
            return f"{root}{self.address(self.source_pages[file])}#L{line}"
        return f"{self.file_urls[file]}#L{line}" if self.file_urls.get(file) else None

    def not_found(self) -> str:
        """Return the HTML of the page that a server shows for a dead link."""
        return printable(_templates().get_template("404.html").render(site=self))

    def pages(self) -> Iterator[Page]:
        """Render every page, in the order of the navigation."""
        catalogue = self.catalogue
        yield self._page("index", "All tests", "index", {}, facets=_facets(catalogue))
        if catalogue.runs:
            rows = _requirement_rows(catalogue)
            yield self._page("results", "Results", "results", {}, requirements=rows)
            name, title = "results-by-requirement", "Results by requirement"
            yield self._page(name, title, "requirement_results", {}, requirements=rows)
        topics = ("Requirements", "Specification", "Operations", "Errors", "Behaviours")
        yield self._page("coverage", "Coverage", "coverage", {t.lower(): t for t in topics})
        if proof := catalogue.proof:
            contents = {"faults": "Faults", "idle": "Tests that catch nothing"}
            contents |= {"unproven": "Tests that miss their subject"} if proof["subjects"] else {}
            contents |= {"variants": "Lawful variants"} if proof["variants"] else {}
            yield self._page("proof", "Faults caught", "proof", contents, proof=proof)
        for suite in catalogue.suites:
            contents = {anchor: one_line(test.id) or anchor for anchor, test in suite.tests.items()}
            title = one_line(suite.name) or suite.page
            yield self._page(f"suites/{suite.page}", title, "suite", contents, suite=suite)
        for file, name in self.source_pages.items():
            yield self._page(name, one_line(file), "source", {}, text=catalogue.sources[file])

    def _page(
        self, name: str, title: str, kind: str, contents: dict[str, str], **values: object
    ) -> Page:
        root = "../" * posixpath.normpath(self.address(name) + "x").count("/")
        values |= {"site": self, "catalogue": self.catalogue, "root": root, "title": title}
        values["line_url"] = partial(self.line_url, root)
        html, searchable = (
            printable(_templates().get_template(f"{template}.html").render(values, kind=kind))
            for template in (kind, "search")
        )
        return Page(name, title, kind, html, searchable, contents)


def _requirement_rows(catalogue: Catalogue) -> list[tuple[Requirement, list[str]]]:
    """Return each requirement that a test checks or claims, with the anchors of those tests."""
    anchors, known = defaultdict(list), every_requirement()
    for anchor, test in zip(catalogue.results, catalogue.tests, strict=True):
        for requirement in test.checks + test.claims:
            anchors[requirement.id].append(anchor)
    return [(each, anchors[name]) for name, each in known.items() if name in anchors]


def _facets(catalogue: Catalogue) -> list[tuple[str, str, dict[str, str]]]:
    """Return each filter's name in the URL, its label, and the label of each of its values."""

    def used(values: Callable[[Entry], Iterable[str]]) -> dict[str, str]:
        return {name: name for name in sorted({n for t in catalogue.tests for n in values(t)})}

    return [
        ("level", "Level", {level: level.upper() for level in LEVELS}),
        ("binding", "Binding", BINDING_NAMES),
        ("version", "A2A version", {version: version for version in catalogue.versions}),
        ("operation", "Operation", used(lambda test: test.operations)),
        ("tag", "Tag", used(lambda test: test.tags)),
        ("behavior", "Behaviour", used(lambda test: test.behaviors)),
        ("capability", "Capability", used(lambda test: test.capabilities)),
    ]
