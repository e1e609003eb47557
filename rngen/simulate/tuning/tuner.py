"""From one workload and its scenarios to a recommendation."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from rngen.capacity.cost import HOURS_PER_MONTH, pod_hour_cost
from rngen.data import dotted
from rngen.diagnostics.finding import InputError
from rngen.kube.schema.coercion import coerce_object
from rngen.simulate.engine.setup import set_up
from rngen.simulate.engine.target import Target
from rngen.simulate.report.formatting import DAY
from rngen.simulate.scenario.loading import Scenario
from rngen.simulate.tuning.at_bounds import at_bounds
from rngen.simulate.tuning.bounds import Bounds, bounds_of
from rngen.simulate.tuning.comparison import compare
from rngen.simulate.tuning.declined import narrowed
from rngen.simulate.tuning.edits import Settings, combined, edited
from rngen.simulate.tuning.floors import with_floors
from rngen.simulate.tuning.fragment import profile_edits
from rngen.simulate.tuning.proposals import Variant, variant_of
from rngen.simulate.tuning.recommendation import Proposal, Recommendation, Wanted, changes_between
from rngen.simulate.tuning.scaling import Answer, TuningTask, solve
from rngen.simulate.tuning.sizing import MEMORY_ROOM, first_objection, size_cpu, size_memory
from rngen.simulate.tuning.work import Work
from rngen.yamlio.edits import Edit

_WORTH_A_PROPOSAL = 0.1
_SHARE_BEFORE_A_PROPOSAL = 0.5
_FAR_FEWER_PODS = 2 / 3


class Preferences(NamedTuple):
    """The command's options."""

    headroom: float = 0.1
    effort: int = 1
    accepted: Collection[str] = ()
    """The kinds of proposal to take."""


class _Tuned(NamedTuple):
    """A way to scale, with its best settings."""

    start: Target
    settings: Settings
    answer: Answer
    cost: float
    """Per month."""


def tune(target: Target, scenarios: Sequence[Scenario], preferences: Preferences) -> Recommendation:
    """Return the cheapest safe settings found. Raise InputError with what stands in the way, if none pass."""
    result = empty_recommendation(target)
    bounds = narrowed(with_floors(bounds_of(target), target, scenarios), target, scenarios, result.declined)
    if not target.workload.kind.is_scalable:
        _size_only(result, target, scenarios, bounds)
        return result

    headroom = preferences.headroom
    heavier = [scenario.with_more_load(1 + headroom) if headroom else scenario for scenario in scenarios]
    task = TuningTask(target, scenarios, heavier, headroom, bounds)
    work = Work(scenarios, preferences.effort)
    variant = variant_of(task)
    with work.share(_SHARE_BEFORE_A_PROPOSAL if variant else 1):
        tuned = _tuned(task, target, work, result.declined)
    first_edits: Sequence[Edit] = ()
    other = variant and _proposed(task, variant, work, tuned)
    if variant and other:
        can_be_written = bool(variant.edits)
        if can_be_written and variant.kind in preferences.accepted:
            tuned = other
            first_edits = variant.edits
        else:
            fragments = variant.fragments(target, other.settings)
            result.proposals.append(
                Proposal(variant.kind, round(tuned.cost - other.cost, 2), fragments, can_be_written)
            )

    after = _set_changes(result, target, tuned.start, tuned.settings, first_edits)
    compare(result, task, after, work)
    result.declined += [
        f"`{dotted(path)}` stays: `overrides` sets it." for path in tuned.answer.trials.space.overridden
    ]
    result.on_bounds = at_bounds(tuned.answer.trials, tuned.answer.point, bounds, result.monthly_after)
    if tuned.answer.failed_held_back:
        result.notes.append("Cheaper settings failed on the part that was held back, so they were not taken.")
    if work.was_cut_short:
        result.notes.append("The search ended at its cap on work. `--effort 2` doubles that.")
    result.runs = work.runs
    result.work = work.spent
    result.work_cap = work.cap
    return result


def empty_recommendation(target: Target) -> Recommendation:
    position = target.index.manifests.index(target.workload.manifest)
    return Recommendation(target.name, target.workload.kind.name, position)


def _tuned(task: TuningTask, start: Target, work: Work, declined: list[str]) -> _Tuned:
    """Size the memory, then search. Far fewer pods each hold more requests at a time, so they get more memory."""
    reasons: list[str] = []
    memory = size_memory(start, task.scenarios, task.bounds, reasons)
    answer = solve(task, edited(start, memory), work, is_proposal=start is not task.today)
    scaled = edited(start, answer.settings)
    setups = [set_up(scaled, scenario) for scenario in task.scenarios]
    summaries = [work.for_report(setup) for setup in setups]
    if memory.workload:
        most_today = max(work.for_report(set_up(task.today, one))["peakReplicas"] for one in task.scenarios)
        if max(summary["peakReplicas"] for summary in summaries) < _FAR_FEWER_PODS * most_today:
            reasons = []
            memory = size_memory(scaled, task.scenarios, task.bounds, reasons, 2 * MEMORY_ROOM)
    declined += reasons
    settings = combined([memory, answer.settings])
    pod_hours = sum(summary["podHours"] for summary in summaries)
    hours = max(sum(setup.duration for setup in setups), 1) / 3600
    cost = pod_hours / hours * HOURS_PER_MONTH * pod_hour_cost(edited(start, settings).workload, start.prices)
    return _Tuned(start, settings, answer, cost)


def _proposed(task: TuningTask, variant: Variant, work: Work, usual: _Tuned) -> _Tuned | None:
    """Return another way to scale with its best settings, if it saves enough beyond the usual ones."""
    with suppress(InputError):
        other = _tuned(task, variant.target, work, [])
        if other.cost < (1 - _WORTH_A_PROPOSAL) * usual.cost:
            return other
    return None


def _size_only(result: Recommendation, target: Target, scenarios: Sequence[Scenario], bounds: Bounds) -> None:
    """Size a DaemonSet or a job, and cost it at the pods that ran."""
    settings = size_memory(target, scenarios, bounds, result.declined)
    cpu = Settings() if "cpu" in bounds.keep else size_cpu(target, scenarios, bounds)
    objection = cpu.workload and first_objection(target, combined([settings, cpu]))
    if objection:
        result.declined.append(f"The CPU request stays: with {cpu.workload[0].value}, {objection}.")
    else:
        settings = combined([settings, cpu])
    after = _set_changes(result, target, target, settings, ())
    seconds = sum(scenario.duration for scenario in scenarios)
    if seconds >= DAY:
        pods = sum(one.replicas.area(one.duration) for one in scenarios if one.replicas) / 1000 / seconds
        result.monthly_before = round(pods * HOURS_PER_MONTH * pod_hour_cost(target.workload, target.prices), 2)
        result.monthly_after = round(pods * HOURS_PER_MONTH * pod_hour_cost(after.workload, target.prices), 2)


def _set_changes(
    result: Recommendation, today: Target, start: Target, settings: Settings, first_edits: Sequence[Edit]
) -> Target:
    """Put the edits into a recommendation, and return the workload as it will be."""
    after = edited(start, settings)
    result.changes = changes_between(today, after, settings.in_profile)
    edits = profile_edits(start, settings)
    if edits is None:
        manifests = start.index.manifests
        result.object_edits = {manifests.index(one): edits for one, edits in settings.by_manifest(start).items()}
    elif edits or first_edits:
        result.profile_edits = [Edit(*entry) for entry in dict([*first_edits, *edits]).items()]
        resources = {container.name: container.data.get("resources", {}) for container in after.workload.containers}
        spec = coerce_object(after.autoscaler.manifest.data)["spec"] if after.autoscaler else None
        result.wanted = Wanted(resources, spec)
    return after
