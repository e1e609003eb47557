"""The rule on Argo CD's and Helm's hooks and sync waves."""

from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import listed
from rngen.kube.helm_hooks import ARGO_CD_HOOK, HELM_HOOK, SYNC_WAVE, release_of
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.references import pod_references, provider
from rngen.kube.sync_order import BEFORE, MAIN, sync_step
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload

_ORDERING = (ARGO_CD_HOOK, HELM_HOOK, SYNC_WAVE)


@rule("hook-needs-later-object", Severity.WARNING, Category.REFERENCES, Index, reach=Reach.LINKED)
def hook_needs_later_object(_: Index, index: Index) -> Outcomes:
    """A hook or an early sync wave needs an object that is applied after it.

    Argo CD's `PreSync` hooks and Helm's `pre-install` hooks must succeed before anything else is applied, and each sync
    wave must be healthy before the next. A pod that needs a later ServiceAccount, ConfigMap, Secret or claim never
    starts, so the first install hangs. Later syncs run it with the settings of the release before.

    An object that several Helm releases use, or that is in the file of another, is taken to be installed already.

    Bad:
        workload:
          serviceAccount: true
          jobs: {migrate: {args: [migrate], annotations: {helm.sh/hook: pre-install}}}

    Good:
        workload:
          serviceAccount: true
          jobs: {migrate: {args: [migrate], annotations: {helm.sh/hook: post-install}}}
    """
    if all(manifest.annotations.keys().isdisjoint(_ORDERING) for manifest in index.manifests if manifest.annotations):
        return
    needs = {manifest: _needed_by(workload, index) for manifest, workload in index.workloads.items()}
    releases: dict[Manifest, set[str]] = {}
    for manifest, needed in needs.items():
        for source in needed:
            releases.setdefault(source, {release_of(source)}).add(release_of(manifest))
    for manifest, needed in needs.items():
        step = sync_step(manifest)
        later = [source for source in needed if sync_step(source) > step and len(releases[source] - {""}) <= 1]
        # A source that is a hook for another event, such as an upgrade, says nothing about the first install.
        later = [source for source in later if step.phase == BEFORE or sync_step(source).phase == MAIN]
        later = [source for source in later if not _is_of_another_release(source, manifest, index)]
        if later:
            yield _too_early(manifest, later)


def _needed_by(workload: Workload, index: Index) -> list[Manifest]:
    required = (reference for reference in pod_references(workload) if not reference.is_optional)
    sources = (provider(reference.kind, workload.manifest.namespace, reference.name, index) for reference in required)
    return list(dict.fromkeys(filter(None, sources)))


def _is_of_another_release(source: Manifest, user: Manifest, index: Index) -> bool:
    if index.profile or release_of(source) == release_of(user):
        return False
    return source.origin.locate(source, ()).file != user.origin.locate(user, ()).file


def _too_early(manifest: Manifest, later: list[Manifest]) -> Violation:
    key = next((key for key in _ORDERING if key in manifest.annotations), None)
    advice = "apply what it needs first: in the same phase, and in an earlier wave"
    if manifest.facts.name and manifest.kind == "Job":
        advice += "\nfor one of a workload's `jobs`, write `beforeRollout: true` in place of the annotation"
    return Violation(
        manifest,
        ("metadata", "annotations", key) if key else ("metadata", "name"),
        f"{manifest} is applied before {listed(map(str, later), most=3)}, which it needs",
        "At the first install its pod cannot start, and the sync waits for it. Later it runs with the old settings.",
        advice,
    )
