"""What ties the objects of a few workloads to those of others: names, selectors, namespaces and budgets.

It is all that a process sends back about a batch in which the rules find nothing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rngen.capacity.budgets import connection_budgets, quota_budgets
from rngen.data import DataPath, Json
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest
from rngen.kube.references import secret_makers
from rngen.kube.schema.validation import is_cluster_scoped
from rngen.kube.selectors import Selection
from rngen.kube.workloads import Workload

NAMESPACE_WIDE_KINDS = ("Namespace", "LimitRange", "ResourceQuota")
"""They bear on every workload in their namespace, so each batch is screened together with them."""

Key = str
"""`Service`, `Service/web` or `app=web`: a kind, an object's name or a pod's label."""


class TracedIndex(Index):
    """An index of one batch, which notes the names and labels that it is asked for."""

    def __init__(self, manifests: Sequence[Manifest], top_level: Index) -> None:
        super().__init__(manifests, top_level.version, top_level.facts, top_level.profile)
        self.top_level = top_level
        """The profile's own `objects`."""
        self.reaches_top_level = False
        self.wanted: set[Key] = set()
        self.selectors: set[tuple[tuple[str, str], ...]] = set()

    def same_name(self, kind: str, name: str) -> dict[str, Manifest]:
        self.wanted.add(f"{kind}/{name}")
        if kind not in NAMESPACE_WIDE_KINDS and self.top_level.same_name(kind, name):
            self.reaches_top_level = True
        return super().same_name(kind, name)

    def selected_by(self, namespace: str, selector: Json) -> Selection[Workload]:
        self.selectors.add(tuple(selector.get("matchLabels", {}).items()))
        return super().selected_by(namespace, selector)


class _Charge(NamedTuple):
    """The most that a batch takes of a quota or a connection limit."""

    namespace: str
    path: DataPath
    limit: int
    amount: int


class Links(NamedTuple):
    """One batch, as far as it can bear on another."""

    keys: set[Key]
    wanted: set[Key]
    """What the rules have looked for, and the batch's own names, which no other may have."""
    selectors: list[list[Key]]
    namespaces: set[str]
    charges: list[_Charge]

    @classmethod
    def of(cls, index: TracedIndex) -> "Links":
        """Return the links of a batch on which every rule has run."""
        kinds = set()
        names = {f"Secret/{name}" for name in index.derived(secret_makers)}
        for manifest in index.manifests:
            kind = qualified(manifest.kind, manifest.api_version)
            kinds.add(kind)
            if kind not in NAMESPACE_WIDE_KINDS:
                names.add(f"{kind}/{manifest.name}")
        labels = {f"{key}={value}" for workload in index.workloads.values() for key, value in workload.labels.items()}
        selectors = [[f"{key}={value}" for key, value in selector] for selector in index.selectors]
        return cls(kinds | names | labels, names | index.wanted, selectors, namespaces_in(index), list(_charges(index)))


def are_unlinked(batches: Sequence[Links]) -> bool:
    """Return whether the rules see the same in each batch as they would among all. In doubt, they do not."""
    namespaces = {namespace for batch in batches for namespace in batch.namespaces}
    if "" in namespaces and len(namespaces) > 1:
        return False  # where an object without a namespace goes depends on all the others
    holders: Counter[Key] = Counter()
    for batch in batches:
        holders.update(batch.keys)
    return _fit_their_budgets(batches) and not any(_reaches_another(batch, holders) for batch in batches)


def namespaces_in(index: Index) -> set[str]:
    """Return the namespaces of some objects, with an empty one if an object needs a namespace and names none."""
    return {
        manifest.namespace
        for manifest in index.manifests
        if manifest.namespace or not is_cluster_scoped(manifest.api_version, manifest.kind)
    }


def _reaches_another(batch: Links, holders: Counter[Key]) -> bool:
    def is_elsewhere(key: Key) -> bool:
        return holders[key] > 1 if key in batch.keys else key in holders

    # A selector can match another batch's pods only if each of its labels is on one of those.
    return any(map(is_elsewhere, batch.wanted)) or any(all(map(is_elsewhere, labels)) for labels in batch.selectors)


def _charges(index: Index) -> Iterator[_Charge]:
    for budget in (*index.derived(quota_budgets), *index.derived(connection_budgets)):
        if budget.limit is not None:
            amount = sum(max(size.rolling_minimum, size.rolling_maximum) * per_pod for size, per_pod in budget.shares)
            namespace = budget.manifest.namespace if budget.manifest else ""
            yield _Charge(namespace, budget.path, budget.limit, amount)


def _fit_their_budgets(batches: Sequence[Links]) -> bool:
    totals: Counter[tuple[str, DataPath]] = Counter()
    for batch in batches:
        for charge in batch.charges:
            totals[charge.namespace, charge.path] += charge.amount
            if totals[charge.namespace, charge.path] > charge.limit:
                return False
    return True
