"""What the readers of traffic files share."""

from datetime import datetime
from typing import NamedTuple

from rngen.diagnostics.finding import InputError, error
from rngen.diagnostics.positions import Source


class Recording(NamedTuple):
    start: datetime | None
    samples: list[tuple[int, float]]
    """Seconds from the start and the amount in whole units, in order."""


class Cell(NamedTuple):
    line: int
    text: str


def bad_traffic(source: Source, line: int, message: str, fix: str) -> InputError:
    width = len(source.lines[min(line, len(source.lines)) - 1])
    return InputError(error("bad-traffic", message, fix, source.at(line, 1, max(width, 1))))
