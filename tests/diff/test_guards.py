"""`render -o` and `diff --fail-on harm` stop on the same edits, and let everyday ones pass."""

import re
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

from tests.manifests import deployment, hpa, kube, scaled_object, service, stream
from tests.support import RNGEN

KEDA_RUNS = yaml.safe_load((Path(__file__).parent / "data/keda-switches.yaml").read_text())
CLAIM = {"apiVersion": "v1", "spec": {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}}
SETTINGS = {"ConfigMap/settings": {"apiVersion": "v1", "data": {"A": "b"}}}
READS_SETTINGS = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
MIGRATES = {"jobs": {"migrate": {"command": ["migrate"]}}}
MIGRATES_FIRST = {"jobs": {"migrate": {"command": ["migrate"], "beforeRollout": True}}}
UNNAMED_PORT = {
    "port": None,
    "ports": [{"containerPort": 8080}],
    "service": {"ports": [{"port": 80, "targetPort": 8080}]},
}


def workload(**fields):
    return {"archetype": "stateless-web", "image": "example.com/web:1", **fields}


def profile(namespace="shop", objects=None, **workloads):
    data = {"namespace": namespace, "objects": objects, "workloads": workloads or {"web": workload()}}
    return yaml.safe_dump({key: value for key, value in data.items() if value})


def web(**fields):
    return profile(web=workload(**fields))


def admitting(port):
    return {"networkPolicy": {"ingress": [{"ports": [{"port": port}]}]}}


def serving(host):
    return {"ingress": {"host": host, "ingressClassName": "nginx"}}


TO_8080 = {"ports": [{"port": 80, "targetPort": 8080}]}
CALLS_WEB = workload(env={"WEB": "http://web/v1"})
READS_KEY = workload(env={"A": {"configMapKeyRef": {"name": "settings", "key": "A"}}})
DATABASE = {"Cluster/db": {"apiVersion": "postgresql.cnpg.io/v1", "spec": {"instances": 3}}}


def harms_in(output):
    return set(re.findall(r"--confirm ([a-z-]+)", output))


@pytest.fixture
def guards(rngen, write):
    """Run both guards on an edit. Return the harms on which they agree, and what diff printed."""

    def run(old, new):
        first = rngen("render", write("pro.yaml", old), "-o", "out")
        assert first.exit_code == 0, first.output
        compared = rngen("diff", write("old.yaml", old), write("pro.yaml", new), "--fail-on", "harm")
        rendered = rngen("render", "pro.yaml", "-o", "out")
        harms = harms_in(compared.stdout)
        assert harms_in(rendered.stderr) == harms, rendered.stderr
        assert compared.exit_code == rendered.exit_code == bool(harms), rendered.stderr
        assert rngen("render", "pro.yaml", "-o", "out", "--check").exit_code == bool(harms)
        confirmations = [f"--confirm={harm}" for harm in harms]
        assert rngen("diff", "old.yaml", "pro.yaml", "--fail-on", "harm", *confirmations).exit_code == 0
        assert rngen("render", "pro.yaml", "-o", "out", *confirmations).exit_code == 0
        return harms, compared.stdout

    return run


def database(replicas, when_scaled):
    section = {"claims": {"data": "1Gi"}, "persistentVolumeClaimRetentionPolicy": {"whenScaled": when_scaled}}
    return web(kind="StatefulSet", replicas=replicas, statefulSet=section, volumeMounts={"data": "/data"})


def making_secret(name):
    maker = {"apiVersion": "external-secrets.io/v1", "spec": {"target": {"name": name}}}
    return profile(objects={"ExternalSecret/web": maker}, web=workload(envFrom=[{"secretRef": {"name": "web"}}]))


def called_under(*peers):
    return profile(web=workload(networkPolicy={"ingress": [{"from": list(peers)}]}), api=CALLS_WEB)


def pods_named(name):
    return {"podSelector": {"matchLabels": {"app.kubernetes.io/name": name}}}


def namespace_named(name):
    return {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}}


CALLED = profile(web=workload(), api=CALLS_WEB)
URL_IN_SETTINGS = {"ConfigMap/settings": {"apiVersion": "v1", "data": {"WEB": "http://web"}}}
HARMFUL = {
    "client through a ConfigMap shut out": (
        profile(objects=URL_IN_SETTINGS, web=workload(), api=workload(**READS_SETTINGS)),
        profile(
            objects=URL_IN_SETTINGS,
            web=workload(networkPolicy={"fromNamespaces": ["other"]}),
            api=workload(**READS_SETTINGS),
        ),
        "traffic-cut",
        "which call",
    ),
    "policy takes the Service's port": (
        profile(web=workload(**admitting(8080)), api=CALLS_WEB),
        profile(web=workload(**admitting(80)), api=CALLS_WEB),
        "traffic-cut",
        "which call",
    ),
    "claims go with their pods": (database(3, "Retain"), database(2, "Delete"), "removed", "loses `web-2`"),
    "claims go with their ordinals": (
        database(2, "Delete"),
        database(2, "Delete").replace("claims:", "ordinals: {start: 1}\n      claims:"),
        "removed",
        "loses `web-0`",
    ),
    "account goes, and its name stays": (web(serviceAccount={}), web(), "removed", "goes on running as `web`"),
    "a file is renamed under a migration": (
        web(configFiles={"/etc/a.ini": "a"}, **MIGRATES_FIRST),
        web(configFiles={"/etc/a.toml": "a"}, **MIGRATES_FIRST),
        "removed",
        "an old pod of Deployment `web`",
    ),
    "secret renamed": (making_secret("web"), making_secret("other"), "removed", "no longer makes the Secret `web`"),
    "stopped under a client": (CALLED, profile(web=workload(replicas=0), api=CALLS_WEB), "traffic-cut", "every pod"),
    "stopped behind a route": (web(**serving("a.org")), web(replicas=0, **serving("a.org")), "traffic-cut", "Ingress"),
    "client's namespace shut out": (CALLED, called_under(namespace_named("other")), "traffic-cut", "which call"),
    "client shut out": (called_under(pods_named("api")), called_under(pods_named("web")), "traffic-cut", "which call"),
    "renamed": (profile(), profile(shop=workload()), "removed", "deletes Deployment `web` in `shop`"),
    "other namespace": (profile(), profile("shpo"), "removed", "is now in `shpo`"),
    "no namespace": (profile(), profile(None), "removed", "deletes the one in `shop`"),
    "claim": (profile(objects={"PersistentVolumeClaim/data": CLAIM}), profile(), "removed", "data in its volume"),
    "settings in use": (
        profile(objects=SETTINGS, web=workload(**READS_SETTINGS)),
        profile(web=workload(**READS_SETTINGS)),
        "removed",
        "still used by Deployment `web`",
    ),
    "load balancer": (profile(web=workload(service={"type": "LoadBalancer"})), profile(), "removed", "load balancer"),
    "target port stays": (web(service=TO_8080), web(service=TO_8080, port=9090), "traffic-cut", "only the old pods"),
    "policy stays": (web(**admitting(8080)), web(port=9090, **admitting(8080)), "traffic-cut", "admit port 9090"),
    "policy moves": (web(**admitting(8080)), web(port=9090, **admitting(9090)), "traffic-cut", "admit port 8080"),
    "headless to ordinary": (web(service={"clusterIP": "None"}), web(), "traffic-cut", "stays headless"),
    "public port": (
        web(service={"type": "LoadBalancer"}),
        web(service={"type": "LoadBalancer", "ports": [{"port": 8080}]}),
        "traffic-cut",
        "loses its port 80",
    ),
    "node port": (web(service={"type": "NodePort"}), web(), "traffic-cut", "loses its node ports"),
    "port in use": (
        profile(web=workload(), api=CALLS_WEB),
        profile(web=workload(service={"port": 8080}), api=CALLS_WEB),
        "traffic-cut",
        "in use through Deployment `api`",
    ),
    "key in use": (
        profile(objects=SETTINGS, web=READS_KEY),
        profile(
            objects={"ConfigMap/settings": {"apiVersion": "v1", "data": {"B": "b"}}},
            web=READS_KEY | {"allow": {"key-missing": "The guard must stop it too."}},
        ),
        "removed",
        "loses its key `A`",
    ),
    "database": (profile(objects=DATABASE), profile(), "removed", "deletes Cluster `db`"),
    "ingress": (web(**serving("a.example.com")), web(), "traffic-cut", "no longer serves `a.example.com/`"),
    "host": (web(**serving("a.example.com")), web(**serving("b.example.com")), "traffic-cut", "`a.example.com/`"),
    "workload with its ingress": (web(**serving("a.example.com")), profile(api=workload()), "removed", "`web`"),
    "port name": (profile(web=workload(**UNNAMED_PORT)), profile(), "traffic-cut", "sends port 80 to `http`"),
    "service selector": (
        profile(),
        profile(web=workload(podLabels={"tier": "a"}, service={"selector": {"tier": "a"}})),
        "traffic-cut",
        "selects none of the pods that run now",
    ),
    "headless to load balancer": (
        profile(web=workload(service={"clusterIP": "None"})),
        profile(web=workload(service={"type": "LoadBalancer"})),
        "refused",
        "`spec.type` cannot change",
    ),
}
EVERYDAY = {
    "account gives way to the default": (web(serviceAccount={}), web(pod={"serviceAccountName": "default"})),
    "a file is renamed": (web(configFiles={"/etc/a.ini": "a"}), web(configFiles={"/etc/a.toml": "a"})),
    "a stopped database stays so": (database(0, "Delete"), database(0, "Delete").replace("web:1", "web:2")),
    "stopped, with its own job": (
        web(env={"SELF": "http://web"}, **MIGRATES),
        web(env={"SELF": "http://web"}, replicas=0, **MIGRATES),
    ),
    "a stopped client is shut out": (
        profile(web=workload(), api=CALLS_WEB | {"replicas": 0}),
        profile(web=workload(networkPolicy={"fromNamespaces": ["other"]}), api=CALLS_WEB | {"replicas": 0}),
    ),
    "fewer pods that keep their claims": (database(3, "Retain"), database(2, "Retain")),
    "stopped with its client": (CALLED, profile(web=workload(replicas=0), api=CALLS_WEB | {"replicas": 0})),
    "a policy that admits the client": (CALLED, called_under(pods_named("api"))),
    "a policy that admits its namespace": (CALLED, called_under(namespace_named("shop"))),
    "image, with a job": (profile(web=workload(**MIGRATES)), profile(web=workload(image="a/web:2", **MIGRATES))),
    "more pods": (profile(web=workload(replicas=2)), profile(web=workload(replicas=5))),
    "higher maximum": (profile(), profile(web=workload(autoscaling={"maxReplicas": 30}))),
    "new service": (profile(), profile(web=workload(), api=workload())),
    "number of a named port": (profile(), profile(web=workload(port=3000))),
    "settings and their use": (profile(objects=SETTINGS, web=workload(**READS_SETTINGS)), profile()),
    "job goes": (web(**MIGRATES), web()),
    "job is renamed": (web(**MIGRATES), web(jobs={"schema": {"command": ["migrate"]}})),
    "port that a policy names": (web(**admitting("http")), web(port=9090, **admitting("http"))),
    "port that nothing uses": (web(), web(service={"port": 8080})),
    "host that a wildcard serves": (web(**serving("a.example.com")), web(**serving("*.example.com"))),
    "first namespace": (profile(None), profile()),
}


@pytest.mark.parametrize("name", HARMFUL)
def test_a_harmful_edit_needs_its_confirmation(guards, name):
    old, new, harm, words = HARMFUL[name]
    harms, printed = guards(old, new)
    assert harms == {harm}
    assert words in printed


@pytest.mark.parametrize("name", EVERYDAY)
def test_an_everyday_edit_needs_none(guards, name):
    assert guards(*EVERYDAY[name])[0] == set()


@pytest.mark.parametrize("name", KEDA_RUNS)
def test_the_guards_stop_just_the_syncs_after_which_real_keda_left_no_scaling(guards, name):
    run = KEDA_RUNS[name]
    profiles = [profile(app=workload(archetype=run["archetype"], autoscaling=sync)) for sync in run["syncs"]]
    *earlier, last = (guards(old, new)[0] for old, new in pairwise(profiles))
    still_scales = run["hpasAtEnd"] and run["podsAtEnd"]
    assert not any(earlier)
    assert last == (set() if still_scales else {"autoscaler-lost"})


def ingress(**port):
    backend = {"service": {"name": "api", "port": port}}
    return kube("networking.k8s.io/v1", "Ingress", "shop", spec={"defaultBackend": backend})


def client(**variables):
    return deployment("client", {"env": [{"name": name, "value": value} for name, value in variables.items()]})


def listening(**port):
    return deployment(container={"ports": [port]})


SECRET = kube("v1", "Secret", "api")
TO_HTTP = service(ports=[{"port": 80, "targetPort": "http"}])
GREEN = deployment("green")


@pytest.mark.parametrize(
    ("gone", "user", "is_harm"),
    [
        (SECRET, deployment(pod={"imagePullSecrets": [{"name": "api"}]}), True),
        (SECRET, deployment(pod={"volumes": [{"name": "a", "secret": {"secretName": "api"}}]}), True),
        (SECRET, deployment(pod={"volumes": [{"name": "a", "configMap": {"name": "api"}}]}), False),
        (kube("v1", "ServiceAccount", "api"), deployment(pod={"serviceAccountName": "api"}), True),
        (kube("v1", "ServiceAccount", "api"), deployment(), False),
        (kube("v1", "Namespace", "shop"), deployment(), True),
        (service(), ingress(number=80), True),
        (service(), client(A="http://api/v1"), True),
        (service(), client(A="postgres://shop@api/shop"), True),
        (service(), client(A="api.shop.svc.cluster.local"), True),
        (service(), client(API_HOST="api"), True),
        (service(), client(SERVICE_NAME="api", A="https://api.example.com:443"), False),
    ],
)
def test_an_object_that_goes_is_harm_if_it_is_in_use(rngen, write, gone, user, is_harm):
    result = rngen("diff", write("old.yaml", stream(gone, user)), write("new.yaml", stream(user)))
    assert harms_in(result.stdout) == ({"removed"} if is_harm else set())


@pytest.mark.parametrize(
    ("old", "new", "harms"),
    [
        ([service(), ingress(number=80)], [service(ports=[{"port": 81}]), ingress(number=80)], {"traffic-cut"}),
        ([service(), ingress(number=80)], [service(ports=[{"port": 81}]), ingress(number=81)], set()),
        ([deployment(), GREEN, service()], [deployment(), GREEN, service(selector={"app": "green"})], set()),
        ([listening(name="http", containerPort=80), TO_HTTP], [listening(containerPort=80), TO_HTTP], {"traffic-cut"}),
        (
            [listening(containerPort=80), service()],
            [listening(containerPort=81), service(ports=[{"port": 80, "targetPort": 81}])],
            {"traffic-cut"},
        ),
        ([service(), client(A="http://api")], [client(A="http://shop")], {"traffic-cut"}),
        ([service(), client(A="http://api")], [service(), client(A="http://shop")], set()),
        ([deployment(), hpa()], [deployment()], {"autoscaler-lost"}),
        ([deployment(), scaled_object()], [deployment(), hpa()], {"autoscaler-lost"}),
        ([deployment(), scaled_object(minReplicaCount=1)], [deployment(), hpa()], set()),
    ],
)
def test_traffic_and_scaling_in_manifests(rngen, write, old, new, harms):
    assert harms_in(rngen("diff", write("old.yaml", stream(*old)), write("new.yaml", stream(*new))).stdout) == harms


def test_a_second_repository_does_not_replace_the_firsts_output(rngen, write):
    assert rngen("render", write("a/pro.yaml", profile(a=workload())), "-o", "out").exit_code == 0
    result = rngen("render", write("b/pro.yaml", profile(b=workload())), "-o", "out")
    assert (result.exit_code, "deletes Deployment `a`" in result.stderr) == (1, True)
    assert [path.name for path in Path("out/pro").glob("*.yaml")] == ["a.yaml"]


def test_only_checks_what_it_writes_against_what_stays(rngen, write):
    def render(text, *only):
        return rngen("render", write("pro.yaml", text), "-o", "out", *(f"--only={name}" for name in only))

    reader = workload(envFrom=[{"configMapRef": {"name": "web-config"}}])
    owner = workload(configFiles={"/etc/a": {"content": "a"}})
    assert render(profile(web=owner, api=reader)).exit_code == 0
    assert render(profile(web=owner | {"image": "a/web:2"}), "web").exit_code == 0
    assert "still used by Deployment `api`" in render(profile(web=workload(), api=workload()), "web").stderr
    assert harms_in(render(profile("shpo", web=owner), "web").stderr) == {"removed"}


@pytest.mark.parametrize("damage", ["<<<<<<< HEAD\n[", "---\nkind: 1\n"])
def test_output_that_cannot_be_read_does_not_pass(rngen, write, damage):
    rngen("render", write("pro.yaml", profile()), "-o", "out")
    write("out/pro/web.yaml", Path("out/pro/web.yaml").read_text() + damage)
    assert harms_in(rngen("render", "pro.yaml", "-o", "out").stderr) == {"unreadable"}
    assert rngen("render", "pro.yaml", "-o", "out", "--confirm", "unreadable").exit_code == 0


def test_concurrent_renders_all_succeed_and_all_count(rngen, write):
    names = [f"web{number}" for number in range(5)]
    write("pro.yaml", profile(**{name: workload() for name in names}))
    command = [*RNGEN, "render", "pro.yaml", "-o", "out", "--kustomize", "--only"]
    runs = [subprocess.Popen([*command, name]) for name in names]
    assert [run.wait() for run in runs] == [0] * len(names)
    files = [f"{name}.yaml" for name in names]
    assert yaml.safe_load(Path("out/pro/kustomization.yaml").read_text())["resources"] == files
    assert Path("out/pro/.rngen-index").read_text().split("\n")[2:-1] == ["kustomization.yaml", *files]


def test_a_first_namespace_draws_a_warning(guards):
    assert "warning: objects that named no namespace now name `shop`" in guards(profile(None), profile())[1]


def test_only_writes_no_reference_to_what_it_leaves_out(rngen, write):
    rngen("render", write("pro.yaml", web()), "-o", "out")
    write("pro.yaml", profile(objects=SETTINGS, web=workload(**READS_SETTINGS)))
    assert "needs ConfigMap `settings`" in rngen("render", "pro.yaml", "-o", "out", "--only=web").stderr
    assert rngen("render", "pro.yaml", "-o", "out", "--only=web", "--only=_objects").exit_code == 0


@pytest.mark.parametrize(("own_objects", "harms"), [(None, {"removed"}), (SETTINGS, set())])
def test_an_object_is_in_use_by_another_profile_that_lacks_it(rngen, write, own_objects, harms):
    for side, objects in (("old", SETTINGS), ("new", None)):
        write(f"{side}/app.yaml", profile(objects=own_objects, api=workload(**READS_SETTINGS)))
        write(f"{side}/infra.yaml", profile(objects=objects))
        rendered = rngen("render", f"{side}/app.yaml", f"{side}/infra.yaml", "-o", "out")
    assert harms_in(rendered.stderr) == harms_in(rngen("diff", "old", "new").stdout) == harms


def test_output_of_which_nothing_would_stay_is_not_replaced(rngen, write):
    rngen("render", write("a/pro.yaml", yaml.safe_dump({"objects": SETTINGS})), "-o", "out")
    assert "another repository's" in rngen("render", write("b/pro.yaml", web()), "-o", "out").stderr
