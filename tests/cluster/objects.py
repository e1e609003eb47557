"""A healthy workload `app`, in pieces that a test can change."""

import json

LABELS = {"app": "app"}
CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}}}


def named(api_version, kind, name="app", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def container(**changes):
    healthy = {
        "name": "main",
        "image": "example.com/app:1",
        "ports": [{"containerPort": 8080}],
        "resources": {"requests": {"cpu": "100m"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": 8080}, "timeoutSeconds": 2},
        "lifecycle": {"preStop": {"sleep": {"seconds": 5}}},
    }
    return healthy | changes


def deployment(replicas=None, kind="Deployment", **changes):
    template = {"metadata": {"labels": LABELS}, "spec": {"containers": [container(**changes)]}}
    size = {} if replicas is None else {"replicas": replicas}
    return named("apps/v1", kind, spec={"selector": {"matchLabels": LABELS}, "template": template, **size})


def hpa(low=2, high=4, metrics=(CPU,), kind="Deployment"):
    target = {"apiVersion": "apps/v1", "kind": kind, "name": "app"}
    spec = {"scaleTargetRef": target, "minReplicas": low, "maxReplicas": high, "metrics": list(metrics)}
    return named("autoscaling/v2", "HorizontalPodAutoscaler", spec=spec)


def service():
    return named("v1", "Service", spec={"selector": LABELS, "ports": [{"port": 80, "targetPort": 8080}]})


def budget():
    return named("policy/v1", "PodDisruptionBudget", spec={"selector": {"matchLabels": LABELS}, "maxUnavailable": 1})


def as_list(*items):
    return {"apiVersion": "v1", "kind": "List", "items": list(items)}


def findings(result):
    return json.loads(result.stdout)["findings"]
