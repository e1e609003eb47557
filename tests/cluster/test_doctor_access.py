"""What `doctor` asks of kubectl, and what it says when it cannot have it."""

import json
import os
import shlex

import pytest

from tests.cluster.objects import as_list, deployment, findings, hpa, named, service
from tests.control_plane import HOST, write_kubeconfig
from tests.support import program


@pytest.fixture
def plane(control_plane):
    return control_plane


def create(plane, namespace, *objects):
    done = plane.kubectl("create", "-n", namespace, "-f", "-", input=as_list(*objects))
    assert done.returncode == 0, done.stderr


def allowed_only(plane, namespace, resources, kubeconfig):
    """The environment of an account that may list these resources in one namespace."""
    rbac = "rbac.authorization.k8s.io"
    role = named(f"{rbac}/v1", "Role", rules=[{"apiGroups": ["*"], "resources": resources, "verbs": ["list"]}])
    subjects = [{"kind": "ServiceAccount", "name": "app", "namespace": namespace}]
    binding = named(
        f"{rbac}/v1", "RoleBinding", subjects=subjects, roleRef={"apiGroup": rbac, "kind": "Role", "name": "app"}
    )
    create(plane, namespace, named("v1", "ServiceAccount"), role, binding)
    cluster = {"server": f"https://{HOST}:{plane.port}", "certificate-authority": str(plane.certificate)}
    write_kubeconfig(kubeconfig, cluster, {"token": plane.kubectl("create", "token", "app", "-n", namespace).stdout})
    return plane.env | {"KUBECONFIG": str(kubeconfig)}


def test_the_calls_only_read_and_do_not_grow_with_the_workloads(plane, rngen_in, tmp_path):
    log, wrapper = tmp_path / "calls", tmp_path / "kubectl"
    wrapper.write_text(
        f'#!/bin/sh\necho "$*" >> {shlex.quote(str(log))}\nexec {shlex.quote(program("kubectl"))} "$@"\n'
    )
    wrapper.chmod(0o755)
    namespace = plane.namespace()
    many = [one | {"metadata": {"name": f"app-{n}"}} for n in range(20) for one in (deployment(), hpa(kind="Secret"))]
    create(plane, namespace, *many)
    env = plane.env | {"PATH": f"{tmp_path}{os.pathsep}{plane.env['PATH']}"}
    assert "in 20 autoscalers and 20 workloads" in rngen_in(env, "doctor", "-n", namespace, "--context=test").stderr
    calls = log.read_text().splitlines()
    assert len(calls) == 7
    assert all(call.startswith("get ") and "--context=test" in call and "secret" not in call.lower() for call in calls)


def test_what_is_forbidden_is_named_and_the_rest_is_reported(plane, rngen_in, tmp_path):
    namespace = plane.namespace()
    create(plane, namespace, deployment(0), hpa(), service())
    env = allowed_only(plane, namespace, ["deployments", "horizontalpodautoscalers"], tmp_path / "kubeconfig")
    result = rngen_in(env, "doctor", "-n", namespace, "--format=json")
    assert [finding["rule"] for finding in findings(result)] == ["target-at-zero"]
    assert {"subject": "pods", "reason": "you are forbidden to list them"} in json.loads(result.stdout)["unjudged"]
    elsewhere = rngen_in(env, "doctor", "-n", "default")
    assert (elsewhere.exit_code, "nothing could be read" in elsewhere.stderr) == (2, True)


@pytest.mark.parametrize(("resources", "exit_code"), [(["horizontalpodautoscalers", "services"], 0), (["pods"], 2)])
def test_what_cannot_be_read_is_neither_missing_nor_healthy(plane, rngen_in, tmp_path, resources, exit_code):
    namespace = plane.namespace()
    create(plane, namespace, deployment(), hpa(), service())
    env = allowed_only(plane, namespace, resources, tmp_path / "kubeconfig")
    result = rngen_in(env, "doctor", "-n", namespace, "--format=json")
    assert (findings(result), result.exit_code) == ([], exit_code)


def test_a_scaled_object_is_read_where_its_crd_is_installed(control_plane_with_crds, rngen_in):
    plane = control_plane_with_crds
    spec = {"scaleTargetRef": {"name": "app"}, "triggers": [{"type": "cpu", "metadata": {"value": "60"}}]}
    create(plane, namespace := plane.namespace(), deployment(), named("keda.sh/v1alpha1", "ScaledObject", spec=spec))
    result = rngen_in(plane.env, "doctor", "-n", namespace)
    assert result.stdout.startswith("error[metrics-api-unavailable]: ScaledObject `app` cannot read `cpu`")
    assert f"--> {namespace}/scaledobject/app:" in result.stdout


def test_a_misspelt_namespace_is_not_healthy(plane, rngen_in):
    result = rngen_in(plane.env, "doctor", "-n", "shpo")
    assert (result.exit_code, result.stderr) == (2, "error: the cluster has no namespace `shpo`\n")


def test_a_context_is_only_text(plane, rngen_in):
    result = rngen_in(plane.env, "doctor", "--context", "--help; a b")
    assert (result.exit_code, '"--help; a b" does not exist' in result.stderr) == (2, True)


@pytest.mark.parametrize("command", [["doctor"], ["handover", "app"]])
def test_without_kubectl_or_a_cluster(rngen_in, tmp_path, command):
    missing = rngen_in({"PATH": str(tmp_path)}, *command)
    assert (missing.exit_code, "kubectl is not on PATH" in missing.stderr) == (2, True)
    (tmp_path / "kubectl").symlink_to(program("kubectl"))
    unreachable = rngen_in({"PATH": str(tmp_path)}, *command)  # the kubeconfig is that of `no_real_cluster`
    assert unreachable.exit_code == 2
    assert unreachable.stderr.startswith(f"error: cannot reach the cluster: The connection to the server {HOST}:")


@pytest.mark.parametrize("flags", [["-n", ""], ["-n", "--all"], ["-n", "a", "-A"], ["--context", ""]])
def test_an_unclear_choice_of_place_is_refused(rngen, flags):
    result = rngen("doctor", *flags)
    assert (result.exit_code, result.stderr.startswith("Usage:")) == (2, True)
