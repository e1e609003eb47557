"""`tune` on recorded traffic: safe defaults, sizes, proposals, the report and `--write`."""

import json
import math
import random
from pathlib import Path

import pytest
import yaml

from bench.loads import generated
from rngen.kube.quantities import milli
from rngen.simulate.scenario.samples import format_samples

DAY = 1440
WEB = """\
vars: {registry: registry.example.com}
workloads:
  web: # the shop
    archetype: stateless-web
    image: ${{ registry }}/web:1.0.0
    resources:
      requests: {cpu: 1, memory: 1Gi} # a guess
    autoscaling: {minReplicas: 6, maxReplicas: 20}
"""
FIXED = WEB.replace("autoscaling: {minReplicas: 6, maxReplicas: 20}", "replicas: 12")
QUIET = [150] * DAY


def wave(days=1, low=1000, high=8000):
    return [round(low + (high - low) * math.sin(math.pi * minute / DAY) ** 2) for minute in range(days * DAY)]


@pytest.fixture
def record(write):
    """Write a scenario as `rngen record` does, from millicores by the minute."""

    def record(millicores, name="web", kind="Deployment", replicas=6, step=60, more=None, **usage):
        containers = {name: {"peakMemory": "300Mi", **usage}}
        sampling = {"step": step, "window": step, "replicas": f"{replicas}*{len(millicores)}"}
        scenario = {
            "workload": name,
            "load": {"cpu": {"step": step, "scale": 0.001, "samples": format_samples(millicores)}},
            "recorded": {"kind": kind, "container": name, "containers": containers, **sampling},
        }
        return write(f"history/{name}.yaml", json.dumps(scenario | (more or {})))

    return record


@pytest.fixture
def tune(rngen, write):
    """Tune a profile on the history, and return what the JSON says of each workload, with its changes by setting."""

    def tune(profile, *options):
        result = rngen("tune", write("pro.yaml", profile), "--scenario", "history", "--format", "json", *options)
        assert result.exit_code == 0, result.stderr
        workloads = json.loads(result.stdout)["environments"][0]["workloads"]
        return {one["workload"]: one | {"new": {c["setting"]: c["after"] for c in one["changes"]}} for one in workloads}

    return tune


def resources(rngen):
    """Return the resources of each rendered workload's first container."""
    objects = list(yaml.safe_load_all(rngen("render", "pro.yaml").stdout))
    specs = {one["metadata"]["name"]: one.get("spec", {}) for one in objects if one["kind"] in ("Deployment", "Job")}
    return {name: spec["template"]["spec"]["containers"][0]["resources"] for name, spec in specs.items()}


def test_an_idle_workload_stops_at_the_safe_bounds_and_keeps_its_cores_in_reach(record, tune):
    record(QUIET)
    web = tune(WEB)["web"]
    request = milli(web["new"]["CPU request"])
    assert 100 <= request <= 150
    assert (web["new"]["minimum"], "down window" in web["new"]) == ("2", False)
    assert int(web["new"]["maximum"]) == math.ceil(20 * 1000 / request)
    assert web["scenarios"][0]["after"]["overloadSeconds"] == 0
    assert "The minimum of 2 is at its bound. `tuning: {minReplicas: 1}` would save" in web["onBounds"][0]


@pytest.mark.parametrize(
    ("settings", "target"),
    [("", "70%"), ("    tuning: {maxCpuTarget: 75}\n", "75%"), ("    tuning: {maxCpuTarget: 50}\n", "50%")],
)
def test_tuning_bounds_the_target(record, tune, settings, target):
    record(wave())
    assert tune(WEB + settings)["web"]["new"]["`cpu` target"] == target


def test_values_that_are_bolder_today_may_stay(record, tune):
    record(wave(low=100))
    bold = "minReplicas: 1, cpu: 75, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}"
    new = tune(WEB.replace("minReplicas: 6", bold) + "    tuning: {keep: [cpu]}\n")["web"]["new"]
    assert new.keys().isdisjoint({"minimum", "`cpu` target", "down window", "CPU request"})


def test_a_plateau_keeps_its_maximum_and_bears_more_load(rngen, simulate, write):
    ramp = 'ramp: {"00:00": 3, "07:00": 3, "08:00": 10, "22:00": 10, "23:00": 3}'
    plateau = "duration: 1d\ninitialReplicas: 12\nexpect: {maxOverloadSeconds: 0}\nload:\n  cpu:\n    " + ramp
    profile = write("pro.yaml", WEB.replace("cpu: 1,", "cpu: 500m,").replace("20}", "150}"))
    assert rngen("tune", profile, "--scenario", write("plateau.yaml", plateau), "--write").exit_code == 0
    assert yaml.safe_load(profile.read_text())["workloads"]["web"]["autoscaling"]["maxReplicas"] >= 150
    assert simulate(profile, plateau + "\n    scale: 1.15").exit_code == 0


def test_recorded_traffic_that_starts_high_does_not_raise_the_minimum(record, tune):
    record(wave(2)[DAY // 2 : -DAY // 2], more={"expect": {"maxOverloadSeconds": 0}})
    assert int(tune(WEB)["web"]["new"]["minimum"]) < 6


def test_settings_that_fail_on_the_held_back_part_are_not_taken(record, tune):
    record([1000] * DAY)
    calm = tune(WEB)["web"]
    record([1000] * (DAY - 60) + [5000] * 60)
    surprised = tune(WEB)["web"]
    assert surprised["scenarios"][0]["after"]["overloadSeconds"] == 0
    assert surprised["monthlyCost"]["after"] > 2 * calm["monthlyCost"]["after"]
    assert any("held back" in note for note in surprised["notes"])


def test_coarse_samples_leave_more_room(record, tune):
    def after(step):
        record([3000] * 30 + [3400] * 30, step=step, more={"startupSeconds": 60, "expect": {"maxOverloadSeconds": 0}})
        return tune(FIXED.replace("replicas: 12", "replicas: 2\n    tuning: {maxCpuTarget: 100}"))["web"]

    fine, coarse = after(60), after(1800)
    assert [one["new"]["CPU request"] for one in (fine, coarse)] == ["2", "2500m"]
    assert [any("more room" in note for note in one["notes"]) for one in (fine, coarse)] == [False, True]


def test_a_pattern_that_comes_every_day_is_not_taken_for_noise(record, tune):
    chance = random.Random(1)
    days = [[round(4000 * chance.lognormvariate(0, 0.06)) for _ in range(48)] for _ in range(4)]

    def room(samples):
        record(samples, step=1800)
        (note,) = (note for note in tune(WEB)["web"]["notes"] if "more room" in note)
        return int(note.split("%")[0].split()[-1])

    assert room(4 * days[0]) == 15
    assert room([sample for day in days for sample in day]) > 40


def test_a_target_may_lie_between_two_round_numbers(record, tune):
    record([round(1000 * cores) for cores in generated(50, noise=0.13).cores[: 7 * DAY]])
    profile = WEB.replace("cpu: 1,", "cpu: 500m,").replace("6, maxReplicas: 20", "4, maxReplicas: 150")
    assert tune(profile)["web"]["new"]["`cpu` target"] in ("66%", "67%", "68%", "69%")


@pytest.mark.parametrize(("noise", "saves"), [(0.03, True), (0.2, False)])
def test_means_of_five_minutes_give_settings_that_bear_the_load_by_the_minute(
    record, simulate, tune, write, noise, saves
):
    millicores = [round(1000 * cores) for cores in generated(11, noise=noise).cores]
    unseen = write("unseen.yaml", record(millicores[4 * DAY : 11 * DAY]).read_text())
    record([sum(millicores[minute : minute + 5]) // 5 for minute in range(0, 4 * DAY, 5)], step=300)
    profile = WEB.replace("cpu: 1,", "cpu: 500m,").replace("6, maxReplicas: 20", "4, maxReplicas: 150")
    profile += "    tuning: {keep: [memory]}\n"
    before = simulate(write("pro.yaml", profile), unseen).summary
    tune(profile, "--write")
    after = simulate("pro.yaml", unseen).summary
    assert after["overloadSeconds"] <= before["overloadSeconds"]
    if saves:
        assert after["monthlyCost"] < 0.9 * before["monthlyCost"]


@pytest.mark.parametrize(
    ("usage", "memory"),
    [
        ({"peakMemory": "300Mi"}, "416Mi"),
        ({"peakMemory": "700Mi"}, None),
        ({"peakMemory": "1000Mi"}, "1408Mi"),
        ({"peakMemory": "300Mi", "oomKills": 1}, None),
        ({"peakMemory": "850Mi", "oomKills": 1}, "1152Mi"),
        ({"peakMemory": "300Mi", "oomKills": "unknown"}, None),
        ({"peakMemory": "1000Mi", "oomKills": "unknown"}, "1408Mi"),
    ],
)
def test_memory_follows_the_peak_and_never_falls_after_an_oom_kill(record, tune, usage, memory):
    record(wave(), **usage)
    new = tune(WEB)["web"]["new"]
    assert (new.get("memory request"), new.get("memory limit")) == (memory, memory)


@pytest.mark.parametrize(
    ("fields", "memory"),
    [
        ("env: {JAVA_OPTS: '-XX:MaxRAMPercentage=50'}", "640Mi"),
        ("volumes: {shm: {emptyDir: {medium: Memory, sizeLimit: 400Mi}}}\n    volumeMounts: {shm: /dev/shm}", "704Mi"),
    ],
)
def test_a_lower_limit_leaves_room_for_what_depends_on_it(record, tune, fields, memory):
    record(wave())
    assert tune(f"{WEB}    {fields}\n")["web"]["new"]["memory limit"] == memory


def test_far_fewer_pods_get_more_memory(record, tune):
    record(QUIET)
    assert tune(WEB)["web"]["new"]["memory request"] == "480Mi"


@pytest.mark.parametrize(
    ("profile", "usage", "setting", "reason"),
    [
        (WEB + "    env: {JAVA_OPTS: -Xmx768m}\n", {}, "memory request", "lets the heap"),
        (WEB, {"throttledShare": 0.4}, "CPU request", "throttled in 40%"),
        (WEB, {"throttledShare": 0.4}, "`cpu` target", "The autoscaler stays: the container was throttled"),
        (WEB + "overrides: {autoscaling: {minReplicas: 6}}\n", {}, "minimum", "`autoscaling.minReplicas` stays"),
        (WEB + "overrides: {autoscaling: {maxReplicas: 20}}\n", {}, "CPU request", "would have to follow"),
        (WEB + "overrides: {resources: {limits: {memory: 1Gi}}}\n", {}, "memory request", "`overrides` sets it"),
        (WEB + "overrides: {resources: {requests: {cpu: 1}}}\n", {}, "CPU request", "`overrides` sets it"),
        (WEB + "overrides: {resources: {requests: {memory: 1Gi}}}\n", {}, "memory request", "`overrides` sets it"),
        (WEB.replace("# a guess", "\n      limits: {cpu: request}"), {}, "CPU request", "equals the limit"),
        (WEB + "    tuning: {keep: [autoscaling]}\n", {}, "minimum", "`tuning.keep`"),
    ],
)
def test_it_says_what_it_declined_to_touch(record, tune, profile, usage, setting, reason):
    record(QUIET, **usage)
    web = tune(profile)["web"]
    assert setting not in web["new"]
    assert reason in " ".join(web["declined"])
    assert web["new"]


@pytest.mark.parametrize(
    ("profile", "more", "usage", "request_", "reason"),
    [
        (FIXED, {}, {"peakCpu": "380m"}, "400m", "the busiest pod"),
        (WEB + "    startupSeconds: 120\n", {"startupCpu": "1000m"}, {}, "400m", "would outlast its probe"),
        (WEB.replace("20}", "300}"), {}, {}, "300m", "over 1,000 pods"),
    ],
)
def test_the_request_stays_above_what_the_even_load_needs(record, tune, profile, more, usage, request_, reason):
    record(QUIET, more=more, **usage)
    web = tune(profile)["web"]
    assert web["new"].get("CPU request") == request_
    assert reason in web["onBounds"][0]


@pytest.mark.parametrize("limit", ["request", "2Gi"])
def test_an_overridden_limit_that_need_not_change_does_not_hold_the_request(record, tune, limit):
    record(wave(), peakMemory="1000Mi", oomKills=3)
    overrides = f"overrides: {{resources: {{limits: {{memory: {limit}}}}}}}\n"
    assert tune(WEB + overrides)["web"]["new"]["memory request"] == "1408Mi"


def test_a_throttled_workload_gets_more_to_meet_an_expectation_and_nothing_bolder(record, tune):
    record(wave(high=12000), throttledShare=0.15, more={"expect": {"maxOverloadSeconds": 0}})
    new = tune(WEB.replace("20}", "8}"))["web"]["new"]
    assert int(new["maximum"]) > 12
    assert int(new.get("minimum", 6)) >= 6
    assert int(new.get("`cpu` target", "60%").rstrip("%")) <= 60


def test_a_stateful_set_keeps_its_pods_unless_tuning_allows_others(record, tune):
    record(QUIET, kind="StatefulSet")
    profile = WEB + "    kind: StatefulSet\n"
    counts = {"minimum", "maximum", "CPU request"}
    assert counts.isdisjoint(tune(profile)["web"]["new"])
    assert counts <= tune(profile + "    tuning: {minReplicas: 2, minCpuRequest: 100m}\n")["web"]["new"].keys()


def test_a_smaller_request_keeps_the_cores_of_a_fallback_and_of_a_window_that_was_not_seen(rngen, record, tune):
    keda = """
      triggers: {rps: {type: prometheus, metadata: {serverAddress: "http://prometheus", query: x, threshold: 100}}}
      fallback: {failureThreshold: 3, replicas: 8}
      schedule: {market: {days: Sat, from: "08:00", to: "14:00", timezone: UTC, replicas: 16}}
      minReplicas: 6
      maxReplicas: 20"""
    record(QUIET, more={"start": "2027-01-04T00:00", "metrics": {"rps": {"steps": {"0s": 1}}}})
    new = tune(WEB.replace(" {minReplicas: 6, maxReplicas: 20}", keda), "--write")["web"]["new"]
    request = milli(new["CPU request"])
    counts = [int(new[setting]) for setting in ("replicas of `market`", "fallback replicas")]
    assert counts == [math.ceil(cores * 1000 / request) for cores in (16, 8)]
    written = yaml.safe_load(Path("pro.yaml").read_text())["workloads"]["web"]["autoscaling"]
    assert [written["schedule"]["market"]["replicas"], written["fallback"]["replicas"]] == counts


def test_fewer_pods_do_not_drive_a_sidecar_into_its_limit(rngen, record, tune):
    path = record([1200] * DAY, replicas=12, peakCpu="100m")
    scenario = json.loads(path.read_text())
    scenario["recorded"]["containers"]["proxy"] = {"peakCpu": "80m"}
    path.write_text(json.dumps(scenario))
    proxy = "    sidecars: {proxy: {image: 'proxy:1', resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}}}\n"
    [run] = tune(WEB.replace("minReplicas: 6", "minReplicas: 12") + proxy)["web"]["scenarios"]
    assert 12 * 80 / 200 < run["after"]["podHours"] / 24 < 12


def test_a_sidecar_that_jobs_run_too_keeps_its_memory(record, tune):
    path = record(wave())
    scenario = json.loads(path.read_text())
    scenario["recorded"]["containers"]["proxy"] = {"peakMemory": "20Mi"}
    path.write_text(json.dumps(scenario))
    proxy = (
        "    sidecars: {proxy: {native: true, image: 'proxy:1', resources: {requests: {cpu: 50m, memory: 512Mi}}}}\n"
    )
    assert "memory request of `proxy`" in tune(WEB + proxy)["web"]["new"]
    web = tune(WEB + proxy + "    jobs: {migrate: {command: [migrate]}}\n")["web"]
    assert "memory request" in web["new"]
    assert "The memory of `proxy` stays: the workload's jobs run it too" in " ".join(web["declined"])
    path.write_text(path.read_text().replace("Deployment", "CronJob"))
    as_cron_job = FIXED.replace("replicas: 12", "kind: CronJob\n    cronJob: {schedule: 0 3 * * *}")
    assert "memory request of `proxy`" in tune(as_cron_job + proxy)["web"]["new"]


@pytest.mark.parametrize(
    ("replicas", "is_enough"),
    [
        ("0*2850 2*30", False),
        ("0*2700 2*180", False),
        ("0*900 2*60 0*900 2*60 0*900 2*60", True),
        ("0*1440 2*1440", True),
    ],
)
def test_time_without_pods_is_no_data(record, tune, replicas, is_enough):
    path = record(QUIET * 2)
    path.write_text(path.read_text().replace("6*2880", replicas))
    web = tune(WEB)["web"]
    assert (bool(web["new"]), "it had pods for only" not in " ".join(web["declined"])) == (is_enough, is_enough)


def test_a_workload_that_cannot_be_written_does_not_stop_the_rest_and_all_are_in_the_report(rngen, record, write):
    record(wave())
    record(wave(), name="api")
    others = "  twin: {archetype: stateless-web, image: 'a:1', resources: *size}\n"
    others += "  api: {archetype: node-api, image: 'b:1'}\n"
    profile = write("pro.yaml", WEB.replace("resources:", "resources: &size") + others)
    result = rngen("tune", profile, "--scenario", "history", "--write", "--format", "markdown")
    assert result.exit_code == 1
    assert "New settings for 1 of 2 workloads" in result.stdout
    assert "no scenario was given or chosen: `twin`" in result.stdout
    workloads = yaml.safe_load(profile.read_text())["workloads"]
    assert (workloads["web"]["resources"]["requests"]["memory"], "resources" in workloads["api"]) == ("1Gi", True)


def test_a_smaller_request_is_not_taken_where_its_pods_would_use_up_the_connections(record, tune):
    record(QUIET)
    new = tune(WEB + "    connections: {db: 10}\ndependencies: {db: {maxConnections: 260}}\n")["web"]["new"]
    assert (new["minimum"], "CPU request" in new, "maximum" in new) == ("2", False, False)


def test_two_workloads_do_not_both_take_the_last_of_a_quota(rngen, record, tune):
    one = "{archetype: stateless-web, image: shop/app:1, replicas: 2, tuning: {keep: [cpu]}}"
    for name in "ab":
        record(QUIET, name, peakMemory="390Mi")
    tuned = tune(f"quota: {{requests.memory: 2400Mi}}\nworkloads: {{a: {one}, b: {one}}}\n", "--write")
    assert [bool(tuned[name]["changes"]) for name in "ab"] == [True, False]
    assert "was not taken" in tuned["b"]["declined"][-1]
    assert rngen("check", "pro.yaml", "--strict").exit_code == 0


def test_write_keeps_comments_and_variables_and_does_what_the_fragment_does(rngen, record, write):
    record(QUIET)
    fragment = rngen("tune", write("pro.yaml", WEB), "--scenario", "history").stdout
    assert Path("pro.yaml").read_text() == WEB
    pasted = yaml.safe_load_all(rngen("render", write("pasted.yaml", f"extends: pro.yaml\n{fragment}")).stdout)
    Path("pasted.yaml").unlink()
    assert rngen("tune", "pro.yaml", "--scenario", "history", "--write").exit_code == 0
    written = Path("pro.yaml").read_text()
    assert all(kept in written for kept in ("# the shop", "# a guess", "${{ registry }}/web:1.0.0"))
    assert ("minReplicas: 2" in written, "limits" in written) == (True, False)
    assert list(yaml.safe_load_all(rngen("render", "pro.yaml").stdout)) == list(pasted)


def test_write_edits_the_environment_and_stops_for_another_that_extends_it(rngen, record, write):
    record(QUIET)
    write("web.yaml", WEB)
    profile = write("pro.yaml", "extends: web.yaml\nnamespace: shop\n")
    write("pre.yaml", "extends: pro.yaml\nnamespace: shop-pre\n")
    command = ("tune", profile, "--scenario", "history", "--write")
    assert ("other-environment" in rngen(*command).stderr, "workloads" in profile.read_text()) == (True, False)
    assert rngen(*command, "--confirm").exit_code == 0
    assert ("minReplicas: 2" in profile.read_text(), Path("web.yaml").read_text()) == (True, WEB)


def test_jobs_and_like_keep_the_resources_that_they_inherited(rngen, record, tune, write):
    record(QUIET)
    profile = WEB + "    jobs: {migrate: {args: [migrate]}}\n  worker: {archetype: io-worker, like: web, replicas: 2}\n"
    write("pro.yaml", profile)
    before = resources(rngen)
    tune(profile, "--write")
    after = resources(rngen)
    assert after.pop("web") != before.pop("web")
    assert (after, len(after)) == (before, 2)


def test_manifests_are_patched_or_written(rngen, record, write):
    record(QUIET)
    manifests = write("web.yaml", "# ours\n" + rngen("render", write("pro.yaml", WEB)).stdout)
    patches = yaml.safe_load_all(rngen("tune", manifests, "--scenario", "history").stdout)
    assert [patch["kind"] for patch in patches] == ["HorizontalPodAutoscaler", "Deployment"]
    assert rngen("tune", manifests, "--scenario", "history", "--write").exit_code == 0
    assert all(text in manifests.read_text() for text in ("# ours", "minReplicas: 2", "memory: 480Mi"))
    assert rngen("check", manifests, "--strict").exit_code == 0


def test_write_counts_no_saving_for_an_object_that_it_cannot_edit(rngen, record, tune, write):
    record(QUIET)
    rendered = yaml.safe_load_all(rngen("render", write("pro.yaml", FIXED)).stdout)
    spec = next(one["spec"] for one in rendered if one["kind"] == "Deployment")
    profile = yaml.safe_dump({"objects": {"Deployment/web": {"apiVersion": "apps/v1", "spec": spec}}})
    assert tune(profile)["web"]["changes"]
    web = tune(profile, "--write")["web"]
    assert (web["changes"], web["monthlyCost"]["after"]) == ([], web["monthlyCost"]["before"])
    assert "does not edit `objects`" in web["declined"][-1]
    assert Path("pro.yaml").read_text() == profile


def test_a_daemon_set_is_sized_from_its_peaks(record, tune):
    record(QUIET, kind="DaemonSet", peakCpu="130m")
    web = tune(WEB.replace("autoscaling: {minReplicas: 6, maxReplicas: 20}", "kind: DaemonSet"))["web"]
    assert web["new"] == {"CPU request": "200m", "memory request": "416Mi", "memory limit": "416Mi"}
    assert web["monthlyCost"]["before"] == round(6 * 730 * (0.031 + 0.004), 2)


def test_an_autoscaler_is_proposed_for_a_fixed_size_and_written_only_when_asked(rngen, record, tune):
    record(wave(), replicas=12)
    assert [proposal["kind"] for proposal in tune(FIXED, "--write")["web"]["proposals"]] == ["autoscaler"]
    assert "autoscaling" not in Path("pro.yaml").read_text()
    web = tune(FIXED, "--write", "--accept", "autoscaler")["web"]
    assert web["monthlyCost"]["after"] < 0.7 * web["monthlyCost"]["before"]
    assert "HorizontalPodAutoscaler" in rngen("render", "pro.yaml").stdout
    assert rngen("check", "pro.yaml", "--strict").exit_code == 0


def test_a_schedule_is_proposed_for_a_daily_rush_and_written_only_when_asked(rngen, record, simulate, tune):
    scenario = record([5000 if 9 * 60 <= minute % DAY < 11 * 60 else 500 for minute in range(5 * DAY)])
    assert [proposal["kind"] for proposal in tune(WEB, "--write")["web"]["proposals"]] == ["schedule"]
    assert "schedule" not in Path("pro.yaml").read_text()
    web = tune(WEB, "--write", "--accept", "schedule")["web"]
    assert web["monthlyCost"]["after"] < 0.5 * web["monthlyCost"]["before"]
    assert simulate("pro.yaml", scenario).summary["overloadSeconds"] == 0
    assert rngen("check", "pro.yaml", "--strict").exit_code == 0


def test_prices_set_the_cost(record, tune):
    record(QUIET)
    assert tune(WEB + "prices: {cpu: 1, memory: 0.5}\n")["web"]["monthlyCost"]["before"] == pytest.approx(6 * 730 * 1.5)


def test_the_cap_on_work_holds(record, tune, monkeypatch):
    monkeypatch.setattr("rngen.simulate.tuning.work._LEAST_CAP", 0)
    monkeypatch.setattr("rngen.simulate.tuning.work._CAP_IN_FULL_RUNS", 4)
    chance = random.Random(1)
    record([round(level * chance.uniform(0.4, 1.6)) for level in wave()])
    web = tune(WEB)["web"]
    assert 0 < web["work"]["spent"] <= web["work"]["cap"] <= 4 * 4 * DAY
    assert any("cap on work" in note for note in web["notes"])
    assert tune(WEB, "--effort", 3)["web"]["work"]["simulations"] > web["work"]["simulations"]


def test_two_weeks_of_a_queue_get_an_answer_within_the_cap(tune, write):
    load = {"queue": {"ratePerPod": 1, "step": 60, "scale": 0.001, "samples": format_samples(wave(14))}}
    write("history/worker.yaml", json.dumps({"load": load}))
    trigger = "{type: redis, metadata: {address: 'redis:6379', listName: mail, listLength: 20}}"
    autoscaling = f"{{minReplicas: 0, maxReplicas: 60, triggers: {{mail: {trigger}}}}}"
    worker = tune(f"workloads: {{worker: {{archetype: io-worker, image: a/b:1, autoscaling: {autoscaling}}}}}")[
        "worker"
    ]
    assert worker["work"]["spent"] <= worker["work"]["cap"]
    assert worker["monthlyCost"]["after"] < 0.95 * worker["monthlyCost"]["before"]


def test_one_bad_scenario_does_not_stop_the_rest(rngen, record, write):
    record(QUIET)
    record(QUIET, "gone")
    record(QUIET, "api", more={"duration": "soon"})
    profile = write("pro.yaml", WEB + "  api: {archetype: node-api, image: shop/api:1}\n")
    result = rngen("tune", profile, "--scenario", "history", "--format", "markdown")
    assert (result.exit_code, result.stderr.count("error[")) == (1, 2)
    assert all(text in result.stdout for text in ("1 of 2 workloads", "**Not tuned**", "no workload `gone`"))
    assert "api" not in rngen("tune", profile, "--scenario", "history", "--workload", "web").stdout


def test_an_autoscaler_is_proposed_for_manifests_too(rngen, record, simulate, write):
    scenario = record(wave(), replicas=12)
    manifests = write("web.yaml", rngen("render", write("pro.yaml", FIXED)).stdout)
    report = json.loads(rngen("tune", manifests, "--scenario", "history", "--format", "json").stdout)
    web = report["environments"][0]["workloads"][0]
    autoscaler, patch = web["proposals"][0]["fragments"]
    deployment = next(one for one in yaml.safe_load_all(manifests.read_text()) if one["kind"] == "Deployment")
    assert patch["spec"]["replicas"] is None
    del deployment["spec"]["replicas"]
    deployment["spec"]["template"]["spec"] |= patch["spec"]["template"]["spec"]
    summary = simulate(write("new.yaml", yaml.safe_dump_all([deployment, autoscaler])), scenario).summary
    saving = web["monthlyCost"]["after"] - summary["monthlyCost"]
    assert (summary["overloadSeconds"], saving) == (0, pytest.approx(web["proposals"][0]["monthlySaving"], abs=0.1))


def test_a_few_minutes_change_nothing(record, tune):
    record(QUIET[:20])
    web = tune(WEB)["web"]
    assert (web["changes"], web["declined"]) == ([], ["Everything stays: less than an hour was recorded."])


@pytest.mark.parametrize("bound", ["minReplicas: 21", "minDownWindow: 2h", "minCpuRequest: 2, maxCpuRequest: 1"])
def test_a_bound_that_nothing_can_meet_is_an_error_at_its_line(rngen, record, write, bound):
    record(QUIET)
    result = rngen("tune", write("pro.yaml", f"{WEB}    tuning: {{{bound}}}\n"), "--scenario", "history")
    assert (result.exit_code, "pro.yaml:9:" in result.stderr) == (1, True)
    assert f"`{bound.partition(':')[0]}` is above" in result.stderr
