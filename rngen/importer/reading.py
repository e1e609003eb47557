"""One environment's manifests, read and checked for an import."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.checks.api.features import feature_dropped
from rngen.data import Json
from rngen.diagnostics.finding import InputError, Location, Severity, error, has_errors
from rngen.diff.comparison import is_schema_fault
from rngen.files.reading import read_source
from rngen.importer.credentials import credential_findings
from rngen.importer.selection import SelectedObjects, select
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.schema.validation import validate
from rngen.kube.versions import NEWEST, OLDEST
from rngen.load import Options, load
from rngen.yamlio.reader import read_manifests


class Input(NamedTuple):
    everything: Index
    selection: SelectedObjects
    skipped: Sequence[str]
    settings: Json
    """For the top of its profile."""
    version: int
    may_hold_credentials: bool


def read_input(paths: Sequence[str], namespace: str | None, version: int | None, *, keep_credentials: bool) -> Input:
    """Raises InputError on what no profile can hold."""
    index, skipped = _read(paths, version)
    selection = select(index, namespace)
    if not selection.objects:
        fix = "give manifests other than Secrets; if they come through a pipe, see whether that command failed"
        raise InputError(error("no-objects", "the input holds nothing to import", fix, Location(paths[0])))
    credentials = [] if keep_credentials else list(credential_findings(selection.objects))
    if credentials:
        raise InputError(*credentials)
    settings: Json = {"namespace": selection.namespace} if selection.namespace else {}
    needed = version or _oldest_version_for(selection.objects)
    if version or needed > OLDEST:
        settings["kubernetesVersion"] = f"1.{needed}"
    return Input(index, selection, skipped, settings, needed, keep_credentials)


def _read(paths: Sequence[str], version: int | None) -> tuple[Index, Sequence[str]]:
    *others, loaded = load(paths, Options(version))
    if others or loaded.profile:
        name = (others or [loaded])[0].name
        raise InputError(error("bad-value", "this is a profile already", "give only manifests", Location(name)))
    # Faults against a schema are looked at object by object: some are fixed, and some objects are left out.
    if unreadable := [f for f in loaded.findings if f.severity is Severity.ERROR and not is_schema_fault(f)]:
        raise InputError(*unreadable)
    for name in loaded.skipped:
        if Path(name).stem == "kustomization":
            _refuse_transformations(name)
    return loaded.index, loaded.skipped


def _refuse_transformations(kustomization: str) -> None:
    """The files beside it are not what the cluster runs, unless it only lists them."""
    for document in read_manifests(read_source(kustomization)):
        for key in document.data if isinstance(document.data, dict) else ():
            if key not in ("apiVersion", "kind", "resources"):
                message = f"Kustomize changes these manifests with `{key}` before they are applied"
                fix = f"import its output: `kustomize build {Path(kustomization).parent} | rngen import - -o PROFILE`"
                raise InputError(error("not-importable", message, fix, document.locate((key,), key=True)))


def _oldest_version_for(objects: list[Manifest]) -> int:
    """The oldest that accepts every field, and keeps as many as any does."""
    version = OLDEST
    for manifest in objects:
        while version < NEWEST and has_errors(validate(manifest, version)[1]):
            version += 1

    def dropped(candidate: int) -> int:
        index = Index(objects, candidate)
        return len(list(feature_dropped(index, index)))

    return min(range(version, NEWEST + 1), key=dropped) if dropped(version) else version
