"""The rule on a mesh's proxy at shutdown."""

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.diagnostics.finding import Severity
from rngen.kube.hooks import sleep_seconds
from rngen.kube.index import Index
from rngen.kube.mesh import ISTIO_CONFIG, LINKERD_WAIT, injected_proxy
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload


@rule("mesh-proxy-stops-first", Severity.WARNING, Category.AVAILABILITY, Workload, reach=Reach.WORKLOAD)
def mesh_proxy_stops_first(workload: Workload, index: Index) -> Outcomes:
    """The proxy that Istio or Linkerd injects stops while the application still works.

    As an ordinary container, the proxy gets SIGTERM when the pod is deleted. Istio's leaves five seconds later, and
    Linkerd's takes no new connections. The pod then has no network for the rest of its preStop sleep and its drain.

    A native sidecar stops last, and passes. Istio injects one by default from its release 1.27. So this is a warning
    where the pod turns that off or Kubernetes is older than 1.33, and a note where the input does not say.

    Bad:
        Deployment:
          spec:
            template:
              metadata:
                labels: {sidecar.istio.io/inject: "true"}
                annotations: {sidecar.istio.io/nativeSidecar: "false"}

    Good:
        Deployment:
          spec:
            template:
              metadata:
                labels: {sidecar.istio.io/inject: "true"}
                annotations: {sidecar.istio.io/nativeSidecar: "true"}
    """
    proxy = injected_proxy(workload, index)
    if not proxy or proxy.is_native or proxy.drain_seconds is None or not workload.main:
        return
    sleep = sleep_seconds(workload.main.data.get("lifecycle", {}).get("preStop", {}))
    if not sleep or sleep < proxy.drain_seconds:
        return
    grace = workload.grace_seconds
    longer_drain = f'`{LINKERD_WAIT}: "{grace}"`'
    if proxy.mesh == "Istio":
        longer_drain = f'`{ISTIO_CONFIG}: "terminationDrainDuration: {grace}s"`'
    condition = "" if proxy.is_native is False else "Unless the mesh injects it as a native sidecar, "
    yield Violation(
        workload.manifest,
        (*workload.main.path, "lifecycle", "preStop"),
        f"{workload.main} sleeps {sleep}s before it stops, but its {proxy.mesh} proxy waits {proxy.drain_seconds}s",
        f"{condition}the last requests fail in every rollout, scale-down and drain.".capitalize(),
        f'annotate the pods `{proxy.native_annotation}: "true"`, or {longer_drain}',
        severity=Severity.NOTE if proxy.is_native is None else None,
    )
