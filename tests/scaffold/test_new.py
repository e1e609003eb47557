import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.scaffolding import ARCHETYPES, ENVIRONMENTS, objects, succeed, tree
from tests.support import PROJECT, RNGEN


@pytest.fixture
def add(rngen):
    """Add a service, prove it in every environment, and give its objects in the last."""

    def add(archetype, *options, name="orders", scenario=True):
        succeed(rngen("new", archetype, name, "--no-input", *options))
        succeed(rngen("check", "profiles", "--strict"))
        assert Path(f"profiles/scenarios/{name}.yaml").exists() == scenario
        for profile in ENVIRONMENTS:
            rendered = objects(succeed(rngen("render", profile)).stdout, name)
            assert "Deployment" in rendered
            if scenario:
                succeed(rngen("simulate", profile, "--scenario", f"profiles/scenarios/{name}.yaml"))
        return rendered

    return add


def container(rendered):
    return rendered["Deployment"]["spec"]["template"]["spec"]["containers"][0]


def metric_types(rendered):
    return {metric["type"] for metric in rendered["HorizontalPodAutoscaler"]["spec"]["metrics"]}


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


@pytest.mark.parametrize("archetype", ARCHETYPES)
def test_each_archetype_works_in_a_fresh_repository(add, shop, archetype):
    assert metric_types(add(archetype)) == {"External" if archetype == "io-worker" else "ContainerResource"}


@pytest.mark.parametrize("archetype", ARCHETYPES)
def test_each_archetype_works_in_this_project(add, write, archetype):
    shutil.copytree(PROJECT / "profiles", "profiles")
    add(archetype)
    first_line = Path("profiles/services/orders.yaml").read_text().splitlines()[0]
    assert first_line == Path("profiles/services/orders-api.yaml").read_text().splitlines()[0]


@pytest.mark.parametrize(
    ("bottleneck", "expected"),
    [("requests", {"ContainerResource", "Pods"}), ("queue", {"ContainerResource", "External"})],
)
def test_the_bottleneck_chooses_the_signal(add, shop, bottleneck, expected):
    assert metric_types(add("node-api", "--bottleneck", bottleneck, "--per-pod", "40")) == expected


def test_memory_is_sized_and_not_scaled_on(add, shop):
    rendered = add("stateless-web", "--bottleneck", "memory", "--memory", "2Gi")
    assert container(rendered)["resources"]["limits"]["memory"] == "2Gi"
    assert "memory" not in str(rendered["HorizontalPodAutoscaler"])


@pytest.mark.parametrize("archetype", ARCHETYPES)
def test_a_service_with_state_never_has_two_pods(add, shop, archetype):
    rendered = add(archetype, "--stateless", "no", scenario=False)
    assert "HorizontalPodAutoscaler" not in rendered
    spec = rendered["Deployment"]["spec"]
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})


def test_busy_hours_become_a_schedule(add, shop):
    rendered = add("cron-shaped", "--busy-hours", "5:30 - 07:00", "--timezone", "Europe/Madrid", "--busy-replicas", "4")
    (window,) = (t["metadata"] for t in rendered["ScaledObject"]["spec"]["triggers"] if t["type"] == "cron")
    assert (window["start"][:4], window["timezone"], window["desiredReplicas"]) == ("20 5", "Europe/Madrid", "4")


def test_downstream_pools_count_against_their_budget(rngen, add, shop):
    add("node-api", "--downstream", "postgres = 20, no=1")
    append("profiles/pro.yaml", "dependencies: {postgres: {maxConnections: 100}}\n")
    assert "connections-exceeded" in rngen("check", "profiles").stdout


def test_it_says_when_the_service_does_not_fit_a_quota(rngen, shop):
    append("profiles/pro.yaml", "quota: {requests.cpu: 5}\n")
    assert "quota-" in succeed(rngen("new", "node-api", "orders", "--no-input")).stderr


def test_answers_stay_text(add, shop):
    path = "/{{7*7}}?a=[b],c:#\"d'"
    rendered = add("node-api", "--readiness-path", path, "--image", "1e3", "--startup-seconds", "1m", name="no")
    assert (container(rendered)["readinessProbe"]["httpGet"]["path"], container(rendered)["image"]) == (path, "1e3")


@pytest.mark.parametrize(
    ("archetype", "kind"), [("java", "HorizontalPodAutoscaler"), ("mailer", "ScaledObject"), ("fixed", "Service")]
)
def test_a_teams_archetype_gives_the_defaults_even_for_a_first_service(add, shop, archetype, kind):
    Path("profiles/services/example.yaml").unlink()
    Path("profiles/team.yaml").write_text("""
archetypes:
  java: {extends: stateless-web, port: 9000, startupSeconds: 60, resources: {requests: {cpu: 2}}}
  fixed: {extends: java, replicas: 2}
  mailer:
    extends: io-worker
    port: 9000
    autoscaling:
      triggers: {jobs: {type: redis, metadata: {address: "redis:6379", listName: jobs, listLength: 500}}}
""")
    for profile in map(Path, ENVIRONMENTS):
        profile.write_text(profile.read_text().replace("services/*.yaml", "team.yaml, services/*.yaml"))
    rendered = add(archetype, scenario=archetype != "fixed")
    assert kind in rendered
    assert container(rendered)["ports"][0]["containerPort"] == 9000


def test_the_house_file_gives_the_image_the_host_and_an_owned_object(rngen, add, shop):
    rendered = add("web-with-secrets", "--var", "version=1.10")
    assert container(rendered)["image"] == "registry.example.com/orders:1.10"
    assert rendered["ExternalSecret"]["spec"]["dataFrom"] == [{"extract": {"key": "pro/orders"}}]
    assert "Ingress" not in rendered
    append("profiles/services/orders.yaml", "    ingress: {}\n")
    ingress = objects(rngen("render", "profiles/dev.yaml").stdout, "orders")["Ingress"]
    assert ingress["spec"]["rules"][0]["host"] == "orders.dev.shop.example.com"


def test_it_says_which_variable_an_archetype_needs(rngen, add, shop):
    append("profiles/shared/house.yaml", '  owned: {extends: node-api, env: {TEAM: "${{ team }}"}}\n')
    refused = rngen("new", "owned", "orders", "--no-input")
    assert (refused.exit_code, "--var team=VALUE" in refused.stderr) == (2, True)
    main = container(add("owned", "--var", "team=${{ a }}: b"))
    assert {"name": "TEAM", "value": "${{ a }}: b"} in main["env"]
    assert main["image"] == "registry.example.com/orders:0.1.0"


def test_without_a_house_file_the_image_is_a_placeholder(add, shop):
    for profile in map(Path, ENVIRONMENTS):
        profile.write_text("extends: services/*.yaml\n")
    assert container(add("node-api"))["image"] == "registry.example.com/orders:0.1.0"
    assert "vars" not in Path("profiles/services/orders.yaml").read_text()


def test_an_environment_in_a_folder_counts(rngen, shop):
    Path("profiles/asia").mkdir()
    region = Path("profiles/pro.yaml").read_text().replace("../", "../../")
    region = region.replace("shared/house.yaml, services/", "../shared/house.yaml, ../services/")
    Path("profiles/asia/pro.yaml").write_text(region + "quota: {requests.cpu: 5}\n")
    assert "quota-" in succeed(rngen("new", "node-api", "orders", "--no-input")).stderr
    assert "$schema=../../profile.schema.json\n" in Path("profiles/services/orders.yaml").read_text()


def test_it_finds_the_repository_from_inside_it(rngen, shop, monkeypatch):
    monkeypatch.chdir("profiles/scenarios")
    succeed(rngen("new", "node-api", "orders", "--no-input"))
    assert (shop / "profiles/services/orders.yaml").exists()


def test_the_editor_schema_is_found_below_a_document_marker(rngen, shop):
    for profile in map(Path, ENVIRONMENTS):
        profile.write_text("---\n" + profile.read_text(), encoding="utf-16", newline="\r\n")
    succeed(rngen("new", "node-api", "orders", "--no-input"))
    assert "$schema=../../profile.schema.json\n" in Path("profiles/services/orders.yaml").read_text()


def test_without_a_repository_it_says_to_run_init(rngen, write):
    write(".git/HEAD", "")
    result = rngen("new", "node-api", "orders", "--no-input")
    assert (result.exit_code, "rngen init" in result.stderr) == (2, True)


def test_it_names_an_environment_that_does_not_pick_the_service_up(rngen, shop):
    Path("profiles/dev.yaml").write_text("extends: services/example.yaml\nnamespace: dev\n")
    said = succeed(rngen("new", "node-api", "orders", "--no-input")).stderr
    assert [line.split()[0] for line in said.splitlines() if "does not have" in line] == ["profiles/dev.yaml"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["node-api", "../../evil"], 2, "not a valid name"),
        (["node-api", "Orders_API"], 2, "`orders-api`"),
        (["node-api", "a" * 64], 2, "up to 63"),
        (["node-api", ""], 2, "not a valid name"),
        (["nodeapi", "orders"], 2, "did you mean `node-api`"),
        (["node-api", "orders", "--port", "80: 1"], 2, "port: expected a whole number"),
        (["node-api", "orders", "--stateless", "mostly"], 2, "neither yes nor no"),
        (["node-api", "orders", "--stateless", ""], 2, "neither yes nor no"),
        (["node-api", "orders", "--bottleneck", "disk"], 2, "not a choice"),
        (["node-api", "orders", "--memory", "1Gi"], 2, "does not apply"),
        (["node-api", "orders", "--downstream", "postgres"], 2, "postgres=4"),
        (["node-api", "orders", "--bottleneck", "memory", "--memory", "512m"], 1, "512Mi"),
        (["node-api", "orders", "--app", "app", "--liveness-path", '/"'], 2, "cannot serve"),
        (["node-api", "orders", "--app", "app", "--port", "80"], 2, "not root"),
        (["node-api", "kustomization"], 2, "another name"),
        (["node-api", "example"], 1, "`example` already exists"),
        (["node-api", "orders", "--app", "taken"], 1, "Dockerfile already exists"),
    ],
)
def test_a_refusal_writes_nothing(rngen, shop, arguments, code, message):
    Path("taken").mkdir()
    Path("taken/Dockerfile").write_text("mine")
    before = tree(shop.parent)
    result = rngen("new", *arguments, "--no-input")
    assert (result.exit_code, tree(shop.parent)) == (code, before)
    assert message in result.stderr


def test_on_a_terminal_it_asks_and_asks_again_after_a_mistake(rngen, shop):
    typed = ["", "yes", "requests", "", "250", "soon", "45", "", "/up", "", "postgres=4"]
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        keys.write("".join(f"{line}\n" for line in typed).encode())
        command = [*RNGEN, "new", "node-api", "orders"]
        result = subprocess.run(command, stdin=stdin, capture_output=True, text=True, timeout=60, check=True)
    for words in (
        "really stateless",
        "runs out first",
        "start to ready",
        "take traffic",
        "downstream",
        "`soon` is not",
    ):
        assert words in result.stderr
    assert "How much memory" not in result.stderr
    written = Path("profiles/services/orders.yaml").read_text()
    for line in ("startupSeconds: 45", "path: /up", "averageValue: 250", "postgres: 4"):
        assert line in written


def test_a_name_that_another_workloads_object_has_is_refused(rngen, shop):
    database = "workloads: {db: {archetype: stateless-web, kind: StatefulSet, image: 'db:1', replicas: 2}}\n"
    Path("profiles/services/db.yaml").write_text(database)
    before = tree(shop.parent)
    result = rngen("new", "node-api", "db-headless", "--no-input")
    assert (result.exit_code, "defined twice" in result.stderr, tree(shop.parent)) == (1, True, before)
