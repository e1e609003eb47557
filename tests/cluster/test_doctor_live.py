"""The real controllers bring about each state, in a namespace of its name, and `doctor` names it."""

import json
import shlex
from collections import defaultdict
from types import SimpleNamespace

import pytest

from tests.cluster.objects import CPU, LABELS, as_list, budget, container, deployment, findings, hpa, named, service
from tests.cluster.stand_ins import (
    NODE,
    ago,
    connect_metrics_api,
    metrics_server,
    pods_in,
    register_metrics_api,
    report,
)
from tests.control_plane import running_plane
from tests.support import PROJECT

MEMORY = {"type": "Resource", "resource": {"name": "memory", "target": {"type": "AverageValue", "averageValue": "1Gi"}}}
QUOTA = named("v1", "ResourceQuota", spec={"hard": {"pods": "2"}})
RESTARTED = {"name": "main", "ready": True, "restartCount": 1}
SECOND_HPA = hpa() | {"metadata": {"name": "second"}}
OWNER = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "app-5f7d", "uid": "1", "controller": True}
INJECTED = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "meshed", "labels": LABELS, "ownerReferences": [OWNER]},
    "spec": {"containers": [container(), {"name": "proxy", "image": "proxy:1"}]},
}


def state(objects, settled, *rules, pods=2, cpu="60m", **status):
    """`settled` is the reason that the HPA ends up giving, and `status` what the kubelet says of the pods."""
    return SimpleNamespace(objects=objects, settled=settled, rules=set(rules), pods=pods, cpu=cpu, status=status)


WORKING, FAILING = "ValidMetricFound", "FailedGetResourceMetric"
STATES = {
    "healthy": state([deployment(), hpa(), service(), budget()], WORKING),
    "no-target": state([hpa()], "FailedGetScale", "target-not-found", pods=0),
    "zero": state([deployment(), hpa(), service()], "ScalingDisabled", "target-at-zero"),
    "no-request": state([deployment(resources={}), hpa()], FAILING, "hpa-missing-request"),
    "injected": state([deployment(), hpa(), INJECTED], FAILING, "pod-without-request", pods=3),
    "new": state([deployment(), hpa()], FAILING, "pods-not-measurable", cpu=None, age=0),
    "no-samples": state([deployment(), hpa()], FAILING, "autoscaler-failing", cpu=None),
    "unready": state(
        [deployment(), hpa(), service(), budget()],
        FAILING,
        *("pods-not-measurable", "service-without-endpoints", "pdb-blocks-now"),
        ready=False,
    ),
    "one-metric": state([deployment(), hpa(metrics=[CPU, MEMORY])], WORKING, "autoscaler-failing", "hpa-memory-metric"),
    "two-hpas": state([deployment(), hpa(), SECOND_HPA], "AmbiguousSelector", "autoscaler-failing", "two-autoscalers"),
    "maximum": state([deployment(), hpa()], "TooManyReplicas", "held-at-maximum", "pods-pending", cpu="300m"),
    "pinned": state([deployment(), hpa(2, 2)], "TooManyReplicas", "min-equals-max", cpu="300m"),
    "quota": state([QUOTA, deployment(), hpa(3)], WORKING, "pods-refused", "quota-exceeded"),
    "quota-sts": state(
        [QUOTA, deployment(kind="StatefulSet"), hpa(3, kind="StatefulSet")], WORKING, "pods-refused", "quota-exceeded"
    ),
    "server-side": state([deployment(2), hpa()], WORKING, "replicas-second-writer"),
    "client-side": state([deployment(2), hpa()], WORKING, "replicas-with-hpa"),
    "default-count": state([deployment(), hpa(1)], WORKING, pods=1),
    "restarts": state([deployment(), hpa()], WORKING, "probe-restarts", containerStatuses=[RESTARTED]),
}
STATES["quota-sts"].objects[1]["spec"]["podManagementPolicy"] = "Parallel"


def apply(plane):
    for flags, names in (([], STATES.keys() - {"server-side"}), (["--server-side"], {"server-side"})):
        items = [named("v1", "Namespace", name) for name in names]
        items += [o | {"metadata": o["metadata"] | {"namespace": name}} for name in names for o in STATES[name].objects]
        done = plane.kubectl("apply", *flags, "-f", "-", input=as_list(*items))
        assert done.returncode == 0, done.stderr


def run_pods(plane, usage):
    plane.api("POST", "/api/v1/nodes", {"metadata": {"name": NODE}})
    for name, wanted in STATES.items():
        plane.wait(f"the pods of {name}", lambda name=name, wanted=wanted: len(pods_in(plane, name)) >= wanted.pods)
        pods = pods_in(plane, name)
        for pod in pods:
            report(plane, pod, **wanted.status)
        usage[name] = {pod["metadata"]["name"]: wanted.cpu for pod in pods if wanted.cpu}
    plane.api("PATCH", "/apis/apps/v1/namespaces/zero/deployments/app/scale", {"spec": {"replicas": 0}})
    victim = pods_in(plane, "restarts")[0]["metadata"]
    event = {
        "metadata": {"name": "killed"},
        "involvedObject": {"kind": "Pod", "namespace": "restarts", "name": victim["name"], "uid": victim["uid"]},
        "reason": "Killing",
        "message": "Container main failed liveness probe, will be restarted",
        "lastTimestamp": ago(10),
    }
    plane.api("POST", "/api/v1/namespaces/restarts/events", event)


def have_settled(plane):
    for autoscaler in plane.api("GET", "/apis/autoscaling/v2/horizontalpodautoscalers")["items"]:
        conditions = autoscaler["status"].get("conditions", [])
        if STATES[autoscaler["metadata"]["namespace"]].settled not in {one["reason"] for one in conditions}:
            return False
        if any("pods.metrics.k8s.io" in one["message"] for one in conditions):
            return False
    return len(pods_in(plane, "maximum")) == 4


def find_no_room(plane, namespace):
    """Say of each pod without a node what a scheduler would."""
    status = {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}
    for pod in pods_in(plane, namespace):
        if "nodeName" not in pod["spec"]:
            plane.api(
                "PATCH", f"/api/v1/namespaces/{namespace}/pods/{pod['metadata']['name']}/status", {"status": status}
            )


def documented_dump(plane):
    page = (PROJECT / "docs/doctor.md").read_text().replace("\\\n", "")
    [command] = [line for line in page.splitlines() if line.startswith("kubectl get ")]
    done = plane.kubectl(*shlex.split(command.partition(">")[0].replace("-n shop", "-A"))[1:])
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def seen(tmp_path_factory, rngen_in):
    """What `doctor` says as a cluster goes from no metrics API to a working one."""
    usage, seen = {}, SimpleNamespace(dump=tmp_path_factory.mktemp("dump") / "dump.yaml")
    with (
        running_plane(tmp_path_factory.mktemp("plane"), controllers=True) as plane,
        metrics_server(plane, usage) as port,
    ):
        apply(plane)
        run_pods(plane, usage)
        seen.not_installed = rngen_in(plane.env, "doctor", "-n", "unready", "--format=json")
        register_metrics_api(plane, port)
        api = "/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io"
        plane.wait("the API's status", lambda: plane.api("GET", api)["status"].get("conditions"))
        seen.unavailable = rngen_in(plane.env, "doctor", "-n", "healthy", "--format=json")
        connect_metrics_api(plane)
        plane.wait("the autoscalers", lambda: have_settled(plane))
        find_no_room(plane, "maximum")
        seen.everywhere = rngen_in(plane.env, "doctor", "-A", "--format=json")
        seen.dump.write_text(documented_dump(plane))
        seen.healthy = rngen_in(plane.env, "doctor", "-n", "healthy", "--strict")
    seen.by_namespace = defaultdict(dict)
    for finding in findings(seen.everywhere):
        seen.by_namespace[finding["file"].partition("/")[0]][finding["rule"]] = finding
    return seen


def test_the_metrics_api_comes_first(seen):
    first, *rest = findings(seen.not_installed)
    assert (first["rule"], seen.not_installed.exit_code) == ("metrics-api-unavailable", 1)
    assert first["message"].endswith("metrics.k8s.io is not installed")
    assert "pods-not-measurable" not in {finding["rule"] for finding in rest}
    [only] = findings(seen.unavailable)
    assert only["message"].endswith("metrics.k8s.io is unavailable")
    assert "service/metrics" in only["why"]


def test_each_state_is_named_and_nothing_else(seen):
    named_rules = {name: set(found) for name, found in seen.by_namespace.items()}
    assert named_rules == {name: wanted.rules for name, wanted in STATES.items() if wanted.rules}


def test_a_healthy_workload_draws_nothing(seen):
    assert (seen.healthy.exit_code, seen.healthy.stdout) == (0, "")
    assert "no CRD for ScaledObject" in seen.healthy.stderr
    assert seen.healthy.stderr.endswith("No findings in 1 autoscaler and 1 workload.\n")


def test_findings_give_the_evidence(seen):
    expected = {
        ("injected", "pod-without-request"): "`proxy` in `meshed` has no request",
        ("new", "pods-not-measurable"): "too new",
        ("unready", "pods-not-measurable"): "none of its 2 pods is Ready",
        ("unready", "pdb-blocks-now"): "It needs 1 of 2 pods Ready, and has 0.",
        ("no-samples", "autoscaler-failing"): "no metrics returned",
        ("one-metric", "autoscaler-failing"): "cannot read one of its metrics",
        ("maximum", "held-at-maximum"): "cpu is at 300% against a target of 60%",
        ("maximum", "pods-pending"): "2 of 4 pods Pending",
        ("quota", "pods-refused"): "exceeded quota: app",
        ("server-side", "replicas-second-writer"): "rngen handover app",
    }
    for (name, rule), words in expected.items():
        assert words in json.dumps(seen.by_namespace[name][rule])


def test_a_saved_dump_gives_the_same(seen, rngen):
    def gist(result):
        return sorted((finding["rule"], finding["message"]) for finding in findings(result))

    result = rngen("doctor", seen.dump, "--format=json")
    assert gist(result) == gist(seen.everywhere)
    [held] = [finding for finding in findings(result) if finding["rule"] == "held-at-maximum"]
    assert seen.dump.read_text().splitlines()[held["line"] - 1].strip() == "maxReplicas: 4"
    assert findings(rngen("doctor", seen.dump, "-n", "healthy", "--format=json")) == []
