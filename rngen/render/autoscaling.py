"""The HorizontalPodAutoscaler, and what it shares with a ScaledObject."""

from collections.abc import Iterator

from rngen.diagnostics.paths import DataPath, Json, without
from rngen.kube.versions import HPA_TOLERANCE_SINCE
from rngen.render.blueprint import Blueprint, Planned, Section

SECTION = ("autoscaling",)


def uses_keda(autoscaling: Section) -> bool:
    return bool(autoscaling.get("triggers") or autoscaling.get("schedule"))


def plan_hpa(blueprint: Blueprint) -> Iterator[Planned]:
    autoscaling = blueprint.values["autoscaling"]
    if uses_keda(autoscaling):
        return
    if "cpu" not in autoscaling and not autoscaling.get("metrics"):
        fix = (
            "add a KEDA trigger under `autoscaling.triggers`, an External or Object metric under\n"
            "`autoscaling.metrics`, or `autoscaling.cpu` if its work is CPU-bound; or set a fixed `replicas`"
        )
        raise blueprint.refuse(SECTION, f"`{blueprint.name}` has nothing to scale on", fix, "missing-value")
    yield blueprint.plan(
        SECTION,
        autoscaling,
        container=blueprint.container,
        target_api_version=autoscaling.get("targetApiVersion", "apps/v1"),
        cpu=autoscaling.get("cpu"),
        metrics=list(autoscaling.get("metrics", {}).values()),
        **scaling_variables(blueprint),
    )


def scaling_variables(blueprint: Blueprint) -> Json:
    autoscaling = blueprint.values["autoscaling"]
    blueprint.require(SECTION, autoscaling, "maxReplicas")
    return {
        "deployment": blueprint.name,
        "min_replicas": autoscaling.get("minReplicas"),
        "max_replicas": autoscaling["maxReplicas"],
        "behavior": _behavior(blueprint),
    }


def _behavior(blueprint: Blueprint) -> Json | None:
    """One service file can serve clusters of several versions, so a tolerance is left out where it would be lost."""
    behavior = blueprint.values["autoscaling"].get("behavior")
    for path in lost_tolerances(blueprint):
        behavior = without(behavior, path)
    return behavior


def lost_tolerances(blueprint: Blueprint) -> list[DataPath]:
    """The paths in `behavior` of those that this version would drop."""
    behavior = blueprint.values.get("autoscaling", {}).get("behavior")
    if blueprint.version >= HPA_TOLERANCE_SINCE or type(behavior) is not dict:
        return []
    return [(way, "tolerance") for way, rules in behavior.items() if type(rules) is dict and "tolerance" in rules]
