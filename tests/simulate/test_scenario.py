import re

import pytest

from tests.support import PROJECT

LOAD = "load: {cpu: {steps: {0s: 1}}}\n"
PAGE = (PROJECT / "docs/scenarios.md").read_text()


@pytest.mark.parametrize(
    ("scenario", "demand"),
    [
        ("load: {cpu: {steps: {0: 250m, 1min: 1.5}}}", {0: 0.25, 60: 1.5}),
        ("load: {cpu: {scale: 2, ramp: {30s: 2, 0s: 1}}}", {0: 2, 15: 3, 30: 4}),
        ("load: {cpu: {repeat: 1m, steps: {15s: 1, 45s: 2}}}", {0: 2, 15: 1, 45: 2, 75: 1, 105: 2}),
        ("load: {requests: {cpuPerRequest: 1ms, steps: {0s: 120/min, 1m: 7.2k/h, 90s: 3/s}}}", {0: 2, 90: 3}),
        ("start: 2027-01-04 23:59\nload: {cpu: {steps: {23:00: 1, 00:00: 2}}}", {0: 1, 60: 2}),
        ("start: 2027-01-04 05:59\nload: {cpu: {repeat: 1d, steps: {06:00: 2, 22:00: 1}}}", {0: 1, 60: 2}),
    ],
)
def test_shapes_of_load(app, simulate, scenario, demand):
    assert simulate(app(), f"duration: 2m\n{scenario}").changes("demand") == demand


@pytest.mark.parametrize(("duration", "last"), [("0s", 0), ("44s", 30), ("45s", 45)])
def test_there_is_a_step_for_each_sync_up_to_the_duration(app, simulate, duration, last):
    assert [step["t"] for step in simulate(app(), f"duration: {duration}\n{LOAD}").steps] == [*range(0, last + 1, 15)]


def test_a_file_gives_the_duration_and_can_be_interpolated(app, simulate, write):
    write("loads/cpu.csv", "Time;CPU\r\n04.01.2027 08:00:00;0,5\r\n04.01.2027 08:00:30;1,5\r\n".encode("utf-16"))
    held = simulate(app(), write("loads/held.yaml", "load: {cpu: {csv: cpu.csv}}"))
    joined = simulate(app(), write("loads/joined.yaml", "load: {cpu: {csv: cpu.csv, interpolate: true}}"))
    assert [[step["demand"] for step in run.steps] for run in (held, joined)] == [[0.5, 0.5, 1.5], [0.5, 1, 1.5]]


@pytest.mark.parametrize("name", ["../outside.csv", "link.csv"])
def test_files_are_read_only_inside_the_root(app, rngen, write, name):
    outside, scenario = write("outside.csv", "0,1\n60,2"), write("loads/load.yaml", f"load: {{cpu: {{csv: {name}}}}}")
    scenario.with_name("link.csv").symlink_to(outside.resolve())
    assert "outside the root" in rngen("simulate", app(), "--scenario", scenario).stderr
    assert rngen("simulate", app(), "--scenario", scenario, "--root", ".").exit_code == 0


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("", "one YAML document"),
        ("[1]", "must be a map"),
        (LOAD, "`duration` is missing"),
        (f"duration: 93d\n{LOAD}", "longer than the limit of 92d"),
        (f"duraton: 5m\n{LOAD}", "did you mean `duration`?"),
        (f"duration: 5m\nworkload: ap\n{LOAD}", "did you mean `app`?"),
        (f"duration: 5m\nstart: Monday\n{LOAD}", "not a date and time"),
        (f"duration: 5m\nsidecarCpu: {{proxy: 1}}\n{LOAD}", "has no container `proxy`"),
        (f"duration: 5m\nmetrics: {{rps: rate}}\n{LOAD}", "has no metric `rps`"),
        (f"duration: 5m\nexpect: {{maxOverloadedSeconds: 5}}\n{LOAD}", "did you mean `maxOverloadSeconds`?"),
        (f"duration: 5m\nexpect: {{maxFinalQueue: 5}}\n{LOAD}", "this load has none"),
        ("duration: 5m\nload: {}", "add `cpu`, `requests` or `queue`"),
        ("duration: 5m\nload: {cpu: {steps: {0s: 1}, ramp: {0s: 1}}}", "cannot be given together"),
        ("duration: 5m\nload: {cpu: {steps: {1m: 1}}}", "not known for the first 1m"),
        ("duration: 5m\nload: {cpu: {steps: {0s: 1, 60s: 1, 1m: 2}}}", "are the same time"),
        ("duration: 5m\nload: {cpu: {steps: {soon: 1}}}", "`soon` is not a duration"),
        ("duration: 5m\nload: {cpu: {steps: {0s: -1}}}", "out of range"),
        ("duration: 5m\nload: {cpu: {steps: {0s: 2 cores}}}", "write `2`"),
        ("duration: 5m\nload: {cpu: {repeat: 1m, steps: {0s: 1, 2m: 2}}}", "longer than its `repeat`"),
        ("duration: 5m\nload: {cpu: {csv: none.csv}}", "there is no file none.csv"),
        ("duration: 5m\nload: {requests: {cpuPerRequest: 5, steps: {0s: 1}}}", "write it with a unit"),
        ("duration: 5m\nload: {queue: {backlog: 5}}", "`ratePerPod` is missing"),
    ],
)
def test_a_fault_is_named_at_its_place(app, rngen, write, scenario, message):
    result = rngen("simulate", app(), "--scenario", write("load.yaml", scenario))
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert "--> load.yaml:" in result.stderr


@pytest.mark.parametrize("example", re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL), ids=lambda _: "example")
def test_the_examples_in_the_docs_meet_their_expectations(simulate, write, example):
    for name in ("traffic.csv", "cpu.json"):
        write(name, re.search(rf"```{name.partition('.')[2]}\n(.*?)```", PAGE, re.DOTALL)[1])
    run = simulate(PROJECT / "profiles/pro.yaml", example)
    assert run.exit_code == 0, run.stderr
    assert run.summary["peakReplicas"] > run.steps[0]["ready"]


def test_a_cpu_amount_alone_is_a_constant_load(app, simulate, rngen, write):
    assert simulate(app(), "duration: 1m\nload: {cpu: 300m}").changes("demand") == {0: 0.3}
    result = rngen("simulate", app(), "--scenario", write("bad.yaml", "duration: 1m\nload: {cpu: much}"))
    assert "`much` is not a Kubernetes quantity\n  --> bad.yaml:2:" in result.stderr


@pytest.mark.parametrize(
    ("first", "second", "rise"),
    [
        ("2027-01-04 07:55", "2027-01-04 08:04", 240),
        ("2027-01-04 08:02", "2027-01-04 08:04", 240),
        ("2027-01-01 08:02", "2027-01-01 08:04", 120),
    ],
)
def test_a_metrics_file_is_lined_up_with_the_loads_where_they_overlap(app, simulate, write, first, second, rise):
    target = {"type": "AverageValue", "averageValue": 10}
    path = app(metrics=[{"type": "External", "external": {"metric": {"name": "lag"}, "target": target}}])
    write("cpu.csv", "2027-01-04 08:00,0.1\n2027-01-04 08:10,0.1\n")
    write("lag.csv", f"{first},20\n{second},40\n")
    assert simulate(path, "load: {cpu: {csv: cpu.csv}}\nmetrics: {lag: {csv: lag.csv}}").changes() == {0: 2, rise: 4}
