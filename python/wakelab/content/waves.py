"""Bakes a tiling, looping sea from a wind-wave spectrum by inverse FFT."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wakelab.bindings.library import ffi, lib, pointer

GRAVITY = 9.81
Floats = NDArray[Any]


@dataclass(frozen=True)
class SeaState:
    """The parameters of the table that need a new bake."""

    wave_spectrum: str
    wind_speed: float
    wind_fetch: float
    sea_depth: float
    wave_spread: float
    wave_tile: float
    wave_period: float
    wave_resolution: int
    wave_frames: int
    wave_seed: int
    whitecap_lifetime: float


@dataclass(frozen=True, eq=False)
class Flipbook:
    """A sea whose significant height is 1 m, with the fields of wake_flipbook_desc."""

    texels: NDArray[np.uint16]
    tile: float
    period: float
    height_range: float
    slope_range: float
    peak_wavelength: float
    compression: float
    # The trace and determinant of grad((1 - hs) grad z), for each texel of each frame.
    strain: tuple[Floats, Floats]

    def __post_init__(self) -> None:
        for array in (self.texels, *self.strain):  # Scenes with the same sea share one bake.
            array.flags.writeable = False

    @classmethod
    def from_texels(
        cls,
        texels: NDArray[np.uint16],
        tile: float,
        period: float,
        height_range: float,
        slope_range: float,
        peak_wavelength: float,
    ) -> Self:
        """Makes a Flipbook from texels, computing the strain that limits its choppiness."""
        strain, compression = np.empty((2, *texels.shape[:3]), np.float32), 0.0
        for index, frame in enumerate(texels):
            shares = frame[..., :3] / np.float32(65535)
            pull = (1 - shares[..., 2:]) * (0.5 - shares[..., :2]) * slope_range
            strain[0, index], strain[1, index], most = _strain(
                (pull[..., 0], pull[..., 1]), tile / len(frame)
            )
            compression = max(compression, most)
        scales = (tile, period, height_range, slope_range, peak_wavelength)
        return cls(texels, *scales, compression, (strain[0], strain[1]))

    def desc(self) -> Any:
        """A wake_flipbook_desc, which points into `texels`."""
        desc = ffi.new("wake_flipbook_desc *", {"texels": pointer("uint16_t", self.texels)})
        desc.frames, desc.size = self.texels.shape[:2]
        for name in vars(self).keys() - {"texels", "strain"}:
            setattr(desc, name, getattr(self, name))
        return desc

    def chop_length(self, wave_height: float) -> float:
        """The meters that a slope of 1 pulls a trough's vertex at a choppiness of 1."""
        return float(lib.wake_flipbook_chop_length(self.desc(), wave_height))

    def min_jacobian(self, wave_height: float, choppiness: float) -> float:
        """The least determinant of the horizontal map. Below 0 the surface folds."""
        reach = self.chop_length(wave_height) * wave_height
        trace, determinant = self.strain
        return 1 + float((choppiness * reach * (trace + choppiness * reach * determinant)).min())


def _frequency(k: Floats, depth: float) -> Floats:
    return np.asarray(np.sqrt(GRAVITY * k * np.tanh(k * depth)))


def _log_spectrum(sea: SeaState, k: Floats) -> Floats:
    """The log of the variance per unit area of wave vectors, before spreading, up to a constant."""
    if sea.wave_spectrum == "phillips":
        return np.asarray(-((GRAVITY / (k * sea.wind_speed**2)) ** 2) - 4 * np.log(k))
    omega = _frequency(k, sea.sea_depth)
    limited_by_fetch = 22 * (GRAVITY**2 / (sea.wind_speed * sea.wind_fetch)) ** (1 / 3)
    peak = max(limited_by_fetch, 0.855 * GRAVITY / sea.wind_speed)
    width = np.where(omega <= peak, 0.07, 0.09)
    enhancement = np.log(3.3) * np.exp(-(((omega - peak) / (width * peak)) ** 2) / 2)
    depth = np.minimum(omega * np.sqrt(sea.sea_depth / GRAVITY), 2)
    tma = np.where(depth <= 1, depth**2 / 2, 1 - (2 - depth) ** 2 / 2)
    group_speed = (_frequency(k * 1.001, sea.sea_depth) - omega) / (0.001 * k)
    shape = -5 * np.log(omega) - 1.25 * (peak / omega) ** 4 + enhancement
    return np.asarray(shape + np.log(tma * group_speed / k))


def _amplitudes(
    sea: SeaState, kx: Floats, ky: Floats
) -> tuple[NDArray[np.complex64], Floats, float]:
    """Each wave's complex amplitude and cycles in a period, and the peak wavelength."""
    k = np.maximum(np.hypot(kx, ky), 1e-6)
    cycles = np.rint(_frequency(k, sea.sea_depth) * sea.wave_period / (2 * np.pi))
    shortest = 4 * sea.wave_tile / sea.wave_resolution
    kept = (
        (k > 1e-6) & (k * shortest <= 2 * np.pi) & (cycles >= 1) & (4 * cycles <= sea.wave_frames)
    )
    if not kept.any():
        raise ValueError(
            f"no wave fits a wave_tile of {sea.wave_tile:g} m and a wave_period of "
            f"{sea.wave_period:g} s with {sea.wave_frames} wave_frames: each needs at least one "
            "cycle in the period, and 4 frames in a cycle"
        )
    log_variance = np.where(kept, _log_spectrum(sea, k), -np.inf)
    peak = k.flat[np.argmax(log_variance + np.log(k))]
    # Longuet-Higgins spreading: cos^2s of half the angle to the wind, about sqrt(2 / (s + 1)) wide.
    s = 2 / np.radians(sea.wave_spread) ** 2 - 1
    log_variance = log_variance + s * np.log(np.maximum((1 + kx / k) / 2, 1e-12))
    # The spectrum tapers toward the cutoff, which would otherwise ring at one visible wavelength.
    log_variance -= 2 * (k / k[kept].max()) ** 2
    noise = np.random.default_rng(sea.wave_seed).standard_normal((2, *k.shape))
    amplitudes = (noise[0] + 1j * noise[1]) * np.exp((log_variance - log_variance.max()) / 2)
    return amplitudes.astype(np.complex64), cycles, float(2 * np.pi / peak)


def _steady_foam(convergence: Floats, retained: float) -> Floats:
    """Overwrites `convergence` with the foam that it makes, in the loop's steady state."""
    spread, foam = convergence.std(), np.zeros_like(convergence[0])
    for frame in convergence:
        np.maximum(frame / spread - 1, 0, out=frame)
        foam = foam * retained + frame
    foam /= 1 - retained ** len(convergence)
    for frame in convergence:
        frame[:] = foam = foam * retained + frame
    return convergence


def _strain(pull: tuple[Floats, Floats], texel: float) -> tuple[Floats, Floats, float]:
    """The trace, determinant and largest negated eigenvalue of the gradient of `pull`.

    Differences are taken across each cell of four texels, as bilinear sampling sees them.
    """

    def slope(field: Floats, along: int, across: int) -> Floats:
        step = np.roll(field, -1, along) - field
        return np.asarray((step + np.roll(step, -1, across)) / (2 * texel))

    xx, yy = slope(pull[0], 1, 0), slope(pull[1], 0, 1)
    trace, determinant = xx + yy, xx * yy - slope(pull[0], 0, 1) * slope(pull[1], 1, 0)
    least = trace / 2 - np.sqrt(np.maximum(trace**2 / 4 - determinant, 0))
    return trace, determinant, -float(least.min())


def _largest_magnitude(*fields: Floats) -> float:
    return float(max(max(field.max(), -field.min()) for field in fields))


@lru_cache(maxsize=3)
def bake(sea: SeaState) -> Flipbook:
    """Bakes a sea one frame at a time, which fits in the cache and lets Ctrl-C through."""
    size, texel = sea.wave_resolution, sea.wave_tile / sea.wave_resolution
    axis = 2 * np.pi * np.fft.fftfreq(size, texel)
    kx, ky = np.meshgrid(axis, axis)
    amplitudes, cycles, peak_wavelength = _amplitudes(sea, kx, ky)

    # A real field's spectrum pairs each wave with the conjugate of the opposite one.
    opposite = np.roll(amplitudes[::-1, ::-1], 1, (0, 1)).conj()
    # Past the shortest wave that is kept, the columns are zeros.
    columns = np.flatnonzero(((amplitudes != 0) | (opposite != 0))[:, : size // 2 + 1].any(0))
    band = np.s_[:, : columns[-1] + 1]
    roots = np.exp(-2j * np.pi * np.arange(sea.wave_frames) / sea.wave_frames).astype(np.complex64)
    whole_cycles = cycles[band].astype(int)
    turns = (roots[index * whole_cycles % sea.wave_frames] for index in range(sea.wave_frames))
    spectra = [amplitudes[band] * turn + opposite[band] * turn.conj() for turn in turns]

    def field(factor: NDArray[np.number] | float) -> Floats:
        frames: Floats = np.empty((sea.wave_frames, size, size), np.float32)
        factor = np.asarray(factor, np.complex64)
        rows = np.zeros((size, size // 2 + 1), np.complex64)
        for frame, spectrum in zip(frames, spectra, strict=True):
            rows[band] = np.fft.ifft(spectrum * factor, axis=0)
            np.fft.irfft(rows, out=frame)
        return frames

    z = field(1)
    # Interpolation between texels and frames lowers each wave, so the scale allows for it.
    steps = (kx * texel, ky * texel, 2 * np.pi * cycles / sea.wave_frames)
    kept = np.prod([(2 + np.cos(step)) / 3 for step in steps], axis=0)
    variance = np.mean([frame.var(dtype=float) for frame in z])
    variance *= np.average(kept, weights=np.abs(amplitudes) ** 2)
    scale = 1 / (4 * float(np.sqrt(variance)))
    z *= scale

    # Foam comes from the horizontal convergence of linear waves, which is greatest at the crests.
    retained = float(np.exp(-sea.wave_period / sea.wave_frames / sea.whitecap_lifetime))
    foam = _steady_foam(field(np.hypot(kx, ky)[band]), retained)
    fullest = np.quantile(foam[::4, ::2, ::2], 0.998)

    rise_x, rise_y = field(1j * scale * kx[band]), field(1j * scale * ky[band])
    height_range, slope_range = 2 * _largest_magnitude(z), 2 * _largest_magnitude(rise_x, rise_y)
    texels, compression = np.empty((*z.shape, 4), np.uint16), -np.inf
    trace, determinant = rise_x, rise_y  # The strain overwrites the slopes, to save memory.
    for index, (along_x, along_y) in enumerate(zip(rise_x, rise_y, strict=True)):
        height = 0.5 + z[index] / height_range
        slopes = 0.5 - along_x / slope_range, 0.5 - along_y / slope_range
        for place, channel in enumerate((*slopes, height, np.minimum(foam[index] / fullest, 1))):
            texels[index, ..., place] = channel * 65535 + 0.5
        pull = (1 - height) * along_x, (1 - height) * along_y
        trace[index], determinant[index], most = _strain(pull, texel)
        compression = max(compression, most)
    scales = (sea.wave_tile, sea.wave_period, height_range, slope_range, peak_wavelength)
    return Flipbook(texels, *scales, compression, (trace, determinant))
