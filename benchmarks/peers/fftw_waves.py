"""A tick of the waves on pyFFTW and Numba.

Two real transforms are faster here than one complex transform of both planes. Numba's loops are
serial, because pyFFTW brings its own OpenMP runtime, and two pools of threads slow each other.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import pyfftw
from workloads.waves import BREAKING_SCALE, FOAM_RETAINED, ONSET, SECONDS, Floats, Stepper, WaveWork

f32 = np.float32
compiled = numba.njit(fastmath=True, boundscheck=False, error_model="numpy")


def plan(source: Any, target: Any, threads: int, direction: str = "FFTW_FORWARD") -> Any:
    flags = "FFTW_PATIENT", "FFTW_DESTROY_INPUT"
    return pyfftw.FFTW(source, target, (-2, -1), direction, flags, threads, planning_timelimit=3)


@compiled
def _turn_pair(spectra: Any, turns: Floats) -> None:
    for y in range(spectra.shape[1]):
        heights, potentials = spectra[0, y], spectra[1, y]
        kept, raised, lowered = turns[0, y], turns[1, y], turns[2, y]
        for x in range(len(heights)):
            height, potential = heights[x], potentials[x]
            heights[x] = height * kept[x] + potential * raised[x]
            potentials[x] = potential * kept[x] + height * lowered[x]


@compiled
def _finish(turned: Floats, state: Floats, results: Floats, rim: Floats) -> None:
    raw, raw_potential, height, potential = turned[0], turned[1], state[0], state[1]
    size = len(rim)
    for y in range(size):
        below, above = raw[max(y - 1, 0)], raw[min(y + 1, size - 1)]
        row, kept, last, rate, foam = raw[y], rim[y], results[0, y], results[1, y], results[2, y]
        for x in range(size):
            new, new_potential = row[x] * kept[x], raw_potential[y, x] * kept[x]
            alive = abs(new) + abs(new_potential) > f32(1e-7)
            new = new if alive else f32(0)
            rate[x] = (new - last[x]) * f32(1 / SECONDS)
            last[x] = height[y, x] = new
            potential[y, x] = new_potential if alive else f32(0)
        for x in range(1, size - 1):
            curvature = f32(4) * row[x] - (row[x - 1] + row[x + 1] + below[x] + above[x])
            breaking = max(last[x], f32(0)) * curvature * f32(BREAKING_SCALE) - f32(ONSET)
            lasting = foam[x] * f32(FOAM_RETAINED) - f32(1e-4)
            foam[x] = max(lasting, min(max(breaking, f32(0)), f32(1)))


def stepper(work: WaveWork, threads: int) -> Stepper:
    size = work.size
    state, raw = (pyfftw.empty_aligned((2, size, size), "float32") for _ in range(2))
    spectra = pyfftw.empty_aligned((2, size, size // 2 + 1), "complex64")
    forward, inverse = plan(state, spectra, threads), plan(spectra, raw, threads, "FFTW_BACKWARD")
    # Each factor is given twice, for a real and an imaginary part, so that the loop vectorizes.
    turns = np.repeat(work.turns[..., : size // 2 + 1], 2, axis=-1) / f32(size**2)
    state[:] = work.start[:2]
    results, rim = work.start[[0, 0, 2]], work.rim

    def step(ticks: int) -> Callable[[], Floats]:
        for _ in range(ticks):
            forward.execute()
            _turn_pair(spectra.view(f32), turns)
            inverse.execute()
            _finish(raw, state, results, rim)
        return results.copy

    return step
