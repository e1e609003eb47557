"""Every workload that has a scenario, tuned on all cores."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.diagnostics.finding import Finding, InputError
from rngen.diagnostics.wording import counted
from rngen.edit.editor import Editor
from rngen.kube.manifest import FileOrigin
from rngen.object_set import ObjectSet
from rngen.parallel import parallel_map
from rngen.simulate.tuning.environment import Environment, combine
from rngen.simulate.tuning.jobs import Job
from rngen.simulate.tuning.recommendation import Recommendation
from rngen.simulate.tuning.tuner import Preferences, empty_recommendation, tune


class TuneResult(NamedTuple):
    """The result of one run of `tune`."""

    environments: list[Environment]
    unmatched: list[Finding]
    """The errors of the scenarios that are for no workload."""

    @property
    def recommendations(self) -> list[Recommendation]:
        return [one for environment in self.environments for one in environment.recommendations]

    @property
    def findings(self) -> list[Finding]:
        return [*self.unmatched, *(finding for one in self.recommendations for finding in one.findings)]

    def monthly_totals(self) -> tuple[float, float] | None:
        """Return a month's cost before and after, of the workloads whose scenarios last a day or more."""
        costed = [one for one in self.recommendations if one.monthly_before is not None]
        if not costed:
            return None
        before = sum(one.monthly_before or 0 for one in costed)
        return round(before, 2), round(sum(one.monthly_after or 0 for one in costed), 2)


def tune_all(
    sets: Sequence[ObjectSet],
    jobs: Sequence[Job],
    preferences: Preferences,
    root: Path | None,
    editor: Editor | None,
    progress: Callable[[str], None],
) -> list[Environment]:
    """Tune each job's workload. One that cannot be tuned does not stop the rest. `editor` is that of `--write`."""
    by_key = {str(position): job for position, job in enumerate(jobs)}

    def recommend(key: str) -> Recommendation:
        job = by_key[key]
        try:
            return tune(job.target, job.scenarios(root), preferences)
        except InputError as exc:
            result = empty_recommendation(job.target)
            result.findings += [finding.redacted()._replace(about=None) for finding in exc.findings]
            return result

    results = []
    for result in parallel_map(recommend, list(by_key)):
        results.append(result)
        done = f"Tried {counted(result.runs, 'simulation')} for" if result.runs else "Went through"
        progress(f"{done} `{result.workload}` ({len(results)} of {len(jobs)}).")
    environments = []
    for loaded in sets:
        own = [result for job, result in zip(jobs, results, strict=True) if job.target.index is loaded.index]
        if editor:
            _withdraw_unwritable(loaded, own)
        if own:
            environments.append(combine(loaded, own, editor))
    return environments


def _withdraw_unwritable(loaded: ObjectSet, recommendations: Iterable[Recommendation]) -> None:
    """Withdraw the changes that the editor cannot make, so that the report counts only what is written."""
    for one in recommendations:
        origins = (loaded.index.manifests[position].origin for position in one.object_edits)
        if not all(isinstance(origin, FileOrigin) for origin in origins):
            one.withdraw("`--write` does not edit `objects`. Without it, the text format has the patches")
