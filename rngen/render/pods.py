"""Pod templates: what a Deployment's and a Job's have in common, and the Deployment's own."""

from rngen.diagnostics.paths import Json, dig
from rngen.render.blueprint import Blueprint, Section, named_list
from rngen.render.config_files import CHECKSUM_ANNOTATION, ConfigFiles
from rngen.render.containers import plan_container

_DEFAULT_DRAIN_SECONDS = 30


def pod_variables(
    blueprint: Blueprint, section: Section, containers: list[Json], init: list[Json], config: ConfigFiles | None
) -> Json:
    """The variables of `_pod.yaml.j2`, for the workload or one of its jobs. The first container is the main one."""
    values = blueprint.values
    volumes = named_list(values.get("volumes"))
    if config:
        volumes = [*(volumes or ()), config.volume]
        containers[0]["volume_mounts"] = [*(containers[0]["volume_mounts"] or ()), *config.mounts]
    init = _native_sidecars(blueprint) + init  # first, so that an init container can use them
    fields = section.get("pod", {})
    if "serviceAccount" in values:
        fields = {"serviceAccountName": values["serviceAccount"].get("name", blueprint.name)} | fields
    return {
        "pod_labels": section.get("podLabels"),
        "pod_annotations": section.get("podAnnotations") or None,
        "pod_fields": fields,
        "grace_seconds": None,
        "spread": {},
        "container_lists": [*([("initContainers", init)] if init else []), ("containers", containers)],
        "volumes": volumes,
    }


def deployment_pod(blueprint: Blueprint) -> Json:
    values, config = blueprint.values, ConfigFiles.of(blueprint)
    containers = [plan_container(blueprint, (), values, blueprint.container)]
    for name, sidecar in values.get("sidecars", {}).items():
        if not sidecar.get("native"):
            containers.append(plan_container(blueprint, ("sidecars", name), sidecar, name, _sleep(values)))
    init = [
        plan_container(blueprint, ("initContainers", name), container, name)
        for name, container in values.get("initContainers", {}).items()
    ]
    pod = pod_variables(blueprint, values, containers, init, config)
    pod["pod_labels"] = _pod_labels(blueprint)
    if config:
        pod["pod_annotations"] = values.get("podAnnotations", {}) | {CHECKSUM_ANNOTATION: config.checksum}
    if "terminationGracePeriodSeconds" not in pod["pod_fields"]:
        pod["grace_seconds"] = _grace_seconds(values, [c for _, listed in pod["container_lists"] for c in listed])
    if "topologySpreadConstraints" not in pod["pod_fields"]:
        pod["spread"] = values.get("spread", {})
    return pod


def _pod_labels(blueprint: Blueprint) -> dict[str, str]:
    labels = blueprint.selector_labels | blueprint.values.get("podLabels", {})
    for key, selected in blueprint.selector_labels.items():
        if labels[key] != selected:
            message = f"the selector of `{blueprint.name}` needs its pods to have `{key}: {selected}`"
            raise blueprint.refuse(("podLabels", key), message, "remove this label, or set it under `selector` instead")
    return labels


def _native_sidecars(blueprint: Blueprint) -> list[Json]:
    return [
        plan_container(blueprint, ("sidecars", name), {"restartPolicy": "Always", **sidecar}, name)
        for name, sidecar in blueprint.values.get("sidecars", {}).items()
        if sidecar.get("native")
    ]


def _sleep(section: Section) -> int:
    return int(section.get("preStopSeconds", 0))


def _grace_seconds(values: Section, containers: list[Json]) -> int | None:
    """The longest preStop sleep plus the drain time. A hook of another kind is given the workload's sleep."""
    if not any(map(_sleep, [values, *values.get("sidecars", {}).values()])) and "drainSeconds" not in values:
        return None
    hooks = (hook for container in containers if (hook := dig(container["lifecycle"], "preStop")))
    written = (dig(hook, "sleep", "seconds") for hook in hooks)
    sleep = max((seconds if type(seconds) is int else _sleep(values) for seconds in written), default=0)
    return sleep + int(values.get("drainSeconds", _DEFAULT_DRAIN_SECONDS))
