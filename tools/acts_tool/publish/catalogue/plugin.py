"""The catalogue's pages within any MkDocs site.

As one of a site's `hooks`, this module adds the catalogue that `extra.catalogue` describes.
"""

import json
from html import escape
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents

from acts_tool.analysis.lint import Options
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.publish.catalogue.facts import Catalogue
from acts_tool.publish.catalogue.lookup import Corpus
from acts_tool.publish.catalogue.pages import Site
from acts_tool.publish.catalogue.results import read_proof

# Every page repeats the navigation, so a longer list would grow the site with its square.
_MOST_SUITES_LISTED = 60


class CataloguePlugin(BasePlugin):  # type: ignore[type-arg, no-untyped-call]
    def __init__(self, catalogue: Catalogue, config: MkDocsConfig, folder: str = "") -> None:
        """Put the pages in `folder`, which is empty or ends with a slash."""
        self.site = Site(catalogue, "/" if config.use_directory_urls else ".html")
        self.folder = folder
        self.pages = {f"{folder}{page.name}.md": page for page in self.site.pages()}

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        unlisted = InclusionLevel.NOT_IN_NAV
        for uri in self.pages:
            files.append(File.generated(config, uri, content="", inclusion=unlisted))
        data = json.dumps(self.site.catalogue.as_json(self.site.urls.values()))
        files.append(File.generated(config, f"{self.folder}catalogue.json", content=data))
        for asset in sorted(Path(__file__).with_name("assets").iterdir()):
            uri = f"assets/acts/{asset.name}"
            files.append(File.generated(config, uri, abs_src_path=str(asset)))
            if asset.suffix == ".css":
                config.extra_css.append(uri)
            elif asset.suffix == ".js":
                config.extra_javascript.append(uri)
        nav: list[Any] = self._nav("index", "results", "requirement_results", "coverage", "proof")
        if len(suites := self._nav("suite")) <= _MOST_SUITES_LISTED:
            nav.append({"Suites": suites})
        config.nav = [*config.nav, {"Test catalogue": nav}] if config.nav else nav
        return files

    def _nav(self, *kinds: str) -> list[dict[str, str]]:
        # The theme takes titles for HTML.
        return [{escape(p.title): uri} for uri, p in self.pages.items() if p.kind in kinds]

    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> str:
        if own := self.pages.get(page.file.src_uri):
            page.title = page.meta["title"] = escape(own.title)
            page.meta["hide"] = [] if own.contents else ["toc"]
            if own.kind.endswith("results"):  # the table needs the whole width
                page.meta["hide"].append("navigation")
            page.meta["search"] = {"exclude": own.kind == "source"}
        return self.site.render("search", own) if own else html

    @event_priority(-100)  # after the search plugin has indexed the page
    def on_page_context(self, context: Any, /, *, page: Page, **_: Any) -> Any:
        if own := self.pages.get(page.file.src_uri):
            page.content = self.site.render(own.kind, own)
            links = [AnchorLink(escape(title), name, 2) for name, title in own.contents.items()]
            page.toc = TableOfContents(links)
        return context

    def on_post_template(self, html: str, /, *, template_name: str, **_: Any) -> str:
        # Without a `site_url`, the theme's page takes the site to be at the server's root.
        return self.site.render("404") if template_name == "404.html" and not self.folder else html


def on_config(config: MkDocsConfig) -> None:
    """Add the catalogue that `extra.catalogue` describes. MkDocs calls this as a hook."""
    wanted, here = config.extra["catalogue"], Path(config.config_file_path).parent
    top = absolute(here / wanted["corpus"])
    try:
        proof = read_proof(here / wanted["proof"]) if wanted.get("proof") else None
        options = Options.from_settings(find_settings(top))
        catalogue = Catalogue(Corpus(Disk(), top, options, cache=None, hides_location=True), proof)
    except ToolError as error:
        raise PluginError(str(error)) from error
    config.plugins["catalogue"] = CataloguePlugin(catalogue, config, f"{wanted['folder']}/")
