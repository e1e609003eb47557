"""Disruption budgets."""

from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import counted, listed
from rngen.kube.footprint import pods_of
from rngen.kube.index import Index
from rngen.kube.manifest import Edit, Manifest
from rngen.kube.problem import Problem
from rngen.kube.workloads import SCALABLE_KINDS, Workload
from rngen.rules.near_misses import may_run_pods_unseen, near_miss
from rngen.rules.registry import Outcomes, Unjudged, rule


def covered_by(budget: Manifest, index: Index) -> list[Workload]:
    """A PDB without a selector covers nothing, and one with `{}` its whole namespace."""
    selector = budget.spec.get("selector")
    return [] if selector is None else index.selected_by(budget.namespace, selector)


@rule("pdb-blocks-drain", Severity.ERROR, Manifest, "PodDisruptionBudget")
def pdb_blocks_drain(budget: Manifest, index: Index) -> Outcomes:
    """A PodDisruptionBudget allows no eviction.

    `kubectl drain`, node upgrades and the cluster autoscaler then wait on these pods for ever, or until somebody
    forces them. The budget is judged at the fewest pods that the workload runs, as drains tend to come at quiet
    times. Percentages round up: `minAvailable: 80%` of four pods is all four.

    Bad:
        PodDisruptionBudget: {spec: {maxUnavailable: null, minAvailable: 80%}}

    Good:
        PodDisruptionBudget: {spec: {maxUnavailable: 25%}}
    """
    spec = budget.spec
    field = "minAvailable" if "minAvailable" in spec else "maxUnavailable"
    if "maxUnavailable" in spec and (field == "minAvailable" or pods_of(spec[field], 1) != 0):
        return  # the API server rejects both fields together, which another rule says
    workloads = [workload for workload in covered_by(budget, index) if workload.manifest.kind in SCALABLE_KINDS]
    ranges = [index.replica_range(workload) for workload in workloads]
    pods = sum(low for low, _ in ranges) or min(1, sum(high for _, high in ranges))
    if not pods or (field == "minAvailable" and (pods_of(spec[field], pods) or 0) < pods):
        return
    names = listed((f"`{workload.manifest.name}`" for workload in workloads), most=3)
    if field == "minAvailable":
        scope = " at its minimum" if any(low < high for low, high in ranges) else ""
        cause = f"It requires {counted(pods_of(spec[field], pods) or 0, 'pod')}, and {names} runs {pods}{scope}."
    else:
        cause = "It lets no pod be unavailable." if field in spec else "It sets no limit, which allows nothing."
    yield Problem(
        budget,
        ("spec", field),
        f"{budget} allows no eviction of {names}",
        f"{cause} Every eviction is refused, so node drains and upgrades hang.",
        "let one pod go at a time" + (", and run a second if one must always be up" if pods == 1 else ""),
        [*([Edit(("spec", field))] if field == "minAvailable" else []), Edit(("spec", "maxUnavailable"), 1)],
    )


@rule("pdb-selects-nothing", Severity.WARNING, Manifest, "PodDisruptionBudget")
def pdb_selects_nothing(budget: Manifest, index: Index) -> Outcomes:
    """A PodDisruptionBudget matches no pod.

    It selects pods in its own namespace, by the labels of the pod template and not those of the Deployment. One that
    matches nothing is accepted, and protects nothing.

    Bad:
        Deployment: {metadata: {labels: {tier: web}}}
        PodDisruptionBudget: {spec: {selector: {matchLabels: {tier: web}}}}

    Good:
        PodDisruptionBudget: {spec: {selector: {matchLabels: {app: shop}}}}
    """
    if covered_by(budget, index):
        return
    selector = budget.spec.get("selector")
    miss = near_miss(budget, selector, index)
    if not miss and selector is not None and index.derived(may_run_pods_unseen):
        yield Unjudged(str(budget), "the pods that it selects are not in the input")
        return
    meant = miss.workload.selector if miss and miss.workload else None
    yield Problem(
        budget,
        ("spec", "selector", *(miss.path if miss else ())),
        f"{budget} selects no pod",
        f"{miss.cause if miss else 'No pod template in its namespace matches.'} A drain may evict all the pods that it "
        "was meant to protect at once.",
        "select labels of the pod template, in the workload's namespace",
        [Edit(("spec", "selector"), meant)] if meant else (),
    )


@rule("pdb-overlap", Severity.ERROR, Index)
def pdb_overlap(_: Index, index: Index) -> Outcomes:
    """Two PodDisruptionBudgets select the same pods.

    The eviction API refuses any pod that has more than one, however generous each is.

    Bad:
        PodDisruptionBudget/everything: {spec: {selector: {matchLabels: null}}}

    Good:
        PodDisruptionBudget: {spec: {selector: {matchLabels: {app: shop}}}}
    """
    first: dict[Workload, Manifest] = {}
    for budget in filter(index.is_first, index.authored_of("PodDisruptionBudget")):
        for workload in covered_by(budget, index):
            # A drain does not evict a DaemonSet's pods.
            if first.setdefault(workload, budget) is not budget and workload.manifest.kind != "DaemonSet":
                yield Problem(
                    budget,
                    ("spec", "selector"),
                    f"{budget} and `{first[workload].name}` both select the pods of {workload.manifest}",
                    "Evicting a pod that has two budgets fails with error 500, so node drains and upgrades hang.",
                    "remove one of them, or narrow its selector",
                )
                break
