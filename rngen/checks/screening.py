"""Runs the rules on each batch of workloads where it is rendered, so that `check` sees only what is left.

Screening reports nothing. `check` runs a rule again where it found something and, if the batches are linked, runs those
that compare workloads on all of them. So the findings do not depend on how the workloads were divided.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from rngen.checks.engine import subjects_by_type
from rngen.checks.links import NAMESPACE_WIDE_KINDS, Links, TracedIndex, are_unlinked, namespaces_in
from rngen.checks.registry import Reach, Rule, Stage
from rngen.checks.waivers import has_waivers
from rngen.diagnostics.finding import Skipped
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation
from rngen.object_set import Screened
from rngen.render.batches import Screen
from rngen.render.pipeline import RenderedProfile

T = TypeVar("T")


class Screening(NamedTuple):
    """What the rules made of one batch."""

    passed_alone: frozenset[str]
    """The rules that pass whatever else is in the profile."""
    passed_if_unlinked: frozenset[str]
    skipped: list[Skipped]
    links: Links | None
    """None if some rule has to see every workload."""
    is_clean: bool
    """Whether `check` can do without the batch's objects, unless it is linked to another."""


class _NeedsOtherWorkloadsError(Exception):
    """A rule has asked a stand-in for something that one batch cannot answer."""


class _OwnLookUps:
    """Stands in for an index, with only the look-ups that other workloads have no bearing on."""

    def __init__(self, index: Index) -> None:
        self.version = index.version
        self.profile = index.profile
        self.scaled_by = index.scaled_by
        self.target_of = index.target_of
        self.autoscalers_of = index.autoscalers_of
        self.replica_range = index.replica_range

    def __getattr__(self, name: str) -> NoReturn:
        raise _NeedsOtherWorkloadsError


class _TracedLookUps(_OwnLookUps):
    """Adds the look-ups whose answers hold for the whole profile if no batch is linked to another."""

    def __init__(self, index: TracedIndex) -> None:
        super().__init__(index)
        self.get = index.get
        self.same_name = index.same_name
        self.selected_by = index.selected_by
        self.covered_by = index.covered_by
        self.namespace_of = index.namespace_of
        self._index = index
        self._derived: dict[object, Any] = {}

    def of_kind(self, kind: str) -> Sequence[Manifest]:
        if self._index.of_kind(kind) or self._index.top_level.of_kind(kind):
            raise _NeedsOtherWorkloadsError
        self._index.wanted.add(kind)
        return ()

    def derived(self, build: Callable[[Index], T]) -> T:
        return Index.derived(cast(Index, self), build)


def screen_for(rules: Iterable[Rule]) -> Screen[Screening] | None:
    """Return the function that screens a batch with these rules, if there are any."""
    on_objects = [rule for rule in rules if rule.function and rule.stage is Stage.OBJECTS]
    return partial(_screen, on_objects) if on_objects else None


def _screen(rules: Sequence[Rule], top_level: Index, manifests: Sequence[Manifest]) -> Screening:
    """Run the rules on the objects of some workloads. `top_level` has the profile's own `objects`."""
    namespace_wide = top_level.derived(_namespace_wide_objects)
    namespaces = dict.fromkeys(manifest.namespace for manifest in manifests)
    context = [manifest for namespace in namespaces for manifest in namespace_wide.get(namespace, ())]
    index = TracedIndex([*context, *manifests], top_level)
    runner = _Runner(rules, index)
    own_look_ups = cast(Index, _OwnLookUps(index))
    across_workloads = []
    for rule in rules:
        try:
            runner.run_to_end(rule, index if rule.reach is Reach.WORKLOAD else own_look_ups)
        except _NeedsOtherWorkloadsError:
            across_workloads.append(rule)
    passed_alone = frozenset(runner.passed.difference(entry.rule for entry in runner.skipped))
    if not _workloads_stand_alone(index) or not _run_across(across_workloads, runner, index):
        return Screening(passed_alone, passed_alone, [], None, is_clean=False)
    is_clean = len(runner.passed) == len(rules) and not has_waivers(index)
    return Screening(passed_alone, frozenset(runner.passed), runner.skipped, Links.of(index), is_clean)


def settle(profile: RenderedProfile[Screening]) -> tuple[Index, Screened | None]:
    """Return the objects that are left to check, and what the screenings of all batches have settled."""
    screenings = [screening for screening in profile.screenings if screening]
    if not screenings or len(screenings) < len(profile.screenings):
        return profile.index(), None
    links = [screening.links for screening in screenings if screening.links]
    if len(links) == len(screenings) and are_unlinked(links):
        passed = frozenset.intersection(*(screening.passed_if_unlinked for screening in screenings))
        skipped = [entry for screening in screenings for entry in screening.skipped]
        return profile.index_without_clean_batches(), Screened(passed, skipped, profile.kinds, profile.index)
    index = profile.index()
    if not _workloads_stand_alone(index):
        return index, None
    passed = frozenset.intersection(*(screening.passed_alone for screening in screenings))
    return index, Screened(passed, [], profile.kinds, lambda: index)


class _Runner:
    """Runs rules on one batch, and keeps which of them have passed and what they have skipped."""

    def __init__(self, rules: Sequence[Rule], index: Index) -> None:
        self.passed: set[str] = set()
        self.skipped: list[Skipped] = []
        self._subjects = subjects_by_type(rules, index)

    def run_to_end(self, rule: Rule, index: Index) -> None:
        """Run a rule whose outcomes here are those in the whole profile. Stopping early would hide its later links."""
        outcomes = list(self._outcomes(rule, index))
        skipped = [Skipped(one.subject, one.reason, rule.name) for one in outcomes if isinstance(one, Skipped)]
        if len(skipped) == len(outcomes):
            self.passed.add(rule.name)
            self.skipped += skipped

    def is_silent(self, rule: Rule, index: Index) -> bool:
        """Return whether a rule neither finds nor skips anything."""
        return not any(self._outcomes(rule, index))

    def _outcomes(self, rule: Rule, index: Index) -> Iterator[Violation | Skipped]:
        function = rule.function
        assert function is not None
        for subject in [index] if rule.subject is Index else self._subjects[rule.subject, rule.kinds]:
            yield from function(subject, index)


def _run_across(rules: Sequence[Rule], runner: _Runner, index: TracedIndex) -> bool:
    """Run the rules that compare workloads. Return False if one has to see more than this batch."""
    traced_look_ups = cast(Index, _TracedLookUps(index))
    try:
        for rule in rules:
            if rule.reach is Reach.LINKED and runner.is_silent(rule, index):
                runner.passed.add(rule.name)
            else:
                runner.run_to_end(rule, traced_look_ups)
    except _NeedsOtherWorkloadsError:
        return False
    return not index.reaches_top_level


def _namespace_wide_objects(index: Index) -> dict[str, list[Manifest]]:
    by_namespace = defaultdict(list)
    for kind in NAMESPACE_WIDE_KINDS:
        for manifest in index.of_kind(kind):
            by_namespace[manifest.name if kind == "Namespace" else manifest.namespace].append(manifest)
    return by_namespace


def _workloads_stand_alone(index: Index) -> bool:
    """Return whether each workload looks the same by itself as in the whole profile. Otherwise screening is void.

    It does not if an object of another scales it, owns it, lends it a pod template or bears on its whole namespace.
    """
    if any(manifest.owners for manifest in index.manifests):
        return False
    if any("workloadRef" in rollout.spec for rollout in index.of_kind("Rollout")):
        return False
    for autoscaler in index.autoscalers:
        target = index.scaled_by(autoscaler)
        if target is None or target.facts.name != autoscaler.manifest.facts.name:
            return False
    namespace_wide = [manifest for kind in NAMESPACE_WIDE_KINDS for manifest in index.of_kind(kind)]
    if not namespace_wide:
        return True
    # A batch gets those of the profile's own that are for its namespaces, so these have to be written.
    return not any(manifest.facts.name for manifest in namespace_wide) and "" not in namespaces_in(index)
