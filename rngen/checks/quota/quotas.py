"""Rules on ResourceQuotas and a profile's `quota`."""

from collections import defaultdict
from functools import partial
from itertools import starmap

from rngen.capacity.budgets import (
    Budget,
    Share,
    binding_keys,
    format_charge,
    is_counted,
    is_scoped,
    quota_budgets,
    quota_subject,
    rollout_cost,
    workloads_under,
)
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import listed
from rngen.kube.index import Index
from rngen.kube.quantities import has_wrong_unit, is_bytes
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container
from rngen.yamlio.edits import Edit


def _valid_budgets(index: Index) -> list[Budget]:
    """Return the budgets without those whose limit has the wrong unit, which is a finding of its own."""
    mistyped = {
        (quota.manifest, key)
        for quota, key in binding_keys(index)
        if is_bytes(key) and has_wrong_unit(key, quota.hard[key])
    }
    budgets = index.derived(quota_budgets)
    return [budget for budget in budgets if (budget.manifest, budget.name) not in mistyped]


@rule("quota-exceeded", Severity.ERROR, Category.QUOTA, Index, reach=Reach.LINKED)
def quota_exceeded(_: Index, index: Index) -> Outcomes:
    """The quota has no room for a rollout, or for one workload at its maximum.

    The API server refuses the pods that do not fit, and says so only in the ReplicaSet's events. The quota is a
    profile's `quota` or a ResourceQuota in the input. It must hold all minima plus the most expensive rollout, and
    each workload's maximum while the others are at their minima. Sidecars count. `rngen capacity` shows the sums.

    Bad:
        ResourceQuota: {spec: {hard: {requests.cpu: 4}}}

    Good:
        ResourceQuota: {spec: {hard: {requests.cpu: 8}}}
    """
    held_back = defaultdict(list)
    for budget in index.derived(_valid_budgets):
        if budget.has_no_room_to_roll:
            yield _no_room_to_roll(budget, budget.limit or 0)
        else:
            for share in budget.held_back:
                held_back[share.size.workload].append((budget, share))
    for limits in held_back.values():
        (budget, share), *looser = sorted(limits, key=lambda limit: _pods_that_fit(*limit))
        yield _cannot_grow(budget, share, [f"`{other.name}`" for other, _ in looser], index)


def _pods_that_fit(budget: Budget, share: Share) -> int:
    """Return how many pods of a workload fit while the others are at their minima."""
    return share.size.minimum + ((budget.limit or 0) - budget.at_minima) // share.per_pod


def _no_room_to_roll(budget: Budget, limit: int) -> Violation:
    amount = partial(format_charge, budget.name)
    most_expensive = max(budget.shares, key=rollout_cost, default=None)
    if budget.at_minima > limit or not most_expensive:
        message = f"the workloads need {amount(budget.at_minima)} of `{budget.name}` at their minima"
        why = "Pods that do not fit are refused, so some workloads never reach their minimum."
    else:
        name = most_expensive.size.workload.manifest.name
        message = (
            f"the minima and a rollout of `{name}` need {amount(budget.at_minima_with_a_rollout)} of `{budget.name}`"
        )
        why = f"The minima take {amount(budget.at_minima)}. The rollout's extra pods are refused, so it slows or hangs."
    advice = f"raise the quota to {amount(budget.at_minima_with_a_rollout)} or more, or lower requests or minima"
    return Violation(budget.manifest, budget.path, f"{message}, but the quota is {amount(limit)}", why, advice)


def _cannot_grow(budget: Budget, share: Share, looser: list[str], index: Index) -> Violation:
    size, per_pod = share
    amount = partial(format_charge, budget.name)
    autoscaler = index.autoscalers_of(size.workload)[0]
    others = budget.at_minima - size.minimum * per_pod
    fits = _pods_that_fit(budget, share)
    message = (
        f"`{size.workload.manifest.name}` can reach only {fits} of its {size.maximum} pods within the quota on "
        f"`{budget.name}`"
    )
    why = f"Each pod takes {amount(per_pod)} of a quota of {amount(budget.limit or 0)}"
    if others:
        why += f", and the other workloads take {amount(others)} at their minima"
    why += ". Further pods are refused, while the autoscaler reports that it has scaled."
    advice = f"raise the quota to {amount(others + size.maximum * per_pod)} or more"
    if looser:
        advice += f", and that on {listed(looser)} too"
    edits = []
    if fits:
        advice += ", or"
        edits.append(Edit(autoscaler.max_path, fits))
    return Violation(autoscaler.manifest, autoscaler.max_path, message, why, advice, edits)


@rule("quota-overcommitted", Severity.WARNING, Category.QUOTA, Index, reach=Reach.LINKED)
def quota_overcommitted(_: Index, index: Index) -> Outcomes:
    """The workloads cannot all be at their maxima within the quota.

    Each can grow while the others are quiet, but load tends to reach them together, and the last to ask gets nothing.
    Waive this where their peaks are known to differ.

    Bad:
        ResourceQuota: {spec: {hard: {pods: 16}}}
        Deployment/cart: {spec: {selector: {matchLabels: {app: cart}}, template: {metadata: {labels: {app: cart}}}}}
        HorizontalPodAutoscaler/cart: {spec: {scaleTargetRef: {name: cart}}}

    Good:
        ResourceQuota: {spec: {hard: {pods: 24}}}
        Deployment/cart: {spec: {selector: {matchLabels: {app: cart}}, template: {metadata: {labels: {app: cart}}}}}
        HorizontalPodAutoscaler/cart: {spec: {scaleTargetRef: {name: cart}}}
    """
    for budget in index.derived(_valid_budgets):
        limit = budget.limit or 0
        amount = partial(format_charge, budget.name)
        if budget.at_maxima > limit and not budget.has_no_room_to_roll and not budget.held_back:
            yield Violation(
                budget.manifest,
                budget.path,
                f"all maxima together need {amount(budget.at_maxima)} of `{budget.name}`, but the quota is "
                f"{amount(limit)}",
                "When load reaches several workloads at once, those that scale last have their new pods refused.",
                f"raise the quota to {amount(budget.at_maxima)} or more, or lower some maxima; `rngen capacity` shows "
                "each share",
            )


@rule("quota-needs-resources", Severity.ERROR, Category.QUOTA, Index, reach=Reach.WORKLOAD)
def quota_needs_resources(_: Index, index: Index) -> Outcomes:
    """A container lacks a request or limit that the quota counts.

    Under a quota on CPU or memory, every container must state that request or limit, or get it from a LimitRange. The
    Deployment is accepted, and all its pods are refused. If the cluster has a LimitRange, add it to the input.

    Bad:
        ResourceQuota: {spec: {hard: {limits.cpu: 20}}}

    Good:
        ResourceQuota: {spec: {hard: {limits.cpu: 20}}}
        LimitRange: {spec: {limits: [{type: Container, default: {cpu: 1}}]}}
    """
    for manifest in filter(is_scoped, index.of_kind("ResourceQuota")):
        yield Skipped(str(manifest), "a quota with scopes is not added up")
    lacking: defaultdict[Container, dict[tuple[str, str], str]] = defaultdict(dict)
    for quota, key in binding_keys(index):
        side, resource = quota_subject(key) or ("", "")
        for workload in workloads_under(quota, index):
            if not is_counted(workload):
                yield Skipped(str(workload.manifest), "its pods are left out of the sums against a quota")
            if resource in ("cpu", "memory") and not workload.pod.get("resources"):
                for container in workload.containers:
                    amounts = container.limits if side == "limits" else container.requests
                    if resource not in amounts:
                        lacking[container][side, resource] = key
    yield from starmap(_must_specify, lacking.items())


def _must_specify(container: Container, keys: dict[tuple[str, str], str]) -> Violation:
    """Report what a container lacks. `keys` maps each missing side and resource to the quota's key."""
    amounts = [f"{resource} {side[:-1]}" for side, resource in keys]
    return Violation(
        container.manifest,
        (*container.path, "resources", *next(iter(keys))),
        f"{container} has no {listed(amounts, 'or')}, which the quota requires",
        f"Every pod of {container.manifest} is refused with `must specify {next(iter(keys.values()))}`.",
        f"give it {listed(f'a {amount}' for amount in amounts)}, or give the namespace a LimitRange with defaults",
    )
