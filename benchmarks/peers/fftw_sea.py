"""An update of the sea's cascades on pyFFTW and Numba.

Numba's loops are serial, because pyFFTW brings its own OpenMP runtime, and two pools of threads
slow each other. Its textures are plain arrays, where wakelab stores each texel twice.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numba
import numpy as np
import pyfftw
from workloads.sea import FRAME, HELD_FADE, HELD_SECONDS, RANGE, SMALLEST, Array, SeaWork, Updater

from peers.fftw_waves import compiled, f32, plan

inlined = numba.njit(fastmath=True, error_model="numpy", inline="always")


@inlined
def _sine(turns: Any) -> Any:
    """A polynomial, which vectorizes where Numba's own sine does not."""
    t = (f32(0.25) - abs(turns - f32(0.25) - np.floor(turns + f32(0.25)))) * f32(2 * np.pi)
    s = t * t
    tail = f32(-1 / 5040) + s * (f32(1 / 362880) - s * f32(1 / 39916800))
    return t * (f32(1) + s * (f32(-1 / 6) + s * (f32(1 / 120) + s * tail)))


@compiled
def _turn(modes: Array, factors: Array, time: float, drifts: Array, spectra: Array) -> None:
    """`spectra` is (cascades, planes, rows, 2 * columns). Only the band's modes are worked out."""
    size = spectra.shape[2]
    spectra.ravel()[:] = 0
    real, imaginary = np.empty(size // 4, f32), np.empty(size // 4, f32)
    for cascade in range(len(spectra)):
        for y in range(size):
            if size // 4 <= y <= size - size // 4:
                continue
            words = modes[cascade, y]
            for x in range(size // 4):
                late = words[4, x] * time
                turns = f32(late - np.floor(late))
                cosine, sine = _sine(turns + f32(0.25)), _sine(turns)
                real[x] = words[0, x] * cosine + words[2, x] * sine
                imaginary[x] = words[1, x] * cosine + words[3, x] * sine
            if len(drifts):
                row = f32((y + size // 2) % size - size // 2)
                for x in range(size // 4):
                    turns = f32(x) * drifts[cascade, 0] + row * drifts[cascade, 1]
                    cosine, sine = _sine(turns + f32(0.25)), _sine(turns)
                    real[x], imaginary[x] = (
                        real[x] * cosine - imaginary[x] * sine,
                        real[x] * sine + imaginary[x] * cosine,
                    )
            for plane in range(spectra.shape[1]):
                to, factor = spectra[cascade, plane, y], factors[cascade, plane, y]
                a, b, sign = (real, imaginary, f32(1)) if plane < 2 else (imaginary, real, f32(-1))
                for x in range(size // 4):
                    to[2 * x], to[2 * x + 1] = sign * factor[x] * a[x], factor[x] * b[x]


@compiled
def _hold(crests: Array, held: Array) -> None:
    now, most = crests.ravel(), held.ravel()
    for i in range(len(now)):
        most[i] = max(most[i] - f32(HELD_FADE), min(max(now[i], f32(0.5)), f32(4)))


@inlined
def _field(value: Any, most: float) -> Any:
    return np.int32(min(max(value * f32(most / RANGE) + f32(most / 2 + 0.5), f32(0)), f32(most)))


@inlined
def _across(row: Array, padded: Array, rises: Array) -> None:
    size = len(row)
    for x in range(size):
        padded[x + 2] = row[x]
    padded[0], padded[1], padded[size + 2], padded[size + 3] = (
        row[size - 2],
        row[size - 1],
        row[0],
        row[1],
    )
    for x in range(size):
        rises[x] = (padded[x + 3] - padded[x + 1]) * f32(2 / 3) - (padded[x + 4] - padded[x]) * f32(
            1 / 12
        )


@inlined
def _along(plane: Array, y: int, rises: Array) -> None:
    last = len(plane) - 1
    a, b, c, d = plane[y - 2 & last], plane[y - 1 & last], plane[y + 1 & last], plane[y + 2 & last]
    for x in range(len(rises)):
        rises[x] = (c[x] - b[x]) * f32(2 / 3) - (d[x] - a[x]) * f32(1 / 12)


@inlined
def _held_row(held: Array, shift: Array, y: int, scratch: Array, row: Array) -> None:
    size, left, low = len(held), int(shift[0]), int(shift[1])
    across, up = f32(shift[0] - left), f32(shift[1] - low)
    below, above = held[y + low & size - 1], held[y + low + 1 & size - 1]
    for x in range(size):
        scratch[x] = scratch[x + size] = below[x] + (above[x] - below[x]) * up
    shifted = scratch[left:]
    for x in range(size):
        row[x] = shifted[x] + (shifted[x + 1] - shifted[x]) * across


@compiled
def _pack(
    planes: Array, held: Array, shifts: Array, faded: float, scales: Array, textures: Array
) -> None:
    size = planes.shape[2]
    scratch, rises, kept = (
        np.empty(2 * size + 4, f32),
        np.empty((5, size), f32),
        np.zeros(size, f32),
    )
    for cascade in range(len(planes)):
        convergence, height, along_x, along_y = (
            planes[cascade, 0],
            planes[cascade, 1],
            planes[cascade, 2],
            planes[cascade, 3],
        )
        slope, strain = scales[cascade, 0], scales[cascade, 1]
        floor = f32(0.5 if cascade < len(held) else -RANGE)
        kept[:] = -RANGE
        for y in range(size):
            _across(height[y], scratch, rises[0])
            _along(height, y, rises[1])
            _across(along_x[y], scratch, rises[2])
            _along(along_y, y, rises[3])
            _across(along_y[y], scratch, rises[4])
            if cascade < len(held):
                _held_row(held[cascade], shifts[cascade], y, scratch, kept)
            dx, dy, z, now = along_x[y], along_y[y], height[y], convergence[y]
            moved, lifted = textures[cascade, 0, y], textures[cascade, 1, y]
            for x in range(size):
                moved[x] = _field(dx[x], 65535) | _field(dy[x], 65535) << 16
                lifted[x] = _field(z[x], 65535)
            sx, sy, slopes = rises[0], rises[1], textures[cascade, 2, y]
            for x in range(size):
                most = max(kept[x] - f32(faded), now[x], floor)
                slopes[x] = (
                    _field(-sx[x] * slope, 255)
                    | _field(-sy[x] * slope, 255) << 8
                    | _field(z[x], 255) << 16
                    | _field(most, 255) << 24
                )
            xx, yy, xy, strains = rises[2], rises[3], rises[4], textures[cascade, 3, y]
            for x in range(size):
                strains[x] = (
                    _field(xx[x] * strain, 255)
                    | _field(yy[x] * strain, 255) << 8
                    | _field(xy[x] * strain, 255) << 16
                )


@compiled
def _halve(finer: Array, coarser: Array) -> None:
    u32 = np.uint32
    for cascade in range(len(finer)):
        for texture in range(4):
            mask, ones, bits = (
                (u32(0xFFFF), u32(2), u32(16))
                if texture < 2
                else (u32(0xFF00FF), u32(0x20002), u32(8))
            )
            for y in range(coarser.shape[2]):
                below, above, to = (
                    finer[cascade, texture, 2 * y],
                    finer[cascade, texture, 2 * y + 1],
                    coarser[cascade, texture, y],
                )
                for x in range(len(to)):
                    a, b, c, d = below[2 * x], below[2 * x + 1], above[2 * x], above[2 * x + 1]
                    low = u32((a & mask) + (b & mask) + (c & mask) + (d & mask) + ones)
                    high = u32(
                        (a >> bits & mask)
                        + (b >> bits & mask)
                        + (c >> bits & mask)
                        + (d >> bits & mask)
                        + ones
                    )
                    to[x] = low >> u32(2) & mask | (high >> u32(2) & mask) << bits


def updater(work: SeaWork, threads: int) -> Updater:
    size, count = work.size, work["wave_cascades"]

    def transform(*batch: int) -> tuple[Array, Array, Any]:
        spectra = pyfftw.empty_aligned((*batch, size, size // 2 + 1), "complex64")
        planes = pyfftw.empty_aligned((*batch, size, size), "float32")
        return spectra.view(f32), planes, plan(spectra, planes, threads, "FFTW_BACKWARD")

    spectra, planes, invert = transform(count, 4)
    crest_spectra, crests, invert_crests = transform(2, 1)
    modes = np.ascontiguousarray(work.half_modes[..., : size // 4].transpose(1, 2, 0, 3))
    factors, scales = np.ascontiguousarray(work.half_factors[..., : size // 4]), work.rise_scales
    held, still = np.zeros((2, size, size), f32), np.zeros((0, 2), f32)
    levels = [
        np.zeros((count, 4, size >> n, size >> n), np.uint32)
        for n in range((size // SMALLEST).bit_length())
    ]
    time, step = 0.0, 0

    def update(frames: int) -> Callable[[], Array]:
        nonlocal time, step
        for _ in range(frames):
            time += FRAME
            if time >= (step + 1) * HELD_SECONDS:
                step += 1
                drifts = (work.drift * step * HELD_SECONDS % 1).astype(f32)
                _turn(modes, factors, step * HELD_SECONDS, drifts, crest_spectra)
                invert_crests.execute()
                _hold(crests, held)
            _turn(modes, factors, time, still, spectra)
            invert.execute()
            faded = (time / HELD_SECONDS - step) * HELD_FADE
            _pack(planes, held, -work.drift * time % 1 * size, faded, scales, levels[0])
            for finer, coarser in pairwise(levels):
                _halve(finer, coarser)
        return levels[1].copy

    return update
