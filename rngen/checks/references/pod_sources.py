"""Rules on the ConfigMaps, Secrets, claims and ServiceAccounts that pods need."""

from collections.abc import Iterator

from rngen.checks.references.absent_objects import absent_object
from rngen.checks.registry import Category, Outcomes, Reach, rule
from rngen.data import DataPath
from rngen.diagnostics.finding import Severity
from rngen.diagnostics.wording import suggest
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.references import SECRET_MAKERS, has_key, known_keys, pod_references, provider
from rngen.kube.violation import Violation
from rngen.kube.workloads import Workload

_IN_EVERY_NAMESPACE = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}
_EFFECTS = {
    "ServiceAccount": "the API server admits no pod",
    "PersistentVolumeClaim": "its pods stay Pending",
    "ConfigMap": "no new pod starts",
    "Secret": "no new pod starts",
}


@rule("reference-missing", Severity.WARNING, Category.REFERENCES, Workload, reach=Reach.LINKED)
def reference_missing(workload: Workload, index: Index) -> Outcomes:
    """A pod names a ConfigMap, Secret, claim or ServiceAccount that is there under another name.

    An object that is not in the input may be applied from elsewhere, and is listed as not judged. It is a warning where
    the input has an unused object of that kind with a similar name, or with that name in another namespace. The Secret
    that an ExternalSecret, SealedSecret or Certificate makes counts as present.

    Bad:
        pod: {serviceAccountName: shop}
        ServiceAccount/shop-app: {}

    Good:
        pod: {serviceAccountName: shop-app}
        ServiceAccount/shop-app: {}
    """
    manifest = workload.manifest
    seen = set()
    for reference in pod_references(workload):
        kind = reference.kind
        name = reference.name
        if not name or provider(kind, manifest.namespace, name, index) or reference.is_optional:
            continue
        if (kind, name) not in seen and (kind, name) not in _IN_EVERY_NAMESPACE:
            seen.add((kind, name))
            yield absent_object(manifest, (*reference.path, reference.name_field), kind, name, _EFFECTS[kind], index)


@rule("key-missing", Severity.ERROR, Category.REFERENCES, Index, reach=Reach.LINKED)
def key_missing(_: Index, index: Index) -> Outcomes:
    """A pod reads a key that its ConfigMap or Secret does not have.

    The kubelet does not start the container. A `subPath` that names no key is a warning: the container starts, with an
    empty directory in place of the file. An `optional` key passes, and so does an object with no keys at all, which
    something else fills in. The keys that an ExternalSecret or SealedSecret lists count too.

    Bad:
        container: {env: [{name: MODE, valueFrom: {configMapKeyRef: {name: shop, key: mod}}}]}
        ConfigMap: {data: {mode: live}}

    Good:
        container: {env: [{name: MODE, valueFrom: {configMapKeyRef: {name: shop, key: mode}}}]}
        ConfigMap: {data: {mode: live}}
    """
    if not any(map(index.of_kind, ("ConfigMap", "Secret", *SECRET_MAKERS))):
        return
    for manifest, workload in index.workloads.items():
        mounted_whole = {}
        for reference in pod_references(workload):
            source = provider(reference.kind, manifest.namespace, reference.name, index)
            if not source or reference.is_optional:
                continue
            for path, key in reference.picked_keys():
                if _lacks(source, key):
                    yield _missing_key(manifest, path, source, key, "The kubelet starts no new pod without it.")
            if reference.path[-3:-2] == ("volumes",) and "items" not in reference.source:
                mounted_whole[workload.pod["volumes"][reference.path[-2]].get("name")] = source
        if mounted_whole:
            yield from _missing_sub_paths(workload, mounted_whole)


def _missing_sub_paths(workload: Workload, sources: dict[str, Manifest]) -> Iterator[Violation]:
    for container in workload.containers:
        for position, mount in enumerate(container.data.get("volumeMounts", ())):
            source = sources.get(mount.get("name"))
            key = mount.get("subPath", "").removeprefix("./")
            if source and key and _lacks(source, key):
                path = (*container.path, "volumeMounts", position, "subPath")
                why = f"{container} finds an empty directory at `{mount.get('mountPath')}`, or fails to start."
                yield _missing_key(workload.manifest, path, source, key, why)._replace(severity=Severity.WARNING)


def _lacks(source: Manifest, key: str) -> bool:
    return not has_key(source, key) and bool(known_keys(source))


def _missing_key(reader: Manifest, path: DataPath, source: Manifest, key: str, why: str) -> Violation:
    message = f"{reader} reads the key `{key}`, which {source} does not have"
    return Violation(reader, path, message, why, suggest(key, known_keys(source)))
