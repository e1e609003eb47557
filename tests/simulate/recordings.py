"""What the HPA controller of Kubernetes 1.34.3 did in 103 scenarios, sync by sync.

Each line of recordings.jsonl is one scenario. A sync is [replicas before, proposal, replicas after, reason, window,
external metrics, pods]. `reason` is that of the ScalingLimited condition, or of ScalingActive where that was false.
`window` names the stabilization window that the controller reported; it reports none at a sync that scales. Equal pods
are [number, phase, is Ready, age, seconds since Ready changed, usage by container or null].
"""

import json
from pathlib import Path

RECORDINGS = [json.loads(line) for line in Path(__file__).with_name("recordings.jsonl").read_text().splitlines()]


def manifests(recording):
    containers = [
        {"name": name, "image": "app:1", "resources": resources} for name, resources in recording["containers"].items()
    ]
    labels = {"app": "app"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}
    objects = [
        ("apps/v1", "Deployment", {"selector": {"matchLabels": labels}, "template": template}),
        ("autoscaling/v2", "HorizontalPodAutoscaler", {"scaleTargetRef": target, **recording["hpa"]}),
    ]
    return json.dumps([{"apiVersion": v, "kind": k, "metadata": {"name": "app"}, "spec": s} for v, k, s in objects])
