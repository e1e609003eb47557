"""Validation of one object against the bundled Kubernetes schemas."""

from rngen.diagnostics.finding import Finding, Severity
from rngen.kube.manifest import Manifest
from rngen.kube.schema.api_versions import Api, api_of, is_cluster_scoped
from rngen.kube.schema.bundle import ANY_OBJECT, validator_for
from rngen.kube.violation import Violation
from rngen.yamlio.edits import Edit

__all__ = ["has_schema", "is_cluster_scoped", "is_valid", "validate"]


def validate(manifest: Manifest, version: int | None) -> tuple[Manifest, list[Finding]]:
    """Return the object without its ill-typed values, and a finding for each fault. No version means any known."""
    data = manifest.data
    api = api_of(data["apiVersion"], manifest.kind, version)
    findings = [_not_served(manifest, api)] if api.rule else []
    if not validator_for(api.definition, version)(data):
        from rngen.kube.schema.faults import faults_in, without_unusable
        from rngen.kube.schema.wording import findings_for

        faults = list(faults_in(data, api.definition, version))
        proven = [fault for fault in faults if api.is_exact or fault.path[:1] == ("metadata",)]
        findings += findings_for(manifest, proven, version)
        manifest = without_unusable(manifest, faults)
    if api.definition == ANY_OBJECT and not isinstance(data.get("spec", {}), dict):
        manifest = Manifest(manifest.data | {"spec": {}}, manifest.origin, manifest.facts)
    return manifest, findings


def is_valid(manifest: Manifest, version: int | None) -> bool:
    """Return whether `validate` would find nothing in an object, and leave it as it is."""
    api = api_of(manifest.api_version, manifest.kind, version)
    return not api.rule and isinstance(manifest.spec, dict) and validator_for(api.definition, version)(manifest.data)


def has_schema(api_version: str, kind: str) -> bool:
    """Return False where only the metadata can be checked, as for most custom kinds."""
    api = api_of(api_version, kind)
    return api.is_exact or bool(api.rule)


def _not_served(manifest: Manifest, api: Api) -> Finding:
    path = (api.field,)
    if api.rule == "needs-newer-kubernetes":
        advice = "use a version of the kind that the cluster has, or raise the target version"
    elif not api.replacement:
        advice = "remove the object" if api.rule == "removed-api" else "check the `kind` and the `apiVersion`"
    elif api.rule == "removed-api" and api.is_exact:
        advice = f"rewrite the spec for `{api.replacement}`, where its fields differ"
    else:
        advice = ""
    edits = [Edit(path, api.replacement)] if api.replacement else []
    why = 'Applying it fails with "no matches for kind".'
    return Violation(manifest, path, api.message, why, advice, edits).finding(api.rule, Severity.ERROR)
