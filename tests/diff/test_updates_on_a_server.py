"""What the guard says of an update, against what a real API server makes of it."""

import re
import shlex

import pytest

from tests.manifests import deployment, kube, stream


def stateful_set(**spec):
    return deployment(serviceName="api", **spec) | {"kind": "StatefulSet"}


def job(**spec):
    pod = {"restartPolicy": "Never", "containers": [{"name": "api", "image": "api:1"}]}
    return kube("batch/v1", "Job", "api", spec={"template": {"spec": pod}, **spec})


ON_DELETE = stateful_set(updateStrategy={"type": "OnDelete"})
INDEXED = {"completionMode": "Indexed"}
UPDATES = {
    "default strategy to OnDelete": (stateful_set(), ON_DELETE),
    "named strategy to OnDelete": (stateful_set(updateStrategy={"type": "RollingUpdate"}), ON_DELETE),
    "OnDelete to the default": (ON_DELETE, stateful_set()),
    "completions": (job(), job(completions=3)),
    "completions of an indexed job": (
        job(completions=2, parallelism=2, **INDEXED),
        job(completions=3, parallelism=3, **INDEXED),
    ),
    "backoff limit": (job(), job(backoffLimit=1)),
}


@pytest.fixture
def apply(control_plane):
    namespace = control_plane.namespace()

    def apply(data):
        return control_plane.kubectl("apply", "-n", namespace, "-f", "-", input=stream(data)).returncode == 0

    apply.kubectl = lambda *arguments: control_plane.kubectl(*arguments, "-n", namespace).stdout
    return apply


@pytest.fixture
def diff(rngen, write):
    return lambda old, new: rngen("diff", write("old.yaml", stream(old)), write("new.yaml", stream(new))).stdout


@pytest.mark.parametrize("name", UPDATES)
def test_diff_foresees_a_refusal(apply, diff, name):
    old, new = UPDATES[name]
    assert apply(old)
    assert ("will refuse" in diff(old, new)) == (not apply(new))


def test_the_advised_patch_lets_on_delete_through(apply, diff):
    assert apply(stateful_set())
    command = re.search(r"`kubectl (patch .*?)`", " ".join(diff(stateful_set(), ON_DELETE).split()))[1]
    apply.kubectl(*shlex.split(command))
    assert apply(ON_DELETE)


def test_a_removed_service_account_name_stays(apply, diff):
    old = deployment(pod={"serviceAccountName": "admin"})
    assert apply(old)
    assert apply(deployment())
    assert apply.kubectl("get", "deploy/api", "-o=jsonpath={..serviceAccountName}") == "admin"
    assert "goes on running as `admin`" in " ".join(diff(old, deployment()).split())
