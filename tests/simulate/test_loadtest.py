import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import PROJECT, program

LOAD = "duration: 3s\nload: {requests: {cpuPerRequest: 1ms, steps: {0s: 10, 1s: 0, 2s: 30}}}"


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def k6(tmp_path):
    """Runs k6 with no usage report, no control API, and none of this machine's settings or proxies."""

    def k6(command, *arguments):
        environment = {"HOME": str(tmp_path), "K6_NO_USAGE_REPORT": "true", "K6_AUTO_EXTENSION_RESOLUTION": "false"}
        words = [program("k6"), command, "--address=", *arguments]
        return subprocess.run(words, env=environment, capture_output=True, text=True, timeout=60)

    return k6


def test_k6_sends_the_scenarios_requests(app, rngen, write, server, k6):
    script = write("load.js", rngen("loadtest", app(), "--scenario", write("load.yaml", LOAD)).stdout)
    result = k6("run", "-e", f"TARGET_URL=http://127.0.0.1:{server.server_port}/search", script)
    assert result.returncode == 0, result.stderr
    assert set(server.paths) == {"/search"}
    assert len(server.paths) == pytest.approx(40, abs=4)


def test_the_script_has_no_address_of_its_own(app, rngen, write, k6):
    script = write("load.js", rngen("loadtest", app(), "--scenario", write("load.yaml", LOAD)).stdout)
    assert "Say where to send the requests" in k6("inspect", script).stderr


def test_ramps_and_repeats_become_stages_and_names_stay_text(rngen, write, k6):
    load = "duration: 150s\nload: {requests: {cpuPerRequest: 5ms, repeat: 2m, ramp: {0s: 0.5, 1m: 10.5}}}"
    scenario = write("load\nthrow 1;\u2028throw 2.yaml", load)
    result = rngen("loadtest", PROJECT / "profiles/pro.yaml", "--workload", "api-reserves", "--scenario", scenario)
    inspected = k6("inspect", "-e", "TARGET_URL=unused", write("load.js", result.stdout))
    options = json.loads(inspected.stdout)["scenarios"]["load"]
    stages = [(stage["duration"], stage["target"]) for stage in options["stages"]]
    assert (options["startRate"], options["timeUnit"]) == (30, "1m0s")
    assert stages == [("1m0s", 630), ("1m0s", 30), ("30s", 330)]


def test_a_load_in_cpu_is_refused(app, rngen, write):
    result = rngen("loadtest", app(), "--scenario", write("load.yaml", "duration: 1m\nload: {cpu: {steps: {0s: 1}}}"))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "needs requests per second" in result.stderr


def test_it_can_take_only_the_peak(app, rngen, write):
    load = "duration: 1d\nload: {requests: {cpuPerRequest: 1ms, steps: {0s: 200, 10h: 500, 10h5m: 300}}}"
    script = rngen("loadtest", app(), "--scenario", write("day.yaml", load), "--peak", "30m").stdout
    stages = [(int(seconds), int(rate) // 60) for seconds, rate in re.findall(r'"(\d+)s", target: (\d+)', script)]
    assert stages == [(600, 200), (0, 500), (300, 500), (0, 300), (900, 300)]
    assert "from 9h50m on. Scale to the 4 replicas" in script
    assert re.search(r"10m15s +4 → 8", script)
    assert rngen("loadtest", "app.yaml", "--scenario", "day.yaml", "--peak", "soon").exit_code == 2


def test_a_load_in_cpu_becomes_requests_at_a_given_cost(app, rngen, write):
    cpu = write("cpu.yaml", "duration: 3s\nload: {cpu: {steps: {0s: 10m, 1s: 0, 2s: 30m}}}")
    assert "--cpu-per-request 5ms" in rngen("loadtest", app(), "--scenario", cpu).stderr
    converted = rngen("loadtest", app(), "--scenario", cpu, "--cpu-per-request", "1ms").stdout
    expected = rngen("loadtest", app(), "--scenario", write("load.yaml", LOAD)).stdout
    assert re.findall(r"target: \d+", converted) == re.findall(r"target: \d+", expected) != []
