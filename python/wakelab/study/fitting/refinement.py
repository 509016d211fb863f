"""Proposes positions near the best one, by Gauss-Newton steps on the pictures' residuals.

The distance is one number, in which a strong setting hides a faint one. A residual has a value for
each pixel, so it shows which setting is wrong. Its slopes come from a regression over nearby
samples, which needs no extra frames, and is less noisy than finite differences.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from wakelab.study.fitting.sample import Sample
from wakelab.study.fitting.space import Coordinate, Position

NEIGHBORHOODS = (3, 6)  # The samples in each of the regressions, for each of its unknowns.
CANDIDATES = 12  # For each unknown, how many of the nearest samples the neighbors are picked from.
# A step is also tried with noise, without which the neighbors would soon lie on one line. This is
# the noise's size, as a share of the move that changes the picture by as much as it is wrong.
JITTER = 0.4
MIN_MOVE, MAX_MOVE = 0.001, 0.5  # Shares of a range.
VARIANCE_FLOOR = 0.1  # A share of the mean variance, which limits any one pixel's weight.
BUDGET_WEIGHT = 100  # How much more the budget counts than the picture, in a step that it limits.

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


def _linear_model(offsets: Array, values: Array) -> tuple[Array, Array]:
    """The values at no offset, and their slopes, with a column for each coordinate."""
    coefficients = np.linalg.pinv(np.column_stack([np.ones(len(offsets)), offsets])) @ values
    return coefficients[0], coefficients[1:].T


def _clear_slopes(offsets: Array, times: Array) -> Array:
    """The slopes of noisy times, with 0 for any that is within two standard errors of it."""
    time, slopes = _linear_model(offsets, times)
    noise = np.std(times - time - offsets @ slopes)
    errors = noise * np.linalg.norm(np.linalg.pinv(offsets - offsets.mean(axis=0)), axis=1)
    return np.where(np.abs(slopes) > 2 * errors, slopes, 0)


def _weighted_model(offsets: Array, residuals: Array) -> tuple[Array, Array, Array]:
    """A linear model with each pixel weighted by how well it fits, and the weights.

    Glints pop in and out, and would otherwise drown the smooth changes of a faint setting.
    """
    residual, slopes = _linear_model(offsets, residuals)
    variance = np.mean((residuals - residual - offsets @ slopes.T) ** 2, axis=0)
    weights = 1 / np.sqrt(variance + VARIANCE_FLOOR * variance.mean() + 1e-12)
    return weights * residual, weights[:, None] * slopes, weights


def _step(residual: Array, slopes: Array, start: Array, overrun: float, costs: Array) -> Array:
    """The move that leaves the least residual, within the ranges and as far as the budget goes."""
    # The triangular factor poses the same problem in a few rows.
    factor = np.asarray(np.linalg.qr(np.column_stack([slopes, residual]), mode="r"))
    matrix, wanted, bounds = factor[:, :-1], -factor[:, -1], (-start, 1 - start)
    step = lsq_linear(matrix, wanted, bounds).x
    if costs.any() and overrun + costs @ step > 0:
        weight = BUDGET_WEIGHT * np.linalg.norm(matrix) / np.linalg.norm(costs)
        matrix, wanted = np.vstack([matrix, weight * costs]), np.append(wanted, -weight * overrun)
        step = lsq_linear(matrix, wanted, bounds).x
    return np.asarray(step)


def _moves(
    offsets: Array,
    samples: list[Sample],
    start: Array,
    ordered: Indices,
    random: np.random.Generator,
) -> list[Array]:
    """Moves of the `ordered` coordinates from the first sample, which is at `start` in them."""
    unknowns = offsets.shape[1] + 1
    overruns = np.array([sample.overrun_ms for sample in samples])
    costs = _clear_slopes(offsets, overruns)[ordered]
    nearest = np.argsort([sample.distance for sample in samples], kind="stable")
    candidates = np.union1d(0, nearest[: CANDIDATES * unknowns])
    residuals = np.array([samples[index].residual() for index in candidates])
    by_likeness = np.argsort(np.linalg.norm(residuals - residuals[0], axis=1), kind="stable")
    moves = []
    for size in NEIGHBORHOODS:
        neighbors = by_likeness[: size * unknowns]
        places = offsets[candidates[neighbors]]
        residual, slopes, weights = _weighted_model(places, residuals[neighbors])
        step = _step(residual, slopes[:, ordered], start, overruns[0], costs)
        steepness = np.maximum(np.linalg.norm(slopes[:, ordered], axis=0), 1e-12)
        reach = np.clip(np.linalg.norm(weights * residuals[0]) / steepness, MIN_MOVE, MAX_MOVE)
        moves += [step, step + JITTER * reach * random.standard_normal(len(step))]
    # The least residual is not quite the least distance, so one move only looks around the best.
    spread = np.maximum(offsets[: 2 * unknowns, ordered].std(axis=0), MIN_MOVE)
    return [*moves, spread * random.standard_normal(len(spread))]


def refinements(
    coordinates: list[Coordinate], ranked: dict[Position, Sample], random: np.random.Generator
) -> list[Position]:
    """Up to five positions to try next, given the samples so far with the best first."""
    counts = np.array([each.count for each in coordinates])
    is_ordered = np.array([each.ordered for each in coordinates])
    ordered, positions = np.flatnonzero(is_ordered), np.array(list(ranked))
    best, last_steps = positions[0], counts[ordered] - 1
    proposals = np.tile(best, (2 * len(NEIGHBORHOODS) + 1, 1))
    if len(ordered):
        # For a choice that has no order, the offset only says whether it differs from the best's.
        offsets = np.where(is_ordered, (positions - best) / (counts - 1), positions != best)
        start = best[ordered] / last_steps
        ends = start + np.array(_moves(offsets, list(ranked.values()), start, ordered, random))
        reflected = np.clip(1 - np.abs(1 - np.abs(ends)), 0, 1)
        proposals[:, ordered] = np.round(reflected * last_steps)
    if not is_ordered.all():
        # Another choice gets to try the values that were refined for the best's.
        changed = random.choice(np.flatnonzero(~is_ordered))
        count = counts[changed]
        proposals[-1, changed] = (best[changed] + random.integers(1, count)) % count
    return list(map(tuple, proposals.tolist()))
