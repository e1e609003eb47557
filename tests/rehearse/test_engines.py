"""Real images under docker and podman, and the same images on a real node."""

import json
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from http.client import HTTPConnection, HTTPException

import pytest
import yaml

from tests.rehearse.cases import CASES, NGINX, PASSWORD, Case, command_for, express, rehearse, write_profile
from tests.rehearse.images import build_images
from tests.rig.node import load_image
from tests.support import RNGEN, program

pytestmark = pytest.mark.sandboxed

ENGINES = ["docker", "podman"]
ONLY_WITH_DOCKER = {"leak", "idle", "late-fixed", "lingers", "no-handler", "abrupt", "root", "io-worker", "paths"}
"""Nothing in these depends on the engine, and docker is the quicker."""
ON_THE_NODE = [
    *("node-api", "static-nginx", "port", "port-and-paths-fixed", "paths", "loopback", "nginx", "nginx-fixed"),
    *("home-fixed", "beside-code", "user-fixed", "root", "capability", "no-command", "hog", "hog-fixed"),
]
STOPPED_ON_THE_NODE = ["user-fixed", "shell", "npm", "abrupt"]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return build_images(tmp_path_factory.mktemp("images"))


@pytest.fixture(scope="module")
def engine_named(docker, podman, images):
    @cache
    def with_images(name):
        engine = {"docker": docker, "podman": podman}[name]
        for image in images:
            engine.load(image)
        return engine

    return with_images


@pytest.fixture(scope="module")
def outcomes(engine_named, tmp_path_factory):
    """Rehearse all cases with an engine, several at a time, as a rehearsal mostly waits."""

    @cache
    def of(name):
        engine = engine_named(name)
        directory = tmp_path_factory.mktemp(name)
        cases = [case for case in CASES if name == "docker" or case not in ONLY_WITH_DOCKER]
        with ThreadPoolExecutor(6) as pool:
            results = pool.map(lambda case: rehearse(engine, directory / case, CASES[case]), cases)
            return dict(zip(cases, results, strict=True))

    return of


def leftovers(engine):
    return (engine.run("ps", "--all", "--quiet").stdout + engine.run("volume", "ls", "--quiet").stdout).split()


@pytest.mark.parametrize(
    ("engine", "case"),
    [(engine, case) for engine in ENGINES for case in CASES if engine == "docker" or case not in ONLY_WITH_DOCKER],
)
def test_verdict(outcomes, engine, case):
    outcome = outcomes(engine)[case]
    assert outcome.rules == CASES[case].rules, outcome.process.stdout
    assert outcome.process.returncode == any(found["severity"] == "error" for found in outcome.findings)
    assert all(found["file"] == "dev.yaml" and found["fix"] for found in outcome.findings)
    assert (outcome.profile.read_text() != outcome.original) == case.endswith("-fixed")
    assert sorted(path.name for path in outcome.profile.parent.iterdir()) == [".env", "dev.yaml"]


@pytest.mark.parametrize("engine", ENGINES)
def test_findings_name_the_cause(outcomes, engine):
    expected = {
        "port": "listens on port 3000, and not on 8080",
        "nginx": "cannot write to `/var/cache/nginx/client_temp`",
        "beside-code": "cannot write to `/app/state.db`",
        "capability": "needs `CHOWN`",
        "no-command": '"nope"',
        "hog": "memory limit of 96Mi",
        "shell": "process 1 is `sh`",
    }
    for case, words in expected.items():
        assert words in outcomes(engine)[case].findings[0]["message"]
    assert "Read-only file system" in outcomes(engine)["nginx"].findings[0]["why"]
    assert outcomes(engine)["npm"].findings[0]["severity"] == "warning"


@pytest.mark.parametrize("engine", ENGINES)
def test_write_adds_what_is_needed_and_no_more(outcomes, engine):
    def added(case):
        outcome = outcomes(engine)[case]
        assert outcome.profile.read_text().startswith("# Ours.\n")
        changed = {key: value for key, value in outcome.workload.items() if CASES[case].workload.get(key) != value}
        changed.pop("startupSeconds", None)
        return changed

    health = {"httpGet": {"path": "/health"}}
    assert added("port-and-paths-fixed") == {"port": 3000, "probes": {"readiness": health, "liveness": health}}
    assert added("nginx-fixed") == {
        "port": 80,
        "volumes": {"var-cache-nginx": {"emptyDir": {}}, "run": {"emptyDir": {}}},
        "volumeMounts": {"var-cache-nginx": "/var/cache/nginx", "run": "/run"},
        "pod": {"securityContext": {"sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}]}},
    }
    assert sorted(added("home-fixed")["volumeMounts"].values()) == ["/app/data", "/home/app/.cache"]
    assert added("user-fixed") == {
        "pod": {"securityContext": {"runAsUser": 1234, "runAsGroup": 1234}},
        "env": {"HOME": "/tmp"},
    }
    assert added("hog-fixed") == {"resources": {"requests": {"cpu": "10m", "memory": "192Mi"}}}


def test_write_raises_the_start_time(outcomes):
    assert outcomes("docker")["late-fixed"].workload["startupSeconds"] > 6


@pytest.mark.parametrize("engine", ENGINES)
def test_the_cost_of_a_request_is_its_cpu_time(outcomes, engine):
    """The handler spins until it has used 5 ms, however busy the machine is."""
    [finding] = outcomes(engine)["cost"].findings
    assert 5 <= float(re.search(r"`cpuPerRequest: ([\d.]+)ms`", finding["fix"])[1]) < 20


@pytest.mark.parametrize("engine", ENGINES)
def test_a_secret_reaches_the_container_and_is_never_printed(outcomes, engine):
    process = outcomes(engine)["secret"].process
    assert "cannot connect as (hidden) to (hidden)" in process.stdout
    assert PASSWORD not in process.stdout + process.stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_nothing_is_left_behind(outcomes, engine_named, engine):
    outcomes(engine)
    assert leftovers(engine_named(engine)) == []


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("number", "listing"), [(signal.SIGINT, "ps -q"), (signal.SIGTERM, "volume ls -q")])
def test_a_signal_leaves_nothing_behind(engine_named, tmp_path, engine, number, listing):
    """One signal comes while the container runs, and the other while it is being created. Both come twice."""
    engine = engine_named(engine)
    write_profile(tmp_path, express(command=["sleep", "600"]))
    default_signals = ["env", "--default-signal"]
    with subprocess.Popen([*default_signals, *command_for(engine)], cwd=tmp_path, env=engine.env) as process:
        while not engine.run(*listing.split()).stdout:
            assert process.poll() is None
        ports = engine.run("ps", "--format={{.Ports}}").stdout
        assert set(re.findall(r"([\d.:]+):\d+->", ports)) <= {"127.0.0.1"}
        assert ports or number == signal.SIGTERM
        process.send_signal(number)
        time.sleep(0.05)
        process.send_signal(number)
    assert process.returncode == 128 + number
    assert leftovers(engine) == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_missing_image_or_secret_stops_it(engine_named, tmp_path, engine):
    for case, words in [
        (Case(express(image="localhost/absent:1")), "has no image `localhost/absent:1`"),
        (Case(CASES["secret"].workload), "`DATABASE` (from `db`)"),
    ]:
        process = rehearse(engine_named(engine), tmp_path, case).process
        assert (process.returncode, process.stdout) == (2, "")
        assert words in process.stderr


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("clashes", [2, 1000])
def test_a_port_that_is_taken_at_the_last_moment(engine_named, tmp_path, engine, clashes):
    """A script in front of the engine gives the first starts a port that is in use, and the engine refuses them."""
    engine = engine_named(engine)
    starts = tmp_path / "starts"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        script = tmp_path / engine.name
        script.write_text(f"""#!/bin/bash
            if [ "$1" = run ] && echo >>{starts} && [ "$(wc -l <{starts})" -le {clashes} ]; then
                set -- "${{@/#--publish=127.0.0.1::8080/--publish=127.0.0.1:{taken.getsockname()[1]}:8080}}"
            fi
            exec {program(engine.name)} "$@"
        """)
        script.chmod(0o755)
        launcher = ["env", f"PATH={tmp_path}:{engine.env['PATH']}"]
        outcome = rehearse(engine, tmp_path / "profile", Case(express()), launcher)
    if clashes == 2:
        assert (outcome.rules, starts.read_text().count("\n")) == ([], 3)
    else:
        assert outcome.process.returncode == 2
        assert "address already in use" in outcome.process.stderr
    assert leftovers(engine) == []


def test_an_engine_whose_processes_cannot_be_seen(engine_named, tmp_path):
    """As with Docker Desktop. The Express image has `cat`, and the nginx image has nothing but nginx."""
    cases = {name: CASES[name] for name in ("loopback", "shell", "cost", "static-nginx")}
    cases["port"] = Case(NGINX | {"image": "localhost/static-nginx:1", "port": 9090}, ["listens-elsewhere"])
    launcher = ["unshare", "--pid", "--fork", "--mount-proc"]
    engine = engine_named("docker")
    with ThreadPoolExecutor(len(cases)) as pool:
        results = list(pool.map(lambda name: rehearse(engine, tmp_path / name, cases[name], launcher), cases))
    for outcome, case in zip(results, cases.values(), strict=True):
        assert outcome.rules == case.rules, outcome.process
    assert "when idle" in results[3].process.stderr


def test_write_says_that_other_environments_do_not_get_the_lines(engine_named, tmp_path):
    engine = engine_named("docker")
    write_profile(tmp_path, CASES["nginx"].workload).rename(tmp_path / "web.yaml")
    (tmp_path / "dev.yaml").write_text("extends: web.yaml\n")
    done = subprocess.run(
        [*command_for(engine), "--write"], cwd=tmp_path, env=engine.env, capture_output=True, text=True
    )
    assert "move them to web.yaml" in done.stderr
    assert "An `emptyDir` is lost with its pod" in done.stderr


def test_write_stops_before_another_environment_changes(engine_named, tmp_path):
    (tmp_path / "pro.yaml").write_text("extends: dev.yaml\nnamespace: pro\n")
    workload = CASES["root"].workload
    refused = rehearse(engine_named("docker"), tmp_path, Case(workload, options=("--write",)))
    assert sorted(refused.rules) == ["other-environment", "start-needs-user"]
    assert refused.profile.read_text() == refused.original
    confirmed = rehearse(engine_named("docker"), tmp_path, Case(workload, options=("--write", "--confirm")))
    assert confirmed.rules == []
    assert confirmed.workload["pod"]["securityContext"]["runAsUser"] == 65532


@pytest.fixture(scope="module")
def pod_of(outcomes, node, images):
    """Run each profile, as its rehearsal left it, on the node. Return a function that reads a case's pod."""
    for image in images:
        if image.name in {CASES[case].workload["image"] for case in ON_THE_NODE}:
            load_image(image)
    namespaces = {}
    for case in dict.fromkeys([*ON_THE_NODE, *STOPPED_ON_THE_NODE]):
        namespaces[case] = node.namespace({"pod-security.kubernetes.io/enforce": "restricted"})
        rendered = subprocess.run([*RNGEN, "render", outcomes("docker")[case].profile], capture_output=True, text=True)
        objects = [found for found in yaml.safe_load_all(rendered.stdout) if found]
        [spec] = [found["spec"]["template"]["spec"] for found in objects if found["kind"] == "Deployment"]
        [container] = spec["containers"]
        container["resources"]["requests"]["cpu"] = "10m"  # so that all fit on a small machine
        del container["lifecycle"]  # the signal is to come while a request is in flight
        spec["terminationGracePeriodSeconds"] = 10
        metadata = {"name": "web", "finalizers": ["example.com/keep-status"]}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
        create = partial(node.api, "POST", f"/api/v1/namespaces/{namespaces[case]}/pods", pod)
        node.wait("the namespace's service account, which a pod needs", create)
    return lambda case: node.api("GET", f"/api/v1/namespaces/{namespaces[case]}/pods/web")


def container_status(pod):
    return pod["status"].get("containerStatuses", [{}])[0]


@pytest.mark.parametrize("case", ON_THE_NODE)
def test_the_node_agrees_on_the_start(outcomes, node, pod_of, case):
    def has_failed_so(rule):
        pod = pod_of(case)
        status = json.dumps(container_status(pod))
        events = json.dumps(node.api("GET", f"/api/v1/namespaces/{pod['metadata']['namespace']}/events"))
        return {
            "start-out-of-memory": '"exitCode": 137' in status,
            "start-needs-user": "CreateContainerConfigError" in status,
            "start-fails": "executable file not found" in status,
            "start-cannot-write": '"exitCode": 1,' in status,
            "start-needs-capability": '"exitCode": 1,' in status,
            "probe-path": "statuscode: 404" in events,
            "listens-elsewhere": "connection refused" in events and "failed startup probe" in events,
            "listens-on-loopback": "connection refused" in events and "failed startup probe" in events,
        }[rule]

    rules = outcomes("docker")[case].rules
    if rules:
        node.wait(rules[0], lambda: has_failed_so(rules[0]), timeout=300)
        assert not container_status(pod_of(case))["ready"]
    else:
        node.wait("a Ready pod", lambda: container_status(pod_of(case)).get("ready"), timeout=300)


@pytest.mark.parametrize("case", STOPPED_ON_THE_NODE)
def test_the_node_agrees_on_the_stop(outcomes, node, pod_of, case):
    node.wait("a Ready pod", lambda: container_status(pod_of(case)).get("ready"), timeout=300)
    pod = pod_of(case)
    connection = HTTPConnection(pod["status"]["podIP"], 8080, timeout=120)
    connection.request("GET", "/until-stopped", headers={"Connection": "close"})
    response = connection.getresponse()
    node.api("DELETE", f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/web")
    try:
        is_answered = response.read() == b"begun, ended"
    except (OSError, HTTPException):
        is_answered = False
    ended = node.wait("its end", lambda: container_status(pod_of(case))["state"].get("terminated"))
    if ended["exitCode"] == 137:
        on_the_node = ["stop-signal-ignored"]
    else:
        on_the_node = [] if is_answered else ["stop-drops-request"]
    assert outcomes("docker")[case].rules == on_the_node
