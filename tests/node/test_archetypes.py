"""Each archetype's starter gets Ready on a real node, and each remedy in docs/archetypes.md cures what it is for."""

import os
from typing import NamedTuple

import pytest

from tests.rendering import documented_remedies
from tests.rig.images import Image, base_layer
from tests.rig.namespace import Namespace
from tests.rig.node import load_image
from tests.rig.starters import starter_image
from tests.scaffolding import ARCHETYPES

pytestmark = pytest.mark.sandboxed

SERVER = """
import os, signal, time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

def serve(port=8080, paths=("/ready", "/healthz")):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in paths else 404)
            self.end_headers()

    HTTPServer(("", port), Handler).serve_forever()

def finish_slowly(*_):
    time.sleep(40)
    os._exit(0)
"""
# As the official image runs it: root opens the port and prepares the cache, and workers run as another user.
ROOT_NGINX = """
user nobody nogroup;
pid /var/cache/app/nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path /var/cache/app/client_body;
    proxy_temp_path /var/cache/app/proxy;
    fastcgi_temp_path /var/cache/app/fastcgi;
    uwsgi_temp_path /var/cache/app/uwsgi;
    scgi_temp_path /var/cache/app/scgi;
    server { listen 8080; return 200; }
}
"""
APP_USER = 1001
TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"


class Misfit(NamedTuple):
    """A program that breaks one of the archetypes' expectations."""

    name: str
    code: str


# By the expectation, as the manual words it.
MISFITS = {
    "It listens on port 8080, on all addresses.": Misfit("port", "serve(3000)"),
    "Its port is 1024 or above.": Misfit("low-port", "serve(80)"),
    "`/ready` says whether it can take traffic.": Misfit("readiness", "serve(paths=['/status', '/healthz'])"),
    "`/healthz` fails only when a restart would help.": Misfit("liveness", "serve(paths=['/ready'])"),
    "It listens on a port at all.": Misfit("no-port", "Path('/tmp/alive').touch(); signal.pause()"),
    "It runs as the numeric user above.": Misfit("user", "Path('/srv/private/key').read_text(); serve()"),
    "The profile may choose its user. On OpenShift the cluster does.": Misfit(
        "own-user", f"assert os.getuid() == {APP_USER}; serve()"
    ),
    "It does not start as root, as the official `nginx` image does.": Misfit(
        "root", "os.execvp('nginx', ['nginx', '-e', 'stderr', '-c', '/nginx.conf', '-g', 'daemon off;'])"
    ),
    "It creates files only under `/tmp` and `$HOME`.": Misfit("cache", "Path('/var/cache/app/x').touch(); serve()"),
    "It changes none of the image's files.": Misfit("rewrites", "open('/srv/settings', 'r+').close(); serve()"),
    "It needs nothing from the image's home directory.": Misfit(
        "home", "Path.home().joinpath('.settings').read_text(); serve()"
    ),
    "It finishes its work within `drainSeconds` of SIGTERM.": Misfit(
        "slow-stop", "signal.signal(signal.SIGTERM, finish_slowly); serve()"
    ),
    "It does not call the Kubernetes API.": Misfit("api", f"assert Path('{TOKEN}').read_text(); serve()"),
}


def build_misfit_image(directory):
    files = {
        "server.py": SERVER,
        "nginx.conf": ROOT_NGINX,
        "srv/private/key": "",
        "srv/settings": "",
        "home/app/.settings": "",
        "home/app/code.py": "",
        "var/cache/app/.keep": "",
    }
    layer = directory / "layer"
    for name, content in files.items():
        (layer / name).parent.mkdir(parents=True, exist_ok=True)
        (layer / name).write_text(content)
    (layer / "srv/private").chmod(0o700)
    for name in ("srv/private", "srv/settings"):
        os.chown(layer / name, APP_USER, APP_USER)
    base = base_layer(directory / "base", "python3", "nginx")
    return Image("localhost/misfit:1", [base, layer], ["python3"], user=str(APP_USER), env=["HOME=/home/app"])


def running(code):
    return {
        "archetype": "stateless-web",
        "image": "localhost/misfit:1",
        "command": ["python3", "-c", f"from server import *; {code}"],
        "replicas": 1,
        "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}},
    }


@pytest.fixture(scope="module")
def starters(node, tmp_path_factory):
    """Each archetype as it comes, but with a CPU request that lets them all fit on two cores."""
    workloads = {}
    for archetype in ARCHETYPES:
        image = starter_image(archetype, tmp_path_factory.mktemp(archetype))
        load_image(image)
        workloads[archetype] = {"archetype": archetype, "image": image.name}
    workloads["io-worker"]["replicas"] = 1  # the node has no queue to scale on
    namespace = Namespace(node)
    namespace.deploy(workloads, defaults={"resources": {"requests": {"cpu": "100m"}}})
    return namespace


@pytest.fixture(scope="module")
def misfit_image(node, tmp_path_factory):
    load_image(build_misfit_image(tmp_path_factory.mktemp("misfit")))


@pytest.fixture(scope="module")
def remedies(node, misfit_image):
    """Each misfit as it is, and with its remedy. Only root leaves Pod Security "restricted"."""
    documented = documented_remedies()
    assert documented.keys() == MISFITS.keys()
    workloads = {}
    for expectation, (name, code) in MISFITS.items():
        workloads[name] = running(code)
        workloads[f"{name}-cured"] = running(code) | documented[expectation]
    workloads["low-port"]["port"] = 80
    restricted = Namespace(node)
    baseline = Namespace(node, "baseline")
    baseline.deploy({name: workloads.pop(name) for name in ("root", "root-cured")})
    restricted.deploy(workloads)
    return lambda name: baseline if name == "root" else restricted


@pytest.mark.parametrize("archetype", ARCHETYPES)
def test_a_starter_gets_ready_under_restricted(starters, archetype):
    starters.wait_until_settled(archetype)
    assert {container["restartCount"] for container in starters.containers(archetype)} == {0}


def test_home_is_writable_and_hides_nothing(node, misfit_image):
    namespace = Namespace(node)
    code = "Path.home().joinpath('.cache').mkdir(); assert Path('/home/app/code.py').exists(); serve()"
    namespace.deploy({"web": running(code)})
    namespace.wait_until_settled("web")


def test_a_group_needs_a_user_on_the_pod_but_not_on_a_container(node, misfit_image):
    namespace = Namespace(node)
    on_pod = {"pod": {"securityContext": {"runAsUser": None}}}
    on_container = {
        "pod": {"securityContext": {"runAsUser": None, "runAsGroup": None}},
        "securityContext": {"runAsGroup": 2000},
    }
    namespace.deploy({"pod": running("serve()") | on_pod, "container": running("serve()") | on_container})
    namespace.wait_until_settled("container")
    events = f"/api/v1/namespaces/{namespace.name}/events"
    namespace.wait("a refusal", lambda: "is specified without user" in str(node.api("GET", events)))
    assert not any(container["ready"] for container in namespace.containers("pod"))


@pytest.mark.parametrize("name", [misfit.name for misfit in MISFITS.values() if misfit.name != "slow-stop"])
def test_a_remedy_cures_a_pod_that_fails_without_it(remedies, name):
    namespace = remedies(name)
    namespace.wait_until_settled(f"{name}-cured")

    def has_failed():
        [pod] = namespace.pods(name)
        selector = f"involvedObject.name={pod['metadata']['name']},type=Warning"
        events = namespace.plane.api("GET", f"/api/v1/namespaces/{namespace.name}/events?fieldSelector={selector}")
        return any(event["reason"] == "BackOff" or event.get("count", 1) > 2 for event in events["items"])

    namespace.wait(f"{name} to fail", has_failed)
    assert not any(container["ready"] for container in namespace.containers(name))


def test_a_longer_drain_lets_slow_work_finish(remedies):
    namespace = remedies("slow-stop")
    paths = {}
    for name in ("slow-stop", "slow-stop-cured"):
        namespace.wait_until_settled(name)
        pod = namespace.pods(name)[0]["metadata"]["name"]
        paths[name] = f"/api/v1/namespaces/{namespace.name}/pods/{pod}"
        namespace.plane.api("PATCH", paths[name], {"metadata": {"finalizers": ["example.com/keep-the-status"]}})
        namespace.plane.api("DELETE", paths[name])

    def ending(name):
        return namespace.plane.api("GET", paths[name])["status"]["containerStatuses"][0]["state"].get("terminated")

    codes = {name: namespace.wait("the stop", lambda name=name: ending(name))["exitCode"] for name in paths}
    assert codes == {"slow-stop": 137, "slow-stop-cured": 0}
