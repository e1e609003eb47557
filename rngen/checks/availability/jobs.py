"""Rules on Jobs that never end."""

import re

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import dig
from rngen.diagnostics.finding import Severity
from rngen.kube.cron import shortest_interval
from rngen.kube.durations import format_duration
from rngen.kube.hooks import script_position
from rngen.kube.images import image_name
from rngen.kube.index import Index
from rngen.kube.mesh import injected_proxy
from rngen.kube.settings import configuration
from rngen.kube.violation import Violation
from rngen.kube.workload_kinds import BATCH_KINDS, CRON_JOB, JOB
from rngen.kube.workload_names import owner_of
from rngen.kube.workloads import Container, Role, Workload

_SERVER = re.compile(
    r"proxy|envoy|sidecar|pgbouncer|fluent|filebeat|promtail|otel|opentelemetry|statsd|cloudflared|daprd|-exporter$"
    r"|(vault|datadog|jaeger)-agent|^(nginx|redis|memcached|vector)$"
)
_STOPS_A_SIDECAR = re.compile(r"quitquitquit|/shutdown|\b(pkill|killall|scuttle|linkerd-await)\b|exit.after.auth", re.I)
_WHAT_RUNS = ("image", "command", "args", "env", "envFrom", "workingDir", "volumeMounts")
_DEADLINE = "activeDeadlineSeconds"
_FREQUENT_SECONDS = 15 * 60


@rule("job-sidecar-never-ends", Severity.WARNING, Category.AVAILABILITY, Workload, *BATCH_KINDS)
def job_sidecar_never_ends(job: Workload, index: Index) -> Outcomes:
    """A Job runs a proxy or an agent as an ordinary container, which keeps it from completing.

    A Job's pod is done only when all its containers have exited. A native sidecar is stopped when the others are done.
    rngen knows a sidecar by its name, image or readiness probe, and counts a mesh's proxy that is not native. A pod
    that stops its sidecar itself, as through `/quitquitquit` or a wrapping script, passes.

    Bad:
        Job:
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: migrate, image: "shop:1"}, {name: proxy, image: "cloud-sql-proxy:2"}]

    Good:
        Job:
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: migrate, image: "shop:1"}]
                initContainers: [{name: proxy, image: "cloud-sql-proxy:2", restartPolicy: Always}]
    """
    apps = [container for container in job.running if container.role is Role.APP]
    sidecars = [container for container in apps if _keeps_running(container)]
    if len(sidecars) == len(apps):
        sidecars = sidecars[1:]
    proxy = injected_proxy(job, index)
    has_ordinary_proxy = proxy is not None and proxy.is_native is False
    if not sidecars and not has_ordinary_proxy:
        return
    texts = (text for container in apps for text in configuration(job, container, index))
    if job.pod.get("shareProcessNamespace") or any(map(_STOPS_A_SIDECAR.search, texts)):
        return
    why = "The pod goes on running when the work is done, so the Job never completes."
    for container in sidecars:
        message = f"{container} looks like a sidecar that never exits"
        advice = "make it a native sidecar: an init container with `restartPolicy: Always`"
        yield Violation(job.manifest, (*container.path, "name"), message, why, advice)
    if proxy and has_ordinary_proxy:
        message = f"the {proxy.mesh} proxy of {job.manifest} never exits"
        advice = f'annotate the pods `{proxy.native_annotation}: "true"`, or keep them out of the mesh'
        yield Violation(job.manifest, (*job.template_path, "metadata"), message, why, advice)


def _keeps_running(container: Container) -> bool:
    data = container.data
    if script_position([*data.get("command", ()), *data.get("args", ())]) is not None:
        return False
    image = image_name(data.get("image", "")).rpartition("/")[2]
    return "readinessProbe" in data or bool(_SERVER.search(container.name) or _SERVER.search(image))


@rule("job-runs-workload", Severity.WARNING, Category.AVAILABILITY, Workload, JOB.name, reach=Reach.WORKLOAD)
def job_runs_workload(job: Workload, index: Index) -> Outcomes:
    """One of a workload's `jobs` runs just what the workload runs, so it never completes.

    A job starts from the main container, and needs a command, arguments or a variable of its own. This also happens
    when a job is deleted from a service's file, and an environment still sets its resources, as `tune --write` does.

    Bad:
        workload: {jobs: {migrate: {resources: {requests: {memory: 256Mi}}}}}

    Good:
        workload: {jobs: {migrate: {args: [migrate], resources: {requests: {memory: 256Mi}}}}}
    """
    owner = owner_of(index, job)
    if not owner or owner.kind.runs_to_completion or not owner.main or not job.main:
        return
    if all(job.main.data.get(field) == owner.main.data.get(field) for field in _WHAT_RUNS):
        yield Violation(
            job.manifest,
            ("metadata", "name"),
            f"{job.manifest} runs the same program as {owner.manifest}",
            "It is one more copy of the workload, which never completes, and which no rollout replaces.",
            "give the job its `command` or `args`; if it was deleted from another file, delete it here too",
        )


@rule("cronjob-without-deadline", Severity.WARNING, Category.AVAILABILITY, Workload, CRON_JOB.name)
def cronjob_without_deadline(cron_job: Workload, index: Index) -> Outcomes:
    """Nothing ends a CronJob's run that hangs.

    By default runs may overlap, so while a dependency hangs, each run adds a pod. That is a warning for a schedule of
    every 15 minutes or less. Under `concurrencyPolicy: Forbid`, one hung run stops the schedule instead, which is a
    note. `Replace` ends a run when the next is due, and passes.

    Bad:
        workload: {cronJobs: {sweep: {schedule: "*/5 * * * *", concurrencyPolicy: Allow}}}

    Good:
        workload: {cronJobs: {sweep: {schedule: "*/5 * * * *", concurrencyPolicy: Allow, activeDeadlineSeconds: 240}}}
    """
    manifest = cron_job.manifest
    spec = manifest.spec
    policy = spec.get("concurrencyPolicy", "Allow")
    if dig(spec, "jobTemplate", "spec", _DEADLINE) or _DEADLINE in cron_job.pod or spec.get("suspend"):
        return
    path = ("spec", "concurrencyPolicy")
    advice = f"bound a run with `{_DEADLINE}`"
    if policy == "Forbid":
        message = f"one run of {manifest} that hangs stops its schedule"
        why = "No other run starts while it lasts, and nothing ends it."
        yield Violation(manifest, path, message, why, advice, severity=Severity.NOTE)
    elif policy == "Allow":
        interval = shortest_interval(spec.get("schedule", ""))
        if interval and interval <= _FREQUENT_SECONDS:
            message = f"runs of {manifest} that hang pile up"
            why = f"Another starts every {format_duration(interval)}, until the quota or the cluster is full."
            yield Violation(manifest, path, message, why, f"{advice}, and set `concurrencyPolicy: Forbid`")
