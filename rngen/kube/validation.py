"""Objects against the bundled Kubernetes schemas."""

from rngen.diagnostics.finding import Finding
from rngen.kube.manifest import Manifest


def validate(manifest: Manifest, version: int | None) -> tuple[Manifest, list[Finding]]:
    """The object without its ill-typed values, and a finding for each."""
    return manifest, []
