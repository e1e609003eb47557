"""The one way from a PATH to an object index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rngen.diagnostics.finding import Finding, InputError, has_errors
from rngen.diagnostics.positions import Source
from rngen.files.reading import read_source
from rngen.files.yaml_reader import read_manifests
from rngen.kube.index import Index
from rngen.kube.objects import find_objects
from rngen.kube.validation import validate


class Options(NamedTuple):
    version: int | None = None
    """Wins over a profile's `kubernetesVersion`."""
    root: Path | None = None


@dataclass(frozen=True)
class ObjectSet:
    """One profile, or all the manifests that were given together."""

    name: str
    index: Index
    findings: list[Finding]
    """What reading and the schemas found. The rules have not run."""
    skipped: Sequence[str] = ()
    """Files in a directory that are neither manifests nor profiles."""


def load(paths: Sequence[str], options: Options) -> list[ObjectSet]:
    """Every profile as a set of its own, and the manifests as one. A file that cannot be read becomes a finding."""
    return [load_manifests(map(read_source, paths), options.version)]


def load_valid(paths: Sequence[str], options: Options) -> list[ObjectSet]:
    """As `load`, for commands that cannot go on with broken input."""
    sets = load(paths, options)
    findings = [finding for loaded in sets for finding in loaded.findings]
    if has_errors(findings):
        raise InputError(*findings)
    return sets


def load_manifests(sources: Iterable[Source], version: int | None) -> ObjectSet:
    written, findings = find_objects(document for source in sources for document in read_manifests(source))
    manifests = []
    for manifest in written:
        sound, faults = validate(manifest, version)
        manifests.append(sound)
        findings += faults
    return ObjectSet("manifests", Index(manifests, version), findings)
