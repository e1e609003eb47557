"""The cap on the work of a search. It counts syncs, so that an answer is the same on every machine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from rngen.kube.hpa.behavior import SYNC_SECONDS
from rngen.simulate.engine.setup import Setup
from rngen.simulate.engine.simulation import Simulation, summary_of
from rngen.simulate.engine.summary import Summary
from rngen.simulate.scenario.loading import Scenario

_LEAST_CAP = 800_000
_CAP_IN_FULL_RUNS = 10
_WORK_AFTER_A_SKIP = 4
"""A sync that ends a quiet stretch takes about as long as this many in a row."""
_SKIPPED_PER_SYNC = 40
_WORK_PER_RUN = 400
_WORK_PER_BUSY_SYNC = 2
"""Where none can be skipped, each also moves a backlog or counts an overload, and takes about twice as long."""


class OutOfWorkError(Exception):
    """The next run could pass the cap."""


class Work:
    """The syncs that the search for one workload may still simulate."""

    def __init__(self, scenarios: Sequence[Scenario], effort: int) -> None:
        syncs = sum(scenario.duration // SYNC_SECONDS for scenario in scenarios)
        self.cap = effort * max(_LEAST_CAP, _CAP_IN_FULL_RUNS * syncs)
        self.spent = 0
        self.runs = 0
        self.was_cut_short = False
        self._limit = self.cap
        self._reported: list[tuple[Setup, Summary]] = []

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Allow a block this part of what is left, and end it quietly once that is spent."""
        outer = self._limit
        self._limit = self.spent + int(part * (outer - self.spent))
        try:
            with suppress(OutOfWorkError):
                yield
        finally:
            self._limit = outer

    def run(self, setup: Setup, limits: Mapping[str, float]) -> tuple[Summary, bool]:
        """Simulate until a figure passes its limit. Return the figures, and whether the run came to its end."""
        syncs = setup.duration // SYNC_SECONDS + 1
        fixed = _WORK_PER_RUN + syncs // _SKIPPED_PER_SYNC
        most = _WORK_PER_BUSY_SYNC * syncs
        self._require(fixed + most)
        simulation = Simulation(setup)
        is_whole = simulation.run(limits) is not None
        self.spent += fixed + min(_WORK_AFTER_A_SKIP * simulation.syncs_made, most)
        self.runs += 1
        return simulation.summary(), is_whole

    def for_report(self, setup: Setup) -> Summary:
        """Return the figures of a whole run, which is outside the cap and is made only once."""
        for known, summary in self._reported:
            if known == setup:
                return summary
        summary = summary_of(setup)
        self._reported.append((setup, summary))
        return summary

    def charge_check(self) -> None:
        """Count one run of the rules."""
        self._require(_WORK_PER_RUN)
        self.spent += _WORK_PER_RUN

    def _require(self, most: int) -> None:
        if self.spent + most > self._limit:
            self.was_cut_short = True
            raise OutOfWorkError
