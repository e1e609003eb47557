"""`handover` against the real API server and controllers, beside controls that show the dip without it."""

import json
import shlex
import subprocess

import pytest

from tests.cluster.objects import deployment, hpa
from tests.support import program

CLIENT, SERVER = (), ("--server-side",)
CHART = "apiVersion: v2\nname: app\nversion: 1.0.0\n"


class App:
    """The Deployment `app`, in a namespace of its own."""

    def __init__(self, plane, rngen_in):
        self.plane, self.namespace = plane, plane.namespace()
        self.path = f"/apis/apps/v1/namespaces/{self.namespace}/deployments/app"
        self.handover = lambda *flags: rngen_in(plane.env, "handover", "app", "-n", self.namespace, *flags)

    def kubectl(self, *arguments, input=None):
        done = self.plane.kubectl(*arguments, "-n", self.namespace, input=input)
        assert done.returncode == 0, done.stderr

    def apply(self, manifest, *flags):
        self.kubectl("apply", *flags, "-f", "-", input=manifest)

    def autoscale(self, low=2, high=20):
        path = f"/apis/autoscaling/v2/namespaces/{self.namespace}/horizontalpodautoscalers"
        self.plane.api("POST", path, hpa(low, high))

    def helm(self, write, replicas_line, *flags):
        write("chart/Chart.yaml", CHART)
        spec = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in deployment()["spec"].items())
        head = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec:\n"
        write("chart/templates/app.yaml", f"{head}{spec}{replicas_line}\n")
        command = [program("helm"), "upgrade", "--install", "shop", "chart", "-n", self.namespace, *flags]
        done = subprocess.run(command, env=self.plane.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    @property
    def live(self):
        return self.plane.api("GET", self.path)

    @property
    def replicas(self):
        return self.live["spec"]["replicas"]

    def pods(self):
        pods = self.plane.api("GET", f"/api/v1/namespaces/{self.namespace}/pods")["items"]
        return {pod["metadata"]["name"] for pod in pods}


@pytest.fixture
def app(control_plane, rngen_in):
    """With no controller to bring the count back, a dip cannot be missed."""
    return App(control_plane, rngen_in)


def with_metadata(manifest, **metadata):
    return manifest | {"metadata": manifest["metadata"] | metadata}


def printed_patch(result):
    [line] = [line for line in result.stdout.splitlines() if line.strip().startswith("kubectl patch")]
    return shlex.split(line)[1:]


@pytest.mark.parametrize("flags", [CLIENT, SERVER], ids=["client", "server"])
def test_without_it_nine_drop_to_one(app, flags):
    app.apply(deployment(9), *flags)
    app.autoscale()
    app.apply(deployment(), *flags)
    assert app.replicas == 1


@pytest.mark.parametrize("after", [CLIENT, SERVER], ids=["then client", "then server"])
@pytest.mark.parametrize("history", [[CLIENT], [SERVER], [CLIENT, SERVER]], ids=["client", "server", "migrated"])
def test_with_it_nine_stay_nine(app, history, after):
    for flags in history:
        app.apply(deployment(9), *flags)
    app.autoscale()
    spec = app.live["spec"]
    result = app.handover("--apply")
    assert (result.exit_code, result.stderr) == (0, "Done, at 9 replicas. The last step is yours.\n")
    assert ("server-side apply, as `kubectl`" if history[-1] else "by client-side apply") in result.stdout
    assert app.live["spec"] == spec
    for version, flags in enumerate((after, after, SERVER), 2):
        app.apply(deployment(image=f"example.com/app:{version}"), *flags)
        assert app.replicas == 9


@pytest.mark.parametrize(("flags", "fixed"), [(CLIENT, 4), (SERVER, 9)], ids=["client", "server"])
def test_the_same_pods_keep_running_and_the_autoscaler_takes_over(
    control_plane_with_controllers, rngen_in, flags, fixed
):
    app = App(control_plane_with_controllers, rngen_in)
    app.apply(deployment(fixed), *flags)
    app.autoscale(low=9)
    pods = app.plane.wait("nine pods", lambda: len(pods := app.pods()) == 9 and pods)
    assert app.handover("--apply").exit_code == 0
    app.apply(deployment(), *flags)
    assert (app.replicas, app.pods()) == (9, pods)
    app.apply(hpa(10, 20))
    app.plane.wait("a tenth pod", lambda: app.pods() > pods)
    assert "rngen-handover" not in json.dumps(app.live)


def test_it_only_prints_until_asked_and_can_be_repeated(app):
    app.apply(deployment(9))
    before = app.live
    assert "Nothing was changed" in app.handover().stderr
    assert app.live == before
    app.handover("--apply")
    after = app.live
    assert "Nothing needs to change" in app.handover("--apply").stderr
    assert app.live == after != before


def test_a_printed_step_does_not_undo_later_scaling(app):
    app.apply(deployment(9), *SERVER)
    patch = printed_patch(app.handover())
    app.kubectl("scale", "deployment/app", "--replicas=12")
    app.kubectl(*patch)
    app.apply(deployment(), *SERVER)
    assert app.replicas == 12


def test_the_printed_steps_work_by_hand(app, monkeypatch):
    monkeypatch.setenv("KUBE_EDITOR", "sed -i.old /replicas:/d")
    app.apply(deployment(9))
    for line in app.handover().stdout.splitlines():
        if line.strip().startswith("kubectl "):
            app.kubectl(*shlex.split(line)[1:])
    assert "Nothing needs to change" in app.handover().stderr
    app.apply(deployment())
    assert app.replicas == 9


def test_a_copy_does_not_change_its_original(app):
    app.apply(with_metadata(deployment(3), name="original"))
    path = app.path.removesuffix("app") + "original"
    original = app.plane.api("GET", path)
    copy = with_metadata(deployment(9), annotations=original["metadata"]["annotations"])
    app.plane.api("POST", app.path.removesuffix("/app"), copy)
    assert app.handover("--apply").exit_code == 0
    app.apply(deployment())
    assert (app.replicas, app.plane.api("GET", path)) == (9, original)


def test_it_warns_of_what_could_still_change_the_count(app):
    app.apply(deployment(9))
    assert "no autoscaler targets it yet" in app.handover().stderr
    app.autoscale(high=6)
    assert "from 9 to its maximum of 6" in app.handover().stderr


@pytest.mark.parametrize("side", ["true", "false"], ids=["server", "client"])
def test_helm_drops_to_one_without_it(app, write, side):
    app.helm(write, "  replicas: 9", f"--server-side={side}")
    app.helm(write, "")
    assert app.replicas == 1


def test_helms_procedure_server_side(app, write):
    app.helm(write, "  replicas: 9", "--server-side=true")
    result = app.handover()
    assert "Helm, as the release `shop`, server-side" in result.stdout
    app.kubectl(*printed_patch(result))
    app.helm(write, "")
    assert app.replicas == 9


def test_helms_procedure_client_side(app, write):
    app.helm(write, "  replicas: 4", "--server-side=false")
    app.kubectl("scale", "deployment/app", "--replicas=9")
    lookup = [f"  {line.strip()}" for line in app.handover().stdout.splitlines() if "{{" in line]
    assert ".Release.Namespace" in lookup[0]
    app.helm(write, "\n".join(lookup))
    assert app.replicas == 9


ARGO = {"annotations": {"argocd.argoproj.io/tracking-id": "shop:apps/Deployment:shop/app"}}
FLUX = {"labels": {"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "fleet"}}


@pytest.mark.parametrize(
    ("metadata", "flags", "pause"),
    [
        (ARGO, ["--field-manager=argocd-controller"], "argocd app set --sync-policy=none -- shop"),
        (ARGO, [*SERVER, "--field-manager=argocd-controller"], "argocd app set --sync-policy=none -- shop"),
        (FLUX, [*SERVER, "--field-manager=kustomize-controller"], "flux suspend kustomization shop --namespace=fleet"),
    ],
    ids=["Argo CD", "Argo CD server-side", "Flux"],
)
def test_gitops_gets_its_procedure_and_no_change_unasked(app, metadata, flags, pause):
    app.apply(with_metadata(deployment(9), **metadata), *flags)
    before = app.live
    result = app.handover("--apply")
    assert (result.exit_code, app.live) == (2, before)
    assert pause in result.stdout
    assert "[not tested]" in " ".join(result.stdout.split())
    assert app.handover("--applied-by=kubectl", "--apply").exit_code == 0
    app.apply(with_metadata(deployment(), **metadata), *flags)
    assert app.replicas == 9


def test_the_output_of_helm_template_is_applied_by_kubectl(app):
    app.apply(with_metadata(deployment(9), labels={"app.kubernetes.io/managed-by": "Helm"}))
    assert "is applied by client-side apply" in app.handover().stdout


def test_an_operators_deployment_is_refused(app):
    owner = {"apiVersion": "example.com/v1", "kind": "Shop", "name": "main", "uid": "1", "controller": True}
    app.apply(with_metadata(deployment(9), ownerReferences=[owner]))
    result = app.handover("--apply")
    assert (result.exit_code, "operator of Shop `main`" in result.stderr) == (2, True)


def test_a_missing_deployment(app):
    result = app.handover()
    assert result.exit_code == 2
    assert f"no Deployment `app` in the namespace `{app.namespace}`" in result.stderr


@pytest.mark.parametrize("name", ["--all", "statefulset/app", "a,b", "App", ""])
def test_a_name_is_only_a_name(rngen, name):
    result = rngen("handover", "--", name)
    assert (result.exit_code, "give a Deployment's name" in result.stderr) == (2, True)
