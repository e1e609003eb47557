"""`record` against a real Prometheus."""

import json
import re
from pathlib import Path

import pytest

from rngen.simulate.scenario.loading import read_scenario
from tests.prometheus import MEBIBYTE, History, prometheus
from tests.support import PROJECT

HOUR = 3600
LONG_NAME = "a-name-so-long-that-the-api-server-cuts-the-hash-short"
KINDS = ("StatefulSet", "DaemonSet", "Rollout", "ReplicaSet")


def between(first, last, inside, outside):
    return lambda t: inside if first * HOUR <= t < last * HOUR else outside


def shop():
    history = History(6 * HOUR, interval=30)
    add = history.workload
    add(
        "web",
        cpu=between(2, 3, 3, 1),
        replicas=between(2, 3, 6, 2),
        memory=lambda t: (400 if t == HOUR + 30 else 200) * MEBIBYTE,
        sidecars={"proxy": 0.02, "istio-proxy": 0.05},
        oom_kills=(HOUR, 5 * HOUR + 30),
        throttled_share=0.25,
    )
    add("web-admin", cpu=7)
    add("web", namespace="staging", cpu=9)
    add("web-db", kind="DaemonSet", container="web", cpu=11)
    add("twice", cpu=2, scrapers=({"replica": "a"}, {"replica": "b"}, {"replica": "a", "job": "cadvisor"}))
    add("java", startup_seconds=90, startup_cpu=2, rollouts=(HOUR, 3 * HOUR), replicas=between(4, 5, 5, 3))
    add("quick", replicas=between(1, 2, 8, 2))
    add("slow", replicas=between(1, 2, 8, 2), startup_seconds=60, startup_cpu=2)
    add("half", has_state_metrics=False)
    available = {"namespace": "shop", "deployment": "half"}
    history.gauge("kube_deployment_status_replicas_available", available, between(2, 3, 4, 2))
    add("holes", is_scraped=between(2, 3, False, True))
    add("young", is_scraped=between(5, 7, True, False))
    add("idle", replicas=0)
    add("bare", has_state_metrics=False)
    add("bare-db", kind="DaemonSet", container="bare", cpu=5, has_state_metrics=False)
    add("fleet", scrapers=({"cluster": "eu"},))
    add("fleet", cpu=4, scrapers=({"cluster": "us"},))
    add(LONG_NAME)
    for kind in KINDS:
        add(kind.lower(), kind=kind, cpu=0.5)
    add("report", kind="CronJob", replicas=lambda t: int(t % HOUR < 600))
    add("migrate", kind="Job", replicas=between(1, 1.2, 1, 0))
    for name in ("mail", "sms", "push", "fax"):
        add(name, cpu=0.4, replicas=between(1, 2, 4, 0))
    keda = {"namespace": "keda", "exported_namespace": "shop", "scaledObject": "mail", "metric": "s0-prometheus"}
    history.gauge("keda_scaler_metrics_value", keda, between(1, 2, 38, 0))
    hpa = {"namespace": "shop", "horizontalpodautoscaler": "keda-hpa-sms", "metric_name": "s0-prometheus"}
    average = {**hpa, "metric_target_type": "average"}
    history.gauge("kube_horizontalpodautoscaler_status_target_metric", average, between(1, 2, 9.5, None))
    history.gauge("waiting", {"queue": "push"}, between(1, 2, 38, 0))
    return history


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    history = shop()
    with prometheus(history, tmp_path_factory.mktemp("shop")) as url:
        yield "--prometheus", url, "--until", history.until, "--last", "6h", "-o", "history"


@pytest.fixture
def record(rngen, server):
    return lambda path, *options: rngen("record", path, *server, *options)


def scenario(name):
    return read_scenario(f"history/{name}.yaml")


def hourly(curve):
    """The whole units in the middle of each hour."""
    values = list(curve.at_syncs(6 * HOUR))
    return [values[sync] / 1000 for sync in range(120, 1440, 240)]


def cores(name):
    return {amount / 1000 for _, amount, _ in scenario(name).curve.points}


def test_a_workload_is_its_own_pods_and_nothing_else(record, manifests):
    result = record(manifests("web", sidecars=["proxy"]))
    assert result.exit_code == 0, result.stderr
    web = scenario("web")
    assert hourly(web.curve) == [1, 1, 3, 1, 1, 1]
    assert hourly(web.replicas) == [2, 2, 6, 2, 2, 2]
    assert (web.duration, web.step, web.start.isoformat()) == (6 * HOUR, 60, "2026-12-06T18:00:00+00:00")
    assert web.file.sidecar_cpu == {"proxy": 20}
    assert list(web.file.recorded.containers) == ["istio-proxy", "proxy", "web"]
    assert web.file.recorded.containers["proxy"].oom_kills == 2
    usage = web.file.recorded.containers["web"]
    assert (usage.peak_memory, usage.oom_kills, usage.throttled_share) == (400 * MEBIBYTE, 2, 0.25)
    assert (usage.mean_cpu, usage.peak_cpu) == pytest.approx((500, 500), rel=0.02)
    assert result.stdout.splitlines()[1].split()[:5] == ["shop/web", "6h", "2", "to", "6"]


def test_copies_from_two_jobs_or_replicas_count_once(record, manifests):
    record(manifests("twice"))
    assert cores("twice") == {2}
    assert hourly(scenario("twice").replicas) == [2] * 6


def test_rollouts_and_starting_pods_add_no_demand(record, manifests):
    record(manifests("java"))
    assert 0.7 < min(cores("java")) <= max(cores("java")) == 1
    file = scenario("java").file
    assert (file.startup_seconds, file.recorded.starts.count) == (90, 8)
    assert file.startup_cpu == 2000
    assert file.recorded.containers["java"].peak_cpu < 400


@pytest.mark.parametrize("name", ["quick", "slow"])
def test_a_scale_up_makes_no_peak(record, manifests, name):
    record(manifests(name))
    assert max(cores(name)) == 1


def test_pods_that_were_not_scraped_count_as_much_as_the_others(record, manifests):
    record(manifests("half"))
    assert hourly(scenario("half").curve) == [1, 1, 2, 1, 1, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_that_keeps_running(record, manifests, kind):
    record(manifests((kind, kind.lower())))
    assert cores(kind.lower()) == {0.5}
    assert scenario(kind.lower()).file.recorded.kind == kind


def test_jobs_use_nothing_between_their_runs(record, manifests):
    record(manifests(("CronJob", "report"), ("Job", "migrate")))
    report = scenario("report")
    assert (min(cores("report")), max(cores("report")), report.gaps) == (0, 1, [])
    assert scenario("migrate").file.recorded.containers["migrate"].peak_memory == 200 * MEBIBYTE


def test_the_jobs_of_a_workload_have_files_of_their_own(rngen, record, write):
    profile = """
        namespace: shop
        workloads:
          twice:
            archetype: stateless-web
            image: registry.example.com/twice:1
            jobs: {migrate: {name: migrate, container: migrate}, seed: {}}
            cronJobs:
              report: {name: report, container: report, schedule: 0 * * * *}
              sweep: {schedule: 0 * * * *}
    """
    result = record(write("pro.yaml", profile))
    names = ["migrate", "report", "twice"]
    assert sorted(path.stem for path in Path("history").iterdir()) == names
    assert [scenario(name).file.workload for name in names] == [f"shop/{name}" for name in names]
    assert "`shop/twice-seed` has too little data" in result.stderr
    assert "`shop/twice-sweep` has too little data" in result.stderr
    tuned = rngen("tune", "pro.yaml", "--scenario", "history/migrate.yaml", "--scenario", "history/report.yaml")
    assert tuned.exit_code == 0, tuned.stderr


def test_a_name_that_is_cut_short_in_its_pods(record, manifests):
    record(manifests(LONG_NAME, "twice"))
    assert (cores(LONG_NAME), cores("twice")) == ({1}, {2})


def test_cadvisor_alone_is_enough(record, manifests):
    record(manifests("bare", ("DaemonSet", "bare-db")), "-w", "bare")
    assert (cores("bare"), hourly(scenario("bare").replicas)) == ({1}, [2] * 6)
    assert [path.name for path in Path("history").iterdir()] == ["bare.yaml"]
    assert scenario("bare").file.recorded.containers["bare"].oom_kills is None


def test_a_gap_is_neither_zero_nor_silent(record, manifests):
    result = record(manifests("holes"))
    holes = scenario("holes")
    assert hourly(holes.curve) == [1] * 6
    assert [gap.seconds for gap in holes.gaps] == [pytest.approx(HOUR, abs=120)]
    assert "`shop/holes` has data for only 5h" in result.stderr


def test_workloads_with_too_little_data_are_named(record, manifests):
    result = record(manifests("twice", "young", "idle", "unknown"))
    assert result.exit_code == 0
    assert [path.name for path in Path("history").iterdir()] == ["twice.yaml"]
    assert "`shop/young` has too little data: there is data for 1h, and it takes 3h" in result.stderr
    assert "`shop/idle` has too little data" in result.stderr
    assert "`shop/unknown` has too little data" in result.stderr


def test_no_data_at_all_is_an_error(record, manifests):
    result = record(manifests("unknown"))
    assert (result.exit_code, Path("history").exists()) == (1, False)
    assert "no workload has enough data" in result.stderr


def test_a_renamed_container_is_named(record, manifests):
    assert "had no container `web-db`, only `web`" in record(manifests(("DaemonSet", "web-db"))).stderr


@pytest.mark.parametrize(
    ("name", "namespace", "label", "value", "expected"),
    [("fleet", "shop", "cluster", "us", 4), ("web", None, "namespace", "staging", 9)],
)
def test_two_clusters_or_namespaces_are_never_added_up(record, manifests, name, namespace, label, value, expected):
    path = manifests(name, namespace=namespace)
    refused = record(path)
    assert refused.exit_code == 2
    assert f"--match {label}=NAME" in refused.stderr
    record(path, "--match", f"{label}={value}")
    assert cores(name) == {expected}


def test_manifests_without_a_namespace_take_the_given_one(record, manifests):
    record(manifests("web", namespace=None), "--namespace", "staging")
    assert (cores("web"), scenario("web").file.workload) == ({9}, "web")


def test_a_fleet_is_read_in_batches(rngen, manifests, tmp_path):
    history = History(HOUR)
    names = [f"service-with-a-long-name-{number}" for number in range(45)]
    for number, name in enumerate(names):
        history.workload(name, cpu=number + 1, replicas=1)
    with prometheus(history, tmp_path) as url:
        rngen("record", manifests(*names), "--prometheus", url, "--until", history.end, "--last", "1h", "-o", "history")
    assert [cores(name) for name in names] == [{number + 1} for number in range(45)]


def scaled_object(name):
    metadata = {"serverAddress": "http://prometheus", "query": f'sum(waiting{{queue="{name}"}})', "threshold": "10"}
    spec = {"scaleTargetRef": {"name": name}, "triggers": [{"type": "prometheus", "name": "q", "metadata": metadata}]}
    return {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": name}, "spec": spec}


@pytest.mark.parametrize(("name", "waiting"), [("mail", 38), ("sms", 38), ("push", 38), ("fax", 40)])
def test_a_trigger_and_a_workload_at_zero(record, manifests, rngen, name, waiting):
    path = manifests(name, more=[scaled_object(name)])
    record(path)
    recorded = scenario(name)
    assert hourly(recorded.metrics["q"]) == [0, waiting, 0, 0, 0, 0]
    assert (hourly(recorded.curve), recorded.gaps) == ([0, 0.4, 0, 0, 0, 0], [])
    assert recorded.file.recorded.inferred_metrics == (["q"] if name == "fax" else [])
    run = json.loads(rngen("simulate", path, "--scenario", f"history/{name}.yaml", "--format", "json").stdout)
    assert (run["summary"]["peakReplicas"], run["summary"]["finalReplicas"]) == (4, 0)


def test_memory_is_recorded_for_an_autoscaler_that_watches_it(record, manifests):
    metric = {"name": "memory", "target": {"type": "Utilization", "averageUtilization": 80}}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "twice"}
    spec = {"scaleTargetRef": target, "maxReplicas": 5, "metrics": [{"type": "Resource", "resource": metric}]}
    hpa = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "a"}, "spec": spec}
    record(manifests("twice", more=[hpa]))
    assert hourly(scenario("twice").metrics["memory"]) == [400 * MEBIBYTE] * 6


def test_only_its_own_files_are_replaced_and_added_fields_stay(record, manifests, write):
    path = manifests("twice", "holes")
    theirs = write("history/holes.yaml", "duration: 1h\n")
    refused = record(path)
    assert (refused.exit_code, list(Path("history").iterdir())) == (1, [theirs])
    assert theirs.read_text() == "duration: 1h\n"
    theirs.unlink()
    record(path)
    added = "expect: {maxOverloadSeconds: 90}\nstart: 2026-12-06T22:00:00Z\ncpuPerPod: 1.5\nschedulablePods: null\n"
    write("history/twice.yaml", Path("history/twice.yaml").read_text() + added)
    assert record(path, "--step", "5m").exit_code == 0
    again = scenario("twice")
    assert (again.step, again.duration, again.file.cpu_per_pod) == (300, 2 * HOUR, 1500)
    assert again.file.expect == {"maxOverloadSeconds": 90}


def test_the_example_profile_pages_past_11000_points_and_simulates(rngen, write, tmp_path):
    history = History(8 * 24 * HOUR)
    settings = {"namespace": "pro", "container": "api", "has_pod_totals": False, "has_state_metrics": False}
    history.workload("api-reserves", cpu=lambda t: 1 + t // (24 * HOUR), replicas=1, **settings)
    profile = write("pro.yaml", f"extends: {PROJECT / 'profiles/pro.yaml'}\nnamespace: pro\n")
    with prometheus(history, tmp_path) as url:
        server = ("--prometheus", url, "--until", history.until, "--last", "8d")
        result = rngen("record", profile, *server, "-o", "history", "--root", "/")
    assert result.exit_code == 0, result.stderr
    samples = scenario("api-reserves").file.load.cpu.samples
    assert (len(samples), None in samples) == (8 * 1440, False)
    assert samples[720::1440] == tuple(range(1000, 9000, 1000))
    assert rngen("simulate", profile, "--scenario", "history/api-reserves.yaml", "--root", "/").exit_code == 0


def test_a_page_that_is_too_large_for_the_server_is_halved(rngen, manifests, tmp_path):
    history = History(24 * HOUR)
    history.workload("web", replicas=4)
    with prometheus(history, tmp_path, "--query.max-samples=4000") as url:
        rngen("record", manifests("web"), "--prometheus", url, "--until", history.end, "--last", "1d", "-o", "history")
    assert scenario("web").file.load.cpu.samples == (1000,) * 1440


def test_the_file_in_the_manual_runs(rngen, write):
    example = re.search(r"```yaml\n(.*?)```", (PROJECT / "docs/record.md").read_text(), re.DOTALL)[1]
    result = rngen("simulate", PROJECT / "profiles/pro.yaml", "--scenario", write("history/api.yaml", example))
    assert result.exit_code == 0, result.stderr
    assert scenario("api").duration == 600
