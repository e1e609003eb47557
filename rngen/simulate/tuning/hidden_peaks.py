"""How much room to leave for the peaks that coarse samples hide."""

from math import ceil, log2, sqrt
from statistics import NormalDist, median

from rngen.kube.hpa.behavior import SYNC_SECONDS
from rngen.simulate.engine.load_table import load_table
from rngen.simulate.engine.setup import Setup
from rngen.simulate.report.formatting import DAY

_ROOM_PER_DOUBLING = 0.05
_MOST_ROOM_WHEN_SMOOTH = 0.15
_MOST_ROOM = 0.5
_DEVIATIONS_TO_A_PEAK = 1.5
_FEWEST_SAMPLES = 12
_MEDIAN_BEND = sqrt(6) * NormalDist().inv_cdf(0.75)
"""The median size of `a - 2b + c`, for independent samples with a standard deviation of 1."""


def room_for_hidden_peaks(setup: Setup) -> float:
    """Return the share of a pod's capacity to keep free, which grows with how coarse and how noisy the samples are.

    A mean of n values has 1/sqrt(n) of their spread. So they lie around it by sqrt(n - 1) times that of the means.
    """
    if not setup.hides_peaks:
        return 0
    reactions_per_sample = setup.sample_seconds / setup.reaction_seconds
    least = min(_ROOM_PER_DOUBLING * ceil(log2(reactions_per_sample)), _MOST_ROOM_WHEN_SMOOTH)
    hidden_spread = _spread_of_samples(setup) * sqrt(reactions_per_sample - 1)
    return min(max(least, round(_DEVIATIONS_TO_A_PEAK * hidden_spread, 2)), _MOST_ROOM)


def _spread_of_samples(setup: Setup) -> float:
    """Return the standard deviation of the noise in the samples, as a share of the load.

    Each is compared with the line between its neighbours, and the median is taken, so slopes and steps do not count.
    Nor does a bend that comes at the same time every day.
    """
    scenario = setup.scenario
    demand = load_table(scenario.curve, scenario.duration, setup.pods.metric_delay).demand
    syncs_per_sample = ceil(setup.sample_seconds / SYNC_SECONDS)
    samples = demand[::syncs_per_sample]
    bends = {
        position: (before - 2 * sample + after) / ((before + sample + after) / 3)
        for position, (before, sample, after) in enumerate(zip(samples, samples[1:], samples[2:], strict=False))
        if sample
    }
    day = DAY // (syncs_per_sample * SYNC_SECONDS)
    # The difference of two independent bends has sqrt(2) times the spread of one.
    from_day_to_day = [(bends[at] - bends[at - day]) / sqrt(2) for at in bends if day and at - day in bends]
    estimates = [median(map(abs, some)) for some in (bends.values(), from_day_to_day) if len(some) >= _FEWEST_SAMPLES]
    return min(estimates, default=0) / _MEDIAN_BEND
