"""Objects that are applied together, as they come from loading."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rngen.diagnostics.finding import Finding, Skipped
from rngen.kube.index import Index
from rngen.kube.manifest import count_kinds

if TYPE_CHECKING:
    from rngen.profile.profile import Profile

MANIFESTS = "manifests"
"""The name of a set that is no profile's."""


class Screened(NamedTuple):
    """What the rules have settled while a profile was rendered."""

    passed_rules: frozenset[str]
    skipped: Sequence[Skipped]
    kinds: Counter[tuple[str, str]]
    whole_index: Callable[[], Index]


@dataclass(frozen=True)
class ObjectSet:
    """One profile, or all the manifests that were given together."""

    index: Index
    findings: Sequence[Finding] = ()
    """What reading and the schemas found. `check` adds what the rules find."""
    name: str = MANIFESTS
    profile: "Profile | None" = None
    parts: Mapping[str, str] = field(default_factory=dict)
    """A profile's rendered text, by workload."""
    skipped: Sequence[str] = ()
    """Files in a directory that are neither manifests nor profiles."""
    layers: Sequence[str] = ()
    """Profile files in a directory that counted only as layers of others."""
    screened: Screened | None = None
    """If this is set, `index` has only the objects that are left to check."""

    def whole_index(self) -> Index:
        return self.screened.whole_index() if self.screened else self.index

    @property
    def kinds(self) -> Counter[tuple[str, str]]:
        """How many of all its objects have each `apiVersion` and `kind`."""
        if self.screened:
            return self.screened.kinds
        return count_kinds(self.index.manifests)
