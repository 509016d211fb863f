"""Bakes a tiling, looping sea from a wind-wave spectrum by inverse FFT."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wakelab.bindings.library import check, ffi, lib, pointer
from wakelab.bindings.parameters import Settings

Floats = NDArray[Any]

# The autocorrelations of the kernels that interpolate between texels, and between frames.
LINEAR_OVERLAPS = np.array([1, 4, 1]) / 6
SPLINE_OVERLAPS = np.array([1, -20, 71, 456, 71, -20, 1]) / 560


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
    wave_ripples: float = 1
    sea_swell: float = 0
    sea_swell_wavelength: float = 100
    sea_swell_direction: float = 0  # From the wind, which blows along x.
    sea_swell_spread: float = 12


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


def spectrum(sea: SeaState, kx: Floats, ky: Floats | float) -> tuple[Floats, Floats]:
    """The frequency at each wave vector, and the logs of its variance in the wind sea and swell."""
    vectors = np.stack(np.broadcast_arrays(kx, ky), -1).astype(float)
    settings, modes = Settings(asdict(sea)), np.empty((len(vectors), 3))
    check(
        lib.wake_sea_spectrum(
            *settings.arguments,
            pointer("double", vectors),
            len(vectors),
            pointer("wake_wave_mode", modes),
        )
    )
    return modes[:, 0], modes[:, 1:]


def _amplitudes(
    sea: SeaState, kx: Floats, ky: Floats
) -> tuple[NDArray[np.complex64], Floats, float]:
    """Each wave's complex amplitude and cycles in a period, and the peak wavelength."""
    k = np.maximum(np.hypot(kx, ky), 1e-6)
    kept = (k > 1e-6) & (k * (4 * sea.wave_tile / sea.wave_resolution) <= 2 * np.pi)
    cycles, log_variances = np.zeros_like(k), np.zeros((*k.shape, 2))
    frequencies, log_variances[kept] = spectrum(sea, kx[kept], ky[kept])
    cycles[kept] = np.rint(frequencies * sea.wave_period / (2 * np.pi))
    kept &= (cycles >= 1) & (4 * cycles <= sea.wave_frames)
    if not kept.any():
        raise ValueError(
            f"no wave fits a wave_tile of {sea.wave_tile:g} m and a wave_period of "
            f"{sea.wave_period:g} s with {sea.wave_frames} wave_frames: each needs at least one "
            "cycle in the period, and 4 frames in a cycle"
        )
    k = k[kept]
    peak = k[np.argmax(spectrum(sea, k, 0)[1][:, 0] + np.log(k))]
    # The spectrum tapers toward the cutoff, which would otherwise ring at one visible wavelength.
    tapered = log_variances[kept] - 2 * (k[:, None] / k.max()) ** 2
    systems = np.exp(tapered - tapered.max(0))
    variances = np.zeros_like(kx)
    variances[kept] = (systems / systems.sum(0)) @ (1 - sea.sea_swell, sea.sea_swell)
    noise = np.random.default_rng(sea.wave_seed).standard_normal((2, *kx.shape))
    amplitudes = (noise[0] + 1j * noise[1]) * np.sqrt(variances / variances.max())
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


def _kept_variance(overlaps: Floats, step: Floats) -> Floats:
    """The share that interpolation keeps of a wave with this many radians between its samples."""
    return np.asarray(
        np.cos(step[..., None] * (np.arange(len(overlaps)) - len(overlaps) // 2)) @ overlaps
    )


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
    kept = _kept_variance(LINEAR_OVERLAPS, kx * texel) * _kept_variance(LINEAR_OVERLAPS, ky * texel)
    kept *= _kept_variance(SPLINE_OVERLAPS, 2 * np.pi * cycles / sea.wave_frames)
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
