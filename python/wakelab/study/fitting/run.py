"""Runs a fit in a study's folder.

The search keeps no state there. To resume, it starts again from its seed, asks for the same points,
and finds them already measured.
"""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from wakelab.formats.saving import as_json
from wakelab.study import results
from wakelab.study.fitting.comparison import read_residual
from wakelab.study.fitting.findings import fit_findings
from wakelab.study.fitting.sample import Sample, best_first
from wakelab.study.fitting.search import search
from wakelab.study.fitting.space import Position, Space
from wakelab.study.fitting.target import Target, local_scene
from wakelab.study.plan import Dimension, Point
from wakelab.study.provenance import digest
from wakelab.study.store import Store
from wakelab.study.sweep import Runners, Study, finish, opened, progress_bar, publish
from wakelab.study.worker import Batch, Outcome

TIMED_WITHOUT_A_BUDGET = 12  # Samples, from the nearest to the farthest.

Record = dict[str, Any]


class FitStudy(Study):
    """Its plan has only the ends and the choices of the ranges."""

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"list of metrics": ["distance", *sorted(self.method.metrics)]}

    def anchors(self, scene: str) -> list[Point]:
        """There are none, because a budget is in milliseconds as they were measured."""
        return []

    def batches(self, points: dict[str, Point], anchors: dict[str, list[Point]]) -> Iterator[Batch]:
        """Untimed points go one to a batch, so that a generation spreads over all the workers."""
        for batch in super().batches(points, anchors):
            if self.method.timing:
                yield batch
            else:
                yield from (replace(batch, points=dict([item])) for item in batch.points.items())


@dataclass(frozen=True)
class Fit:
    study: FitStudy
    space: Space
    target: Target
    samples: int
    budget_ms: float | None
    seed: int
    times_every_sample: bool
    local_device: str

    def description(self) -> dict[str, Any]:
        """What decides its path, besides its study."""
        return {
            "target": self.target.name,
            "distance": self.target.comparison.distance,
            "ranges": self.space.description(),
            "budget_ms": self.budget_ms,
            "seed": self.seed,
        }


class _Run:
    def __init__(self, fit: Fit, store: Store, runners: Runners, progress: bool) -> None:
        self._fit, self._store, self._runners, self._progress = fit, store, runners, progress
        self._untimed = replace(fit.study, method=replace(fit.study.method, timing=None))

    def _point(self, settings: Point) -> Point:
        return self._fit.study.plan.constants | settings

    def _read(self, settings: Point) -> Record:
        return self._store.read(digest(self._point(settings)))

    def _measure(self, study: Study, steps: list[Point], bar: Any) -> list[Record]:
        points = {digest(point): point for point in map(self._point, steps)}
        finish(study, self._store, points, self._runners, bar)
        return list(map(self._read, steps))

    def _sample(self, record: Record) -> Sample:
        budget = self._fit.budget_ms
        residual = partial(read_residual, self._store.folder / record.get("residual", ""))
        if "error" in record:
            return Sample(math.inf, math.inf, residual)
        overrun = 0.0 if budget is None else record["frame_ms"] - budget
        return Sample(record["distance"], overrun, residual)

    def search(self) -> tuple[list[Point], list[Point]]:
        """The samples' settings in the order of the search, and the successful ones, best first."""
        fit = self._fit
        study = fit.study if fit.times_every_sample else self._untimed
        seen: list[Sample] = []

        def measure(positions: list[Position]) -> list[Sample]:
            records = self._measure(study, list(map(fit.space.settings_at, positions)), bar)
            seen.extend(map(self._sample, records))
            best = min(seen, key=lambda sample: sample.rank)
            if math.isinf(best.distance):
                raise ValueError(f"every sample failed; the first: {records[0]['error']}")
            bar.set_postfix_str(f"distance {best.distance:.3g}", refresh=False)
            return seen[-len(records) :]

        with progress_bar(fit.samples, self._progress) as bar:
            samples = search(fit.space.coordinates, measure, fit.samples, fit.seed)
        settings_at = fit.space.settings_at
        return list(map(settings_at, samples)), list(map(settings_at, best_first(samples)))

    def _measure_extra(self, study: Study, steps: list[Point], task: str) -> list[Record]:
        with progress_bar(len(set(map(digest, steps))), self._progress) as bar:
            bar.set_description(task)
            bar.leave = False
            return self._measure(study, steps, bar)

    def time_some(self, ranked: list[Point]) -> None:
        """Times the best and a spread of the rest, because timing takes many frames a sample."""
        if self._fit.study.method.timing and not self._fit.times_every_sample:
            places = np.linspace(0, 1, TIMED_WITHOUT_A_BUDGET) ** 2 * (len(ranked) - 1)
            self._measure_extra(self._fit.study, [ranked[round(at)] for at in places], "Timing")

    def probe(self, best: Point) -> dict[str, list[float]]:
        """The best sample's distances with each setting in turn at its extremes."""
        probes = {
            name: [best | {name: value} for value in each.extremes]
            for name, each in self._fit.space.ranges.items()
        }
        steps = [step for steps in probes.values() for step in steps]
        self._measure_extra(self._untimed, steps, "Probing")
        return {
            name: [self._read(step).get("distance", math.nan) for step in steps]
            for name, steps in probes.items()
        }

    def illustrate(self, best: Point) -> str:
        """Keeps the best sample's frames beside the target's, and gives the file's name."""
        fit, key = self._fit, digest(["illustration", best])
        if "error" in self._store.read(key):
            with local_scene(fit.study, best, fit.local_device) as scene:
                files = {"picture": fit.target.comparison.illustrate(scene)}
            self._store.save(Outcome(key, {}, files))
        return str(self._store.read(key)["picture"])

    def assemble(self, steps: list[Point]) -> xr.Dataset:
        study = self._fit.study
        plan = replace(study.plan, dimensions=[Dimension("sample", steps)])
        dataset = results.assemble(plan, study.scenes, study.method, map(self._read, steps))
        return dataset.assign_attrs(study.whereabouts(self._store.folder))


def run_fit(
    fit: Fit, out: str | Path | None, executor: Executor | None, progress: bool, overwrite: bool
) -> xr.Dataset:
    with opened(fit.study, out, executor, overwrite) as (store, runners):
        store.pin("target", fit.target.comparison.digest())
        store.pin("distance", fit.target.comparison.distance)
        run = _Run(fit, store, runners, progress)
        steps, ranked = run.search()
        run.time_some(ranked)
        probed = run.probe(ranked[0])
        description = fit.description() | {"illustration": run.illustrate(ranked[0])}
        dataset = run.assemble(steps).assign_attrs(fit=as_json(description))
        return publish(dataset, fit_findings(dataset, fit.space, probed), store)
