"""Finding tests by their words. `assets/filters.js` does the same in the browser."""

import re

from acts_tool.core.values import descendants, show
from acts_tool.language.filters import errors_of, operations_of
from acts_tool.language.model import Test
from acts_tool.protocol.requirements import tagged
from acts_tool.publish.catalogue.citations import citation

# Pasted text comes with quotes, brackets and other punctuation around its words.
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_SECTION_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)+")


def searchable_text(test: Test) -> str:
    """Each word of a test once, in lower case, with what the wire calls its calls and errors."""
    texts = [test.suite.id, *test.tags]
    for path, value in descendants([test.written, test.data]):
        texts += [key for key in path[-1:] if isinstance(key, str)]
        if not isinstance(value, dict | list):
            texts.append(value if isinstance(value, str) else show(value))
    texts += operations_of(test)
    texts += [f"method {rpc}" for step in test.scenario.requests if (rpc := step.call.facts.rpc)]
    for error in errors_of(test):
        texts.append(f"error {error.name} code {error.code}")
        if not error.is_jsonrpc_only:
            texts.append(f"reason {error.reason} status {error.grpc} {error.http}")
    if section := citation(test):
        texts.append(f"section {section.number}")
    texts += [f"section {each.original.section}" for each in tagged(test.tags)]
    words = (word for text in dict.fromkeys(texts) for word in text.lower().split())
    return " ".join(dict.fromkeys(words))


def holds(text: str, query: str) -> bool:
    """Whether a `searchable_text` has every word of a query. 3.1.1 is not a part of 3.1.10."""
    return all(
        re.search(rf"(?<![0-9.]){re.escape(word)}(?![0-9])", text)
        if _SECTION_NUMBER.fullmatch(word)
        else word in text
        for word in _WORD.findall(query.lower()) or query.split()
    )
