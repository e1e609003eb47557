"""A window, of the week or on dates, as a KEDA cron trigger."""

from __future__ import annotations

import math
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from rngen.data import DataPath, Json
from rngen.kube.time_zones import is_skipped, skipped_hours
from rngen.profile.schema.values import WEEKDAYS, minutes_of, moment_of
from rngen.render.context import RenderContext
from rngen.render.resources.weekly_windows import cron_window
from rngen.render.source_map import SourceMap

if TYPE_CHECKING:
    from rngen.profile.schema.models.autoscaling import Window

_LONGEST_PREWARM_MINUTES = 12 * 60
_LONGEST_ON_DATES = timedelta(days=360)
_MINUTE = timedelta(minutes=1)
_LEAP_DAY = (2, 29)
_DAY_NUMBERS = {day[:3].title(): number for number, day in enumerate(WEEKDAYS)}


def cron_trigger(context: RenderContext, path: DataPath, window: Window, sources: SourceMap) -> Json:
    """Plan a window's trigger, and record it as the next item of `sources`."""
    context.require(path, window, "from", "to", "timezone", "replicas")
    _refuse_wrong_edges(context, path, window)
    prewarm = math.ceil(window.get("prewarm", 0) / 60)
    if prewarm > _LONGEST_PREWARM_MINUTES:
        raise context.refuse((*path, "prewarm"), "a pre-warm is at most 12 hours", "move `from` earlier instead")
    expressions = window_expressions(window, prewarm)
    if not expressions:
        fix = f"set `minReplicas: {window['replicas']}` instead"
        raise context.refuse(path, f"the window `{path[-1]}` covers the whole week", fix)
    start, end = expressions
    trigger_sources = sources.derived_item(path, path[-1])
    trigger_sources.copied(("metadata", "desiredReplicas"), (*path, "replicas"), int)
    trigger_sources.copied(("metadata", "timezone"), (*path, "timezone"))
    metadata = {"timezone": window["timezone"], "start": start, "end": end, "desiredReplicas": str(window["replicas"])}
    return {"type": "cron", "name": path[-1], "metadata": metadata}


def window_expressions(window: Window, prewarm_minutes: int) -> tuple[str, str] | None:
    """Return a window's start and end expressions, or None if it never ends."""
    start, end = moment_of(window["from"]), moment_of(window["to"])
    if start and end:
        return _on_dates(start - prewarm_minutes * _MINUTE, end, window["timezone"])
    days = {_DAY_NUMBERS[day] for day in window.get("days", _DAY_NUMBERS)}
    skipped = skipped_hours(window["timezone"])
    return cron_window(days, minutes_of(window["from"]), minutes_of(window["to"]), prewarm_minutes, skipped)


def _refuse_wrong_edges(context: RenderContext, path: DataPath, window: Window) -> None:
    start, end = moment_of(window["from"]), moment_of(window["to"])
    if window["from"] == window["to"] and not start:
        fix = "for whole days, write `from: 00:00` and `to: 24:00`"
        raise context.refuse((*path, "to"), f"the window starts and ends at {window['to']}", fix)
    if not start and not end:
        return
    if not start or not end:
        fix = "give both a date, as in `2027-03-26 18:00`, or neither"
        raise context.refuse((*path, "to" if start else "from"), "only one of `from` and `to` has a date", fix)
    if "days" in window:
        raise context.refuse((*path, "days"), "a window on dates has no `days`", "delete them with `days: null`")
    if end <= start:
        raise context.refuse((*path, "to"), "the window does not end after it starts", "check the date, and its year")
    if end - start > _LONGEST_ON_DATES:
        message = f"a window lasts at most {_LONGEST_ON_DATES.days} days, as KEDA's schedule has no year"
        raise context.refuse((*path, "to"), message, "check the year, or raise `minReplicas` instead")


def _on_dates(start: datetime, end: datetime, timezone: str) -> tuple[str, str]:
    while is_skipped(start, timezone):
        start -= _MINUTE
    while is_skipped(end, timezone):
        end += _MINUTE
    start_days = str(start.day)
    if (start.month, start.day) == _LEAP_DAY and (end.month, end.day) != _LEAP_DAY:
        # With an end in every year but a start in one of four, it would stay open for three years. The later counts.
        start_days = "28,29"
    return (
        f"{start.minute} {start.hour} {start_days} {start.month} *",
        f"{end.minute} {end.hour} {end.day} {end.month} *",
    )
