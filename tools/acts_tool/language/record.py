"""A base for the many small, frozen objects of a lowered test."""

from typing import Any, Self, dataclass_transform


@dataclass_transform(eq_default=False, kw_only_default=True, frozen_default=True)
class Record:
    """A frozen object with keyword fields, which is faster to define and make than a dataclass.

    mypy checks the fields; a default is the class's own attribute.
    """

    def __init__(self, **fields: Any) -> None:
        object.__setattr__(self, "__dict__", fields)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} is frozen")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def replaced(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)
