"""What one process does with a few workloads: layer, render, parse, validate and screen them."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeVar

from rngen.data import Json
from rngen.diagnostics.finding import InputError
from rngen.kube.facts import NO_WORKLOAD_FACTS, ProfileFacts
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest, Origin, count_kinds
from rngen.kube.schema.validation import is_valid
from rngen.profile.origin import ProfileOrigin
from rngen.profile.profile import Profile
from rngen.render.context import RenderContext
from rngen.render.object_waivers import with_live_waivers
from rngen.render.origin import WorkloadOrigin
from rngen.render.templating.environment import Templates
from rngen.render.workload import PlannedWorkload, RenderedWorkload, parse_all, plan_workload, render_workload


class _Screening(Protocol):
    @property
    def is_clean(self) -> bool:
        """Whether the rules can do without the batch's objects."""


ScreeningT = TypeVar("ScreeningT", bound=_Screening)
Screen = Callable[[Index, Sequence[Manifest]], ScreeningT]
"""Runs the rules on the objects of a few workloads. The index has the profile's own `objects`."""

Parsed = dict[str, list[Json]]
"""Objects by workload. A Manifest refers to its profile, so it cannot go between processes."""


class Batch(NamedTuple, Generic[ScreeningT]):
    workloads: dict[str, RenderedWorkload]
    kinds: Counter[tuple[str, str]]
    """How many objects have each `apiVersion` and `kind`."""
    parsed: Parsed | None
    """None if nothing is likely to read the objects. They take ten times the memory of their text."""
    is_valid: bool
    """Whether every object fits its schema."""
    screening: ScreeningT | None


class BatchRenderer(NamedTuple, Generic[ScreeningT]):
    """Renders the workloads of one profile."""

    profile: Profile
    version: int
    templates: Templates
    is_live_rule: Callable[[str], bool]
    screen: Screen[ScreeningT] | None
    top_level: Index
    """The profile's own `objects`."""

    def render(self, names: Sequence[str]) -> Batch[ScreeningT]:
        # Every workload takes a step before any takes the next, so the step's code stays in the processor's cache.
        planned = {name: self._plan(name) for name in names}
        workloads = {name: self._write(plans) for name, plans in planned.items()}
        parsed = parse(workloads)
        manifests = [manifest for name in names for manifest in self.manifests_of(name, workloads[name], parsed[name])]
        kinds = count_kinds(manifests)
        all_valid = all(is_valid(manifest, self.version) for manifest in manifests)
        if not all_valid or self.screen is None:
            return Batch(workloads, kinds, parsed, all_valid, None)
        screening = self.screen(self.top_level, manifests)
        has_findings = any(workload.findings for workload in workloads.values())
        if screening.is_clean and not has_findings and not any(map(_is_read_when_loaded, manifests)):
            return Batch(workloads, kinds, None, all_valid, screening)
        return Batch(workloads, kinds, parsed, all_valid, screening)

    def manifests_of(self, name: str, workload: RenderedWorkload, parsed: list[Json]) -> list[Manifest]:
        manifests = []
        origin: Origin
        for rendered, data in zip(workload.objects, parsed, strict=True):
            if rendered.plan is None:
                origin = ProfileOrigin(self.profile, rendered.section, name)
            else:
                origin = WorkloadOrigin(self.profile, self.version, name, rendered.plan)
            manifests.append(Manifest(data, origin, rendered.own_facts or workload.facts or NO_WORKLOAD_FACTS))
        return manifests

    def _plan(self, name: str) -> PlannedWorkload | InputError:
        try:
            workload = with_live_waivers(self.profile, self.profile.workload(name), self.is_live_rule)
        except InputError as exc:
            return exc
        return plan_workload(RenderContext(self.profile, workload, self.version))

    def _write(self, planned: PlannedWorkload | InputError) -> RenderedWorkload:
        if isinstance(planned, InputError):
            return RenderedWorkload([], list(planned.findings))
        try:
            return render_workload(planned, self.templates)
        except InputError as exc:
            return RenderedWorkload([], list(exc.findings))


def parse(workloads: dict[str, RenderedWorkload]) -> Parsed:
    parsed = iter(parse_all([rendered for workload in workloads.values() for rendered in workload.objects]))
    return {name: list(islice(parsed, len(workload.objects))) for name, workload in workloads.items()}


def index_of(profile: Profile, version: int, manifests: Sequence[Manifest]) -> Index:
    """Return an index of some of a profile's objects, or of all."""
    settings = profile.settings
    limits = {name: limit["maxConnections"] for name, limit in settings.get("dependencies", {}).items() if limit}
    facts = ProfileFacts(settings.get("quota", {}), limits, settings.get("allow", {}), settings.get("prices", {}))
    return Index(manifests, version, facts, ProfileOrigin(profile))


def _is_read_when_loaded(manifest: Manifest) -> bool:
    """Return whether loading goes on to look at an object: for a Secret's values, or for files that git ignores."""
    return manifest.kind == "Secret" or bool(manifest.facts.files_from_disk)
