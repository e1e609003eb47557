import subprocess
from pathlib import Path

import pytest
import yaml

from rngen.importer import draft, repository
from rngen.kube.quantities import canonical
from rngen.kube.workload_kinds import WORKLOAD_KINDS
from tests.manifests import deployment, hpa, kube, scaled_object, service, stream
from tests.support import PROJECT, program, shared

AWKWARD = Path(__file__).with_name("awkward.yaml")
CORPUS = (
    *("argo-cd", "ingress-nginx", "keda-rabbitmq", "knative-serving", "kube-prometheus"),
    *("online-boutique", "podinfo", "retail-store", "sock-shop"),
)


def documents(text):
    return [data for data in yaml.load_all(text, yaml.CSafeLoader) if data]


def plain(value, key=""):
    """A normal form that owes nothing to the product's: no empty values, and canonical resources."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    items = {k: canonical(v) if key in ("requests", "limits") else plain(v, k) for k, v in value.items()}
    return {k: v for k, v in items.items() if v not in (None, [], {})}


@pytest.fixture
def run_import(rngen, write):
    """Import, and see that the result passes `check` and differs in nothing. Gives the profile and the messages."""

    def run(*objects, options=(), same=True):
        write("in.yaml", objects[0] if isinstance(objects[0], str | bytes) else stream(*objects))
        result = rngen("import", "in.yaml", "-o", "pro.yaml", *options)
        assert result.exit_code == 0, result.output
        checked = rngen("check", "pro.yaml", "--strict")
        assert checked.exit_code == 0, checked.output
        if same:
            assert rngen("diff", "in.yaml", "pro.yaml").stdout == "No changes.\n"
        return yaml.safe_load(Path("pro.yaml").read_text()), result.output

    return run


@pytest.fixture
def refused(rngen, write):
    def run(text, *options):
        result = rngen("import", write("in.yaml", text), "-o", "pro.yaml", *options)
        assert result.exit_code == 1
        assert not Path("pro.yaml").exists()
        return result.stderr

    return run


@pytest.mark.parametrize("name", CORPUS)
def test_real_manifests_come_back_the_same(run_import, rngen, name):
    text = (shared("corpus") / f"{name}.yaml").read_text()
    profile, _ = run_import(text, options=["--keep-credentials"], same=False)
    found = {(data["kind"], data["metadata"]["name"]): plain(data) for data in documents(text)}
    rendered = {(d["kind"], d["metadata"]["name"]): plain(d) for d in documents(rngen("render", "pro.yaml").stdout)}
    assert rendered.keys() == found.keys()
    assert profile["workloads"].keys() >= {name for kind, name in found if kind == "Deployment"}
    assert not any("Deployment" in workload.get("patches", ()) for workload in profile["workloads"].values())
    assert not any(key.split("/")[0] in WORKLOAD_KINDS for key in profile.get("objects", ()))
    for key, data in found.items():
        if namespace := rendered[key]["metadata"].get("namespace"):
            data["metadata"].setdefault("namespace", namespace)
        if data["apiVersion"] == "autoscaling/v1":
            target = rendered[key]["spec"]["metrics"][0]["resource"]["target"]
            assert target["averageUtilization"] == data["spec"]["targetCPUUtilizationPercentage"]
        else:
            assert rendered[key] == data


def test_awkward_manifests_come_back_the_same(run_import, rngen):
    profile, _ = run_import(AWKWARD.read_text())
    shop, mail, *_ = profile["workloads"].values()
    assert "patches" not in shop
    assert (shop["replicas"], shop["autoscaling"]["cpu"], shop["autoscaling"]["behavior"]) == (3, 70, {})
    assert list(shop["env"]) == ["B", "A", "EMPTY", "123", "dotted.name", "CPU"]
    assert list(shop["initContainers"]) == ["migrate", "proxy"]
    assert (shop["service"]["name"], list(shop["services"])) == ("storefront", ["shop-headless"])
    assert mail["sidecars"]["proxy"]["native"] is True
    assert mail["patches"]["Deployment"]["spec"]["template"]["metadata"] == {"name": "mail"}
    headless = next(
        d for d in documents(rngen("render", "pro.yaml").stdout) if d["metadata"]["name"] == "shop-headless"
    )
    assert headless["spec"]["ports"][0]["targetPort"] == 9001


# A Secret is never imported, so a fault in one is not kept.
FAULTS = [path for path in sorted(PROJECT.glob("tests/checks/faults/*.bad.yaml")) if "secret" not in path.stem]


@pytest.mark.parametrize("path", FAULTS, ids=lambda path: path.stem)
def test_a_fault_is_kept_and_waived(run_import, path):
    fixed = {"env-not-string.bad": "Now text, as typed", "hpa-removed-api.bad": "Now autoscaling/v2"}.get(path.stem)
    _, messages = run_import(path.read_text(), same=path.stem != "env-not-string.bad")
    assert (fixed or "Kept as found, and waived") in messages


def test_its_own_output_imports_without_patches(run_import, rngen):
    profile, messages = run_import(rngen("render", PROJECT / "profiles/pro.yaml").stdout)
    assert "patches" not in str(profile)
    assert not any(key.startswith(("Deployment/", "ScaledObject/", "Service/")) for key in profile.get("objects", ()))
    assert "cron-shaped: it scales on a schedule" in messages


def test_helm_and_kustomize_output(rngen, write):
    def output(*command):
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    output(program("helm"), "create", "chart")
    settings = "autoscaling.enabled=true,ingress.enabled=true"
    write("base/all.yaml", output(program("helm"), "template", "shop", "chart", "--set", settings))
    write("base/kustomization.yaml", "resources: [all.yaml]\nnamespace: shop\nnamePrefix: pro-\n")
    for text in (Path("base/all.yaml").read_text(), output(program("kustomize"), "build", "base")):
        result = rngen("import", "-", "-o", "pro.yaml", "--force", input=text)
        assert "static-nginx: it runs nginx" in result.stdout
        assert "Helm runs these only on a test" in result.stderr
        assert rngen("diff", "-", "pro.yaml", input=text).exit_code == 0


def test_repeats_move_to_an_archetype_without_reordering(run_import):
    def app(name, *variables):
        env = [{"name": variable, "value": "x"} for variable in variables]
        return deployment(name, {"env": env, "securityContext": {"runAsUser": 1, "runAsGroup": len(name)}}, replicas=2)

    profile, _ = run_import(app("a", "FIRST", "OWN", "LAST"), hpa("a"), app("bb", "FIRST", "LAST"), hpa("bb"))
    (archetype,) = profile["archetypes"].values()
    assert archetype["env"] == {"FIRST": "x"}
    assert archetype["securityContext"] == {"runAsUser": 1}
    assert list(profile["workloads"]["a"]["env"]) == ["OWN", "LAST"]
    assert profile["workloads"]["a"]["replicas"] == 2
    assert archetype["allow"]["replicas-with-hpa"] == "Kept as found on import."


def test_every_kind_and_its_companions_become_fields(run_import, rngen, write):
    write(
        "own.yaml",
        """
defaults: {archetype: stateless-web, image: "shop/app:1"}
workloads:
  a:
    ingress: {host: a.example.com, path: [/x, /y]}
    httpRoute: {host: a.example.com, gateway: public}
    networkPolicy: {fromNamespaces: [edge], egress: [{ports: [{port: 443}]}]}
    serviceAccount: true
    serviceMonitor: {interval: 30s}
  b: {kind: StatefulSet, replicas: 2, statefulSet: {claims: {data: 1Gi}}, volumeMounts: {data: /data}}
  c: {kind: DaemonSet}
  d: {kind: Rollout, rollout: {strategy: {blueGreen: {}}}}
  e: {kind: CronJob, cronJob: {schedule: 0 3 * * *}}
  f: {kind: Job}
""",
    )
    profile, messages = run_import(rngen("render", "own.yaml").stdout)
    assert "6 workloads and 0 other objects" in messages
    assert "patches" not in str(profile)
    assert profile["workloads"]["a"]["ingress"] == {"host": "a.example.com", "path": ["/x", "/y"]}
    assert profile["workloads"]["a"]["serviceMonitor"]["selector"] == {"monitoring.rngen/service": "a"}


def test_input_that_spans_namespaces_imports_whole(run_import):
    def app(namespace):
        metadata = {"namespace": namespace}
        return [deployment(metadata=metadata), kube("v1", "ConfigMap", "flags", metadata), role]

    role = kube("rbac.authorization.k8s.io/v1", "ClusterRole", "reader", rules=[])
    profile, messages = run_import(*app("blue"), *app("green"), same=False)
    assert "It renders the same 5 objects" in messages
    assert (profile["namespace"], profile["workloads"]["api-green"]["namespace"]) == ("blue", "green")
    assert list(profile["objects"]) == ["ConfigMap/flags", "ClusterRole/reader", "ConfigMap/flags.green"]


def test_companions_that_are_not_one_workloads_stay_objects(run_import):
    pods = [deployment(name, labels={"app": "shop", "track": name}) for name in ("blue", "green")]
    knative = kube("serving.knative.dev/v1", "Service", "shop", spec={"traffic": [{"percent": 100}]})
    profile, _ = run_import(*pods, service("shop"), knative, hpa("blue"), scaled_object("blue"))
    assert list(profile["objects"]) == ["Service/shop", "Service/shop.serving.knative.dev"]
    assert list(profile["workloads"]["blue"]["objects"]) == ["ScaledObject/blue"]


def test_secrets_are_left_out_and_credentials_named(run_import):
    secret = kube("v1", "Secret", "db", stringData={"password": "hunter2"})
    app = deployment(container={"env": [{"name": "API_TOKEN", "value": "swordfish"}]})
    profile, messages = run_import(app, secret, options=["--keep-credentials"], same=False)
    assert "hunter2" not in str(profile)
    assert "Secret/db" in messages
    assert "API_TOKEN in Deployment/api" in messages
    assert "hunter2" not in messages
    assert "swordfish" not in messages


@pytest.mark.parametrize("event", ["pre-delete", "test", "test-success, post-rollback"])
def test_a_test_or_delete_hook_is_left_out(run_import, event):
    hook = kube("v1", "ConfigMap", "wipe", {"annotations": {"helm.sh/hook": event}})
    profile, messages = run_import(deployment(), hook)
    assert "objects" not in profile
    assert "ConfigMap/wipe" in messages


def test_a_number_in_a_text_field_keeps_its_spelling(run_import):
    env = [{"name": "A", "value": "@1.10@"}, {"name": "B", "value": "@no@"}]
    profile, messages = run_import(
        stream(deployment(container={"env": env})).replace('"@', "").replace('@"', ""), same=False
    )
    assert profile["workloads"]["api"]["env"] == {"A": "1.10", "B": "no"}
    assert "Now text, as typed" in messages


@pytest.mark.parametrize(
    ("objects", "version"),
    [
        ([deployment()], None),
        ([deployment(pod={"resources": {"limits": {"cpu": "1"}}})], "1.34"),
        ([deployment(), hpa(behavior={"scaleUp": {"tolerance": "0.05"}})], "1.35"),
    ],
)
def test_the_version_is_the_oldest_that_keeps_every_field(run_import, objects, version):
    assert run_import(*objects)[0].get("kubernetesVersion") == version


def test_namespaces(run_import, refused):
    objects = [deployment(name, metadata={"namespace": name}) for name in ("dev", "pro")]
    assert "nothing in the namespace `pre`, only in `dev` (1 object) and `pro` (1 object)" in refused(
        stream(*objects), "-n", "pre"
    )
    profile, _ = run_import(*objects, service("pro"), options=("-n", "pro"), same=False)
    assert (profile["namespace"], list(profile["workloads"])) == ("pro", ["pro"])
    assert "service" in profile["workloads"]["pro"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "nothing to import"),
        ("workloads: {}", "a profile already"),
        ("a: [", "not valid YAML"),
        (stream(deployment() | {"metadata": {}}), "`name`"),
        (stream(deployment(replica=2)), "replica"),
        (stream(deployment(container={"ports": 80})), "ports"),
        (stream(deployment(), deployment(replicas=2)), "defined twice"),
        (stream(deployment() | {"apiVersion": "extensions/v1beta1"}), "removed in Kubernetes 1.16"),
    ],
)
def test_bad_input_writes_nothing(refused, text, words):
    assert words in refused(text)


def test_nothing_is_written_unless_it_renders_the_same(refused, monkeypatch):
    write_text = repository.profile_text
    monkeypatch.setattr(repository, "profile_text", lambda *parts: write_text(*parts).replace("api:1", "api:2"))
    assert "no profile that rngen can write renders Deployment `api`" in refused(stream(deployment()))


def test_an_existing_profile_is_kept(rngen, write):
    result = rngen("import", write("in.yaml", stream(deployment())), "-o", write("pro.yaml", "mine"))
    assert (result.exit_code, Path("pro.yaml").read_text()) == (1, "mine")


def test_a_directory_that_kustomize_changes_is_refused(rngen, write):
    write("k8s/api.yaml", stream(deployment()))
    write("k8s/kustomization.yaml", "resources: [api.yaml]\n")
    assert rngen("import", "k8s", "-o", "-").exit_code == 0
    write("k8s/kustomization.yaml", "resources: [api.yaml]\nimages: [{name: shop/api, newTag: '2'}]\n")
    assert "kustomize build k8s | rngen import" in rngen("import", "k8s", "-o", "-").stderr


def test_a_profile_with_waivers_is_rendered_once(run_import, monkeypatch):
    rendered, load = [], draft.load_profile
    monkeypatch.setattr(draft, "load_profile", lambda *a, **k: rendered.append(a) or load(*a, **k))
    profile, _ = run_import(deployment(replicas=2), hpa(), service())
    assert "replicas-with-hpa" in profile["workloads"]["api"]["allow"]
    assert len(rendered) == 1


def test_a_waiver_that_the_rendered_objects_do_not_need_is_taken_back(run_import, monkeypatch):
    expected, fields = run_import(deployment())[0], draft.workload_fields
    monkeypatch.setattr(draft, "workload_fields", lambda group: fields(group) | {"allow": {"memory-unit": "Guess."}})
    assert run_import(deployment(), options=["--force"])[0] == expected


def test_an_import_among_services_changes_no_other_service(rngen, write):
    write("profiles/pro.yaml", "extends: services/*.yaml\n")
    write("profiles/services/own.yaml", "workloads: {own: {archetype: stateless-web, image: shop/own:1}}\n")
    before = documents(rngen("render", "profiles/pro.yaml").stdout)
    alike = [deployment(name, {"env": [{"name": "MODE", "value": "legacy"}]}) for name in ("a", "b")]
    assert rngen("import", write("in.yaml", stream(*alike)), "-o", "profiles/services/legacy.yaml").exit_code == 0
    after = documents(rngen("render", "profiles/pro.yaml").stdout)
    assert [data for data in after if data["metadata"]["name"] == "own"] == before
    assert len(after) == len(before) + 2


def test_a_null_in_a_list_is_a_value(run_import):
    profile, _ = run_import(kube("example.com/v1", "Shape", "maybe", spec={"enum": ["a", None], "rows": [[None, 1]]}))
    assert profile["objects"]["Shape/maybe"]["spec"] == {"enum": ["a", None], "rows": [[None, 1]]}


def test_an_import_among_services_writes_no_namespace(rngen, write):
    result = rngen("import", write("in.yaml", stream(deployment())), "-n", "shop", "-o", "services/api.yaml")
    assert "Its environment needs `namespace: shop`" in result.stderr
    assert "namespace" not in yaml.safe_load(Path("services/api.yaml").read_text())


def test_an_install_hook_is_kept_and_named(run_import):
    hook = kube("v1", "ConfigMap", "seed", {"annotations": {"helm.sh/hook": "pre-install,test"}})
    assert "Helm hooks" in run_import(deployment(), hook)[1]


def test_the_namespace_of_a_side_object_does_not_become_the_workloads(run_import):
    dashboard = kube("v1", "ConfigMap", "dashboard", data={"a": "b"})
    dashboard["metadata"]["namespace"] = "monitoring"
    workload = deployment()
    workload["metadata"].pop("namespace", None)
    profile, output = run_import(workload, dashboard)
    assert "namespace" not in profile
    assert "Now in the namespace" not in output


def test_only_a_variable_that_is_named_for_the_version_follows_the_tag(run_import):
    workload = deployment()
    [container] = workload["spec"]["template"]["spec"]["containers"]
    container["image"] = "example.com/api:v1.0.0"
    container["env"] = [{"name": name, "value": "v1.0.0"} for name in ("APP_VERSION", "PAYMENTS_API_VERSION")]
    profile, _ = run_import(workload)
    assert profile["workloads"]["api"]["env"] == {"APP_VERSION": "${{ tag }}", "PAYMENTS_API_VERSION": "v1.0.0"}
