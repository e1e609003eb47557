"""The rule on windows with dates, whose year KEDA does not know."""

from datetime import datetime, timedelta

from rngen.checks.keda.schedules import schedules_of
from rngen.checks.registry import Category, Outcomes, rule
from rngen.diagnostics.finding import Severity
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.index import Index
from rngen.kube.time_zones import time_zone
from rngen.kube.violation import Violation
from rngen.profile.schema.values import moment_of

_YEAR = timedelta(days=366)


@rule("schedule-other-year", Severity.NOTE, Category.KEDA, Autoscaler, "ScaledObject")
def schedule_other_year(scaled: Autoscaler, index: Index) -> Outcomes:
    """A window on dates will next open in another year than its own.

    KEDA's cron has no year, so the window opens on its dates in every year. One that has passed is due again, and one
    that is more than a year ahead also opens a year early. This is a note, so that the calendar alone fails no build.
    Waive it for a holiday whose dates never move.

    Bad:
        workload:
          autoscaling:
            schedule:
              easter: {from: 2024-03-29, to: 2024-04-01, timezone: Europe/Madrid, replicas: 8, prewarm: 15m}

    Good:
        workload:
          autoscaling:
            schedule:
              weekend: {days: Sat-Sun, from: "00:00", to: "24:00", timezone: Europe/Madrid, replicas: 8, prewarm: 15m}
    """
    for metric, _ in schedules_of(scaled):
        window = scaled.manifest.facts.schedule.get(metric.name, {})
        end = moment_of(window.get("to", ""))
        if not end:
            continue
        now = datetime.now(time_zone(window["timezone"])).replace(tzinfo=None)
        subject = f"the window `{metric.name}` of `{scaled.target_name}`"
        why = f"KEDA's schedule has no year, so it holds {window['replicas']} pods on these dates in every year."
        if end < now:
            message = f"{subject} has passed, and will open again"
            yield Violation(scaled.manifest, metric.path, message, why, "remove it, or give it the next dates")
        elif end - _YEAR > now:
            message = f"{subject} is more than a year ahead, and will also open before then"
            yield Violation(scaled.manifest, metric.path, message, why, "check its year, or add it nearer the time")
