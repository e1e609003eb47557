"""The workflows pass actionlint, and their scripts do their jobs in real repositories."""

from pathlib import Path

import pytest
import yaml

from rngen.diff.effect import Harm
from tests.scaffolding import ARCHETYPES, ENVIRONMENTS, commit, objects, run, run_step, succeed
from tests.support import PROJECT, program

GENERATED = ".github/workflows/rngen.yaml"
EXAMPLES = PROJECT / "examples/rendered-manifests"
SERVICE = Path("profiles/services/example.yaml")
LUNCH = "{days: Sat, from: '12:00', to: '14:00', timezone: UTC, replicas: 5}"
HARMS = {
    "REPLICAS_REMOVED": ("    replicas: 5\n", ""),
    "SELECTOR_CHANGE": ("", "    selector: {app: example}\n"),
    "REFUSED": ("    service: {clusterIP: 10.96.0.5}\n", "    service: {clusterIP: 10.96.0.6}\n"),
    "REMOVED": ("    service: {type: LoadBalancer}\n", ""),
    "TRAFFIC_CUT": ("", "    podLabels: {tier: a}\n    service: {selector: {tier: a}}\n"),
    "AUTOSCALER_LOST": (f"    autoscaling: {{schedule: {{lunch: {LUNCH}}}}}\n", ""),
    "UNREADABLE": ("    prot: 80\n", ""),
}


def review(*confirmed):
    labels = {harm: str(harm in confirmed).lower() for harm in HARMS}
    return run_step(GENERATED, "Review the change", GITHUB_STEP_SUMMARY="../summary.md", **labels)


def render_output(rngen):
    succeed(rngen("render", *ENVIRONMENTS, "-o", "output", "--kustomize"))


def test_actionlint_finds_nothing(shop):
    workflows = [GENERATED, EXAMPLES / "release.yaml"]
    assert run(program("actionlint"), *workflows).stdout == ""


def test_without_a_source_the_install_step_says_what_to_set(shop):
    result = run_step(GENERATED, "Install rngen", RNGEN_SOURCE="")
    assert (result.returncode, "set this repository variable" in result.stderr) == (1, True)


def test_the_check_step_annotates_a_fault(shop):
    assert run_step(GENERATED, "Check the profiles").returncode == 0
    SERVICE.write_text(SERVICE.read_text() + "    prot: 80\n")
    result = run_step(GENERATED, "Check the profiles")
    assert (result.returncode, f"::error file={SERVICE}" in result.stdout) == (1, True)


@pytest.mark.parametrize("harm", [harm.name for harm in Harm])
def test_a_harmful_pull_request_needs_its_own_label(shop, harm):
    original = SERVICE.read_text()
    for ending in HARMS[harm]:
        SERVICE.write_text(original + ending)
        commit()
    assert review(*HARMS.keys() - {harm}).returncode == 1
    assert "example" in (shop.parent / "summary.md").read_text()
    assert review(harm).returncode == 0


def test_harmless_pull_requests_pass_from_the_first(rngen, write, tmp_path):
    write("shop/README.md", "Before rngen")
    commit("shop")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("shop")
        for command in (["init"], ["new", "node-api", "orders"]):
            succeed(rngen(*command, "--no-input"))
            commit()
            result = review()
            assert result.returncode == 0, result.stderr
    assert "orders" in (tmp_path / "summary.md").read_text()


def test_kustomize_builds_what_flux_and_argo_cd_are_pointed_at(rngen, shop):
    for archetype in ARCHETYPES:
        succeed(rngen("new", archetype, archetype, "--no-input"))
    render_output(rngen)
    flux = yaml.safe_load((EXAMPLES / "flux-kustomization.yaml").read_text())["spec"]["path"]
    argo = yaml.safe_load((EXAMPLES / "argocd-application.yaml").read_text())["spec"]["source"]["path"]
    assert Path(flux) == Path(argo)
    built, rendered = run(program("kustomize"), "build", flux).stdout, rngen("render", "profiles/pro.yaml").stdout
    for name in ARCHETYPES:
        assert objects(built, name) == objects(rendered, name) != {}


@pytest.mark.parametrize("options", [[], ["--kustomize"]])
def test_stale_output_fails_the_workflow(rngen, shop, options):
    succeed(rngen("render", "profiles", "-o", "output", *options))
    assert run_step(GENERATED, "Compare the committed output").returncode == 0
    succeed(rngen("new", "node-api", "orders", "--no-input"))
    assert run_step(GENERATED, "Compare the committed output").returncode == 1
