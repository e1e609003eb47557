"""Single values of a profile, from what the author typed. The models use these functions as validators."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from rngen.diagnostics.validation import BadValueError
from rngen.diagnostics.wording import closest, described, suggest
from rngen.kube.durations import parse_duration
from rngen.kube.quantities import STANDARD_RESOURCES, is_quantity, quantity_fix
from rngen.kube.time_zones import zone_names
from rngen.kube.versions import parse_version
from rngen.profile.variables.syntax import BUILT_IN_VARIABLES, NAME, OPENING, REFERENCE, Deferred
from rngen.yamlio.scalars import Unquoted, spelled

SAME_AS_REQUEST = "request"
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAY_GROUPS = {"daily": "sun-sat", "*": "sun-sat", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}
_COUNTED = "pods services services.loadbalancers services.nodeports secrets configmaps persistentvolumeclaims"
_QUOTA_KEYS = (
    *(prefix + resource for prefix in ("requests.", "limits.", "") for resource in STANDARD_RESOURCES),
    *_COUNTED.split(),
    *("replicationcontrollers", "resourcequotas", "requests.storage"),
)
_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,198}[a-z0-9])?")
_ENVIRONMENT = re.compile(r"\w[\w.-]{0,199}(/\w[\w.-]{0,199}){0,9}", re.ASCII)
_ZONE = re.compile(r"[\w/+-]+")
LARGEST_INTEGER = 2**31 - 1


def text(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, dict | list) or value is None:
        fix = "put the text in quotes"
        if value is not None:
            fix = f"give one value; if the brackets are part of it, {fix}"
        raise BadValueError(f"expected text, but this is {described(value)}", fix)
    return spelled(value)


def boolean(value: Any) -> bool:
    typed = value.value if isinstance(value, Unquoted) else value
    if not isinstance(typed, bool):
        raise BadValueError(f"expected true or false, but this is {described(value)}", "write `true` or `false`")
    return typed


def integer(least: int, most: int, value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}(\.0)?", value):
        value = int(value.removesuffix(".0"))
    if type(value) is not int:
        raise BadValueError(f"expected a whole number, but this is {described(value)}", "write digits alone")
    if not least <= value <= most:
        bounds = f"at least {least}" if value < least else f"at most {most:,}"
        raise BadValueError(f"`{value}` is out of range", f"write {bounds}")
    return value


def number(value: Any) -> float:
    if not re.fullmatch(r"([0-9]{1,15}(\.[0-9]{0,15})?|\.[0-9]{1,15})([eE][-+]?[0-9])?", text(value)):
        raise BadValueError(f"expected a number, but this is {described(value)}", "write it as `12` or `1.5`")
    return float(text(value))


def percent(value: Any) -> int:
    digits = re.fullmatch(r"([0-9]+)(\.0)? *%?", text(value))
    if not digits:
        fraction = re.fullmatch(r"0?\.([0-9]{1,2})", text(value))
        example = int(fraction[1].ljust(2, "0")) if fraction else 65
        fix = f"write a whole percentage of the request, such as `{example}`"
        raise BadValueError(f"{described(value)} is not a whole percentage", fix)
    return integer(1, LARGEST_INTEGER, digits[1])


def seconds(value: Any) -> int:
    try:
        duration = parse_duration(text(value))
    except ValueError:
        fix = "write whole seconds, or a duration such as `90s`, `5m` or `1h`"
        raise BadValueError(f"{described(value)} is not a duration", fix) from None
    return integer(0, LARGEST_INTEGER, duration)


def quantity(value: Any) -> str:
    written = text(value)
    if not is_quantity(written):
        raise BadValueError(f"{described(value)} is not a Kubernetes quantity", quantity_fix(written))
    return written


def limit(value: Any) -> str:
    if value == SAME_AS_REQUEST:
        return SAME_AS_REQUEST
    return quantity(value)


def resource_name(name: str) -> str:
    return _known_key(name, STANDARD_RESOURCES, "a resource")


def quota_key(name: str) -> str:
    return _known_key(name, _QUOTA_KEYS, "a ResourceQuota key")


def _known_key(name: str, known: Iterable[str], what: str) -> str:
    if name in known or "/" in name or "hugepages-" in name:
        return name
    raise BadValueError(f"{described(name)} is not {what}", suggest(name, known, most=6))


def name(value: Any) -> str:
    if _is_deferred(value, _NAME):
        return Deferred.of(value, name)
    written = text(value)
    if not _NAME.fullmatch(written):
        unaccented = unicodedata.normalize("NFKD", written).encode("ascii", "ignore").decode()
        example = re.sub(r"[^a-z0-9]+", "-", unaccented.lower())[:63].strip("-") or "my-service"
        fix = f"use a short name of lower-case letters, digits and `-`, such as `{example}`"
        raise BadValueError(f"{described(value)} is not a valid name", fix)
    return written


def environment(value: Any) -> str:
    """Return an environment's name, which becomes a path under the output directory."""
    if _is_deferred(value, _ENVIRONMENT):
        return Deferred.of(value, environment)
    written = text(value)
    if not _ENVIRONMENT.fullmatch(written):
        fix = "use letters, digits, `-`, `_` and `.`, with `/` between parts, such as `eu/pro`"
        raise BadValueError(f"{described(value)} cannot name an environment", fix)
    return written


def variable_name(value: Any) -> str:
    written = text(value)
    if not re.fullmatch(NAME, written):
        fix = "start with a letter, and use letters, digits, `_` and `-`"
        raise BadValueError(f"{described(value)} cannot name a variable", fix)
    if written in BUILT_IN_VARIABLES:
        raise BadValueError(f"the variable `{written}` is built in", "give yours another name")
    return written


def _is_deferred(value: Any, pattern: re.Pattern[str]) -> bool:
    """Return whether this is text with variables that could fit a pattern once they are substituted."""
    return type(value) is str and OPENING in value and bool(pattern.fullmatch(REFERENCE.sub("x", value)))


def object_key(key: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]*/.+", key):
        raise BadValueError(f"{described(key)} does not name an object", "write `Kind/name`, such as `ConfigMap/flags`")
    return key


def kubernetes_version(value: Any) -> str:
    try:
        return f"1.{parse_version(text(value))}"
    except ValueError as exc:
        raise BadValueError(str(exc), "write the cluster's version, such as `1.34`") from None


def clock_time(value: Any) -> str:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])(:00)?", text(value))
    if not found:
        raise BadValueError(f"{described(value)} is not a time of day", "write it on a 24-hour clock, such as `05:30`")
    return f"{found[1]:0>2}:{found[2]}"


def minutes_of(clock: str) -> int:
    """Return the minutes since midnight of a time that `clock_time` gave."""
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


def window_edge(time_of_date_alone: str, value: Any) -> str:
    """Return a time of day as `05:30`, or a date and time as `2027-03-26 05:30`."""
    found = re.fullmatch(r"(20[0-9]{2}-[0-9]{2}-[0-9]{2})(?:(?:T| +)(.+))?", text(value))
    if not found and re.search("[0-9][-/.][0-9]+[-/.][0-9]|^[0-9]+[-/][0-9]+$", text(value)):
        raise BadValueError(f"{described(value)} is not a date", "write the year first, as in `2027-03-26 18:00`")
    if not found:
        return clock_time(value)
    try:
        datetime.fromisoformat(found[1])
    except ValueError:
        raise BadValueError(f"there is no day {found[1]}", "write the year, the month and then the day") from None
    return f"{found[1]} {clock_time(found[2] or time_of_date_alone)}"


def moment_of(edge: str) -> datetime | None:
    """Return the local time of an edge that `window_edge` gave, or None if it has no date."""
    day, _, clock = edge.rpartition(" ")
    if not day:
        return None
    return datetime.fromisoformat(day) + timedelta(minutes=minutes_of(clock))


def days(value: Any) -> list[str]:
    """Return days such as `Mon-Fri`, `Sat, Sun` or `[Mon, Wed]` as a list of three-letter names."""
    written = ",".join(map(text, value)) if isinstance(value, list) else text(value)
    chosen: set[int] = set()
    for part in written.lower().split(","):
        first, *rest = re.split(r"[-\u2013]| to ", _DAY_GROUPS.get(part.strip(), part), maxsplit=1)
        start = _weekday(first.strip())
        length = (_weekday(rest[0].strip()) - start) % 7 if rest else 0
        chosen.update((start + step) % 7 for step in range(length + 1))
    return [WEEKDAYS[day][:3].title() for day in sorted(chosen)]


def _weekday(word: str) -> int:
    for number, day in enumerate(WEEKDAYS):
        if len(word) >= 3 and day.startswith(word):
            return number
    raise BadValueError(f"{described(word)} is not a day", "write English names, such as `Mon-Fri` or `Sat, Sun`")


def time_zone(value: Any) -> str:
    if _is_deferred(value, _ZONE):
        return Deferred.of(value, time_zone)
    zones = zone_names()
    zone = text(value)
    if zone not in zones:
        city = [known for known in zones if known.lower().endswith(f"/{zone.lower()}")]
        match = city[0] if city else closest(zone, zones)
        fix = f"did you mean `{match}`?" if match else "write an IANA name, such as `Europe/Madrid`"
        raise BadValueError(f"{described(value)} is not a time zone", fix)
    return zone
