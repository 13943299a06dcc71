"""The rules across the files of a corpus."""

import json
import re
from collections.abc import Collection, Hashable, Iterator
from typing import TypeAlias

from acts_tool.diagnostics import Diagnostic, Rule
from acts_tool.language.model import Corpus, File, Test
from acts_tool.language.vocabulary import RUNNER_VARIABLES
from acts_tool.values import KeyPath
from acts_tool.wording import code

_CARD_FILE = """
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
              steps: [{id: get, operation: get_agent_card}]"""
_MANIFEST = """
      # suite.acts.yaml
      acts_version: "1.0"
      spec_version: "1.0"
"""

DUPLICATE_ID = Rule(
    "duplicate-id",
    "error",
    "Two tests or suites of a corpus, or two steps of a test, share an id.",
    "Reports and references go by id, so one of the two is lost.",
    """
      steps:
        - {id: get, operation: get_agent_card}
    <   - {id: get, operation: list_tasks}
    >   - {id: list, operation: list_tasks}
    """,
)
FORGOTTEN_FILE = Rule(
    "forgotten-file",
    "warning",
    "An ACTS file lies under a manifest that does not include it.",
    "A runner starts from the manifest, so the file's tests never run.",
    f"""{_MANIFEST}\
    < include: [suite.acts.yaml]
    > include: [card.acts.yaml]{_CARD_FILE}
    """,
)
UNUSED_VARIABLE = Rule(
    "unused-variable",
    "warning",
    "No test of the corpus uses a variable.",
    "It is left over, or a test that should use it has the value written out.",
    f"""{_MANIFEST}\
    < variables: {{greeting: hello}}
      include: [card.acts.yaml]{_CARD_FILE}
    """,
)
DUPLICATE_TEST = Rule(
    "duplicate-test",
    "warning",
    "A test has the same steps and conditions as another.",
    "It adds to the count and catches nothing new. Often its real subject is only in its name.",
    f"""{_CARD_FILE}
            - id: CARD-CACHE-501
              name: The card can be cached
              level: should
    <         steps: [{{id: fetch, operation: get_agent_card}}]
    >         steps:
    >           - id: fetch
    >             operation: get_agent_card
    >             expect: {{headers: {{ETag: {{exists: true}}}}}}
    """,
)
NO_MODEL = Rule(
    "no-model",
    "note",
    "There is no model of the lowest A2A version that a test runs at.",
    "Such a test gets the language checks only: a model of another version would give false "
    "errors. Import one with `acts-tool protocol import`, and pass it with `--protocol`.",
    """
    < min_spec_version: "1.1"
      steps:
        - {id: card, operation: get_agent_card}
    """,
)

Located: TypeAlias = tuple[File, Test | None, Diagnostic]


def forgotten(file: File, manifest: File) -> Diagnostic:
    name = file.path.relative_to(manifest.path.parent).as_posix()
    message = f"{manifest.path.name} does not include {code(name)}, so its tests never run"
    return FORGOTTEN_FILE.at((), message, f"add it to `include` in {manifest.name}")


def check(corpus: Corpus, selected: Collection[File]) -> Iterator[Located]:
    """Faults in the selected files. Of two twins the later is at fault, unless only the earlier
    is selected."""
    files = sorted(corpus.files, key=lambda file: file in selected)
    first: dict[Hashable, tuple[File, KeyPath, str]] = {}

    def twin(key: Hashable, file: File, at: KeyPath, name: str) -> tuple[str, str] | None:
        other, other_at, other_name = first.setdefault(key, (file, at, name))
        if (other, other_at) == (file, at) or file not in selected:
            return None
        line, _ = other.document.position(other.document.span(other_at).start)
        return other_name, f"{other.name}:{line}"

    for file in files:
        for suite in file.suites:
            at = (*suite.at, "id")
            if suite.id and (found := twin(("suite", suite.id), file, at, suite.id)):
                message = f"the suite id {code(suite.id)} is already taken"
                yield file, None, DUPLICATE_ID.at(at, message, f"the other is at {found[1]}")
        for test in file.tests:
            if test.id and (found := twin(("test", test.id), file, test.at, test.id)):
                message = f"the test id {code(test.id)} is already taken"
                yield file, test, DUPLICATE_ID.at(("id",), message, f"the other is at {found[1]}")
            elif not test.damaged and (found := twin(_substance(test), file, test.at, test.id)):
                message = f"this test has the same steps and conditions as {found[0]}"
                yield file, test, DUPLICATE_TEST.at(("id",), message, f"that is at {found[1]}")
    yield from _unused_variables(corpus, selected)


def _substance(test: Test) -> str:
    """What a test does, without its ids and prose."""
    numbers = {step.id: str(step.index) for step in test.steps}
    parts = [*(step.data for step in test.steps), *test.data.get("assertions", ())]
    actions = [{k: v for k, v in part.items() if k not in ("id", "description")} for part in parts]
    conditions = {k: v for k, v in test.preconditions.items() if k != "description"}
    versions = [test.data.get(f"{end}_spec_version") for end in ("min", "max")]
    text = json.dumps(
        [actions, conditions, test.transports, versions], sort_keys=True, check_circular=False
    )
    return re.sub(r"\{\{\s*([\w-]+)\.", lambda name: "{{" + numbers.get(name[1], name[1]), text)


def _unused_variables(corpus: Corpus, selected: Collection[File]) -> Iterator[Located]:
    declaring = [file for file in corpus.files if file in selected and "variables" in file.data]
    if not declaring or not corpus.is_complete:
        return
    texts = (file.document.text for file in corpus.files)
    used = {name for text in texts for name in re.findall(r"\{\{\s*([\w@$-]+)\s*\}\}", text)}
    # A runner's own variable may be declared as the default for runners that lack it.
    used.update(RUNNER_VARIABLES)
    for file in declaring:
        for name in (n for n in file.data["variables"] if n not in used):
            message = f"the variable {code(name)} is never used"
            yield file, None, UNUSED_VARIABLE.at(("variables", name), message, on_key=True)
