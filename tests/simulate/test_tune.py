import json
import re
from itertools import product
from pathlib import Path

import pytest

from rngen.diagnostics.positions import Source
from rngen.yamlio.reader import read_manifests
from tests.simulate.conftest import CPU_AT_50, manifest
from tests.support import PROJECT

SCENARIOS = PROJECT / "profiles/scenarios"
SERVICE = """\
workloads:
  app:
    archetype: node-api
    image: registry.example.com/app:1.0.0
    connections: {db: 10}
    autoscaling: {minReplicas: 2, maxReplicas: 4}
"""
RISE = "duration: 30m\ncpuPerPod: 1\nload: {cpu: {ramp: {0s: 600m, 3m: 600m, 5m: 8, 15m: 8, 16m: 600m}}}\n"
NO_OVERLOAD = "expect: {maxOverloadSeconds: 0}\n"


def data(text):
    return read_manifests(Source("fragment", text))[0].data


def with_more_load(scenario):
    return re.sub(r"(steps|ramp):", r"scale: 1.1\n    \1:", scenario.read_text())


@pytest.mark.parametrize("name", ["holiday-rush", "mail-campaign", "weekday-morning"])
def test_the_fragment_passes_check_costs_less_and_bears_more_load(rngen, simulate, write, name):
    pro, scenario = PROJECT / "profiles/pro.yaml", SCENARIOS / f"{name}.yaml"
    result = rngen("tune", pro, "--scenario", scenario)
    assert result.exit_code == 0, result.stderr
    assert "Tried" in result.stderr
    tuned = write("tuned.yaml", f"extends: {pro}\n{result.stdout}")
    assert rngen("check", tuned, "--strict", "--root", "/").exit_code == 0
    before, after = simulate(pro, scenario), simulate(tuned, scenario, "--root", "/")
    assert (after.exit_code, simulate(tuned, with_more_load(scenario), "--root", "/").exit_code) == (0, 0)
    assert after.summary["podHours"] < 0.9 * before.summary["podHours"]
    printed = re.search(r"Pod-hours +(\S+) +(\S+)", result.stdout).groups()
    assert list(map(float, printed)) == [before.summary["podHours"], after.summary["podHours"]]


def test_it_meets_every_scenario_where_todays_settings_meet_none(rngen, simulate, write):
    sudden = "duration: 10m\nload: {cpu: {steps: {0s: 1, 2m: 5}}}\n"
    scenarios = write("rise.yaml", RISE + NO_OVERLOAD), write("sudden.yaml", sudden + NO_OVERLOAD)
    profile = write("app.yaml", SERVICE)
    assert [simulate(profile, scenario).exit_code for scenario in scenarios] == [1, 1]
    fragment = rngen("tune", profile, "--scenario", *scenarios).stdout
    tuned = write("tuned.yaml", f"extends: app.yaml\n{fragment}")
    assert [simulate(tuned, scenario).exit_code for scenario in scenarios] == [0, 0]
    assert "No cheaper settings" in rngen("tune", tuned, "--scenario", *scenarios).stdout


def test_no_setting_on_a_grid_is_cheaper(app, rngen, simulate, write):
    load = "duration: 20m\nload: {cpu: {ramp: {0s: 200m, 2m: 200m, 4m: 1500m, 8m: 1500m, 9m: 200m}}}\n"
    load += f"cpuPerPod: 200m\n{NO_OVERLOAD}"
    result = rngen("tune", app(), "--scenario", write("load.yaml", load), "--headroom", 0)
    found = float(re.search(r"Pod-hours +\S+ +(\S+)", result.stdout)[1])
    costs = []
    for low, target, window in product(range(2, 9), range(30, 71, 10), (300, 600)):
        metric = json.loads(json.dumps(CPU_AT_50).replace("50", str(target)))
        behavior = {"scaleDown": {"stabilizationWindowSeconds": window}}
        run = simulate(app(minReplicas=low, metrics=[metric], behavior=behavior), load)
        costs += [run.summary["podHours"]] * (run.exit_code == 0)
    assert found <= 1.01 * min(costs)


def test_manifests_get_a_patch(app, rngen, simulate, write):
    result = rngen("tune", app(), "--scenario", write("load.yaml", RISE + NO_OVERLOAD))
    patch = data(result.stdout)
    assert (patch["kind"], patch["metadata"]) == ("HorizontalPodAutoscaler", {"name": "app"})
    assert simulate(app(**patch["spec"]), Path("load.yaml")).exit_code == 0


def test_it_keeps_the_minimum_above_a_disruption_budget(app, rngen, write):
    budget = manifest(
        "policy/v1", "PodDisruptionBudget", {"minAvailable": 3, "selector": {"matchLabels": {"app": "app"}}}
    )
    load = write("load.yaml", "duration: 10m\nload: {cpu: {steps: {0s: 10m}}}\n" + NO_OVERLOAD)
    result = rngen("tune", app(more=budget), "--scenario", load)
    assert (result.exit_code, data(result.stdout)["spec"]["minReplicas"]) == (0, 4)


@pytest.mark.parametrize("budget", ["quota: {pods: 8}", "dependencies: {db: {maxConnections: 100}}"])
@pytest.mark.parametrize("minimum", [2, 12])
def test_it_brings_counts_that_are_over_a_budget_back_inside(rngen, simulate, write, budget, minimum):
    profile = write("app.yaml", SERVICE.replace("2, maxReplicas: 4", f"{minimum}, maxReplicas: 30") + budget)
    load = write("load.yaml", "duration: 10m\nload: {cpu: 600m}\n" + NO_OVERLOAD)
    result = rngen("tune", profile, "--scenario", load)
    assert (rngen("check", profile).exit_code, result.exit_code) == (1, 0)
    assert data(result.stdout)["workloads"]["app"]["autoscaling"]["maxReplicas"] == 8
    assert rngen("check", write("tuned.yaml", f"extends: app.yaml\n{result.stdout}"), "--strict").exit_code == 0
    assert float(re.search(r"Pod-hours +(\S+)", result.stdout)[1]) == simulate(profile, load).summary["podHours"]


EXTERNAL = "{type: External, external: {metric: {name: mail}, target: {type: AverageValue, averageValue: 20k}}}"
REDIS = "{type: redis, metadata: {address: 'redis:6379', listName: mail, listLength: 20000}}"


@pytest.mark.parametrize(
    "signal",
    [f"metrics: {{q: {EXTERNAL}}}", f"metrics: [{EXTERNAL}]", f"triggers: {{q: {REDIS}}}", f"triggers: [{REDIS}]"],
)
def test_a_target_is_tuned_however_it_is_written(rngen, simulate, write, signal):
    worker = f"workloads: {{app: {{archetype: io-worker, image: shop/app:1, autoscaling: {{{signal}}}}}}}\n"
    queue = "{ratePerPod: 20, steps: {0s: 0, 10m: 200, 25m: 0}}"
    load = write("load.yaml", f"duration: 1h\nload: {{queue: {queue}}}\nexpect: {{maxQueueWaitSeconds: 3m}}\n")
    result = rngen("tune", write("app.yaml", worker), "--scenario", load)
    assert re.search(r"(averageValue|listLength): \"?[1-9]000\b", result.stdout), result.output
    assert simulate(write("tuned.yaml", f"extends: app.yaml\n{result.stdout}"), load).exit_code == 0


def test_it_stays_inside_the_budgets(rngen, write):
    profile = write("app.yaml", SERVICE + "dependencies: {db: {maxConnections: 130}}")
    result = rngen("tune", profile, "--scenario", write("load.yaml", RISE + NO_OVERLOAD))
    assert data(result.stdout)["workloads"]["app"]["autoscaling"]["maxReplicas"] in (9, 10)
    assert rngen("check", write("tuned.yaml", f"extends: app.yaml\n{result.stdout}")).exit_code == 0


@pytest.mark.parametrize(
    ("more", "scenario", "message"),
    [
        ("dependencies: {db: {maxConnections: 80}}", RISE + NO_OVERLOAD, "The budgets allow 6 replicas"),
        ("quota: {pods: 6}", RISE + NO_OVERLOAD, "The budgets allow 6 replicas"),
        ("quota: {pods: 3}", RISE + NO_OVERLOAD, "The budgets allow 3 replicas"),
        ("dependencies: {db: {maxConnections: 45}}", RISE + NO_OVERLOAD, "The budgets allow 4 replicas"),
        ("", f"{RISE}schedulablePods: 5\n{NO_OVERLOAD}", "Only 5 pods fit on the nodes"),
        ("", f"{RISE}schedulablePods: 8\n{NO_OVERLOAD}", "with 10% more load"),
        ("", RISE + "expect: {maxOverloadSeconds: 0, maxPodHours: 1}", "take that many pods"),
        ("", "duration: 5m\ninitialReplicas: 2\nload: {cpu: {steps: {0s: 5}}}\n" + NO_OVERLOAD, "starts with 2 pods"),
        ("overrides: {autoscaling: {maxReplicas: 4}}", RISE + NO_OVERLOAD, "sets `autoscaling.maxReplicas`"),
        (
            "defaults: {patches: {HorizontalPodAutoscaler: {spec: {maxReplicas: 4}}}}",
            RISE + NO_OVERLOAD,
            "another setting decides `spec.maxReplicas`",
        ),
    ],
)
def test_it_says_what_stands_in_the_way(rngen, write, more, scenario, message):
    result = rngen("tune", write("app.yaml", SERVICE + more), "--scenario", write("load.yaml", scenario))
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in " ".join(result.stderr.split())


def test_the_docs_show_what_it_prints(rngen, monkeypatch):
    monkeypatch.chdir(PROJECT)
    command, shown = Path("docs/tune.md").read_text().split("```console\n$ ")[1].split("```")[0].split("\n", 1)
    assert rngen(*command.split()[1:]).stdout == shown
