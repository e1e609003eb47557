"""What `tune` has to say of one workload. It is plain data, as it comes back from another process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rngen.data import Json, dig
from rngen.diagnostics.finding import Finding
from rngen.kube.durations import format_duration
from rngen.kube.hpa.behavior import ScalingRules, behavior_of
from rngen.simulate.engine.match import Match
from rngen.simulate.engine.summary import Summary
from rngen.simulate.engine.target import Target
from rngen.simulate.report.tables import SummaryRow
from rngen.yamlio.edits import Edit

ProposalKind = Literal["autoscaler", "schedule"]


class Change(NamedTuple):
    """One setting, as people read it."""

    setting: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.setting} {self.before} → {self.after}"


class BeforeAndAfter(NamedTuple):
    """The figures of one whole scenario."""

    scenario: str
    duration: int
    is_queue: bool
    before: Summary
    after: Summary
    with_headroom: Summary
    rows: list[SummaryRow]
    held_back_seconds: int
    match: Match | None


class Proposal(NamedTuple):
    """Another way to scale, which is written only when it is asked for."""

    kind: ProposalKind
    monthly_saving: float
    """Beyond what the recommended settings save."""
    fragments: list[Json]
    can_be_written: bool
    """False for manifests, where it is a new object."""


class Wanted(NamedTuple):
    """What a workload's objects must hold once its profile is edited."""

    resources: dict[str, Json]
    """By container."""
    autoscaler: Json | None
    """Its `spec`."""


@dataclass
class Recommendation:
    workload: str
    kind: str
    position: int
    """Of the workload's manifest among its objects."""
    changes: list[Change] = field(default_factory=list)
    profile_edits: list[Edit] = field(default_factory=list)
    object_edits: dict[int, Sequence[Edit]] = field(default_factory=dict)
    """For objects that no profile's workload renders, by their position."""
    wanted: Wanted | None = None
    monthly_before: float | None = None
    monthly_after: float | None = None
    """None where the scenarios last less than a day."""
    scenarios: list[BeforeAndAfter] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    on_bounds: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    """What was left as it is, and why."""
    assumptions: list[str] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Why it could not be tuned."""
    runs: int = 0
    work: int = 0
    work_cap: int = 0

    def withdraw(self, reason: str) -> None:
        """Leave the workload as it is after all."""
        self.declined.append(f"{', '.join(map(str, self.changes))} was not taken: {reason}.")
        self.changes = []
        self.profile_edits = []
        self.object_edits = {}
        self.wanted = None
        self.on_bounds = []
        self.proposals = []
        self.monthly_after = self.monthly_before
        self.scenarios = [run._replace(after=run.before, with_headroom={}, rows=[]) for run in self.scenarios]


def changes_between(before: Target, after: Target, prewarms: Sequence[Edit]) -> list[Change]:
    """Return the settings that differ. `prewarms` are edits to the profile, as objects show only a window's start."""
    old = dict(_settings(before))
    new = dict(_settings(after))
    for (*_, window, _), prewarm in prewarms:
        new[f"pre-warm of `{window}`"] = prewarm
    pairs = (Change(setting, old.get(setting, "none"), new.get(setting, "none")) for setting in old | new)
    return [change for change in pairs if change.before != change.after]


def _settings(target: Target) -> Iterator[tuple[str, str]]:
    for container in target.workload.containers:
        owner = "" if container is target.workload.main else f" of `{container.name}`"
        for setting, amount in (
            ("CPU request", container.requests.get("cpu")),
            ("memory request", container.requests.get("memory")),
            ("memory limit", container.limits.get("memory")),
        ):
            if amount is not None:
                yield setting + owner, str(amount)
    autoscaler = target.autoscaler
    if not autoscaler:
        yield "replicas", str(target.replica_range[0])
        return
    yield "minimum", str(autoscaler.min_replicas)
    yield "maximum", str(autoscaler.max_replicas)
    if fallback := dig(autoscaler.manifest.spec, "fallback", "replicas"):
        yield "fallback replicas", str(fallback)
    for metric in autoscaler.metrics:
        if metric.trigger and metric.is_schedule:
            metadata = metric.trigger["metadata"]
            yield f"replicas of `{metric.name}`", str(metadata.get("desiredReplicas"))
            window = autoscaler.manifest.facts.schedule.get(metric.name)
            if window:
                yield f"pre-warm of `{metric.name}`", format_duration(window.get("prewarm", 0))
            else:
                yield f"start of `{metric.name}`", f"`{metadata.get('start')}`"
        elif metric.target_type == "Utilization":
            yield f"`{metric.name}` target", f"{metric.target}%"
        elif metric.target:
            yield f"`{metric.name}` target", f"{metric.target / 1000:g}"
    behavior = behavior_of(autoscaler.behavior)
    for direction, rules in (("up", behavior.up), ("down", behavior.down)):
        yield f"{direction} window", format_duration(rules.window)
        yield f"scale-{direction}", _policies(rules)


def _policies(rules: ScalingRules) -> str:
    units = {"Percent": "%", "Pods": " pods"}
    return " or ".join(
        f"{value}{units.get(kind, '')}/{format_duration(period)}" for kind, value, period in rules.policies
    )
