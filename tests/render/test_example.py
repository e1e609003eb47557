import pytest

from tests.rendering import Objects
from tests.support import PROJECT

ENVIRONMENTS = ("dev", "pre", "pro")


@pytest.fixture
def example(rngen):
    return lambda name: Objects(rngen("render", PROJECT / f"profiles/{name}.yaml").stdout)


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_snapshot(example, name, snapshot):
    assert example(name).text == snapshot


def test_every_feature(rngen, snapshot):
    result = rngen("render", PROJECT / "tests/render/everything.yaml")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == snapshot


def test_the_committed_output_is_current(rngen):
    result = rngen(
        "render", *(PROJECT / f"profiles/{e}.yaml" for e in ENVIRONMENTS), "-o", PROJECT / "output", "--check"
    )
    assert (result.exit_code, result.output) == (0, "")


def test_each_environment_is_checked_once_and_is_clean(rngen):
    result = rngen("check", PROJECT / "profiles", "--strict")
    assert result.exit_code == 0
    assert "from 3 profiles" in result.stderr


def test_pro(example):
    pro = example("pro")
    hpa = pro.one("HorizontalPodAutoscaler", "api-reserves")["spec"]
    assert (hpa["minReplicas"], hpa["maxReplicas"]) == (4, 30)
    assert hpa["metrics"][0]["containerResource"]["container"] == "api"
    assert pro.one("ScaledObject", "worker-notificacions")["spec"]["triggers"][0]["metadata"]["value"] == "500"
    cpu, morning = pro.one("ScaledObject", "panell-conductors")["spec"]["triggers"]
    assert cpu["metadata"] == {"value": "60", "containerName": "panell-conductors"}
    assert (morning["metadata"]["start"], morning["metadata"]["end"]) == ("15 5 * * 1-5", "0 7 * * 1-5")
    assert {found["metadata"]["namespace"] for found in pro} == {"rutas-norte-pro"}


def test_dev_needs_no_crd(example):
    assert set(example("dev").kinds) == {"Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"}
