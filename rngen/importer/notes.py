"""What the user of an import must be told."""

from collections.abc import Iterable, Iterator, Sequence

from rngen.diagnostics.wording import listed
from rngen.importer.credentials import credentials_in
from rngen.importer.draft import Draft
from rngen.importer.reading import Input
from rngen.importer.selection import SECRETS, SelectedObjects
from rngen.kube.helm_hooks import HELM_HOOK
from rngen.kube.index import Index
from rngen.kube.keda import pauses
from rngen.kube.manifest import Manifest
from rngen.kube.normalize.hpa import OLD_VERSIONS


def notes_on(found: Input, draft: Draft) -> list[str]:
    about_input = _about_input(found.everything, found.selection, found.skipped)
    objects = found.selection.objects
    about_credentials = _about_credentials(objects) if found.may_hold_credentials else ()
    return [*about_input, *_about_objects(objects), *about_credentials, *_about_profile(draft)]


def _names(manifests: Iterable[Manifest], most: int = 12) -> str:
    return listed((f"{m.kind}/{m.name or m.data['metadata'].get('generateName', '')}" for m in manifests), most=most)


def _about_input(index: Index, selection: SelectedObjects, skipped: Sequence[str]) -> Iterator[str]:
    for reason, manifests in selection.left_out.items():
        yield f"Left out ({reason}): {_names(manifests, len(manifests) if reason == SECRETS else 12)}."
    if skipped:
        yield f"Not read, as they hold no object to apply: {listed(skipped)}."
    if selection.retyped:
        places = listed(f"{place.file}:{place.line}" for place in selection.retyped)
        yield f"Now text, as typed, because the API server refuses a number or boolean there: {places}."
    if old := [m for m in index.of_kind("HorizontalPodAutoscaler") if m.api_version in OLD_VERSIONS]:
        yield f"Now autoscaling/v2: {listed(manifest.name for manifest in old)}."
    placed = {(manifest.kind, manifest.name) for manifest in selection.objects if manifest.namespace}
    if without_namespace := [m for m in index.manifests if not m.namespace and (m.kind, m.name) in placed]:
        yield f"Now in the namespace {selection.namespace}, having named none: {_names(without_namespace)}."


def _about_objects(objects: list[Manifest]) -> Iterator[str]:
    if hooks := [manifest for manifest in objects if HELM_HOOK in manifest.annotations]:
        yield f"Helm hooks, which kubectl applies like any object; delete those that must not run: {_names(hooks)}."
    paused = [manifest for manifest in objects if manifest.kind == "ScaledObject" and pauses(manifest.annotations)]
    if paused:
        yield f"Paused by an annotation, which every apply now sets again; delete it to resume: {_names(paused)}."


def _about_credentials(objects: list[Manifest]) -> Iterator[str]:
    found = (f"{name} in {m.kind}/{m.name}" for m in objects for name in dict.fromkeys(credentials_in(m).values()))
    if credentials := listed(found, most=100):
        yield f"Do not commit yet: the profile holds what look like credentials, as plain text: {credentials}."


def _about_profile(draft: Draft) -> Iterator[str]:
    workloads = draft.workloads
    if patched := [name for name, fields in workloads.items() if "patches" in fields]:
        yield f"With `patches`, for what has no profile field: {listed(patched)}."
    if raw := [manifest for manifest in draft.unowned_objects if manifest.kind == "Deployment"]:
        yield f"Under `objects`, as no workload renders them exactly: {_names(raw)}."
    sections = (draft.settings, *workloads.values(), *draft.raw_fields.values())
    rules = sorted({rule for section in sections for rule in section.get("allow", ())})
    if rules:
        yield f"Kept as found, and waived under `allow`: {listed(rules, most=100)}. See `rngen explain RULE`."
    if pinned := [name for name, fields in workloads.items() if {"replicas", "autoscaling"} <= fields.keys()]:
        yield f"`replicas` stays beside the autoscaler, until `rngen handover NAME --apply` has run: {listed(pinned)}."
