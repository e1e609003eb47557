import os
import signal
from pathlib import Path

import pytest

from bench.fleet import profile, services
from rngen import parallel
from tests.rendering import Objects

NAMES = [str(number) for number in range(1000)]
pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture
def cores(monkeypatch):
    return lambda count: monkeypatch.setattr(parallel, "_usable_cores", lambda: count)


def test_several_cores_give_the_bytes_and_findings_of_one(rngen, write, cores):
    workloads = services(210)
    write("clean.yaml", profile(workloads))
    write("faulty.yaml", profile([*workloads, "  last: {archetype: io-worker, image: x}\n"]))
    results = []
    for count in (1, 2):
        cores(count)
        results.append([rngen("render", name).output for name in ("clean.yaml", "faulty.yaml")])
    assert results[0] == results[1]
    assert Objects(results[1][0]).kinds.count("Deployment") == 210
    assert "`last` has nothing to scale on" in results[1][1]


def test_environments_side_by_side_give_what_each_gives_alone(rngen, write, cores):
    cores(2)
    write("services.yaml", profile(services(70)))
    names = [write(f"{name}.yaml", f"extends: services.yaml\nnamespace: {name}\n") for name in ("dev", "pro")]
    assert rngen("render", *names).output == "".join(rngen("render", name).output for name in names)


def test_a_link_to_another_environment_keeps_its_own_name(rngen, write):
    write("pro.yaml", profile(services(1)))
    Path("staging.yaml").symlink_to("pro.yaml")
    rngen("render", "pro.yaml", "staging.yaml", "-o", "output")
    assert sorted(path.name for path in Path("output").glob("[!.]*")) == ["pro", "staging"]


def test_the_caller_finishes_the_work_of_a_child_that_dies(cores):
    cores(2)
    parent = os.getpid()

    def work(name):
        if name == "901" and os.getpid() != parent:
            os._exit(1)
        return name, os.getpid(), "x" * 1000

    results = list(parallel.parallel_map(work, NAMES))
    assert [name for name, *_ in results] == NAMES
    assert len({process for _, process, _ in results}) == 2


def test_children_may_end_without_a_status(cores):
    cores(2)
    inherited = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert list(parallel.parallel_map(int, NAMES)) == list(range(1000))
    finally:
        signal.signal(signal.SIGCHLD, inherited)


def test_scenarios_side_by_side_give_the_report_of_one_core(rngen, write, cores):
    write("pro.yaml", profile(services(1)))
    for number, load in enumerate(("1", "2", "soon", "40", "3")):
        write(f"scenarios/{number}.yaml", f"duration: 1h\nload: {{cpu: {load}}}\nexpect: {{maxOverloadSeconds: 0}}\n")
    reports = []
    for count in (1, 2):
        cores(count)
        reports.append(rngen("simulate", "pro.yaml", "--scenario", "scenarios").output)
    assert reports[0] == reports[1]
    assert "scenarios/2.yaml" in reports[1]
    assert "error[expectation" in reports[1]
