"""The benchmark's fixed cases, and the check that each does the right work before it is timed."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from wakelab.bindings.parameters import parameter
from wakelab.flow.flow import Flow
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.study.settled_scene import SettledScene
from wakelab.study.timing import Times, Trial

# Raise it with any change to what a case draws or simulates, and run scripts/suite-references.
SUITE_VERSION = 6
REFERENCES = Path(__file__).with_name("suite_references.npz")

CELL_SIZE = 0.0625
FLOW_SIZES = (256, 1024, 2048, 4096, 8192, 16384)
NOISE_TILE = 256
# A GPU runs thousands of ticks after a restore, above all while its energy is read. These settings
# cost the same as the defaults, and keep every cell moving for that long.
LASTING = {"decay": 0.0, "blur": 0.0}
GPU_RUN = 24  # Ticks or copies that a GPU is timed over, which is one graph of ticks.
IMAGE_SIZES = {
    "720p": (1280, 720),
    "1080p": (1920, 1080),
    "1440p": (2560, 1440),
    "4K": (3840, 2160),
}
LIGHT_COUNTS = (0, 4, 16, 64, 256)
MATERIAL_SCENES = {"stylized": "forest", "classic": "reef", "ocean": "ocean"}


@dataclass(frozen=True)
class Prepared:
    trial: Trial
    # A small summary of the case's output, to compare with its reference.
    summary: Callable[[], NDArray[Any]] | None = None
    tolerance: float = 0.0


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[["Bench"], Prepared]
    facts: dict[str, Any] = field(default_factory=dict)


@cache
def dense_tile() -> NDArray[np.float32]:
    """Noise smoothed over 12 cells, at speeds that trace back by up to 2 cells. It tiles."""
    from scipy import ndimage

    # The old generator, because NumPy promises never to change its stream.
    noise = np.random.RandomState(0).standard_normal((NOISE_TILE, NOISE_TILE, 2))
    smooth = ndimage.gaussian_filter(noise, (12, 12, 0), mode="wrap")
    return np.asarray(smooth * (2 * CELL_SIZE * 30 / np.abs(smooth).max()), np.float32)


class Bench:
    """What the cases of one run share."""

    def __init__(self, device: str, threads: int | None, cold: bool, room: float = 0.25) -> None:
        """`room` is the share of the machine's memory that one flow case may take."""
        self._where: dict[str, Any] = {"device": device, "threads": threads}
        self._cold, self._room = cold, room
        # Only the first tick of a run would find the caches cold, so cold runs have one tick.
        self._run = GPU_RUN if device.startswith("cuda") and not cold else 1
        self._flows: dict[int, Flow] = {}
        self._scenes: dict[str, SettledScene] = {}

    def _flow(self, size: int) -> Flow:
        host_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        if (
            40 * size**2 > host_bytes * self._room
        ):  # Five velocity grids: the flow's two, two to copy between, and one to restore from.
            raise MemoryError(f"it would take over {self._room:.0%} of this machine's memory")
        if size not in self._flows:
            flow = Flow(size, size * CELL_SIZE, **self._where)
            flow.time_copies(1)
            self._flows[size] = flow
        return self._flows[size]

    def _trial(self, restore: Callable[[], None], timer: Callable[..., Times]) -> Trial:
        return Trial(
            restore, lambda n: timer(n, cold=self._cold, run=self._run)[:, None], self._run
        )

    def tick(self, size: int) -> Prepared:
        flow = self._flow(size)
        velocity = np.tile(dense_tile(), (size // NOISE_TILE, size // NOISE_TILE, 1))
        usual = {name: parameter(name).default for name in LASTING}

        def restore() -> None:
            flow.velocity = velocity
            flow.set(**LASTING if flow.device.uuid else usual)

        def summary() -> NDArray[Any]:
            restore()
            flow.set(**usual)
            flow.step(4 / 60)
            steps = np.linspace(-0.5, 0.5, 23) * flow.extent
            return flow.sample(np.stack(np.meshgrid(steps, steps), -1))

        return Prepared(self._trial(restore, flow.time_ticks), summary, 1e-4)

    def copy(self, size: int) -> Prepared:
        return Prepared(self._trial(lambda: None, self._flow(size).time_copies))

    def _settled(self, name: str, source: str | Description) -> SettledScene:
        if name not in self._scenes:
            self._scenes[name] = SettledScene(Scene(source, **self._where))
        return self._scenes[name]

    def own_frame(self, scene: Description, **settings: Any) -> Prepared:
        """A frame of the user's scene, of which a run has only one."""
        trial = self._settled("own", scene).trial(settings, self._cold)
        trial.restore()
        trial.run(1)  # A frame that does not fit in memory is found here, and left out.
        return Prepared(trial)

    def frame(self, scene: str, **settings: Any) -> Prepared:
        settled = self._settled(scene, scene)
        trial = settled.trial(settings, self._cold)

        def summary() -> NDArray[Any]:
            trial.restore()
            image = PIL.Image.fromarray(settled.scene.render().pixels[..., :3])
            return np.asarray(image.resize((32, 18), PIL.Image.Resampling.BOX))

        return Prepared(trial, summary, 3)


def cases() -> Iterator[Case]:
    settings: dict[str, Any]
    for size in FLOW_SIZES:
        # A tick or a copy reads and writes two floats a cell.
        facts = {"size": size, "bytes": 16 * size**2}
        yield Case(f"tick/{size}", partial(Bench.tick, size=size), facts)
        yield Case(f"copy/{size}", partial(Bench.copy, size=size), facts)
    for name, image_size in IMAGE_SIZES.items():
        settings = {"image_size": image_size, "lighting": "sparkle", "light_count": 16}
        yield Case(f"frame/{name}", partial(Bench.frame, scene="lagoon", **settings), settings)
    for material, scene in MATERIAL_SCENES.items():
        settings = {"image_size": IMAGE_SIZES["1080p"], "lighting": "sparkle"}
        yield Case(f"material/{material}", partial(Bench.frame, scene=scene, **settings), settings)
    for lighting in ("sparkle", "forward"):
        for count in LIGHT_COUNTS:
            settings = {
                "image_size": IMAGE_SIZES["1080p"],
                "lighting": lighting,
                "light_count": count,
            }
            yield Case(
                f"lights/{lighting}/{count}",
                partial(Bench.frame, scene="lagoon", **settings),
                settings,
            )


def check(case: Case, prepared: Prepared) -> None:
    if prepared.summary is None:
        return
    with np.load(REFERENCES) as references:
        expected = references[case.name]
    error = np.abs(prepared.summary().astype(float) - expected).max()
    if not error <= prepared.tolerance:
        raise RuntimeError(
            f"{case.name} gives the wrong output, so nothing was timed: it is off by {error:.3g}, "
            f"where {prepared.tolerance:g} is allowed"
        )
