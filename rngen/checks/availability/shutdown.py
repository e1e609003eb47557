"""Rules on preStop hooks and the grace period."""

import re

from rngen.capacity.footprint import surge
from rngen.checks.availability.databases import is_database
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import Json, dig
from rngen.diagnostics.finding import Severity, Skipped
from rngen.kube.hooks import hook_script, sleep_seconds
from rngen.kube.index import Index
from rngen.kube.routes import exposed_workloads
from rngen.kube.settings import configuration
from rngen.kube.traffic import endpoints, main_endpoint
from rngen.kube.violation import Violation
from rngen.kube.workloads import DEFAULT_GRACE_SECONDS, Container, Workload
from rngen.yamlio.edits import Edit

_DELAY = 10
_LAST_CHANCE = 2
"""What the kubelet grants after SIGTERM when the hook has used up the grace period."""
_SHORT_GRACE = 10
_GRACE_OF_A_SELF_DRAINER = 300
_DELAYS_BY_ITSELF = re.compile(r"shutdown.?delay|lame.?duck|(drain|termination).?delay|acceptgrace", re.IGNORECASE)
_STOPS_AT_ONCE = re.compile(r"(\S*sleep 0+s?|\S*nginx -s (quit|stop)|\S*true|exit 0);?")


@rule("no-prestop", Severity.WARNING, Category.AVAILABILITY, Workload, reach=Reach.LINKED)
def no_prestop(workload: Workload, index: Index) -> Outcomes:
    """A container behind a Service is told to stop while traffic still reaches it.

    When a pod is deleted, SIGTERM and the news that it is leaving set out together, and the news takes seconds to
    reach every node and load balancer. A preStop sleep keeps the process serving until it has.

    A process that delays its own shutdown needs no hook. rngen takes a setting such as `--shutdown-delay` or `lameduck`
    as proof, in arguments, variables or config files. A lone database, or a single pod that stops before its successor
    starts, has nobody to hand its traffic to, and passes. So does a pod whose Service is only for discovery.

    It is a note where a grace period of five minutes or more hints at such a delay, and for a single pod that is not
    reached from outside the cluster, which any drain interrupts anyway.

    Bad:
        container: {lifecycle: null}

    Good:
        container: {lifecycle: {preStop: {sleep: {seconds: 10}}}}
    """
    served = index.derived(endpoints).get(workload)
    if not served:
        return
    service, container = main_endpoint(workload, served)
    hook = dig(container.data, "lifecycle", "preStop")
    if (hook and _waits(hook)) or not _has_a_successor(workload, container, index):
        return
    if _delays_by_itself(workload, container, index):
        return
    is_single = workload.kind.is_scalable and index.replica_range(workload)[1] == 1
    is_minor = is_single and workload not in index.derived(exposed_workloads)
    grace = workload.grace_seconds
    path = (*container.path, "lifecycle", "preStop", "sleep", "seconds")
    edits = [] if hook and "sleep" not in hook else [Edit(path, _DELAY)]
    if grace < 2 * _DELAY:
        edits.append(Edit((*workload.pod_path, "terminationGracePeriodSeconds"), grace + _DELAY))
    yield Violation(
        workload.manifest,
        path,
        f"{container} has no preStop delay, but {service} sends it traffic",
        "In every rollout, scale-down and drain it gets SIGTERM while requests are still routed to it. Those fail, "
        "unless the process goes on accepting them for a few seconds.",
        "sleep before the process is told to stop",
        edits,
        Severity.NOTE if is_minor or grace >= _GRACE_OF_A_SELF_DRAINER else None,
    )


def _waits(hook: Json) -> bool:
    """Return whether a hook delays SIGTERM. A command or request that rngen cannot see into is taken to."""
    if "sleep" in hook:
        return bool(hook["sleep"].get("seconds"))
    return not _STOPS_AT_ONCE.fullmatch(hook_script(hook))


def _delays_by_itself(workload: Workload, container: Container, index: Index) -> bool:
    names = (variable.get("name", "") for variable in container.data.get("env", ()))
    return any(map(_DELAYS_BY_ITSELF.search, [*names, *configuration(workload, container, index)]))


def _has_a_successor(workload: Workload, container: Container, index: Index) -> bool:
    """Return whether another pod can take the traffic while one stops."""
    most = index.replica_range(workload)[1]
    is_replaced_while_it_runs = surge(workload, most) > 0 and not is_database(container)
    return most > 1 or is_replaced_while_it_runs or workload.manifest.kind == "DaemonSet"


@rule("prestop-exceeds-grace", Severity.WARNING, Category.AVAILABILITY, Workload)
def prestop_exceeds_grace(workload: Workload, index: Index) -> Outcomes:
    """The preStop sleep leaves the process no time to finish its work.

    The grace period starts before the hook, not after it, so it must cover the sleep and the drain. A native sleep
    that is longer than the grace period is an error, as the API server rejects it. Sleeps in a shell command count
    too. In a profile, what is left must be at least `drainSeconds`. In a manifest, a grace period under ten seconds
    shows that a quick stop is meant, so a sleep that fits within it is a note.

    Bad:
        pod: {terminationGracePeriodSeconds: 30}
        container: {lifecycle: {preStop: {sleep: null, exec: {command: [sh, -c, sleep 30]}}}}

    Good:
        pod: {terminationGracePeriodSeconds: 60}
        container: {lifecycle: {preStop: {sleep: {seconds: 30}}}}
    """
    grace = workload.grace_seconds
    for container in workload.running:
        hook = container.data.get("lifecycle", {}).get("preStop")
        if not hook:
            continue
        sleep = sleep_seconds(hook)
        if sleep is None:
            yield Skipped(str(workload.manifest), "the length of a preStop sleep is not written as a number")
        elif sleep and grace - sleep < _seconds_to_stop(workload, container):
            yield _no_time_left(workload, container, sleep, grace)


def _seconds_to_stop(workload: Workload, container: Container) -> int:
    """Return how long a container needs after SIGTERM. A profile's drain time is that of its main container."""
    drain = workload.manifest.facts.drain_seconds
    if drain is None:
        return _LAST_CHANCE + 1
    return drain if container is workload.main else 0


def _no_time_left(workload: Workload, container: Container, sleep: int, grace: int) -> Violation:
    drain = workload.manifest.facts.drain_seconds
    is_native = "sleep" in container.data["lifecycle"]["preStop"]
    is_rejected = is_native and sleep > grace
    grace_path = (*workload.pod_path, "terminationGracePeriodSeconds")
    sleep_field = ("sleep", "seconds") if is_native else ("exec", "command")
    hook_path = (*container.path, "lifecycle", "preStop", *sleep_field)
    severity = None
    if drain is None and sleep < grace < _SHORT_GRACE:
        severity = Severity.NOTE
    if is_rejected:
        severity = Severity.ERROR
        why = "The API server rejects a preStop sleep that is longer than the grace period."
    else:
        why = f"It has {max(grace - sleep, _LAST_CHANCE)}s between SIGTERM and SIGKILL"
        if drain:
            why += f", but needs {drain}s to drain"
        why += ", so open requests are cut off."
    return Violation(
        workload.manifest,
        # A profile derives the grace period from the sleep, so there it is short only where somebody set it.
        grace_path if is_native and drain is not None else hook_path,
        f"{container} sleeps {sleep}s before it stops, and the grace period is {grace}s",
        why,
        "make the grace period the sleep plus the time to drain",
        [Edit(grace_path, sleep + (drain or DEFAULT_GRACE_SECONDS))],
        severity,
    )
