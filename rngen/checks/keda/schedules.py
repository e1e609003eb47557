"""Rules on KEDA's cron triggers."""

from collections.abc import Iterator
from math import ceil

from rngen.checks.keda.triggers import SCALER_FAILS
from rngen.checks.registry import Category, Outcomes, rule
from rngen.data import Json
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import described
from rngen.kube.autoscalers import Autoscaler, Metric
from rngen.kube.cron import cron_fault
from rngen.kube.durations import format_duration
from rngen.kube.hpa.behavior import SYNC_SECONDS, behavior_of, seconds_to_scale
from rngen.kube.index import Index
from rngen.kube.keda import has_formula
from rngen.kube.time_zones import time_zone
from rngen.kube.violation import Violation
from rngen.yamlio.edits import Edit


def schedules_of(scaled: Autoscaler) -> Iterator[tuple[Metric, Json]]:
    """Yield each cron trigger's metric and metadata."""
    for metric in scaled.metrics:
        if metric.trigger and metric.is_schedule:
            yield metric, metric.trigger.get("metadata", {})


def _replicas(metadata: Json) -> int | None:
    written = metadata.get("desiredReplicas", "")
    return int(written) if written.isdecimal() and len(written) < 10 else None


@rule("keda-cron-invalid", Severity.ERROR, Category.KEDA, Autoscaler, "ScaledObject")
def keda_cron_invalid(scaled: Autoscaler, index: Index) -> Outcomes:
    """KEDA cannot read a cron trigger.

    `start` and `end` have five fields and must differ. Weekdays run from 0 to 6, and there is no `@daily`. The time
    zone is an IANA name, and `desiredReplicas` is at least 1: a schedule raises the floor, and cannot lower it.

    Bad:
        ScaledObject:
          spec:
            triggers:
              - type: cron
                metadata: {timezone: Europe/Madrid, start: 0 9 * * 6-7, end: 0 18 * * 6-7, desiredReplicas: "6"}

    Good:
        ScaledObject:
          spec:
            triggers:
              - type: cron
                metadata: {timezone: Europe/Madrid, start: "0 9 * * 0,6", end: "0 18 * * 0,6", desiredReplicas: "6"}
    """
    for metric, metadata in schedules_of(scaled):
        for key, fault, advice in _faults(metadata):
            message = f"`{key}` of a cron trigger of {scaled.manifest} is {described(metadata[key])}{fault}"
            yield Violation(scaled.manifest, (*metric.path, "metadata", key), message, SCALER_FAILS, advice)


def _faults(metadata: Json) -> Iterator[tuple[str, str, str]]:
    """Yield each faulty key of a cron trigger, the end of its message, and the fix."""
    for key in ("start", "end"):
        fault = metadata.get(key) and cron_fault(metadata[key])
        if fault:
            yield key, f": {fault}", "write five fields, such as `30 5 * * 1-5`; Sunday is 0"
    if metadata.get("start") and metadata["start"] == metadata.get("end"):
        advice = "end it at another time; for a floor that always holds, raise the minimum"
        yield "end", ", the same as its start", advice
    if metadata.get("timezone") not in (None, "", "Local") and not time_zone(metadata["timezone"]):
        yield "timezone", ", which is no time zone", "write an IANA name, such as `Europe/Madrid`"
    if metadata.get("desiredReplicas") and not _replicas(metadata):
        advice = "write 1 or more; to be at zero at night, schedule the day and set the minimum to 0"
        yield "desiredReplicas", "", advice


@rule("keda-cron-replicas", Severity.WARNING, Category.KEDA, Autoscaler, "ScaledObject")
def keda_cron_replicas(scaled: Autoscaler, index: Index) -> Outcomes:
    """A schedule asks for a pod count that it will not get.

    `desiredReplicas` is a metric like any other. The maximum caps it, and the HPA ignores it while it is within the
    tolerance of the current count: 10 pods stay 10 when 11 are wanted. One at or below the minimum changes nothing,
    which draws a note. With `metricType: Value` it multiplies the count at every sync, up to the maximum.

    Bad:
        ScaledObject:
          spec:
            triggers:
              - type: cron
                metadata: {timezone: Europe/Madrid, start: 0 9 * * *, end: 0 18 * * *, desiredReplicas: "20"}

    Good:
        ScaledObject:
          spec:
            maxReplicaCount: 30
            triggers:
              - type: cron
                metadata: {timezone: Europe/Madrid, start: 0 9 * * *, end: 0 18 * * *, desiredReplicas: "20"}
    """
    manifest = scaled.manifest
    if has_formula(manifest.spec):
        return
    low = scaled.min_replicas
    high = scaled.max_replicas
    for metric, metadata in schedules_of(scaled):
        wanted = _replicas(metadata)
        if not wanted:
            continue
        path = (*metric.path, "metadata", "desiredReplicas")
        asks = f"a schedule of {manifest} asks for {wanted} pods"
        if metric.target_type == "Value" and wanted > 1:
            type_path = (*metric.path, "metricType")
            why = f"The HPA multiplies the count by {wanted} at every sync, so the window gets the maximum of {high}."
            yield Violation(manifest, type_path, f"{asks}, but as a `Value`", why, edits=[Edit(type_path)])
        elif wanted > high:
            why = f"The maximum wins, so the window gets {high}."
            edits = [Edit(scaled.max_path, wanted)]
            yield Violation(manifest, path, f"{asks}, but the maximum is {high}", why, "ask for fewer, or", edits)
        elif wanted <= low and "idleReplicaCount" not in manifest.spec:
            why = "A schedule only raises the floor, so this one changes nothing."
            advice = "ask for more than the minimum, or lower the minimum"
            yield Violation(manifest, path, f"{asks}, and the minimum is already {low}", why, advice, (), Severity.NOTE)
        elif wanted > low > 0 and behavior_of(scaled.behavior, index.version).tolerates(wanted / low):
            why = f"The HPA ignores so small a difference, and stays at {low}."
            message = f"{asks}, which is within the tolerance of the minimum of {low}"
            yield Violation(manifest, path, message, why, "ask for more, or raise the minimum")


@rule("prewarm-too-short", Severity.WARNING, Category.KEDA, Autoscaler, "ScaledObject")
def prewarm_too_short(scaled: Autoscaler, index: Index) -> Outcomes:
    """A schedule's pods are not all Ready when its window opens.

    The scale-up policies apply to a schedule too, and the last pods then still have to start. A window with no
    `prewarm` at all may have been given an early `from` instead, and draws only a note.

    Bad:
        workload:
          startupSeconds: 120
          autoscaling:
            schedule:
              morning: {days: Mon-Fri, from: "07:00", to: "09:00", timezone: Europe/Madrid, replicas: 8, prewarm: 1m}

    Good:
        workload:
          startupSeconds: 120
          autoscaling:
            schedule:
              morning: {days: Mon-Fri, from: "07:00", to: "09:00", timezone: Europe/Madrid, replicas: 8, prewarm: 5m}
    """
    facts = scaled.manifest.facts
    if not facts.schedule:
        return
    for metric, metadata in schedules_of(scaled):
        wanted = min(_replicas(metadata) or 0, scaled.max_replicas)
        if metric.name not in facts.schedule or wanted <= scaled.min_replicas:
            continue
        ramp = seconds_to_scale(behavior_of(scaled.behavior), max(1, scaled.min_replicas), wanted)
        needed = SYNC_SECONDS + (ramp or 0) + (facts.startup_seconds or 0)
        target = index.target_of(scaled)
        if target and target.starts_pods_in_order:
            needed = max(needed, SYNC_SECONDS + (wanted - scaled.min_replicas) * (facts.startup_seconds or 0))
        given = 60 * ceil(facts.schedule[metric.name].get("prewarm", 0) / 60)  # cron counts in whole minutes
        if given < needed:
            yield Violation(
                scaled.manifest,
                (*metric.path, "metadata", "start"),
                f"the window `{metric.name}` of `{scaled.target_name}` opens {format_duration(needed - given)} before "
                f"its {wanted} pods are Ready",
                f"Going from {scaled.min_replicas} to {wanted} takes up to {format_duration(needed)}, their start "
                "included, and the load arrives in the meantime.",
                f"give the window `prewarm: {ceil(needed / 60)}m` or more",
                severity=None if given else Severity.NOTE,
            )
