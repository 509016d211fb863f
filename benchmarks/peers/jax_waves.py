"""A tick of the waves in JAX, with a run of ticks compiled as one loop."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from workloads.waves import BREAKING_SCALE, FOAM_RETAINED, ONSET, SECONDS, Floats, Stepper, WaveWork


def stepper(work: WaveWork, threads: int) -> Stepper:
    """XLA takes all of the process's cores, whatever `threads` is."""
    kept, raised, lowered = work.turns[..., : work.size // 2 + 1]

    def tick(_: int, state: Any) -> Any:
        height, potential, _, foam = state
        heights, potentials = jnp.fft.rfft2(jnp.stack([height, potential]))
        turned = heights * kept + potentials * raised, potentials * kept + heights * lowered
        raw = jnp.fft.irfft2(jnp.stack(turned))
        new = jnp.where(jnp.abs(raw * work.rim).sum(0) > 1e-7, raw * work.rim, 0)
        padded = jnp.pad(raw[0], 1)
        around = padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2]
        breaking = jnp.maximum(new[0], 0) * (4 * raw[0] - around) * BREAKING_SCALE - ONSET
        foam = jnp.maximum(foam * FOAM_RETAINED - 1e-4, jnp.clip(breaking, 0, 1))
        return new[0], new[1], (new[0] - height) / SECONDS, foam

    run = jax.jit(lambda ticks, state: jax.lax.fori_loop(0, ticks, tick, state))
    state = tuple(jnp.asarray(work.start[i]) for i in (0, 1, 0, 2))

    def step(ticks: int) -> Callable[[], Floats]:
        nonlocal state
        state = run(ticks, state)
        state[0].block_until_ready()
        return lambda: np.stack([state[i] for i in (0, 2, 3)])

    return step
