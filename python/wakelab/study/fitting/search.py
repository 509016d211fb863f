"""Chooses where to sample. Its path depends only on its seed, and on what the samples measure.

It starts with Sobol points. In each generation after that, Optuna's tree-structured Parzen
estimator (TPE) explores, and the rest of the samples refine the best so far.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import optuna
from optuna import distributions
from scipy.stats import qmc

from wakelab.study.fitting.refinement import refinements
from wakelab.study.fitting.sample import Sample, best_first
from wakelab.study.fitting.space import Coordinate, Position

SOBOL_SAMPLES = 16
GENERATION = 8  # Samples that are chosen at once. It is fixed, so workers do not change the path.
EXPLORING = 3  # Of each generation.
MAX_WHOLE_STEPS = 32  # TPE is ten times slower on whole numbers, so longer runs go to it as reals.


def _distribution(coordinate: Coordinate) -> distributions.BaseDistribution:
    if not coordinate.ordered:
        return distributions.CategoricalDistribution(range(coordinate.count))
    if coordinate.count <= MAX_WHOLE_STEPS:
        return distributions.IntDistribution(0, coordinate.count - 1)
    return distributions.FloatDistribution(0, coordinate.count - 1)


class Explorer:
    """Optuna's TPE, which learns from every sample, whichever method chose it."""

    def __init__(self, coordinates: list[Coordinate], seed: int) -> None:
        self._space = {str(index): _distribution(each) for index, each in enumerate(coordinates)}
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=0)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # Optuna announces each new study.
        self._study = optuna.create_study(sampler=sampler)
        optuna.logging.set_verbosity(verbosity)

    def ask(self, count: int) -> list[Position]:
        # TPE keeps open trials apart. They are dropped afterwards, because `tell` adds new ones.
        trials = [self._study.ask(self._space) for _ in range(count)]
        for trial in trials:
            self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
        return [tuple(round(trial.params[name]) for name in self._space) for trial in trials]

    def tell(self, position: Position, sample: Sample) -> None:
        trial = optuna.trial.create_trial(
            params=dict(zip(self._space, position, strict=True)),
            distributions=self._space,
            value=sample.distance,
            constraints={"budget": sample.excess_ms},
        )
        self._study.add_trial(trial)


def sobol_positions(coordinates: list[Coordinate], seed: int) -> Iterator[Position]:
    sobol, counts = qmc.Sobol(len(coordinates), rng=seed), [each.count for each in coordinates]
    while True:
        yield tuple((sobol.random()[0] * counts).astype(int).tolist())


def _first_new(positions: Iterable[Position], taken: set[Position], count: int) -> list[Position]:
    new: dict[Position, None] = {}
    for position in itertools.filterfalse(taken.__contains__, positions):
        new[position] = None
        if len(new) == count:
            break
    return list(new)


def search(
    coordinates: list[Coordinate],
    measure: Callable[[list[Position]], list[Sample]],
    count: int,
    seed: int,
) -> dict[Position, Sample]:
    """Measures `count` different positions, and gives them in order. There must be that many."""
    samples: dict[Position, Sample] = {}
    explorer, spare = Explorer(coordinates, seed), sobol_positions(coordinates, seed)
    random = np.random.default_rng(seed)
    while len(samples) < count:
        wanted, size = [], SOBOL_SAMPLES
        if ranked := best_first(samples):
            refined = refinements(coordinates, ranked, random)
            wanted, size = [*refined, *explorer.ask(EXPLORING)], GENERATION
        # Sobol points take the place of any that have been measured already.
        size = min(size, count - len(samples))
        positions = _first_new(itertools.chain(wanted, spare), set(samples), size)
        for position, sample in zip(positions, measure(positions), strict=True):
            samples[position] = sample
            explorer.tell(position, sample)
    return samples
