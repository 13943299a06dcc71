"""What is written at an offset, and what the language and A2A expect there."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from acts_tool.core.diagnostics import Span
from acts_tool.core.syntax.document import Node
from acts_tool.core.values import Json, KeyPath, lookup
from acts_tool.editor.slots import TAKING_A_LIST, Slot, path_start, slot_at
from acts_tool.editor.workspace import View
from acts_tool.language.keys import Block, Key, blocks_at, key_at
from acts_tool.language.model import File, Test
from acts_tool.language.read import read_test_at
from acts_tool.language.scenario import Scenario
from acts_tool.protocol.model import Model, built_in_model

TEST_DEPTH = 4  # suites, its index, tests, its index


@dataclass(frozen=True)
class Place:
    """A key or a scalar in a file.

    The methods take a path of their own, since completion asks about the map around the place.
    """

    view: View
    file: File
    """The view's file, or a copy in which the line of the cursor was completed."""
    path: KeyPath
    node: Node
    is_key: bool

    @property
    def span(self) -> Span:
        return Span(self.node.start, self.node.end)

    @property
    def in_test(self) -> KeyPath:
        """The place's key path, relative to its test."""
        return self.path[TEST_DEPTH:]

    @cached_property
    def test(self) -> Test | None:
        return read_test_at(self.file, self.path[:TEST_DEPTH])

    @cached_property
    def scenario(self) -> Scenario | None:
        options = self.view.project.options
        return self.test.scenario_with(options.model(self.test.version)) if self.test else None

    @property
    def model(self) -> Model:
        return (self.scenario and self.scenario.model) or built_in_model()

    def data(self, path: KeyPath) -> Json:
        """Return the value that is written at a path."""
        return lookup(self.file.document.data, path)

    def key(self, path: KeyPath) -> Key | None:
        """Return the schema's description of the key at a path."""
        return key_at(path, self.data(()), self.view.schema_part)

    def blocks(self, path: KeyPath) -> list[Block]:
        """Return the kinds of map that the schema allows at a path."""
        return blocks_at(path, self.data(()), self.view.schema_part)

    def slot(self, path: KeyPath) -> Slot | None:
        """Return the A2A type that is expected at a path, in data or in an assertion."""
        if len(path) < TEST_DEPTH + 3 or not self.scenario:
            return None
        return slot_at(self.scenario, self.data(path[:TEST_DEPTH]), path[TEST_DEPTH:])

    def takes_list(self, path: KeyPath) -> bool:
        """Whether only a list may be written at a key."""
        if not path or isinstance(path[-1], int):
            return False
        key, slot = self.key(path), self.slot(path)
        if slot and slot.operator in TAKING_A_LIST:
            return True
        if key:
            return key.is_list
        return bool(slot and not slot.is_assertion and slot.type.kinds == {"array"})

    def path_start(self) -> Slot | None:
        """Return the type that a written path or `until` starts from; None for any other scalar."""
        key = self.key(self.path[:-1] if self.path[-2:-1] == ("capture",) else self.path)
        if not (key and key.name in ("capture", "until", "path") and self.scenario):
            return None
        return path_start(self.scenario, self.data(self.path[:TEST_DEPTH]), self.in_test)


def place_at(view: View, offset: int, file: File | None = None) -> Place | None:
    """Return the key or the scalar that is at an offset, or ends there."""
    file = file or view.file
    path = file.document.path_at(offset)
    with suppress(IndexError):  # no tree
        key, value = file.document.trail(path)[-1]
        for node in filter(None, (key, value)):
            if node.children is None and node.start <= offset <= node.end:
                return Place(view, file, path, node, node is key)
    return None
