"""An MkDocs hook that generates the reference pages: rules, keys, seeded faults and variants."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from acts_tool.analysis.manual import keys_page, rules_page
from acts_tool.live.agent import FAULTS, VARIANTS, Hooks, SeededFault


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {"rules.md": rules_page(), "keys.md": keys_page(), "faults.md": "\n".join(_faults())}
    for name, content in pages.items():
        files.append(File.generated(config, name, content=content))
    return files


def _faults() -> Iterator[str]:
    yield "# Faults and variants\n\nAll that the [reference agent](agent.md) can do differently.\n"
    yield "## Variants\n\n| Variant | Section | The agent |\n|---|---|---|"
    for variant in VARIANTS.values():
        yield f"| `{variant.name}` | {variant.section} | {variant.summary} |"
    yield '\n## Faults\n\n"Only on" names the profiles and bindings that a fault is limited to.'
    yield "A fault in streams or push also needs a profile that has them.\n"
    yield "| Fault | Section | The agent | Only on | Report |\n|---|---|---|---|---|"
    for fault in FAULTS.values():
        cells = f"`{fault.name}`", fault.section, fault.summary, _limits(fault), _report_link(fault)
        yield f"| {' | '.join(cells)} |"


def _limits(fault: type[SeededFault]) -> str:
    profiles = () if fault.profiles == Hooks.profiles else fault.profiles
    bindings = () if fault.bindings == Hooks.bindings else fault.bindings
    return ", ".join((*profiles, *bindings))


def _report_link(fault: type[SeededFault]) -> str:
    if not fault.report:
        return ""
    _, _, repository, *_, number = urlsplit(fault.report).path.split("/")
    return f"[{repository} {number[:10]}]({fault.report})"
