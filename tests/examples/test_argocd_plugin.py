"""The plugin's own `generate` command, run as Argo CD runs it: in a copy of the source path, with no .git."""

import shutil
from pathlib import Path

import pytest
import yaml

from rngen.kube.versions import HPA_TOLERANCE_SINCE, NEWEST, OLDEST
from tests.scaffolding import objects, run
from tests.support import PROJECT

EXAMPLE = PROJECT / "examples/argocd-plugin"
PLUGIN = yaml.safe_load((EXAMPLE / "plugin.yaml").read_text())
SOURCE = yaml.safe_load((EXAMPLE / "application.yaml").read_text())["spec"]["source"]
TOLERANCE = "defaults: {autoscaling: {behavior: {scaleUp: {tolerance: 0.05}}}}\n"


def generate(cwd=SOURCE["path"], **variables):
    parameters = {f"PARAM_{given['name'].upper()}": given["string"] for given in SOURCE["plugin"]["parameters"]}
    variables = {"ARGOCD_APP_SOURCE_PATH": SOURCE["path"], "KUBE_VERSION": "", **parameters, **variables}
    return run(
        *PLUGIN["spec"]["generate"]["command"], *PLUGIN["spec"]["generate"]["args"], cwd=cwd, check=False, **variables
    )


def extend_pro(text):
    profile = Path("profiles/pro.yaml")
    profile.write_text(profile.read_text() + text)


def test_it_prints_what_render_prints(rngen, shop):
    assert SOURCE["plugin"]["name"] == PLUGIN["metadata"]["name"]
    assert generate().stdout == rngen("render", "profiles/pro.yaml").stdout != ""


@pytest.mark.parametrize(
    ("version", "minor"),
    [("1.34", 34), ("1.35+", 35), ("1.34.2", 34), ("v1.36.1-eks-1a2b", 36), (f"1.{NEWEST + 3}", NEWEST), ("", OLDEST)],
)
def test_the_clusters_version_decides_what_is_rendered(shop, version, minor):
    extend_pro(TOLERANCE)
    result = generate(KUBE_VERSION=version)
    assert result.returncode == 0, result.stderr
    scale_up = objects(result.stdout, "example")["HorizontalPodAutoscaler"]["spec"]["behavior"]["scaleUp"]
    assert ("tolerance" in scale_up) == (minor >= HPA_TOLERANCE_SINCE)


def test_it_knows_the_versions_that_rngen_knows():
    assert f"oldest={OLDEST} newest={NEWEST}\n" in PLUGIN["spec"]["generate"]["args"][0]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"KUBE_VERSION": f"1.{OLDEST - 1}"}, "or later"),
        ({"KUBE_VERSION": "unknown"}, "or later"),
        ({"PARAM_PROFILE": ""}, "set the parameter"),
        ({"PARAM_PROFILE": "../profiles/pro.yaml"}, "set the parameter"),
        ({"PARAM_PROFILE": "--help"}, "does not exist"),
    ],
)
def test_a_failure_prints_no_manifests(shop, variables, message):
    result = generate(**variables)
    assert (bool(result.returncode), result.stdout) == (True, "")
    assert message in result.stderr


def test_losing_every_service_fails_instead_of_pruning(shop):
    shutil.rmtree("profiles/services")
    result = generate()
    assert (result.returncode, result.stdout) == (1, "")


@pytest.mark.parametrize("source_path", ["profiles", "./profiles/"])
def test_the_root_is_the_top_of_the_copy(shop, source_path):
    Path("robots.txt").write_text("ours")
    extend_pro("defaults: {configFiles: {/srv/robots.txt: {file: ../robots.txt}}}\n")
    assert "ours" in generate(ARGOCD_APP_SOURCE_PATH=source_path).stdout


@pytest.mark.parametrize("source_path", ["profiles", "only/part/was/sent/profiles", "."])
def test_the_root_never_takes_in_a_neighbouring_copy(shop, source_path):
    (shop.parent / "robots.txt").write_text("theirs")
    extend_pro("defaults: {configFiles: {/srv/robots.txt: {file: ../../robots.txt}}}\n")
    result = generate(ARGOCD_APP_SOURCE_PATH=source_path)
    assert (result.stdout, "outside-root" in result.stderr) == ("", True)
