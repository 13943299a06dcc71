from collections.abc import Iterator

from acts_tool.check.verdict import Outcome
from acts_tool.client.exchange import Exchange
from acts_tool.values import Json


class Rules:
    def __init__(self, card: Json) -> None: ...
    def broken_by(self, exchange: Exchange) -> Iterator[Outcome]:
        yield from ()
