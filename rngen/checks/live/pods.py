"""Live rules on pods that are not created, or do not start."""

from rngen.checks.live.state import Cluster, LiveWorkload, has_ended, phase
from rngen.checks.live.status import condition, count, quoted, timestamp
from rngen.checks.registry import Category, Outcomes, rule
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import counted
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.kube.workload_kinds import DAEMON_SET, JOB
from rngen.kube.workloads import Workload

_NORMAL_WAITS = ("", "ContainerCreating", "PodInitializing")
_LONGEST_NORMAL_SCHEDULING = 10
_LONGEST_NORMAL_START = 300


@rule("pods-pending", Severity.WARNING, Category.LIVE, LiveWorkload)
def pods_pending(live: LiveWorkload, index: Index) -> Outcomes:
    """Pods are Pending: they have no node, or cannot start on it.

    The autoscaler counts them as replicas, so its figures look well while the running pods carry all the load. A pod
    that has a node and has been starting for less than five minutes is not reported.
    """
    reasons = (why_pending(pod, live.cluster) for pod in live.pods)
    stuck = [reason for reason in reasons if reason]
    if stuck:
        evidence, advice = stuck[0]
        message = f"{live.manifest} has {len(stuck)} of {counted(len(live.pods), 'pod')} Pending"
        effect = "Its run cannot end." if live.jobs else "They count as replicas, and serve nothing."
        why = f"{effect} {evidence}"
        yield Violation(live.manifest, ("metadata", "name"), message, why, advice)


def why_pending(pod: Workload, cluster: Cluster) -> tuple[str, str] | None:
    """Return the evidence and advice for a pod that is stuck in Pending, unless a container's failure explains that."""
    containers = cluster.containers(pod)
    if phase(pod) != "Pending" or any(container.failure for container in containers):
        return None
    describe = f"`kubectl describe pod {pod.manifest.name}` has the events"
    scheduled = condition(pod.manifest, "PodScheduled")
    if scheduled.is_false:
        advice = "add nodes, or ease the requests, affinity or spread that the scheduler names"
        if "persistentvolumeclaim" in scheduled.message.lower():
            advice = "see why its claim has no volume; `kubectl describe pvc` has the events"
        return f"The scheduler says {quoted(scheduled.message or scheduled.reason)}", advice
    for container in containers:
        reason = container.waiting_reason
        if reason not in _NORMAL_WAITS:
            detail = quoted(container.waiting_message or reason)
            return f"`{container.name}` is in {reason}: {detail}", f"correct that; {describe}"
    age = cluster.age(timestamp(pod.metadata, "creationTimestamp"))
    if "nodeName" not in pod.pod and (age is None or age > _LONGEST_NORMAL_SCHEDULING):
        return "No scheduler has given them a node.", f"see whether their scheduler is running; {describe}"
    if (age or 0) > _LONGEST_NORMAL_START:
        return "They have been starting for over five minutes.", f"look at volumes and init containers; {describe}"
    return None


@rule("pods-refused", Severity.ERROR, Category.LIVE, LiveWorkload)
def pods_refused(live: LiveWorkload, index: Index) -> Outcomes:
    """The API server refuses a workload's new pods, for its quota or another admission rule.

    No pod appears, not even a Pending one. The autoscaler reports success, and a rollout stalls.
    """
    manifest = live.manifest
    running = next((job for job in live.jobs if not has_ended(job)), None)
    present, wanted = _pod_counts(running or manifest)
    failure = condition(manifest, "ReplicaFailure")
    refusals = [failure.message] if failure.is_true and failure.reason == "FailedCreate" else []
    # Other kinds have no such condition. Their event is out of date once another pod has been created.
    attempts = [event for event in live.cluster.events(running or manifest) if event.reason.endswith("Create")]
    if present < wanted and attempts and attempts[0].reason == "FailedCreate":
        refusals.append(attempts[0].message)
    if not refusals:
        return
    message = f"new pods of {manifest} are refused"
    if " quota: " in refusals[0]:
        message += " by a quota"
        advice = "raise the quota, or lower the requests or the maximum; `rngen capacity` shows what is needed"
    elif "serviceaccount" in refusals[0]:
        advice = "create that ServiceAccount, or set `serviceAccountName` to one that exists"
    else:
        advice = "change the pod template to meet that rule"
    why = f"It has {present} of {counted(wanted, 'pod')}. The API server says {quoted(refusals[0])}"
    yield Violation(manifest, failure.path, message, why, advice)


def _pod_counts(controller: Manifest) -> tuple[int, int]:
    """Return how many pods a controller has, and how many it wants."""
    data = controller.data
    if controller.kind == DAEMON_SET.name:
        return count(data, "status", "currentNumberScheduled"), count(data, "status", "desiredNumberScheduled")
    if controller.kind == JOB.name:
        return count(data, "status", "active"), 0 if has_ended(controller) else count(data, "spec", "parallelism")
    return count(data, "status", "replicas"), count(data, "spec", "replicas")
