"""Rules on the connection limits of a profile's dependencies."""

from bisect import bisect

from rngen.capacity.budgets import (
    Budget,
    Share,
    connection_budgets,
)
from rngen.capacity.footprint import surge
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.diagnostics.finding import Severity, Skipped
from rngen.diagnostics.wording import closest, counted, listed
from rngen.kube.index import Index
from rngen.kube.violation import Violation
from rngen.kube.workload_kinds import DAEMON_SET
from rngen.yamlio.edits import Edit


@rule("connections-exceeded", Severity.ERROR, Category.QUOTA, Index, reach=Reach.LINKED)
def connections_exceeded(_: Index, index: Index) -> Outcomes:
    """The pods' pools add up to more connections than a dependency accepts.

    Every pod opens its own pool, so scaling up can take the database down just when load is highest. It is an error
    at the maxima, and a warning if only the extra pods of rollouts go over, or if a pool seems to misspell its
    dependency.

    Bad:
        profile: {dependencies: {postgres: {maxConnections: 200}}}
        workload: {connections: {postgres: 20}, autoscaling: {maxReplicas: 30}}

    Good:
        profile: {dependencies: {postgres: {maxConnections: 200}}}
        workload: {connections: {postgres: 5}, autoscaling: {maxReplicas: 30}}
    """
    for daemon_set in index.of_kind(DAEMON_SET.name):
        if daemon_set.facts.connections:
            yield Skipped(str(daemon_set), "its connections depend on the number of nodes")
    budgets = index.derived(connection_budgets)
    unused = [budget.name for budget in budgets if not budget.shares]
    for budget in budgets:
        if budget.limit is None:
            meant = closest(budget.name, unused)
            if meant:
                yield _misspelt(budget, meant)
            else:
                yield Skipped(f"`{budget.name}`", "the profile gives no `maxConnections` for the dependency")
        elif budget.shares and budget.mid_rollout > budget.limit:
            yield _too_many_connections(budget, budget.limit)


def _misspelt(budget: Budget, meant: str) -> Violation:
    return Violation(
        budget.shares[0].size.workload.manifest,
        ("connections", budget.name),
        f"there is no dependency `{budget.name}`, and nothing connects to `{meant}`",
        "These connections are held against no limit.",
        f"did you mean `{meant}`?",
        severity=Severity.WARNING,
        at_key=True,
    )


def _too_many_connections(budget: Budget, limit: int) -> Violation:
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
    fixes = {}
    if at_maxima:
        fixes["at the maxima"] = _pool_or_maximum(room // max(1, size.maximum), room // max(1, pool))
    fixes["with rollouts too"] = _pool_or_maximum(rolling_pool, _most_pods(shares[0], rolling_room))
    advice = [f"{fix} for `{size.workload.manifest.name}` fits {when}" for when, fix in fixes.items() if fix]
    load = f"{budget.at_maxima:,}" if at_maxima else f"{budget.mid_rollout:,} in a rollout"
    path = ("connections", budget.name)
    return Violation(
        size.workload.manifest,
        path,
        f"`{budget.name}` accepts {limit:,} connections, but gets {load} at the maxima",
        f"That is {listed(terms, most=4)}. New pods are refused a connection just when load is highest.",
        "\n".join(advice) or "shrink the pools or maxima of several workloads, or put a connection pooler in front",
        [Edit(path, rolling_pool)] if rolling_pool > 0 else (),
        None if at_maxima else Severity.WARNING,
    )


def _pool_or_maximum(pool: int, pods: int) -> str:
    """Return a phrase that offers those of the two values that are above zero."""
    options = []
    if pool > 0:
        options.append(f"a pool of {pool}")
    if pods > 0:
        options.append(f"a maximum of {counted(pods, 'pod')}")
    return " or ".join(options)


def _most_pods(share: Share, room: int) -> int:
    """Return the largest maximum whose rollout stays within `room`."""
    candidates = range(1, share.size.maximum + 1)
    return bisect(candidates, room, key=lambda pods: (pods + surge(share.size.workload, pods)) * share.per_pod)
