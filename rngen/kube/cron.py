"""Cron schedules as KEDA and CronJobs read them. That dialect is narrower than cronsim's, so it is checked here."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from heapq import merge
from itertools import groupby, islice, pairwise, tee
from math import inf
from typing import NamedTuple

from rngen.kube.durations import parse_duration
from rngen.kube.time_zones import is_skipped, time_zone


class _Field(NamedTuple):
    name: str
    low: int
    high: int
    words: tuple[str, ...] = ()


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")),
    _Field("weekday", 0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)
_TERM = re.compile(r"(?:[*?]|(\w{1,9})(?:-(\w{1,9}))?)(?:/([0-9]{1,9}))?", re.ASCII)
ZONE_PREFIX = re.compile(r"(?:CRON_)?TZ=(?P<zone>\S+) +(?P<fields>.+)")
"""An expression with a time zone of its own. KEDA takes it, and a CronJob does not."""
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_RUNS_SAMPLED = 13
_LONGEST_CLOCK_CHANGE = timedelta(hours=2)


def cron_fault(expression: str) -> str | None:
    """Return why KEDA cannot read a `start` or `end`, such as "the weekday `7` is not between 0 and 6", or None."""
    fields, zone = _split_zone(expression, "UTC")
    if not time_zone(zone):
        return f"`{zone[:40]}` is no time zone"
    try:
        _for_cronsim(fields)
    except ValueError as exc:
        return str(exc)
    return None


@lru_cache(maxsize=1024)
def shortest_interval(schedule: str) -> int | None:
    """Return the fewest seconds between a CronJob's first runs, or None if its schedule is not valid."""
    try:
        if schedule.startswith("@every "):
            return parse_duration(schedule.removeprefix("@every "))
        runs = islice(_occurrences(_SHORTHANDS.get(schedule, schedule), "UTC", 0), _RUNS_SAMPLED)
        return min(int(later - earlier) for earlier, later in pairwise(runs))
    except ValueError:
        return None


class CronWindow(NamedTuple):
    """A cron trigger whose expressions and time zone are valid. Times are Unix seconds."""

    start: str
    end: str
    timezone: str

    def is_active(self, time: int) -> bool:
        return next(self.changes(time))[1]

    def changes(self, time: int) -> Iterator[tuple[int, bool]]:
        """Yield whether the window is active at `time`, and then at each later start or end.

        As in KEDA, it is active while the next end is not after the next start.
        """
        starts, ends = (_occurrences(expression, self.timezone, time) for expression in (self.start, self.end))
        start, end = next(starts, inf), next(ends, inf)
        while True:
            yield time, end <= start and end != inf
            if min(start, end) == inf:
                return
            time = int(min(start, end))
            if start == time:
                start = next(starts, inf)
            if end == time:
                end = next(ends, inf)


def _split_zone(expression: str, default_zone: str) -> tuple[str, str]:
    """Return an expression's five fields, and the time zone that they are in."""
    prefixed = ZONE_PREFIX.fullmatch(expression)
    if prefixed:
        return prefixed["fields"], prefixed["zone"]
    return expression, default_zone


def _occurrences(expression: str, timezone: str, after: int) -> Iterator[float]:
    """Return the times at which an expression fires. As in KEDA, a local time that comes twice fires twice.

    cronsim gets only the wall clock: given a zone, it goes wrong where the clocks change at midnight.
    """
    from cronsim import CronSim, CronSimError

    fields, name = _split_zone(expression, timezone)
    zone = time_zone(name)
    start = datetime.fromtimestamp(after, zone).replace(tzinfo=None) - _LONGEST_CLOCK_CHANGE
    try:
        moments = CronSim(_for_cronsim(fields), start)
    except CronSimError:  # 31 February
        return iter(())
    first, again = tee(moment.replace(tzinfo=zone) for moment in moments if not is_skipped(moment, name))
    times = merge((moment.timestamp() for moment in first), (moment.replace(fold=1).timestamp() for moment in again))
    return (time for time, _ in groupby(times) if time > after)


@lru_cache(maxsize=1024)
def _for_cronsim(expression: str) -> str:
    """Translate an expression for cronsim, or raise ValueError."""
    fields = expression.lower().split()
    if len(fields) != len(_FIELDS):
        raise ValueError("it needs five fields: minute, hour, day of the month, month and weekday")
    terms = [[_term(term, field) for term in text.split(",")] for text, field in zip(fields, _FIELDS, strict=True)]
    return " ".join("*" if "*" in listed else ",".join(listed) for listed in terms)


def _term(text: str, field: _Field) -> str:
    """Return a term as an explicit range. Only a star without a step makes both day fields have to match."""
    found = _TERM.fullmatch(text)
    if not found:
        raise ValueError(f"the {field.name} `{text[:20]}` is not a number, a range or `*`")
    first, last, step = found.groups()
    if int(step or 1) == 0:
        raise ValueError(f"the {field.name} `{text}` has a step of 0")
    if first is None and int(step or 1) == 1:
        return "*"
    low = _number(first, field) if first else field.low
    if last:
        high = _number(last, field)
    elif step:
        high = field.high
    else:
        high = low
    if low > high:
        raise ValueError(f"the {field.name} range `{text}` runs backwards")
    return f"{low}-{high}/{step or 1}"


def _number(text: str, field: _Field) -> int:
    if text in field.words:
        return field.low + field.words.index(text)
    if not text.isdigit() or not field.low <= int(text) <= field.high:
        raise ValueError(f"the {field.name} `{text}` is not between {field.low} and {field.high}")
    return int(text)
