"""The order of a workload's objects around a job with `beforeRollout`.

Argo CD applies its sync waves in turn, and waits until each is healthy. What the job needs stays in its wave, the job
comes next, and then all that runs the new image or is unhealthy without it. A PreSync hook would run before even its
ServiceAccount exists. Labels give the same order to the tools that have no waves.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Finding
from rngen.kube.helm_hooks import ARGO_CD_HOOK, HELM_HOOK, SYNC_WAVE, wave_of
from rngen.kube.sync_order import STAGE_LABEL
from rngen.profile.layering.merging import merge
from rngen.profile.origin import resolved_again
from rngen.profile.profile import Profile
from rngen.render.context import RenderContext

_CLAIM = "PersistentVolumeClaim"
_NEEDED_BY_JOBS = ("serviceAccount", "configFiles", "networkPolicy")
_NEED_THE_PODS = ("Ingress", "HTTPRoute", "GRPCRoute", "PodDisruptionBudget")
_TARGET_FIELDS = ("scaleTargetRef", "targetRef", "workloadRef")


class Waves(NamedTuple):
    migrations: dict[str, int]
    """By the job's key."""
    rollout: int


def waves_of(profile: Profile, values: Mapping[str, Any]) -> Waves | None:
    """Return a workload's waves, or None if neither it nor one that it is `like` has a migration."""
    earliest = []
    if "like" in values:
        other = waves_of(profile, resolved_again(profile, values["like"]).values)
        if other:
            earliest.append(other.rollout)
    migrations = {}
    for key, job in values.get("jobs", {}).items():
        if job.get("beforeRollout"):
            written = wave_of(values.get("annotations", {}) | job.get("annotations", {}))
            migrations[key] = max([written + 1, *earliest])
    if not migrations and not earliest:
        return None
    return Waves(migrations, max([*earliest, *(wave + 1 for wave in migrations.values())]))


def in_order(context: RenderContext, waves: Waves, section: DataPath, data: Json) -> Json:
    """Return one of the workload's objects with its wave and its stage."""
    if section[:1] == ("jobs",) and section[1] in waves.migrations:
        return _in_wave(data, waves.migrations[str(section[1])], {STAGE_LABEL: "migration"})
    if data["kind"] == _CLAIM:
        # Most storage is bound only for a pod, and Argo CD would wait for that before it went on to the pod's wave.
        return _in_wave(data, min(waves.migrations.values(), default=waves.rollout), None)
    if _waits_for_migration(context, section, data):
        return _in_wave(data, waves.rollout, {STAGE_LABEL: "rollout"})
    return data


def claims_in_earlier_waves(context: RenderContext) -> Iterator[Finding]:
    """Warn of each claim under the profile's own `objects` that the workload mounts, and so is not ordered with it."""
    objects = context.profile.settings.get("objects", {})
    volumes: dict[DataPath, Any] = {("volumes", key): one for key, one in context.values.get("volumes", {}).items()}
    for job_name, job in context.values.get("jobs", {}).items():
        for key, volume in job.get("volumes", {}).items():
            if volume not in volumes.values():
                volumes["jobs", job_name, "volumes", key] = volume
    for path, volume in volumes.items():
        name = dig(volume, "persistentVolumeClaim", "claimName")
        claim = objects.get(f"{_CLAIM}/{name}")
        if claim and dig(claim, "metadata", "annotations", SYNC_WAVE) is None:
            message = f"Argo CD waits for the claim `{name}` before the migration, and it may wait for a pod in turn"
            fix = f"move it under the `objects` of `{context.workload.name}`, or give it a `{SYNC_WAVE}`"
            yield context.warning("claim-before-migration", path, message, fix)


def _waits_for_migration(context: RenderContext, section: DataPath, data: Json) -> bool:
    if any(dig(data, "metadata", "annotations", hook) for hook in (ARGO_CD_HOOK, HELM_HOOK)):
        return False  # its author has ordered it
    if section[:1] != ("objects",):
        return not section or section[0] not in _NEEDED_BY_JOBS
    targets = (dig(data, "spec", field, "name") for field in _TARGET_FIELDS)
    return data["kind"] in _NEED_THE_PODS or context.name in targets


def _in_wave(data: Json, wave: int, labels: Json | None) -> Json:
    """Return an object in this wave, unless it has a later one."""
    annotations = dig(data, "metadata", "annotations")
    if isinstance(annotations, dict) and SYNC_WAVE in annotations:
        wave = max(wave, wave_of(annotations))
    metadata: Json = {"labels": labels} if labels else {}
    return merge(data, {"metadata": metadata | {"annotations": {SYNC_WAVE: str(wave)}}})
