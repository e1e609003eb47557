"""Which service each workload and raw object belongs to, and which objects are one workload's own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.data import texts_in
from rngen.importer.workload_groups import WorkloadGroup
from rngen.kube.helm_hooks import release_of
from rngen.kube.manifest import FileOrigin, Manifest

_REFERENCES = ("name", "secretName", "claimName", "serviceAccountName")
_SHARED_KINDS = {"CustomResourceDefinition": "crds", "Namespace": "namespaces"}


class Home(NamedTuple):
    """The file that an entry is written to."""

    name: str
    is_service: bool = True


class Placement:
    """A service is a Helm release, if the input has several. Otherwise it is a workload with those named after it."""

    def __init__(self, groups: Sequence[WorkloadGroup]) -> None:
        self._by_name = {group.name: group for group in reversed(groups)}
        self._releases = {release_of(group.workload.manifest) for group in groups} - {""}
        self._services = {self.service_of(group) for group in groups}
        self._files = {_file_of(group.workload.manifest) for group in groups}
        self._users: defaultdict[str, set[str]] = defaultdict(set)
        """The services that refer to each name."""
        for group in groups:
            for path, text in texts_in(group.workload.pod):
                is_own_name = isinstance(path[-2:][0], int) and "imagePullSecrets" not in path
                if path[-1] in _REFERENCES and not is_own_name:
                    self._users[text].add(self.service_of(group))

    def service_of(self, group: WorkloadGroup) -> str:
        release = release_of(group.workload.manifest)
        if release and len(self._releases) > 1:
            return release
        parent = next(_named_after(group.name.rpartition("-")[0], self._by_name), None)
        return self.service_of(parent) if parent else group.name

    def owner_of(self, manifest: Manifest) -> WorkloadGroup | None:
        """Return the workload that an object is named after, if it came with it and is no other service's."""
        group = self._same_name(manifest)
        if group is None:
            return None
        own = group.workload.manifest
        return group if release_of(own) == release_of(manifest) and manifest.namespace in ("", own.namespace) else None

    def home_of(self, manifest: Manifest) -> Home:
        """Return the file for an object that is no workload's own."""
        if manifest.kind in _SHARED_KINDS:
            return Home(_SHARED_KINDS[manifest.kind], is_service=False)
        users = self._users.get(manifest.name, set())
        same_name = self._same_name(manifest)
        release = release_of(manifest)
        if release in self._releases and len(self._releases) > 1:
            return Home(release)
        if len(users) == 1:
            return Home(min(users))
        if same_name:
            return Home(self.service_of(same_name))
        if release and release not in self._releases:
            return Home(release, is_service=False)
        file = _file_of(manifest)
        if file in self._services:
            return Home(file)
        return Home(file if len(self._files) > 1 else "objects", is_service=False)

    def _same_name(self, manifest: Manifest) -> WorkloadGroup | None:
        group = next(_named_after(manifest.name, self._by_name), None)
        if group is None or manifest.kind in _SHARED_KINDS:
            return None
        service = self.service_of(group)
        return group if release_of(manifest) == service or self._users.get(manifest.name, set()) <= {service} else None


def _file_of(manifest: Manifest) -> str:
    origin = manifest.origin
    return Path(origin.document.source.name).stem if isinstance(origin, FileOrigin) else ""


def _named_after(name: str, groups: Mapping[str, WorkloadGroup]) -> Iterator[WorkloadGroup]:
    """Yield the workloads whose name is this one or its first words, the longest first."""
    while name:
        if name in groups:
            yield groups[name]
        name = name.rpartition("-")[0]
