"""Names, sizes and schedules that the API server rejects or warns about."""

import re

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import described
from rngen.kube.cron import ZONE_PREFIX, cron_fault
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.quantities import format_memory
from rngen.kube.time_zones import time_zone
from rngen.kube.violation import REJECTED, Violation
from rngen.yamlio.edits import Edit

_LONGEST_LABEL = 63
_REVISION_SUFFIX = 11
_MOST_ANNOTATION_BYTES = 256 * 1024
_MOST_DATA_BYTES = 1024 * 1024
_SHORTHAND = r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every ([0-9]*\.?[0-9]+(ns|us|ms|s|m|h))+)"


@rule("name-too-long", Severity.ERROR, Category.API, Manifest, "Deployment", "StatefulSet", "Job")
def name_too_long(manifest: Manifest, index: Index) -> Outcomes:
    """A workload's name does not fit where Kubernetes reuses it.

    A StatefulSet's name becomes a label with an 11-character suffix, so it may have 52 characters. A Job's becomes a
    label as it is, and may have 63. A Deployment's becomes its pods' host names: more than 63, or a dot, is a warning.

    Bad:
        Job/import-the-timetables-and-fares-of-every-regional-operator-overnight:
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: import, image: "importer:1"}]}}}

    Good:
        Job/import-timetables:
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: import, image: "importer:1"}]}}}
    """
    name = manifest.name
    path = ("metadata", "name")
    longest = _LONGEST_LABEL
    if manifest.kind == "StatefulSet":
        longest -= _REVISION_SUFFIX
    if len(name) <= longest and "." not in name:
        return
    message = f"the name of {manifest} has {len(name)} characters"
    advice = f"shorten it to {longest}"
    if manifest.kind == "Deployment":
        if len(name) <= longest:
            message = f"the name of {manifest} has a dot"
            advice = "use `-` in place of `.`"
        why = "Its pods get host names that are cut short or not valid, and the API server warns on every apply."
        yield Violation(manifest, path, message, why, advice, severity=Severity.WARNING)
    elif manifest.kind == "StatefulSet" and longest < len(name) <= _LONGEST_LABEL:
        why = "It is accepted, but no pod is created: their `controller-revision-hash` label would be too long."
        yield Violation(manifest, path, message, why, advice)
    elif manifest.kind == "Job" and len(name) > longest and not manifest.spec.get("manualSelector"):
        yield Violation(manifest, path, message, REJECTED, advice)


@rule("object-too-large", Severity.ERROR, Category.API, Index, reach=Reach.WORKLOAD)
def object_too_large(index: Index, _: Index) -> Outcomes:
    """Annotations pass 256 KiB, or a ConfigMap passes 1 MiB.

    Client-side `kubectl apply` copies the whole object into an annotation, so a ConfigMap above 256 KiB is a warning:
    it needs server-side apply.

    Bad:
        ConfigMap: {data: {timetable: <2 MB of text>}}

    Good:
        ConfigMap: {data: {timetable: "05:30 06:00 06:30"}}
    """
    holders: list[tuple[Manifest, DataPath, dict[str, str]]] = [
        (manifest, (), manifest.annotations)
        for manifest in index.authored
        if "annotations" in manifest.data["metadata"]
    ]
    holders += [
        (manifest, workload.template_path, workload.annotations)
        for manifest, workload in index.workloads.items()
        if workload.template_path and "annotations" in workload.metadata
    ]
    for manifest, prefix, annotations in holders:
        size = _bytes([*annotations, *annotations.values()])
        if size > _MOST_ANNOTATION_BYTES:
            message = f"the annotations of {manifest} take {size:,} bytes, and Kubernetes allows 256Ki"
            path = (*prefix, "metadata", "annotations")
            advice = "move the large ones to a ConfigMap"
            yield Violation(manifest, path, message, REJECTED, advice, at_key=True)
    for manifest in index.authored_of("ConfigMap"):
        text, encoded = (_bytes([*manifest.data.get(field, {}).values()]) for field in ("data", "binaryData"))
        if text + encoded > _MOST_ANNOTATION_BYTES:
            yield _large_data(manifest, text + encoded * 3 // 4)


def _bytes(texts: list[str]) -> int:
    return len("".join(texts).encode())


def _large_data(manifest: Manifest, size: int) -> Violation:
    message = f"{manifest} holds {format_memory(size)}"
    advice = "split it, or put the files in an image or a volume"
    if size > _MOST_DATA_BYTES:
        return Violation(manifest, ("data",), f"{message}, and Kubernetes allows 1Mi", REJECTED, advice, at_key=True)
    why = "Client-side apply fails, because it copies the object into an annotation, where 256Ki fit."
    advice = f"apply it server-side, or {advice}"
    return Violation(manifest, ("data",), message, why, advice, severity=Severity.WARNING, at_key=True)


@rule("cronjob-schedule", Severity.ERROR, Category.API, Manifest, "CronJob")
def cronjob_schedule(manifest: Manifest, index: Index) -> Outcomes:
    """A CronJob's schedule or time zone is not valid.

    A schedule has five fields, with Sunday as 0, or is a word such as `@daily`. The time zone goes in `timeZone`, as an
    IANA name, and not in the schedule as `TZ=` or `CRON_TZ=`.

    Bad:
        CronJob:
          spec:
            schedule: CRON_TZ=Europe/Madrid 30 5 * * *
            jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}}}}

    Good:
        CronJob:
          spec:
            schedule: 30 5 * * *
            timeZone: Europe/Madrid
            jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:1"}]}}}}
    """
    path = ("spec", "schedule")
    zone_path = ("spec", "timeZone")
    schedule = manifest.spec.get("schedule", "@daily")
    zone = manifest.spec.get("timeZone")
    prefixed = ZONE_PREFIX.fullmatch(schedule)
    if prefixed:
        edits = [Edit(path, prefixed[2]), Edit(zone_path, prefixed[1])]
        message = f"the schedule of {manifest} names a time zone"
        yield Violation(manifest, path, message, REJECTED, edits=edits, is_fixable=zone in (None, prefixed[1]))
    elif not re.fullmatch(_SHORTHAND, schedule) and (fault := cron_fault(schedule)):
        advice = "write it like `30 5 * * 1-5`, which is 05:30 from Monday to Friday"
        yield Violation(manifest, path, f"the schedule of {manifest} is not valid: {fault}", REJECTED, advice)
    if zone is not None and not time_zone(zone):
        message = f"the time zone of {manifest}, {described(zone)}, is not known"
        yield Violation(
            manifest, zone_path, message, REJECTED, "write an IANA name, such as `Europe/Madrid` or `Etc/UTC`"
        )
