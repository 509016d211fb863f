"""How far a scene's frames are from a target's."""

import hashlib
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wakelab.bindings.parameters import unknown
from wakelab.formats.picture import Image
from wakelab.scene.scene import Scene
from wakelab.study.fitting.distances import DISTANCES
from wakelab.study.fitting.footage import (
    MAX_PIXELS,
    Footage,
    Pixels,
    Size,
    resized,
    shrunk,
    size_of,
    within,
)
from wakelab.study.metrics import LUMA

Colors = NDArray[np.float32]  # (height, width, 3) sRGB from 0 to 1.


def frames_of(scene: Scene, first: Image, count: int, interval: float) -> Iterator[Pixels]:
    """A scene's frames at even intervals, shrunk as a target's are. It has drawn the `first`."""
    yield shrunk(first.pixels)
    for _ in range(count - 1):
        scene.step(interval)
        scene.follow_camera_path()
        yield shrunk(scene.render().pixels)


def read_residual(path: Path) -> NDArray[np.float64]:
    return np.asarray(np.load(path), float)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The mean error from a target's frames. Their transparent parts do not count."""

    frames: NDArray[np.uint8]  # (count, height, width, 4)
    interval: float
    distance: str  # One of DISTANCES.
    gray: bool  # The target has no color, so the scene's is left out too.

    @classmethod
    def of(cls, footage: Footage, drawn_size: Size, distance: str = "flip") -> Self:
        """Compares at the smaller of the target's size and the size at which scenes are drawn."""
        if distance not in DISTANCES:
            raise ValueError(unknown("distance", str(distance), DISTANCES))
        size = min(size_of(footage.frames[0]), within(drawn_size, MAX_PIXELS), key=math.prod)
        frames = np.stack([resized(frame, size) for frame in footage.frames])
        if not frames[..., 3].any():
            raise ValueError("the target is wholly transparent, so there is nothing to match")
        gray = not np.ptp(frames[..., :3], axis=-1).any()
        return cls(frames, footage.interval, distance, gray)

    def digest(self) -> str:
        layout = repr((self.frames.shape, round(self.interval, 6))).encode()
        return hashlib.sha256(layout + self.frames.tobytes()).hexdigest()[:16]

    def _pairs(self, scene: Scene, first: Image) -> Iterator[tuple[Colors, Colors]]:
        """Each of the target's frames, laid over the scene's, and the scene's own."""
        drawn = frames_of(scene, first, len(self.frames), self.interval)
        for target, pixels in zip(self.frames, drawn, strict=True):
            own = resized(pixels, size_of(target))[..., :3] / np.float32(255)
            if self.gray:
                own = np.repeat(np.minimum(own @ LUMA, 1)[..., None], 3, -1)
            shares = target / np.float32(255)
            color, alpha = shares[..., :3], shares[..., 3:]
            yield alpha * color + (1 - alpha) * own, np.asarray(own, np.float32)

    def __call__(self, scene: Scene, first: Image) -> tuple[float, tuple[str, bytes]]:
        """The distance, and the frames' differences as a file."""
        compare, pairs = DISTANCES[self.distance].compare, self._pairs(scene, first)
        errors, residuals = zip(*(compare(*pair) for pair in pairs), strict=True)
        residual = io.BytesIO()
        np.save(residual, np.concatenate(residuals, dtype=np.float16))
        opaque_share = self.frames[..., 3].mean() / 255
        return float(np.mean(errors, dtype=float) / opaque_share), (".npy", residual.getvalue())

    def illustrate(self, scene: Scene) -> tuple[str, bytes]:
        """A file of arrays, by frame: the `target`, the scene as `best`, `error` and `time`."""
        compare, pairs = DISTANCES[self.distance].compare, list(self._pairs(scene, scene.render()))
        arrays = io.BytesIO()
        np.savez_compressed(
            arrays,
            target=self.frames,
            best=np.round(np.array([own for _, own in pairs]) * 255).astype(np.uint8),
            error=np.array([compare(*pair)[0] for pair in pairs], np.float16),
            time=np.arange(len(pairs)) * self.interval,
        )
        return ".npz", arrays.getvalue()
