"""The files of a new service."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from rngen.data import Json, dig
from rngen.diagnostics.finding import Finding, InputError, has_errors
from rngen.diagnostics.validation import BadValueError
from rngen.files.reading import decode
from rngen.files.writing import refuse_existing
from rngen.kube.quantities import milli
from rngen.profile.variables.syntax import escape
from rngen.profile.workload import ResolvedWorkload
from rngen.render.output import KUSTOMIZATION
from rngen.scaffold import answers
from rngen.scaffold.environments import SERVICES, Environments
from rngen.scaffold.placing import Files, under
from rngen.scaffold.questions import Interview
from rngen.scaffold.starters import starter_files
from rngen.scaffold.template import Template

_USUAL_CPU_TARGET = 60
_FIRST_VERSION = "0.1.0"
_BUDGET_RULES = ("quota-exceeded", "connections-exceeded")
"""These are fixed by editing the service's maximum, so its file must be written first."""


class ServicePlan(NamedTuple):
    files: Files
    findings: list[Finding]


def plan_service(
    environments: Environments,
    archetype: str,
    name: str,
    variables: Mapping[str, str],
    interview: Interview,
    own_template: Path | None,
    app: Path | None,
) -> ServicePlan:
    """Return a new service's files. Raise InputError if one is in the way, or has an error in some environment."""
    answers.name(answers.LONGEST_NAME, name)
    if f"{name}.yaml" == KUSTOMIZATION:
        raise BadValueError(f"Argo CD and Flux would take its {KUSTOMIZATION} for Kustomize's", "choose another name")
    environments.refuse_taken(name)
    variables = {key: escape(value) for key, value in variables.items()}
    try:
        plain_workloads = environments.plain_workloads(name, archetype, variables)
    except BadValueError:  # a house archetype usually takes its image's tag from `version`
        variables = {"version": _FIRST_VERSION} | variables
        plain_workloads = environments.plain_workloads(name, archetype, variables)
    template = Template(own_template) if own_template else Template.built_in("service")
    known = {"name": name, "archetype": archetype, "_vars": variables, "_schema": environments.schema_for_services()}
    known |= _scaling(plain_workloads)
    defaults = {} if own_template else _defaults(plain_workloads[-1])
    if not own_template and all("image" in workload.values for workload in plain_workloads):
        defaults["image"] = ""
    checks = {} if own_template else answers.SERVICE
    files = under(environments.repository, template.files(interview.answers(template, known, defaults, checks)))

    services = environments.repository / SERVICES
    sources = {
        path: decode(str(path), file.content)
        for path, file in files.items()
        if path.parent == services and path.suffix == ".yaml"
    }
    profiles = environments.with_files(sources)
    findings = environments.findings_added_by(profiles)
    own_findings = (finding for finding in findings if _touches(finding, sources))
    if has_errors(finding for finding in own_findings if finding.rule not in _BUDGET_RULES):
        raise InputError(*findings)
    if app:
        if name not in profiles[-1].workload_names:
            message = f"the template has no workload `{name}` under {SERVICES} for an application to match"
            raise BadValueError(message, "leave out --app")
        files = {**files, **under(app, starter_files(profiles[-1].workload(name)))}
    refuse_existing(files, "move it away, or choose another name or directory; nothing was written")
    return ServicePlan(files, findings)


def _touches(finding: Finding, files: Collection[Path]) -> bool:
    return any(place and Path(place.file) in files for place in (finding.location, finding.related))


def _defaults(workload: ResolvedWorkload) -> Json:
    """Return the archetype's own answers. An empty one leaves that setting out of the file."""
    values = workload.values
    return {
        "bottleneck": "cpu" if dig(values, "autoscaling", "cpu") or "autoscaling" not in values else "queue",
        "startup_seconds": str(values.get("startupSeconds", "")),
        "port": str(dig(values, "ports", "http", "containerPort") or ""),
        "readiness_path": dig(values, "probes", "readiness", "httpGet", "path") or "",
        "liveness_path": dig(values, "probes", "liveness", "httpGet", "path") or "",
    }


def _scaling(plain_workloads: list[ResolvedWorkload]) -> Json:
    """Return the values that size a scenario, so that even the smallest environment keeps up with it."""
    scalings = [workload.values.get("autoscaling", {}) for workload in plain_workloads]
    requests = [milli(dig(workload.values, "resources", "requests", "cpu") or "100m") for workload in plain_workloads]
    target = min(scaling.get("cpu", _USUAL_CPU_TARGET) for scaling in scalings)
    return {
        "_fewest": min(scaling.get("minReplicas") or 1 for scaling in scalings),
        "_most": min(scaling.get("maxReplicas", 0) for scaling in scalings),
        "_millicores_per_pod": min(requests) * target // 100,
        "_has_cpu_target": all("cpu" in scaling for scaling in scalings),
        "_has_metric": all(scaling.get("metrics") or scaling.get("triggers") for scaling in scalings),
        "_takes_schedule": "cron-shaped" in plain_workloads[-1].archetypes,
    }
