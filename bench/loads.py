"""Three weeks of CPU load, in cores: real traffic from the shared test data, and seeded loads by the minute."""

import csv
import math
import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.support import shared

DAY = 86400
DAYS = 21
_MEAN_CORES = 4


class Load(NamedTuple):
    step: int
    cores: list[float]


def real(name: str, step: int) -> Load:
    """Return the first three weeks of a trace, or all of a shorter one, scaled to a few cores."""
    with (shared("traffic") / f"nab_{name}.csv").open() as stream:
        values = [float(row["value"]) for row in csv.DictReader(stream)][: DAYS * DAY // step + 1]
    scale = _MEAN_CORES * len(values) / sum(values)
    return Load(step, [scale * value for value in values])


def generated(seed: int, *, noise: float, spikes_a_day: float = 0, weekly_growth: float = 0) -> Load:
    """Return a daily wave with quieter weekends. Its noise lasts a few minutes, and a spike up to a quarter hour."""
    chance = random.Random(seed)
    cores = []
    wobble = 0.0
    spike_until = 0
    spike = 1.0
    for minute in range(DAYS * DAY // 60 + 1):
        day = 60 * minute / DAY
        level = _MEAN_CORES * (1 - 0.7 * math.cos(2 * math.pi * day)) * (1 + weekly_growth) ** (day / 7)
        if day % 7 >= 5:
            level *= 0.7
        wobble = 0.6 * wobble + 0.8 * chance.gauss(0, noise)
        if chance.random() < spikes_a_day * 60 / DAY:
            spike_until = minute + chance.randint(3, 15)
            spike = chance.uniform(1.8, 3)
        if minute < spike_until:
            level *= spike
        cores.append(level * math.exp(wobble))
    return Load(60, cores)


LOADS: dict[str, Callable[[], Load]] = {
    "taxi": lambda: real("nyc_taxi", 1800),
    "tweets": lambda: real("Twitter_volume_AMZN", 300),
    "balancer": lambda: real("elb_request_count_8c0756", 300),
    "group": lambda: real("cpu_utilization_asg_misconfiguration", 300),
    "smooth": lambda: generated(1, noise=0.03),
    "noisy": lambda: generated(2, noise=0.15),
    "spiky": lambda: generated(3, noise=0.05, spikes_a_day=3),
    "growing": lambda: generated(4, noise=0.08, weekly_growth=0.15),
}
AT_THE_EDGE: dict[str, Callable[[], Load]] = {
    f"noise-{percent}-{seed}": partial(generated, seed, noise=percent / 100)
    for seed, percent in enumerate(2 * list(range(13, 19)), 50)
}
"""Loads with so much noise that a target of 70% is overloaded now and then, and one of 60% hardly ever."""
