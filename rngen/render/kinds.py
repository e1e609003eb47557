"""The kinds that a workload can render, in the order in which they are applied."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rngen.render import autoscaling, config_files, deployment, jobs, keda, network_policy, routes, services
from rngen.render.blueprint import Blueprint, Planned
from rngen.render.monitoring_alerts import plan_alerts
from rngen.render.monitoring_dashboard import plan_dashboard


class Kind(NamedTuple):
    template: str
    plan: Callable[[Blueprint], Iterable[Planned]]
    asked_by: str | None = None
    """The workload's key without which there is nothing to plan."""


DEPLOYMENT = Kind("deployment.yaml.j2", deployment.plan_deployment)
KINDS = (
    Kind("serviceaccount.yaml.j2", deployment.plan_service_account, "serviceAccount"),
    Kind("configmap.yaml.j2", config_files.plan_config_map, "configFiles"),
    Kind("networkpolicy.yaml.j2", network_policy.plan_network_policy, "networkPolicy"),
    DEPLOYMENT,
    Kind("service.yaml.j2", services.plan_services),
    Kind("hpa.yaml.j2", autoscaling.plan_hpa, "autoscaling"),
    Kind("triggerauthentication.yaml.j2", keda.plan_trigger_authentications, "autoscaling"),
    Kind("scaledobject.yaml.j2", keda.plan_scaled_object, "autoscaling"),
    Kind("pdb.yaml.j2", deployment.plan_disruption_budget, "disruptionBudget"),
    Kind("ingress.yaml.j2", routes.plan_ingress, "ingress"),
    Kind("httproute.yaml.j2", routes.plan_http_route, "httpRoute"),
    Kind("servicemonitor.yaml.j2", services.plan_service_monitor, "serviceMonitor"),
    Kind("prometheusrule.yaml.j2", plan_alerts, "monitoring"),
    Kind("dashboard.yaml.j2", plan_dashboard, "monitoring"),
    Kind("job.yaml.j2", jobs.plan_jobs, "jobs"),
    Kind("cronjob.yaml.j2", jobs.plan_cron_jobs, "cronJobs"),
)
