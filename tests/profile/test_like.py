import json

import pytest

from rngen.kube.selectors import matches
from tests.rendering import web

SHARED = """
vars: {version: 2}
image: example.com/${{ name }}:${{ version }}
command: [app]
args: [serve]
env: {A: web, B: {secretKeyRef: {name: db, key: url}}, OWNER: "${{ name }}"}
securityContext: {readOnlyRootFilesystem: null}
serviceAccount: true
configFiles: {/etc/app.ini: a=1}
podLabels: {tier: front, team: shop}
service: {selector: {tier: front}}
sidecars:
  proxy: {native: true, image: example.com/proxy:1, resources: {requests: {cpu: 10m, memory: 16Mi}}}
  exporter: {image: example.com/exporter:1, resources: {requests: {cpu: 10m, memory: 16Mi}}}
"""


def with_worker(fields="", top=""):
    own = web(SHARED, archetype="node-api").replace("    image: example.com/web:1\n", "")
    return f"{own}  worker: {{archetype: io-worker, like: web, replicas: 2, {fields}}}\n{top}"


def pod_of(objects, name="worker"):
    return objects.one("Deployment", name)["spec"]["template"]


def test_a_worker_takes_what_a_job_would(render):
    objects = render(with_worker("args: [work]"))
    pod, original = pod_of(objects)["spec"], pod_of(objects, "web")["spec"]
    [container] = pod["containers"]
    assert (container["image"], container["command"], container["args"]) == ("example.com/web:2", ["app"], ["work"])
    for field in ("env", "resources", "securityContext", "volumeMounts"):
        assert container[field] == original["containers"][0][field]
    for field in ("securityContext", "serviceAccountName", "initContainers"):
        assert pod[field] == original[field]
    assert objects.one("ConfigMap", "worker-config")["data"] == {"app.ini": "a=1"}
    assert (objects.kinds.count("ServiceAccount"), objects.kinds.count("Service")) == (1, 1)


def test_the_others_service_does_not_select_it(render):
    objects = render(with_worker())
    labels = pod_of(objects)["metadata"]["labels"]
    assert labels["team"] == "shop"
    assert not matches({"matchLabels": objects.one("Service")["spec"]["selector"]}, labels)


def test_its_own_fields_win(render):
    objects = render(with_worker("command: [work], env: {A: null, B: own}, serviceAccount: true"))
    pod = pod_of(objects)["spec"]
    env = {variable["name"]: variable for variable in pod["containers"][0]["env"]}
    assert "args" not in pod["containers"][0]
    assert ("A" in env, env["B"], pod["serviceAccountName"]) == (False, {"name": "B", "value": "own"}, "worker")


def test_defaults_do_not_undo_what_the_other_chose(render):
    env = pod_of(render(with_worker(top="defaults: {env: {A: default}}")))["spec"]["containers"][0]["env"]
    assert {"name": "A", "value": "web"} in env


def test_a_chain_follows_one_image(render):
    objects = render(with_worker(top="  third: {archetype: io-worker, like: worker, replicas: 1}"), "--var=version=3")
    pod = pod_of(objects, "third")["spec"]
    assert (pod["containers"][0]["image"], pod["serviceAccountName"]) == ("example.com/web:3", "web")


def test_a_finding_points_at_the_line_that_is_shared(refused):
    _, places = refused(
        with_worker().replace("    command:", "    resources: {requests: {memory: 512m}}\n    command:")
    )
    assert set(places) == {("memory-unit", "pro.yaml:6:36")}


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        (with_worker().replace("like: web", "like: wbe"), "use one of `web`"),
        (
            with_worker().replace("    command:", "    like: worker\n    command:"),
            "never ends for these workloads: web, w",
        ),
        (with_worker().replace("like: web", "extends: web"), "a profile spells this `like`"),
    ],
)
def test_a_faulty_like(refused, profile, words):
    assert words in refused(profile)[0]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_chain_that_is_too_long_is_refused_in_any_order(rngen, write, order):
    chain = [f"  w{number + 1}: {{archetype: io-worker, like: w{number}, replicas: 1}}\n" for number in range(34)]
    write("pro.yaml", "workloads:\n  w0: {archetype: stateless-web, image: 'web:1'}\n" + "".join(order(chain)))
    findings = json.loads(rngen("check", "pro.yaml", "--format=json").stdout)["findings"]
    assert [found["rule"] for found in findings if found["severity"] == "error"] == ["limit"] * 2


def test_a_cron_job_like_a_stateful_set_has_none_of_its_claims(render):
    claims = "kind: StatefulSet\nreplicas: 1\nstatefulSet: {claims: {data: 1Gi}}\nvolumeMounts: {data: /data}"
    backup = "  backup: {archetype: stateless-web, kind: CronJob, like: web, cronJob: {schedule: 0 3 * * *}}"
    pod = render(web(claims) + backup).one("CronJob")["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert pod["containers"][0]["image"] == "example.com/web:1"
    assert "data" not in [mount["name"] for mount in pod["containers"][0]["volumeMounts"]]
