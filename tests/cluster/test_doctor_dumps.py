"""States that need a kubelet, a scheduler or KEDA to bring about, written as dumps."""

import copy
import json

import pytest

from tests.cluster.objects import LABELS, as_list, budget, container, deployment, findings, hpa, named, service
from tests.support import PROJECT

NOW, OLD = "2027-01-04T12:00:00Z", "2027-01-04T09:00:00Z"


def conditions(**states):
    """Each state is a status, a reason and a message, or the first of those."""
    keys = ("status", "reason", "message")
    return {"conditions": [{"type": k, **dict(zip(keys, v.split(" ", 2), strict=False))} for k, v in states.items()]}


def meta(manifest, **metadata):
    return manifest | {"metadata": manifest["metadata"] | metadata}


def owned_by(kind, name):
    return [{"apiVersion": "v1", "kind": kind, "name": name, "uid": "1", "controller": True}]


def event(reason, message, **subject):
    about = {"kind": "Pod", "name": "app-5f7d-x"} | subject
    return named("v1", "Event", reason.lower(), involvedObject=about, reason=reason, message=message, lastTimestamp=NOW)


def pod(created=OLD, **status):
    data = named("v1", "Pod", "app-5f7d-x", spec={"nodeName": "node", "containers": [container()]})
    data = meta(data, labels=LABELS, creationTimestamp=created, ownerReferences=owned_by("ReplicaSet", "app-5f7d"))
    return data | {"status": {"phase": "Running", **conditions(Ready="True"), **status}}


def pending(reason, created=OLD):
    return pod(created, phase="Pending", containerStatuses=[{"name": "main", "state": {"waiting": {"reason": reason}}}])


def unscheduled(created):
    return pod(created, phase="Pending") | {"spec": {"containers": [container()]}}


def run_of_cron_job(outcome, created):
    job = named("batch/v1", "Job", f"report-{outcome.lower()}", spec=JOB_SPEC)
    owners = owned_by("CronJob", "report")
    return meta(job, creationTimestamp=created, ownerReferences=owners) | {"status": conditions(**{outcome: "True"})}


def restarted(code, reason="Error", when=NOW):
    ending = {"terminated": {"exitCode": code, "reason": reason, "startedAt": when, "finishedAt": when}}
    running = {"running": {"startedAt": when}}
    status = {"name": "main", "ready": True, "restartCount": 5, "state": running, "lastState": ending}
    return pod(containerStatuses=[status])


def unready(since):
    status = {"name": "main", "ready": False, "state": {"running": {"startedAt": since}}}
    return pod(since, containerStatuses=[status], **conditions(Ready="False"))


def of_next_revision(new_pod):
    return meta(new_pod, name="app-9c4b-y", labels=LABELS | {"pod-template-hash": "9c4b"})


def written_by(manager, replicas=3, operation="Update", **more):
    entry = {"manager": manager, "operation": operation, "fieldsV1": {"f:spec": {"f:replicas": {}}}, **more}
    return meta(deployment(replicas), uid="1", managedFields=[entry])


def scaled_object(status, **metadata):
    trigger = {"type": "redis", "metadata": {"address": "redis:6379", "listName": "jobs"}}
    spec = {"scaleTargetRef": {"name": "app"}, "minReplicaCount": 0, "triggers": [trigger]}
    data = named("keda.sh/v1alpha1", "ScaledObject", spec=spec)
    return meta(data, creationTimestamp=OLD, **metadata) | {"status": status}


def kedas_hpa(**states):
    data = meta(hpa(1, 100), name="keda-hpa-app", ownerReferences=owned_by("ScaledObject", "app"))
    return data | {"status": {"desiredReplicas": 100, **conditions(**states)}}


JOB_SPEC = {"activeDeadlineSeconds": 60, "template": {"spec": {"restartPolicy": "Never", "containers": [container()]}}}
CRON_JOB = named("batch/v1", "CronJob", "report", spec={"schedule": "0 * * * *", "jobTemplate": {"spec": JOB_SPEC}})
WORKLOAD = written_by("kube-controller-manager", subresource="scale")
AT_ZERO = written_by("keda", 0, subresource="scale")
HPA = hpa() | {"status": conditions(ScalingActive="True")}
READY, IDLE = conditions(Ready="True"), kedas_hpa(ScalingActive="False ScalingDisabled")
NO_API = "False FailedGetResourceMetric the server could not find the requested resource (get pods.metrics.k8s.io)"
LIVENESS_FAILED = event("Unhealthy", "Liveness probe failed: timeout", fieldPath="spec.containers{main}")
KILLED = "Container main failed startup probe, will be restarted"
EARLIER_KILL = event("Killing", KILLED) | {"lastTimestamp": OLD}
TIMED_OUT = conditions(Progressing="False ProgressDeadlineExceeded ReplicaSet app-9c4b has timed out progressing.")
UNSCHEDULABLE = conditions(PodScheduled="False Unschedulable 0/3 nodes are available: 3 Insufficient cpu.")
BASE = [WORKLOAD, HPA]
CASES = {
    "healthy": ([*BASE, pod(), service()], None, ""),
    "no APIService to read": (
        [WORKLOAD, hpa() | {"status": conditions(ScalingActive=NO_API)}],
        "metrics-api-unavailable",
        "does not answer",
    ),
    "a misspelt target": ([meta(WORKLOAD, name="apps"), HPA], "target-not-found", "did you mean Deployment `apps`"),
    "no room": ([*BASE, pod(phase="Pending", **UNSCHEDULABLE)], "pods-pending", "Insufficient cpu"),
    "no image": ([*BASE, pending("ImagePullBackOff", NOW)], "pods-pending", "ImagePullBackOff"),
    "starting": ([*BASE, pending("ContainerCreating", NOW)], None, ""),
    "not yet scheduled": ([*BASE, unscheduled(NOW)], None, ""),
    "unscheduled for hours": ([*BASE, unscheduled(OLD)], "pods-pending", "No scheduler"),
    "a failed run": (
        [CRON_JOB, run_of_cron_job("Failed", NOW), run_of_cron_job("Complete", OLD)],
        "job-failed",
        "last",
    ),
    "a failed run, then a good one": (
        [CRON_JOB, run_of_cron_job("Failed", OLD), run_of_cron_job("Complete", NOW)],
        None,
        "",
    ),
    "starting for hours": ([*BASE, pending("ContainerCreating")], "pods-pending", "over five minutes"),
    "killed at start": ([*BASE, restarted(137), event("Killing", KILLED)], "probe-restarts", "the startup probe"),
    "an earlier pod of that name": ([*BASE, pod(), event("Killing", KILLED, uid="old")], None, ""),
    "killed, and that event lost": ([*BASE, restarted(143), LIVENESS_FAILED], "probe-restarts", "5 restarts in 1 pod"),
    "out of memory": ([*BASE, restarted(137, "OOMKilled"), LIVENESS_FAILED], "oom-killed", "its node ran out"),
    "out of memory long ago": ([*BASE, restarted(137, "OOMKilled", OLD)], None, ""),
    "a crash": ([*BASE, restarted(1), LIVENESS_FAILED], "crash-loop", "with exit code 1"),
    "crashes long ago": ([*BASE, restarted(1, when=OLD)], None, ""),
    "a crash after a probe's kill": ([*BASE, restarted(1), EARLIER_KILL], "crash-loop", "with exit code 1"),
    "exit code 1 on SIGTERM": ([*BASE, restarted(1), event("Killing", KILLED)], "probe-restarts", "the startup probe"),
    "unready for hours": ([*BASE, unready(OLD)], "readiness-failing", "in 1 of 1 pod"),
    "unready since its start": ([*BASE, unready(NOW)], None, ""),
    "a rollout past its deadline": ([WORKLOAD | {"status": TIMED_OUT}, HPA, pod()], "rollout-stuck", "has timed out"),
    "a rollout under way": ([*BASE, pod(), of_next_revision(unready(NOW))], None, ""),
    "a rollout without room": (
        [*BASE, pod(), of_next_revision(pod(NOW, phase="Pending", **UNSCHEDULABLE))],
        "pods-pending",
        "the old version still serving from 1 pod",
    ),
    "recovered": ([*BASE, event("FailedGetResourceMetric", "no", kind=HPA["kind"], name="app")], None, ""),
    "no slices": ([*BASE, service(), pod(**conditions(Ready="False"))], "service-without-endpoints", "0 are Ready"),
    "Helm writes": ([written_by("helm"), HPA], "replicas-second-writer", "`helm` has set"),
    "Helm owns the default": ([written_by("helm", 1), HPA], None, ""),
    "scaled by hand": ([written_by("kubectl", subresource="scale"), HPA], "replicas-second-writer", '"note"'),
    "k3s": ([written_by("k3s", subresource="scale"), HPA], None, ""),
    "handed over": ([written_by("rngen-handover", operation="Apply"), HPA], None, ""),
    "KEDA at zero": ([AT_ZERO, scaled_object(READY), IDLE, service(), pod(phase="Succeeded")], None, ""),
    "KEDA's HPA alone, at zero": ([AT_ZERO, IDLE], None, ""),
    "KEDA is down": ([WORKLOAD, scaled_object({})], "autoscaler-unattended", "keda-operator"),
    "KEDA is paused": (
        [WORKLOAD, scaled_object(READY, annotations={"autoscaling.keda.sh/paused-replicas": "0"})],
        "autoscaler-paused",
        "paused-replicas",
    ),
    "KEDA cannot connect": (
        [AT_ZERO, scaled_object(conditions(Ready="False TriggerError connection refused")), IDLE],
        "autoscaler-failing",
        "connection refused",
    ),
    "KEDA falls back": ([WORKLOAD, scaled_object(conditions(Fallback="True"))], "autoscaler-failing", "fallback"),
    "KEDA at its maximum": (
        [WORKLOAD, scaled_object(READY), kedas_hpa(ScalingActive="True", ScalingLimited="True TooManyReplicas")],
        "held-at-maximum",
        "ScaledObject `app` is held at its maximum of 100",
    ),
}


@pytest.fixture
def doctor(rngen):
    def doctor(objects, style="json"):
        dump = as_list(*objects, event("Pulled", "The newest event dates the dump."))
        return rngen("doctor", "-", f"--format={style}", input=json.dumps(dump, indent=1))

    return doctor


@pytest.mark.parametrize(("objects", "rule", "words"), CASES.values(), ids=CASES)
def test_a_state_is_named(doctor, objects, rule, words):
    found = findings(doctor(objects))
    assert [finding["rule"] for finding in found] == ([rule] if rule else [])
    assert words in json.dumps(found)


def test_symptoms_are_folded_under_their_cause_which_takes_their_severity(doctor):
    objects = [*BASE, service(), unready(OLD)]
    [finding] = findings(doctor(objects))
    assert (finding["rule"], finding["severity"]) == ("readiness-failing", "error")
    assert [symptom["rule"] for symptom in finding["symptoms"]] == ["service-without-endpoints"]
    for style in ("text", "sarif", "github"):
        assert "so: Service `app` has no ready endpoint" in doctor(objects, style).stdout


def test_a_waived_cause_leaves_its_symptoms(doctor):
    waived = meta(WORKLOAD, annotations={"allow.rngen/readiness-failing": "It waits for the import."})
    [finding] = findings(doctor([waived, HPA, service(), unready(OLD)]))
    assert finding["rule"] == "service-without-endpoints"


@pytest.mark.parametrize(
    ("policy", "healthy", "phase", "blocks"),
    [
        ("AlwaysAllow", 0, "Running", False),
        ("AlwaysAllow", 1, "Running", True),
        ("IfHealthyBudget", 0, "Running", True),
        ("IfHealthyBudget", 0, "Pending", False),
    ],
)
def test_a_budget_blocks_only_the_pods_that_it_protects(doctor, policy, healthy, phase, blocks):
    exhausted = budget() | {"status": {"expectedPods": 2, "currentHealthy": healthy, "desiredHealthy": 1}}
    exhausted["spec"]["unhealthyPodEvictionPolicy"] = policy
    assert ("pdb-blocks-now" in doctor([*BASE, exhausted, pod(NOW, phase=phase)]).stdout) == blocks


def test_a_workload_that_is_applied_server_side_leaves_nothing_skipped(doctor):
    spec = {"group": "metrics.k8s.io", "groupPriorityMinimum": 1, "versionPriority": 1}
    api = named("apiregistration.k8s.io/v1", "APIService", spec=spec, status=conditions(Available="True"))
    assert doctor([*BASE, pod(), api], "text").stdout == ""


def test_a_sarif_report_carries_the_live_rules_pages(doctor):
    [rule] = json.loads(doctor(CASES["no room"][0], "sarif").stdout)["runs"][0]["tool"]["driver"]["rules"]
    assert rule["shortDescription"]["text"].startswith("Pods are Pending")


def test_a_secret_in_a_dump_is_not_printed(doctor):
    result = doctor([*CASES["no room"][0], named("v1", "Secret", stringData={"key": "hunter2"})], "text")
    assert "pods-pending" in result.stdout
    assert "hunter2" not in result.output


@pytest.mark.parametrize(("path", "words"), [(PROJECT / "profiles/dev.yaml", "is a profile"), ("-", "no Kubernetes")])
def test_what_is_not_a_dump(rngen, path, words):
    result = rngen("doctor", path, input="")
    assert (result.exit_code, words in result.stderr) == (2, True)


def places(data, path=()):
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


@pytest.mark.parametrize("wrong", ["text", 7, [[]], {"a": {}}])
def test_a_value_of_the_wrong_type_gives_no_traceback(doctor, wrong):
    blocked = budget() | {"status": {"expectedPods": 1, **conditions(DisruptionAllowed="False SyncFailed")}}
    objects = [*CASES["KEDA at its maximum"][0], restarted(137), LIVENESS_FAILED, blocked]
    for path in (path for path in places(objects) if path[1:2] not in ((), ("spec",))):
        parent = broken = copy.deepcopy(objects)
        for step in path[:-1]:
            parent = parent[step]
        parent[path[-1]] = wrong
        assert doctor(broken).exit_code in (0, 1), path
