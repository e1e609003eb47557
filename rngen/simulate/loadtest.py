"""A scenario in requests per second as a k6 script."""

import json
from collections.abc import Iterator, Sequence
from math import ceil

from rngen.diagnostics.finding import InputError, error
from rngen.diagnostics.text import printable
from rngen.diagnostics.wording import counted
from rngen.kube.hpa.behavior import SYNC_SECONDS
from rngen.simulate.engine.metric_reader import initial_replicas
from rngen.simulate.engine.setup import Setup
from rngen.simulate.report.formatting import format_time
from rngen.simulate.report.tables import heading
from rngen.simulate.scenario.loading import Scenario

_TIMEOUT_SECONDS = 10
_USUAL_RESPONSE_SECONDS = 0.25
_SLOW_RESPONSE_SECONDS = 2
_SCRIPT = """\
import http from "k6/http";

if (!__ENV.TARGET_URL) {{
  throw new Error("Say where to send the requests: k6 run -e TARGET_URL=https://HOST/PATH");
}}

export const options = {{
  discardResponseBodies: true,
  // A Service balances connections, not requests. Connections that stayed open would never reach the new pods.
  noVUConnectionReuse: true,
  scenarios: {{
    load: {{
      // Requests arrive at the scenario's rate, however slowly they are answered.
      executor: "ramping-arrival-rate",
      timeUnit: "1m",
      startRate: {start_rate},
      preAllocatedVUs: {usual_users},
      maxVUs: {most_users},
      stages: [
{stages}
      ],
    }},
  }},
  thresholds: {{
    // Dropped iterations mean that k6 did not send the whole load, for want of VUs.
    dropped_iterations: ["count==0"],
    http_req_failed: ["rate<0.01"],
  }},
}};

export default function () {{
  http.get(__ENV.TARGET_URL, {{ timeout: "{timeout}s", tags: {{ workload: {workload} }} }});
}}
"""


def in_requests(scenario: Scenario, cpu_per_request: float | None) -> Scenario:
    """Return a scenario with its load in requests per second. Raise InputError if it has no such load, or no time."""
    if scenario.kind == "cpu" and cpu_per_request:
        curve = scenario.curve.scaled(1 / cpu_per_request)
        scenario = scenario._replace(kind="requests", curve=curve, cpu_cost=cpu_per_request)
    elif cpu_per_request:
        message = f"`--cpu-per-request` is for a load in CPU, and this load is `{scenario.kind}`"
        raise InputError(error("bad-value", message, "leave it out", scenario.locate("load", scenario.kind)))
    if scenario.kind != "requests":
        message = f"a load test needs requests per second, and this load is `{scenario.kind}`"
        fix = "write it as `requests: {cpuPerRequest: 5ms, steps: {0s: 100, 5m: 400}}`, with your own figures"
        if scenario.kind == "cpu":
            fix = "say what a request costs, as in `--cpu-per-request 5ms`; `rngen rehearse --path` measures it"
        raise InputError(error("bad-value", message, fix, scenario.locate("load", scenario.kind)))
    if not scenario.duration:
        raise InputError(error("bad-value", "a load test needs time", "raise `duration`", scenario.locate("duration")))
    return scenario


def k6_script(setup: Setup, decisions: Sequence[str]) -> str:
    """Return the script, with the simulated decisions as comments. It sends nothing until it is given a URL."""
    (_, start_rate), *stages = _stages(setup)
    peak = max(start_rate, *(rate for _, rate in stages)) / 60
    comments = [
        heading(setup),
        "Run it against pre-production: k6 run -e TARGET_URL=https://HOST/PATH FILE",
        *_where_it_begins(setup),
        "",
        "The simulation, to compare with `kubectl get hpa --watch`:",
        *decisions,
    ]
    return "".join(f"// {printable(line)}".rstrip() + "\n" for line in comments) + _SCRIPT.format(
        start_rate=start_rate,
        usual_users=ceil(peak * _USUAL_RESPONSE_SECONDS) + 10,
        most_users=ceil(peak * _SLOW_RESPONSE_SECONDS) + 10,
        stages="\n".join(f'        {{ duration: "{seconds}s", target: {rate} }},' for seconds, rate in stages),
        timeout=_TIMEOUT_SECONDS,
        workload=json.dumps(setup.name),
    )


def around_the_peak(setup: Setup, seconds: int) -> Setup:
    """Return the part of a run that has this length and holds the highest load, a third of the way in if it can."""
    duration = setup.scenario.duration
    peak_time = 0
    peak = -1.0
    for start, _, amount, _, _ in setup.scenario.curve.slices(duration):
        if amount > peak:
            peak_time = start
            peak = amount
    begin = max(min(peak_time - seconds // 3, duration - seconds), 0)
    begin += -begin % SYNC_SECONDS
    return setup.between(min(begin, duration - 1), begin + seconds)


def _where_it_begins(setup: Setup) -> list[str]:
    """Return the comment that says how to prepare for a part of the scenario."""
    if not setup.begin:
        return []
    began = format_time(setup.between(0, setup.scenario.duration), setup.begin)
    replicas = counted(initial_replicas(setup), "replica")
    return [f"This is the peak, from {began} on. Scale to the {replicas} that the load needed then, just before."]


def _stages(setup: Setup) -> Iterator[tuple[int, int]]:
    """Yield each stage's seconds, and the requests per minute at its end.

    k6 takes only whole rates. A step in the load is a stage of no length.
    """
    reached = None
    for start, end, amount, slope, _ in setup.scenario.curve.segments(setup.end, setup.begin):
        since = max(start, setup.begin)
        first = amount + slope * (since - start)
        seconds = min(end, setup.end) - since
        if seconds:
            rate = round(first * 60 / 1000)
            if rate != reached:
                yield 0, rate
            reached = round((first + slope * seconds) * 60 / 1000)
            yield seconds, reached
