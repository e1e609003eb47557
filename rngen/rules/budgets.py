"""Quotas and connection limits."""

from bisect import bisect
from functools import partial

from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import counted, listed
from rngen.kube.budgets import (
    Budget,
    Share,
    binding_keys,
    connection_budgets,
    format_charge,
    is_counted,
    is_scoped,
    quota_budgets,
    quota_subject,
    rollout_cost,
    workloads_under,
)
from rngen.kube.footprint import surge
from rngen.kube.index import Index
from rngen.kube.manifest import Edit
from rngen.kube.problem import Problem
from rngen.kube.quantities import has_wrong_unit, is_bytes
from rngen.kube.workloads import Container
from rngen.rules.registry import Outcomes, Unjudged, rule


def _sound_budgets(index: Index) -> list[Budget]:
    """A quota of `4000m` of memory has a finding of its own, and its sums would only repeat that."""
    mistyped = {
        (quota.manifest, key)
        for quota, key in binding_keys(index)
        if is_bytes(key) and has_wrong_unit(key, quota.hard[key])
    }
    return [budget for budget in quota_budgets(index) if (budget.manifest, budget.name) not in mistyped]


@rule("quota-exceeded", Severity.ERROR, Index)
def quota_exceeded(_: Index, index: Index) -> Outcomes:
    """The quota has no room for a rollout, or for one workload at its maximum.

    The API server refuses the pods that do not fit, and says so only in the ReplicaSet's events. The quota is a
    profile's `quota` or a ResourceQuota in the input. It must hold all minima plus the dearest single rollout, and
    each workload's maximum while the others are at their minima. Sidecars count. `rngen capacity` shows the sums.

    Bad:
        ResourceQuota: {spec: {hard: {requests.cpu: 4}}}

    Good:
        ResourceQuota: {spec: {hard: {requests.cpu: 8}}}
    """
    for budget in index.derived(_sound_budgets):
        if budget.has_no_room_to_roll:
            yield _no_room_to_roll(budget, budget.limit or 0)
        else:
            yield from (_cannot_grow(budget, share, index) for share in budget.held_back)


def _no_room_to_roll(budget: Budget, limit: int) -> Problem:
    amount = partial(format_charge, budget.name)
    dearest = max(budget.shares, key=rollout_cost, default=None)
    if budget.at_minima > limit or not dearest:
        message = f"the workloads need {amount(budget.at_minima)} of `{budget.name}` at their minima"
        why = "Pods that do not fit are refused, so some workloads never reach their minimum."
    else:
        name = dearest.size.workload.manifest.name
        message = (
            f"the minima and a rollout of `{name}` need {amount(budget.at_minima_with_a_rollout)} of `{budget.name}`"
        )
        why = f"The minima take {amount(budget.at_minima)}. The rollout's extra pods are refused, so it slows or hangs."
    advice = f"raise the quota to {amount(budget.at_minima_with_a_rollout)} or more, or lower requests or minima"
    return Problem(budget.manifest, budget.path, f"{message}, but the quota is {amount(limit)}", why, advice)


def _cannot_grow(budget: Budget, share: Share, index: Index) -> Problem:
    amount, (size, per_pod) = partial(format_charge, budget.name), share
    limit, autoscaler = budget.limit or 0, index.autoscalers_of(size.workload)[0]
    others = budget.at_minima - size.minimum * per_pod
    fits = (limit - others) // per_pod
    return Problem(
        autoscaler.manifest,
        autoscaler.max_path,
        f"`{size.workload.manifest.name}` can reach only {fits} of its {size.maximum} pods within the quota on "
        f"`{budget.name}`",
        f"Each pod takes {amount(per_pod)} of a quota of {amount(limit)}"
        + (f", and the other workloads take {amount(others)} at their minima" if others else "")
        + ". Further pods are refused, while the autoscaler reports that it has scaled.",
        f"raise the quota to {amount(others + size.maximum * per_pod)} or more{', or' if fits else ''}",
        [Edit(autoscaler.max_path, fits)] if fits else (),
    )


@rule("quota-overcommitted", Severity.WARNING, Index)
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
    for budget in index.derived(_sound_budgets):
        limit, amount = budget.limit or 0, partial(format_charge, budget.name)
        if budget.at_maxima > limit and not budget.has_no_room_to_roll and not budget.held_back:
            yield Problem(
                budget.manifest,
                budget.path,
                f"all maxima together need {amount(budget.at_maxima)} of `{budget.name}`, but the quota is "
                f"{amount(limit)}",
                "When load reaches several workloads at once, those that scale last have their new pods refused.",
                f"raise the quota to {amount(budget.at_maxima)} or more, or lower some maxima; `rngen capacity` shows "
                "each share",
            )


@rule("quota-needs-resources", Severity.ERROR, Index)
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
        yield Unjudged(str(manifest), "a quota with scopes is not added up")
    for quota, key in binding_keys(index):
        side, resource = quota_subject(key) or ("", "")
        for workload in workloads_under(quota, index):
            if not is_counted(workload):
                yield Unjudged(str(workload.manifest), "its pods are left out of the sums against a quota")
            if resource in ("cpu", "memory") and not workload.pod.get("resources"):
                for container in workload.containers:
                    if resource not in (container.limits if side == "limits" else container.requests):
                        yield _must_specify(container, side, resource, key)


def _must_specify(container: Container, side: str, resource: str, key: str) -> Problem:
    return Problem(
        container.manifest,
        (*container.path, "resources", side, resource),
        f"{container} has no {resource} {side[:-1]}, which the quota on `{key}` requires",
        f"Every pod of {container.manifest} is refused with `must specify {key}`.",
        f"give it a {resource} {side[:-1]}, or give the namespace a LimitRange with a default",
    )


@rule("connections-exceeded", Severity.ERROR, Index)
def connections_exceeded(_: Index, index: Index) -> Outcomes:
    """The pods' pools add up to more connections than a dependency accepts.

    Every pod opens its own pool, so scaling up can take the database down just when load is highest. It is an error
    at the maxima, and a warning if only the extra pods of rollouts go over.

    Bad:
        profile: {dependencies: {postgres: {maxConnections: 200}}}
        workload: {connections: {postgres: 20}, autoscaling: {maxReplicas: 30}}

    Good:
        profile: {dependencies: {postgres: {maxConnections: 200}}}
        workload: {connections: {postgres: 5}, autoscaling: {maxReplicas: 30}}
    """
    for budget in connection_budgets(index):
        if budget.limit is None:
            yield Unjudged(f"`{budget.name}`", "the profile gives no `maxConnections` for the dependency")
        elif budget.shares and budget.mid_rollout > budget.limit:
            yield _too_many_connections(budget, budget.limit)


def _too_many_connections(budget: Budget, limit: int) -> Problem:
    shares = sorted(budget.shares, key=lambda share: -share.size.rolling_maximum * share.per_pod)
    size, pool = shares[0]
    at_maxima = budget.at_maxima > limit
    terms = (
        f"{counted(size.maximum if at_maxima else size.rolling_maximum, 'pod')} of `{size.workload.manifest.name}` "
        f"with a pool of {pool}"
        for size, pool in shares
    )
    room = limit - (budget.at_maxima - size.maximum * pool)
    rolling_room = limit - (budget.mid_rollout - size.rolling_maximum * pool)
    rolling_pool = rolling_room // max(1, size.rolling_maximum)
    ways = [
        ("at the maxima", _ways(room // max(1, size.maximum), room // max(1, pool)) if at_maxima else ""),
        ("with rollouts too", _ways(rolling_pool, _most_pods(shares[0], rolling_room))),
    ]
    advice = [f"{way} for `{size.workload.manifest.name}` fits {when}" for when, way in ways if way]
    load = f"{budget.at_maxima:,}" if at_maxima else f"{budget.mid_rollout:,} in a rollout"
    path = ("connections", budget.name)
    return Problem(
        size.workload.manifest,
        path,
        f"`{budget.name}` accepts {limit:,} connections, but gets {load} at the maxima",
        f"That is {listed(terms, most=4)}. New pods are refused a connection just when load is highest.",
        "\n".join(advice) or "shrink the pools or maxima of several workloads, or put a connection pooler in front",
        [Edit(path, rolling_pool)] if rolling_pool > 0 else (),
        None if at_maxima else Severity.WARNING,
    )


def _ways(pool: int, pods: int) -> str:
    return " or ".join([f"a pool of {pool}"] * (pool > 0) + [f"a maximum of {counted(pods, 'pod')}"] * (pods > 0))


def _most_pods(share: Share, room: int) -> int:
    """The largest maximum whose rollout stays within `room`."""
    candidates = range(1, share.size.maximum + 1)
    return bisect(candidates, room, key=lambda pods: (pods + surge(share.size.workload, pods)) * share.per_pod)
