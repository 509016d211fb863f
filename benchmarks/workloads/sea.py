"""A spectral sea in float64, as plain arrays that a peer or a test can use."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

import wakelab
from wakelab.content.waves import SeaState, spectrum

Array = NDArray[Any]
# Updates the sea for this many frames. What it returns gives the textures' second mip level.
Updater = Callable[[int], Callable[[], Array]]

GRAVITY, FRAME = float(np.float32(9.81)), 1 / 60  # The library's, or phases part within days.
ALL_CASCADES, PHASES = 4, 1024
RANGE, SMALLEST = (
    10,
    16,
)  # The standard deviations in a channel, and the side of the last mip level.
HELD_SECONDS, HELD_FADE = 1.5 / 8, 7 / 64
BREEZE = {
    "wind_speed": 12,
    "wind_fetch": 40000,
    "wave_height": 2,
    "choppiness": 1,
    "wave_source": "spectral",
}


def _random_shares(seed: int, index: Array) -> Array:
    """SplitMix64."""
    bits = index.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64((seed << 32) + 1)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return np.asarray(((bits ^ bits >> np.uint64(31)) >> np.uint64(40)) / 2**24)


@dataclass(frozen=True)
class SeaWork:
    """A JONSWAP sea whose cascades hold nearly all of its spectrum, and do not fold.

    Arrays of modes are (cascades, rows, columns), in the order of NumPy's transforms.
    """

    settings: dict[str, Any] = field(default_factory=dict)

    def scene(self, device: str, threads: int | None = None) -> wakelab.Scene:
        """Endless water, with a picture of one pixel."""
        bare: dict[str, Any] = {
            "image_size": (1, 1),
            "camera_target": (0, -12, 100),
            "flow_resolution": 8,
            "settle_time": 0,
        }
        bare |= BREEZE
        scene = wakelab.Scene(None, device=device, threads=threads, **bare | self.settings)
        scene.add(wakelab.Water())
        return scene

    def __getitem__(self, name: str) -> Any:
        return (BREEZE | self.settings).get(name, wakelab.parameters()[name].default)

    @property
    def size(self) -> int:
        return int(self["cascade_resolution"])

    @property
    def tiles(self) -> Array:
        return np.asarray(
            self["cascade_tile"] / (np.sqrt(self.size) * np.pi / 6) ** np.arange(ALL_CASCADES)
        )

    @cached_property
    def _counts(self) -> Array:
        """The waves across a tile, along x and along y."""
        return np.array(np.meshgrid(*[np.fft.fftfreq(self.size, 1 / self.size).astype(int)] * 2))

    @cached_property
    def wave_vectors(self) -> Array:
        return np.asarray(2 * np.pi * self._counts[:, None] / self.tiles[:, None, None])

    @cached_property
    def hertz(self) -> Array:
        """Rounded to floats, as the library keeps them."""
        k = np.hypot(*self.wave_vectors)
        return np.asarray(
            np.sqrt(GRAVITY * k * np.tanh(k * self["sea_depth"])) / (2 * np.pi), np.float32
        )

    @cached_property
    def variances(self) -> Array:
        k = np.hypot(*self.wave_vectors)
        ends = np.append(1e-9, np.pi * self.size / 2 / self.tiles)[:, None, None] * (1 - 1e-12)
        band = (k >= ends[:-1]) & (k < ends[1:])
        state = {each.name: self[each.name] for each in fields(SeaState)}
        state["sea_swell_direction"] -= self["wind_direction"]
        turned = (self.wave_vectors[0] + 1j * self.wave_vectors[1])[band] * np.exp(
            -1j * np.radians(self["wind_direction"])
        )
        logs = spectrum(SeaState(**state), turned.real, turned.imag)[1]
        systems = (
            np.exp(logs - logs.max(0))
            / np.broadcast_to(self.tiles[:, None, None], k.shape)[band, None] ** 2
        )
        variances = np.zeros(k.shape)
        variances[band] = (systems / systems.sum(0)) @ (1 - self["sea_swell"], self["sea_swell"])
        return np.asarray(variances * (self["wave_height"] / 4) ** 2)

    @cached_property
    def amplitudes(self) -> Array:
        """They are raised by what interpolation between texels will take."""
        x, y = self._counts
        index = (np.arange(ALL_CASCADES)[:, None, None] * 1024 + y) * 1024 + x
        turns = np.floor(_random_shares(self["wave_seed"], index) * PHASES) / PHASES
        kept = np.prod((2 + np.cos(2 * np.pi * self._counts / self.size)) / 3, 0)
        return np.asarray(np.sqrt(self.variances / (2 * kept)) * np.exp(2j * np.pi * turns))

    @cached_property
    def pulls(self) -> Array:
        """A mode's displacement along x and y is i times this times its height."""
        wind = self["wind_speed"]
        peak = max(
            22 * (GRAVITY**2 / (wind * self["wind_fetch"])) ** (1 / 3), 0.855 * GRAVITY / wind
        )
        deep = peak**2 / GRAVITY
        choppy = 8 * deep / np.sqrt(np.tanh(deep * self["sea_depth"]))
        k = np.maximum(np.hypot(*self.wave_vectors), 1e-9)
        return np.asarray(self["choppiness"] * self.wave_vectors / (k * np.hypot(1, k / choppy)))

    @property
    def set_up(self) -> Array:
        """What each cascade is raised by, since its troughs are wider than its crests."""
        return np.asarray((self.variances * (self.pulls * self.wave_vectors).sum(0)).sum((1, 2)))

    def planes(self, time: float) -> Array:
        """The displacement along x, y and z at each texel of each cascade that is used."""
        turned = self.amplitudes * np.exp(-2j * np.pi * (self.hertz.astype(float) * time % 1))
        spectra = np.array([*(1j * self.pulls * turned), turned])[:, : self["wave_cascades"]]
        planes = 2 * np.fft.ifft2(spectra, norm="forward").real.swapaxes(0, 1)
        planes[:, 2] += self.set_up[: len(planes), None, None]
        return np.asarray(planes)

    def sampled(self, planes: Array, points: Array) -> Array:
        """The sum over the cascades of each of their planes at (n, 2) points."""
        total = np.zeros((len(points), planes.shape[1]))
        for cascade, tile in zip(planes, self.tiles, strict=False):
            at = (points.T[::-1] / tile % 1) * self.size - 0.5
            total += np.transpose(
                [ndimage.map_coordinates(plane, at, float, 1, "grid-wrap") for plane in cascade]
            )
        return total

    # ---- For peers, whose planes are the convergence, the height, and the displacement in x and y.

    @cached_property
    def _factors(self) -> Array:
        """From a mode's height to each plane, apart from the displacement's i."""
        convergence = (self.pulls * self.wave_vectors).sum(0)
        return np.stack([convergence, np.ones_like(convergence), *self.pulls], 1)

    @cached_property
    def deviations(self) -> Array:
        """Of each cascade's convergence, height, displacement and slope."""
        squares = self._factors**2
        weights = squares[:, 0], 1, squares[:, 2:].sum(1), (self.wave_vectors**2).sum(0)
        return np.array([np.sqrt((self.variances * each).sum((1, 2))) for each in weights]).T

    @property
    def half_factors(self) -> Array:
        """Those factors, in standard deviations, for a real transform."""
        factors = self._factors / self.deviations[:, [0, 1, 2, 2], None, None]
        return np.asarray(factors[..., : self.size // 2 + 1], np.float32)

    @property
    def half_modes(self) -> Array:
        """For a real transform: the two parts of a height's cosine and of its sine, and hertz."""
        opposite = np.roll(self.amplitudes[:, ::-1, ::-1], 1, (1, 2)).conj()
        cosine, sine = self.amplitudes + opposite, -1j * (self.amplitudes - opposite)
        words = np.array([cosine.real, cosine.imag, sine.real, sine.imag, self.hertz], np.float32)
        words[:4][np.abs(words[:4]) < 1e-14] = 0
        return words[..., : self.size // 2 + 1]

    @property
    def rise_scales(self) -> Array:
        """From differences over a texel to slope and strain, in standard deviations."""
        ratios = self.deviations[:, [1, 2]] / self.deviations[:, [3, 0]]
        return np.asarray(ratios * self.size / self.tiles[:, None], np.float32)

    @cached_property
    def drift(self) -> Array:
        """Tiles a second, for the two cascades that hold their crests."""
        angle = np.radians(self["wind_direction"])
        return np.outer(0.03 * self["wind_speed"] / self.tiles[:2], [np.cos(angle), np.sin(angle)])
