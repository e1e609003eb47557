"""Which of the input's objects belong in the profile, in their tidy form."""

from collections import defaultdict
from typing import Any, NamedTuple

from rngen.data import DataPath, Json, dig, without
from rngen.diagnostics.finding import Finding, InputError, Location, Severity, error
from rngen.diagnostics.wording import counted, listed
from rngen.diff.changes import REPLICAS, is_autoscaled
from rngen.importer.proof import Identity, identity
from rngen.kube.helm_hooks import is_never_installed
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.manifest import FileOrigin, Manifest
from rngen.kube.normalize.defaults import without_defaults
from rngen.kube.normalize.forms import as_written, meaning, tidy
from rngen.kube.normalize.hpa import OLD_VERSIONS
from rngen.kube.normalize.server import has_left_replicas, is_filled_in, is_stored
from rngen.kube.schema.coercion import coerce_object
from rngen.kube.schema.validation import is_cluster_scoped, validate

SECRETS = "a profile is meant to be committed; keep creating them another way"
_MADE_BY_THE_CLUSTER = {("ConfigMap", "kube-root-ca.crt"), ("ConfigMap", "openshift-service-ca.crt")}
_RECORDS = ("Event", "Lease", "ControllerRevision", "PodMetrics")


class SelectedObjects(NamedTuple):
    objects: list[Manifest]
    namespace: str | None
    """The profile's."""
    left_out: dict[str, list[Manifest]]
    """By reason."""
    retyped: list[Location]
    """Numbers and booleans where the API server takes only text."""


def select(index: Index, wanted: str | None) -> SelectedObjects:
    """Raises InputError on objects that no profile can hold."""
    namespace, is_only_one = _main_namespace(index, wanted)
    left_out: defaultdict[str, list[Manifest]] = defaultdict(list)
    kept: dict[Identity, Manifest] = {}
    retyped: list[Location] = []
    findings: list[Finding] = []
    for manifest in index.manifests:
        own_namespace = namespace if is_only_one else manifest.namespace
        reason = _reason_to_leave_out(manifest, own_namespace, index, is_picked=bool(wanted))
        if reason:
            left_out[reason].append(manifest)
            continue
        try:
            tidied = _tidied(_typed(manifest, index.version, retyped), manifest, index, own_namespace)
        except InputError as exc:
            findings += exc.findings
            continue
        first = kept.setdefault(identity(tidied), tidied)
        if first is not tidied and meaning(first.data) != meaning(tidied.data):
            message, fix = (
                f"{manifest} is defined twice, in different ways",
                "name each environment, as in `dev=k8s/dev pro=k8s/pro`",
            )
            findings.append(error("duplicate-object", message, fix, _name_of(manifest), _name_of(first)))
    if findings:
        raise InputError(*findings)
    return SelectedObjects(list(kept.values()), namespace, left_out, retyped)


def _main_namespace(index: Index, wanted: str | None) -> tuple[str | None, bool]:
    """Return the profile's namespace, and whether it is that of every object. Raises InputError if it has nothing."""
    found: defaultdict[str, list[Manifest]] = defaultdict(list)
    for manifest in index.manifests:
        if not is_cluster_scoped(manifest.api_version, manifest.kind):
            found[manifest.namespace].append(manifest)
    named = sorted(found.keys() - {""})
    if wanted and named and wanted not in named and all(manifest.namespace for manifest in index.workloads):
        names = listed((f"`{name}` ({counted(len(found[name]), 'object')})" for name in named), most=100)
        message = f"the input has nothing in the namespace `{wanted}`, only in {names}"
        first = found[named[0]][0]
        location = first.origin.locate(first, ("metadata", "namespace"))
        raise InputError(error("bad-value", message, f"pick one, as with `-n {named[0]}`, or leave out -n", location))
    # A monitor's namespace, say, is no reason to move the workloads there.
    workloads_name_none = bool(index.workloads) and not any(manifest.namespace for manifest in index.workloads)
    if wanted or (len(named) < 2 and not workloads_name_none):
        return wanted or next(iter(named), None), True
    if "" in found:  # only whoever applies them knows where those go
        return None, False
    return max(named, key=lambda name: len(found[name])), False


def _reason_to_leave_out(manifest: Manifest, namespace: str | None, index: Index, *, is_picked: bool) -> str | None:
    kind = qualified(manifest.kind, manifest.api_version)
    if is_cluster_scoped(manifest.api_version, manifest.kind):
        if kind == "Namespace" and is_picked and manifest.name != namespace and index.derived(_spans_namespaces):
            return "in another namespace"
    elif manifest.namespace not in ("", namespace):
        return "in another namespace"
    if kind == "Secret":
        return SECRETS
    if is_stored(manifest.data) and _is_the_clusters_own(manifest, kind, index):
        return "made by the cluster or one of its controllers"
    if not manifest.name and "generateName" in manifest.data["metadata"]:
        return "without a name, which `kubectl apply` needs"
    if is_never_installed(manifest):
        return "Helm runs these only on a test, delete or rollback, and a plain apply would run them at once"
    return None


def _spans_namespaces(index: Index) -> bool:
    return len({manifest.namespace for manifest in index.manifests} - {""}) > 1


def _is_the_clusters_own(manifest: Manifest, kind: str, index: Index) -> bool:
    metadata = manifest.data["metadata"]
    if kind in _RECORDS or (kind, manifest.name) in _MADE_BY_THE_CLUSTER:
        return True
    if kind == "Endpoints":
        service = index.get("Service", manifest.namespace, manifest.name)
        return service is None or "selector" in service.spec or manifest.name == "kubernetes"
    if (kind, manifest.name) == ("ServiceAccount", "default"):
        return not manifest.annotations and manifest.data.keys() <= {"apiVersion", "kind", "metadata", "secrets"}
    is_api_server = (kind, manifest.namespace, manifest.name) == ("Service", "default", "kubernetes")
    return is_api_server or any(owner.get("controller") for owner in metadata.get("ownerReferences", ()))


def _typed(manifest: Manifest, version: int | None, retyped: list[Location]) -> Json:
    """The object as written, with text in its text fields. No waiver covers any other fault against its schema."""
    data = as_written(manifest)
    if data is not manifest.data and isinstance(manifest.origin, FileOrigin):
        data = _respelled(data, coerce_object(data), manifest.origin, (), retyped)
    is_old_hpa = manifest.kind == "HorizontalPodAutoscaler" and manifest.api_version in OLD_VERSIONS
    _refuse_faults(Manifest(data, manifest.origin), version, "removed-api" if is_old_hpa else "")
    if is_old_hpa:
        _refuse_faults(Manifest(tidy(data), manifest.origin), version)
    return data


def _refuse_faults(manifest: Manifest, version: int | None, fixed: str = "") -> None:
    findings = validate(manifest, version)[1]
    if errors := [finding for finding in findings if finding.severity is Severity.ERROR and finding.rule != fixed]:
        raise InputError(*errors)


def _respelled(value: Any, typed: Any, origin: FileOrigin, path: DataPath, retyped: list[Location]) -> Any:
    """kubectl reads `1.10` as 1.1, so the text comes from the file."""
    if isinstance(value, dict):
        return {key: _respelled(item, typed[key], origin, (*path, key), retyped) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelled(item, typed[at], origin, (*path, at), retyped) for at, item in enumerate(value)]
    if isinstance(typed, str) and not isinstance(value, str) and {"requests", "limits", "target"}.isdisjoint(path):
        retyped.append(origin.locate(None, path))
        node = origin.document.node(origin.prefix + path)
        return node.value if node else typed
    return value


def _tidied(data: Json, manifest: Manifest, index: Index, namespace: str | None) -> Manifest:
    has_count = dig(data, *REPLICAS) is not None
    if is_stored(data) and has_count and has_left_replicas(data) and is_autoscaled(manifest, index):
        data = without(data, REPLICAS)
    tidied = without_defaults(tidy(data)) if is_filled_in(data) else tidy(data)
    tidied["metadata"].pop("namespace", None)  # the server ignores one on a cluster-scoped object
    if namespace and not is_cluster_scoped(manifest.api_version, manifest.kind):
        tidied["metadata"]["namespace"] = namespace
    return Manifest(tidied, manifest.origin)


def _name_of(manifest: Manifest) -> Location:
    return manifest.origin.locate(manifest, ("metadata", "name"))
