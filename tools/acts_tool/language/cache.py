"""What a caller keeps from one analysis to the next."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """The latest result of each stage of each file, with the inputs that it was computed from.

    An editor passes one to every `load` and `lint`. A result is reused only for equal inputs, so
    nothing needs invalidating.
    """

    def __init__(self) -> None:
        self._files: dict[Path, dict[Hashable, tuple[object, Any]]] = {}

    def get(self, path: Path, stage: Hashable, inputs: object, compute: Callable[[], T]) -> T:
        stages = self._files.setdefault(path, {})
        if stage not in stages or stages[stage][0] != inputs:
            stages[stage] = inputs, compute()
        result: T = stages[stage][1]
        return result

    def forget(self, path: Path) -> None:
        """Free what is kept of a file that is gone."""
        self._files.pop(path, None)
