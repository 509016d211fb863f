"""An update of the sea's cascades in JAX, on its default device. It leaves out the held crests."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from workloads.sea import FRAME, RANGE, SMALLEST, Array, SeaWork, Updater


def _rise(plane: Any, axis: int) -> Any:
    near, far = (jnp.roll(plane, -n, axis) - jnp.roll(plane, n, axis) for n in (1, 2))
    return near * (2 / 3) - far / 12


def _packed(channels: Any, bits: int) -> Any:
    fields = (jnp.clip(each / RANGE + 0.5, 0, 1) * (2**bits - 1) + 0.5 for each in channels)
    return sum(each.astype(jnp.uint32) << bits * i for i, each in enumerate(fields))


def _halved(texels: Any, bits: int) -> Any:
    mask, ones = (0xFFFF, 2) if bits == 16 else (0xFF00FF, 0x20002)
    corners = [texels[:, y::2, x::2] for y, x in np.ndindex(2, 2)]
    return sum(
        (sum(each >> shift & mask for each in corners) + ones >> 2 & mask) << shift
        for shift in (0, bits)
    )


def updater(work: SeaWork, threads: int) -> Updater:
    """XLA takes all of the process's cores, whatever `threads` is."""
    count = work["wave_cascades"]
    modes = jnp.asarray(work.half_modes[:, :count])
    factors = jnp.asarray(
        (work.half_factors[:count] * np.array([1, 1, 1j, 1j])[:, None, None]).astype(np.complex64)
    )
    slope, strain = work.rise_scales[:count].T[..., None, None]

    @jax.jit
    def frame(time: Any, modes: Any, factors: Any) -> Any:
        angle = 2 * np.pi * (modes[4] * time % 1)
        heights = jax.lax.complex(*(modes[:2] * jnp.cos(angle) + modes[2:4] * jnp.sin(angle)))
        convergence, z, x, y = jnp.fft.irfft2(heights[:, None] * factors, norm="forward").swapaxes(
            0, 1
        )
        slopes = -slope * _rise(z, 2), -slope * _rise(z, 1), z, convergence
        strains = strain * _rise(x, 2), strain * _rise(y, 1), strain * _rise(y, 2)
        widths = 16, 16, 8, 8
        levels = [list(map(_packed, ((x, y), (z,), slopes, strains), widths))]
        while levels[-1][0].shape[-1] > SMALLEST:
            levels.append(list(map(_halved, levels[-1], widths)))
        return levels

    time = 0.0

    def update(frames: int) -> Callable[[], Array]:
        nonlocal time
        for _ in range(frames):
            time += FRAME
            levels = frame(np.float32(time), modes, factors)
        levels[-1][-1].block_until_ready()
        return lambda: np.stack(levels[1], 1)

    return update
