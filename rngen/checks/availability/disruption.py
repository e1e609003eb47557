"""Rules on PodDisruptionBudgets."""

from collections.abc import Iterable
from itertools import islice
from operator import sub
from typing import NamedTuple

from rngen.capacity.footprint import pods_of
from rngen.checks.references.near_misses import may_run_pods_unseen, near_miss
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import counted, listed
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.selectors import Selection, is_malformed
from rngen.kube.violation import Violation
from rngen.kube.workloads import SCALABLE_KINDS, Workload
from rngen.yamlio.edits import Edit

_MOST_NAMED = 3


@rule("pdb-blocks-drain", Severity.ERROR, Category.AVAILABILITY, Manifest, "PodDisruptionBudget", reach=Reach.LINKED)
def pdb_blocks_drain(budget: Manifest, index: Index) -> Outcomes:
    """A PodDisruptionBudget allows no eviction.

    `kubectl drain`, node upgrades and the cluster autoscaler then wait on these pods for ever, or until somebody
    forces them. The budget is checked at the fewest pods that the workload runs, as drains tend to come at quiet
    times. Percentages round up: `minAvailable: 80%` of four pods is all four.

    Bad:
        PodDisruptionBudget: {spec: {maxUnavailable: null, minAvailable: 80%}}

    Good:
        PodDisruptionBudget: {spec: {maxUnavailable: 25%}}
    """
    spec = budget.spec
    if "maxUnavailable" in spec and ("minAvailable" in spec or pods_of(spec["maxUnavailable"], 1) != 0):
        return  # the API server rejects both fields together, which another rule says
    covered = index.covered_by(budget)
    count, fewest, most = index.derived_from(covered, _coverage)
    pods = fewest or min(1, most)
    required = pods_of(spec.get("minAvailable", pods), pods) or 0
    if not pods or required < pods:
        return
    names = _names(covered, count)
    path = ("spec", "maxUnavailable" if "maxUnavailable" in spec else "minAvailable")
    edits = [Edit(("spec", "maxUnavailable"), 1)]
    if "minAvailable" in spec:
        scope = " at its minimum" if fewest < most else ""
        cause = f"It requires {counted(required, 'pod')}, and {names} runs {pods}{scope}."
        edits.insert(0, Edit(path))
    elif "maxUnavailable" in spec:
        cause = "It lets no pod be unavailable."
    else:
        cause = "It sets no limit, which allows nothing."
    advice = "let one pod go at a time"
    if pods == 1:
        advice += ", and run a second if one must always be up"
    yield Violation(
        budget,
        path,
        f"{budget} allows no eviction of {names}",
        f"{cause} Every eviction is refused, so node drains and upgrades hang.",
        advice,
        edits,
    )


class _Coverage(NamedTuple):
    workloads: int
    fewest_pods: int
    most_pods: int


def _coverage(selected: Selection[Workload], index: Index) -> _Coverage:
    if selected.wider is None:
        return _add_up(selected, index)
    whole = index.derived_from(selected.wider, _coverage)
    return _Coverage(*map(sub, whole, _add_up(selected.exceptions, index)))


def _add_up(workloads: Iterable[Workload], index: Index) -> _Coverage:
    ranges = [index.replica_range(workload) for workload in workloads if workload.manifest.kind in SCALABLE_KINDS]
    return _Coverage(len(ranges), sum(low for low, _ in ranges), sum(high for _, high in ranges))


def _names(selected: Selection[Workload], count: int) -> str:
    scalable = (workload for workload in selected if workload.manifest.kind in SCALABLE_KINDS)
    names = [f"`{workload.manifest.name}`" for workload in islice(scalable, _MOST_NAMED)]
    if count > _MOST_NAMED:
        names.append(f"{count - _MOST_NAMED} more")
    return listed(names)


@rule(
    "pdb-selects-nothing", Severity.WARNING, Category.AVAILABILITY, Manifest, "PodDisruptionBudget", reach=Reach.LINKED
)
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
    if index.covered_by(budget):
        return
    selector = budget.spec.get("selector")
    if selector and any(map(is_malformed, selector.get("matchExpressions", ()))):
        return
    miss = near_miss(budget, selector, index)
    if not miss and selector is not None and index.derived(may_run_pods_unseen):
        yield Skipped(str(budget), "the pods that it selects are not in the input")
        return
    path: DataPath = ("spec", "selector")
    cause = "No pod template in its namespace matches."
    edits = []
    if miss:
        cause = miss.cause
        if miss.workload and miss.workload.selector:
            edits.append(Edit(path, miss.workload.selector))
        path += miss.path
    yield Violation(
        budget,
        path,
        f"{budget} selects no pod",
        f"{cause} A drain may evict all the pods that it was meant to protect at once.",
        "select labels of the pod template, in the workload's namespace",
        edits,
    )


@rule("pdb-overlap", Severity.ERROR, Category.AVAILABILITY, Index, reach=Reach.LINKED)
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
        for workload in index.covered_by(budget):
            # A drain does not evict a DaemonSet's pods.
            if first.setdefault(workload, budget) is not budget and workload.manifest.kind != "DaemonSet":
                yield Violation(
                    budget,
                    ("spec", "selector"),
                    f"{budget} and `{first[workload].name}` both select the pods of {workload.manifest}",
                    "Evicting a pod that has two budgets fails with error 500, so node drains and upgrades hang.",
                    "remove one of them, or narrow its selector",
                )
                break
