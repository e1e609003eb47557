"""A real kubelet brings about each failure, and `doctor` names it in one finding."""

import json
import re
import time
from collections import defaultdict

import pytest

from rngen.checks.live.symptoms import POD_CAUSES
from rngen.checks.registry import Stage, stage_of
from tests.rig.namespace import PATIENCE_SECONDS, Namespace
from tests.rig.node import load_image
from tests.rig.starters import starter_image
from tests.scaffolding import run
from tests.support import RNGEN

pytestmark = pytest.mark.sandboxed

FILL_MEMORY = "b'x' * 200_000_000"
CRASH = ["python3", "-c", "raise SystemExit(3)"]
NO_ENDPOINT = "service-without-endpoints"
QUICK = {"periodSeconds": 2, "timeoutSeconds": 2, "failureThreshold": 5}
MISSING = {"httpGet": {"path": "/missing"}}
ONE_TRY = {"kind": "Job", "replicas": None, "startupSeconds": None, "job": {"backoffLimit": 0}}
EACH_MINUTE = ONE_TRY | {"kind": "CronJob", "job": None, "cronJob": {"schedule": "* * * * *", "backoffLimit": 0}}
DAEMON = {"kind": "DaemonSet", "replicas": None}
NO_ACCOUNT = {"pod": {"serviceAccountName": "absent"}}
NO_SECRET = {"A": {"secretKeyRef": {"name": "absent", "key": "a"}}}
# By workload: how it differs from a healthy one, the rule, words of the finding, and a symptom under it.
BROKEN = {
    "crash": ({"command": CRASH}, "crash-loop", "with exit code 3", NO_ENDPOINT),
    "ends": ({"command": ["env"]}, "crash-loop", "with exit code 0", NO_ENDPOINT),
    "init": ({"initContainers": {"migrate": {"command": CRASH}}}, "crash-loop", "`migrate`", NO_ENDPOINT),
    "not-executable": ({"command": ["/app/server.py"]}, "crash-loop", "permission denied", NO_ENDPOINT),
    "oom": ({"command": ["python3", "-c", FILL_MEMORY]}, "oom-killed", "Its limit is 64Mi", NO_ENDPOINT),
    "no-command": ({"command": ["gunicorn"]}, "command-not-found", '"gunicorn"', NO_ENDPOINT),
    "no-file": ({"command": ["/app/start"]}, "command-not-found", '"/app/start"', NO_ENDPOINT),
    "in-a-shell": ({"command": ["sh", "-c", "gunicorn"]}, "command-not-found", "code 127", NO_ENDPOINT),
    "never-ready": ({"probes": {"readiness": MISSING}}, "readiness-failing", "statuscode: 404", NO_ENDPOINT),
    "wrong-port": ({"port": 3000, "probes": {"startup": QUICK}}, "probe-restarts", "connection refused", NO_ENDPOINT),
    "not-alive": (
        {"probes": {"startup": {"tcpSocket": {}}, "liveness": MISSING | QUICK}},
        "probe-restarts",
        "Liveness probe failed",
        None,
    ),
    "too-big": ({"resources": {"requests": {"cpu": 4096}}}, "pods-pending", "Insufficient cpu", NO_ENDPOINT),
    "no-image": ({"image": "localhost/absent:1", "imagePullPolicy": "Never"}, "pods-pending", "NeverPull", NO_ENDPOINT),
    "job-crash": (ONE_TRY | {"command": CRASH}, "job-failed", "ended with exit code 3", None),
    "job-no-command": (ONE_TRY | {"command": ["migrate"]}, "job-failed", '"migrate"', None),
    "job-refused": (ONE_TRY | NO_ACCOUNT, "pods-refused", "serviceaccount", None),
    "cron-crash": (EACH_MINUTE | {"command": CRASH}, "job-failed", "the last run of CronJob", None),
    "cron-stuck": (EACH_MINUTE | {"env": NO_SECRET}, "pods-pending", "CreateContainerConfigError", None),
    "daemon-refused": (DAEMON | NO_ACCOUNT, "pods-refused", "0 of 1 pod", None),
    "bad-release": ({"command": CRASH}, "crash-loop", "still serving from 1 pod", "rollout-stuck"),
}


def diagnose(namespace):
    """Return the findings on what is wrong now, by workload. The rest are those that `check` gives too."""
    done = run(*RNGEN, "doctor", "-n", namespace.name, "--format=json", check=False, **namespace.plane.env)
    by_workload = defaultdict(list)
    for finding in json.loads(done.stdout)["findings"]:
        if stage_of(finding["rule"]) is Stage.LIVE:
            by_workload[re.sub("-[0-9a-f]{8}$", "", finding["file"].rpartition("/")[2])].append(finding)
    return by_workload


def is_named(findings, rule, words, symptom):
    if [finding["rule"] for finding in findings] != [rule]:
        return False
    symptoms = {entry["rule"]: entry["message"] for entry in findings[0].get("symptoms", ())}
    text = " ".join([findings[0]["message"], findings[0]["why"], *symptoms.values()])
    return words in text and (symptom is None or symptom in symptoms)


@pytest.fixture(scope="module")
def namespace(node, tmp_path_factory):
    image = starter_image("stateless-web", tmp_path_factory.mktemp("starter"))
    load_image(image)
    defaults = {
        "archetype": "stateless-web",
        "image": image.name,
        "replicas": 1,
        "preStopSeconds": 0,
        "startupSeconds": 1,
        "resources": {"requests": {"cpu": "25m", "memory": "64Mi"}},
    }
    workloads = {name: defaults | case[0] for name, case in BROKEN.items()}
    workloads["init"]["initContainers"]["migrate"]["image"] = image.name
    namespace = Namespace(node)
    namespace.deploy(workloads | {"healthy": defaults, "bad-release": defaults})
    namespace.wait_until_settled("bad-release")
    namespace.deploy({"bad-release": workloads["bad-release"]})
    namespace.wait_until_settled("healthy")
    return namespace


@pytest.fixture(scope="module")
def history(namespace):
    """The findings of each run of `doctor`, until it has named every failure."""
    runs = []
    unnamed = dict(BROKEN)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while unnamed and time.monotonic() < deadline:
        time.sleep(10)
        runs.append(diagnose(namespace))
        unnamed = {name: case for name, case in unnamed.items() if not is_named(runs[-1][name], *case[1:])}
    return runs


@pytest.mark.parametrize("name", BROKEN)
def test_a_failure_is_named_in_one_finding(history, name):
    assert any(is_named(findings[name], *BROKEN[name][1:]) for findings in history), history[-1][name]


@pytest.mark.parametrize("name", [name for name, case in BROKEN.items() if case[1] != "job-failed"])
def test_no_other_cause_is_ever_blamed(history, name):
    """A job is left out: until it has failed, its pod's own failure is the right finding."""
    blamed = {finding["rule"] for findings in history for finding in findings[name]}
    assert blamed & set(POD_CAUSES) <= {BROKEN[name][1]}


def test_a_healthy_workload_draws_nothing(history):
    assert history[-1]["healthy"] == []


def test_a_budget_is_reported_only_if_it_refuses_an_eviction(namespace, history):
    [pod] = namespace.pods("never-ready")
    assert namespace.evict(pod, dry_run=True)
    assert "pdb-blocks-now" not in json.dumps(history[-1]["never-ready"])

    policy = {"spec": {"unhealthyPodEvictionPolicy": "IfHealthyBudget"}}
    namespace.kubectl("patch", "pdb", "never-ready", "--type=merge", "-p", json.dumps(policy))
    namespace.wait("a refusal", lambda: not namespace.evict(pod, dry_run=True))
    assert "pdb-blocks-now" in json.dumps(diagnose(namespace)["never-ready"])
