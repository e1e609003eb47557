"""Rules on security contexts that keep a pod from starting."""

from rngen.checks.registry import Category, Outcomes, rule
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload
from rngen.yamlio.edits import Edit

_CONTEXT = "securityContext"


@rule("root-refused", Severity.ERROR, Category.PODS, Workload)
def root_refused(workload: Workload, index: Index) -> Outcomes:
    """A container runs as user 0 under `runAsNonRoot`.

    The API server accepts it, and the kubelet refuses to start the container. Either setting may come from the pod.

    Bad:
        pod: {securityContext: {runAsNonRoot: true}}
        container: {securityContext: {runAsUser: 0}}

    Good:
        pod: {securityContext: {runAsNonRoot: true}}
        container: {securityContext: {runAsUser: 1000}}
    """
    pod_context = workload.pod.get(_CONTEXT, {})
    reported = set()
    for container in workload.containers:
        own_context = container.data.get(_CONTEXT, {})
        user = own_context.get("runAsUser", pod_context.get("runAsUser"))
        if user != 0 or not (pod_context | own_context).get("runAsNonRoot"):
            continue
        own_path = (*container.path, _CONTEXT)
        path = own_path if "runAsUser" in own_context else (*workload.pod_path, _CONTEXT)
        if path in reported:
            continue
        reported.add(path)
        demanded_at = own_path if own_context.get("runAsNonRoot") else path
        yield Violation(
            workload.manifest,
            (*path, "runAsUser"),
            f"{container} runs as root, which its `runAsNonRoot` forbids",
            "Every pod stays in CreateContainerConfigError.",
            "run it as another user or, if the namespace's Pod Security level admits root,",
            [Edit((*demanded_at, "runAsNonRoot"), False)],
        )


@rule("group-without-user", Severity.WARNING, Category.PODS, Workload)
def group_without_user(workload: Workload, index: Index) -> Outcomes:
    """A pod sets `runAsGroup` and no `runAsUser`.

    The API server accepts it, and containerd refuses to create the pod's sandbox, even if each container names its
    user. It works where admission adds a user, as on OpenShift. On a container, `runAsGroup` can stand alone.

    Bad:
        pod: {securityContext: {runAsGroup: 1000}}

    Good:
        pod: {securityContext: {runAsUser: 1000, runAsGroup: 1000}}
    """
    context = workload.pod.get(_CONTEXT, {})
    if "runAsGroup" in context and "runAsUser" not in context:
        path = (*workload.pod_path, _CONTEXT, "runAsGroup")
        yield Violation(
            workload.manifest,
            path,
            f"the pods of {workload.manifest} have a `runAsGroup`, but no `runAsUser`",
            "Under containerd, every pod stays in ContainerCreating.",
            "set `runAsUser` beside it or, to run as the image's user and group,",
            [Edit(path)],
        )
