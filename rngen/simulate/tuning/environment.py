"""The recommendations for one profile or set of manifests, put together and checked as a whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rngen.checks.engine import check
from rngen.data import DataPath, Json, dig, dotted
from rngen.diagnostics.finding import Finding, InputError, Severity, new_findings
from rngen.edit.editor import Editor
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.quantities import milli
from rngen.kube.violation import Violation
from rngen.kube.workload_names import workload_name
from rngen.kube.workloads import Workload
from rngen.load import render_profile
from rngen.object_set import ObjectSet
from rngen.render.origin import WorkloadOrigin
from rngen.simulate.tuning.edits import BUDGET_RULES, edited_index
from rngen.simulate.tuning.fragment import manifest_patch, profile_edit, profile_layer
from rngen.simulate.tuning.recommendation import Recommendation
from rngen.yamlio.edits import Edit

_MOST_ROUNDS = 6


@dataclass
class Environment:
    """Some objects, and the edits of the recommendations that they can take together."""

    loaded: ObjectSet
    recommendations: list[Recommendation]
    profile_edits: list[Edit] = field(default_factory=list)
    object_edits: dict[Manifest, Sequence[Edit]] = field(default_factory=dict)
    errors: list[Finding] = field(default_factory=list)
    """Those that `check` gives today, and still gives after the edits."""

    @property
    def without_scenario(self) -> list[str]:
        """The names of the workloads that `tune` had no scenario for."""
        index = self.loaded.index
        tuned = {index.manifests[one.position] for one in self.recommendations}
        return [workload_name(index, one) for manifest, one in index.workloads.items() if manifest not in tuned]

    def fragments(self) -> list[Json]:
        """Return a layer for the profile, and a merge patch for each other object."""
        patches = [manifest_patch(manifest, edits) for manifest, edits in self.object_edits.items()]
        if self.loaded.profile and self.profile_edits:
            return [profile_layer(self.loaded.profile, self.profile_edits), *patches]
        return patches


def combine(loaded: ObjectSet, recommendations: list[Recommendation], editor: Editor | None) -> Environment:
    """Take every recommendation that adds no warning or error, and withdraw the others.

    Each was found with the other workloads as they are, so two may both want the last of a quota. With an
    `editor`, one that it cannot write is withdrawn too.
    """
    today = check(ObjectSet(loaded.index))
    known = {_key(loaded.index, found.rule.name, found.violation) for found in today.violations}
    environment = Environment(loaded, recommendations, errors=_errors(today.findings))
    taken: list[Recommendation] = []

    def take(batch: list[Recommendation]) -> None:
        try:
            edits, index = _applied(loaded, [*taken, *batch])
            if editor:
                editor.discard()
                add_edits(editor, loaded, edits, _object_edits(loaded.index, [*taken, *batch]))
                editor.edited_sources()
        except InputError as exc:
            refusals = list(exc.findings)
            added = [finding.message for finding in refusals]
        else:
            refusals = []
            after = check(ObjectSet(index))
            serious = (found for found in after.violations if found.severity is not Severity.NOTE)
            added = [one.violation.message for one in serious if _key(index, one.rule.name, one.violation) not in known]
            if not added and len(_errors(after.findings)) > len(_errors(today.findings)):
                added = [one.message for one in new_findings(_errors(today.findings), _errors(after.findings))]
        if not added:
            taken.extend(batch)
            environment.profile_edits = edits
            environment.errors = _errors(after.findings)
        elif len(batch) == 1:
            batch[0].withdraw(added[0])
            batch[0].findings += refusals
        else:
            take(batch[: len(batch) // 2])
            take(batch[len(batch) // 2 :])

    changed = [one for one in recommendations if one.profile_edits or one.object_edits]
    if changed:
        take(sorted(changed, key=lambda one: (one.monthly_after or 0) - (one.monthly_before or 0)))
    environment.object_edits = _object_edits(loaded.index, taken)
    return environment


def add_edits(
    editor: Editor, loaded: ObjectSet, profile_edits: Sequence[Edit], object_edits: Mapping[Manifest, Sequence[Edit]]
) -> None:
    if loaded.profile and profile_edits:
        editor.edit_environment(loaded.profile, profile_edits)
    for manifest, edits in object_edits.items():
        editor.edit_manifest(manifest, edits)


def _key(index: Index, rule: str, violation: Violation) -> tuple[str, str]:
    """Return what a violation is known by. That of a budget may move to whichever workload takes most of it."""
    manifest = violation.manifest
    if not manifest or rule in BUDGET_RULES:
        return rule, ""
    return rule, manifest.facts.name or manifest.name


def _errors(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]


def _object_edits(index: Index, taken: Sequence[Recommendation]) -> dict[Manifest, Sequence[Edit]]:
    return {index.manifests[position]: edits for one in taken for position, edits in one.object_edits.items()}


def _applied(loaded: ObjectSet, taken: Sequence[Recommendation]) -> tuple[list[Edit], Index]:
    """Return the edits to the profile and the objects after them. Raise InputError if they are not as simulated."""
    edits = [edit for one in taken for edit in one.profile_edits]
    if not loaded.profile or not edits:
        return [], edited_index(loaded.index, _object_edits(loaded.index, taken))
    wanted = {
        _identity(workload): {container.name: container.data.get("resources", {}) for container in workload.containers}
        for workload in loaded.index.workloads.values()
    }
    tuned = {_identity(loaded.index.workloads[loaded.index.manifests[one.position]]): one.wanted for one in taken}
    wanted |= {identity: one.resources for identity, one in tuned.items() if one}
    # A limit that says `request` follows by itself. Jobs and `like` follow too, and are held to what they have today.
    edits = [edit for edit in edits if "limits" not in edit.path[2:]]
    for _ in range(_MOST_ROUNDS):
        rendered = render_profile(
            loaded.profile.with_overlay(profile_layer(loaded.profile, edits)), loaded.index.version
        )
        strays = [one for workload in rendered.index.workloads.values() for one in _strays(workload, wanted)]
        pins = [pin for manifest, edit in strays if (pin := profile_edit(manifest, edit)) and pin not in edits]
        if not pins:
            break
        edits += pins
    if _errors(rendered.findings):
        raise InputError(*_errors(rendered.findings))
    differences = [(manifest, edit.path) for manifest, edit in strays]
    for workload in rendered.index.workloads.values():
        expected = tuned.get(_identity(workload))
        for autoscaler in rendered.index.autoscalers_of(workload) if expected else ():
            path = _first_difference(autoscaler.manifest.spec, expected and expected.autoscaler)
            if path is not None:
                differences.append((autoscaler.manifest, ("spec", *path)))
    for manifest, path in differences:
        message = f"another setting decides `{dotted(path)}` of {manifest}, whatever `tune` writes on the workload"
        violation = Violation(manifest, path, message, advice="move it into the workload, or name it in `tuning.keep`")
        raise InputError(violation.finding("cannot-tune", Severity.ERROR))
    return edits, rendered.index


def _identity(workload: Workload) -> object:
    """Return what a workload is known by in another rendering, where a Job's name has another hash."""
    origin = workload.manifest.origin
    if isinstance(origin, WorkloadOrigin):
        return origin.name, origin.plan
    return workload.manifest.kind, workload.manifest.namespace, workload.manifest.name


def _strays(workload: Workload, wanted: dict[object, dict[str, Json]]) -> Iterator[tuple[Manifest, Edit]]:
    """Yield an edit for each request that is not as wanted or, once they all are, for each such limit."""
    for container in workload.containers:
        resources = wanted.get(_identity(workload), {}).get(container.name)
        if resources is None:
            continue
        for section in ("requests", "limits"):
            edits = [
                Edit((*container.path, "resources", section, resource), dig(resources, section, resource))
                for resource in ("cpu", "memory")
                if milli(dig(resources, section, resource) or 0)
                != milli(dig(container.data, "resources", section, resource) or 0)
            ]
            yield from ((workload.manifest, edit) for edit in edits)
            if edits:
                break


def _first_difference(one: object, other: object) -> DataPath | None:
    if isinstance(one, list) and isinstance(other, list):
        return _first_difference(dict(enumerate(one)), dict(enumerate(other)))
    if not isinstance(one, dict) or not isinstance(other, dict):
        return None if str(one) == str(other) else ()
    below = ((key, _first_difference(one.get(key), other.get(key))) for key in one | other)
    return next(((key, *rest) for key, rest in below if rest is not None), None)
