"""Rules on pods that have no PodDisruptionBudget, or one that cannot count them."""

from rngen.checks.references.near_misses import near_miss
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.selectors import LabelIndex, Selection
from rngen.kube.violation import Violation
from rngen.kube.workload_kinds import BATCH_KINDS
from rngen.kube.workloads import SCALABLE_KINDS, Workload


@rule("pdb-selects-job-pods", Severity.WARNING, Category.AVAILABILITY, Index, reach=Reach.LINKED)
def pdb_selects_job_pods(_: Index, index: Index) -> Outcomes:
    """A PodDisruptionBudget also selects the pods of a Job.

    With `maxUnavailable` or a percentage, the controller asks each pod's owner how many there should be. A Job cannot
    say, so while one of its pods exists, even a finished one, the budget allows no eviction at all.

    Bad:
        Deployment: {spec: {template: {metadata: {labels: {team: shop}}}}}
        PodDisruptionBudget: {spec: {selector: {matchLabels: {app: null, team: shop}}}}
        Job:
          spec:
            template:
              metadata: {labels: {team: shop}}
              spec: {restartPolicy: Never, containers: [{name: migrate, image: "shop:1"}]}

    Good:
        Deployment: {spec: {template: {metadata: {labels: {team: shop}}}}}
        Job:
          spec:
            template:
              metadata: {labels: {team: shop}}
              spec: {restartPolicy: Never, containers: [{name: migrate, image: "shop:1"}]}
    """
    jobs: dict[str, LabelIndex[Workload]] = {}
    for manifest in index.authored_of(*BATCH_KINDS):
        job = index.workloads[manifest]
        jobs.setdefault(index.namespace_of(manifest), LabelIndex()).add(job.labels, job)
    if not jobs:
        return
    for budget in index.authored_of("PodDisruptionBudget"):
        spec = budget.spec
        candidates = jobs.get(index.namespace_of(budget)) or jobs.get("")
        needs_a_total = "maxUnavailable" in spec or isinstance(spec.get("minAvailable"), str)
        if not candidates or not needs_a_total or "selector" not in spec:
            continue
        selected = candidates.select(spec["selector"])
        if selected:
            yield Violation(
                budget,
                ("spec", "selector"),
                f"{budget} selects the pods of {selected[0].manifest}",
                "While one of those exists, the controller cannot count the pods and allows no eviction.",
                "select a label that the Job's pods do not have",
            )


@rule("no-pdb", Severity.NOTE, Category.AVAILABILITY, Index, reach=Reach.LINKED)
def no_pdb(_: Index, index: Index) -> Outcomes:
    """A workload runs several pods, and no PodDisruptionBudget covers them.

    Drains of several nodes, as in an upgrade, may then evict all of them at once.

    Bad:
        PodDisruptionBudget: null

    Good:
        PodDisruptionBudget: {spec: {maxUnavailable: 1}}
    """
    covered = _covered_workloads(index)
    for manifest, workload in index.workloads.items():
        if workload in covered or manifest.kind not in SCALABLE_KINDS or not index.is_first(manifest):
            continue
        fewest = index.replica_range(workload)[0]
        if fewest > 1:
            yield Violation(
                manifest,
                ("metadata", "name"),
                f"no PodDisruptionBudget covers the {fewest} pods of {manifest}",
                "A drain may evict all of them at once.",
                "add one with `maxUnavailable: 1`",
            )


def _covered_workloads(index: Index) -> set[Workload]:
    covered: set[Workload] = set()
    # Selections that are one wider selection less some exceptions leave out only the exceptions that they all share.
    left_out: dict[Selection[Workload], set[Workload]] = {}
    budgets = {budget: index.covered_by(budget) for budget in index.authored_of("PodDisruptionBudget")}
    # A budget that misses its workload is for `pdb-selects-nothing` to report.
    misses = (near_miss(budget, budget.spec.get("selector"), index) for budget in budgets if not budgets[budget])
    covered.update(miss.workload for miss in misses if miss and miss.workload)
    for selection in set(budgets.values()):
        if selection.wider is None:
            covered.update(selection)
        else:
            left_out.setdefault(selection.wider, set(selection.exceptions)).intersection_update(selection.exceptions)
    for wider, exceptions in left_out.items():
        covered.update(wider.without(exceptions))
    return covered
