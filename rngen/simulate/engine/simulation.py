"""The controller, the pods and the load, run against each other."""

from collections.abc import Iterable, Iterator, Mapping
from math import ceil
from typing import NamedTuple

from rngen.kube.hpa.behavior import SYNC_SECONDS
from rngen.kube.hpa.controller import Controller, Decision, Reason
from rngen.kube.hpa.keda_activation import Activator
from rngen.kube.hpa.keda_failures import TriggerHealth
from rngen.simulate.engine.backlog import Backlog
from rngen.simulate.engine.load_table import UNMEASURED, LoadTable, ReadingTable, load_table, reading_table
from rngen.simulate.engine.metric_reader import MetricReader, Readings, initial_replicas
from rngen.simulate.engine.pods import Fleet
from rngen.simulate.engine.readiness import SHARE_IN_SERVICE, Readiness
from rngen.simulate.engine.setup import Setup
from rngen.simulate.engine.skipping import Skipper
from rngen.simulate.engine.summary import Summary
from rngen.simulate.engine.tally import Tally

_SYNCS_BETWEEN_CHECKS = 720


class SyncState(NamedTuple):
    """The state just after a sync. Amounts are thousandths of the load's unit."""

    t: int
    decision: Decision
    running: int
    ready: int
    demand: float
    capacity: float
    queue: float


class Simulation:
    """One run of a workload under a scenario. Call `steps` or `run`, once."""

    def __init__(self, setup: Setup, *, keep_sizes: bool = False) -> None:
        self.setup = setup
        self.syncs_made = 0
        """How many syncs were not skipped. It measures the work done, and is the same on every machine."""
        self._now = setup.begin
        self._replicas = initial_replicas(setup)
        self.sizes = {setup.begin: self._replicas} if keep_sizes else None
        """The replicas, by the time from which they hold."""
        self._fleet = Fleet(setup.pods, setup.begin, self._replicas)
        self._backlog = None
        if setup.scenario.kind == "queue":
            self._backlog = Backlog(0 if setup.begin else setup.scenario.backlog)
        self._readiness = Readiness(setup.probe) if setup.probe else None
        self._reader = MetricReader(setup, self._fleet, self._backlog)
        self._controller = Controller(setup.behavior, setup.hpa_minimum, setup.maximum, setup.begin, self._replicas)
        self._activator = Activator(setup.activation, setup.minimum, setup.begin) if setup.activation else None
        self._triggers = TriggerHealth(setup.triggers, setup.behavior) if setup.triggers else None
        self._tally = Tally(setup, self._replicas, self._fleet.running)

    def steps(self) -> Iterator[SyncState]:
        """Make every sync, and yield the state after each. Memory does not grow with the duration."""
        setup = self.setup
        fleet = self._fleet
        curve = setup.scenario.curve
        seen = curve.at_syncs(setup.end, setup.begin, setup.pods.metric_delay)
        readings = setup.readings()
        for start, end, demand, slope, _ in curve.slices(setup.end, setup.begin):
            if not start % SYNC_SECONDS:
                decision = self._sync(start, demand, next(seen), next(readings))
                share = SHARE_IN_SERVICE if fleet.is_failing_probes else 1
                capacity = share * setup.capacity(fleet.ready)
                queue = self._backlog.length if self._backlog else 0
                yield SyncState(start, decision, fleet.running, int(share * fleet.ready), demand, capacity, queue)
            self._serve(start, end, demand, slope)

    def run(self, limits: Mapping[str, float] | None = None) -> Summary | None:
        """Return the summary that `steps` would give, but skip the syncs at which nothing can change.

        It gives up and returns None soon after a figure passes its limit. Limit only figures that never fall.
        """
        setup = self.setup
        load = load_table(setup.scenario.curve, setup.scenario.duration, setup.pods.metric_delay)
        readings = reading_table(setup.curves, setup.scenario.duration)
        skipper = Skipper(setup, load, readings, self._reader, self._controller)
        sync = setup.begin // SYNC_SECONDS
        syncs = setup.end // SYNC_SECONDS + 1
        while sync < syncs:
            stop = min(sync + _SYNCS_BETWEEN_CHECKS, syncs)
            while sync < stop:
                self._make_sync(sync, load, readings.rows[sync])
                sync += 1
                if sync < stop and self._is_keeping_up() and self._is_settled():
                    sync = self._skip(skipper, sync, stop, load, readings)
            if limits:
                summary = self.summary()
                if any(summary[figure] > limit for figure, limit in limits.items()):
                    return None
        return self.summary()

    def summary(self) -> Summary:
        """Return the figures for the time that has passed so far."""
        return self._tally.summary(self._now, self._backlog or Backlog(0))

    def _make_sync(self, sync: int, load: LoadTable, readings: Readings) -> None:
        """Make one sync, and serve the load until the next."""
        setup = self.setup
        fleet = self._fleet
        now = sync * SYNC_SECONDS
        end = min(now + SYNC_SECONDS, setup.end)
        seen = load.seen[sync]
        self._sync(now, load.demand[sync], None if seen == UNMEASURED else seen, readings)
        straight_slope = load.slope[sync]
        if self._is_keeping_up() and load.peak[sync] <= setup.capacity(fleet.ready):
            while fleet.next_change <= end:
                self._advance(fleet.next_change)
            self._now = end
        elif straight_slope is not None:
            self._serve(now, end, load.demand[sync], straight_slope)
        else:
            for start, until, demand, slope, _ in setup.scenario.curve.slices(end, now):
                self._serve(start, until, demand, slope)

    def _is_keeping_up(self) -> bool:
        """Return whether nothing is waiting, on a queue or in the pods."""
        if self._backlog:
            return not self._backlog.length
        return self._readiness is None or self._readiness.is_calm

    def _is_settled(self) -> bool:
        """Return whether every pod is Ready and every trigger can be read."""
        fleet = self._fleet
        if self._now < fleet.settled_at or fleet.ready != self._replicas:
            return False
        return self._triggers is None or self._triggers.is_healthy

    def _skip(self, skipper: Skipper, first: int, stop: int, load: LoadTable, readings: ReadingTable) -> int:
        """Skip the quiet syncs from `first` on, and return the next one to make."""
        pods = self._replicas
        is_active = True
        if self._activator and not (pods and self._reader.is_active(0, readings.rows[first])):
            is_active = False
            if pods:
                stop = min(stop, ceil(self._activator.cooled_at / SYNC_SECONDS))
        if stop <= first:
            return first
        stop = skipper.skip(first, stop, pods, is_active)
        if stop > first:
            tally = self._tally
            demands = load.demand[first:stop]
            if pods and max(demands) / pods > tally.high_loads[0]:
                for demand in demands:
                    tally.count_load(demand / pods)
            if self._activator:
                skipped = range(first * SYNC_SECONDS, stop * SYNC_SECONDS, SYNC_SECONDS)
                self._activator.catch_up(skipped, pods, is_active)
            self._now = min(stop * SYNC_SECONDS, self.setup.end)
        return stop

    def _sync(self, now: int, demand: float, seen: float | None, readings: Readings) -> Decision:
        """Let the HPA controller and KEDA decide on the demand that they see, and resize the workload."""
        self.syncs_made += 1
        fleet = self._fleet
        current = self._replicas
        triggers = self._triggers
        proposals = self._reader.proposals(now, current, seen, readings)
        if triggers:
            proposals = triggers.serve(proposals, current)
        decision = self._controller.sync(now, current, proposals or [(current, 0)])
        if self._activator and triggers:
            if now >= self._activator.next_poll:
                is_active = not triggers.is_cut_off and self._reader.is_active(seen, readings)
                # KEDA does not stop a workload while it cannot read one of its triggers.
                if is_active or triggers.is_healthy:
                    decision = self._activator.poll(now, decision.replicas, is_active) or decision
        elif not current and self.setup.is_keda:
            decision = Decision(self.setup.minimum, Reason.OUT_OF_RANGE)
        if decision.replicas != current:
            self._replicas = decision.replicas
            if self.sizes:
                self.sizes[now] = decision.replicas
            fleet.resize(now, decision.replicas)
            self._tally.count_size(now, decision.replicas, fleet.running)
        self._tally.count_load(demand / (fleet.ready or 1))
        return decision

    def _serve(self, now: int, end: int, demand: float, slope: float) -> None:
        """Let the pods serve a demand that runs in a straight line from `now` to `end`."""
        fleet = self._fleet
        while now < end:
            until = min(end, fleet.next_change)
            capacity = self.setup.capacity(fleet.ready)
            if self._readiness:
                until = self._probe(self._readiness, now, until, demand + slope * (until - now) / 2)
            if fleet.is_failing_probes:
                capacity *= SHARE_IN_SERVICE
            last = demand + slope * (until - now)
            if self._backlog:
                self._tally.count_overload(now, now + self._backlog.flow(now, until, (demand + last) / 2, capacity))
            else:
                self._tally.count_excess(now, until, demand - capacity, last - capacity)
            demand = last
            self._now = now = until
            if now == fleet.next_change:
                self._advance(now)

    def _probe(self, readiness: Readiness, now: int, until: int, demand: float) -> int:
        """Work out whether the pods fail their probes from `now` on, and return until when that holds."""
        readiness.carry(now, until, demand, self._fleet.ready)
        self._fleet.is_failing_probes = readiness.fails_at <= now
        if self._fleet.is_failing_probes:
            self._tally.count_failing_probes(until - now)
            return until
        return min(until, readiness.fails_at)

    def _advance(self, now: int) -> None:
        running = self._fleet.running
        self._fleet.advance(now)
        if self._fleet.running != running:
            self._tally.count_size(now, self._replicas, self._fleet.running)


def summary_of(setup: Setup) -> Summary:
    """Simulate to the end, and return the figures."""
    simulation = Simulation(setup)
    simulation.run()
    return simulation.summary()


class Run(NamedTuple):
    """One version of the workload under a scenario. `steps` are the simulation's, and may be read only once."""

    label: str
    simulation: Simulation
    steps: Iterable[SyncState]

    @classmethod
    def start(cls, label: str, setup: Setup) -> "Run":
        simulation = Simulation(setup)
        return cls(label, simulation, simulation.steps())

    @property
    def setup(self) -> Setup:
        return self.simulation.setup
