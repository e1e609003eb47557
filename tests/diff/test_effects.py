"""Pairs of changes that look alike, of which only one hurts."""

import pytest

from tests.manifests import deployment, kube, stream


@pytest.fixture
def diff(rngen, write):
    def diff(old, new):
        return rngen("diff", write("old.yaml", stream(*old)), write("new.yaml", stream(*new)), "--fail-on", "harm")

    return diff


def stateful_set(storage="1Gi", **spec):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": storage}}}
    templates = [{"metadata": {"name": "data"}, "spec": claim}]
    return deployment(volumeClaimTemplates=templates, **{"serviceName": "api", **spec}) | {"kind": "StatefulSet"}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"storage": "2Gi"}, "volumeClaimTemplates"),
        ({"serviceName": "other"}, "serviceName"),
        ({"podManagementPolicy": "Parallel"}, "podManagementPolicy"),
    ],
)
def test_a_stateful_sets_immutable_field_is_a_harm(diff, change, field):
    result = diff([stateful_set()], [stateful_set(**change)])
    assert result.exit_code == 1
    assert f"`spec.{field}`" in result.stdout
    assert "--confirm refused" in result.stdout


def test_a_stateful_sets_other_field_is_not(diff):
    assert diff([stateful_set()], [stateful_set(minReadySeconds=5)]).exit_code == 0


@pytest.mark.parametrize(("annotations", "exit_code"), [({}, 1), ({"helm.sh/hook": "test"}, 0)])
def test_removing_a_helm_hook_loses_nothing(diff, annotations, exit_code):
    pod = kube("v1", "Pod", "smoke", {"annotations": annotations}, spec={"containers": [{"name": "a", "image": "a:1"}]})
    assert diff([deployment(), pod], [deployment()]).exit_code == exit_code


@pytest.mark.parametrize(("image", "needs_restart"), [("shop/api:1", True), ("shop/api:2", False)])
def test_only_pods_that_do_not_roll_keep_old_variables(diff, image, needs_restart):
    def objects(mode, image):
        container = {"image": image, "envFrom": [{"configMapRef": {"name": "flags"}}]}
        return [kube("v1", "ConfigMap", "flags", data={"MODE": mode}), deployment(container=container)]

    result = diff(objects("slow", "shop/api:1"), objects("fast", image))
    assert ("kubectl rollout restart" in result.stdout) is needs_restart


def test_a_claim_that_is_no_longer_mounted_draws_a_warning(diff):
    def with_volume(**source):
        workload = deployment()
        workload["spec"]["template"]["spec"]["volumes"] = [{"name": "data", **source}]
        return [workload]

    result = diff(with_volume(persistentVolumeClaim={"claimName": "files"}), with_volume(emptyDir={}))
    assert (result.exit_code, "do not have the data of the claim `files`" in result.stdout) == (0, True)
