"""The archetype that an imported workload is closest to."""

import re

from rngen.checks.availability.databases import is_database
from rngen.data import Json
from rngen.importer.workload_groups import WorkloadGroup
from rngen.kube.autoscalers import Autoscaler
from rngen.kube.workload_kinds import STATEFUL_SET

_NODE_COMMANDS = {"node", "npm", "npx", "yarn", "pnpm", "pm2-runtime"}
_WEB_SERVER = re.compile(r"nginx(-unprivileged|-alpine)?|openresty")


_FOR_MONITORING = re.compile(r"metric|prom|health|probe|monitor|telemetry|stats|pprof|debug")


def closest_archetype(group: WorkloadGroup) -> tuple[str, str]:
    """Its name, and what points to it."""
    main = group.workload.running[0]
    image = main.data.get("image", "").partition("@")[0].rpartition("/")[2].partition(":")[0]
    program = next(iter(main.data.get("command") or main.data.get("args") or [""])).rpartition("/")[2]
    variables = {variable.get("name") for variable in main.data.get("env", ())}
    metrics = Autoscaler(group.autoscaler).metrics if group.autoscaler else []
    scheduled = [metric for metric in metrics if metric.is_schedule]
    has_backlog = any(metric.type in ("External", "Object") and metric not in scheduled for metric in metrics)
    if is_database(main) or _keeps_state(group):
        return "bare", "it keeps state, and the other archetypes autoscale"
    if has_backlog and not any(_serving_ports(service.spec) for service in group.services):
        return "io-worker", "it serves no traffic, and scales on an outside metric"
    if scheduled:
        return "cron-shaped", "it scales on a schedule"
    if _WEB_SERVER.fullmatch(image):
        return "static-nginx", "it runs nginx"
    if not _serves(group):
        return "io-worker", "it serves no port but for metrics or health"
    if image == "node" or program in _NODE_COMMANDS or variables & {"NODE_ENV", "NODE_OPTIONS"}:
        return "node-api", "it runs Node.js"
    return "stateless-web", "it serves a port"


def _keeps_state(group: WorkloadGroup) -> bool:
    """A claim that several of its pods mount at once is a shared disk, and no state of one pod."""
    has_claim = any("persistentVolumeClaim" in volume for volume in group.workload.pod.get("volumes", ()))
    is_single = group.workload.replicas in (None, 1) and not group.autoscaler
    return group.kind is STATEFUL_SET or (has_claim and is_single and bool(group.services))


def _serves(group: WorkloadGroup) -> bool:
    sections = [service.spec for service in group.services] or [container.data for container in group.workload.running]
    return any(map(_serving_ports, sections))


def _serving_ports(section: Json) -> list[Json]:
    return [port for port in section.get("ports", ()) if not _FOR_MONITORING.search(port.get("name", ""))]
