"""The Deployment, its disruption budget and its ServiceAccount."""

from collections.abc import Iterator

from rngen.profile.kubernetes_fields import pick
from rngen.render.blueprint import Blueprint, Planned
from rngen.render.pods import deployment_pod


def plan_deployment(blueprint: Blueprint) -> Iterator[Planned]:
    values = blueprint.values
    section = values.get("deployment", {})
    yield blueprint.plan(
        (),
        section,
        replicas=values.get("replicas"),
        autoscaled="autoscaling" in values and "replicas" not in values,
        selector=blueprint.selector,
        other_fields=pick(section, "apps.v1.DeploymentSpec"),
        **deployment_pod(blueprint),
    )


def plan_disruption_budget(blueprint: Blueprint) -> Iterator[Planned]:
    section = blueprint.values["disruptionBudget"]
    yield blueprint.plan(
        ("disruptionBudget",),
        section,
        selector=section.get("selector", blueprint.selector),
        other_fields=pick(section, "policy.v1.PodDisruptionBudgetSpec", ("selector",)),
    )


def plan_service_account(blueprint: Blueprint) -> Iterator[Planned]:
    section = blueprint.values["serviceAccount"]
    yield blueprint.plan(("serviceAccount",), section, other_fields=pick(section, "core.v1.ServiceAccount"))
