"""Time zones, and the local times that daylight saving skips.

The zones are those of the tzdata package. The machine's would make results differ between machines.
"""

from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache

_SAMPLE_YEAR = 2030
"""Any fixed year under today's rules, so that the same profile always renders the same bytes."""


@cache
def zone_names() -> list[str]:
    from importlib.resources import files

    return files("tzdata").joinpath("zones").read_text().split()


@lru_cache(maxsize=64)
def time_zone(name: str) -> tzinfo | None:
    """Return the zone of an IANA name, such as `Europe/Madrid`, or None for any other text."""
    if name == "UTC":  # every CronJob asks for it, and reading the package would slow the start
        return UTC
    from importlib.resources import files
    from zoneinfo import ZoneInfo

    if name not in zone_names():
        return None
    with files("tzdata").joinpath("zoneinfo", name).open("rb") as file:
        return ZoneInfo.from_file(file, name)


def is_skipped(moment: datetime, timezone: str) -> bool:
    """Return whether a local time never comes, because the clocks jump over it. Cron does not fire then."""
    local = moment.replace(tzinfo=time_zone(timezone))
    return _offset(local.replace(fold=0)) < _offset(local.replace(fold=1))


@cache
def skipped_hours(timezone: str) -> frozenset[tuple[int, int]]:
    """Return each weekday, with Sunday as 0, and hour of which some part is skipped once a year."""
    skipped = set()
    new_year = datetime(_SAMPLE_YEAR, 1, 1, 12, tzinfo=time_zone(timezone))
    for number in range(365):
        noon = new_year + timedelta(days=number)
        if _offset(noon) >= _offset(noon + timedelta(days=1)):
            continue
        for quarter in range(24 * 4):
            moment = noon + timedelta(minutes=15 * quarter)
            if is_skipped(moment, timezone):
                skipped.add((moment.isoweekday() % 7, moment.hour))
    return frozenset(skipped)


def _offset(moment: datetime) -> timedelta:
    return moment.utcoffset() or timedelta()
